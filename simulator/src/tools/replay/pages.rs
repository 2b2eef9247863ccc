//! Copies of global memory, as pages that each copy shares with the one before.
//!
//! The engine works on whole buffers. Beside each is the last image taken of it, and a flag for each
//! page written since. Taking an image, or going back to one, copies only the pages that differ.

use std::ops::Range;
use std::rc::Rc;

use tgc_diagnostics::Usage;

use super::GlobalArray;
use super::memory_use::{Kept, Ledger};
use crate::lanes::Registers;
use crate::memory::{Allocation, Buffer, GlobalMemory};
use crate::observer::Touch;

/// In words.
const PAGE: usize = 2048;

/// `None` is a page of zeros.
type Page = Option<Rc<Kept<Box<[u32]>>>>;

/// One array at one time.
#[derive(Clone)]
pub(super) struct Image {
    array: Rc<GlobalArray>,
    words: usize,
    pages: Rc<Kept<Vec<Page>>>,
}

struct Tracked {
    image: Image,
    is_written: Vec<bool>,
}

pub(super) struct Pages {
    /// One for each allocation of the memory, in the same order.
    arrays: Vec<Tracked>,
    pub ledger: Ledger,
}

impl Image {
    fn zeroed(array: Rc<GlobalArray>, words: usize, ledger: &Ledger) -> Self {
        let pages = table(vec![None; words.div_ceil(PAGE)], ledger);
        Self {
            array,
            words,
            pages,
        }
    }
}

fn table(pages: Vec<Page>, ledger: &Ledger) -> Rc<Kept<Vec<Page>>> {
    let bytes = size_of_val(&pages[..]) as u64;
    ledger.keep(pages, bytes)
}

impl Tracked {
    fn new(image: Image, is_written: bool) -> Self {
        let is_written = vec![is_written; image.pages.value.len()];
        Self { image, is_written }
    }

    /// The words are counted from the start of the array, and may reach outside it.
    fn mark(&mut self, words: Range<i64>) {
        let [start, end] =
            [words.start, words.end].map(|word| word.clamp(0, self.image.words as i64) as usize);
        if start < end {
            self.is_written[start / PAGE..end.div_ceil(PAGE)].fill(true);
        }
    }

    fn update_image(&mut self, words: &[u32], ledger: &Ledger) {
        if !self.is_written.contains(&true) {
            return;
        }
        let mut pages = self.image.pages.value.clone();
        for (number, words) in words.chunks(PAGE).enumerate() {
            if std::mem::take(&mut self.is_written[number]) {
                let old = pages[number].as_ref();
                if words != old.map_or(&[0; PAGE][..words.len()], |old| &old.value) {
                    pages[number] = Some(ledger.keep(words.into(), size_of_val(words) as u64));
                }
            }
        }
        self.image.pages = table(pages, ledger);
    }

    fn restore(&mut self, image: &Image, words: &mut [u32]) {
        let identity = |page: &Page| page.as_ref().map(Rc::as_ptr);
        for (number, words) in words.chunks_mut(PAGE).enumerate() {
            let (held, wanted) = (&self.image.pages.value[number], &image.pages.value[number]);
            if std::mem::take(&mut self.is_written[number]) || identity(held) != identity(wanted) {
                match wanted {
                    Some(page) => words.copy_from_slice(&page.value),
                    None => words.fill(0),
                }
            }
        }
        self.image = image.clone();
    }
}

impl Pages {
    pub fn new() -> Self {
        Self {
            arrays: Vec::new(),
            ledger: Ledger::default(),
        }
    }

    pub fn arrays(&self) -> impl Iterator<Item = &GlobalArray> {
        self.arrays.iter().map(|tracked| &*tracked.image.array)
    }

    /// Follows the memory after an array was made, which may have freed others. Gives its words.
    pub fn add(&mut self, array: GlobalArray, memory: &GlobalMemory) -> usize {
        let find = |address: i32| {
            let allocation = memory.find(address);
            allocation.filter(|allocation| allocation.address as i32 == address)
        };
        self.arrays.retain(|tracked| {
            let address = tracked.image.array.address;
            address != array.address && find(address).is_some()
        });
        let words = find(array.address).map_or(0, |allocation| allocation.buffer.len());
        let place = self.starting_by(array.address);
        let image = Image::zeroed(Rc::new(array), words, &self.ledger);
        self.arrays.insert(place, Tracked::new(image, true));
        words
    }

    /// How many arrays start at this address or before it.
    fn starting_by(&self, address: i32) -> usize {
        self.arrays
            .partition_point(|tracked| tracked.image.array.address <= address)
    }

    fn holding(&mut self, address: i32) -> Option<&mut Tracked> {
        let index = self.starting_by(address).checked_sub(1)?;
        Some(&mut self.arrays[index])
    }

    /// Notes that a run of words is written.
    pub fn mark_run(&mut self, (address, words): (i32, usize)) {
        if let Some(tracked) = self.holding(address) {
            let start = i64::from(address - tracked.image.array.address);
            tracked.mark(start..start + words as i64);
        }
    }

    /// Notes the pages that an access writes. Says whether its threads may be far apart.
    pub fn mark(&mut self, touch: &Touch, registers: &Registers) -> bool {
        let word =
            |index: i32| (i64::from(touch.origin) + i64::from(index)) * i64::from(touch.words);
        let summary = registers.summary(touch.index);
        let indices = summary.interval_of(touch.mask, &registers.geometry);
        let words = word(indices.low)..word(indices.high) + 1;
        let is_scattered = words.end - words.start > 2 * PAGE as i64;
        if touch.usage != Usage::Read
            && let Some(tracked) = self.holding(touch.start)
        {
            if is_scattered {
                for lane in touch.mask.lanes() {
                    tracked.is_written
                        [word(registers.integer(touch.index, lane)) as usize / PAGE] = true;
                }
            } else {
                tracked.mark(words);
            }
        }
        is_scattered
    }

    pub fn take_images(&mut self, memory: &mut GlobalMemory) -> Vec<Image> {
        let image = |(tracked, allocation): (&mut Tracked, &mut Allocation)| {
            tracked.update_image(allocation.buffer.words(), &self.ledger);
            tracked.image.clone()
        };
        let pairs = self.arrays.iter_mut().zip(memory.allocations());
        pairs.map(image).collect()
    }

    pub fn restore(&mut self, images: &[Image], memory: &mut GlobalMemory) {
        let allocations = std::mem::take(memory.allocations());
        let is_wanted = |(tracked, _): &(Tracked, Allocation)| {
            images
                .iter()
                .any(|image| image.array == tracked.image.array)
        };
        // The arrays that do not exist at that time are freed before others are made.
        let present = self.arrays.drain(..).zip(allocations).filter(is_wanted);
        let mut present = present.collect::<Vec<_>>().into_iter().peekable();
        for image in images {
            let same = present.next_if(|(tracked, _)| tracked.image.array == image.array);
            let (mut tracked, mut allocation) = same.unwrap_or_else(|| {
                let zeroed = Image::zeroed(Rc::clone(&image.array), image.words, &self.ledger);
                let allocation = Allocation {
                    address: image.array.address as u32,
                    buffer: Buffer::zeroed(image.words).expect("the array had room before"),
                };
                (Tracked::new(zeroed, false), allocation)
            });
            tracked.restore(image, allocation.buffer.words());
            self.arrays.push(tracked);
            memory.allocations().push(allocation);
        }
    }
}
