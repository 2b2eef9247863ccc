//! What the engine needs to know of each loop: may it be waiting, and does it hold a barrier?

use std::ops::Range;

use rustc_hash::FxHashMap;
use tgc_assembler::{Effect, Opcode, Space};

use super::flow::Flow;
use super::{AccessKind, DecodedStep, Prepared};

/// A backward branch, and the code that it repeats.
pub(crate) struct Loop {
    pub code: Range<u32>,
    /// How likely it is to be waiting for another thread: what a round costs of a group's turn.
    pub impatience: u32,
    /// Whether it, or a function that it calls, may read global memory, and may plainly store there.
    pub reads_global: bool,
    pub stores_global: bool,
    /// For a loop around a barrier, where threads must agree on the round.
    pub counted: Option<Counted>,
}

#[derive(Clone, Copy)]
pub(crate) struct Counted {
    /// Just after the last of the branches back to this loop's start.
    pub end: u32,
    /// Whether the barrier may be for the grid, so that blocks must agree too.
    pub across_blocks: bool,
}

impl Loop {
    pub fn new(code: Range<u32>) -> Self {
        Self {
            code,
            impatience: 0,
            reads_global: false,
            stores_global: false,
            counted: None,
        }
    }
}

/// Some addresses, in order.
pub(super) struct Addresses(pub Vec<u32>);

impl Addresses {
    fn any_in(&self, code: &Range<u32>) -> bool {
        let first = self.0.partition_point(|&address| address < code.start);
        self.0
            .get(first)
            .is_some_and(|address| code.contains(address))
    }
}

impl Prepared<'_> {
    pub(super) fn study_loops(&mut self) {
        if self.loops.is_empty() {
            return;
        }
        // A loop can only wait for another thread by reading memory, and a lock or a flag does so atomically.
        let locks =
            self.leading_to(|address| self.is_exchange(address) || self.is_atomic_load(address));
        let reads = self.reaching(|opcode, step| match step {
            DecodedStep::Access(access) => !matches!(access.kind, AccessKind::Store(_)),
            _ => matches!(opcode.specification().effect, Effect::Load | Effect::Atomic),
        });
        let barriers = self.reaching(|opcode, _| opcode.specification().effect == Effect::Barrier);
        let grid_barriers = self.reaching(|opcode, _| opcode == Opcode::SyncGrid);
        let global_reads = self.reaching(|_, step| match step {
            DecodedStep::Access(access) => {
                access.space == Space::Global && !matches!(access.kind, AccessKind::Store(_))
            }
            DecodedStep::CompareSwap { .. } | DecodedStep::Service(_) => true,
            _ => false,
        });
        let global_stores = self.reaching(|_, step| {
            matches!(step, DecodedStep::Access(access)
                if access.space == Space::Global && matches!(access.kind, AccessKind::Store(_)))
        });
        // Loops were added in order of their branches, so the last for a start is the longest.
        let ends: FxHashMap<u32, u32> = self
            .loops
            .iter()
            .map(|around| (around.code.start, around.code.end))
            .collect();
        let flow = Flow::new(&self.steps, 0);
        for around in &mut self.loops {
            around.impatience = if locks.any_in(&around.code) {
                256
            } else {
                reads.any_in(&around.code).into()
            };
            around.reads_global = global_reads.any_in(&around.code);
            around.stores_global = global_stores.any_in(&around.code);
            let whole = around.code.start..ends[&around.code.start];
            // Hand-written code also jumps backwards to come home from a detour, which is no round.
            let is_entered_only_at_start = || {
                whole.clone().skip(1).all(|address| {
                    flow.branches_into(address as usize)
                        .all(|from| whole.contains(&(from as u32)))
                })
            };
            let reaches_its_end = || {
                whole.clone().skip(1).all(|address| {
                    flow.predecessors(address as usize)
                        .any(|from| from < address as usize)
                })
            };
            if barriers.any_in(&whole) && is_entered_only_at_start() && reaches_its_end() {
                around.counted = Some(Counted {
                    end: whole.end,
                    across_blocks: grid_barriers.any_in(&whole),
                });
            }
        }
    }

    /// The instructions of a kind, and the calls that may lead to one.
    fn reaching(&self, wanted: fn(Opcode, &DecodedStep) -> bool) -> Addresses {
        self.leading_to(|address| wanted(self.program.code[address].opcode, &self.steps[address]))
    }

    /// The same for a test of each address.
    pub(super) fn leading_to(&self, wanted: impl Fn(usize) -> bool) -> Addresses {
        let mut calls = vec![Vec::new(); self.routines.len()];
        let mut found = Vec::new();
        for (address, step) in (0..).zip(&self.steps) {
            match step {
                DecodedStep::Call { routine, .. } => calls[*routine as usize].push(address),
                _ if wanted(address as usize) => found.push(address),
                _ => {}
            }
        }
        let mut next = 0;
        while let Some(&address) = found.get(next) {
            if let Some(function) = self.program.function_at(address) {
                found.append(&mut calls[function.0 as usize]);
            }
            next += 1;
        }
        found.sort_unstable();
        Addresses(found)
    }

    /// Whether a thread at `from` can get to `to` without going backwards.
    pub fn leads_forward(&self, from: u32, to: u32) -> bool {
        let mut reached = vec![false; to.saturating_sub(from) as usize + 1];
        reached[0] = from <= to;
        for address in from..to {
            let next = self.steps[address as usize].successors(address);
            for next in next.filter(|next| (address..=to).contains(next)) {
                reached[(next - from) as usize] |= reached[(address - from) as usize];
            }
        }
        reached[reached.len() - 1]
    }
}
