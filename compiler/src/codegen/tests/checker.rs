//! Judges an allocation without trusting liveness, in the manner of regalloc2's checker.
//!
//! It runs the allocated code on symbols: each place holds the set of machine values that it is
//! known to equal, and where paths meet the sets are intersected. Every instruction must then find
//! the value that it wanted in the place that it reads.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};
use tgc_assembler::{Instruction, Opcode};

use crate::codegen::allocated::{self, Code, Storage};
use crate::codegen::machine::{self, Edge, Function, Operand, Value};
use crate::ir::BlockId;

/// Each pair says that the place holds the value.
#[derive(Clone, Default)]
struct State(FxHashSet<(Storage, Value)>);

pub(super) fn check(function: &Function, code: &Code) -> Result<(), String> {
    let mut states = FxHashMap::from_iter([(function.layout[0], State::default())]);
    let mut changed = true;
    // States only shrink, so what is missing in an early round is missing in the end too.
    while std::mem::take(&mut changed) {
        for &id in &function.layout {
            let mut state = states[&id].clone();
            state.block(&function.blocks[id], code, id)?;
            for (edge, &successor) in function.blocks[id]
                .edges
                .iter()
                .zip(&code.blocks[id].successors)
            {
                let mut state = state.clone();
                if successor != edge.target {
                    instructions(code, successor).for_each(|copy| state.copy(copy));
                }
                state.pass(function, edge);
                match states.entry(edge.target) {
                    Entry::Vacant(entry) => drop(entry.insert(state)),
                    Entry::Occupied(mut known) => changed |= known.get_mut().meet(&state),
                }
            }
        }
    }
    Ok(())
}

fn instructions(code: &Code, block: BlockId) -> impl Iterator<Item = &Instruction> {
    let steps = code.blocks[block]
        .steps
        .iter()
        .filter_map(|step| match step {
            allocated::AllocatedStep::Run(instruction) => Some(instruction),
            allocated::AllocatedStep::Bind(_) => None,
        });
    steps.chain(&code.blocks[block].branch)
}

fn place(instruction: &Instruction, index: usize) -> Storage {
    Storage::of(&instruction.operands[index]).unwrap()
}

impl State {
    fn block(&mut self, block: &machine::Block, code: &Code, id: BlockId) -> Result<(), String> {
        let mut originals = block.steps.iter().filter_map(|step| match step {
            machine::VirtualStep::Run(instruction) => Some(instruction),
            machine::VirtualStep::Bind(_) => None,
        });
        for instruction in instructions(code, id) {
            // Allocation adds spills and reloads anywhere, and other copies only at the end.
            let is_spill_code = matches!(instruction.opcode, Opcode::Spill | Opcode::Reload);
            match if is_spill_code {
                None
            } else {
                originals.next()
            } {
                Some(original) => self.run(original, instruction)?,
                None => self.copy(instruction),
            }
        }
        Ok(())
    }

    fn run(
        &mut self,
        original: &machine::Instruction,
        instruction: &Instruction,
    ) -> Result<(), String> {
        let first_input = usize::from(original.output.is_some());
        for (index, operand) in (first_input..).zip(&original.operands) {
            if let Operand::Value(value) = *operand
                && !self.values_in(place(instruction, index)).contains(&value)
            {
                return Err(format!(
                    "operand {index} of {instruction:?} does not hold {value:?}"
                ));
            }
        }
        if let Some(output) = original.output.map(Value::Virtual) {
            let written = place(instruction, 0);
            self.0
                .retain(|&(place, value)| place != written && value != output);
            self.0.insert((written, output));
        }
        Ok(())
    }

    fn values_in(&self, place: Storage) -> Vec<Value> {
        match place {
            Storage::Number(number) => vec![Value::Number(number)],
            _ => self
                .0
                .iter()
                .filter(|pair| pair.0 == place)
                .map(|pair| pair.1)
                .collect(),
        }
    }

    fn copy(&mut self, copy: &Instruction) {
        let (to, values) = (place(copy, 0), self.values_in(place(copy, 1)));
        self.0.retain(|&(place, _)| place != to);
        self.0.extend(values.into_iter().map(|value| (to, value)));
    }

    /// All at once, each parameter is wherever its argument is, and nowhere else.
    fn pass(&mut self, function: &Function, edge: &Edge) {
        let copies: Vec<_> = function
            .copies(edge)
            .map(|(parameter, argument)| (Value::Virtual(parameter), argument))
            .collect();
        let mut passed = Vec::new();
        for &(place, value) in &self.0 {
            passed.extend(
                copies
                    .iter()
                    .filter(|copy| copy.1 == value)
                    .map(|copy| (place, copy.0)),
            );
        }
        self.0
            .retain(|&(_, value)| copies.iter().all(|copy| copy.0 != value));
        self.0.extend(passed);
    }

    /// Says whether anything was lost.
    fn meet(&mut self, other: &Self) -> bool {
        let before = self.0.len();
        self.0.retain(|pair| other.0.contains(pair));
        self.0.len() < before
    }
}
