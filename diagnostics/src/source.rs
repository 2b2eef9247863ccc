//! The text of a program's files, and places in it.

use std::ops::{Index, Range};
use std::sync::Arc;

/// Which file of a [`Sources`]. The first file added is the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        let (start, end) = (range.start as u32, range.end as u32);
        Self { file, start, end }
    }

    /// The smallest span that covers both.
    #[must_use]
    pub fn to(self, other: Self) -> Self {
        let (start, end) = (self.start.min(other.start), self.end.max(other.end));
        Self { start, end, ..self }
    }

    pub fn contains(self, other: Self) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }

    /// Whether it starts where `other` does and goes further, as an assignment does from its target.
    #[doc(hidden)]
    pub fn extends(self, other: Self) -> bool {
        (self.file, self.start) == (other.file, other.start) && self.end > other.end
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A place as people count it: from 1, with columns in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub line: u32,
    pub column: u32,
}

/// Every `STRIDE` bytes we note how many characters came before, so that a column costs little
/// even on a line of a megabyte.
const STRIDE: usize = 256;

/// A named text in which every line ends with `\n`, however it was saved.
#[derive(Debug, PartialEq, Eq)]
pub struct SourceFile {
    name: String,
    text: String,
    line_starts: Vec<u32>,
    characters_before: Vec<u32>,
}

impl SourceFile {
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let after_newlines = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(after_newlines).collect();
        let mut characters_before = vec![0];
        for chunk in text.as_bytes().chunks(STRIDE) {
            characters_before
                .push(characters_before[characters_before.len() - 1] + characters(chunk));
        }
        Self {
            name: name.into(),
            text,
            line_starts,
            characters_before,
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Counts the empty line after a final newline too.
    pub fn line_count(&self) -> u32 {
        self.line_starts.len() as u32
    }

    /// The bytes of a line, counted from 1, without its newline.
    pub fn line_range(&self, line: u32) -> Option<Range<usize>> {
        let start = *self.line_starts.get((line as usize).checked_sub(1)?)? as usize;
        let next = self.line_starts.get(line as usize);
        Some(start..next.map_or(self.text.len(), |&next| next as usize - 1))
    }

    pub fn line(&self, line: u32) -> Option<&str> {
        self.line_range(line).map(|range| &self.text[range])
    }

    /// An offset past the end gives the end.
    pub fn location(&self, offset: u32) -> Location {
        let offset = offset.min(self.text.len() as u32);
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let column =
            self.character_index(offset) - self.character_index(self.line_starts[line - 1]);
        Location {
            line: line as u32,
            column: column + 1,
        }
    }

    /// The inverse of [`Self::location`], or `None` for a place that is not in the file.
    pub fn offset(&self, location: Location) -> Option<u32> {
        let line = self.line_range(location.line)?;
        let wanted = self
            .character_index(line.start as u32)
            .checked_add(location.column.checked_sub(1)?)?;
        let chunk = self
            .characters_before
            .partition_point(|&before| before <= wanted)
            - 1;
        let from = (chunk * STRIDE).min(self.text.len());
        let mut boundaries = (from..=line.end).filter(|&at| self.text.is_char_boundary(at));
        boundaries
            .nth((wanted - self.characters_before[chunk]) as usize)
            .map(|at| at as u32)
    }

    fn character_index(&self, offset: u32) -> u32 {
        let chunk = offset as usize / STRIDE;
        self.characters_before[chunk]
            + characters(&self.text.as_bytes()[chunk * STRIDE..offset as usize])
    }
}

/// Counts the bytes that start a UTF-8 character.
fn characters(bytes: &[u8]) -> u32 {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count() as u32
}

/// The files that spans point into. A clone shares the text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sources {
    files: Vec<Arc<SourceFile>>,
}

impl Sources {
    pub fn add(&mut self, file: impl Into<Arc<SourceFile>>) -> FileId {
        self.files.push(file.into());
        FileId(self.files.len() as u32 - 1)
    }

    pub fn get(&self, file: FileId) -> Option<&Arc<SourceFile>> {
        self.files.get(file.0 as usize)
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        (0..).map(FileId).zip(self.files.iter().map(Arc::as_ref))
    }

    /// The text under a span, or nothing if the span is not in these files.
    pub fn text(&self, span: Span) -> &str {
        self.get(span.file)
            .and_then(|file| file.text.get(span.range()))
            .unwrap_or_default()
    }

    pub fn start(&self, span: Span) -> Location {
        self[span.file].location(span.start)
    }

    pub fn end(&self, span: Span) -> Location {
        self[span.file].location(span.end)
    }
}

impl Index<FileId> for Sources {
    type Output = SourceFile;

    fn index(&self, file: FileId) -> &SourceFile {
        &self.files[file.0 as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_end_starts_a_line() {
        let file = SourceFile::new("a.tk", "\u{feff}one\r\ntwo\rthree\n");
        assert_eq!(file.text(), "one\ntwo\nthree\n");
        assert_eq!(file.line(3), Some("three"));
        assert_eq!(file.line(4), Some(""));
        assert_eq!(file.line(5), None);
    }

    #[test]
    fn locations_count_characters_and_lead_back_to_their_offsets() {
        let text = format!("{}\nx归{}", "é🙂a".repeat(200), "y".repeat(131));
        let file = SourceFile::new("a.tk", &text);
        assert_eq!(file.location(7), Location { line: 1, column: 4 });
        assert_eq!(file.location(1405), Location { line: 2, column: 3 });
        for offset in (0..=text.len()).filter(|&at| text.is_char_boundary(at)) {
            assert_eq!(
                file.offset(file.location(offset as u32)),
                Some(offset as u32)
            );
        }
        assert_eq!(
            file.offset(Location {
                line: 1,
                column: 602
            }),
            None
        );
    }
}
