//! Random expressions of a given type.
//!
//! None is made of literals alone, since the compiler would fold it exactly instead of wrapping.
//! Divisors, shift counts and exponents are brought into range, or guarded by a condition.

use super::memory::{Access, COMMUTING, takes_atomics};
use super::{Generator, position};
use crate::tree::Comparison::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
use crate::tree::Operator::*;
use crate::tree::*;

/// A call is made only where it adds no more statements than this to a thread's work.
const CALL_BUDGET: i64 = 400;

impl Generator<'_> {
    /// `depth` limits how deeply operations nest.
    pub(super) fn expression(&mut self, of: Type, depth: u32) -> Expression {
        let leaf = self.leaf(of);
        if depth == 0 || self.one_in(5) {
            return leaf;
        }
        let made = self.part(|this| this.operation(of, depth - 1));
        made.flatten().unwrap_or(leaf)
    }

    pub(super) fn integer(&mut self, depth: u32) -> Expression {
        let of = if self.one_in(8) {
            Type::Int64
        } else {
            Type::Int32
        };
        self.expression(of, depth)
    }

    /// An `int32` from 0 up to `count`.
    pub(super) fn below(&mut self, count: i64, depth: u32) -> Expression {
        self.expression(Type::Int32, depth).with(Modulo, count)
    }

    pub(super) fn condition(&mut self, depth: u32) -> Expression {
        match self.number(0..=7) {
            0 => self.below(3, depth),
            1 => self.expression(Type::Bool, depth + 1),
            2 | 3 => self.below(4, depth).compare(Less, self.number(1..=3)),
            4 if !self.scope.wants_uniform => {
                let (index, greatest) = self.pick(&self.scope.bounded.clone());
                index.compare(self.comparison(), self.number(0..=greatest))
            }
            _ => self.chain(depth),
        }
    }

    pub(super) fn leaf(&mut self, of: Type) -> Expression {
        let scope = &self.scope;
        let usable = |id: &&VariableId| !scope.wants_uniform || scope.uniform.contains(id);
        let mut variables: Vec<_> = scope
            .readable
            .iter()
            .filter(usable)
            .map(|&id| self.read(id))
            .collect();
        if !self.one_in(8) && variables.iter().any(|variable| variable.of == of) {
            variables.retain(|variable| variable.of == of);
        }
        if let Some(variable) = self.pick_any(&variables).filter(|_| !self.one_in(6)) {
            return variable.cast(of);
        }
        let which = match self.number(0..=5) {
            0 => Position::BlockSize,
            1 => Position::GridSize,
            2 => Position::BlockIndex,
            _ if self.scope.wants_uniform => Position::BlockIndex,
            _ => Position::ThreadIndex,
        };
        position(which, self.pick(&[0, 0, 0, 1, 2])).cast(of)
    }

    /// A literal that has the type `of` when it stands beside a value of that type.
    fn literal(&mut self, of: Type) -> Expression {
        const EDGES: [i64; 8] = [
            31,
            255,
            256,
            1000,
            65_537,
            1_103_515_245,
            (1 << 31) - 1,
            -1 << 31,
        ];
        let value = match of {
            Type::Bool => Value::Integer(self.number(0..=1)),
            Type::Int32 if self.one_in(5) => Value::Integer(self.pick(&EDGES)),
            Type::Int32 => Value::Integer(self.number(-4..=9)),
            Type::Int64 => Value::Integer(self.pick(&[1 << 31, 1 << 32, -5_000_000_001, i64::MAX])),
            _ => Value::Float(self.pick(&[0.0, 1.0, -1.0, 2.0, 0.5, 0.1, -2.75, 1e10])),
        };
        Expression::new(of, Kind::Literal(value))
    }

    /// A constant that has the type `of` wherever it stands.
    pub(super) fn constant(&mut self, of: Type) -> Expression {
        match of {
            Type::Float32 => self.literal(Type::Float64).cast(of),
            _ => self.literal(of),
        }
    }

    pub(super) fn narrower(&mut self, of: Type) -> Type {
        let types: Vec<Type> = Type::SCALARS
            .into_iter()
            .filter(|&other| other <= of)
            .collect();
        self.pick(&types)
    }

    /// What may stand beside a value of type `of` without widening it.
    pub(super) fn partner(&mut self, of: Type, depth: u32) -> Expression {
        match self.number(0..=7) {
            0 | 1 => self.literal(of),
            2 => self.literal(of.min(Type::Int32)),
            3 => {
                let narrower = self.narrower(of);
                self.expression(narrower, depth)
            }
            _ => self.expression(of, depth),
        }
    }

    /// Two operands, of which the wider has the type `of`.
    fn pair(&mut self, of: Type, depth: u32) -> [Expression; 2] {
        let mut pair = [self.expression(of, depth), self.partner(of, depth)];
        if self.one_in(3) {
            pair.reverse();
        }
        pair
    }

    fn operation(&mut self, of: Type, depth: u32) -> Option<Expression> {
        let kind = match self.number(0..=19) {
            0..=2 => Kind::Load(self.readable_place(of, depth)?),
            3 => return self.guarded_load(depth).map(|load| load.cast(of)),
            4 => {
                let (condition, [yes, no]) = (self.condition(depth), self.pair(of, depth));
                Kind::Conditional([condition, yes, no])
            }
            5 => Kind::Call(self.any_call(depth, |results| results == [of])?),
            6 => self.own_atomic(of, depth)?,
            7 => {
                let from = self.any_type();
                return Some(self.expression(from, depth + 1).cast(of));
            }
            8 => self.unary(of, depth),
            9..=14 if of == Type::Bool => return Some(self.chain(depth)),
            9..=12 if !of.is_float() => return Some(self.partial_operation(of, depth)),
            9 if of == Type::Float64 => Kind::Binary(
                Divide,
                self.integer(depth),
                self.divisor(Type::Int32, depth),
            ),
            _ => {
                let operators: &[Operator] = match of {
                    Type::Bool => &[And, Or, And, Or, BitAnd, BitOr, BitXor],
                    _ if self.one_in(6) => &[Minimum, Maximum, And, Or],
                    _ => total_operators(of),
                };
                let [left, right] = self.pair(of, depth);
                match (self.pick(operators), &*left.kind) {
                    // The compiler would decide at once, and leave a constant of the literal's type.
                    (operator @ (And | Or), Kind::Literal(_)) => {
                        Kind::Binary(operator, right, left)
                    }
                    (operator, _) => Kind::Binary(operator, left, right),
                }
            }
        };
        Some(Expression::new(of, kind))
    }

    fn unary(&mut self, of: Type, depth: u32) -> Kind {
        let operand = self.expression(of, depth);
        match of {
            Type::Bool => Kind::Unary(Unary::Not, self.condition(depth)),
            Type::Int32 if self.one_in(3) => {
                let float = self.pick(&[Type::Float32, Type::Float64]);
                Kind::Unary(
                    self.pick(&[Unary::Floor, Unary::Round]),
                    self.expression(float, depth),
                )
            }
            _ if self.one_in(2) => {
                Kind::Unary(self.pick(&[Unary::Negate, Unary::Absolute]), operand)
            }
            _ if of.is_float() => {
                let size = Expression::new(of, Kind::Unary(Unary::Absolute, operand));
                Kind::Unary(Unary::SquareRoot, size)
            }
            _ => Kind::Unary(Unary::Invert, operand),
        }
    }

    /// An integer operation that does not take every right operand.
    fn partial_operation(&mut self, of: Type, depth: u32) -> Expression {
        let (left, division) = (
            self.expression(of, depth),
            self.pick(&[FloorDivide, Modulo]),
        );
        let shift = self.pick(&[ShiftLeft, ShiftRight]);
        match self.number(0..=8) {
            0 => left.with(Power, self.below(5, depth)),
            1 => left.with(shift, self.below(70, depth)),
            2 | 3 => left.with(shift, self.pick(&[0, 1, 2, 5, 16, 31, 32, 63, 64])),
            4 => {
                let divisor = self.leaf(of);
                let is_safe = divisor.clone().compare(NotEqual, 0);
                let arms = [
                    is_safe,
                    left.with(division, divisor),
                    self.partner(of, depth),
                ];
                Expression::new(of, Kind::Conditional(arms))
            }
            _ => left.with(division, self.divisor(of, depth)),
        }
    }

    fn divisor(&mut self, of: Type, depth: u32) -> Expression {
        match self.number(0..=3) {
            0 => self.expression(of, depth).with(BitOr, 1),
            1 => self.expression(of, depth).with(Or, -3),
            _ => self
                .pick(&[
                    1,
                    2,
                    3,
                    4,
                    7,
                    10,
                    32,
                    1000,
                    -1,
                    -2,
                    -5,
                    (1 << 31) - 1,
                    -1 << 31,
                ])
                .into(),
        }
    }

    fn comparison(&mut self) -> Comparison {
        self.pick(&[Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual])
    }

    fn chain(&mut self, depth: u32) -> Expression {
        let of = self.any_type();
        let (first, middle) = (self.partner(of, depth), self.expression(of, depth));
        let last = (self.comparison(), self.partner(of, depth));
        let kind = match self.number(0..=3) {
            0 => Kind::Compare(first, vec![(self.comparison(), middle), last]),
            1 => Kind::Compare(first, vec![(self.comparison(), middle)]),
            _ => Kind::Compare(middle, vec![last]),
        };
        Expression::new(Type::Bool, kind)
    }

    fn readable_place(&mut self, of: Type, depth: u32) -> Option<Place> {
        let wants_uniform = self.scope.wants_uniform;
        let found = self.place(depth, |array, access| {
            let may_read = match access {
                Access::Read => true,
                Access::Private | Access::Own(..) => !wants_uniform,
                Access::Atomic(_) => false,
            };
            may_read && array.element.read_as() == of
        });
        found.map(|(place, _)| place)
    }

    /// `input0[i] if 0 <= i < input0.shape[0] else …`, which faults if it is loaded too eagerly.
    fn guarded_load(&mut self, depth: u32) -> Option<Expression> {
        let (array, _) = self.program.arrays_in(&[Space::Input]).next()?;
        let index = self.leaf(Type::Int32).with(Subtract, self.number(0..=3));
        let size = Expression::new(Type::Int32, Kind::Size(array, 0));
        let inside = Kind::Compare(0.into(), vec![(LessEqual, index.clone()), (Less, size)]);
        let indices = vec![index];
        let arms = [
            Expression::new(Type::Bool, inside),
            Expression::new(Type::Int32, Kind::Load(Place { array, indices })),
            self.partner(Type::Int32, depth),
        ];
        Some(Expression::new(Type::Int32, Kind::Conditional(arms)))
    }

    /// On an element of the thread's own, any atomic has a known result. As it has an effect too,
    /// it shows the order in which operands are evaluated.
    fn own_atomic(&mut self, of: Type, depth: u32) -> Option<Kind> {
        let (place, _) = self.place(depth, |array, access| {
            matches!(access, Access::Own(..)) && takes_atomics(array) && array.element == of
        })?;
        let mut operands = vec![self.expression(of, depth)];
        let atomic = match self.number(0..=3) {
            0 => Atomic::Exchange,
            1 => {
                operands.insert(0, self.number(0..=1).into());
                Atomic::CompareAndSwap
            }
            _ => Atomic::Combine(self.pick(&COMMUTING)),
        };
        Some(Kind::Atomic(atomic, place, operands))
    }

    /// A call of a finished function whose results are `wanted`, if one is cheap enough here.
    pub(super) fn any_call(
        &mut self,
        depth: u32,
        wanted: impl Fn(&[Type]) -> bool,
    ) -> Option<Call> {
        let cost = |id: FunctionId| self.costs[id] * self.scope.repeats;
        let suits = |&id: &FunctionId| {
            wanted(&self.program.functions[id].results) && cost(id) <= CALL_BUDGET
        };
        let functions: Vec<_> = (0..self.costs.len())
            .filter(suits)
            .map(|id| (id, cost(id)))
            .collect();
        let (function, cost) = self.pick_any(&functions)?;
        self.scope.cost += cost;
        let recursions = self.below(3, 0);
        Some(self.call(function, recursions, depth))
    }

    pub(super) fn call(
        &mut self,
        function: FunctionId,
        recursions: Expression,
        depth: u32,
    ) -> Call {
        let mut arguments = vec![recursions];
        for place in 1..self.program.functions[function].parameters.len() {
            let of = self
                .read(self.program.functions[function].parameters[place])
                .of;
            arguments.push(if self.one_in(5) {
                self.constant(of)
            } else {
                self.expression(of, depth)
            });
        }
        Call {
            function,
            arguments,
        }
    }
}

/// The operators that take any two values of a type, and have a form such as `+=`.
pub fn total_operators(of: Type) -> &'static [Operator] {
    match of {
        Type::Bool => &[BitAnd, BitOr, BitXor],
        Type::Float32 | Type::Float64 => {
            &[Add, Add, Subtract, Subtract, Multiply, Multiply, Divide]
        }
        _ => &[
            Add, Add, Add, Subtract, Subtract, Multiply, BitAnd, BitOr, BitXor,
        ],
    }
}
