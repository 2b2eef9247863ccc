//! One more run of a saved launch, on a device of its own, under a watchdog that always ends it.

use std::hash::Hasher;
use std::ops::ControlFlow;

use rustc_hash::FxHasher;
use tgc_assembler::Space;
use tgc_diagnostics::{Code, Diagnostic, Usage};

use super::Subject;
use super::reports::Unshaken;
use super::saved::Saved;
use super::trace::Trace;
use crate::budget::Meter;
use crate::checks::Checker;
use crate::decode::{Access, Prepared};
use crate::engine::Turns;
use crate::lanes::{Mask, Registers};
use crate::memory::GlobalMemory;
use crate::observer::Touch;
use crate::run::{Dispatch, Machine, Module, Order, Request, Tool};
use crate::{Ending, Monitor, Settings};

/// What a dispatch costs beside its threads, and what a trial costs to set up.
const WORK_PER_DISPATCH: u64 = 32;
const WORK_PER_TRIAL: u64 = 1 << 12;
/// A block is suspected of waiting after this many times the longest usual turn, and the least patience.
const PATIENCE: u64 = 16;
const LEAST_PATIENCE: u64 = 1 << 18;
/// Another order may take this many times the usual work. Threads that run apart may need a quarter of it.
const SLOWDOWN: u64 = 128;
const DISPATCHES_PER_POLL: u64 = 1 << 10;

/// What all the trials of a run share.
pub(super) struct Bench<'a> {
    /// The run's own is in use.
    pub module: Module<'a>,
    pub prepared: &'a Prepared<'a>,
    /// The run's own, which is only asked whether to stop.
    pub monitor: &'a Monitor,
    pub portable: bool,
    pub work_left: u64,
}

pub(super) struct Trial {
    pub end: End,
    pub races: Vec<Diagnostic>,
    /// As the trial left it.
    pub memory: Saved,
    /// One for each instruction in each thread, and some for each dispatch.
    pub work: u64,
    /// The most of that in one turn of one block.
    longest_turn: u64,
}

pub(super) enum End {
    Finished,
    Faulted(Box<Diagnostic>),
    /// The block keeps reading global memory, last at this address, long after it would have ended.
    Waits {
        block: u32,
        address: u32,
    },
    TooLong,
}

impl Bench<'_> {
    /// A trial in the usual order.
    pub fn trace(
        &mut self,
        order: &Order,
        memory: Saved,
        most: u64,
    ) -> Result<(Trial, Trace), Unshaken> {
        let mut trace = Trace::new(self.prepared);
        let watchdog = Watchdog {
            trace: Some((&mut trace, self.prepared)),
            ..Watchdog::new(self.monitor, most, u64::MAX)
        };
        let trial = self.run(order, memory, Turns::default(), watchdog)?;
        Ok((trial, trace))
    }

    pub fn reorder(&mut self, subject: &Subject, turns: Turns) -> Result<Trial, Unshaken> {
        let usual = &subject.usual;
        // The threads of a block all get their turns, so only another order of blocks can starve one.
        let patience = match turns.blocks == Turns::default().blocks {
            true => u64::MAX,
            false => PATIENCE * usual.longest_turn + LEAST_PATIENCE,
        };
        let most = SLOWDOWN * (usual.work + LEAST_PATIENCE);
        let watchdog = Watchdog::new(self.monitor, most, patience);
        self.run(subject.order, subject.saved.clone(), turns, watchdog)
    }

    fn run(
        &mut self,
        order: &Order,
        mut memory: Saved,
        turns: Turns,
        mut watchdog: Watchdog,
    ) -> Result<Trial, Unshaken> {
        if self.work_left == 0 || self.monitor.is_cancelled() {
            return Err(Unshaken::Spent);
        }
        watchdog.most = watchdog.most.min(self.work_left);
        let device = &mut memory.to_device().ok_or(Unshaken::TooLarge)?;
        let settings = &Settings {
            max_steps: u64::MAX,
            portable: self.portable,
            turns,
            ..Settings::default()
        };
        let request = Request {
            blocks: order.grid.blocks.map(i64::from),
            threads: order.grid.threads.map(i64::from),
            arguments: order.arguments.clone(),
            presets: order.presets.clone(),
            ..Request::new(order.kernel, order.plan.clone())
        };
        let unheard = (&Monitor::default(), &Meter::new(None));
        let discard = &mut |_: &str| ControlFlow::Continue(());
        let mut machine = Machine::new(&mut self.module, device, settings, unheard, discard);
        machine.tool = Some(&mut watchdog);
        let outcome = machine.complete(Ok(vec![request])).outcome;
        memory.update(device);

        let spent = watchdog.work + WORK_PER_TRIAL + memory.words();
        self.work_left = self.work_left.saturating_sub(spent);
        if self.work_left == 0 && watchdog.end.is_some() {
            return Err(Unshaken::Spent);
        }
        let mut found = outcome.diagnostics;
        let fault = found.pop_if(|_| outcome.ending == Ending::Faulted);
        found.retain(|it| it.code == Code::DataRace);
        let end = fault.map(|it| End::Faulted(Box::new(it))).or(watchdog.end);
        Ok(Trial {
            end: end.unwrap_or(End::Finished),
            races: found,
            memory,
            work: watchdog.work,
            longest_turn: watchdog.longest_turn,
        })
    }
}

struct Watchdog<'a> {
    monitor: &'a Monitor,
    most: u64,
    /// The work of a turn at which it first looks at memory. It looks again each time that doubles.
    patience: u64,
    work: u64,
    longest_turn: u64,
    turn: Turn,
    end: Option<End>,
    trace: Option<(&'a mut Trace, &'a Prepared<'a>)>,
}

#[derive(Default)]
struct Turn {
    work: u64,
    looks: u32,
    /// Of global memory, at the last look.
    checksum: Option<u64>,
    /// The address of the latest read of global memory since then.
    read_at: Option<u32>,
}

impl<'a> Watchdog<'a> {
    fn new(monitor: &'a Monitor, most: u64, patience: u64) -> Self {
        Self {
            monitor,
            most,
            patience,
            work: 0,
            longest_turn: 0,
            turn: Turn::default(),
            end: None,
            trace: None,
        }
    }

    fn look(&mut self, dispatch: &Dispatch) -> Option<End> {
        let polls = dispatch.now.time.is_multiple_of(DISPATCHES_PER_POLL);
        if polls && self.monitor.is_cancelled() {
            return Some(End::TooLong);
        }
        let (turn, block) = (&mut self.turn, dispatch.block.index);
        let waits = |address| End::Waits { block, address };
        if self.work > self.most {
            // A block may also change memory as it waits, as when it counts its tries.
            let is_to_blame = turn.looks > 0 && turn.work > self.work / 2;
            return Some((turn.read_at.filter(|_| is_to_blame)).map_or(End::TooLong, waits));
        }
        if turn.work >> turn.looks < self.patience {
            return None;
        }
        turn.looks += 1;
        let now = Some(checksum(dispatch.memory));
        let is_still = std::mem::replace(&mut turn.checksum, now) == now;
        turn.read_at.take().filter(|_| is_still).map(waits)
    }
}

fn checksum(memory: &GlobalMemory) -> u64 {
    let mut hasher = FxHasher::default();
    for cell in memory.iter().flat_map(|it| it.buffer.cells::<i32>()) {
        hasher.write_i32(cell.get());
    }
    hasher.finish()
}

impl Tool for Watchdog<'_> {
    fn before(&mut self, dispatch: &Dispatch, _: Option<&mut Checker>) -> ControlFlow<()> {
        let running = dispatch.block.running();
        let work = WORK_PER_DISPATCH + running.count() as u64;
        self.work += work;
        self.turn.work += work;
        self.longest_turn = self.longest_turn.max(self.turn.work);
        if let Some((trace, prepared)) = &mut self.trace {
            trace.dispatch(dispatch.now.address, running, prepared);
        }
        self.end = self.look(dispatch);
        match self.end {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        }
    }

    fn turn_starts(&mut self, block: u32) {
        self.turn = Turn::default();
        if let Some((trace, _)) = &mut self.trace {
            trace.turn_starts(block);
        }
    }

    fn block_barrier(&mut self) {
        if let Some((trace, _)) = &mut self.trace {
            trace.block_barrier();
        }
    }

    fn touch(&mut self, touch: &Touch, registers: &mut Registers) {
        if touch.space == Space::Global && touch.usage != Usage::Write {
            self.turn.read_at = Some(touch.address);
        }
        if let Some((trace, prepared)) = &mut self.trace {
            trace.touch(touch, registers, prepared);
        }
    }

    fn touch_local(&mut self, access: &Access, mask: &Mask, registers: &Registers) {
        if let Some((trace, _)) = &mut self.trace {
            trace.touch_local(access, mask, registers);
        }
    }
}
