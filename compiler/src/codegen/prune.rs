//! Which machine instructions turned out not to be needed?
//!
//! Selection reads every size of every array, and keeps a comparison that its branch makes anyway.
//! This marks the registers that an instruction with an effect depends on, and removes the pure
//! instructions and the block parameters that define the others.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::machine::{Function, Virtual, VirtualStep};
use crate::ir::{BlockId, reachable};

/// Unless the code is `optimised`, whatever a variable holds is needed too.
pub(super) fn remove_unused(function: &mut Function, optimised: bool) {
    let needed = needed(function, optimised);
    let mut kept: SecondaryMap<BlockId, Vec<bool>> = SecondaryMap::new();
    for (id, block) in function.blocks.iter_mut() {
        kept[id] = block
            .parameters
            .iter()
            .map(|&parameter| needed[parameter])
            .collect();
        block.parameters.retain(|&parameter| needed[parameter]);
    }
    for block in function.blocks.values_mut() {
        block.steps.retain_mut(|step| match step {
            VirtualStep::Run(instruction) => {
                !instruction.pure || instruction.output.is_some_and(|output| needed[output])
            }
            VirtualStep::Bind(binding) => {
                if binding.virtuals().any(|part| !needed[part]) {
                    binding.value = None;
                }
                true
            }
        });
        for edge in &mut block.edges {
            let mut kept = kept[edge.target].iter();
            edge.arguments.retain(|_| kept.next() == Some(&true));
        }
    }
}

fn needed(function: &Function, optimised: bool) -> SecondaryMap<Virtual, bool> {
    let mut made_from: SecondaryMap<Virtual, SmallVec<[Virtual; 4]>> = SecondaryMap::new();
    let mut pending = Vec::new();
    for step in function.steps() {
        match step {
            VirtualStep::Run(instruction) => {
                let inputs = instruction.inputs().map(|(_, input)| input);
                match instruction.output {
                    Some(output) if instruction.pure => made_from[output].extend(inputs),
                    output => pending.extend(inputs.chain(output)),
                }
            }
            VirtualStep::Bind(binding) if !optimised => pending.extend(binding.virtuals()),
            VirtualStep::Bind(_) => {}
        }
    }
    for edge in function.blocks.values().flat_map(|block| &block.edges) {
        for (parameter, argument) in function.copies(edge) {
            made_from[parameter].extend(argument.as_virtual());
        }
    }
    reachable(pending, |register| made_from[register].iter().copied())
}
