//! Which diagnostics does the user see, and in what order?
//!
//! Every diagnostic passes through [`Findings::add`], whoever found it, so policy belongs there.
//! Analysis comes first, in the order of the source. A run's findings follow as they happened, so
//! that the fault that stopped it is the last.

use std::collections::HashSet;

use tgc_diagnostics::{Diagnostic, FoundBy, Sources};

/// Diagnostics, each fault once, with the files that they point into.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    sources: Sources,
    diagnostics: Vec<Diagnostic>,
}

impl Findings {
    pub fn new(sources: Sources, diagnostics: Vec<Diagnostic>) -> Self {
        let mut findings = Self {
            sources,
            diagnostics: Vec::new(),
        };
        findings.add(diagnostics);
        findings
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    pub(crate) fn add(&mut self, diagnostics: Vec<Diagnostic>) {
        self.diagnostics.extend(diagnostics);
        self.drop_repeats();
        self.diagnostics.sort_by_key(|found| match found.found_by {
            FoundBy::Analysis => (0, found.span.map(|span| (span.file, span.start))),
            FoundBy::Simulation => (1, None),
        });
    }

    /// Where both found a fault the run's account stays, since it has the threads and values.
    fn drop_repeats(&mut self) {
        let seen_running: HashSet<_> = self
            .diagnostics
            .iter()
            .filter(|found| found.found_by == FoundBy::Simulation)
            .map(|found| (found.code, found.span))
            .collect();
        let mut said = HashSet::new();
        self.diagnostics.retain(|found| {
            let fault = (found.code, found.span);
            let superseded = found.found_by == FoundBy::Analysis && seen_running.contains(&fault);
            !superseded && said.insert((fault, found.message.clone()))
        });
    }
}

#[cfg(test)]
mod tests {
    use tgc_diagnostics::{Code, FileId, Span};

    use super::*;

    #[test]
    fn each_fault_comes_once_with_the_run_last() {
        let at =
            |start, code, message| Diagnostic::new(code, Span::new(FileId(0), start..9), message);
        let analysis = vec![
            at(7, Code::Unused, "late"),
            at(5, Code::OutOfBounds, "foreseen"),
            at(2, Code::Unused, "early"),
            at(2, Code::Unused, "early"),
        ];
        let run = [
            at(8, Code::IntegerOverflow, "wrapped"),
            at(5, Code::OutOfBounds, "seen"),
        ];
        let mut findings = Findings::new(Sources::default(), analysis);
        findings.add(run.map(|found| found.found_by(FoundBy::Simulation)).into());
        let messages: Vec<_> = findings
            .diagnostics()
            .iter()
            .map(|found| &found.message)
            .collect();
        assert_eq!(messages, ["early", "late", "wrapped", "seen"]);
    }
}
