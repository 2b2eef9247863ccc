//! `tgc profile`: runs a program on a modelled GPU, and shows where the cycles go.

use std::path::PathBuf;

use tgc_driver::{Failure, machine, write_results};
use tgc_simulator::Ending;

use crate::files::Inputs;
use crate::flags::RunFlags;
use crate::machine::MachineFlags;
use crate::output::{Captured, Streamed};
use crate::show::{self, Status};

#[derive(clap::Args)]
pub struct Profile {
    /// The program: .tk, .py, .tir, .json, .tgpu, .tgb, or the folder of a capture
    #[arg(required_unless_present = "print_machine")]
    file: Option<PathBuf>,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    pub flags: RunFlags,
}

impl Profile {
    pub fn execute(self) -> Result<Status, Failure> {
        let file = self.file.unwrap_or_default();
        if self.machine.print_machine {
            let machine = self.machine.description(&Inputs::new(&file))?;
            Streamed::print_file(machine::write(&machine).as_bytes())?;
            return Ok(Status::Success);
        }
        let (session, machine) = self.machine.prepare(&file, &self.flags)?;
        if self.flags.json {
            let mut output = Captured::default();
            let report = session.profile(&mut output, machine);
            return Ok(show::as_json(&[report], &output));
        }
        let kernel = session.first_kernel();
        let mut output = Streamed::new();
        let mut report = session.profile(&mut output, machine);
        let gap = if output.is_untouched() && report.arrays.is_none() {
            ""
        } else {
            "\n"
        };
        let written = output.finish(|stdout| {
            write_results(stdout, &report)?;
            match &report.profile {
                Some(profile) if !report.launches.is_empty() => write!(stdout, "{gap}{profile}"),
                _ => Ok(()),
            }
        });
        if let Err(refusal) = written {
            report.refusal.get_or_insert(refusal);
        }
        let reader_left = report.ending == Some(Ending::OutputClosed);
        if !report.finished() && !reader_left && !report.launches.is_empty() {
            show::note("the run did not reach its end, and the figures stop where it did");
        }
        super::run::explain_silence(&report, kernel.as_deref().unwrap_or("kernel"));
        Ok(show::as_text(&report))
    }
}
