//! Follows one block through its turns, and hands its steps to the reel. The crew says which turns are its.

use std::ops::ControlFlow;

use tgc_assembler::Program;

use super::Pace;
use super::arrays::{self, Extent};
use super::finding_times::Sighting;
use super::frames::Reel;
use super::steps::Stepper;
use crate::checks::Checker;
use crate::engine::{Block, Launch};
use crate::lanes::Registers;
use crate::memory::GlobalMemory;
use crate::observer::Touch;
use crate::run::{Dispatch, Instant, Tool};

pub(super) struct Camera {
    launch: u64,
    block: u32,
    pub stepper: Stepper,
    /// Those of the first pass. The rehearsal gives them their steps.
    pub sightings: Vec<Option<Sighting>>,
    pub extents: Vec<Extent>,
    /// `None` in the rehearsal.
    pub reel: Option<Reel>,
    now: Instant,
    has_started: bool,
    /// Whether the block has yet to run an instruction in this turn.
    is_turn_new: bool,
    /// Whether the run is about to stop, so that the last step has been ended early.
    is_stopping: bool,
    pub is_finished: bool,
}

impl Camera {
    pub fn new(
        program: &Program,
        (launch, block): (u64, u32),
        pace: Pace,
        sightings: Vec<Option<Sighting>>,
    ) -> Self {
        Self {
            launch,
            block,
            stepper: Stepper::new(program, pace),
            sightings,
            extents: Vec::new(),
            reel: None,
            now: Instant::default(),

            has_started: false,
            is_turn_new: false,
            is_stopping: false,
            is_finished: false,
        }
    }

    fn film(&mut self, now: Instant, block: &Block, launch: &Launch, memory: &GlobalMemory) {
        self.now = now;
        self.stepper.before(now.address, block, launch);
        let is_first = !std::mem::replace(&mut self.has_started, true);
        match &mut self.reel {
            Some(reel) if is_first => reel.start(now.address, block, launch, memory),
            None if is_first => self.survey(block, launch, memory),
            _ => {}
        }

        for sighting in self.sightings.iter_mut().flatten() {
            if sighting.stamp.instant.time == now.time {
                sighting.step = Some(self.stepper.current());
                self.is_stopping |= sighting.stamp.is_fatal;
            }
        }
        // An instruction that stops the run has no afterwards, so it is filmed beforehand.
        if self.is_stopping {
            self.end_step(block, launch, memory);
        } else if let Some(reel) = &mut self.reel {
            reel.before(self.stepper.current(), now.address, block, launch);
        }
    }

    fn survey(&mut self, block: &Block, launch: &Launch, memory: &GlobalMemory) {
        self.extents = arrays::extents(block, launch, memory);
        let sightings = self.sightings.iter().flatten();
        for (space, word) in sightings.filter_map(|it| it.word_in(self.launch, self.block)) {
            arrays::insist_on(&mut self.extents, space, word);
        }
    }

    fn end_step(&mut self, block: &Block, launch: &Launch, memory: &GlobalMemory) {
        if let Some(reel) = &mut self.reel {
            reel.end_step(&mut self.stepper, block, launch, memory);
        }
        self.stepper.end_step();
    }
}

impl Tool for Camera {
    fn launch_ends(&mut self, memory: &GlobalMemory) {
        if let (true, Some(reel)) = (self.is_stopping, &mut self.reel) {
            reel.amend(memory);
        }
    }

    fn turn_starts(&mut self, _: u32) {
        self.is_turn_new = true;
    }

    fn block_finishes(&mut self) {
        self.is_finished = true;
    }

    fn before(&mut self, next: &Dispatch, checker: Option<&mut Checker>) -> ControlFlow<()> {
        if let (true, Some(reel), Some(checker)) = (self.is_turn_new, &mut self.reel, checker) {
            reel.start_turn(checker, next.block, next.memory);
        }
        self.is_turn_new = false;
        self.film(next.now, next.block, next.launch, next.memory);
        ControlFlow::Continue(())
    }

    fn touch(&mut self, touch: &Touch, registers: &mut Registers) {
        let step = self.stepper.current() - u64::from(self.is_stopping);
        if let Some(reel) = &mut self.reel {
            return reel.touch(step, touch, registers);
        }
        for lane in touch.mask.lanes() {
            let word = arrays::word_of(touch, registers, lane);
            arrays::extend(&mut self.extents, touch.space, word);
        }
        for sighting in self.sightings.iter_mut().flatten() {
            sighting.look_for_rival(self.now, step, touch, registers);
        }
    }

    fn after(&mut self, _: u32, block: &Block, launch: &Launch, memory: &GlobalMemory) {
        if self.is_stopping {
            return;
        }
        if let Some(reel) = &mut self.reel {
            reel.after(&self.stepper, block, launch);
        }
        let code_end = launch.prepared.routines[launch.plan.routine as usize]
            .code
            .end;
        let is_last = || block.parties().all(|party| party.address == code_end);
        if self.stepper.after(block, launch) || is_last() {
            self.end_step(block, launch, memory);
        }
    }
}
