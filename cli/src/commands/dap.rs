//! `tgc dap`: the debug adapter, which an editor starts.

use std::io::{self, BufReader};
use std::path::Path;

use clap::Parser;
use tgc_debugger::dap;
use tgc_driver::{Failure, Prepared, Refusal};
use tgc_simulator::Settings;

use super::debug;
use crate::flags::RunFlags;
use crate::show::Status;
use crate::{arguments, files};

#[derive(clap::Args)]
pub struct Dap {}

impl Dap {
    pub fn execute(self) -> Result<Status, Failure> {
        let mut input = BufReader::new(io::stdin());
        let mut output = io::stdout().lock();
        dap::serve(
            std::iter::from_fn(move || dap::read_message(&mut input)),
            // A client that has gone closes the input too, which ends the session.
            &mut |message| _ = dap::write_message(&mut output, message),
            &Disk,
        );
        Ok(Status::Success)
    }
}

/// The `args` of a launch request.
#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct LaunchArguments {
    #[command(flatten)]
    flags: RunFlags,
}

struct Disk;

impl dap::Files for Disk {
    fn load(&self, program: &Path, flags: &[&str]) -> Result<(Prepared, Settings), Failure> {
        let parsed = LaunchArguments::try_parse_from(flags);
        let flags = parsed.map_err(|error| arguments::refusal(&error))?.flags;
        // The client finds sources by these paths, from a folder of its own.
        let program = std::path::absolute(program)
            .map_err(|error| Refusal::new(format!("cannot find `program`: {error}")))?;
        Ok((debug::prepare(&program, &flags)?, flags.settings()))
    }

    fn is_same(&self, one: &Path, other: &Path) -> bool {
        files::is_same(one, other)
    }
}
