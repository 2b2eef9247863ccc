//! The user's text in Markdown, where it must stay text.

/// A block of `.tk` source, in a fence that nothing inside can close.
pub(super) fn code_block(code: &str) -> String {
    let longest_run = code.split(|it| it != '`').map(str::len).max();
    let fence = "`".repeat(longest_run.unwrap_or(0).max(2) + 1);
    format!("{fence}tk\n{code}\n{fence}")
}

pub(super) fn plain(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_ascii_punctuation() {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
