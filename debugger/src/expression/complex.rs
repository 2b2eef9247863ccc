//! Complex numbers. They are computed in `complex128`, and rounded to the type of their operands.

use num_complex::Complex64;
use tgc_assembler::arithmetic::Undefined;
use tgc_assembler::{self as assembler, Dtype};

use super::Scalar;
use super::operate::explain;
use crate::Mistake;

/// An imaginary literal. Like a float literal, it adapts to a narrower type beside it.
pub(super) fn imaginary(size: f64) -> Scalar {
    Scalar::ComplexLiteral(typed(Complex64::new(0.0, size)))
}

/// At least one operand is complex.
pub(super) fn apply(name: &str, operands: &[Scalar]) -> Result<Scalar, Mistake> {
    let has = |dtypes: [Dtype; 2]| {
        let is_literal = |it: &Scalar| matches!(it, Scalar::Literal(_) | Scalar::ComplexLiteral(_));
        (operands.iter()).any(|it| !is_literal(it) && dtypes.contains(&it.typed().dtype))
    };
    let is_double = has([Dtype::Float64, Dtype::Complex128]);
    let is_single = !is_double && has([Dtype::Float32, Dtype::Complex64]);
    let dtype = if is_single {
        Dtype::Complex64
    } else {
        Dtype::Complex128
    };
    let [left, right] = [operands[0], operands[operands.len() - 1]].map(Scalar::typed);
    let [a, b] = [left, right].map(|it| {
        let [real, imaginary] = it.cast(dtype).parts();
        Complex64::new(real.as_f64(), imaginary.as_f64())
    });
    let result = match name {
        "==" => return Ok(Scalar::Bool(a == b)),
        "!=" => return Ok(Scalar::Bool(a != b)),
        "isnan" => return Ok(Scalar::Bool(a.is_nan())),
        "isinf" => return Ok(Scalar::Bool(a.re.is_infinite() || a.im.is_infinite())),
        "isfinite" => return Ok(Scalar::Bool(a.is_finite())),
        "abs" if is_single => return Ok(Scalar::Float32(a.norm() as f32)),
        "abs" => return Ok(Scalar::Float64(a.norm())),
        "+" => a + b,
        "-" => a - b,
        // `-z` is `-1 * z`, and must turn the sign of a zero part too.
        "*" if !left.dtype.is_complex() => a.re * b,
        "*" => a * b,
        "/" if b == Complex64::ZERO => return Err(explain(Undefined::DivisionByZero)),
        "/" => divide(a, b),
        "**" if b == f64::from(b.re as i16).into() => a.powi(b.re as i32),
        "**" => a.powc(b),
        "sqrt" => a.sqrt(),
        "exp" => a.exp(),
        "log" => a.ln(),
        "log2" => a.log2(),
        "sin" => a.sin(),
        "cos" => a.cos(),
        "tan" => a.tan(),
        "tanh" => a.tanh(),
        _ => {
            return Err(Mistake(format!(
                "`{name}` does not take a complex number; use its `.real` and `.imag`"
            )));
        }
    };
    Ok(match is_single || is_double {
        true => Scalar::Other(typed(result).cast(dtype)),
        false => Scalar::ComplexLiteral(typed(result)),
    })
}

/// Scaled by a power of two first, which is exact, so that the divisor's square stays finite.
fn divide(a: Complex64, b: Complex64) -> Complex64 {
    let scale = b.re.abs().max(b.im.abs()).log2().floor().exp2();
    (a / scale) / (b / scale)
}

fn typed(number: Complex64) -> assembler::Scalar {
    let bits = [number.re, number.im].map(f64::to_bits);
    assembler::Scalar::from_registers(Dtype::Complex128, bits)
}
