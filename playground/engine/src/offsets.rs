//! JavaScript counts UTF-16 units in a text, where tgc counts bytes.

use tgc_diagnostics::Span;

pub struct Offsets {
    /// The byte at which each unit's character starts, and then the length.
    starts: Vec<u32>,
}

impl Offsets {
    pub fn new(text: &str) -> Self {
        // The compiler never sees a byte order mark.
        let seen = text.strip_prefix('\u{feff}').unwrap_or(text);
        let mark = (seen.len() < text.len()).then_some(0);
        let units = (seen.char_indices())
            .flat_map(|(at, character)| std::iter::repeat_n(at as u32, character.len_utf16()));
        let starts = mark.into_iter().chain(units).chain([seen.len() as u32]);
        Self {
            starts: starts.collect(),
        }
    }

    pub fn byte(&self, unit: usize) -> u32 {
        self.starts[unit.min(self.starts.len() - 1)]
    }

    pub fn unit(&self, byte: u32) -> usize {
        let before = self.starts.partition_point(|&start| start < byte);
        before.min(self.starts.len() - 1)
    }

    pub fn range(&self, span: Span) -> [usize; 2] {
        [span.start, span.end].map(|byte| self.unit(byte))
    }
}
