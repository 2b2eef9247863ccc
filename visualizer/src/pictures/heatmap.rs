//! How is an array drawn as a heatmap? A matrix keeps its rows and has square cells, the planes of
//! further dimensions stand apart, and a vector wraps as text does.

use super::array::{self, ArrayView};
use super::canvas::{Canvas, Rect, SMALL, rect};
use super::palette::{self, ALERT, Color, MUTED, PAPER, READ, WRITE};
use super::scale;

const LARGEST_CELL: f64 = 64.0;
/// Cells have gaps between them if they are this large and this few. More would look like a net.
const SPACED_CELL: usize = 12;
const MOST_SPACED_CELLS: usize = 512;
const PLANE_GAP: usize = 12;
const PLANE_NAME_HEIGHT: usize = 18;
/// With more planes, names and wide gaps would leave no room for the cells.
const MOST_NAMED_PLANES: usize = 32;

/// Where the cells lie, from the top left corner.
#[derive(Clone, Copy)]
pub struct Heatmap {
    planes: usize,
    rows: usize,
    columns: usize,
    /// How many planes stand side by side.
    abreast: usize,
    /// The size of one plane.
    plane: (usize, usize),
    gap: usize,
    name_height: usize,
    has_numbers: bool,
    /// Whether unmarked cells fade beside marked ones. In an animation, that would flash.
    pub fades: bool,
}

impl Heatmap {
    /// The one with the largest cells that fits.
    pub fn within(array: &ArrayView, width: usize, height: usize) -> Heatmap {
        let count = array.cells.len();
        let (rows, columns) = match array.axes[..] {
            [.., rows, columns] => (rows.cells, columns.cells),
            _ => {
                let square = (count * width / height.max(1)).isqrt();
                let columns = count.min(square.next_power_of_two());
                (count.div_ceil(columns), columns)
            }
        };
        let planes = count.div_ceil(rows * columns);
        let (gap, name_height) = match array.axes.len() {
            ..=2 => (0, 0),
            _ if planes <= MOST_NAMED_PLANES => (PLANE_GAP, PLANE_NAME_HEIGHT),
            _ => (2, 0),
        };
        let room = |abreast: usize| {
            let each = |length: usize, count: usize| ((length + gap) / count).saturating_sub(gap);
            let down = each(height, planes.div_ceil(abreast)).saturating_sub(name_height);
            (each(width, abreast), down)
        };
        let side = |abreast: usize| {
            let (across, down) = room(abreast);
            (across as f64 / columns as f64).min(down as f64 / rows as f64)
        };
        // Large cells would show it if some had a pixel more.
        let side = |abreast: usize| match side(abreast).min(LARGEST_CELL) {
            large if large >= 6.0 => large.floor(),
            small => small,
        };
        let holes = |abreast: usize| planes.next_multiple_of(abreast) - planes;
        let abreast = (1..=planes.min(width / 3))
            .max_by(|&a, &b| side(a).total_cmp(&side(b)).then(holes(b).cmp(&holes(a))))
            .unwrap_or(1);
        let ((across, down), side) = (room(abreast), side(abreast));
        // The short side of a very oblong matrix is stretched, or it would be a hair.
        let length = |cells: usize, room: usize| {
            let square = (side * cells as f64) as usize;
            square.max(room.min(48).min(8 * cells)).max(1)
        };
        let mut plane = (length(columns, across), length(rows, down));
        let number = array.sample.widest_number + 6;
        let has_numbers = side >= 16.0 && number <= (across / columns).min(2 * side as usize + 4);
        if has_numbers {
            plane.0 = plane.0.max(number * columns);
        }
        Heatmap {
            planes,
            rows,
            columns,
            abreast,
            plane,
            gap,
            name_height,
            has_numbers,
            fades: false,
        }
    }

    pub fn size(&self) -> (usize, usize) {
        let down = self.planes.div_ceil(self.abreast);
        (
            self.abreast * (self.plane.0 + self.gap) - self.gap,
            down * (self.name_height + self.plane.1 + self.gap) - self.gap,
        )
    }

    fn plane(&self, corner: Rect, plane: usize) -> Rect {
        let (width, height) = self.plane;
        let x = plane % self.abreast * (width + self.gap);
        let y = plane / self.abreast * (self.name_height + height + self.gap) + self.name_height;
        rect(corner.x + x, corner.y + y, width, height)
    }

    fn cell(&self, corner: Rect, cell: usize) -> Rect {
        let (row, column) = (cell / self.columns, cell % self.columns);
        self.plane(corner, row / self.rows)
            .row(row % self.rows, self.rows)
            .column(column, self.columns)
    }

    /// Draws from the corner of `area`, with the columns' indices below.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, array: &ArrayView) {
        let side = (self.plane.0 / self.columns).min(self.plane.1 / self.rows);
        let is_spaced = side >= SPACED_CELL && self.rows * self.columns <= MOST_SPACED_CELLS;
        let in_focus = [&array.warp_marks, &array.marks].into_iter();
        let in_focus = in_focus
            .filter(|_| self.fades)
            .find(|marks| marks.iter().any(Option::is_some));
        for (cell, value) in array.cells.iter().enumerate() {
            let color = match in_focus {
                Some(marks) if marks[cell].is_none() => palette::faded(array.color(cell)),
                _ => array.color(cell),
            };
            let place = self.cell(area, cell);
            let place = if is_spaced { place.spaced() } else { place };
            canvas.fill(place, color);
            if let Some(value) = value.filter(|_| self.has_numbers) {
                let text = array.sample.range.write(value);
                canvas.text_centered(place, SMALL, palette::ink_on(color), &text);
            }
        }
        self.outline(canvas, area, &array.marks);
        self.outline(canvas, area, &array.warp_marks);
        for &cell in &array.faults {
            let ring = self.cell(area, cell).outset(4);
            canvas.outline(ring, 5, PAPER);
            canvas.outline(ring.inset(1), 3, ALERT);
        }
        self.label_planes(canvas, area, array);
    }

    /// Draws a border around each region of cells that have the same mark.
    fn outline(&self, canvas: &mut Canvas, area: Rect, marks: &[Option<Color>]) {
        for color in [READ, WRITE] {
            let has = |cell: usize| marks.get(cell) == Some(&Some(color));
            let mut edges = Vec::new();
            for cell in (0..marks.len()).filter(|&cell| has(cell)) {
                let (row, column) = (cell / self.columns % self.rows, cell % self.columns);
                let it = self.cell(area, cell);
                if column == 0 || !has(cell - 1) {
                    edges.push(it.left(0));
                }
                if column + 1 == self.columns || !has(cell + 1) {
                    edges.push(rect(it.right(), it.y, 0, it.height));
                }
                if row == 0 || !has(cell - self.columns) {
                    edges.push(it.top(0));
                }
                if row + 1 == self.rows || !has(cell + self.columns) {
                    edges.push(rect(it.x, it.bottom(), it.width, 0));
                }
            }
            // The blue of a read is also in the scale, so it takes white beside it to show.
            let is_bold = !self.fades && self.plane.1 / self.rows >= 6;
            let reach = 1 + usize::from(is_bold);
            for (reach, color) in [(reach + usize::from(!self.fades), PAPER), (reach, color)] {
                for edge in &edges {
                    canvas.fill(edge.outset(reach), color);
                }
            }
        }
    }

    fn label_planes(&self, canvas: &mut Canvas, area: Rect, array: &ArrayView) {
        let (&columns, _) = array.axes.split_last().expect("an array has an axis");
        if self.name_height > 0 {
            for plane in 0..self.planes {
                let index = array::index_along(&array.axes[..array.axes.len() - 2], plane);
                let place = self.plane(area, plane);
                let above = rect(place.x, place.y - self.name_height, place.width, 16);
                canvas.text_centered(above, SMALL, MUTED, &format!("[{index}]"));
            }
        }
        if self.planes <= MOST_NAMED_PLANES {
            let last_row = (self.planes - 1) / self.abreast * self.abreast;
            for plane in last_row..self.planes {
                let mut place = self.plane(area, plane);
                place.height += 2;
                scale::label_columns(canvas, place, self.columns, |column| {
                    columns.index(column).to_string()
                });
            }
        }
    }

    /// Writes the rows' indices to the left of `area`, in [`row_label_width`] pixels.
    pub fn label_rows(&self, canvas: &mut Canvas, area: Rect, array: &ArrayView) {
        if self.planes > MOST_NAMED_PLANES {
            return;
        }
        let width = row_label_width(array);
        for plane in (0..self.planes).step_by(self.abreast) {
            let plane = self.plane(area, plane);
            for row in scale::ticks(self.rows, plane.height, 18) {
                let index = match array.axes[..] {
                    [.., rows, _] => rows.index(row).to_string(),
                    _ => array.index(row * self.columns),
                };
                let place = plane.row(row, self.rows);
                let beside = rect(
                    place.x.saturating_sub(width),
                    place.y,
                    width - 6,
                    place.height,
                );
                canvas.text_right(beside, SMALL, MUTED, &index);
            }
        }
    }
}

pub fn row_label_width(array: &ArrayView) -> usize {
    let rows = array.axes[array.axes.len().saturating_sub(2)];
    SMALL.width(&rows.index(rows.cells - 1).to_string()) + 6
}
