//! Makes a stranger's text fit to show and to keep.

/// Drops what a terminal would obey, and the marks that make code read in another order than it runs.
pub fn printable(text: &str) -> String {
    let is_unsafe = |character: char| match character {
        '\n' | '\t' => false,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        _ => character.is_control(),
    };
    text.replace(is_unsafe, "")
}

pub fn shortened(text: &str, most_bytes: usize) -> String {
    match text.len() > most_bytes {
        true => format!("{}…", &text[..text.floor_char_boundary(most_bytes)]),
        false => text.to_owned(),
    }
}
