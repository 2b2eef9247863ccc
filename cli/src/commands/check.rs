//! `tgc check`: reports what analysis and a run find in each file, without the programs' output.

use std::path::{Path, PathBuf};

use tgc_driver::Report;

use crate::flags::RunFlags;
use crate::output::{Captured, Discarded};
use crate::session::Session;
use crate::show::{self, Status};

#[derive(clap::Args)]
pub struct Check {
    /// The programs: .tk, .py, .tgpu or .tgb
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Only analyse; do not run
    #[arg(long = "static", conflicts_with = "saves")]
    analysis_only: bool,
    #[command(flatten)]
    flags: RunFlags,
}

impl Check {
    pub fn execute(self) -> Status {
        // A mistake in these flags is the same for every file, so it is shown once.
        if let Err(refusal) = self.flags.compile.policy() {
            return show::failure(refusal.into(), self.flags.json);
        }
        let (mut reports, mut status) = (Vec::new(), Status::Success);
        for file in &self.files {
            let mut report = self.check(file);
            let was_cancelled = report.was_cancelled();
            if !self.flags.json {
                status = status.max(show::as_text_without_hint(&report));
                report = report.findings.into();
            }
            reports.push(report);
            if was_cancelled {
                break;
            }
        }
        if self.flags.json {
            return show::as_json(&reports, &Captured::default());
        }
        show::hint(&reports);
        status
    }

    fn check(&self, file: &Path) -> Report {
        match Session::prepare(file, &self.flags) {
            Ok(session) if self.analysis_only => session.without_running(),
            Ok(session) => session.run(&mut Discarded),
            Err(failure) => failure.into(),
        }
    }
}
