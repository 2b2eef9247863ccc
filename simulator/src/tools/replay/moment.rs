//! A read-only view of the machine just before one dispatch.

use tgc_assembler::{Element, FunctionId, Number, Operand, Space};
use tgc_diagnostics::Span;

use super::pages::Pages;
use super::unwritten::Unwritten;
use crate::array::ArrayView;
use crate::decode::Prepared;
use crate::engine::{Block, Call, ThreadStatus};
use crate::memory::GlobalMemory;
use crate::run::{ONE_THREAD, Order};
use crate::{Array, Grid};

/// Threads and blocks are counted along x, then y, then z. Host code is a block of one thread.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub(super) time: u64,
    pub(super) prepared: &'a Prepared<'a>,
    pub(super) memory: &'a GlobalMemory,
    pub(super) pages: &'a Pages,
    pub(super) unwritten: &'a Unwritten,
    pub(super) launch: Option<&'a Order>,
    /// `None` once the run has finished.
    pub(super) block: Option<&'a Block>,
    pub(super) host: Option<&'a Block>,
}

/// An array in global memory. A bare program's whole memory is one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GlobalArray {
    /// Of its first word.
    pub address: i32,
    pub element: Element,
    pub shape: Vec<u32>,
    /// The call that made it, and the time of that; `None` if it was there from the start.
    pub span: Option<Span>,
    pub made_at: Option<u64>,
}

/// One call of one thread.
#[derive(Clone, Copy)]
pub struct CallFrame<'a> {
    moment: Moment<'a>,
    block: &'a Block,
    lane: usize,
    call: Call,
}

impl<'a> Moment<'a> {
    pub fn time(&self) -> u64 {
        self.time
    }

    /// The running launch, counted from 0; `None` in host code, and once the run has finished.
    pub fn launch(&self) -> Option<u64> {
        self.launch?.number
    }

    /// `None` outside a launch, and in a bare program.
    pub fn kernel(&self) -> Option<FunctionId> {
        self.launch?.kernel
    }

    pub fn grid(&self) -> Grid {
        self.launch.map_or(ONE_THREAD, |launch| launch.grid)
    }

    pub fn block(&self) -> u32 {
        self.block.map_or(0, |block| block.index)
    }

    /// Of the next instruction; `None` once the run has finished.
    pub fn address(&self) -> Option<u32> {
        self.block.map(Block::next_address)
    }

    /// How many calls deep the running threads are; 0 in the kernel or the host code itself.
    pub fn depth(&self) -> usize {
        self.block.map_or(0, Block::depth)
    }

    /// How many threads the block has; 0 once the run has finished.
    pub fn threads(&self) -> u32 {
        self.block
            .map_or(0, |block| block.registers.geometry.lanes as u32)
    }

    /// The threads that execute the next instruction, in order.
    pub fn running(&self) -> impl Iterator<Item = u32> + use<'a> {
        let lanes = self.block.into_iter();
        lanes.flat_map(|block| block.running().lanes().map(|lane| lane as u32))
    }

    pub fn status(&self, thread: u32) -> ThreadStatus {
        match self.block {
            Some(block) if thread < self.threads() => block.status(thread as usize),
            _ => ThreadStatus::Finished,
        }
    }

    /// The operation at which a thread waits for its warp, and the lanes that have yet to come.
    #[doc(hidden)]
    pub fn warp_wait(&self, thread: u32) -> Option<(tgc_assembler::Collective, u32)> {
        self.block?.warp_wait(thread as usize)
    }

    /// A thread's calls, innermost first. A finished thread keeps its kernel's frame, placed at the
    /// kernel's last instruction.
    pub fn frames(&self, thread: u32) -> Vec<CallFrame<'a>> {
        let block = self.block.filter(|_| thread < self.threads());
        self.frames_in(block, thread as usize)
    }

    /// During a launch, the calls of the host code that waits for it, innermost first.
    pub fn host_frames(&self) -> Vec<CallFrame<'a>> {
        let mut frames = self.frames_in(self.host, 0);
        if let Some(innermost) = frames.first_mut() {
            innermost.call.address = innermost.block.address();
        }
        frames
    }

    fn frames_in(&self, block: Option<&'a Block>, lane: usize) -> Vec<CallFrame<'a>> {
        let Some(block) = block else {
            return Vec::new();
        };
        let frame = |call| CallFrame {
            moment: *self,
            block,
            lane,
            call,
        };
        let calls = block.calls(lane, self.prepared);
        calls.into_iter().map(frame).collect()
    }

    /// In order of address.
    pub fn arrays(&self) -> impl Iterator<Item = &'a GlobalArray> + use<'a> {
        self.pages.arrays()
    }

    /// The global array that holds a word.
    pub fn array_at(&self, word: i32) -> Option<&'a GlobalArray> {
        let address = self.memory.find(word)?.address as i32;
        self.arrays().find(|array| array.address == address)
    }

    /// Where a shared array starts, if the running kernel has it.
    pub fn shared_address(&self, array: tgc_assembler::ArrayId) -> Option<i32> {
        let address = self.launch?.plan.shared_addresses.get(&array)?;
        Some(*address as i32)
    }

    /// The same array with its name and shape, as the source has them.
    #[doc(hidden)]
    pub fn shared_array(
        &self,
        array: tgc_assembler::ArrayId,
    ) -> Option<(&'a str, tgc_assembler::Placement)> {
        self.launch?.plan.shared_array(array, self.prepared.program)
    }

    /// `count` words from an address on; `None` unless all are there. Only local memory depends on
    /// the thread.
    pub fn words(&self, space: Space, address: i32, count: usize, thread: u32) -> Option<Vec<u32>> {
        match space {
            Space::Global => self.memory.copy_words(address, count),
            _ => self
                .block?
                .own_words(space, (address, count), thread as usize),
        }
    }

    /// The same as an array of one to three dimensions.
    pub fn array(
        &self,
        (space, address): (Space, i32),
        element: Element,
        shape: &[u32],
        thread: u32,
    ) -> Option<Array> {
        let count = shape
            .iter()
            .try_fold(element.words() as usize, |words, &size| {
                words.checked_mul(size as usize)
            })?;
        let words = &self.words(space, address, count, thread)?;
        let is_shape = (1..=tgc_assembler::limits::ARRAY_DIMENSIONS).contains(&shape.len());
        let shape = shape.into();
        let view = ArrayView {
            element,
            shape,
            words,
        };
        is_shape.then(|| view.to_array())
    }

    /// The one element that starts at an address.
    pub fn element(&self, place: (Space, i32), element: Element, thread: u32) -> Option<Number> {
        self.array(place, element, &[1], thread)?.numbers().next()
    }
}

impl<'a> CallFrame<'a> {
    /// Of the next instruction; of the barrier for a waiting thread; of the call in a caller.
    pub fn address(&self) -> u32 {
        self.call.address
    }

    /// `None` in a bare program.
    pub fn function(&self) -> Option<FunctionId> {
        let program = self.moment.prepared.program;
        (!program.is_bare()).then_some(FunctionId(self.call.routine))
    }

    /// A register, spill slot or number, read as an `element`. `None` if the function's code does not
    /// name it, or if it has another width than the element.
    pub fn value(&self, operand: &Operand, element: Element) -> Option<Number> {
        if let Operand::Number(number) = operand {
            return Some(Number::from_bits(element.read_as(), number.bits()));
        }
        let input = self.moment.prepared.routines[self.call.routine as usize].input(operand)?;
        let (registers, frame) = (&self.block.registers, self.call.registers);
        (input.width == element.read_as().width())
            .then(|| registers.number_in(frame, input.place, element, self.lane))
    }

    /// The registers, and then the spill slots, that the function's code names, in order.
    pub fn registers(&self) -> Vec<Operand> {
        self.moment.prepared.routines[self.call.routine as usize].named()
    }

    /// The moment as this frame's block sees it, for reading a host frame's local arrays.
    pub fn moment(&self) -> Moment<'a> {
        Moment {
            block: Some(self.block),
            ..self.moment
        }
    }
}
