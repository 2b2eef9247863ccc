//! How long does a warp wait for an access?
//!
//! A core has one queue of requests. Each cycle serves one sector, or one pass over the banks, so
//! a scattered access holds up the warps behind it too.

use tgc_assembler::Space;
use tgc_diagnostics::Usage;

use super::cache::{Cache, Lookup};
use super::memory::Memory;
use super::trace::Request;
use super::{Description, Stall};

pub(super) struct LoadStoreUnit {
    pub cache: Cache,
    pub free_at: u64,
}

pub(super) struct Answer {
    /// When a load has its value, or the warp may go on after any other access.
    pub cycle: u64,
    pub reason: Stall,
    /// The sectors that went to memory.
    pub misses: u32,
}

impl LoadStoreUnit {
    pub fn new(machine: &Description) -> Self {
        Self {
            cache: Cache::new(machine),
            free_at: 0,
        }
    }

    pub fn serve(
        &mut self,
        now: u64,
        (request, places): (Request, &[u64]),
        machine: &Description,
        memory: &mut Memory,
    ) -> Answer {
        let start = now.max(self.free_at);
        if request.space == Space::Shared {
            return self.serve_shared(start, request, machine);
        }
        if request.passes > 0 {
            return self.serve_constant(start, request, machine);
        }
        let (sectors, addresses) = places.split_at(request.sectors.into());
        self.free_at = start + sectors.len() as u64;
        let sectors = (start..).zip(sectors.iter().copied());
        if (request.space, request.usage) == (Space::Global, Usage::Atomic) {
            let sent = sectors.fold(start, |sent, (cycle, _)| sent.max(memory.send(cycle)));
            memory.sweep(now);
            let turn = |&address| memory.take_turn(address, sent, machine.atomic_latency.into());
            let last_turn = addresses.iter().map(turn).max().unwrap_or(sent);
            return Answer {
                cycle: last_turn + u64::from(machine.memory_latency),
                reason: Stall::Atomic,
                misses: request.sectors.into(),
            };
        }
        let mut answer = Answer {
            cycle: start,
            reason: Stall::Memory,
            misses: 0,
        };
        for (cycle, sector) in sectors {
            let (done, is_miss) = match (request.space, request.usage) {
                // A store goes past the cache, and needs a channel but no answer.
                (Space::Global, Usage::Write) => (memory.send(cycle) + 1, true),
                // No other core can see local memory, so it may stay in the cache.
                (_, Usage::Write) => match self.cache.look_up(sector, || memory.send(cycle) + 1) {
                    Lookup::Hit { .. } => (cycle + 1, false),
                    Lookup::Miss { arrival } => (arrival, true),
                },
                _ => {
                    let fetch = || memory.send(cycle) + u64::from(machine.memory_latency);
                    match self.cache.look_up(sector, fetch) {
                        Lookup::Hit { arrival } => {
                            (arrival.max(cycle + u64::from(machine.cache_latency)), false)
                        }
                        Lookup::Miss { arrival } => (arrival, true),
                    }
                }
            };
            answer.cycle = answer.cycle.max(done);
            answer.misses += u32::from(is_miss);
        }
        answer
    }

    /// The constant cache is taken to hold all of constant memory.
    fn serve_constant(&mut self, start: u64, request: Request, machine: &Description) -> Answer {
        self.free_at = start + u64::from(request.passes);
        Answer {
            cycle: self.free_at - 1 + u64::from(machine.cache_latency),
            reason: Stall::Memory,
            misses: 0,
        }
    }

    fn serve_shared(&mut self, start: u64, request: Request, machine: &Description) -> Answer {
        let (reason, repeats) = match request.usage {
            Usage::Atomic => (Stall::Atomic, u64::from(request.turns) - 1),
            _ => (Stall::SharedMemory, 0),
        };
        self.free_at =
            start + u64::from(request.passes) + repeats * u64::from(machine.atomic_latency);
        let cycle = match request.usage {
            Usage::Write => self.free_at,
            _ => self.free_at - 1 + u64::from(machine.shared_latency),
        };
        Answer {
            cycle,
            reason,
            misses: 0,
        }
    }
}
