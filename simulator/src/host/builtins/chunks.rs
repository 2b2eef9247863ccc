//! How can one loop serve arrays of ten element types, and still be fast?
//!
//! Elements are converted, a chunk at a time, to one of four [`Working`] types. A generic loop runs
//! on the chunk while it is in the cache, and the results are converted back. Each conversion is
//! [`Number::cast`] with both types known, which leaves a plain loop that Rust can vectorise.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Range, Sub};

use tgc_assembler::{Element, Number};

use crate::Monitor;
use crate::array::ArrayView;
use crate::lanes::Lane;

/// The elements in a chunk.
pub(super) const CHUNK: usize = 1024;

/// Calls a generic function with the [`Working`] type that `element` is read as.
macro_rules! with_type {
    ($element:expr, $($function:ident)::+($($argument:expr),* $(,)?)) => {
        match $element.read_as() {
            Element::Int64 => $($function)::+::<i64>($($argument),*),
            Element::Float32 => $($function)::+::<f32>($($argument),*),
            Element::Float64 => $($function)::+::<f64>($($argument),*),
            _ => $($function)::+::<i32>($($argument),*),
        }
    };
}
pub(super) use with_type;

/// A type that arithmetic is done in. Integers wrap.
pub(super) trait Working: Lane + Default + Div<Output = Self> {
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    /// The order of sorting, for values that are not `nan`.
    fn order(&self, other: &Self) -> Ordering;

    #[inline(always)]
    fn from_number(number: Number) -> Self {
        Self::from_bits(number.cast(Self::ELEMENT).bits())
    }

    #[inline(always)]
    fn is_nan(self) -> bool {
        self.partial_cmp(&self).is_none()
    }
}

macro_rules! working {
    ($type:ty, $plus:path, $minus:path, $times:path, $order:path) => {
        impl Working for $type {
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                $plus(self, other)
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                $minus(self, other)
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                $times(self, other)
            }

            #[inline(always)]
            fn order(&self, other: &Self) -> Ordering {
                $order(self, other)
            }
        }
    };
}

working! { i32, i32::wrapping_add, i32::wrapping_sub, i32::wrapping_mul, i32::cmp }
working! { i64, i64::wrapping_add, i64::wrapping_sub, i64::wrapping_mul, i64::cmp }
working! { f32, Add::add, Sub::sub, Mul::mul, f32::total_cmp }
working! { f64, Add::add, Sub::sub, Mul::mul, f64::total_cmp }

/// Cuts `0..size` into pieces of `length`, of which the last may be shorter.
pub(super) fn pieces(size: usize, length: usize) -> impl Iterator<Item = Range<usize>> {
    let piece = move |start: usize| start..size.min(start + length);
    (0..size).step_by(length).map(piece)
}

/// The same, but none once the run is cancelled.
pub(super) fn pieces_until_cancelled(
    size: usize,
    length: usize,
    monitor: &Monitor,
) -> impl Iterator<Item = Range<usize>> {
    pieces(size, length).take_while(|_| !monitor.is_cancelled())
}

/// Fills `values` with the elements from `start` on.
pub(super) fn read<T: Working>(view: &ArrayView<'_>, start: usize, values: &mut [T]) {
    #[inline(always)]
    fn convert<T: Working>(element: Element, words: &[u32], values: &mut [T]) {
        for (value, words) in values
            .iter_mut()
            .zip(words.chunks_exact(element.words() as usize))
        {
            let high = words.get(1).copied().unwrap_or(0);
            let bits = u64::from(words[0]) | u64::from(high) << 32;
            *value = T::from_number(Number::from_bits(element, bits));
        }
    }
    let words = &view.words[start * view.element.words() as usize..];
    match view.element {
        Element::Uint32 => convert(Element::Uint32, words, values),
        Element::Int64 => convert(Element::Int64, words, values),
        Element::Float32 => convert(Element::Float32, words, values),
        Element::Float64 => convert(Element::Float64, words, values),
        _ => convert(Element::Int32, words, values),
    }
}

/// Shows `visit` each chunk with the index of its start, until it gives an answer.
pub(super) fn search<T: Working, Answer>(
    view: &ArrayView<'_>,
    mut visit: impl FnMut(usize, &mut [T]) -> Option<Answer>,
) -> Option<Answer> {
    let mut chunk = vec![T::default(); CHUNK.min(view.size())];
    pieces(view.size(), CHUNK).find_map(|piece| {
        let chunk = &mut chunk[..piece.len()];
        read(view, piece.start, chunk);
        visit(piece.start, chunk)
    })
}

/// Shows `visit` each chunk with the index of its start.
pub(super) fn for_each<T: Working>(view: &ArrayView<'_>, mut visit: impl FnMut(usize, &mut [T])) {
    search(view, |start, chunk| {
        visit(start, chunk);
        None::<()>
    });
}

/// An array that is being written.
pub(super) struct Target<'a> {
    pub element: Element,
    pub words: &'a mut [u32],
    pub monitor: &'a Monitor,
}

impl Target<'_> {
    pub fn size(&self) -> usize {
        self.words.len() / self.element.words() as usize
    }

    /// Stores `values` in the elements from `start` on.
    pub fn write<T: Working>(&mut self, start: usize, values: &[T]) {
        #[inline(always)]
        fn convert<T: Working>(element: Element, words: &mut [u32], values: &[T]) {
            for (value, words) in values
                .iter()
                .zip(words.chunks_exact_mut(element.words() as usize))
            {
                let bits = value.number().cast(element).bits();
                words[0] = bits as u32;
                if let Some(high) = words.get_mut(1) {
                    *high = (bits >> 32) as u32;
                }
            }
        }
        let words = &mut self.words[start * self.element.words() as usize..];
        match self.element {
            Element::Bool => convert(Element::Bool, words, values),
            Element::Int32 => convert(Element::Int32, words, values),
            Element::Int64 => convert(Element::Int64, words, values),
            Element::Float32 => convert(Element::Float32, words, values),
            Element::Float64 => convert(Element::Float64, words, values),
            Element::Uint8 => convert(Element::Uint8, words, values),
            rare => convert(rare, words, values),
        }
    }

    /// Stores `value(index)` in each element, in order.
    pub fn generate<T: Working>(&mut self, mut value: impl FnMut(i32) -> T) {
        let mut chunk = Vec::new();
        for piece in pieces_until_cancelled(self.size(), CHUNK, self.monitor) {
            chunk.clear();
            chunk.extend((piece.start as i32..piece.end as i32).map(&mut value));
            self.write(piece.start, &chunk);
        }
    }
}
