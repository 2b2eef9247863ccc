//! One face for the analyses of the two languages, so that each feature is written once.

use std::sync::Arc;

use tgc_diagnostics::{FileId, SourceFile, Sources};
use tgc_driver::{FileKind, Findings};
use tgc_simulator::{Focus, Monitor};

use super::neighbours::Neighbours;
use crate::answers::Token;
use crate::assembly::Assembly;
use crate::run::Run;
use crate::source::Source;

pub(super) enum Analysis {
    Source(Box<Source>),
    Assembly(Box<Assembly>),
}

/// Calls a method that both languages have.
macro_rules! ask {
    ($analysis:expr, $method:ident($($argument:expr),*)) => {
        match $analysis {
            $crate::server::analysis::Analysis::Source(source) => source.$method($($argument),*),
            $crate::server::analysis::Analysis::Assembly(text) => text.$method($($argument),*),
        }
    };
}
pub(super) use ask;

impl Analysis {
    pub fn new(
        kind: FileKind,
        file: Arc<SourceFile>,
        imports: &Neighbours,
    ) -> Result<Self, String> {
        if file.text().len() as u64 > kind.size_limit() {
            let limit = kind.size_limit() >> 20;
            return Err(format!("this file is over the limit of {limit} MiB"));
        }
        Ok(match kind {
            FileKind::Assembly => Self::Assembly(Box::new(Assembly::analyse(file))),
            _ => Self::Source(Box::new(Source::analyse(file, imports))),
        })
    }

    /// `None` if there is no program to run.
    pub fn run(&self, imports: &Neighbours, focus: Focus, monitor: &Monitor) -> Option<Run> {
        Some(match self {
            Self::Source(source) => Run::of_source(source, imports, focus, monitor),
            Self::Assembly(assembly) => assembly.run(focus, monitor)?,
        })
    }

    /// The analysis's findings, with those of the run if it has any.
    pub fn findings<'a>(&'a self, run: Option<&'a Run>) -> &'a Findings {
        run.and_then(Run::findings)
            .unwrap_or_else(|| ask!(self, findings()))
    }

    pub fn tokens(&self, run: Option<&Run>) -> Vec<Token> {
        match self {
            Self::Source(source) => source.tokens(),
            Self::Assembly(assembly) => assembly.tokens(run),
        }
    }

    pub fn sources(&self) -> &Sources {
        self.findings(None).sources()
    }

    /// The document itself, among the sources.
    pub fn file(&self) -> FileId {
        match self {
            Self::Source(_) => FileId(0),
            Self::Assembly(assembly) => assembly.file(),
        }
    }
}
