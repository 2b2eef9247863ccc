//! Where is an editor's position in the text? The editor counts lines and UTF-16 units in the text
//! as it was saved. The compiler counts bytes in a copy with no byte order mark and only `\n`.

use std::sync::Arc;

use tgc_diagnostics::{SourceFile, Span};
use tgc_ide::Edit;
use tower_lsp::lsp_types::{Position, Range, TextDocumentContentChangeEvent, TextEdit, Url};

/// One state of a file, seen both ways.
pub(crate) struct Text {
    pub uri: Url,
    pub file: Arc<SourceFile>,
    line_end: &'static str,
    has_mark: bool,
    /// The offsets of the characters that take two UTF-16 units.
    wide: Vec<u32>,
}

impl Text {
    pub fn new(uri: Url, name: &str, raw: &str) -> Self {
        let file = Arc::new(SourceFile::new(name, raw));
        let line_end = match raw.find(['\r', '\n']).map(|at| &raw[at..]) {
            Some(rest) if rest.starts_with("\r\n") => "\r\n",
            Some(rest) if rest.starts_with('\r') => "\r",
            _ => "\n",
        };
        let wide = (file.text().char_indices())
            .filter(|(_, character)| character.len_utf16() == 2)
            .map(|(at, _)| at as u32)
            .collect();
        Self {
            uri,
            file,
            line_end,
            has_mark: raw.starts_with('\u{feff}'),
            wide,
        }
    }

    /// A position past the end of its line, or of the text, gives that end.
    pub fn offset(&self, position: Position) -> u32 {
        let text = self.file.text();
        let Some(line) = self.file.line_range(position.line.saturating_add(1)) else {
            return text.len() as u32;
        };
        let units = (position.character).saturating_sub(self.units_of_mark(position.line));
        (line.start + bytes_in_units(&text[line], units)) as u32
    }

    pub fn position(&self, offset: u32) -> Position {
        let location = self.file.location(offset);
        let bytes = self.file.line_range(location.line).unwrap_or_default();
        let wide_before = |offset: u32| self.wide.partition_point(|&at| at < offset) as u32;
        let line = location.line - 1;
        let second_units = wide_before(offset) - wide_before(bytes.start as u32);
        let units = location.column - 1 + second_units + self.units_of_mark(line);
        Position::new(line, units)
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    pub fn edit(&self, edit: &Edit) -> TextEdit {
        TextEdit::new(
            self.range(edit.span),
            edit.text.replace('\n', self.line_end),
        )
    }

    fn units_of_mark(&self, line: u32) -> u32 {
        u32::from(self.has_mark && line == 0)
    }
}

/// Applies one of the editor's changes to the text as the editor has it.
pub(crate) fn apply(raw: &mut String, change: TextDocumentContentChangeEvent) {
    match change.range {
        Some(range) => {
            let [start, end] = [range.start, range.end].map(|end| raw_offset(raw, end));
            raw.replace_range(start.min(end)..start.max(end), &change.text);
        }
        None => *raw = change.text,
    }
}

fn raw_offset(raw: &str, position: Position) -> usize {
    let line_length = |rest: &str| rest.bytes().position(|byte| matches!(byte, b'\r' | b'\n'));
    let mut start = 0;
    for _ in 0..position.line {
        let Some(length) = line_length(&raw[start..]) else {
            return raw.len();
        };
        start += length;
        start += 1 + usize::from(raw[start..].starts_with("\r\n"));
    }
    let rest = &raw[start..];
    let line = &rest[..line_length(rest).unwrap_or(rest.len())];
    start + bytes_in_units(line, position.character)
}

/// Stops before a character that the units would cut in half.
fn bytes_in_units(line: &str, units: u32) -> usize {
    let mut seen = 0;
    let found = line.char_indices().find(|(_, character)| {
        seen += character.len_utf16();
        seen > units as usize
    });
    found.map_or(line.len(), |(at, _)| at)
}

#[cfg(test)]
mod tests {
    use super::*;

    const RAW: &str = "\u{feff}é🙂a\r\n🙂🙂b\rc\n";

    fn text() -> Text {
        Text::new(Url::parse("untitled:a").unwrap(), "a.tk", RAW)
    }

    #[test]
    fn both_views_agree_on_every_character() {
        let text = text();
        for (at, character) in text.file.text().char_indices() {
            let position = text.position(at as u32);
            assert_eq!(text.offset(position), at as u32);
            let in_raw = RAW[raw_offset(RAW, position)..].replace('\r', "\n");
            assert!(in_raw.starts_with(character), "{position:?}");
        }
        assert_eq!(text.position(6), Position::new(0, 4));
        assert_eq!(text.position(16), Position::new(1, 4));
    }

    #[test]
    fn positions_outside_the_text_are_clamped() {
        let cases = [
            ((0, 99), 7, 10),
            ((1, 1), 8, 12),
            ((u32::MAX, u32::MAX), 20, RAW.len()),
        ];
        for ((line, character), offset, in_raw) in cases {
            let position = Position::new(line, character);
            assert_eq!(text().offset(position), offset);
            assert_eq!(raw_offset(RAW, position), in_raw);
        }
    }
}
