//! Which core gets the next block?
//!
//! The host writes the launch's thread count into the device control register. From it the
//! dispatcher works out the blocks, hands each to the core that has the fewest, and counts those
//! that come back.

use super::core::Core;

/// How the host tells the GPU what to run.
#[derive(Clone, Copy)]
pub(super) struct DeviceControlRegister {
    pub threads: u64,
    pub threads_per_block: u32,
}

#[derive(Default)]
pub(super) struct Dispatcher {
    pub blocks: u32,
    /// How many blocks the cores can hold together, if the launch has that many.
    pub capacity: u32,
    /// Handed out, and not yet back.
    pub running: u32,
}

impl Dispatcher {
    pub fn new(control: DeviceControlRegister, cores: u32, blocks_per_core: u32) -> Self {
        let blocks = control.threads.div_ceil(control.threads_per_block.into()) as u32;
        Self {
            blocks,
            capacity: blocks.min(cores.saturating_mul(blocks_per_core)),
            running: 0,
        }
    }

    /// `None` while all cores are full.
    pub fn hand_out(&mut self, cores: &[Core]) -> Option<usize> {
        if self.running == self.capacity {
            return None;
        }
        self.running += 1;
        (0..cores.len()).min_by_key(|&core| cores[core].blocks)
    }

    pub fn take_back(&mut self) {
        self.running -= 1;
    }

    pub fn is_idle(&self) -> bool {
        self.running == 0
    }
}
