//! How is this document laid out and spelt, so that what a fix adds looks like the rest?

use std::borrow::Cow;
use std::ops::Range;

use itertools::Itertools;
use tgc_compiler::Imports;
use tgc_compiler::editor::lexemes;
use tgc_diagnostics::{FileId, SourceFile, Span};

use crate::answers::Edit;
use crate::repair::only_device_code;
use crate::script::Replay;
use crate::source::cursor::is_in_word;

/// The open document, which is the only file that a fix changes.
#[derive(Clone, Copy)]
pub(crate) struct Document<'a> {
    pub id: FileId,
    pub file: &'a SourceFile,
    pub is_assembly: bool,
    pub imports: &'a (dyn Imports + Sync),
    /// The launches that test a fix, if not the file's own.
    pub replay: Option<&'a Replay>,
}

impl<'a> Document<'a> {
    pub fn text(self) -> &'a str {
        self.file.text()
    }

    /// Without the Python around replayed kernels, which the parser would stumble over.
    pub fn parsable_text(self) -> Cow<'a, str> {
        match self.replay {
            Some(_) => only_device_code(self.file).into(),
            None => self.text().into(),
        }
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

    /// A new line above a statement that starts its own line, indented as that is.
    pub fn insert_line(self, statement: usize, text: &str) -> Option<Edit> {
        let indentation = self.indentation(statement)?;
        Some(self.insert(statement, format!("{text}\n{indentation}")))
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

    /// How the file reaches the GPU's built-ins, such as `cuda.` or `nb.cuda.`.
    pub fn prefix(self) -> String {
        let text = self.parsable_text();
        let lexemes = lexemes(&text, 0..text.len());
        let words: Vec<&str> = lexemes.iter().map(|it| &text[it.range.clone()]).collect();
        let is_use = |words: &[&str]| match words {
            ["numba" | "nb", ..] => false,
            [_, ".", "threadIdx" | "blockIdx" | "shared" | "atomic", "."] => true,
            [_, ".", "grid" | "syncthreads", "("] | [_, ".", "jit", _] => true,
            _ => false,
        };
        let Some(last) = words.windows(4).position(is_use) else {
            return String::new();
        };
        let mut first = last;
        while first >= 2 && words[first - 1] == "." {
            first -= 2;
        }
        words[first..last + 2].concat()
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
