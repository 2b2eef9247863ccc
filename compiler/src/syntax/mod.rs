//! Syntax: what tree does this text spell, and where is it not Python?
//!
//! ```text
//! text ─ lex ─ tokens ─ parse ─ ast::Module
//!                        ↕ a line that the grammar cannot read
//!                      recover
//! ```
//! The grammar holds the kernel language and no more. It skips a line that it cannot read;
//! `recover` then says what is wrong with that line, and guesses what it was meant to be.
//! So a mistake costs one line and gives one error.

pub(crate) mod ast;
mod children;
mod definitions;
mod dump;
mod json;
mod lex;
pub mod nesting;
mod parse;
mod recover;
mod report;
#[cfg(test)]
mod tests;

use std::ops::Range;

use tgc_diagnostics::{Diagnostic, FileId, Span};

use ast::{Module, Name};
pub(crate) use definitions::{Definition, definitions};
pub(crate) use dump::{dump_tokens, dump_tree};
pub(crate) use json::{tokens_json, tree_json};
pub use lex::lexemes::{Lexeme, LexemeKind, lexemes, normalised_name};
pub use lex::lexer::comments;
use lex::token::Token;
use parse::{parse_functions, parse_module};
use report::Report;

/// How deep brackets, blocks and expressions may each be nested.
const MAX_NESTING: usize = 200;

/// Always gives a tree, with `Error` nodes where it recovered from a mistake. The tree is empty
/// if the text is past a limit, or is so full of errors that it can hardly be a program.
pub(crate) fn parse(file: FileId, text: &str) -> (Module, Vec<Diagnostic>) {
    let mut report = Report::default();
    let module = parse_module(Source { file, text }, &mut report).unwrap_or_default();
    (module, report.finish())
}

/// The same for some [`definitions`] of a file. Unless there is an error, each becomes one `def`.
pub(crate) fn parse_excerpts(
    file: FileId,
    text: &str,
    ranges: &[Range<usize>],
) -> (Module, Vec<Diagnostic>) {
    let mut report = Report::default();
    let module = parse_functions(Source { file, text }, ranges, &mut report).unwrap_or_default();
    (module, report.finish())
}

/// The file being parsed.
#[derive(Clone, Copy)]
struct Source<'text> {
    file: FileId,
    text: &'text str,
}

impl<'text> Source<'text> {
    fn span(self, start: u32, end: u32) -> Span {
        Span {
            file: self.file,
            start,
            end,
        }
    }

    fn span_of(self, token: Token) -> Span {
        self.span(token.start, token.end)
    }

    fn name(self, span: Span) -> Name {
        let text = normalised_name(&self.text[span.range()]);
        Name { text, span }
    }

    fn text_of(self, token: Token) -> &'text str {
        &self.text[token.range()]
    }
}
