//! Can the shared accesses between two barriers be proved not to race, from their formulas alone?
//!
//! Mostly they can: `part[t]` meets `part[t]` only in the same thread, and never meets
//! `part[t + stride]` while `t < stride`. Such accesses are only logged, and the next barrier drops
//! the log. At the first one that has no proof, the log is replayed into the shadow's marks, which
//! then serve until the barrier. So the log itself never reports anything. From the first index
//! that no formula fits, the proof is that of [`Owners`].

use std::ops::Range;

use tgc_diagnostics::Usage;

use super::owners::Owners;
use super::reach::Reach;
use crate::checks::shadow::{Marker, Quick, Shadow};
use crate::lanes::{Geometry, Mask, Registers, WARP};
use crate::observer::Touch;

/// Each access is compared with all before it, so a longer log would cost more than marks.
const MOST_ENTRIES: usize = 16;

#[derive(Default)]
pub(super) struct AffineProof {
    /// The first `logged` count. The rest are kept, so that an entry is filled in where it lies.
    entries: [Entry; MOST_ENTRIES],
    logged: usize,
    /// The accesses after the entries, each with its address and its part of the owners' uses.
    listed: Vec<(Usage, u32, Range<usize>)>,
    owners: Owners,
    /// That of the block which made the entries.
    geometry: Geometry,
    /// Whether the formula of an entry was fitted to its lanes.
    has_fitted: bool,
    /// Whether marks have taken over.
    is_closed: bool,
}

struct Entry {
    reach: Reach,
    address: u32,
    mask: Mask,
}

impl Default for Entry {
    fn default() -> Self {
        Self {
            reach: Reach::NOTHING,
            address: 0,
            mask: Mask::default(),
        }
    }
}

impl AffineProof {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.listed.clear();
        (self.logged, self.has_fitted, self.is_closed) = (0, false, false);
    }

    /// Logs the access if it provably races with nothing since the barrier.
    #[inline(never)]
    pub fn admit(&mut self, touch: &Touch, registers: &mut Registers) -> bool {
        if self.is_closed {
            return false;
        }
        let Some(reach) = Reach::of(touch, registers).filter(|_| self.listed.is_empty()) else {
            return self.admit_by_lanes(touch, registers);
        };
        // Fitted formulas are a short cut for the owners, who may yet prove what those cannot.
        self.admit_formula(reach, touch, &registers.geometry)
            || (self.has_fitted && self.admit_by_owners(touch, registers))
    }

    #[inline(never)]
    fn admit_by_lanes(&mut self, touch: &Touch, registers: &mut Registers) -> bool {
        if self.listed.is_empty()
            && let Some(reach) = Reach::fit(touch, registers)
            && self.admit_formula(reach, touch, &registers.geometry)
        {
            self.has_fitted = true;
            return true;
        }
        self.admit_by_owners(touch, registers)
    }

    #[inline(always)]
    fn admit_formula(&mut self, reach: Reach, touch: &Touch, geometry: &Geometry) -> bool {
        let (earlier, [entry, ..]) = self.entries.split_at_mut(self.logged) else {
            return false;
        };
        entry.reach = reach;
        let reach = &entry.reach;
        let is_injective = reach.is_injective(geometry.sizes);
        if reach.usage == Usage::Write && !is_injective && reach.only_lane.is_none() {
            return false;
        }
        for other in &*earlier {
            if !reach.may_follow(&other.reach, is_injective)
                && !reach.misses(&other.reach, [touch.mask, &other.mask], geometry)
            {
                return false;
            }
        }
        entry.address = touch.address;
        entry.mask.clone_from(touch.mask);
        self.logged += 1;
        if self.geometry.sizes != geometry.sizes {
            self.adopt(geometry);
        }
        true
    }

    #[cold]
    fn adopt(&mut self, geometry: &Geometry) {
        self.geometry = geometry.clone();
    }

    #[inline(never)]
    fn admit_by_owners(&mut self, touch: &Touch, registers: &mut Registers) -> bool {
        if self.listed.is_empty() && !self.start_owners(touch.buffer.len()) {
            return false;
        }
        let (origin, shift) = (touch.origin, touch.words - 1);
        let (indices, _) = registers.all_lanes::<i32>(touch.index);
        let words_of = |warp: usize| {
            let mut words = [0; WARP];
            for (word, &index) in words.iter_mut().zip(&indices[warp * WARP..][..WARP]) {
                *word = (origin.wrapping_add(index) as u16) << shift;
            }
            words
        };
        let uses = match touch.usage {
            // A constant usage makes a loop with no branch.
            Usage::Read => self.owners.claim(Usage::Read, touch.mask, words_of),
            Usage::Write => self.owners.claim(Usage::Write, touch.mask, words_of),
            Usage::Atomic => None,
        };
        uses.map(|uses| self.listed.push((touch.usage, touch.address, uses)))
            .is_some()
    }

    fn start_owners(&mut self, words: usize) -> bool {
        self.owners.start(words)
            && self.entries[..self.logged]
                .iter()
                .all(|Entry { reach, mask, .. }| {
                    let word_of = |lane: usize| reach.word_of(lane, &self.geometry) as u16;
                    let words_of = |warp| std::array::from_fn(|lane| word_of(warp * WARP + lane));
                    self.owners.claim(reach.usage, mask, words_of).is_some()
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
        for entry in &self.entries[..std::mem::take(&mut self.logged)] {
            entry.replay(&self.geometry, shadow, marker);
        }
        for (usage, address, uses) in self.listed.drain(..) {
            if let Some(access) = shadow.open(usage, address, marker) {
                for warp_use in &self.owners.uses[uses] {
                    warp_use.for_each(|lane, word| {
                        shadow.note((word, usage, access.of_lane(lane)), marker)
                    });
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
