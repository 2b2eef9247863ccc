//! How does a finding look in an editor? Its notes and help follow its message, and one that lies in
//! another file shows at what leads to that file.

use std::collections::{HashMap, VecDeque};
use std::fmt::Write as _;
use std::path::Path;

use tgc_diagnostics::{Code, Diagnostic, FileId, Severity, SourceFile, Sources, Span};

use crate::{Analysis, Run};

/// Editors show no more than this for a file.
const MOST: usize = 1000;

pub struct Problem<'a> {
    pub found: &'a Diagnostic,
    /// In the document.
    pub place: Option<Span>,
    pub message: String,
    /// Its labels, after its own place if that is in another file.
    pub related: Vec<Related<'a>>,
    /// Whether it is about code that could go.
    pub is_needless: bool,
}

pub struct Related<'a> {
    pub span: Span,
    /// What stands for that span in the document.
    pub place: Option<Span>,
    pub message: &'a str,
}

impl Analysis {
    /// All of [`Self::findings`] but the mere notes about other files.
    pub fn problems<'a>(&'a self, run: Option<&'a Run>) -> Vec<Problem<'a>> {
        let findings = self.findings(run);
        let sources = findings.sources();
        let imports = match self.is_assembly() {
            true => HashMap::new(),
            false => leading_imports(sources, self.file()),
        };
        // The span itself, the import that leads to it, or an instruction that was compiled from it.
        let place = |span: Span| match span.file == self.file() {
            true => Some(span),
            false => (imports.get(&span.file).copied()).or_else(|| self.instruction_for(span)),
        };
        let present = |found: &'a Diagnostic| {
            let elsewhere = found.span.filter(|span| span.file != self.file());
            if elsewhere.is_some() && found.severity == Severity::Note {
                return None;
            }
            let labels = found.labels.iter().map(|it| (it.span, &it.message));
            let related = (elsewhere.map(|span| (span, &found.message)).into_iter())
                .chain(labels)
                .map(|(span, message)| Related {
                    span,
                    place: place(span),
                    message,
                });
            Some(Problem {
                found,
                place: found.span.and_then(place),
                message: message(found, elsewhere, sources),
                related: related.collect(),
                is_needless: matches!(found.code, Code::Unused | Code::RedundantBarrier),
            })
        };
        let all = findings.diagnostics().iter();
        all.filter_map(present).take(MOST).collect()
    }
}

fn message(found: &Diagnostic, elsewhere: Option<Span>, sources: &Sources) -> String {
    let mut message = String::new();
    if let Some(span) = elsewhere {
        let name = sources[span.file].name();
        let line = sources.start(span).line;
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
