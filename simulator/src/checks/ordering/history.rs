//! For each word of memory, the earlier accesses that a later one could still race with.
//!
//! An access is dropped once newer ones stand for it: whatever races with it races with them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tgc_diagnostics::Usage;

use super::knowledge::Knowledge;
use crate::lanes::WARP;

const PAGE: usize = 64;
/// How many [`Accesses`] of one usage a word keeps. That is a whole block's, twice over.
const MOST_KEPT: usize = 64;

/// Some lanes of one warp use one word, in one dispatch.
#[derive(Clone, Copy)]
pub(super) struct Accesses {
    pub time: u32,
    pub block: u32,
    pub warp: u8,
    pub lanes: u32,
    pub address: u32,
    pub usage: Usage,
    /// For stores, the bits, and else 0.
    pub stored: u32,
    /// The bits of a store that is ordered after these.
    pub overwritten: Option<u32>,
}

impl Accesses {
    /// Those among `lanes` that pass a test, which gets their numbers in the block.
    #[inline]
    pub fn select(&self, lanes: u32, keep: impl Fn(usize) -> bool) -> u32 {
        let kept = threads_of(self.warp.into(), lanes).filter(|&lane| keep(lane));
        kept.fold(0, |bits, lane| bits | 1 << (lane % WARP))
    }

    /// The number in the block of the first of some of its lanes.
    pub fn first(&self, lanes: u32) -> usize {
        usize::from(self.warp) * WARP + lanes.trailing_zeros() as usize
    }

    /// Reads, atomics, or stores of one value: such a pair never races.
    fn is_like(&self, other: &Self) -> bool {
        (self.usage, self.stored) == (other.usage, other.stored)
    }

    fn is_with(&self, other: &Self) -> bool {
        let dispatch = |it: &Self| (it.time, it.warp, it.address, it.overwritten);
        self.is_like(other) && dispatch(self) == dispatch(other)
    }
}

/// The numbers in the block of some lanes of a warp.
pub(super) fn threads_of(warp: usize, lanes: u32) -> impl Iterator<Item = usize> + Clone {
    crate::lanes::lanes_of(lanes).map(move |lane| warp * WARP + lane)
}

type Word = SmallVec<[Accesses; 1]>;

#[derive(Default)]
pub(super) struct History {
    pages: FxHashMap<u64, Box<[Word]>>,
    pub bytes: usize,
}

impl History {
    pub fn clear(&mut self) {
        self.pages.clear();
        self.bytes = 0;
    }

    /// Notes one lane's access, and gives `race` the accesses that it races with, and their lanes.
    /// An atomic that `observes` comes after all earlier atomics on its word, with no fence.
    #[inline]
    pub fn visit(
        &mut self,
        word: u64,
        (access, observes): (Accesses, bool),
        knowledge: &Knowledge,
        mut race: impl FnMut(&Accesses, u32),
    ) {
        let page = self.pages.entry(word / PAGE as u64).or_insert_with(|| {
            self.bytes += PAGE * size_of::<Word>();
            std::iter::repeat_with(Word::new).take(PAGE).collect()
        });
        let (kept, lane) = (&mut page[word as usize % PAGE], access.first(access.lanes));
        let mut has_dropped = false;
        for earlier in kept.iter_mut() {
            if earlier.is_like(&access) {
                earlier.lanes &= match observes {
                    true => 0,
                    false => !knowledge.plainly_ordered(earlier, lane),
                };
            } else if let lanes @ 1.. = knowledge.unordered(earlier, lane) {
                race(earlier, lanes);
            } else if access.usage == Usage::Write {
                // One store cannot stand for it, as another of the same value would race with it alone.
                if *earlier.overwritten.get_or_insert(access.stored) != access.stored {
                    earlier.lanes = 0;
                }
            }
            has_dropped |= earlier.lanes == 0;
        }
        if has_dropped {
            kept.retain(|earlier| earlier.lanes != 0);
        }
        let room = kept.capacity();
        match kept.last_mut() {
            Some(last) if last.is_with(&access) => last.lanes |= access.lanes,
            _ => add(kept, access),
        }
        self.bytes += (kept.capacity() - room) * size_of::<Accesses>();
    }
}

/// Where there are too many, the oldest and the newest stay.
#[inline]
fn add(kept: &mut Word, access: Accesses) {
    if kept.len() >= MOST_KEPT {
        let mut alike = (0..kept.len()).filter(|&index| kept[index].usage == access.usage);
        if let Some(middle) = alike.nth(MOST_KEPT / 2)
            && alike.count() + 1 >= MOST_KEPT / 2
        {
            kept.remove(middle);
        }
    }
    kept.push(access);
}
