//! One pass over a function in layout order, which gathers [`Facts`] and notes what they prove.
//!
//! It learns from each definition, from the branch that leads to a block, and from each `bound`,
//! since the run only goes on if that passed. An operation that may overflow teaches nothing: the
//! run goes on with the wrapped value.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tgc_assembler::{Element, Intrinsic, Opcode, Position, PositionKind, Type};

use super::facts::{Facts, Term, Unknown, opposite};
use super::{Guesses, Proof, Proved};
use crate::interval::Interval;
use crate::ir::{
    Arrays, BlockId, Cfg, Dominators, Function, Instruction, Operation, Terminator, ValueId,
};

/// How far to look into a condition that is made of `and` and `or`.
const CONDITION_DEPTH: u32 = 3;

pub(super) struct Sweep<'a> {
    function: &'a Function,
    arrays: &'a Arrays,
    cfg: &'a Cfg,
    facts: Facts<'a>,
    terms: SecondaryMap<ValueId, Term>,
    definitions: SecondaryMap<ValueId, Option<&'a Instruction>>,
    /// For each block parameter, what the edges so far have passed.
    passed: SecondaryMap<ValueId, Option<Interval>>,
}

impl<'a> Sweep<'a> {
    pub fn new(
        function: &'a Function,
        arrays: &'a Arrays,
        cfg: &'a Cfg,
        dominators: &'a Dominators,
    ) -> Self {
        Self {
            function,
            arrays,
            cfg,
            facts: Facts::new(dominators),
            terms: SecondaryMap::with_default(Term::ZERO),
            definitions: SecondaryMap::new(),
            passed: SecondaryMap::new(),
        }
    }

    /// Gives what is proved of each instruction, or nothing if one of the guesses had to grow.
    pub fn run(mut self, guesses: &mut Guesses) -> Option<Proved> {
        let mut proved = Proved::default();
        let mut guesses_held = true;
        for &id in self.cfg.order() {
            self.enter(id, guesses);
            for instruction in &self.function.blocks[id].instructions {
                proved.proofs.push(self.instruction(instruction));
                for &result in &instruction.results {
                    proved.fits_int32[result] = self.limit(result).is_some()
                        && self.interval(result).fits(Interval::of(Element::Int32));
                }
            }
            guesses_held &= self.leave(id, guesses);
        }
        guesses_held.then_some(proved)
    }

    fn enter(&mut self, id: BlockId, guesses: &Guesses) {
        self.facts.enter(id);
        for &parameter in &self.function.blocks[id].parameters {
            if let Some(limit) = self.limit(parameter) {
                let mut interval = self.passed[parameter].unwrap_or(limit);
                if self.cfg.latch(id).is_some() {
                    interval = guesses.at_header(parameter, interval, limit);
                }
                self.passed[parameter] = Some(interval);
                self.terms[parameter] = self.facts.define(Unknown::Value(parameter), interval);
            }
        }
        if let &[from] = self.cfg.predecessors(id)
            && let Terminator::Branch {
                condition, then, ..
            } = &self.function.blocks[from].terminator
        {
            self.assume(*condition, then.target == id, CONDITION_DEPTH);
        }
    }

    /// Passes on the arguments of a block's edges. Gives whether they fit the guesses.
    fn leave(&mut self, id: BlockId, guesses: &mut Guesses) -> bool {
        let mut fit = true;
        for edge in self.function.blocks[id].terminator.edges() {
            let parameters = &self.function.blocks[edge.target].parameters;
            for (&parameter, &argument) in parameters.iter().zip(&edge.arguments) {
                let Some(limit) = self.limit(parameter) else {
                    continue;
                };
                let new = self.interval(argument).narrow(limit);
                let old = self.passed[parameter].unwrap_or(new);
                if !self.cfg.is_back_edge(id, edge.target) {
                    self.passed[parameter] = Some(old.union(new));
                } else if !new.fits(old) {
                    guesses.intervals[parameter] = Some(old.widen(new, limit));
                    fit = false;
                }
            }
        }
        fit
    }

    /// Whatever a value's type allows, if it is an integer or a `bool`.
    fn limit(&self, value: ValueId) -> Option<Interval> {
        match self.function.values[value] {
            Type::Scalar(element) if !element.is_float() => Some(Interval::of(element)),
            _ => None,
        }
    }

    /// For a value that has a [`Self::limit`].
    fn interval(&self, value: ValueId) -> Interval {
        let limit = Interval::of(self.function.values[value].element());
        limit.narrow(self.facts.interval(self.terms[value]))
    }

    fn assume(&mut self, condition: ValueId, truth: bool, depth: u32) {
        let number = Term::ZERO.plus(truth.into());
        self.facts
            .assume(Opcode::Equal, self.terms[condition], number);
        let Some(definition) = self.definitions[condition].filter(|_| depth > 0) else {
            return;
        };
        let (&Operation::Compute(opcode), &[a, b]) =
            (&definition.operation, &definition.operands[..])
        else {
            return;
        };
        if matches!((opcode, truth), (Opcode::And, true) | (Opcode::Or, false)) {
            self.assume(a, truth, depth - 1);
            self.assume(b, truth, depth - 1);
        } else if let (Some(opposite), Some(_)) = (opposite(opcode), self.limit(a)) {
            let comparison = if truth { opcode } else { opposite };
            self.facts.assume(comparison, self.terms[a], self.terms[b]);
        }
    }

    fn instruction(&mut self, instruction: &'a Instruction) -> Option<Proof> {
        for &result in &instruction.results {
            self.definitions[result] = Some(instruction);
        }
        let operands = &instruction.operands;
        match (&instruction.operation, &instruction.results[..]) {
            (Operation::Bound(_), _) => {
                let array = operands[0];
                let sizes = (0..).map(|axis| Term::of(Unknown::Size { array, axis }));
                return self.bound(operands[1..].iter().copied().zip(sizes).collect());
            }
            (Operation::Inside(view), _) => {
                let checks = view.checks(operands).into_iter();
                return self.bound(
                    checks
                        .map(|(index, size)| (index, self.terms[size]))
                        .collect(),
                );
            }
            (Operation::Intrinsic(Intrinsic::WrapIndex, _), &[result])
                if self.is_natural(operands[0]) =>
            {
                self.terms[result] = self.terms[operands[0]];
                return Some(Proof::GivesFirst);
            }
            (&Operation::Declare(declared), &[array]) if !self.arrays[declared].is_dynamic() => {
                for (axis, &size) in (0..).zip(&self.arrays[declared].shape) {
                    self.facts
                        .define(Unknown::Size { array, axis }, Interval::only(size as i128));
                }
            }
            (&Operation::Compute(opcode), &[result])
                if self.limit(result).is_some()
                    && operands
                        .iter()
                        .all(|&operand| self.limit(operand).is_some()) =>
            {
                return self.compute(opcode, operands, result);
            }
            (_, results) => {
                for &result in results {
                    if let Some(limit) = self.limit(result) {
                        self.terms[result] = self.other(instruction, result, limit);
                    }
                }
            }
        }
        None
    }

    /// Whether an index is surely not negative.
    fn is_natural(&mut self, index: ValueId) -> bool {
        let term = self.terms[index];
        // No launch has so many threads that `grid(1)` wraps.
        if let Some(value) = term.value().filter(|&value| self.is_place_in_grid(value)) {
            self.facts
                .assume(Opcode::LessEqual, Term::ZERO, self.terms[value]);
        }
        self.facts.is_at_most(Term::ZERO, term)
    }

    /// Whether it is `blockIdx * blockDim + threadIdx` on one axis.
    fn is_place_in_grid(&self, value: ValueId) -> bool {
        use PositionKind::*;
        let Some(sum) = self.definitions[value] else {
            return false;
        };
        let operations = sum
            .operands
            .iter()
            .map(|&it| self.definitions[it].map(|it| it.operation.clone()));
        let on_axis = |axis| {
            [BlockIndex, BlockSize, ThreadIndex]
                .map(|kind| Some(Operation::Position(Position { kind, axis })))
        };
        sum.operation == Operation::Compute(Opcode::MultiplyAddWrapping)
            && (0..3).any(|axis| operations.clone().eq(on_axis(axis)))
    }

    /// Takes each index with the size of its dimension.
    fn bound(&mut self, checks: SmallVec<[(ValueId, Term); 3]>) -> Option<Proof> {
        let mut passes = true;
        for (index, size) in checks {
            let index = self.terms[index];
            for (a, b) in [(Term::ZERO, index), (index.plus(1), size)] {
                passes &= self.facts.is_at_most(a, b);
                self.facts.assume(Opcode::LessEqual, a, b);
            }
        }
        passes.then_some(Proof::Passes)
    }

    /// The result of anything but arithmetic on integers.
    fn other(&mut self, instruction: &Instruction, result: ValueId, limit: Interval) -> Term {
        let first = || instruction.operands[0];
        let interval = match instruction.operation {
            Operation::Constant(number) => return Term::ZERO.plus(number.as_i64().into()),
            Operation::Dimension(axis) => {
                return Term::of(Unknown::Size {
                    array: first(),
                    axis,
                });
            }
            Operation::Convert(Element::Int32 | Element::Int64)
                if self.limit(first()).is_some() && self.interval(first()).fits(limit) =>
            {
                return self.terms[first()];
            }
            Operation::Convert(element) => Interval::of(element),
            Operation::Load => Interval::of(self.function.values[first()].element()),
            Operation::Position(position) => Interval::of_position(position.kind, None),
            Operation::Intrinsic(Intrinsic::Lane, _) => Interval::LANE,
            _ => limit,
        };
        self.facts
            .define(Unknown::Value(result), interval.narrow(limit))
    }

    fn compute(&mut self, opcode: Opcode, operands: &[ValueId], result: ValueId) -> Option<Proof> {
        use Opcode::*;
        let limit = self.limit(result)?;
        let inputs: SmallVec<[Interval; 3]> = operands.iter().map(|&v| self.interval(v)).collect();
        let exact = Interval::compute(opcode, &inputs).filter(|&exact| exact.fits(limit));
        let unknown = Unknown::Value(result);
        self.terms[result] = self.facts.define(unknown, exact.unwrap_or(limit));
        let &[a, b] = operands else {
            return None;
        };
        let (a, b) = (self.terms[a], self.terms[b]);
        if let Some(opposite) = opposite(opcode) {
            let truth = self.facts.proves(opcode, a, b);
            return (truth || self.facts.proves(opposite, a, b)).then_some(Proof::Always(truth));
        }
        exact?;
        self.terms[result] = match (opcode, inputs[0].constant(), inputs[1].constant()) {
            (Add | AddWrapping, _, Some(number)) => a.plus(number),
            (Add | AddWrapping, Some(number), _) => b.plus(number),
            (Subtract | SubtractWrapping, _, Some(number)) => a.plus(-number),
            _ => self.terms[result],
        };
        Some(match opcode {
            Minimum if self.facts.is_at_most(a, b) => Proof::GivesFirst,
            Maximum if self.facts.is_at_most(b, a) => Proof::GivesFirst,
            Modulo if inputs[0].low >= 0 && self.facts.proves(Less, a, b) => Proof::GivesFirst,
            _ => Proof::Fits,
        })
    }
}
