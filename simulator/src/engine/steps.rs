//! Counts instructions: in all, and for each thread against `--max-steps`.
//!
//! The clock ticks once a dispatch, and the threads are charged only when the running group changes.

use crate::lanes::Mask;

/// The most dispatches between two looks at the step limit and at cancellation.
const LOOK_INTERVAL: u64 = 1 << 12;

#[derive(Clone, Default)]
pub(crate) struct Steps {
    /// Dispatches, over all the blocks that have run here.
    pub clock: u64,
    pub next_look: u64,
    /// The clock when this block started.
    pub started: u64,
    /// Summed over this block's threads, up to `charged_until`.
    pub instructions: u64,
    /// How many of those `--max-work` has counted.
    pub counted: u64,
    charged_until: u64,
    /// The run's budget has paid for the dispatches before this one.
    pub metered_until: u64,
    limit: u64,
    /// What every live thread has run, and what each has run besides.
    together: u64,
    apart: Vec<u64>,
    /// Charging threads one by one is slow, so under a large limit it starts only at this time. A
    /// thread may then get an eighth more steps than the limit, but never fewer.
    apart_from: u64,
    /// Whether each dispatch counts against every thread, which is quicker and errs towards a timeout.
    is_rough: bool,
}

impl Steps {
    pub fn start(&mut self, limit: u64) {
        (self.started, self.charged_until) = (self.clock, self.clock);
        (self.instructions, self.together, self.limit) = (0, 0, limit);
        (self.counted, self.is_rough) = (0, false);
        self.apart.clear();
        self.apart_from = self.clock + limit.saturating_sub(1 << 20) / 8;
        self.next_look = self.clock + limit.min(LOOK_INTERVAL);
    }

    pub fn start_roughly(&mut self, limit: u64) {
        self.start(limit);
        self.is_rough = true;
    }

    /// Charges the time since the last charge to the threads that ran.
    #[inline(always)]
    pub fn charge(&mut self, mask: &Mask, is_every_live_thread: bool) {
        let elapsed = self.clock - self.charged_until;
        self.charged_until = self.clock;
        self.instructions += elapsed * mask.count() as u64;
        if is_every_live_thread || self.is_rough {
            self.together += elapsed;
        } else if self.clock > self.apart_from && elapsed > 0 {
            self.charge_apart(mask, elapsed);
        }
    }

    #[inline(never)]
    fn charge_apart(&mut self, mask: &Mask, elapsed: u64) {
        self.apart
            .resize(self.apart.len().max(mask.extent().end), 0);
        mask.for_each(|warp, lane| self.apart[warp * crate::lanes::WARP + lane] += elapsed);
    }

    /// After a charge: a thread of `mask` that has no step left, if there is one.
    pub fn look(&mut self, mask: &Mask) -> Option<usize> {
        let taken = |lane: usize| self.together + self.apart.get(lane).copied().unwrap_or(0);
        let most = self.together + self.apart.iter().copied().max().unwrap_or(0);
        self.next_look = self.clock + self.limit.saturating_sub(most).clamp(1, LOOK_INTERVAL);
        mask.lanes()
            .find(|&lane| most >= self.limit && taken(lane) >= self.limit)
    }
}
