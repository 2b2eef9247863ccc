//! What each arithmetic instruction computes for one thread.
//!
//! Constant folding and the simulator both come here, so that they cannot disagree. Maths goes
//! through [`VectorFunction`] or `libm`, which both give the same bits on every machine.

use libm::Libm;

use crate::{Element, Intrinsic, Number, Opcode, Semantics, Specification, VectorFunction};

/// Why an integer operation has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undefined {
    DivisionByZero,
    NegativeShift,
    NegativeExponent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Evaluated {
    pub value: Number,
    /// The exact result did not fit, and the instruction is one that warns of that.
    pub wrapped: bool,
}

impl Evaluated {
    /// A result with nothing to warn of.
    #[inline(always)]
    fn plain(value: Number) -> Self {
        Self {
            value,
            wrapped: false,
        }
    }
}

/// Runs an instruction whose effect is [`crate::Effect::Arithmetic`]. `element` is the type after
/// its dot, and `inputs` are its operands after the output.
///
/// # Panics
/// If the opcode, type and inputs do not match a row of the instruction table.
#[inline(always)]
pub fn evaluate(
    opcode: Opcode,
    element: Element,
    inputs: &[Number],
) -> Result<Evaluated, Undefined> {
    let input = |index: usize| inputs.get(index).copied().unwrap_or(inputs[0]);
    let value = match (opcode, element) {
        (Opcode::Set, _) => inputs[0],
        (Opcode::Select, _) => inputs[if inputs[0].bits() != 0 { 1 } else { 2 }],
        (Opcode::FromInt32 | Opcode::FromInt64 | Opcode::FromFloat32 | Opcode::FromFloat64, _) => {
            inputs[0].cast(element)
        }
        (_, Element::Float32) => match VectorFunction::of(opcode) {
            Some(function) => {
                let float = |index: usize| f32::from_bits(input(index).bits() as u32);
                Number::Float32(function.apply_to_one(float(0), float(1)))
            }
            None => float32(opcode, input(0).bits(), input(1).bits()),
        },
        (_, Element::Float64) => float64(opcode, input(0).bits(), input(1).bits()),
        (_, Element::Int64) => {
            return int64(opcode, input(0).bits(), input(1).bits(), input(2).bits());
        }
        _ => return int32(opcode, input(0).bits(), input(1).bits(), input(2).bits()),
    };
    Ok(Evaluated::plain(value))
}

impl Specification {
    /// [`evaluate`], for the row of an opcode or of an intrinsic.
    #[inline(always)]
    pub fn evaluate(&self, element: Element, inputs: &[Number]) -> Result<Evaluated, Undefined> {
        let value = match self.intrinsic.map(Intrinsic::semantics) {
            None => return evaluate(self.opcode, element, inputs),
            Some(Semantics::Total(function)) => function(element, inputs),
            Some(Semantics::Partial(function)) => function(element, inputs)?,
            Some(Semantics::Watched(function)) => return Ok(function(element, inputs)),
            Some(
                Semantics::Layout(_)
                | Semantics::Bounds
                | Semantics::Atomic(_)
                | Semantics::Warp(_)
                | Semantics::Fence { .. },
            ) => {
                unreachable!("`{}` is no arithmetic", self.mnemonic)
            }
        };
        Ok(Evaluated::plain(value))
    }
}

#[inline(always)]
fn compare<Value: PartialOrd>(opcode: Opcode, a: Value, b: Value) -> Number {
    let holds = match opcode {
        Opcode::Equal => a == b,
        Opcode::NotEqual => a != b,
        Opcode::Less => a < b,
        Opcode::LessEqual => a <= b,
        Opcode::Greater => a > b,
        Opcode::GreaterEqual => a >= b,
        _ => unreachable!("{opcode:?} is no arithmetic on this type"),
    };
    Number::Int32(holds.into())
}

macro_rules! integer_arithmetic {
    ($name:ident, $integer:ty, $variant:ident) => {
        #[inline(always)]
        fn $name(opcode: Opcode, a: u64, b: u64, c: u64) -> Result<Evaluated, Undefined> {
            const BITS: $integer = <$integer>::BITS as $integer;
            let (a, b, c) = (a as $integer, b as $integer, c as $integer);
            // Rust's division rounds towards zero; then it is one too high if the signs differ.
            let rounded_up = |remainder: $integer| remainder != 0 && (remainder < 0) != (b < 0);
            let (value, wrapped) = match opcode {
                Opcode::Add => a.overflowing_add(b),
                Opcode::Subtract => a.overflowing_sub(b),
                Opcode::Multiply => a.overflowing_mul(b),
                Opcode::FloorDivide | Opcode::Modulo if b == 0 => {
                    return Err(Undefined::DivisionByZero)
                }
                Opcode::FloorDivide => {
                    let (quotient, wrapped) = a.overflowing_div(b);
                    (
                        quotient - <$integer>::from(rounded_up(a.wrapping_rem(b))),
                        wrapped,
                    )
                }
                Opcode::Modulo => match a.wrapping_rem(b) {
                    remainder if rounded_up(remainder) => (remainder + b, false),
                    remainder => (remainder, false),
                },
                Opcode::Power if b < 0 => return Err(Undefined::NegativeExponent),
                Opcode::Power => {
                    // The exponent of `overflowing_pow` has only 32 bits, so take it in two halves.
                    let (high, low) = ((b as u64 >> 32) as u32, b as u32);
                    let (power, wrapped) = a.overflowing_pow(low);
                    let rest = a
                        .wrapping_pow(high)
                        .wrapping_pow(1 << 16)
                        .wrapping_pow(1 << 16);
                    (
                        power.wrapping_mul(rest),
                        wrapped || (high > 0 && a.unsigned_abs() > 1),
                    )
                }
                Opcode::Negate => a.overflowing_neg(),
                Opcode::Absolute => a.overflowing_abs(),
                Opcode::Minimum => (a.min(b), false),
                Opcode::Maximum => (a.max(b), false),
                Opcode::AddWrapping => (a.wrapping_add(b), false),
                Opcode::SubtractWrapping => (a.wrapping_sub(b), false),
                Opcode::MultiplyWrapping => (a.wrapping_mul(b), false),
                Opcode::MultiplyAddWrapping => (a.wrapping_mul(b).wrapping_add(c), false),
                Opcode::And => (a & b, false),
                Opcode::Or => (a | b, false),
                Opcode::Xor => (a ^ b, false),
                Opcode::Not => (!a, false),
                Opcode::ShiftLeft | Opcode::ShiftRight if b < 0 => {
                    return Err(Undefined::NegativeShift)
                }
                Opcode::ShiftLeft => (if b < BITS { a << b } else { 0 }, false),
                Opcode::ShiftRight => (a >> b.min(BITS - 1), false),
                _ => return Ok(Evaluated::plain(compare(opcode, a, b))),
            };
            Ok(Evaluated {
                value: Number::$variant(value),
                wrapped,
            })
        }
    };
}

integer_arithmetic!(int32, i32, Int32);
integer_arithmetic!(int64, i64, Int64);

macro_rules! float_arithmetic {
    ($name:ident, $float:ty, $variant:ident) => {
        #[inline(always)]
        fn $name(opcode: Opcode, a: u64, b: u64) -> Number {
            /// The quotient rounded down, and the remainder with the sign of `b`.
            fn divide(a: $float, b: $float) -> ($float, $float) {
                let remainder = Libm::<$float>::fmod(a, b);
                if b == 0.0 {
                    return (a / b, remainder);
                }
                // Without its remainder `a` divides almost exactly, which `a / b` need not.
                let mut quotient = ((a - remainder) / b).round();
                let rounded_up = remainder != 0.0 && (remainder < 0.0) != (b < 0.0);
                if rounded_up {
                    quotient -= 1.0;
                }
                let remainder = if rounded_up { remainder + b } else { remainder };
                (quotient.copysign(a / b), remainder.copysign(b))
            }

            let (a, b) = (<$float>::from_bits(a as _), <$float>::from_bits(b as _));
            Number::$variant(match opcode {
                Opcode::Add => a + b,
                Opcode::Subtract => a - b,
                Opcode::Multiply => a * b,
                Opcode::Divide => a / b,
                Opcode::FloorDivide => divide(a, b).0,
                Opcode::Modulo => divide(a, b).1,
                Opcode::Power => Libm::<$float>::pow(a, b),
                Opcode::Negate => -a,
                Opcode::Absolute => a.abs(),
                Opcode::Minimum if b < a => b,
                Opcode::Maximum if b > a => b,
                Opcode::Minimum | Opcode::Maximum => a,
                Opcode::SquareRoot => a.sqrt(),
                Opcode::Exponential => Libm::<$float>::exp(a),
                Opcode::Logarithm => Libm::<$float>::log(a),
                Opcode::Logarithm2 => Libm::<$float>::log2(a),
                Opcode::Sine => Libm::<$float>::sin(a),
                Opcode::Cosine => Libm::<$float>::cos(a),
                Opcode::Tangent => Libm::<$float>::tan(a),
                Opcode::HyperbolicTangent => Libm::<$float>::tanh(a),
                Opcode::ArcTangent2 => Libm::<$float>::atan2(a, b),
                Opcode::Floor => a.floor(),
                Opcode::Ceiling => a.ceil(),
                Opcode::Round => a.round_ties_even(),
                _ => return compare(opcode, a, b),
            })
        }
    };
}

float_arithmetic!(float32, f32, Float32);
float_arithmetic!(float64, f64, Float64);

#[cfg(test)]
mod tests {
    use super::*;

    fn integers(opcode: Opcode, a: i32, b: i32) -> Result<(i64, bool), Undefined> {
        let result = evaluate(
            opcode,
            Element::Int32,
            &[Number::Int32(a), Number::Int32(b)],
        )?;
        Ok((result.value.as_i64(), result.wrapped))
    }

    fn floats(opcode: Opcode, a: f64, b: f64) -> f64 {
        let inputs = [Number::Float64(a), Number::Float64(b)];
        evaluate(opcode, Element::Float64, &inputs)
            .unwrap()
            .value
            .as_f64()
    }

    #[test]
    fn division_rounds_down() {
        for (a, b, quotient, remainder) in [
            (7, 2, 3, 1),
            (-7, 2, -4, 1),
            (7, -2, -4, -1),
            (-8, -2, 4, 0),
        ] {
            assert_eq!(integers(Opcode::FloorDivide, a, b), Ok((quotient, false)));
            assert_eq!(integers(Opcode::Modulo, a, b), Ok((remainder, false)));
            assert_eq!(
                floats(Opcode::FloorDivide, a.into(), b.into()),
                quotient as f64
            );
            assert_eq!(floats(Opcode::Modulo, a.into(), b.into()), remainder as f64);
        }
        assert_eq!(floats(Opcode::FloorDivide, 1.0, 0.1), 9.0);
        assert_eq!(floats(Opcode::FloorDivide, -1.0, f64::INFINITY), -1.0);
    }

    #[test]
    fn edges_wrap_or_are_undefined() {
        assert_eq!(
            integers(Opcode::FloorDivide, i32::MIN, -1),
            Ok((i32::MIN.into(), true))
        );
        assert_eq!(integers(Opcode::Power, 2, 31), Ok((i32::MIN.into(), true)));
        assert_eq!(
            integers(Opcode::Power, -2, 31),
            Ok((i32::MIN.into(), false))
        );
        assert_eq!(integers(Opcode::ShiftLeft, 1, 32), Ok((0, false)));
        assert_eq!(integers(Opcode::ShiftRight, -5, 99), Ok((-1, false)));
        assert_eq!(
            integers(Opcode::Modulo, 1, 0),
            Err(Undefined::DivisionByZero)
        );
        assert_eq!(
            integers(Opcode::ShiftLeft, 1, -1),
            Err(Undefined::NegativeShift)
        );
        assert_eq!(
            integers(Opcode::Power, 1, -1),
            Err(Undefined::NegativeExponent)
        );
    }
}
