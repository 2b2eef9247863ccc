//! The whole machine through one run: its memory, its launches, and the three ways to start.

mod bare;
mod direct;
mod grid;
mod host;
mod replayed;
mod sizes;
mod workers;

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::atomic::AtomicU32;

use crate::lanes::Cpu;
use rustc_hash::FxHashMap;
use tgc_assembler::{Element, FunctionId, Instruction, Number, Program};
use tgc_diagnostics::{Code, Diagnostic, FoundBy, Span, naming};

use crate::budget::Meter;
use crate::checks::Checker;
use crate::decode::{KernelPlan, Prepared};
use crate::engine::{Block, Context, Launch, Reason, Start, Stop, fault};
use crate::findings::Findings;
use crate::hardware::{Description, Event, Listener, Profile, Profiler};
use crate::host::builtins::Random;
use crate::memory::{Buffer, GlobalMemory};
use crate::tools::film::Camera;
use crate::tools::hover::{Recorder, Witness};
use crate::tools::replay::Stopwatch;
use crate::{Ending, Entry, Focus, Grid, LaunchRecord, Monitor, Outcome, Recording, Settings};
use grid::Spares;

use replayed::Handover;
pub(crate) use replayed::{Order, run_timed};

/// Evaluates `$work` with `$context` bound to a context that has the run's observers. It is a macro
/// because each kind of observer has its own copy of the engine.
macro_rules! observed {
    ($machine:ident, $launch:expr, |$context:ident| $work:expr) => {{
        let (memory, output, findings) = (
            &$machine.memory,
            &mut *$machine.output,
            &mut $machine.findings,
        );
        match (&mut $machine.checker, &mut $machine.recorder) {
            (checker, Some(recorder)) => {
                let checker = checker.as_mut();
                let watcher = &mut crate::tools::hover::Watcher { checker, recorder };
                let $context = &mut Context::new($launch, memory, output, findings, watcher);
                $work
            }
            (Some(checker), None) if $machine.stopwatch.is_some() => {
                let stopwatch = $machine
                    .stopwatch
                    .as_deref_mut()
                    .expect("the guard has seen it");
                let timed = &mut crate::tools::replay::Timed { checker, stopwatch };
                let $context = &mut Context::new($launch, memory, output, findings, timed);
                $work
            }
            (Some(checker), None) => {
                let $context = &mut Context::new($launch, memory, output, findings, checker);
                $work
            }
            (None, None) => {
                let nothing = &mut crate::observer::Unobserved;
                let $context = &mut Context::new($launch, memory, output, findings, nothing);
                $work
            }
        }
    }};
}
use observed;

/// An endless loop of launches must not fill memory with their records.
const LAUNCHES_KEPT: usize = 1_000_000;

/// The grid of the host code.
pub(crate) const ONE_THREAD: Grid = Grid {
    blocks: [1; 3],
    threads: [1; 3],
};

pub(crate) struct Machine<'a> {
    prepared: &'a Prepared<'a>,
    pub settings: &'a Settings,
    monitor: &'a Monitor,
    pub output: &'a mut dyn FnMut(&str) -> ControlFlow<()>,
    pub memory: GlobalMemory,
    pub random: Random,
    plans: FxHashMap<u32, Rc<KernelPlan>>,
    spares: Spares,
    pub findings: Findings,
    /// `None` in a run with no checks.
    checker: Option<Checker<'a>>,
    recorder: Option<Witness<'a>>,
    stopwatch: Option<&'a mut Stopwatch>,
    /// In a replay, which runs the blocks itself.
    pub handover: Option<Handover>,
    meter: &'a Meter,
    outcome: Outcome,
}

/// Runs a program that [`tgc_assembler::validate`] accepts, to its end or to a fault that stops it.
/// What it prints goes to `output`, which can end the run by breaking.
pub fn run(
    program: &Program,
    entry: Entry,
    settings: &Settings,
    monitor: &Monitor,
    output: &mut dyn FnMut(&str) -> ControlFlow<()>,
) -> Outcome {
    run_machine(program, entry, settings, monitor, output, None)
}

/// Runs with all checks and no output, and records what the wanted instructions saw in some blocks.
pub fn watch(
    program: &Program,
    entry: Entry,
    settings: &Settings,
    monitor: &Monitor,
    focus: Focus,
    is_wanted: fn(&Instruction) -> bool,
) -> (Outcome, Recording) {
    let settings = Settings {
        checks: true,
        ..settings.clone()
    };
    let mut recorder = Recorder::new(focus, program.code.iter().map(is_wanted).collect());
    let outcome = run_machine(
        program,
        entry,
        &settings,
        monitor,
        &mut |_| ControlFlow::Continue(()),
        Some(Witness::Hover(&mut recorder)),
    );
    (outcome, recorder.finish())
}

/// Does just what [`run`] does, and times each launch on the modelled GPU.
pub fn profile(
    program: &Program,
    entry: Entry,
    settings: &Settings,
    monitor: &Monitor,
    output: &mut dyn FnMut(&str) -> ControlFlow<()>,
    description: &Description,
    listener: Option<Listener>,
) -> (Outcome, Profile) {
    let (description, mut profile) = (description.workable(), Profile::default());
    // Behind a shared reference, the listener does not tie the machine to its own lifetime.
    let listener = listener
        .map(RefCell::new)
        .map(|listener| move |cycle, event: &Event| listener.borrow_mut()(cycle, event));
    let listener = listener.as_ref().map(|listener| listener as _);
    let profiler = Profiler::new(program, &description, listener, &mut profile);
    let witness = Some(Witness::Profile(Box::new(profiler)));
    let outcome = run_machine(program, entry, settings, monitor, output, witness);
    (outcome, profile)
}

/// One of the runs of [`crate::record`].
pub(crate) fn film(
    program: &Program,
    entry: Entry,
    settings: &Settings,
    monitor: &Monitor,
    output: &mut dyn FnMut(&str) -> ControlFlow<()>,
    mut camera: Camera,
) -> (Outcome, Camera) {
    let witness = Some(Witness::Film(&mut camera));
    let outcome = run_machine(program, entry, settings, monitor, output, witness);
    (outcome, camera)
}

fn run_machine(
    program: &Program,
    entry: Entry,
    settings: &Settings,
    monitor: &Monitor,
    output: &mut dyn FnMut(&str) -> ControlFlow<()>,
    recorder: Option<Witness>,
) -> Outcome {
    let keeps_registers = matches!(entry, Entry::Bare { dump: true, .. })
        || matches!(recorder, Some(Witness::Film(_)));
    let mut prepared = Prepared::new(program, keeps_registers);
    if !keeps_registers && matches!(recorder, None | Some(Witness::Profile(_))) {
        prepared.fuse();
    }
    let meter = &Meter::new(settings.budget);
    let mut machine = Machine::new(&prepared, settings, (monitor, meter), output);
    machine.recorder = recorder;
    machine.run(entry)
}

/// A launch as it is asked for, before its sizes are checked.
struct Request<'a> {
    /// `None` for a bare program.
    kernel: Option<FunctionId>,
    blocks: [i64; 3],
    threads: [i64; 3],
    arguments: &'a [Number],
    start: Start<'a>,
    span: Option<Span>,
}

impl<'a> Machine<'a> {
    fn new(
        prepared: &'a Prepared<'a>,
        settings: &'a Settings,
        (monitor, meter): (&'a Monitor, &'a Meter),
        output: &'a mut dyn FnMut(&str) -> ControlFlow<()>,
    ) -> Self {
        Self {
            prepared,
            checker: settings.checks.then(|| Checker::new(prepared, meter)),
            recorder: None,
            stopwatch: None,
            handover: None,
            meter,
            settings,
            monitor,
            output,
            memory: GlobalMemory::default(),
            random: Random::default(),
            plans: FxHashMap::default(),
            spares: Spares::new(Cpu::chosen(settings)),
            findings: Findings::default(),
            outcome: Outcome::default(),
        }
    }

    pub fn enter(&mut self, entry: Entry) -> Result<(), Stop> {
        match entry {
            Entry::Host => self.run_host(),
            Entry::Kernel {
                kernel,
                grid,
                arguments,
            } => self.run_kernel(kernel, grid, arguments),
            Entry::Bare {
                launch,
                registers,
                dump,
            } => self.run_bare(&launch, &registers, dump),
        }
    }

    fn run(mut self, entry: Entry) -> Outcome {
        let result = self.enter(entry);
        if let (Some(stopwatch), Some(checker)) = (self.stopwatch, &self.checker) {
            stopwatch.note(&self.findings, checker);
        }
        let mut outcome = self.outcome;
        if let Some(checker) = self.checker {
            outcome.barriers_passed = self.findings.barriers_passed(self.prepared.program);
            outcome.diagnostics = checker
                .finish()
                .into_iter()
                .map(|found| found.found_by(FoundBy::Simulation))
                .collect();
        }
        outcome.diagnostics.splice(..0, self.findings.finish());
        outcome.ending = match result.map_err(|stop| *stop) {
            Ok(()) => Ending::Finished,
            Err(Reason::Fault(diagnostic)) => {
                outcome.diagnostics.push(diagnostic);
                Ending::Faulted
            }
            Err(Reason::Cancelled(places)) => Ending::Cancelled(places),
            Err(Reason::OutputClosed) => Ending::OutputClosed,
            Err(Reason::OutOfBudget) => Ending::OutOfBudget,
            Err(Reason::Overtaken) => {
                unreachable!("the earliest block that stops has a reason of its own")
            }
        };
        outcome
    }

    fn plan(&mut self, routine: u32) -> Rc<KernelPlan> {
        let plan = self
            .plans
            .entry(routine)
            .or_insert_with(|| Rc::new(KernelPlan::new(self.prepared, routine, 0)));
        Rc::clone(plan)
    }

    pub fn describe<'b>(
        &self,
        plan: &'b KernelPlan,
        grid: Grid,
        arguments: &'b [Number],
        start: Start<'b>,
    ) -> Launch<'b>
    where
        'a: 'b,
    {
        let (prepared, settings, monitor) = (self.prepared, self.settings, self.monitor);
        Launch {
            prepared,
            plan,
            grid,
            arguments,
            start,
            settings,
            monitor,
            meter: self.meter,
            first_stopped: AtomicU32::new(u32::MAX),
        }
    }

    fn launch(
        &mut self,
        plan: &Rc<KernelPlan>,
        request: Request,
        finished: Option<&mut dyn FnMut(&Block)>,
    ) -> Result<(), Stop> {
        let grid = sizes::check_launch(&request, plan, self.prepared.program).map_err(fault)?;
        if let Some(handover) = &mut self.handover {
            handover.launch(plan, &request, grid);
            return Ok(());
        }
        let launch = self.describe(plan, grid, request.arguments, request.start);
        self.monitor
            .start_launch(request.kernel, grid.blocks.iter().product());
        if let Some(checker) = &mut self.checker {
            checker.start_launch((Rc::clone(plan), grid, request.arguments), &self.memory);
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.start_launch(request.kernel, &launch);
        }
        let (instructions, mut result) = observed!(self, &launch, |context| grid::run(
            context,
            &mut self.spares,
            finished
        ));
        self.checker.iter_mut().for_each(Checker::finish_launch);
        if let Some(recorder) = &mut self.recorder {
            result = recorder.finish_launch(result, &self.findings, &self.memory);
        }
        self.meter.add(1000);
        self.monitor.finish_launch();
        if self.outcome.launches.len() < LAUNCHES_KEPT {
            self.outcome.launches.push(LaunchRecord {
                kernel: request.kernel,
                grid,
                instructions,
            });
        }
        result
    }

    /// Zeroed memory for an array, if the limit allows it beside the others.
    fn reserve(&self, element: Element, shape: &[u64], span: Option<Span>) -> Result<Buffer, Stop> {
        let words = shape
            .iter()
            .fold(element.words().into(), |words: u64, &size| {
                words.saturating_mul(size)
            });
        let (bytes, in_use, limit) = (
            words.saturating_mul(4),
            self.memory.bytes(),
            self.settings.max_memory,
        );
        let refuse = |reason: &str, help: &str| {
            let message = format!(
                "an array of shape {} needs {}, {reason}",
                naming::shape(shape),
                sizes::bytes(bytes)
            );
            fault(Diagnostic::new(Code::Limit, span, message).help(help))
        };
        if bytes.saturating_add(in_use) > limit {
            let others = if bytes > limit {
                String::new()
            } else {
                format!(", of which {} is in use", sizes::bytes(in_use))
            };
            let reason = format!(
                "and the limit for all arrays is {}{others}",
                sizes::bytes(limit)
            );
            return Err(refuse(
                &reason,
                "use a smaller array, or raise `--max-memory`",
            ));
        }
        self.meter.hold(bytes + in_use)?;
        let buffer = i32::try_from(words)
            .ok()
            .and_then(|words| Buffer::zeroed(words as usize));
        buffer.ok_or_else(|| {
            refuse(
                "which is more than this machine can give",
                "use a smaller array",
            )
        })
    }

    /// Gives a new array its address.
    fn place(
        &mut self,
        buffer: Buffer,
        (element, shape): (Element, &[u64]),
        span: Option<Span>,
    ) -> Result<i32, Stop> {
        let full = || {
            fault(Diagnostic::new(
                Code::Limit,
                span,
                "the arrays do not fit in the machine's 7 GiB of addresses",
            ))
        };
        let address = self.memory.insert(buffer).ok_or_else(full)? as i32;
        if let Some(checker) = &mut self.checker {
            checker.arrays.add(address, element, shape, span);
        }
        if let Some(handover) = &mut self.handover {
            handover.array(address, (element, shape), span);
        }
        Ok(address)
    }
}

/// An array's address and sizes, as registers hold them.
fn array_parts(address: i32, shape: &[u64]) -> impl Iterator<Item = Number> {
    std::iter::once(address)
        .chain(shape.iter().map(|&size| size as i32))
        .map(Number::Int32)
}
