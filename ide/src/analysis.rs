//! One face for the analyses of the languages, so that a front end writes each feature once.

use std::sync::Arc;

use tgc_assembler::Program;
use tgc_compiler::{Imports, Options};
use tgc_diagnostics::{Diagnostic, FileId, SourceFile, Sources, Span};
use tgc_driver::{Capture, Failure, FileKind, Findings, Job};
use tgc_simulator::{Focus, Monitor};

use crate::answers::{Completion, Edit, Hint, Hover, Reference, Signature, Symbol, Token};
use crate::assembly::Assembly;
use crate::fixes::{self, Fix};
use crate::run::Run;
use crate::script::{Modules, Script};
use crate::source::Source;

/// What is known of one state of a document without running it.
pub struct Analysis(Language);

enum Language {
    Source(Box<Source>),
    Assembly(Box<Assembly>),
    Script(Box<Script>),
}

/// Calls a method that all the languages have.
macro_rules! ask {
    ($analysis:expr, $method:ident($($argument:expr),*)) => {
        match &$analysis.0 {
            Language::Source(source) => source.$method($($argument),*),
            Language::Assembly(assembly) => assembly.$method($($argument),*),
            Language::Script(script) => script.$method($($argument),*),
        }
    };
}

impl Analysis {
    pub fn new(
        kind: FileKind,
        file: Arc<SourceFile>,
        imports: &(dyn Imports + Sync),
    ) -> Result<Self, String> {
        if file.text().len() as u64 > kind.size_limit() {
            let limit = kind.size_limit() >> 20;
            return Err(format!("this file is over the limit of {limit} MiB"));
        }
        Ok(Self(match kind {
            FileKind::Assembly => Language::Assembly(Box::new(Assembly::analyse(file))),
            _ => Language::Source(Box::new(Source::analyse(file, imports))),
        }))
    }

    /// For a Python file. `capture` gives the launches of its last run, and is asked only if they are needed.
    pub fn of_python(
        file: Arc<SourceFile>,
        imports: &(dyn Imports + Sync),
        capture: impl FnOnce() -> Option<Arc<Capture>>,
    ) -> Self {
        Self(Language::Script(Box::new(Script::analyse(
            file, imports, capture,
        ))))
    }

    /// As `tgc build` would compile it, or for Python what can run of it. `None` if there is no source.
    pub fn build(
        &self,
        imports: &(dyn Imports + Sync),
        options: Options,
    ) -> Option<Result<Program, Failure>> {
        let (source, imports): (_, &(dyn Imports + Sync)) = match &self.0 {
            Language::Source(source) => (&**source, imports),
            Language::Script(script) => (script.last_part()?, &Modules(imports)),
            Language::Assembly(_) => return None,
        };
        let job = Job::new(source.input(source.file()), imports, options);
        Some(job.build().map(|(program, _)| program))
    }

    /// `None` if there is no program to run.
    pub fn run(
        &self,
        imports: &(dyn Imports + Sync),
        focus: Focus,
        monitor: &Monitor,
    ) -> Option<Run> {
        match &self.0 {
            Language::Source(source) => Some(Run::of_source(source, imports, focus, monitor)),
            Language::Assembly(assembly) => assembly.run(focus, monitor),
            Language::Script(script) => script.run(imports, focus, monitor),
        }
    }

    /// The analysis's findings, with those of the run if it has any.
    pub fn findings<'a>(&'a self, run: Option<&'a Run>) -> &'a Findings {
        let analysed = || match &self.0 {
            Language::Source(source) => source.known_findings(),
            Language::Assembly(assembly) => assembly.findings(),
            Language::Script(script) => script.findings(),
        };
        run.and_then(Run::findings).unwrap_or_else(analysed)
    }

    /// Analyses the rest of a file that has errors, which adds to [`Self::findings`].
    pub fn repair(&self, imports: &(dyn Imports + Sync), monitor: &Monitor) {
        let is_wanted = || !monitor.is_cancelled();
        match &self.0 {
            Language::Source(source) => _ = source.repaired(imports, is_wanted),
            Language::Script(script) => script.repair(imports, is_wanted),
            Language::Assembly(_) => {}
        }
    }

    pub fn sources(&self) -> &Sources {
        self.findings(None).sources()
    }

    /// The document itself, among the sources.
    pub fn file(&self) -> FileId {
        self.assembly().map_or(FileId(0), Assembly::file)
    }

    pub fn is_assembly(&self) -> bool {
        self.assembly().is_some()
    }

    /// Whether this is assembly that runs from its first line, as it has no sections.
    pub fn is_bare_program(&self) -> bool {
        let is_bare = |program: &Program| program.is_bare() && !program.code.is_empty();
        (self.assembly().and_then(Assembly::program)).is_some_and(is_bare)
    }

    /// In assembly, an instruction that was compiled from a span of an embedded source.
    pub(crate) fn instruction_for(&self, source: Span) -> Option<Span> {
        self.assembly()?.instruction_for(source)
    }

    pub fn hover(&self, offset: u32, run: Option<&Run>) -> Option<Hover> {
        ask!(self, hover(offset, run))
    }

    /// Types, and after a run the counts of threads, in the order of the text.
    pub fn hints(&self, run: Option<&Run>) -> Vec<Hint> {
        let mut hints = match &self.0 {
            Language::Source(source) => source.type_hints(),
            Language::Script(script) => script.type_hints(),
            Language::Assembly(_) => Vec::new(),
        };
        if let Some(run) = run {
            hints.extend(ask!(self, thread_hints(run)));
        }
        hints.sort_by_key(|hint| hint.offset);
        hints
    }

    pub fn tokens(&self, run: Option<&Run>) -> Vec<Token> {
        match &self.0 {
            Language::Source(source) => source.tokens(),
            Language::Assembly(assembly) => assembly.tokens(run),
            Language::Script(script) => script.tokens(),
        }
    }

    pub fn symbols(&self) -> Vec<Symbol> {
        ask!(self, symbols())
    }

    pub fn completions(&self, offset: u32) -> Vec<Completion> {
        ask!(self, completions(offset))
    }

    pub fn signature(&self, offset: u32) -> Option<Signature> {
        ask!(self, signature(offset))
    }

    pub fn definition(&self, offset: u32) -> Option<Span> {
        ask!(self, definition(offset))
    }

    pub fn references(&self, offset: u32) -> Vec<Reference> {
        ask!(self, references(offset))
    }

    /// The name at an offset, or why it cannot be renamed.
    pub fn renameable(&self, offset: u32) -> Result<Span, String> {
        ask!(self, renameable(offset))
    }

    pub fn rename(&self, offset: u32, name: &str) -> Result<Vec<Edit>, String> {
        ask!(self, rename(offset, name))
    }

    /// The fixes for one of the findings, whose sources these are. The best comes first.
    pub fn fixes(
        &self,
        diagnostic: &Diagnostic,
        sources: &Sources,
        imports: &(dyn Imports + Sync),
    ) -> Vec<Fix> {
        let place = diagnostic.span.map_or(0, |it| it.start);
        let (source, imports): (_, &(dyn Imports + Sync)) = match &self.0 {
            Language::Source(source) => (Some(&**source), imports),
            Language::Script(script) => (script.part_at(place), &Modules(imports)),
            Language::Assembly(_) => (None, imports),
        };
        // A fix is tested on the text in which its fault was found.
        let is_own = |source: &Source| {
            let mut own = source.findings().diagnostics().iter();
            own.any(|it| (it.code, it.span) == (diagnostic.code, diagnostic.span))
        };
        let repaired = source
            .filter(|it| !is_own(it))
            .and_then(|it| it.repaired(imports, || true));
        let file = repaired.map(|it| &it.file).or(source.map(Source::file));
        let Some(file) = file.or(sources.get(self.file())) else {
            return Vec::new();
        };
        let document = fixes::Document {
            id: self.file(),
            file,
            is_assembly: self.is_assembly(),
            imports,
            replay: source.and_then(Source::replay).map(|it| &**it),
        };
        fixes::for_diagnostic(document, diagnostic, sources)
    }

    fn assembly(&self) -> Option<&Assembly> {
        match &self.0 {
            Language::Source(_) | Language::Script(_) => None,
            Language::Assembly(assembly) => Some(assembly),
        }
    }
}
