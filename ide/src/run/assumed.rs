//! What may a sample launch say of a kernel that nothing launches yet, or that a run stops short of?
//!
//! Only that it races, as a warning that names the launch. Its other faults, such as an index out
//! of bounds, say more about the guessed sizes than about the kernel.

use tgc_compiler::editor::{DefinitionKind, StatementKind};
use tgc_compiler::{Imports, Options};
use tgc_diagnostics::{Code, Diagnostic, Severity};
use tgc_driver::{Findings, Input, Job};
use tgc_simulator::Monitor;

use super::sample::Kernel;
use super::trial::Trial;
use super::{Run, describe_grid};
use crate::source::Source;

/// Adds what sample launches find to the findings of a program that ran without them.
pub(crate) fn with_sample_races(
    source: &Source,
    imports: &(dyn Imports + Sync),
    findings: Findings,
) -> Findings {
    let is_stopped = is_stopped(&findings);
    if !is_stopped && unlaunched(source).next().is_none() {
        return findings;
    }
    let input = Input::Source(source.file().clone());
    let mut job = Job::new(input, imports, Options::default());
    (job.options.optimise, job.options.checks) = (false, false);
    let mut kernels = Kernel::all_in_source(source, &job, source.file());
    kernels.retain(|kernel| is_stopped || unlaunched(source).any(|name| name == kernel.name));
    let mut run = Run::default();
    run.try_samples(&job, kernels, &Monitor::default());
    run.with_races(source, &findings).unwrap_or(findings)
}

impl Run {
    pub(super) fn warn_from_samples(&mut self, source: &Source) {
        let known = self.findings.as_ref().unwrap_or(source.known_findings());
        if let Some(more) = self.with_races(source, known) {
            self.findings = Some(more);
        }
    }

    /// `None` if the samples have nothing to add.
    fn with_races(&self, source: &Source, known: &Findings) -> Option<Findings> {
        let mut new: Vec<Diagnostic> = Vec::new();
        let racy = self.trials.iter().filter(|it| !it.sample_races.is_empty());
        for trial in racy.filter(|it| self.ran_whole(source, it)) {
            let reason = match unlaunched(source).any(|name| trial.launched(name)) {
                true if source.omissions().is_some() => {
                    "no launch of this kernel can run without Python"
                }
                true => "nothing launches this kernel",
                false if is_stopped(known) => "the run stops before it launches this kernel",
                false => continue,
            };
            for race in &trial.sample_races {
                let mut said = known.diagnostics().iter().chain(&new);
                if !said.any(|it| is_same_race(it, race)) {
                    new.extend(assuming(trial, race, reason));
                }
            }
        }
        let all = || [known.diagnostics(), &new].concat();
        (!new.is_empty()).then(|| Findings::new(known.sources().clone(), all()))
    }

    /// A statement that was left out might be the very barrier.
    fn ran_whole(&self, source: &Source, trial: &Trial) -> bool {
        let reached = || trial.reach.iter().flatten();
        let names = || reached().filter_map(|&it| trial.program.function(it).span);
        !source.outline().statements.iter().any(|it| {
            it.kind == StatementKind::Def
                && it.span.file == Default::default()
                && names().any(|name| it.span.contains(name))
                && self.left_out(source, it.span)
        })
    }
}

fn unlaunched(source: &Source) -> impl Iterator<Item = &str> {
    let outline = source.outline();
    outline.definitions.iter().filter_map(|it| match &it.kind {
        DefinitionKind::Function(function) if outline[function.body].has_guessed_types => {
            Some(it.name.as_str())
        }
        _ => None,
    })
}

/// Whether there is a fault that ends a run.
fn is_stopped(findings: &Findings) -> bool {
    use Code::{AssertionFailed, BadLaunch, DivisionByZero, OutOfBounds, Timeout};
    let mut errors = findings.diagnostics().iter().filter(|it| it.is_error());
    errors.any(|it| {
        matches!(
            it.code,
            AssertionFailed | BadLaunch | DivisionByZero | OutOfBounds | Timeout
        )
    })
}

fn is_same_race(known: &Diagnostic, race: &Diagnostic) -> bool {
    let accesses = |it: &Diagnostic| [it.span, it.labels.first().map(|label| label.span)];
    known.code == Code::DataRace && accesses(race).iter().any(|it| accesses(known).contains(it))
}

fn assuming(trial: &Trial, race: &Diagnostic, reason: &str) -> Option<Diagnostic> {
    let scene = trial.recording.scenes.last()?;
    let name = trial.program.function(scene.kernel?).source_name();
    let (grid, arguments) = (describe_grid(scene.grid), trial.sample.as_ref()?);
    Some(race.clone().severity(Severity::Warning).note(format!(
        "{reason}, so this assumes a sample launch with {grid}: `{name}({arguments})`"
    )))
}
