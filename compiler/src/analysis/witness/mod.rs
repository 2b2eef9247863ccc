//! Witnesses: which threads surely race, index out of bounds, or disagree about a barrier or a mask?
//!
//! For each launch that surely happens, `sample` chooses some threads and `trace` records what each
//! surely does. `barriers`, `warps` and `races` then compare the traces. A finding names real threads and a
//! real element, so a run confirms it. Silence proves nothing, and the simulator has the last word.

mod barriers;
mod races;
mod report;
mod sample;
#[cfg(test)]
mod tests;
mod trace;
mod warps;

use cranelift_entity::SecondaryMap;
use tgc_assembler::{FunctionKind, Position, PositionKind};
use tgc_diagnostics::{Diagnostic, Sources, Span};

use super::interpret::Walker;
use super::launches::{KnownLaunch, KnownLaunches};
use crate::ir::{Function, FunctionId, Module, Operation};
use sample::Sample;
use trace::Subject;

/// The work, in instructions walked, that a program gets whatever its size.
const BUDGET: usize = 48_000;
/// The work that each of its instructions adds.
const BUDGET_PER_INSTRUCTION: usize = 12;
/// How many different launches of one kernel are sampled.
const LAUNCHES_SAMPLED: usize = 8;

#[derive(Debug, Default)]
pub(crate) struct Witnessed {
    /// Races, wrong masks, and indices out of bounds.
    pub diagnostics: Vec<Diagnostic>,
    /// At most one for each barrier.
    pub barriers: Vec<BarrierWitness>,
}

/// Threads of a sure launch that disagree about a barrier.
#[derive(Clone, Debug)]
pub(crate) struct BarrierWitness {
    pub barrier: Span,
    pub launch: Option<Span>,
    /// Who surely waits there, as in "threads 0 to 5 of block 1".
    pub reaching: String,
    /// Who surely does not.
    pub missing: String,
    /// All of `missing` left by a `return` of the kernel.
    pub left_by_return: bool,
}

pub(crate) fn findings(walker: &Walker<'_>, known: &KnownLaunches, sources: &Sources) -> Witnessed {
    let (launches, unlaunched) = (sure_launches(known), unlaunched_kernels(walker.module));
    let mut search = Search {
        walker,
        sources,
        budget: BUDGET + BUDGET_PER_INSTRUCTION * walker.size,
        reserve: 2 * BUDGET,
        samples_left: launches.len() + 2 * unlaunched.len(),
        races: report::Races::default(),
        found: Witnessed::default(),
    };
    for (kernel, launch) in launches {
        let stops_the_run = search.check_launch(kernel, launch);
        if stops_the_run {
            break;
        }
    }
    for kernel in unlaunched {
        search.check_unlaunched(kernel);
    }
    let barriers = &mut search.found.barriers;
    barriers.sort_by_key(|witness| (witness.barrier, witness.left_by_return));
    barriers.dedup_by_key(|witness| witness.barrier);
    search.found.diagnostics.extend(search.races.diagnostics);
    search.found
}

/// In the order in which the host makes them.
fn sure_launches(known: &KnownLaunches) -> Vec<(FunctionId, &KnownLaunch)> {
    let mut launches = Vec::new();
    for (kernel, of_kernel) in known.iter() {
        let sure = of_kernel.launches.iter().filter(|launch| launch.sure);
        launches.extend(sure.take(LAUNCHES_SAMPLED).map(|launch| (kernel, launch)));
    }
    launches.sort_by_key(|(_, launch)| launch.order);
    launches
}

fn unlaunched_kernels(module: &Module) -> Vec<FunctionId> {
    let of_kind = |kind| {
        let functions = module.functions.iter();
        functions.filter_map(move |(id, function)| (function.kind == kind).then_some(id))
    };
    // With no host code, the command line launches the kernel.
    if of_kind(FunctionKind::Host).next().is_none() {
        return Vec::new();
    }
    let mut launched: SecondaryMap<FunctionId, bool> = SecondaryMap::new();
    for instruction in module.functions.values().flat_map(Function::instructions) {
        if let Operation::Launch(kernel) = instruction.operation {
            launched[kernel] = true;
        }
    }
    of_kind(FunctionKind::Kernel)
        .filter(|&kernel| !launched[kernel])
        .collect()
}

struct Search<'a> {
    walker: &'a Walker<'a>,
    sources: &'a Sources,
    budget: usize,
    /// Work set aside for naming all the threads that disagree about a barrier.
    reserve: usize,
    samples_left: usize,
    races: report::Races,
    found: Witnessed,
}

impl<'a> Search<'a> {
    /// Says whether the launch surely stops the run.
    fn check_launch(&mut self, kernel: FunctionId, launch: &KnownLaunch) -> bool {
        let mut sample = self.sample(Subject::launched(kernel, launch));
        let witnesses = barriers::witnesses(&mut sample, &mut self.reserve);
        self.found.barriers.extend(witnesses);
        let wrong_mask = warps::wrong_mask(&mut sample, &mut self.reserve);
        let known = |new: &Diagnostic| {
            self.found
                .diagnostics
                .iter()
                .any(|it| (it.code, it.span) == (new.code, new.span))
        };
        let wrong_mask = wrong_mask.filter(|it| !known(it));
        self.found.diagnostics.extend(wrong_mask);
        self.diagnose(&sample);
        sample.first_fault().is_some()
    }

    /// What thread 0 does alone holds for every launch. What takes more than that is a warning.
    fn check_unlaunched(&mut self, kernel: FunctionId) {
        let function = &self.walker.module.functions[kernel];
        let alone = self.sample(Subject::unlaunched(kernel, function, false));
        self.diagnose(&alone);
        if alone.first_fault().is_some() || !tells_threads_apart(function) {
            self.samples_left -= 1;
            return;
        }
        let pair = self.sample(Subject::unlaunched(kernel, function, true));
        self.diagnose(&pair);
    }

    /// Each sample gets an equal share of what is left, and no more than half the basic budget
    /// beyond what the size of the program earns.
    fn sample(&mut self, subject: Subject) -> Sample<'a> {
        let most = BUDGET / 2 + BUDGET_PER_INSTRUCTION * self.walker.size;
        let share = most.min(self.budget / self.samples_left);
        let (sample, spent) = Sample::take(self.walker, subject, share);
        self.budget = self.budget.saturating_sub(spent);
        self.samples_left -= 1;
        sample
    }

    fn diagnose(&mut self, sample: &Sample<'a>) {
        for conflict in races::conflicts(sample) {
            self.races.add(&conflict, sample, self.sources);
        }
        self.found
            .diagnostics
            .extend(report::out_of_bounds(sample, self.sources));
    }
}

/// A kernel that never reads `threadIdx.x` may well be meant for one thread a block.
fn tells_threads_apart(kernel: &Function) -> bool {
    let thread_index = Operation::Position(Position {
        kind: PositionKind::ThreadIndex,
        axis: 0,
    });
    kernel.instructions().any(|it| it.operation == thread_index)
}
