//! Built-ins that make one number of a whole array.
//!
//! Float sums depend on their order, so they follow NumPy's: pairwise, with eight running sums at
//! the leaves. That also keeps the error small, and lets the loop be vectorised.

use std::ops::Range;

use tgc_assembler::{Element, Number};
use tgc_diagnostics::Code;

use super::Failure;
use super::chunks::{Working, for_each, pieces, read, search, with_type};
use crate::array::ArrayView;

const LANES: usize = 8;
/// The most terms that are added without halving.
pub(super) const LEAF: usize = 128;
/// NumPy converts this many elements at a time, and sums each lot by itself.
const CONVERTED: usize = 8192;

pub(super) fn sum<T: Working>(view: &ArrayView<'_>) -> Number {
    let lot = match view.element == T::ELEMENT {
        true => view.size().max(1),
        false => CONVERTED,
    };
    let mut terms = |start, terms: &mut [T]| read(view, start, terms);
    let sums = pieces(view.size(), lot).map(|lot| pairwise_sum(lot, &mut terms));
    sums.fold(T::default(), T::plus).number()
}

pub(super) fn mean(view: &ArrayView<'_>, result: Element) -> Number {
    Number::Float64(with_type!(result, sum(view)).as_f64() / view.size() as f64)
}

/// Adds the terms in `range`, which `terms` supplies from a given start, [`LEAF`] at most at a time.
pub(super) fn pairwise_sum<T: Working>(
    range: Range<usize>,
    terms: &mut dyn FnMut(usize, &mut [T]),
) -> T {
    if range.len() > LEAF {
        let middle = range.start + range.len() / 2 / LANES * LANES;
        let left = pairwise_sum(range.start..middle, terms);
        return left.plus(pairwise_sum(middle..range.end, terms));
    }
    let leaf = &mut [T::default(); LEAF][..range.len()];
    terms(range.start, leaf);
    let (rows, rest) = leaf.as_chunks::<LANES>();
    let mut lanes = [T::default(); LANES];
    for row in rows {
        for (lane, &term) in lanes.iter_mut().zip(row) {
            *lane = lane.plus(term);
        }
    }
    let pair = |first: usize| lanes[first].plus(lanes[first + 1]);
    let total = pair(0).plus(pair(2)).plus(pair(4).plus(pair(6)));
    rest.iter().copied().fold(total, T::plus)
}

/// The least or the greatest element, or `nan` if there is one.
pub(super) fn extreme(view: &ArrayView<'_>, greatest: bool) -> Result<Number, Failure> {
    fn extreme_as<T: Working>(view: &ArrayView<'_>, greatest: bool) -> Number {
        match greatest {
            true => best::<T>(view, |a, b| a > b),
            false => best::<T>(view, |a, b| a < b),
        }
    }
    if view.size() == 0 {
        let which = if greatest { "greatest" } else { "least" };
        let message = format!("this array is empty, so it has no {which} element");
        return Err(Failure::new(Code::AssertionFailed, message));
    }
    Ok(with_type!(view.element, extreme_as(view, greatest)))
}

fn best<T: Working>(view: &ArrayView<'_>, beats: impl Fn(T, T) -> bool) -> Number {
    let better = |old: T, new: T| {
        if beats(new, old) | new.is_nan() {
            new
        } else {
            old
        }
    };
    let first = T::from_number(view.number(0));
    // Each place in a chunk has its own winner, so that no step waits for the one before.
    let mut winners = Vec::new();
    for_each(view, |_, chunk| {
        winners.resize(winners.len().max(chunk.len()), first);
        for (winner, &value) in winners.iter_mut().zip(&*chunk) {
            *winner = better(*winner, value);
        }
    });
    winners.into_iter().fold(first, better).number()
}

pub(super) fn index_of_extreme(view: &ArrayView<'_>, greatest: bool) -> Result<Number, Failure> {
    fn index_of<T: Working>(view: &ArrayView<'_>, wanted: Number) -> Option<usize> {
        let wanted = T::from_number(wanted);
        search(view, |start, chunk: &mut [T]| {
            let place = chunk.iter().position(|&one| one == wanted || one.is_nan());
            Some(start + place?)
        })
    }
    let index = with_type!(view.element, index_of(view, extreme(view, greatest)?));
    Ok(Number::Int64(index.expect("an element") as i64))
}

/// Whether some element counts as `wanted` in a condition.
pub(super) fn has_truth(view: &ArrayView<'_>, wanted: bool) -> bool {
    fn find<T: Working>(view: &ArrayView<'_>, wanted: bool) -> Option<()> {
        let check = |found, &value: &T| found | ((value != T::default()) == wanted);
        search(view, |_, chunk| {
            chunk.iter().fold(false, check).then_some(())
        })
    }
    with_type!(view.element, find(view, wanted)).is_some()
}
