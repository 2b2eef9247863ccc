//! Random statements, with control flow on which threads disagree. Every loop has a small bound.

use super::Generator;
use super::expressions::total_operators;
use super::memory::Access;
use crate::tree::Operator::{Add, And, Or, Subtract};
use crate::tree::*;

/// How deeply a statement's expressions nest.
const DEPTH: u32 = 2;
/// No loop starts in code that already runs more often than this.
const MOST_REPEATS: i64 = 16;

impl Generator<'_> {
    /// `nesting` limits how deeply statements nest.
    pub(super) fn block(&mut self, nesting: u32) -> Vec<Statement> {
        let count = self.number(1..=2 + i64::from(nesting));
        let statements = (0..count).map(|_| self.part(|this| this.statement(nesting)));
        statements.flatten().flatten().collect()
    }

    fn statement(&mut self, nesting: u32) -> Vec<Statement> {
        self.scope.cost += self.scope.repeats;
        let may_loop = nesting > 0 && self.scope.repeats <= MOST_REPEATS;
        let made = match self.number(0..=21) {
            0..=2 if nesting > 0 => Some(self.branches(nesting - 1)),
            3 if nesting > 0 => Some(self.cases(nesting - 1)),
            4 | 5 if may_loop => Some(self.within(|this| this.for_loop(nesting - 1))),
            6 | 7 if may_loop => return self.within(|this| this.while_loop(nesting - 1)),
            8 => return self.within(Self::widening),
            9 | 10 => match self.any_call(1, |_| true) {
                Some(call) => return self.receive(call),
                None => None,
            },
            11 | 12 => self.jump().map(|jump| when(self.steering(), vec![jump])),
            13..=16 => self.store(),
            17 => Some(self.swap()),
            _ => None,
        };
        vec![made.unwrap_or_else(|| self.assignment())]
    }

    fn target(&mut self) -> (VariableId, Type) {
        let id = self.pick(&self.scope.writable.clone());
        (id, self.read(id).of)
    }

    pub(super) fn value_for(&mut self, target: VariableId, of: Type) -> Expression {
        self.within(|this| {
            this.scope.wants_uniform = this.scope.uniform.contains(&target);
            if this.one_in(8) {
                this.constant(of)
            } else {
                this.expression(of, DEPTH + 1)
            }
        })
    }

    /// Mostly these build on the old value, so that a wrong one reaches the output.
    fn assignment(&mut self) -> Statement {
        let (target, of) = self.target();
        let value = self.value_for(target, of);
        match self.one_in(3) {
            true => Statement::Assign(vec![target], vec![value]),
            false => Statement::Update(target, self.pick(total_operators(of)), value),
        }
    }

    /// Rotates up to three variables of one type.
    fn swap(&mut self) -> Statement {
        let (_, of) = self.target();
        let mut targets = self.scope.writable.clone();
        targets.retain(|&id| self.read(id).of == of);
        self.random.shuffle(&mut targets);
        targets.truncate(self.pick(&[2, 3]));
        let mut values: Vec<_> = targets.iter().map(|&id| self.read(id)).collect();
        values.rotate_left(1);
        if self.one_in(3) {
            values[0] = self.expression(of, DEPTH);
        }
        Statement::Assign(targets, values)
    }

    /// Gives a variable a narrower value, and then its own type again where paths meet.
    fn widening(&mut self) -> Vec<Statement> {
        let (target, of) = self.target();
        let narrower = self.narrower(of);
        let start = Statement::Assign(vec![target], vec![self.value_for(target, narrower)]);
        self.scope.readable.retain(|&id| id != target);
        let value = self.expression(of, DEPTH);
        let update = vec![Statement::Update(
            target,
            self.pick(total_operators(of)),
            value,
        )];
        let join = match self.one_in(2) {
            true => when(self.condition(1), update),
            false => {
                let bounds = [0.into(), self.below(3, 1), 1.into()];
                Statement::For(
                    self.new_variable("i", Type::Int32),
                    Box::new(bounds),
                    update,
                )
            }
        };
        vec![start, join]
    }

    fn store(&mut self) -> Option<Statement> {
        let (place, access) = self.place(DEPTH, |_, access| !matches!(access, Access::Read))?;
        let of = self.program.arrays[place.array].element.read_as();
        Some(match access {
            Access::Atomic(operator) => {
                let operands = vec![self.partner(of, DEPTH)];
                let atomic = Kind::Atomic(Atomic::Combine(operator), place, operands);
                Statement::Evaluate(Expression::new(of, atomic))
            }
            _ if self.one_in(2) => Statement::Store(
                place,
                Some(self.pick(total_operators(of))),
                self.partner(of, DEPTH),
            ),
            _ => {
                let of = if self.one_in(3) { self.any_type() } else { of };
                Statement::Store(place, None, self.expression(of, DEPTH))
            }
        })
    }

    /// Unpacks a call's results, and mixes them into variables that live on.
    pub(super) fn receive(&mut self, call: Call) -> Vec<Statement> {
        let results = self.program.functions[call.function].results.clone();
        let results: Vec<_> = results
            .into_iter()
            .map(|of| self.new_variable("r", of))
            .collect();
        let mut statements = vec![Statement::Unpack(results.clone(), call)];
        for result in results {
            let (target, of) = self.target();
            let operator = self.pick(total_operators(of));
            statements.push(Statement::Update(
                target,
                operator,
                self.read(result).cast(of),
            ));
        }
        statements
    }

    pub(super) fn leave(&mut self) -> Statement {
        let results = self.scope.results.clone().expect("a place for `return`");
        Statement::Return(
            results
                .into_iter()
                .map(|of| self.expression(of, DEPTH))
                .collect(),
        )
    }

    fn jump(&mut self) -> Option<Statement> {
        match self.number(0..=4) {
            0 | 1 if self.scope.in_loop => Some(Statement::Break),
            2 | 3 if self.scope.in_loop => Some(Statement::Continue),
            4 if self.scope.results.is_some() => Some(self.leave()),
            _ => None,
        }
    }

    /// A condition, on which all of a block's threads sometimes agree.
    fn steering(&mut self) -> Expression {
        self.within(|this| {
            this.scope.wants_uniform = this.one_in(5);
            let condition = this.condition(1);
            match this.one_in(4) {
                true => condition.with(this.pick(&[And, Or]), this.condition(1)),
                false => condition,
            }
        })
    }

    /// The body of an `if`, `elif` or `case`. An `else` never ends in a jump, so no code is dead.
    fn arm(&mut self, nesting: u32) -> Vec<Statement> {
        let mut body = self.block(nesting);
        if self.one_in(4) {
            body.extend(self.part(Self::jump).flatten());
        }
        body
    }

    fn otherwise(&mut self, nesting: u32) -> Vec<Statement> {
        if self.one_in(2) {
            self.block(nesting)
        } else {
            Vec::new()
        }
    }

    fn branches(&mut self, nesting: u32) -> Statement {
        let arms = (0..self.pick(&[1, 1, 2, 3])).map(|_| (self.steering(), self.arm(nesting)));
        Statement::If(arms.collect(), self.otherwise(nesting))
    }

    /// Patterns that lie close together get a jump table.
    fn cases(&mut self, nesting: u32) -> Statement {
        let (spacing, least) = (self.pick(&[1, 1, 50]), self.pick(&[0, 0, -3, 10]));
        let subject = self
            .below(9, 1)
            .with(Operator::Multiply, spacing)
            .with(Add, least - spacing);
        let mut patterns: Vec<i64> = (0..7).map(|place| least + place * spacing).collect();
        self.random.shuffle(&mut patterns);
        patterns.truncate(self.pick(&[2, 5, 7]));
        let cases = patterns
            .chunks(2)
            .map(|some| (some.to_vec(), self.arm(nesting / 2)));
        Statement::Match(subject, cases.collect(), self.otherwise(nesting))
    }

    fn loop_body(&mut self, counter: VariableId, nesting: u32) -> Vec<Statement> {
        self.scope.readable.push(counter);
        self.scope.in_loop = true;
        self.scope.repeats *= 4;
        self.block(nesting)
    }

    fn for_loop(&mut self, nesting: u32) -> Statement {
        let mut counter = self.new_variable("i", Type::Int32);
        let (near, far) = (self.below(3, 1).with(Subtract, 2), self.below(5, 1));
        let (step, edge) = (self.number(1..=3), i64::from(i32::MAX));
        let bounds = match self.number(0..=8) {
            0 | 1 => {
                let count = self.number(1..=4);
                self.scope.bounded.push((self.read(counter), count - 1));
                self.scope.uniform.push(counter);
                [0, count, 1].map(Expression::from)
            }
            2 => [far, near, (-step).into()],
            3 => [
                near,
                far.with(Subtract, 2),
                self.below(5, 1).with(Subtract, 2).with(Or, 1),
            ],
            // The last step goes past the end of `int32`.
            4 => [far.with(Add, edge - 5), edge.into(), step.into()],
            5 => [far.with(Subtract, edge), (-edge - 1).into(), (-step).into()],
            6 => {
                // The body may change this counter, and its last value outlives the loop.
                if let (target, Type::Int32) = self.target() {
                    counter = target;
                }
                [0.into(), far, 1.into()]
            }
            _ => [near, far, step.into()],
        };
        Statement::For(counter, Box::new(bounds), self.loop_body(counter, nesting))
    }

    /// A counter goes down first thing in each round, so that `continue` cannot skip it.
    fn while_loop(&mut self, nesting: u32) -> Vec<Statement> {
        let counter = self.new_variable("w", Type::Int32);
        let rounds = if self.one_in(3) {
            3.into()
        } else {
            self.below(5, 1)
        };
        let goes_on = self.read(counter).compare(Comparison::Greater, 0);
        let mut body = vec![Statement::Update(counter, Subtract, 1.into())];
        let condition = match self.number(0..=2) {
            0 => goes_on,
            1 => goes_on.with(And, self.steering()),
            _ => {
                body.push(when(
                    self.read(counter).compare(Comparison::Less, 0),
                    vec![Statement::Break],
                ));
                Expression::new(Type::Bool, Kind::Literal(Value::Integer(1)))
            }
        };
        body.extend(self.loop_body(counter, nesting));
        vec![
            Statement::Assign(vec![counter], vec![rounds]),
            Statement::While(condition, body),
        ]
    }
}

fn when(condition: Expression, body: Vec<Statement>) -> Statement {
    Statement::If(vec![(condition, body)], Vec::new())
}
