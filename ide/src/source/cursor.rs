//! What has been typed before the cursor? It is read from lexemes, since the line rarely parses.

use std::ops::Range;

use tgc_compiler::Outline;
use tgc_compiler::editor::{Lexeme, LexemeKind, Occurrence, Scope, ScopeId, lexemes};
use tgc_diagnostics::Span;

use super::{MAIN, Source};

pub(super) struct Cursor<'a> {
    pub outline: &'a Outline,
    pub text: &'a str,
    pub offset: usize,
    /// Those that start before the cursor, from the start of the latest statement.
    pub before: Vec<Lexeme>,
    /// In an f-string's field, `before` starts at the brace.
    pub is_in_field: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a Source, offset: u32) -> Option<Self> {
        let (outline, text) = (&source.outline, source.file.text());
        text.get(..offset as usize)?;
        let mut statements = outline.statements.iter().map(|it| it.span);
        let latest = statements.rfind(|it| it.file == MAIN && it.start < offset);
        let mut before = lexemes(text, latest.map_or(0, |it| it.start as usize)..text.len());
        let offset = offset as usize;
        before.retain(|it| it.range.start < offset);
        let field = before.last().and_then(|it| open_field(text, it, offset));
        if let Some(field) = field {
            before = lexemes(text, field..offset);
        }
        Some(Self {
            outline,
            text,
            offset,
            before,
            is_in_field: field.is_some(),
        })
    }

    /// Empty where there is no such lexeme.
    pub fn spelling(&self, index: usize) -> &'a str {
        self.before
            .get(index)
            .map_or("", |it| &self.text[it.range.clone()])
    }

    pub fn name(&self, index: usize) -> Option<&'a Occurrence> {
        let span = Span::new(MAIN, self.before.get(index)?.range.clone());
        self.outline
            .occurrence_at(MAIN, span.start)
            .filter(|it| it.span == span)
    }

    /// In a comment, a string or a number, no name can be meant.
    pub fn is_in_literal(&self) -> bool {
        let Some(Lexeme { kind, range, .. }) = self.before.last() else {
            return self.text[self.line_start()..self.offset]
                .trim_start()
                .starts_with('#');
        };
        match kind {
            LexemeKind::String if self.offset < range.end => true,
            LexemeKind::UnclosedString | LexemeKind::Number if self.offset <= range.end => true,
            _ => self.text[range.end.min(self.offset)..self.offset].contains('#'),
        }
    }

    /// The innermost function that the cursor is in, or is indented to continue.
    pub fn scope(&self) -> &'a Scope {
        let own = self.outline.scopes.iter().filter(|it| it.span.file == MAIN);
        let functions = own.filter(|it| it.parent.is_some());
        let around = functions.filter(|it| match it.span.range() {
            lambda if self.text[lambda.start..].starts_with("lambda") => {
                (lambda.start..=lambda.end).contains(&self.offset)
            }
            function => self.is_in(function),
        });
        let innermost = around.max_by_key(|it| it.span.start);
        innermost.unwrap_or(&self.outline[ScopeId::of_file(MAIN)])
    }

    fn is_in(&self, function: Range<usize>) -> bool {
        let line_start = self.line_start();
        if line_start <= function.end {
            return function.start <= self.offset;
        }
        let mut between = self.text[function.end..line_start].lines().map(str::trim);
        let line = &self.text[line_start..self.offset];
        let column = function.start - start_of_line(self.text, function.start);
        line.len() - line.trim_start().len() > column
            && between.all(|it| it.is_empty() || it.starts_with('#'))
    }

    pub fn line_start(&self) -> usize {
        start_of_line(self.text, self.offset)
    }
}

fn start_of_line(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |at| at + 1)
}

/// Where the code starts, if the cursor is between the braces of an f-string.
fn open_field(text: &str, string: &Lexeme, offset: usize) -> Option<usize> {
    let is_string = matches!(string.kind, LexemeKind::String | LexemeKind::UnclosedString);
    let typed = &text[string.range.start..offset];
    if !is_string || offset > string.range.end || !typed.starts_with(['f', 'F']) {
        return None;
    }
    let (up_to_field, field) = typed.split_at(typed.rfind('{')? + 1);
    let braces = up_to_field.len() - up_to_field.trim_end_matches('{').len();
    (braces % 2 == 1 && !field.contains(['}', ':', '!'])).then_some(offset - field.len())
}

pub(crate) fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The square bracket that a cursor is on, or else the word that it is in or just after.
pub(super) fn token_at(text: &str, offset: usize) -> Option<Span> {
    let (before, after) = text.split_at_checked(offset)?;
    let range = if after.starts_with(['[', ']']) && !before.ends_with(is_in_word) {
        offset..offset + 1
    } else {
        let end = text.len() - after.trim_start_matches(is_in_word).len();
        before.trim_end_matches(is_in_word).len()..end
    };
    (!range.is_empty()).then(|| Span::new(MAIN, range))
}
