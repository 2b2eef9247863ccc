//! Dynamic shared memory: one run of bytes, which arrays of any type share.
//!
//! The machine gives an element of under 32 bits a word of its own, so no one run of words can serve
//! every type. Each narrow type gets a *window*: a copy of the bytes, laid out its way. All wider
//! types have one window between them. With 8 bytes, an `int32` array and a `uint16` one:
//!
//! ```text
//! uint8  | 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 |     8 words
//! uint16 |   0   |   1   |   2   |   3   |     4 words
//! int32  |       0       |       1       |     2 words
//! ```
//!
//! Most kernels have one window, which is plain shared memory. With more they are *mirrored*: a
//! write goes to the `uint8` window and from there to all, and the checks watch only that one.

use std::ops::Range;

use tgc_assembler::{Element, Number};

use super::Buffer;

#[derive(Clone, Default)]
pub(crate) struct DynamicMemory {
    pub bytes: u32,
    /// If there are several, the first is of `uint8`.
    windows: Vec<Window>,
    /// Whether the arrays' elements differ in size.
    pub has_mixed_sizes: bool,
}

#[derive(Clone)]
pub(crate) struct Window {
    /// What one word holds.
    unit: Element,
    /// Its addresses in shared memory.
    pub words: Range<u32>,
}

fn unit_of(element: Element) -> Element {
    if element.bytes() < 4 {
        element
    } else {
        Element::Int32
    }
}

impl DynamicMemory {
    /// Lays out windows for arrays of these elements, from the address `start` on.
    pub fn new(
        bytes: u32,
        elements: impl Iterator<Item = Element> + Clone,
        mut start: u32,
    ) -> Self {
        let mut sizes = elements.clone().map(Element::bytes);
        let has_mixed_sizes = sizes
            .next()
            .is_some_and(|first| sizes.any(|size| size != first));
        let mut units: Vec<Element> = elements.map(unit_of).collect();
        units.sort();
        units.dedup();
        if units.len() > 1 {
            units.retain(|&unit| unit != Element::Uint8);
            units.insert(0, Element::Uint8);
        }
        let place = |unit: Element| {
            // So that a 64-bit element is aligned, and byte 0 starts a bank's word in the hardware model.
            let first = start.next_multiple_of(if unit.bytes() < 4 { 4 } else { 2 });
            start = first + bytes / unit.bytes();
            Window {
                unit,
                words: first..start,
            }
        };
        Self {
            bytes,
            windows: units.into_iter().map(place).collect(),
            has_mixed_sizes,
        }
    }

    /// The address just after the last window, if there is one.
    pub fn end(&self) -> Option<u32> {
        self.windows.last().map(|window| window.words.end)
    }

    #[inline(always)]
    pub fn is_mirrored(&self) -> bool {
        self.windows.len() > 1
    }

    pub fn window_for(&self, element: Element) -> Option<&Window> {
        self.windows.iter().find(|it| it.unit == unit_of(element))
    }

    pub fn window_at(&self, word: i64) -> Option<&Window> {
        let word = u32::try_from(word).ok()?;
        self.windows.iter().find(|it| it.words.contains(&word))
    }

    /// The bytes that a word of shared memory holds, if it is in a window.
    pub fn bytes_at(&self, word: i64) -> Option<Range<u32>> {
        let window = self.window_at(word)?;
        let first = (word as u32 - window.words.start) * window.unit.bytes();
        Some(first..first + window.unit.bytes())
    }

    /// The words that the checks watch for a run of words: those of its bytes, if they are mirrored.
    pub fn watched(&self, words: Range<u32>) -> Range<u32> {
        let ends = [words.start.into(), i64::from(words.end) - 1];
        match ends.map(|word| self.bytes_at(word)) {
            [Some(first), Some(last)] if first.start < last.end => {
                self.windows[0].holding(first.start..last.end)
            }
            _ => words,
        }
    }

    /// The word with the same bytes in this window, or else the word itself.
    pub fn seen_through(&self, window: Option<&Window>, word: i32) -> i32 {
        match (window, self.bytes_at(word.into())) {
            (Some(window), Some(bytes)) => window.holding(bytes).start as i32,
            _ => word,
        }
    }

    /// The runs of words in other windows that change when this word does.
    pub fn mirrors_of(&self, word: i64) -> impl Iterator<Item = Range<u32>> {
        let bytes = self.bytes_at(word).into_iter();
        let runs =
            bytes.flat_map(|bytes| self.windows.iter().map(move |it| it.holding(bytes.clone())));
        runs.filter(move |run| !run.is_empty() && i64::from(run.start) != word)
    }

    /// Brings every window up to date with a word that has been written.
    pub fn mirror(&self, word: i64, shared: &Buffer) {
        let Some(bytes) = self.bytes_at(word).filter(|_| self.is_mirrored()) else {
            return;
        };
        let words = shared.cells::<i32>();
        let plain = &words[self.windows[0].words.start as usize..];
        for (byte, value) in bytes.clone().zip(words[word as usize].get().to_le_bytes()) {
            plain[byte as usize].set(value.into());
        }
        for window in &self.windows[1..] {
            let size = window.unit.bytes() as usize;
            for word in window.holding(bytes.clone()) {
                let own = &plain[(word - window.words.start) as usize * size..][..size];
                let bits = own.iter().rfold(0, |bits, byte| bits << 8 | byte.get());
                words[word as usize].set(Number::Int32(bits).cast(window.unit).bits() as i32);
            }
        }
    }
}

impl Window {
    /// Its words that hold any of these bytes. The last few bytes may be in none.
    fn holding(&self, bytes: Range<u32>) -> Range<u32> {
        let (Range { start, end }, size) = (&self.words, self.unit.bytes());
        start + bytes.start / size..(start + bytes.end.div_ceil(size)).min(*end)
    }

    /// Whether an array of its kind may start at this address. An empty one may start at its end.
    pub fn has_base(&self, base: i32) -> bool {
        u32::try_from(base).is_ok_and(|base| (self.words.start..=self.words.end).contains(&base))
    }

    /// How many bytes it would take for the window to reach up to this address.
    pub fn bytes_up_to(&self, end: i64) -> i64 {
        (end - i64::from(self.words.start)) * i64::from(self.unit.bytes())
    }
}
