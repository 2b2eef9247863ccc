//! A run that can stop before any dispatch, be copied, and go on.
//!
//! In a plain run, the place that the machine has reached lies in the loops of `machine` and `grid`.
//! Here it is a value, and blocks take their turns in the same order as there.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::rc::Rc;

use tgc_assembler::{Element, HostFunction, Operand};

use super::checkpoints::Checkpoint;
use super::memory_use::{Kept, Ledger};
use super::pages::{Image, Pages};
use super::stop_condition::{Goal, Pacer, Search};
use super::{GlobalArray, Moment};
use crate::budget::Meter;
use crate::decode::{KernelPlan, Prepared, Step};
use crate::engine::{Block, Context, Launch, Pause, Start, Stop};
use crate::findings::Findings;
use crate::host::builtins::Random;
use crate::lanes::Cpu;
use crate::memory::GlobalMemory;
use crate::run::{Machine, ONE_THREAD, Order};
use crate::{Entry, Monitor, Settings};

/// What stays the same at all times.
pub(super) struct Stage<'a> {
    pub prepared: Prepared<'a>,
    settings: Settings,
    /// The registers that a bare program starts with.
    presets: Option<Vec<(u32, i32)>>,
    monitor: Monitor,
    meter: Meter,
}

pub(super) struct State {
    position: Position,
    memory: GlobalMemory,
    pages: Pages,
}

/// All of a state but its global memory.
#[derive(Clone, Default)]
pub(super) struct Position {
    pub time: u64,
    pub work: u64,
    /// In bytes.
    printed: usize,
    launches: u64,
    random: Random,
    host: Option<(Rc<KernelPlan>, Block)>,
    turns: Option<Turns>,
}

/// A launch that has started.
pub(super) struct Running {
    pub order: Order,
    pub number: u64,
    /// Of its first dispatch.
    time: u64,
}

/// Where the blocks of a launch are.
#[derive(Clone)]
struct Turns {
    launch: Rc<Running>,
    block: Block,
    /// How many have had their first turn, or have it now.
    started: u32,
    /// Those at a grid barrier, in the order of their next turns.
    waiting: VecDeque<Rc<Kept<Block>>>,
}

impl<'a> Stage<'a> {
    pub fn new(prepared: Prepared<'a>, entry: &Entry, settings: &Settings) -> Self {
        Self {
            prepared,
            // The survey has found where the limits end the run, and a replay never passes that.
            settings: Settings {
                checks: true,
                max_steps: u64::MAX,
                budget: None,
                ..settings.clone()
            },
            presets: match entry {
                Entry::Bare { registers, .. } => Some(registers.clone()),
                _ => None,
            },
            monitor: Monitor::default(),
            meter: Meter::new(None),
        }
    }

    fn machine<'b>(&'b self, output: &'b mut dyn FnMut(&str) -> ControlFlow<()>) -> Machine<'b> {
        Machine::for_replay(
            &self.prepared,
            &self.settings,
            (&self.monitor, &self.meter),
            output,
        )
    }

    fn describe<'b, 'machine: 'b>(
        &'b self,
        machine: &Machine<'machine>,
        order: &'b Order,
    ) -> Launch<'b> {
        let start = self.presets.as_deref().map_or(Start::Kernel, Start::Bare);
        machine.describe(&order.plan, order.grid, &order.arguments, start)
    }
}

impl State {
    pub fn start(stage: &Stage, entry: Entry) -> Self {
        let mut state = Self {
            position: Position::default(),
            memory: GlobalMemory::default(),
            pages: Pages::new(),
        };
        let output = &mut |_: &str| ControlFlow::Continue(());
        let mut machine = stage.machine(output);
        if state.enter(stage, &mut machine, entry).is_err() {
            state.finish();
        }
        state.memory = machine.memory;
        state
    }

    fn enter(&mut self, stage: &Stage, machine: &mut Machine, entry: Entry) -> Result<(), Stop> {
        if let Entry::Host = entry {
            self.position.host = machine.start_host()?;
            return Ok(());
        }
        let result = machine.enter(entry);
        if let (Some(_), Some(flat)) = (&stage.presets, machine.memory.find(0)) {
            let array = GlobalArray {
                address: 0,
                element: Element::Int32,
                shape: vec![flat.buffer.len() as u32],
                span: None,
                made_at: None,
            };
            self.pages.add(array, &machine.memory);
        }
        self.take_over(stage, machine, None).and(result)
    }

    pub fn time(&self) -> u64 {
        self.position.time
    }

    /// What it takes to get here, in units of very roughly a nanosecond.
    pub fn work(&self) -> u64 {
        self.position.work
    }

    pub fn printed(&self) -> usize {
        self.position.printed
    }

    /// When the running launch started; 0 in host code.
    pub fn launch_time(&self) -> u64 {
        let turns = self.position.turns.as_ref();
        turns.map_or(0, |turns| turns.launch.time)
    }

    pub fn ledger(&self) -> &Ledger {
        &self.pages.ledger
    }

    pub fn array_bytes(&self) -> u64 {
        self.memory.bytes()
    }

    pub fn is_finished(&self) -> bool {
        self.position.host.is_none() && self.position.turns.is_none()
    }

    pub fn finish(&mut self) {
        (self.position.host, self.position.turns) = (None, None);
    }

    pub fn moment<'a>(&'a self, stage: &'a Stage) -> Moment<'a> {
        let host = self.position.host.as_ref().map(|(_, thread)| thread);
        let turns = self.position.turns.as_ref();
        Moment {
            time: self.time(),
            prepared: &stage.prepared,
            memory: &self.memory,
            pages: &self.pages,
            launch: turns.map(|turns| &*turns.launch),
            block: turns.map(|turns| &turns.block).or(host),
            host: turns.and(host),
        }
    }

    pub fn copy(&mut self) -> (Rc<Kept<Position>>, Vec<Image>) {
        let Position { host, turns, .. } = &self.position;
        let of_turns = |turns: &Turns| turns.block.bytes() + 8 * turns.waiting.len() as u64;
        let bytes = size_of::<Position>() as u64
            + host.as_ref().map_or(0, |(_, thread)| thread.bytes())
            + turns.as_ref().map_or(0, of_turns);
        let position = self.ledger().keep(self.position.clone(), bytes);
        (position, self.pages.take_images(&mut self.memory))
    }

    pub fn restore(&mut self, checkpoint: &Checkpoint) {
        self.position = checkpoint.position.value.clone();
        self.pages.restore(&checkpoint.images, &mut self.memory);
    }

    /// Runs until the search succeeds, which gives true, or until a time or an amount of work.
    pub fn advance(
        &mut self,
        stage: &Stage,
        findings: &mut Findings,
        (until, most_work): (u64, u64),
        search: Option<&mut Search>,
    ) -> bool {
        let printed = &Cell::new(0);
        let output = &mut |text: &str| {
            printed.set(printed.get() + text.len());
            ControlFlow::Continue(())
        };
        let mut machine = stage.machine(output);
        let mut goal = Goal {
            until,
            most_work,
            search,
            printed,
            is_found: false,
        };
        self.exchange(&mut machine, findings);
        // What the survey got past can fail here only if the system has run out of memory.
        if self.run(stage, &mut machine, &mut goal).is_err() {
            self.finish();
        }
        self.exchange(&mut machine, findings);
        goal.is_found
    }

    fn exchange(&mut self, machine: &mut Machine, findings: &mut Findings) {
        std::mem::swap(&mut self.memory, &mut machine.memory);
        std::mem::swap(&mut self.position.random, &mut machine.random);
        std::mem::swap(findings, &mut machine.findings);
    }

    fn run(&mut self, stage: &Stage, machine: &mut Machine, goal: &mut Goal) -> Result<(), Stop> {
        loop {
            let pause = self.run_block(stage, machine, goal)?;
            match (pause, &mut self.position.turns, &mut self.position.host) {
                (Pause::Asked, ..) | (_, None, None) => return Ok(()),
                (_, Some(turns), _) => {
                    self.position.work += 200 + turns.launch.order.plan.shared_words / 4;
                    if !turns.pass_on(pause, stage, machine, &self.pages.ledger) {
                        self.position.turns = None;
                    }
                }
                (Pause::Finished, None, host) => *host = None,
                (Pause::GridBarrier, None, Some((_, thread))) => thread.open_grid_barrier(),
                (Pause::Service, None, Some((plan, thread))) => {
                    self.position.work += note_service(thread, &stage.prepared, &mut self.pages);
                    let launch = machine.describe(plan, ONE_THREAD, &[], Start::Host);
                    machine.serve(thread, &launch)?;
                    self.take_over(stage, machine, Some(self.time() - 1))?;
                }
            }
        }
    }

    /// Runs the block whose turn it is, or else the host thread.
    fn run_block(
        &mut self,
        stage: &Stage,
        machine: &mut Machine,
        goal: &mut Goal,
    ) -> Result<Pause, Stop> {
        let position = &mut self.position;
        let (launch, block, running, host) = match (&mut position.turns, &mut position.host) {
            (Some(Turns { launch, block, .. }), host) => {
                let host = host.as_ref().map(|(_, thread)| thread);
                (
                    stage.describe(machine, &launch.order),
                    block,
                    Some(&**launch),
                    host,
                )
            }
            (None, Some((plan, thread))) => (
                machine.describe(plan, ONE_THREAD, &[], Start::Host),
                thread,
                None,
                None,
            ),
            (None, None) => return Ok(Pause::Finished),
        };
        let mut pacer = Pacer {
            time: position.time,
            work: position.work,
            work_each: 15 + block.registers.geometry.lanes as u64 / 2,
            goal,
            prepared: &stage.prepared,
            pages: &mut self.pages,
            running,
            host,
        };
        let pause = block.run(&mut Context::new(
            &launch,
            &machine.memory,
            machine.output,
            &mut machine.findings,
            &mut pacer,
        ));
        (position.time, position.work) = (pacer.time, pacer.work + goal.work_of_printing());
        position.printed += goal.printed.take();
        pause
    }

    /// Takes on the arrays that the machine has made, and the launch that it was asked for.
    fn take_over(
        &mut self,
        stage: &Stage,
        machine: &mut Machine,
        made_at: Option<u64>,
    ) -> Result<(), Stop> {
        let handover = machine
            .handover
            .replace(Default::default())
            .unwrap_or_default();
        let position = &mut self.position;
        for array in handover.arrays {
            let array = GlobalArray { made_at, ..array };
            position.work += WORK_FOR_A_WORD * self.pages.add(array, &machine.memory) as u64;
        }
        if let Some(order) = handover.launch {
            let mut block = Block::new(order.grid.threads, Cpu::chosen(machine.settings));
            block.start(0, &stage.describe(machine, &order))?;
            let (number, time) = (position.launches, position.time);
            position.launches += 1;
            position.work += 3000;
            position.turns = Some(Turns {
                launch: Rc::new(Running {
                    order,
                    number,
                    time,
                }),
                block,
                started: 1,
                waiting: VecDeque::new(),
            });
        }
        Ok(())
    }
}

/// What a built-in may take for each word that it reads or makes. Sorting takes about this much.
const WORK_FOR_A_WORD: u64 = 30;

/// Marks what the host's service is about to write, and gives the work of reading its arguments.
fn note_service(thread: &Block, prepared: &Prepared, pages: &mut Pages) -> u64 {
    let address = thread.address() as usize;
    let operand = &prepared.program.code[address].operands[0];
    let (Operand::Host(call), Step::Service(inputs)) = (operand, &prepared.steps[address]) else {
        return 0;
    };
    let arguments = thread.arguments(call.parameters.iter().copied(), inputs, 0);
    if call.function == HostFunction::Assign {
        pages.mark_run(arguments[0].run());
    }
    let words = arguments.iter().map(|argument| argument.run().1 as u64);
    500 + WORK_FOR_A_WORD * words.sum::<u64>()
}

impl Turns {
    /// Gives the next block its turn. False if there is none.
    fn pass_on(&mut self, pause: Pause, stage: &Stage, machine: &Machine, ledger: &Ledger) -> bool {
        let order = &self.launch.order;
        if pause == Pause::GridBarrier {
            self.waiting
                .push_back(ledger.keep(self.block.clone(), self.block.bytes()));
        }
        if self.started < order.grid.blocks.iter().product() {
            self.block
                .start_next(self.started, &stage.describe(machine, order));
            self.started += 1;
        } else if let Some(next) = self.waiting.pop_front() {
            self.block =
                Rc::try_unwrap(next).map_or_else(|kept| kept.value.clone(), |own| own.value);
            self.block.open_grid_barrier();
        } else {
            return false;
        }
        true
    }
}
