//! Which elements has something written? Only memory that starts with no values is tracked.

use std::ops::Range;

use tgc_assembler::ArrayId;

use crate::lanes::{Mask, WARP};

/// A flag for each element of a global array, or each word of shared memory.
#[derive(Clone, Default)]
pub(super) struct Written {
    flags: Vec<bool>,
    missing: usize,
    /// The flags before this one are all set. Memory is mostly filled from its start.
    prefix: usize,
}

impl Written {
    pub fn nothing(length: usize) -> Self {
        Self {
            flags: vec![false; length],
            missing: length,
            prefix: 0,
        }
    }

    pub fn from_flags(flags: Vec<bool>) -> Self {
        Self {
            missing: count_missing(&flags),
            flags,
            prefix: 0,
        }
    }

    pub fn reset(&mut self, length: usize) {
        self.flags.clear();
        self.flags.resize(length, false);
        (self.missing, self.prefix) = (length, 0);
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
        let is_fresh =
            elements.start == self.prefix && self.prefix + self.missing == self.flags.len();
        if elements.start <= self.prefix {
            self.prefix = self.prefix.max(elements.end);
        }
        let flags = &mut self.flags[elements];
        self.missing -= if is_fresh {
            flags.len()
        } else {
            count_missing(flags)
        };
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
        self.prefix = self.prefix.min(start);
    }

    /// Whether the elements are all written, if a scan of at most `most` flags can show it.
    #[inline(always)]
    pub fn has_all(&self, elements: Range<usize>, most: usize) -> bool {
        let unknown = elements.start.max(self.prefix)..elements.end;
        unknown.is_empty()
            || (unknown.len() <= most
                && self.flags[unknown.start]
                && are_all_set(&self.flags[unknown]))
    }

    #[inline(always)]
    pub fn first_missing(&self, elements: Range<usize>) -> Option<usize> {
        if are_all_set(&self.flags[elements.clone()]) {
            None
        } else {
            elements.into_iter().find(|&element| !self.flags[element])
        }
    }
}

/// With no early exit, so that the loop is vectorised.
#[inline(always)]
fn are_all_set(flags: &[bool]) -> bool {
    flags.iter().fold(true, |all, &flag| all & flag)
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

    #[inline(always)]
    fn row(&mut self, word: usize) -> &mut [u32] {
        if self.threads.len() < (word + 1) * self.warps {
            self.threads.resize((word + 1) * self.warps, 0);
        }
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
        let mut missing = None;
        for warp in mask.span() {
            let unwritten = mask.warp(warp) & !row[warp];
            if unwritten != 0 {
                missing.get_or_insert(warp * WARP + unwritten.trailing_zeros() as usize);
                row[warp] |= if writes { unwritten } else { 0 };
            }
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
