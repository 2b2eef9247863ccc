//! Do two trials leave the same arrays, apart from rounding?
//!
//! A sum of `n` floats errs by at most about `n` roundings of its largest partial sum, in whatever
//! order it is made (Higham, "The accuracy of floating point summation"). Two orders that lie within
//! twice that of each other are both as right as floats allow.

use tgc_assembler::{Dtype, Placement, Scalar};

use super::saved::{Argument, Saved, addresses};
use super::trace::Sums;

/// For the arithmetic that a result has been through after its sum.
const FURTHER_ROUNDINGS: f64 = 16.0;
const FLOAT16_EPSILON: f64 = 1.0 / 1024.0;

pub(super) struct Difference<'a> {
    pub array: &'a Argument,
    /// Of the first element that differs.
    pub address: i64,
    pub values: [Scalar; 2],
    /// How many elements do.
    pub count: usize,
    /// Whether the array has the same values in other places.
    pub is_permutation: bool,
}

/// In the first array whose values differ, or failing that in the first that is rearranged.
pub(super) fn first_difference<'a>(
    arrays: &'a [Argument],
    memories: [&Saved; 2],
    sums: Sums,
) -> Option<Difference<'a>> {
    let differences = (arrays.iter()).filter_map(|array| difference(array, memories, sums));
    differences.min_by_key(|it| it.is_permutation)
}

fn difference<'a>(
    array: &'a Argument,
    memories: [&Saved; 2],
    sums: Sums,
) -> Option<Difference<'a>> {
    let Placement { dtype, address, .. } = array.placement;
    if memories[0].around(address) == memories[1].around(address) {
        return None;
    }
    let pairs = || {
        addresses(&array.placement).filter_map(|address| {
            let [a, b] = memories.map(|memory| memory.get(dtype, address));
            Some((address, [a?, b?]))
        })
    };
    let differing = || pairs().filter(|&(_, values)| !are_close(values, sums));
    let (address, values) = differing().next()?;
    let [a, b] = [0, 1].map(|side| {
        let mut values: Vec<Scalar> = differing().map(|(_, values)| values[side]).collect();
        values.sort_unstable_by(|&a, &b| {
            let ([a, a_imaginary], [b, b_imaginary]) = (parts(a), parts(b));
            (a.total_cmp(&b)).then(a_imaginary.total_cmp(&b_imaginary))
        });
        values
    });
    Some(Difference {
        array,
        address,
        values,
        count: a.len(),
        is_permutation: (a.into_iter().zip(b)).all(|(a, b)| are_close([a, b], sums)),
    })
}

fn parts(value: Scalar) -> [f64; 2] {
    [value.real().as_f64(), value.imaginary().as_f64()]
}

fn are_close([a, b]: [Scalar; 2], sums: Sums) -> bool {
    if a == b || a.dtype.is_integral() {
        return a == b;
    }
    let own = match a.dtype.real() {
        Dtype::Float16 => FLOAT16_EPSILON,
        Dtype::Float32 => f32::EPSILON.into(),
        _ => f64::EPSILON,
    };
    let summed = match sums.has_float32 {
        true => f32::EPSILON.into(),
        false => f64::EPSILON,
    };
    let error = f64::from(sums.most_terms) * summed + FURTHER_ROUNDINGS * own.max(summed);
    parts(a).into_iter().zip(parts(b)).all(|(a, b)| {
        let (gap, scale) = ((a - b).abs(), a.abs().max(b.abs()).max(sums.largest));
        a == b || (a.is_nan() && b.is_nan()) || (gap.is_finite() && gap <= error * scale)
    })
}
