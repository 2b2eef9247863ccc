//! `tgc mimd`: a different program on each thread, through a generated interpreter.

mod bench;
mod flags;
mod run;
mod write;

use tgc_driver::Failure;

use crate::show::Status;

pub use run::fail_as_json;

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
    pub fn execute(self) -> Result<Status, Failure> {
        match self {
            Self::Run(run) => run.execute(),
            Self::Asm(asm) => asm.execute(),
            Self::Emit(emit) => emit.execute(),
            Self::Bench(bench) => bench.execute(),
        }
    }
}
