//! Do the traced threads agree about their barriers?
//!
//! Threads that wait for each other must pass the same barriers, in the same calls and loop rounds.
//! So their traces are laid side by side, and the first barrier at which they differ is a split.

use rustc_hash::FxHashMap;
use tgc_diagnostics::naming::Grid;

use super::BarrierWitness;
use super::sample::{Sample, counts};
use super::trace::{BarrierInterval, Passage, Thread, Trace};
use crate::analysis::interpret::End;

/// A barrier that some threads surely reach, and others surely do not.
struct Split<'t> {
    barrier: &'t Passage,
    /// How many barriers the threads passed before it.
    number: usize,
    reaching: Vec<Thread>,
    missing: Vec<Thread>,
    left_by_return: bool,
}

/// Traces the rest of the first block that splits, so that a message can name all its threads.
pub(super) fn witnesses(sample: &mut Sample<'_>, budget: &mut usize) -> Vec<BarrierWitness> {
    let grid = sample.subject.grid;
    let first = sample.blocks().iter().find_map(|traces| {
        let last = splits(traces, false).pop()?;
        Some((traces[0].thread.block, last.number))
    });
    if let Some((block, barrier)) = first {
        let threads = (0..counts(grid).1).map(|index| Thread { block, index });
        sample.add(threads, Some(barrier), budget);
    }
    let fault = sample.first_fault().map(|fault| fault.interval);
    let mut found = Vec::new();
    for traces in sample.blocks() {
        if fault.is_none_or(|fault| traces[0].thread.block <= fault.block) {
            found.extend(splits(&traces, false));
        }
    }
    found.extend(grid_splits(sample));
    let witness = |split: Split<'_>| {
        Some(BarrierWitness {
            barrier: split.barrier.span?,
            launch: sample.subject.launch.span,
            reaching: name_threads(grid, &split.reaching),
            missing: name_threads(grid, &split.missing),
            left_by_return: split.left_by_return,
        })
    };
    found.into_iter().filter_map(witness).collect()
}

/// Says whether an interval means the same to all its threads: none does from a divergent barrier's
/// on, and whatever else goes wrong there follows from that barrier.
pub(super) fn orderly(sample: &Sample<'_>) -> impl Fn(BarrierInterval) -> bool {
    let divergence = |splits: Vec<Split<'_>>| {
        let split = splits.last().filter(|split| !split.left_by_return)?;
        Some(split.number)
    };
    let of_grid = divergence(grid_splits(sample));
    let of_block = |traces: &Vec<&Trace<'_>>| {
        Some((traces[0].thread.block, divergence(splits(traces, false))?))
    };
    let of_blocks: FxHashMap<u32, usize> = sample.blocks().iter().filter_map(of_block).collect();
    move |interval| {
        let of_block = of_blocks.get(&interval.block);
        of_grid.is_none_or(|number| interval.grid_barriers < number)
            && of_block.is_none_or(|&number| interval.barriers < number)
    }
}

fn grid_splits<'t>(sample: &'t Sample<'_>) -> Vec<Split<'t>> {
    splits(&sample.traces.values().collect::<Vec<_>>(), true)
}

/// The splits among these threads, at all barriers or at those of the `whole_grid` only. Threads
/// that leave by `return` do not hold up the others, but any other split is the last.
fn splits<'t>(traces: &[&'t Trace<'_>], whole_grid: bool) -> Vec<Split<'t>> {
    let counted = |barrier: &&Passage| barrier.whole_grid || !whole_grid;
    let passages = |trace: &'t Trace<'_>| trace.barriers.iter().filter(counted);
    let moments = |trace| passages(trace).map(|barrier| &barrier.moment);
    // The usual case, and much cheaper to see than by sorting the threads at each barrier.
    if traces
        .windows(2)
        .all(|pair| moments(pair[0]).eq(moments(pair[1])))
    {
        return Vec::new();
    }
    let mut live: Vec<_> = traces.iter().map(|&it| (it, passages(it))).collect();
    let mut found = Vec::new();
    for number in 0.. {
        let next: Vec<_> = live
            .iter_mut()
            .map(|(it, rest)| (*it, rest.next()))
            .collect();
        let Some(split) = compare(&next, number) else {
            break;
        };
        let is_last = !split.left_by_return;
        found.extend(Some(split).filter(|split| !split.missing.is_empty()));
        if is_last {
            break;
        }
        let mut next = next.iter();
        live.retain(|_| next.next().is_some_and(|(_, barrier)| barrier.is_some()));
    }
    found
}

/// Sorts threads by what they do next. Gives `None` if none waits, or if the run stops first.
fn compare<'t>(next: &[(&Trace<'_>, Option<&'t Passage>)], number: usize) -> Option<Split<'t>> {
    let barriers = next.iter().filter_map(|(_, barrier)| *barrier);
    let first = barriers.min_by_key(|barrier| &barrier.moment)?;
    let (mut reaching, mut skipping, mut leaving) = (Vec::new(), Vec::new(), Vec::new());
    for (trace, barrier) in next {
        match (barrier, trace.end) {
            (Some(barrier), _) if barrier.moment == first.moment => reaching.push(trace.thread),
            (Some(_), _) | (None, End::Finished) => skipping.push(trace.thread),
            (None, End::Exited) => leaving.push(trace.thread),
            (None, End::Stopped) => return None,
            (None, End::Lost) => {}
        }
    }
    let left_by_return = skipping.is_empty();
    Some(Split {
        barrier: first,
        number,
        reaching,
        missing: if left_by_return { leaving } else { skipping },
        left_by_return,
    })
}

/// Names those in the first block among them.
fn name_threads(grid: Grid, threads: &[Thread]) -> String {
    let block = threads[0].block;
    let threads = threads.iter().take_while(|thread| thread.block == block);
    grid.name_threads(block, threads.map(|thread| thread.index as usize))
}
