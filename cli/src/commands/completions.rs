//! `tgc completions`: the script with which a shell completes commands and flags.

use clap::CommandFactory;
use clap_complete::Shell;
use tgc_driver::Failure;

use crate::arguments::Arguments;
use crate::output::Streamed;
use crate::show::Status;

#[derive(clap::Args)]
#[command(after_help = "For bash, put this in ~/.bashrc:\n  eval \"$(tgc completions bash)\"")]
pub struct Completions {
    /// The shell that will read the script
    shell: Shell,
}

impl Completions {
    pub fn execute(self) -> Result<Status, Failure> {
        // The generator panics if a write fails, as one to a closed pipe would.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "tgc", &mut script);
        Streamed::print_all(script)?;
        Ok(Status::Success)
    }
}
