//! Does an edit cure a race, and bring no new fault?
//!
//! The text is analysed and briefly run, with and without the edit. A race is known again by the
//! text of its two accesses, since an edit moves them. If the brief run does not get as far as the
//! race, analysis alone vouches for the edit.

use std::ops::ControlFlow;
use std::sync::Arc;

use tgc_compiler::Options;
use tgc_diagnostics::{Code, Diagnostic, SourceFile};
use tgc_driver::{Failure, Findings, Input, Job, LaunchRequest};
use tgc_simulator::{Monitor, Settings};

use super::{Document, places};
use crate::answers::Edit;

pub(super) struct Trial<'a> {
    document: Document<'a>,
    accesses: [&'a str; 2],
    before: Findings,
}

impl<'a> Trial<'a> {
    /// Gives nothing if there is no way to tell a good edit from a bad one.
    pub fn new(document: Document<'a>, accesses: [&'a str; 2]) -> Option<Self> {
        let before = check(document, document.text())?;
        let trial = Self {
            document,
            accesses,
            before,
        };
        // Assembly has no analysis to fall back on.
        (!document.context.is_assembly || trial.races(&trial.before) > 0).then_some(trial)
    }

    pub fn passes(&self, edits: &[Edit]) -> bool {
        let Some(after) = check(self.document, &self.document.edited(edits)) else {
            return false;
        };
        let count = |findings: &Findings, code| {
            findings
                .diagnostics()
                .iter()
                .filter(|it| it.code == code)
                .count()
        };
        // `unused` is held back while there is an error, so it is not the edit's doing.
        let is_no_worse =
            |&code| code == Code::Unused || count(&after, code) <= count(&self.before, code);
        self.races(&after) < self.races(&self.before).max(1) && Code::ALL.iter().all(is_no_worse)
    }

    fn races(&self, findings: &Findings) -> usize {
        let has = |race: &Diagnostic, access| {
            places(race).any(|it| findings.sources().text(it) == access)
        };
        let is_ours = |found: &&Diagnostic| {
            found.code == Code::DataRace && self.accesses.iter().all(|&access| has(found, access))
        };
        findings.diagnostics().iter().filter(is_ours).count()
    }
}

/// What analysis and a brief run find in a version of the document.
pub(super) fn check(document: Document, text: &str) -> Option<Findings> {
    let file = Arc::new(SourceFile::new(document.file.name(), text));
    let input = if document.context.is_assembly {
        Input::Assembly(file)
    } else {
        Input::Source(file)
    };
    let mut settings = Settings::default();
    (settings.max_steps, settings.max_memory) = (100_000, 64 << 20);
    let job = Job::new(input, document.context.imports, Options::default());
    match job.prepare(&LaunchRequest::default(), &settings) {
        Ok(prepared) => {
            let ignore = &mut |_: &str| ControlFlow::Continue(());
            Some(
                prepared
                    .run(&settings, &Monitor::default(), ignore)
                    .findings,
            )
        }
        Err(Failure::Rejected(findings)) => Some(findings),
        Err(Failure::Refused(_)) => None,
    }
}
