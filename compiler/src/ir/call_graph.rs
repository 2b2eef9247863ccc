//! The call graph: which functions lead to a kind of instruction?

use cranelift_entity::SecondaryMap;

use super::{Function, FunctionId, Instruction, Module, Operation, reachable};

/// Marks the functions that hold a `wanted` instruction, and all that call those.
pub(crate) fn callers_of(
    module: &Module,
    wanted: impl Fn(&Function, &Instruction) -> bool,
) -> SecondaryMap<FunctionId, bool> {
    let mut callers: SecondaryMap<FunctionId, Vec<FunctionId>> = SecondaryMap::new();
    let mut holders = Vec::new();
    for (id, function) in &module.functions {
        for instruction in function.instructions() {
            if let Operation::Call(callee) = instruction.operation {
                callers[callee].push(id);
            } else if holders.last() != Some(&id) && wanted(function, instruction) {
                holders.push(id);
            }
        }
    }
    reachable(holders, |function| callers[function].iter().copied())
}
