//! How long is the run, what does it print, and when is each fault found? One checked pass says.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;
use tgc_assembler::{ArrayId, Space};
use tgc_diagnostics::{Code, Diagnostic, Span};

use super::Finding;
use crate::checks::Checker;
use crate::decode::{Access, Prepared};
use crate::engine::Block;
use crate::findings::Findings;
use crate::lanes::{Mask, Registers};
use crate::memory::GlobalMemory;
use crate::observer::{Observer, Touch};
use crate::{Budget, Ending, Entry, Monitor, Outcome, Settings};

/// So that a program that never ends can be debugged too.
const DEFAULT_BUDGET: Budget = Budget {
    work: 10_000_000_000,
    memory: u64::MAX,
};
const MOST_OUTPUT: usize = 64 << 20;

pub(super) struct Survey {
    pub outcome: Outcome,
    pub output: String,
    pub findings: Vec<Finding>,
    pub dispatches: u64,
}

impl Survey {
    pub fn take(prepared: &Prepared, entry: Entry, settings: &Settings, monitor: &Monitor) -> Self {
        let settings = Settings {
            checks: true,
            budget: settings.budget.or(Some(DEFAULT_BUDGET)),
            ..settings.clone()
        };
        let (mut stopwatch, mut output) = (Stopwatch::default(), String::new());
        let print = &mut |text: &str| {
            output.push_str(text);
            match output.len() {
                ..MOST_OUTPUT => ControlFlow::Continue(()),
                _ => ControlFlow::Break(()),
            }
        };
        let outcome =
            crate::run::run_timed(prepared, entry, &settings, monitor, print, &mut stopwatch);
        let finding = |diagnostic: &Diagnostic| {
            let time = stopwatch.times.get(&(diagnostic.code, diagnostic.span));
            Finding {
                time: time.copied().unwrap_or(stopwatch.last()),
                diagnostic: diagnostic.clone(),
            }
        };
        let mut findings: Vec<Finding> = outcome.diagnostics.iter().map(finding).collect();
        if let (Ending::Faulted, Some(fault)) = (&outcome.ending, findings.last_mut()) {
            fault.time = stopwatch.last();
        }
        findings.sort_by_key(|finding| finding.time);
        Self {
            outcome,
            output,
            findings,
            dispatches: stopwatch.dispatches,
        }
    }

    pub fn end(&self) -> u64 {
        match self.outcome.ending {
            Ending::Finished => self.dispatches,
            _ => self.dispatches.saturating_sub(1),
        }
    }
}

/// Counts dispatches, and notes after which one each report first stood in the lists.
#[derive(Default)]
pub(crate) struct Stopwatch {
    dispatches: u64,
    reports: usize,
    times: FxHashMap<(Code, Option<Span>), u64>,
}

impl Stopwatch {
    fn last(&self) -> u64 {
        self.dispatches.saturating_sub(1)
    }

    /// A report that the checks have withdrawn loses its time.
    #[cold]
    pub fn note(&mut self, findings: &Findings, checker: &Checker) {
        self.reports = findings.count() + checker.report_count();
        let timed = |place| {
            (
                place,
                self.times.get(&place).copied().unwrap_or(self.last()),
            )
        };
        let places = findings.places().chain(checker.report_places());
        self.times = places.map(timed).collect();
    }
}

/// All the checks, with a stopwatch.
pub(crate) struct Timed<'a, 'program> {
    pub checker: &'a mut Checker<'program>,
    pub stopwatch: &'a mut Stopwatch,
}

impl Observer for Timed<'_, '_> {
    #[inline(always)]
    fn pauses(&mut self, _: u32, _: &Block, _: &GlobalMemory, findings: &Findings) -> bool {
        if findings.count() + self.checker.report_count() != self.stopwatch.reports {
            self.stopwatch.note(findings, self.checker);
        }
        self.stopwatch.dispatches += 1;
        false
    }

    fn turn_starts(&mut self, block: u32) {
        self.checker.turn_starts(block);
    }

    fn block_waits(&mut self) {
        self.checker.block_waits();
    }

    fn touch(&mut self, touch: &Touch, registers: &mut Registers) {
        self.checker.touch(touch, registers);
    }

    fn touch_local(&mut self, address: u32, access: &Access, mask: &Mask, registers: &Registers) {
        self.checker.touch_local(address, access, mask, registers);
    }

    fn local_array_starts(&mut self, array: ArrayId, start: u32, mask: &Mask) {
        self.checker.local_array_starts(array, start, mask);
    }

    fn reads_whole(&mut self, address: u32, lane: usize, space: Space, run: (i32, usize)) {
        self.checker.reads_whole(address, lane, space, run);
    }

    fn threads_wait(&mut self) {
        self.checker.threads_wait();
    }

    fn threads_end(&mut self, mask: &Mask) {
        self.checker.threads_end(mask);
    }

    fn block_barrier(&mut self, in_step: bool) {
        self.checker.block_barrier(in_step);
    }

    fn grid_barrier(&mut self) {
        self.checker.grid_barrier();
    }
}
