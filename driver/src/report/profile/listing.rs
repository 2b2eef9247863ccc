//! A launch's source, with the counts of each line beside it and advice below it.

use std::fmt::{self, Formatter};

use tgc_diagnostics::{SourceFile, with_commas};
use tgc_simulator::hardware::{Counters, LaunchProfile};

use super::advice::advise_lines;
use super::text::percent;
use super::{Profiled, lines};

const HEADINGS: [&str; 5] = ["issues", "lanes", "sectors", "conflicts", "stalled"];
/// A longer run of lines that never ran is left out.
const LONGEST_GAP: u32 = 4;
const LONGEST_QUOTE: usize = 120;

type Cells = [String; HEADINGS.len()];

/// The counts, the line's number, and what stands right of the rule.
type Row = (Cells, String, String);

pub(super) fn write(
    out: &mut Formatter<'_>,
    profiled: &Profiled,
    launch: &LaunchProfile,
) -> fmt::Result {
    let rows = rows(profiled, launch);
    if rows.is_empty() {
        return Ok(());
    }
    let widest = |width: &dyn Fn(&Row) -> usize| rows.iter().map(width).max().unwrap_or(0);
    let widths: Vec<usize> = (0..HEADINGS.len())
        .map(|column| widest(&|row| row.0[column].len()))
        .collect();
    let number_width = widest(&|row| row.1.len());
    writeln!(out)?;
    for (cells, number, text) in &rows {
        for (cell, width) in cells.iter().zip(&widths) {
            write!(out, "  {cell:>width$}")?;
        }
        writeln!(
            out,
            "  {}",
            format!("{number:>number_width$} │ {text}").trim_end()
        )?;
    }
    Ok(())
}

fn rows(profiled: &Profiled, launch: &LaunchProfile) -> Vec<Row> {
    let program = &profiled.program;
    let lines = lines(program, &launch.instructions);
    let advice = advise_lines(program, &profiled.machine, launch, &lines);
    let remark = |text: String| (Cells::default(), String::new(), text);
    let mut rows = Vec::new();
    let mut last = None;
    for (line, advice) in lines.iter().zip(advice) {
        let file = &program.sources[line.file];
        let row = |cells, number: u32| (cells, number.to_string(), quote(file, number));
        match last.filter(|&(file, _)| file == line.file) {
            None => rows.push((
                HEADINGS.map(String::from),
                String::new(),
                file.name().to_owned(),
            )),
            Some((_, last)) if line.number - last > LONGEST_GAP + 1 => {
                rows.push(remark("…".into()))
            }
            Some((_, last)) => {
                rows.extend((last + 1..line.number).map(|number| row(Cells::default(), number)));
            }
        }
        last = Some((line.file, line.number));
        rows.push(row(cells(&line.counters, launch), line.number));
        let text = quote(file, line.number);
        let indent = &text[..text.len() - text.trim_start().len()];
        rows.extend(
            advice
                .iter()
                .map(|advice| remark(format!("{indent}^ {advice}"))),
        );
    }
    rows
}

/// A count of nothing is blank, so that the eye finds the others.
fn cells(counters: &Counters, launch: &LaunchProfile) -> Cells {
    let traffic = [
        counters.global_loads,
        counters.global_stores,
        counters.global_atomics,
    ];
    let requests: u64 = traffic.iter().map(|it| it.requests).sum();
    let sectors: u64 = traffic.iter().map(|it| it.sectors).sum();
    let conflicts = counters.bank_conflicts + counters.constant_turns - counters.constant_requests;
    let stalled = counters.stalls.total();
    let unless_zero = |count: u64, text: String| if count > 0 { text } else { String::new() };
    [
        with_commas(counters.issues),
        percent(counters.simd_efficiency()),
        unless_zero(requests, format!("{:.1}", sectors as f64 / requests as f64)),
        unless_zero(conflicts, with_commas(conflicts)),
        unless_zero(
            stalled,
            percent(stalled as f64 / launch.counters.stalls.total() as f64),
        ),
    ]
}

fn quote(file: &SourceFile, number: u32) -> String {
    let line = tgc_diagnostics::visible(file.line(number).unwrap_or_default());
    let mut text: String = line.chars().take(LONGEST_QUOTE + 1).collect();
    if text.chars().count() > LONGEST_QUOTE {
        text.pop();
        text.push('…');
    }
    text
}
