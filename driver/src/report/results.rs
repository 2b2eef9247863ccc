//! What a direct launch or a bare program left behind, as text.

use std::io::{self, Write};

use tgc_assembler::{Element, Number};
use tgc_diagnostics::with_commas;
use tgc_simulator::Array;

use crate::{BareMachine, Report};

const MOST_RUNS: usize = 256;
const WORDS_PER_ROW: usize = 8;

pub fn write_results(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let arrays = report.arrays.as_deref().unwrap_or_default();
    if report.finished() {
        arrays
            .iter()
            .try_for_each(|(name, array)| write_array(out, name, array))?;
    }
    match &report.bare {
        // A dump is as useful after a fault as after the end, if the threads ever started.
        _ if report.launches.is_empty() => Ok(()),
        Some(BareMachine {
            memory,
            registers: Some(registers),
            ..
        }) => {
            write_memory(out, memory)?;
            write_registers(out, registers)
        }
        Some(machine) if arrays.is_empty() && report.finished() => write_changes(out, machine),
        _ => Ok(()),
    }
}

fn write_array(out: &mut dyn Write, name: &str, array: &Array) -> io::Result<()> {
    let indent = " ".repeat(name.chars().count() + " = ".len());
    for (index, line) in array.to_string().lines().enumerate() {
        match line {
            _ if index == 0 => writeln!(out, "{name} = {line}")?,
            "" => writeln!(out)?,
            _ => writeln!(out, "{indent}{line}")?,
        }
    }
    Ok(())
}

fn write_changes(out: &mut dyn Write, machine: &BareMachine) -> io::Result<()> {
    for run in machine.changed.iter().take(MOST_RUNS) {
        let words = &machine.memory[run.clone()];
        let numbers = words.iter().copied().map(Number::Int32);
        if let [word] = words {
            writeln!(out, "memory[{}] = {word}", run.start)?;
        } else if let Some(array) =
            Array::from_numbers(Element::Int32, vec![words.len() as u32], numbers)
        {
            write_array(out, &format!("memory[{}:{}]", run.start, run.end), &array)?;
        }
    }
    match machine.changed.get(MOST_RUNS..) {
        _ if machine.changed.is_empty() => writeln!(out, "no word of memory changed"),
        None | Some([]) => Ok(()),
        Some(rest) => {
            let words: usize = rest.iter().map(ExactSizeIterator::len).sum();
            writeln!(
                out,
                "... and {} more; `--dump` shows them",
                with_commas(words as u64)
            )
        }
    }
}

fn write_memory(out: &mut dyn Write, memory: &[i32]) -> io::Result<()> {
    writeln!(out, "memory")?;
    let (address_width, width) = (memory.len().to_string().len(), widest(memory));
    let is_zero = |row: &[i32]| row.iter().all(|&word| word == 0);
    let rows: Vec<&[i32]> = memory.chunks(WORDS_PER_ROW).collect();
    let mut address = 0;
    for alike in rows.chunk_by(|above, below| is_zero(above) && is_zero(below)) {
        let end = address + alike.iter().map(|row| row.len()).sum::<usize>();
        write!(out, "  {address:>address_width$}:")?;
        match alike {
            [row] => write_row(out, row.iter(), width)?,
            _ => writeln!(out, " all 0, up to {}", end - 1)?,
        }
        address = end;
    }
    Ok(())
}

fn write_registers(out: &mut dyn Write, threads: &[Vec<i32>]) -> io::Result<()> {
    let count = threads.first().map_or(0, Vec::len);
    let width = widest(threads.iter().flatten()).max(format!("R{}", count.saturating_sub(1)).len());
    let thread_width = threads.len().to_string().len().max("thread".len());
    write!(out, "registers\n  {:>thread_width$} ", "thread")?;
    write_row(out, (0..count).map(|index| format!("R{index}")), width)?;
    for (thread, registers) in threads.iter().enumerate() {
        write!(out, "  {thread:>thread_width$}:")?;
        write_row(out, registers.iter(), width)?;
    }
    Ok(())
}

fn write_row(
    out: &mut dyn Write,
    mut cells: impl Iterator<Item: std::fmt::Display>,
    width: usize,
) -> io::Result<()> {
    cells.try_for_each(|cell| write!(out, " {cell:>width$}"))?;
    writeln!(out)
}

fn widest<'a>(words: impl IntoIterator<Item = &'a i32>) -> usize {
    let (low, high) = words
        .into_iter()
        .fold((0, 0), |(low, high), &word| (word.min(low), word.max(high)));
    low.to_string().len().max(high.to_string().len())
}
