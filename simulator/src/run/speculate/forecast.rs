//! What a kernel's earlier launches say about the best way to run its next.

use crate::checks::Method;
use crate::engine::Setback;
use crate::run::grid::WORTH_A_THREAD;

/// About how many dispatches take as long as setting up an attempt does several times over.
const WORTH_AN_ATTEMPT: f64 = 2048.0;
const LONGEST_PAUSE: u32 = 63;

#[derive(Default)]
pub(crate) struct Forecast {
    /// For each block. `None` before the first launch, which is taken to be long.
    dispatches: Option<f64>,
    needs_single_blocks: bool,
    needs_shadows: bool,
    /// How many launches are to run in order, and how many after the next attempt that does not pay.
    pause: u32,
    next_pause: u32,
}

impl Forecast {
    /// Whether a launch of so many blocks deserves an attempt. It counts towards a pause.
    pub fn is_promising(&mut self, blocks: u32) -> bool {
        let is_paused = self.pause > 0;
        self.pause = self.pause.saturating_sub(1);
        !is_paused && self.exceeds(blocks, WORTH_AN_ATTEMPT)
    }

    fn exceeds(&self, blocks: u32, dispatches: f64) -> bool {
        (self.dispatches).is_none_or(|each| each * f64::from(blocks) > dispatches)
    }

    /// The most promising method within these limits.
    pub fn method(&self, blocks: u32, cores: usize, bundle: u32) -> Method {
        let is_long = self.exceeds(blocks, WORTH_A_THREAD as f64);
        Method {
            cores: if is_long {
                cores.min(blocks as usize)
            } else {
                1
            },
            bundle: if self.needs_single_blocks { 1 } else { bundle },
            has_shadows: self.needs_shadows,
        }
    }

    /// Says whether another method is worth a try.
    pub fn learn(&mut self, setback: Setback) -> bool {
        self.needs_single_blocks |= setback != Setback::NeedsOrder;
        self.needs_shadows |= setback == Setback::Overlap;
        setback != Setback::NeedsOrder
    }

    /// After a launch that had to run in order, or whose backup cost more than its blocks did. A finding
    /// is new only once, so the first pause is empty. Other arguments may suit other methods.
    pub fn disappoint(&mut self) {
        (self.needs_single_blocks, self.needs_shadows) = (false, false);
        self.pause = self.next_pause;
        self.next_pause = (2 * self.next_pause + 1).min(LONGEST_PAUSE);
    }

    pub fn confirm(&mut self) {
        self.next_pause = 0;
    }

    pub fn launch_ends(&mut self, blocks: u32, dispatches: u64) {
        self.dispatches = Some(dispatches as f64 / f64::from(blocks));
    }
}
