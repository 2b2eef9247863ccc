//! Does a student's kernel do what the original does, and in how many instructions?
//!
//! Both are launched on data that the student's program never sees, so it cannot work out the
//! results ahead. Some launches have an array that is too short, so that a lost check shows.

use std::fmt;
use std::ops::ControlFlow;

use tgc_diagnostics::{Diagnostic, count};
use tgc_simulator::{Monitor, Settings};

use super::kernel::unoptimised;
use super::{explain, shown, sides};
use crate::{Comparison, Data, Failure, Input, LaunchRequest, Refusal, Report};

#[rustfmt::skip]
pub(super) const TRIALS: [Trial; 5] = [
    Trial { blocks: 2, threads: 64, n: 5, a_length: 128, out_length: 128 },
    Trial { blocks: 4, threads: 32, n: 12, a_length: 128, out_length: 128 },
    Trial { blocks: 1, threads: 48, n: 0, a_length: 128, out_length: 128 },
    Trial { blocks: 2, threads: 64, n: 3, a_length: 20, out_length: 128 },
    Trial { blocks: 2, threads: 64, n: 1, a_length: 128, out_length: 1 },
];

/// For one thread. Far more than a kernel of the corpus needs, and soon spent by an endless loop.
const MOST_STEPS: u64 = 20_000;
const MOST_MEMORY: u64 = 16 << 20;
const MOST_PRINTED: usize = 16 << 20;

/// One launch of `run(a, out, n)`.
#[derive(Clone, Copy)]
pub(super) struct Trial {
    blocks: u32,
    threads: u32,
    n: u32,
    a_length: u32,
    out_length: u32,
}

pub(super) struct Run {
    report: Report,
    pub printed: String,
}

/// What a kernel does in each trial.
pub(super) struct Behaviour(Vec<Run>);

impl Behaviour {
    pub fn of(kernel: &Input) -> Result<Self, Failure> {
        let runs = TRIALS.iter().map(|trial| trial.run(kernel));
        let runs = runs.collect::<Result<Vec<_>, _>>()?;
        if !runs.iter().any(|run| run.report.is_ok()) {
            let refusal = Refusal::new(format!("{} has an error in every launch", kernel.name()));
            let notes = runs[0].errors().map(|error| error.message.clone());
            return Err(notes.fold(refusal, Refusal::note).into());
        }
        Ok(Self(runs))
    }

    /// Summed over threads, and over the trials that finish.
    pub fn instructions(&self) -> u64 {
        let finished = self.0.iter().filter(|run| run.report.finished());
        let launches = finished.flat_map(|run| &run.report.launches);
        launches.map(|launch| launch.instructions).sum()
    }

    /// The instructions in which `answer` does the same, or else the first difference.
    pub fn compare(&self, answer: &Input) -> Result<u64, String> {
        let mut runs = Vec::new();
        for (trial, expected) in TRIALS.iter().zip(&self.0) {
            let found = trial.run(answer).map_err(explain)?;
            if let Some(difference) = found.difference(expected) {
                return Err(format!("with {trial}:\n{difference}"));
            }
            runs.push(found);
        }
        Ok(Self(runs).instructions())
    }
}

impl Trial {
    pub fn run(self, kernel: &Input) -> Result<Run, Failure> {
        let mut settings = Settings::default();
        (settings.max_steps, settings.max_memory) = (MOST_STEPS, MOST_MEMORY);
        settings.jobs = Some(1);
        let prepared = unoptimised(kernel.clone()).prepare(&self.request()?, &settings)?;
        let mut printed = String::new();
        let report = prepared.run(&settings, &Monitor::default(), &mut |text| {
            printed += text;
            match printed.len() > MOST_PRINTED {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        });
        Ok(Run { report, printed })
    }

    fn request(self) -> Result<LaunchRequest, Refusal> {
        // From -20 to 80, in no order.
        let scattered = |at: u32| i64::from((7 * at * at + 13 * at + 31 * self.n) % 101) - 20;
        let a = Vec::from_iter((0..self.a_length).map(scattered));
        let out = vec![-1; self.out_length as usize];
        let argument =
            |name: &str, text: String| Data::parse(name, &text).map(|it| (name.into(), it));
        Ok(LaunchRequest {
            blocks: Some([self.blocks, 1, 1]),
            threads: Some([self.threads, 1, 1]),
            arguments: vec![
                argument("a", format!("{a:?}"))?,
                argument("out", format!("{out:?}"))?,
                argument("n", self.n.to_string())?,
            ],
            ..LaunchRequest::default()
        })
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let blocks = count(self.blocks as usize, "block");
        write!(
            formatter,
            "{blocks} of {} threads, n = {}, len(a) = {} and len(out) = {}",
            self.threads, self.n, self.a_length, self.out_length
        )
    }
}

impl Run {
    fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        let findings = self.report.findings.diagnostics().iter();
        findings.filter(|found| found.is_error())
    }

    /// Errors are compared by their words: a load with no `bound` has the same code, but no index.
    /// Numbers do not count, since the order of blocks decides which thread is the first to fault.
    fn difference(&self, expected: &Self) -> Option<String> {
        let words = |error: &Diagnostic| error.message.replace(|it: char| it.is_ascii_digit(), "");
        let lacks = |run: &Self, error| run.errors().all(|it| words(it) != words(error));
        if let Some(lost) = expected.errors().find(|it| lacks(self, it)) {
            let found = self
                .errors()
                .last()
                .map_or("no error", |it| it.message.as_str());
            return Some(sides("the error", found, &lost.message));
        }
        if let Some(new) = self.errors().find(|it| lacks(expected, it)) {
            return Some(shown(new, self.report.findings.sources()));
        }
        if !self.report.finished() && !expected.report.finished() {
            return None;
        }
        let (found, expected) = (
            (&self.report, &*self.printed),
            (&expected.report, &*expected.printed),
        );
        match Comparison::of(found, expected) {
            Ok(comparison) => {
                (comparison.difference).map(|it| sides(&it.place, &it.found, &it.expected))
            }
            Err(refusal) => Some(refusal.message),
        }
    }
}
