//! `tgc profile`: runs a program on a modelled GPU, and shows where the cycles go.

use std::path::PathBuf;

use tgc_driver::machine;
use tgc_simulator::Ending;

use crate::files::{Destination, Inputs};
use crate::flags::RunFlags;
use crate::machine::MachineFlags;
use crate::output::{Captured, Streamed};
use crate::results;
use crate::show::{self, Status};

#[derive(clap::Args)]
pub struct Profile {
    /// The program: .tk, .py, .tir, .tgpu or .tgb
    #[arg(required_unless_present = "print_machine")]
    file: Option<PathBuf>,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    flags: RunFlags,
}

impl Profile {
    pub fn execute(self) -> Status {
        let file = self.file.unwrap_or_default();
        if self.machine.print_machine {
            return print_machine(&self.machine, &Inputs::new(&file));
        }
        let (session, machine) = match self.machine.prepare(&file, &self.flags) {
            Ok(prepared) => prepared,
            Err(failure) => return show::failure(failure, self.flags.json),
        };
        if self.flags.json {
            let mut output = Captured::default();
            let report = session.profile(&mut output, machine);
            return show::as_json(&[report], &output);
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
            results::write(stdout, &report)?;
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
        show::as_text(&report)
    }
}

fn print_machine(flags: &MachineFlags, inputs: &Inputs) -> Status {
    let text = flags.description(inputs).map(|it| machine::write(&it));
    match text.and_then(|text| Destination::Stdout.write(text.as_bytes(), inputs)) {
        Ok(()) => Status::Success,
        Err(refusal) => show::failure(refusal.into(), false),
    }
}
