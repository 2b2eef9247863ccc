//! Algebraic identities: operations that just give one of their operands, such as `x + 0`.
//!
//! Each becomes a copy, for [`super::copies`] to remove. None of them can overflow or fault. Float
//! arithmetic is left alone: `x + 0.0` is not `x` when `x` is `-0.0`. Also, a branch on `not c`
//! becomes a branch on `c`, with its edges swapped.

use cranelift_entity::SecondaryMap;
use smallvec::smallvec;
use tgc_assembler::{Element, Number, Opcode, Type};

use crate::ir::{Function, Instruction, Operation, Terminator, ValueId};

pub(super) fn apply_identities(function: &mut Function) {
    let constants = function.constants();
    let integer = |value: ValueId| {
        constants[value]
            .filter(|number| !number.element().is_float())
            .map(Number::as_i64)
    };
    let mut negations: SecondaryMap<ValueId, Option<ValueId>> = SecondaryMap::new();
    for &id in &function.layout {
        let block = &mut function.blocks[id];
        for instruction in &mut block.instructions {
            let Some(&first) = instruction.operands.first() else {
                continue;
            };
            let operand_type = function.values[first];
            if let Some(operand) = same_as(instruction, operand_type, integer) {
                instruction.operation = Operation::Compute(Opcode::Set);
                instruction.operands = smallvec![operand];
            } else if operand_type == Type::Scalar(Element::Bool)
                && is_negation(instruction, integer)
            {
                negations[instruction.results[0]] = Some(first);
            }
        }
        if let Terminator::Branch {
            condition,
            then,
            otherwise,
        } = &mut block.terminator
        {
            while let Some(negated) = negations[*condition] {
                *condition = negated;
                std::mem::swap(then, otherwise);
            }
        }
    }
}

/// The operand that the result always equals. The first operand has the given type.
fn same_as(
    instruction: &Instruction,
    first: Type,
    integer: impl Fn(ValueId) -> Option<i64>,
) -> Option<ValueId> {
    use Opcode::*;
    let all_ones = if first == Type::Scalar(Element::Bool) {
        1
    } else {
        -1
    };
    match (&instruction.operation, &instruction.operands[..]) {
        (&Operation::Convert(element), &[a]) if first == Type::Scalar(element) => Some(a),
        (Operation::Compute(Select), &[_, a, b]) if a == b => Some(a),
        (Operation::Compute(Select), &[condition, a, b]) => {
            Some(if integer(condition)? != 0 { a } else { b })
        }
        (Operation::Compute(And | Or | Minimum | Maximum), &[a, b]) if a == b => Some(a),
        (&Operation::Compute(opcode), &[a, b]) => {
            // The number that changes nothing, and the number that decides the result alone.
            let (neutral, absorbing, commutes) = match opcode {
                Add | AddWrapping | Xor => (0, None, true),
                Multiply | MultiplyWrapping => (1, Some(0), true),
                And => (all_ones, Some(0), true),
                Or => (0, Some(all_ones), true),
                Subtract | SubtractWrapping | ShiftLeft | ShiftRight => (0, None, false),
                FloorDivide | Power => (1, None, false),
                _ => return None,
            };
            let with_constant = |other, constant| match integer(constant)? {
                number if number == neutral => Some(other),
                number => (Some(number) == absorbing).then_some(constant),
            };
            with_constant(a, b).or_else(|| with_constant(b, a).filter(|_| commutes))
        }
        _ => None,
    }
}

/// Whether an instruction on a `bool` gives its opposite.
fn is_negation(instruction: &Instruction, integer: impl Fn(ValueId) -> Option<i64>) -> bool {
    match instruction.operation {
        Operation::Compute(Opcode::Xor) => integer(instruction.operands[1]) == Some(1),
        Operation::Compute(Opcode::Equal) => integer(instruction.operands[1]) == Some(0),
        _ => false,
    }
}
