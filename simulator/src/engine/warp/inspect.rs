//! What a tool may ask about the lanes of a warp, between two instructions.

use tgc_assembler::{Collective, Shuffle};

use crate::decode::WarpStep;
use crate::engine::Block;
use crate::lanes::WARP;

impl Block {
    /// The operation at which a thread waits for its warp, and the lanes that have yet to come.
    pub fn warp_wait(&self, thread: usize) -> Option<(Collective, u32)> {
        let (number, lane) = (thread / WARP, thread % WARP);
        let warp = self
            .warps
            .get(number)
            .filter(|it| it.waiting >> lane & 1 != 0)?;
        let meeting = warp.meeting_of(number, lane);
        let awaited = warp.expected(meeting.offer.mask) & !warp.finished & !meeting.lanes;
        Some((meeting.offer.collective, awaited))
    }

    /// The thread whose value a running one is about to ask for, unless that lane is absent.
    pub fn shuffle_source(
        &self,
        shuffle: Shuffle,
        step: &WarpStep,
        thread: usize,
    ) -> Option<usize> {
        let [mask, selector] =
            [step.mask, step.selector].map(|it| self.registers.integer(it, thread));
        let lane = shuffle.source(thread % WARP, selector);
        let is_there = self.warps[thread / WARP].expected(mask as u32) >> lane & 1 != 0;
        is_there.then_some(thread / WARP * WARP + lane)
    }
}
