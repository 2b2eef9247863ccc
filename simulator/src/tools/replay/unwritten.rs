//! Which words has nothing written yet? The checker knows too, but its state cannot be copied, and
//! a checkpoint shares most of this with the one before.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use tgc_assembler::Space;
use tgc_diagnostics::Usage;

use super::{MemoryAccess, Moment};
use crate::lanes::Mask;

const PAGE_BITS: u64 = 1 << 14;

/// A launch, or `None` for the host code, and a block.
type Turn = (Option<u64>, u32);

#[derive(Clone, Default)]
pub(super) struct Unwritten {
    global: Bits,
    turn: Option<Turn>,
    running: OwnWords,
    /// Of the host thread during a launch, and of the blocks at a grid barrier.
    waiting: BTreeMap<Turn, Rc<OwnWords>>,
}

#[derive(Clone, Default)]
struct OwnWords {
    shared: Bits,
    local: Bits,
}

impl Unwritten {
    /// Says whose instruction is next.
    pub fn enter(&mut self, turn: Turn, shared_words: u64) {
        if self.turn == Some(turn) {
            return;
        }
        let words = Rc::new(std::mem::take(&mut self.running));
        self.waiting
            .extend(self.turn.replace(turn).map(|left| (left, words)));
        match self.waiting.remove(&turn) {
            Some(words) => self.running = Rc::unwrap_or_clone(words),
            None => self.running.shared.fill(0..shared_words, true),
        }
    }

    pub fn finish_block(&mut self) {
        self.turn = None;
    }

    pub fn has_any(&self, space: Space) -> bool {
        let bits = match space {
            Space::Global => &self.global,
            Space::Shared => &self.running.shared,
            Space::Local => &self.running.local,
        };
        !bits.0.is_empty()
    }

    pub fn note(&mut self, access: &MemoryAccess) {
        let Ok(first) = u64::try_from(access.address) else {
            return;
        };
        let words = first..first + access.words as u64;
        match access.space {
            _ if access.usage == Usage::Read => {}
            Space::Global => self.global.fill(words, false),
            Space::Shared => self.running.shared.fill(words, false),
            Space::Local => (self.running.local).fill(of_thread(words, access.thread), false),
        }
    }

    pub fn start_local_array(&mut self, words: Range<u64>, mask: &Mask) {
        for lane in mask.lanes() {
            (self.running.local).fill(of_thread(words.clone(), lane as u32), true);
        }
    }

    pub fn fill_global(&mut self, (start, words): (i32, usize), is_unwritten: bool) {
        let start = u64::from(start as u32);
        self.global.fill(start..start + words as u64, is_unwritten);
    }

    /// A copy lacks what its original lacks. A value that is spread or converted counts as written.
    pub fn copy_global(&mut self, to: (i32, usize), from: (i32, usize)) {
        self.move_global(to, from, |offset| offset);
    }

    /// The same, for a copy of this shape whose axes are in the opposite order.
    pub fn transpose_global(&mut self, to: (i32, usize), from: (i32, usize), shape: &[u64]) {
        let words = to.1 as u64 / shape.iter().product::<u64>().max(1);
        self.move_global(to, from, |offset| {
            let reverse = |(rest, source), size: &u64| (rest / size, source * size + rest % size);
            shape.iter().rfold((offset / words, 0), reverse).1 * words
        });
    }

    fn move_global(&mut self, to: (i32, usize), from: (i32, usize), origin: impl Fn(u64) -> u64) {
        let before = self.global.clone();
        self.fill_global(to, false);
        if to.1 == from.1 && !before.0.is_empty() {
            let [source, target] = [from.0, to.0].map(|start| u64::from(start as u32));
            for offset in
                (0..to.1 as u64).filter(|&offset| before.contains(source + origin(offset)))
            {
                self.global.fill(target + offset..target + offset + 1, true);
            }
        }
    }
}

/// Each thread's local words follow those of the thread before.
fn of_thread(words: Range<u64>, thread: u32) -> Range<u64> {
    let start = u64::from(thread) << u32::BITS;
    start + words.start..start + words.end
}

impl Moment<'_> {
    /// Whether a word has no value yet. Only local memory depends on the thread.
    #[doc(hidden)]
    pub fn is_unwritten(&self, space: Space, word: u32, thread: u32) -> bool {
        let (unwritten, word) = (self.unwritten, u64::from(word));
        let is_host = (self.block.zip(self.host)).is_some_and(|(it, host)| std::ptr::eq(it, host));
        let own = match unwritten.waiting.get(&(None, 0)) {
            Some(host) if is_host => host,
            _ => &unwritten.running,
        };
        match space {
            Space::Global => unwritten.global.contains(word),
            Space::Shared => own.shared.contains(word),
            Space::Local => own.local.contains(of_thread(word..word, thread).start),
        }
    }
}

/// A sparse set of numbers, in pages that are copied when they change. No page is empty.
#[derive(Clone, Default)]
struct Bits(BTreeMap<u64, Rc<Page>>);

#[derive(Clone, Default)]
struct Page {
    /// As many as its highest member has needed.
    words: Vec<u64>,
    members: u32,
}

impl Bits {
    fn contains(&self, number: u64) -> bool {
        let page = self.0.get(&(number / PAGE_BITS));
        let word = page.and_then(|page| page.words.get((number % PAGE_BITS / 64) as usize));
        word.is_some_and(|word| word >> (number % 64) & 1 == 1)
    }

    fn fill(&mut self, numbers: Range<u64>, is_member: bool) {
        for key in numbers.start / PAGE_BITS..numbers.end.div_ceil(PAGE_BITS) {
            if is_member {
                self.0.entry(key).or_default();
            }
            if let Some(page) = self.0.get_mut(&key).map(Rc::make_mut) {
                let within = |number: u64| number.saturating_sub(key * PAGE_BITS).min(PAGE_BITS);
                page.fill(within(numbers.start)..within(numbers.end), is_member);
                if page.members == 0 {
                    self.0.remove(&key);
                }
            }
        }
    }
}

impl Page {
    fn fill(&mut self, Range { mut start, end }: Range<u64>, is_member: bool) {
        self.words
            .resize(self.words.len().max(end.div_ceil(64) as usize), 0);
        while start < end {
            let count = (end - start).min(64 - start % 64);
            let mask = u64::MAX >> (64 - count) << (start % 64);
            let word = &mut self.words[(start / 64) as usize];
            self.members -= word.count_ones();
            *word = if is_member {
                *word | mask
            } else {
                *word & !mask
            };
            self.members += word.count_ones();
            start += count;
        }
    }
}
