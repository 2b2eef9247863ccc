//! What the checks know of each global array: its shape, its origin, and what has been written.

use std::collections::BTreeMap;
use std::ops::Range;

use tgc_assembler::Element;
use tgc_diagnostics::Span;

use crate::checks::written::Written;
use crate::lanes::Registers;
use crate::memory::GlobalMemory;
use crate::observer::Touch;

pub(crate) struct Array {
    pub element: Element,
    pub shape: Vec<u64>,
    /// Where it was made; for a copy with unwritten elements, where the original was.
    pub span: Option<Span>,
    written: Written,
}

impl Array {
    fn shift(&self) -> u32 {
        self.element.words() - 1
    }

    fn size(&self) -> usize {
        self.shape.iter().product::<u64>() as usize
    }
}

/// By address. A run is the address and the length of some words inside one array.
#[derive(Default)]
pub(crate) struct Arrays {
    all: BTreeMap<i32, Array>,
    /// Spares the search in the many programs that never call `empty`.
    has_incomplete: bool,
}

impl Arrays {
    pub fn add(&mut self, address: i32, element: Element, shape: &[u64], span: Option<Span>) {
        self.all.insert(
            address,
            Array {
                element,
                shape: shape.to_vec(),
                span,
                written: Written::default(),
            },
        );
    }

    /// Says that nothing has written the array yet.
    pub fn mark_empty(&mut self, address: i32) {
        if let Some(array) = self.all.get_mut(&address) {
            array.written = Written::all(array.size(), false);
            self.has_incomplete = true;
        }
    }

    /// The same of one run.
    pub fn mark_unwritten(&mut self, run: (i32, usize)) {
        if let Some((address, _, elements)) = self.elements(run)
            && let Some(array) = self.all.get_mut(&address)
        {
            if array.written.flags().is_empty() {
                array.written = Written::all(array.size(), true);
            }
            array
                .written
                .overwrite(elements.start, &vec![false; elements.len()]);
            self.has_incomplete = true;
        }
    }

    /// The stretches of a run that nothing has written, in words from its start.
    pub fn unwritten(&self, run: (i32, usize)) -> Vec<Range<usize>> {
        let found = self.elements(run).filter(|it| !it.1.written.is_complete());
        let (mut stretches, mut end) = (Vec::new(), 0);
        if let Some((_, array, elements)) = found {
            for alike in array.written.flags()[elements].chunk_by(|a, b| a == b) {
                let start = end;
                end = run.1.min(start + (alike.len() << array.shift()));
                stretches.extend((!alike[0]).then_some(start..end));
            }
        }
        stretches
    }

    /// Drops what it knows of freed arrays.
    pub fn retain(&mut self, memory: &GlobalMemory) {
        self.all
            .retain(|&address, _| memory.find(address).is_some());
        self.has_incomplete = self.all.values().any(|array| !array.written.is_complete());
    }

    /// Gives the run `to` the state of the run `from`, which has no words if it is a scalar.
    pub fn copy_state(&mut self, to: (i32, usize), from: (i32, usize)) {
        let source = self.elements(from).filter(|(_, array, elements)| {
            !array.written.is_complete() && array.written.first_missing(elements.clone()).is_some()
        });
        let source = source
            .map(|(_, array, elements)| (array.written.flags()[elements].to_vec(), array.span));
        let Some((address, _, elements)) = self.elements(to) else {
            return;
        };
        let Some(array) = self.all.get_mut(&address) else {
            return;
        };
        match source {
            Some((flags, span)) if flags.len() == elements.len() => {
                if array.written.is_complete() {
                    array.written = Written::all(array.size(), true);
                    array.span = span;
                }
                array.written.overwrite(elements.start, &flags);
                self.has_incomplete = true;
            }
            _ if !array.written.is_complete() => array.written.write(elements),
            _ => {}
        }
    }

    /// Rearranges the state that the array has been given as a copy, to make it a transpose's.
    pub fn transpose_state(&mut self, address: i32) {
        let array = self.all.get_mut(&address);
        let Some(array) = array.filter(|array| !array.written.is_complete()) else {
            return;
        };
        // The same indices, in the opposite order.
        let source = |mut element: usize| {
            array.shape.iter().rev().fold(0, |source, &size| {
                let index = element % size as usize;
                element /= size as usize;
                source * size as usize + index
            })
        };
        let flags: Vec<bool> = (0..array.size())
            .map(|element| array.written.flags()[source(element)])
            .collect();
        array.written.overwrite(0, &flags);
    }

    /// The array that holds a word, with its address.
    pub fn holding(&self, word: i32) -> Option<(i32, &Array)> {
        self.all
            .range(..=word)
            .next_back()
            .map(|(&address, array)| (address, array))
    }

    fn elements(&self, (start, words): (i32, usize)) -> Option<(i32, &Array, Range<usize>)> {
        let (address, array) = self.holding(start).filter(|_| words > 0)?;
        let first = (start - address) as usize;
        Some((
            address,
            array,
            first >> array.shift()..(first + words).div_ceil(1 << array.shift()),
        ))
    }

    /// The address of the first element of a run that nothing has written.
    pub fn first_missing(&self, run: (i32, usize)) -> Option<i32> {
        let (address, array, elements) = self
            .elements(run)
            .filter(|(_, array, _)| !array.written.is_complete())?;
        Some(address + (array.written.first_missing(elements)? << array.shift()) as i32)
    }

    /// The logarithm of the words in an element.
    pub fn shift(&self, address: i32) -> u32 {
        self.all.get(&address).map_or(0, Array::shift)
    }

    /// If some elements of the array are unwritten: a flag for each, and [`Self::shift`].
    #[inline(always)]
    pub fn incomplete(&self, address: i32) -> Option<(&[bool], u32)> {
        let array = self.has_incomplete.then(|| self.all.get(&address))??;
        (!array.written.is_complete()).then(|| (array.written.flags(), array.shift()))
    }

    /// Notes stores to runs of an array's elements, taken as elements of so many words.
    pub fn mark_written(
        &mut self,
        address: i32,
        words: u32,
        runs: impl Iterator<Item = Range<usize>>,
    ) {
        if let Some(array) = self
            .all
            .get_mut(&address)
            .filter(|it| !it.written.is_complete())
        {
            let (words, shift) = (words as usize, array.shift());
            for run in runs {
                let flags = (run.start * words) >> shift..(run.end * words).div_ceil(1 << shift);
                array.written.write(flags);
            }
        }
    }

    /// As [`Written::check`].
    #[inline(always)]
    pub fn check(&mut self, touch: &Touch, registers: &mut Registers) -> Option<(usize, i32)> {
        let array = self
            .has_incomplete
            .then(|| self.all.get_mut(&touch.start))??;
        array.written.check(touch, array.shift(), registers)
    }
}
