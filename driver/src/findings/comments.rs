//! Which lines allow which codes, by `# tgc: allow(CODE, …)` or, in assembly, `; tgc: allow(…)`?
//!
//! Each language's own scanner says where its comments are, so that text in a string never counts.

use std::collections::BTreeSet;
use std::path::Path;

use tgc_diagnostics::{Code, Diagnostic, FileId, Severity, SourceFile, Sources, Span, nearest};

use super::places;
use super::policy::{check_allowable, code_named};
use crate::{FileKind, Refusal};

const PREFIX: &str = "tgc:";

#[derive(Clone, Debug, Default)]
pub(super) struct AllowedLines(BTreeSet<(Code, FileId, u32)>);

impl AllowedLines {
    /// Adds the lines of one file, and gives a warning for each mistake in its comments.
    pub fn read(&mut self, id: FileId, file: &SourceFile) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for request in requests(id, file) {
            for code in request.codes() {
                match code {
                    Ok(code) => _ = self.0.insert((code, id, file.location(request.start).line)),
                    Err(warning) => warnings.push(*warning),
                }
            }
        }
        warnings
    }

    pub fn cover(&self, found: &Diagnostic, sources: &Sources) -> bool {
        !self.0.is_empty()
            && places(found).any(|span| {
                let [first, last] = [sources.start(span), sources.end(span)]
                    .map(|place| (found.code, span.file, place.line));
                self.0.range(first..=last).next().is_some()
            })
    }
}

/// A piece of a comment, and its place.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub text: &'a str,
    file: FileId,
    pub start: u32,
}

/// What follows each `tgc:` that starts a comment, or a further comment on the same line.
pub(super) fn requests(id: FileId, file: &SourceFile) -> Vec<Piece<'_>> {
    let text = file.text();
    if !text.contains(PREFIX) {
        return Vec::new();
    }
    let (marker, comments) = match FileKind::of(Path::new(file.name())) {
        Some(FileKind::Assembly | FileKind::Ir) => (';', tgc_assembler::comments(text)),
        _ => ('#', tgc_compiler::comments(text)),
    };
    let comments = comments.into_iter().map(|range| Piece {
        file: id,
        start: range.start as u32,
        text: &text[range],
    });
    comments
        .flat_map(|comment| comment.split(marker))
        .filter_map(|part| part.after(PREFIX))
        .collect()
}

impl<'a> Piece<'a> {
    /// The codes of `allow(…)`. Other words after `tgc:` are prose, unless they are a near miss.
    pub fn codes(self) -> Vec<Result<Code, Box<Diagnostic>>> {
        let list = self.after("allow").and_then(|rest| rest.after("("));
        if let Some(list) = list.and_then(|list| list.before(')')) {
            let names: Vec<_> = list.split(',').filter(|it| !it.text.is_empty()).collect();
            if !names.is_empty() {
                return names.into_iter().map(Piece::code).collect();
            }
        }
        let word = self.first_word();
        if word != "allow" && nearest(word, ["allow"]).is_none() {
            return Vec::new();
        }
        let mistake = Refusal::new("this comment allows nothing")
            .help("write the codes in brackets, as in `tgc: allow(data-race, unused)`");
        vec![Err(self.warning(Code::Syntax, mistake))]
    }

    pub fn first_word(self) -> &'a str {
        let mut words = self.text.split(|letter: char| !letter.is_alphabetic());
        words.next().unwrap_or_default()
    }

    fn code(self) -> Result<Code, Box<Diagnostic>> {
        let code = code_named(self.text).map_err(|it| self.warning(Code::UnknownName, it))?;
        check_allowable(code).map_err(|it| self.warning(Code::Unsupported, it))?;
        Ok(code)
    }

    pub fn warning(self, code: Code, mistake: Refusal) -> Box<Diagnostic> {
        let start = self.start as usize;
        let span = Span::new(self.file, start..start + self.text.len());
        let mut warning = Diagnostic::new(code, span, mistake.message)
            .severity(Severity::Warning)
            .caption("this has no effect");
        warning.help = mistake.help;
        Box::new(warning)
    }

    pub fn after(self, prefix: &str) -> Option<Self> {
        let rest = self.text.strip_prefix(prefix)?;
        Some(self.part(prefix.len(), rest))
    }

    pub fn before(self, end: char) -> Option<Self> {
        Some(self.part(0, self.text.split_once(end)?.0))
    }

    fn split(self, separator: char) -> impl Iterator<Item = Self> {
        let mut offset = 0;
        self.text.split(separator).map(move |text| {
            let part = self.part(offset, text);
            offset += text.len() + separator.len_utf8();
            part
        })
    }

    /// The `text` at an offset in this piece, without the blanks around it.
    fn part(self, offset: usize, text: &'a str) -> Self {
        let blanks = text.len() - text.trim_start().len();
        Self {
            text: text.trim(),
            start: self.start + (offset + blanks) as u32,
            ..self
        }
    }
}
