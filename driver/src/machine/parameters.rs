//! The keys of a machine file, in the one table that drives reader and writer.
//!
//! The ranges keep the model's tables small, and its sums of cycles from overflowing.

use std::ops::RangeInclusive;

use tgc_simulator::hardware::Description;

pub(super) struct Parameter {
    pub key: &'static str,
    pub range: RangeInclusive<u32>,
    pub meaning: &'static str,
    pub get: fn(&Description) -> u32,
    pub set: fn(&mut Description, u32),
}

macro_rules! parameters {
    ($($key:ident, $range:expr, $meaning:literal;)*) => {
        &[$(Parameter {
            key: stringify!($key),
            range: $range,
            meaning: $meaning,
            get: |machine| machine.$key,
            set: |machine, value| machine.$key = value,
        }),*]
    };
}

const LATENCY: RangeInclusive<u32> = 1..=10_000;

pub(super) const PARAMETERS: &[Parameter] = parameters! {
    cores, 1..=256, "cores, each of which runs whole blocks";
    processing_elements, 1..=1024, "lanes that a core executes in one cycle";
    warp_size, 1..=64, "threads that issue an instruction together";
    warps_per_core, 1..=1024, "the most warps on a core at once";
    blocks_per_core, 1..=64, "the most blocks on a core at once";
    registers_per_core, 1..=1 << 24, "registers for all threads on a core";
    shared_words_per_core, 1..=1 << 24, "shared memory for all blocks on a core";
    banks, 1..=64, "banks of shared memory, each one word wide";
    sector_bytes, 4..=256, "the unit of global memory; a power of two";
    cache_bytes, 0..=1 << 18, "each core's cache, in whole sets; 0 for none";
    cache_ways, 1..=64, "sectors in one set of the cache";
    alu_latency, LATENCY, "cycles for a simple instruction";
    math_latency, LATENCY, "cycles for costly maths, such as division";
    shared_latency, LATENCY, "cycles for a shared access with no conflict";
    cache_latency, LATENCY, "cycles for a load that hits the cache";
    memory_latency, LATENCY, "cycles for memory to answer";
    atomic_latency, LATENCY, "cycles for each turn of the atomics on one address";
    channels, 1..=256, "channels to memory, which all cores share";
    cycles_per_sector, LATENCY, "cycles for which a sector keeps a channel busy";
    dispatch_cycles, 0..=10_000, "cycles to start a block on a core";
};
