//! Makes a stranger's text fit to show and to keep.

use tgc_diagnostics::is_hidden;

/// Hidden characters are dropped and not spelt out, since the text may be kept as a program.
pub fn printable(text: &str) -> String {
    text.replace(is_hidden, "")
}

pub fn shortened(text: &str, most_bytes: usize) -> String {
    match text.len() > most_bytes {
        true => format!("{}…", &text[..text.floor_char_boundary(most_bytes)]),
        false => text.to_owned(),
    }
}
