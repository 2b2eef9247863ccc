//! A direct launch skips the host code, so which mistakes still stand in its way?
//!
//! Those inside a function that it needs, and those that may have put any line in the wrong place.
//! A script whose host code plots or times its results can then have its kernels launched.
//! A test likewise skips the functions that it does not reach, and the top level of what it imports.

use rustc_hash::FxHashSet;
use tgc_diagnostics::{Code, Diagnostic, FileId, Span};

use crate::names::{Meaning, Names, ScopeId};
use crate::syntax::ast::{ExprKind, FromImport, Import, StmtKind};
use crate::testing::{as_test, is_main_guard};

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

/// The same for a test, which reaches these functions and runs its own file's top-level code too.
/// With `all_top_levels`, a mistake in top-level code that does not run matters as well.
pub(super) fn matters_to_test<'a>(
    names: &'a Names<'_>,
    functions: FxHashSet<ScopeId>,
    all_top_levels: bool,
) -> impl Fn(&Diagnostic) -> bool + 'a {
    let reached: Vec<Span> = functions
        .into_iter()
        .filter_map(|scope| Some(names.scopes[scope].function?.name.span))
        .collect();
    move |mistake| {
        let Some(span) = mistake.span else {
            return true;
        };
        let (tree, is_main) = (&names.files[span.file].tree, span.file == FileId::default());
        let Some(holder) = tree.body.iter().rfind(|it| it.span.start <= span.start) else {
            return true;
        };
        let is_skipped = match (mistake.code, &holder.kind) {
            // Another test will report it. Anywhere else, nobody might.
            (Code::Syntax | Code::Limit, _) => is_main && as_test(holder).is_some(),
            (_, StmtKind::Function(_)) => true,
            (_, StmtKind::If { arms, .. }) if is_main_guard(tree, holder) => {
                (arms[0].body.last()).is_some_and(|last| span.start <= last.span.end)
            }
            _ if all_top_levels => false,
            // The test file's own missing import is the work that was not handed in.
            (
                code,
                StmtKind::Import(imports) | StmtKind::FromImport(FromImport { names: imports, .. }),
            ) => {
                (code == Code::Unsupported || !is_main)
                    && !is_used(names, imports, span.file, &reached)
            }
            _ => !is_main,
        };
        !is_skipped || reached.iter().any(|&name| holder.span.contains(name))
    }
}

/// Whether one of the functions whose names are at `reached` uses what a failed import would bring.
fn is_used(names: &Names<'_>, imports: &[Import], file: FileId, reached: &[Span]) -> bool {
    let tree = &names.files[file].tree;
    let is_brought = |name: &str| {
        let mut brought = imports
            .iter()
            .filter_map(|it| it.alias.as_ref().or(it.path.first()));
        brought.any(|it| it.text == name)
    };
    let runs = |place: Span| {
        let holder = tree.body.iter().find(|it| it.span.contains(place));
        holder.is_some_and(|holder| reached.iter().any(|&name| holder.span.contains(name)))
    };
    tree.exprs.iter().any(|(id, expr)| {
        matches!(&expr.kind, ExprKind::Name(name) if is_brought(name))
            && matches!(names.meaning(ScopeId::of_file(file), id), Meaning::Broken)
            && runs(expr.span)
    })
}

/// A Numba script whose host code is beyond the language has one mistake, which is how it was run.
pub(crate) fn point_to_package(names: &Names<'_>, diagnostics: &mut Vec<Diagnostic>) {
    let functions = names
        .functions()
        .filter(|(_, it)| !it.decorators.is_empty());
    let compiled: Vec<Span> = functions
        .filter_map(|(_, it)| Some(it.name.span.to(it.body.last()?.span)))
        .collect();
    let is_hosts = |it: &&mut Diagnostic| {
        it.is_error()
            && it
                .span
                .is_some_and(|span| !compiled.iter().any(|it| it.contains(span)))
    };
    // Any other name that is not known is more likely a slip, which Python would refuse too.
    let is_beyond =
        |it: &Diagnostic| it.code == Code::Unsupported || names.files.is_failed_import(it.span);
    let Some(first) = diagnostics
        .iter_mut()
        .filter(is_hosts)
        .min_by_key(|it| (!is_beyond(it), it.span))
    else {
        return;
    };
    let command = format!(
        "`python -m tgc {}`",
        names.files.sources[FileId::default()].name()
    );
    if is_beyond(first) {
        let error = Diagnostic::new(
            Code::Unsupported,
            first.span,
            "this script's host code needs real Python",
        )
        .caption(&first.message)
        .help(format!(
            "run it with {command}, which checks its kernels in the same way"
        ));
        *diagnostics = vec![error];
    } else if first.code == Code::TypeMismatch {
        first.notes.push(format!(
            "host code here is a subset of Python; {command} runs all of it"
        ));
    }
}
