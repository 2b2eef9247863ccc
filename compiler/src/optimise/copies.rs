//! Copy propagation: uses the original wherever a value is only another name for it.
//!
//! Such a value is the result of a `set`, or a trivial parameter: one to which every edge passes
//! the same value, or the parameter itself (Braun and others, "Simple and efficient construction
//! of static single assignment form", 2013).

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use tgc_assembler::Opcode;

use crate::ir::{Block, Function, Operation, ValueId, Values};

/// A sweep sees round one more back edge. Stopping early only leaves a few copies for the register
/// allocator to merge, and keeps the time in step with the function's size.
const MOST_SWEEPS: usize = 8;

pub(super) fn remove_copies(function: &mut Function) {
    let sources = sources(function);
    let mut originals = Originals::default();
    for _ in 0..MOST_SWEEPS {
        let mut changed = false;
        for (value, sources) in &sources {
            changed |= originals.try_to_replace(*value, sources);
        }
        if !changed {
            break;
        }
    }
    function.retain_parameters(|parameter| originals.0[parameter].is_none());
    for &block in &function.layout {
        function.blocks[block]
            .instructions
            .retain(|instruction| instruction.operation != Operation::Compute(Opcode::Set));
    }
    function.replace_uses(|value| originals.of(value));
    for &block in &function.layout {
        remove_repeated_bindings(&mut function.blocks[block]);
    }
}

/// The binding of a parameter that has gone often repeats the assignment just before it.
fn remove_repeated_bindings(block: &mut Block) {
    let mut held = FxHashMap::default();
    block.instructions.retain(|instruction| {
        let Operation::Bind(variable) = instruction.operation else {
            return true;
        };
        let value = instruction.operands.first().copied();
        held.insert(variable, value) != Some(value) || instruction.span.is_some()
    });
}

/// For each block parameter, what the edges pass to it.
pub(super) fn arguments(function: &Function) -> SecondaryMap<ValueId, Values> {
    let mut arguments: SecondaryMap<ValueId, Values> = SecondaryMap::new();
    let blocks = function.blocks_in_order();
    for edge in blocks.flat_map(|block| block.terminator.edges()) {
        let parameters = &function.blocks[edge.target].parameters;
        for (&parameter, &argument) in parameters.iter().zip(&edge.arguments) {
            arguments[parameter].push(argument);
        }
    }
    arguments
}

/// Each parameter and each result of a `set`, in layout order, with the values that it may get.
fn sources(function: &Function) -> Vec<(ValueId, Values)> {
    let mut arguments = arguments(function);
    let mut sources = Vec::new();
    for block in function.blocks_in_order() {
        for &parameter in &block.parameters {
            sources.push((parameter, std::mem::take(&mut arguments[parameter])));
        }
        for instruction in &block.instructions {
            if instruction.operation == Operation::Compute(Opcode::Set) {
                sources.push((instruction.results[0], instruction.operands[..].into()));
            }
        }
    }
    sources
}

/// For each value known to be a copy, a value that it is a copy of.
#[derive(Default)]
struct Originals(SecondaryMap<ValueId, Option<ValueId>>);

impl Originals {
    fn of(&self, mut value: ValueId) -> ValueId {
        while let Some(original) = self.0[value] {
            value = original;
        }
        value
    }

    /// Says whether it found a new copy.
    fn try_to_replace(&mut self, value: ValueId, sources: &[ValueId]) -> bool {
        let mut others = sources
            .iter()
            .map(|&source| self.of(source))
            .filter(|&source| source != value);
        match others.next() {
            Some(first) if others.all(|other| other == first) => {
                self.0[value].replace(first).is_none()
            }
            _ => false,
        }
    }
}
