//! Why an attempt to run a launch's blocks out of order is given up. `run/speculate/` makes them.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

/// From the mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setback {
    /// Something has to see each block by itself.
    Bundled,
    /// Two threads use one element, so only shadow cells can tell whether they race.
    Overlap,
    /// There may be a finding, or the result may depend on the order of the blocks.
    NeedsOrder,
}

/// The gravest so far, on any core.
#[derive(Default)]
pub(crate) struct Setbacks(AtomicU8);

impl Setbacks {
    #[cold]
    pub fn raise(&self, setback: Setback) {
        self.0.fetch_max(setback as u8 + 1, Relaxed);
    }

    #[inline(always)]
    pub fn any(&self) -> bool {
        self.0.load(Relaxed) > 0
    }

    pub fn gravest(&self) -> Option<Setback> {
        let all = [Setback::Bundled, Setback::Overlap, Setback::NeedsOrder];
        Some(all[usize::from(self.0.load(Relaxed).checked_sub(1)?)])
    }
}
