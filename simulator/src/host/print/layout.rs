//! Where the brackets, line breaks and dots go when NumPy prints an array.
//!
//! A first walk collects the elements that are shown, which become cells of one width. A second
//! walk, in the same order, lays the cells out.

use super::cells::cells;
use crate::array::ArrayView;

const LINE_WIDTH: usize = 75;
/// An array with more elements shows only the edges of each dimension.
const MOST_ELEMENTS: usize = 1000;
const EDGE: usize = 3;

pub(crate) fn array(view: &ArrayView<'_>) -> String {
    if view.size() == 0 {
        return "[]".to_owned();
    }
    let summarised = view.size() > MOST_ELEMENTS;
    let mut axes = Vec::new();
    let mut indices = vec![0];
    for size in view.shape.iter().map(|&size| size as usize) {
        let axis = shown(size, summarised);
        let within = |outer: &usize| {
            let start = outer * size;
            axis.iter().flatten().map(move |inner| start + inner)
        };
        indices = indices.iter().flat_map(within).collect();
        axes.push(axis);
    }
    let numbers: Vec<_> = indices.iter().map(|&index| view.number(index)).collect();
    let mut layout = Layout {
        cells: cells(view.element, &numbers).into_iter(),
        text: String::new(),
    };
    layout.brackets(&axes, 1);
    layout.text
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
