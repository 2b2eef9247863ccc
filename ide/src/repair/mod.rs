//! How much of a file with errors can still run, and which findings of that run can be believed?
//!
//! 1. `sketch.rs` reads the file by its tokens, one `line.rs` at a time, so it may be any Python.
//! 2. `omissions.rs` leaves out each statement with an error, and those that need it.
//! 3. `text.rs` writes what is left. That may have new errors, so we go round a few times.
//! 4. `doubts.rs` picks the findings that nothing left out could have changed.

mod calls;
mod doubts;
mod line;
mod omissions;
mod sketch;
#[cfg(test)]
mod tests;
mod text;

use std::sync::Arc;

use tgc_compiler::Imports;
use tgc_diagnostics::{Diagnostic, FileId, SourceFile, Sources, Span};
use tgc_driver::Findings;

use crate::source::Source;
pub(crate) use calls::Effect;
pub(crate) use doubts::Doubts;
pub(crate) use line::Kind;
pub(crate) use omissions::{Omissions, State, imported_modules, imports_built_ins};
pub(crate) use sketch::{Sketch, logical_lines};
pub(crate) use text::guess;

pub(crate) const MOST_ROUNDS: usize = 8;

/// What is left of a file that does not compile.
pub(crate) struct Repaired {
    pub file: Arc<SourceFile>,
    /// With the files that it still imports.
    pub sources: Sources,
    /// The whole file's, with those that its errors had hidden from analysis.
    pub findings: Findings,
    doubts: Doubts,
}

impl Repaired {
    /// `None` if nothing that compiles is left, or if `is_wanted` says to stop.
    pub fn new(
        source: &Source,
        imports: &(dyn Imports + Sync),
        is_wanted: impl Fn() -> bool,
    ) -> Option<Self> {
        let fresh = || Omissions::new(Arc::new(Sketch::new(source.file().clone())), false);
        let mut omissions = source.omissions().cloned().unwrap_or_else(fresh);
        let mut repaired = None;
        for _ in (0..=MOST_ROUNDS).take_while(|_| is_wanted()) {
            let current = repaired.as_ref().unwrap_or(source);
            if current.outline().can_run {
                let mut this = Self {
                    file: current.file().clone(),
                    sources: current.findings().sources().clone(),
                    findings: Findings::default(),
                    doubts: Doubts::new(omissions),
                };
                this.findings = this.merge(source.findings(), current.findings());
                return Some(this);
            }
            omissions.blame_all(current.findings(), imports, |_| true);
            omissions.settle().then_some(())?;
            repaired = Some(Source::new(
                omissions.file(),
                imports,
                source.replay().cloned(),
            ));
        }
        None
    }

    /// The file's own findings, and those of the repaired program that hold for it too.
    pub fn merge(&self, own: &Findings, found: &Findings) -> Findings {
        let is_same =
            |one: &Diagnostic, other: &Diagnostic| (one.code, one.span) == (other.code, other.span);
        let is_new = |found: &Diagnostic| !own.diagnostics().iter().any(|it| is_same(it, found));
        // Only the document keeps its number among the files when an import is left out.
        let has_same_files = own.sources().iter().count() == found.sources().iter().count();
        let is_placed = |found: &Diagnostic| {
            let mut places = found
                .span
                .iter()
                .chain(found.labels.iter().map(|it| &it.span));
            has_same_files || places.all(|it| it.file == FileId::default())
        };
        let sound = (found.diagnostics().iter()).filter(|it| {
            is_new(it) && is_placed(it) && !is_left_out_note(it) && self.doubts.spares(it)
        });
        let all = own.diagnostics().iter().chain(sound).cloned().collect();
        Findings::new(own.sources().clone(), all)
    }
}

impl Omissions {
    /// Blames the lines that have errors, as far as `may_go`. An error in another file is that of the imports.
    pub(crate) fn blame_all(
        &mut self,
        findings: &Findings,
        imports: &dyn Imports,
        may_go: impl Fn(usize) -> bool,
    ) {
        let sketch = self.sketch.clone();
        let errors = findings.diagnostics().iter().filter(|it| it.is_error());
        let (mut own, foreign): (Vec<Span>, _) = errors
            .filter_map(|it| it.span)
            .partition(|it| it.file == FileId::default());
        // A second error in one line is no sign that the first cure has failed.
        own.sort_unstable();
        own.dedup_by_key(|it| sketch.line_at(it.start));
        let ran = self.states.clone();
        for error in own
            .iter()
            .filter(|it| it.start as usize <= sketch.file.text().len())
        {
            let is_untouched = |line: usize| may_go(line) && self.states[line] == ran[line];
            if sketch.line_at(error.start).is_some_and(is_untouched) {
                self.blame(error.range());
            }
        }
        for line in (0..sketch.lines.len()).filter(|_| !foreign.is_empty()) {
            let is_import =
                sketch.lines[line].kind == Kind::Import && !imports_built_ins(&sketch, line);
            if is_import && imported_modules(&sketch, line).any(|it| imports.read(it).is_ok()) {
                self.leave_out(line);
            }
        }
    }
}

/// A Python file's text, with every byte of its kernels and device functions in its place.
pub(crate) fn only_device_code(file: &SourceFile) -> String {
    let sketch = Arc::new(Sketch::new(Arc::new(SourceFile::new(
        file.name(),
        file.text(),
    ))));
    let mut omissions = Omissions::new(sketch.clone(), true);
    for (line, place) in sketch.places.iter().enumerate() {
        if place.device.is_none() && omissions.runs(line) {
            omissions.leave_out(line);
        }
    }
    omissions.file().text().to_owned()
}

/// Whether this says that no guess at an unlaunched kernel's types suits it.
pub(crate) fn is_left_out_note(found: &Diagnostic) -> bool {
    found.code == tgc_diagnostics::Code::TypeMismatch && !found.is_error()
}

pub(crate) fn errors_in(findings: &Findings, file: FileId) -> impl Iterator<Item = Span> {
    let errors = findings.diagnostics().iter().filter(|it| it.is_error());
    errors.filter_map(move |it| it.span.filter(|span| span.file == file))
}
