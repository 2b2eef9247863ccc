use std::ops::ControlFlow;

use indoc::indoc;
use tgc_assembler::{Element, FunctionId, Number, Program};
use tgc_diagnostics::Code;
use tgc_simulator::{
    Array, Device, DeviceArgument, DeviceArray, Ending, Grid, Module, Monitor, Outcome, Settings,
};

use crate::assemble;

/// `to[i] = from[i] + 1`.
fn increment() -> Program {
    assemble(indoc! {"
        .kernel increment to: int32[:], from: int32[:]
            PARAM R0, 0
            PARAM R1, 2
            POS R2, threadIdx.x
            LOAD R3, global, R1, R2
            ADD R3, R3, 1
            STORE global, R0, R2, R3
    "})
}

/// `to[i] = value`.
fn fill() -> Program {
    assemble(indoc! {"
        .kernel fill to: int32[:], value: int32
            PARAM R0, 0
            PARAM R1, 2
            POS R2, threadIdx.x
            STORE global, R0, R2, R1
    "})
}

fn launch_with(
    device: &mut Device,
    kernel: (&mut Module, FunctionId),
    threads: u32,
    arguments: &[DeviceArgument],
    checks: bool,
) -> Outcome {
    let grid = Grid {
        blocks: [1; 3],
        threads: [threads, 1, 1],
    };
    let mut settings = Settings::default();
    settings.checks = checks;
    let (monitor, output) = (Monitor::default(), &mut |_: &str| ControlFlow::Continue(()));
    device.launch(kernel, grid, arguments, &settings, &monitor, output)
}

/// Gives the errors of a checked launch of the module's first function.
fn launch(
    device: &mut Device,
    module: &mut Module,
    threads: u32,
    arguments: &[DeviceArgument],
) -> Vec<String> {
    let outcome = launch_with(device, (module, FunctionId(0)), threads, arguments, true);
    let found = outcome.diagnostics.into_iter();
    let errors = found.filter(|diagnostic| diagnostic.is_error());
    errors.map(|diagnostic| diagnostic.message).collect()
}

fn array(array: &DeviceArray) -> DeviceArgument {
    DeviceArgument::Array(array.clone())
}

fn scalar(value: i32) -> DeviceArgument {
    DeviceArgument::Scalar(Number::Int32(value))
}

fn values(values: &[i32]) -> Array {
    let numbers = values.iter().copied().map(Number::Int32);
    Array::from_numbers(Element::Int32, vec![values.len() as u32], numbers).unwrap()
}

const NOTHING: [&str; 0] = [];

#[test]
fn kernels_of_two_programs_work_on_the_same_memory() {
    let (increment, fill) = (increment(), fill());
    let (increment, fill) = (&mut Module::new(&increment), &mut Module::new(&fill));
    let device = &mut Device::new(1 << 20);
    let whole = device.allocate(Element::Int32, &[2, 3]).unwrap();
    let [top, bottom] = [0, 3].map(|first| device.view(&whole, first, &[3]).unwrap());
    assert_eq!(launch(device, fill, 3, &[array(&top), scalar(7)]), NOTHING);
    for [to, from] in [[&bottom, &top], [&top, &bottom], [&bottom, &top]] {
        let found = launch(device, increment, 3, &[array(to), array(from)]);
        assert_eq!(found, NOTHING);
    }
    let read = device.read(&whole).unwrap();
    assert_eq!(read.to_string(), "[[ 9  9  9]\n [10 10 10]]");
}

#[test]
fn views_that_overlap_race() {
    let program = increment();
    let (module, device) = (&mut Module::new(&program), &mut Device::new(1 << 20));
    let whole = device.allocate(Element::Int32, &[4]).unwrap();
    device.write(&whole, &values(&[1, 2, 3, 4])).unwrap();
    let [first, middle, last] = [0, 1, 2].map(|first| device.view(&whole, first, &[2]).unwrap());
    let apart = [array(&first), array(&last)];
    assert_eq!(launch(device, module, 2, &apart), NOTHING);
    let overlapping = [array(&first), array(&middle)];
    let outcome = launch_with(device, (module, FunctionId(0)), 2, &overlapping, true);
    let [race] = &outcome.diagnostics[..] else {
        panic!("{:?}", outcome.diagnostics);
    };
    assert_eq!(race.code, Code::DataRace);
    assert_eq!(launch(device, module, 2, &apart), NOTHING);
}

#[test]
fn an_element_stays_unwritten_until_a_launch_or_the_caller_writes_it() {
    let (increment, fill) = (increment(), fill());
    let (increment, fill) = (&mut Module::new(&increment), &mut Module::new(&fill));
    let device = &mut Device::new(1 << 20);
    let [to, from] = [(); 2].map(|()| device.allocate(Element::Int32, &[4]).unwrap());
    let both = [array(&to), array(&from)];
    let unwritten = |index: u32| {
        [format!(
            "thread {index} reads `from[{index}]` before anything has written it"
        )]
    };
    assert_eq!(launch(device, fill, 2, &[array(&from), scalar(1)]), NOTHING);
    for _ in 0..2 {
        assert_eq!(launch(device, increment, 2, &both), NOTHING);
        assert_eq!(launch(device, increment, 4, &both), unwritten(2));
    }
    let third = device.view(&from, 2, &[1]).unwrap();
    device.write(&third, &values(&[5])).unwrap();
    assert_eq!(launch(device, increment, 4, &both), unwritten(3));

    let arguments = [array(&from), scalar(1)];
    launch_with(device, (fill, FunctionId(0)), 4, &arguments, false);
    assert_eq!(launch(device, increment, 4, &both), NOTHING);
}

#[test]
fn freeing_gives_the_room_back_and_ends_every_view() {
    let program = fill();
    let (module, device) = (&mut Module::new(&program), &mut Device::new(100));
    let kept = device.allocate(Element::Int32, &[1]).unwrap();
    device.write(&kept, &values(&[3])).unwrap();
    let old = device.allocate(Element::Int32, &[20]).unwrap();
    let view = device.view(&old, 4, &[2]).unwrap();
    assert_eq!(
        device.allocate(Element::Int32, &[20]).unwrap_err().message,
        "an array of shape (20,) needs 80 bytes, and the limit for all arrays is 100 bytes, \
         of which 84 bytes is in use"
    );
    device.free(&old).unwrap();
    device.allocate(Element::Int32, &[20]).unwrap();
    let stale = "the array has been freed, or belongs to another device";
    assert_eq!(device.read(&view).unwrap_err().message, stale);
    assert_eq!(device.free(&old).unwrap_err().message, stale);
    assert_eq!(
        launch(device, module, 1, &[array(&view), scalar(0)]),
        [stale]
    );
    assert_eq!(Device::new(100).read(&kept).unwrap_err().message, stale);
    assert_eq!(device.read(&kept).unwrap(), values(&[3]));
}

#[test]
fn bad_shapes_and_arguments_are_errors() {
    let program = fill();
    let (module, device) = (&mut Module::new(&program), &mut Device::new(u64::MAX));
    for shape in [&[][..], &[1; 4], &[0, u32::MAX], &[1 << 30; 3]] {
        let error = device.allocate(Element::Int64, shape).unwrap_err();
        assert_eq!(error.code, Code::Limit, "{shape:?}");
    }
    let four = device.allocate(Element::Int32, &[4]).unwrap();
    for (first, shape) in [(3, &[2][..]), (u32::MAX, &[0]), (0, &[1 << 30; 3])] {
        let error = device.view(&four, first, shape).unwrap_err();
        assert_eq!(error.code, Code::OutOfBounds, "{first} {shape:?}");
    }
    let none = device.view(&four, 4, &[0]).unwrap();
    assert_eq!(device.read(&none).unwrap(), values(&[]));
    let error = device.write(&four, &values(&[1])).unwrap_err();
    assert_eq!(error.code, Code::TypeMismatch);

    let floats = device.allocate(Element::Float32, &[4]).unwrap();
    let right = [array(&four), scalar(1)];
    let mut fault = |kernel, threads, arguments: &[DeviceArgument]| {
        let outcome = launch_with(
            device,
            (module, FunctionId(kernel)),
            threads,
            arguments,
            true,
        );
        assert_eq!(outcome.ending, Ending::Faulted);
        outcome.diagnostics[0].code
    };
    assert_eq!(fault(0, 1, &right[..1]), Code::TypeMismatch);
    assert_eq!(fault(0, 1, &[scalar(1), scalar(1)]), Code::TypeMismatch);
    assert_eq!(
        fault(0, 1, &[array(&floats), scalar(1)]),
        Code::TypeMismatch
    );
    assert_eq!(fault(9, 1, &right), Code::BadLaunch);
    assert_eq!(fault(0, 0, &right), Code::BadLaunch);
    assert_eq!(fault(0, 5, &right), Code::OutOfBounds);
    assert_eq!(launch(device, module, 4, &right), NOTHING);
}

#[test]
fn a_launch_can_run_on_another_thread() {
    let program = fill();
    let (module, device) = (&mut Module::new(&program), &mut Device::new(1 << 20));
    let to = device.allocate(Element::Int32, &[2]).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| launch(device, module, 2, &[array(&to), scalar(4)]));
    });
    assert_eq!(device.read(&to).unwrap(), values(&[4, 4]));
}
