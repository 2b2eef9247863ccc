//! Which of the traced accesses race?
//!
//! Sorting puts the accesses to each element side by side. Two of them are unordered if they are
//! in one interval of one block, or in different blocks with no grid barrier between them. Each
//! access is compared with a few writers only, so a thousand threads on one element stay cheap.
//!
//! What fences and warp barriers order depends on data and on masks. A pair that they could order is
//! left to the run.

use std::ptr;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use tgc_assembler::limits::WARP_SIZE;
use tgc_diagnostics::Usage;

use super::barriers;
use super::sample::Sample;
use super::trace::{Access, Thread};
use crate::analysis::interpret::Memory;
use crate::ir::Instruction;

/// How many writers of one element the other accesses are compared with.
const WRITERS: usize = 8;

/// Two accesses that race, in the order in which a run makes them.
pub(super) type Conflict<'t, 'a> = [&'t Access<'a>; 2];

/// Gives one conflict for each pair of instructions. Those within a block come first.
pub(super) fn conflicts<'t, 'a>(sample: &'t Sample<'a>) -> Vec<Conflict<'t, 'a>> {
    let accesses = worth_comparing(sample);
    let mut found = Conflicts {
        has_fence: sample.has_fence(),
        ..Conflicts::default()
    };
    let same_interval = |a: &&Access<'_>, b: &&Access<'_>| {
        (a.address, a.event.interval) == (b.address, b.event.interval)
    };
    for group in accesses.chunk_by(same_interval) {
        found.search(group, |thread| thread.index);
    }
    let same_stage = |a: &&Access<'_>, b: &&Access<'_>| {
        a.address == b.address && a.event.interval.grid_barriers == b.event.interval.grid_barriers
    };
    for group in accesses.chunk_by(same_stage) {
        // Each block has shared memory of its own.
        if matches!(group[0].address.memory, Memory::Global(_)) {
            found.search(group, |thread| thread.block);
        }
    }
    found.conflicts
}

/// The accesses to arrays that are written, before anything else goes wrong, by element and time.
fn worth_comparing<'t, 'a>(sample: &'t Sample<'a>) -> Vec<&'t Access<'a>> {
    let all = || sample.traces.values().flat_map(|trace| &trace.accesses);
    let writes = all().filter(|access| access.usage != Usage::Read);
    let written: FxHashSet<Memory> = writes.map(|access| access.address.memory).collect();
    let is_orderly = barriers::orderly(sample);
    let stop = sample.first_fault().map(|fault| fault.interval);
    let mut accesses: Vec<_> = all()
        .filter(|access| written.contains(&access.address.memory))
        .filter(|access| is_orderly(access.event.interval))
        .filter(|access| stop.is_none_or(|stop| access.event.interval < stop))
        .collect();
    accesses.sort_by_cached_key(|access| (access.address, access.event.interval));
    accesses
}

#[derive(Default)]
struct Conflicts<'t, 'a> {
    has_fence: bool,
    conflicts: Vec<Conflict<'t, 'a>>,
    instructions: FxHashSet<[*const Instruction; 2]>,
}

impl<'t, 'a> Conflicts<'t, 'a> {
    /// Nothing orders two accesses of the group if their threads are of different parties.
    fn search(&mut self, group: &[&'t Access<'a>], party: impl Fn(Thread) -> u32) {
        let party = |access: &Access<'_>| party(access.event.thread);
        for writer in writers(group, party) {
            for &other in group {
                if party(writer) != party(other)
                    && clash(writer, other)
                    && !self.may_be_ordered([writer, other])
                {
                    self.add([writer, other]);
                }
            }
        }
    }

    /// Whether either may come after the other by way of an atomic or a warp barrier.
    fn may_be_ordered(&self, pair: Conflict<'_, '_>) -> bool {
        let [first, second] =
            pair.map(|it| (it.event.thread.block, it.event.thread.index / WARP_SIZE));
        pair.iter().any(|Access { past, event, .. }| {
            // A barrier hands on what another thread's atomic has seen.
            let may_have_heard =
                past.atomics > 0 || past.has_warp_barrier || event.interval.barriers > 0;
            (self.has_fence && may_have_heard) || (first == second && past.has_warp_barrier)
        })
    }

    fn add(&mut self, mut conflict: Conflict<'t, 'a>) {
        let mut instructions = conflict.map(|access| ptr::from_ref(access.event.instruction));
        instructions.sort();
        if self.instructions.insert(instructions) {
            conflict.sort_by_key(|it| (it.event.interval, &it.event.moment, it.event.thread));
            self.conflicts.push(conflict);
        }
    }
}

/// Two parties for each instruction that writes, so that every access has a stranger among them.
fn writers<'t, 'a>(
    group: &[&'t Access<'a>],
    party: impl Fn(&Access<'_>) -> u32,
) -> SmallVec<[&'t Access<'a>; WRITERS]> {
    let mut writers: SmallVec<[&Access<'_>; WRITERS]> = SmallVec::new();
    for &access in group.iter().filter(|access| access.usage != Usage::Read) {
        let mut twins =
            (writers.iter()).filter(|it| ptr::eq(it.event.instruction, access.event.instruction));
        let is_new = twins.next().is_none_or(|it| party(it) != party(access));
        if is_new && twins.next().is_none() && writers.len() < WRITERS {
            writers.push(access);
        }
    }
    writers
}

/// Whether two unordered accesses to one element surely race.
fn clash(a: &Access<'_>, b: &Access<'_>) -> bool {
    match (a.usage, b.usage) {
        (Usage::Write, Usage::Write) => a.stored.zip(b.stored).is_some_and(|(a, b)| a != b),
        (first, second) => first != second,
    }
}
