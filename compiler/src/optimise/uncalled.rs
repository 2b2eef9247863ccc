//! Removes the functions whose calls have all been inlined or folded away, and renumbers the rest.

use cranelift_entity::SecondaryMap;
use tgc_assembler::FunctionKind;

use super::inline::callees;
use crate::ir::{FunctionId, Module, Operation, reachable};

pub(crate) fn remove_uncalled(module: &mut Module) {
    let functions = &module.functions;
    let is_entry = |&id: &FunctionId| functions[id].kind != FunctionKind::Function;
    let mut entries: Vec<_> = functions.keys().filter(is_entry).collect();
    // With no host code and no kernel, the module is that of its first function.
    if entries.is_empty() {
        entries.extend(functions.keys().next());
    }
    let called = reachable(entries, |id| callees(&functions[id]));
    let mut renumbered: SecondaryMap<FunctionId, Option<FunctionId>> = SecondaryMap::new();
    for (id, function) in std::mem::take(&mut module.functions) {
        renumbered[id] = called[id].then(|| module.functions.push(function));
    }
    for function in module.functions.values_mut() {
        for &block in &function.layout {
            for instruction in &mut function.blocks[block].instructions {
                if let Operation::Call(id) | Operation::Launch(id) = &mut instruction.operation {
                    *id = renumbered[*id].expect("what is called was kept");
                }
            }
        }
    }
}
