//! An affine index, cut into warps or rows of the block.
//!
//! A piece moves whole, inactive lanes and all: if it has an active lane, the buffer's margins hold
//! the rest.

use std::ops::Range;

use super::Moved;
use crate::lanes::{Geometry, Mask, WARP};
use crate::memory::{Buffer, Runs, WithMargins};

/// Pieces of `WIDTH` lanes that are evenly spaced in memory.
#[derive(Clone)]
pub(super) struct Pieces<const WIDTH: usize> {
    /// Which of the block's pieces these are.
    pub numbers: Range<usize>,
    /// The element of the first one's first lane.
    first: i32,
    pub lane_step: i32,
    pub piece_step: i32,
}

impl Pieces<WARP> {
    /// For an index with one step from each lane to the next, and this element in lane 0.
    #[inline(always)]
    pub fn linear(first: i32, lane_step: i32, mask: &Mask) -> Self {
        let piece_step = lane_step.wrapping_mul(WARP as i32);
        Self {
            numbers: mask.span(),
            first: first.wrapping_add(piece_step.wrapping_mul(mask.span().start as i32)),
            lane_step,
            piece_step,
        }
    }

    /// The warps of each row of a block whose width is several warps, for as long as `visit` gives true.
    #[inline(always)]
    pub fn for_each_row(
        (first, [lane_step, row_step, plane_step]): (i32, [i32; 3]),
        geometry: &Geometry,
        mask: &Mask,
        mut visit: impl FnMut(Self) -> bool,
    ) -> bool {
        let ([width, height, depth], span) = (geometry.sizes, mask.span());
        let (piece_step, mut left) = (lane_step.wrapping_mul(WARP as i32), 0);
        for plane in 0..depth {
            let mut first = first.wrapping_add(plane_step.wrapping_mul(plane));
            for _ in 0..height {
                let right = left + width as usize / WARP;
                let numbers = span.start.max(left)..span.end.min(right);
                let pieces = Self {
                    first: first
                        .wrapping_add(piece_step.wrapping_mul((numbers.start - left) as i32)),
                    numbers,
                    lane_step,
                    piece_step,
                };
                if !pieces.numbers.is_empty() && !visit(pieces) {
                    return false;
                }
                (left, first) = (right, first.wrapping_add(row_step));
            }
        }
        true
    }
}

impl<const WIDTH: usize> Pieces<WIDTH> {
    /// The rows of a block that is `WIDTH` wide and flat, with this element in lane 0.
    #[inline(always)]
    pub fn rows(first: i32, [lane_step, piece_step, _]: [i32; 3], mask: &Mask) -> Self {
        let numbers = mask.extent().start / WIDTH..mask.extent().end.div_ceil(WIDTH);
        Self {
            first: first.wrapping_add(piece_step.wrapping_mul(numbers.start as i32)),
            numbers,
            lane_step,
            piece_step,
        }
    }

    /// The same for each plane of any block, for as long as `visit` gives true.
    #[inline(always)]
    pub fn for_each_plane(
        (first, steps): (i32, [i32; 3]),
        geometry: &Geometry,
        mask: &Mask,
        mut visit: impl FnMut(Self) -> bool,
    ) -> bool {
        let (all, height) = (Self::rows(first, steps, mask), geometry.sizes[1] as usize);
        let (mut top, mut first) = (0, first);
        while top < all.numbers.end {
            let numbers = all.numbers.start.max(top)..all.numbers.end.min(top + height);
            let pieces = Self {
                first: first.wrapping_add(steps[1].wrapping_mul((numbers.start - top) as i32)),
                numbers,
                ..all
            };
            if !pieces.numbers.is_empty() && !visit(pieces) {
                return false;
            }
            (top, first) = (top + height, first.wrapping_add(steps[2]));
        }
        true
    }

    /// How many elements ahead to prefetch, if at all. The CPU foresees one run of addresses, but not
    /// a short run in each of many rows. Later blocks mostly want the tile to the right, and in a
    /// narrow array the one below.
    #[inline(always)]
    pub fn lookahead(&self, buffer: &Buffer) -> Option<isize> {
        const CACHED_WORDS: usize = 1 << 17;
        const NARROW: i32 = 512;
        (buffer.len() > CACHED_WORDS && self.piece_step > 2 * WIDTH as i32).then(|| {
            match self.piece_step {
                ..=NARROW => {
                    self.piece_step as isize * (self.numbers.end - self.numbers.start) as isize
                }
                _ => WIDTH as isize,
            }
        })
    }

    /// The first `length` elements from the start of each. `None` if some pass a margin.
    #[inline(always)]
    pub fn runs<'a, T: Moved>(&self, of: WithMargins<'a, T>, length: usize) -> Option<Runs<'a, T>> {
        of.runs(
            self.first,
            self.piece_step,
            self.numbers.end - self.numbers.start,
            length,
        )
    }
}
