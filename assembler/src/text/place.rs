//! How is a span of the source spelt? As `@[file:]line:column-[line:]column`.
//!
//! Files, lines and columns count from 1, and the second column is the one after the span.

use tgc_diagnostics::{Code, FileId, Location, Sources, Span};

use super::cursor::{Read, Word, error_at};

pub(super) fn place_text(span: Span, sources: &Sources) -> String {
    let (start, end) = (sources.start(span), sources.end(span));
    let unless = |number: u32, usual: u32| {
        if number == usual {
            String::new()
        } else {
            format!("{number}:")
        }
    };
    let (file, end_line) = (unless(span.file.0 + 1, 1), unless(end.line, start.line));
    format!(
        "@{file}{}:{}-{end_line}{}",
        start.line, start.column, end.column
    )
}

pub(super) fn read_place(word: Word, sources: &Sources) -> Read<Span> {
    let (number, start, end) =
        split(word.text).ok_or_else(|| word.syntax_error("is not a place such as `@12:5-9`"))?;
    let file = FileId(number.wrapping_sub(1));
    let source = sources.get(file).ok_or_else(|| {
        let message = format!("no `.file` directive has the number {number}");
        error_at(Code::UnknownName, word.span, message)
    })?;
    match (source.offset(start), source.offset(end)) {
        (Some(start), Some(end)) if start <= end => Ok(Span { file, start, end }),
        _ => Err(word.syntax_error(&format!("is not a place in the `.source` of file {number}"))),
    }
}

fn split(text: &str) -> Option<(u32, Location, Location)> {
    let numbers = |text: &str| {
        text.split(':')
            .map(|number| number.parse().ok())
            .collect::<Option<Vec<u32>>>()
    };
    let (start, end) = text.strip_prefix('@')?.split_once('-')?;
    let (file, start) = match numbers(start)?[..] {
        [line, column] => (1, Location { line, column }),
        [file, line, column] => (file, Location { line, column }),
        _ => return None,
    };
    let end = match numbers(end)?[..] {
        [column] => Location { column, ..start },
        [line, column] => Location { line, column },
        _ => return None,
    };
    Some((file, start, end))
}
