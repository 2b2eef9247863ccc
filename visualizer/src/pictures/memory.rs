//! Which of a block's arrays are drawn, and how does a frame change them?

use std::collections::BTreeMap;
use std::ops::Range;

use tgc_assembler::Number;
use tgc_diagnostics::{Usage, naming};
use tgc_simulator::{CellAccess, Film, FilmArray};

use super::array::{self, ArrayView, Axis};
use super::palette::{Color, READ, WRITE};
use super::{moments, scale};
use crate::Show;

/// A vector up to this length is shown whole, whatever the block uses of it.
const SHORT: usize = 128;

/// The arrays, as the frames played so far have left them.
pub struct Memory<'a> {
    film: &'a Film,
    /// In the order in which the data flows: inputs first, the others as they first change.
    pub arrays: Vec<ArrayView>,
    pub parts: Vec<Part>,
    /// The size of a warp, if one warp's accesses are to be marked as well.
    warp: Option<usize>,
}

/// Which cells of which of the film's arrays a view shows.
pub struct Part {
    pub id: u16,
    cells: Range<u32>,
}

impl Part {
    /// The view's cell for one of the film's.
    pub fn cell(&self, id: u16, cell: u32) -> Option<usize> {
        (id == self.id && self.cells.contains(&cell)).then(|| (cell - self.cells.start) as usize)
    }
}

impl<'a> Memory<'a> {
    pub fn new(show: &Show<'a>) -> Self {
        let film = show.film;
        let uses = |id: usize| {
            let histories = film.arrays[id].histories.iter();
            histories.map(|cell| cell.reads + cell.writes).sum()
        };
        let mut ids = array::busiest(film.arrays.len(), uses);
        ids.sort_by_cached_key(|&id| {
            let mut frames = film.frames.iter();
            frames.position(|frame| frame.changes.iter().any(|it| usize::from(it.array) == id))
        });
        let parts: Vec<Part> = ids.iter().map(|&id| part(film, id as u16)).collect();
        let mut arrays: Vec<ArrayView> = parts.iter().map(|part| view(show, part)).collect();
        array::make_comparable(&mut arrays);
        // Many warps together cover a whole tile, which hides the way that each goes through it.
        let warp = show.machine.warp_size as usize;
        let is_crowded = film.threads() >= 4 * warp && arrays.iter().any(ArrayView::is_matrix);
        Self {
            film,
            arrays,
            parts,
            warp: is_crowded.then_some(warp),
        }
    }

    /// What the viewer must know to read the arrays.
    pub fn notes(&self) -> Vec<String> {
        let left_out = array::note_on_left_out(self.arrays.len(), self.film.arrays.len());
        let inner = (self.warp).map(|_| "An inner outline is the step's first warp.".to_owned());
        left_out.into_iter().chain(inner).collect()
    }

    /// Plays the frame at `index`, which follows the last one played.
    pub fn advance(&mut self, index: usize) {
        let Some(frame) = self.film.frames.get(index) else {
            return;
        };
        let first_thread = frame.accesses.iter().map(|it| it.thread).min().unwrap_or(0);
        for (view, part) in self.arrays.iter_mut().zip(&self.parts) {
            for (cell, value) in new_values(self.film, part, index) {
                view.cells[cell] = Some(value);
            }
            view.marks = marks(part, frame.accesses.iter());
            if let Some(size) = self.warp.filter(|_| view.is_matrix()) {
                let warp = |thread: u16| usize::from(thread) / size;
                let is_first = |it: &&CellAccess| warp(it.thread) == warp(first_thread);
                view.warp_marks = marks(part, frame.accesses.iter().filter(is_first));
            }
            let faults = moments(self.film).filter(|moment| moment.frame == Some(index));
            let cells = faults.filter_map(|moment| moment.cell);
            view.faults
                .extend(cells.filter_map(|(id, cell)| part.cell(id, cell)));
        }
    }
}

/// A long vector of which the block uses little is cut to that.
fn part(film: &Film, id: u16) -> Part {
    let array = &film.arrays[usize::from(id)];
    let touched = (0..)
        .zip(&array.histories)
        .filter(|(_, it)| it.reads + it.writes > 0);
    let changes = film.frames.iter().flat_map(|frame| &frame.changes);
    let changed = changes.filter(|it| it.array == id).map(|it| it.cell);
    let used = touched.map(|(cell, _)| cell).chain(changed);
    let length = array.initial.len();
    let cells = match used.clone().min().zip(used.max()) {
        Some((first, last))
            if array.shape.len() == 1
                && length > SHORT
                && 2 * ((last - first) as usize) < length =>
        {
            first..last + 1
        }
        _ => 0..length as u32,
    };
    Part { id, cells }
}

fn view(show: &Show, part: &Part) -> ArrayView {
    let array: &FilmArray = &show.film.arrays[usize::from(part.id)];
    let axis = |(&first, &cells)| Axis {
        first,
        stride: 1,
        cells: cells as usize,
    };
    let mut axes: Vec<Axis> = array.origin.iter().zip(&array.shape).map(axis).collect();
    let mut name = array.name.clone();
    if let [only] = &mut axes[..] {
        only.first += u64::from(part.cells.start);
        only.cells = part.cells.len();
    }
    if array.is_cut() || part.cells.len() < array.initial.len() {
        let range = |axis: &Axis| format!("{}:{}", axis.first, axis.index(axis.cells));
        name += &format!(
            "[{}]",
            axes.iter().map(range).collect::<Vec<_>>().join(", ")
        );
    }
    let shape = naming::list(&array.full_shape);
    let kind = format!("{} {}[{shape}]", array.space.name(), array.dtype);
    let cells = part.cells.clone().map(|cell| {
        let is_written = !array.is_unwritten(cell as usize, 0);
        is_written.then(|| scale::number(array.dtype, array.initial[cell as usize]))
    });
    let later = (1..show.film.frames.len()).flat_map(|index| new_values(show.film, part, index));
    let later = later.map(|(_, value)| value);
    ArrayView::new((name, kind), axes, show.style, cells.collect(), later)
}

/// The cells to which a frame gives a value. A first write counts even if it leaves the bits alone.
fn new_values(film: &Film, part: &Part, index: usize) -> BTreeMap<usize, Number> {
    let array = &film.arrays[usize::from(part.id)];
    let is_first_written = |&cell: &u32| array.written_from[cell as usize] as usize == index;
    let first = part.cells.clone().filter(is_first_written);
    let first = first.map(|cell| (part.id, cell, array.initial[cell as usize]));
    let changes = film.frames[index].changes.iter();
    let all = first.chain(changes.map(|it| (it.array, it.cell, it.bits)));
    let mut values = BTreeMap::new();
    for (id, cell, bits) in all {
        if let Some(cell) = part.cell(id, cell) {
            values.insert(cell, scale::number(array.dtype, bits));
        }
    }
    values
}

/// A write hides a read of the same cell.
fn marks<'a>(part: &Part, accesses: impl Iterator<Item = &'a CellAccess>) -> Vec<Option<Color>> {
    let mut marks = vec![None; part.cells.len()];
    for access in accesses {
        if let Some(cell) = part.cell(access.array, access.cell) {
            marks[cell] = match access.usage {
                Usage::Read => marks[cell].or(Some(READ)),
                _ => Some(WRITE),
            };
        }
    }
    marks
}
