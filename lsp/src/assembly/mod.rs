//! What does the editor need to know about a `.tgpu` file?

use std::sync::Arc;

use tgc_assembler::Program;
use tgc_compiler::{NoImports, Options};
use tgc_diagnostics::{FileId, SourceFile, Sources, Span};
use tgc_driver::{Failure, Findings, Input, Job};

use crate::answers::{Completion, Edit, Hint, Hover, Reference, Signature, Symbol, Token};
use crate::run::Run;



pub(crate) struct Assembly {
    id: FileId,
    program: Option<Program>,
    findings: Findings,
}

impl Assembly {
    pub fn analyse(file: Arc<SourceFile>) -> Self {
        let job = Job::new(Input::Assembly(file), &NoImports, Options::default());
        let (program, findings) = match job.build() {
            Ok((program, findings)) => (Some(program), findings),
            Err(Failure::Rejected(findings)) => (None, findings),
            Err(Failure::Refused(_)) => (None, Findings::new(Sources::default(), Vec::new())),
        };
        let listing = program.as_ref().and_then(|it| it.listing.as_ref());
        let id = listing.map_or(FileId(0), |listing| listing.file);
        Self {
            id,
            program,
            findings,
        }
    }

    pub fn findings(&self) -> &Findings {
        &self.findings
    }
    pub fn program(&self) -> Option<&Program> {
        self.program.as_ref()
    }
    /// The text's own place among the sources, which is after any that it embeds.
    pub fn file(&self) -> FileId {
        self.id
    }
    pub fn completions(&self, _offset: u32) -> Vec<Completion> {
        Vec::new()
    }
    pub fn signature(&self, _offset: u32) -> Option<Signature> {
        None
    }
    pub fn definition(&self, _offset: u32) -> Option<Span> {
        None
    }
    pub fn references(&self, _offset: u32) -> Vec<Reference> {
        Vec::new()
    }
    pub fn renameable(&self, _offset: u32) -> Result<Span, String> {
        Err(String::new())
    }
    pub fn rename(&self, _offset: u32, _name: &str) -> Result<Vec<Edit>, String> {
        Err(String::new())
    }
    pub fn symbols(&self) -> Vec<Symbol> {
        Vec::new()
    }
    pub fn tokens(&self, _run: Option<&Run>) -> Vec<Token> {
        Vec::new()
    }
    pub fn hover(&self, _offset: u32, _run: Option<&Run>) -> Option<Hover> {
        None
    }
    pub fn thread_hints(&self, _run: &Run) -> Vec<Hint> {
        Vec::new()
    }
}
