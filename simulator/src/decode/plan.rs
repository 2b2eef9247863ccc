//! What a kernel needs, through all the functions that it may call.

use rustc_hash::{FxHashMap, FxHashSet};
use tgc_assembler::{ArrayId, Opcode};

use super::{DecodedStep, Prepared};

pub(crate) struct KernelPlan {
    pub routine: u32,
    /// The address of each shared array.
    pub shared_addresses: FxHashMap<ArrayId, u32>,
    /// What the simulator holds, with a whole word for a narrow element.
    pub shared_words: u64,
    /// What a GPU would need, which is what the limit and the hardware model count.
    pub shared_bytes: u64,
    pub prints: bool,
    pub has_block_barrier: bool,
    pub has_grid_barrier: bool,
}

impl KernelPlan {
    /// The first `loose_words` of shared memory belong to no array.
    pub fn new(prepared: &Prepared, routine: u32, loose_words: u32) -> Self {
        let mut plan = Self {
            routine,
            shared_addresses: FxHashMap::default(),
            shared_words: loose_words.into(),
            shared_bytes: 4 * u64::from(loose_words),
            prints: false,
            has_grid_barrier: false,
            has_block_barrier: false,
        };
        let mut reached = FxHashSet::from_iter([routine]);
        let mut pending = vec![routine];
        while let Some(routine) = pending.pop() {
            for address in prepared.routines[routine as usize].code.clone() {
                match prepared.steps[address as usize] {
                    DecodedStep::Call { routine, .. } if reached.insert(routine) => {
                        pending.push(routine)
                    }
                    DecodedStep::SharedAddress { array, .. } => plan.place(array, prepared),
                    DecodedStep::Barrier(barrier) if barrier.opcode != Opcode::SyncGrid => {
                        plan.has_block_barrier = true
                    }
                    DecodedStep::Barrier(_) => plan.has_grid_barrier = true,
                    DecodedStep::Print(_) => plan.prints = true,
                    _ => {}
                }
            }
        }
        plan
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
