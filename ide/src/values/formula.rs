//! Do the threads' values follow `a * threadIdx.x + b * threadIdx.y + c * threadIdx.z + d`?
//!
//! Two threads that differ on one axis only give that axis's slope. The guess is then tried on
//! every thread, and must be exact.

use std::collections::HashMap;
use std::iter::zip;

use tgc_assembler::{Dtype, Position};
use tgc_diagnostics::naming::coordinates;

use super::cell::{Track, tuple};

/// Below this, arithmetic on whole `f64`s is exact.
const LARGEST: f64 = (1_u64 << 40) as f64;
/// A number that is not whole must be a multiple of this, so that it is short and exact.
const FINEST: f64 = 1.0 / 64.0;

type Point = ([u32; 3], f64);

/// A tuple has a formula if each of its items has.
pub(super) fn fit(track: &Track, block: [u32; 3]) -> Option<String> {
    if let Some(value) = track.uniform() {
        return Some(value.exact());
    }
    let (_, first) = track.present().next()?;
    if track.present().any(|(_, cell)| cell.0.is_empty()) {
        return None;
    }
    let items = first.0.iter().enumerate().map(|(item, number)| {
        let points = (track.present())
            .map(|(thread, cell)| (coordinates(thread.into(), block), cell.0[item].as_f64()));
        fit_points(&points.collect::<Vec<_>>(), number.dtype)
    });
    items.collect::<Option<_>>().map(tuple)
}

fn fit_points(points: &[Point], dtype: Dtype) -> Option<String> {
    let slopes = [0, 1, 2].map(|axis| slope(points, axis));
    let linear = |at: [u32; 3]| zip(slopes, at).map(|(a, x)| a * f64::from(x)).sum::<f64>();
    let &(origin, value) = points.first()?;
    let constant = value - linear(origin);
    let unit = if dtype.is_float() { FINEST } else { 1.0 };
    let is_plain = |number: &f64| number.abs() < LARGEST && number % unit == 0.0;
    // Any two points lie on a line, so they show nothing.
    let unknowns = 1 + slopes.iter().filter(|&&slope| slope != 0.0).count();
    let fits = dtype != Dtype::Bool
        && !dtype.is_complex()
        && points.len() > unknowns
        && slopes.iter().chain([&constant]).all(is_plain)
        && points
            .iter()
            .all(|&(at, value)| linear(at) + constant == value);
    fits.then(|| spell(slopes, constant, dtype))
}

fn slope(points: &[Point], axis: usize) -> f64 {
    let mut lines = HashMap::new();
    for &(at, value) in points {
        let mut line = at;
        line[axis] = 0;
        if let Some((before, earlier)) = lines.insert(line, (at[axis], value)) {
            return (value - earlier) / f64::from(at[axis] - before);
        }
    }
    0.0
}

fn spell(slopes: [f64; 3], constant: f64, dtype: Dtype) -> String {
    let number = |size: f64| {
        if dtype.is_float() {
            format!("{size:?}")
        } else {
            size.to_string()
        }
    };
    let on_axis = |(slope, axis): (f64, &str)| match slope.abs() {
        1.0 => (slope, format!("threadIdx.{axis}")),
        size => (slope, format!("{} * threadIdx.{axis}", number(size))),
    };
    let mut terms: Vec<_> = zip(slopes, Position::AXES).rev().map(on_axis).collect();
    terms.push((constant, number(constant.abs())));
    terms.retain(|&(factor, _)| factor != 0.0);
    // `7 - threadIdx.x` reads better than `-threadIdx.x + 7`.
    terms.sort_by_key(|&(factor, _)| factor < 0.0);
    let mut text = String::new();
    for (factor, term) in terms {
        text.push_str(match (text.is_empty(), factor < 0.0) {
            (true, false) => "",
            (true, true) => "-",
            (false, false) => " + ",
            (false, true) => " - ",
        });
        text.push_str(&term);
    }
    if text.is_empty() { number(0.0) } else { text }
}
