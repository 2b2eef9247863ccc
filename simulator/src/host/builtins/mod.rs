//! The whole-array built-ins behind the `HOST` instruction, which compute what NumPy does.
//!
//! They are pure functions: the engine owns memory and its limits. For an array result it asks for
//! the [`shape`], allocates, and then calls [`fill`]. Every call has passed [`HostCall::check`], so
//! only the values of arguments can be wrong, never their types. Once the [`Monitor`] is cancelled,
//! a long one stops early, and its result means nothing.

mod broadcast;
mod chunks;
mod create;
mod each;
mod matrix;
mod random;
mod reduce;
mod sequence;

use smallvec::{SmallVec, smallvec};
use tgc_assembler::{Element, HostCall, HostFunction, Number, Type};
use tgc_diagnostics::{Code, naming};

use crate::Monitor;
use crate::array::{ArrayView, Value};
use chunks::{Target, with_type};
pub(crate) use random::Random;

/// Runs a call whose result is a scalar or nothing. `assign` has a function of its own.
pub(crate) fn scalar(
    call: &HostCall,
    arguments: &[Value<'_>],
    random: &mut Random,
    monitor: &Monitor,
) -> Result<Option<Number>, Failure> {
    let Some(element) = call.result.map(Type::element) else {
        return random.seed(number(&arguments[0]).as_i64()).map(|()| None);
    };
    let first = || array(&arguments[0]);
    let result = match call.function {
        HostFunction::Random if call.is_normal() => Number::Float64(random.normals(arguments)()),
        HostFunction::Random => Number::Float64(random.fraction()),
        HostFunction::RandomInteger => Number::Int64(random.integers(element, arguments)?()),
        HostFunction::Sum => with_type!(element, reduce::sum(first())),
        HostFunction::Mean => reduce::mean(first(), element),
        HostFunction::Minimum => reduce::extreme(first(), false)?,
        HostFunction::Maximum => reduce::extreme(first(), true)?,
        HostFunction::IndexOfMinimum => reduce::index_of_extreme(first(), false)?,
        HostFunction::IndexOfMaximum => reduce::index_of_extreme(first(), true)?,
        HostFunction::All => truth(!reduce::has_truth(first(), false)),
        HostFunction::Any => truth(reduce::has_truth(first(), true)),
        HostFunction::AllClose => truth(each::all_close(arguments, monitor)?),
        HostFunction::ArrayEqual => truth(each::array_equal(arguments, monitor)),
        HostFunction::MatrixMultiply => matrix::dot(first(), array(&arguments[1]), element)?,
        other => unreachable!("{other:?} gives no scalar"),
    };
    Ok(Some(result.cast(element)))
}

/// The shape of a call's array result. Each size fits an `int32`, but their product may be huge.
pub(crate) fn shape(call: &HostCall, arguments: &[Value<'_>]) -> Result<Sizes, Failure> {
    let Some(Type::Array(result)) = call.result else {
        unreachable!("{:?} gives no array", call.function)
    };
    let given = |start: usize| {
        let sizes = arguments[start..].iter().take(result.dimensions.into());
        sizes
            .map(|size| create::size(number(size).as_i64()))
            .collect()
    };
    let first = || sizes(&arguments[0]);
    match call.function {
        HostFunction::Random if call.is_normal() => given(2),
        HostFunction::Empty | HostFunction::Zeros | HostFunction::Random => given(0),
        HostFunction::Full => given(1),
        HostFunction::RandomInteger | HostFunction::Linspace => given(2),
        HostFunction::Array => create::check_values(given(0)?, arguments),
        HostFunction::Arange => Ok(smallvec![create::arange_size(numbers(arguments))?]),
        HostFunction::Copy | HostFunction::Sort => Ok(first()),
        HostFunction::Transpose => Ok(first().into_iter().rev().collect()),
        HostFunction::CumulativeSum => Ok(smallvec![array(&arguments[0]).size() as u64]),
        HostFunction::Each(_) => broadcast::common_shape(arguments),
        HostFunction::MatrixMultiply => {
            matrix::product_shape(array(&arguments[0]), array(&arguments[1]))
        }
        other => unreachable!("{other:?} gives no array"),
    }
}

/// Computes an array result whose [`shape`] was accepted. `result` arrives zeroed.
pub(crate) fn fill(
    call: &HostCall,
    arguments: &[Value<'_>],
    random: &mut Random,
    monitor: &Monitor,
    result: &mut [u32],
) -> Result<(), Failure> {
    if result.is_empty() {
        return Ok(());
    }
    let shape = shape(call, arguments)?;
    let element = call.result.expect("an array result").element();
    let mut target = Target {
        element,
        words: result,
        monitor,
    };
    let target = &mut target;
    let first = || array(&arguments[0]);
    match call.function {
        HostFunction::Empty | HostFunction::Zeros => {}
        HostFunction::Full | HostFunction::Copy => each::copy_to_zeroed(&arguments[0], target),
        HostFunction::Array => create::from_values(&arguments[shape.len()..], target),
        HostFunction::Arange => with_type!(element, create::arange(numbers(arguments), target)),
        HostFunction::Linspace => create::linspace(numbers(arguments), target),
        HostFunction::Random if call.is_normal() => {
            let mut draw = random.normals(arguments);
            target.generate(|_| draw());
        }
        HostFunction::Random => target.generate(|_| random.fraction()),
        HostFunction::RandomInteger => {
            let mut draw = random.integers(element, arguments)?;
            target.generate(|_| draw());
        }
        HostFunction::Each(opcode) => each::apply(opcode, arguments, &shape, target)?,
        HostFunction::MatrixMultiply => {
            with_type!(
                element,
                matrix::multiply(first(), array(&arguments[1]), target)
            );
        }
        HostFunction::Transpose => matrix::transpose(first(), target),
        HostFunction::Sort => with_type!(element, sequence::sort(first(), target)),
        HostFunction::CumulativeSum => with_type!(element, sequence::running_sums(first(), target)),
        other => unreachable!("{other:?} gives no array"),
    }
    Ok(())
}

/// Overwrites the array in `target` with a scalar, or with an array of its shape.
pub(crate) fn assign(
    element: Element,
    shape: &[u32],
    target: &mut [u32],
    value: &Value<'_>,
    monitor: &Monitor,
) -> Result<(), Failure> {
    let shape: Sizes = shape.iter().copied().map(u64::from).collect();
    if matches!(value, Value::Array(_)) && sizes(value) != shape {
        let (from, to) = (naming::shape(&sizes(value)), naming::shape(&shape));
        let message = format!("cannot store an array of shape {from} in one of shape {to}");
        return Err(Failure::new(Code::TypeMismatch, message)
            .help("both sides of `=` need the same shape, unless the right one is a number"));
    }
    let words = target;
    each::copy(
        value,
        &mut Target {
            element,
            words,
            monitor,
        },
    );
    Ok(())
}

/// The elements of its arguments that a call goes through, for `--max-work`.
pub(crate) fn elements_used(function: HostFunction, arguments: &[Value<'_>]) -> u64 {
    let size = |value: &Value<'_>| count(&sizes(value));
    match (function, arguments) {
        (HostFunction::MatrixMultiply, [left, right]) => {
            let columns = sizes(right).get(1).copied().unwrap_or(1);
            size(left).saturating_mul(columns)
        }
        (HostFunction::AllClose, _) => {
            broadcast::common_shape(&arguments[..2]).map_or(0, |shape| count(&shape))
        }
        _ => {
            let arrays = arguments.iter().filter(|it| matches!(it, Value::Array(_)));
            arrays.map(size).sum()
        }
    }
}

/// Why a built-in has no result. The engine adds the place.
#[derive(Debug)]
pub(crate) struct Failure {
    pub code: Code,
    pub message: String,
    pub help: Option<String>,
}

impl Failure {
    fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            help: None,
        }
    }

    fn help(mut self, help: &str) -> Self {
        self.help = Some(help.to_owned());
        self
    }
}

type Sizes = SmallVec<[u64; 3]>;

/// A scalar has none.
fn sizes(value: &Value<'_>) -> Sizes {
    match value {
        Value::Scalar(..) => Sizes::new(),
        Value::Array(view) => view.shape.iter().copied().map(u64::from).collect(),
    }
}

fn count(shape: &[u64]) -> u64 {
    shape.iter().copied().fold(1, u64::saturating_mul)
}

fn truth(holds: bool) -> Number {
    Number::Int32(holds.into())
}

fn number(value: &Value<'_>) -> Number {
    match value {
        Value::Scalar(_, number) => *number,
        Value::Array(_) => unreachable!("the signature has a scalar here"),
    }
}

fn numbers<const COUNT: usize>(values: &[Value<'_>]) -> [Number; COUNT] {
    std::array::from_fn(|index| number(&values[index]))
}

fn array<'a>(value: &'a Value<'a>) -> &'a ArrayView<'a> {
    match value {
        Value::Array(view) => view,
        Value::Scalar(..) => unreachable!("the signature has an array here"),
    }
}
