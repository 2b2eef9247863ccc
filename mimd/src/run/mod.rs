//! How is an application run? Its interpreter is an ordinary `.tk` program, so it is compiled and
//! profiled as one. What it prints last says how the PEs ended.

mod closing;
mod fault;

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::Arc;

use serde_json::Value;
use tgc_compiler::NoImports;
use tgc_diagnostics::SourceFile;
use tgc_driver::{Failure, Findings, Input, Job, LaunchRequest, Report};
use tgc_simulator::hardware::{Description, Profile};
use tgc_simulator::{Ending, Monitor, Settings};

use crate::{Application, generate};
use closing::Closing;

/// The simulator's own limit, which stops endless native code, grows with the PEs' at this rate.
const INSTRUCTIONS_A_STEP: u64 = 50;

/// Receives what the PEs print, and can stop the run.
type Print<'a> = &'a mut dyn FnMut(&str) -> ControlFlow<()>;

/// What became of an application, however far it got.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    pub report: Report,
    /// One for each PE, or none if the run did not reach its end.
    pub results: Vec<i32>,
    /// Of all launches on the modelled GPU, native kernels included.
    pub cycles: u64,
}

impl From<Failure> for Outcome {
    fn from(failure: Failure) -> Self {
        Self {
            report: failure.into(),
            ..Self::default()
        }
    }
}

impl Outcome {
    /// The object of [`tgc_driver::write_json`], with `results` and `cycles` added.
    pub fn write_json(
        &self,
        mut writer: impl Write,
        output: &str,
        truncated: bool,
    ) -> io::Result<()> {
        let (mut usual, reports) = (Vec::new(), std::slice::from_ref(&self.report));
        tgc_driver::write_json(&mut usual, reports, output, truncated)?;
        let mut object: Value = serde_json::from_slice(&usual)?;
        object["results"] = self.results.as_slice().into();
        object["cycles"] = self.cycles.into();
        writeln!(writer, "{object}")
    }
}

impl Application {
    /// Runs every PE to its end, or until one of them faults.
    pub fn run(&self, monitor: &Monitor, print: Print) -> Outcome {
        self.try_run(monitor, print).unwrap_or_else(Outcome::from)
    }

    fn try_run(&self, monitor: &Monitor, print: Print) -> Result<Outcome, Failure> {
        let (text, machine) = (self.interpreter()?, &self.options.machine);
        let max_steps = self.options.max_steps.saturating_mul(INSTRUCTIONS_A_STEP);
        let limits = (max_steps, self.options.max_work);
        let mut closing = Closing::new(generate::MARKER);
        let (mut report, profile) = simulate(&text, machine, limits, monitor, &mut |printed| {
            print(&closing.pass(printed))
        })?;
        let held = closing.finish();
        let mut results = Vec::new();
        match generate::decode(&held).map(|decoded| decoded.end) {
            Some(Ok(all)) => {
                results = all;
                report.findings = self.findings.clone();
            }
            Some(Err(fault)) => {
                let mut found = self.findings.diagnostics().to_vec();
                found.push(self.describe(&fault));
                report.findings = Findings::new(self.findings.sources().clone(), found);
                report.ending = Some(Ending::Faulted);
            }
            // The simulator stopped the interpreter itself, and its report says why.
            None => _ = print(&held),
        }
        Ok(Outcome {
            report,
            results,
            cycles: profile.cycles,
        })
    }
}

/// Runs generated `.tk` text on the modelled GPU. A thread may run
/// `max_steps` instructions in a launch, or the usual number if that is more.
pub(crate) fn simulate(
    text: &str,
    machine: &Description,
    (max_steps, max_work): (u64, Option<u64>),
    monitor: &Monitor,
    print: Print,
) -> Result<(Report, Profile), Failure> {
    let input = Input::Source(Arc::new(SourceFile::new("<interpreter>", text)));
    // The interpreter makes its own checks, and a PE's integers wrap.
    let mut options = tgc_compiler::Options::default();
    options.checks = false;
    let mut settings = Settings::default();
    settings.checks = false;
    settings.max_steps = settings.max_steps.max(max_steps);
    settings.max_work = max_work;
    let prepared =
        Job::new(input, &NoImports, options).prepare(&LaunchRequest::default(), &settings)?;
    Ok(prepared.profile(&settings, monitor, print, machine, None))
}
