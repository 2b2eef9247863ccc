//! Can the shared accesses between two barriers be proved not to race, from their formulas alone?
//!
//! Mostly they can: `part[t]` meets `part[t]` only in the same thread, and never meets
//! `part[t + stride]` while `t < stride`. Such accesses are only logged, and the next barrier drops
//! the log. At the first one that has no proof, the log is replayed into the shadow's marks, which
//! then serve until the barrier. So the log itself never reports anything. From the first index
//! with no formula on, the proof is that of [`Owners`].

use std::ops::Range;

use tgc_diagnostics::Usage;

use super::Checker;
use super::mark::Mark;
use super::owners::Owners;
use crate::lanes::{Form, Mask, Registers, WARP};
use crate::observer::Touch;

/// Each access is compared with all before it, so a longer log would cost more than marks.
const MOST_ENTRIES: usize = 16;

#[derive(Default)]
pub(super) struct Log {
    entries: Vec<Entry>,
    /// The accesses after the entries, each with its address and its part of the owners' uses.
    listed: Vec<(Usage, u32, Range<usize>)>,
    owners: Owners,
    /// Those of the block's geometry.
    sizes: [i32; 3],
    /// Whether marks have taken over.
    is_closed: bool,
}

struct Entry {
    reach: Reach,
    address: u32,
    mask: Mask,
}

/// The words that an access uses: `start`, plus `steps` times a thread's coordinates.
#[derive(Clone, Copy)]
struct Reach {
    usage: Usage,
    start: i64,
    steps: [i64; 3],
    /// No active thread's word is outside these.
    low: i64,
    high: i64,
    only_lane: Option<u16>,
}

impl Log {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.entries.clear();
        self.listed.clear();
        self.is_closed = false;
    }

    /// Logs the access if it provably races with nothing since the barrier.
    #[inline(never)]
    pub fn admit(&mut self, touch: &Touch, registers: &mut Registers) -> bool {
        if self.is_closed {
            return false;
        }
        let Some(reach) = Reach::of(touch, registers).filter(|_| self.listed.is_empty()) else {
            return self.admit_by_owners(touch, registers);
        };
        if self.entries.len() == MOST_ENTRIES {
            return false;
        }
        let sizes = registers.geometry.sizes;
        let is_injective = reach.is_injective(sizes);
        if reach.usage == Usage::Write && !is_injective && reach.only_lane.is_none() {
            return false;
        }
        let is_safe = |entry: &Entry| reach.may_follow(&entry.reach, is_injective);
        if !self.entries.iter().all(is_safe) {
            return false;
        }
        self.sizes = sizes;
        self.entries.push(Entry {
            reach,
            address: touch.address,
            mask: touch.mask.clone(),
        });
        true
    }

    #[inline(never)]
    fn admit_by_owners(&mut self, touch: &Touch, registers: &mut Registers) -> bool {
        if self.listed.is_empty() && !self.start_owners(touch.buffer.len(), registers) {
            return false;
        }
        let (origin, shift) = (touch.origin, touch.words - 1);
        let (indices, _) = registers.all_lanes::<i32>(touch.index);
        let word_of = |lane: usize| (origin.wrapping_add(indices[lane]) as usize) << shift;
        let uses = match touch.usage {
            // A constant usage makes a loop with no branch.
            Usage::Read => self.owners.claim(Usage::Read, touch.mask, word_of),
            Usage::Write => self.owners.claim(Usage::Write, touch.mask, word_of),
            Usage::Atomic => None,
        };
        uses.map(|uses| self.listed.push((touch.usage, touch.address, uses)))
            .is_some()
    }

    fn start_owners(&mut self, words: usize, registers: &Registers) -> bool {
        let [x, y, z] = &registers.geometry.coordinates;
        self.owners.start(words)
            && self.entries.iter().all(|Entry { reach, mask, .. }| {
                let word_of = |lane: usize| {
                    let term = |axis: usize, along: &[[i32; WARP]]| {
                        reach.steps[axis] * i64::from(along[lane / WARP][lane % WARP])
                    };
                    (reach.start + term(0, x) + term(1, y) + term(2, z)) as usize
                };
                self.owners.claim(reach.usage, mask, word_of).is_some()
            })
    }
}

impl Reach {
    /// `None` if the index has no formula.
    #[inline(always)]
    fn of(touch: &Touch, registers: &Registers) -> Option<Self> {
        let index = registers.summary(touch.index);
        let only_lane = (touch.mask.count() == 1).then(|| touch.mask.extent().start);
        let words = i64::from(touch.words);
        let word = |index: i32| (i64::from(touch.origin) + i64::from(index)) * words;
        let (start, low, high) = match index.form {
            Form::Uniform => (index.start(), index.start(), index.start()),
            Form::Affine => {
                let interval = index.interval_of(touch.mask, &registers.geometry);
                (index.start(), interval.low, interval.high)
            }
            _ => {
                let index = registers.integer(touch.index, only_lane?);
                (index, index, index)
            }
        };
        let scale = if index.form == Form::Affine { words } else { 0 };
        let step = |axis: usize| i64::from(index.steps[axis]) * scale;
        Some(Self {
            usage: touch.usage,
            start: word(start),
            steps: [step(0), step(1), step(2)],
            low: word(low),
            high: word(high),
            only_lane: only_lane.map(|lane| lane as u16),
        })
    }

    /// Whether no two threads share a word: each axis steps further than all finer ones reach.
    #[inline(always)]
    fn is_injective(&self, sizes: [i32; 3]) -> bool {
        if sizes[1] == 1 {
            return self.steps[0] != 0;
        }
        let step = |axis: usize| self.steps[axis].abs();
        (0..3).all(|axis| {
            let finer = (0..3).filter(|&other| other != axis && step(other) <= step(axis));
            let reach: i64 = finer
                .map(|other| step(other) * i64::from(sizes[other] - 1))
                .sum();
            sizes[axis] == 1 || step(axis) > reach
        })
    }

    #[inline(always)]
    fn may_follow(&self, earlier: &Self, is_injective: bool) -> bool {
        let is_alike = self.usage == earlier.usage;
        if (is_alike && self.usage != Usage::Write)
            || self.high < earlier.low
            || earlier.high < self.low
        {
            return true;
        }
        let meets_only_itself = (self.only_lane.is_some() && self.only_lane == earlier.only_lane)
            || (is_injective && self.start == earlier.start && self.steps == earlier.steps);
        // The mark of a second write depends on the values, which a replay would not have.
        (meets_only_itself && !is_alike) || self.interleaves_with(earlier)
    }

    /// Whether the two pass between each other, as `2 * t` and `2 * t + 1` do.
    #[inline(always)]
    fn interleaves_with(&self, other: &Self) -> bool {
        let (gap, [x, y, z]) = (self.start - other.start, self.steps);
        if gap == 0 || self.steps != other.steps {
            return false;
        }
        // Powers of two need no division.
        gap.trailing_zeros() < (x | y | z).trailing_zeros()
            || gap % common_divisor(common_divisor(x, y), z).max(1) != 0
    }
}

fn common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 {
        a.abs()
    } else {
        common_divisor(b, a % b)
    }
}

impl Checker<'_> {
    /// Turns the log into marks, and leaves the accesses before the next barrier to those.
    #[inline(always)]
    pub(super) fn close_log(&mut self) {
        self.log.is_closed = true;
        if !self.log.entries.is_empty() {
            let mut entries = std::mem::take(&mut self.log.entries);
            entries.drain(..).for_each(|entry| self.replay(&entry));
            self.log.entries = entries;
        }
        if !self.log.listed.is_empty() {
            self.replay_listed();
        }
    }

    #[inline(never)]
    fn replay_listed(&mut self) {
        for (usage, address, uses) in self.log.listed.drain(..) {
            if !self.shared.open(usage, &self.clock, &mut self.pool) {
                continue;
            }
            let access = Mark::new(self.clock.now, self.reports.site(address));
            for &(lane, word) in &self.log.owners.uses[uses] {
                self.shared.visit(
                    (word.into(), usage, access.of_lane(lane.into())),
                    (&self.clock, &mut self.pool),
                    |_| false,
                    |_| debug_assert!(false, "logged accesses do not race"),
                );
            }
        }
    }

    #[inline(never)]
    fn replay(&mut self, entry: &Entry) {
        let (Entry { reach, mask, .. }, [width, height, _]) = (entry, self.log.sizes);
        if !self.shared.open(reach.usage, &self.clock, &mut self.pool) {
            return;
        }
        let access = Mark::new(self.clock.now, self.reports.site(entry.address));
        let (width, height) = (width as usize, height as usize);
        let word_of = |lane: usize| {
            let place = [lane % width, lane / width % height, lane / width / height];
            let terms = reach.steps.iter().zip(place);
            terms.fold(reach.start, |sum, (step, at)| sum + step * at as i64) as usize
        };
        let left = match self.shared.quick(reach.usage, &self.clock) {
            Some(mut quick) => {
                let extent = mask.extent();
                for row in extent.start / width..extent.end.div_ceil(width) {
                    let lanes = extent.start.max(row * width)..extent.end.min((row + 1) * width);
                    let (first, step) = (word_of(lanes.start), reach.steps[0] as isize);
                    if step == 1 && mask.is_dense() {
                        quick.run(first, lanes, access, |_| false);
                        continue;
                    }
                    for (offset, lane) in lanes.enumerate() {
                        if mask.contains(lane) {
                            let word = first.wrapping_add_signed(step * offset as isize);
                            quick.one(word, access.of_lane(lane), |_| false);
                        }
                    }
                }
                quick.left(mask)
            }
            None => Some(mask.clone()),
        };
        for lane in left.iter().flat_map(Mask::lanes) {
            self.shared.visit(
                (word_of(lane), reach.usage, access.of_lane(lane)),
                (&self.clock, &mut self.pool),
                |_| false,
                |_| debug_assert!(false, "logged accesses do not race"),
            );
        }
    }
}
