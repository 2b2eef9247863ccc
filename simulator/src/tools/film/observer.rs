//! Follows one run: notes when faults are found, and hands the steps of one block to its reel.

use tgc_assembler::Program;
use tgc_diagnostics::Diagnostic;

use super::Pace;
use super::arrays::{self, Extent};
use super::finding_times::{Instant, Sighting};
use super::frames::Reel;
use super::steps::Stepper;
use crate::checks::RaceSite;
use crate::decode::Step;
use crate::engine::{Block, Launch};
use crate::findings::Findings;
use crate::lanes::Registers;
use crate::memory::GlobalMemory;
use crate::observer::Touch;

#[derive(Default)]
pub(crate) struct Camera {
    /// How many have started.
    launches: u64,
    /// `None` while the host runs.
    block: Option<u32>,
    /// The latest instruction of any kernel, and the latest barrier.
    latest: Instant,
    latest_barrier: Instant,
    /// How many of the engine's findings have been looked at.
    findings_seen: usize,
    sightings: Vec<Sighting>,
    /// `None` in the survey.
    subject: Option<Subject>,
    is_rolling: bool,
}

/// The block that is filmed.
pub(super) struct Subject {
    launch: u64,
    block: u32,
    pub stepper: Stepper,
    /// Those of the survey. The rehearsal gives them their steps.
    pub sightings: Vec<Option<Sighting>>,
    pub extents: Vec<Extent>,
    /// `None` in the rehearsal.
    pub reel: Option<Reel>,
    has_started: bool,
    /// Whether the run is about to stop, so that the last step has been ended early.
    is_stopping: bool,
    pub is_finished: bool,
}

impl Camera {
    pub(super) fn surveying() -> Self {
        Self::default()
    }

    pub(super) fn aimed_at(subject: Subject) -> Self {
        Self {
            subject: Some(subject),
            ..Self::default()
        }
    }

    pub(super) fn into_sightings(self) -> Vec<Sighting> {
        self.sightings
    }

    pub(super) fn into_subject(self) -> Subject {
        self.subject.expect("the camera was aimed")
    }

    pub fn start_launch(&mut self) {
        self.launches += 1;
    }

    /// Whether the rest of the run is of no interest.
    pub fn is_done(&self) -> bool {
        (self.subject.as_ref()).is_some_and(|subject| self.launches > subject.launch)
    }

    pub fn finish_launch(
        &mut self,
        findings: &Findings,
        memory: &GlobalMemory,
        fault: Option<&Diagnostic>,
    ) {
        self.look_at(findings);
        if let Some(fault) = fault.filter(|_| self.latest.launch + 1 == self.launches) {
            self.sightings.push(Sighting::fatal(fault, self.latest));
        }
        if let Some(subject) = self.subject.as_mut().filter(|it| it.is_stopping) {
            subject.reel.iter_mut().for_each(|reel| reel.amend(memory));
        }
        (self.block, self.is_rolling) = (None, false);
    }

    pub fn start_turn(&mut self, block: u32) {
        self.block = Some(block);
        self.is_rolling = (self.subject.as_ref())
            .is_some_and(|subject| (subject.launch + 1, subject.block) == (self.launches, block));
    }

    pub fn finish_block(&mut self) {
        if let Some(subject) = self.rolling() {
            subject.is_finished = true;
        }
    }

    fn rolling(&mut self) -> Option<&mut Subject> {
        self.subject.as_mut().filter(|_| self.is_rolling)
    }

    pub fn before(&mut self, address: u32, block: &Block, launch: &Launch, memory: &GlobalMemory) {
        let Some(index) = self.block else { return };
        let now = Instant {
            time: self.latest.time + 1,
            launch: self.launches - 1,
            block: index,
            address,
        };
        self.latest = now;
        if let Step::Barrier(_) = launch.prepared.steps[address as usize] {
            self.latest_barrier = now;
        }
        if let Some(subject) = self.rolling() {
            subject.before(now, block, launch, memory);
        }
    }

    pub fn touch(&mut self, touch: &Touch, registers: &Registers) {
        let now = self.latest;
        if let Some(subject) = self.rolling() {
            subject.touch(now, touch, registers);
        }
    }

    pub fn after(
        &mut self,
        block: &Block,
        (launch, memory): (&Launch, &GlobalMemory),
        findings: &Findings,
        race_sites: &mut Vec<RaceSite>,
    ) {
        self.look_at(findings);
        if !race_sites.is_empty() {
            let in_kernel = race_sites.drain(..).filter(|_| self.block.is_some());
            let program = launch.prepared.program;
            let seen = in_kernel.map(|site| Sighting::of_site(site, self.latest, program));
            self.sightings.extend(seen);
        }
        if let Some(subject) = self.rolling().filter(|subject| !subject.is_stopping) {
            subject.after(block, launch, memory);
        }
    }

    fn look_at(&mut self, findings: &Findings) {
        let new = &findings.so_far()[self.findings_seen..];
        self.findings_seen += new.len();
        for (address, diagnostic) in new.iter().filter(|_| self.block.is_some()) {
            // A barrier is judged when it opens, which is between two instructions.
            let instant = if *address == self.latest.address {
                self.latest
            } else {
                self.latest_barrier
            };
            self.sightings.push(Sighting::new(diagnostic, instant));
        }
    }
}

impl Subject {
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
            has_started: false,
            is_stopping: false,
            is_finished: false,
        }
    }

    fn before(&mut self, now: Instant, block: &Block, launch: &Launch, memory: &GlobalMemory) {
        self.stepper.before(now.address, block);
        let is_first = !std::mem::replace(&mut self.has_started, true);
        match &mut self.reel {
            Some(reel) if is_first => reel.start(now.address, block, launch, memory),
            None if is_first => self.extents = arrays::extents(block, launch, memory),
            _ => {}
        }
        if let Some(reel) = &mut self.reel {
            reel.registers.before(now.address, block, launch);
        }
        for sighting in self.sightings.iter_mut().flatten() {
            if sighting.instant.time == now.time {
                sighting.step = Some(self.stepper.current());
                self.is_stopping |= sighting.is_fatal;
            }
        }
        // An instruction that stops the run has no afterwards, so it is filmed beforehand.
        if self.is_stopping {
            self.end_step(block, launch, memory);
        }
    }

    fn touch(&mut self, now: Instant, touch: &Touch, registers: &Registers) {
        let step = self.stepper.current() - u64::from(self.is_stopping);
        if let Some(reel) = &mut self.reel {
            return reel.touch(step, touch, registers);
        }
        for lane in touch.mask.lanes() {
            let word = arrays::word_of(touch, registers, lane);
            arrays::extend(&mut self.extents, touch.space, word);
        }
        for sighting in self.sightings.iter_mut().flatten() {
            sighting.look_for_rival(now, step, touch, registers);
        }
    }

    fn after(&mut self, block: &Block, launch: &Launch, memory: &GlobalMemory) {
        let code_end = launch.prepared.routines[launch.plan.routine as usize]
            .code
            .end;
        let is_last = || block.parties().all(|party| party.address == code_end);
        if self.stepper.after(block, launch) || is_last() {
            self.end_step(block, launch, memory);
        }
    }

    fn end_step(&mut self, block: &Block, launch: &Launch, memory: &GlobalMemory) {
        if let Some(reel) = &mut self.reel {
            reel.end_step(&mut self.stepper, block, launch, memory);
        }
        self.stepper.end_step();
    }
}
