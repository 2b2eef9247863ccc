//! The one scheduler: whose turn is it, the host thread's or that of a block?
//!
//! The place that a run has reached is a value, a [`Run`], which a [`Machine`] moves on. So a run
//! can pause before any dispatch, be copied, and resume. It starts as host code (`host`), as one
//! kernel (`direct`) or as a bare program (`bare`). A launch is an `order`, whose blocks take turns
//! in `grid`, unless `speculate` gets the same result sooner. The checks and a [`Tool`] watch through
//! `observers`. `shake` makes a launch again in other orders.

mod bare;
mod bundle;
mod direct;
mod grid;
mod host;
mod last_writer;
mod machine;
mod module;
mod observers;
mod order;
mod shake;
mod speculate;
mod stamps;
mod tool;
mod workers;

use std::ops::ControlFlow;
use std::sync::Arc;

use tgc_assembler::Program;
use tgc_diagnostics::Code;

use crate::budget::Meter;
use crate::engine::{Block, Pause, Reason, Stop, fault};
use crate::hardware::Description;
use crate::host::builtins::Random;
use crate::{Device, Entry, LaunchRecord, Monitor, Outcome, Settings};
use grid::Blocks;
pub(crate) use machine::Machine;
pub(crate) use module::Detail;
pub use module::Module;
use order::Request;
pub(crate) use order::{ONE_THREAD, Order};
pub(crate) use stamps::{Instant, Stamp, Stamped};
pub(crate) use tool::{Dispatch, Tool};

/// An endless loop of launches must not fill memory with their records.
pub(crate) const LAUNCHES_KEPT: usize = 1_000_000;

/// Receives what a program prints, and can end the run by breaking.
pub(crate) type Output<'a> = &'a mut dyn FnMut(&str) -> ControlFlow<()>;

/// Runs a program that [`tgc_assembler::validate`] accepts, to its end or to a fault that stops it.
/// What it prints goes to `output`, which can end the run by breaking.
pub fn run(
    program: &Program,
    entry: Entry,
    settings: &Settings,
    monitor: &Monitor,
    output: &mut dyn FnMut(&str) -> ControlFlow<()>,
) -> Outcome {
    if host::asks_for_costs(program) {
        let machine = &Description::warp32();
        return crate::profile(program, entry, settings, monitor, output, machine, None).0;
    }
    let program = (program, Detail::Results);
    run_with(program, entry, settings, monitor, output, None).outcome
}

/// The same on a new device, in view of a tool. If that pauses the run, it ends there.
pub(crate) fn run_with(
    (program, detail): (&Program, Detail),
    entry: Entry,
    settings: &Settings,
    monitor: &Monitor,
    output: Output,
    tool: Option<&mut dyn Tool>,
) -> Stamped {
    let mut run = run_once((program, detail), entry, settings, monitor, output, tool);
    // Without checks the blocks keep no order, so another run might differ.
    if run.ends_at_host_assert
        && settings.checks
        && !run.outcome.launches.is_empty()
        && let Some(fault) = run.outcome.diagnostics.last_mut()
    {
        let settings = &Settings {
            checks: false,
            ..settings.clone()
        };
        last_writer::name_writers(fault, program, |tool| {
            let (program, output) = ((program, Detail::Operands), &mut |_: &str| {
                ControlFlow::Continue(())
            });
            run_once(program, Entry::Host, settings, monitor, output, Some(tool))
                .ends_at_host_assert
        });
    }
    run
}

fn run_once(
    (program, detail): (&Program, Detail),
    entry: Entry,
    settings: &Settings,
    monitor: &Monitor,
    output: Output,
    tool: Option<&mut dyn Tool>,
) -> Stamped {
    let detail = match entry {
        Entry::Bare { dump: true, .. } => Detail::Registers,
        _ => detail,
    };
    let module = &mut Module::with_detail(program, detail);
    let device = &mut Device::new(settings.max_memory);
    let meter = &Meter::new(settings.budget);
    let mut machine = Machine::new(module, device, settings, (monitor, meter), output);
    machine.tool = tool.map(|tool| tool as _);
    let request = machine.load(entry);
    machine.complete(request)
}

/// The place that a run has reached: all of its state but global memory and the checks.
#[derive(Clone, Default)]
pub(crate) struct Run {
    /// The dispatches so far. They are counted only for a [`Tool`].
    pub time: u64,
    launches: u64,
    host_instructions: u64,
    random: Random,
    pub host: Option<(Arc<Order>, Block)>,
    pub launch: Option<(Arc<Order>, Blocks)>,
    /// All the launches of a run with no host code.
    requests: Arc<[Request]>,
}

impl Run {
    pub fn is_finished(&self) -> bool {
        self.host.is_none() && self.launch.is_none()
    }

    pub fn finish(&mut self) {
        (self.host, self.launch) = (None, None);
    }
}

impl Machine<'_> {
    /// Sets up the memory that a run starts with. Gives its launches, unless host code is to run.
    pub fn load(&mut self, entry: Entry) -> Result<Vec<Request>, Stop> {
        match entry {
            Entry::Host => Ok(Vec::new()),
            Entry::Stored(launches) => self.load_stored(&launches),
            Entry::Kernel {
                kernel,
                grid,
                arguments,
            } => self.load_kernel(kernel, grid, arguments).map(|it| vec![it]),
            Entry::Bare {
                launch,
                registers,
                dump,
            } => self.load_bare(launch, registers, dump).map(|it| vec![it]),
        }
    }

    /// Puts a new run just before what [`Self::load`] gave.
    pub fn start(&mut self, requests: Vec<Request>, run: &mut Run) -> Result<(), Stop> {
        run.requests = requests.into();
        match run.requests.first() {
            Some(first) => self.start_launch(first.clone(), run),
            None => self.start_host(run),
        }
    }

    /// Goes on until the run has finished, or the tool pauses it.
    pub fn resume(&mut self, run: &mut Run) -> Result<(), Stop> {
        loop {
            if let Some((order, blocks)) = &mut run.launch {
                let host = run.host.as_ref().map(|(_, thread)| thread);
                let result = self.speculate(order, blocks).and_then(|()| {
                    self.enter(order, host, &mut run.time, |context, spares, dump| {
                        blocks.resume(context, spares, dump)
                    })
                });
                match result {
                    Ok(Pause::Asked) => return Ok(()),
                    _ => self.finish_launch(result.map(drop), run)?,
                }
                if let Some(next) = run.requests.get(run.launches as usize) {
                    self.start_launch(next.clone(), run)?;
                    continue;
                }
            }
            let Some((order, thread)) = &mut run.host else {
                return Ok(());
            };
            let pause = self.enter(order, None, &mut run.time, |context, _, _| {
                observers::run_block(thread, context)
            });
            run.host_instructions += thread.take_instructions();
            match pause? {
                Pause::Asked => return Ok(()),
                Pause::Finished => run.host = None,
                Pause::GridBarrier => thread.open_grid_barrier(),
                Pause::Service => {
                    if let Some(request) = self.serve(order, thread, &mut run.random)? {
                        self.start_launch(request, run)?;
                    }
                }
            }
        }
    }

    fn start_launch(&mut self, request: Request, run: &mut Run) -> Result<(), Stop> {
        let order = request.check(self.prepared.program, Some(run.launches), run.time)?;
        let unportable = order.unportable();
        if let Some(mut refusal) = unportable
            .clone()
            .filter(|_| self.settings.refuses_as_a_gpu)
        {
            (refusal.code, refusal.severity) = (Code::BadLaunch, Code::BadLaunch.severity());
            return Err(fault(refusal));
        }
        if let Some(note) = unportable.filter(|_| self.checker.is_some()) {
            // The host has just dispatched the `LAUNCH`, unless there is no host code.
            let address = run.host.as_ref().map_or(0, |(_, thread)| thread.address());
            self.findings.report(address, note);
        }
        run.launches += 1;
        let (launch, count) = (self.describe(&order), order.grid.blocks.iter().product());
        self.monitor.start_launch(order.kernel, count);
        if let Some(checker) = &mut self.checker {
            let scene = (Arc::clone(&order.plan), order.grid, launch.arguments);
            checker.start_launch(scene, &self.device.memory);
            if let Some(shaker) = &mut self.shaker {
                shaker.launch_starts(&order, (&self.device.memory, &checker.arrays));
            }
        }
        if let Some(tool) = &mut self.tool {
            tool.launch_starts(&order, &launch);
        }
        let blocks = Blocks::new(0..count, self.spares.take(order.grid.threads, &launch));
        run.launch = Some((Arc::new(order), blocks));
        Ok(())
    }

    fn finish_launch(&mut self, result: Result<(), Stop>, run: &mut Run) -> Result<(), Stop> {
        let (order, blocks) = run.launch.take().expect("a launch was running");
        self.update_forecast(&order, &blocks);
        self.findings.notes.finish_launch(&self.device.memory);
        // Which block ran last must not matter to the next launch.
        self.findings.notes.start_block(0, &order.plan, order.grid);
        if let Some(checker) = &mut self.checker {
            if let (Some(kernel), Ok(())) = (order.kernel, &result) {
                let launch = order.span.filter(|_| run.host.is_some());
                checker.judge_results((kernel, order.grid, &order.arguments), launch);
            }
            checker.finish_launch();
            if self.tool.is_some() && result.is_ok() {
                self.stamps.finish_launch(&self.findings, checker);
            }
        }
        if let Some(tool) = &mut self.tool {
            tool.launch_ends(&self.device.memory);
        }
        self.meter.add(1000);
        self.monitor.finish_launch();
        if self.outcome.launches.len() < LAUNCHES_KEPT {
            self.outcome.launches.push(LaunchRecord {
                kernel: order.kernel,
                grid: order.grid,
                instructions: blocks.instructions,
            });
        }
        let instructions = blocks.instructions;
        blocks.give_back(self.spares);
        if let (Some(shaker), Ok(())) = (&mut self.shaker, &result) {
            shaker.launch_ends(&order, instructions)?;
        }
        result.map_err(|stop| match *stop {
            Reason::Fault(diagnostic) if run.host.is_some() && diagnostic.span != order.span => {
                fault(diagnostic.label(order.span, "in this launch"))
            }
            _ => stop,
        })
    }
}
