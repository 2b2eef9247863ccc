//! The built-ins that ask about a value: its type, that type's limits, its one element or its items, or
//! its place in a tuple.

use tgc_assembler::{Dtype, Opcode};
use tgc_diagnostics::Span;

use crate::builtins::Inspect;
use crate::lower::arguments::Arguments;
use crate::lower::errors::mismatch;
use crate::lower::{Lowerer, Operand, Outcome};
use crate::syntax::ast::CompareOp;
use crate::types::{CompileTimeValue, Value};

impl Lowerer<'_> {
    pub(super) fn inspect(&mut self, inspect: Inspect, arguments: &Arguments<'_>) -> Outcome {
        let x = &arguments["x"];
        match inspect {
            Inspect::Type => self
                .expect_number(x, &arguments.subject())
                .map(Value::dtype),
            Inspect::IsInstance => self.is_instance(x, &arguments["types"]),
            Inspect::Item => self.only_element(x, arguments),
            Inspect::Place => self.place_in_tuple(x, arguments),
            Inspect::Items => match &x.value {
                Value::Sequence(_, items) => Ok(Value::tuple(items.iter().cloned())),
                _ => self.wrong(
                    x,
                    &arguments.subject(),
                    "a tuple, whose length is known when compiling",
                ),
            },
            Inspect::IntegerLimits | Inspect::FloatLimits => {
                let dtype = self.expect_dtype(x)?.real();
                let (fits, wanted) = match inspect {
                    Inspect::FloatLimits => (dtype.is_float(), "a float type"),
                    _ => (
                        dtype.is_integral() && dtype != Dtype::Bool,
                        "an integer type",
                    ),
                };
                if !fits {
                    let message = format!("`{}` needs {wanted}, not `{dtype}`", arguments.name);
                    return self.fail(mismatch(x.span, message));
                }
                Ok(Value::CompileTime(CompileTimeValue::Limits(dtype)))
            }
        }
    }

    /// An attribute of what `np.iinfo` or `np.finfo` gives.
    pub(in crate::lower) fn limit(
        &mut self,
        dtype: Dtype,
        name: &str,
        span: Span,
    ) -> Option<Value> {
        let bits = 8 * dtype.bytes();
        if name == "bits" {
            return Some(Value::integer(bits));
        }
        if dtype.is_integral() {
            let least = if dtype.is_unsigned() {
                0
            } else {
                -1_i128 << (bits - 1)
            };
            return match name {
                "min" => Some(Value::integer(least)),
                "max" => Some(Value::integer(least + (1 << bits) - 1)),
                _ => None,
            };
        }
        let (greatest, step, least_normal) = match dtype {
            Dtype::Float16 => (65504.0, 1.0 / 1024.0, 1.0 / 16384.0),
            Dtype::Float32 => (
                f32::MAX.into(),
                f32::EPSILON.into(),
                f32::MIN_POSITIVE.into(),
            ),
            _ => (f64::MAX, f64::EPSILON, f64::MIN_POSITIVE),
        };
        let limit = match name {
            "min" => -greatest,
            "max" => greatest,
            "eps" => step,
            "tiny" | "smallest_normal" => least_normal,
            _ => return None,
        };
        Some(self.cast(&Value::float(limit), dtype, span))
    }

    /// As in Numba, the type must be the very same: an `int32` is no `int`, which is `int64`.
    fn is_instance(&mut self, x: &Operand, types: &Operand) -> Outcome {
        let mut is_one = false;
        for class in types.value.items() {
            is_one |= match *class {
                Value::CompileTime(CompileTimeValue::Dtype(dtype)) => {
                    let is_int = dtype == Dtype::Int64 && self.fills_an_int(&x.value);
                    is_int || x.value.scalar_type() == Some(dtype)
                }
                _ => {
                    let wanted = "a type of number, such as `float` or `int32`";
                    return self.wrong(&types.with(class), "what `isinstance` asks for", wanted);
                }
            };
        }
        Ok(Value::boolean(is_one))
    }

    /// Whether it has the type that `int(x)` gives under these rules.
    fn fills_an_int(&self, x: &Value) -> bool {
        x.scalar_type() == Some(self.rules.integer())
    }

    fn only_element(&mut self, x: &Operand, arguments: &Arguments<'_>) -> Outcome {
        let span = arguments.span;
        let element = if x.value.scalar_type().is_some() {
            x.value.clone()
        } else {
            self.expect_view(x, &arguments.subject())?;
            let size = self.size(&x.value, span);
            let is_single = self.test(Opcode::Equal, &size, 1, span);
            self.require(&is_single, "`item` needs an array of one element", span);
            let place = self.flat_element(&x.value, &Value::integer(0), span);
            self.load(&place, span)
        };
        Ok(match element.scalar_type() {
            Some(dtype) if self.rules.item(dtype) != dtype => {
                self.cast(&element, self.rules.item(dtype), span)
            }
            _ => element,
        })
    }

    fn place_in_tuple(&mut self, tuple: &Operand, arguments: &Arguments<'_>) -> Outcome {
        let (wanted, span) = (&arguments["value"], arguments.span);
        let mut place = self.cast(&Value::integer(-1), Dtype::Int32, span);
        for (index, item) in tuple.value.items().iter().enumerate().rev() {
            let is_it = self.compare(CompareOp::Equal, wanted, &tuple.with(item))?;
            let is_it = self.truth(&is_it.at(span))?;
            let index = self.cast(&Value::integer(index), Dtype::Int32, span);
            place = self.select(&is_it, &index, &place, span);
        }
        let is_found = self.test(Opcode::GreaterEqual, &place, 0, span);
        self.require(
            &is_found,
            "ValueError: this value is not in the tuple",
            span,
        );
        Ok(self.cast(&place, self.rules.integer(), span))
    }
}
