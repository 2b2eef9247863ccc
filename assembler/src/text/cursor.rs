//! Where does one word of a line end, and the next begin?
//!
//! As in TinyGPU, a word is any run of characters up to a blank, a comma or a `;`, so a label can
//! hold almost anything. Quotes are special only where the reader asks for a string.

use std::ops::Range;

use tgc_diagnostics::{Code, Diagnostic, FileId, Span};

/// While the text is being read, it is the only file.
pub(super) const TEXT: FileId = FileId(0);

/// Where the comments of an assembly text are, each from its `;` to the end of its line.
pub fn comments(text: &str) -> Vec<Range<usize>> {
    let comment = |(line, mut cursor): (Range<usize>, Cursor)| {
        while cursor.string().or_else(|| cursor.place()).is_some() {}
        Some(cursor.offset + cursor.rest.find(';')?..line.end)
    };
    cursors(text).filter_map(comment).collect()
}

/// Each line's range, without its newline, and a cursor at its start.
pub(super) fn cursors(text: &str) -> impl Iterator<Item = (Range<usize>, Cursor<'_>)> {
    let mut next = 0;
    text.split('\n').map(move |line| {
        let start = next;
        next += line.len() + 1;
        (start..start + line.len(), Cursor::new(line, start))
    })
}

pub(super) fn error_at(code: Code, span: Span, message: String) -> Box<Diagnostic> {
    Box::new(Diagnostic::new(code, span, message))
}

/// A piece of the assembly text, and its place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
}

impl Word<'_> {
    /// An error at this word, whose message goes on from the word itself.
    pub fn error(self, code: Code, predicate: &str) -> Box<Diagnostic> {
        const LONGEST: usize = 40;
        let shown = super::comments::one_line(self.text, LONGEST);
        error_at(code, self.span, format!("`{shown}` {predicate}"))
    }

    pub fn syntax_error(self, predicate: &str) -> Box<Diagnostic> {
        self.error(Code::Syntax, predicate)
    }
}

/// The result of reading part of a line. A line gets one error at most.
pub(super) type Read<Value> = Result<Value, Box<Diagnostic>>;

/// What is left of one line.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cursor<'a> {
    rest: &'a str,
    /// Where `rest` starts in the file, which is just after the last word taken.
    offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(line: &'a str, offset: usize) -> Self {
        Self { rest: line, offset }
    }

    /// The next word, unless the line ends or goes on with a place such as `@3:1-5`.
    pub fn word(&mut self) -> Option<Word<'a>> {
        self.word_if(|word| !is_place(word))
    }

    pub fn word_if(&mut self, wanted: impl FnOnce(&str) -> bool) -> Option<Word<'a>> {
        let ahead = self.ahead();
        let word = &ahead[..ahead.find(ends_word).unwrap_or(ahead.len())];
        (!word.is_empty() && wanted(word)).then(|| self.take(word.len()))
    }

    pub fn peek(mut self) -> Option<Word<'a>> {
        self.word()
    }

    pub fn place(&mut self) -> Option<Word<'a>> {
        self.word_if(is_place)
    }

    /// The text up to and with `last`, if that comes before any comment.
    pub fn through(&mut self, last: char) -> Option<Word<'a>> {
        let ahead = self.ahead();
        let end = ahead.find([last, ';'])?;
        ahead[end..].starts_with(last).then(|| self.take(end + 1))
    }

    /// The next string with its quotes, or the rest of the line if it is never closed. If no
    /// string comes next, a word.
    pub fn string(&mut self) -> Option<Word<'a>> {
        let Some(inside) = self.ahead().strip_prefix('"') else {
            return self.word();
        };
        let mut escaped = false;
        let closing = inside.find(|character| {
            let closes = character == '"' && !escaped;
            escaped = character == '\\' && !escaped;
            closes
        });
        Some(self.take(closing.map_or(inside.len() + 1, |at| at + 2)))
    }

    /// Steps over `prefix` if it comes next.
    pub fn skip(&mut self, prefix: &str) -> bool {
        let found = self.ahead().starts_with(prefix);
        if found {
            self.take(prefix.len());
        }
        found
    }

    /// All that was taken since this cursor stood at `earlier`.
    pub fn since(self, mut earlier: Self) -> Word<'a> {
        let length = earlier.ahead().len().saturating_sub(self.rest.len());
        earlier.take(length)
    }

    /// The empty span just after the last word taken.
    pub fn here(self) -> Span {
        Span::new(TEXT, self.offset..self.offset)
    }

    /// Where the line goes on, unless only blanks and commas are left.
    pub fn next_start(mut self) -> Option<usize> {
        (!self.ahead().is_empty()).then(|| self.take(0).span.start as usize)
    }

    /// Refuses anything but a comment.
    pub fn end(mut self) -> Read<()> {
        match self.word_if(|_| true) {
            Some(word) => Err(word.syntax_error("is not expected here")),
            None => Ok(()),
        }
    }

    fn ahead(self) -> &'a str {
        self.rest.trim_start_matches(separates)
    }

    fn take(&mut self, length: usize) -> Word<'a> {
        let start = self.offset + self.rest.len() - self.ahead().len();
        let (text, rest) = self.ahead().split_at(length);
        *self = Self::new(rest, start + length);
        let span = Span::new(TEXT, start..self.offset);
        Word { text, span }
    }
}

fn separates(character: char) -> bool {
    character == ',' || character.is_whitespace()
}

fn ends_word(character: char) -> bool {
    character == ';' || separates(character)
}

fn is_place(word: &str) -> bool {
    matches!(word.as_bytes(), [b'@', b'0'..=b'9', rest @ ..] if rest.contains(&b':'))
}

/// Whether the text form can spell this name.
pub(crate) fn is_name(name: &str) -> bool {
    !name.is_empty()
        && !is_place(name)
        && !name.contains(|character| ends_word(character) || character.is_control())
}
