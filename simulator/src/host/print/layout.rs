//! Where the brackets, line breaks and dots go when NumPy prints an array.
//!
//! A first walk collects the elements that are shown, which become cells of one width. A second
//! walk, in the same order, lays the cells out.

use tgc_assembler::{Placement, Scalar};

use super::cells::cells;

const LINE_WIDTH: usize = 75;
/// An array with more elements shows only the edges of each dimension.
const MOST_ELEMENTS: usize = 1000;
const EDGE: usize = 3;

/// An array of the source, placed within `words`.
pub(crate) struct Elements<'a> {
    pub placement: Placement,
    pub words: &'a [u32],
}

impl Elements<'_> {
    /// Element number `flat`, counted row by row.
    pub fn get(&self, flat: usize) -> Option<Scalar> {
        let start = usize::try_from(self.placement.address_at(flat as u64)).ok()?;
        let word = |index| self.words.get(start + index as usize).copied();
        Scalar::from_memory(self.placement.dtype, word)
    }
}

/// An array of numbers, or the fields of an array of records. `None` if an element is missing.
pub(crate) fn array(fields: &[Elements<'_>]) -> Option<String> {
    let first = &fields[0].placement;
    let dimensions = first
        .field
        .map_or(first.shape.len(), |it| it.dimensions.into());
    let shape = &first.shape[..dimensions];
    if shape.contains(&0) {
        return Some("[]".to_owned());
    }
    let (axes, indices) = shown_elements(shape);
    let columns = fields
        .iter()
        .map(|field| column(field, dimensions, &indices));
    let mut columns = columns.collect::<Option<Vec<_>>>()?;
    if first.field.is_some() {
        let comma = if columns.len() == 1 { "," } else { "" };
        let record = |row: usize| {
            let items: Vec<&str> = columns.iter().map(|column| &*column[row]).collect();
            format!("({}{comma})", items.join(", "))
        };
        columns = vec![(0..indices.len()).map(record).collect()];
    }
    let mut layout = Layout {
        cells: columns.swap_remove(0).into_iter(),
        text: String::new(),
    };
    layout.brackets(&axes, 1);
    Some(layout.text)
}

/// The cells of one field. Any dimensions after the first few make a list within each cell.
fn column(field: &Elements<'_>, dimensions: usize, indices: &[usize]) -> Option<Vec<String>> {
    let shape = field
        .placement
        .shape
        .get(dimensions..)
        .filter(|it| !it.contains(&0))?;
    let ((axes, inner), size) = (shown_elements(shape), size(shape));
    let flat = indices.iter().flat_map(|outer| {
        inner
            .iter()
            .map(move |it| outer.wrapping_mul(size).wrapping_add(*it))
    });
    let numbers: Vec<Scalar> = flat.map(|index| field.get(index)).collect::<Option<_>>()?;
    let mut cells = cells(field.placement.dtype, &numbers).into_iter();
    Some(indices.iter().map(|_| list(&axes, &mut cells)).collect())
}

fn list(axes: &[Axis], cells: &mut impl Iterator<Item = String>) -> String {
    let Some((axis, inner)) = axes.split_first() else {
        return cells.next().unwrap_or_default();
    };
    let item = |index: &Option<usize>| index.map_or("...".to_owned(), |_| list(inner, cells));
    format!("[{}]", axis.iter().map(item).collect::<Vec<_>>().join(", "))
}

fn size(shape: &[u32]) -> usize {
    shape
        .iter()
        .fold(1, |size, &it| size.saturating_mul(it as usize))
}

/// What appears along each dimension, and the flat index of each element that does.
fn shown_elements(shape: &[u32]) -> (Vec<Axis>, Vec<usize>) {
    let summarised = size(shape) > MOST_ELEMENTS;
    let mut axes = Vec::new();
    let mut indices = vec![0];
    for size in shape.iter().map(|&size| size as usize) {
        let axis = shown(size, summarised);
        let within = |outer: &usize| {
            let start = outer * size;
            axis.iter().flatten().map(move |inner| start + inner)
        };
        indices = indices.iter().flat_map(within).collect();
        axes.push(axis);
    }
    (axes, indices)
}

/// The indices that appear along one dimension. `None` stands for the dots.
type Axis = Vec<Option<usize>>;

fn shown(size: usize, summarised: bool) -> Axis {
    if summarised && size > 2 * EDGE {
        let (first, last) = ((0..EDGE).map(Some), (size - EDGE..size).map(Some));
        first.chain([None]).chain(last).collect()
    } else {
        (0..size).map(Some).collect()
    }
}

struct Layout {
    cells: std::vec::IntoIter<String>,
    text: String,
}

impl Layout {
    /// Writes one pair of brackets, which is number `depth` from the outside.
    fn brackets(&mut self, axes: &[Axis], depth: usize) {
        self.text.push('[');
        match axes {
            [] => {}
            [row] => self.row(row, depth),
            [axis, inner @ ..] => {
                for (place, index) in axis.iter().enumerate() {
                    if place > 0 {
                        self.break_line(inner.len(), depth);
                    }
                    match index {
                        Some(_) => self.brackets(inner, depth + 1),
                        None => self.text.push_str("..."),
                    }
                }
            }
        }
        self.text.push(']');
    }

    fn row(&mut self, row: &Axis, depth: usize) {
        let mut column = depth;
        for (place, index) in row.iter().enumerate() {
            let cell = index.and_then(|_| self.cells.next());
            let cell = cell.as_deref().unwrap_or("...");
            // Every line leaves room for all the closing brackets.
            if place > 0 && column + 1 + cell.len() + depth > LINE_WIDTH {
                self.text.truncate(self.text.trim_end().len());
                self.break_line(1, depth);
                column = depth;
            } else if place > 0 {
                self.text.push(' ');
                column += 1;
            }
            self.text.push_str(cell);
            column += cell.len();
        }
    }

    fn break_line(&mut self, breaks: usize, indent: usize) {
        self.text.extend(std::iter::repeat_n('\n', breaks));
        self.text.extend(std::iter::repeat_n(' ', indent));
    }
}
