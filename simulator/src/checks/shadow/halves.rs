//! A global array that is used in words and also in pairs of words, as through `.view(int32)`.
//!
//! As a rule a 64-bit access makes one mark. Once the array has met a narrower access, it makes one
//! for each half.

use super::chunks::Marks;
use super::{Collision, Marker, Shadow};
use crate::lanes::Registers;
use crate::observer::Touch;

const WORD: u32 = 1;
const PAIR: u32 = 2;

impl Shadow {
    /// As [`Self::check`], for accesses whose sizes may differ.
    #[inline(always)]
    pub fn check_any_size(
        &mut self,
        touch: &Touch,
        registers: &mut Registers,
        marker: &mut Marker,
    ) -> Vec<Collision> {
        if self.sizes != touch.words {
            self.admit_size(touch, marker);
        }
        let mut collisions = self.check(touch, 0, registers, marker);
        if self.sizes == WORD | PAIR && touch.words == PAIR {
            collisions.extend(self.check(touch, 1, registers, marker));
        }
        collisions
    }

    #[inline(never)]
    fn admit_size(&mut self, touch: &Touch, marker: &mut Marker) {
        let (sizes, words) = (self.sizes, touch.buffer.len());
        if touch.words == WORD && (sizes == PAIR || self.elements < words) {
            *self = self.in_halves(words, marker);
        }
        self.sizes = sizes | touch.words;
    }

    /// A shadow with a cell for each word, in which both halves of a pair have the pair's marks.
    #[cold]
    fn in_halves(&self, words: usize, Marker { clock, pool, .. }: &mut Marker) -> Self {
        let (mut halves, horizon) = (Self::new(words, self.is_shared), self.horizon(clock));
        let cells_per_pair = if self.elements < words { 1 } else { 2 };
        for (old, new) in self.planes.iter().zip(&mut halves.planes) {
            let Some(marks) = old.marks(horizon) else {
                continue;
            };
            new.first = pool.take(Marks::words(words), false);
            new.second = old.second.as_ref().and_then(|_| pool.take(words, true));
            new.newest = old.newest;
            let Some(copies) = new.marks(horizon) else {
                continue;
            };
            for word in 0..words {
                let cell = word / 2 * cells_per_pair;
                if marks.get(cell).time() < horizon {
                    continue;
                }
                copies.set(word, marks.get(cell), clock.now);
                if let (Some(from), Some(to)) = (&old.second, &new.second) {
                    to.cells::<i32>()[word].set(from.cells::<i32>()[cell].get());
                }
            }
        }
        halves
    }
}
