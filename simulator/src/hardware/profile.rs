//! What the model counts.

use tgc_assembler::{FunctionId, Space};
use tgc_diagnostics::Usage;

use crate::Grid;

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// The first [`Profile::LAUNCHES_KEPT`], in the order of [`crate::Outcome::launches`].
    pub launches: Vec<LaunchProfile>,
    /// Of all launches, kept or not. Host code takes no time.
    pub cycles: u64,
}

impl Profile {
    pub const LAUNCHES_KEPT: usize = 100_000;
    /// How many [`LaunchProfile::instructions`] a whole run keeps.
    pub const INSTRUCTIONS_KEPT: usize = 200_000;
    /// How many [`LaunchProfile::blocks`] one launch keeps; a whole run keeps 16 times as many.
    pub const BLOCKS_KEPT: usize = 4096;
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LaunchProfile {
    /// `None` for a bare program.
    pub kernel: Option<FunctionId>,
    pub grid: Grid,
    /// The cycles of all earlier launches.
    pub start: u64,
    pub cycles: u64,
    /// Whether a block ran too long to hold its trace, and was timed in pieces. Times and cache hits
    /// are then close, and the other counts still exact.
    pub is_estimate: bool,
    pub occupancy: Occupancy,
    pub counters: Counters,
    /// Each count is that of the thread with the most.
    pub most_by_one_thread: Accesses,
    /// Those that ran, by address. Empty once the run has kept its share.
    pub instructions: Vec<(u32, Counters)>,
    /// The first to leave their cores.
    pub blocks: Vec<Residence>,
}

/// How much of a core a launch fills.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Occupancy {
    /// How many blocks a core can hold at once. At least 1, even if the block is too large.
    pub blocks_per_core: u32,
    pub limit: Limit,
    /// False if one block needs more than a core has, so that a real GPU would refuse the launch.
    pub fits: bool,
    pub warps_per_block: u32,
    pub registers_per_thread: u32,
    pub shared_bytes_per_block: u64,
    /// The share of a core's places for warps that so many blocks fill, from 0 to 1.
    pub theoretical: f64,
    /// The share that blocks did fill, over all cores and cycles.
    pub achieved: f64,
}

/// What a core runs out of first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    Warps,
    Blocks,
    Registers,
    SharedMemory,
}

/// Of one instruction, or summed over a launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Instructions issued, each by one warp.
    pub issues: u64,
    /// The lanes that took part in them, and those that a full warp would have had.
    pub active_lanes: u64,
    pub lanes: u64,
    /// Issues for only some of the threads that the warp started with.
    pub divergent_issues: u64,
    pub global_loads: Traffic,
    pub global_stores: Traffic,
    pub global_atomics: Traffic,
    /// Local arrays and spilled registers.
    pub local_loads: Traffic,
    pub local_stores: Traffic,
    /// In sectors of global and local loads.
    pub cache_hits: u64,
    pub cache_misses: u64,
    /// Accesses to shared memory, each by one warp.
    pub shared_requests: u64,
    /// The passes that they took beyond those that their size needs.
    pub bank_conflicts: u64,
    /// 32 for a 32-way conflict, 1 for none, and 0 with no shared access.
    pub worst_conflict: u32,
    /// Reads of constant memory, each by one warp.
    pub constant_requests: u64,
    /// One for each different address in each of them, so as many as there are if all are broadcasts.
    pub constant_turns: u64,
    /// Warp operations, each by one warp. A match counts as a vote.
    pub shuffles: u64,
    pub votes: u64,
    pub warp_barriers: u64,
    /// Atomics summed over threads, and how many of them were on global memory.
    pub atomic_lanes: u64,
    pub global_atomic_lanes: u64,
    /// Lanes of atomics that had to wait for a lane of their warp with the same address.
    pub atomic_conflicts: u64,
    /// Charged to the instruction that the warp waits for.
    pub stalls: Stalls,
    /// Floating-point operations, summed over threads, and how many of them were on `float64`.
    pub flops: u64,
    pub float64_flops: u64,
    /// What went through the channels, in whole sectors: stores, atomics and misses of the cache.
    pub bytes_moved: u64,
    /// The global elements that threads used, each time that one did.
    pub bytes_requested: u64,
    /// Strided global requests whose warp used the elements in between too, as of a pixel's colours.
    pub interleaved_requests: u64,
    /// For which a group of processing elements was held, and a load-store unit.
    pub issue_cycles: u64,
    pub load_store_cycles: u64,
}

impl Counters {
    /// The share of lanes that did work, from 0 to 1.
    pub fn simd_efficiency(&self) -> f64 {
        match self.lanes {
            0 => 1.0,
            lanes => self.active_lanes as f64 / lanes as f64,
        }
    }

    /// Whether most of its global requests are interleaved.
    #[doc(hidden)]
    pub fn is_interleaved(&self) -> bool {
        2 * self.interleaved_requests > self.global_loads.requests + self.global_stores.requests
    }

    /// `None` if nothing was loaded.
    pub fn cache_hit_rate(&self) -> Option<f64> {
        let sectors = self.cache_hits + self.cache_misses;
        (sectors > 0).then(|| self.cache_hits as f64 / sectors as f64)
    }

    pub(super) fn traffic(&mut self, space: Space, usage: Usage) -> &mut Traffic {
        match (space, usage) {
            (Space::Local, Usage::Write) => &mut self.local_stores,
            (Space::Local, _) => &mut self.local_loads,
            (_, Usage::Read) => &mut self.global_loads,
            (_, Usage::Write) => &mut self.global_stores,
            (_, Usage::Atomic) => &mut self.global_atomics,
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.issues += other.issues;
        self.active_lanes += other.active_lanes;
        self.lanes += other.lanes;
        self.divergent_issues += other.divergent_issues;
        self.global_loads.add(other.global_loads);
        self.global_stores.add(other.global_stores);
        self.global_atomics.add(other.global_atomics);
        self.local_loads.add(other.local_loads);
        self.local_stores.add(other.local_stores);
        self.cache_hits += other.cache_hits;
        self.cache_misses += other.cache_misses;
        self.shared_requests += other.shared_requests;
        self.bank_conflicts += other.bank_conflicts;
        self.worst_conflict = self.worst_conflict.max(other.worst_conflict);
        self.constant_requests += other.constant_requests;
        self.constant_turns += other.constant_turns;
        self.shuffles += other.shuffles;
        self.votes += other.votes;
        self.warp_barriers += other.warp_barriers;
        self.atomic_lanes += other.atomic_lanes;
        self.global_atomic_lanes += other.global_atomic_lanes;
        self.atomic_conflicts += other.atomic_conflicts;
        self.flops += other.flops;
        self.float64_flops += other.float64_flops;
        self.bytes_moved += other.bytes_moved;
        self.bytes_requested += other.bytes_requested;
        self.interleaved_requests += other.interleaved_requests;
        self.issue_cycles += other.issue_cycles;
        self.load_store_cycles += other.load_store_cycles;
        for reason in Stall::ALL {
            self.stalls.add(reason, other.stalls.of(reason));
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// Accesses, each by one warp.
    pub requests: u64,
    pub sectors: u64,
    /// How many would have done, had each request's elements been side by side.
    pub ideal_sectors: u64,
}

impl Traffic {
    pub fn sectors_per_request(&self) -> Option<f64> {
        (self.requests > 0).then(|| self.sectors as f64 / self.requests as f64)
    }

    /// Whether one request, for these sorted addresses, strides over records that lie two or more to a sector.
    #[doc(hidden)]
    pub fn is_of_small_records(&self, addresses: &[u64]) -> bool {
        self.sectors >= 2 * self.ideal_sectors
            && 2 * self.sectors <= addresses.chunk_by(u64::eq).count() as u64
    }

    pub(super) fn add(&mut self, other: Self) {
        self.requests += other.requests;
        self.sectors += other.sectors;
        self.ideal_sectors += other.ideal_sectors;
    }
}

/// Why a warp cannot issue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stall {
    /// It waits for global, constant or local memory.
    Memory,
    SharedMemory,
    Atomic,
    Barrier,
    GridBarrier,
    /// It is ready, but the processing elements are busy with other warps.
    NotSelected,
}

impl Stall {
    pub const ALL: [Self; 6] = [
        Self::Memory,
        Self::SharedMemory,
        Self::Atomic,
        Self::Barrier,
        Self::GridBarrier,
        Self::NotSelected,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Memory => "memory",
            Self::SharedMemory => "shared memory",
            Self::Atomic => "atomic",
            Self::Barrier => "barrier",
            Self::GridBarrier => "grid barrier",
            Self::NotSelected => "not selected",
        }
    }
}

/// Cycles of waiting, summed over warps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stalls([u64; Stall::ALL.len()]);

impl Stalls {
    pub fn of(&self, reason: Stall) -> u64 {
        self.0[reason as usize]
    }

    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    pub(super) fn add(&mut self, reason: Stall, cycles: u64) {
        self.0[reason as usize] += cycles;
    }
}

/// In elements. An atomic is a read and a write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Accesses {
    pub global_reads: u64,
    pub global_writes: u64,
    pub shared_reads: u64,
    pub shared_writes: u64,
}

/// A block's time on a core, in cycles from the start of the launch. It stays again after each
/// grid barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Residence {
    pub block: u32,
    pub core: u32,
    /// Which of the core's places for blocks.
    pub slot: u32,
    pub start: u64,
    pub end: u64,
}
