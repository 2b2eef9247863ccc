//! Where is each thread of a block that has paused before a dispatch?

use tgc_assembler::Space;

use super::Block;
use super::schedule::{Frame, Group};
use crate::decode::Prepared;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadStatus {
    /// It takes part in the next dispatch.
    Executing,
    MaskedOff,
    /// At a barrier, or at a warp operation that other lanes have yet to reach.
    Waiting,
    Finished,
}

/// One call that a thread is in.
#[derive(Clone, Copy)]
pub(crate) struct Call {
    pub routine: u32,
    /// Where its registers start.
    pub registers: usize,
    pub address: u32,
}

impl Block {
    pub fn next_address(&self) -> u32 {
        self.schedule.running.address
    }

    pub fn depth(&self) -> usize {
        self.schedule.running.callers.len()
    }

    fn group_holding(&self, lane: usize) -> Option<&Group> {
        let mut groups = [&self.schedule.running]
            .into_iter()
            .chain(self.schedule.others());
        groups.find(|group| group.mask.contains(lane))
    }

    pub fn status(&self, lane: usize) -> ThreadStatus {
        let holds = |group: &Group| group.mask.contains(lane);
        if holds(&self.schedule.running) {
            ThreadStatus::Executing
        } else if self.schedule.waiting.iter().any(holds) {
            ThreadStatus::Waiting
        } else if self.schedule.others().any(holds) {
            ThreadStatus::MaskedOff
        } else {
            ThreadStatus::Finished
        }
    }

    /// Innermost first.
    pub fn calls(&self, lane: usize, prepared: &Prepared) -> Vec<Call> {
        let call = |frame: Frame, address: u32| {
            let code = &prepared.routines[frame.routine as usize].code;
            Call {
                routine: frame.routine,
                registers: frame.registers as usize,
                address: address.min(code.end.saturating_sub(1)),
            }
        };
        let Some(group) = self.group_holding(lane) else {
            return vec![call(self.first_frame, u32::MAX)];
        };
        let is_waiting = self.status(lane) == ThreadStatus::Waiting;
        let callers = group.callers.iter().rev();
        std::iter::once(call(group.frame, group.address - u32::from(is_waiting)))
            .chain(callers.map(|caller| call(caller.frame, caller.resume - 1)))
            .collect()
    }

    /// A run of shared words, or of any thread's local words; `None` if they are not all there.
    pub fn own_words(
        &self,
        space: Space,
        (address, words): (i32, usize),
        lane: usize,
    ) -> Option<Vec<u32>> {
        let start = usize::try_from(address).ok()?;
        match space {
            Space::Shared => self.shared.copy(start, words),
            _ => self.local.copy(start, words, lane),
        }
    }
}
