//! What happens in the machine, for those who follow it cycle by cycle.

use std::ops::ControlFlow;

use tgc_assembler::{FunctionId, Space};
use tgc_diagnostics::Usage;

use super::Stall;
use crate::Grid;

/// Hears each event with its cycle, which counts from the start of the run and never goes back.
/// After a break it hears no more, and the run goes on.
pub type Listener<'a> = &'a mut dyn FnMut(u64, &Event) -> ControlFlow<()>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WarpId {
    pub core: u32,
    /// Which of the core's places for blocks.
    pub slot: u32,
    pub block: u32,
    /// Within the block.
    pub warp: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The device control register is given the thread count.
    KernelStart {
        kernel: Option<FunctionId>,
        grid: Grid,
        threads: u64,
        blocks: u32,
    },
    Dispatch {
        block: u32,
        core: u32,
        slot: u32,
    },
    /// Bit 0 of the mask is the warp's first thread. The issue holds the processing elements for `cycles`.
    Issue {
        warp: WarpId,
        address: u32,
        mask: u64,
        cycles: u32,
    },
    /// Follows its issue. Shared memory has `passes` and no sectors, and so has constant memory, whose
    /// space is global. `misses` are the sectors that go to memory.
    Request {
        warp: WarpId,
        address: u32,
        space: Space,
        usage: Usage,
        sectors: u32,
        misses: u32,
        passes: u32,
    },
    /// The warp starts to wait. At a barrier it does not know until when.
    Stall {
        warp: WarpId,
        address: u32,
        reason: Stall,
        until: Option<u64>,
    },
    /// What the warp waited for has come from memory.
    Reply {
        warp: WarpId,
        address: u32,
    },
    BarrierOpens {
        block: u32,
        core: u32,
        slot: u32,
    },
    /// The block leaves its core to wait at a grid barrier, or at the end of a piece of a very long
    /// trace. It is dispatched again.
    BlockWaits {
        block: u32,
        core: u32,
        slot: u32,
    },
    GridBarrierOpens,
    BlockDone {
        block: u32,
        core: u32,
        slot: u32,
    },
    KernelDone,
}
