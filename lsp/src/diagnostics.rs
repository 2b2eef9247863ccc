//! How does a finding look in an editor? Its notes and help follow its message, and its labels
//! become related information. One that lies in another file shows at what leads to that file.

use std::collections::{HashMap, VecDeque};
use std::fmt::Write as _;
use std::path::Path;

use tgc_diagnostics::{Code, Diagnostic, FileId, Severity, SourceFile, Sources, Span};
use tgc_ide::{Analysis, Run};
use tower_lsp::lsp_types::{self as lsp, DiagnosticSeverity, DiagnosticTag, NumberOrString};

use crate::revision::Revision;

/// Editors show no more than this for a file.
const MOST: usize = 1000;

pub(crate) fn all(
    revision: &Revision,
    analysis: &Analysis,
    run: Option<&Run>,
) -> Vec<lsp::Diagnostic> {
    let findings = analysis.findings(run);
    let presenter = Presenter::new(revision, analysis, findings.sources());
    let shown = findings.diagnostics().iter();
    shown
        .filter_map(|found| presenter.present(found))
        .take(MOST)
        .collect()
}

/// Stands in for the diagnostics of a file that could not be analysed.
pub(crate) fn unchecked(reason: &str) -> lsp::Diagnostic {
    lsp::Diagnostic {
        severity: Some(DiagnosticSeverity::ERROR),
        source: Some("tgc".to_owned()),
        message: reason.to_owned(),
        ..lsp::Diagnostic::default()
    }
}

pub(crate) struct Presenter<'a> {
    revision: &'a Revision,
    analysis: &'a Analysis,
    sources: &'a Sources,
    /// For each imported file, the document's import that leads to it.
    imports: HashMap<FileId, Span>,
}

impl<'a> Presenter<'a> {
    pub fn new(revision: &'a Revision, analysis: &'a Analysis, sources: &'a Sources) -> Self {
        let imports = if analysis.is_assembly() {
            HashMap::new()
        } else {
            leading_imports(sources, analysis.file())
        };
        Self {
            revision,
            analysis,
            sources,
            imports,
        }
    }

    /// `None` for a mere note about another file.
    pub fn present(&self, found: &Diagnostic) -> Option<lsp::Diagnostic> {
        let elsewhere = found.span.filter(|span| span.file != self.analysis.file());
        if elsewhere.is_some() && found.severity == Severity::Note {
            return None;
        }
        let place = found.span.and_then(|span| self.in_document(span));
        let labels = found.labels.iter().map(|it| (it.span, &it.message));
        let related: Vec<_> = (elsewhere.map(|span| (span, &found.message)).into_iter())
            .chain(labels)
            .filter_map(|(span, message)| self.related(span, message))
            .collect();
        let is_needless = matches!(found.code, Code::Unused | Code::RedundantBarrier);
        Some(lsp::Diagnostic {
            range: place
                .map(|span| self.revision.text.range(span))
                .unwrap_or_default(),
            severity: Some(match found.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Note if is_needless => DiagnosticSeverity::HINT,
                Severity::Note => DiagnosticSeverity::INFORMATION,
            }),
            code: Some(NumberOrString::String(found.code.name().to_owned())),
            source: Some("tgc".to_owned()),
            message: self.message(found, elsewhere),
            related_information: (!related.is_empty()).then_some(related),
            tags: is_needless.then(|| vec![DiagnosticTag::UNNECESSARY]),
            ..lsp::Diagnostic::default()
        })
    }

    fn message(&self, found: &Diagnostic, elsewhere: Option<Span>) -> String {
        let mut message = String::new();
        if let Some(span) = elsewhere {
            let name = self.sources[span.file].name();
            let line = self.sources.start(span).line;
            _ = write!(message, "in {name}, line {line}: ");
        }
        message += &found.message;
        if !found.caption.is_empty() {
            _ = write!(message, "\n{}", found.caption);
        }
        for note in &found.notes {
            _ = write!(message, "\nnote: {note}");
        }
        if let Some(help) = &found.help {
            _ = write!(message, "\nhelp: {help}");
        }
        message
    }

    fn related(&self, span: Span, message: &str) -> Option<lsp::DiagnosticRelatedInformation> {
        let locate = |span| self.revision.location(self.analysis, self.sources, span);
        Some(lsp::DiagnosticRelatedInformation {
            location: locate(span).or_else(|| locate(self.in_document(span)?))?,
            message: message.to_owned(),
        })
    }

    /// The span itself, the import that leads to it, or an instruction that was compiled from it.
    fn in_document(&self, span: Span) -> Option<Span> {
        if span.file == self.analysis.file() {
            return Some(span);
        }
        (self.imports.get(&span.file).copied()).or_else(|| self.analysis.instruction_for(span))
    }
}

/// Follows the imports breadth first, so that a file which is imported directly shows there.
fn leading_imports(sources: &Sources, main: FileId) -> HashMap<FileId, Span> {
    let mut unreached: HashMap<&str, FileId> = (sources.iter())
        .filter(|&(id, _)| id != main)
        .filter_map(|(id, file)| Some((Path::new(file.name()).file_stem()?.to_str()?, id)))
        .collect();
    let mut leading = HashMap::new();
    let mut queue = VecDeque::from([main]);
    while let Some(file) = queue.pop_front().filter(|_| !unreached.is_empty()) {
        for (module, span) in imports_in(file, &sources[file]) {
            if let Some(imported) = unreached.remove(module) {
                leading.insert(imported, leading.get(&file).copied().unwrap_or(span));
                queue.push_back(imported);
            }
        }
    }
    leading
}

/// Each imported module, with the line that imports it.
fn imports_in(id: FileId, file: &SourceFile) -> impl Iterator<Item = (&str, Span)> {
    (1..=file.line_count()).filter_map(move |line| {
        let range = file.line_range(line)?;
        let code = file.text()[range.clone()].split('#').next()?.trim_end();
        let module = (code.strip_prefix("from ")).or_else(|| code.strip_prefix("import "))?;
        let span = Span::new(id, range.start..range.start + code.len());
        Some((module.split_whitespace().next()?, span))
    })
}
