//! The machine as a replay uses it: once with a stopwatch, and then only for the host's services.

use std::ops::ControlFlow;
use std::rc::Rc;

use tgc_assembler::{Element, FunctionId, Number};
use tgc_diagnostics::Span;

use super::{Machine, Request};
use crate::budget::Meter;
use crate::decode::{KernelPlan, Prepared};
use crate::tools::replay::Stopwatch;
use crate::{Entry, GlobalArray, Grid, Monitor, Outcome, Settings};

/// A launch whose sizes have been checked, and which has yet to run.
pub(crate) struct Order {
    pub kernel: Option<FunctionId>,
    pub plan: Rc<KernelPlan>,
    pub grid: Grid,
    pub arguments: Vec<Number>,
}

/// What the machine has made, or been asked to launch, since the replay last looked.
#[derive(Default)]
pub(crate) struct Handover {
    pub arrays: Vec<GlobalArray>,
    pub launch: Option<Order>,
}

impl Handover {
    pub(super) fn launch(&mut self, plan: &Rc<KernelPlan>, request: &Request, grid: Grid) {
        self.launch = Some(Order {
            kernel: request.kernel,
            plan: Rc::clone(plan),
            grid,
            arguments: request.arguments.to_vec(),
        });
    }

    pub(super) fn array(
        &mut self,
        address: i32,
        (element, shape): (Element, &[u64]),
        span: Option<Span>,
    ) {
        self.arrays.push(GlobalArray {
            address,
            element,
            shape: shape.iter().map(|&size| size as u32).collect(),
            span,
            made_at: None,
        });
    }
}

pub(crate) fn run_timed(
    prepared: &Prepared,
    entry: Entry,
    settings: &Settings,
    monitor: &Monitor,
    output: &mut dyn FnMut(&str) -> ControlFlow<()>,
    stopwatch: &mut Stopwatch,
) -> Outcome {
    let meter = &Meter::new(settings.budget);
    let mut machine = Machine::new(prepared, settings, (monitor, meter), output);
    machine.stopwatch = Some(stopwatch);
    machine.run(entry)
}

impl<'a> Machine<'a> {
    /// One with no checker, which hands launches over and does not run them.
    pub fn for_replay(
        prepared: &'a Prepared<'a>,
        settings: &'a Settings,
        controls: (&'a Monitor, &'a Meter),
        output: &'a mut dyn FnMut(&str) -> ControlFlow<()>,
    ) -> Self {
        Self {
            checker: None,
            handover: Some(Handover::default()),
            ..Self::new(prepared, settings, controls, output)
        }
    }
}
