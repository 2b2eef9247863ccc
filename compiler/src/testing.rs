//! Tests: which functions are they, and how does one become a program?
//!
//! A call of the test is added to the end of the file's tree. All else is compiled as usual, but
//! for the functions that this test does not reach, and the blocks that run only in a script.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tgc_diagnostics::{FileId, SourceFile, Sources, Span};

use crate::Tests;
use crate::names::{Files, advice_on_foreign, for_each_import, is_built_in_module};
use crate::syntax::{self, ast};

/// Lists a file's tests. It reads no other file, and goes on past syntax errors.
pub fn tests(file: Arc<SourceFile>) -> Tests {
    let mut sources = Sources::default();
    let (tree, diagnostics) = syntax::parse(sources.add(file.clone()), file.text());
    let (mut names, mut last) = (Vec::new(), FxHashMap::default());
    for ast::Function { name, .. } in tree.body.iter().filter_map(as_test) {
        if last.insert(&name.text, name.span).is_none() {
            names.push(name.text.clone());
        }
    }
    Tests {
        sources,
        diagnostics,
        definitions: names.iter().map(|name| last[name]).collect(),
        names,
    }
}

/// One import of a file.
#[derive(Clone, Debug)]
pub struct ImportedModule {
    pub name: String,
    /// Whether it is `from name import *`.
    pub is_wildcard: bool,
    /// Whether it is a well-known library of Python's, supported or not.
    pub is_library: bool,
}

/// Lists what a file imports, so that a grader can decide whose files those are.
pub fn imported_modules(text: &str) -> Vec<ImportedModule> {
    let (tree, _) = syntax::parse(FileId::default(), text);
    let mut modules = Vec::new();
    for_each_import(&tree.body, &mut |module, is_wildcard| {
        let name = module.text.clone();
        let is_library = is_built_in_module(&name) || advice_on_foreign(&name).is_some();
        modules.push(ImportedModule {
            name,
            is_wildcard,
            is_library,
        });
    });
    modules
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

/// Whether a statement starts with `if __name__ == "__main__":`.
pub(crate) fn is_main_guard(tree: &ast::Module, statement: &ast::Stmt) -> bool {
    use ast::ExprKind::{Compare, Name, String};
    if let ast::StmtKind::If { arms, .. } = &statement.kind
        && let Compare { first, rest } = &tree[arms[0].condition].kind
        && let [(operator, second)] = rest[..]
        && let (Name(name), String(text)) | (String(text), Name(name)) =
            (&tree[*first].kind, &tree[second].kind)
    {
        return operator.op == ast::CompareOp::Equal && name == "__name__" && text == "__main__";
    }
    false
}

/// What never runs binds no name either, so it cannot spoil a constant or hide a built-in.
fn empty_main_guards(tree: &mut ast::Module) {
    for index in 0..tree.body.len() {
        if is_main_guard(tree, &tree.body[index])
            && let ast::StmtKind::If { arms, .. } = &mut tree.body[index].kind
        {
            for statement in &mut arms[0].body {
                statement.kind = ast::StmtKind::Pass;
            }
        }
    }
}

/// Makes the main file end by calling the test.
pub(crate) fn add_call(files: &mut Files, source: &SourceFile, name: &str) {
    files.is_test = true;
    // As under pytest, no file is `__main__`.
    files.trees_mut().for_each(empty_main_guards);
    let main = files.main_mut();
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
