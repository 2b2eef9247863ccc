//! How many blocks does a core hold at once?
//!
//! As many as fit into each of its resources. More blocks mean more warps to turn to.

use rustc_hash::FxHashSet;
use tgc_assembler::{Operand, Width};

use super::{Description, Limit, Occupancy};
use crate::decode::{DecodedStep, Prepared};

impl Occupancy {
    pub(super) fn new(
        machine: &Description,
        threads: u32,
        registers_per_thread: u32,
        shared_bytes: u64,
    ) -> Self {
        let warps_per_block = threads.div_ceil(machine.warp_size);
        // Registers are given out by whole warps.
        let registers =
            u64::from(warps_per_block * machine.warp_size) * u64::from(registers_per_thread);
        let fitting =
            |supply: u32, need: u64| u64::from(supply).checked_div(need).unwrap_or(u64::MAX);
        let (blocks, limit) = [
            (
                fitting(machine.warps_per_core, warps_per_block.into()),
                Limit::Warps,
            ),
            (machine.blocks_per_core.into(), Limit::Blocks),
            (
                fitting(machine.registers_per_core, registers),
                Limit::Registers,
            ),
            (
                fitting(machine.shared_words_per_core, shared_bytes.div_ceil(4)),
                Limit::SharedMemory,
            ),
        ]
        .into_iter()
        .min_by_key(|&(blocks, _)| blocks)
        .expect("the list is not empty");
        let blocks_per_core = blocks.max(1) as u32;
        let warps = f64::from(blocks_per_core) * f64::from(warps_per_block);
        Self {
            blocks_per_core,
            limit,
            fits: blocks > 0,
            warps_per_block,
            registers_per_thread,
            shared_bytes_per_block: shared_bytes,
            theoretical: (warps / f64::from(machine.warps_per_core)).min(1.0),
            achieved: 0.0,
        }
    }
}

impl crate::Module<'_> {
    /// As a profile counts them.
    #[doc(hidden)]
    pub fn registers_per_thread(&self, kernel: tgc_assembler::FunctionId) -> u32 {
        registers_per_thread(&self.prepared, kernel.0)
    }
}

/// Of the hungriest function that the kernel may call. A `D` register takes two.
pub(super) fn registers_per_thread(prepared: &Prepared, kernel: u32) -> u32 {
    let size = |operand: &Operand| match operand {
        Operand::Register(register) if register.width == Width::Double => 2,
        Operand::Register(_) => 1,
        _ => 0,
    };
    let (mut reached, mut pending, mut most) = (FxHashSet::from_iter([kernel]), vec![kernel], 0);
    while let Some(routine) = pending.pop() {
        let routine = &prepared.routines[routine as usize];
        most = most.max(routine.named().iter().map(size).sum());
        for address in routine.code.clone() {
            if let DecodedStep::Call { routine, .. } = prepared.steps[address as usize]
                && reached.insert(routine)
            {
                pending.push(routine);
            }
        }
    }
    most
}
