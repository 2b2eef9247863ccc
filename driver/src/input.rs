//! Turns the bytes of a program's file into text or a `Program`, by the kind of file.

use std::path::Path;
use std::sync::Arc;

use tgc_assembler::Program;
use tgc_diagnostics::{Code, Diagnostic, SourceFile, Sources, decode_text};

use crate::{Capture, Failure, Findings, Refusal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// `.tk` or `.py`
    Source,
    /// `.tir` or `.json`
    Ir,
    /// `.tgpu`
    Assembly,
    /// `.tgb`
    Binary,
}

impl FileKind {
    pub fn of(path: &Path) -> Option<Self> {
        match extension(path)?.as_str() {
            "tk" | "py" => Some(Self::Source),
            "tir" | "json" => Some(Self::Ir),
            "tgpu" => Some(Self::Assembly),
            "tgb" => Some(Self::Binary),
            _ => None,
        }
    }

    /// The most bytes that such a file may have. One more is enough to show that it is too big.
    pub fn size_limit(self) -> u64 {
        match self {
            Self::Source => 4 << 20,
            // What the largest source compiles to has to fit.
            Self::Ir | Self::Assembly | Self::Binary => 256 << 20,
        }
    }
}

pub(crate) fn extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_str()?.to_ascii_lowercase())
}

/// The text of the file called `name`.
pub(crate) fn text(name: &str, bytes: &[u8]) -> Result<String, Refusal> {
    decode_text(bytes).map_err(|error| Refusal::new(error.to_string()).at(name))
}

/// A program, as one file gives it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Input {
    Source(Arc<SourceFile>),
    Ir(Arc<SourceFile>),
    Assembly(Arc<SourceFile>),
    Binary {
        name: String,
        program: Box<Program>,
    },
    #[doc(hidden)]
    Capture {
        name: String,
        capture: Arc<Capture>,
    },
}

impl Input {
    pub fn decode(name: &str, kind: FileKind, bytes: &[u8]) -> Result<Self, Failure> {
        if bytes.len() as u64 > kind.size_limit() {
            let message = format!(
                "{name} is over the limit of {} MiB",
                kind.size_limit() >> 20
            );
            let too_big = Diagnostic::new(Code::Limit, None, message);
            return Err(Failure::Rejected(Findings::new(
                Sources::default(),
                vec![too_big],
            )));
        }
        let file = || text(name, bytes).map(|text| Arc::new(SourceFile::new(name, &text)));
        Ok(match kind {
            FileKind::Source => Self::Source(file()?),
            FileKind::Ir => Self::Ir(file()?),
            FileKind::Assembly => Self::Assembly(file()?),
            FileKind::Binary => match tgc_assembler::decode(bytes) {
                Ok(program) => Self::Binary {
                    name: name.to_owned(),
                    program: Box::new(program),
                },
                Err(error) => return Err(Refusal::new(error.to_string()).at(name).into()),
            },
        })
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Source(file) | Self::Ir(file) | Self::Assembly(file) => file.name(),
            Self::Binary { name, .. } | Self::Capture { name, .. } => name,
        }
    }
}
