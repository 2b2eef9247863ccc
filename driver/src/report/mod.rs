//! Everything that became of one file, however far it got, and the forms in which it is told.

mod comparison;
pub(crate) mod json;
pub mod profile;
pub(crate) mod results;
pub(crate) mod timeline;
pub(crate) mod trace;

use std::ops::Range;

use tgc_simulator::{Array, Ending, Grid};

pub use comparison::{Comparison, Difference};
pub use json::write_json;
use profile::Profiled;

use crate::{AllocationCost, Failure, Findings, Refusal};

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    pub findings: Findings,
    pub refusal: Option<Refusal>,
    /// `None` if nothing was run.
    pub ending: Option<Ending>,
    pub launches: Vec<Launch>,
    pub host_instructions: u64,
    /// Of all launches, if they were timed.
    pub cycles: Option<u64>,
    /// A direct launch's array arguments, or a bare program's named arrays, after the run.
    pub arrays: Option<Vec<(String, Array)>>,
    pub bare: Option<BareMachine>,
    /// What the hardware model counted, for [`crate::write_json`] to add to the launches.
    pub profile: Option<Box<Profiled>>,
    /// How the run compares with that of a reference.
    pub comparison: Option<Box<Comparison>>,
    /// What an allocation that was found right uses.
    pub allocation: Option<AllocationCost>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Launch {
    /// As the source spells it; `main` in a bare program.
    pub kernel: String,
    pub grid: Grid,
    /// Summed over threads.
    pub instructions: u64,
}

/// What a bare program left in the machine.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BareMachine {
    pub memory: Vec<i32>,
    /// The runs of addresses that ended with other values than they started with.
    pub changed: Vec<Range<usize>>,
    /// Thread by thread, if a dump was asked for.
    pub registers: Option<Vec<Vec<i32>>>,
}

impl Report {
    /// Whether the request could be used, nobody interrupted it, and the program has no errors.
    pub fn is_ok(&self) -> bool {
        self.refusal.is_none() && !self.was_cancelled() && !self.is_wrong()
    }

    /// Whether the program has errors, or differs from its reference.
    pub fn is_wrong(&self) -> bool {
        self.findings.has_errors() || self.comparison.iter().any(|it| it.difference.is_some())
    }

    pub fn was_cancelled(&self) -> bool {
        matches!(self.ending, Some(Ending::Cancelled(_)))
    }

    /// Whether the program ran to its end, with or without errors on the way.
    pub fn finished(&self) -> bool {
        self.ending == Some(Ending::Finished)
    }
}

impl From<Findings> for Report {
    fn from(findings: Findings) -> Self {
        Self {
            findings,
            ..Self::default()
        }
    }
}

impl From<Refusal> for Report {
    fn from(refusal: Refusal) -> Self {
        Self {
            refusal: Some(refusal),
            ..Self::default()
        }
    }
}

impl From<Failure> for Report {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused(refusal) => refusal.into(),
            Failure::Rejected(findings) => findings.into(),
        }
    }
}
