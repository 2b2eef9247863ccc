//! What do the shown elements of one array hold, and who wrote them?

use std::ops::Range;

use rustc_hash::FxHashMap;
use tgc_assembler::Placement;

use super::{Author, CellContent, CellUpdate, OverviewArray};
use crate::checks::Checker;
use crate::memory::GlobalMemory;

pub(super) struct Cells {
    pub placement: Placement,
    /// The words that it lies in; none once it has been freed.
    pub words: Range<i64>,
    /// How far each cell lies from the first, and the reverse.
    offsets: Vec<i64>,
    at_offset: FxHashMap<i64, u32>,
    latest: Vec<CellContent>,
    /// The cells whose new bits have yet to be read from memory.
    written: CellSet,
    /// Those that the next frame has to update.
    changed: CellSet,
}

impl Cells {
    pub fn new(array: &OverviewArray, placement: Placement) -> Self {
        let (count, offsets) = (array.cells(), offsets(array, &placement));
        Self {
            words: placement.words(),
            placement,
            at_offset: offsets.iter().copied().zip(0..).collect(),
            offsets,
            latest: vec![CellContent::default(); count],
            written: CellSet::new(count),
            changed: CellSet::new(count),
        }
    }

    /// Goes on with another array of the same shape. A cell keeps its author if it keeps its value.
    pub fn move_to(&mut self, array: &OverviewArray, placement: Placement) {
        if placement.strides != self.placement.strides {
            self.offsets = offsets(array, &placement);
            self.at_offset = self.offsets.iter().copied().zip(0..).collect();
        }
        (self.words, self.placement) = (placement.words(), placement);
    }

    /// Whether another array of the same shape has the values that this one was left with.
    pub fn is_copied_at(
        &self,
        array: &OverviewArray,
        placement: &Placement,
        memory: &GlobalMemory,
    ) -> bool {
        (0..).zip(&self.latest).all(|(cell, content)| {
            let address = placement.address_of(&array.index(cell));
            content.author == Author::Nobody
                || content.bits == memory.bits(address, placement.dtype)
        })
    }

    #[inline]
    pub fn note_write(&mut self, word: i64, author: Author) {
        if self.words.contains(&word)
            && let Some(&cell) = self.at_offset.get(&(word - self.placement.address))
        {
            self.latest[cell as usize].author = author;
            self.written.insert(cell);
        }
    }

    /// Reads what the writes since the last time have left.
    pub fn settle(&mut self, memory: &GlobalMemory) {
        for cell in self.written.take() {
            let address = self.placement.address + self.offsets[cell as usize];
            self.latest[cell as usize].bits = memory.bits(address, self.placement.dtype);
            self.changed.insert(cell);
        }
    }

    /// Between launches: whatever differs from what the blocks left is the host's doing.
    pub fn refresh(&mut self, memory: &GlobalMemory, checker: &Checker) {
        let allocation = memory.find(self.words.start as i32);
        let Some(allocation) = allocation.filter(|_| !self.words.is_empty()) else {
            return;
        };
        let start = i64::from(allocation.address);
        let flags = checker.arrays.incomplete(start as i32);
        for (cell, (offset, latest)) in (0..).zip(self.offsets.iter().zip(&mut self.latest)) {
            let address = self.placement.address + offset;
            let is_unwritten = flags.is_some_and(|(is_written, shift)| {
                is_written.get((address - start) as usize >> shift) == Some(&false)
            });
            let bits = memory.bits(address, self.placement.dtype);
            let content = match latest.author {
                _ if is_unwritten => CellContent::default(),
                Author::Block { .. } if latest.bits == bits => continue,
                _ => CellContent {
                    bits,
                    author: Author::Host,
                },
            };
            if std::mem::replace(latest, content) != content {
                self.changed.insert(cell);
            }
        }
    }

    /// What has changed since the last frame, as the updates of array number `array`.
    pub fn take_updates(&mut self, array: u16) -> impl Iterator<Item = CellUpdate> {
        let mut cells = self.changed.take();
        cells.sort_unstable();
        cells.into_iter().map(move |cell| CellUpdate {
            array,
            cell,
            content: self.latest[cell as usize],
        })
    }
}

fn offsets(array: &OverviewArray, placement: &Placement) -> Vec<i64> {
    let offset = |cell| placement.address_of(&array.index(cell)) - placement.address;
    (0..array.cells() as u32).map(offset).collect()
}

/// A set that is as quick to empty as it is small.
struct CellSet {
    members: Vec<u32>,
    is_member: Vec<bool>,
}

impl CellSet {
    fn new(cells: usize) -> Self {
        Self {
            members: Vec::new(),
            is_member: vec![false; cells],
        }
    }

    fn insert(&mut self, cell: u32) {
        if !std::mem::replace(&mut self.is_member[cell as usize], true) {
            self.members.push(cell);
        }
    }

    fn take(&mut self) -> Vec<u32> {
        for &cell in &self.members {
            self.is_member[cell as usize] = false;
        }
        std::mem::take(&mut self.members)
    }
}
