//! Tests: which functions are they, and how does one become a program?
//!
//! A call of the test is added to the end of the file's tree. All else is compiled as usual, but
//! for the functions that this test does not reach.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tgc_diagnostics::{FileId, SourceFile, Sources, Span};

use crate::Tests;
use crate::names::Files;
use crate::syntax::{self, ast};

/// Lists a file's tests. It reads no other file, and goes on past syntax errors.
pub fn tests(file: Arc<SourceFile>) -> Tests {
    let mut sources = Sources::default();
    let (tree, diagnostics) = syntax::parse(sources.add(file.clone()), file.text());
    let mut seen = FxHashSet::default();
    let names = (tree.body.iter().filter_map(as_test))
        .map(|test| test.name.text.clone())
        .filter(|name| seen.insert(name.clone()));
    Tests {
        sources,
        diagnostics,
        names: names.collect(),
    }
}

/// A decorator makes a kernel or a device function, whatever its name.
pub(crate) fn as_test(statement: &ast::Stmt) -> Option<&ast::Function> {
    match &statement.kind {
        ast::StmtKind::Function(function)
            if function.name.text.starts_with("test_") && function.decorators.is_empty() =>
        {
            Some(function)
        }
        _ => None,
    }
}

/// Makes the main file end by calling the test.
pub(crate) fn add_call(files: &mut Files, source: &SourceFile, name: &str) {
    files.is_test = true;
    let main = files.main_mut();
    // As under pytest, the block of `if __name__ == "__main__":` does not run.
    let stem = Path::new(source.name()).file_stem().unwrap_or_default();
    main.module = stem.to_string_lossy().into_owned();

    let tree = &mut main.tree;
    let end = Span::new(FileId::default(), source.text().len()..source.text().len());
    let definition = (tree.body.iter().filter_map(as_test)).rfind(|it| it.name.text == name);
    // The call has no text of its own, so a message about it points to the `def`.
    let span = definition.map_or(end, |test| test.name.span);
    let callee = tree.exprs.push(ast::Expr {
        kind: ast::ExprKind::Name(name.to_owned()),
        span: end,
    });
    let kind = ast::ExprKind::Call {
        callee,
        arguments: Vec::new(),
        keywords: Vec::new(),
    };
    let call = tree.exprs.push(ast::Expr { kind, span });
    tree.body.push(ast::Stmt {
        kind: ast::StmtKind::Expr(call),
        span: end,
    });
}
