//! Code generation: from verified IR to a [`Program`], one function at a time.
//!
//! Selection gives machine instructions on as many virtual registers as it likes. Allocation gives
//! each of those a real register or a spill slot. Emission puts the blocks in a row.
//! `check` judges an allocation against the code that was emitted without one.

mod allocate;
mod allocated;
mod check;
mod coalesce;
mod emit;
mod jumps;
mod liveness;
mod machine;
mod moves;
mod prune;
mod rewrite;
mod select;
#[cfg(test)]
mod tests;
mod variables;

use tgc_assembler::{ArrayId, Function, FunctionId, Parameter, Program};
use tgc_diagnostics::Sources;

use crate::ir::{self, UniqueNames};
use allocated::Code;
pub use check::{AllocationCost, check_allocation, check_registers};

/// Uses at most `max_registers` of each register file. Code that is not `optimised` is made for a
/// debugger: each assignment has an instruction, and each variable a register of its own.
pub(crate) fn generate(
    module: &ir::Module,
    sources: Sources,
    max_registers: u32,
    optimised: bool,
) -> Program {
    generate_with(module, sources, optimised, |selected| {
        let allocation = allocate::allocate(selected, max_registers, optimised);
        let mut code = rewrite::rewrite(selected, &allocation);
        jumps::rotate_loops(&mut code);
        code
    })
}

/// Leaves the registers virtual, for another allocator. That could not keep debug information
/// true, so there is none.
pub(crate) fn generate_virtual(module: &ir::Module, sources: Sources, optimised: bool) -> Program {
    let mut program = generate_with(module, sources, optimised, |selected| {
        rewrite::rewrite(selected, &allocate::leave_virtual(selected))
    });
    program.code.iter_mut().for_each(|it| it.span = None);
    program.functions.iter_mut().for_each(|it| it.span = None);
    program.arrays.iter_mut().for_each(|it| it.span = None);
    program.variables.clear();
    program.debug_types.variables.clear();
    program.sources = Sources::default();
    program
}

fn generate_with(
    module: &ir::Module,
    sources: Sources,
    optimised: bool,
    place_values: impl Fn(&machine::Function) -> Code,
) -> Program {
    let mut program = Program::default();
    let mut labels = UniqueNames::new('_');
    for function in module.functions.values() {
        let mut selected = select::select(module, function, &sources, optimised);
        prune::remove_unused(&mut selected, optimised);
        let code = place_values(&selected);
        let start = program.code.len() as u32;
        emit::emit(&code, function, &mut labels, &mut program);
        let id = FunctionId(program.functions.len() as u32);
        let types = function
            .parameter_types
            .iter()
            .map(|(&position, &of)| ((id, position), of));
        program.debug_types.parameters.extend(types);
        program
            .functions
            .push(declaration(function, start..program.code.len() as u32));
    }
    variables::add_constants(module, &mut program);
    let mut array_names = UniqueNames::new('.');
    for (id, array) in &module.arrays {
        let mut array = array.clone();
        array.name = array_names.take(module.array_name(id));
        if let Some(described) = module.array_types.get(&id) {
            let id = ArrayId(id.as_u32());
            program.debug_types.arrays.insert(id, described.clone());
        }
        program.arrays.push(array);
    }
    program.remarks = module.remarks.clone();
    program.remarks.is_unoptimised = !optimised;
    program.sources = sources;
    program
}

fn declaration(function: &ir::Function, code: std::ops::Range<u32>) -> Function {
    let mut declared = Function::new(function.name.clone(), function.kind, code);
    let parameters = function.parameter_names.iter().zip(function.parameters());
    declared.parameters = parameters
        .map(|(name, &value)| Parameter {
            name: name.clone(),
            value_type: function.values[value],
        })
        .collect();
    declared.results.clone_from(&function.results);
    declared.span = function.span;
    declared
}
