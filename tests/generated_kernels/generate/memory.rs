//! Arrays and indices, and why there are no races.
//!
//! Between two barriers an array has one [`Access`] for all threads: they only read it, or each
//! keeps to elements of its own, or all apply one atomic operation whose order cannot matter. A
//! global array keeps its access for the whole launch, because blocks do not wait for each other.

use super::Generator;
use crate::tree::Operator::{
    Add, BitAnd, BitOr, BitXor, Maximum, Minimum, Modulo, Multiply, Subtract,
};
use crate::tree::*;

pub const COMMUTING: [Operator; 7] = [Add, Subtract, Minimum, Maximum, BitAnd, BitOr, BitXor];
const ELEMENTS: [Type; 10] = {
    use Type::*;
    [
        Int32, Int32, Int32, Int64, Float32, Float64, Bool, Uint8, Int16, Uint32,
    ]
};

#[derive(Clone)]
pub enum Access {
    Read,
    /// The thread has the whole array to itself.
    Private,
    /// The thread has the elements with this index on this axis.
    Own(usize, Expression),
    Atomic(Operator),
}

pub fn takes_atomics(array: &Array) -> bool {
    matches!(array.element, Type::Int32 | Type::Int64) && array.space != Space::Local
}

impl Generator<'_> {
    fn new_array(&mut self, space: Space, element: Type, shape: Vec<i64>) -> ArrayId {
        let id = self.program.arrays.len();
        let name = format!("{space:?}{id}").to_lowercase();
        self.program.arrays.push(Array {
            name,
            space,
            element,
            shape,
        });
        id
    }

    /// A shape in which `length` is the greatest size.
    fn shape(&mut self, length: i64) -> Vec<i64> {
        self.pick(&[
            vec![length],
            vec![length],
            vec![length, 3],
            vec![2, length],
            vec![2, length, 2],
        ])
    }

    pub(super) fn inputs(&mut self) {
        let length = 2 * self.sizes().1 + 9;
        let (element, shape) = (self.pick(&ELEMENTS), self.shape(length / 2));
        let arrays = [
            (Type::Int32, vec![length]),
            (element, shape),
            (self.pick(&ELEMENTS), vec![12, 17]),
        ];
        for (element, shape) in arrays {
            let id = self.new_array(Space::Input, element, shape);
            let fill = self.fill(id, None);
            self.program.setup.push(fill);
        }
    }

    pub(super) fn outputs(&mut self, in_grid: &Expression) {
        let count = self.sizes().1;
        for _ in 0..self.number(1..=2) {
            let (element, shape) = (self.pick(&ELEMENTS), self.shape(2 * count + 2));
            let id = self.new_array(Space::Output, element, shape);
            let access = self.own(id, in_grid, count);
            self.scope.arrays.push((id, access));
        }
        let (element, length) = (self.pick(&[Type::Int32, Type::Int64]), self.number(1..=9));
        let shape = self.shape(length);
        let id = self.new_array(Space::Output, element, shape);
        let (fill, access) = (self.fill(id, None), Access::Atomic(self.pick(&COMMUTING)));
        self.program.setup.push(fill);
        self.scope.arrays.push((id, access));
    }

    pub(super) fn local_array(&mut self, body: &mut Vec<Statement>) -> ArrayId {
        let (element, length) = (self.pick(&ELEMENTS), self.number(1..=4));
        let shape = self.shape(length);
        let id = self.new_array(Space::Local, element, shape);
        self.scope.cost += 4 * length;
        body.push(self.fill(id, None));
        self.scope.arrays.push((id, Access::Private));
        id
    }

    pub(super) fn shared_array(
        &mut self,
        in_block: &Expression,
        body: &mut Vec<Statement>,
    ) -> ArrayId {
        let (element, shape) = (self.pick(&ELEMENTS), self.shape(2 * self.sizes().0 + 2));
        let id = self.new_array(Space::Shared, element, shape);
        body.push(self.fill(id, Some(in_block)));
        id
    }

    /// Decides how the shared arrays are used until the next barrier.
    pub(super) fn share(&mut self, shared: &[ArrayId], in_block: &Expression) {
        for &id in shared {
            let access = match self.number(0..=4) {
                0 if takes_atomics(&self.program.arrays[id]) => {
                    Access::Atomic(self.pick(&COMMUTING))
                }
                0..=2 => self.own(id, in_block, self.sizes().0),
                _ => Access::Read,
            };
            self.scope.arrays.push((id, access));
        }
    }

    /// Gives each of `count` threads another index on the longest axis.
    fn own(&mut self, id: ArrayId, thread: &Expression, count: i64) -> Access {
        let thread = thread.clone();
        let index = match self.number(0..=5) {
            0 => Expression::from(count - 1).with(Subtract, thread),
            1 => thread.with(Multiply, 2).with(Add, 1),
            2 => thread.with(Add, 3).with(Modulo, count),
            3 => thread.with(BitXor, 1),
            _ => thread,
        };
        Access::Own(longest_axis(&self.program.arrays[id]), index)
    }

    /// Loops that give every element a value. With `in_block`, a block's threads share the work.
    fn fill(&mut self, id: ArrayId, in_block: Option<&Expression>) -> Statement {
        let (factor, modulus) = (self.number(3..=999), self.pick(&[3, 17, 101, 1_000_003]));
        let array = &self.program.arrays[id];
        let scale = match array.element {
            Type::Int64 if modulus > 100 => 3_000_000_019.into(),
            of if of.is_float() => Expression::new(Type::Float64, Kind::Literal(Value::Float(0.3))),
            _ => 1.into(),
        };
        let start = match array.space {
            Space::Local => super::position(Position::ThreadIndex, 0),
            Space::Shared => super::position(Position::BlockIndex, 0),
            _ => factor.into(),
        };
        self.for_each_element(id, in_block, |place| {
            let mix = |mixed: Expression, index: &Expression| {
                mixed
                    .with(Add, index.clone())
                    .with(Multiply, factor)
                    .with(Modulo, modulus)
            };
            let mixed = place.indices.iter().fold(start, mix);
            let value = mixed.with(Subtract, modulus / 3).with(Multiply, scale);
            Statement::Store(place, None, value)
        })
    }

    fn for_each_element(
        &mut self,
        array: ArrayId,
        in_block: Option<&Expression>,
        body: impl FnOnce(Place) -> Statement,
    ) -> Statement {
        let shape = self.program.arrays[array].shape.clone();
        let counters: Vec<_> = shape
            .iter()
            .map(|_| self.new_variable("i", Type::Int32))
            .collect();
        let indices = counters.iter().map(|&id| self.read(id)).collect();
        let shared_axis = longest_axis(&self.program.arrays[array]);
        (0..shape.len())
            .rev()
            .fold(body(Place { array, indices }), |body, axis| {
                let bounds = match in_block.filter(|_| axis == shared_axis) {
                    Some(thread) => [thread.clone(), shape[axis].into(), self.sizes().0.into()],
                    None => [0, shape[axis], 1].map(Expression::from),
                };
                Statement::For(counters[axis], Box::new(bounds), vec![body])
            })
    }

    /// Stores every variable, and a sum of the thread's part of each shared array, for the host to print.
    pub(super) fn report(
        &mut self,
        shared: &[ArrayId],
        in_block: &Expression,
        in_grid: &Expression,
    ) -> Vec<Statement> {
        let mut statements = Vec::new();
        let mut variables = self.scope.writable.clone();
        for &array in shared {
            let of = self.program.arrays[array]
                .element
                .read_as()
                .max(Type::Int32);
            let sum = self.new_variable("sum", of);
            statements.push(Statement::Assign(vec![sum], vec![0.into()]));
            statements.push(self.for_each_element(array, Some(in_block), |place| {
                Statement::Update(sum, Add, Expression::new(of, Kind::Load(place)))
            }));
            variables.push(sum);
        }
        for element in [Type::Int64, Type::Float64] {
            let values = variables.iter().map(|&id| self.read(id));
            let values: Vec<_> = values
                .filter(|one| one.of.is_float() == element.is_float())
                .collect();
            let shape = vec![values.len() as i64, self.sizes().1];
            let array = self.new_array(Space::Output, element, shape);
            for (row, value) in (0..).zip(values) {
                let indices = vec![row.into(), in_grid.clone()];
                statements
                    .extend(self.part(|_| Statement::Store(Place { array, indices }, None, value)));
            }
        }
        statements
    }

    /// An element of an array that is `wanted`, if the scope has one.
    pub(super) fn place(
        &mut self,
        depth: u32,
        wanted: impl Fn(&Array, &Access) -> bool,
    ) -> Option<(Place, Access)> {
        let mut arrays = self.scope.arrays.clone();
        arrays.retain(|(id, access)| wanted(&self.program.arrays[*id], access));
        let (array, access) = self.pick_any(&arrays)?;
        let axes = 0..self.program.arrays[array].shape.len();
        let index = |axis| match &access {
            Access::Own(own_axis, index) if *own_axis == axis => index.clone(),
            _ => self.index(array, axis, depth),
        };
        let indices = axes.map(index).collect();
        Some((Place { array, indices }, access))
    }

    fn index(&mut self, array: ArrayId, axis: usize, depth: u32) -> Expression {
        let size = self.program.arrays[array].shape[axis];
        let index = match self.number(0..=5) {
            0 => return self.number(0..=size - 1).into(),
            1 | 2 if depth > 0 => self.integer(depth - 1),
            _ if self.scope.wants_uniform => self.leaf(Type::Int32),
            _ => match self.affine() {
                (index, greatest) if greatest < size => return index,
                (index, _) => index,
            },
        };
        match self.one_in(2) {
            true => index.with(Modulo, size),
            false => index.with(
                Modulo,
                Expression::new(Type::Int32, Kind::Size(array, axis)),
            ),
        }
    }

    /// A sum of multiples of thread indices and loop counters, from 0 to the given number.
    fn affine(&mut self) -> (Expression, i64) {
        let bounded = self.scope.bounded.clone();
        let offset = self.pick(&[0, 0, 1, 5]);
        let mut terms = Vec::new();
        for _ in 0..self.number(1..=2) {
            let (term, greatest) = self.pick(&bounded);
            terms.push(match self.pick(&[1, 1, 1, -1, 2, 8]) {
                1 => (term, greatest),
                -1 => (Expression::from(greatest).with(Subtract, term), greatest),
                stride => (term.with(Multiply, stride), greatest * stride),
            });
        }
        terms.extend((offset > 0).then(|| (offset.into(), offset)));
        let add = |(a, most_a): (Expression, i64), (b, most_b)| (a.with(Add, b), most_a + most_b);
        terms.into_iter().reduce(add).unwrap()
    }
}

fn longest_axis(array: &Array) -> usize {
    (0..array.shape.len())
        .max_by_key(|&axis| array.shape[axis])
        .unwrap()
}
