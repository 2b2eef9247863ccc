//! Where can a `tgc: allow` comment go?
//!
//! It counts on any line of any place of the diagnostic. A line that ends inside a string or with a
//! backslash can take no comment, so the next one is tried.

use std::ops::Range;

use tgc_diagnostics::{Code, Diagnostic, SourceFile};

use super::{Document, Fix, places, trial};
use crate::answers::Edit;

/// Each try scans the text, and a string may have any number of lines.
const MOST_LINES: usize = 16;

pub(super) fn fix(document: Document, diagnostic: &Diagnostic) -> Option<Fix> {
    let code = diagnostic.code;
    let stops_the_run = code == Code::OutOfBounds && diagnostic.is_error();
    if code.why_never_allowed().is_some() || stops_the_run {
        return None;
    }
    let line_of = |offset| document.file.location(offset).line;
    let comments = document.comments(document.text());
    let edit = places(diagnostic)
        .filter(|&place| document.holds(place))
        .flat_map(|place| {
            (line_of(place.start)..=line_of(place.end))
                .rev()
                .take(MOST_LINES)
        })
        .filter_map(|line| document.file.line_range(line))
        .find_map(
            |line| match comments.iter().find(|comment| comment.end == line.end) {
                Some(comment) => Some(extend(document, comment.clone(), code)),
                None => append(document, line.end, code).map(Some),
            },
        )??;
    if code == Code::UninitializedRead && remains(document, diagnostic, &edit) {
        return None;
    }
    let line = line_of(edit.span.start);
    let title = match diagnostic.span.filter(|&it| document.holds(it)) {
        Some(own) if line_of(own.start) == line => format!("Allow `{code}` on this line"),
        _ => format!("Allow `{code}` on line {line}"),
    };
    Some(Fix {
        title,
        edits: vec![edit],
        is_preferred: false,
    })
}

/// A program cannot go on from some reads of a missing value, and those cannot be allowed.
fn remains(document: Document, diagnostic: &Diagnostic, edit: &Edit) -> bool {
    let line = |it: &Diagnostic, file: &SourceFile| {
        let span = it.span.filter(|&span| document.holds(span))?;
        Some(file.location(span.start).line)
    };
    let text = document.edited(std::slice::from_ref(edit));
    let edited = SourceFile::new(document.file.name(), &text);
    let is_same = |it: &Diagnostic| {
        it.code == diagnostic.code && line(it, &edited) == line(diagnostic, document.file)
    };
    trial::check(document, &text).is_some_and(|after| after.diagnostics().iter().any(is_same))
}

fn marker(document: Document) -> char {
    if document.is_assembly { ';' } else { '#' }
}

fn new_comment(document: Document, end: usize, code: Code) -> Edit {
    let start = document.text()[..end].trim_end_matches([' ', '\t']).len();
    let comment = format!("  {} tgc: allow({code})", marker(document));
    document.replace(start..end, comment)
}

fn append(document: Document, end: usize, code: Code) -> Option<Edit> {
    if !document.is_assembly && document.text()[..end].ends_with('\\') {
        return None;
    }
    let edit = new_comment(document, end, code);
    let new_end = edit.span.start as usize + edit.text.len();
    let comments = document.comments(&document.edited(std::slice::from_ref(&edit)));
    comments
        .iter()
        .any(|comment| comment.end == new_end)
        .then_some(edit)
}

/// Gives nothing if the comment has the code already, and so has not helped.
fn extend(document: Document, comment: Range<usize>, code: Code) -> Option<Edit> {
    let mut end = comment.start;
    for part in document.text()[comment.clone()].split(marker(document)) {
        end += part.len() + 1;
        let Some((inside, after)) = allow_list(part) else {
            continue;
        };
        if inside.split(',').any(|name| name.trim() == code.name()) {
            return None;
        }
        let listed = inside.trim_end_matches([' ', ',']);
        let closing = end - 1 - after.len() - 1;
        let separator = if listed.is_empty() { "" } else { ", " };
        let gap = closing - (inside.len() - listed.len())..closing;
        return Some(document.replace(gap, format!("{separator}{code}")));
    }
    Some(new_comment(document, comment.end, code))
}

/// What stands in the brackets of `tgc: allow(…)`, and what follows them.
fn allow_list(comment: &str) -> Option<(&str, &str)> {
    let mut words = ["tgc:", "allow", "("].into_iter();
    let list = words.try_fold(comment, |rest, word| rest.trim_start().strip_prefix(word))?;
    list.split_once(')')
}
