//! What does a service do with its arguments? Reads formats such as `x = {f:8.3f}`, and signatures.

use super::Parsed;
use super::tokens::Cursor;
use crate::image::{Kind, Piece, Service};

pub fn pieces(cursor: &mut Cursor) -> Parsed<Vec<Piece>> {
    let format = cursor.string()?;
    split(&format).map_or_else(
        || cursor.refuse("a format's fields are `{i}`, `{f}`, `{b}` or such as `{f:8.3f}`, and its braces are doubled"),
        Ok,
    )
}

fn split(format: &str) -> Option<Vec<Piece>> {
    let mut pieces = Vec::new();
    let mut text = String::new();
    let mut rest = format;
    while let Some(at) = rest.find(['{', '}']) {
        text.push_str(&rest[..at]);
        let (brace, after) = rest[at..].split_at(1);
        if let Some(after) = after.strip_prefix(brace) {
            text.push_str(brace);
            rest = after;
            continue;
        }
        let (field, after) = after.split_once('}').filter(|_| brace == "{")?;
        let (letter, style) = field.split_once(':').unwrap_or((field, ""));
        // The style is copied into an f-string of the interpreter's host code.
        if style.contains(['{', '"', '\\']) || style.contains(char::is_control) {
            return None;
        }
        let kind = Kind::from_letter(letter.parse().ok()?)?;
        pieces.push(Piece::Text(std::mem::take(&mut text)));
        pieces.push(Piece::Value(kind, style.to_owned()));
        rest = after;
    }
    pieces.push(Piece::Text(text + rest));
    pieces.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));
    Some(pieces)
}

pub fn native(cursor: &mut Cursor) -> Parsed<Service> {
    let function = cursor.string()?;
    let is_letter = |character: char| character.is_alphabetic() || character == '_';
    if !function.starts_with(is_letter) || !function.chars().all(|c| is_letter(c) || c.is_numeric())
    {
        return cursor.refuse("expected the name of a function");
    }
    let parameters = kinds(cursor)?;
    match kinds(cursor)?[..] {
        [result] => Ok(Service::Native {
            function,
            parameters,
            result,
        }),
        _ => cursor.refuse("a native function has one result"),
    }
}

fn kinds(cursor: &mut Cursor) -> Parsed<Vec<Kind>> {
    cursor.symbol(",")?;
    let kinds: Option<_> = cursor.string()?.chars().map(Kind::from_letter).collect();
    match kinds {
        Some(kinds) => Ok(kinds),
        None => cursor.refuse("expected `i`, `f` or `b` for each value"),
    }
}
