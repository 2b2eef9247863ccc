//! Which edits would make a diagnostic go?

use tgc_compiler::Imports;
use tgc_diagnostics::{Diagnostic, FileId, Sources};

use crate::answers::Edit;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
    pub is_preferred: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    /// The open document, which is the only file that a fix changes.
    pub file: FileId,
    pub is_assembly: bool,
    pub imports: &'a (dyn Imports + Sync),
}

pub(crate) fn for_diagnostic(_: &Diagnostic, _: &Sources, _: Context) -> Vec<Fix> {
    Vec::new()
}
