//! Where should the suggested name be written?
//!
//! A misspelling is reported once however often it is repeated, so the fix mends the repeats too.

use std::ops::Range;

use tgc_assembler::outline::{self, Role};
use tgc_diagnostics::{Diagnostic, Span};

use super::{Document, Fix, places};

pub(super) fn fix(
    document: Document,
    diagnostic: &Diagnostic,
    span: Span,
    name: &str,
) -> Option<Fix> {
    if !document.holds(span) {
        return None;
    }
    let text = document.text();
    let wrong = &text[span.range()];
    let mut ranges = if document.is_assembly {
        names_alike(text, span)
    } else {
        let here = places(diagnostic).filter(|&place| document.holds(place));
        here.map(Span::range).collect()
    };
    ranges.retain(|range| &text[range.clone()] == wrong);
    ranges.push(span.range());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup();
    let edits = ranges
        .into_iter()
        .map(|range| document.replace(range, name.to_owned()));
    Some(Fix::cure(format!("Change to `{name}`"), edits.collect()))
}

/// The words of an assembly text that are of the same sort as the one at `span`.
fn names_alike(text: &str, span: Span) -> Vec<Range<usize>> {
    let lines = outline::read(text);
    let terms = || lines.iter().flat_map(outline::Line::terms);
    let Some(wrong) = terms().find(|term| term.range.start == span.range().start) else {
        return Vec::new();
    };
    let alike = terms().filter(|term| match (term.role, wrong.role) {
        (Role::Use(one), Role::Use(other)) => one == other,
        (one, other) => std::mem::discriminant(&one) == std::mem::discriminant(&other),
    });
    // The type after a mnemonic's dot stays.
    let suffix = |range: &Range<usize>| match wrong.role {
        Role::UnknownMnemonic => text[range.clone()].find('.').map(|dot| range.start + dot),
        _ => None,
    };
    alike
        .map(|term| term.range.start..suffix(&term.range).unwrap_or(term.range.end))
        .collect()
}
