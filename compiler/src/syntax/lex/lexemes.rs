//! Lexemes: a coarse view of the tokens, for an editor that reads a line which does not parse yet.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::lexer;
use super::token::{Flaw, Kind};

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lexeme {
    pub kind: LexemeKind,
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LexemeKind {
    Name,
    Keyword,
    Number,
    String,
    UnclosedString,
    Newline,
    /// An operator, a bracket, or a character with no meaning.
    Symbol,
}

/// The lexemes of `text[range]`, with their places in `text`. Blanks and comments lie between them.
pub fn lexemes(text: &str, range: Range<usize>) -> Vec<Lexeme> {
    let tokens = lexer::scan(text, range).into_iter();
    let lexemes = tokens.filter_map(|token| {
        let kind = match token.kind {
            Kind::Continuation | Kind::OddSpace => return None,
            Kind::Name => LexemeKind::Name,
            Kind::Int | Kind::Float | Kind::Flawed(Flaw::Number) => LexemeKind::Number,
            Kind::String | Kind::Flawed(Flaw::DeepString) => LexemeKind::String,
            Kind::Flawed(Flaw::UnclosedString | Flaw::CurlyQuotes) => LexemeKind::UnclosedString,
            Kind::Newline => LexemeKind::Newline,
            _ if text[token.range()].starts_with(lexer::is_name_start) => LexemeKind::Keyword,
            _ => LexemeKind::Symbol,
        };
        let range = token.range();
        Some(Lexeme { kind, range })
    });
    lexemes.collect()
}

/// As in Python, an `é` is the same letter whether it was saved as one character or as two.
pub fn normalised_name(written: &str) -> String {
    if written.is_ascii() {
        written.to_owned()
    } else {
        written.nfkc().collect()
    }
}
