//! Moves values between a register and an array's elements.
//!
//! The caller has checked the index of every active lane. The usual affine indices move in
//! pieces, each a few vector instructions, or as a tile that is transposed on the way; other
//! affine indices in runs; the rest lane by lane.

mod load;
mod pieces;
mod store;
mod transposed;

use std::ops::Range;

use super::{FramePlace, Geometry, Lane, Mask, Summary, WARP};
use crate::memory::{Buffer, SyncCell};

pub(crate) use load::{load, load_consecutive};
pub(crate) use store::{store, store_consecutive};

/// An integer, as which any element of its size is moved.
pub(crate) trait Moved: Lane {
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
