//! The user's text in Markdown, where it must stay text.

use itertools::Itertools;

/// A block of source, in a fence that nothing inside can close.
pub(crate) fn code_block(language: &str, code: &str) -> String {
    let fence = fence(code, 3);
    format!("{fence}{language}\n{code}\n{fence}")
}

/// A name may hold backticks, so the fence is longer than any run of them.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

pub(crate) fn inline(text: &str) -> String {
    match fence(text, 1).as_str() {
        "`" => format!("`{text}`"),
        fence => format!("{fence} {text} {fence}"),
    }
}

pub(crate) fn plain(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_ascii_punctuation() {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// A user's text as one line that cannot break out of Markdown code.
pub(crate) fn as_code(text: &str) -> String {
    let words = text.split(|it: char| it.is_whitespace() || it == '`');
    words.filter(|it| !it.is_empty()).join(" ")
}
