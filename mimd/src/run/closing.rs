//! Which printed text is the interpreter's own closing report? It starts with a marker, which a PE
//! might print too. So text is held back from the latest marker on, and the rest passes at once.

pub(super) struct Closing {
    marker: &'static str,
    held: String,
}

impl Closing {
    pub fn new(marker: &'static str) -> Self {
        Self {
            marker,
            held: String::new(),
        }
    }

    /// Takes the next printed text, and gives what is now known to be the PEs' own.
    pub fn pass(&mut self, text: &str) -> String {
        // A long report comes in many pieces, so only the new part is searched.
        let searched = self.held.len().saturating_sub(self.marker.len());
        let searched = self.held.floor_char_boundary(searched);
        self.held += text;
        let start = match self.held[searched..].rfind(self.marker) {
            Some(offset) => searched + offset,
            None if self.held.starts_with(self.marker) => 0,
            None => self.held.len() - self.begun(),
        };
        self.held.drain(..start).collect()
    }

    /// How much of the marker the text ends with.
    fn begun(&self) -> usize {
        let mut lengths = (1..self.marker.len()).rev();
        let found = lengths.find(|&length| self.held.ends_with(&self.marker[..length]));
        found.unwrap_or(0)
    }

    pub fn finish(self) -> String {
        self.held
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_report_is_kept_however_the_text_is_cut() {
        let (output, report) = ("e\nend: 1\né end: 2", "end: 3\n4\n");
        let characters: Vec<char> = output.chars().chain(report.chars()).collect();
        for size in 1..=characters.len() {
            let mut closing = Closing::new("end: ");
            let pieces = characters.chunks(size).map(String::from_iter);
            let passed: String = pieces.map(|piece| closing.pass(&piece)).collect();
            assert_eq!(passed, output);
            assert_eq!(closing.finish(), report);
        }
    }
}
