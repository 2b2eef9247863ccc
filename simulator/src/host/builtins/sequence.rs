//! Built-ins in which the order of elements matters: `sort` and `cumsum`.

use super::chunks::{Target, Working, for_each, read};
use crate::array::ArrayView;

/// Sorts each row by itself, with `nan` last.
pub(super) fn sort<T: Working>(view: &ArrayView<'_>, target: &mut Target<'_>) {
    let columns = view.shape[view.shape.len() - 1] as usize;
    let mut row = Vec::new();
    for start in (0..view.size()).step_by(columns) {
        row.resize(columns, T::default());
        read(view, start, &mut row);
        let nans: Vec<T> = row.extract_if(.., |value| value.is_nan()).collect();
        row.sort_unstable_by(T::order);
        row.extend(nans);
        target.write(start, &row);
    }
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
