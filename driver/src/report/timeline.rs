//! What does a run look like over time? The events as slices in Chrome's trace format.
//!
//! A core is one of the format's processes. Each of its slots for a block is a thread, and so is
//! each warp in that slot. Slices on a thread may not overlap, so each starts no sooner than the
//! last one ends. A cycle is written as a microsecond, the format's unit.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use serde_json::{Value, json};
use tgc_assembler::{Program, print_instruction};
use tgc_diagnostics::with_commas;
use tgc_simulator::hardware::{Description, Event, WarpId};

use super::trace::{kernel_name, lanes};

/// Past this size only blocks and launches are added, which show the shape of a long run.
const DETAIL_BYTES: usize = 24 << 20;
const MOST_BYTES: usize = 32 << 20;

/// One row of the picture.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Row {
    Launches,
    Blocks { core: u32, slot: u32 },
    Warp { core: u32, slot: u32, warp: u32 },
}

impl From<WarpId> for Row {
    fn from(
        WarpId {
            core, slot, warp, ..
        }: WarpId,
    ) -> Self {
        Self::Warp { core, slot, warp }
    }
}

struct Track {
    process: u32,
    thread: usize,
    free_from: u64,
    /// The name and start of a slice whose end is not known yet.
    open: Option<(String, u64)>,
}

pub struct Timeline {
    program: Arc<Program>,
    machine: Description,
    /// The entries so far, each followed by a comma.
    entries: String,
    tracks: BTreeMap<Row, Track>,
    now: u64,
    detail_ended: Option<u64>,
}

impl Timeline {
    pub fn new(program: Arc<Program>, machine: &Description) -> Self {
        Self {
            program,
            machine: machine.clone(),
            entries: String::new(),
            tracks: BTreeMap::new(),
            now: 0,
            detail_ended: None,
        }
    }

    /// `Break` says that the timeline is full.
    pub fn hear(&mut self, cycle: u64, event: &Event) -> ControlFlow<()> {
        if self.entries.len() > MOST_BYTES {
            return ControlFlow::Break(());
        }
        self.now = cycle;
        if self.entries.len() > DETAIL_BYTES {
            self.detail_ended.get_or_insert(cycle);
        }
        let detailed = self.detail_ended.is_none();
        match *event {
            Event::KernelStart { kernel, .. } => {
                let name = kernel_name(&self.program, kernel).to_owned();
                self.open(Row::Launches, name);
            }
            Event::KernelDone => self.close(Row::Launches),
            Event::Dispatch {
                block, core, slot, ..
            } => {
                self.open(Row::Blocks { core, slot }, format!("block {block}"));
            }
            Event::BlockDone { core, slot, .. } | Event::BlockWaits { core, slot, .. } => {
                self.close_warps(core, slot);
                self.close(Row::Blocks { core, slot });
            }
            Event::BarrierOpens { core, slot, .. } => self.close_warps(core, slot),
            Event::Issue {
                warp,
                address,
                mask,
                cycles,
                ..
            } if detailed => {
                self.issue(warp, address, mask, cycle..cycle + u64::from(cycles));
            }
            Event::Stall {
                warp,
                reason,
                until,
                ..
            } if detailed => {
                let name = format!("wait: {}", reason.name());
                match until {
                    Some(end) => self.slice(warp.into(), &name, cycle..end, json!({})),
                    None => self.open(warp.into(), name),
                }
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }

    /// What was left out to keep the file small enough to open, if anything.
    pub fn omission(&self) -> Option<String> {
        let mut text = format!(
            "to keep its size down, the timeline shows warps only up to cycle {}",
            with_commas(self.detail_ended?)
        );
        if self.entries.len() > MOST_BYTES {
            text += &format!(", and blocks up to cycle {}", with_commas(self.now));
        }
        Some(text)
    }

    /// The whole file. What a fault left unfinished ends at the last event.
    pub fn finish(mut self) -> String {
        let about = json!({
            "machine": self.machine.name,
            "unit": "one microsecond stands for one cycle",
            "omitted": self.omission(),
        });
        let rows: Vec<Row> = self.tracks.keys().copied().collect();
        rows.into_iter().for_each(|row| self.close(row));
        let entries = self.entries.trim_end_matches([',', '\n']);
        format!("{{\"traceEvents\":[\n{entries}\n],\"otherData\":{about}}}\n")
    }

    fn issue(&mut self, warp: WarpId, address: u32, mask: u64, cycles: Range<u64>) {
        let name = self.program.code[address as usize].specification().mnemonic;
        let details = json!({
            "address": address,
            "instruction": print_instruction(&self.program, address),
            "lanes": lanes(mask, self.machine.warp_size),
        });
        self.close(warp.into());
        self.slice(warp.into(), name, cycles, details);
    }

    fn open(&mut self, row: Row, name: String) {
        self.close(row);
        self.track(row).open = Some((name, self.now));
    }

    fn close(&mut self, row: Row) {
        let open = self
            .tracks
            .get_mut(&row)
            .and_then(|track| track.open.take());
        if let Some((name, start)) = open {
            self.slice(row, &name, start..self.now, json!({}));
        }
    }

    fn close_warps(&mut self, core: u32, slot: u32) {
        let row = |warp| Row::Warp { core, slot, warp };
        let warps = self.tracks.range(row(0)..=row(u32::MAX));
        let waiting = warps.filter(|(_, track)| track.open.is_some());
        let rows: Vec<Row> = waiting.map(|(&row, _)| row).collect();
        rows.into_iter().for_each(|row| self.close(row));
    }

    fn slice(&mut self, row: Row, name: &str, cycles: Range<u64>, details: Value) {
        let track = self.track(row);
        let start = cycles.start.max(track.free_from);
        if start < cycles.end {
            track.free_from = cycles.end;
            let entry = json!({
                "ph": "X", "name": name, "pid": track.process, "tid": track.thread,
                "ts": start, "dur": cycles.end - start, "args": details,
            });
            self.entries += &format!("{entry},\n");
        }
    }

    fn track(&mut self, row: Row) -> &mut Track {
        // Viewers give 0 a meaning of its own, and take a thread with a process's number for it.
        let thread = self.machine.cores as usize + 2 + self.tracks.len();
        self.tracks.entry(row).or_insert_with(|| {
            let (core, name, order) = match row {
                Row::Launches => (None, "launches".to_owned(), 0),
                Row::Blocks { core, slot } => (Some(core), format!("slot {slot}"), slot << 20),
                Row::Warp { core, slot, warp } => {
                    (Some(core), format!("slot {slot} warp {warp}"), (slot << 20) + warp + 1)
                }
            };
            let process = core.map_or(1, |core| core + 2);
            let part = core.map_or("dispatcher".to_owned(), |core| format!("core {core}"));
            for (kind, value) in [
                ("process_name", json!({ "name": part })),
                ("thread_name", json!({ "name": name })),
                ("thread_sort_index", json!({ "sort_index": order })),
            ] {
                let entry = json!({ "ph": "M", "name": kind, "pid": process, "tid": thread, "args": value });
                self.entries += &format!("{entry},\n");
            }
            Track { process, thread, free_from: 0, open: None }
        })
    }
}
