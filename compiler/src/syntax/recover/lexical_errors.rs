//! Mistakes below the grammar: text that is no token, and brackets that do not pair.

use tgc_diagnostics::{Code, Diagnostic, Span};

use super::broken_line::BrokenLine;
use crate::syntax::lex::quotes::{MAX_STRING_NESTING, Opening};
use crate::syntax::lex::token::{Flaw, Kind};
use crate::syntax::report::{quoted, syntax};

pub(super) fn flawed_token(line: &BrokenLine) -> Option<Diagnostic> {
    (0..line.end()).find_map(|index| {
        let Kind::Flawed(flaw) = line.kind(index) else {
            return None;
        };
        let (text, span) = (line.text(index), line.span(index));
        Some(match flaw {
            Flaw::Character => stray_character(text, span),
            Flaw::Number => bad_number(text, span),
            Flaw::CurlyQuotes => syntax(
                span,
                "these quotation marks are curly, and a string needs straight ones",
            )
            .help("retype them as `\"`; word processors and slides curl them"),
            Flaw::UnclosedString => {
                let Opening { quote, body, .. } = Opening::at(text, 0);
                syntax(first_bytes(span, body), "this string is never closed")
                    .help(format!("add `{quote}` where it should end"))
            }
            Flaw::DeepString => {
                let message =
                    format!("f-strings are nested more than {MAX_STRING_NESTING} levels deep");
                Diagnostic::new(Code::Limit, first_bytes(span, 1), message)
            }
        })
    })
}

fn first_bytes(span: Span, count: usize) -> Span {
    let end = span.start + count as u32;
    Span { end, ..span }
}

fn stray_character(text: &str, span: Span) -> Diagnostic {
    let character = text.chars().next().unwrap_or_default();
    let span = first_bytes(span, character.len_utf8());
    let meant = match character {
        '\\' if text.ends_with('\n') => {
            return syntax(span, "expected another line after this `\\`");
        }
        '\\' => {
            return syntax(
                span,
                "a `\\` outside a string must be the last character of its line",
            );
        }
        '−' | '–' | '—' => "-".into(),
        '×' | '·' | '∗' => "*".into(),
        '÷' => "/".into(),
        '≤' => "<=".into(),
        '≥' => ">=".into(),
        '≠' => "!=".into(),
        '²' => "** 2".into(),
        '`' | '´' => "\"".into(),
        // The wide punctuation of East Asian keyboards lies at a fixed distance from ASCII.
        '！'..='～' => char::from((u32::from(character) - 0xFEE0) as u8).to_string(),
        _ => String::new(),
    };
    let is_visible = character.escape_debug().len() == 1;
    let shown = if is_visible {
        format!("`{character}`")
    } else {
        format!("U+{:04X}", u32::from(character))
    };
    let error = syntax(
        span,
        format!("the character {shown} has no meaning outside strings and comments"),
    );
    if meant.is_empty() {
        error
    } else {
        error.help(format!("write `{meant}` instead"))
    }
}

fn bad_number(text: &str, span: Span) -> Diagnostic {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let error = syntax(span, format!("{} is not a number", quoted(text)));
    let is_decimal = digits.replace('_', "").parse::<f64>().is_ok();
    match text[digits.len()..].to_lowercase().as_str() {
        _ if !is_decimal => error,
        "f" => error.help(format!(
            "numbers take no suffix: write {}, or put it in `float32(…)`",
            quoted(digits)
        )),
        "u" | "l" | "ul" | "ll" | "ull" => {
            error.help(format!("numbers take no suffix: write {}", quoted(digits)))
        }
        _ => error.help("a name cannot start with a digit, and multiplying needs a `*`"),
    }
}

pub(super) fn unpaired_bracket(line: &BrokenLine) -> Option<Diagnostic> {
    for index in 0..line.end() {
        let Some(wanted) = line.kind(index).opener() else {
            continue;
        };
        let found = line.text(index);
        match line.enclosing(index) {
            None => {
                let error = syntax(line.span(index), format!("this `{found}` closes nothing"));
                return Some(error.help("remove it, or add the bracket that it should close"));
            }
            Some(open) if line.kind(open) != wanted => {
                let message = format!(
                    "expected `{}`, but found `{found}`",
                    closer(line.kind(open))
                );
                return Some(
                    syntax(line.span(index), message).label(line.span(open), "this is still open"),
                );
            }
            Some(_) => {}
        }
    }
    let open = line.enclosing(line.end())?;
    let error = syntax(
        line.span(open),
        format!("this `{}` is never closed", line.text(open)),
    );
    Some(error.help(format!(
        "add a `{}` where it should end",
        closer(line.kind(open))
    )))
}

fn closer(opener: Kind) -> char {
    match opener {
        Kind::OpenParen => ')',
        Kind::OpenBracket => ']',
        _ => '}',
    }
}
