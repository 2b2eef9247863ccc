//! How does a block's run fit in one picture? Time runs to the right: matrices are a strip of
//! moments, and each vector, the thread mask and the program counters are a heatmap over time.

use tgc_diagnostics::with_commas;
use tgc_simulator::{Film, Frame};

use super::array::{self, ArrayView};
use super::canvas::{BODY, Canvas, HEADING, Rect, SMALL, rect, share};
use super::memory::{Memory, Part};
use super::palette::{ALERT, Color, INK, MUTED, PAPER, READ, WASH, WRITE};
use super::strip::{self, Strip};
use super::{WIDTH, across, captions, encode, left_of, moments, plot, right_of, scale, threads};
use crate::Show;

const HEADER: usize = 44;
/// Above each heatmap: its name, and the ticks for barriers.
const HEADING_HEIGHT: usize = 40;
const LEGEND_HEIGHT: usize = 28;
const AXIS_HEIGHT: usize = 26;
const LINE_HEIGHT: usize = 20;
const MOST_FINDINGS: usize = 5;

/// All steps of the block in one picture.
pub fn png(show: &Show) -> Vec<u8> {
    let film = show.film;
    let mut memory = Memory::new(show);
    let footer = footer(show, &memory);
    let stills = stills(film, &memory);
    let strip_top = HEADER + if stills.is_empty() { 0 } else { LEGEND_HEIGHT };
    let strip = Strip::new(plot(strip_top, 0), &matrices(&memory), stills.len());

    let mut bottom = strip.bottom;
    let mut next_plot = |rows: usize, tallest: usize| {
        let height = height(rows, tallest);
        bottom += HEADING_HEIGHT + height;
        plot(bottom - height, height)
    };
    let vectors = (memory.arrays.iter().enumerate()).filter(|(_, array)| !array.is_matrix());
    // The fewer the arrays that change, the more room each has.
    let weight: f64 = memory.arrays.iter().map(|it| it.weight).sum();
    let tallest = |array: &ArrayView| ((384.0 / weight).clamp(96.0, 256.0) * array.weight) as usize;
    let vectors: Vec<(usize, Rect)> = vectors
        .map(|(at, array)| (at, next_plot(array.cells.len(), tallest(array).max(48))))
        .collect();
    let tallest = if stills.is_empty() { 128 } else { 64 };
    let [mask, counters] = [(); 2].map(|()| next_plot(film.threads(), tallest));
    let mut canvas = Canvas::new(WIDTH, bottom + AXIS_HEIGHT + footer.len() * LINE_HEIGHT + 8);

    let top = across(8, 28);
    let steps = format!(
        "{} steps; {}",
        with_commas(film.steps),
        captions::pace(show)
    );
    let end = canvas.text_right(top, BODY, MUTED, &steps);
    captions::title(&mut canvas, top.left(end - top.x - 16), show);
    if !stills.is_empty() {
        let mut legend = vec![(READ, "read"), (WRITE, "written")];
        legend.extend(array::legend(matrices(&memory)));
        captions::legend(&mut canvas, plot(HEADER, 22), &legend);
    }
    for (index, frame) in film.frames.iter().enumerate() {
        memory.advance(index);
        if let Some(column) = stills.iter().position(|&still| still == index) {
            let [title, line] = caption(show, frame);
            strip.draw_moment(&mut canvas, column, [&title, &line], &matrices(&memory));
        }
        for &(at, area) in &vectors {
            let (array, column) = (&memory.arrays[at], area.column(index, film.frames.len()));
            paint(&mut canvas, column, array.cells.len(), |cell| {
                array.color(cell)
            });
        }
    }
    draw_threads(&mut canvas, mask, counters, show);
    for area in vectors
        .iter()
        .map(|&(_, area)| area)
        .chain([mask, counters])
    {
        draw_events(&mut canvas, area, film);
    }
    for &(at, area) in &vectors {
        label_vector(&mut canvas, area, &memory.arrays[at]);
        ring_faults(
            &mut canvas,
            area,
            film,
            &memory.arrays[at],
            &memory.parts[at],
        );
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

fn matrices<'a>(memory: &'a Memory) -> Vec<&'a ArrayView> {
    memory.arrays.iter().filter(|it| it.is_matrix()).collect()
}

/// The frames of the strip: the first, the last, and some that write a matrix, or else some that read one.
fn stills(film: &Film, memory: &Memory) -> Vec<usize> {
    if matrices(memory).is_empty() {
        return Vec::new();
    }
    let is_matrix = |id: u16| film.arrays[usize::from(id)].shape.len() > 1;
    let frames_that = |happens: &dyn Fn(&Frame) -> bool| -> Vec<usize> {
        let is_kept = |&index: &usize| index == 0 || happens(&film.frames[index]);
        (0..film.frames.len()).filter(is_kept).collect()
    };
    let mut frames = frames_that(&|frame| frame.changes.iter().any(|it| is_matrix(it.array)));
    if frames.len() == 1 {
        frames = frames_that(&|frame| frame.accesses.iter().any(|it| is_matrix(it.array)));
    }
    frames.extend(film.frames.len().checked_sub(1));
    frames.sort_unstable();
    frames.dedup();
    super::evenly(&frames, strip::MOST_MOMENTS)
}

fn caption(show: &Show, frame: &Frame) -> [String; 2] {
    if frame.step == 0 {
        return ["at the start".to_owned(), String::new()];
    }
    if frame.step == show.film.steps && frame.accesses.is_empty() {
        return ["at the end".to_owned(), String::new()];
    }
    let line = captions::source_line(show, frame.address);
    let line = line.map_or("", |(_, text)| text);
    [format!("step {}", with_commas(frame.step)), line.to_owned()]
}

/// Rows of equal height if they fit in `tallest` pixels.
fn height(rows: usize, tallest: usize) -> usize {
    match tallest / rows.max(1) {
        0 => tallest,
        each => rows.max(1) * each.min(20),
    }
}

fn footer(show: &Show, memory: &Memory) -> Vec<(Color, String)> {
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
        captions::wrap(&[memory.notes(), show.film.notes.clone()].concat())
            .into_iter()
            .map(|note| (MUTED, note)),
    );
    lines
}

fn heading_of(area: Rect) -> Rect {
    rect(area.x, area.y - HEADING_HEIGHT + 8, area.width, 22)
}

fn label_vector(canvas: &mut Canvas, area: Rect, array: &ArrayView) {
    let mut heading = heading_of(area);
    heading.width = array.scale.draw(canvas, heading) - heading.x - 16;
    heading.width = captions::legend(canvas, heading, &array::legend([array])) - heading.x;
    array.heading(canvas, heading);
    label_rows(canvas, area, array.cells.len(), |cell| {
        format!("[{}]", array.index(cell))
    });
}

fn ring_faults(canvas: &mut Canvas, area: Rect, film: &Film, array: &ArrayView, part: &Part) {
    for moment in moments(film) {
        let cell = moment.cell.and_then(|(id, cell)| part.cell(id, cell));
        if let Some((frame, cell)) = moment.frame.zip(cell) {
            let column = area.column(frame, film.frames.len());
            let ring = column.row(cell, array.cells.len()).outset(4);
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
