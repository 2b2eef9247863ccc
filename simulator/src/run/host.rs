//! The host thread: a block of one, which pauses whenever it wants a launch or a built-in.

use std::sync::Arc;

use tgc_assembler::{FunctionId, HostCall, HostFunction, Number, Operand, Program, Type};
use tgc_diagnostics::{Code, Usage};

use super::order::array_parts;
use super::{Machine, Order, Request, Run};
use crate::array::Value;
use crate::decode::{DecodedStep, Input};
use crate::engine::{Argument, Block, Launch, Stop, fault};
use crate::host::builtins::{self, Failure, Random};
use crate::memory::GlobalMemory;

impl Machine<'_> {
    /// Puts the host thread at its first instruction, if the program has host code.
    pub(super) fn start_host(&mut self, run: &mut Run) -> Result<(), Stop> {
        let program = self.prepared.program;
        let Some(host) = program.host() else {
            return Ok(());
        };
        let order = Request::new(Some(host), self.plan(host.0, 0)).check(program, None, 0)?;
        let launch = self.describe(&order);
        let mut thread = self.spares.take(launch.grid.threads, &launch);
        thread.start(0, &launch)?;
        if let Some(checker) = &mut self.checker {
            checker.start_host(Arc::clone(&order.plan));
        }
        if let Some(tool) = &mut self.tool {
            tool.launch_starts(&order, &launch);
        }
        run.random = Random::from_seed(self.settings.seed);
        run.host = Some((Arc::new(order), thread));
        Ok(())
    }

    /// Carries out the built-in that the thread has dispatched, or gives the launch that it asks for.
    pub(super) fn serve(
        &mut self,
        order: &Order,
        thread: &mut Block,
        random: &mut Random,
    ) -> Result<Option<Request>, Stop> {
        let launch = &self.describe(order);
        thread.may_go_on(launch)?;
        if let Some(tool) = &mut self.tool {
            tool.host_asks(thread, launch);
        }
        let address = thread.address() as usize;
        match (
            &self.prepared.program.code[address].operands[0],
            &self.prepared.steps[address],
        ) {
            (Operand::Function(kernel), DecodedStep::Service(inputs)) => {
                let request = self.read_launch(*kernel, inputs, thread);
                // Without checks, blocks may run in another order the next time.
                if request.plan.prints || !launch.settings.checks {
                    thread.repeats.forget();
                }
                Ok(Some(request))
            }
            (Operand::Host(call), DecodedStep::Service(inputs)) if call.is_cost() => {
                self.tell_cost(&inputs[0], thread, launch)?;
                Ok(None)
            }
            (Operand::Host(call), DecodedStep::Service(inputs)) => {
                self.call_built_in(call, inputs, thread, launch, random)?;
                Ok(None)
            }
            _ => unreachable!("a service is a `LAUNCH` or a `HOST`"),
        }
    }

    fn read_launch(&mut self, kernel: FunctionId, inputs: &[Input], thread: &mut Block) -> Request {
        let given_bytes = std::mem::take(&mut thread.next_dynamic_bytes);
        let number = |input: &Input| input.integer(&thread.registers, 0);
        let sizes =
            |first: usize| std::array::from_fn(|axis| number(&inputs[first + axis]).as_i64());
        Request {
            blocks: sizes(0),
            threads: sizes(3),
            arguments: inputs[6..].iter().map(number).collect(),
            span: self.prepared.program.span(thread.address()),
            ..Request::new(Some(kernel), self.plan(kernel.0, given_bytes))
        }
    }

    fn tell_cost(&self, measure: &Input, thread: &mut Block, launch: &Launch) -> Result<(), Stop> {
        let measure = measure.integer(&thread.registers, 0).as_i64() as usize;
        let Some(total) = self.tool.as_ref().and_then(|tool| tool.cost(measure)) else {
            let message = "this run does not measure that cost".to_owned();
            let error = thread.diagnostic(Code::Unsupported, message, launch);
            return Err(fault(error.help(
                "`launch_cost` works under `tgc test`, `run`, `check` and `profile`",
            )));
        };
        thread.repeats.forget();
        thread.set_results(std::iter::once(Number::Int64(total as i64)), launch);
        Ok(())
    }

    fn call_built_in(
        &mut self,
        call: &HostCall,
        inputs: &[Input],
        thread: &mut Block,
        launch: &Launch,
        random: &mut Random,
    ) -> Result<(), Stop> {
        if matches!(
            call.function,
            HostFunction::Random | HostFunction::RandomInteger
        ) {
            thread.repeats.forget();
        }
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
        let given = values(&mut self.device.memory, &arguments).ok_or_else(missing)?;
        self.meter.spend(work_on(call.function, &given))?;
        thread.count_work(|| builtins::elements_used(call.function, &given), launch)?;
        let monitor = self.monitor;
        if let (Some(checker), false) = (&mut self.checker, only_moves(call.function)) {
            for argument in &arguments {
                if let Some(array) = argument.placement() {
                    checker.host_reads(thread.address(), &array, argument.run());
                }
            }
        }
        if let (Some(checker), true) = (&mut self.checker, only_moves(call.function)) {
            for (number, argument) in arguments.iter().enumerate() {
                let usage = match (call.function, number) {
                    (HostFunction::Assign, 0) => Usage::Write,
                    _ => Usage::Read,
                };
                checker.results.host_uses(argument.run(), usage, None);
            }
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
                let target = self
                    .device
                    .memory
                    .words_mut(address, words)
                    .ok_or_else(missing)?;
                let value = &arguments[1].with_words(&copy);
                builtins::assign(element, &shape, target, value, monitor).map_err(failed)?;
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
                self.device.memory.keep_only(thread.live_words(launch));
                let mut buffer = self.reserve(result.element, &shape, span)?;
                self.meter
                    .spend(work_for(call.function, &arguments, buffer.len()))?;
                thread.count_work(|| shape.iter().product(), launch)?;
                let given = values(&mut self.device.memory, &arguments).ok_or_else(missing)?;
                builtins::fill(call, &given, random, monitor, buffer.words()).map_err(failed)?;
                let words = buffer.len();
                if let Some(checker) = &mut self.checker {
                    checker.arrays.retain(&self.device.memory);
                    checker.results.retain(&self.device.memory);
                }
                let address = self.device.place(buffer, span)?;
                if let Some(arrays) = self.checker.as_mut().map(|checker| &mut checker.arrays) {
                    arrays.add(address, result.element, &shape, span);
                    match call.function {
                        HostFunction::Empty => arrays.mark_empty(address),
                        HostFunction::Copy => {
                            arrays.copy_state((address, words), arguments[0].run())
                        }
                        HostFunction::Transpose => {
                            arrays.copy_state((address, words), arguments[0].run());
                            arrays.transpose_state(address);
                        }
                        _ => {}
                    }
                }
                if let (Some(checker), Some(span), true) =
                    (&mut self.checker, span, only_moves(call.function))
                {
                    (checker.results).copy_made(address, arguments[0].run(), span);
                }
                self.announce(address, (result.element, &shape), span);
                array_parts(address, &shape).collect()
            }
            _ => builtins::scalar(call, &given, random, monitor)
                .map_err(failed)?
                .into_iter()
                .collect(),
        };
        // A cancelled built-in stops part of the way, and nothing may see its result.
        if monitor.is_cancelled() {
            return thread.may_go_on(launch);
        }
        thread.set_results(parts.into_iter(), launch);
        Ok(())
    }
}

/// Whether a program reads `launch_cost`, and so has to run on the modelled GPU.
pub(super) fn asks_for_costs(program: &Program) -> bool {
    let mut firsts = program.code.iter().filter_map(|it| it.operands.first());
    firsts.any(|operand| matches!(operand, Operand::Host(call) if call.is_cost()))
}

/// Whether a built-in looks at no value, so that an unwritten element may pass through it.
fn only_moves(function: HostFunction) -> bool {
    use HostFunction::{Assign, Copy, Transpose};
    matches!(function, Copy | Assign | Transpose)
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
