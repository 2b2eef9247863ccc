//! Built-ins that treat each element by itself: copies, arithmetic and comparisons.
//!
//! The usual operators and the vector functions have loops of their own. Any other instruction
//! goes through [`arithmetic::evaluate`], one element at a time.

use bytemuck::{cast_slice, cast_slice_mut};
use smallvec::SmallVec;
use tgc_assembler::arithmetic::{self, Undefined};
use tgc_assembler::{Element, Number, Opcode, VectorFunction};
use tgc_diagnostics::{Code, naming};

use super::broadcast::{Stretched, common_shape};
use super::chunks::{CHUNK, Target, Working, for_each, pieces_until_cancelled, with_type};
use super::{Failure, count, numbers, sizes, truth};
use crate::Monitor;
use crate::array::{ArrayView, Value};

const MOST_PAIRS: u64 = 1 << 30;

/// Runs `opcode` on each element of `operands`, whose common shape is `shape`.
pub(super) fn apply(
    opcode: Opcode,
    operands: &[Value<'_>],
    shape: &[u64],
    target: &mut Target<'_>,
) -> Result<(), Failure> {
    use Opcode::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
    let working = match opcode {
        Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => widest(operands),
        _ => target.element,
    };
    with_type!(working, apply_as(opcode, operands, shape, target)).map_err(explain)
}

fn element_of(value: &Value<'_>) -> Element {
    match value {
        Value::Scalar(element, _) | Value::Array(ArrayView { element, .. }) => element.read_as(),
    }
}

fn widest(operands: &[Value<'_>]) -> Element {
    operands
        .iter()
        .map(element_of)
        .fold(Element::Int32, Ord::max)
}

fn apply_as<T: Working>(
    opcode: Opcode,
    operands: &[Value<'_>],
    shape: &[u64],
    target: &mut Target<'_>,
) -> Result<(), Undefined> {
    let stretch = |operand| Stretched::<T>::new(operand, shape);
    let mut operands: Vec<_> = operands.iter().map(stretch).collect();
    let mut results = Vec::new();
    for piece in pieces_until_cancelled(target.size(), CHUNK, target.monitor) {
        let chunks = operands.iter_mut().map(|one| one.chunk(piece.clone()));
        results.resize(piece.len(), T::default());
        apply_to_chunk(opcode, &chunks.collect::<SmallVec<[_; 3]>>(), &mut results)?;
        target.write(piece.start, &results);
    }
    Ok(())
}

fn apply_to_chunk<T: Working>(
    opcode: Opcode,
    inputs: &[&[T]],
    results: &mut [T],
) -> Result<(), Undefined> {
    fn pairs<T: Copy>(inputs: &[&[T]], results: &mut [T], operation: impl Fn(T, T) -> T) {
        for ((result, &a), &b) in results.iter_mut().zip(inputs[0]).zip(inputs[1]) {
            *result = operation(a, b);
        }
    }
    if let Some(function) = VectorFunction::of(opcode).filter(|_| T::ELEMENT == Element::Float32) {
        let inputs = [inputs[0], inputs[inputs.len() - 1]].map(cast_slice);
        function.apply(inputs, cast_slice_mut(results));
        return Ok(());
    }
    let flag = |holds| T::from_number(truth(holds));
    match opcode {
        Opcode::Add => pairs(inputs, results, T::plus),
        Opcode::Subtract => pairs(inputs, results, T::minus),
        Opcode::Multiply => pairs(inputs, results, T::times),
        Opcode::Divide if T::ELEMENT.is_float() => pairs(inputs, results, T::div),
        Opcode::Equal => pairs(inputs, results, |a, b| flag(a == b)),
        Opcode::NotEqual => pairs(inputs, results, |a, b| flag(a != b)),
        Opcode::Less => pairs(inputs, results, |a, b| flag(a < b)),
        Opcode::LessEqual => pairs(inputs, results, |a, b| flag(a <= b)),
        Opcode::Greater => pairs(inputs, results, |a, b| flag(a > b)),
        Opcode::GreaterEqual => pairs(inputs, results, |a, b| flag(a >= b)),
        _ => return evaluate_each(opcode, inputs, results),
    }
    Ok(())
}

fn evaluate_each<T: Working>(
    opcode: Opcode,
    inputs: &[&[T]],
    results: &mut [T],
) -> Result<(), Undefined> {
    let mut numbers = [Number::Int32(0); 3];
    for (index, result) in results.iter_mut().enumerate() {
        for (number, input) in numbers.iter_mut().zip(inputs) {
            *number = input[index].number();
        }
        *result = match opcode {
            // The condition has been cast like the other operands, so it may be a float.
            Opcode::Select => {
                inputs[if inputs[0][index] != T::default() {
                    1
                } else {
                    2
                }][index]
            }
            // NumPy's `minimum` and `maximum` pass on a `nan` from either side.
            Opcode::Minimum | Opcode::Maximum if inputs[1][index].is_nan() => inputs[1][index],
            _ => T::from_number(arithmetic::evaluate(opcode, T::ELEMENT, &numbers)?.value),
        };
    }
    Ok(())
}

fn explain(undefined: Undefined) -> Failure {
    match undefined {
        Undefined::DivisionByZero => Failure::new(
            Code::DivisionByZero,
            "an element of this array is divided by zero",
        ),
        Undefined::NegativeShift => Failure::new(
            Code::AssertionFailed,
            "an element of this array is shifted by a negative count",
        ),
        Undefined::NegativeExponent => Failure::new(
            Code::AssertionFailed,
            "an element of this integer array is raised to a negative power",
        )
        .help("convert it first, with `.astype(float64)`"),
    }
}

/// Casts a scalar, or an array of the target's shape, into every element.
pub(super) fn copy(value: &Value<'_>, target: &mut Target<'_>) {
    fn repeat<T: Working>(number: Number, target: &mut Target<'_>) {
        let value = T::from_number(number);
        target.generate(|_| value);
    }
    fn cast<T: Working>(view: &ArrayView<'_>, target: &mut Target<'_>) {
        for_each::<T>(view, |start, chunk| target.write(start, chunk));
    }
    match value {
        Value::Scalar(_, number) => {
            with_type!(target.element, repeat(number.cast(target.element), target));
        }
        Value::Array(view) if view.element == target.element => {
            target.words.copy_from_slice(view.words);
        }
        Value::Array(view) => with_type!(view.element, cast(view, target)),
    }
}

/// The same into a new array. Zeros are left out, since the system gives a page only when it is
/// written, and then perhaps to several cores at once.
pub(super) fn copy_to_zeroed(value: &Value<'_>, target: &mut Target<'_>) {
    static ZEROS: [u32; 1024] = [0; _];
    match value {
        Value::Array(view) if view.element == target.element => {
            let pages = target.words.chunks_mut(ZEROS.len());
            for (to, from) in pages.zip(view.words.chunks(ZEROS.len())) {
                if *from != ZEROS[..from.len()] {
                    to.copy_from_slice(from);
                }
            }
        }
        _ => copy(value, target),
    }
}

/// `allclose(a, b, relative, absolute)`.
pub(super) fn all_close(arguments: &[Value<'_>], monitor: &Monitor) -> Result<bool, Failure> {
    let (operands, tolerances) = arguments.split_at(2);
    let [relative, absolute] = numbers(tolerances).map(Number::as_f64);
    let shape = common_shape(operands)?;
    // No result is allocated, so nothing else would stop a long row from meeting a long column.
    if count(&shape) > MOST_PAIRS {
        let shape = naming::shape(&shape);
        let message = format!("these arrays stretch to the shape {shape}, which is too large");
        return Err(Failure::new(Code::Limit, message).help("give both arrays the same shape"));
    }
    Ok(all_pairs(operands, &shape, monitor, |a: f64, b| {
        (a == b) | (b.is_finite() & ((a - b).abs() <= absolute + relative * b.abs()))
    }))
}

pub(super) fn array_equal(operands: &[Value<'_>], monitor: &Monitor) -> bool {
    fn equal_as<T: Working>(operands: &[Value<'_>], shape: &[u64], monitor: &Monitor) -> bool {
        all_pairs::<T>(operands, shape, monitor, |a, b| a == b)
    }
    // A `float32` cannot hold every integer that it might be compared with.
    let working = match widest(operands) {
        Element::Float32 => Element::Float64,
        other => other,
    };
    let shape = sizes(&operands[0]);
    shape == sizes(&operands[1]) && with_type!(working, equal_as(operands, &shape, monitor))
}

fn all_pairs<T: Working>(
    operands: &[Value<'_>],
    shape: &[u64],
    monitor: &Monitor,
    holds: impl Fn(T, T) -> bool,
) -> bool {
    let [mut left, mut right] = [0, 1].map(|side| Stretched::<T>::new(&operands[side], shape));
    pieces_until_cancelled(count(shape) as usize, CHUNK, monitor).all(|piece| {
        let pairs = left.chunk(piece.clone()).iter().zip(right.chunk(piece));
        // Not stopping within a chunk lets the loop be vectorised.
        pairs.fold(true, |all, (&a, &b)| all & holds(a, b))
    })
}
