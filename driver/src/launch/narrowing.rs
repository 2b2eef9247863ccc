//! Does a launch give the same arrays once its wide integers are `int32`?
//!
//! TinyGPU stops at most results that do not fit, but not at one that only loses bits, such as
//! `uint32(-1)` or `1 << 40`. Often those bits never matter, so the test is to run both programs.

use std::ops::ControlFlow;

use tgc_assembler::{Dtype, FunctionId, Number, Program};
use tgc_compiler::classic::{Argument, Launch};
use tgc_diagnostics::{Code, Diagnostic};
use tgc_simulator::{Array, Device, DeviceArgument, Ending, Grid, Module, Monitor};

use super::cycles::{bare_program, brief_settings};

/// An error for the first element that `text` gets wrong. There is none if either run does not end
/// soon and soundly. `wholes` are the arrays in the launch's memory, by rising address.
pub(super) fn difference(
    (program, kernel): (&Program, FunctionId),
    launch: &Launch,
    wholes: &[(u32, Array)],
    text: &str,
) -> Option<Diagnostic> {
    let arrays = source_arrays((program, kernel), launch, wholes)?;
    let memory = classic_memory(text)?;
    let parameters = program.source_parameters(kernel);
    let parts = (parameters.iter()).flat_map(|(name, of)| vec![(name, of.dtype); of.parts().len()]);
    let mut all = parts.zip(&launch.arguments).zip(arrays);
    let message = all.find_map(|(((name, dtype), argument), array)| {
        let &Argument::Array { address, .. } = argument else {
            return None;
        };
        let array = array?;
        let wanted = array.numbers().map(|number| match dtype {
            Dtype::Uint64 => i128::from(number.bits()),
            _ => number.as_i64().into(),
        });
        let mut pairs = wanted.zip(&memory[address as usize..]).enumerate();
        let (index, (wanted, found)) = pairs.find(|&(_, (a, &b))| a != b.into())?;
        Some(format!(
            "on the classic target, element {index} of `{name}` would be {found}, and not {wanted}"
        ))
    })?;
    let error = Diagnostic::new(Code::Unsupported, program.function(kernel).span, message);
    Some(
        error
            .note(
                "some value does not fit in `int32`, such as an unsigned one that wraps below zero",
            )
            .help("use signed integers, and keep every value within `int32`"),
    )
}

/// For each argument that is an array, what the source leaves in it.
fn source_arrays(
    (program, kernel): (&Program, FunctionId),
    launch: &Launch,
    wholes: &[(u32, Array)],
) -> Option<Vec<Option<Array>>> {
    let settings = brief_settings();
    let (mut device, mut allocations) = (Device::new(settings.max_memory), Vec::new());
    for (address, whole) in wholes {
        let allocation = device.allocate(whole.element(), whole.shape()).ok()?;
        device.write(&allocation, whole).ok()?;
        allocations.push((*address, allocation));
    }
    let parameters = program.function(kernel).parameters.iter();
    let arguments = parameters
        .zip(&launch.arguments)
        .map(|(parameter, argument)| {
            let element = parameter.value_type.element();
            Some(match argument {
                &Argument::Scalar(value) => {
                    DeviceArgument::Scalar(Number::Int32(value).cast(element))
                }
                Argument::Array { address, shape } if !shape.contains(&0) => {
                    let (start, whole) = allocations.iter().rfind(|(start, _)| start <= address)?;
                    DeviceArgument::Array(device.view(whole, address - start, shape).ok()?)
                }
                Argument::Array { shape, .. } => {
                    DeviceArgument::Array(device.allocate(element, shape).ok()?)
                }
                _ => return None,
            })
        });
    let arguments: Vec<DeviceArgument> = arguments.collect::<Option<_>>()?;
    let grid = Grid {
        blocks: launch.blocks,
        threads: launch.threads,
    };
    let outcome = device.launch(
        (&mut Module::new(program), kernel),
        grid,
        &arguments,
        &settings,
        &Monitor::default(),
        &mut |_| ControlFlow::Continue(()),
    );
    let is_sound =
        outcome.ending == Ending::Finished && !outcome.diagnostics.iter().any(Diagnostic::is_error);
    let arrays = arguments.iter().map(|argument| match argument {
        DeviceArgument::Array(array) => device.read(array).ok(),
        _ => None,
    });
    is_sound.then(|| arrays.collect())
}

fn classic_memory(text: &str) -> Option<Vec<i32>> {
    let (program, entry) = bare_program(text)?;
    let (settings, monitor) = (brief_settings(), Monitor::default());
    let outcome = tgc_simulator::run(&program, entry, &settings, &monitor, &mut |_| {
        ControlFlow::Continue(())
    });
    (outcome.ending == Ending::Finished).then_some(outcome.memory)
}
