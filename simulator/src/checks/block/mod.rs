//! What one block needs to be checked: its clock, and its shared and local memory.
//!
//! Nothing here knows of another block, so each core could have a [`BlockChecks`] of its own.

mod affine_proof;
mod local;
mod owners;
mod reach;

use super::shadow::{Collision, Marker, Shadow};
use super::written::Written;
use crate::budget::Meter;
use crate::decode::Conflicts;
use crate::lanes::{Mask, Registers};
use crate::observer::Touch;
use affine_proof::AffineProof;
pub(super) use local::LocalWritten;

/// Serves one block after another.
pub(super) struct BlockChecks<'a> {
    pub state: BlockState,
    pub marker: Marker<'a>,
    shared: Shadow,
    proof: AffineProof,
}

const _: () = {
    const fn can_move_to_another_core<T: Send>() {}
    can_move_to_another_core::<BlockChecks>()
};

/// What a block keeps while it waits at a grid barrier.
#[derive(Default)]
pub(super) struct BlockState {
    pub index: u32,
    pub shared: Written,
    pub local: LocalWritten,
    /// After a divergent barrier, whatever goes wrong in the block only follows from that.
    pub is_out_of_step: bool,
}

impl BlockState {
    pub fn reset(&mut self, index: u32, shared_words: usize, lanes: usize) {
        (self.index, self.is_out_of_step) = (index, false);
        self.shared.reset(shared_words);
        self.local.reset(lanes);
    }
}

impl<'a> BlockChecks<'a> {
    pub fn new(meter: &'a Meter) -> Self {
        Self {
            state: BlockState::default(),
            marker: Marker::new(meter),
            shared: Shadow::new(0, true),
            proof: AffineProof::default(),
        }
    }

    pub fn start_launch(&mut self, shared_words: usize) {
        self.shared = Shadow::new(shared_words, true);
        self.marker.clock.start_phase();
    }

    pub fn finish_launch(&mut self) {
        self.shared.release(&mut self.marker.pool);
    }

    pub fn start_turn(&mut self) {
        self.marker.clock.start_turn(self.state.index);
        self.proof.clear();
    }

    #[inline(always)]
    pub fn check_shared(
        &mut self,
        touch: &Touch,
        registers: &mut Registers,
        conflicts: &Conflicts,
    ) -> Vec<Collision> {
        // No barrier orders what a thread did before it ended, and both proofs count on barriers.
        let is_settled = self.state.is_out_of_step
            || (!self.marker.clock.has_ended_threads()
                && (conflicts.is_quiet(touch.address) || self.proof.admit(touch, registers)));
        if is_settled {
            return Vec::new();
        }
        self.proof.give_up(&mut self.shared, &mut self.marker);
        self.shared.check(touch, 0, registers, &mut self.marker)
    }

    /// Whether the proofs alone show that a shared access races with none since the barrier.
    pub fn proves(&mut self, touch: &Touch, registers: &mut Registers) -> bool {
        self.proof.admit(touch, registers)
    }

    pub fn end_threads(&mut self, mask: &Mask) {
        self.proof.give_up(&mut self.shared, &mut self.marker);
        self.marker.clock.end_threads(mask);
    }

    #[inline(always)]
    pub fn pass_barrier(&mut self, in_step: bool) {
        self.marker.clock.now += 1;
        self.proof.clear();
        self.state.is_out_of_step |= !in_step;
    }

    /// Starts the clock again.
    pub fn forget(&mut self) {
        self.shared.forget();
        (self.marker.clock, self.marker.pool) = Default::default();
        self.marker.clock.start_turn(self.state.index);
    }
}
