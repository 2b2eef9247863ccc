//! The lexer: which tokens does the text hold?
//!
//! logos finds each token from the patterns in `token.rs`. Strings, names in other scripts and
//! misspelt numbers are then stretched to their true end. Scanning never fails: what is no token
//! becomes a `Flawed` one.

use std::ops::Range;

use logos::Logos;
use unicode_ident::{is_xid_continue, is_xid_start};

use super::quotes::StringScanner;
use super::token::{Flaw, Kind, Token};

const CURLY_QUOTES: [char; 5] = ['“', '”', '„', '‘', '’'];

/// The tokens of `text[range]`, with their places in `text`.
pub(in crate::syntax) fn scan(text: &str, range: Range<usize>) -> Vec<Token> {
    let text = &text[..range.end];
    let mut lexer = Kind::lexer(text);
    lexer.bump(range.start);
    let mut strings = StringScanner::new(text);
    let mut tokens = Vec::with_capacity(range.len() / 3);
    while let Some(found) = lexer.next() {
        let Range {
            start,
            end: found_end,
        } = lexer.span();
        let (kind, end) = match found {
            Ok(Kind::String) => strings.token_at(start),
            Ok(kind @ (Kind::Int | Kind::Float)) => number(text, kind, start..found_end),
            Ok(Kind::Continuation) if found_end == text.len() => {
                (Kind::Flawed(Flaw::Character), found_end)
            }
            Ok(_) if name_goes_on(text, start, found_end) => {
                (Kind::Name, word_end(text, found_end))
            }
            Ok(kind) => (kind, found_end),
            Err(()) => unmatched(text, start),
        };
        let end = end.max(found_end);
        lexer.bump(end - found_end);
        tokens.push(Token::new(kind, start as u32, end as u32));
    }
    tokens
}

/// Where the comments of a source are, each from its `#` to the end of its line.
pub fn comments(text: &str) -> Vec<Range<usize>> {
    let tokens = scan(text, 0..text.len());
    let starts = std::iter::once(0).chain(tokens.iter().map(|token| token.end as usize));
    let ends = tokens.iter().map(|token| token.start as usize);
    // A line's end is a token, so between two tokens there are only blanks and one comment.
    starts
        .zip(ends.chain([text.len()]))
        .filter_map(|(start, end)| Some(start + text[start..end].find('#')?..end))
        .collect()
}

/// Whether an ASCII word runs on into other letters, as `gr` does in `größe`.
fn name_goes_on(text: &str, start: usize, end: usize) -> bool {
    text.as_bytes()
        .get(end)
        .is_some_and(|next| !next.is_ascii())
        && text[start..].starts_with(is_name_start)
        && text[end..].starts_with(is_xid_continue)
}

pub(in crate::syntax) fn is_name_start(character: char) -> bool {
    character == '_' || is_xid_start(character)
}

fn word_end(text: &str, from: usize) -> usize {
    text.len() - text[from..].trim_start_matches(is_xid_continue).len()
}

/// Letters straight after a number spoil it, as in `1.0f`; but Python allows `1if a else 2`.
fn number(text: &str, kind: Kind, Range { start, end }: Range<usize>) -> (Kind, usize) {
    let suffix_end = word_end(text, end);
    match &text[end..suffix_end] {
        "" | "and" | "else" | "for" | "if" | "in" | "is" | "not" | "or" => (kind, end),
        "j" | "J" if !text[start..end].contains(['x', 'X', 'o', 'O', 'b', 'B']) => {
            (Kind::Float, suffix_end)
        }
        _ => (Kind::Flawed(Flaw::Number), suffix_end),
    }
}

/// The token that starts with a character which no pattern matches.
fn unmatched(text: &str, start: usize) -> (Kind, usize) {
    let first = text[start..].chars().next().unwrap_or_default();
    let next = start + first.len_utf8();
    if is_name_start(first) {
        (Kind::Name, word_end(text, next))
    } else if CURLY_QUOTES.contains(&first) {
        (
            Kind::Flawed(Flaw::CurlyQuotes),
            curly_string_end(text, next),
        )
    } else if first.is_whitespace() || matches!(first, '\u{200b}' | '\u{feff}') {
        (Kind::OddSpace, next)
    } else {
        (Kind::Flawed(Flaw::Character), next)
    }
}

fn curly_string_end(text: &str, from: usize) -> usize {
    let mut stops =
        text[from..].match_indices(|c| c == '\n' || c == '"' || CURLY_QUOTES.contains(&c));
    match stops.next() {
        Some((at, quote)) if quote != "\n" => from + at + quote.len(),
        _ => from,
    }
}
