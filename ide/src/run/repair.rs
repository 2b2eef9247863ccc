//! How much of a file with errors can still run?
//!
//! Each statement with an error becomes `0` and spaces, so that every other byte keeps its offset.
//! That may break the statements that needed it, so we go round a few times.

use std::sync::Arc;

use tgc_compiler::Imports;
use tgc_diagnostics::{FileId, SourceFile, Span};
use tgc_driver::Findings;
use tgc_simulator::Monitor;

use crate::source::Source;

const MOST_ROUNDS: usize = 8;

/// The file itself if it compiles, or else what is left of it.
pub(super) fn runnable(
    source: &Source,
    imports: &(dyn Imports + Sync),
    monitor: &Monitor,
) -> Option<Arc<SourceFile>> {
    let mut repaired = None;
    for _ in 0..=MOST_ROUNDS {
        let current = repaired.as_ref().unwrap_or(source);
        if monitor.is_cancelled() {
            break;
        }
        if current.outline().can_run {
            return Some(current.file().clone());
        }
        let file = SourceFile::new(source.file().name(), &without_errors(current)?);
        repaired = Some(Source::analyse(Arc::new(file), imports));
    }
    None
}

/// `None` if there is nothing to leave out, as when the errors are in another file.
fn without_errors(source: &Source) -> Option<String> {
    let text = source.file().text();
    let mut ranges: Vec<_> = errors_in(source.findings(), FileId::default())
        .filter_map(|span| statement_around(source, span))
        .map(Span::range)
        .collect();
    ranges.sort_by_key(|range| (range.start, std::cmp::Reverse(range.end)));
    let mut repaired = String::with_capacity(text.len());
    for range in ranges {
        if range.start >= repaired.len() && !range.is_empty() {
            repaired.push_str(text.get(repaired.len()..range.start)?);
            repaired.push('0');
            let rest = text.get(range)?.bytes().skip(1);
            repaired.extend(rest.map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        }
    }
    repaired.push_str(&text[repaired.len()..]);
    (repaired != text).then_some(repaired)
}

pub(crate) fn errors_in(findings: &Findings, file: FileId) -> impl Iterator<Item = Span> {
    let errors = findings.diagnostics().iter().filter(|it| it.is_error());
    errors.filter_map(move |it| it.span.filter(|span| span.file == file))
}

/// The innermost statement that an error is in, or just after. A clause takes the whole with it.
fn statement_around(source: &Source, error: Span) -> Option<Span> {
    let statements = &source.outline().statements;
    let before =
        statements.partition_point(|it| (it.span.file, it.span.start) <= (error.file, error.start));
    let statement = statements[..before].last()?;
    // A mistake such as a stray character may lie past the statement's last token.
    let text = source.file().text();
    let end = statement.whole.end.max(error.end) as usize;
    let line_end = text
        .get(end..)?
        .find('\n')
        .map_or(text.len(), |length| end + length);
    let is_inside = statement.whole.contains(error);
    let end = if is_inside { end } else { line_end };
    Some(Span::new(error.file, statement.whole.start as usize..end))
}
