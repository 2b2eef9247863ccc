//! The background run: what happens when this version of a file runs?
//!
//! A [`Run`] holds one [`Trial`] of the program itself, and one more for each kernel that it did
//! not launch (`sample.rs`). Source is compiled with probes, and without the statements that do not
//! compile (`repair.rs`). Only a trial of the unchanged program gives findings.

mod cost;
mod place;
mod repair;
mod sample;
mod trial;

use tgc_assembler::Program;
use tgc_compiler::{Imports, NoImports, Options};
use tgc_driver::{Findings, Input, Job, LaunchRequest, Report};
use tgc_simulator::{Budget, Focus, Grid, Monitor, Settings};

use crate::source::Source;
pub(crate) use cost::Cost;
pub(crate) use place::{Place, Watched, describe_grid};
use sample::Kernel;
use trial::Trial;

/// How many launches are kept to choose from.
const MOST_LAUNCHES: usize = 1000;
/// How many kernels get a sample launch, since each is compiled on its own.
const MOST_SAMPLES: usize = 16;

#[derive(Default)]
pub(crate) struct Run {
    focus: Focus,
    trials: Vec<Trial>,
    findings: Option<Findings>,
    launches: Vec<LaunchChoice>,
    launch_count: usize,
    costs: Vec<Cost>,
    /// Some statements were left out.
    is_repaired: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LaunchChoice {
    /// Counted from 0, as [`Focus::launch`] is.
    pub index: u64,
    pub kernel: String,
    pub grid: Grid,
}

impl Run {
    pub fn of_source(
        source: &Source,
        imports: &(dyn Imports + Sync),
        focus: Focus,
        monitor: &Monitor,
    ) -> Self {
        let Some(file) = repair::runnable(source, imports, monitor) else {
            return Self::default();
        };
        let mut run = Self {
            focus,
            is_repaired: file.text() != source.file().text(),
            ..Self::default()
        };
        let ordinary = Job::new(Input::Source(file.clone()), imports, Options::default());
        let mut probed = Job::new(Input::Source(file.clone()), imports, Options::default());
        (probed.options.optimise, probed.options.probes) = (false, true);
        run.try_program(&probed, monitor);
        if !run.launches.is_empty() && !monitor.is_cancelled() {
            run.add_costs(&ordinary, &LaunchRequest::default());
        }
        // A sample's findings are dropped, so it needs no analysis.
        probed.options.checks = false;
        for kernel in run.unlaunched(Kernel::all_in_source(source, &probed, &file)) {
            if let Some(request) = run.try_sample(&probed, &kernel, monitor)
                && !run.costs.iter().any(|cost| cost.kernel == kernel.name)
            {
                run.add_costs(&ordinary, &request);
            }
        }
        run
    }

    /// For a program that was read from text.
    pub fn of_assembly(program: &Program, focus: Focus, monitor: &Monitor) -> Self {
        let mut run = Self {
            focus,
            ..Self::default()
        };
        let listing = program.listing.as_ref();
        if let Some(file) = listing.and_then(|listing| program.sources.get(listing.file)) {
            let job = Job::new(Input::Assembly(file.clone()), &NoImports, Options::default());
            run.try_program(&job, monitor);
            for kernel in run.unlaunched(Kernel::all_in_program(program)) {
                run.try_sample(&job, &kernel, monitor);
            }
        }
        run
    }

    /// Those of analysis and of the run together, unless the run has nothing to add.
    pub fn findings(&self) -> Option<&Findings> {
        self.findings.as_ref()
    }

    /// The program's first launches, in order.
    pub fn launches(&self) -> Vec<LaunchChoice> {
        self.launches.clone()
    }

    /// Whether the program made more launches than [`Self::launches`] lists.
    pub fn has_more_launches(&self) -> bool {
        self.launch_count > self.launches.len()
    }

    /// One for each version of each kernel.
    pub fn costs(&self) -> &[Cost] {
        &self.costs
    }

    fn try_program(&mut self, job: &Job<'_>, monitor: &Monitor) {
        let settings = settings(Budget::EDITOR);
        let Ok(prepared) = job.prepare(&LaunchRequest::default(), &settings) else {
            return;
        };
        let (trial, report) = Trial::new(prepared, &settings, monitor, self.focus);
        self.trials.push(trial);
        self.note_launches(&report);
        if !self.is_repaired && !report.was_cancelled() {
            self.findings = Some(report.findings);
        }
    }

    fn note_launches(&mut self, report: &Report) {
        self.launch_count = report.launches.len();
        let first = (0..).zip(&report.launches).take(MOST_LAUNCHES);
        self.launches.extend(first.map(|(index, launch)| LaunchChoice {
            index,
            kernel: launch.kernel.clone(),
            grid: launch.grid,
        }));
    }

    fn unlaunched(&self, mut kernels: Vec<Kernel>) -> Vec<Kernel> {
        kernels.retain(|kernel| !self.trials.iter().any(|it| it.launched(&kernel.name)));
        kernels.truncate(MOST_SAMPLES);
        kernels
    }

    fn try_sample(
        &mut self,
        job: &Job<'_>,
        kernel: &Kernel,
        monitor: &Monitor,
    ) -> Option<LaunchRequest> {
        let (trial, request) = sample::launch(job, kernel, monitor)?;
        self.trials.push(trial);
        Some(request)
    }

    fn add_costs(&mut self, job: &Job<'_>, request: &LaunchRequest) {
        if let Ok(prepared) = job.prepare(request, &Settings::default()) {
            self.costs.extend(Cost::of_kernels(&prepared.program));
        }
    }
}

fn settings(budget: Budget) -> Settings {
    let mut settings = Settings::default();
    settings.budget = Some(budget);
    settings
}
