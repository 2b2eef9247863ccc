//! How is a shuffle drawn? As a line to each lane of one warp, from the lane that it reads.

use tgc_assembler::limits::WARP_SIZE;
use tgc_simulator::Frame;

use super::canvas::{Canvas, Rect, SMALL, rect};
use super::palette::{Color, INK, MUTED, READ, RULE};
use super::{left_of, right_of};

pub const HEIGHT: usize = 84;
const NUMBERS_HEIGHT: usize = 17;

const WARP: usize = WARP_SIZE as usize;

/// Shows the first warp that shuffles in this frame, across the whole area.
pub fn draw(canvas: &mut Canvas, area: Rect, frame: &Frame) {
    canvas.text_right(left_of(area), SMALL, INK, "shuffle");
    let Some(warp) = frame
        .exchanges
        .iter()
        .map(|it| usize::from(it.to) / WARP)
        .min()
    else {
        return;
    };
    canvas.text(right_of(area), SMALL, MUTED, &format!("warp {warp}"));
    let lanes = frame.statuses.len().min(WARP);
    let from = area.top(NUMBERS_HEIGHT);
    let to = Rect {
        y: area.bottom() - NUMBERS_HEIGHT,
        ..from
    };
    for (row, word) in [(from, "from"), (to, "to")] {
        canvas.text_right(left_of(row), SMALL, MUTED, word);
        for lane in 0..lanes {
            canvas.text_centered(row.column(lane, lanes), SMALL, MUTED, &lane.to_string());
        }
    }
    let centre = |thread: u16| {
        let column = area.column(usize::from(thread) % WARP, lanes);
        column.x + column.width / 2
    };
    for exchange in frame
        .exchanges
        .iter()
        .filter(|it| usize::from(it.to) / WARP == warp)
    {
        let color = if exchange.from == exchange.to {
            RULE
        } else {
            READ
        };
        let (start, end) = (
            (centre(exchange.from), from.bottom()),
            (centre(exchange.to), to.y - 3),
        );
        line(canvas, start, end, color);
        canvas.fill(rect(end.0 - 2, end.1 - 2, 5, 5), color);
    }
}

/// Downwards, as a run of pixels in each row.
fn line(
    canvas: &mut Canvas,
    (x, top): (usize, usize),
    (end, bottom): (usize, usize),
    color: Color,
) {
    let rows = bottom - top;
    let across = |row: usize| (x * (rows - row) + end * row) / rows;
    for row in 0..rows {
        let (a, b) = (across(row), across(row + 1));
        canvas.fill(rect(a.min(b), top + row, a.abs_diff(b).max(1), 1), color);
    }
}
