//! Constants: what is the exact value of `(1 << 70) // 3`?
//!
//! Integers have no width until they meet a run-time value. Everything else is folded by the
//! simulator's own arithmetic, so that folding cannot change a result.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{FromPrimitive, Signed, ToPrimitive, Zero};
use smallvec::SmallVec;
use tgc_assembler::{
    Dtype, Element, Number, Opcode, Specification, arithmetic, float16_bits, float16_value,
};

use super::Value;

/// The size of the largest integer that folding works with.
pub(crate) const MOST_BITS: u64 = 4096;

#[derive(Clone, Debug)]
pub(crate) enum Constant {
    Bool(bool),
    /// With the narrowest type that it may have.
    Integer(BigInt, Dtype),
    /// A `float64`, which in `.tk` becomes a `float32` beside one.
    Float(f64),
    /// The result of a cast, such as `float32(0.1)`. It acts as a run-time value would.
    Typed(Number, Dtype),
}

/// Constants are equal when one can stand for the other, so floats go by their bits: `0.0` is not
/// `-0.0`, and a `nan` is itself.
impl PartialEq for Constant {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Integer(a, of_a), Self::Integer(b, of_b)) => (a, of_a) == (b, of_b),
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::Typed(a, of_a), Self::Typed(b, of_b)) => (a, of_a) == (b, of_b),
            _ => false,
        }
    }
}

/// An integer has more than [`MOST_BITS`] bits.
pub(crate) struct TooLarge;

impl Constant {
    pub(crate) fn integer(value: impl Into<BigInt>) -> Self {
        Self::Integer(value.into(), Dtype::Int32)
    }

    pub(crate) fn dtype(&self) -> Dtype {
        match self {
            Self::Bool(_) => Dtype::Bool,
            Self::Integer(value, Dtype::Int32) if value.to_i32().is_some() => Dtype::Int32,
            Self::Integer(value, Dtype::Int64) if value.bits() == 64 && value.is_positive() => {
                Dtype::Uint64
            }
            Self::Integer(..) => Dtype::Int64,
            Self::Float(_) => Dtype::Float64,
            Self::Typed(_, dtype) => *dtype,
        }
    }

    pub(crate) fn is_true(&self) -> bool {
        self.cast(Dtype::Bool).bits() != 0
    }

    /// What a register holds after a C cast, so an integer that is too large keeps its low bits.
    pub(crate) fn cast(&self, to: Dtype) -> Number {
        let keeps_size = !to.is_integral() || to == Dtype::Bool;
        let number = match self {
            Self::Bool(value) => Number::Int32((*value).into()),
            Self::Integer(value, _) => match value.to_i64() {
                Some(small) => Number::Int64(small),
                None if keeps_size => Number::Float64(value.to_f64().unwrap_or(f64::NAN)),
                None => {
                    Number::Int64((value & BigInt::from(u64::MAX)).to_u64().unwrap_or(0) as i64)
                }
            },
            Self::Float(value) => Number::Float64(*value),
            Self::Typed(number, Dtype::Uint64) if keeps_size => {
                Number::Float64(number.bits() as f64)
            }
            Self::Typed(number, _) => *number,
        };
        match to {
            Dtype::Uint64 if number.element().is_float() => {
                Number::Int64(number.as_f64() as u64 as i64)
            }
            Dtype::Float16 => Number::Float32(float16_value(float16_bits(number.as_f64()))),
            _ => number.cast(to.storage()),
        }
    }

    /// What `int()` gives for a plain float, unless that is infinite or `nan`.
    pub(crate) fn truncated(&self) -> Option<Self> {
        match self {
            Self::Bool(value) => Some(Self::integer(u8::from(*value))),
            Self::Float(value) => BigInt::from_f64(*value).map(Self::integer),
            _ => None,
        }
    }

    /// Applies an opcode that works in `element`. Gives `None` for a fault, such as a division by
    /// zero: that is left to the run, which may never get there.
    pub(crate) fn fold(
        opcode: Opcode,
        element: Element,
        inputs: &[&Self],
    ) -> Result<Option<Self>, TooLarge> {
        let integers: Option<SmallVec<[BigInt; 2]>> = inputs.iter().map(|it| it.exact()).collect();
        match integers {
            Some(integers) if opcode == Opcode::Divide => {
                Ok(Some(divide(&integers[0], &integers[1])))
            }
            Some(integers) if !element.is_float() => {
                let result = exactly(opcode, &integers[0], &integers[integers.len() - 1])?;
                let as_bool = |it: Self| {
                    if element == Element::Bool {
                        Self::Bool(it.is_true())
                    } else {
                        it
                    }
                };
                Ok(result.map(as_bool))
            }
            _ => Ok(as_the_machine_does(opcode, element, inputs)),
        }
    }

    /// Applies an intrinsic to inputs of these types, if they are all constants.
    pub(crate) fn fold_row<'a>(
        row: &Specification,
        element: Element,
        inputs: impl Iterator<Item = (&'a Value, Element)>,
    ) -> Option<Self> {
        let (mut numbers, mut is_typed) = (Vec::new(), false);
        for (input, to) in inputs {
            let Value::Constant(constant) = input else {
                return None;
            };
            is_typed |= matches!(constant, Self::Typed(..));
            numbers.push(constant.cast(to.into()));
        }
        Some(match row.evaluate(element, &numbers).ok()?.value {
            number if is_typed => Self::Typed(number, number.element().into()),
            number if number.element().is_float() => Self::Float(number.as_f64()),
            number => Self::integer(number.as_i64()),
        })
    }

    pub(crate) fn exact(&self) -> Option<BigInt> {
        match self {
            Self::Bool(value) => Some(u8::from(*value).into()),
            Self::Integer(value, _) => Some(value.clone()),
            _ => None,
        }
    }
}

fn as_the_machine_does(opcode: Opcode, element: Element, inputs: &[&Constant]) -> Option<Constant> {
    let numbers: SmallVec<[Number; 3]> = inputs.iter().map(|it| it.cast(element.into())).collect();
    let result = arithmetic::evaluate(opcode, element, &numbers)
        .ok()
        .filter(|it| !it.wrapped)?;
    Some(if opcode.is_comparison() {
        Constant::Bool(result.value.bits() != 0)
    } else if inputs.iter().any(|it| matches!(it, Constant::Typed(..))) {
        Constant::Typed(result.value, element.into())
    } else {
        Constant::Float(result.value.as_f64())
    })
}

/// `a / b`, also where both are too large for a float.
fn divide(a: &BigInt, b: &BigInt) -> Constant {
    let excess = a.bits().max(b.bits()).saturating_sub(1000);
    let float = |value: &BigInt| (value >> excess).to_f64().unwrap_or(f64::NAN);
    Constant::Float(float(a) / float(b))
}

/// An opcode with one input finds it in `a`.
fn exactly(opcode: Opcode, a: &BigInt, b: &BigInt) -> Result<Option<Constant>, TooLarge> {
    let truth = |holds| Ok(Some(Constant::Bool(holds)));
    // Any larger count has the same effect as this one.
    let count = || b.to_u64().unwrap_or(u64::MAX).min(2 * MOST_BITS);
    let value = match opcode {
        Opcode::FloorDivide | Opcode::Modulo if b.is_zero() => return Ok(None),
        Opcode::Power | Opcode::ShiftLeft | Opcode::ShiftRight if b.is_negative() => {
            return Ok(None);
        }
        Opcode::Add | Opcode::AddWrapping => a + b,
        Opcode::Subtract | Opcode::SubtractWrapping => a - b,
        Opcode::Multiply | Opcode::MultiplyWrapping => a * b,
        Opcode::FloorDivide => a.div_floor(b),
        Opcode::Modulo => a.mod_floor(b),
        Opcode::Power if a.bits() <= 1 && !b.is_zero() => a.pow(if b.is_even() { 2 } else { 1 }),
        Opcode::Power if a.bits().saturating_sub(1) * count() > MOST_BITS => return Err(TooLarge),
        Opcode::Power => a.pow(count() as u32),
        Opcode::Negate => -a,
        Opcode::Absolute => a.abs(),
        Opcode::Minimum => a.min(b).clone(),
        Opcode::Maximum => a.max(b).clone(),
        Opcode::And => a & b,
        Opcode::Or => a | b,
        Opcode::Xor => a ^ b,
        Opcode::Not => !a,
        Opcode::ShiftLeft => a << count(),
        Opcode::ShiftRight => a >> count(),
        Opcode::Equal => return truth(a == b),
        Opcode::NotEqual => return truth(a != b),
        Opcode::Less => return truth(a < b),
        Opcode::LessEqual => return truth(a <= b),
        Opcode::Greater => return truth(a > b),
        Opcode::GreaterEqual => return truth(a >= b),
        _ => return Ok(None),
    };
    if value.bits() > MOST_BITS {
        return Err(TooLarge);
    }
    Ok(Some(Constant::integer(value)))
}
