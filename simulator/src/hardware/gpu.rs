//! The whole machine, and its clock.
//!
//! The engine delivers blocks one by one. The clock runs only until there is room for the next, so
//! only the traces of the blocks that are on cores are held.
//!
//! A block too long to hold comes in pieces, and each is dispatched like a block. That keeps the
//! cores as busy as the blocks side by side would. But a block's pieces may then overlap in time,
//! so a launch is made to last at least as long as such blocks would take whole, a place each.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tgc_assembler::{FunctionId, Program};

use super::core::{Core, Surroundings, Timing};
use super::dispatcher::{DeviceControlRegister, Dispatcher};
use super::log::{Ear, Log};
use super::memory::Memory;
use super::trace::{BlockTrace, TraceEnding};
use super::{Description, Event, Residence, Stall};
use crate::Grid;

pub(super) struct Gpu<'a> {
    pub around: Surroundings<'a>,
    pub dispatcher: Dispatcher,
    /// Made when a launch first needs them.
    cores: Vec<Core>,
    /// For each core in use, when it next has something to do.
    agenda: Vec<u64>,
    pub now: u64,
    pub record: Record,
    /// For each grid barrier's address, how many warps wait and the sum of the cycles at which they came.
    at_grid_barrier: FxHashMap<u32, (u64, u128)>,
    /// For each block that came in pieces, the cycles of them all.
    chains: BTreeMap<u32, u64>,
    /// The start of the launch, or the opening of its last grid barrier.
    phase_start: u64,
}

/// What the cores have held in this launch.
#[derive(Default)]
pub(super) struct Record {
    pub start: u64,
    pub residences: Vec<Residence>,
    /// How many of those to keep.
    pub room: usize,
    /// The time on cores, summed over blocks.
    pub block_cycles: u64,
    pub has_pieces: bool,
}

impl<'a> Gpu<'a> {
    pub fn new(program: &Program, machine: &'a Description, listener: Option<Ear<'a>>) -> Self {
        Self {
            around: Surroundings {
                machine,
                timings: Timing::of_each(program, machine),
                memory: Memory::new(machine),
                log: Log::new(program.code.len(), listener),
            },
            dispatcher: Dispatcher::default(),
            cores: Vec::new(),
            agenda: Vec::new(),
            now: 0,
            record: Record::default(),
            at_grid_barrier: FxHashMap::default(),
            chains: BTreeMap::new(),
            phase_start: 0,
        }
    }

    pub fn start(
        &mut self,
        kernel: Option<FunctionId>,
        grid: Grid,
        blocks_per_core: u32,
        room: usize,
    ) {
        let machine = self.around.machine;
        let threads_per_block = grid.threads.iter().product();
        let threads = u64::from(threads_per_block) * u64::from(grid.blocks.iter().product::<u32>());
        let control = DeviceControlRegister {
            threads,
            threads_per_block,
        };
        self.dispatcher = Dispatcher::new(control, machine.cores, blocks_per_core);
        let blocks = self.dispatcher.blocks;
        let in_use = machine.cores.min(blocks);
        let new = self.cores.len() as u32..in_use;
        self.cores
            .extend(new.map(|number| Core::new(number, machine)));
        self.agenda.resize(in_use as usize, u64::MAX);
        self.record = Record {
            start: self.now,
            room,
            ..Record::default()
        };
        self.start_phase();
        self.around.log.tell(self.now, || Event::KernelStart {
            kernel,
            grid,
            threads,
            blocks,
        });
    }

    /// Runs until a core has room for the block, and leaves a used trace in its place.
    pub fn dispatch(&mut self, trace: &mut BlockTrace) {
        let core = loop {
            match self.dispatcher.hand_out(&self.cores[..self.agenda.len()]) {
                Some(core) => break core,
                None => self.run_until_a_block_leaves(),
            }
        };
        let delay = if trace.is_sequel {
            0
        } else {
            self.around.machine.dispatch_cycles
        };
        let block = trace.block;
        let slot = self.cores[core].admit(trace, self.now, self.now + u64::from(delay));
        self.agenda[core] = self.cores[core].scheduler.next_cycle();
        self.around.log.tell(self.now, || Event::Dispatch {
            block,
            core: core as u32,
            slot,
        });
    }

    /// The blocks meet through memory, so the barrier opens one latency after the last has come.
    pub fn pass_grid_barrier(&mut self) {
        self.drain();
        self.now += u64::from(self.around.machine.memory_latency);
        for (address, (warps, arrivals)) in self.at_grid_barrier.drain() {
            let waited = u128::from(warps) * u128::from(self.now) - arrivals;
            self.around
                .log
                .at(address)
                .stalls
                .add(Stall::GridBarrier, waited as u64);
        }
        self.start_phase();
        self.around.log.tell(self.now, || Event::GridBarrierOpens);
    }

    pub fn finish(&mut self) {
        self.drain();
        self.at_grid_barrier.clear();
        self.around.log.tell(self.now, || Event::KernelDone);
    }

    /// What the caches hold may be stale, now that the writes of other cores must be seen.
    fn start_phase(&mut self) {
        self.phase_start = self.now;
        for core in &mut self.cores[..self.agenda.len()] {
            core.load_store.cache.empty();
        }
    }

    fn drain(&mut self) {
        while !self.dispatcher.is_idle() {
            self.run_until_a_block_leaves();
        }
        let stores_done = self.now.max(self.around.memory.idle_at());
        let mut places =
            vec![self.phase_start; self.chains.len().min(self.dispatcher.capacity as usize)];
        for cycles in std::mem::take(&mut self.chains).into_values() {
            *places.iter_mut().min().expect("a launch has a place") += cycles;
        }
        self.now = places.into_iter().fold(stores_done, u64::max);
    }

    fn run_until_a_block_leaves(&mut self) {
        loop {
            let due = self
                .agenda
                .iter()
                .copied()
                .min()
                .expect("a launch has a core");
            self.now = self.now.max(due);
            for core in 0..self.agenda.len() {
                while self.agenda[core] <= self.now {
                    let freed = self.cores[core].step(self.now, &mut self.around);
                    if self.dispatcher.running == 1 {
                        self.cores[core].run_lone_warp(&mut self.around);
                    }
                    self.agenda[core] = self.cores[core].scheduler.next_cycle();
                    if let Some(slot) = freed {
                        return self.release(core as u32, slot);
                    }
                }
            }
        }
    }

    fn release(&mut self, core: u32, slot: u32) {
        self.dispatcher.take_back();
        let (trace, since) = self.cores[core as usize].tenant(slot);
        let (block, now, record) = (trace.block, self.now, &mut self.record);
        record.block_cycles += now - since;
        if record.residences.len() < record.room {
            let (start, end) = (since - record.start, now - record.start);
            record.residences.push(Residence {
                block,
                core,
                slot,
                start,
                end,
            });
        }
        if trace.is_sequel || trace.ending == TraceEnding::Cut {
            record.has_pieces = true;
            *self.chains.entry(block).or_default() += now - since;
        }
        if let TraceEnding::GridBarrier { address } = trace.ending {
            let (warps, arrivals) = self.at_grid_barrier.entry(address).or_default();
            *warps += trace.warps.len() as u64;
            *arrivals += trace.warps.len() as u128 * u128::from(now);
        }
        self.around.log.tell(now, || match trace.ending {
            TraceEnding::Done => Event::BlockDone { block, core, slot },
            _ => Event::BlockWaits { block, core, slot },
        });
    }
}
