//! Do a launch's results arrive? These are notes about programs that break no rule.
//!
//! A `footprint` says where a launch wrote. From that, `coverage` finds an output that is only partly
//! filled, and `copies` one that the host never fetches. What comes later may still excuse either, so
//! both are reported when the run ends.

mod copies;
mod coverage;
mod footprint;

use rustc_hash::FxHashSet;
use tgc_assembler::{FunctionId, Number, Program};
use tgc_diagnostics::{Diagnostic, Span, Usage};

use super::Checker;
use crate::Grid;
use crate::lanes::Registers;
use crate::memory::GlobalMemory;
use crate::observer::Touch;
use copies::Copies;
use coverage::{Filled, Finished};
pub(super) use footprint::Footprints;

#[derive(Default)]
pub(crate) struct Results {
    pub(super) footprints: Footprints,
    /// The arrays that the latest launch wrote.
    pub written: Vec<WrittenArray>,
    shortfalls: Vec<Shortfall>,
    copies: Copies,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct WrittenArray {
    /// The address and the length of its words.
    pub run: (i32, usize),
    /// Whether the launch read it too and wrote another, so that it may be only room to work in.
    pub is_scratch: bool,
}

struct Shortfall {
    /// `None` once the array has been freed.
    filled: Option<Filled>,
    /// Just past the furthest word of the array that the host has read since.
    read_until: Option<i64>,
    /// Whether that is where the filled part ends, as after `out[:n]`.
    is_all_that_is_read: bool,
    note: Diagnostic,
}

/// Whether a word is in a run.
pub(crate) fn holds((start, words): (i32, usize), word: i32) -> bool {
    (word.wrapping_sub(start) as u32 as usize) < words
}

impl Results {
    /// `longest` is the number of elements in the longest array that the launch may store to.
    pub(super) fn start_launch(&mut self, grid: Grid, longest: usize) {
        let threads = grid.blocks[0] as usize * grid.threads[0] as usize;
        let is_flat = grid.blocks[1..] == [1, 1] && grid.threads[1..] == [1, 1];
        self.footprints.all.clear();
        self.footprints.follows_loads = is_flat && threads < longest;
    }

    /// The host has made the array at `copy` from a run of words.
    pub fn copy_made(&mut self, copy: i32, original: (i32, usize), span: Span) {
        self.copies.add(copy, original, span);
    }

    /// Forgets the addresses of freed arrays.
    pub fn retain(&mut self, memory: &GlobalMemory) {
        self.copies.retain(memory);
        for shortfall in &mut self.shortfalls {
            (shortfall.filled).take_if(|it| memory.find(it.array.address as i32).is_none());
        }
    }

    /// `read_at` is given if the host looks at the values, and does not just move or replace them.
    pub fn host_uses(&mut self, run: (i32, usize), usage: Usage, read_at: Option<Span>) {
        self.copies.host_uses(run, usage, read_at);
        let end = i64::from(run.0) + run.1 as i64;
        self.shortfalls.retain_mut(|shortfall| {
            let filled = shortfall.filled.as_ref();
            let Some(filled) = filled.filter(|it| it.array.words().contains(&run.0.into())) else {
                return true;
            };
            if usage != Usage::Read {
                return !filled.misses(run.0);
            }
            shortfall.read_until = shortfall.read_until.max(Some(end));
            shortfall.is_all_that_is_read = shortfall.read_until == Some(filled.end());
            true
        });
    }

    /// For a run that reached its end or a false `assert`.
    pub fn finish(self, program: &Program) -> Vec<Diagnostic> {
        let shortfalls = self.shortfalls.into_iter();
        let shortfalls = shortfalls.filter(|it| !it.is_all_that_is_read);
        let mut places = FxHashSet::default();
        (shortfalls.map(|it| it.note))
            .chain(self.copies.finish(program))
            .filter(|note| places.insert(note.span))
            .collect()
    }
}

impl Checker<'_> {
    /// For an access to global memory.
    #[inline(always)]
    pub(super) fn follow_results(&mut self, touch: &Touch, registers: &Registers) {
        let results = &mut self.results;
        if !self.running.is_host() {
            let turn = self.block.marker.clock.turn as u32;
            (results.footprints).touch(touch, registers, (self.block.state.index, turn));
        } else if !results.shortfalls.is_empty() || !results.copies.is_idle() {
            let run = (touch.word(registers, 0), touch.words as usize);
            let span = self.prepared.program.span(touch.address);
            results.host_uses(
                run,
                touch.usage,
                span.filter(|_| touch.usage == Usage::Read),
            );
        }
    }

    /// For a launch that has run to its end, before [`Self::finish_launch`]. `launch` is the place of
    /// the host code that made it, if any did.
    pub fn judge_results(
        &mut self,
        (kernel, grid, arguments): (FunctionId, Grid, &[Number]),
        launch: Option<Span>,
    ) {
        let (program, results) = (self.prepared.program, &mut self.results);
        let footprints = &results.footprints.all[..];
        let written = footprints.iter().filter(|it| it.is_written());
        let has_several = written.clone().count() > 1;
        results.written.clear();
        results.written.extend(written.map(|it| WrittenArray {
            run: it.run,
            is_scratch: has_several && (self.ordering.is_some() || self.shadows.is_read(it.run.0)),
        }));
        if let Some(launch) = launch {
            let name = program.function(kernel).source_name();
            (results.copies).launch_ends((name, launch), arguments, &results.written);
        }

        // A launch that goes on where another stopped shows that the array is filled in parts.
        results.shortfalls.retain(|shortfall| {
            let mut stores = footprints.iter().filter_map(|it| it.stores.as_ref());
            let filled = shortfall.filled.as_ref();
            !filled.is_some_and(|filled| stores.any(|it| filled.misses(it.highest.word)))
        });
        let finished = Finished {
            program,
            kernel,
            grid,
            arguments,
            footprints,
        };
        // Blocks that store different values in the same elements are reported as a race.
        if !self.reports.has_races()
            && let Some((filled, note)) = finished.uncovered_output()
            && results
                .shortfalls
                .iter()
                .all(|it| it.note.span != note.span)
        {
            results.shortfalls.push(Shortfall {
                filled: Some(filled),
                read_until: None,
                is_all_that_is_read: false,
                note: note.label(launch, "in this launch"),
            });
        }
    }
}
