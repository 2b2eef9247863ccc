//! The observer behind an editor's hover: all the checks, and a record of what a few blocks saw.
//! It carries the camera of [`crate::record`] and the profiler of [`crate::hardware`] too.

mod recorder;
mod recording;
mod values;
mod witness;

use tgc_assembler::{ArrayId, Space};

use crate::checks::Checker;
use crate::decode::Access;
use crate::engine::{Block, Launch};
use crate::findings::Findings;
use crate::lanes::{Mask, Registers};
use crate::memory::GlobalMemory;
use crate::observer::{Observer, Touch};
pub(crate) use recorder::Recorder;
pub use recording::{Contents, Focus, Recording, Scene, Site, Visit};
pub(crate) use witness::Witness;

pub(crate) struct Watcher<'a, 'program> {
    /// Only a profile can be made without checks.
    pub checker: Option<&'a mut Checker<'program>>,
    pub recorder: &'a mut Witness<'program>,
}

impl Observer for Watcher<'_, '_> {
    const SEES_EVERY_BLOCK: bool = true;

    fn turn_starts(&mut self, block: u32) {
        if let Some(checker) = &mut self.checker {
            checker.turn_starts(block);
        }
        match self.recorder {
            Witness::Hover(recorder) => recorder.start_turn(block),
            Witness::Film(camera) => camera.start_turn(block),
            Witness::Profile(profiler) => profiler.start_turn(block),
        }
    }

    fn block_waits(&mut self) {
        if let Witness::Profile(profiler) = self.recorder {
            profiler.block_waits();
        }
        if let Some(checker) = &mut self.checker {
            checker.block_waits();
        }
    }

    fn block_finishes(&mut self) {
        match self.recorder {
            Witness::Hover(recorder) => recorder.finish_block(),
            Witness::Film(camera) => camera.finish_block(),
            Witness::Profile(profiler) => profiler.finish_block(),
        }
    }

    #[inline(always)]
    fn dispatch(&mut self, address: u32, block: &Block, launch: &Launch, memory: &GlobalMemory) {
        match self.recorder {
            Witness::Hover(recorder) if recorder.wants(address) => {
                if let Some(checker) = &mut self.checker {
                    recorder.before(address, block, (launch, memory), checker)
                }
            }
            Witness::Hover(_) => {}
            Witness::Film(camera) => camera.before(address, block, launch, memory),
            Witness::Profile(profiler) => profiler.dispatch(address, block.running()),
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
        if let Witness::Film(camera) = self.recorder
            && let Some(checker) = &mut self.checker
        {
            camera.after(block, machine, findings, &mut checker.race_sites);
        }
    }

    fn touch(&mut self, touch: &Touch, registers: &mut Registers) {
        match self.recorder {
            Witness::Hover(_) => {}
            Witness::Film(camera) => camera.touch(touch, registers),
            Witness::Profile(profiler) => profiler.touch(touch, registers),
        }
        if let Some(checker) = &mut self.checker {
            checker.touch(touch, registers);
        }
    }

    fn touch_local(&mut self, address: u32, access: &Access, mask: &Mask, registers: &Registers) {
        if let Witness::Profile(profiler) = self.recorder {
            profiler.touch_local(access, mask, registers);
        }
        if let Some(checker) = &mut self.checker {
            checker.touch_local(address, access, mask, registers);
        }
    }

    fn local_array_starts(&mut self, array: ArrayId, start: u32, mask: &Mask) {
        if let Some(checker) = &mut self.checker {
            checker.local_array_starts(array, start, mask);
        }
    }

    fn reads_whole(&mut self, address: u32, lane: usize, space: Space, run: (i32, usize)) {
        if let Some(checker) = &mut self.checker {
            checker.reads_whole(address, lane, space, run);
        }
    }

    fn threads_wait(&mut self) {
        if let Some(checker) = &mut self.checker {
            checker.threads_wait();
        }
    }

    fn threads_end(&mut self, mask: &Mask) {
        if let Some(checker) = &mut self.checker {
            checker.threads_end(mask);
        }
    }

    fn block_barrier(&mut self, in_step: bool) {
        if let Witness::Profile(profiler) = self.recorder {
            profiler.block_barrier();
        }
        if let Some(checker) = &mut self.checker {
            checker.block_barrier(in_step);
        }
    }

    fn grid_barrier(&mut self) {
        if let Witness::Profile(profiler) = self.recorder {
            profiler.grid_barrier();
        }
        if let Some(checker) = &mut self.checker {
            checker.grid_barrier();
        }
    }
}
