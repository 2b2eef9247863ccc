//! How does a whole run fit in one picture? As a stack of heatmaps in which time runs to the
//! right: one for each array, one for the thread mask and one for the program counters.

use tgc_diagnostics::with_commas;
use tgc_simulator::{Film, Frame};

use super::canvas::{BODY, Canvas, HEADING, Rect, SMALL, rect, share};
use super::memory::{self, ArrayView};
use super::palette::{ALERT, Color, INK, MUTED, NOT_FINITE, PAPER, WASH};
use super::{WIDTH, across, captions, encode, left_of, moments, plot, right_of, scale, threads};
use crate::Show;

const HEADER: usize = 44;
/// Above each heatmap: its name, and the ticks for barriers.
const HEADING_HEIGHT: usize = 40;
const AXIS_HEIGHT: usize = 26;
const LINE_HEIGHT: usize = 20;
const MOST_FINDINGS: usize = 5;

/// The whole run as heatmaps over time.
pub fn png(show: &Show) -> Vec<u8> {
    let film = show.film;
    let mut arrays = memory::busiest(film);
    let footer = footer(show, arrays.len());

    // The fewer the arrays, the more room each has.
    let tallest = (384 / arrays.len().max(1)).clamp(96, 256);
    let heights = arrays
        .iter()
        .map(|view| height(view.array.initial.len(), tallest));
    let mut bottom = HEADER;
    let plots: Vec<Rect> = (heights.chain([height(film.threads(), 128); 2]))
        .map(|height| {
            bottom += HEADING_HEIGHT + height;
            plot(bottom - height, height)
        })
        .collect();
    let mut canvas = Canvas::new(WIDTH, bottom + AXIS_HEIGHT + footer.len() * LINE_HEIGHT + 8);

    let top = across(8, 28);
    let steps = format!(
        "{} steps; {}",
        with_commas(film.steps),
        captions::pace(show)
    );
    let end = canvas.text_right(top, BODY, MUTED, &steps);
    captions::title(&mut canvas, top.left(end - top.x - 16), show);
    for (array, &area) in arrays.iter_mut().zip(&plots) {
        draw_array(&mut canvas, area, film, array);
    }
    let (mask, counters) = (plots[arrays.len()], plots[arrays.len() + 1]);
    draw_threads(&mut canvas, mask, counters, show);
    for &area in &plots {
        draw_events(&mut canvas, area, film);
    }

    let step = |index: usize| with_commas(film.frames[index].step);
    scale::label_columns(&mut canvas, counters, film.frames.len(), step);
    canvas.text(right_of(plot(bottom + 1, 16)), SMALL, MUTED, "  step");
    for (index, (ink, line)) in footer.iter().enumerate() {
        canvas.text(
            across(bottom + AXIS_HEIGHT + index * LINE_HEIGHT, LINE_HEIGHT),
            SMALL,
            *ink,
            line,
        );
    }
    encode::png(&canvas)
}

/// Rows of equal height if they fit in `tallest` pixels.
fn height(rows: usize, tallest: usize) -> usize {
    match tallest / rows.max(1) {
        0 => tallest,
        each => rows.max(1) * each.min(20),
    }
}

fn footer(show: &Show, arrays_shown: usize) -> Vec<(Color, String)> {
    let findings = &show.film.findings;
    let mut lines = Vec::new();
    for finding in findings.iter().take(MOST_FINDINGS) {
        let ink = if finding.diagnostic.is_error() {
            ALERT
        } else {
            INK
        };
        lines.push((ink, captions::finding(finding)));
        if !finding.moments.is_empty() {
            lines.push((INK, format!("  {}", captions::moments(show, finding))));
        }
    }
    if findings.len() > MOST_FINDINGS {
        lines.push((INK, format!("and {} more", findings.len() - MOST_FINDINGS)));
    }
    lines.extend(
        captions::notes(show, arrays_shown)
            .into_iter()
            .map(|note| (MUTED, note)),
    );
    lines
}

fn heading_of(area: Rect) -> Rect {
    rect(area.x, area.y - HEADING_HEIGHT + 8, area.width, 22)
}

fn draw_array(canvas: &mut Canvas, area: Rect, film: &Film, array: &mut ArrayView) {
    let cells = array.array.initial.len();
    let mut heading = heading_of(area);
    if array.scale.has_not_finite {
        heading.width =
            captions::legend(canvas, heading, &[(NOT_FINITE, "nan or inf")]) - heading.x;
    }
    array.heading(canvas, heading, true);
    label_rows(canvas, area, cells, |cell| {
        format!("[{}]", array.index(cell))
    });
    for (frame, column) in columns(film, area) {
        array.advance(frame);
        paint(canvas, column, cells, |cell| {
            array.scale.color(array.value(cell).as_f64())
        });
    }
    for moment in moments(film) {
        if let (Some(frame), Some((id, cell))) = (moment.frame, moment.cell)
            && id == array.id
        {
            let place = area
                .column(frame, film.frames.len())
                .row(cell as usize, cells);
            let ring = rect(place.x - 4, place.y - 4, place.width + 8, place.height + 8);
            canvas.outline(ring, 4, PAPER);
            canvas.outline(ring.inset(1), 2, ALERT);
        }
    }
}

fn draw_threads(canvas: &mut Canvas, mask: Rect, counters: Rect, show: &Show) {
    let film = show.film;
    let scale = threads::counter_scale(film);
    canvas.text(heading_of(mask), HEADING, INK, "thread mask");
    captions::legend(canvas, heading_of(mask), &threads::legend(show));
    canvas.text(heading_of(counters), HEADING, INK, "program counters");
    scale.draw(canvas, heading_of(counters));
    for area in [mask, counters] {
        canvas.fill(area, WASH);
        label_rows(canvas, area, film.threads(), |thread| {
            format!("thread {thread}")
        });
    }
    for (frame, column) in columns(film, mask) {
        paint(canvas, column, frame.statuses.len(), |thread| {
            threads::status_color(show, frame, thread)
        });
    }
    for (frame, column) in columns(film, counters) {
        paint(canvas, column, frame.counters.len(), |thread| {
            scale.color(frame.counters[thread].into())
        });
    }
}

/// Ticks above a heatmap, where a barrier opened and where a finding happened.
fn draw_events(canvas: &mut Canvas, area: Rect, film: &Film) {
    let ticks = rect(area.x, area.y - 7, area.width, 6);
    let barriers: Vec<Rect> = (columns(film, ticks).filter(|(frame, _)| frame.events.barriers > 0))
        .map(|(_, column)| rect(column.right() - 1, column.y, 1, column.height))
        .collect();
    for &tick in &barriers {
        canvas.fill(tick, INK);
        // Many lines would hide the heatmap.
        if barriers.len() <= 40 {
            canvas.fill(
                Rect {
                    y: area.y,
                    height: area.height,
                    ..tick
                },
                PAPER,
            );
        }
    }
    if !barriers.is_empty() {
        canvas.text(right_of(ticks), SMALL, MUTED, "barriers");
    }
    for frame in moments(film).filter_map(|moment| moment.frame) {
        let column = ticks.column(frame, film.frames.len());
        canvas.fill(column.left(column.width.max(3)), ALERT);
    }
}

fn columns(film: &Film, area: Rect) -> impl Iterator<Item = (&Frame, Rect)> {
    let frames = film.frames.iter().enumerate();
    frames.map(move |(index, frame)| (frame, area.column(index, film.frames.len())))
}

fn paint(canvas: &mut Canvas, column: Rect, rows: usize, color: impl Fn(usize) -> Color) {
    if rows <= column.height {
        return (0..rows).for_each(|row| canvas.fill(column.row(row, rows), color(row)));
    }
    // Rows that share a line of pixels take turns along it, so that none is always hidden.
    for y in 0..column.height {
        let sharing = share(rows, y, column.height);
        for x in column.x..column.right() {
            canvas.fill(
                rect(x, column.y + y, 1, 1),
                color(sharing.start + x % sharing.len()),
            );
        }
    }
}

fn label_rows(canvas: &mut Canvas, area: Rect, rows: usize, label: impl Fn(usize) -> String) {
    for index in scale::ticks(rows, area.height, 20) {
        canvas.text_right(left_of(area.row(index, rows)), SMALL, MUTED, &label(index));
    }
}
