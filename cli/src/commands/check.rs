//! `tgc check`: reports what analysis and a run find in each file, without the programs' output.

use std::path::{Path, PathBuf};

use tgc_diagnostics::{count, visible};
use tgc_driver::{Failure, Findings, Report};

use crate::files::Inputs;
use crate::flags::RunFlags;
use crate::output::{Captured, Discarded, Streamed};
use crate::session::Session;
use crate::show::{self, Status};

#[derive(clap::Args)]
pub struct Check {
    /// The programs: .tk, .py, .tir, .json, .tgpu, .tgb, or the folder of a capture
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Only analyse; do not run
    #[arg(long = "static", conflicts_with = "saves")]
    analysis_only: bool,
    /// Run each launch again in other orders and with other values, to find what this run hides
    #[arg(long, conflicts_with_all = ["analysis_only", "no_checks"])]
    shake: bool,
    /// Do not run; judge FILE as a register allocation of this code from `--emit virtual`
    #[arg(long, value_name = "VIRTUAL", conflicts_with_all = ["analysis_only", "shake", "saves"])]
    allocates: Option<PathBuf>,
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
        let report = if let Some(virtual_file) = &self.allocates {
            self.judge_allocation(file, virtual_file)
        } else if self.analysis_only {
            self.analyse(file).map(Report::from)
        } else {
            Session::prepare(file, &self.flags).map(|session| session.run(&mut Discarded))
        };
        report.unwrap_or_else(Report::from)
    }

    fn judge_allocation(&self, file: &Path, virtual_file: &Path) -> Result<Report, Failure> {
        let [virtual_code, allocated] = [virtual_file, file].map(|path| Inputs::new(path).text());
        let max_registers = self.flags.compile.options().max_registers;
        let cost = tgc_driver::check_allocation(virtual_code?, allocated?, max_registers)?;
        if !self.flags.json {
            Streamed::print_all(format!(
                "{}: a right allocation, with {} `R` and {} `D` registers, {}, {} and {}\n",
                visible(&file.to_string_lossy()),
                cost.registers,
                cost.double_registers,
                count(cost.moves as usize, "move"),
                count(cost.spills as usize, "spill"),
                count(cost.reloads as usize, "reload"),
            ))?;
        }
        let mut report = Report::default();
        report.allocation = Some(cost);
        Ok(report)
    }

    fn analyse(&self, file: &Path) -> Result<Findings, Failure> {
        let inputs = Inputs::new(file);
        let job = self.flags.compile.job(&inputs)?;
        job.findings(&self.flags.request(&inputs)?, &self.flags.settings())
    }
}
