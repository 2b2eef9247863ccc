//! Where a film, an editor's hover, a replay or a profiler plugs into a run.
//!
//! Tools are called through `dyn`, so they all share one copy of the engine. A run that has one
//! keeps its blocks on one core, in order.

use std::ops::ControlFlow;

use tgc_assembler::{ArrayId, Element};
use tgc_diagnostics::Span;

use super::{Instant, Order};
use crate::checks::Checker;
use crate::decode::Access;
use crate::engine::{Block, Launch};
use crate::lanes::{Mask, Registers};
use crate::memory::GlobalMemory;
use crate::observer::Touch;

/// The machine as a block's running threads are about to execute an instruction.
pub(crate) struct Dispatch<'a> {
    pub now: Instant,
    pub block: &'a Block,
    pub order: &'a Order,
    pub launch: &'a Launch<'a>,
    pub memory: &'a GlobalMemory,
    /// The host thread, if it waits for this launch.
    pub host: Option<&'a Block>,
}

/// The hooks with no comment are those of [`crate::observer::Observer`].
pub(crate) trait Tool {
    /// The host thread, or a launch, is about to start.
    fn launch_starts(&mut self, _order: &Order, _launch: &Launch) {}

    /// A launch has finished, or has been stopped.
    fn launch_ends(&mut self, _memory: &GlobalMemory) {}

    /// The host thread has dispatched a launch or a built-in, which is yet to be carried out.
    fn host_asks(&mut self, _thread: &Block, _launch: &Launch) {}

    /// The total of a [`tgc_assembler::Measure`] over the launches so far, from a tool that counts it.
    fn cost(&self, _measure: usize) -> Option<u64> {
        None
    }

    /// An array has got its address, and others may have been freed.
    fn array_made(
        &mut self,
        _address: i32,
        _array: (Element, &[u64]),
        _span: Option<Span>,
        _memory: &GlobalMemory,
    ) {
    }

    /// To break pauses the run. When that resumes, this is asked again.
    fn before(&mut self, _dispatch: &Dispatch, _checker: Option<&mut Checker>) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// The instruction has run, with no fault that stops the run.
    fn after(&mut self, _address: u32, _block: &Block, _launch: &Launch, _memory: &GlobalMemory) {}

    fn turn_starts(&mut self, _block: u32) {}
    fn block_waits(&mut self) {}
    fn block_finishes(&mut self) {}
    fn block_barrier(&mut self) {}
    fn grid_barrier(&mut self) {}
    fn touch(&mut self, _touch: &Touch, _registers: &mut Registers) {}
    fn local_array_starts(&mut self, _array: ArrayId, _start: u32, _mask: &Mask) {}
    fn touch_local(&mut self, _access: &Access, _mask: &Mask, _registers: &Registers) {}
}

/// Looks at nothing, for a run that only wants its findings stamped.
impl Tool for () {}
