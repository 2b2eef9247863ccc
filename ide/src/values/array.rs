//! The first elements of an array, laid out in its own shape.

use tgc_diagnostics::naming;
use tgc_simulator::Contents;

use super::cell::{Cell, UNWRITTEN};
use super::table::{MORE, Row, aligned, columns_that_fit, cut_to_width};
use crate::markdown::code_block;

const MOST_ROWS: usize = 8;
/// For an array of one dimension, whose lines are harder to take in.
const MOST_LINES: usize = 4;

/// In Markdown.
pub(crate) fn describe_array(contents: &Contents) -> String {
    let size: u64 = contents.shape.iter().map(|&side| u64::from(side)).product();
    if size == 0 {
        return "It has no elements.".to_owned();
    }
    if contents.first.iter().all(Option::is_none) {
        let which = if size == contents.first.len() as u64 {
            "it"
        } else {
            "its first elements"
        };
        return format!("Nothing has been written to {which} yet.");
    }
    let shown = |number: &Option<tgc_assembler::Scalar>| match *number {
        Some(number) => Cell::scalar(number).short(),
        None => UNWRITTEN.to_owned(),
    };
    let cells: Vec<String> = contents.scalars.iter().map(shown).collect();
    let (mut rows, row_length) = match contents.shape.len() {
        2.. => matrix(&contents.shape, &cells),
        _ => wrapped(&cells),
    };
    if ((rows.len() * row_length) as u64) < size {
        rows.push(Row(MORE.to_owned(), Vec::new()));
    }
    let table = code_block("text", &aligned(&rows));
    if table.contains(UNWRITTEN) {
        format!("{table}\n\n`{UNWRITTEN}` marks an element that nothing has written.")
    } else {
        table
    }
}

/// Lines that each start with the index of their first element, and the length of a line.
fn wrapped(cells: &[String]) -> (Vec<Row>, usize) {
    let one_line = [Row(format!("[{}]", cells.len()), cells.to_vec())];
    let length = 1 << columns_that_fit(&one_line).ilog2();
    let lines = cells.chunks(length).take(MOST_LINES).enumerate();
    let rows = lines.map(|(line, cells)| Row(format!("[{}]", line * length), cells.to_vec()));
    (rows.collect(), length)
}

/// A row for each run of the last dimension, and the length of that.
fn matrix(shape: &[u32], cells: &[String]) -> (Vec<Row>, usize) {
    let length = shape[shape.len() - 1] as usize;
    let label = |mut row: usize| {
        let mut indices = vec![0; shape.len() - 1];
        for (index, &size) in indices.iter_mut().zip(shape).rev() {
            (*index, row) = (row % size as usize, row / size as usize);
        }
        naming::list(&indices)
    };
    let runs = cells.chunks(length).take(MOST_ROWS).enumerate();
    // The recording may end in the middle of a row.
    let runs = runs.filter(|(row, cells)| *row == 0 || cells.len() == length);
    let rows = runs.map(|(row, cells)| Row(format!("[{}]", label(row)), cells.to_vec()));
    (cut_to_width(rows.collect(), length), length)
}
