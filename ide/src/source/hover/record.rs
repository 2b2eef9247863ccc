//! What do records hold? One record has a row for each field, and an array of them a table for each.

use std::iter::zip;

use itertools::Itertools;
use tgc_assembler::{Dtype, Placement, Space};
use tgc_compiler::Probe;

use crate::run::RecordedBlock;
use crate::values::{self, Cell, Moment, Track};

/// Those of the records that a probe watches. `None` if it watches something else.
pub(super) fn dimensions(block: &RecordedBlock<'_>, moment: &Moment<'_>) -> Option<usize> {
    let values = Probe::source_values(&block.program.code[moment.address as usize]);
    Some(values.first()?.0.field?.dimensions.into())
}

/// The fields of one record in each thread. A field that is an array shows its first elements.
pub(super) fn tracks(block: &RecordedBlock<'_>, record: &str, moment: &Moment<'_>) -> Vec<Track> {
    let names = Probe::field_names(&block.program.code[moment.address as usize]);
    let (threads, mut tracks) = (&moment.visit.threads, Vec::new());
    for (field, contents) in zip(names, &moment.visit.arrays) {
        let each = contents.scalars.len() / threads.len().max(1);
        let numbered = Placement::rows(Dtype::Int32, Space::Global, 0, &contents.shape);
        for element in 0..each {
            let mut cells = vec![None; block.threads()];
            for (&thread, numbers) in zip(threads, contents.scalars.chunks_exact(each)) {
                cells[usize::from(thread)] = Some(Cell(Vec::from_iter(numbers[element])));
            }
            let indices = numbered.indices_of(element as i64).unwrap_or_default();
            let name = numbered.element_name(&format!("{record}.{field}"), &indices);
            tracks.push(Track { name, cells });
        }
    }
    tracks
}

/// The fields of an array of records, in Markdown.
pub(super) fn tables(block: &RecordedBlock<'_>, moment: &Moment<'_>) -> String {
    let names = Probe::field_names(&block.program.code[moment.address as usize]);
    let table = |(field, contents)| format!("`.{field}`\n\n{}", values::describe_array(contents));
    zip(names, &moment.visit.arrays).map(table).join("\n\n")
}
