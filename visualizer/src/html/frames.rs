//! How do the frames fit in a small file? `page/film.js` reads what this writes.
//!
//! The machine is one vector of 64-bit values: each thread's status, each thread's program counter,
//! the variable in each register, the rows, then the arrays. A row is a register or a variable, with
//! each thread's type and then each thread's value. The vector's low words come before its high
//! words. A frame is a few patches to that vector, each made of runs of equal differences, so a
//! register that steps on in every thread costs one run. The whole is then deflated.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use tgc_assembler::Dtype;
use tgc_diagnostics::Usage;
use tgc_simulator::{Film, Frame, History, Holder, Status, Values};

use crate::Show;

/// Higher levels take several times as long, to save a tenth.
const DEFLATE_LEVEL: u8 = 2;

pub(super) struct Packed<'a> {
    pub base64: String,
    /// The frames number each of these from 1, with 0 for none. To a type's number, doubled, they
    /// add 1 for a value that is remembered.
    pub types: Vec<Dtype>,
    pub names: Vec<&'a str>,
}

/// The number of each array's first cell, when cells are counted through all arrays.
pub(super) fn first_cells(film: &Film) -> Vec<u32> {
    let mut next = 0;
    film.arrays
        .iter()
        .map(|array| {
            let first = next;
            next += array.initial.len() as u32;
            first
        })
        .collect()
}

pub(super) fn pack<'a>(show: &Show<'a>) -> Packed<'a> {
    let film = show.film;
    let mut packer = Packer::new(film);
    let written_from = film.arrays.iter().flat_map(|array| &array.written_from);
    let written_from = written_from.map(|&frame| [capped(frame.into())]);
    packer.output.table(&written_from.collect::<Vec<_>>());
    packer.patch_memory(0..packer.memory.len());
    for frame in &film.frames {
        packer.threads(show, frame);
        packer.changes(frame);
        // A patch of no length ends the frame's patches.
        packer.output.number(0);
        packer.accesses(frame);
        packer.changed(frame);
        let exchanges = frame
            .exchanges
            .iter()
            .map(|it| [it.from.into(), it.to.into()]);
        packer.output.table(&exchanges.collect::<Vec<[u32; 2]>>());
    }
    packer.histories();
    let deflated = miniz_oxide::deflate::compress_to_vec_zlib(&packer.output.0, DEFLATE_LEVEL);
    Packed {
        base64: STANDARD.encode(deflated),
        types: packer.types,
        names: packer.names,
    }
}

struct Packer<'a> {
    film: &'a Film,
    first_cells: Vec<u32>,
    types: Vec<Dtype>,
    names: Vec<&'a str>,
    memory: Vec<u64>,
    /// The vector as the reader has it so far.
    known: Vec<u64>,
    output: Output,
}

impl<'a> Packer<'a> {
    fn new(film: &'a Film) -> Self {
        let memory: Vec<u64> = film
            .arrays
            .iter()
            .flat_map(|array| &array.initial)
            .copied()
            .collect();
        let (threads, registers) = (film.threads(), film.registers.len());
        let rows = registers + film.variables.len();
        Self {
            film,
            first_cells: first_cells(film),
            types: Vec::new(),
            names: Vec::new(),
            known: vec![0; 2 * threads * (1 + rows) + registers + memory.len()],
            memory,
            output: Output(Vec::new()),
        }
    }

    fn threads(&mut self, show: &Show, frame: &'a Frame) {
        let threads = self.film.threads();
        let statuses = (0..threads).map(|thread| status_code(show, frame, thread));
        let counters = frame.counters.iter().map(|&counter| counter.into());
        self.patch(0, &statuses.chain(counters).collect::<Vec<u64>>());

        for change in &frame.registers {
            let name = change.variable.as_deref();
            let number = name.map_or(0, |name| number_in(&mut self.names, name));
            self.patch(2 * threads + change.register, &[number]);
            self.row(change.register, &change.values, &change.holders);
        }
        for change in &frame.variables {
            let row = self.film.registers.len() + change.variable;
            self.row(row, &change.values, &change.holders);
        }
    }

    fn row(&mut self, row: usize, values: &Values, holders: &[Option<Holder>]) {
        let threads = self.film.threads();
        let start = 2 * threads * (1 + row) + self.film.registers.len();
        let mut code =
            |it: Holder| 2 * number_in(&mut self.types, it.dtype) + u64::from(it.is_remembered);
        let codes: Vec<u64> = holders.iter().map(|it| it.map_or(0, &mut code)).collect();
        self.patch(start, &codes);
        let values: Vec<u64> = (0..threads).map(|thread| values.get(thread)).collect();
        self.patch(start + threads, &values);
    }

    /// The row and the thread of each value that the step changed.
    fn changed(&mut self, frame: &Frame) {
        let first_variable = self.film.registers.len() as u32;
        let registers = frame.changed_registers.iter().map(|it| [it.0, it.1.into()]);
        let variables =
            (frame.changed_variables.iter()).map(|it| [first_variable + it.0, it.1.into()]);
        self.output
            .table(&registers.chain(variables).collect::<Vec<_>>());
    }

    fn changes(&mut self, frame: &Frame) {
        let (mut start, mut end) = (usize::MAX, 0);
        for change in &frame.changes {
            let cell = self.cell(change.array, change.cell) as usize;
            self.memory[cell] = change.bits;
            (start, end) = (start.min(cell), end.max(cell + 1));
        }
        if start < end {
            self.patch_memory(start..end);
        }
    }

    fn patch_memory(&mut self, cells: std::ops::Range<usize>) {
        let start = self.known.len() - self.memory.len() + cells.start;
        let values = self.memory[cells].to_vec();
        self.patch(start, &values);
    }

    fn patch(&mut self, start: usize, values: &[u64]) {
        let halves = [(0, start), (32, self.known.len() + start)];
        let known = &mut self.known[start..start + values.len()];
        for (shift, place) in halves {
            let differences: Vec<u32> = (values.iter().zip(&*known))
                .map(|(new, old)| ((new >> shift) as u32).wrapping_sub((old >> shift) as u32))
                .collect();
            if differences.iter().any(|&difference| difference != 0) {
                self.output.number(values.len() as u32);
                self.output.number(place as u32);
                self.output.runs(&differences);
            }
        }
        known.copy_from_slice(values);
    }

    fn accesses(&mut self, frame: &Frame) {
        let rows: Vec<[u32; 4]> = (frame.accesses.iter())
            .map(|access| {
                let cell = self.cell(access.array, access.cell);
                [
                    cell,
                    access.thread.into(),
                    access.address,
                    usage_code(access.usage),
                ]
            })
            .collect();
        self.output.table(&rows);
    }

    fn histories(&mut self) {
        let histories: Vec<&History> = self
            .film
            .arrays
            .iter()
            .flat_map(|array| &array.histories)
            .collect();
        let totals: Vec<[u32; 3]> = (histories.iter())
            .map(|history| {
                [
                    capped(history.reads),
                    capped(history.writes),
                    history.has_more_users.into(),
                ]
            })
            .collect();
        self.output.table(&totals);

        let mut users = Vec::new();
        for (cell, history) in (0..).zip(histories) {
            users.extend(history.users.iter().map(|user| {
                let (first, last) = (capped(user.first_step), capped(user.last_step));
                [
                    cell,
                    user.thread.into(),
                    user.address,
                    usage_code(user.usage),
                    user.count,
                    first,
                    last,
                ]
            }));
        }
        self.output.table(&users);
    }

    fn cell(&self, array: u16, cell: u32) -> u32 {
        self.first_cells[usize::from(array)] + cell
    }
}

struct Output(Vec<u8>);

impl Output {
    /// Seven bits a byte, low bits first.
    fn number(&mut self, mut value: u32) {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
    }

    fn runs(&mut self, differences: &[u32]) {
        for run in differences.chunk_by(|left, right| left == right) {
            self.number(run.len() as u32);
            // The sign goes in the lowest bit, so that small negative numbers stay short.
            let difference = run[0] as i32;
            self.number(((difference << 1) ^ (difference >> 31)) as u32);
        }
    }

    /// Column by column, each value as its difference from the one above.
    fn table<const COLUMNS: usize>(&mut self, rows: &[[u32; COLUMNS]]) {
        self.number(rows.len() as u32);
        for column in 0..COLUMNS {
            let mut above = 0;
            let differences: Vec<u32> = (rows.iter())
                .map(|row| row[column].wrapping_sub(std::mem::replace(&mut above, row[column])))
                .collect();
            self.runs(&differences);
        }
    }
}

/// An item's place in a list, from 1. A new one is added.
fn number_in<Item: PartialEq>(list: &mut Vec<Item>, item: Item) -> u64 {
    let index = list
        .iter()
        .position(|other| *other == item)
        .unwrap_or_else(|| {
            list.push(item);
            list.len() - 1
        });
    index as u64 + 1
}

fn capped(count: u64) -> u32 {
    count.min(i32::MAX as u64) as u32
}

fn status_code(show: &Show, frame: &Frame, thread: usize) -> u64 {
    match frame.statuses[thread] {
        _ if show.waits_for_warp(frame, thread) => 4,
        Status::Executing => 0,
        Status::MaskedOff => 1,
        Status::Waiting => 2,
        Status::Finished => 3,
    }
}

fn usage_code(usage: Usage) -> u32 {
    match usage {
        Usage::Read => 0,
        Usage::Write => 1,
        Usage::Atomic => 2,
    }
}
