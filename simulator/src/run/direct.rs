//! A launch with no host code: the caller brings the arguments.

use std::ops::ControlFlow;

use tgc_assembler::{Function, FunctionId, FunctionKind, Number, Program, Type};
use tgc_diagnostics::{Code, Diagnostic};

use super::order::array_parts;
use super::{Machine, Output, Request, Tool};
use crate::budget::Meter;
use crate::device::widen;
use crate::engine::{Stop, fault};
use crate::{
    Argument, Device, DeviceArgument, Grid, Module, Monitor, Outcome, Settings, StoredLaunch,
    StoredMemory,
};

impl Device {
    /// Runs a kernel as [`crate::run`] does, with an argument of the declared type for each
    /// parameter. Its arrays stay on the device. If the arguments do not fit, the run has faulted.
    ///
    /// Without checks nothing notes what is written, so the array arguments then count as written.
    pub fn launch(
        &mut self,
        (module, kernel): (&mut Module, FunctionId),
        grid: Grid,
        arguments: &[DeviceArgument],
        settings: &Settings,
        monitor: &Monitor,
        output: &mut dyn FnMut(&str) -> ControlFlow<()>,
    ) -> Outcome {
        self.launch_with(
            (module, kernel),
            (grid, arguments),
            settings,
            monitor,
            output,
            None,
        )
    }

    /// The same in view of a tool.
    pub(crate) fn launch_with(
        &mut self,
        (module, kernel): (&mut Module, FunctionId),
        (grid, arguments): (Grid, &[DeviceArgument]),
        settings: &Settings,
        monitor: &Monitor,
        output: Output,
        tool: Option<&mut dyn Tool>,
    ) -> Outcome {
        let meter = &Meter::new(settings.budget);
        let mut machine = Machine::new(module, self, settings, (monitor, meter), output);
        machine.tool = tool.map(|tool| tool as _);
        let request = machine.bind(kernel, grid, arguments);
        let outcome = machine.complete(request.map(|it| vec![it])).outcome;
        if !settings.checks && !outcome.launches.is_empty() {
            for argument in arguments {
                if let DeviceArgument::Array(array) = argument {
                    self.arrays.copy_state(array.run(), (0, 0));
                }
            }
        }
        outcome
    }
}

impl Machine<'_> {
    /// Copies the arrays among the arguments to the device.
    pub(super) fn load_kernel(
        &mut self,
        kernel: FunctionId,
        grid: Grid,
        arguments: Vec<Argument>,
    ) -> Result<Request, Stop> {
        let function = find_kernel(self.prepared.program, kernel, arguments.len())?;
        let (mut loaded, mut arrays) = (Vec::new(), Vec::new());
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            loaded.push(match argument {
                Argument::Scalar(number) => DeviceArgument::Scalar(number),
                Argument::Array(values) => {
                    let (element, shape) = (values.element(), &widen(values.shape()));
                    self.meter
                        .hold(self.device.room_for(element, shape, None)?)?;
                    let array = self.device.zeroed(element, values.shape())?;
                    self.device.write(&array, &values)?;
                    self.announce(array.address, (element, shape), None);
                    arrays.push((parameter.name.clone(), array.clone(), values.source));
                    DeviceArgument::Array(array)
                }
            });
        }
        let request = self.bind(kernel, grid, &loaded)?;
        self.arguments = arrays;
        Ok(request)
    }

    /// Gives each launch its memory at once, so that a replay finds it all in place.
    pub(super) fn load_stored(&mut self, launches: &[StoredLaunch]) -> Result<Vec<Request>, Stop> {
        let mut requests = Vec::new();
        for launch in launches {
            let mut restored = Vec::new();
            for stored in &launch.memory {
                let array = self.device.restore(stored)?;
                self.meter.hold(self.device.memory.bytes())?;
                self.announce(array.address, (stored.element, &widen(array.shape())), None);
                restored.push(array);
            }
            let arguments = launch.arguments.iter().map(|it| it.among(&restored));
            let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
            let mut request = self.bind(launch.kernel, launch.grid, &arguments)?;
            request.plan = self.plan(launch.kernel.0, launch.shared_bytes.into());
            // As after a direct launch, the outcome has the arrays of the last one.
            let arrays = self
                .prepared
                .program
                .array_arguments(launch.kernel, &request.arguments);
            let arrays = arrays.into_iter().map(|(name, placement)| {
                let (whole, placement) = StoredMemory::locate(placement, &restored)?;
                Ok((name.to_owned(), whole, Some(placement)))
            });
            self.arguments = arrays.collect::<Result<_, Stop>>()?;
            requests.push(request);
        }
        Ok(requests)
    }

    pub(super) fn save_arguments(&mut self) {
        for (name, array, source) in self.arguments.drain(..) {
            let mut values = self.device.read(&array).expect("nothing frees an argument");
            values.source = source;
            self.outcome.arrays.push((name, values));
        }
    }

    /// Turns arguments into the values that the kernel's registers start with.
    fn bind(
        &mut self,
        kernel: FunctionId,
        grid: Grid,
        arguments: &[DeviceArgument],
    ) -> Result<Request, Stop> {
        let function = find_kernel(self.prepared.program, kernel, arguments.len())?;
        let mut parts: Vec<Number> = Vec::new();
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            match (parameter.value_type, argument) {
                (Type::Scalar(element), DeviceArgument::Scalar(number)) => {
                    parts.push(number.cast(element))
                }
                (declared, DeviceArgument::Array(array)) if declared == array.value_type() => {
                    self.device.check_live(array)?;
                    parts.extend(array_parts(array.address, &widen(array.shape())));
                }
                _ => return Err(mismatch(function)),
            }
        }
        Ok(Request {
            blocks: grid.blocks.map(i64::from),
            threads: grid.threads.map(i64::from),
            arguments: parts,
            span: function.span,
            ..Request::new(
                Some(kernel),
                self.plan(kernel.0, self.settings.shared_bytes.into()),
            )
        })
    }
}

fn find_kernel(program: &Program, id: FunctionId, arguments: usize) -> Result<&Function, Stop> {
    let function = program.functions.get(id.0 as usize).ok_or_else(|| {
        let message = format!("the program has no function number {}", id.0);
        fault(Diagnostic::new(Code::BadLaunch, None, message))
    })?;
    if function.kind != FunctionKind::Kernel || function.parameters.len() != arguments {
        return Err(mismatch(function));
    }
    Ok(function)
}

fn mismatch(function: &Function) -> Stop {
    let message = format!(
        "`{}` is not a kernel that takes these arguments",
        function.source_name()
    );
    fault(Diagnostic::new(Code::TypeMismatch, function.span, message))
}
