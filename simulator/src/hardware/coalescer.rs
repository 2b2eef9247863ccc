//! Which sectors does a warp's access to global memory need?
//!
//! Memory moves whole sectors, so lanes that use neighbouring elements share the cost.

use tgc_assembler::Element;

use super::{Description, Traffic};

/// What an element takes on a real GPU. Our own memory gives each at least a word.
pub fn element_bytes(element: Element) -> u32 {
    element.bytes()
}

/// The traffic of one request, in which each lane uses `bytes` bytes at one of the byte
/// `addresses`. Sorts the addresses, and appends the numbers of their sectors to `sectors`.
pub fn coalesce(
    machine: &Description,
    addresses: &mut [u64],
    bytes: u32,
    sectors: &mut Vec<u64>,
) -> Traffic {
    let shift = machine.sector_bytes.max(1).ilog2();
    let before = sectors.len();
    let (mut useful_bytes, mut first_unseen) = (0, 0);
    addresses.sort_unstable();
    for same in addresses.chunk_by(u64::eq) {
        useful_bytes += u64::from(bytes);
        let last = (same[0] + u64::from(bytes.max(1)) - 1) >> shift;
        if last >= first_unseen {
            sectors.extend((same[0] >> shift).max(first_unseen)..last + 1);
            first_unseen = last + 1;
        }
    }
    Traffic {
        requests: 1,
        sectors: (sectors.len() - before) as u64,
        ideal_sectors: useful_bytes.div_ceil(1 << shift),
    }
}
