//! What the engine tells those who watch it.
//!
//! The engine is compiled once for each observer, so a hook that is left empty costs nothing. There
//! are three, which `run/observers.rs` chooses from, and one for the second look at a NaN. A new
//! tool is a `run::Tool` and adds none.

use std::ops::{ControlFlow, Range};

use tgc_assembler::{ArrayId, Placement, Space};
use tgc_diagnostics::Usage;

use crate::decode::Access;
use crate::engine::{Block, Launch};
use crate::findings::Findings;
use crate::lanes::{FramePlace, Mask, Registers};
use crate::memory::{Buffer, GlobalMemory};

/// An access to global or shared memory that is about to happen. Every index is in range.
pub(crate) struct Touch<'a> {
    /// Of the instruction.
    pub address: u32,
    pub mask: &'a Mask,
    pub usage: Usage,
    pub space: Space,
    /// The array, or the block's shared memory, and the address at which it starts.
    pub buffer: &'a Buffer,
    pub start: i32,
    /// Each thread uses element `origin + index` of the buffer, and an element has `words` words.
    pub origin: i32,
    pub index: FramePlace,
    pub words: u32,
    /// What a write stores.
    pub value: Option<FramePlace>,
}

impl Touch<'_> {
    /// Some words of the buffer that hold every thread's element.
    #[inline(always)]
    pub fn words_reached(&self, registers: &Registers) -> Range<usize> {
        let indices = (registers.summary(self.index)).interval_of(self.mask, &registers.geometry);
        let word = |index: i32, beyond: i64| {
            let element = i64::from(self.origin) + i64::from(index) + beyond;
            (element * i64::from(self.words)).clamp(0, self.buffer.len() as i64) as usize
        };
        word(indices.low, 0)..word(indices.high, 1)
    }

    /// The address of a thread's element.
    #[inline(always)]
    pub fn word(&self, registers: &Registers, lane: usize) -> i32 {
        let element = (self.origin).wrapping_add(registers.integer(self.index, lane));
        self.start + element * self.words as i32
    }
}

pub(crate) trait Observer {
    /// Whether this copy of the engine heeds the order of threads in [`crate::engine::Turns`].
    const TAKES_OTHER_TURNS: bool = false;

    /// A block starts, or goes on after a grid barrier.
    #[inline(always)]
    fn turn_starts(&mut self, _block: u32) {}

    /// The running block stops at a grid barrier.
    #[inline(always)]
    fn block_waits(&mut self) {}

    #[inline(always)]
    fn block_finishes(&mut self) {}

    /// The block's running threads are about to execute the instruction at `address`. To break
    /// pauses the block instead.
    #[inline(always)]
    fn before(
        &mut self,
        _address: u32,
        _block: &Block,
        _machine: (&Launch, &GlobalMemory),
        _findings: &Findings,
    ) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// They have executed it, with no fault that stops the run.
    #[inline(always)]
    fn after(
        &mut self,
        _address: u32,
        _block: &Block,
        _machine: (&Launch, &GlobalMemory),
        _findings: &Findings,
    ) {
    }

    #[inline(always)]
    fn touch(&mut self, _touch: &Touch, _registers: &mut Registers) {}

    /// In place of `touch`, where dynamic shared arrays differ in type: first the access as it is
    /// written, and then each of its pieces.
    #[inline(always)]
    fn touch_for_tools(&mut self, _touch: &Touch, _registers: &mut Registers) {}

    #[inline(always)]
    fn touch_for_checks(&mut self, _touch: &Touch, _registers: &mut Registers) {}

    /// The same as `touch`, for local memory.
    #[inline(always)]
    fn touch_local(
        &mut self,
        _address: u32,
        _access: &Access,
        _mask: &Mask,
        _registers: &Registers,
    ) {
    }

    /// A local array starts afresh at `start`.
    #[inline(always)]
    fn local_array_starts(&mut self, _array: ArrayId, _start: u32, _mask: &Mask) {}

    /// One thread prints a run of words, which holds this array of the source.
    #[inline(always)]
    fn reads_whole(&mut self, _address: u32, _lane: usize, _array: &Placement, _run: (i32, usize)) {
    }

    /// These threads execute the fence at `address`.
    #[inline(always)]
    fn fence(&mut self, _address: u32, _across_blocks: bool, _mask: &Mask) {}

    /// Some threads wait at a barrier, while others may run on.
    #[inline(always)]
    fn threads_wait(&mut self) {}

    /// These threads have ended, and the others of their block are about to pass a barrier.
    #[inline(always)]
    fn threads_end(&mut self, _mask: &Mask) {}

    /// A barrier of the running block opens. `in_step` is false once its threads have waited at
    /// different ones.
    #[inline(always)]
    fn block_barrier(&mut self, _in_step: bool) {}

    /// These lanes of a warp of the running block pass a `syncwarp` together.
    #[inline(always)]
    fn warp_barrier(&mut self, _warp: usize, _lanes: u32) {}

    /// Every block has reached a grid barrier, or ended.
    #[inline(always)]
    fn grid_barrier(&mut self) {}
}

/// Watches nothing, so blocks may run on any core in any order.
pub(crate) struct Unobserved;

impl Observer for Unobserved {}
