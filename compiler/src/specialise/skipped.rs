//! A direct launch skips the host code, so which mistakes still stand in its way?
//!
//! Those inside a function that it needs, and those that may have put any line in the wrong place.
//! A script whose host code plots or times its results can then have its kernels launched.

use rustc_hash::FxHashSet;
use tgc_diagnostics::{Code, Diagnostic, Span};

use crate::names::{Names, ScopeId};

/// Gives a test for whether a mistake matters to these functions.
pub(crate) fn matters_to<'a>(
    names: &'a Names<'_>,
    functions: impl IntoIterator<Item = ScopeId>,
) -> impl Fn(&Diagnostic) -> bool + 'a {
    // Which top-level statement holds a place?
    let statement = |span: Span| {
        let body = &names.files[span.file].tree.body;
        let started = body.partition_point(|it| it.span.start <= span.start);
        (span.file, started)
    };
    let needed: FxHashSet<_> = functions
        .into_iter()
        .filter_map(|scope| Some(statement(names.scopes[scope].function?.name.span)))
        .collect();
    move |mistake| {
        matches!(mistake.code, Code::Syntax | Code::Limit)
            || (mistake.span).is_none_or(|span| needed.contains(&statement(span)))
    }
}
