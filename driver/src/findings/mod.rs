//! Which diagnostics does the user see, and in what order?
//!
//! 1. `merge.rs` joins what analysis and a run found, so that each fault comes once.
//! 2. `policy.rs` drops what is allowed and makes errors of what is denied, by the flags and by
//!    the comments that `comments.rs` reads.
//!
//! Analysis comes first, in the order of the source. A run's findings follow as they happened, so
//! that the fault that stopped it is the last.

mod comments;
mod merge;
mod policy;
mod terms;

use std::collections::HashSet;

use tgc_diagnostics::{Diagnostic, FoundBy, Sources, Span};
use tgc_simulator::{Ending, Outcome};

use comments::AllowedLines;
pub use policy::{Policy, Selector, code_named};
pub use terms::Terms;
pub(crate) use terms::read_terms;

/// Diagnostics, each fault once, with the files that they point into.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    sources: Sources,
    judge: Box<Judge>,
    /// As their finders gave them, since a run may yet settle one that the policy has changed.
    found: Vec<Diagnostic>,
    shown: Vec<Diagnostic>,
}

/// Everything that decides whether a finding is shown, and how severe it is.
#[derive(Clone, Debug, Default)]
struct Judge {
    policy: Policy,
    allowed_lines: AllowedLines,
    has_program: bool,
}

impl Findings {
    /// Findings with nothing allowed or denied.
    pub fn new(sources: Sources, diagnostics: Vec<Diagnostic>) -> Self {
        let mut findings = Self {
            sources,
            found: diagnostics,
            ..Self::default()
        };
        findings.show();
        findings
    }

    /// `is_checked` says in which files a mistaken `tgc: allow` comment gets a warning.
    pub(crate) fn judged(
        sources: Sources,
        mut found: Vec<Diagnostic>,
        has_program: bool,
        policy: &Policy,
        is_checked: impl Fn(&str) -> bool,
    ) -> Self {
        let mut allowed_lines = AllowedLines::default();
        for (id, file) in sources.iter().filter(|_| policy.obeys_comments) {
            let warnings = allowed_lines.read(id, file);
            if is_checked(file.name()) {
                found.extend(warnings);
            }
        }
        let mut findings = Self {
            sources,
            judge: Box::new(Judge {
                policy: policy.clone(),
                allowed_lines,
                has_program,
            }),
            found,
            shown: Vec::new(),
        };
        findings.show();
        findings
    }

    /// As [`Self::judge`], for a finding in files that no compilation has read.
    #[doc(hidden)]
    pub fn judge_alone(
        found: &Diagnostic,
        sources: &Sources,
        policy: &Policy,
    ) -> Option<Diagnostic> {
        Self::judged(sources.clone(), Vec::new(), true, policy, |_| false).judge(found)
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.shown
    }

    pub fn has_errors(&self) -> bool {
        self.shown.iter().any(Diagnostic::is_error)
    }

    /// A finding as the flags and comments have it shown; `None` if they allow it.
    pub fn judge(&self, found: &Diagnostic) -> Option<Diagnostic> {
        let judge = &self.judge;
        let has_comment = judge.allowed_lines.cover(found, &self.sources);
        (judge.policy).judge(found.clone(), has_comment, judge.has_program)
    }

    /// Takes the diagnostics of a run.
    #[doc(hidden)]
    pub fn add_outcome(&mut self, outcome: &mut Outcome) {
        // A run that was cut short might have gone on to diverge.
        let sound_barriers = match outcome.ending {
            Ending::Finished => &outcome.barriers_passed[..],
            _ => &[],
        };
        self.add_run(std::mem::take(&mut outcome.diagnostics), sound_barriers);
    }

    /// `sound_barriers` are those that a whole run reached, and always with all threads together.
    pub(crate) fn add_run(&mut self, seen: Vec<Diagnostic>, sound_barriers: &[Span]) {
        let foreseen = std::mem::take(&mut self.found);
        self.found = merge::merge(foreseen, seen, sound_barriers);
        self.show();
    }

    /// Adds what a later stage of the compiler found.
    pub(crate) fn add_analysis(&mut self, found: Vec<Diagnostic>) {
        self.found.extend(found);
        self.show();
    }

    fn show(&mut self) {
        self.found.sort_by_key(|found| match found.found_by {
            FoundBy::Analysis => (0, found.span.map(|span| (span.file, span.start))),
            FoundBy::Simulation => (1, None),
        });
        let mut said = HashSet::new();
        self.shown = (self.found.iter().filter_map(|found| self.judge(found)))
            .filter(|found| said.insert((found.code, found.span, found.message.clone())))
            .collect();
    }
}

/// A diagnostic's own place, and then those of its labels.
fn places(diagnostic: &Diagnostic) -> impl Iterator<Item = Span> {
    let labelled = diagnostic.labels.iter().map(|label| label.span);
    diagnostic.span.into_iter().chain(labelled)
}

#[cfg(test)]
mod tests;
