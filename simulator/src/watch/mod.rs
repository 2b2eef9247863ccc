//! The observer behind an editor's hover: all the checks, and a record of what a few blocks saw.

mod recorder;
mod recording;
mod values;

use tgc_assembler::{ArrayId, Space};

use crate::checks::Checker;
use crate::engine::{Block, Launch};
use crate::lanes::{Mask, Registers};
use crate::memory::GlobalMemory;
use crate::observer::{Observer, Touch};
use crate::prepare::Access;
pub(crate) use recorder::Recorder;
pub use recording::{Contents, Focus, Recording, Scene, Site, Visit};

pub(crate) struct Watcher<'a, 'program> {
    pub checker: &'a mut Checker<'program>,
    pub recorder: &'a mut Recorder,
}

impl Observer for Watcher<'_, '_> {
    fn turn_starts(&mut self, block: u32) {
        self.checker.turn_starts(block);
        self.recorder.start_turn(block);
    }

    fn block_waits(&mut self) {
        self.checker.block_waits();
    }

    fn block_finishes(&mut self) {
        self.recorder.finish_block();
    }

    #[inline(always)]
    fn dispatch(&mut self, address: u32, block: &Block, launch: &Launch, memory: &GlobalMemory) {
        if self.recorder.wants(address) {
            self.recorder
                .before(address, block, (launch, memory), self.checker);
        }
    }

    #[inline(always)]
    fn retire(&mut self, address: u32, block: &Block, launch: &Launch) {
        if self.recorder.wants(address) {
            self.recorder.after(address, block, launch);
        }
    }

    fn touch(&mut self, touch: &Touch, registers: &mut Registers) {
        self.checker.touch(touch, registers);
    }

    fn touch_local(&mut self, address: u32, access: &Access, mask: &Mask, registers: &Registers) {
        self.checker.touch_local(address, access, mask, registers);
    }

    fn local_array_starts(&mut self, array: ArrayId, start: u32, mask: &Mask) {
        self.checker.local_array_starts(array, start, mask);
    }

    fn reads_whole(&mut self, address: u32, lane: usize, space: Space, run: (i32, usize)) {
        self.checker.reads_whole(address, lane, space, run);
    }

    fn threads_wait(&mut self) {
        self.checker.threads_wait();
    }

    fn threads_end(&mut self, mask: &Mask) {
        self.checker.threads_end(mask);
    }

    fn block_barrier(&mut self, in_step: bool) {
        self.checker.block_barrier(in_step);
    }

    fn grid_barrier(&mut self) {
        self.checker.grid_barrier();
    }
}
