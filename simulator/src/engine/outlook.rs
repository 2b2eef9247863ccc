//! What the recorder may see of a block between two instructions.

use super::Block;
use crate::lanes::Mask;
use crate::memory::Buffer;

/// Live threads that are in one place.
pub(crate) struct Party<'a> {
    pub mask: &'a Mask,
    /// Of their next instruction, or of the barrier that they wait at.
    pub address: u32,
    pub is_waiting: bool,
}

impl Block {
    pub fn parties(&self) -> impl Iterator<Item = Party<'_>> {
        let schedule = &self.schedule;
        let groups = schedule.others().chain([&schedule.running]);
        groups.filter(|group| !group.mask.is_empty()).map(|group| {
            let is_waiting = (schedule.waiting.iter()).any(|other| std::ptr::eq(other, group));
            Party {
                mask: &group.mask,
                address: group.address - u32::from(is_waiting),
                is_waiting,
            }
        })
    }

    /// The running threads' next instruction, unless others may join them or go first.
    pub fn undisturbed_next(&self) -> Option<u32> {
        let (schedule, address) = (&self.schedule, self.schedule.running.address);
        let is_free = address < schedule.stop || schedule.is_converged();
        (is_free && !self.running().is_empty()).then_some(address)
    }

    pub fn shared_buffer(&self) -> &Buffer {
        &self.shared
    }
}
