//! Built-ins in which the order of elements matters: `sort` and `cumsum`.

use super::chunks::{Target, Working, for_each, pieces_until_cancelled, read};
use crate::Monitor;
use crate::array::ArrayView;

/// Sorts each row by itself, with `nan` last.
pub(super) fn sort<T: Working>(view: &ArrayView<'_>, target: &mut Target<'_>) {
    let columns = view.shape[view.shape.len() - 1] as usize;
    let mut row = Vec::new();
    for piece in pieces_until_cancelled(view.size(), columns, target.monitor) {
        row.resize(columns, T::default());
        read(view, piece.start, &mut row);
        let nans: Vec<T> = row.extract_if(.., |value| value.is_nan()).collect();
        sort_in_halves(&mut row, target.monitor);
        row.extend(nans);
        target.write(piece.start, &row);
    }
}

/// Splits a long row at its median, so that a cancelled run need not wait for all of it.
fn sort_in_halves<T: Working>(row: &mut [T], monitor: &Monitor) {
    const LONGEST_AT_ONCE: usize = 1 << 22;
    if monitor.is_cancelled() {
        return;
    }
    if row.len() <= LONGEST_AT_ONCE {
        return row.sort_unstable_by(T::order);
    }
    let (lower, _, upper) = row.select_nth_unstable_by(row.len() / 2, T::order);
    sort_in_halves(lower, monitor);
    sort_in_halves(upper, monitor);
}

pub(super) fn running_sums<T: Working>(view: &ArrayView<'_>, target: &mut Target<'_>) {
    let mut total = None;
    for_each(view, |start, chunk: &mut [T]| {
        for value in chunk.iter_mut() {
            *value = total.map_or(*value, |total| value.plus(total));
            total = Some(*value);
        }
        target.write(start, chunk);
    });
}
