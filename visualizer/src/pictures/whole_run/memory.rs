//! Which of a run's arrays are drawn, and how does a frame change them?

use tgc_diagnostics::naming;
use tgc_simulator::{Author, CellUpdate, Overview, OverviewArray};

use crate::Style;
use crate::pictures::array::{self, ArrayView, Axis};
use crate::pictures::palette::WRITE;
use crate::pictures::scale;
use tgc_assembler::Number;

/// The arrays, as the frames played so far have left them.
pub struct Memory<'a> {
    overview: &'a Overview,
    pub arrays: Vec<ArrayView>,
    /// For each of those, an index into the overview's arrays.
    ids: Vec<usize>,
    played: usize,
}

impl<'a> Memory<'a> {
    pub fn new(overview: &'a Overview, style: Option<Style>) -> Self {
        let all = 0..overview.frames.len();
        let uses = |id| updates(overview, id, all.clone()).count() as u64;
        let ids = array::busiest(overview.arrays.len(), uses);
        let mut arrays: Vec<ArrayView> = ids.iter().map(|&id| view(overview, id, style)).collect();
        array::make_comparable(&mut arrays);
        Self {
            overview,
            arrays,
            ids,
            played: 0,
        }
    }

    /// What the viewer must know to read the arrays.
    pub fn notes(&self) -> Vec<String> {
        let all = &self.overview.arrays;
        let mut notes = Vec::from_iter(array::note_on_left_out(self.ids.len(), all.len()));
        let shown = self.ids.iter().map(|&id| &all[id]);
        for array in shown.filter(|array| array.is_scaled_down()) {
            let steps: Vec<String> = array.steps.iter().map(|step| format!("::{step}")).collect();
            notes.push(format!(
                "Only {}[{}] is shown.",
                array.name,
                steps.join(", ")
            ));
        }
        notes
    }

    /// Plays on to the frame at `index`, and marks what the blocks of its launch write on the way.
    pub fn advance_to(&mut self, index: usize) {
        let overview = self.overview;
        let launch = &overview.launches[overview.frames[index].launch];
        let frames = std::mem::replace(&mut self.played, index + 1)..index + 1;
        for (view, &id) in self.arrays.iter_mut().zip(&self.ids) {
            let array = &overview.arrays[id];
            view.is_in_use = array.first_frame <= index;
            view.marks.fill(None);
            for update in updates(overview, id, frames.clone()) {
                view.cells[update.cell as usize] = value(array, update);
                let is_marked = matches!(update.content.author, Author::Block { launch: number, .. } if number == launch.number);
                view.marks[update.cell as usize] = is_marked.then_some(WRITE);
            }
        }
    }
}

fn updates(
    overview: &Overview,
    id: usize,
    frames: impl Iterator<Item = usize>,
) -> impl Iterator<Item = &CellUpdate> {
    let updates = frames.flat_map(|frame| &overview.frames[frame].updates);
    updates.filter(move |update| usize::from(update.array) == id)
}

fn value(array: &OverviewArray, update: &CellUpdate) -> Option<Number> {
    let is_written = update.content.author != Author::Nobody;
    is_written.then(|| scale::number(array.dtype, update.content.bits))
}

fn view(overview: &Overview, id: usize, style: Option<Style>) -> ArrayView {
    let array = &overview.arrays[id];
    let axis = |(&stride, &cells)| Axis {
        first: 0,
        stride,
        cells: cells as usize,
    };
    let axes = array.steps.iter().zip(&array.shape).map(axis).collect();
    let kind = format!("{}[{}]", array.dtype, naming::list(&array.full_shape));
    let mut frames = array.first_frame..overview.frames.len();
    let mut cells = vec![None; array.cells()];
    for update in updates(overview, id, frames.next().into_iter()) {
        cells[update.cell as usize] = value(array, update);
    }
    let later = updates(overview, id, frames).filter_map(|update| value(array, update));
    let mut view = ArrayView::new((array.name.clone(), kind), axes, style, cells, later);
    // This is wider for arrays that change places, so that they come to share a scale.
    if let Some(range) = array.range {
        (view.sample.range.low, view.sample.range.high) = range;
    }
    view
}
