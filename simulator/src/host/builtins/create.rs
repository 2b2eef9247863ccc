//! New arrays from numbers: sizes, `array`, `arange` and `linspace`.
//!
//! The formulas are NumPy's, step for step, because another order of operations rounds differently.

use tgc_assembler::Number;
use tgc_diagnostics::{Code, naming};

use super::chunks::{Target, Working};
use super::{Failure, Sizes, count, number};
use crate::array::{Value, words_of};

/// Checks the size of one dimension.
pub(super) fn size(size: i64) -> Result<u64, Failure> {
    if size < 0 {
        let message = format!("an array cannot have the negative size {size}");
        return Err(Failure::new(Code::AssertionFailed, message));
    }
    if size > i32::MAX.into() {
        return Err(Failure::new(Code::Limit, "this array is too large")
            .help("no dimension can have more than 2,147,483,647 elements"));
    }
    Ok(size as u64)
}

/// Checks that `array(sizes…, values…)` has a value for each element.
pub(super) fn check_values(shape: Sizes, arguments: &[Value<'_>]) -> Result<Sizes, Failure> {
    let (given, needed) = (arguments.len() - shape.len(), count(&shape));
    if given as u64 != needed {
        let shape = naming::shape(&shape);
        let message = format!("an array of shape {shape} has size {needed}, not {given}");
        return Err(Failure::new(Code::TypeMismatch, message));
    }
    Ok(shape)
}

pub(super) fn from_values(values: &[Value<'_>], target: &mut Target<'_>) {
    let element = target.element;
    let words = values.iter().flat_map(|one| words_of(element, number(one)));
    for (place, word) in target.words.iter_mut().zip(words) {
        *place = word;
    }
}

fn has_float(numbers: &[Number]) -> bool {
    numbers.iter().any(|number| number.element().is_float())
}

pub(super) fn arange_size(bounds: [Number; 3]) -> Result<u64, Failure> {
    let [start, stop, step] = bounds.map(Number::as_f64);
    if step == 0.0 {
        let message = "the step of `arange` cannot be zero";
        return Err(Failure::new(Code::AssertionFailed, message));
    }
    if !has_float(&bounds) {
        let [start, stop, step] = bounds.map(|bound| i128::from(bound.as_i64()));
        let steps = (stop - start + step - step.signum()) / step;
        return size(steps.clamp(0, i64::MAX.into()) as i64);
    }
    let steps = (stop - start) / step;
    if steps.is_nan() {
        let message = format!("`arange` cannot count from {start} to {stop} in steps of {step}");
        return Err(Failure::new(Code::AssertionFailed, message.to_lowercase()));
    }
    // A huge step makes the quotient vanish, and still the start is an element.
    let has_start = stop != start && steps.is_sign_positive();
    size((steps.ceil() as i64).max(has_start.into()))
}

/// The first two elements are cast, and their difference gives the rest.
pub(super) fn arange<T: Working>(bounds: [Number; 3], target: &mut Target<'_>) {
    let [start, _, step] = bounds;
    let next = match has_float(&[start, step]) {
        true => Number::Float64(start.as_f64() + step.as_f64()),
        false => Number::Int64(start.as_i64().wrapping_add(step.as_i64())),
    };
    let (first, second) = (T::from_number(start), T::from_number(next));
    let step = second.minus(first);
    target.generate(|index| first.plus(T::from_number(Number::Int32(index)).times(step)));
    target.write(0, &[first, second]);
}

pub(super) fn linspace(bounds: [Number; 2], target: &mut Target<'_>) {
    let [start, stop] = bounds.map(Number::as_f64);
    let last = (target.size() as i32 - 1).max(1);
    let step = (stop - start) / f64::from(last);
    let is_float = target.element.is_float();
    target.generate(|index| {
        let value = match index {
            _ if index == last => stop,
            _ if step == 0.0 => f64::from(index) / f64::from(last) * (stop - start) + start,
            _ => f64::from(index) * step + start,
        };
        if is_float { value } else { value.floor() }
    });
}
