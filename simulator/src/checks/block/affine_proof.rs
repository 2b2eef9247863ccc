//! Can the shared accesses between two barriers be proved not to race, from their formulas alone?
//!
//! Mostly they can: `part[t]` meets `part[t]` only in the same thread, and never meets
//! `part[t + stride]` while `t < stride`. Such accesses are only logged, and the next barrier drops
//! the log. At the first one that has no proof, the log is replayed into the shadow's marks, which
//! then serve until the barrier. So the log itself never reports anything. From the first index
//! with no formula on, the proof is that of [`Owners`].

use std::ops::Range;

use tgc_diagnostics::Usage;

use super::owners::Owners;
use crate::checks::shadow::{Marker, Quick, Shadow};
use crate::lanes::{Form, Geometry, Mask, Registers, WARP};
use crate::observer::Touch;

/// Each access is compared with all before it, so a longer log would cost more than marks.
const MOST_ENTRIES: usize = 16;

#[derive(Default)]
pub(super) struct AffineProof {
    entries: Vec<Entry>,
    /// The accesses after the entries, each with its address and its part of the owners' uses.
    listed: Vec<(Usage, u32, Range<usize>)>,
    owners: Owners,
    /// That of the block which made the entries.
    geometry: Geometry,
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

impl AffineProof {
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
        if self.geometry.sizes != sizes {
            self.geometry = registers.geometry.clone();
        }
        self.entries.push(Entry {
            reach,
            address: touch.address,
            mask: touch.mask.clone(),
        });
        true
    }

    #[inline(never)]
    fn admit_by_owners(&mut self, touch: &Touch, registers: &mut Registers) -> bool {
        if self.listed.is_empty() && !self.start_owners(touch.buffer.len()) {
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

    fn start_owners(&mut self, words: usize) -> bool {
        self.owners.start(words)
            && self.entries.iter().all(|Entry { reach, mask, .. }| {
                let word_of = |lane: usize| reach.word_of(lane, &self.geometry);
                self.owners.claim(reach.usage, mask, word_of).is_some()
            })
    }

    /// Turns the log into marks, and leaves the accesses before the next barrier to those.
    #[inline(always)]
    pub fn give_up(&mut self, shadow: &mut Shadow, marker: &mut Marker) {
        if !std::mem::replace(&mut self.is_closed, true) {
            self.replay(shadow, marker);
        }
    }

    #[inline(never)]
    fn replay(&mut self, shadow: &mut Shadow, marker: &mut Marker) {
        for entry in self.entries.drain(..) {
            entry.replay(&self.geometry, shadow, marker);
        }
        for (usage, address, uses) in self.listed.drain(..) {
            if let Some(access) = shadow.open(usage, address, marker) {
                for &(lane, word) in &self.owners.uses[uses] {
                    shadow.note((word.into(), usage, access.of_lane(lane.into())), marker);
                }
            }
        }
    }
}

impl Entry {
    fn replay(&self, geometry: &Geometry, shadow: &mut Shadow, marker: &mut Marker) {
        let Self { reach, mask, .. } = self;
        let Some(access) = shadow.open(reach.usage, self.address, marker) else {
            return;
        };
        let word_of = |lane: usize| reach.word_of(lane, geometry);
        let left = match Quick::new(shadow, reach.usage, &marker.clock) {
            Some(mut quick) if reach.steps[0] == 1 && mask.is_dense() => {
                let (extent, width) = (mask.extent(), geometry.sizes[0] as usize);
                for row in extent.start / width..extent.end.div_ceil(width) {
                    let lanes = extent.start.max(row * width)..extent.end.min((row + 1) * width);
                    quick.run(word_of(lanes.start), lanes, access, |_| false);
                }
                quick.left(mask)
            }
            Some(mut quick) => {
                mask.for_each(|warp, lane| {
                    let lane = warp * WARP + lane;
                    quick.one(word_of(lane), access.of_lane(lane), |_| false);
                });
                quick.left(mask)
            }
            None => Some(mask.clone()),
        };
        for lane in left.iter().flat_map(Mask::lanes) {
            shadow.note((word_of(lane), reach.usage, access.of_lane(lane)), marker);
        }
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

    #[inline(always)]
    fn word_of(&self, lane: usize, geometry: &Geometry) -> usize {
        let term = |axis: usize| {
            self.steps[axis] * i64::from(geometry.coordinates[axis][lane / WARP][lane % WARP])
        };
        (self.start + term(0) + term(1) + term(2)) as usize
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
