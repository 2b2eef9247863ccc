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
use token::{Kind, Token};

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
    lay_out(
        source,
        0,
        lexer::scan(source.text, 0..source.text.len()),
        report,
    )
}

/// The tokens of the `def` or `lambda` that reaches from `start` to the end of the text.
pub(super) fn tokenize_function(
    source: Source,
    start: usize,
    report: &mut Report,
) -> Result<Vec<Token>, GaveUp> {
    let mut tokens = lexer::scan(source.text, start..source.text.len());
    // The bracket that joins a lambda's lines is not among its tokens.
    if tokens
        .first()
        .is_some_and(|first| first.kind == Kind::Lambda)
    {
        tokens.retain(|token| token.kind != Kind::Newline);
    }
    lay_out(source, start as u32, tokens, report)
}

fn lay_out(
    source: Source,
    start: u32,
    mut tokens: Vec<Token>,
    report: &mut Report,
) -> Result<Vec<Token>, GaveUp> {
    let closers = brackets::pair(source, &mut tokens, report)?;
    layout::lay_out(source, start, &tokens, &closers, report)
}
