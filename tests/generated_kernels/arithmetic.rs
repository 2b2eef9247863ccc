//! What the language's operators compute, written apart from the product's own arithmetic.
//!
//! Integers are worked out in 128 bits and floats in 64, and then cut to their type. For the float
//! operations here, rounding twice gives what rounding once does.

use std::cmp::Ordering;

use crate::tree::Value::{Float, Integer};
use crate::tree::{Comparison, Operator, Type, Unary, Value};

impl Value {
    pub fn cast(self, to: Type) -> Self {
        match (to, self) {
            (Type::Bool, _) => Integer(self.is_true().into()),
            (Type::Uint8, _) => Integer(self.integer() & 0xFF),
            (Type::Int16, _) => Integer((self.integer() as i16).into()),
            (Type::Uint32, _) => Integer(self.integer() & 0xFFFF_FFFF),
            (Type::Int32, Integer(value)) => Integer((value as i32).into()),
            (Type::Int32, Float(value)) => Integer((value as i32).into()),
            (Type::Int64, _) => Integer(self.integer()),
            (Type::Float32, Integer(value)) => Float((value as f32).into()),
            (Type::Float32, Float(value)) => Float((value as f32).into()),
            (Type::Float64, _) => Float(self.float()),
        }
    }

    pub fn is_true(self) -> bool {
        self.float() != 0.0
    }

    pub fn integer(self) -> i64 {
        match self {
            Integer(value) => value,
            Float(value) => value as i64,
        }
    }

    fn float(self) -> f64 {
        match self {
            Integer(value) => value as f64,
            Float(value) => value,
        }
    }
}

pub fn unary(unary: Unary, of: Type, operand: Value) -> Value {
    let result = match (unary, operand) {
        (Unary::Cast, _) => operand,
        (Unary::Negate, Integer(value)) => Integer(value.wrapping_neg()),
        (Unary::Negate, Float(value)) => Float(-value),
        (Unary::Invert, _) => Integer(!operand.integer()),
        (Unary::Not, _) => Integer((!operand.is_true()).into()),
        (Unary::Absolute, Integer(value)) => Integer(value.wrapping_abs()),
        (Unary::Absolute, Float(value)) => Float(value.abs()),
        (Unary::SquareRoot, _) => Float(operand.float().sqrt()),
        (Unary::Floor, _) => Float(operand.float().floor()),
        (Unary::Round, _) => Float(operand.float().round_ties_even()),
    };
    result.cast(of)
}

/// Both operands are cast to `of` first. `and` and `or` are the evaluator's business.
pub fn binary(operator: Operator, of: Type, left: Value, right: Value) -> Value {
    let result = match (operator, left.cast(of), right.cast(of)) {
        (Operator::Minimum, a, b) if holds(Comparison::Less, of, b, a) => b,
        (Operator::Maximum, a, b) if holds(Comparison::Greater, of, b, a) => b,
        (Operator::Minimum | Operator::Maximum, a, _) => a,
        (_, Integer(a), Integer(b)) => Integer(integers(operator, a.into(), b.into()) as i64),
        (Operator::Add, a, b) => Float(a.float() + b.float()),
        (Operator::Subtract, a, b) => Float(a.float() - b.float()),
        (Operator::Multiply, a, b) => Float(a.float() * b.float()),
        (Operator::Divide, a, b) => Float(a.float() / b.float()),
        _ => unreachable!("not generated for floats"),
    };
    result.cast(of)
}

fn integers(operator: Operator, a: i128, b: i128) -> i128 {
    let quotient = || (a * b.signum()).div_euclid(b.abs());
    match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::FloorDivide => quotient(),
        Operator::Modulo => a - quotient() * b,
        Operator::Power => a.wrapping_pow(b as u32),
        Operator::ShiftLeft => a << b.min(64),
        Operator::ShiftRight => a >> b.min(64),
        Operator::BitAnd => a & b,
        Operator::BitOr => a | b,
        Operator::BitXor => a ^ b,
        _ => unreachable!("not generated for integers"),
    }
}

pub fn holds(comparison: Comparison, of: Type, left: Value, right: Value) -> bool {
    let order = match (left.cast(of), right.cast(of)) {
        (Integer(a), Integer(b)) => Some(a.cmp(&b)),
        (a, b) => a.float().partial_cmp(&b.float()),
    };
    match comparison {
        Comparison::Equal => order.is_some_and(Ordering::is_eq),
        Comparison::NotEqual => order.is_none_or(Ordering::is_ne),
        Comparison::Less => order.is_some_and(Ordering::is_lt),
        Comparison::LessEqual => order.is_some_and(Ordering::is_le),
        Comparison::Greater => order.is_some_and(Ordering::is_gt),
        Comparison::GreaterEqual => order.is_some_and(Ordering::is_ge),
    }
}
