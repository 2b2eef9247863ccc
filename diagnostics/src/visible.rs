//! Which characters must not reach a terminal as they are, and what is shown in their place?
//!
//! Source text, file names and messages come from files that the reader may not have written.

use std::borrow::Cow;
use std::io::{self, Write};

use codespan_reporting::term::termcolor::{ColorSpec, WriteColor};

/// Whether a terminal would obey the character, code would read in another order than it runs, or
/// XML could not hold it.
pub fn is_hidden(character: char) -> bool {
    match character {
        '\n' | '\t' => false,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => true,
        _ => character.is_control(),
    }
}

/// The text with each hidden character spelt out, as in `\u{1b}`.
pub fn visible(text: &str) -> Cow<'_, str> {
    spelt(text, as_in_rust)
}

fn spelt(text: &str, spell: fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return text.into();
    }
    let mut shown = String::new();
    for character in text.chars() {
        match is_hidden(character) {
            true => shown += &spell(character),
            false => shown.push(character),
        }
    }
    shown.into()
}

fn as_in_rust(character: char) -> String {
    character.escape_default().to_string()
}

/// Spells out the hidden characters of all that is written through it. Colours pass.
pub struct Visible<W> {
    writer: W,
    spell: fn(char) -> String,
}

impl<W> Visible<W> {
    pub fn text(writer: W) -> Self {
        Self {
            writer,
            spell: as_in_rust,
        }
    }

    /// For JSON, which means the same afterwards.
    pub fn json(writer: W) -> Self {
        Self {
            writer,
            spell: |character| format!("\\u{:04x}", u32::from(character)),
        }
    }
}

impl<W: Write> Write for Visible<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for chunk in bytes.utf8_chunks() {
            self.writer
                .write_all(spelt(chunk.valid(), self.spell).as_bytes())?;
            self.writer.write_all(chunk.invalid())?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl<W: WriteColor> WriteColor for Visible<W> {
    fn supports_color(&self) -> bool {
        self.writer.supports_color()
    }

    fn set_color(&mut self, colour: &ColorSpec) -> io::Result<()> {
        self.writer.set_color(colour)
    }

    fn reset(&mut self) -> io::Result<()> {
        self.writer.reset()
    }
}
