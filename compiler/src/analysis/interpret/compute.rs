//! What is known of an instruction's result, from what is known of its operands?
//!
//! Arithmetic is the simulator's own, so the two cannot disagree.

use tgc_assembler::{Element, Intrinsic, Number, Opcode, Semantics, Space, Specification};

use super::{Bounds, Known, Memory, View, WalkStep};
use crate::ir::{Arrays, Operation};

/// The instruction stops any run that gets to it.
pub(super) struct Fault;

/// Gives `None` for an instruction whose meaning is left to the observer.
pub(super) fn compute(step: &WalkStep<'_, '_>, arrays: &Arrays) -> Result<Option<Known>, Fault> {
    let operands = step.operands;
    let view = || operands[0].view();
    Ok(Some(match step.instruction.operation {
        Operation::Undefined => Known::Nothing,
        Operation::Compute(opcode) => arithmetic(opcode, operands)?,
        // The size matters only to a negative index.
        Operation::Intrinsic(Intrinsic::WrapIndex, _)
            if operands[0].integer().is_none_or(|it| it >= 0) =>
        {
            operands[0]
        }
        Operation::Intrinsic(intrinsic, element) => match intrinsic.semantics() {
            Semantics::Total(_) | Semantics::Partial(_) | Semantics::Watched(_) => {
                on_numbers(intrinsic.specification(), Some(element), operands)?
            }
            Semantics::Layout(_) | Semantics::Bounds => Known::Nothing,
            Semantics::Atomic(_) | Semantics::Warp(_) | Semantics::Fence { .. } => return Ok(None),
        },
        Operation::Convert(element) => match operands[0] {
            Known::Number(number) => Known::Number(number.cast(element)),
            Known::Ample if matches!(element, Element::Int32 | Element::Int64) => Known::Ample,
            _ => Known::Nothing,
        },
        Operation::Declare(id) => {
            let memory = (arrays[id].space == Space::Shared).then_some(Memory::Shared(id));
            let sizes = arrays[id].sizes().map(|size| size?.try_into().ok());
            Known::Array(View::whole(memory, sizes))
        }
        Operation::Dimension(axis) => match view().shape[usize::from(axis)] {
            None => return Ok(None),
            size => size.into(),
        },
        Operation::Bound(_) | Operation::Inside(_) => {
            match step.bounds().and_then(|it| it.axis_outside()) {
                Some(_) => return Err(Fault),
                None => Known::Nothing,
            }
        }
        Operation::Assert(_) => match operands[0].integer() {
            Some(0) => return Err(Fault),
            Some(_) => Known::Nothing,
            None => return Ok(None),
        },
        Operation::Row => {
            let sizes = view().shape.into_iter().skip(operands.len() - 1);
            part(step, &operands[1..], sizes)
        }
        Operation::Slice => {
            let [_, second, third] = view().shape;
            part(step, &operands[1..2], [operands[2].size(), second, third])
        }
        Operation::Reshape => part(step, &[], operands[1..].iter().map(|it| it.size())),
        _ => return Ok(None),
    }))
}

/// A view of the step's array that starts at these indices.
fn part(
    step: &WalkStep<'_, '_>,
    indices: &[Known],
    sizes: impl IntoIterator<Item = Option<i32>>,
) -> Known {
    Known::Array(View {
        start: step.operands[0].view().address(step.rank(0), indices),
        ..View::whole(None, sizes)
    })
}

impl WalkStep<'_, '_> {
    /// The number of dimensions of an operand; a scalar has none.
    pub fn rank(&self, operand: usize) -> usize {
        let value = self.instruction.operands[operand];
        self.function.values[value].parts().len() - 1
    }

    /// What the instruction checks, if it is a check of bounds.
    pub fn bounds(&self) -> Option<Bounds> {
        let operands = self.operands;
        match &self.instruction.operation {
            Operation::Bound(_) => Some(Bounds {
                indices: operands[1..]
                    .iter()
                    .map(|it| it.integer())
                    .enumerate()
                    .collect(),
                shape: operands[0].view().shape[..self.rank(0)].into(),
            }),
            Operation::Inside(view) => {
                let ((indices, shape), subscript) = (view.split(operands), view.subscript());
                Some(Bounds {
                    indices: subscript
                        .axes()
                        .zip(indices.iter().map(|it| it.integer()))
                        .collect(),
                    shape: shape.iter().map(|it| it.size()).collect(),
                })
            }
            _ => None,
        }
    }
}

fn arithmetic(opcode: Opcode, operands: &[Known]) -> Result<Known, Fault> {
    use Opcode::*;
    let zero = |it: &Known| matches!(it, Known::Number(Number::Int32(0) | Number::Int64(0)));
    Ok(match (opcode, operands) {
        (Set, &[value]) => value,
        (Select, &[condition, a, b]) => match condition.integer() {
            Some(0) => b,
            Some(_) => a,
            None => a.join(b),
        },
        // Block 0 starts at thread 0, however large the blocks are.
        (Multiply | MultiplyWrapping | And, [a, _] | [_, a]) if zero(a) => *a,
        (MultiplyAddWrapping, [a, _, sum] | [_, a, sum]) if zero(a) => *sum,
        (Less | LessEqual | Greater | GreaterEqual, &[a, b])
            if operands.contains(&Known::Ample) =>
        {
            let at = |size: i32| {
                let chosen = |it| match it {
                    Known::Ample => Known::Number(Number::Int64(size.into())),
                    Known::Number(number) => Known::Number(number.cast(Element::Int64)),
                    _ => it,
                };
                on_numbers(opcode.specification(), None, &[chosen(a), chosen(b)])
            };
            if a == b {
                Known::Nothing
            } else {
                at(2)?.join(at(i32::MAX)?)
            }
        }
        _ => on_numbers(opcode.specification(), None, operands)?,
    })
}

/// With no `element`, it works in the type of its first operand.
fn on_numbers(
    row: &Specification,
    element: Option<Element>,
    operands: &[Known],
) -> Result<Known, Fault> {
    let mut inputs = [Number::Int32(0); 3];
    let inputs = &mut inputs[..operands.len()];
    for (input, operand) in inputs.iter_mut().zip(operands) {
        let Known::Number(number) = *operand else {
            return Ok(Known::Nothing);
        };
        *input = number;
    }
    let result = row
        .evaluate(element.unwrap_or(inputs[0].element()), inputs)
        .map_err(|_| Fault)?;
    Ok(Known::Number(result.value))
}
