//! Which arrays does a block have, and how much of each can be shown?

use std::ops::Range;

use tgc_assembler::{Dtype, FunctionId, Placement, Space};

use super::{Change, FilmArray, History};
use crate::checks::Checker;
use crate::engine::{Block, Launch};
use crate::lanes::Registers;
use crate::memory::{Buffer, GlobalMemory};
use crate::observer::Touch;

/// An array with no more cells than this is shown whole, whatever the block touches.
const SMALL: u64 = 4096;
const MOST_CELLS: u64 = 16_384;
/// A finding's cell that is cut off gets a window of its own. These limit its cells and their number.
const CLOSE_UP: u64 = 16;
const MOST_CLOSE_UPS: usize = 8;

/// An array, and the box around the cells that the block touches.
#[derive(Clone)]
pub(super) struct Extent {
    name: String,
    placement: Placement,
    shape: Vec<u64>,
    /// Whether it stands for the words of a bare program that belong to no named array.
    is_loose: bool,
    /// On each axis; empty before the first access.
    touched: Vec<Range<u64>>,
    /// The indices of that access, which a cut keeps in view.
    first_touched: Vec<u64>,
    /// The indices of the cells that findings are about.
    faulty: Vec<Vec<u64>>,
}

/// The named arrays come first.
pub(super) fn extents(block: &Block, launch: &Launch, memory: &GlobalMemory) -> Vec<Extent> {
    let program = launch.prepared.program;
    let mut extents = Vec::new();
    let mut add = |name: &str, placement: Placement, is_loose| {
        let mut push = |name, placement: Placement| {
            let shape = placement.shape.iter().map(|&size| size.into()).collect();
            extents.push(Extent {
                name,
                placement,
                shape,
                is_loose,
                touched: Vec::new(),
                first_touched: Vec::new(),
                faulty: Vec::new(),
            });
        };
        if placement.dtype.is_complex() {
            push(format!("{name}.real"), placement.part(false));
            push(format!("{name}.imag"), placement.part(true));
        } else {
            push(name.to_owned(), placement);
        }
    };
    if !program.is_bare() {
        for (name, mut placement) in
            program.array_arguments(FunctionId(launch.plan.routine), launch.arguments)
        {
            // The field of one record is shown as an array of one.
            if placement.shape.is_empty() {
                placement =
                    Placement::rows(placement.dtype, placement.space, placement.address, &[1]);
            }
            // Assembly can pass any numbers for an array.
            let room = memory
                .find(placement.address as i32)
                .map_or(0, |it| it.buffer.len() as u64);
            if placement.size() <= room {
                add(name, placement, false);
            }
        }
    }
    let words = |space, start: u32, shape: &[u32]| {
        Placement::rows(Dtype::Int32, space, start.into(), shape)
    };
    for region in program.bare.regions.iter().filter(|_| program.is_bare()) {
        add(
            &region.name,
            words(Space::Global, region.address, &region.shape),
            false,
        );
    }
    let mut shared: Vec<_> = launch.plan.shared_addresses.keys().collect();
    shared.sort();
    for (name, placement) in shared
        .into_iter()
        .filter_map(|&id| launch.plan.shared_array(id, program))
    {
        add(name, placement, false);
    }
    if program.is_bare() {
        let global = memory.find(0).map_or(0, |it| it.buffer.len());
        for (space, size) in [
            (Space::Global, global),
            (Space::Shared, block.shared_buffer().len()),
        ] {
            add(space.name(), words(space, 0, &[size as u32]), true);
        }
    }
    extents
}

/// The address that one thread of an access uses.
pub(super) fn word_of(touch: &Touch, registers: &Registers, lane: usize) -> i64 {
    let element = i64::from(touch.origin) + i64::from(registers.integer(touch.index, lane));
    i64::from(touch.start) + element * i64::from(touch.words)
}

/// Notes an access, in every array that holds its word.
pub(super) fn extend(extents: &mut [Extent], space: Space, word: i64) {
    let mut is_named = false;
    for extent in extents {
        let Some(indices) = extent.claim(space, word, &mut is_named) else {
            continue;
        };
        if extent.touched.is_empty() {
            extent.touched = indices.iter().map(|&it| it..it).collect();
            extent.first_touched.clone_from(&indices);
        }
        for (range, index) in extent.touched.iter_mut().zip(indices) {
            *range = range.start.min(index)..range.end.max(index + 1);
        }
    }
}

/// Notes that a finding is about a word, so that it will be shown.
pub(super) fn insist_on(extents: &mut [Extent], space: Space, word: i64) {
    let holder = |it: &Extent| it.indices(space, word);
    if let Some((indices, extent)) = extents.iter_mut().find_map(|it| Some((holder(it)?, it))) {
        extent.faulty.push(indices);
    }
}

impl Extent {
    fn is_worth_showing(&self) -> bool {
        !(self.placement.size() == 0 || self.is_loose && self.touched.is_empty())
    }

    fn indices(&self, space: Space, word: i64) -> Option<Vec<u64>> {
        (self.placement.space == space).then(|| self.placement.indices_of(word))?
    }

    /// The same, for extents that are asked in order: a word with a name is not loose too.
    fn claim(&self, space: Space, word: i64, is_named: &mut bool) -> Option<Vec<u64>> {
        let indices = (self.indices(space, word)).filter(|_| !(self.is_loose && *is_named))?;
        *is_named |= !self.is_loose;
        Some(indices)
    }

    /// The part to show, and then one around each faulty cell that lies outside.
    fn parts(&self) -> Vec<Vec<Range<u64>>> {
        let mut parts = vec![self.shown()];
        let side = (CLOSE_UP >> self.shape.len().saturating_sub(1).min(4)).max(1);
        for indices in &self.faulty {
            let holds = |part: &Vec<Range<u64>>| {
                (part.iter().zip(indices)).all(|(range, index)| range.contains(index))
            };
            let around = |(index, &size): (&u64, &u64)| {
                let end = (index.saturating_sub(side / 2) + side).min(size);
                end.saturating_sub(side)..end
            };
            if parts.len() <= MOST_CLOSE_UPS && !parts.iter().any(holds) {
                parts.push(indices.iter().zip(&self.shape).map(around).collect());
            }
        }
        parts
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
            && let Some((axis, longest)) =
                (part.iter_mut().enumerate()).max_by_key(|(_, it)| it.end - it.start)
        {
            let length = (longest.end - longest.start).div_ceil(2);
            let wanted = self.first_touched.get(axis).copied().unwrap_or(0);
            let start = wanted.clamp(longest.start, longest.end - length);
            *longest = start..start + length;
        }
        part
    }
}

/// The shown part of an array, as it is being filmed.
pub(super) struct Window {
    extent: Extent,
    pub array: FilmArray,
    /// Each cell's address, and its bits in the latest frame.
    addresses: Vec<i64>,
    latest: Vec<u64>,
}

pub(super) fn windows(extents: Vec<Extent>) -> Vec<Window> {
    let shown = extents.into_iter().filter(Extent::is_worth_showing);
    let mut windows: Vec<Window> = Vec::new();
    for extent in shown {
        for part in extent.parts() {
            let mut window = Window::new(extent.clone(), &part);
            let alias = windows.iter().position(|other| window.is_alias_of(other));
            window.array.alias_of = alias.map(|it| it as u16);
            windows.push(window);
        }
    }
    windows.truncate(u16::MAX.into());
    windows
}

/// How many cells the windows of these would have.
pub(super) fn cells(extents: &[Extent]) -> usize {
    let shown = extents.iter().filter(|it| it.is_worth_showing());
    let cells = |it: &Extent| {
        it.shown()
            .iter()
            .map(|it| it.end - it.start)
            .product::<u64>()
    };
    shown.map(cells).sum::<u64>() as usize
}

/// Each array and cell that shows an address.
pub(super) fn locate(
    windows: &[Window],
    space: Space,
    word: i64,
) -> impl Iterator<Item = (u16, u32)> {
    let mut is_named = false;
    (0..).zip(windows).filter_map(move |(array, window)| {
        let indices = window.extent.claim(space, word, &mut is_named)?;
        let FilmArray { origin, shape, .. } = &window.array;
        let mut axes = indices.iter().zip(origin).zip(shape);
        let cell = axes.try_fold(0, |cell, ((index, &first), size)| {
            Some(cell * size + index.checked_sub(first).filter(|it| it < size)?)
        })?;
        Some((array, cell as u32))
    })
}

impl Window {
    fn new(extent: Extent, part: &[Range<u64>]) -> Self {
        let shape: Vec<u64> = part.iter().map(|it| it.end - it.start).collect();
        let cells = shape.iter().product::<u64>() as usize;
        let dtype = extent.placement.dtype;
        let array = FilmArray {
            name: extent.name.clone(),
            space: extent.placement.space,
            element: dtype.element().unwrap_or(dtype.register()),
            dtype,
            shape,
            origin: part.iter().map(|it| it.start).collect(),
            full_shape: extent.shape.clone(),
            initial: vec![0; cells],
            written_from: vec![u32::MAX; cells],
            alias_of: None,
            histories: vec![History::default(); cells],
        };
        let address = |cell: u32| extent.placement.address_of(&array.index(cell));
        Self {
            addresses: (0..cells as u32).map(address).collect(),
            latest: vec![0; cells],
            extent,
            array,
        }
    }

    fn is_alias_of(&self, other: &Self) -> bool {
        let is_shared = |&word: &i64| other.extent.indices(self.array.space, word).is_some();
        !self.extent.is_loose
            && self.array.name != other.array.name
            && self.addresses.iter().any(is_shared)
    }

    /// The memory that holds it, and the address at which that starts.
    fn segment<'a>(
        &self,
        shared: Option<&'a Buffer>,
        memory: &'a GlobalMemory,
    ) -> Option<(&'a Buffer, i64)> {
        match self.array.space {
            Space::Global => (memory.find(self.extent.placement.address as i32))
                .map(|allocation| (&allocation.buffer, allocation.address.into())),
            _ => shared.map(|buffer| (buffer, 0)),
        }
    }

    /// Asks the checks which cells have been written by now. They have a value from `frame` on.
    pub fn note_written(
        &mut self,
        frame: u32,
        checker: &mut Checker,
        shared: &Buffer,
        memory: &GlobalMemory,
    ) {
        let segment = self.segment(Some(shared), memory);
        let words = segment.map_or(0..0, |(buffer, start)| start..start + buffer.len() as i64);
        let space = self.array.space;
        let mut is_unwritten = |word: i64| {
            words.contains(&word) && (checker.first_unwritten(0, space, (word as i32, 1))).is_some()
        };
        for (&word, from) in self.addresses.iter().zip(&mut self.array.written_from) {
            if *from > frame && !is_unwritten(word) {
                *from = frame;
            }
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
        let Some((buffer, start)) = self.segment(shared, memory) else {
            return;
        };
        for (cell, (&address, latest)) in (0..).zip(self.addresses.iter().zip(&mut self.latest)) {
            let bits = buffer.bits(address - start, self.array.dtype);
            if std::mem::replace(latest, bits) != bits {
                changes.push(Change { array, cell, bits });
            }
        }
    }
}
