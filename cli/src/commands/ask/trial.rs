//! Is a model's program good enough to keep? It must compile, launch a kernel, and run to its end
//! with every check on and no error. Nobody has read it, so it gets no files and tight limits.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use tgc_assembler::Program;
use tgc_compiler::{NoImports, Options};
use tgc_diagnostics::{Colour, Severity, render};
use tgc_driver::{Failure, FileKind, Findings, Input, Job, LaunchRequest, Report};
use tgc_simulator::{Budget, Ending, Monitor, Settings};

use super::text::shortened;

const STEPS: u64 = 10_000_000;
/// A few seconds at most. The step limit alone would let a billion threads run for hours.
const BUDGET: Budget = Budget {
    work: 3_000_000_000,
    memory: 256 << 20,
};
/// Later diagnostics often follow from the first, and a model's context is small.
const MOST_DIAGNOSTICS: usize = 5;
const LONGEST_DIAGNOSTIC: usize = 2_000;

pub struct Passed {
    pub source: String,
    pub program: Program,
    /// Rendered; empty if there are none.
    pub warnings: String,
    /// The names of those that were launched, as a list to show.
    kernels: String,
}

/// An error is worded for both the user and the model.
pub fn judge(source: String) -> Result<Passed, String> {
    let (program, report) = run(&source).map_err(|failure| match failure {
        Failure::Rejected(findings) => format!(
            "it does not compile\n{}",
            rendered(&findings, Severity::Error)
        ),
        Failure::Refused(refusal) => refusal.message,
    })?;
    if report.findings.has_errors() {
        let errors = rendered(&report.findings, Severity::Error);
        return Err(format!("it has errors\n{errors}"));
    }
    if report.ending == Some(Ending::OutOfBudget) {
        return Err("it needs too much time or memory; the test must be smaller".to_owned());
    }
    if !report.finished() || !report.is_ok() {
        return Err("it did not run to its end".to_owned());
    }
    if report.launches.is_empty() {
        return Err(
            "it launches no kernel; it needs `name[blocks, threads](arguments)`".to_owned(),
        );
    }
    Ok(Passed {
        source,
        program,
        warnings: rendered(&report.findings, Severity::Warning),
        kernels: launched_kernels(&report),
    })
}

fn run(source: &str) -> Result<(Program, Report), Failure> {
    let input = Input::decode("answer.tk", FileKind::Source, source.as_bytes())?;
    let mut job = Job::new(input, &NoImports, Options::default());
    // Otherwise a model could answer a race with `# tgc: allow(data-race)`.
    job.policy.obeys_comments = false;
    let mut settings = Settings::default();
    settings.max_steps = STEPS;
    settings.max_memory = BUDGET.memory;
    settings.budget = Some(BUDGET);
    let prepared = job.prepare(&LaunchRequest::default(), &settings)?;
    let program = prepared.program.clone();
    let discard = &mut |_: &str| ControlFlow::Continue(());
    Ok((
        program,
        prepared.run(&settings, &Monitor::default(), discard),
    ))
}

fn rendered(findings: &Findings, severity: Severity) -> String {
    let text: String = (findings.diagnostics().iter())
        .filter(|found| found.severity == severity)
        .take(MOST_DIAGNOSTICS)
        .map(|found| render(found, findings.sources(), Colour::Plain))
        .map(|text| shortened(text.trim_end(), LONGEST_DIAGNOSTIC) + "\n\n")
        .collect();
    text.trim_end().to_owned()
}

fn launched_kernels(report: &Report) -> String {
    let names: BTreeSet<&str> = report.launches.iter().map(|it| &*it.kernel).collect();
    let quoted: Vec<String> = names.iter().map(|name| format!("`{name}`")).collect();
    quoted.join(", ")
}

impl Passed {
    pub fn checked(&self) -> String {
        format!(
            "it compiles, launches {}, and ends with no race, divergent barrier, bad index, \
             uninitialised read or failed assert",
            self.kernels
        )
    }

    pub fn not_checked(&self) -> &'static str {
        let mut lines = self.source.lines();
        if lines.any(|line| line.trim_start().starts_with("assert")) {
            "that it does what you meant, since the model wrote the test too; other inputs and sizes"
        } else {
            "its results, since the test has no assert; other inputs and sizes"
        }
    }
}
