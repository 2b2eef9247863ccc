//! Where does one step end and the next begin, and what happened to the threads in it?

use tgc_assembler::{Collective, Program};
use tgc_diagnostics::FileId;

use super::{Events, Exchange, Pace};
use crate::decode::DecodedStep;
use crate::engine::{Block, Launch};
use crate::lanes::Mask;

pub(super) struct Stepper {
    pub pace: Pace,
    /// By address.
    lines: Vec<Option<(FileId, u32)>>,
    /// How many steps have ended.
    pub finished: u64,
    /// The threads of the latest instruction, and its address.
    pub mask: Mask,
    pub address: u32,
    /// The step's latest instruction that has a line.
    placed: Option<u32>,
    /// One of the threads that were to run next, and how many they were.
    expected: Option<(usize, usize)>,
    /// Since they were last taken.
    pub events: Events,
    /// Those of the step's latest shuffle, and those of lanes that still wait at one.
    pub exchanges: Vec<Exchange>,
    asked: Vec<Exchange>,
}

impl Stepper {
    pub fn new(program: &Program, pace: Pace) -> Self {
        let line = |address| {
            let span = program.span(address)?;
            Some((span.file, program.sources.start(span).line))
        };
        Self {
            pace,
            lines: (0..program.code.len() as u32).map(line).collect(),
            finished: 0,
            mask: Mask::default(),
            address: 0,
            placed: None,
            expected: None,
            events: Events::default(),
            exchanges: Vec::new(),
            asked: Vec::new(),
        }
    }

    /// The number of the step that is under way.
    pub fn current(&self) -> u64 {
        self.finished + 1
    }

    /// The instruction that stands for the step.
    pub fn shown_address(&self) -> u32 {
        self.placed.unwrap_or(self.address)
    }

    pub fn before(&mut self, address: u32, block: &Block, launch: &Launch) {
        self.mask.clone_from(block.running());
        self.address = address;
        if self.lines[address as usize].is_some() {
            self.placed = Some(address);
        }
        let has_grown = |(lane, count)| self.mask.count() > count && self.mask.contains(lane);
        self.events.reconvergences += u32::from(self.expected.is_some_and(has_grown));
        if let DecodedStep::Collective(step) = &launch.prepared.steps[address as usize]
            && let Collective::Shuffle(shuffle) = step.collective
        {
            self.asked.extend(self.mask.lanes().filter_map(|to| {
                let from = block.shuffle_source(shuffle, step, to)?;
                Some(Exchange {
                    from: from as u16,
                    to: to as u16,
                })
            }));
        }
    }

    fn finish_exchanges(&mut self, block: &Block) {
        let is_done = |it: &mut Exchange| block.warp_wait(it.to.into()).is_none();
        let done: Vec<Exchange> = self.asked.extract_if(.., is_done).collect();
        if !done.is_empty() {
            self.exchanges = done;
        }
    }

    /// Whether the instruction that has just run is the last of its step.
    pub fn after(&mut self, block: &Block, launch: &Launch) -> bool {
        self.finish_exchanges(block);
        let running = block.running();
        self.expected = running.first().map(|lane| (lane, running.count()));
        let is_same_group = running.count() == self.mask.count();
        let step = &launch.prepared.steps[self.address as usize];
        let is_barrier = matches!(step, DecodedStep::Barrier(_));
        let is_everyone_waiting = || {
            let mut parties = block.parties().peekable();
            let is_at_barrier = |address| {
                matches!(
                    launch.prepared.steps[address as usize],
                    DecodedStep::Barrier(_)
                )
            };
            parties.peek().is_some()
                && parties.all(|party| party.is_waiting && is_at_barrier(party.address))
        };
        // Threads that reach a barrier all together pass it without waiting.
        let opens = (is_barrier && is_same_group) || (running.is_empty() && is_everyone_waiting());
        self.events.barriers += u32::from(opens);
        if matches!(step, DecodedStep::Branch { .. } | DecodedStep::Scatter(_)) && !is_same_group {
            self.events.splits += u32::from(self.has_split(block));
        }
        match self.pace {
            Pace::Instruction => true,
            Pace::Line => is_barrier || !is_same_group || self.leaves_line(block, launch),
            Pace::Barrier => opens,
        }
    }

    pub fn end_step(&mut self) {
        self.finished += 1;
        self.placed = None;
        self.exchanges.clear();
    }

    fn has_split(&self, block: &Block) -> bool {
        let has_some = |mask: &Mask| {
            mask.span()
                .any(|at| mask.warp(at) & self.mask.warp(at) != 0)
        };
        block.parties().filter(|party| has_some(party.mask)).count() > 1
    }

    fn leaves_line(&self, block: &Block, launch: &Launch) -> bool {
        let Some(next) = block.undisturbed_next().filter(|&next| next > self.address) else {
            return true;
        };
        let line = |address: u32| self.lines[address as usize];
        match launch.prepared.steps.get(next as usize) {
            // Ending is a step of its own, so that the last line is seen to be executed.
            None | Some(DecodedStep::End { .. }) => true,
            // A frame has room for one shuffle.
            Some(DecodedStep::Collective(_)) if !self.exchanges.is_empty() => true,
            _ => {
                (self.placed.and_then(line).zip(line(next))).is_some_and(|(now, next)| now != next)
            }
        }
    }
}
