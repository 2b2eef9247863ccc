//! Random programs that are correct by construction: they end, stay within their arrays, read only
//! what has a value, reach every barrier together and have no races. Integers may wrap.
//!
//! Each statement and expression gets a number as it is made. Making the program again, with some
//! numbers left out, gives a smaller one that is just as correct. That is how failures shrink.

mod expressions;
mod memory;
mod statements;

use std::collections::BTreeSet;

use crate::tree::*;
use memory::Access;

const THREADS: [[i64; 3]; 12] = [
    [1, 1, 1],
    [7, 1, 1],
    [8, 1, 1],
    [16, 1, 1],
    [33, 1, 1],
    [64, 1, 1],
    [100, 1, 1],
    [8, 4, 1],
    [5, 3, 1],
    [1, 9, 1],
    [4, 2, 4],
    [3, 2, 3],
];
const BLOCKS: [[i64; 3]; 6] = [
    [1, 1, 1],
    [2, 1, 1],
    [3, 1, 1],
    [5, 1, 1],
    [2, 2, 1],
    [1, 2, 2],
];

/// The program for `seed` without the parts in `left_out`, and how many parts have numbers.
pub fn generate(seed: u64, left_out: &BTreeSet<usize>) -> (Program, usize) {
    let mut generator = Generator {
        random: fastrand::Rng::with_seed(seed),
        left_out,
        parts: 0,
        program: Program::default(),
        scope: Scope::default(),
        costs: Vec::new(),
    };
    generator.program.threads = generator.pick(&THREADS);
    generator.program.blocks = generator.pick(&BLOCKS);
    generator.inputs();
    for _ in 0..generator.number(0..=2) {
        generator.function();
    }
    generator.kernel();
    (generator.program, generator.parts)
}

struct Generator<'a> {
    random: fastrand::Rng,
    left_out: &'a BTreeSet<usize>,
    parts: usize,
    program: Program,
    scope: Scope,
    /// For each finished function, about how many statements a call runs at most.
    costs: Vec<i64>,
}

/// What the code that is being made may use.
#[derive(Clone, Default)]
struct Scope {
    readable: Vec<VariableId>,
    writable: Vec<VariableId>,
    /// Variables that start the same in a whole block, and are only given such values.
    uniform: Vec<VariableId>,
    /// Whether the expression that is being made may use only those.
    wants_uniform: bool,
    /// Integers from 0 to the given number, of which affine indices are made.
    bounded: Vec<(Expression, i64)>,
    arrays: Vec<(ArrayId, Access)>,
    in_loop: bool,
    /// What `return` gives, where it may stand.
    results: Option<Vec<Type>>,
    /// How often, at most, the enclosing loops run this code.
    repeats: i64,
    /// About how many statements the function runs at most, so far.
    cost: i64,
}

impl Generator<'_> {
    fn number(&mut self, range: std::ops::RangeInclusive<i64>) -> i64 {
        self.random.i64(range)
    }

    fn one_in(&mut self, count: i64) -> bool {
        self.number(1..=count) == 1
    }

    fn pick<Item: Clone>(&mut self, items: &[Item]) -> Item {
        items[self.random.u32(..items.len() as u32) as usize].clone()
    }

    fn pick_any<Item: Clone>(&mut self, items: &[Item]) -> Option<Item> {
        (!items.is_empty()).then(|| self.pick(items))
    }

    /// Numbers a part. One that is left out is still made, so that the rest stays as it was.
    fn part<Part>(&mut self, make: impl FnOnce(&mut Self) -> Part) -> Option<Part> {
        let is_kept = !self.left_out.contains(&self.parts);
        self.parts += 1;
        Some(make(self)).filter(|_| is_kept)
    }

    /// Runs `make`, and then forgets what it did to the scope.
    fn within<Made>(&mut self, make: impl FnOnce(&mut Self) -> Made) -> Made {
        let outer = self.scope.clone();
        let made = make(self);
        let cost = self.scope.cost;
        self.scope = Scope { cost, ..outer };
        made
    }

    fn any_type(&mut self) -> Type {
        if self.one_in(2) {
            Type::Int32
        } else {
            self.pick(&Type::SCALARS)
        }
    }

    fn new_variable(&mut self, prefix: &str, of: Type) -> VariableId {
        let id = self.program.variables.len();
        let name = format!("{prefix}{id}");
        self.program.variables.push(Variable { name, of });
        id
    }

    fn read(&self, id: VariableId) -> Expression {
        Expression::new(self.program.variables[id].of, Kind::Variable(id))
    }

    fn start_function(&mut self) {
        let inputs = self.program.arrays_in(&[Space::Input]);
        self.scope = Scope {
            arrays: inputs.map(|(id, _)| (id, Access::Read)).collect(),
            repeats: 1,
            ..Scope::default()
        };
        for axis in 0..3 {
            let sizes = [self.program.threads[axis], self.program.blocks[axis]];
            for (which, size) in [Position::ThreadIndex, Position::BlockIndex]
                .into_iter()
                .zip(sizes)
            {
                if size > 1 || axis == 0 {
                    self.scope.bounded.push((position(which, axis), size - 1));
                }
            }
        }
    }

    fn new_variables(&mut self, count: i64) -> Vec<Statement> {
        let define = |_| {
            let (of, is_uniform) = (self.any_type(), self.one_in(4));
            let id = self.new_variable("v", of);
            self.scope.uniform.extend(is_uniform.then_some(id));
            let value = self.value_for(id, of);
            self.scope.readable.push(id);
            self.scope.writable.push(id);
            Statement::Assign(vec![id], vec![value])
        };
        (0..count).map(define).collect()
    }

    /// The first parameter counts down, and ends any recursion.
    fn function(&mut self) {
        self.start_function();
        let depth = self.new_variable("depth", Type::Int32);
        let mut function = Function::default();
        for _ in 0..self.number(1..=4) {
            let of = self.any_type();
            function.parameters.push(self.new_variable("p", of));
        }
        self.scope.writable = function.parameters.clone();
        function.parameters.insert(0, depth);
        self.scope.readable = function.parameters.clone();
        function.results = (0..self.number(1..=2)).map(|_| self.any_type()).collect();
        self.scope.results = Some(function.results.clone());
        let mut body = self.new_variables(2);
        if self.one_in(3) {
            function.arrays.push(self.local_array(&mut body));
        }
        self.program.functions.push(function);
        body.extend(self.block(2));
        let calls = self.number(0..=2);
        for _ in 0..calls {
            body.extend(self.part(|this| this.recursion(depth)));
        }
        body.extend(self.block(1));
        body.push(self.leave());
        self.program.functions.last_mut().unwrap().body = body;
        self.costs.push(self.scope.cost * [1, 3, 7][calls as usize]);
    }

    fn recursion(&mut self, depth: VariableId) -> Statement {
        let less_deep = self.read(depth).with(Operator::Subtract, 1);
        let call = self.call(self.costs.len(), less_deep, 1);
        let goes_on = self.read(depth).compare(Comparison::Greater, 0);
        Statement::If(vec![(goes_on, self.receive(call))], Vec::new())
    }

    fn kernel(&mut self) {
        self.start_function();
        self.scalar_arguments();
        let mut kernel = Kernel::default();
        let (in_block, in_grid) = self.thread_numbers(&mut kernel.first);
        let count = self.pick(&[3, 6, 10, 24]);
        kernel.first.extend(self.new_variables(count));
        if self.one_in(2) {
            kernel.arrays.push(self.local_array(&mut kernel.first));
        }
        let shared =
            (0..self.number(0..=2)).map(|_| self.shared_array(&in_block, &mut kernel.first));
        let shared: Vec<ArrayId> = shared.collect();
        kernel.arrays.extend(&shared);
        self.outputs(&in_grid);
        kernel.rounds = self.pick(&[1, 1, 2, 3]);
        for _ in 0..self.number(0..=3) {
            kernel.phases.push(self.within(|this| {
                this.scope.repeats = kernel.rounds.into();
                this.share(&shared, &in_block);
                this.block(3)
            }));
        }
        self.scope
            .arrays
            .extend(shared.iter().map(|&id| (id, Access::Read)));
        self.scope.results = self.one_in(2).then(Vec::new);
        kernel.last = self.block(3);
        kernel
            .last
            .extend(self.report(&shared, &in_block, &in_grid));
        self.program.kernel = kernel;
    }

    fn scalar_arguments(&mut self) {
        for of in [Type::Int32, self.any_type()] {
            let (id, value) = (self.new_variable("p", of), self.constant(of));
            self.program.arguments.push((id, value));
            self.scope.readable.push(id);
            self.scope.uniform.push(id);
        }
    }

    /// Defines each thread's number within its block, and within the grid.
    fn thread_numbers(&mut self, body: &mut Vec<Statement>) -> (Expression, Expression) {
        let Program {
            threads, blocks, ..
        } = self.program;
        let (block_size, grid_size) = self.sizes();
        let in_block = flatten(Position::ThreadIndex, Position::BlockSize, threads);
        let in_grid = match (&threads[1..], &blocks[1..]) {
            ([1, 1], [1, 1]) => position(Position::Grid, 0),
            _ => flatten(Position::BlockIndex, Position::GridSize, blocks)
                .with(Operator::Multiply, block_size)
                .with(Operator::Add, in_block.clone()),
        };
        let mut define = |name, value, count: i64| {
            let id = self.new_variable(name, Type::Int32);
            body.push(Statement::Assign(vec![id], vec![value]));
            self.scope.readable.push(id);
            self.scope.bounded.push((self.read(id), count - 1));
            self.read(id)
        };
        (
            define("t", in_block, block_size),
            define("g", in_grid, grid_size),
        )
    }

    /// The threads in a block, and in the grid.
    fn sizes(&self) -> (i64, i64) {
        let block: i64 = self.program.threads.iter().product();
        (block, block * self.program.blocks.iter().product::<i64>())
    }
}

fn position(position: Position, axis: usize) -> Expression {
    Expression::new(Type::Int32, Kind::Position(position, axis))
}

/// One number for a position on three axes, leaving out the last ones if they are not used.
fn flatten(index: Position, size: Position, sizes: [i64; 3]) -> Expression {
    let last = sizes.iter().rposition(|&size| size > 1).unwrap_or(0);
    (0..last).rev().fold(position(index, last), |outer, axis| {
        let start = outer.with(Operator::Multiply, position(size, axis));
        start.with(Operator::Add, position(index, axis))
    })
}
