//! A cap on a whole run, for one that nobody asked for, such as an editor's.
//!
//! Work is counted and not timed, so a program gets equally far on every machine.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::engine::{Reason, Stop};

/// Past either number, the run ends with [`crate::Ending::OutOfBudget`] and no diagnostic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// In units of very roughly a nanosecond.
    pub work: u64,
    /// In bytes.
    pub memory: u64,
}

impl Budget {
    pub const EDITOR: Self = Self {
        work: 500_000_000,
        memory: 256 << 20,
    };
}

/// What a run has used of its budget, and of `--max-work`.
pub(crate) struct Meter {
    budget: Option<Budget>,
    work: AtomicU64,
    /// In the units of [`crate::Settings::max_work`], which a user can count too.
    counted: AtomicU64,
}

impl Meter {
    pub fn new(budget: Option<Budget>) -> Self {
        Self {
            budget,
            work: AtomicU64::new(0),
            counted: AtomicU64::new(0),
        }
    }

    /// Counts work, for the next [`Self::spend`] to notice.
    #[inline(always)]
    pub fn add(&self, work: u64) {
        if let Some(budget) = self.budget {
            self.work
                .fetch_add(work.min(budget.work.saturating_add(1)), Relaxed);
        }
    }

    #[inline(always)]
    pub fn spend(&self, work: u64) -> Result<(), Stop> {
        self.add(work);
        self.require(|budget| self.work.load(Relaxed) <= budget.work)
    }

    /// Adds to the work that `--max-work` limits, and gives the total. One core at a time calls it.
    pub fn count(&self, work: u64) -> u64 {
        let total = self.counted.load(Relaxed).saturating_add(work);
        self.counted.store(total, Relaxed);
        total
    }

    pub fn hold(&self, bytes: u64) -> Result<(), Stop> {
        self.require(|budget| bytes <= budget.memory)
    }

    #[inline(always)]
    fn require(&self, holds: impl FnOnce(Budget) -> bool) -> Result<(), Stop> {
        if self.budget.is_none_or(holds) {
            Ok(())
        } else {
            Err(Box::new(Reason::OutOfBudget))
        }
    }
}
