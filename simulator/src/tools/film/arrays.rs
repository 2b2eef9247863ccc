//! Which arrays does a block have, and how much of each can be shown?

use std::ops::Range;

use tgc_assembler::{Element, Space, Type};

use super::{Change, FilmArray, History};
use crate::engine::{Block, Launch};
use crate::lanes::Registers;
use crate::memory::{Buffer, GlobalMemory};
use crate::observer::Touch;

/// An array with no more cells than this is shown whole, whatever the block touches.
const SMALL: u64 = 4096;
const MOST_CELLS: u64 = 16_384;

/// An array, and the box around the cells that the block touches.
pub(super) struct Extent {
    name: String,
    space: Space,
    element: Element,
    shape: Vec<u64>,
    /// The addresses of its words.
    words: Range<i64>,
    /// Whether it stands for the words of a bare program that belong to no named array.
    is_loose: bool,
    /// On each axis; empty before the first access.
    touched: Vec<Range<u64>>,
}

/// The named arrays first, since an access counts for the first array that holds its word.
pub(super) fn extents(block: &Block, launch: &Launch, memory: &GlobalMemory) -> Vec<Extent> {
    let program = launch.prepared.program;
    let widen = |shape: &[u32]| shape.iter().map(|&size| size.into()).collect();
    let mut extents = Vec::new();
    let mut add = |name: &str, space, element: Element, start: i64, shape: Vec<u64>, is_loose| {
        let words = shape.iter().product::<u64>() * u64::from(element.words());
        extents.push(Extent {
            name: name.to_owned(),
            space,
            element,
            shape,
            words: start..start + words as i64,
            is_loose,
            touched: Vec::new(),
        });
    };
    let kernel = program.functions.get(launch.plan.routine as usize);
    let mut arguments = launch.arguments.iter().map(|part| part.as_i64());
    for parameter in kernel.iter().flat_map(|kernel| &kernel.parameters) {
        let count = parameter.value_type.parts().len();
        let parts: Vec<i64> = arguments.by_ref().take(count).collect();
        let (Type::Array(array), [start, shape @ ..]) = (parameter.value_type, &parts[..]) else {
            continue;
        };
        // Assembly can pass any numbers for an array.
        let room = memory
            .find(*start as i32)
            .map_or(0, |it| it.buffer.len() as u64);
        let shape: Vec<u64> = shape.iter().map(|&size| size as u64).collect();
        let cells = shape
            .iter()
            .try_fold(1, |all: u64, &size| all.checked_mul(size));
        if cells.is_some_and(|cells| cells <= room) {
            add(
                &parameter.name,
                Space::Global,
                array.element,
                *start,
                shape,
                false,
            );
        }
    }
    for region in program.bare.regions.iter().filter(|_| program.is_bare()) {
        let (start, shape) = (region.address.into(), widen(&region.shape));
        add(
            &region.name,
            Space::Global,
            Element::Int32,
            start,
            shape,
            false,
        );
    }
    let mut shared: Vec<_> = launch.plan.shared_addresses.iter().collect();
    shared.sort();
    for (&id, &start) in shared {
        let array = program.array(id);
        let (name, shape) = (array.source_name(), widen(&array.shape));
        add(
            name,
            Space::Shared,
            array.element,
            start.into(),
            shape,
            false,
        );
    }
    if program.is_bare() {
        let global = memory.find(0).map_or(0, |it| it.buffer.len());
        for (space, words) in [
            (Space::Global, global),
            (Space::Shared, block.shared_buffer().len()),
        ] {
            add(
                space.name(),
                space,
                Element::Int32,
                0,
                vec![words as u64],
                true,
            );
        }
    }
    extents
}

/// The address that one thread of an access uses.
pub(super) fn word_of(touch: &Touch, registers: &Registers, lane: usize) -> i64 {
    let element = i64::from(touch.origin) + i64::from(registers.integer(touch.index, lane));
    i64::from(touch.start) + element * i64::from(touch.words)
}

/// Notes an access.
pub(super) fn extend(extents: &mut [Extent], space: Space, word: i64) {
    let Some(extent) = extents.iter_mut().find(|it| it.holds(space, word)) else {
        return;
    };
    let mut rest = extent.cell(word);
    let is_first = extent.touched.is_empty();
    extent.touched.resize(extent.shape.len(), 0..0);
    for (range, &size) in extent.touched.iter_mut().zip(&extent.shape).rev() {
        let index = rest % size;
        rest /= size;
        range.start = if is_first {
            index
        } else {
            range.start.min(index)
        };
        range.end = range.end.max(index + 1);
    }
}

impl Extent {
    fn holds(&self, space: Space, word: i64) -> bool {
        self.space == space && self.words.contains(&word)
    }

    fn cell(&self, word: i64) -> u64 {
        (word - self.words.start) as u64 >> (self.element.words() - 1)
    }

    /// The part to show, on each axis.
    fn shown(&self) -> Vec<Range<u64>> {
        let whole = || self.shape.iter().map(|&size| 0..size).collect::<Vec<_>>();
        let cells = |part: &[Range<u64>]| part.iter().map(|it| it.end - it.start).product::<u64>();
        let (mut part, most) = if self.touched.is_empty() {
            (whole(), SMALL)
        } else if cells(&whole()) <= SMALL && !self.is_loose {
            return whole();
        } else {
            (self.touched.clone(), MOST_CELLS)
        };
        while cells(&part) > most
            && let Some(longest) = part.iter_mut().max_by_key(|it| it.end - it.start)
        {
            longest.end -= (longest.end - longest.start) / 2;
        }
        part
    }
}

/// The shown part of an array, as it is being filmed.
pub(super) struct Window {
    extent: Extent,
    pub array: FilmArray,
    /// Each cell's address, in ascending order, and its bits in the latest frame.
    addresses: Vec<i64>,
    latest: Vec<u64>,
}

pub(super) fn windows(extents: Vec<Extent>) -> Vec<Window> {
    let is_worth_showing =
        |it: &Extent| !(it.words.is_empty() || it.is_loose && it.touched.is_empty());
    let shown = extents.into_iter().filter(is_worth_showing);
    shown.take(u16::MAX.into()).map(Window::new).collect()
}

/// The array and the cell at an address, if they are shown.
pub(super) fn locate(windows: &[Window], space: Space, word: i64) -> Option<(u16, u32)> {
    let array = windows.iter().position(|it| it.extent.holds(space, word))?;
    let Window {
        extent, addresses, ..
    } = &windows[array];
    let cell = if windows[array].array.is_cut() {
        addresses.binary_search(&word).ok()? as u32
    } else {
        extent.cell(word) as u32
    };
    Some((array as u16, cell))
}

impl Window {
    fn new(extent: Extent) -> Self {
        let part = extent.shown();
        let shape: Vec<u64> = part.iter().map(|it| it.end - it.start).collect();
        let cells = shape.iter().product::<u64>() as usize;
        let array = FilmArray {
            name: extent.name.clone(),
            space: extent.space,
            element: extent.element,
            shape,
            origin: part.iter().map(|it| it.start).collect(),
            full_shape: extent.shape.clone(),
            initial: vec![0; cells],
            histories: vec![History::default(); cells],
        };
        let address = |cell: u32| {
            let index = array.index(cell).into_iter().zip(&extent.shape);
            let flat = index.fold(0, |flat, (index, size)| flat * size + index);
            extent.words.start + (flat * u64::from(extent.element.words())) as i64
        };
        Self {
            addresses: (0..cells as u32).map(address).collect(),
            latest: vec![0; cells],
            extent,
            array,
        }
    }

    pub fn start(&mut self, shared: &Buffer, memory: &GlobalMemory) {
        self.compare(0, Some(shared), memory, &mut Vec::new());
        self.array.initial.clone_from(&self.latest);
    }

    /// Lists the cells that differ from the last time, as those of array number `array`.
    pub fn compare(
        &mut self,
        array: u16,
        shared: Option<&Buffer>,
        memory: &GlobalMemory,
        changes: &mut Vec<Change>,
    ) {
        let segment = match self.extent.space {
            Space::Global => (memory.find(self.extent.words.start as i32))
                .map(|allocation| (&allocation.buffer, allocation.address.into())),
            _ => shared.map(|buffer| (buffer, 0_i64)),
        };
        let Some((buffer, start)) = segment else {
            return;
        };
        let (words, is_double) = (buffer.cells::<i32>(), self.extent.element.words() == 2);
        let word = |address: i64| {
            let word = words.get((address - start) as usize);
            word.map_or(0, |word| u64::from(word.get() as u32))
        };
        for (cell, (&address, latest)) in (0..).zip(self.addresses.iter().zip(&mut self.latest)) {
            let bits = word(address)
                | if is_double {
                    word(address + 1) << 32
                } else {
                    0
                };
            if std::mem::replace(latest, bits) != bits {
                changes.push(Change { array, cell, bits });
            }
        }
    }
}
