//! Does each shared word stay with one thread between two barriers, or else is it only read?
//!
//! This is the second proof of [`super::affine_proof`], for an index that no formula fits, such as
//! `2 * t - t % gap`. It looks at every thread, but one small table does, where marks need several and
//! must name a witness.

use std::hint::select_unpredictable;
use std::ops::Range;

use tgc_diagnostics::Usage;

use crate::lanes::transfer::for_each_lane;
use crate::lanes::{Mask, WARP};

/// From the top, a word's state has the interval's stamp, two flags and a lane.
const STAMP: u32 = 1 << 12;
const WRITTEN: u32 = 1 << 11;
const SEVERAL_READ: u32 = WRITTEN >> 1;

/// Beyond this, marks take over, so that a long loop with no barrier needs no more memory.
const MOST_USES: usize = 1 << 12;

#[derive(Default)]
pub(super) struct Owners {
    states: Vec<u32>,
    /// The state of a word that lane 0 alone has read since the barrier. Lower ones are stale.
    fresh: u32,
    /// Every use since the barrier, in case they have to become marks after all.
    pub uses: Vec<WarpUse>,
}

/// One warp's part of an access.
pub(super) struct WarpUse {
    words: [u16; WARP],
    warp: u32,
    active: u32,
}

impl WarpUse {
    /// Visits each active lane of the block with its word.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, usize)) {
        let first = self.warp as usize * WARP;
        for_each_lane(
            self.active,
            #[inline(always)]
            |lane| visit(first + lane, self.words[lane].into()),
        );
    }
}

impl Owners {
    /// Starts an interval between barriers; false if there are too many words to number.
    pub fn start(&mut self, words: usize) -> bool {
        if words > usize::from(u16::MAX) {
            return false;
        }
        if self.fresh > u32::MAX - 2 * STAMP {
            (self.states, self.fresh) = (Vec::new(), 0);
        }
        self.states.resize(self.states.len().max(words), 0);
        self.fresh += STAMP;
        self.uses.clear();
        true
    }

    /// Notes an access, and gives its part of `uses`. After `None`, the states are of no more use.
    #[inline(always)]
    pub fn claim(
        &mut self,
        usage: Usage,
        mask: &Mask,
        words_of: impl Fn(usize) -> [u16; WARP],
    ) -> Option<Range<usize>> {
        let first = self.uses.len();
        if usage == Usage::Atomic || first > MOST_USES {
            return None;
        }
        for warp in mask.span().filter(|&warp| mask.warp(warp) != 0) {
            self.uses.push(WarpUse {
                words: words_of(warp),
                warp: warp as u32,
                active: mask.warp(warp),
            });
        }
        let (states, fresh, mut clashes) = (&mut self.states[..], self.fresh, 0);
        for warp_use in &self.uses[first..] {
            warp_use.for_each(
                #[inline(always)]
                |lane, word| {
                    let own = fresh + lane as u32;
                    let state = select_unpredictable(states[word] < fresh, own, states[word]);
                    states[word] = if usage == Usage::Write {
                        // A second write is refused too: its mark would depend on the values.
                        clashes |= state ^ own;
                        own | WRITTEN
                    } else {
                        let is_alone = state & !WRITTEN == own;
                        let state = select_unpredictable(is_alone, state, state | SEVERAL_READ);
                        clashes |= state & state << 1 & WRITTEN;
                        state
                    };
                },
            );
        }
        (clashes == 0).then_some(first..self.uses.len())
    }
}
