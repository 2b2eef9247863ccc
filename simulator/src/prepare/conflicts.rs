//! Which reads can never race? The race check skips those, and keeps no shadow for them.
//!
//! - A read of a global array that the launch does not write. To find the written ones, we follow
//!   the base of each store back through copies, arithmetic and calls to a kernel's parameters.
//! - A read of shared memory with a barrier between it and every shared write, on both sides.

use rustc_hash::FxHashSet;
use tgc_assembler::{FunctionKind, Opcode, Space};

use super::flow::Flow;
use super::{AccessKind, Prepared, Step};
use crate::lanes::Place;

/// Past this many steps of tracing for each instruction, every parameter counts as written.
const TRACING_BUDGET: usize = 64;

pub(crate) struct Conflicts {
    /// For each function, the numbers of the parameter parts that may end up as a store's base.
    written: Vec<Vec<u32>>,
    /// By address.
    quiet: Vec<bool>,
}

impl Conflicts {
    pub fn find(prepared: &Prepared) -> Self {
        let flows: Vec<Flow> = prepared
            .routines
            .iter()
            .map(|routine| Flow::new(prepared.steps_of(routine), routine.code.start))
            .collect();
        let every_parameter = || {
            prepared
                .routines
                .iter()
                .map(|routine| (0..routine.parameters.len() as u32).collect())
                .collect()
        };
        Self {
            written: trace_stores(prepared, &flows).unwrap_or_else(every_parameter),
            quiet: (0..flows.len())
                .flat_map(|routine| quiet_reads(prepared, routine, &flows[routine]))
                .collect(),
        }
    }

    pub fn written_parameters(&self, routine: u32) -> &[u32] {
        &self.written[routine as usize]
    }

    #[inline(always)]
    pub fn is_quiet(&self, address: u32) -> bool {
        self.quiet[address as usize]
    }
}

fn writes(step: &Step, space: Space) -> Option<Place> {
    match step {
        Step::Access(access)
            if access.space == space && !matches!(access.kind, AccessKind::Load(_)) =>
        {
            Some(access.base)
        }
        Step::CompareSwap { addresses } if space == Space::Global => Some(addresses[0]),
        _ => None,
    }
}

/// `None` if it cannot tell.
fn trace_stores(prepared: &Prepared, flows: &[Flow]) -> Option<Vec<Vec<u32>>> {
    let mut written = vec![Vec::new(); flows.len()];
    let mut calls = vec![Vec::new(); flows.len()];
    // Each entry is a function, a step of it, and a place whose value before that step is wanted.
    let mut pending: Vec<(usize, usize, Place)> = Vec::new();
    for (number, routine) in prepared.routines.iter().enumerate() {
        for (index, step) in prepared.steps_of(routine).iter().enumerate() {
            match step {
                Step::Call { routine, arguments } => {
                    calls[*routine as usize].push((number, index, arguments))
                }
                _ if step.jumps_anywhere() => return None,
                _ => pending.extend(writes(step, Space::Global).map(|base| (number, index, base))),
            }
        }
    }
    let mut seen = FxHashSet::default();
    while let Some((number, index, place)) = pending.pop() {
        let routine = &prepared.routines[number];
        if !seen.insert((number as u32, index as u32, place.0)) {
            continue;
        }
        if seen.len() > TRACING_BUDGET * prepared.steps.len() {
            return None;
        }
        if let Some(parameter) = routine
            .parameters
            .iter()
            .position(|known| known.is_some_and(|known| known.place == place))
        {
            if !written[number].contains(&(parameter as u32)) {
                written[number].push(parameter as u32);
                pending.extend(calls[number].iter().map(|&(caller, index, arguments)| {
                    (caller, index, arguments[parameter].place)
                }));
            }
            continue;
        }
        for before in flows[number].predecessors(index) {
            let mut follow = |place: Place| pending.push((number, before, place));
            match &prepared.steps_of(routine)[before] {
                Step::Copy { input, output } if output.place == place => follow(*input),
                Step::Compute(step) if step.output.place == place => {
                    step.inputs.into_iter().for_each(follow)
                }
                Step::Call { arguments, .. }
                    if routine.results.iter().any(|result| result.1.place == place) =>
                {
                    arguments.iter().for_each(|argument| follow(argument.place));
                }
                step if step.output().is_some_and(|output| output.place == place) => {}
                _ => follow(place),
            }
        }
    }
    Some(written)
}

/// For each step of a function, whether no shared write can come between the same two barriers.
fn quiet_reads(prepared: &Prepared, number: usize, flow: &Flow) -> Vec<bool> {
    let routine = &prepared.routines[number];
    let steps = prepared.steps_of(routine);
    let is_kernel = prepared
        .program
        .functions
        .get(number)
        .is_some_and(|function| function.kind == FunctionKind::Kernel);
    if !is_kernel || steps.iter().any(Step::jumps_anywhere) {
        return vec![false; steps.len()];
    }
    let is_barrier = |index: usize| matches!(steps[index], Step::Barrier(_));
    // A callee may write; and what a thread did before it left, no later barrier orders.
    let is_loud = |&index: &usize| {
        let opcode = prepared.program.code[routine.code.start as usize + index].opcode;
        writes(&steps[index], Space::Shared).is_some()
            || matches!(opcode, Opcode::Call | Opcode::Exit)
    };
    let successors = |index: usize| {
        let targets = steps[index]
            .edges()
            .iter()
            .map(|edge| (edge.target - routine.code.start) as usize);
        targets
            .chain(steps[index].falls_through().then_some(index + 1))
            .filter(|&next| next < steps.len())
            .collect()
    };
    // Two threads between the same barriers may be on different paths from the first of them.
    let before = spread(
        (0..steps.len()).filter(is_loud).collect(),
        steps.len(),
        |index| flow.predecessors(index).collect(),
        is_barrier,
    );
    let near = spread(
        (0..steps.len()).filter(|&index| before[index]).collect(),
        steps.len(),
        successors,
        is_barrier,
    );
    near.into_iter().map(|near| !near).collect()
}

/// Everything that can be reached from `pending` without passing a barrier.
fn spread(
    mut pending: Vec<usize>,
    length: usize,
    next: impl Fn(usize) -> smallvec::SmallVec<[usize; 2]>,
    is_barrier: impl Fn(usize) -> bool,
) -> Vec<bool> {
    let mut reached = vec![false; length];
    while let Some(index) = pending.pop() {
        if !is_barrier(index) && !std::mem::replace(&mut reached[index], true) {
            pending.extend(next(index));
        }
    }
    reached
}
