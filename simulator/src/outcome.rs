//! What a run leaves behind.

use tgc_assembler::FunctionId;
use tgc_diagnostics::{Diagnostic, Span};

use crate::checks::{WrittenArray, holds};
use crate::{Array, DeviceArray, Grid};

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    pub ending: Ending,
    /// With spans in the program's sources.
    pub diagnostics: Vec<Diagnostic>,
    /// The barriers that a checked run reached, and where no thread was ever missing.
    pub barriers_passed: Vec<Span>,
    /// The first million.
    pub launches: Vec<LaunchRecord>,
    /// Those that the host code ran. One that works on a whole array counts once.
    pub host_instructions: u64,
    /// The array arguments of a direct launch, or a bare program's named regions, as the run left them.
    pub arrays: Vec<(String, Array)>,
    /// A bare program's final global memory.
    pub memory: Vec<i32>,
    /// A bare program's final `R` registers, thread by thread, if they were asked for.
    pub registers: Vec<Vec<i32>>,
    #[doc(hidden)]
    pub attempts: AttemptCounts,
    /// By the last launch of a checked run.
    pub(crate) written: Vec<WrittenArray>,
}

/// How a checked run fared when it tried blocks out of order. That changes nothing but its speed.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AttemptCounts {
    pub kept: u64,
    /// Of those: on several cores, and with several blocks in a dispatch.
    pub parallel: u64,
    pub bundled: u64,
    pub undone: u64,
    /// The most memory that one was counted as taking.
    pub most_bytes: u64,
}

impl AttemptCounts {
    pub(crate) fn keep(&mut self, is_parallel: bool, is_bundled: bool) {
        self.kept += 1;
        self.parallel += u64::from(is_parallel);
        self.bundled += u64::from(is_bundled);
    }
}

impl Outcome {
    /// Whether a checked [`crate::Device::launch`] wrote to the allocation that an array lies in, and
    /// not just as room to work in.
    #[doc(hidden)]
    pub fn has_results_in(&self, array: &DeviceArray) -> bool {
        (self.written.iter()).any(|it| !it.is_scratch && holds(it.run, array.address))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    #[default]
    Finished,
    /// At the error that is the last of the diagnostics.
    Faulted,
    /// By [`crate::Monitor::cancel`], with the threads in these places.
    Cancelled(Vec<Whereabouts>),
    /// The receiver of the output wanted no more.
    OutputClosed,
    /// It had used up [`crate::Settings::budget`].
    OutOfBudget,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Whereabouts {
    /// Such as "threads 0 to 5 of block 1", or "the host code".
    pub threads: String,
    pub span: Option<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LaunchRecord {
    /// `None` for a bare program.
    pub kernel: Option<FunctionId>,
    pub grid: Grid,
    /// Summed over threads.
    pub instructions: u64,
}
