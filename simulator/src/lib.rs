//! Runs a [`Program`] on a simulated GPU.

mod array;
mod library;
mod monitor;
#[cfg(test)]
mod numpy_cases;
mod outcome;
mod request;
mod text;

use std::ops::ControlFlow;

use tgc_assembler::Program;

pub use array::Array;
pub use monitor::{Monitor, Progress};
pub use outcome::{Ending, LaunchRecord, Outcome, Whereabouts};
pub use request::{Argument, Entry, Grid, Settings};

/// Runs a valid program to its end, or to its first fault. What it prints goes to `output`.
pub fn run(
    _program: &Program,
    _entry: Entry,
    _settings: &Settings,
    _monitor: &Monitor,
    _output: &mut dyn FnMut(&str) -> ControlFlow<()>,
) -> Outcome {
    Outcome::default()
}
