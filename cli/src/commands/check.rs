//! `tgc check`: reports what analysis and a run find in each file, without the programs' output.

use std::path::{Path, PathBuf};

use tgc_driver::{Failure, Findings, Report};

use crate::files::Inputs;
use crate::flags::RunFlags;
use crate::output::{Captured, Discarded};
use crate::session::Session;
use crate::show::{self, Status};

#[derive(clap::Args)]
pub struct Check {
    /// The programs: .tk, .py, .tir, .tgpu, .tgb, or the folder of a capture
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Only analyse; do not run
    #[arg(long = "static", conflicts_with = "saves")]
    analysis_only: bool,
    /// Run each launch again in other orders and with other values, to find what this run hides
    #[arg(long, conflicts_with_all = ["analysis_only", "no_checks"])]
    shake: bool,
    #[command(flatten)]
    pub flags: RunFlags,
}

impl Check {
    pub fn execute(mut self) -> Result<Status, Failure> {
        self.flags.shake = self.shake;
        self.flags.compile.analyse_ir = true;
        // A mistake in these flags is the same for every file, so it is shown once.
        self.flags.compile.policy()?;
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
            return Ok(show::as_json(&reports, &Captured::default()));
        }
        show::hint(&reports);
        Ok(status)
    }

    fn check(&self, file: &Path) -> Report {
        let report = if self.analysis_only {
            self.analyse(file).map(Report::from)
        } else {
            Session::prepare(file, &self.flags).map(|session| session.run(&mut Discarded))
        };
        report.unwrap_or_else(Report::from)
    }

    fn analyse(&self, file: &Path) -> Result<Findings, Failure> {
        let inputs = Inputs::new(file);
        let job = self.flags.compile.job(&inputs)?;
        job.findings(&self.flags.request(&inputs)?, &self.flags.settings())
    }
}
