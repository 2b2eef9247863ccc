//! How many turns does a warp's read of constant memory take?
//!
//! The constant cache serves one address in a turn, to all the lanes that want it. One turn is a broadcast.

/// For one request, in which each lane reads at one of the `addresses`. Sorts them.
#[doc(hidden)]
pub fn constant_turns(addresses: &mut [u64]) -> u32 {
    addresses.sort_unstable();
    addresses.chunk_by(u64::eq).count() as u32
}
