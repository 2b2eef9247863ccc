//! When does global memory serve a sector?
//!
//! All cores share a few channels. A sector takes the one that is free first and keeps it busy for
//! a while, which limits bandwidth. Atomics are done here too, one at a time for each address.

use rustc_hash::FxHashMap;

use super::Description;

pub(super) struct Memory {
    /// The cycle at which each is next free.
    channels: Vec<u64>,
    /// They are taken in rotation, as the one that was taken longest ago is free first.
    next_channel: usize,
    cycles_per_sector: u64,
    /// The cycle at which each address is free for its next atomic.
    locks: FxHashMap<u64, u64>,
    sweep_at: usize,
}

impl Memory {
    pub fn new(machine: &Description) -> Self {
        Self {
            channels: vec![0; machine.channels as usize],
            next_channel: 0,
            cycles_per_sector: machine.cycles_per_sector.into(),
            locks: FxHashMap::default(),
            sweep_at: 0,
        }
    }

    /// The cycle at which a channel takes a sector that is offered at `cycle`.
    pub fn send(&mut self, cycle: u64) -> u64 {
        let channel = &mut self.channels[self.next_channel];
        let start = cycle.max(*channel);
        *channel = start + self.cycles_per_sector;
        self.next_channel = (self.next_channel + 1) % self.channels.len();
        start
    }

    /// The cycle at which an atomic that comes at `cycle` gets its turn, which lasts `cycles`.
    pub fn take_turn(&mut self, address: u64, cycle: u64, cycles: u64) -> u64 {
        let free_at = self.locks.entry(address).or_default();
        let start = cycle.max(*free_at);
        *free_at = start + cycles;
        start
    }

    /// Now and then, forgets the addresses that are free again.
    pub fn sweep(&mut self, now: u64) {
        if self.locks.len() > self.sweep_at {
            self.locks.retain(|_, free_at| *free_at > now);
            self.sweep_at = 2 * self.locks.len() + 1024;
        }
    }

    /// The cycle at which the last sector has gone through.
    pub fn idle_at(&self) -> u64 {
        self.channels.iter().copied().max().unwrap_or(0)
    }
}
