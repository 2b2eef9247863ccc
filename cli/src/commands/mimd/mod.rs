//! `tgc mimd`: a different program on each thread, through a generated interpreter.

mod bench;
mod flags;
mod run;
mod write;

use crate::show::{self, Status};

pub use run::refuse_as_json;

#[derive(clap::Subcommand)]
pub enum Mimd {
    /// Run programs side by side, each on its own processing elements (PEs)
    Run(run::Run),
    /// Link programs, and list the image: each instruction's address and bits
    Asm(write::Asm),
    /// Write the interpreter with its image, as a .tk file for `run`, `view` or `profile`
    Emit(write::Emit),
    /// Time all twelve strategies against natively compiled code
    Bench(bench::Bench),
}

impl Mimd {
    pub fn execute(self) -> Status {
        let written = match self {
            Self::Run(run) => return run.execute(),
            Self::Bench(bench) => return bench.execute(),
            Self::Asm(asm) => asm.execute(),
            Self::Emit(emit) => emit.execute(),
        };
        show::as_text(&written.map_or_else(Into::into, Into::into))
    }
}
