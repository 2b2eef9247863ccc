//! Integers that an `int64` does not hold. They are exact, and the result may be any `int64` or `uint64`.

use tgc_assembler::arithmetic::Undefined;
use tgc_assembler::{self as assembler, Dtype};

use super::Scalar;
use super::operate::explain;
use crate::Mistake;

/// `None` if the operation works in floats.
pub(super) fn apply(name: &str, operands: &[Scalar]) -> Option<Result<Scalar, Mistake>> {
    let (a, b) = (
        operands.first()?.typed().integer()?,
        operands.last()?.typed().integer()?,
    );
    let holds = |truth| Some(Ok(Scalar::Bool(truth)));
    // Past this, only a result that is too large grows any further.
    let count = b.clamp(0, 64) as u32;
    let result = match name {
        "==" => return holds(a == b),
        "!=" => return holds(a != b),
        "<" => return holds(a < b),
        "<=" => return holds(a <= b),
        ">" => return holds(a > b),
        ">=" => return holds(a >= b),
        "//" | "%" if b == 0 => return Some(Err(explain(Undefined::DivisionByZero))),
        "<<" | ">>" if b < 0 => return Some(Err(explain(Undefined::NegativeShift))),
        "+" => Some(a + b),
        "-" => Some(a - b),
        "*" => a.checked_mul(b),
        "//" => Some((a - modulo(a, b)) / b),
        "%" => Some(modulo(a, b)),
        "**" if b >= 0 => a.checked_pow(count + u32::from(b > 64 && b % 2 == 1)),
        "<<" => a.checked_mul(1 << count),
        ">>" => Some(a >> count),
        "&" => Some(a & b),
        "|" => Some(a | b),
        "^" => Some(a ^ b),
        "abs" => Some(a.abs()),
        "min" => Some(a.min(b)),
        "max" => Some(a.max(b)),
        _ => return None,
    };
    Some(result.and_then(integer).ok_or_else(|| too_large(name)))
}

/// With the sign of the divisor, as in Python.
fn modulo(a: i128, b: i128) -> i128 {
    (a % b + b) % b
}

/// `None` if neither an `int64` nor a `uint64` holds it.
pub(super) fn integer(value: i128) -> Option<Scalar> {
    let unsigned = |bits| assembler::Scalar::from_registers(Dtype::Uint64, [bits, 0]).into();
    let signed = i64::try_from(value).map(Scalar::Integer);
    signed.or_else(|_| u64::try_from(value).map(unsigned)).ok()
}

pub(super) fn too_large(name: &str) -> Mistake {
    Mistake(format!("the result of `{name}` does not fit in 64 bits"))
}
