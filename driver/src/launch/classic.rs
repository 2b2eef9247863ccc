//! Which launch does `--target classic` compile, and with which arguments?
//!
//! That of the request, or else the host code's first. To catch that one, every kernel is made to
//! fault at once. The run then ends there, and a replay shows the machine as the launch left it.

use std::collections::HashMap;

use tgc_assembler::{
    Element, FunctionId, FunctionKind, Instruction, Number, Opcode, Operand, Program, Register,
    Space, Type, Width,
};
use tgc_compiler::classic::{self, Argument, Launch};
use tgc_diagnostics::{Code, Diagnostic};
use tgc_simulator::{Array, Entry, Moment, Monitor, Replay, Settings};

use super::cycles::with_max_cycles;
use super::narrowing;
use crate::{Failure, Findings, Job, LaunchRequest, Prepared, Refusal, on_big_stack};

/// A `LAUNCH` names its kernel and six sizes before the arguments.
const OPERANDS_BEFORE_ARGUMENTS: usize = 7;

impl Job<'_> {
    /// One launch, as assembly that the original TinyGPU runs.
    pub fn build_classic(
        &self,
        request: &LaunchRequest,
        settings: &Settings,
    ) -> Result<(String, Findings), Failure> {
        let file = self.source("is compiled already", "give the `.tk` file")?;
        let Prepared {
            program,
            entry,
            mut findings,
        } = self.prepare(request, settings)?;
        let mut options = self.options.clone();
        (options.optimise, options.checks) = (false, false);
        if let Entry::Kernel { kernel, .. } = entry {
            let parameters = program.source_parameters(kernel);
            let kernel = program.function(kernel);
            let types = parameters
                .into_iter()
                .filter_map(|(name, of)| match of.field {
                    None => Some(of.into()),
                    Some(field) if field.position > 0 => None,
                    Some(_) => request.argument(name.split('.').next()?)?.records_type(),
                });
            options.entry = tgc_compiler::Entry::TypedKernel {
                name: request
                    .kernel
                    .as_deref()
                    .unwrap_or(kernel.source_name())
                    .to_owned(),
                parameters: types.collect(),
            };
        }
        let Some(start) = Start::find(&program, entry, settings, &mut findings) else {
            if findings.has_errors() {
                return Err(Failure::Rejected(findings));
            }
            let message = format!(
                "running {} led to no launch, and the classic target needs one",
                file.name()
            );
            let help = "launch a kernel in the file, or with `--blocks`, `--threads` and `--arg`";
            return Err(Refusal::new(message).help(help).into());
        };
        let lowered = on_big_stack(|| tgc_compiler::lower(file.clone(), self.imports, &options));
        let Some(module) = &lowered.module else {
            return Err(Failure::Rejected(findings));
        };
        let kernel = program.function(start.kernel);
        let mut found = on_big_stack(|| classic::check(module, &kernel.name, &lowered.sources));
        let mut text = None;
        if !found.iter().any(Diagnostic::is_error) {
            let generated = match start.too_wide {
                None => on_big_stack(|| {
                    classic::generate(module, &lowered.sources, &start.launch, &options)
                }),
                Some(value) => {
                    let message = format!(
                        "an argument holds {value}, and the classic target has only `int32`"
                    );
                    Err(vec![Diagnostic::new(
                        Code::Unsupported,
                        kernel.span,
                        message,
                    )])
                }
            };
            text = generated.map_err(|errors| found.extend(errors)).ok();
        }
        if let Some(generated) = &text
            && found.iter().any(|it| it.code == Code::NarrowedType)
            && let Some(error) = narrowing::difference(
                (&program, start.kernel),
                &start.launch,
                &start.wholes,
                generated,
            )
        {
            found.push(error);
            text = None;
        }
        findings.add_analysis(found);
        match text {
            Some(text) => Ok((with_max_cycles(&text), findings)),
            None => Err(Failure::Rejected(findings)),
        }
    }
}

/// A launch whose kernel has not run yet.
struct Start {
    kernel: FunctionId,
    /// Its memory holds the whole arrays that the arguments are views of.
    launch: Launch,
    /// Those arrays as the source has them, each with its address.
    wholes: Vec<(u32, Array)>,
    /// The first number that does not fit a word, looking in arrays before scalars.
    too_wide: Option<i64>,
}

impl Start {
    /// Adds to `findings` what the run finds before the launch.
    fn find(
        program: &Program,
        entry: Entry,
        settings: &Settings,
        findings: &mut Findings,
    ) -> Option<Self> {
        let stopping = stopping_in_kernels(program);
        let mut replay = Replay::new(&stopping, entry.clone(), settings, &Monitor::default());
        replay.seek(replay.end());
        let moment = replay.moment();
        let is_ours = |time| moment.kernel().is_some() && time >= moment.time();
        let before = replay.findings().iter().filter(|it| !is_ours(it.time));
        findings.add_run(before.map(|it| it.diagnostic.clone()).collect(), &[]);
        let kernel = moment.kernel()?;
        let mut launch = Launch::default();
        launch.kernel = program.function(kernel).name.clone();
        (launch.blocks, launch.threads) = (moment.grid().blocks, moment.grid().threads);
        let mut words = Words::default();
        launch.arguments = match entry {
            Entry::Kernel { arguments, .. } => arguments.iter().map(|it| words.given(it)).collect(),
            _ => words.launched(program, kernel, &moment)?,
        };
        launch.memory = words.memory;
        Some(Self {
            kernel,
            launch,
            wholes: words.wholes,
            too_wide: words.wide_element.or(words.wide_scalar),
        })
    }
}

/// Narrows a launch's arguments to words, and notes the first numbers that do not fit.
#[derive(Default)]
struct Words {
    memory: Vec<i32>,
    wholes: Vec<(u32, Array)>,
    wide_element: Option<i64>,
    wide_scalar: Option<i64>,
}

impl Words {
    fn given(&mut self, argument: &tgc_simulator::Argument) -> Argument {
        match argument {
            tgc_simulator::Argument::Scalar(number) => self.scalar(*number),
            tgc_simulator::Argument::Array(array) => Argument::Array {
                address: self.store(array),
                shape: array.shape().to_vec(),
            },
        }
    }

    /// Reads the operands of the `LAUNCH` at which the host code waits.
    fn launched(
        &mut self,
        program: &Program,
        kernel: FunctionId,
        moment: &Moment<'_>,
    ) -> Option<Vec<Argument>> {
        let host = *moment.host_frames().first()?;
        let launch = &program.code[host.address() as usize];
        let mut operands = launch.operands.iter().skip(OPERANDS_BEFORE_ARGUMENTS);
        let (mut arguments, mut stored) = (Vec::new(), HashMap::new());
        for parameter in &program.function(kernel).parameters {
            let parts = parameter
                .value_type
                .parts()
                .map(|element| host.value(operands.next()?, element));
            let parts: Vec<Number> = parts.collect::<Option<_>>()?;
            let Type::Array(array) = parameter.value_type else {
                arguments.push(self.scalar(parts[0]));
                continue;
            };
            let address = parts[0].as_i64() as i32;
            let shape: Vec<u32> = parts[1..].iter().map(|size| size.as_i64() as u32).collect();
            let (first, whole_shape) = match moment.array_at(address) {
                Some(whole) if !shape.contains(&0) => (whole.address, &whole.shape),
                _ => (address, &shape),
            };
            let whole = moment.array((Space::Global, first), array.element, whole_shape, 0)?;
            let start = stored
                .entry((first, whole_shape.clone()))
                .or_insert_with(|| self.store(&whole));
            let address = *start + (address - first) as u32 / array.element.words();
            arguments.push(Argument::Array { address, shape });
        }
        Some(arguments)
    }

    fn scalar(&mut self, number: Number) -> Argument {
        Argument::Scalar(narrow(number, &mut self.wide_scalar))
    }

    /// Gives the array's address.
    fn store(&mut self, array: &Array) -> u32 {
        let address = self.memory.len() as u32;
        let words = array.numbers().map(|it| narrow(it, &mut self.wide_element));
        self.memory.extend(words);
        self.wholes.push((address, array.clone()));
        address
    }
}

fn narrow(number: Number, too_wide: &mut Option<i64>) -> i32 {
    let value = number.as_i64();
    i32::try_from(value).unwrap_or_else(|_| *too_wide.get_or_insert(value) as i32)
}

/// The program, with a division by zero as the first instruction of each kernel.
fn stopping_in_kernels(program: &Program) -> Program {
    let mut stopping = program.clone();
    let output = Operand::Register(Register {
        width: Width::Word,
        index: 0,
    });
    let zero = Operand::Number(Number::Int32(0));
    let fault = Instruction::new(
        Opcode::FloorDivide,
        Element::Int32,
        vec![output, zero.clone(), zero],
        None,
    );
    for function in &program.functions {
        if function.kind == FunctionKind::Kernel {
            stopping.code[function.code.start as usize] = fault.clone();
        }
    }
    stopping
}
