//! One test's result, in the words that both reports use.

use std::fmt::Write as _;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tgc_diagnostics::{Colour, Diagnostic, Severity, count, render, visible};
use tgc_driver::TestRun;
use tgc_simulator::Ending;

use crate::show;

/// For one test. The first few matter.
const MOST_ERRORS: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Passed,
    Failed,
    /// Ctrl-C came before its end, or before its start.
    Interrupted,
}

/// A worker sends it to the same program as JSON, which is no format of ours.
#[derive(Serialize, Deserialize)]
pub struct Case {
    pub file: String,
    pub name: String,
    pub verdict: Verdict,
    pub time: Duration,
    /// The code and message of the first error.
    pub cause: Option<(String, String)>,
    /// The errors in full, or where Ctrl-C found the threads.
    pub details: String,
    pub warnings: Vec<String>,
    pub output: String,
}

impl Case {
    /// A test that has not run.
    pub fn new(file: &str, name: &str) -> Self {
        Self {
            file: visible(file).into_owned(),
            name: name.to_owned(),
            verdict: Verdict::Interrupted,
            time: Duration::ZERO,
            cause: None,
            details: String::new(),
            warnings: Vec::new(),
            output: String::new(),
        }
    }

    pub fn id(&self) -> String {
        format!("{}::{}", self.file, self.name)
    }

    /// A failure that no diagnostic explains.
    pub fn fail(mut self, kind: &str, message: String) -> Self {
        self.verdict = Verdict::Failed;
        self.details = format!("error: {message}\n\n");
        self.cause = Some((kind.to_owned(), message));
        self
    }

    pub fn judge(mut self, run: &TestRun) -> Self {
        let findings = &run.report.findings;
        let shown = |found: &Diagnostic| render(found, findings.sources(), Colour::Plain);
        let (errors, others): (Vec<_>, Vec<_>) =
            findings.diagnostics().iter().partition(|it| it.is_error());
        let warnings = others
            .into_iter()
            .filter(|it| it.severity == Severity::Warning);
        self.warnings = warnings.map(shown).collect();
        self.details = errors
            .iter()
            .take(MOST_ERRORS)
            .map(|it| shown(it))
            .collect();
        if errors.len() > MOST_ERRORS {
            let more = count(errors.len() - MOST_ERRORS, "more error");
            _ = writeln!(self.details, "note: {more} left out");
        }
        self.cause = errors.first().map(|error| {
            let line = error.message.lines().next().unwrap_or_default();
            (error.code.name().to_owned(), visible(line).into_owned())
        });
        self.output = visible(&run.output).into_owned();
        if run.is_output_cut {
            self.output += "\n(the rest is left out)\n";
        }
        self.verdict = match &run.report.ending {
            Some(Ending::Cancelled(places)) => {
                self.details += &show::whereabouts(places, findings.sources());
                Verdict::Interrupted
            }
            _ if run.passed() => Verdict::Passed,
            _ => Verdict::Failed,
        };
        self
    }
}
