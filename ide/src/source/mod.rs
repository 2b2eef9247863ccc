//! The answers for a `.tk` file. All of them read one [`Outline`], which is made once per edit.

mod completion;
pub(crate) mod cursor;
mod describe;
mod hover;
mod meaning;
mod navigation;
mod rename;
mod signature;
mod symbols;
#[cfg(test)]
mod tests;
mod tokens;
mod type_hints;
mod typing;

use std::sync::{Arc, OnceLock};

use tgc_compiler::editor::Wider;
use tgc_compiler::{Imports, Outline};
use tgc_diagnostics::{FileId, SourceFile};
use tgc_driver::Findings;

/// The file that was asked about, among those that it imports.
const MAIN: FileId = FileId(0);

/// One version of a file, with all that it imports.
pub(crate) struct Source {
    file: Arc<SourceFile>,
    outline: Outline,
    findings: Findings,
    /// Worked out by the first hover that needs it.
    wider: OnceLock<Vec<Wider>>,
}

impl Source {
    pub fn analyse(file: Arc<SourceFile>, imports: &(dyn Imports + Sync)) -> Self {
        let (outline, findings) = tgc_driver::outline(&file, imports);
        Self {
            file,
            outline,
            findings,
            wider: OnceLock::new(),
        }
    }

    pub fn file(&self) -> &Arc<SourceFile> {
        &self.file
    }

    /// What `tgc check --static` reports.
    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    pub fn outline(&self) -> &Outline {
        &self.outline
    }
}
