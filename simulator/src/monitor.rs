//! Lets another thread watch a run, and cancel it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

use tgc_assembler::FunctionId;

#[derive(Debug, Default)]
pub struct Monitor {
    cancelled: AtomicBool,
    launches: AtomicU64,
    /// One more than the kernel's id; 0 in a bare program.
    kernel: AtomicU32,
    blocks: AtomicU32,
    blocks_done: AtomicU32,
    poll: Option<fn(&Monitor)>,
}

/// How far a run has got. The fields are read one by one, so they may be a moment apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// How many have started.
    pub launches: u64,
    /// The kernel of the last launch; `None` before the first, and in a bare program.
    pub kernel: Option<FunctionId>,
    /// The size of the running launch; 0 while host code runs.
    pub blocks: u32,
    pub blocks_done: u32,
}

impl Monitor {
    /// For a caller with no thread to spare: the run calls `poll` whenever it asks whether to stop,
    /// on any of its threads, and now and then on the caller's own.
    #[doc(hidden)]
    pub fn polling(poll: fn(&Monitor)) -> Self {
        Self {
            poll: Some(poll),
            ..Self::default()
        }
    }

    /// Makes the run end soon, with [`crate::Ending::Cancelled`].
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        if let Some(poll) = self.poll {
            poll(self);
        }
        self.cancelled.load(Relaxed)
    }

    pub fn progress(&self) -> Progress {
        Progress {
            launches: self.launches.load(Relaxed),
            kernel: self.kernel.load(Relaxed).checked_sub(1).map(FunctionId),
            blocks: self.blocks.load(Relaxed),
            blocks_done: self.blocks_done.load(Relaxed),
        }
    }

    pub(crate) fn start_launch(&self, kernel: Option<FunctionId>, blocks: u32) {
        self.launches.fetch_add(1, Relaxed);
        self.kernel
            .store(kernel.map_or(0, |kernel| kernel.0 + 1), Relaxed);
        self.blocks_done.store(0, Relaxed);
        self.blocks.store(blocks, Relaxed);
    }

    pub(crate) fn restart_launch(&self) {
        self.blocks_done.store(0, Relaxed);
    }

    pub(crate) fn finish_blocks(&self, count: u32) {
        self.blocks_done.fetch_add(count, Relaxed);
    }

    pub(crate) fn finish_launch(&self) {
        self.blocks.store(0, Relaxed);
    }
}
