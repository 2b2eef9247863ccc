//! What should a generated program print?
//!
//! The tree is walked for one thread at a time, from one barrier to the next. Since no two threads
//! race, any other order must give the same. A program that breaks the generator's promises, by
//! reading what has no value or by leaving an array, makes this panic.

use std::collections::BTreeMap;

use crate::arithmetic::{binary, holds, unary};
use crate::tree::*;

/// The final elements of each output array, in the order in which the program prints them.
pub fn outputs(program: &Program) -> Vec<(&Array, Vec<Value>)> {
    let mut machine = Machine {
        program,
        memory: BTreeMap::new(),
        block: [0; 3],
        thread: [0; 3],
    };
    for (id, array) in program.arrays_in(&[Space::Input, Space::Output]) {
        let zero = Value::Integer(0).cast(array.element);
        machine.memory.insert(id, cells(array, Some(zero)));
    }
    machine.run(&mut Frame::new(program, &[]), &program.setup);
    for block in positions(program.blocks) {
        machine.block = block;
        machine.run_block();
    }
    let values = |id| machine.memory[&id].iter().flatten().copied().collect();
    let outputs = program.arrays_in(&[Space::Output]);
    outputs.map(|(id, array)| (array, values(id))).collect()
}

type Memory = BTreeMap<ArrayId, Vec<Option<Value>>>;

fn cells(array: &Array, value: Option<Value>) -> Vec<Option<Value>> {
    vec![value; array.shape.iter().product::<i64>() as usize]
}

fn positions([x, y, z]: [i64; 3]) -> impl Iterator<Item = [i64; 3]> {
    (0..x * y * z).map(move |flat| [flat % x, flat / x % y, flat / x / y])
}

/// The variables and local arrays of one call.
struct Frame {
    variables: Vec<Option<Value>>,
    arrays: Memory,
}

impl Frame {
    fn new(program: &Program, declared: &[ArrayId]) -> Self {
        let local = program
            .arrays_in(&[Space::Local])
            .filter(|(id, _)| declared.contains(id));
        Self {
            variables: vec![None; program.variables.len()],
            arrays: local.map(|(id, array)| (id, cells(array, None))).collect(),
        }
    }
}

/// How statements end before their last.
enum Jump {
    Break,
    Continue,
    Return(Vec<Value>),
}

struct Machine<'a> {
    program: &'a Program,
    /// The global arrays, and the shared ones of the current block.
    memory: Memory,
    block: [i64; 3],
    thread: [i64; 3],
}

impl Machine<'_> {
    fn run_block(&mut self) {
        let (program, kernel) = (self.program, &self.program.kernel);
        for (id, array) in program.arrays_in(&[Space::Shared]) {
            self.memory.insert(id, cells(array, None));
        }
        let mut threads = Vec::new();
        for thread in positions(program.threads) {
            let mut frame = Frame::new(program, &kernel.arrays);
            for (parameter, argument) in &program.arguments {
                frame.variables[*parameter] = Some(self.value(&mut frame, argument));
            }
            threads.push((thread, frame));
        }
        let rounds = (0..kernel.rounds).flat_map(|_| &kernel.phases);
        for phase in [&kernel.first]
            .into_iter()
            .chain(rounds)
            .chain([&kernel.last])
        {
            for (thread, frame) in &mut threads {
                self.thread = *thread;
                self.run(frame, phase);
            }
        }
    }

    fn run(&mut self, frame: &mut Frame, statements: &[Statement]) -> Option<Jump> {
        statements.iter().find_map(|one| self.step(frame, one))
    }

    fn step(&mut self, frame: &mut Frame, statement: &Statement) -> Option<Jump> {
        match statement {
            Statement::Assign(targets, values) => {
                let values = self.values(frame, values);
                self.assign(frame, targets, &values);
            }
            Statement::Unpack(targets, call) => {
                let values = self.call(frame, call);
                self.assign(frame, targets, &values);
            }
            Statement::Update(target, operator, value) => {
                let (old, of) = (
                    frame.variables[*target].unwrap(),
                    self.program.variables[*target].of,
                );
                frame.variables[*target] =
                    Some(binary(*operator, of, old, self.value(frame, value)));
            }
            Statement::Store(place, operator, value) => self.store(frame, place, *operator, value),
            Statement::Evaluate(value) => _ = self.value(frame, value),
            Statement::If(arms, otherwise) => {
                let taken = arms.iter().find(|arm| self.value(frame, &arm.0).is_true());
                return self.run(frame, taken.map_or(otherwise, |arm| &arm.1));
            }
            Statement::Match(subject, cases, otherwise) => {
                let subject = self.value(frame, subject).integer();
                let taken = cases.iter().find(|case| case.0.contains(&subject));
                return self.run(frame, taken.map_or(otherwise, |case| &case.1));
            }
            Statement::While(condition, body) => {
                return self.repeat(frame, body, |machine, frame| {
                    machine.value(frame, condition).is_true()
                });
            }
            Statement::For(counter, bounds, body) => {
                let [mut next, stop, step] = bounds
                    .each_ref()
                    .map(|bound| self.value(frame, bound).integer());
                return self.repeat(frame, body, |_, frame| {
                    let goes_on = (stop - next) * step.signum() > 0;
                    if goes_on {
                        frame.variables[*counter] = Some(Value::Integer(next));
                        next += step;
                    }
                    goes_on
                });
            }
            Statement::Break => return Some(Jump::Break),
            Statement::Continue => return Some(Jump::Continue),
            Statement::Return(values) => return Some(Jump::Return(self.values(frame, values))),
        }
        None
    }

    fn repeat(
        &mut self,
        frame: &mut Frame,
        body: &[Statement],
        mut goes_on: impl FnMut(&mut Self, &mut Frame) -> bool,
    ) -> Option<Jump> {
        while goes_on(self, frame) {
            match self.run(frame, body) {
                None | Some(Jump::Continue) => {}
                Some(Jump::Break) => break,
                returned => return returned,
            }
        }
        None
    }

    fn assign(&self, frame: &mut Frame, targets: &[VariableId], values: &[Value]) {
        for (&target, value) in targets.iter().zip(values) {
            frame.variables[target] = Some(value.cast(self.program.variables[target].of));
        }
    }

    /// Python evaluates the right side of `=` first, and the left side of `+=`.
    fn store(
        &mut self,
        frame: &mut Frame,
        place: &Place,
        operator: Option<Operator>,
        value: &Expression,
    ) {
        let element = self.program.arrays[place.array].element;
        let (new, index) = if let Some(operator) = operator {
            let index = self.index(frame, place);
            let old = self.cell(frame, place, index).unwrap();
            let of = element.read_as().max(value.of);
            (binary(operator, of, old, self.value(frame, value)), index)
        } else {
            (self.value(frame, value), self.index(frame, place))
        };
        *self.cell(frame, place, index) = Some(new.cast(element));
    }

    fn index(&mut self, frame: &mut Frame, place: &Place) -> usize {
        let shape = &self.program.arrays[place.array].shape;
        let flat = place
            .indices
            .iter()
            .zip(shape)
            .fold(0, |flat, (index, &size)| {
                let index = self.value(frame, index).integer();
                assert!(
                    (0..size).contains(&index),
                    "a generated index is out of bounds"
                );
                flat * size + index
            });
        flat as usize
    }

    fn cell<'a>(
        &'a mut self,
        frame: &'a mut Frame,
        place: &Place,
        index: usize,
    ) -> &'a mut Option<Value> {
        let array = frame.arrays.get_mut(&place.array);
        &mut array.or_else(|| self.memory.get_mut(&place.array)).unwrap()[index]
    }

    fn call(&mut self, frame: &mut Frame, call: &Call) -> Vec<Value> {
        let function = &self.program.functions[call.function];
        let arguments = self.values(frame, &call.arguments);
        let mut frame = Frame::new(self.program, &function.arrays);
        self.assign(&mut frame, &function.parameters, &arguments);
        match self.run(&mut frame, &function.body) {
            Some(Jump::Return(values)) => values,
            _ => unreachable!("every function ends with `return`"),
        }
    }

    fn values(&mut self, frame: &mut Frame, expressions: &[Expression]) -> Vec<Value> {
        expressions
            .iter()
            .map(|one| self.value(frame, one))
            .collect()
    }

    fn value(&mut self, frame: &mut Frame, expression: &Expression) -> Value {
        let of = expression.of;
        let value = match &*expression.kind {
            Kind::Literal(value) => *value,
            Kind::Variable(id) => frame.variables[*id].unwrap(),
            Kind::Position(position, axis) => Value::Integer(self.position(*position, *axis)),
            Kind::Size(array, axis) => Value::Integer(self.program.arrays[*array].shape[*axis]),
            Kind::Load(place) => {
                let index = self.index(frame, place);
                self.cell(frame, place, index).unwrap()
            }
            Kind::Atomic(atomic, place, operands) => self.atomic(frame, *atomic, place, operands),
            Kind::Call(call) => self.call(frame, call)[0],
            Kind::Unary(operator, operand) => unary(*operator, of, self.value(frame, operand)),
            Kind::Binary(operator, left, right) => match (operator, self.value(frame, left)) {
                (Operator::And, left) if !left.is_true() => left,
                (Operator::Or, left) if left.is_true() => left,
                (Operator::And | Operator::Or, _) => self.value(frame, right),
                (_, left) => binary(*operator, of, left, self.value(frame, right)),
            },
            Kind::Compare(first, links) => Value::Integer(self.chain(frame, first, links).into()),
            Kind::Conditional([condition, yes, no]) => {
                let is_true = self.value(frame, condition).is_true();
                self.value(frame, if is_true { yes } else { no })
            }
        };
        value.cast(of)
    }

    fn chain(
        &mut self,
        frame: &mut Frame,
        first: &Expression,
        links: &[(Comparison, Expression)],
    ) -> bool {
        let mut left = (first.of, self.value(frame, first));
        links.iter().all(|(comparison, next)| {
            let right = (next.of, self.value(frame, next));
            let left = std::mem::replace(&mut left, right);
            holds(*comparison, left.0.max(right.0), left.1, right.1)
        })
    }

    fn atomic(
        &mut self,
        frame: &mut Frame,
        atomic: Atomic,
        place: &Place,
        operands: &[Expression],
    ) -> Value {
        let of = self.program.arrays[place.array].element;
        let (index, operands) = (self.index(frame, place), self.values(frame, operands));
        let cell = self.cell(frame, place, index);
        let old = cell.unwrap();
        *cell = Some(match atomic {
            Atomic::Combine(operator) => binary(operator, of, old, operands[0]),
            Atomic::Exchange => operands[0],
            Atomic::CompareAndSwap if holds(Comparison::Equal, of, old, operands[0]) => operands[1],
            Atomic::CompareAndSwap => old,
        });
        old
    }

    fn position(&self, position: Position, axis: usize) -> i64 {
        match position {
            Position::ThreadIndex => self.thread[axis],
            Position::BlockIndex => self.block[axis],
            Position::BlockSize => self.program.threads[axis],
            Position::GridSize => self.program.blocks[axis],
            Position::Grid => self.block[axis] * self.program.threads[axis] + self.thread[axis],
        }
    }
}
