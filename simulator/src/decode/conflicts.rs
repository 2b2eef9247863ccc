//! Which accesses can never race? The race check skips those, and keeps no shadow for them.
//!
//! - A read of a global array that the launch does not write. To find the written ones, we follow
//!   the base of each store back through copies, arithmetic and calls to a kernel's parameters.
//! - A read of shared memory with a barrier between it and every shared write, on both sides.
//! - A shared atomic with a barrier between it and every plain shared access, likewise.
//! - An atomic on a global array that the launch surely neither loads from nor stores to.
//!
//! The same tracing finds the shared arrays whose accesses differ in size, and so can overlap in part.

use rustc_hash::FxHashSet;
use tgc_assembler::{ArrayId, FunctionKind, Opcode, Space};

use super::flow::Flow;
use super::{Access, AccessKind, DecodedStep, Prepared};
use crate::lanes::FramePlace;

/// Past this many steps of tracing for each instruction, every parameter counts as written.
const TRACING_BUDGET: usize = 64;

pub(crate) struct Conflicts {
    /// For each function, the numbers of the parameter parts that may end up as a store's base.
    written: Vec<Vec<u32>>,
    /// The same for loads.
    read: Vec<Vec<u32>>,
    /// The same for plain loads and stores, where they have no other base.
    plain: Vec<Option<Vec<u32>>>,
    /// By address.
    quiet: Vec<bool>,
    /// The shared arrays that are used both in words and in pairs of words.
    mixed: Vec<ArrayId>,
}

impl Conflicts {
    pub fn find(prepared: &Prepared) -> Self {
        let flows: Vec<Flow> = prepared
            .routines
            .iter()
            .map(|routine| Flow::new(prepared.steps_of(routine), routine.code.start))
            .collect();
        let every_parameter = |number: usize| Bases {
            parameters: (0..prepared.routines[number].parameters.len() as u32).collect(),
            shared: Vec::new(),
            is_sure: false,
        };
        let bases = |of: fn(&DecodedStep) -> &[FramePlace]| {
            trace_bases(prepared, &flows, of)
                .unwrap_or_else(|| (0..flows.len()).map(every_parameter).collect())
                .into_iter()
        };
        let shared = |of| bases(of).flat_map(|bases| bases.shared);
        let paired: FxHashSet<ArrayId> = shared(shared_bases::<2>).collect();
        Self {
            mixed: shared(shared_bases::<1>)
                .filter(|it| paired.contains(it))
                .collect(),
            written: bases(written_bases).map(|bases| bases.parameters).collect(),
            read: bases(read_bases).map(|bases| bases.parameters).collect(),
            plain: bases(plain_bases)
                .map(|bases| bases.is_sure.then_some(bases.parameters))
                .collect(),
            quiet: (0..flows.len())
                .flat_map(|routine| quiet_accesses(prepared, routine, &flows[routine]))
                .collect(),
        }
    }

    /// `None` if a plain load or store might reach any array.
    pub fn plainly_used_parameters(&self, routine: u32) -> Option<&[u32]> {
        self.plain[routine as usize].as_deref()
    }

    pub fn written_parameters(&self, routine: u32) -> &[u32] {
        &self.written[routine as usize]
    }

    pub fn read_parameters(&self, routine: u32) -> &[u32] {
        &self.read[routine as usize]
    }

    pub fn has_mixed_sizes(&self, array: ArrayId) -> bool {
        self.mixed.contains(&array)
    }

    #[inline(always)]
    pub fn is_quiet(&self, address: u32) -> bool {
        self.quiet[address as usize]
    }
}

/// Where the bases of some of a function's accesses come from.
#[derive(Clone)]
struct Bases {
    parameters: Vec<u32>,
    shared: Vec<ArrayId>,
    /// Whether each is simply a copy of a parameter.
    is_sure: bool,
}

fn is_load(access: &Access) -> bool {
    matches!(access.kind, AccessKind::Load(_))
}

fn is_atomic(access: &Access) -> bool {
    matches!(access.kind, AccessKind::Atomic { .. })
}

fn written_bases(step: &DecodedStep) -> &[FramePlace] {
    match step {
        DecodedStep::Access(access) if access.space == Space::Global && !is_load(access) => {
            std::slice::from_ref(&access.base)
        }
        DecodedStep::CompareSwap { addresses } => &addresses[..1],
        _ => &[],
    }
}

fn read_bases(step: &DecodedStep) -> &[FramePlace] {
    match step {
        DecodedStep::Access(access) if access.space == Space::Global && is_load(access) => {
            std::slice::from_ref(&access.base)
        }
        _ => &[],
    }
}

fn plain_bases(step: &DecodedStep) -> &[FramePlace] {
    match step {
        DecodedStep::Access(access) if access.space == Space::Global && !is_atomic(access) => {
            std::slice::from_ref(&access.base)
        }
        DecodedStep::CompareSwap { addresses } => addresses,
        _ => &[],
    }
}

fn shared_bases<const WORDS: u32>(step: &DecodedStep) -> &[FramePlace] {
    match step {
        DecodedStep::Access(access)
            if access.space == Space::Shared && access.element.words() == WORDS =>
        {
            std::slice::from_ref(&access.base)
        }
        _ => &[],
    }
}

/// For each function. `None` if it cannot tell.
fn trace_bases(
    prepared: &Prepared,
    flows: &[Flow],
    bases_of: fn(&DecodedStep) -> &[FramePlace],
) -> Option<Vec<Bases>> {
    let nothing = Bases {
        parameters: Vec::new(),
        shared: Vec::new(),
        is_sure: true,
    };
    let mut found = vec![nothing; flows.len()];
    let mut unsure = Vec::new();
    let mut calls = vec![Vec::new(); flows.len()];
    // Each entry is a function, a step of it, and a place whose value before that step is wanted.
    let mut pending: Vec<(usize, usize, FramePlace)> = Vec::new();
    for (number, routine) in prepared.routines.iter().enumerate() {
        for (index, step) in prepared.steps_of(routine).iter().enumerate() {
            match step {
                DecodedStep::Call { routine, arguments } => {
                    calls[*routine as usize].push((number, index, arguments))
                }
                _ if step.jumps_anywhere() => return None,
                _ => pending.extend(bases_of(step).iter().map(|&base| (number, index, base))),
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
            if !found[number].parameters.contains(&(parameter as u32)) {
                found[number].parameters.push(parameter as u32);
                pending.extend(calls[number].iter().map(|&(caller, index, arguments)| {
                    (caller, index, arguments[parameter].place)
                }));
            }
            continue;
        }
        let mut is_copy = index > 0;
        for before in flows[number].predecessors(index) {
            let mut follow = |place: FramePlace| pending.push((number, before, place));
            match &prepared.steps_of(routine)[before] {
                DecodedStep::Copy { input, output } if output.place == place => follow(*input),
                DecodedStep::Compute(step) if step.output.place == place => {
                    is_copy = false;
                    step.inputs.into_iter().for_each(follow)
                }
                DecodedStep::Call { arguments, .. }
                    if routine.results.iter().any(|result| result.1.place == place) =>
                {
                    is_copy = false;
                    arguments.iter().for_each(|argument| follow(argument.place));
                }
                DecodedStep::SharedAddress { array, output } if output.place == place => {
                    is_copy = false;
                    found[number].shared.push(*array);
                }
                step if step.output().is_some_and(|output| output.place == place) => {
                    is_copy = false
                }
                _ => follow(place),
            }
        }
        unsure.extend((!is_copy).then_some(number));
    }
    while let Some(number) = unsure.pop() {
        if std::mem::replace(&mut found[number].is_sure, false) {
            unsure.extend(calls[number].iter().map(|&(caller, ..)| caller));
        }
    }
    Some(found)
}

/// For each step of a function, whether it is a shared access that nothing can race with.
fn quiet_accesses(prepared: &Prepared, number: usize, flow: &Flow) -> Vec<bool> {
    let far_from_writes = far_from(prepared, number, flow, |access| !is_load(access));
    let far_from_plain = far_from(prepared, number, flow, |access| !is_atomic(access));
    let steps = prepared
        .steps_of(&prepared.routines[number])
        .iter()
        .enumerate();
    steps
        .map(|(index, step)| match step {
            DecodedStep::Access(access) if is_atomic(access) => far_from_plain[index],
            _ => far_from_writes[index],
        })
        .collect()
}

/// For each step of a function, whether no rival shared access can come between the same two barriers.
fn far_from(
    prepared: &Prepared,
    number: usize,
    flow: &Flow,
    is_rival: fn(&Access) -> bool,
) -> Vec<bool> {
    let routine = &prepared.routines[number];
    let steps = prepared.steps_of(routine);
    let is_kernel = prepared
        .program
        .functions
        .get(number)
        .is_some_and(|function| function.kind == FunctionKind::Kernel);
    if !is_kernel || steps.iter().any(DecodedStep::jumps_anywhere) {
        return vec![false; steps.len()];
    }
    let is_barrier = |index: usize| matches!(steps[index], DecodedStep::Barrier(_));
    // A callee may do anything; and what a thread did before it left, no later barrier orders.
    let is_loud = |&index: &usize| {
        let opcode = prepared.program.code[routine.code.start as usize + index].opcode;
        matches!(&steps[index], DecodedStep::Access(access) if access.space == Space::Shared && is_rival(access))
            || matches!(opcode, Opcode::Call | Opcode::Exit)
    };
    let successors = |index: usize| {
        let start = routine.code.start;
        steps[index]
            .successors(start + index as u32)
            .map(|next| (next - start) as usize)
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
