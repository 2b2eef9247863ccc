//! The host thread: a block of one, which pauses whenever it wants a launch or a built-in.

use std::rc::Rc;

use tgc_assembler::{FunctionId, HostCall, HostFunction, Number, Operand, Type};

use super::{Machine, ONE_THREAD, Request, array_parts, observed};
use crate::Grid;
use crate::array::Value;
use crate::engine::{Argument, Block, Context, Launch, Pause, Reason, Start, Stop, fault};
use crate::host::builtins::{self, Failure};
use crate::memory::GlobalMemory;

use crate::decode::{Input, KernelPlan, Step};

impl Machine<'_> {
    /// The host thread at its first instruction, if the program has host code.
    pub fn start_host(&mut self) -> Result<Option<(Rc<KernelPlan>, Block)>, Stop> {
        let Some(host) = self.prepared.program.host() else {
            return Ok(None);
        };
        let plan = self.plan(host.0);
        let request = Request {
            kernel: Some(host),
            blocks: [1; 3],
            threads: [1; 3],
            arguments: &[],
            start: Start::Host,
            span: None,
        };
        let grid: Grid =
            super::sizes::check_launch(&request, &plan, self.prepared.program).map_err(fault)?;
        let launch = self.describe(&plan, grid, &[], Start::Host);
        let mut thread = self.spares.take(grid.threads);
        thread.start(0, &launch)?;
        Ok(Some((plan, thread)))
    }

    pub(super) fn run_host(&mut self) -> Result<(), Stop> {
        let Some((plan, mut thread)) = self.start_host()? else {
            return Ok(());
        };
        let grid = ONE_THREAD;
        let launch = self.describe(&plan, grid, &[], Start::Host);
        if let Some(checker) = &mut self.checker {
            checker.start_host(Rc::clone(&plan));
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.start_host(grid);
        }
        loop {
            match observed!(self, &launch, |context| thread.run(context))? {
                Pause::Finished => return Ok(()),
                Pause::GridBarrier => thread.open_grid_barrier(),
                Pause::Service => self.serve(&mut thread, &launch)?,
                Pause::Asked => {}
            }
        }
    }

    pub fn serve(&mut self, thread: &mut Block, launch: &Launch) -> Result<(), Stop> {
        thread.may_go_on(launch)?;
        let address = thread.address() as usize;
        match (
            &self.prepared.program.code[address].operands[0],
            &self.prepared.steps[address],
        ) {
            (Operand::Function(kernel), Step::Service(inputs)) => {
                self.launch_from_host(*kernel, inputs, thread)
            }
            (Operand::Host(call), Step::Service(inputs)) => {
                self.call_built_in(call, inputs, thread, launch)
            }
            _ => unreachable!("a service is a `LAUNCH` or a `HOST`"),
        }
    }

    fn launch_from_host(
        &mut self,
        kernel: FunctionId,
        inputs: &[Input],
        thread: &Block,
    ) -> Result<(), Stop> {
        let number = |input: &Input| {
            thread
                .registers
                .number(input.place, input.integer_type(), 0)
        };
        let sizes =
            |first: usize| std::array::from_fn(|axis| number(&inputs[first + axis]).as_i64());
        let arguments: Vec<Number> = inputs[6..].iter().map(number).collect();
        let span = self.prepared.program.span(thread.address());
        let request = Request {
            kernel: Some(kernel),
            blocks: sizes(0),
            threads: sizes(3),
            arguments: &arguments,
            start: Start::Kernel,
            span,
        };
        let plan = self.plan(kernel.0);
        self.launch(&plan, request, None)
            .map_err(|stop| match *stop {
                Reason::Fault(diagnostic) if diagnostic.span != span => {
                    fault(diagnostic.label(span, "in this launch"))
                }
                _ => stop,
            })
    }

    fn call_built_in(
        &mut self,
        call: &HostCall,
        inputs: &[Input],
        thread: &mut Block,
        launch: &Launch,
    ) -> Result<(), Stop> {
        let arguments = thread.arguments(call.parameters.iter().copied(), inputs, 0);
        let missing = || thread.no_such_array(launch);
        let failed = |Failure {
                          code,
                          message,
                          help,
                      }: Failure| {
            let mut diagnostic = thread.diagnostic(code, message, launch);
            diagnostic.help = help;
            fault(diagnostic)
        };
        let given = values(&mut self.memory, &arguments).ok_or_else(missing)?;
        self.meter.spend(work_on(call.function, &given))?;
        if let (Some(checker), false) = (
            &mut self.checker,
            matches!(call.function, HostFunction::Copy | HostFunction::Assign),
        ) {
            arguments
                .iter()
                .for_each(|argument| checker.host_reads(thread.address(), argument.run()));
        }
        let parts: Vec<Number> = match (call.function, call.result, &given[..]) {
            (HostFunction::Assign, _, [Value::Array(target), value]) => {
                // The value may overlap the target, so it is read whole before any of it is written.
                let (element, shape) = (target.element, target.shape.clone());
                let copy = if let Value::Array(view) = value {
                    view.words.to_vec()
                } else {
                    Vec::new()
                };
                let (address, words) = arguments[0].run();
                let target = self.memory.words_mut(address, words).ok_or_else(missing)?;
                builtins::assign(element, &shape, target, &arguments[1].with_words(&copy))
                    .map_err(failed)?;
                if let Some(checker) = &mut self.checker {
                    checker
                        .arrays
                        .copy_state(arguments[0].run(), arguments[1].run());
                }
                Vec::new()
            }
            (_, Some(Type::Array(result)), _) => {
                let shape = builtins::shape(call, &given).map_err(failed)?;
                let span = self.prepared.program.span(thread.address());
                self.memory.keep_only(thread.live_words(launch));
                let mut buffer = self.reserve(result.element, &shape, span)?;
                self.meter
                    .spend(work_for(call.function, &arguments, buffer.len()))?;
                let given = values(&mut self.memory, &arguments).ok_or_else(missing)?;
                builtins::fill(call, &given, &mut self.random, buffer.words()).map_err(failed)?;
                let words = buffer.len();
                self.checker
                    .iter_mut()
                    .for_each(|checker| checker.arrays.retain(&self.memory));
                let address = self.place(buffer, (result.element, &shape), span)?;
                match (&mut self.checker, call.function) {
                    (Some(checker), HostFunction::Empty) => checker.arrays.mark_empty(address),
                    (Some(checker), HostFunction::Copy) => checker
                        .arrays
                        .copy_state((address, words), arguments[0].run()),
                    _ => {}
                }
                array_parts(address, &shape).collect()
            }
            _ => builtins::scalar(call, &given, &mut self.random)
                .map_err(failed)?
                .into_iter()
                .collect(),
        };
        thread.set_results(parts.into_iter(), launch);
        Ok(())
    }
}

/// The work of reading a built-in's arguments, in the units of a budget.
fn work_on(function: HostFunction, arguments: &[Value]) -> u64 {
    let words = |argument: &Value| {
        if let Value::Array(view) = argument {
            view.words.len() as u64
        } else {
            0
        }
    };
    300 + arguments.iter().map(words).sum::<u64>()
        * if function == HostFunction::Sort {
            30
        } else {
            1
        }
}

/// The work of making a built-in's result of so many words.
fn work_for(function: HostFunction, arguments: &[Argument], words: usize) -> u64 {
    words as u64
        * match (function, arguments) {
            (HostFunction::MatrixMultiply, [_, Argument::Array { shape, .. }]) => {
                1 + u64::from(shape[0]) / 4
            }
            (HostFunction::Random | HostFunction::RandomInteger, _) => 6,
            _ => 1,
        }
}

/// `None` if an array is not where its address says, or is not aligned for its elements.
fn values<'a>(memory: &'a mut GlobalMemory, arguments: &[Argument]) -> Option<Vec<Value<'a>>> {
    let is_aligned = |argument: &Argument| match argument {
        Argument::Array {
            array_type,
            address,
            ..
        } => address % array_type.element.words() as i32 == 0,
        Argument::Scalar(..) => true,
    };
    let runs: Vec<_> = arguments.iter().map(Argument::run).collect();
    let words = memory
        .words(&runs)
        .filter(|_| arguments.iter().all(is_aligned))?;
    Some(
        arguments
            .iter()
            .zip(words)
            .map(|(argument, words)| argument.with_words(words))
            .collect(),
    )
}
