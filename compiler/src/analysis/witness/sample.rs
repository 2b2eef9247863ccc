//! Which threads of a launch are traced?
//!
//! An affine index or guard goes wrong first at an edge, or between neighbours. So the sample
//! starts with the corners of the grid and their neighbours on each axis. Then come the partners:
//! if thread 0 uses element 40, then thread 40 is likely to use it too. Whatever work is left goes
//! to the other threads, so a small launch is traced whole.

use std::collections::BTreeMap;

use tgc_diagnostics::naming::Grid;

use super::trace::{Event, Subject, Thread, Trace, trace};
use crate::analysis::interpret::{Allowance, Known, Walker};
use crate::ir::Function;

/// A thread stops following loops once it has used this fraction of the sample's work.
const LONG_TRACES: usize = 12;
/// The work of starting a trace and comparing it, in instructions.
const TRACE_COST: usize = 24;
/// How many of one thread's accesses lead to partners.
const PARTNERS: usize = 6;

pub(super) struct Sample<'a> {
    walker: &'a Walker<'a>,
    pub subject: Subject,
    pub traces: BTreeMap<Thread, Trace<'a>>,
    patience: usize,
}

impl<'a> Sample<'a> {
    /// Also gives the work that it took, which is about `share` at most.
    pub fn take(walker: &'a Walker<'a>, subject: Subject, share: usize) -> (Self, usize) {
        let grid = subject.grid;
        let mut sample = Self {
            walker,
            subject,
            traces: BTreeMap::new(),
            patience: share / LONG_TRACES,
        };
        let mut budget = share;
        sample.add(landmarks(grid), None, &mut budget);
        sample.add(sample.partners(), None, &mut budget);
        sample.add(everyone(grid), None, &mut budget);
        (sample, share - budget)
    }

    pub fn has_fence(&self) -> bool {
        self.walker.fenced[self.subject.kernel]
    }

    /// Traces those of these threads that have no trace yet, until the budget runs out.
    pub fn add(
        &mut self,
        threads: impl IntoIterator<Item = Thread>,
        last_barrier: Option<usize>,
        budget: &mut usize,
    ) {
        for thread in threads {
            if *budget == 0 {
                return;
            }
            if self.traces.contains_key(&thread) {
                continue;
            }
            let allowance = Allowance {
                patience: self.patience,
                limit: *budget,
            };
            let (trace, spent) = trace(self.walker, &self.subject, thread, allowance, last_barrier);
            // A thread that the budget cut short stays free to be traced in full later.
            if spent <= *budget {
                self.traces.insert(thread, trace);
            }
            *budget = budget.saturating_sub(spent + TRACE_COST);
        }
    }

    pub fn kernel(&self) -> &'a Function {
        &self.walker.module.functions[self.subject.kernel]
    }

    /// The fault at which a run stops, as far as the traces show.
    pub fn first_fault(&self) -> Option<&Event<'a>> {
        let faults = self.traces.values().filter_map(|it| it.fault.as_ref());
        faults.min_by_key(|&fault| (fault.interval, &fault.moment))
    }

    /// The traces of each block that has any.
    pub fn blocks(&self) -> Vec<Vec<&Trace<'a>>> {
        let traces: Vec<&Trace<'a>> = self.traces.values().collect();
        let blocks = traces.chunk_by(|a, b| a.thread.block == b.thread.block);
        blocks.map(<[_]>::to_vec).collect()
    }

    /// The threads whose `grid(1)` is an element that the first or last thread uses, or lies on
    /// either side of a guard such as `i < n`.
    fn partners(&self) -> Vec<Thread> {
        let mut numbers = Vec::new();
        for argument in &self.subject.launch.arguments {
            let bound = match argument {
                Known::Array(view) => view.shape[0],
                _ => argument.size(),
            };
            numbers.extend(bound.into_iter().flat_map(|bound| [bound, bound - 1]));
        }
        let ends = [
            self.traces.values().next(),
            self.traces.values().next_back(),
        ];
        for trace in ends.into_iter().flatten() {
            let accesses = trace.accesses.iter().take(PARTNERS);
            numbers.extend(accesses.map(|access| access.address.offset));
        }
        let (blocks, threads) = counts(self.subject.grid);
        let numbers = numbers.into_iter().filter_map(|it| u32::try_from(it).ok());
        let partners = numbers.map(|number| numbered(number, threads));
        partners.filter(|thread| thread.block < blocks).collect()
    }
}

/// How many blocks there are, and how many threads in each.
pub(super) fn counts(grid: Grid) -> (u32, u32) {
    (grid.blocks.iter().product(), grid.threads.iter().product())
}

fn numbered(number: u32, threads_per_block: u32) -> Thread {
    Thread {
        block: number / threads_per_block,
        index: number % threads_per_block,
    }
}

/// The first and last threads and their neighbours, most telling first.
fn landmarks(grid: Grid) -> impl Iterator<Item = Thread> {
    let (blocks, threads) = counts(grid);
    let (last_block, last) = (blocks - 1, threads - 1);
    let ([across, down, _], [width, height, _]) = (grid.blocks, grid.threads);
    [
        (0, 0),
        (0, 1),
        (last_block, last),
        (0, last),
        (1, 0),
        (0, width),
        (0, width - 1),
        (0, width * height),
        (0, 2),
        (0, threads / 2),
        (across, 0),
        (across * down, 0),
        (last_block, 0),
        (0, threads - width),
    ]
    .into_iter()
    .filter(move |&(block, index)| block < blocks && index < threads)
    .map(|(block, index)| Thread { block, index })
}

/// Every thread, from both ends of the launch towards the middle.
fn everyone(grid: Grid) -> impl Iterator<Item = Thread> {
    let (blocks, threads) = counts(grid);
    let all = blocks * threads;
    let numbers = (0..all.div_ceil(2)).flat_map(move |number| [number, all - 1 - number]);
    numbers.map(move |number| numbered(number, threads))
}
