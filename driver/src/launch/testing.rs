//! Grading: which tests does a file have, and does each one pass?
//!
//! Each test is compiled as a program of its own and gets a fresh machine, so neither its mistakes
//! nor its memory can reach another.

use std::ops::ControlFlow;
use std::sync::Arc;

use tgc_compiler::Entry;
use tgc_diagnostics::{Code, Severity, SourceFile};
use tgc_simulator::{Monitor, Settings};

use crate::findings::read_terms;
use crate::{Failure, Findings, Job, Prepared, Refusal, Report, Terms, on_big_stack};

/// In bytes. A loop that prints for ever must not bury the report.
const MOST_OUTPUT: usize = 16 << 10;

/// What became of one test.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TestRun {
    pub report: Report,
    /// The start of what it printed.
    pub output: String,
    pub is_output_cut: bool,
}

impl TestRun {
    /// A right answer is not enough: there must be no error finding either.
    pub fn passed(&self) -> bool {
        self.report.finished() && self.report.is_ok()
    }
}

impl From<Failure> for TestRun {
    fn from(failure: Failure) -> Self {
        Self {
            report: failure.into(),
            ..Self::default()
        }
    }
}

impl Job<'_> {
    /// The names of the file's tests, in order. Syntax errors are a failure only if they leave none.
    pub fn tests(&self) -> Result<Vec<String>, Failure> {
        let file = self.test_source()?;
        let found = on_big_stack(|| tgc_compiler::tests(file.clone()));
        let findings = Findings::new(found.sources, found.diagnostics);
        if found.names.is_empty() && findings.has_errors() {
            return Err(Failure::Rejected(findings));
        }
        Ok(found.names)
    }

    /// The file's tests with their points. A slip here would cost a whole class, so any is a failure.
    #[doc(hidden)]
    pub fn terms(&self) -> Result<Vec<Terms>, Failure> {
        let file = self.test_source()?;
        let mut found = on_big_stack(|| tgc_compiler::tests(file.clone()));
        let (terms, mistakes) = read_terms(file, &found);
        let errors = &mut found.diagnostics;
        errors.retain(|it| matches!(it.code, Code::Syntax | Code::Limit));
        errors.extend(mistakes.into_iter().map(|it| it.severity(Severity::Error)));
        if errors.is_empty() {
            return Ok(terms);
        }
        Err(Failure::Rejected(Findings::new(
            found.sources,
            found.diagnostics,
        )))
    }

    /// Runs the file's top-level code, and then one test.
    pub fn run_test(&self, name: &str, settings: &Settings, monitor: &Monitor) -> TestRun {
        self.prepare_test(name)
            .map_or_else(TestRun::from, |prepared| {
                prepared.run_test(settings, monitor)
            })
    }

    /// The first half of [`Self::run_test`], which no monitor can stop.
    #[doc(hidden)]
    pub fn prepare_test(&self, name: &str) -> Result<Prepared, Failure> {
        let file = self.test_source()?;
        let (terms, mistakes) =
            read_terms(file, &on_big_stack(|| tgc_compiler::tests(file.clone())));
        let mut job = self.clone();
        for &code in terms
            .iter()
            .filter(|it| it.name == name)
            .flat_map(|it| &it.allowed)
        {
            job.policy.allow_anyway(code);
        }
        let name = name.to_owned();
        let (program, mut findings) = job.compile(file, Entry::Test { name })?;
        findings.add_analysis(mistakes);
        Ok(Prepared {
            program,
            entry: tgc_simulator::Entry::Host,
            findings,
        })
    }

    fn test_source(&self) -> Result<&Arc<SourceFile>, Refusal> {
        self.source(
            "is not source code, so it has no tests",
            "give a `.tk` file",
        )
    }
}

impl Prepared {
    /// The second half of [`Job::run_test`].
    #[doc(hidden)]
    pub fn run_test(self, settings: &Settings, monitor: &Monitor) -> TestRun {
        self.run_test_within(settings, monitor, u64::MAX)
    }

    /// The same, but a test that has printed more than `bytes` ends as if its output were closed.
    #[doc(hidden)]
    pub fn run_test_within(
        self,
        settings: &Settings,
        monitor: &Monitor,
        mut bytes: u64,
    ) -> TestRun {
        let mut run = TestRun::default();
        run.report = self.run(settings, monitor, &mut |text| {
            if !run.is_output_cut {
                let kept = text.floor_char_boundary(MOST_OUTPUT - run.output.len());
                run.output += &text[..kept];
                run.is_output_cut = kept < text.len();
            }
            match bytes.checked_sub(text.len() as u64) {
                Some(left) => bytes = left,
                None => return ControlFlow::Break(()),
            }
            ControlFlow::Continue(())
        });
        run
    }
}
