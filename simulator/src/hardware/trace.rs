//! What the warps of one block did, in the order in which each did it.

use tgc_assembler::Space;
use tgc_diagnostics::Usage;

#[derive(Default)]
pub(super) struct BlockTrace {
    pub block: u32,
    pub warps: Vec<WarpTrace>,
    /// Whether it goes on from an earlier piece, because the whole was too long to hold.
    pub is_sequel: bool,
    pub ending: TraceEnding,
    /// The memory that it takes.
    pub bytes: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum TraceEnding {
    #[default]
    Done,
    GridBarrier {
        address: u32,
    },
    /// A sequel follows.
    Cut,
}

#[derive(Default)]
pub(super) struct WarpTrace {
    pub stretches: Vec<Stretch>,
    /// How many instructions the stretches have.
    pub issues: u64,
    pub requests: Vec<Request>,
    /// For each request its sectors, then its atomics' addresses.
    pub places: Vec<u64>,
}

/// Consecutive instructions that the same lanes ran. Where lanes part, each path has stretches of
/// its own, and so the paths take turns. One of no length is a wait at the barrier at `address`.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub mask: u64,
    pub address: u32,
    pub length: u32,
}

/// One warp's access to memory.
#[derive(Clone, Copy)]
pub(super) struct Request {
    /// How many instructions the warp had issued before.
    pub issue: u64,
    pub space: Space,
    pub usage: Usage,
    pub sectors: u16,
    /// The lanes of a global atomic.
    pub addresses: u8,
    /// Over the banks of shared memory. A global read has them only if it is of constant memory.
    pub passes: u8,
    /// The most lanes of an atomic that have one address.
    pub turns: u8,
}

impl BlockTrace {
    /// A larger one gives its memory back when it is used again.
    const SMALL: usize = 1 << 16;

    /// Makes it empty, for another block.
    pub fn restart(&mut self, block: u32, warps: usize) {
        if self.bytes > Self::SMALL {
            self.warps.clear();
        }
        self.warps.resize_with(warps, WarpTrace::default);
        for warp in &mut self.warps {
            warp.stretches.clear();
            warp.requests.clear();
            warp.places.clear();
            warp.issues = 0;
        }
        (self.block, self.is_sequel, self.bytes) = (block, false, 0);
    }

    pub fn add_stretch(&mut self, warp: usize, stretch: Stretch) {
        self.warps[warp].stretches.push(stretch);
        self.warps[warp].issues += u64::from(stretch.length);
        self.bytes += size_of::<Stretch>();
    }

    /// Its places have been added already.
    pub fn add_request(&mut self, warp: usize, request: Request) {
        self.warps[warp].requests.push(request);
        self.bytes += size_of::<Request>() + size_of::<u64>() * request.places();
    }
}

impl Request {
    pub fn places(self) -> usize {
        usize::from(self.sectors) + usize::from(self.addresses)
    }
}
