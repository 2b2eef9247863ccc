//! `tgc profile`: runs a program on a modelled GPU, and shows where the cycles go.

use std::path::PathBuf;

use tgc_simulator::hardware::Description;

use crate::flags::RunFlags;
use crate::output::{Captured, Streamed};
use crate::results;
use crate::session::Session;
use crate::show::{self, Status};

#[derive(clap::Args)]
pub struct Profile {
    /// The program: .tk, .py, .tgpu or .tgb
    file: PathBuf,
    #[command(flatten)]
    flags: RunFlags,
}

impl Profile {
    pub fn execute(self) -> Status {
        let machine = Description::warp32();
        let session = match Session::prepare(&self.file, &self.flags) {
            Ok(session) => session,
            Err(failure) => return show::failure(failure, self.flags.json),
        };
        if self.flags.json {
            let mut output = Captured::default();
            let report = session.profile(&mut output, &machine, None);
            return show::as_json(&[report], &output);
        }
        let kernel = session.first_kernel();
        let mut output = Streamed::new();
        let mut report = session.profile(&mut output, &machine, None);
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
        if !report.finished() && !report.launches.is_empty() {
            show::note("the run did not reach its end, and the figures stop where it did");
        }
        super::run::explain_silence(&report, kernel.as_deref().unwrap_or("kernel"));
        show::as_text(&report)
    }
}
