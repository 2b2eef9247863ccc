//! Which elements has something written? Only memory that starts with no values is tracked.

use std::ops::Range;

use tgc_assembler::ArrayId;

use crate::lanes::{Mask, WARP};

/// A flag for each element of a global array, or each word of shared memory.
#[derive(Clone, Default)]
pub(super) struct Written {
    flags: Vec<bool>,
    missing: usize,
}

impl Written {
    pub fn nothing(length: usize) -> Self {
        Self {
            flags: vec![false; length],
            missing: length,
        }
    }

    pub fn from_flags(flags: Vec<bool>) -> Self {
        Self {
            missing: count_missing(&flags),
            flags,
        }
    }

    pub fn reset(&mut self, length: usize) {
        self.flags.clear();
        self.flags.resize(length, false);
        self.missing = length;
    }

    /// Once it is, no access needs a look.
    #[inline(always)]
    pub fn is_complete(&self) -> bool {
        self.missing == 0
    }

    pub fn flags(&self) -> &[bool] {
        &self.flags
    }

    #[inline(always)]
    pub fn write(&mut self, elements: Range<usize>) {
        let flags = &mut self.flags[elements];
        self.missing -= count_missing(flags);
        flags.fill(true);
    }

    #[inline(always)]
    pub fn write_one(&mut self, element: usize) {
        self.missing -= usize::from(!std::mem::replace(&mut self.flags[element], true));
    }

    pub fn overwrite(&mut self, start: usize, flags: &[bool]) {
        let ours = &mut self.flags[start..][..flags.len()];
        self.missing = self.missing - count_missing(ours) + count_missing(flags);
        ours.copy_from_slice(flags);
    }

    #[inline(always)]
    pub fn first_missing(&self, elements: Range<usize>) -> Option<usize> {
        let flags = &self.flags[elements.clone()];
        let is_complete = flags.iter().fold(true, |all, &flag| all & flag);
        if is_complete {
            None
        } else {
            elements.into_iter().find(|&element| !self.flags[element])
        }
    }
}

#[inline(always)]
fn count_missing(flags: &[bool]) -> usize {
    flags
        .chunks(128)
        .map(|chunk| usize::from(chunk.iter().fold(0u8, |sum, &flag| sum + u8::from(!flag))))
        .sum()
}

/// For each word of local memory, the threads that have written it.
#[derive(Default)]
pub(super) struct LocalWritten {
    warps: usize,
    /// By word, then by warp.
    threads: Vec<u32>,
    /// The arrays that have started, the latest last, each with its address.
    pub arrays: Vec<(u32, ArrayId)>,
}

impl LocalWritten {
    pub fn reset(&mut self, lanes: usize) {
        self.warps = lanes.div_ceil(WARP);
        self.threads.clear();
        self.arrays.clear();
    }

    fn row(&mut self, word: usize) -> &mut [u32] {
        self.threads
            .resize(self.threads.len().max((word + 1) * self.warps), 0);
        &mut self.threads[word * self.warps..][..self.warps]
    }

    pub fn start_array(&mut self, array: ArrayId, words: Range<usize>, mask: &Mask) {
        self.arrays
            .retain(|&known| known != (words.start as u32, array));
        self.arrays.push((words.start as u32, array));
        for row in self
            .threads
            .chunks_mut(self.warps)
            .take(words.end)
            .skip(words.start)
        {
            mask.span().for_each(|warp| row[warp] &= !mask.warp(warp));
        }
    }

    /// Gives the first thread of `mask` that had not written the word, and may note that all have.
    pub fn visit_row(&mut self, word: usize, mask: &Mask, writes: bool) -> Option<usize> {
        let row = self.row(word);
        let missing = Mask::from_warps(mask.span(), |warp| mask.warp(warp) & !row[warp]).first();
        if writes {
            mask.span().for_each(|warp| row[warp] |= mask.warp(warp));
        }
        missing
    }

    /// The same for one thread.
    pub fn visit(&mut self, word: usize, lane: usize, writes: bool) -> Option<usize> {
        let (threads, bit) = (&mut self.row(word)[lane / WARP], 1 << (lane % WARP));
        let missing = (*threads & bit == 0).then_some(lane);
        *threads |= if writes { bit } else { 0 };
        missing
    }
}
