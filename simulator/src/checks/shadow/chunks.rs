//! How can one mark stand for many? Mostly consecutive threads use consecutive elements.
//!
//! So each aligned chunk of elements has a head, which is one of these:
//!
//! | The head is | The chunk's marks are |
//! | --- | --- |
//! | too old to matter | all too old |
//! | a mark | that mark for the first element, and the same by the next thread for each next one |
//! | flagged as expanded | stored one by one, and none is newer than the head |
//!
//! Where no chunk is expanded, the system never has to supply the pages of the single marks.

use std::cell::Cell;

use super::mark::Mark;
use crate::memory::PlainBuffer;

pub(super) const CHUNK: usize = 16;

/// The marks of one kind of access to one array.
#[derive(Clone, Copy)]
pub(super) struct Marks<'a> {
    pub heads: &'a [Cell<i64>],
    singles: &'a [Cell<i64>],
    /// Marks from before this time do not matter.
    horizon: i32,
}

impl<'a> Marks<'a> {
    /// The size of the buffer for an array's marks.
    pub fn words(elements: usize) -> usize {
        2 * elements.div_ceil(CHUNK) * (1 + CHUNK)
    }

    #[inline(always)]
    pub fn new(buffer: &'a PlainBuffer, elements: usize, horizon: i32) -> Self {
        let (heads, singles) = buffer.cells().split_at(elements.div_ceil(CHUNK));
        Self {
            heads,
            singles,
            horizon,
        }
    }

    /// The head of an element's chunk, or the empty mark if that is too old.
    #[inline(always)]
    pub fn head(self, element: usize) -> Mark {
        let head = Mark(self.heads[element / CHUNK].get());
        if head.time() < self.horizon {
            Mark(0)
        } else {
            head
        }
    }

    #[inline(always)]
    pub fn get(self, element: usize) -> Mark {
        match self.head(element) {
            head if head.has(Mark::EXPANDED) => Mark(self.singles[element].get()),
            head => head.of_lane(element % CHUNK),
        }
    }

    /// Some marks of one expanded chunk.
    #[inline(always)]
    pub fn singles(self, element: usize, length: usize) -> &'a [Cell<i64>] {
        &self.singles[element..][..length]
    }

    /// Gets an element's chunk ready for single marks of the time `now`.
    #[inline(always)]
    pub fn expand(self, element: usize, now: i32) {
        let head = self.head(element);
        if head.0 != 0 && !head.has(Mark::EXPANDED) {
            let singles = self.singles(element / CHUNK * CHUNK, CHUNK);
            for (lane, single) in singles.iter().enumerate() {
                single.set(head.of_lane(lane).0);
            }
        }
        self.heads[element / CHUNK].set(Mark::new(now, 0).0 | Mark::EXPANDED);
    }

    #[inline(always)]
    pub fn set(self, element: usize, mark: Mark, now: i32) {
        self.expand(element, now);
        self.singles[element].set(mark.0);
    }
}
