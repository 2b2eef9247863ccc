//! A paused run with its memory, which can be copied, put back, and moved on.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::rc::Rc;

use tgc_assembler::Program;

use super::Moment;
use super::checkpoints::Checkpoint;
use super::memory_use::{Kept, WaitingBlocks};
use super::pages::{Image, Pages};
use super::stop_condition::{Pacer, Search};
use super::unwritten::Unwritten;
use crate::budget::Meter;
use crate::engine::Stop;
use crate::findings::Findings;
use crate::run::{Detail, Machine, Run};
use crate::{Device, Entry, Module, Monitor, Settings};

pub(super) struct State<'a> {
    pub module: Module<'a>,
    settings: Settings,
    pub position: Position,
    pub device: Device,
    pub pages: Pages,
    waiting: WaitingBlocks,
    /// What the engine finds again. It is kept so that nothing is put into words twice.
    repeated: Findings,
}

/// What changes with time, but for global memory.
#[derive(Clone, Default)]
pub(super) struct Position {
    pub run: Run,
    /// What it takes to get here, in units of very roughly a nanosecond.
    pub work: u64,
    /// In bytes.
    pub printed: usize,
    unwritten: Unwritten,
}

impl<'a> State<'a> {
    /// Before the run's first turn.
    pub fn start(program: &'a Program, entry: Entry, settings: &Settings) -> Self {
        let mut state = Self {
            module: Module::with_detail(program, Detail::Registers),
            // The first pass has found where the limits end the run, and a replay never passes that.
            settings: Settings {
                checks: true,
                max_steps: u64::MAX,
                max_work: None,
                max_memory: u64::MAX,
                budget: None,
                ..settings.clone()
            },
            position: Position::default(),
            device: Device::new(settings.max_memory),
            pages: Pages::new(),
            waiting: WaitingBlocks::default(),
            repeated: Findings::default(),
        };
        state.drive((0, 0), None, |machine, run| {
            let request = machine.load(entry)?;
            machine.start(request, run)
        });
        state
    }

    pub fn time(&self) -> u64 {
        self.position.run.time
    }

    pub fn work(&self) -> u64 {
        self.position.work
    }

    pub fn moment(&self) -> Moment<'_> {
        let host = self.position.run.host.as_ref().map(|(_, thread)| thread);
        let launch = self.position.run.launch.as_ref();
        Moment {
            time: self.time(),
            prepared: &self.module.prepared,
            memory: &self.device.memory,
            pages: &self.pages,
            unwritten: &self.position.unwritten,
            launch: launch.map(|(order, _)| &**order),
            block: launch.map(|(_, blocks)| blocks.current()).or(host),
            host: launch.and(host),
        }
    }

    /// The memory that all the copies take.
    pub fn kept_bytes(&mut self) -> u64 {
        self.pages.ledger.bytes() + self.waiting.bytes()
    }

    pub fn copy(&mut self) -> (Rc<Kept<Position>>, Vec<Image>) {
        let Run { host, launch, .. } = &self.position.run;
        let mut bytes = size_of::<Position>() as u64;
        bytes += host.as_ref().map_or(0, |(_, thread)| thread.bytes());
        if let Some((_, blocks)) = launch {
            bytes += blocks.current().bytes() + 8 * blocks.waiting().count() as u64;
            blocks.waiting().for_each(|block| self.waiting.add(block));
        }
        let position = self.pages.ledger.keep(self.position.clone(), bytes);
        (position, self.pages.take_images(&mut self.device.memory))
    }

    pub fn restore(&mut self, checkpoint: &Checkpoint) {
        self.position = checkpoint.position.value.clone();
        (self.pages).restore(&checkpoint.images, &mut self.device.memory);
    }

    /// Runs until the search succeeds, which gives true, or until a time or an amount of work.
    pub fn advance(&mut self, limits: (u64, u64), search: Option<&mut Search>) -> bool {
        self.drive(limits, search, |machine, run| machine.resume(run))
    }

    fn drive(
        &mut self,
        (until, most_work): (u64, u64),
        search: Option<&mut Search>,
        go: impl FnOnce(&mut Machine, &mut Run) -> Result<(), Stop>,
    ) -> bool {
        let Position {
            run,
            work,
            printed,
            unwritten,
        } = &mut self.position;
        let work = Cell::from_mut(work);
        let output = &mut |text: &str| {
            *printed += text.len();
            work.set(work.get() + 50 * text.len() as u64);
            ControlFlow::Continue(())
        };
        let mut pacer = Pacer {
            program: self.module.prepared.program,
            until,
            most_work,
            search,
            is_found: false,
            work,
            pages: &mut self.pages,
            unwritten,
            maker: None,
            latest: None,
        };
        let controls = (&Monitor::default(), &Meter::new(None));
        let (module, device) = (&mut self.module, &mut self.device);
        let mut machine = Machine::new(module, device, &self.settings, controls, output);
        machine.tool = Some(&mut pacer);
        machine.findings = std::mem::take(&mut self.repeated);
        // What the first pass got past can fail here only if the system has run out of memory.
        if go(&mut machine, run).is_err() {
            run.finish();
        }
        self.repeated = machine.findings;
        pacer.is_found
    }
}
