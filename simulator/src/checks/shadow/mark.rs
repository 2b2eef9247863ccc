//! One access to one element, packed into 64 bits: when, by which thread, at which instruction.

use crate::checks::clock::Clock;

/// From the top: 32 bits of time, 10 of lane, 3 flags and 19 of site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mark(pub i64);

impl Mark {
    /// Another thread made the same kind of access at the same time, and has a mark of its own.
    pub const HAS_SECOND: i64 = 1 << 21;
    /// On a chunk's head, which never has a second: its elements have a mark each.
    pub const EXPANDED: i64 = Self::HAS_SECOND;
    /// The writes at this time did not all store one value.
    pub const MIXED_NOW: i64 = 1 << 20;
    /// Nor did all those of this block.
    pub const MIXED_IN_TURN: i64 = 1 << 19;
    pub const LAST_SITE: u32 = (1 << 19) - 1;
    const LANE: i64 = 1 << 22;

    #[inline(always)]
    pub fn new(time: i32, site: u32) -> Self {
        Self(i64::from(time) << 32 | i64::from(site))
    }

    /// For a mark of lane 0.
    #[inline(always)]
    pub fn of_lane(self, lane: usize) -> Self {
        Self(self.0 + lane as i64 * Self::LANE)
    }

    #[inline(always)]
    pub fn time(self) -> i32 {
        (self.0 >> 32) as i32
    }

    pub fn lane(self) -> usize {
        (self.0 as u32 >> 22) as usize
    }

    pub fn site(self) -> u32 {
        self.0 as u32 & Self::LAST_SITE
    }

    pub fn has(self, flag: i64) -> bool {
        self.0 & flag != 0
    }

    /// Whether this is the only access at its time, and `other` is by its thread at that time.
    #[inline(always)]
    pub fn is_alone_and_by(self, other: Self) -> bool {
        (self.0 ^ other.0) & -Self::HAS_SECOND == 0
    }
}

/// The clock's times as marks, to compare with many marks quickly.
#[derive(Clone, Copy)]
pub(super) struct Window {
    horizon: i64,
    turn: i64,
    now: i64,
}

impl Window {
    #[inline(always)]
    pub fn new(clock: &Clock, horizon: i32) -> Self {
        let at = |time: i32| Mark::new(time, 0).0;
        Self {
            horizon: at(horizon),
            turn: at(clock.turn),
            now: at(clock.now),
        }
    }

    /// Whether the mark is too old to matter.
    #[inline(always)]
    pub fn is_unused(self, mark: Mark) -> bool {
        mark.0 < self.horizon
    }

    #[inline(always)]
    pub fn is_other_block(self, mark: Mark) -> bool {
        !self.is_unused(mark) & (mark.0 < self.turn)
    }

    /// Whether a barrier or a launch lies between the mark and now, given that no thread has ended.
    #[inline(always)]
    pub fn is_past(self, mark: Mark) -> bool {
        self.is_unused(mark) | ((mark.0 >= self.turn) & (mark.0 < self.now))
    }

    /// The flags about stored values that still count now, for a write of this block.
    #[inline(always)]
    pub fn lasting_flags(self, mark: Mark) -> i64 {
        Mark::MIXED_IN_TURN & -i64::from(!self.is_unused(mark))
            | Mark::MIXED_NOW & -i64::from(mark.0 >= self.now)
    }

    /// Whether the mark cannot race with `access`, given that no thread has ended.
    #[inline(always)]
    pub fn is_ordered(self, mark: Mark, access: Mark) -> bool {
        self.is_past(mark) | mark.is_alone_and_by(access)
    }
}
