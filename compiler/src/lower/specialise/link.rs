//! Linking: the versions that are in use become one module, with final ids and unique names.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use crate::ir::{ArrayId, FunctionId, Module, Operation, UniqueNames};
use crate::lower::Lowered;

pub(super) fn link(versions: Vec<(FunctionId, Lowered)>) -> Module {
    let ids: FxHashMap<FunctionId, FunctionId> = versions
        .iter()
        .enumerate()
        .map(|(index, (id, _))| (*id, FunctionId::new(index)))
        .collect();
    let mut module = Module::default();
    let (mut function_names, mut array_names) = (UniqueNames::new('.'), UniqueNames::new('.'));
    for (
        _,
        Lowered {
            mut function,
            arrays,
            array_types,
            ..
        },
    ) in versions
    {
        let first_array = module.arrays.len();
        let renumbered = |(id, of): (ArrayId, _)| (ArrayId::new(first_array + id.index()), of);
        module
            .array_types
            .extend(array_types.into_iter().map(renumbered));
        for (_, mut array) in arrays {
            array.name = array_names.take(&array.name);
            module.arrays.push(array);
        }
        for instruction in function
            .blocks
            .values_mut()
            .flat_map(|block| &mut block.instructions)
        {
            match &mut instruction.operation {
                Operation::Call(callee) | Operation::Launch(callee) => *callee = ids[callee],
                Operation::Declare(array) => *array = ArrayId::new(first_array + array.index()),
                _ => {}
            }
        }
        function.name = function_names.take(&function.name);
        module.functions.push(function);
    }
    module
}
