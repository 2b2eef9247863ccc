//! `is`, and the variables that it compares with `None`.
//!
//! Such a variable holds a `bool` beside its value, so `None` and a number can meet in it. Reading
//! it gives a [`Value::Maybe`], as does a call of a function that may return nothing.

use std::rc::Rc;

use tgc_assembler::{Dtype, Opcode};
use tgc_diagnostics::Span;

use super::errors::unsupported;
use super::{Lowerer, Operand, Outcome, Poisoned};
use crate::names::Local;
use crate::syntax::ast::CompareOp;
use crate::types::{Object, Value};

impl Lowerer<'_> {
    pub(super) fn is_optional(&self, local: Local) -> bool {
        self.context.names.scopes[self.scope].variables[local].is_optional
    }

    /// A value as this variable holds it.
    pub(super) fn as_held(&self, local: Local, value: Value) -> Value {
        let items = match value {
            _ if value == Value::Poison || !self.is_optional(local) => return value,
            _ if value == Value::NONE || value == Value::Absent => {
                [Value::boolean(false), Value::Never]
            }
            Value::Maybe(flag, value) => [Value::Scalar(flag, Dtype::Bool), (*value).clone()],
            value => [Value::boolean(true), value],
        };
        Value::Object(Object::Optional, Rc::new(items))
    }

    /// The other way round.
    pub(super) fn as_read(&self, held: Value) -> Value {
        match &held {
            Value::Object(Object::Optional, items) => match &items[0] {
                &Value::Scalar(flag, _) => Value::Maybe(flag, Rc::new(items[1].clone())),
                flag if *flag == Value::boolean(true) => items[1].clone(),
                _ => Value::NONE,
            },
            _ => held,
        }
    }

    /// `left is right`, for the values of which Python has only one.
    pub(super) fn is_same(&mut self, left: &Operand, right: &Operand, span: Span) -> Outcome {
        let is_none = |value: &Value| *value == Value::NONE || *value == Value::Absent;
        let is_bool = |value: &Value| value.scalar_type() == Some(Dtype::Bool);
        let is_unique = |value: &Value| {
            matches!(
                value,
                Value::CompileTime(_) | Value::Object(Object::Member(_), _)
            )
        };
        match (&left.value, &right.value) {
            (Value::Poison, _) | (_, Value::Poison) => Err(Poisoned),
            (none, other) | (other, none) if is_none(none) => Ok(match *other {
                Value::Maybe(flag, _) => {
                    let operands = [&Value::Scalar(flag, Dtype::Bool), &Value::boolean(false)];
                    self.compute_in(Dtype::Bool, Opcode::Equal, &operands, span)
                }
                _ => Value::boolean(is_none(other)),
            }),
            (a @ Value::CompileTime(_), b @ Value::CompileTime(_)) => Ok(Value::boolean(a == b)),
            (a, b)
                if [a, b].into_iter().all(is_bool)
                    || [a, b].into_iter().all(is_unique)
                    || [a, b].iter().all(|it| self.may_be_int_enum(it)) =>
            {
                self.compare(CompareOp::Equal, left, right)
            }
            _ => {
                let error = unsupported(
                    span,
                    "`is` works only on `None`, bools, types and the members of enums",
                );
                self.fail(error.help("compare with `==` or `!=`"))
            }
        }
    }
}
