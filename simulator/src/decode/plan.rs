//! What a kernel needs, through all the functions that it may call.

use rustc_hash::{FxHashMap, FxHashSet};
use tgc_assembler::limits::SHARED_BYTES;
use tgc_assembler::{ArrayId, Collective, Opcode, Placement, Program, Space};
use tgc_diagnostics::Usage;

use super::{Access, AccessKind, DecodedStep, Prepared, Watch};
use crate::memory::DynamicMemory;

pub(crate) struct KernelPlan {
    pub routine: u32,
    /// The address of each shared array.
    pub shared_addresses: FxHashMap<ArrayId, u32>,
    /// What the simulator holds, with a whole word for a narrow element.
    pub shared_words: u64,
    /// What a GPU would need, which is what the limit and the hardware model count.
    pub shared_bytes: u64,
    /// The part of those that the launch gives, whether or not the kernel has a use for it.
    pub given_bytes: u64,
    pub dynamic: DynamicMemory,
    /// Whether shared elements of different sizes overlap, so that the checks must take them apart.
    pub has_mixed_sizes: bool,
    pub prints: bool,
    pub has_fence: bool,
    /// One that reaches no further than its block.
    pub has_block_fence: bool,
    pub has_block_barrier: bool,
    /// Whether lanes wait for each other anywhere: at a warp barrier, shuffle, vote or match.
    pub has_collective: bool,
    pub has_grid_barrier: bool,
    pub has_warp_barrier: bool,
    /// Whether anything but `blockIdx` and shared memory tells a thread which others are in its
    /// block: a vote, a warp operation, or a shared total that the notes follow.
    sees_its_block: bool,
    has_wide_shared: bool,
    /// The most that a thread can need; `None` if a function can call itself.
    pub local_words: Option<u64>,
    pub has_atomic: bool,
    pub has_global_atomic: bool,
    /// Whether a thread may learn of other blocks from an atomic or a `CAS`, as with a lock.
    pub hears_other_blocks: bool,
    /// The sums whose totals a block keeps for itself, by address.
    pub totals: Vec<u32>,
}

impl KernelPlan {
    /// The first `loose_words` of shared memory belong to no array.
    pub fn new(prepared: &Prepared, routine: u32, loose_words: u32, given_bytes: u64) -> Self {
        let mut plan = Self {
            routine,
            shared_addresses: FxHashMap::default(),
            shared_words: loose_words.into(),
            shared_bytes: 4 * u64::from(loose_words),
            given_bytes,
            dynamic: DynamicMemory::default(),
            has_mixed_sizes: false,
            prints: false,
            has_collective: false,
            has_fence: false,
            has_block_fence: false,
            has_grid_barrier: false,
            has_block_barrier: false,
            has_warp_barrier: false,
            sees_its_block: false,
            has_wide_shared: false,
            local_words: None,
            has_atomic: false,
            has_global_atomic: false,
            hears_other_blocks: false,
            totals: Vec::new(),
        };
        let mut reached = FxHashSet::from_iter([routine]);
        let (mut pending, mut calls) = (vec![routine], FxHashSet::default());
        let mut shared_sizes = FxHashSet::default();
        while let Some(routine) = pending.pop() {
            for address in prepared.routines[routine as usize].code.clone() {
                match prepared.steps[address as usize] {
                    DecodedStep::Call {
                        routine: callee, ..
                    } => {
                        calls.insert((routine, callee));
                        pending.extend(reached.insert(callee).then_some(callee));
                    }
                    DecodedStep::SharedAddress { array, .. } => plan.place(array, prepared),
                    DecodedStep::Barrier(barrier) if barrier.opcode != Opcode::SyncGrid => {
                        plan.has_block_barrier = true;
                        plan.sees_its_block |= barrier.vote.is_some();
                    }
                    DecodedStep::Barrier(_) => plan.has_grid_barrier = true,
                    DecodedStep::Collective(step) => {
                        plan.has_collective = true;
                        plan.has_warp_barrier |= step.collective == Collective::Barrier;
                    }
                    DecodedStep::Fence { across_blocks } => {
                        plan.has_fence = true;
                        plan.has_block_fence |= !across_blocks;
                    }
                    DecodedStep::Access(access) if access.space == Space::Shared => {
                        shared_sizes.insert(access.element.words());
                        plan.has_atomic |= access.usage() == Usage::Atomic;
                        if access.float32_sum().is_some() {
                            plan.totals.push(address);
                            plan.sees_its_block = true;
                        }
                    }
                    DecodedStep::Access(Access {
                        space: Space::Global,
                        kind: AccessKind::Atomic { .. },
                        ..
                    }) => {
                        (plan.has_atomic, plan.has_global_atomic) = (true, true);
                        plan.hears_other_blocks = plan.hears_other_blocks
                            || prepared.is_exchange(address as usize)
                            || prepared.is_result_used(address);
                    }

                    DecodedStep::Compute(sum) if matches!(sum.watch, Some(Watch::Total(_))) => {
                        plan.totals.push(address)
                    }
                    DecodedStep::CompareSwap { .. } => plan.hears_other_blocks = true,
                    DecodedStep::AskWarp { .. } => plan.sees_its_block = true,
                    DecodedStep::Print(_) => plan.prints = true,
                    _ => {}
                }
            }
        }
        plan.place_dynamic(prepared.program);
        plan.has_wide_shared = shared_sizes.contains(&2);
        let own_words = |&it: &u32| u64::from(prepared.routines[it as usize].local_words);
        plan.local_words = (!has_cycle(calls)).then(|| reached.iter().map(own_words).sum());
        let is_mixed = |&array: &ArrayId| prepared.conflicts().has_mixed_sizes(array);
        plan.has_mixed_sizes = plan.dynamic.has_mixed_sizes
            || (shared_sizes.len() > 1 && plan.shared_addresses.keys().any(is_mixed));
        plan
    }

    /// Whether a checked block does the same, and looks the same to the checks, whenever it runs, so
    /// long as no other block uses its elements.
    pub fn has_independent_blocks(&self) -> bool {
        !(self.prints
            || self.hears_other_blocks
            || self.has_grid_barrier
            || self.has_fence
            || self.has_warp_barrier)
    }

    pub fn can_bundle(&self) -> bool {
        self.has_independent_blocks()
            && !(self.sees_its_block || self.has_collective || self.has_mixed_sizes)
            && self.dynamic.end().is_none()
    }

    /// In a bundle, the words from one block's shared memory to the next's.
    #[inline(always)]
    pub fn shared_stride(&self) -> usize {
        self.shared_words as usize
            + (self.shared_words as usize & usize::from(self.has_wide_shared))
    }

    /// A shared array of the kernel, as the source has it.
    pub fn shared_array<'a>(
        &self,
        id: ArrayId,
        program: &'a Program,
    ) -> Option<(&'a str, Placement)> {
        let address = *self.shared_addresses.get(&id)?;
        Some(program.declared_array(id, address.into(), self.dynamic.bytes))
    }

    /// The dynamic arrays come after all the others.
    fn place_dynamic(&mut self, program: &Program) {
        self.shared_bytes = self.shared_bytes.saturating_add(self.given_bytes);
        // Such a launch is refused.
        if self.shared_bytes > SHARED_BYTES.into() {
            return;
        }
        let arrays = self
            .shared_addresses
            .iter_mut()
            .map(|(&id, address)| (program.array(id), address));
        let arrays: Vec<_> = arrays.filter(|(array, _)| array.is_dynamic()).collect();
        let elements = arrays.iter().map(|(array, _)| array.element);
        self.dynamic =
            DynamicMemory::new(self.given_bytes as u32, elements, self.shared_words as u32);
        for (array, address) in arrays {
            let window = self.dynamic.window_for(array.element);
            *address = window.expect("each array has a window").words.start;
        }
        self.shared_words = self.dynamic.end().map_or(self.shared_words, u64::from);
    }

    fn place(&mut self, id: ArrayId, prepared: &Prepared) {
        self.shared_addresses.entry(id).or_insert_with(|| {
            let array = prepared.program.array(id);
            let address = self
                .shared_words
                .saturating_add(self.shared_words % u64::from(array.element.words()));
            self.shared_words = address.saturating_add(array.words());
            self.shared_bytes = self.shared_bytes.saturating_add(array.bytes());
            address as u32
        });
    }
}

/// Drops the calls to functions that call nothing, for as long as there are any.
fn has_cycle(mut calls: FxHashSet<(u32, u32)>) -> bool {
    loop {
        let callers: FxHashSet<u32> = calls.iter().map(|&(caller, _)| caller).collect();
        if calls
            .extract_if(|(_, callee)| !callers.contains(callee))
            .count()
            == 0
        {
            return !calls.is_empty();
        }
    }
}
