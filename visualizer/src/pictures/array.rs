//! What is there to draw of an array? Its cells at one moment, and what all moments have in common:
//! its shape, its scale, and how much room it deserves.

use tgc_assembler::Number;
use tgc_diagnostics::naming;

use super::canvas::{Canvas, HEADING, Rect, SMALL, rect};
use super::palette::{Color, INK, MUTED, NOT_FINITE, UNWRITTEN};
use super::scale::{Sample, Scale};
use crate::Style;

const MOST_ARRAYS: usize = 8;
/// More bars than this would be much thinner than a pixel.
const MOST_BARS: usize = 2048;

/// The indices that the cells along one axis stand for.
#[derive(Clone, Copy, Debug)]
pub struct Axis {
    pub first: u64,
    pub stride: u64,
    pub cells: usize,
}

impl Axis {
    pub fn index(self, cell: usize) -> u64 {
        self.first + cell as u64 * self.stride
    }
}

pub struct ArrayView {
    pub name: String,
    /// Such as `global int32[4]`.
    pub kind: String,
    pub axes: Vec<Axis>,
    pub style: Style,
    /// Of every moment.
    pub sample: Sample,
    /// Wider than the sample's if it is shared with other arrays.
    pub scale: Scale,
    /// Its share of the room, from 0 to 1.
    pub weight: f64,
    pub starts_unwritten: bool,
    /// False until a kernel is first given it. Its cells are not known before.
    pub is_in_use: bool,
    /// Row by row. `None` is unwritten.
    pub cells: Vec<Option<Number>>,
    /// The colour of each cell that is being read or written.
    pub marks: Vec<Option<Color>>,
    /// The same for one warp, or empty.
    pub warp_marks: Vec<Option<Color>>,
    /// The cells that have a finding.
    pub faults: Vec<usize>,
}

impl ArrayView {
    /// `later` is every value that a cell goes on to take.
    pub fn new(
        (name, kind): (String, String),
        mut axes: Vec<Axis>,
        style: Option<Style>,
        cells: Vec<Option<Number>>,
        later: impl Iterator<Item = Number>,
    ) -> Self {
        // A bare program can name a single word.
        if axes.is_empty() {
            axes.push(Axis {
                first: 0,
                stride: 1,
                cells: 1,
            });
        }
        let later: Vec<Number> = later.collect();
        let weight = match later.len().min(cells.len()) {
            // An input matrix still needs more height than an input vector.
            0 if axes.len() > 1 => 0.7,
            0..=4 => 0.3,
            _ => 1.0,
        };
        let sample = Sample::of(cells.iter().flatten().copied().chain(later));
        let usual = match axes.len() {
            1 if cells.len() <= MOST_BARS => Style::Bars,
            _ => Style::Heatmap,
        };
        Self {
            name,
            kind,
            axes,
            style: style.unwrap_or(usual),
            scale: sample.range,
            sample,
            weight,
            starts_unwritten: cells.iter().any(Option::is_none),
            is_in_use: true,
            marks: vec![None; cells.len()],
            warp_marks: Vec::new(),
            faults: Vec::new(),
            cells,
        }
    }

    pub fn is_matrix(&self) -> bool {
        self.axes.len() > 1
    }

    pub fn color(&self, cell: usize) -> Color {
        self.cells[cell].map_or(UNWRITTEN, |value| self.scale.color(value.as_f64()))
    }

    pub fn index(&self, cell: usize) -> String {
        index_along(&self.axes, cell)
    }

    /// Writes the name, then as many words of its kind as fit.
    pub fn heading(&self, canvas: &mut Canvas, area: Rect) {
        let end = canvas.text(area, HEADING, INK, &self.name) + 8;
        let room = area.right().saturating_sub(end);
        let first_word = self
            .kind
            .split(' ')
            .next()
            .filter(|word| !word.contains('['));
        let mut forms = [self.kind.as_str()].into_iter().chain(first_word);
        if let Some(kind) = forms.find(|kind| SMALL.width(kind) <= room) {
            canvas.text(rect(end, area.y + 1, room, area.height), SMALL, MUTED, kind);
        }
    }

    /// Stands in for the chart while the array is not in use.
    pub fn draw_absence(&self, canvas: &mut Canvas, area: Rect) {
        canvas.text(area, SMALL, MUTED, "not yet in use");
    }

    pub fn heading_width(&self) -> usize {
        HEADING.width(&self.name) + 8 + SMALL.width(&self.kind)
    }
}

/// Such as `1, 2`, for a cell counted row by row.
pub fn index_along(axes: &[Axis], mut cell: usize) -> String {
    let mut indices = vec![0; axes.len()];
    for (index, axis) in indices.iter_mut().zip(axes).rev() {
        *index = axis.index(cell % axis.cells);
        cell /= axis.cells;
    }
    naming::list(&indices)
}

/// Keeps the most used of some arrays, in their own order.
pub fn busiest(count: usize, uses: impl Fn(usize) -> u64) -> Vec<usize> {
    let mut ids: Vec<usize> = (0..count).collect();
    ids.sort_by_cached_key(|&id| std::cmp::Reverse(uses(id)));
    ids.truncate(MOST_ARRAYS);
    ids.sort_unstable();
    ids
}

pub fn note_on_left_out(shown: usize, all: usize) -> Option<String> {
    (shown < all).then(|| format!("Only the {shown} busiest of {all} arrays are shown."))
}

/// Lets the eye compare an input with its output.
pub fn make_comparable(arrays: &mut [ArrayView]) {
    share_scales(arrays);
    // Matrices of one shape are drawn at one size.
    let shape = |array: &ArrayView| Vec::from_iter(array.axes.iter().map(|axis| axis.cells));
    for at in 0..arrays.len() {
        let alike = (arrays.iter()).filter(|it| it.is_matrix() && shape(it) == shape(&arrays[at]));
        arrays[at].weight = alike.map(|it| it.weight).fold(arrays[at].weight, f64::max);
    }
}

/// Gives one scale to arrays that hold the same kind of values.
fn share_scales(arrays: &mut [ArrayView]) {
    let mut widest_first: Vec<usize> = (0..arrays.len()).collect();
    let span = |id: usize| arrays[id].sample.range.span();
    widest_first.sort_by(|&a, &b| span(b).total_cmp(&span(a)));
    // An array is compared with the widest of a group only, or small steps would join them all.
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for id in widest_first {
        let suits = |group: &&mut Vec<usize>| arrays[id].sample.is_like(&arrays[group[0]].sample);
        match groups.iter_mut().find(suits) {
            Some(group) => group.push(id),
            None => groups.push(vec![id]),
        }
    }
    for group in groups {
        let scale = Sample::scale_for(group.iter().map(|&id| &arrays[id].sample));
        group.iter().for_each(|&id| arrays[id].scale = scale);
    }
}

/// The colours outside the scales that these arrays have.
pub fn legend<'a>(
    arrays: impl IntoIterator<Item = &'a ArrayView> + Clone,
) -> Vec<(Color, &'static str)> {
    let any = |has: fn(&ArrayView) -> bool| arrays.clone().into_iter().any(has);
    let unwritten = any(|it| it.starts_unwritten).then_some((UNWRITTEN, "unwritten"));
    let not_finite = any(|it| it.sample.range.has_not_finite).then_some((NOT_FINITE, "nan or inf"));
    unwritten.into_iter().chain(not_finite).collect()
}
