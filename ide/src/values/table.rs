//! Tables of values, as aligned text that fits a hover box.
//!
//! ```text
//! thread    0   1   2   3
//! round 1   0   4   8  12
//! round 2  16  20   ·   ·
//! ```

use itertools::Itertools;
use tgc_assembler::Dtype;
use tgc_diagnostics::{count, with_commas};

use super::grid::Shape;
use super::{Cell, Series, Track, name_round};
use crate::markdown::code_block;
use crate::run::RecordedBlock;

const WIDTH: usize = 72;
const GAP: usize = 2;
/// A block of up to this many threads is shown whole.
const MOST_THREADS: usize = 32;
pub(super) const ABSENT: &str = "·";
pub(super) const MORE: &str = "…";

/// A label, and its cells. With no cells, it is a heading.
pub(super) struct Row(pub String, pub Vec<String>);

/// A column for each thread, and a row for each track of each round.
pub(super) fn by_thread(block: &RecordedBlock<'_>, series: &Series) -> String {
    whole_block(block, series).unwrap_or_else(|| first_threads(block, series))
}

/// As [`by_thread`], but only if there is room for every thread.
pub(crate) fn whole_block(block: &RecordedBlock<'_>, series: &Series) -> Option<String> {
    let table = match Shape::of(block.scene.grid.threads) {
        Some(shape) => shape.is_shown_whole().then(|| shape.grids(series)),
        None => (block.threads() <= MOST_THREADS).then(|| in_bands(block, series)),
    }?;
    Some(with_notes(&table, Vec::new()))
}

fn first_threads(block: &RecordedBlock<'_>, series: &Series) -> String {
    let present = |&thread: &usize| series.tracks().any(|it| it.cells[thread].is_some());
    let threads: Vec<usize> = (0..block.threads()).filter(present).collect();
    let shown = &threads[..threads.len().min(MOST_THREADS)];
    let table = match Shape::of(block.scene.grid.threads) {
        Some(shape) => shape.grids(series),
        None => aligned(&cut_to_width(rows(series, shown), threads.len())),
    };
    let mut notes: Vec<String> = ranges(series).collect();
    let present: Vec<u16> = threads.iter().map(|&thread| thread as u16).collect();
    notes.extend(super::name_absent(block, &present));
    with_notes(&table, notes)
}

fn with_notes(table: &str, mut notes: Vec<String>) -> String {
    if table.contains(ABSENT) {
        notes.push(format!("`{ABSENT}` marks a thread that did not get here."));
    }
    [code_block("text", table), notes.join(" ")]
        .join("\n\n")
        .trim_end()
        .to_owned()
}

/// For values on which the threads agree: a column for each round.
pub(super) fn by_round(block: &RecordedBlock<'_>, series: &Series) -> String {
    let tracks = series.rounds[0].tracks.iter();
    let mut rows = vec![Row(series.noun.to_owned(), Vec::new())];
    rows.extend(tracks.map(|track| Row(track.name.clone(), Vec::new())));
    let mut threads = Row("threads".to_owned(), Vec::new());
    for (index, round) in (1..).zip(&series.rounds) {
        if round.number > index {
            rows.iter_mut()
                .chain([&mut threads])
                .for_each(|row| row.1.push(MORE.to_owned()));
        }
        rows[0].1.push(with_commas(round.number));
        for (position, row) in rows[1..].iter_mut().enumerate() {
            row.1
                .push(shown(round.tracks.get(position).and_then(Track::uniform)));
        }
        threads
            .1
            .push(round.tracks[0].present().count().to_string());
    }
    if block.is_host() {
        return code_block("text", &aligned(&rows));
    }
    let all = count(block.threads(), "thread");
    let lead = if series.tracks().all(|track| !track.cells.contains(&None)) {
        format!("The same in all {all}:")
    } else {
        rows.push(threads);
        format!("The same in those of the {all} that got here:")
    };
    format!("{lead}\n\n{}", code_block("text", &aligned(&rows)))
}

/// All the threads, in as many tables as it takes.
fn in_bands(block: &RecordedBlock<'_>, series: &Series) -> String {
    let threads: Vec<usize> = (0..block.threads()).collect();
    let whole = rows(series, &threads);
    let fitting = columns_that_fit(&whole);
    let per_band = if fitting >= threads.len() {
        threads.len()
    } else {
        1 << fitting.ilog2()
    };
    let band = |threads| aligned_to(&rows(series, threads), widest(&whole));
    threads.chunks(per_band).map(band).join("\n\n")
}

fn rows(series: &Series, threads: &[usize]) -> Vec<Row> {
    let headings = threads.iter().map(usize::to_string);
    let mut rows = vec![Row("thread".to_owned(), headings.collect())];
    let names = (series.rounds.iter()).map(|it| name_round(series.noun, it.number));
    let widest_name = names.clone().map(|name| name.len()).max().unwrap_or(0);
    for (index, (round, name)) in (1..).zip(series.rounds.iter().zip(names)) {
        if round.number > index {
            rows.push(Row(MORE.to_owned(), Vec::new()));
        }
        for (position, track) in round.tracks.iter().enumerate() {
            let name = if position == 0 { &name } else { "" };
            let label = match (series.rounds.len(), series.rounds[0].tracks.len()) {
                (1, _) => track.name.clone(),
                (_, 1) => name.to_owned(),
                _ => format!("{name:widest_name$} {}", track.name),
            };
            let cells = threads
                .iter()
                .map(|&thread| shown(track.cells[thread].as_ref()));
            rows.push(Row(label, cells.collect()));
        }
    }
    rows
}

/// For each track, the least and the greatest value in all the rounds that are shown.
fn ranges(series: &Series) -> impl Iterator<Item = String> {
    series.rounds[0].tracks.iter().filter_map(|first| {
        let tracks = series.tracks().filter(|track| track.name == first.name);
        let mut cells: Vec<&Cell> = tracks.flat_map(Track::present).map(|it| it.1).collect();
        cells.retain(|it| matches!(it.0[..], [number] if number.dtype != Dtype::Bool && !number.dtype.is_complex() && !number.as_f64().is_nan()));
        let order = |a: &&&Cell, b: &&&Cell| {
            let (a, b) = (a.0[0], b.0[0]);
            a.as_f64().total_cmp(&b.as_f64()).then(a.integer().cmp(&b.integer()))
        };
        let (least, greatest) = (cells.iter().min_by(order)?, cells.iter().max_by(order)?);
        (least != greatest).then(|| format!("`{}` ranges from {} to {}.", first.name, least.short(), greatest.short()))
    })
}

pub(super) fn shown(cell: Option<&Cell>) -> String {
    cell.map_or_else(|| ABSENT.to_owned(), Cell::short)
}

/// Keeps the first columns, and marks the rows if there are more among the `total`.
pub(super) fn cut_to_width(mut rows: Vec<Row>, total: usize) -> Vec<Row> {
    let fitting = columns_that_fit(&rows);
    let given = rows.iter().map(|row| row.1.len()).max().unwrap_or(0);
    if total > fitting.min(given) {
        for row in rows.iter_mut().filter(|row| !row.1.is_empty()) {
            row.1.truncate((fitting - 1).max(1));
            row.1.push(MORE.to_owned());
        }
    }
    rows
}

/// At least one.
pub(super) fn columns_that_fit(rows: &[Row]) -> usize {
    let (label, cell) = widest(rows);
    (WIDTH.saturating_sub(label) / (cell + GAP)).max(1)
}

/// The widths of the labels and of the cells.
fn widest(rows: &[Row]) -> (usize, usize) {
    let length = |text: &String| text.chars().count();
    let labels = rows.iter().map(|row| length(&row.0));
    let cells = rows.iter().flat_map(|row| &row.1).map(length);
    (labels.max().unwrap_or(0), cells.max().unwrap_or(0))
}

pub(super) fn aligned(rows: &[Row]) -> String {
    aligned_to(rows, widest(rows))
}

fn aligned_to(rows: &[Row], (label_width, cell_width): (usize, usize)) -> String {
    let line = |Row(label, cells): &Row| {
        let padded = cells.iter().map(|cell| {
            let width = GAP + if cell == MORE { 1 } else { cell_width };
            format!("{cell:>width$}")
        });
        format!("{label:label_width$}{}", padded.collect::<String>())
            .trim_end()
            .to_owned()
    };
    rows.iter().map(line).join("\n")
}
