//! Which GPU is being modelled?
//!
//! A description is a plain list of numbers: sizes of the parts, and latencies in cycles. It
//! changes how long a launch takes, and never what the launch computes.

/// The parameters of a modelled GPU. Start from [`Description::tiny`] or [`Description::warp32`].
///
/// The model expects every number to be at least 1, except `dispatch_cycles` and `cache_bytes`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    /// What reports call the machine.
    pub name: String,
    /// Cores, each of which runs whole blocks.
    pub cores: u32,
    /// Processing elements in a core. A wider warp takes several cycles to issue, and with
    /// enough for several warps, that many issue in one cycle.
    pub processing_elements: u32,
    /// Threads that issue an instruction together; at most 64.
    pub warp_size: u32,
    /// The most warps that a core holds at once.
    pub warps_per_core: u32,
    /// The most blocks that a core holds at once.
    pub blocks_per_core: u32,
    /// Registers that the threads on a core divide among them.
    pub registers_per_core: u32,
    /// Words of shared memory that the blocks on a core divide among them.
    pub shared_words_per_core: u32,
    /// Banks of shared memory, each one word wide; at most 64.
    pub banks: u32,
    /// The unit in which global memory is moved and cached: a power of two from 4 to 256.
    pub sector_bytes: u32,
    /// The size of each core's cache: a multiple of `sector_bytes * cache_ways`, or 0 for none.
    pub cache_bytes: u32,
    /// Sectors in one set of the cache.
    pub cache_ways: u32,
    /// Cycles for a simple instruction.
    pub alu_latency: u32,
    /// Cycles for costly maths, such as division, roots and logarithms.
    pub math_latency: u32,
    /// Cycles for a shared access without bank conflicts.
    pub shared_latency: u32,
    /// Cycles for a global load that hits the cache.
    pub cache_latency: u32,
    /// Cycles for memory to answer.
    pub memory_latency: u32,
    /// Cycles for each turn of the atomics on one address.
    pub atomic_latency: u32,
    /// Channels to memory, which all cores share.
    pub channels: u32,
    /// Cycles for which one sector keeps a channel busy.
    pub cycles_per_sector: u32,
    /// Cycles from handing a block to a core until its first instruction.
    pub dispatch_cycles: u32,
}

impl Description {
    /// The nearest machine that the model can run.
    pub(crate) fn workable(&self) -> Self {
        let mut machine = self.clone();
        machine.warp_size = machine.warp_size.clamp(1, 64);
        for number in [
            &mut machine.cores,
            &mut machine.processing_elements,
            &mut machine.warps_per_core,
            &mut machine.sector_bytes,
            &mut machine.cache_ways,
            &mut machine.alu_latency,
            &mut machine.math_latency,
            &mut machine.channels,
        ] {
            *number = (*number).max(1);
        }
        machine
    }

    /// How many warps a core can issue at once.
    pub(super) fn groups(&self) -> u32 {
        (self.processing_elements / self.warp_size).max(1)
    }

    /// For which a simple instruction holds the processing elements.
    pub(super) fn cycles_per_issue(&self) -> u32 {
        self.warp_size.div_ceil(self.processing_elements)
    }

    /// A machine so small and quick that a run can be worked out by hand.
    #[must_use]
    pub fn tiny() -> Self {
        Self {
            name: "tiny".to_owned(),
            cores: 2,
            processing_elements: 4,
            warp_size: 4,
            warps_per_core: 4,
            blocks_per_core: 1,
            registers_per_core: 512,
            shared_words_per_core: 256,
            banks: 4,
            sector_bytes: 32,
            cache_bytes: 256,
            cache_ways: 2,
            alu_latency: 1,
            math_latency: 4,
            shared_latency: 2,
            cache_latency: 2,
            memory_latency: 8,
            atomic_latency: 2,
            channels: 1,
            cycles_per_sector: 2,
            dispatch_cycles: 1,
        }
    }

    /// Like a small current GPU, with so few cores that modest launches fill it.
    #[must_use]
    pub fn warp32() -> Self {
        Self {
            name: "warp32".to_owned(),
            cores: 4,
            processing_elements: 128,
            warp_size: 32,
            warps_per_core: 48,
            blocks_per_core: 16,
            registers_per_core: 65_536,
            shared_words_per_core: 16_384,
            banks: 32,
            sector_bytes: 32,
            cache_bytes: 16_384,
            cache_ways: 4,
            alu_latency: 4,
            math_latency: 32,
            shared_latency: 24,
            cache_latency: 32,
            memory_latency: 300,
            atomic_latency: 8,
            channels: 4,
            cycles_per_sector: 3,
            dispatch_cycles: 16,
        }
    }
}
