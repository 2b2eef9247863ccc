//! In which type does an operation work? The machine's own arithmetic then gives the result, so
//! that it is the kernel's. Integers have 64 bits here, and never wrap.

use tgc_assembler::arithmetic::{Undefined, evaluate};
use tgc_assembler::{Dtype, Element, Number, Opcode};

use super::{Scalar, complex, wide};
use crate::Mistake;

/// The operators and functions that are one instruction, each with the number of its operands.
#[rustfmt::skip]
const OPERATIONS: &[(&str, usize, Opcode)] = &[
    ("+", 2, Opcode::Add), ("-", 2, Opcode::Subtract), ("*", 2, Opcode::Multiply),
    ("/", 2, Opcode::Divide), ("//", 2, Opcode::FloorDivide), ("%", 2, Opcode::Modulo),
    ("**", 2, Opcode::Power), ("<<", 2, Opcode::ShiftLeft), (">>", 2, Opcode::ShiftRight),
    ("&", 2, Opcode::And), ("|", 2, Opcode::Or), ("^", 2, Opcode::Xor),
    ("==", 2, Opcode::Equal), ("!=", 2, Opcode::NotEqual), ("<", 2, Opcode::Less),
    ("<=", 2, Opcode::LessEqual), (">", 2, Opcode::Greater), (">=", 2, Opcode::GreaterEqual),
    ("abs", 1, Opcode::Absolute), ("min", 2, Opcode::Minimum), ("max", 2, Opcode::Maximum),
    ("sqrt", 1, Opcode::SquareRoot), ("exp", 1, Opcode::Exponential), ("log", 1, Opcode::Logarithm),
    ("log2", 1, Opcode::Logarithm2), ("sin", 1, Opcode::Sine), ("cos", 1, Opcode::Cosine),
    ("tan", 1, Opcode::Tangent), ("tanh", 1, Opcode::HyperbolicTangent),
    ("atan2", 2, Opcode::ArcTangent2),
];

/// Every function that an expression can call, with the number of its arguments.
pub(crate) fn functions() -> impl Iterator<Item = (&'static str, usize)> {
    let others = ["len", "grid", "isnan", "isinf", "isfinite"].map(|name| (name, 1));
    let instructions = OPERATIONS.iter().map(|&(name, count, _)| (name, count));
    (others.into_iter())
        .chain(instructions.filter(|(name, _)| name.starts_with(char::is_alphabetic)))
}

/// Applies an operator, or a function of numbers.
pub(super) fn apply(name: &str, operands: &[Scalar]) -> Result<Scalar, Mistake> {
    let is_float16 = |it: &Scalar| it.typed().dtype == Dtype::Float16;
    if operands.iter().any(is_float16) {
        let widened = |it: &Scalar| {
            if is_float16(it) {
                Scalar::Float32(it.float() as f32)
            } else {
                *it
            }
        };
        return apply(name, &operands.iter().map(widened).collect::<Vec<_>>());
    }
    if operands.iter().any(|it| it.typed().dtype.is_complex()) {
        return complex::apply(name, operands);
    }
    if operands.iter().any(|it| matches!(it, Scalar::Other(_))) {
        if let Some(result) = wide::apply(name, operands) {
            return result;
        }
        let as_float = |it: &Scalar| match it {
            Scalar::Other(_) => Scalar::Literal(it.float()),
            _ => *it,
        };
        return apply(name, &operands.iter().map(as_float).collect::<Vec<_>>());
    }
    let against_infinity = |operator, number| {
        apply(
            operator,
            &[apply("abs", &[number])?, Scalar::Literal(f64::INFINITY)],
        )
    };
    match (name, operands) {
        ("isnan", &[number]) => return apply("!=", &[number, number]),
        ("isinf", &[number]) => return against_infinity("==", number),
        ("isfinite", &[number]) => return against_infinity("<", number),
        _ => {}
    }
    let &(.., opcode) = (OPERATIONS.iter())
        .find(|&&(known, count, _)| (known, count) == (name, operands.len()))
        .ok_or_else(|| Mistake(format!("cannot call `{name}` like this")))?;
    let element = working_type(opcode, operands)
        .ok_or_else(|| Mistake(format!("`{name}` needs integers")))?;
    let inputs: Vec<Number> = operands
        .iter()
        .map(|it| it.number().cast(element))
        .collect();
    let result = evaluate(opcode, element, &inputs).map_err(explain)?;
    let has_lost_bits = opcode == Opcode::ShiftLeft
        && evaluate(Opcode::ShiftRight, element, &[result.value, inputs[1]])
            .is_ok_and(|back| back.value != inputs[0]);
    if result.wrapped || has_lost_bits {
        return wide::apply(name, operands).unwrap_or_else(|| Err(wide::too_large(name)));
    }
    let are_bools = operands.iter().all(|it| matches!(it, Scalar::Bool(_)));
    let has_float64 = operands.iter().any(|it| matches!(it, Scalar::Float64(_)));
    Ok(match result.value {
        // Only a comparison gives an integer this narrow.
        Number::Int32(holds) => Scalar::Bool(holds != 0),
        Number::Int64(bit) if are_bools && matches!(name, "&" | "|" | "^") => {
            Scalar::Bool(bit != 0)
        }
        Number::Float64(value) if !has_float64 => Scalar::Literal(value),
        value => Scalar::from_bits(element, value.bits()),
    })
}

/// `None` if the opcode needs integers and has a float.
fn working_type(opcode: Opcode, operands: &[Scalar]) -> Option<Element> {
    let has = |is_kind: fn(&Scalar) -> bool| operands.iter().any(is_kind);
    let takes = |element| opcode.specification().types.contains(&element);
    let is_reciprocal = opcode == Opcode::Power && operands[1].float() < 0.0;
    let element = if has(|it| matches!(it, Scalar::Float64(_))) {
        Element::Float64
    } else if has(|it| matches!(it, Scalar::Float32(_))) {
        Element::Float32
    } else if has(|it| it.integer().is_none()) || is_reciprocal || !takes(Element::Int64) {
        Element::Float64
    } else {
        Element::Int64
    };
    takes(element).then_some(element)
}

pub(super) fn explain(undefined: Undefined) -> Mistake {
    let reason = match undefined {
        Undefined::DivisionByZero => "division by zero",
        Undefined::NegativeShift => "a shift by a negative count",
        Undefined::NegativeExponent => "an integer to a negative power",
    };
    Mistake(reason.to_owned())
}
