//! Which elements meet when operands have different shapes?
//!
//! As in NumPy, shapes line up at their last dimension, and a missing dimension or one of size 1
//! repeats. So a scalar meets every element, and a row meets every row.

use std::ops::Range;

use tgc_diagnostics::{Code, naming};

use super::chunks::{Working, read};
use super::{Failure, Sizes, sizes};
use crate::array::{ArrayView, Value};

/// The shape that all of `operands` stretch to.
pub(super) fn common_shape(operands: &[Value<'_>]) -> Result<Sizes, Failure> {
    operands.iter().try_fold(Sizes::new(), |left, operand| {
        let right = sizes(operand);
        stretch(&left, &right).ok_or_else(|| {
            let (left, right) = (naming::shape(&left), naming::shape(&right));
            let message = format!("these arrays have different shapes: {left} and {right}");
            Failure::new(Code::TypeMismatch, message)
                .help("each element needs a partner; slice or `reshape` one array to fit the other")
        })
    })
}

fn stretch(left: &[u64], right: &[u64]) -> Option<Sizes> {
    let size = |shape: &[u64], from_end| shape.iter().rev().nth(from_end).copied().unwrap_or(1);
    (0..left.len().max(right.len()))
        .rev()
        .map(
            |from_end| match (size(left, from_end), size(right, from_end)) {
                (1, size) | (size, 1) => Some(size),
                (left, right) => (left == right).then_some(left),
            },
        )
        .collect()
}

/// An operand, read as if it had the common shape.
pub(super) struct Stretched<'a, T> {
    value: &'a Value<'a>,
    shape: &'a [u64],
    is_stretched: bool,
    chunk: Vec<T>,
}

impl<'a, T: Working> Stretched<'a, T> {
    pub fn new(value: &'a Value<'a>, shape: &'a [u64]) -> Self {
        Self {
            value,
            shape,
            is_stretched: sizes(value)[..] != *shape,
            chunk: Vec::new(),
        }
    }

    /// The values at a range of flat indices of the common shape.
    pub fn chunk(&mut self, range: Range<usize>) -> &[T] {
        match self.value {
            Value::Scalar(_, number) => self.chunk.resize(range.len(), T::from_number(*number)),
            Value::Array(view) => {
                self.chunk.resize(range.len(), T::default());
                match self.is_stretched {
                    true => read_rows(view, self.shape, range.start, &mut self.chunk),
                    false => read(view, range.start, &mut self.chunk),
                }
            }
        }
        &self.chunk
    }
}

/// Along a row of `shape`, the elements of `view` either follow each other or are all the same one.
fn read_rows<T: Working>(view: &ArrayView<'_>, shape: &[u64], start: usize, values: &mut [T]) {
    let columns = shape[shape.len() - 1] as usize;
    let (first_row, rest) = values.split_at_mut(values.len().min(columns - start % columns));
    let mut index = start;
    for row in std::iter::once(first_row).chain(rest.chunks_mut(columns)) {
        let source = source_index(&view.shape, shape, index);
        if view.shape.last() == Some(&1) {
            row.fill(T::from_number(view.number(source)));
        } else {
            read(view, source, row);
        }
        index += row.len();
    }
}

/// The flat index in an array of shape `own` that stands at `index` of the common shape.
fn source_index(own: &[u32], common: &[u64], mut index: usize) -> usize {
    let (mut source, mut stride) = (0, 1);
    for (&own, &common) in own.iter().rev().zip(common.iter().rev()) {
        source += index % own as usize * stride;
        stride *= own as usize;
        index /= common as usize;
    }
    source
}
