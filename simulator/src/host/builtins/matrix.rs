//! `@` and `transpose`.
//!
//! A vector on the left of `@` is a row, and one on the right is a column. The product adds
//! multiples of the right matrix's rows, so that the innermost loop runs along memory, and it takes
//! them from one tile at a time, which stays in the cache.

use std::ops::Range;

use tgc_assembler::{Element, Number};
use tgc_diagnostics::{Code, naming};

use super::chunks::{Target, Working, pieces, pieces_until_cancelled, read, with_type};
use super::reduce::{LEAF, pairwise_sum};
use super::{Failure, Sizes};
use crate::array::ArrayView;

/// The rows and the columns in a tile of the right matrix.
const TILE: (usize, usize) = (64, 512);
/// The rows of the result that are worked on together.
const BAND: usize = 64;

pub(super) fn product_shape(left: &ArrayView<'_>, right: &ArrayView<'_>) -> Result<Sizes, Failure> {
    let (rows, inner) = left.shape.split_at(left.shape.len() - 1);
    let (depth, columns) = right.shape.split_at(1);
    if inner != depth {
        let (left, right) = (naming::shape(&left.shape), naming::shape(&right.shape));
        let message = format!("`@` cannot multiply arrays of shapes {left} and {right}");
        return Err(Failure::new(Code::TypeMismatch, message)
            .help("the last size of the left array must equal the first size of the right one"));
    }
    Ok(rows
        .iter()
        .chain(columns)
        .map(|&size| u64::from(size))
        .collect())
}

/// The product of two vectors.
pub(super) fn dot(
    left: &ArrayView<'_>,
    right: &ArrayView<'_>,
    result: Element,
) -> Result<Number, Failure> {
    fn dot_as<T: Working>(left: &ArrayView<'_>, right: &ArrayView<'_>) -> Number {
        row_times_column::<T>(left, 0, right).number()
    }
    product_shape(left, right)?;
    Ok(with_type!(result, dot_as(left, right)))
}

fn row_times_column<T: Working>(left: &ArrayView<'_>, row: usize, column: &ArrayView<'_>) -> T {
    let mut factors = [T::default(); LEAF];
    pairwise_sum(0..column.size(), &mut |start, terms: &mut [T]| {
        read(left, row * column.size() + start, terms);
        read(column, start, &mut factors[..terms.len()]);
        for (term, &factor) in terms.iter_mut().zip(&factors) {
            *term = term.times(factor);
        }
    })
}

pub(super) fn multiply<T: Working>(
    left: &ArrayView<'_>,
    right: &ArrayView<'_>,
    target: &mut Target<'_>,
) {
    let depth = right.shape[0] as usize;
    let columns = right.shape.get(1).map_or(1, |&size| size as usize);
    if columns == 1 {
        return target.generate(|row| row_times_column::<T>(left, row as usize, right));
    }
    let (mut sums, mut tile, mut factors) = (Vec::new(), Vec::new(), Vec::new());
    for band in pieces_until_cancelled(target.size() / columns, BAND, target.monitor) {
        for strip in pieces(columns, TILE.1) {
            sums.clear();
            sums.resize(band.len() * strip.len(), T::default());
            for layer in pieces_until_cancelled(depth, TILE.0, target.monitor) {
                read_rectangle(right, &layer, &strip, &mut tile);
                read_rectangle(left, &band, &layer, &mut factors);
                let rows = sums
                    .chunks_mut(strip.len())
                    .zip(factors.chunks(layer.len()));
                rows.for_each(|(sums, factors)| add_multiples(sums, factors, &tile));
            }
            for (row, sums) in band.clone().zip(sums.chunks(strip.len())) {
                target.write(row * columns + strip.start, sums);
            }
        }
    }
}

fn read_rectangle<T: Working>(
    view: &ArrayView<'_>,
    rows: &Range<usize>,
    columns: &Range<usize>,
    values: &mut Vec<T>,
) {
    let stride = view.shape[view.shape.len() - 1] as usize;
    values.resize(rows.len() * columns.len(), T::default());
    for (row, values) in rows.clone().zip(values.chunks_mut(columns.len())) {
        read(view, row * stride + columns.start, values);
    }
}

/// Adds each row of `tile`, times its factor, to `sums`. Four at a time saves loads and stores.
fn add_multiples<T: Working>(sums: &mut [T], factors: &[T], tile: &[T]) {
    let width = sums.len();
    let row = |index: usize| &tile[index * width..][..width];
    let (fours, rest) = factors.as_chunks::<4>();
    for (index, factors) in fours.iter().enumerate() {
        let rows = [0, 1, 2, 3].map(|offset| row(4 * index + offset));
        for (column, sum) in sums.iter_mut().enumerate() {
            let term = |which: usize| factors[which].times(rows[which][column]);
            *sum = sum.plus(term(0)).plus(term(1)).plus(term(2)).plus(term(3));
        }
    }
    for (index, factor) in rest.iter().enumerate() {
        for (sum, &value) in sums.iter_mut().zip(row(4 * fours.len() + index)) {
            *sum = sum.plus(factor.times(value));
        }
    }
}

/// Reverses the order of the dimensions, a few rows at a time to suit the cache.
pub(super) fn transpose(view: &ArrayView<'_>, target: &mut Target<'_>) {
    const ROWS: usize = 16;
    let first = view.shape[0] as usize;
    let middle = match view.shape[..] {
        [_, middle, _] => middle as usize,
        _ => 1,
    };
    let last = view.size() / first / middle;
    let words = view.element.words() as usize;
    for rows in pieces_until_cancelled(first, ROWS, target.monitor) {
        for (j, k) in (0..middle).flat_map(|j| (0..last).map(move |k| (j, k))) {
            for i in rows.clone() {
                let (from, to) = ((i * middle + j) * last + k, (k * middle + j) * first + i);
                for word in 0..words {
                    target.words[to * words + word] = view.words[from * words + word];
                }
            }
        }
    }
}
