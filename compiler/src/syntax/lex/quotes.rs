//! Where does a string end, and where do the `{fields}` of an f-string?
//!
//! As in Python 3.12, a field may hold strings in any quotes, so the two questions call each other.

use std::ops::Range;

use super::token::{Flaw, Kind};

/// How many f-strings may stand inside one another. Each level runs a parser of its own, which
/// takes far more stack than other nesting does.
pub(in crate::syntax) const MAX_STRING_NESTING: usize = 20;

/// Finds the string tokens of one text.
pub(in crate::syntax) struct StringScanner<'text> {
    text: &'text str,
    /// A search has already run this far and failed. Repeating it for each later string would
    /// take quadratic time.
    failed_until: usize,
}

impl<'text> StringScanner<'text> {
    pub fn new(text: &'text str) -> Self {
        Self {
            text,
            failed_until: 0,
        }
    }

    /// The kind and the end of the string that starts at `start`.
    pub fn token_at(&mut self, start: usize) -> (Kind, usize) {
        let opening = Opening::at(self.text, start);
        let failed_before = start < self.failed_until;
        if opening.formatted && !failed_before {
            match opening.end(self.text, 0) {
                Ok(end) => return (Kind::String, end),
                Err(Stop::TooDeep) => {
                    return (Kind::Flawed(Flaw::DeepString), line_end(self.text, start));
                }
                Err(Stop::Unclosed(at)) => self.failed_until = at,
            }
        }
        // An f-string with a broken field still ends at its quote, and `strings` reports the field.
        match (Opening {
            formatted: false,
            ..opening
        })
        .end(self.text, 0)
        {
            Ok(end) => (Kind::String, end),
            Err(Stop::Unclosed(at)) if opening.quote.len() == 1 || failed_before => {
                (Kind::Flawed(Flaw::UnclosedString), at)
            }
            Err(_) => {
                self.failed_until = self.text.len();
                (
                    Kind::Flawed(Flaw::UnclosedString),
                    self.likely_docstring_end(opening),
                )
            }
        }
    }

    /// The end of the line, if it has some of the closing quotes; else the end of the paragraph.
    fn likely_docstring_end(&self, opening: Opening) -> usize {
        let first_line_end = line_end(self.text, opening.body);
        if self.text[opening.body..first_line_end].ends_with(['"', '\'']) {
            return first_line_end;
        }
        let blank_line = self.text[opening.body..].find("\n\n");
        blank_line.map_or(first_line_end, |at| opening.body + at)
    }
}

fn line_end(text: &str, from: usize) -> usize {
    text[from..].find('\n').map_or(text.len(), |at| from + at)
}

pub(in crate::syntax) enum Stop {
    /// The search reached this place, the end of the line or of the text.
    Unclosed(usize),
    TooDeep,
}

/// The prefix and the opening quotes of a string.
#[derive(Clone, Copy)]
pub(in crate::syntax) struct Opening {
    pub raw: bool,
    pub formatted: bool,
    pub bytes: bool,
    pub quote: &'static str,
    /// Where the contents start.
    pub body: usize,
}

/// The parts of `{value=!r:format}`.
pub(in crate::syntax) struct Field {
    /// With the `=`, if there is one.
    pub value: Range<usize>,
    pub conversion: Option<Range<usize>>,
    pub format: Option<Range<usize>>,
    /// Just after the `}`.
    pub end: usize,
}

impl Opening {
    pub fn at(text: &str, start: usize) -> Self {
        let rest = text[start..].trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let prefix = &text[start..text.len() - rest.len()];
        let quotes = ["\"\"\"", "'''", "'"];
        let quote = quotes
            .into_iter()
            .find(|quote| rest.starts_with(quote))
            .unwrap_or("\"");
        Self {
            raw: prefix.contains(['r', 'R']),
            formatted: prefix.contains(['f', 'F']),
            bytes: prefix.contains(['b', 'B']),
            quote,
            body: start + prefix.len() + quote.len(),
        }
    }

    /// The place just after the closing quotes.
    fn end(self, text: &str, nesting: usize) -> Result<usize, Stop> {
        let mut at = self.body;
        loop {
            self.byte(text, at)?;
            at = match &text.as_bytes()[at..] {
                rest if rest.starts_with(self.quote.as_bytes()) => return Ok(at + self.quote.len()),
                [b'\\', b'{', ..] => at + 1,
                [b'\\', _, ..] | [b'{', b'{', ..] => at + 2,
                [b'{', ..] if self.formatted => self.field(text, at, nesting)?.end,
                _ => at + 1,
            };
        }
    }

    /// The field whose `{` is at `open`.
    pub fn field(self, text: &str, open: usize, nesting: usize) -> Result<Field, Stop> {
        if nesting >= MAX_STRING_NESTING {
            return Err(Stop::TooDeep);
        }
        let value = open + 1..self.value_end(text, open + 1, nesting)?;
        let mut at = value.end;
        let mut part_after = |mark, stops: &[u8]| {
            if self.byte(text, at)? != mark {
                return Ok(None);
            }
            let start = at + 1;
            at = self.part_end(text, start, stops, nesting)?;
            Ok(Some(start..at))
        };
        let conversion = part_after(b'!', b":}")?;
        let format = part_after(b':', b"}")?;
        Ok(Field {
            value,
            conversion,
            format,
            end: at + 1,
        })
    }

    /// The first `!`, `:` or `}` outside brackets and strings.
    fn value_end(self, text: &str, start: usize, nesting: usize) -> Result<usize, Stop> {
        let (mut at, mut depth) = (start, 0_usize);
        loop {
            match self.byte(text, at)? {
                b'!' if text[at..].starts_with("!=") => {}
                b'!' | b':' | b'}' if depth == 0 => return Ok(at),
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                b'"' | b'\'' => {
                    let before = text[..at].trim_end_matches(|c: char| c.is_ascii_alphabetic());
                    let is_keyword = matches!(&text[before.len()..at], "if" | "or" | "for");
                    let inner = Self::at(text, if is_keyword { at } else { before.len() });
                    at = inner.end(text, nesting + 1)? - 1;
                }
                _ => {}
            }
            at += 1;
        }
    }

    /// The first of `stops` outside the fields that a format may hold.
    fn part_end(
        self,
        text: &str,
        mut at: usize,
        stops: &[u8],
        nesting: usize,
    ) -> Result<usize, Stop> {
        loop {
            at = match self.byte(text, at)? {
                byte if stops.contains(&byte) => return Ok(at),
                _ if text.as_bytes()[at..].starts_with(self.quote.as_bytes()) => {
                    return Err(Stop::Unclosed(at));
                }
                b'{' => self.field(text, at, nesting + 1)?.end,
                _ => at + 1,
            };
        }
    }

    /// The byte at `at`, unless the string cannot reach that far.
    fn byte(self, text: &str, at: usize) -> Result<u8, Stop> {
        let byte = text.as_bytes().get(at).copied();
        byte.filter(|&byte| byte != b'\n' || self.quote.len() == 3)
            .ok_or(Stop::Unclosed(at))
    }
}
