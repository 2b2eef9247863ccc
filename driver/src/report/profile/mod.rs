//! Where did the cycles go, and why?
//!
//! The hardware model counts by instruction. This module sums its counts by source line, turns
//! them into advice, and words the whole as a report.

mod advice;
pub(crate) mod json;
mod lines;
mod listing;
mod source;
mod summary;
mod text;

use tgc_assembler::{FunctionId, Program};
use tgc_simulator::hardware::{Description, Profile};

pub use advice::{advise_instruction, advise_launch};
pub use lines::{Line, lines};

/// A profile, with what is needed to make sense of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Profiled {
    pub program: Program,
    pub machine: Description,
    pub profile: Profile,
}

impl Profiled {
    pub fn new(program: Program, machine: Description, profile: Profile) -> Self {
        Self {
            program,
            machine,
            profile,
        }
    }

    fn kernel_name(&self, kernel: Option<FunctionId>) -> &str {
        kernel.map_or("main", |id| self.program.function(id).source_name())
    }
}
