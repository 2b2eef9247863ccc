//! The observer behind an editor's hover: all the checks, and a record of what a few blocks saw.
//! It carries the camera of [`crate::record`] too.

mod recorder;
mod recording;
mod values;
mod witness;

use tgc_assembler::{ArrayId, Space};

use crate::checks::Checker;
use crate::engine::{Block, Launch};
use crate::findings::Findings;
use crate::lanes::{Mask, Registers};
use crate::memory::GlobalMemory;
use crate::observer::{Observer, Touch};
use crate::prepare::Access;
pub(crate) use recorder::Recorder;
pub use recording::{Contents, Focus, Recording, Scene, Site, Visit};
pub(crate) use witness::Witness;

pub(crate) struct Watcher<'a, 'program> {
    pub checker: &'a mut Checker<'program>,
    pub recorder: &'a mut Witness<'program>,
}

impl Observer for Watcher<'_, '_> {
    fn turn_starts(&mut self, block: u32) {
        self.checker.turn_starts(block);
        match self.recorder {
            Witness::Hover(recorder) => recorder.start_turn(block),
            Witness::Film(camera) => camera.start_turn(block),
        }
    }

    fn block_waits(&mut self) {
        self.checker.block_waits();
    }

    fn block_finishes(&mut self) {
        match self.recorder {
            Witness::Hover(recorder) => recorder.finish_block(),
            Witness::Film(camera) => camera.finish_block(),
        }
    }

    #[inline(always)]
    fn dispatch(&mut self, address: u32, block: &Block, launch: &Launch, memory: &GlobalMemory) {
        match self.recorder {
            Witness::Hover(recorder) if recorder.wants(address) => {
                recorder.before(address, block, (launch, memory), self.checker)
            }
            Witness::Hover(_) => {}
            Witness::Film(camera) => camera.before(address, block, launch, memory),
        }
    }

    #[inline(always)]
    fn retire(&mut self, address: u32, block: &Block, launch: &Launch) {
        if let Witness::Hover(recorder) = self.recorder
            && recorder.wants(address)
        {
            recorder.after(address, block, launch);
        }
    }

    #[inline(always)]
    fn settle(&mut self, block: &Block, machine: (&Launch, &GlobalMemory), findings: &Findings) {
        if let Witness::Film(camera) = self.recorder {
            camera.after(block, machine, findings, &mut self.checker.clues);
        }
    }

    fn touch(&mut self, touch: &Touch, registers: &mut Registers) {
        if let Witness::Film(camera) = self.recorder {
            camera.touch(touch, registers);
        }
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
