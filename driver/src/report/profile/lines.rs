//! The counts of instructions, summed by the line that they come from.

use std::collections::BTreeMap;

use tgc_assembler::Program;
use tgc_diagnostics::FileId;
use tgc_simulator::hardware::Counters;

/// A line of source, or of assembly where there is no source.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Line {
    pub file: FileId,
    /// From 1.
    pub number: u32,
    pub counters: Counters,
    /// What `counters` is the sum of, by address.
    pub instructions: Vec<(u32, Counters)>,
}

/// In order of file and number. An instruction with no place is left out.
pub fn lines(program: &Program, instructions: &[(u32, Counters)]) -> Vec<Line> {
    let mut lines = BTreeMap::new();
    for &(address, counters) in instructions {
        let Some(span) = program.span(address) else {
            continue;
        };
        let (file, number) = (span.file, program.sources.start(span).line);
        let line = lines.entry((file, number)).or_insert_with(|| Line {
            file,
            number,
            counters: Counters::default(),
            instructions: Vec::new(),
        });
        line.counters.add(&counters);
        line.instructions.push((address, counters));
    }
    lines.into_values().collect()
}
