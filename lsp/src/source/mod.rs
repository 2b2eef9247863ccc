//! The answers for a `.tk` file. All of them read one [`Outline`], which is made once per edit.

mod hover;

use std::sync::Arc;

use tgc_compiler::{Imports, Outline};
use tgc_diagnostics::{SourceFile, Span};
use tgc_driver::Findings;

use crate::answers::*;

/// One version of a file, with all that it imports.
pub(crate) struct Source {
    file: Arc<SourceFile>,
    outline: Outline,
    findings: Findings,
}

impl Source {
    pub fn analyse(file: Arc<SourceFile>, imports: &(dyn Imports + Sync)) -> Self {
        let (outline, findings) = tgc_driver::outline(&file, imports);
        Self {
            file,
            outline,
            findings,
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

impl Source {
    pub fn completions(&self, _: u32) -> Vec<Completion> {
        Vec::new()
    }
    pub fn signature(&self, _: u32) -> Option<Signature> {
        None
    }
    pub fn definition(&self, _: u32) -> Option<Span> {
        None
    }
    pub fn references(&self, _: u32) -> Vec<Reference> {
        Vec::new()
    }
    pub fn renameable(&self, _: u32) -> Result<Span, String> {
        Err(String::new())
    }
    pub fn rename(&self, _: u32, _: &str) -> Result<Vec<Edit>, String> {
        Err(String::new())
    }
    pub fn symbols(&self) -> Vec<Symbol> {
        Vec::new()
    }
    pub fn tokens(&self) -> Vec<Token> {
        Vec::new()
    }
    pub fn type_hints(&self) -> Vec<Hint> {
        Vec::new()
    }
    pub fn describe(&self, _: u32) -> Option<Hover> {
        None
    }
}
