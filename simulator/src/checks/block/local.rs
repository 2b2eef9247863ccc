//! Which words of its local arrays has each thread written? No other thread can race on them.

use std::ops::Range;

use tgc_assembler::ArrayId;

use crate::decode::{Access, AccessKind};
use crate::lanes::{Mask, Registers, WARP};

/// For each word of local memory, the threads that have written it.
#[derive(Default)]
pub(crate) struct LocalWritten {
    warps: usize,
    /// By word, then by warp.
    threads: Vec<u32>,
    /// The arrays that have started, the latest last, each with its address.
    pub arrays: Vec<(u32, ArrayId)>,
}

impl LocalWritten {
    pub fn reset(&mut self, lanes: usize) {
        self.warps = lanes.div_ceil(WARP);
        self.threads.fill(0);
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

    /// Notes the writes, and gives the first thread that reads an unwritten word, with that word.
    #[inline(always)]
    pub fn check(
        &mut self,
        access: &Access,
        mask: &Mask,
        registers: &Registers,
    ) -> Option<(usize, i32)> {
        if access.element.words() == 1 && access.is_uniform(registers) {
            let [base, index] = [access.base, access.index].map(|it| registers.summary(it).start());
            let row = self.row((base + index) as usize);
            if let AccessKind::Store(_) = access.kind {
                mask.span().for_each(|warp| row[warp] |= mask.warp(warp));
                return None;
            }
            if mask.span().all(|warp| mask.warp(warp) & !row[warp] == 0) {
                return None;
            }
        }
        self.check_closely(access, mask, registers)
    }

    /// The general path.
    #[inline(never)]
    fn check_closely(
        &mut self,
        access: &Access,
        mask: &Mask,
        registers: &Registers,
    ) -> Option<(usize, i32)> {
        let reads = !matches!(access.kind, AccessKind::Store(_));
        let writes = !matches!(access.kind, AccessKind::Load(_));
        let word = |lane: usize| access.word_address(registers, lane) as usize;
        let mut missing = None;
        for half in 0..access.element.words() as usize {
            if access.is_uniform(registers) {
                missing = missing.or(self.visit_row(word(0) + half, mask, writes));
            } else {
                missing = mask.lanes().fold(missing, |missing, lane| {
                    missing.or(self.visit(word(lane) + half, lane, writes))
                });
            }
        }
        missing
            .filter(|_| reads)
            .map(|lane| (lane, word(lane) as i32))
    }

    /// Gives the first thread of `mask` that had not written the word, and may note that all have.
    fn visit_row(&mut self, word: usize, mask: &Mask, writes: bool) -> Option<usize> {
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
