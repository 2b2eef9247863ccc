//! `tgc lsp`: the language server, which an editor starts.

use tgc_driver::{Failure, Refusal};

use crate::show::Status;

#[derive(clap::Args)]
pub struct Lsp {
    /// Talk over standard input and output, as it does anyway; some editors add this flag
    #[arg(long)]
    stdio: bool,
}

impl Lsp {
    pub fn execute(self) -> Result<Status, Failure> {
        match tgc_lsp::serve() {
            Ok(true) => Ok(Status::Success),
            // The protocol asks for status 1 when no `shutdown` came first.
            Ok(false) => Ok(Status::ProgramHasErrors),
            Err(error) => Err(Refusal::new(format!("cannot start the server: {error}")).into()),
        }
    }
}
