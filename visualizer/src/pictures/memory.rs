//! How is an array drawn at one moment? As bars or a heatmap, with the step's accesses marked.
//!
//! An array keeps one scale for the whole film, so that a value always looks the same.

use std::cmp::Reverse;

use tgc_assembler::Number;
use tgc_diagnostics::{Usage, naming};
use tgc_simulator::{Film, FilmArray, Frame};

use super::canvas::{BODY, Canvas, HEADING, Rect, SMALL, rect};
use super::palette::{self, BAR, Color, INK, MUTED, NOT_FINITE, PAPER, READ, RULE, WRITE};
use super::scale::{self, Scale};
use crate::Style;

const MOST_ARRAYS: usize = 8;

/// One array, as the frames played so far have left it.
pub struct ArrayView<'a> {
    /// An index into the film's arrays.
    pub id: u16,
    pub array: &'a FilmArray,
    pub scale: Scale,
    cells: Vec<u64>,
    /// The colour of each cell that the current step read or wrote.
    marks: Vec<Option<Color>>,
}

/// The arrays that the block uses most, in their own order.
pub fn busiest(film: &Film) -> Vec<ArrayView<'_>> {
    let mut arrays: Vec<(u16, &FilmArray)> = (0..=u16::MAX).zip(&film.arrays).collect();
    arrays.sort_by_cached_key(|(_, array)| {
        Reverse(
            array
                .histories
                .iter()
                .map(|cell| cell.reads + cell.writes)
                .sum::<u64>(),
        )
    });
    arrays.truncate(MOST_ARRAYS);
    arrays.sort_by_key(|&(id, _)| id);
    arrays
        .into_iter()
        .map(|(id, array)| ArrayView::new(film, id, array))
        .collect()
}

impl<'a> ArrayView<'a> {
    fn new(film: &Film, id: u16, array: &'a FilmArray) -> Self {
        let changes = film.frames.iter().flat_map(|frame| &frame.changes);
        let later = changes
            .filter(|change| change.array == id)
            .map(|change| change.bits);
        let bits = array.initial.iter().copied().chain(later);
        let scale = Scale::of(bits.map(|bits| scale::number(array.dtype, bits).as_f64()));
        let cells = array.initial.clone();
        Self {
            id,
            array,
            scale,
            marks: vec![None; cells.len()],
            cells,
        }
    }

    pub fn advance(&mut self, frame: &Frame) {
        for change in frame
            .changes
            .iter()
            .filter(|change| change.array == self.id)
        {
            self.cells[change.cell as usize] = change.bits;
        }
        self.marks.fill(None);
        for access in frame
            .accesses
            .iter()
            .filter(|access| access.array == self.id)
        {
            let mark = &mut self.marks[access.cell as usize];
            *mark = if access.usage == Usage::Read {
                mark.or(Some(READ))
            } else {
                Some(WRITE)
            };
        }
    }

    pub fn value(&self, cell: usize) -> Number {
        scale::number(self.array.dtype, self.cells[cell])
    }

    pub fn is_matrix(&self) -> bool {
        self.array.shape.len() > 1
    }

    pub fn index(&self, cell: usize) -> String {
        naming::list(&self.array.index(cell as u32))
    }

    /// Writes the name and the type, and the colour scale if it is wanted.
    pub fn heading(&self, canvas: &mut Canvas, mut area: Rect, with_scale: bool) {
        if with_scale {
            area.width = self.scale.draw(canvas, area).saturating_sub(area.x + 8);
        }
        let array = self.array;
        let end = canvas.text(area, HEADING, INK, &array.name) + 8;
        let cut = if array.is_cut() { "part of " } else { "" };
        let shape = naming::list(&array.full_shape);
        let kind = format!("{cut}{} {}[{shape}]", array.space.name(), array.dtype);
        let rest = rect(
            end,
            area.y + 1,
            area.right().saturating_sub(end),
            area.height,
        );
        canvas.text(rest, SMALL, MUTED, &kind);
    }

    /// Draws the panel, and returns where each cell is.
    pub fn draw(&self, canvas: &mut Canvas, panel: Rect, style: Option<Style>) -> Vec<Rect> {
        let usual = if self.is_matrix() {
            Style::Heatmap
        } else {
            Style::Bars
        };
        let style = style.unwrap_or(usual);
        self.heading(canvas, panel.top(22), style == Style::Heatmap);
        let area = rect(
            panel.x,
            panel.y + 26,
            panel.width,
            panel.height.saturating_sub(46),
        );
        if self.cells.is_empty() {
            return Vec::new();
        }
        match style {
            Style::Bars => self.draw_bars(canvas, area),
            Style::Heatmap => self.draw_heatmap(canvas, area),
        }
    }

    fn draw_bars(&self, canvas: &mut Canvas, mut area: Rect) -> Vec<Rect> {
        const WIDEST: usize = 96;
        let count = self.cells.len();
        area.width = area.width.min(count * WIDEST);
        scale::label_columns(canvas, area, count, |cell| self.index(cell));
        let scale = Scale::of([self.scale.low, self.scale.high, 0.0]);
        // Room above the tallest bar for its number.
        let reach = area.height.saturating_sub(18) as f64;
        let level = |value| area.bottom() - (scale.position(value) * reach).round() as usize;
        canvas.fill(rect(area.x, level(0.0), area.width, 1), RULE);
        if area.width / count < SMALL.width(&scale::write(Number::Float64(scale.high))) + 2 {
            canvas.text_right(
                rect(area.x, area.y - 25, area.width, 22),
                SMALL,
                MUTED,
                &self.scale.words(),
            );
        }

        let columns: Vec<Rect> = (0..count).map(|cell| area.column(cell, count)).collect();
        for cell in self.marked_last() {
            let (value, column) = (self.value(cell).as_f64(), columns[cell].spaced());
            let (ends, plain) = match value.is_finite() {
                true => ([level(value), level(0.0)], BAR),
                false => ([level(scale.high), area.bottom()], NOT_FINITE),
            };
            // Even a bar for zero must be able to show a mark.
            let bottom = ends[0].max(ends[1]);
            let top = ends[0].min(ends[1]).min(bottom - 3);
            let bar = rect(column.x, top, column.width, bottom - top);
            canvas.fill(bar, plain);
            if let Some(mark) = self.marks[cell] {
                // Only the tip, or the whole picture would flash.
                canvas.fill(bar.top(bar.height.min(24)), mark);
            }
            if column.width >= 9 {
                let above = rect(column.x, top - 17, column.width, 16);
                canvas.text_centered(above, SMALL, INK, &scale::write(self.value(cell)));
            }
        }
        columns
    }

    fn draw_heatmap(&self, canvas: &mut Canvas, area: Rect) -> Vec<Rect> {
        let count = self.cells.len();
        let columns = match self.array.shape[..] {
            [_, .., columns] => columns as usize,
            // A long vector wraps, as text does.
            _ => count
                .min(((count * area.width / area.height.max(1)).isqrt() + 1).next_power_of_two()),
        };
        let rows = count.div_ceil(columns);
        let fit = |length: usize, cells: usize, most: usize| match length / cells {
            0 => length,
            size => size.min(most) * cells,
        };
        let height = fit(area.height, rows, 64);
        let width = fit(area.width, columns, (3 * height / rows).clamp(8, 96));
        let grid = Rect {
            width,
            height,
            ..area
        };
        let first = self.array.origin.last().copied().unwrap_or(0);
        scale::label_columns(canvas, grid, columns, |column| {
            (first + column as u64).to_string()
        });

        let place = |cell: usize| {
            grid.row(cell / columns, rows)
                .column(cell % columns, columns)
        };
        let places: Vec<Rect> = (0..count).map(place).collect();
        for cell in self.marked_last() {
            let place = places[cell].spaced();
            // A ring would cut through the number, so a cell with room for one turns white.
            let has_number = place.width >= 32 && place.height >= 14;
            let color = match self.marks[cell] {
                Some(_) if has_number => PAPER,
                _ => self.scale.color(self.value(cell).as_f64()),
            };
            canvas.fill(place, color);
            if let Some(mark) = self.marks[cell] {
                // The blue of a read is also in the scale, so it takes a broad white ring to show.
                let side = place.width.min(place.height);
                let thickness = (side / 8).clamp(1, 4);
                canvas.outline(place, 2 * thickness, PAPER);
                canvas.outline(place, thickness, mark);
            }
            write_value(canvas, place, color, self.value(cell));
        }
        places
    }

    /// Where cells share a pixel, an access must not be painted over.
    fn marked_last(&self) -> impl Iterator<Item = usize> {
        [None, Some(READ), Some(WRITE)]
            .into_iter()
            .flat_map(move |mark| {
                (0..self.marks.len()).filter(move |&cell| self.marks[cell] == mark)
            })
    }
}

/// Writes a number in a cell, if it fits.
pub fn write_value(canvas: &mut Canvas, cell: Rect, background: Color, value: Number) {
    if cell.width >= 9 && cell.height >= 14 {
        let font = if cell.width >= 60 && cell.height >= 28 {
            BODY
        } else {
            SMALL
        };
        let text = scale::write(value);
        let font = if font.width(&text) + 8 <= cell.width {
            font
        } else {
            SMALL
        };
        canvas.text_centered(cell, font, palette::ink_on(background), &text);
    }
}
