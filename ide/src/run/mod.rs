//! The background run: what happens when this version of a file runs?
//!
//! A [`Run`] holds one [`Trial`] of the program itself, and one more for each kernel that it did
//! not launch (`sample.rs`). Source is compiled with probes, and without the statements that do not
//! compile (`repair/`). A sample can only warn of a race (`assumed.rs`).

mod assumed;
mod block;
mod built;
mod cost;
mod sample;
#[cfg(test)]
mod tests;
mod trial;

use std::sync::Arc;

use tgc_assembler::Program;
use tgc_compiler::{Imports, NoImports, Options};
use tgc_diagnostics::{SourceFile, Span};
use tgc_driver::{Findings, Input, Job, Launch, LaunchRequest, Prepared};
use tgc_simulator::{Budget, Ending, Focus, Monitor, Settings};

use crate::source::Source;
pub(crate) use assumed::with_sample_races;
pub(crate) use block::{RecordedBlock, Watched, describe_grid};
use built::Built;
pub(crate) use cost::Cost;
use sample::Kernel;
use trial::Trial;

/// How many launches are kept to choose from.
const MOST_LAUNCHES: usize = 1000;
/// How many kernels get a sample launch, since each is compiled on its own.
const MOST_SAMPLES: usize = 16;
/// A trial that gives no findings may do only this part of an editor run's work.
const SHARE_OF_WORK: u64 = 16;

#[derive(Default)]
pub struct Run {
    focus: Focus,
    trials: Vec<Trial>,
    findings: Option<Findings>,
    launches: Vec<Launch>,
    launch_count: usize,
    /// In a Python file, how many launches of other parts are numbered before these.
    first_launch: u64,
    built: Option<Built>,
    /// The text that ran, if some statements were left out.
    repaired: Option<Arc<SourceFile>>,
    /// In a Python file, a sentence on where the launches come from.
    origin: Option<&'static str>,
    /// A Python file's run is only these, one for each of its parts.
    parts: Vec<Run>,
}

impl Run {
    pub(crate) fn of_source(
        source: &Source,
        imports: &(dyn Imports + Sync),
        focus: Focus,
        monitor: &Monitor,
    ) -> Self {
        let repaired = source.repaired(imports, || !monitor.is_cancelled());
        if repaired.is_none() && !source.outline().can_run {
            return Self::default();
        }
        let file = repaired.map_or(source.file(), |it| &it.file).clone();
        let mut run = Self {
            focus,
            repaired: repaired.map(|it| it.file.clone()),
            ..Self::default()
        };
        let mut job = Job::new(source.input(&file), imports, Options::default());
        (job.options.optimise, job.options.probes) = (false, true);
        let found = run.try_program(&job, monitor);
        run.findings = found.map(|found| match repaired {
            Some(repaired) => repaired.merge(source.findings(), &found),
            None => found,
        });
        if monitor.is_cancelled() {
            return run;
        }
        // Analysis has seen these kernels already.
        job.options.checks = false;
        if source.replay().is_none() {
            run.try_samples(&job, Kernel::all_in_source(source, &job, &file), monitor);
            run.warn_from_samples(source);
        }
        let sources = repaired.map_or(source.findings().sources(), |it| &it.sources);
        run.built = Some(Built::later(job.input, sources.clone()));
        run
    }

    /// For a program that was read from text, or from what was left of one with errors.
    pub(crate) fn of_assembly(
        program: &Program,
        is_repaired: bool,
        focus: Focus,
        monitor: &Monitor,
    ) -> Self {
        let mut run = Self {
            focus,
            ..Self::default()
        };
        let listing = program.listing.as_ref();
        if let Some(file) = listing.and_then(|listing| program.sources.get(listing.file)) {
            run.repaired = is_repaired.then(|| file.clone());
            let input = Input::Assembly(file.clone());
            let job = Job::new(input, &NoImports, Options::default());
            run.findings = run.try_program(&job, monitor).filter(|_| !is_repaired);
            run.try_samples(&job, Kernel::all_in_program(program), monitor);
        }
        run
    }

    pub(crate) fn of_parts(mut parts: Vec<Self>, findings: Findings) -> Self {
        let mut first_launch = 0;
        for part in &mut parts {
            part.first_launch = first_launch;
            first_launch += part.launches.len() as u64;
        }
        Self {
            findings: Some(findings),
            launches: parts.iter().flat_map(|it| it.launches.clone()).collect(),
            parts,
            ..Self::default()
        }
    }

    pub(crate) fn part(&self, index: usize) -> Option<&Self> {
        self.parts.get(index)
    }

    pub(crate) fn with_origin(mut self, sentence: &'static str) -> Self {
        self.origin = Some(sentence);
        self
    }

    /// Those of analysis and of the run together, unless the run has nothing to add.
    pub fn findings(&self) -> Option<&Findings> {
        self.findings.as_ref()
    }

    /// The program's first launches, each at the index that [`Focus::launch`] gives it.
    pub fn launches(&self) -> &[Launch] {
        &self.launches
    }

    /// Whether the program's own run reached its budget.
    #[doc(hidden)]
    pub fn was_cut_short(&self) -> bool {
        (self.trials.iter()).any(|it| it.sample.is_none() && it.ending == Ending::OutOfBudget)
    }

    /// Whether the program made more launches than [`Self::launches`] lists.
    pub(crate) fn has_more_launches(&self) -> bool {
        self.launch_count > self.launches.len()
    }

    /// One for each version of each kernel.
    pub(crate) fn costs(&self) -> &[Cost] {
        self.built.as_ref().map_or(&[], Built::costs)
    }

    /// Whether a word of the source is in a statement that was left out for its errors.
    pub(crate) fn left_out(&self, source: &Source, word: Span) -> bool {
        let written = source.file().text().get(word.range());
        (self.repaired.as_ref()).is_some_and(|file| file.text().get(word.range()) != written)
    }

    fn try_program(&mut self, job: &Job<'_>, monitor: &Monitor) -> Option<Findings> {
        let settings = settings(1);
        let prepared = job.prepare(&LaunchRequest::default(), &settings).ok()?;
        let (trial, report) = Trial::new(prepared.clone(), &settings, monitor, self.focus);
        let trial = self
            .follow_fault(&trial, prepared, monitor)
            .unwrap_or(trial);
        self.trials.push(trial);
        self.launch_count = report.launches.len();
        self.launches = report.launches[..self.launch_count.min(MOST_LAUNCHES)].to_vec();
        (!report.was_cancelled()).then_some(report.findings)
    }

    /// Unless the user chose a block, the one that faulted has the values worth seeing.
    fn follow_fault(&self, trial: &Trial, prepared: Prepared, monitor: &Monitor) -> Option<Trial> {
        let focus = trial.recording.stopped_in?;
        let mut scenes = trial.recording.scenes.iter();
        let is_recorded = scenes.any(|it| (it.launch, it.block) == (focus.launch, focus.block));
        if trial.ending != Ending::Faulted || self.focus != Focus::default() || is_recorded {
            return None;
        }
        let (again, _) = Trial::new(prepared, &brief_settings(), monitor, focus);
        (again.ending == Ending::Faulted).then_some(again)
    }

    fn try_samples(&mut self, job: &Job<'_>, mut kernels: Vec<Kernel>, monitor: &Monitor) {
        kernels.retain(|kernel| !self.trials.iter().any(|it| it.launched(&kernel.name)));
        let first = kernels.iter().take(MOST_SAMPLES);
        self.trials
            .extend(first.filter_map(|kernel| sample::launch(job, kernel, monitor)));
    }
}

fn brief_settings() -> Settings {
    settings(SHARE_OF_WORK)
}

/// For a run that may do one `share`-th of the work that an editor allows.
pub(crate) fn settings(share: u64) -> Settings {
    let mut settings = Settings::default();
    settings.budget = Some(Budget {
        work: Budget::EDITOR.work / share,
        ..Budget::EDITOR
    });
    settings
}
