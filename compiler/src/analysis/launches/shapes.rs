//! What shape has the array that a host built-in makes?

use tgc_assembler::{HostFunction, Type};

use crate::analysis::interpret::{Known, WalkStep};

type Shape = Vec<Option<i32>>;

/// Gives `None` if the result is not an array. Sizes that are missing from the end are unknown.
pub(super) fn of_result(function: HostFunction, step: &WalkStep<'_, '_>) -> Option<Shape> {
    use HostFunction::*;
    let Type::Array(result) = step.function.values[*step.instruction.results.first()?] else {
        return None;
    };
    let (operands, rank) = (step.operands, usize::from(result.dimensions));
    let given = |sizes: &[Known]| sizes.iter().map(|size| size.size()).collect();
    let shape = |operand: usize| operands[operand].view().shape[..step.rank(operand)].to_vec();
    Some(match function {
        Empty | Zeros | Full | Random | RandomInteger | Linspace => {
            given(&operands[operands.len() - rank..])
        }
        Array => given(&operands[..rank]),
        Arange => vec![range_length(operands)],
        Copy | Sort => shape(0),
        Transpose => shape(0).into_iter().rev().collect(),
        CumulativeSum => {
            let multiply = |product: i32, size: Option<i32>| product.checked_mul(size?);
            vec![shape(0).into_iter().try_fold(1, multiply)]
        }
        MatrixMultiply => [&shape(0)[..step.rank(0) - 1], &shape(1)[1..]].concat(),
        Each(_) => broadcast(rank, (0..operands.len()).map(shape)),
        _ => Shape::new(),
    })
}

/// Leaves unknown any range whose length rounding could change.
fn range_length(bounds: &[Known]) -> Option<i32> {
    let bound = |index: usize| {
        let value = bounds[index].number()?.as_f64();
        (value.abs() <= i32::MAX.into()).then_some(value)
    };
    let steps = ((bound(1)? - bound(0)?) / bound(2)?).ceil();
    (1.0..=i32::MAX.into())
        .contains(&steps)
        .then_some(steps as i32)
}

/// Shapes line up at their last axis, and a size of 1 stretches to fit.
fn broadcast(rank: usize, shapes: impl Iterator<Item = Shape>) -> Shape {
    let mut result = vec![Some(1); rank];
    for shape in shapes {
        for (kept, size) in result.iter_mut().rev().zip(shape.into_iter().rev()) {
            *kept = match (*kept, size) {
                (Some(1), other) | (other, Some(1)) => other,
                (a, b) => a.filter(|_| a == b),
            };
        }
    }
    result
}
