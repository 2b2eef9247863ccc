//! What an array held before a launch, so that the launch can be undone.
//!
//! A page is copied just before its first store, by whichever core comes first. That also brings it
//! into that core's cache. A page of zeros is only noted.

use std::ops::Range;
use std::sync::OnceLock;

use super::{Buffer, SyncCell};
use crate::lanes::Cpu;

/// In words.
const PAGE: usize = 1 << 13;
const CHUNK: usize = 1 << 7;

pub(crate) struct Backup {
    copy: Buffer,
    pages: Box<[OnceLock<Page>]>,
}

#[derive(Clone, Copy)]
enum Page {
    Zeros,
    Copied,
}

impl Backup {
    /// For an array of so many words. It takes one of the `spare` buffers if one fits, since fresh
    /// memory costs more than the copy does. `None` if the system has no more.
    pub fn new(words: usize, spare: &mut Vec<Buffer>) -> Option<Self> {
        let copy = match spare.iter().position(|buffer| buffer.len() == words) {
            Some(index) => spare.swap_remove(index),
            None => Buffer::zeroed(words)?,
        };
        let pages = (0..words.div_ceil(PAGE)).map(|_| OnceLock::new()).collect();
        Some(Self { copy, pages })
    }

    /// Saves some words of the array, unless they are among those that `known` says are saved. It
    /// keeps that up to date.
    #[inline(always)]
    pub fn save(&self, array: &Buffer, words: Range<usize>, known: &mut Range<usize>, cpu: Cpu) {
        if words.start < known.start || words.end > known.end {
            self.save_pages(array, words, known, cpu);
        }
    }

    #[inline(never)]
    fn save_pages(&self, array: &Buffer, words: Range<usize>, known: &mut Range<usize>, cpu: Cpu) {
        let pages = words.start / PAGE..words.end.div_ceil(PAGE);
        for page in pages.clone() {
            self.pages[page].get_or_init(|| self.copy_page(array, page, cpu));
        }
        let (start, end) = (pages.start * PAGE, pages.end * PAGE);
        *known = match start <= known.end && known.start <= end {
            true => known.start.min(start)..known.end.max(end),
            false => start..end,
        };
    }

    fn copy_page(&self, array: &Buffer, page: usize, cpu: Cpu) -> Page {
        let [from, to] = [array, &self.copy].map(|it| cells_of(it, page));
        // A read would get the system's shared page of zeros, and the store after it a second fault.
        from[0].add_int32(std::hint::black_box(0));
        cpu.run(
            #[inline(always)]
            |cpu| {
                let is_zero = |cells: &[SyncCell<i32>]| {
                    let words = &mut [0; CHUNK][..cells.len()];
                    SyncCell::get_all(cells, words, cpu);
                    words.iter().fold(0, |bits, word| bits | word) == 0
                };
                if from.chunks(CHUNK).all(is_zero) {
                    return Page::Zeros;
                }
                copy(from, to, cpu);
                Page::Copied
            },
        )
    }

    /// Puts back every page that was saved.
    pub fn restore(&self, array: &Buffer) {
        for (page, state) in self.pages.iter().enumerate() {
            let cells = cells_of(array, page);
            match state.get() {
                Some(Page::Zeros) => cells.iter().for_each(|cell| cell.set(0)),
                Some(Page::Copied) => copy(cells_of(&self.copy, page), cells, Cpu::PORTABLE),
                None => {}
            }
        }
    }

    /// The words of the array.
    pub fn len(&self) -> usize {
        self.copy.len()
    }

    /// The words in the pages that were saved.
    pub fn words_saved(&self) -> usize {
        let pages = self.pages.iter().filter(|it| it.get().is_some());
        (pages.count() * PAGE).min(self.copy.len())
    }

    pub fn into_buffer(self) -> Buffer {
        self.copy
    }
}

fn cells_of(buffer: &Buffer, page: usize) -> &[SyncCell<i32>] {
    &buffer.cells()[page * PAGE..buffer.len().min((page + 1) * PAGE)]
}

#[inline(always)]
fn copy(from: &[SyncCell<i32>], to: &[SyncCell<i32>], cpu: Cpu) {
    let ((from, from_rest), (to, to_rest)) = (from.as_chunks::<32>(), to.as_chunks::<32>());
    for (from, to) in from.iter().zip(to) {
        let mut words = [0; 32];
        SyncCell::get_all(from, &mut words, cpu);
        SyncCell::set_all(to, &words, cpu);
    }
    for (from, to) in from_rest.iter().zip(to_rest) {
        to.set(from.get());
    }
}
