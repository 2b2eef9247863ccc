//! How is an array drawn as bars? As on the page: on one scale for the whole run, unless what is
//! yet to come, such as a sum, would flatten the bars of now.

use super::array::ArrayView;
use super::canvas::{Canvas, Rect, SMALL, rect};
use super::palette::{ALERT, BAR, INK, MUTED, NOT_FINITE, READ, RULE, UNWRITTEN, WRITE};
use super::scale::{self, Scale};

const WIDEST: usize = 96;
/// Above the tallest bar.
const NUMBER_HEIGHT: usize = 18;
const UNWRITTEN_HEIGHT: usize = 16;
/// The scale reaches at most this many times as far as the longest bar.
const HEADROOM: f64 = 1.5;

pub fn width(array: &ArrayView, room: usize) -> usize {
    room.min(array.cells.len() * WIDEST)
}

/// The indices go below `area`.
pub fn draw(canvas: &mut Canvas, area: Rect, array: &ArrayView) {
    let count = array.cells.len();
    let area = area.left(width(array, area.width));
    scale::label_columns(canvas, area, count, |cell| array.index(cell));
    let now = Scale::of(array.cells.iter().flatten().map(|value| value.as_f64()));
    let scale = scale_now(array, now);
    let reach = area.height.saturating_sub(NUMBER_HEIGHT) as f64;
    let level = |value| area.bottom() - (scale.position(value) * reach).round() as usize;
    canvas.fill(rect(area.x, level(0.0), area.width, 1), RULE);

    let text = |value| array.sample.range.write(value);
    let fits = |&value| SMALL.width(&text(value)) + 3 <= area.width / count;
    let has_numbers = array.cells.iter().flatten().all(fits);
    if !has_numbers {
        canvas.text(area.top(16), SMALL, MUTED, &now.words());
    }
    // Where bars share a pixel, an access must not be painted over.
    for mark in [None, Some(READ), Some(WRITE)] {
        for cell in (0..count).filter(|&cell| array.marks[cell] == mark) {
            let column = area.column(cell, count).spaced();
            let (ends, plain) = match array.cells[cell].map(|value| value.as_f64()) {
                None => ([level(0.0) - UNWRITTEN_HEIGHT, level(0.0)], UNWRITTEN),
                Some(value) if value.is_finite() => ([level(value), level(0.0)], BAR),
                Some(_) => ([area.bottom() - reach as usize, area.bottom()], NOT_FINITE),
            };
            // Even a bar for zero must be able to show a mark.
            let bottom = ends[0].max(ends[1]);
            let top = ends[0].min(ends[1]).min(bottom - 3);
            let bar = rect(column.x, top, column.width, bottom - top);
            canvas.fill(bar, plain);
            if let Some(mark) = mark {
                // Only the tip, or the whole picture would flash.
                canvas.fill(bar.top(bar.height.min(24)), mark);
            }
            if array.cells[cell].is_none() {
                canvas.text_centered(bar, SMALL, MUTED, "?");
            }
            if let Some(value) = array.cells[cell].filter(|_| has_numbers) {
                let above = rect(column.x, top - 17, column.width, 16);
                canvas.text_centered(above, SMALL, INK, &text(value));
            }
        }
    }
    for &cell in &array.faults {
        canvas.outline(area.column(cell, count).spaced().outset(3), 2, ALERT);
    }
}

/// `now` is the range of the cells at this moment.
fn scale_now(array: &ArrayView, now: Scale) -> Scale {
    let own = array.sample.range;
    // Colours can tell small values apart on a wide scale. Lengths cannot.
    let is_dwarfed = 4.0 * own.magnitude() < array.scale.magnitude();
    let whole = if is_dwarfed { own } else { array.scale };
    let zoom = match HEADROOM * (now.magnitude() / own.magnitude()) {
        // A lone bar would never seem to grow.
        part if part > 0.0 && part < 1.0 && array.cells.len() > 1 => part,
        _ => 1.0,
    };
    Scale::of([whole.low * zoom, whole.high * zoom, now.low, now.high, 0.0])
}
