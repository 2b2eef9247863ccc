//! Lexing: which tokens does the grammar get?
//!
//! `lexer` finds the tokens, `brackets` pairs them, and `layout` turns indentation into tokens.

pub(super) mod brackets;
mod layout;
pub(super) mod lexemes;
pub(super) mod lexer;
pub(super) mod quotes;
pub(super) mod token;
pub(super) mod words;

use tgc_diagnostics::{Code, Diagnostic};

use super::Source;
use super::report::{GaveUp, Report};
use token::Token;

const MAX_SOURCE_BYTES: usize = 4 << 20;

pub(super) fn tokenize(source: Source, report: &mut Report) -> Result<Vec<Token>, GaveUp> {
    if source.text.len() > MAX_SOURCE_BYTES {
        let error = Diagnostic::new(
            Code::Limit,
            source.span(0, 0),
            "this file is larger than 4 MiB",
        );
        return Err(report.give_up(error.help("split it into files that import each other")));
    }
    let mut tokens = lexer::scan(source.text, 0..source.text.len());
    let closers = brackets::pair(source, &mut tokens, report)?;
    layout::lay_out(source, &tokens, &closers, report)
}
