//! `tgc lsp`: the language server, which an editor starts.

use tgc_driver::{Failure, Refusal};

use crate::show::{self, Status};

#[derive(clap::Args)]
pub struct Lsp {
    /// Talk over standard input and output, as it does anyway; some editors add this flag
    #[arg(long)]
    stdio: bool,
}

impl Lsp {
    pub fn execute(self) -> Status {
        match tgc_lsp::serve() {
            Ok(true) => Status::Success,
            // The protocol asks for status 1 when no `shutdown` came first.
            Ok(false) => Status::ProgramHasErrors,
            Err(error) => {
                let refusal = Refusal::new(format!("cannot start the server: {error}"));
                show::as_text(&Failure::from(refusal).into())
            }
        }
    }
}
