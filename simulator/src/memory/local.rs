//! Local memory: each thread's own arrays, stored by word and then by thread.
//!
//! Threads mostly use the same index at the same time, and then touch one contiguous row.

use super::{Buffer, SyncCell};

#[derive(Clone)]
pub(crate) struct LocalMemory {
    buffer: Buffer,
    lanes: usize,
    /// The words of each thread that this block has had a use for.
    words: usize,
}

impl LocalMemory {
    pub fn new(lanes: usize) -> Self {
        Self {
            buffer: Buffer::empty(),
            lanes,
            words: 0,
        }
    }

    /// Makes every word 0 again, so that no block sees what another left.
    pub fn clear(&mut self) {
        self.buffer.words()[..self.words * self.lanes].fill(0);
        self.words = 0;
    }

    /// Makes room for this many words in each thread; `None` if the system has none.
    pub fn reserve(&mut self, words: usize) -> Option<()> {
        if words * self.lanes > self.buffer.len() {
            let mut larger = Buffer::zeroed(words.next_power_of_two() * self.lanes)?;
            larger.words()[..self.buffer.len()].copy_from_slice(self.buffer.words());
            self.buffer = larger;
        }
        self.words = self.words.max(words);
        Some(())
    }

    pub fn bytes(&self) -> usize {
        4 * self.buffer.len()
    }

    /// Word `address` of thread `lane` is at `address * lanes + lane`.
    #[inline(always)]
    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    #[inline(always)]
    pub fn word(&self, address: usize, lane: usize) -> &SyncCell<i32> {
        &self.buffer.cells()[address * self.lanes + lane]
    }

    /// A run of one thread's words; `None` if they are not all there.
    pub fn copy(&self, first: usize, count: usize, lane: usize) -> Option<Vec<u32>> {
        let end = first.checked_add(count)?;
        let word = |address| self.word(address, lane).get() as u32;
        (end <= self.words && lane < self.lanes).then(|| (first..end).map(word).collect())
    }
}
