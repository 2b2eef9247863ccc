//! Does an edit cure a race, and bring no new fault?
//!
//! The text is analysed and briefly run, with and without the edit. A race is known again by the
//! text of its two accesses, since an edit moves them. If neither analysis nor the brief run finds
//! the race, nothing can vouch for an edit, and none is offered.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use tgc_compiler::Options;
use tgc_diagnostics::{Code, Diagnostic, SourceFile, Span};
use tgc_driver::{Failure, Findings, Input, Job, LaunchRequest};
use tgc_simulator::Monitor;

use super::{Document, places};
use crate::answers::Edit;
use crate::run;
use crate::source::Source;

/// The part of an editor run's work that one check may do. Fixes are asked for as the cursor moves.
const SHARE_OF_WORK: u64 = 8;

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
        (trial.races(&trial.before, &[]) > 0).then_some(trial)
    }

    pub fn passes(&self, edits: &[Edit]) -> bool {
        let Some(after) = check(self.document, &self.document.edited(edits)) else {
            return false;
        };
        // `unused` is held back while there is an error, so it is not the edit's doing.
        let is_no_worse =
            |&code| code == Code::Unused || count(&after, code) <= count(&self.before, code);
        self.races(&after, &written(edits)) < self.races(&self.before, &[])
            && Code::ALL.iter().all(is_no_worse)
    }

    /// An access in `rewritten` text may be one of ours in a new spelling.
    fn races(&self, findings: &Findings, rewritten: &[Range<usize>]) -> usize {
        let is_rewritten = |place: Span| {
            let start = place.start as usize;
            self.document.holds(place) && rewritten.iter().any(|it| it.contains(&start))
        };
        let has = |race: &Diagnostic, access| {
            places(race).any(|it| findings.sources().text(it) == access || is_rewritten(it))
        };
        let is_ours = |found: &&Diagnostic| {
            found.code == Code::DataRace && self.accesses.iter().all(|&access| has(found, access))
        };
        findings.diagnostics().iter().filter(is_ours).count()
    }
}

pub(super) fn count(findings: &Findings, code: Code) -> usize {
    let all = findings.diagnostics().iter();
    all.filter(|it| it.code == code).count()
}

/// Where the text of each edit stands once all are made.
fn written(edits: &[Edit]) -> Vec<Range<usize>> {
    let place = |edit: &Edit| {
        let before = || edits.iter().filter(|other| other.span < edit.span);
        let added: usize = before().map(|it| it.text.len()).sum();
        let removed: usize = before().map(|it| it.span.range().len()).sum();
        let start = edit.span.start as usize + added - removed;
        start..start + edit.text.len()
    };
    edits.iter().map(place).collect()
}

/// What analysis and a brief run find in a version of the document.
pub(super) fn check(document: Document, text: &str) -> Option<Findings> {
    let file = Arc::new(SourceFile::new(document.file.name(), text));
    if document.is_assembly {
        return run_briefly(document, Input::Assembly(file));
    }
    if let Some(replay) = document.replay {
        return run_briefly(document, replay.input(&file));
    }
    let findings = run_briefly(document, Input::Source(file.clone()))?;
    let source = Source::analyse(file, document.imports);
    Some(run::with_sample_races(&source, document.imports, findings))
}

fn run_briefly(document: Document, input: Input) -> Option<Findings> {
    let settings = run::settings(SHARE_OF_WORK);
    let job = Job::new(input, document.imports, Options::default());
    match job.prepare(&LaunchRequest::default(), &settings) {
        Ok(prepared) => {
            let ignore = &mut |_: &str| ControlFlow::Continue(());
            let report = prepared.run(&settings, &Monitor::default(), ignore);
            Some(report.findings)
        }
        Err(Failure::Rejected(findings)) => Some(findings),
        Err(Failure::Refused(_)) => None,
    }
}
