//! What does a string literal say? Decodes escapes, joins neighbours, and parses the fields of an
//! f-string by running the grammar on each, in place, so that their spans are true.

use std::ops::Range;

use tgc_diagnostics::{Diagnostic, Span};

use super::actions::Actions;
use super::lines::Item;
use crate::syntax::ast::{Conversion, ExprId, ExprKind, FStringPart, Format, StmtKind};
use crate::syntax::lex::quotes::{Field, Opening};
use crate::syntax::lex::token::{Flaw, Kind, Token};
use crate::syntax::lex::{brackets, lexer, words};
use crate::syntax::report::{syntax, unsupported};

/// The string has an error, which is in the report.
struct Reported;

impl Actions<'_> {
    /// The value of the string tokens at `literals`, which stand side by side.
    pub fn strings(&mut self, literals: &[Span]) -> ExprKind {
        let mut parts = Vec::new();
        for &literal in literals {
            if self.report.may_go_on().is_err() || self.string(literal, &mut parts).is_err() {
                return ExprKind::Error;
            }
        }
        match &mut parts[..] {
            [] => ExprKind::String(String::new()),
            [FStringPart::Text(text)] => ExprKind::String(std::mem::take(text)),
            _ => ExprKind::FString(parts),
        }
    }

    fn string(&mut self, literal: Span, parts: &mut Vec<FStringPart>) -> Result<(), Reported> {
        let opening = Opening::at(self.source.text, literal.start as usize);
        if opening.bytes {
            return Err(self.lacks(literal, "bytes", "remove the `b` before the quote"));
        }
        let text = &self.source.text[..literal.end as usize - opening.quote.len()];
        let is_special = |c| match c {
            '\\' => !opening.raw,
            '{' | '}' => opening.formatted,
            _ => false,
        };
        let mut at = opening.body;
        while let Some(plain) = text[at..].find(is_special) {
            push_text(parts, &text[at..at + plain]);
            at += plain;
            at = match &text.as_bytes()[at..] {
                [b'\\', ..] => self.escape(text, at, parts)?,
                [b'{', b'{', ..] | [b'}', b'}', ..] => {
                    push_text(parts, &text[at..=at]);
                    at + 2
                }
                [b'{', ..] if let Ok(field) = opening.field(text, at, 0) => {
                    self.field(field, parts)?
                }
                _ => return Err(self.refuse(lone_brace(&text[at..=at], self.span_of(at..at + 1)))),
            };
        }
        push_text(parts, &text[at..]);
        Ok(())
    }

    /// Decodes the escape whose backslash is at `at`, and gives the place after it.
    fn escape(
        &mut self,
        text: &str,
        at: usize,
        parts: &mut Vec<FStringPart>,
    ) -> Result<usize, Reported> {
        let after = &text[at + 1..];
        let (character, length) = match after.bytes().next().unwrap_or_default() {
            b'\n' => return Ok(at + 2),
            same @ (b'\\' | b'\'' | b'"') => (same.into(), 1),
            b'a' => ('\x07', 1),
            b'b' => ('\x08', 1),
            b'f' => ('\x0c', 1),
            b'n' => ('\n', 1),
            b'r' => ('\r', 1),
            b't' => ('\t', 1),
            b'v' => ('\x0b', 1),
            b'0'..=b'7' => {
                let digits = after
                    .bytes()
                    .take(3)
                    .take_while(|digit| matches!(digit, b'0'..=b'7'))
                    .count();
                (self.character(text, at + 1, digits, 8)?, digits)
            }
            b'x' => (self.character(text, at + 2, 2, 16)?, 3),
            b'u' => (self.character(text, at + 2, 4, 16)?, 5),
            b'U' => (self.character(text, at + 2, 8, 16)?, 9),
            b'N' if after.starts_with("N{") => {
                let span = self.span_of(at..at + 2);
                return Err(self.lacks(span, "`\\N{…}` escapes", "write the character itself"));
            }
            b'N' => {
                return Err(self.refuse(bad_escape(self.span_of(at..at + 2), "a name in braces")));
            }
            // Python keeps a backslash that starts no escape.
            _ => ('\\', 0),
        };
        push_text(parts, character.encode_utf8(&mut [0; 4]));
        Ok(at + 1 + length)
    }

    /// The character whose code is the `length` digits at `start`.
    fn character(
        &mut self,
        text: &str,
        start: usize,
        length: usize,
        radix: u32,
    ) -> Result<char, Reported> {
        let digits = text
            .get(start..start + length)
            .filter(|digits| !digits.starts_with('+'));
        let code = digits.and_then(|digits| u32::from_str_radix(digits, radix).ok());
        let span = self.span_of(start - 2..start);
        code.and_then(char::from_u32).ok_or_else(|| {
            self.refuse(match code {
                Some(0xD800..=0xDFFF) => {
                    unsupported(span, "surrogate escapes", "write the character itself")
                }
                _ => bad_escape(
                    span,
                    &format!("{length} hexadecimal digits that name a character"),
                ),
            })
        })
    }

    /// Adds a field to `parts`, and gives the place after it.
    fn field(&mut self, field: Field, parts: &mut Vec<FStringPart>) -> Result<usize, Reported> {
        let text = self.source.text;
        let written = &text[field.value.clone()];
        let before_equals = written.trim_end().strip_suffix('=');
        let code = before_equals.unwrap_or(written);
        if code.trim().is_empty() {
            let error = syntax(
                self.span_of(field.value.start - 1..field.end),
                "expected a value inside these braces",
            );
            return Err(
                self.refuse(error.help("write `{x}` to show `x`, or `{{}}` to show the braces"))
            );
        }
        let value = self.field_value(field.value.start..field.value.start + code.len())?;
        let mut conversion = field
            .conversion
            .map(|range| self.conversion(range))
            .transpose()?;
        if before_equals.is_some() {
            push_text(parts, written);
            conversion = conversion.or(field.format.is_none().then_some(Conversion::Repr));
        }
        let format = field.format.filter(|range| !range.is_empty());
        let format = format.map(|range| self.format(range)).transpose()?;
        parts.push(FStringPart::Value {
            value,
            conversion,
            format,
        });
        Ok(field.end)
    }

    /// Parses the text as Python does: as a line of its own, in parentheses.
    fn field_value(&mut self, range: Range<usize>) -> Result<ExprId, Reported> {
        let Span { start, end, .. } = self.span_of(range.clone());
        let mut tokens = vec![Token::new(Kind::OpenParen, start - 1, start)];
        for mut token in lexer::scan(self.source.text, range) {
            if token.kind == Kind::OddSpace {
                token.kind = Kind::Flawed(Flaw::Character);
            }
            if !matches!(token.kind, Kind::Newline | Kind::Continuation) {
                tokens.push(token);
            }
        }
        words::mark_comparisons(&mut tokens);
        tokens.push(Token::new(Kind::CloseParen, end, end + 1));
        tokens.push(Token::empty(Kind::Newline, end + 1));
        let closers =
            brackets::pair(self.source, &mut tokens, self.report).map_err(|_| Reported)?;
        if let Some(early) = closers[0]
            .map(|index| tokens[index as usize])
            .filter(|token| token.start < end)
        {
            return Err(self.refuse(syntax(
                self.source.span_of(early),
                "this bracket closes nothing",
            )));
        }
        let lines = Actions::new(self.source, &tokens, self.expressions, self.report).run_grammar();
        match lines.as_deref() {
            Ok([Item::Simple(line)]) if let StmtKind::Expr(value) = line.kind => Ok(value),
            _ => Err(Reported),
        }
    }

    fn conversion(&mut self, range: Range<usize>) -> Result<Conversion, Reported> {
        let span = self.span_of(range.start - 1..range.end);
        match self.source.text[range].trim_end() {
            "s" => Ok(Conversion::Str),
            "r" | "a" => Ok(Conversion::Repr),
            _ => Err(self.refuse(syntax(
                span,
                "expected `r`, `s` or `a` after `!` in an f-string",
            ))),
        }
    }

    fn format(&mut self, range: Range<usize>) -> Result<Format, Reported> {
        let span = self.span_of(range);
        let text = self.text(span).to_owned();
        if text.contains('{') {
            let instead = "write the numbers out, as in `{x:8.3f}`";
            return Err(self.lacks(span, "computed formats", instead));
        }
        Ok(Format { text, span })
    }

    fn span_of(&self, range: Range<usize>) -> Span {
        Span::new(self.source.file, range)
    }

    fn lacks(&mut self, span: Span, what: &str, instead: &str) -> Reported {
        self.refuse(unsupported(span, what, instead))
    }

    fn refuse(&mut self, error: Diagnostic) -> Reported {
        self.report.add(error);
        Reported
    }
}

fn push_text(parts: &mut Vec<FStringPart>, text: &str) {
    match parts.last_mut() {
        Some(FStringPart::Text(last)) => last.push_str(text),
        _ if text.is_empty() => {}
        _ => parts.push(FStringPart::Text(text.to_owned())),
    }
}

fn lone_brace(brace: &str, span: Span) -> Diagnostic {
    syntax(
        span,
        format!("this `{brace}` in an f-string has no partner"),
    )
    .help(format!(
        "write `{{x}}` to show a value, or `{brace}{brace}` to show the brace itself"
    ))
}

fn bad_escape(span: Span, wanted: &str) -> Diagnostic {
    syntax(span, format!("expected {wanted} after this escape"))
        .help("write `\\\\` for a backslash itself")
}
