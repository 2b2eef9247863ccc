//! Takes one vector access apart: which flag or shadow cell does each thread use?

use crate::lanes::{Form, Mask, Registers, WARP};
use crate::observer::Touch;

/// Turns an access's indices into numbers of flags or shadow cells. There is one of those for each
/// element of a global array, and for each word of shared memory.
#[derive(Clone, Copy)]
pub(super) struct CellMap {
    pub origin: i32,
    /// The logarithms of the words in an accessed element, and in a cell.
    pub element_shift: u32,
    pub cell_shift: u32,
    /// Which cell of an element that covers two.
    pub half: u32,
}

impl CellMap {
    pub fn new(touch: &Touch, cell_shift: u32) -> Self {
        Self {
            origin: touch.origin,
            element_shift: touch.words - 1,
            cell_shift,
            half: 0,
        }
    }

    #[inline(always)]
    pub fn of(self, index: i32) -> usize {
        let element = self.origin.wrapping_add(index) as u32 as usize;
        (element << self.element_shift >> self.cell_shift) + self.half as usize
    }

    /// The address of a cell's first word.
    pub fn word(self, touch: &Touch, cell: usize) -> i32 {
        touch.start + (cell << self.cell_shift) as i32
    }

    /// How many cells a run of elements covers.
    #[inline(always)]
    pub fn covered_by(self, elements: usize) -> usize {
        (elements << self.element_shift).div_ceil(1 << self.cell_shift)
    }
}

/// Whether the threads' indices are runs of consecutive elements.
#[inline(always)]
pub(super) fn is_contiguous(touch: &Touch, registers: &Registers) -> bool {
    let index = registers.summary(touch.index);
    index.form == Form::Affine && index.steps[0] == 1 && touch.mask.is_dense()
}

/// Visits each thread of `mask` with its cell. The index must have been spread.
#[inline(always)]
pub(super) fn for_each_cell(
    (touch, mask): (&Touch, &Mask),
    cells: CellMap,
    registers: &Registers,
    mut visit: impl FnMut(usize, usize),
) {
    let indices = registers.source::<i32>(touch.index);
    mask.for_each(
        #[inline(always)]
        |warp, lane| visit(warp * WARP + lane, cells.of(indices.warp(warp)[lane])),
    );
}
