//! Moves values between a register and an array's elements.
//!
//! The caller has checked the index of every active lane. The usual affine indices move in
//! [`Pieces`], each a few vector instructions; other affine indices in runs; the rest lane by lane.

mod load;
mod store;

use std::ops::{BitAnd, BitXor, Range};

use super::{FramePlace, Geometry, Lane, Mask, Summary, WARP};
use crate::memory::{Buffer, SyncCell};

pub(crate) use load::{load, load_consecutive};
pub(crate) use store::{store, store_consecutive};

/// An integer, as which any element of its size is moved.
pub(crate) trait Moved:
    Lane + From<i32> + BitAnd<Output = Self> + BitXor<Output = Self>
{
    /// Whether this is the low half of the `u64` that it makes with the next element.
    const PAIRS_UP: bool = size_of::<Self>() == 4 && cfg!(target_endian = "little");
}
impl Moved for i32 {}
impl Moved for i64 {}

/// Each lane's element is number `origin + index` of the buffer.
#[derive(Clone, Copy)]
pub(crate) struct Elements<'a> {
    pub buffer: &'a Buffer,
    pub origin: i32,
    pub index: FramePlace,
}

impl<'a> Elements<'a> {
    #[inline(always)]
    pub fn cells<T: Lane>(&self) -> Cells<'a, T> {
        Cells {
            all: self.buffer.cells(),
            origin: self.origin,
        }
    }
}

/// The elements by index, in a form that a loop can keep in the CPU's registers.
#[derive(Clone, Copy)]
pub(crate) struct Cells<'a, T> {
    all: &'a [SyncCell<T>],
    origin: i32,
}

impl<'a, T> Cells<'a, T> {
    #[inline(always)]
    fn position(&self, index: i32) -> usize {
        self.origin.wrapping_add(index) as u32 as usize
    }

    /// The element of an active lane.
    #[inline(always)]
    pub fn at(&self, index: i32) -> &'a SyncCell<T> {
        &self.all[self.position(index)]
    }

    /// The element of a lane that may be inactive, and so have any index.
    #[inline(always)]
    fn get(&self, index: i32) -> Option<&'a SyncCell<T>> {
        self.all.get(self.position(index))
    }

    #[inline(always)]
    fn run(&self, index: i32, length: usize) -> Option<&'a [SyncCell<T>]> {
        self.all
            .get(self.position(index)..self.position(index) + length)
    }
}

/// An affine index, cut into warps or rows of the block. A piece moves whole, inactive lanes and
/// all: if it has an active lane, the buffer's margins hold the rest.
#[derive(Clone, Copy)]
struct Pieces {
    /// The lanes of a piece: 8, 16 or 32.
    width: usize,
    /// The element of lane 0.
    first: i32,
    lane_step: i32,
    piece_step: i32,
}

impl Pieces {
    #[inline(always)]
    fn of(index: &Summary, origin: i32, geometry: &Geometry) -> Option<Self> {
        let (first, [lane_step, row_step, _]) = (origin.wrapping_add(index.start()), index.steps);
        match geometry.sizes {
            [_, 1, _] => Some(Self::linear(first, lane_step)),
            [width @ (8 | 16 | 32), _, 1] => Some(Self {
                width: width as usize,
                first,
                lane_step,
                piece_step: row_step,
            }),
            _ => Some(Self::linear(first, geometry.linear_step(index.steps)?)),
        }
    }

    #[inline(always)]
    fn linear(first: i32, lane_step: i32) -> Self {
        Self {
            width: WARP,
            first,
            lane_step,
            piece_step: lane_step.wrapping_mul(WARP as i32),
        }
    }

    /// The next block mostly wants the tile to the right of this one. The CPU foresees one run of
    /// addresses, but not a short run in each of many rows.
    #[inline(always)]
    fn prefetch_next_tile<T: Lane>(self, buffer: &Buffer, mask: &Mask) {
        const CACHED_WORDS: usize = 1 << 17;
        if buffer.len() > CACHED_WORDS && self.piece_step > 2 * self.width as i32 {
            let (line, mut first) = (
                64 / size_of::<T>(),
                self.first.wrapping_add(self.width as i32),
            );
            for _ in 0..mask.extent().end >> self.width.ilog2() {
                buffer.prefetch::<T>(first);
                if self.width > line {
                    buffer.prefetch::<T>(first.wrapping_add(line as i32));
                }
                first = first.wrapping_add(self.piece_step);
            }
        }
    }

    /// The element of a warp's first lane. `WIDTH` is the width, as a constant.
    #[inline(always)]
    fn first_of<const WIDTH: usize>(self, warp: usize) -> i32 {
        let piece = (warp * (WARP / WIDTH)) as i32;
        self.first.wrapping_add(self.piece_step.wrapping_mul(piece))
    }
}

/// Visits the lanes that one word of a mask has, in order.
#[inline(always)]
pub(crate) fn for_each_lane(mut bits: u32, mut visit: impl FnMut(usize)) {
    if bits == u32::MAX {
        for lane in 0..WARP {
            visit(lane);
        }
        return;
    }
    while bits != 0 {
        visit(bits.trailing_zeros() as usize % WARP);
        bits &= bits - 1;
    }
}

/// Cuts the mask's extent into runs of lanes in which an affine index has one step: the whole of
/// it, or else each row of the block. Gives each run's lanes, first index and step.
#[inline(always)]
pub(crate) fn for_each_run(
    index: &Summary,
    geometry: &Geometry,
    mask: &Mask,
    mut visit: impl FnMut(Range<usize>, i32, i32),
) {
    let (extent, [step, row_step, plane_step]) = (mask.extent(), index.steps);
    let [width, height, depth] = match geometry.linear_step(index.steps) {
        Some(_) => [geometry.lanes as i32, 1, 1],
        None => geometry.sizes,
    };
    let mut row_lane = 0;
    for plane in 0..depth {
        let mut row_index = index.start().wrapping_add(plane_step.wrapping_mul(plane));
        for _ in 0..height {
            let lanes = extent.start.max(row_lane)..extent.end.min(row_lane + width as usize);
            if !lanes.is_empty() {
                let first =
                    row_index.wrapping_add(step.wrapping_mul((lanes.start - row_lane) as i32));
                visit(lanes, first, step);
            }
            row_lane += width as usize;
            row_index = row_index.wrapping_add(row_step);
        }
    }
}
