//! What does each instruction give, to the threads that run it together?
//!
//! Threads that load one element together see one value: a store between their loads would race
//! with one of them. So a load is as uniform as its index, and as the memory that it reads.

use smallvec::SmallVec;
use tgc_assembler::{
    Collective, Element, Intrinsic, Opcode, Semantics, Shuffle, Space, Type, WarpOperation,
};

use super::arithmetic::Arithmetic;
use super::sweep::Sweep;
use super::{Fact, Level, Reason, Traced, space};
use crate::interval::Interval;
use crate::ir::{BlockId, Instruction, Operation, ValueId};

impl Sweep<'_, '_> {
    pub(super) fn visit_instructions(&mut self, block: BlockId) {
        let instructions = &self.function.blocks[block].instructions;
        let budget = &mut self.analysis.calls.budget;
        *budget = budget.saturating_sub(instructions.len() + 1);
        for (index, instruction) in instructions.iter().enumerate() {
            match (&instruction.operation, &instruction.operands[..]) {
                (Operation::Bind(_), &[value]) if instruction.span.is_some() => {
                    let value = self.read(value, block);
                    let assignments = &mut self.analysis.instances[self.instance].assignments;
                    assignments.insert((block, index), value);
                }
                (Operation::Store, &[array, ..]) if self.graph.definitions[array].is_private => {
                    self.store_privately(block, instruction);
                }
                (&Operation::Call(callee), _) => {
                    let arguments = self.operands(block, instruction).into_vec();
                    let (entered, results) =
                        self.analysis
                            .call(callee, self.geometry, arguments, instruction.span);
                    let callees = &mut self.analysis.instances[self.instance].callees;
                    callees.insert((block, index), entered);
                    for (&id, result) in instruction.results.iter().zip(results) {
                        self.values[id] = Some(result);
                    }
                }
                _ => {
                    for &result in &instruction.results {
                        self.values[result] = Some(self.result(block, instruction, result));
                    }
                }
            }
        }
    }

    fn operands(&mut self, block: BlockId, instruction: &Instruction) -> SmallVec<[Traced; 3]> {
        let operands = instruction.operands.iter();
        operands.map(|&value| self.read(value, block)).collect()
    }

    fn result(&mut self, block: BlockId, instruction: &Instruction, result: ValueId) -> Traced {
        let operands = self.operands(block, instruction);
        let facts: SmallVec<[&Fact; 3]> = operands.iter().map(|operand| &operand.fact).collect();
        let of = self.function.values[result];
        let fact = self.computed(block, instruction, &facts, of);
        let mut value = Traced::from_operands(fact, &operands);
        let inherited = value.fact.level();
        let (level, reason) = match instruction.operation {
            Operation::Position(_) => (inherited, Reason::Position),
            Operation::Atomic(_) => (Level::Divergent, Reason::Atomic),
            Operation::Intrinsic(intrinsic, _) => match intrinsic.semantics() {
                Semantics::Total(_)
                | Semantics::Partial(_)
                | Semantics::Watched(_)
                | Semantics::Fence { .. }
                | Semantics::Layout(_)
                | Semantics::Bounds => return value,
                Semantics::Warp(WarpOperation::Lane) => {
                    value = Traced::uncaused(Fact::opaque(Level::Divergent, Interval::LANE));
                    (Level::Divergent, Reason::Position)
                }
                Semantics::Warp(operation) => (warp_level(operation, &facts), Reason::Warp),
                Semantics::Atomic(_) => (Level::Divergent, Reason::Atomic),
            },
            Operation::Barrier(_) => (Level::Block, Reason::Vote),
            Operation::Load => match self.memory(instruction.operands[0]) {
                (level, reason) if level > inherited => (level, reason),
                _ => (inherited, Reason::Load),
            },
            _ => return value,
        };
        if !matches!(reason, Reason::Position | Reason::Load) {
            value = Traced::uncaused(Fact::unknown(level, of));
        }
        if level > Level::Grid {
            self.analysis
                .explain(&mut value, level, reason, instruction.span);
        }
        value
    }

    /// What follows from the operands alone.
    fn computed(
        &self,
        block: BlockId,
        instruction: &Instruction,
        facts: &[&Fact],
        of: Type,
    ) -> Fact {
        let level = Level::worst(facts.iter().map(|fact| fact.level()));
        let arithmetic = Arithmetic {
            geometry: &self.geometry,
            result: of,
        };
        let view = |sizes: &[&Fact], kept: &[Fact]| {
            let sizes = sizes.iter().copied().chain(kept);
            Fact::array(level, sizes.cloned().collect())
        };
        match instruction.operation {
            Operation::Constant(number) if !of.element().is_float() => {
                Fact::constant(number.as_i64().into())
            }
            Operation::Position(position) => Fact::position(position, &self.geometry),
            Operation::Compute(_) if self.is_clamp(block, instruction) => facts[0].clone(),
            Operation::Compute(opcode) => arithmetic.compute(opcode, facts),
            Operation::Convert(element) => arithmetic.convert(facts[0], limits(element)),
            Operation::Intrinsic(Intrinsic::WrapIndex, _) if facts[0].range.low >= 0 => {
                facts[0].clone()
            }
            Operation::Declare(array) => {
                let size = |size: Option<u32>| match size {
                    Some(size) => Fact::constant(size.into()),
                    None => Fact::opaque(Level::Grid, Interval::SIZE),
                };
                Fact::array(
                    level,
                    self.analysis.module.arrays[array]
                        .sizes()
                        .map(size)
                        .collect(),
                )
            }
            Operation::Dimension(axis) => facts[0].sizes[usize::from(axis)].clone(),
            Operation::Row => view(&[], &facts[0].sizes[facts.len() - 1..]),
            Operation::Slice => view(&facts[2..], &facts[0].sizes[1..]),
            Operation::Reshape => view(&facts[1..], &[]),
            _ => Fact::unknown(level, of),
        }
    }

    /// A `for` loop clamps its counter so that the step cannot wrap. That only changes a counter
    /// that is about to end the loop, so the body never sees the difference.
    fn is_clamp(&self, block: BlockId, instruction: &Instruction) -> bool {
        let clamps = [Opcode::Minimum, Opcode::Maximum].map(Operation::Compute);
        let Some(innermost) = self.graph.loops.around(block).next() else {
            return false;
        };
        clamps.contains(&instruction.operation)
            && innermost.latch == block
            && instruction.span.is_some()
            && instruction.span == self.function.blocks[block].terminator_span
    }

    /// Among which threads one element of an array is the same, and why not among more.
    fn memory(&self, array: ValueId) -> (Level, Reason) {
        match space(self.function, array) {
            _ if self.graph.definitions[array].is_private => {
                (self.stored[array], Reason::LocalArray)
            }
            Some(Space::Local) => (Level::Divergent, Reason::LocalArray),
            Some(Space::Shared) => (Level::Block, Reason::SharedArray),
            _ => (Level::Grid, Reason::Load),
        }
    }

    /// Threads' copies of a local array stay alike while all make the same stores.
    fn store_privately(&mut self, block: BlockId, instruction: &Instruction) {
        let splits = self.blocks[block]
            .as_ref()
            .map(|state| state.splits)
            .unwrap_or_default();
        let control = Level::DIFFERING
            .into_iter()
            .filter(|&level| splits[level].is_some());
        let operands = self.operands(block, instruction);
        let levels = operands.iter().map(|operand| operand.fact.level());
        let level = Level::worst(levels.chain(control));
        let stored = &mut self.stored[instruction.operands[0]];
        if level > *stored {
            *stored = level;
            self.news += 1;
        }
    }
}

/// Lanes that bring one mask meet, and so get one vote, or the value of one lane that all name.
fn warp_level(operation: WarpOperation, inputs: &[&Fact]) -> Level {
    use Collective::{MatchAll, Vote};
    let shared_if = |deciding: &[usize]| {
        let levels = deciding.iter().map(|&input| inputs[input].level());
        Level::worst(levels).max(Level::Warp)
    };
    match operation {
        WarpOperation::ActiveLanes => Level::Warp,
        WarpOperation::Collective(Vote(_) | MatchAll) => shared_if(&[0]),
        WarpOperation::Collective(Collective::Shuffle(Shuffle::Index)) => shared_if(&[0, 2]),
        _ => Level::Divergent,
    }
}

/// The integers that a cast to this type leaves alone.
fn limits(element: Element) -> Interval {
    match element {
        Element::Bool | Element::Int32 | Element::Int64 => Interval::of_type(Type::Scalar(element)),
        Element::Float32 | Element::Float64 => Interval::ANY,
        _ => Interval::between(0, i8::MAX.into()),
    }
}
