//! Syntax: what tree does this text spell, and where is it not Python?

pub(crate) mod ast;
mod walk;

use tgc_diagnostics::{Code, Diagnostic, FileId};

use ast::Module;

/// Always gives a tree, with `Error` nodes where it recovered from a mistake.
pub(crate) fn parse(_file: FileId, _text: &str) -> (Module, Vec<Diagnostic>) {
    let missing = Diagnostic::new(Code::Unsupported, None, "this build has no parser");
    (Module::default(), vec![missing])
}
