//! Constant folding: does at compile time whatever [`Constants`] shows can be done then.
//!
//! A value that is always one number becomes a `constant`, a check that always passes goes, and a
//! branch that always goes one way becomes a jump. A check that always fails stays, to fail.

use tgc_assembler::{Number, Type};

use super::blocks::remove_unreachable;
use super::constants::Constants;
use crate::ir::{Arrays, Function, Instruction, Operation, Terminator, ValueId};

pub(super) fn fold_constants(function: &mut Function, arrays: &Arrays, checks: bool) {
    let constants = Constants::find(function, arrays, checks);
    let types = function.values.clone();
    let number = |value: ValueId| {
        constants
            .number(value)
            .filter(|_| matches!(types[value], Type::Scalar(_)))
    };
    for &id in &function.layout {
        let block = &mut function.blocks[id];
        block
            .instructions
            .retain(|instruction| !always_passes(instruction, &constants));
        for instruction in &mut block.instructions {
            if let Some(number) = instruction.results.first().copied().and_then(number) {
                instruction.operation = Operation::Constant(number);
                instruction.operands.clear();
            }
        }
        let former_parameters = block.parameters.iter().filter_map(|&parameter| {
            let operation = Operation::Constant(number(parameter)?);
            Some(Instruction::giving(parameter, operation, &[], None))
        });
        block.instructions.splice(..0, former_parameters);
        let only_edge = constants.only_edge(&block.terminator);
        if let Some(edge) = only_edge.and_then(|index| block.terminator.edges().nth(index).cloned())
        {
            block.terminator = Terminator::Jump(edge);
        }
    }
    remove_unreachable(function);
    function.retain_parameters(|parameter| number(parameter).is_none());
}

fn always_passes(instruction: &Instruction, constants: &Constants) -> bool {
    let operands = &instruction.operands;
    let is_inside = |index: ValueId, size: Option<Number>| {
        let known = constants.number(index).zip(size);
        known.is_some_and(|(index, size)| (0..size.as_i64()).contains(&index.as_i64()))
    };
    match &instruction.operation {
        Operation::Assert(_) | Operation::Assigned(_) => constants
            .number(operands[0])
            .is_some_and(|flag| flag.bits() != 0),
        Operation::Bound(_) => (operands[1..].iter().enumerate())
            .all(|(axis, &index)| is_inside(index, constants.size(operands[0], axis))),
        Operation::Inside(view) => (view.checks(operands).into_iter())
            .all(|(index, size)| is_inside(index, constants.number(size))),
        _ => false,
    }
}
