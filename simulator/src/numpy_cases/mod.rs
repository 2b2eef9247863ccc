//! Do printing and the host's built-ins give the answers of Python and NumPy?
//!
//! `record.py` wrote `cases.txt`, in which each line is `question | arguments | answer$`. A question
//! is a format or a signature. An array is its shape and then its values, repeated until it is
//! full, as in `2x3:1,2`. A long answer is kept as a digest.

use tgc_assembler::{Element, Format, FormatSpec, HostCall, Number, Type};

use crate::array::{Array, ArrayView, Value};
use crate::host::builtins::{self, Failure, Random};
use crate::host::print;

#[test]
fn answers_are_those_of_python_and_numpy() {
    let mut wrong = Vec::new();
    for line in include_str!("cases.txt").lines() {
        let fields: Vec<&str> = line.strip_suffix('$').unwrap().split(" | ").collect();
        let answer = match fields[0].starts_with('{') {
            true => print(fields[0], fields[1]),
            false => call(fields[0], fields[1], &mut Random::default()),
        };
        if shorten(&answer) != fields[2] {
            wrong.push(format!("{line}\nbut we give: {answer:.500}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn one_stream_runs_through_calls_and_restarts_with_a_seed() {
    let random = &mut Random::default();
    let mut run = |signature, arguments| call(signature, arguments, random);
    let randint = "randint(int32, int32) -> int32";
    assert_eq!(run("random() -> float64", ""), "0.5488135039273248");
    assert_eq!(run(randint, "4 5"), "4");
    assert_eq!(run("random() -> float64", ""), "0.7151893663724195");
    assert_eq!(run("seed(int32)", "2024"), "");
    assert_eq!([(); 5].map(|()| run(randint, "0 6")).concat(), "02003");
}

#[test]
fn mixed_types_are_cast_before_the_operation() {
    for (signature, arguments, answer) in [
        (
            "each.add(uint8[:], int32) -> uint8[:]",
            "2:250,1 10",
            "2:4,11",
        ),
        (
            "each.div(int32[:], int32) -> float64[:]",
            "2:1,0 0",
            "2:inf,nan",
        ),
        (
            "each.slt(int32[:], float64) -> bool[:]",
            "2:1,2 1.5",
            "2:True,False",
        ),
        ("each.mod(int32[:], int64) -> int64[:]", "2:-7,7 3", "2:2,1"),
        (
            "array(int32, float64, bool) -> int8[:]",
            "2 -1.9 True",
            "2:-1,1",
        ),
        (
            "array_equal(int32[:], float32[:]) -> bool",
            "1:16777217 1:16777216",
            "False",
        ),
        (
            "array_equal(int32[:], int32[:,:]) -> bool",
            "2:1 1x2:1",
            "False",
        ),
        (
            "arange(int32, int32, float64) -> float64[:]",
            "0 1 inf",
            "1:0.0",
        ),
    ] {
        assert_eq!(call(signature, arguments, &mut Random::default()), answer);
    }
}

#[test]
fn assignment_casts_and_needs_the_same_shape() {
    let mut words = [0; 2];
    let source = parse("float64[:]".parse().unwrap(), "2:1.5,257");
    let value = Value::Array(source.view());
    builtins::assign(
        Element::Uint8,
        &[2],
        &mut words,
        &value,
        &Default::default(),
    )
    .unwrap();
    assert_eq!(words, [1, 1]);
    let failure = builtins::assign(
        Element::Int64,
        &[1],
        &mut words,
        &value,
        &Default::default(),
    )
    .unwrap_err();
    assert_eq!(
        failure.message,
        "cannot store an array of shape (2,) in one of shape (1,)"
    );
}

#[test]
fn bad_values_are_explained() {
    let arange = "arange(float64, float64, float64) -> float64[:]";
    let failures = [
        ("zeros(int32) -> int32[:]", "-1"),
        ("zeros(int32, int64) -> int32[:,:]", "0 1099511627776"),
        ("array(int32, int32) -> int32[:]", "2 5"),
        (arange, "0 1 0"),
        (arange, "0 nan 1"),
        (arange, "0 inf 1"),
        (
            "arange(int64, int64, int32) -> int64[:]",
            "-9223372036854775808 9223372036854775807 1",
        ),
        ("linspace(int32, int32, int32) -> float64[:]", "0 1 -3"),
        ("seed(int32)", "-1"),
        ("randint(int32, int32) -> int64", "5 5"),
        ("randint(int32, int32, int32) -> uint8[:]", "0 257 1"),
        ("each.add(int32[:], int32[:,:]) -> int32[:,:]", "2:1 2x3:1"),
        ("each.mod(int32[:], int32[:]) -> int32[:]", "2:1 2:1,0"),
        ("each.pow(int32[:], int32) -> int32[:]", "2:1 -1"),
        ("matmul(int32[:], int32[:]) -> int32", "2:1 3:1"),
        (
            "allclose(int32[:,:], int32[:], int32, int32) -> bool",
            "40000x1:1 40000:1 0 0",
        ),
        ("argmax(int32[:]) -> int64", "0:"),
    ]
    .map(|(signature, arguments)| call(signature, arguments, &mut Random::default()));
    insta::assert_snapshot!(failures.join("\n"));
}

fn print(format: &str, arguments: &str) -> String {
    let format: Format = format.parse().unwrap();
    let mut output = String::new();
    with_values(&format.types().collect::<Vec<_>>(), arguments, |values| {
        print::write(&mut output, &format, values);
    });
    output
}

/// The result as `cases.txt` spells it, or the failure.
fn call(signature: &str, arguments: &str, random: &mut Random) -> String {
    let call: HostCall = signature.parse().unwrap();
    call.check().unwrap();
    with_values(&call.parameters, arguments, |values| {
        run(&call, values, random)
    })
    .unwrap_or_else(|failure| {
        let help = failure.help.map(|help| format!("\n    help: {help}"));
        format!(
            "{:?}: {}{}",
            failure.code,
            failure.message,
            help.unwrap_or_default()
        )
    })
}

fn run(call: &HostCall, values: &[Value<'_>], random: &mut Random) -> Result<String, Failure> {
    let element = call.result.map_or(Element::Bool, Type::element);
    let spell = |number| {
        print::scalar(
            tgc_assembler::Scalar::new(element, number),
            &FormatSpec::default(),
        )
    };
    let monitor = &crate::Monitor::default();
    if !matches!(call.result, Some(Type::Array(_))) {
        return Ok(builtins::scalar(call, values, random, monitor)?
            .map(spell)
            .unwrap_or_default());
    }
    let shape = builtins::shape(call, values)?;
    let mut words = vec![0; shape.iter().product::<u64>() as usize * element.words() as usize];
    builtins::fill(call, values, random, monitor, &mut words)?;
    let view = ArrayView {
        element,
        shape: shape.iter().map(|&size| size as u32).collect(),
        words: &words,
    };
    let sizes: Vec<String> = shape.iter().map(u64::to_string).collect();
    let numbers: Vec<String> = view.numbers().map(spell).collect();
    Ok(format!("{}:{}", sizes.join("x"), numbers.join(",")))
}

fn with_values<Output>(
    types: &[Type],
    arguments: &str,
    run: impl FnOnce(&[Value<'_>]) -> Output,
) -> Output {
    let texts = types.iter().zip(arguments.split_whitespace());
    let arrays: Vec<Array> = texts.map(|(&of, text)| parse(of, text)).collect();
    let values = types.iter().zip(&arrays).map(|(of, array)| match *of {
        Type::Scalar(element) => Value::Scalar(element, array.view().number(0)),
        Type::Array(_) => Value::Array(array.view()),
    });
    run(&values.collect::<Vec<_>>())
}

/// A scalar becomes an array of one element.
fn parse(value_type: Type, text: &str) -> Array {
    let element = value_type.element();
    let (shape, values) = text.split_once(':').unwrap_or(("1", text));
    let shape: Vec<u32> = shape.split('x').map(|size| size.parse().unwrap()).collect();
    let size = shape.iter().product::<u32>() as usize;
    let values = values.split_terminator(',').map(|text| match element {
        Element::Bool => Number::Int32((text == "True").into()),
        Element::Float32 => Number::Float32(text.parse().unwrap()),
        Element::Float64 => Number::Float64(text.parse().unwrap()),
        _ => Number::Int64(text.parse().unwrap()),
    });
    let values: Vec<Number> = values.collect();
    Array::from_numbers(element, shape, values.into_iter().cycle().take(size)).unwrap()
}

fn shorten(answer: &str) -> String {
    if answer.len() <= 400 {
        return answer.replace('\n', "\\n");
    }
    let mix = |digest: u32, byte| digest.wrapping_mul(31).wrapping_add(u32::from(byte));
    format!("#{}", answer.bytes().fold(0, mix))
}
