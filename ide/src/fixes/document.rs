//! How is this document laid out and spelt, so that what a fix adds looks like the rest?

use std::ops::Range;

use itertools::Itertools;
use tgc_compiler::Imports;
use tgc_diagnostics::{FileId, SourceFile, Span};

use crate::answers::Edit;
use crate::source::cursor::is_in_word;

/// The open document, which is the only file that a fix changes.
#[derive(Clone, Copy)]
pub(crate) struct Document<'a> {
    pub id: FileId,
    pub file: &'a SourceFile,
    pub is_assembly: bool,
    pub imports: &'a (dyn Imports + Sync),
}

impl<'a> Document<'a> {
    pub fn text(self) -> &'a str {
        self.file.text()
    }

    pub fn holds(self, span: Span) -> bool {
        span.file == self.id
    }

    pub fn replace(self, range: Range<usize>, text: String) -> Edit {
        let span = Span::new(self.id, range);
        Edit { span, text }
    }

    pub fn insert(self, offset: usize, text: String) -> Edit {
        self.replace(offset..offset, text)
    }

    /// The text after edits that do not overlap.
    pub fn edited(self, edits: &[Edit]) -> String {
        let mut text = self.text().to_owned();
        for edit in edits.iter().sorted_by_key(|edit| edit.span).rev() {
            text.replace_range(edit.span.range(), &edit.text);
        }
        text
    }

    /// The line that holds an offset, without its newline.
    pub fn line(self, offset: usize) -> Range<usize> {
        let line = self.file.location(offset as u32).line;
        self.file.line_range(line).unwrap_or_default()
    }

    /// The blanks before an offset, if nothing else is before it on its line.
    pub fn indentation(self, offset: usize) -> Option<&'a str> {
        let before = &self.text()[self.line(offset).start..offset];
        before.trim().is_empty().then_some(before)
    }

    pub fn comments(self, text: &str) -> Vec<Range<usize>> {
        if self.is_assembly {
            tgc_assembler::comments(text)
        } else {
            tgc_compiler::comments(text)
        }
    }

    /// `cuda.` if that is how the file reaches the GPU's built-ins.
    pub fn prefix(self) -> &'static str {
        let (text, comments) = (self.text(), self.comments(self.text()));
        let is_code = |at: usize| {
            let next = comments.partition_point(|comment| comment.end <= at);
            comments.get(next).is_none_or(|comment| at < comment.start)
        };
        let is_used = |(at, _)| is_code(at) && !text[..at].ends_with(is_in_word);
        if text.match_indices("cuda.").any(is_used) {
            "cuda."
        } else {
            ""
        }
    }

    /// `stem`, with a number after it if the file has that word already.
    pub fn fresh_name(self, stem: &str) -> String {
        let words: std::collections::HashSet<&str> =
            self.text().split(|it| !is_in_word(it)).collect();
        let mut name = stem.to_owned();
        for number in 2.. {
            if !words.contains(name.as_str()) {
                break;
            }
            name = format!("{stem}{number}");
        }
        name
    }
}
