//! How does `.mog` text become code words?
//!
//! Each file is parsed once. [`link`] then passes over all the files until their names settle, and
//! gives symbolic code. [`encode`] is a separate step, because each interpreter numbers and fuses
//! the instructions in its own way.

mod depth;
mod encode;
mod expression;
mod format;
mod link;
mod listing;
#[cfg(test)]
mod manual;
mod names;
mod parse;
#[cfg(test)]
mod tests;
mod tokens;

use tgc_diagnostics::{Code, Diagnostic, FileId, Span};

pub use encode::encode;
pub use link::link;
pub use listing::listing;
pub use parse::defines_main;

/// A file of `.mog` text to link.
#[derive(Clone, Copy, Debug)]
pub struct Unit {
    pub file: FileId,
    /// How many PEs run its `main`. A library has `None`.
    pub pes: Option<u32>,
}

/// Boxed, to keep results small.
type Parsed<T> = Result<T, Box<Diagnostic>>;

fn error<T>(code: Code, span: impl Into<Option<Span>>, message: impl Into<String>) -> Parsed<T> {
    Err(Box::new(Diagnostic::new(code, span, message)))
}
