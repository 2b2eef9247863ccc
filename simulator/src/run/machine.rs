//! All that a run uses or reports to, and the outcome that is made of it at the end.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use rustc_hash::FxHashMap;
use tgc_assembler::Element;
use tgc_diagnostics::{Code, FoundBy, Span};

use super::bare::RegisterDump;
use super::grid::Spares;
use super::observers::{Observers, Watch};
use super::shake::Shaker;
use super::speculate::Forecast;
use super::stamps::Stamps;
use super::{Module, Order, Output, Request, Run, Stamped, Tool};
use crate::budget::Meter;
use crate::checks::Checker;
use crate::decode::{DecodedStep, KernelPlan, Prepared};
use crate::engine::{Block, Context, Launch, Reason, Start, Stop};
use crate::findings::Findings;
use crate::memory::Buffer;
use crate::{Device, DeviceArray, Ending, Monitor, Outcome, Settings};

pub(crate) struct Machine<'a> {
    pub(super) prepared: &'a Prepared<'a>,
    plans: &'a mut FxHashMap<u32, Arc<KernelPlan>>,
    pub(super) spares: &'a mut Spares,
    pub(super) forecasts: &'a mut FxHashMap<u32, Forecast>,
    pub(super) device: &'a mut Device,
    pub(super) settings: &'a Settings,
    pub(super) monitor: &'a Monitor,
    pub(super) meter: &'a Meter,
    output: Output<'a>,
    pub findings: Findings,
    /// Its state cannot be copied, so only a run that is made in one piece has it.
    pub(super) checker: Option<Checker<'a>>,
    pub(super) shaker: Option<Box<Shaker<'a>>>,
    pub tool: Option<&'a mut dyn Tool>,
    pub(super) stamps: Stamps,
    /// What to read into the outcome at the end: a direct launch's arrays, or a bare program's
    /// memory and registers.
    pub(super) arguments: Vec<(String, DeviceArray, Option<tgc_assembler::Placement>)>,
    pub(super) bare: Option<tgc_assembler::BareLaunch>,
    pub(super) dump: Option<RegisterDump>,
    pub(super) outcome: Outcome,
}

impl<'a> Machine<'a> {
    pub fn new(
        module: &'a mut Module,
        device: &'a mut Device,
        settings: &'a Settings,
        (monitor, meter): (&'a Monitor, &'a Meter),
        output: Output<'a>,
    ) -> Self {
        Self {
            prepared: &module.prepared,
            plans: &mut module.plans,
            spares: &mut module.spares,
            forecasts: &mut module.forecasts,
            device,
            settings,
            monitor,
            meter,
            output,
            findings: Findings::default(),
            checker: None,
            shaker: None,
            tool: None,
            stamps: Stamps::default(),
            arguments: Vec::new(),
            bare: None,
            dump: None,
            outcome: Outcome::default(),
        }
    }

    /// Makes a whole run of what [`Self::load`] gave, with the checks if the settings ask for them.
    pub(super) fn complete(mut self, request: Result<Vec<Request>, Stop>) -> Stamped {
        if self.settings.checks {
            let checker = self.checker.insert(Checker::new(self.prepared, self.meter));
            checker.arrays = std::mem::take(&mut self.device.arrays);
            let shaker = || Box::new(Shaker::new(self.prepared, self.settings, self.monitor));
            self.shaker = self.settings.shake.then(shaker);
        }
        let (run, program) = (&mut Run::default(), self.prepared.program);
        let result = request
            .and_then(|request| self.start(request, run))
            .and_then(|()| self.resume(run));
        self.save_arguments();
        self.save_bare();

        let is_at_assert = |(_, thread): &(_, Block)| {
            let step = self.prepared.steps.get(thread.address() as usize);
            matches!(step, Some(DecodedStep::Assert { .. }))
        };
        let ends_at_host_assert = run.host.as_ref().is_some_and(is_at_assert)
            && (result.as_ref()).is_err_and(
                |stop| matches!(&**stop, Reason::Fault(it) if it.code == Code::AssertionFailed),
            );
        let mut outcome = self.outcome;
        outcome.host_instructions = run.host_instructions;
        if let Some(mut checker) = self.checker {
            if self.tool.is_some() {
                self.stamps.look(&self.findings, &mut checker);
            }
            self.device.arrays = std::mem::take(&mut checker.arrays);
            outcome.barriers_passed = self.findings.barriers_passed(program);
            let mut results = std::mem::take(&mut checker.results);
            outcome.written = std::mem::take(&mut results.written);
            // A run that was cut short might have gone on to fill or fetch the rest.
            let is_whole = (result.is_ok() && run.is_finished()) || ends_at_host_assert;
            let notes = is_whole.then(|| results.finish(program));
            let found = checker
                .finish()
                .into_iter()
                .chain(notes.unwrap_or_default());
            outcome.diagnostics = found.map(|it| it.found_by(FoundBy::Simulation)).collect();
        }
        outcome.diagnostics.splice(..0, self.findings.finish());
        if let Some(shaker) = self.shaker {
            let shaken = shaker.finish(&outcome.diagnostics);
            outcome.diagnostics.extend(shaken);
        }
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
        Stamped {
            ends_at_host_assert,
            ..self.stamps.finish(outcome, run.time, program)
        }
    }

    /// For a launch that gives so many bytes of dynamic shared memory.
    pub(super) fn plan(&mut self, routine: u32, given_bytes: u64) -> Arc<KernelPlan> {
        let make = || Arc::new(KernelPlan::new(self.prepared, routine, 0, given_bytes));
        let plan = self.plans.entry(routine).or_insert_with(make);
        if plan.given_bytes != given_bytes {
            *plan = make();
        }
        Arc::clone(plan)
    }

    /// An order as the engine needs it.
    pub(super) fn describe<'b>(&self, order: &'b Order) -> Launch<'b>
    where
        'a: 'b,
    {
        Launch {
            prepared: self.prepared,
            plan: &order.plan,
            grid: order.grid,
            arguments: &order.arguments,
            start: match (order.number, order.kernel) {
                (None, _) => Start::Host,
                (_, None) => Start::Bare(&order.presets),
                _ => Start::Kernel,
            },
            settings: self.settings,
            monitor: self.monitor,
            meter: self.meter,
            first_stopped: AtomicU32::new(u32::MAX),
            setbacks: None,
        }
    }

    /// Gives `work` what the blocks of an order can reach. `host` is the thread that waits for them.
    pub(super) fn enter<Result>(
        &mut self,
        order: &Order,
        host: Option<&Block>,
        time: &mut u64,
        work: impl FnOnce(&mut Context<Observers>, &mut Spares, &mut Option<RegisterDump>) -> Result,
    ) -> Result {
        let launch = &self.describe(order);
        let observer = &mut Observers {
            checker: self.checker.as_mut(),
            watch: self.tool.as_mut().map(|tool| Watch {
                tool: &mut **tool,
                order,
                host,
                time,
                stamps: &mut self.stamps,
            }),
        };
        let context = &mut Context {
            launch,
            memory: &self.device.memory,
            output: self.output,
            findings: &mut self.findings,
            observer,
            concurrent: false,
        };
        work(context, self.spares, &mut self.dump)
    }

    /// Zeroed memory for an array, if the limit and the budget allow it beside the others.
    pub(super) fn reserve(
        &self,
        element: Element,
        shape: &[u64],
        span: Option<Span>,
    ) -> Result<Buffer, Stop> {
        self.meter
            .hold(self.device.room_for(element, shape, span)?)?;
        Ok(self.device.reserve(element, shape, span)?)
    }

    /// Tells the tool of a new array.
    pub(super) fn announce(&mut self, address: i32, array: (Element, &[u64]), span: Option<Span>) {
        if let Some(tool) = &mut self.tool {
            tool.array_made(address, array, span, &self.device.memory);
        }
    }
}
