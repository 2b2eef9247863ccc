//! Which launch does `--target classic` compile, and with which arguments?
//!
//! That of the request, or else the host code's first. To catch that one, every kernel is made to
//! fault at once. The run then ends there, and a replay shows the machine as the launch left it.

use tgc_assembler::{
    Element, FunctionId, FunctionKind, Instruction, Number, Opcode, Operand, Program, Register,
    Space, Type, Width,
};
use tgc_compiler::classic::{self, Argument, Launch};
use tgc_diagnostics::{Code, Diagnostic};
use tgc_simulator::{Array, Entry, Grid, Moment, Monitor, Replay, Settings};

use crate::{Failure, Findings, Input, Job, LaunchRequest, Prepared, Refusal, on_big_stack};

/// A `LAUNCH` names its kernel and six sizes before the arguments.
const OPERANDS_BEFORE_ARGUMENTS: usize = 7;

impl Job<'_> {
    /// One launch, as assembly that the original TinyGPU runs.
    pub fn build_classic(
        &self,
        request: &LaunchRequest,
        settings: &Settings,
    ) -> Result<(String, Findings), Failure> {
        let Input::Source(file) = &self.input else {
            let message = format!("{} is compiled already", self.input.name());
            return Err(Refusal::new(message).help("give the `.tk` file").into());
        };
        let Prepared {
            program,
            entry,
            mut findings,
        } = self.prepare(request, settings)?;
        let mut options = self.options.clone();
        (options.optimise, options.checks) = (false, false);
        if let Entry::Kernel { kernel, .. } = entry {
            let kernel = program.function(kernel);
            options.entry = tgc_compiler::Entry::Kernel {
                name: request
                    .kernel
                    .as_deref()
                    .unwrap_or(kernel.source_name())
                    .to_owned(),
                parameters: kernel.parameters.iter().map(|it| it.value_type).collect(),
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
            let generated = match start.narrowed(&kernel.name) {
                Ok(launch) => {
                    on_big_stack(|| classic::generate(module, &lowered.sources, &launch, &options))
                }
                Err(value) => {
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
        findings.add_analysis(found);
        match text {
            Some(text) => Ok((text, findings)),
            None => Err(Failure::Rejected(findings)),
        }
    }
}

/// A launch whose kernel has not run yet.
struct Start {
    kernel: FunctionId,
    grid: Grid,
    /// The whole arrays that the arguments are views of.
    arrays: Vec<Array>,
    arguments: Vec<Given>,
}

enum Given {
    Scalar(Number),
    /// Of one of the launch's `arrays`, from the element `offset` on.
    View {
        array: usize,
        offset: u32,
        shape: Vec<u32>,
    },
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
        let mut start = Self {
            kernel: moment.kernel()?,
            grid: moment.grid(),
            arrays: Vec::new(),
            arguments: Vec::new(),
        };
        match entry {
            Entry::Kernel { arguments, .. } => arguments.into_iter().for_each(|it| start.add(it)),
            _ => start.read_arguments(program, &moment)?,
        }
        Some(start)
    }

    fn add(&mut self, argument: tgc_simulator::Argument) {
        self.arguments.push(match argument {
            tgc_simulator::Argument::Scalar(number) => Given::Scalar(number),
            tgc_simulator::Argument::Array(array) => {
                let shape = array.shape().to_vec();
                self.arrays.push(array);
                Given::View {
                    array: self.arrays.len() - 1,
                    offset: 0,
                    shape,
                }
            }
        });
    }

    /// Reads the operands of the `LAUNCH` at which the host code waits.
    fn read_arguments(&mut self, program: &Program, moment: &Moment<'_>) -> Option<()> {
        let host = *moment.host_frames().first()?;
        let launch = &program.code[host.address() as usize];
        let mut operands = launch.operands.iter().skip(OPERANDS_BEFORE_ARGUMENTS);
        let mut addresses = Vec::new();
        for parameter in &program.function(self.kernel).parameters {
            let parts = parameter
                .value_type
                .parts()
                .map(|element| host.value(operands.next()?, element));
            let parts: Vec<Number> = parts.collect::<Option<_>>()?;
            let Type::Array(array) = parameter.value_type else {
                self.arguments.push(Given::Scalar(parts[0]));
                continue;
            };
            let address = parts[0].as_i64() as i32;
            let shape: Vec<u32> = parts[1..].iter().map(|size| size.as_i64() as u32).collect();
            let (first, whole_shape) = match moment.array_at(address) {
                Some(whole) if !shape.contains(&0) => (whole.address, &whole.shape),
                _ => (address, &shape),
            };
            let key = (first, whole_shape.clone());
            let index = addresses
                .iter()
                .position(|known| *known == key)
                .unwrap_or(addresses.len());
            if index == addresses.len() {
                self.arrays.push(moment.array(
                    (Space::Global, first),
                    array.element,
                    whole_shape,
                    0,
                )?);
                addresses.push(key);
            }
            let offset = (address - first) as u32 / array.element.words();
            self.arguments.push(Given::View {
                array: index,
                offset,
                shape,
            });
        }
        Some(())
    }

    /// The launch in words, or a number that does not fit one.
    fn narrowed(&self, kernel: &str) -> Result<Launch, i64> {
        let word = |number: Number| i32::try_from(number.as_i64()).map_err(|_| number.as_i64());
        let mut launch = Launch::default();
        launch.kernel = kernel.to_owned();
        (launch.blocks, launch.threads) = (self.grid.blocks, self.grid.threads);
        let mut addresses = Vec::new();
        for array in &self.arrays {
            addresses.push(launch.memory.len() as u32);
            for number in array.numbers() {
                launch.memory.push(word(number)?);
            }
        }
        for given in &self.arguments {
            launch.arguments.push(match given {
                Given::Scalar(number) => Argument::Scalar(word(*number)?),
                Given::View {
                    array,
                    offset,
                    shape,
                } => Argument::Array {
                    address: addresses[*array] + offset,
                    shape: shape.clone(),
                },
            });
        }
        Ok(launch)
    }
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
