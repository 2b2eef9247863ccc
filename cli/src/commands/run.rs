//! `tgc run`: runs a program, and shows its output, its arrays and what went wrong.

use std::path::PathBuf;

use tgc_driver::{Failure, Report, write_results};

use crate::against;
use crate::flags::RunFlags;
use crate::output::{Captured, Streamed};
use crate::session::Session;
use crate::show::{self, Status};

#[derive(clap::Args)]
pub struct Run {
    /// The program: .tk, .py, .tir, .json, .tgpu, .tgb, or the folder of a capture
    file: PathBuf,
    /// Run this program too, and report the first difference, and the instructions and cycles of both
    #[arg(long, value_name = "REFERENCE")]
    against: Option<PathBuf>,
    #[command(flatten)]
    pub flags: RunFlags,
}

impl Run {
    pub fn execute(self) -> Result<Status, Failure> {
        if let Some(reference) = &self.against {
            return against::compare(&self.file, reference, &self.flags);
        }
        let session = Session::prepare(&self.file, &self.flags)?;
        if self.flags.json {
            let mut output = Captured::default();
            let report = session.run(&mut output);
            return Ok(show::as_json(&[report], &output));
        }
        let idle_kernel = session.first_kernel();
        let mut output = Streamed::new();
        let mut report = session.run(&mut output);
        let was_silent = output.is_untouched();
        if let Err(refusal) = output.finish(|stdout| write_results(stdout, &report)) {
            report.refusal.get_or_insert(refusal);
        }
        if let Some(kernel) = idle_kernel.filter(|_| was_silent) {
            explain_silence(&report, &kernel);
        }
        Ok(show::as_text(&report))
    }
}

pub(super) fn explain_silence(report: &Report, kernel: &str) {
    if report.is_ok() && report.launches.is_empty() {
        show::note(&format!(
            "nothing launched `{kernel}`; add `{kernel}[blocks, threads](…)` to the file, or give `--blocks`, `--threads` and `--arg`"
        ));
    }
}
