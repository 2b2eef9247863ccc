//! Maths functions and casts.

use tgc_assembler::{Dtype, HostFunction, Intrinsic, Opcode};

use tgc_diagnostics::Span;

use super::numeric::is_plain;
use crate::builtins::Maths;
use crate::lower::arguments::Arguments;
use crate::lower::errors::mismatch;
use crate::lower::operator::Arithmetic;
use crate::lower::{Lowerer, Operand, Outcome, Side};
use crate::syntax::ast::UnaryOp;
use crate::types::{Value, numpy, rules};

impl Lowerer<'_> {
    pub(in crate::lower) fn maths(&mut self, maths: Maths, arguments: &Arguments<'_>) -> Outcome {
        let (operands, span) = (arguments.all(), arguments.span);
        let x = operands[0];
        let infinity = Value::float(f64::INFINITY).at(span);
        match maths {
            Maths::Promoted(opcode) => self.promoted(opcode, arguments),
            Maths::FloatPower => match [0, 1].map(|at| operands[at].value.scalar_type()) {
                [Some(base), Some(exponent)] if self.rules.has_integer_pow(base, exponent) => {
                    self.maths(Maths::Plain(Opcode::Power), arguments)
                }
                _ => self.maths(Maths::OnFloats(Opcode::Power), arguments),
            },
            Maths::ToWhole => {
                let dtype = self.expect_scalar(x, &arguments.subject())?;
                let whole = match self.rules.as_whole(dtype) {
                    result if result.is_float() => self.towards_zero(arguments)?,
                    _ => x.value.clone(),
                };
                Ok(self.truncate(&whole, self.rules.as_whole(dtype), span))
            }
            Maths::Plain(opcode) => {
                self.arithmetic(Arithmetic::new(opcode, arguments.name, span), &operands)
            }
            Maths::OnFloats(Opcode::Round) => {
                self.round_to_decimals(arguments, arguments.get("decimals"))
            }
            Maths::OnFloats(opcode) => self
                .on_floats(opcode, arguments, &operands)
                .map(|it| it.value),
            Maths::ToInteger(_) if let Some(digits) = arguments.get("ndigits") => {
                let dtype = self.expect_scalar(x, &arguments.subject())?;
                let element = self.rules.as_number(dtype).register();
                self.expect_integer(digits, "the number of decimals")?;
                let inputs = [&x.value, &digits.value];
                if let Some(rounded_in) = self.rules.rounds_by_scaling(dtype) {
                    let inputs = [&x.value, &digits.value, &Value::dtype(rounded_in)];
                    return Ok(self.call_library("round_by_scaling", &inputs, span));
                }
                Ok(self.compute_intrinsic(Intrinsic::RoundDecimals, element, &inputs, span))
            }
            Maths::Truncate => self.towards_zero(arguments),
            Maths::ToInteger(opcode) => {
                let dtype = self.expect_scalar(x, &arguments.subject())?;
                let is_float = dtype.is_float();
                let whole = if is_float {
                    self.on_floats(opcode, arguments, &[x])?
                } else {
                    x.clone()
                };
                let result = match opcode {
                    Opcode::Round => self.rules.as_rounded(dtype),
                    _ => self.rules.as_whole(dtype),
                };
                Ok(self.truncate(&whole.value, result, span))
            }
            Maths::Extreme(opcode) => self.extreme(opcode, arguments),
            Maths::Logarithm => {
                let logarithm = self.on_floats(Opcode::Logarithm, arguments, &[x])?;
                let Some(base) = arguments.get("base") else {
                    return Ok(logarithm.value);
                };
                let of_base = self.on_floats(Opcode::Logarithm, arguments, &[base])?;
                self.on_floats(Opcode::Divide, arguments, &[&logarithm, &of_base])
                    .map(|it| it.value)
            }
            Maths::IsNan => self
                .on_floats(Opcode::NotEqual, arguments, &[x, x])
                .map(|it| it.value),
            Maths::IsInfinite | Maths::IsFinite => {
                let size = self.on_floats(Opcode::Absolute, arguments, &[x])?;
                let test = if maths == Maths::IsFinite {
                    Opcode::Less
                } else {
                    Opcode::Equal
                };
                self.on_floats(test, arguments, &[&size, &infinity])
                    .map(|it| it.value)
            }
        }
    }

    fn promoted(&mut self, opcode: Opcode, arguments: &Arguments<'_>) -> Outcome {
        let (operands, span) = (arguments.all(), arguments.span);
        let operation = Arithmetic::new(opcode, arguments.name, span);
        let values: Vec<&Value> = operands.iter().map(|it| &it.value).collect();
        let common = self.rules.ufunc(&values);
        let opcode = match (opcode, values.iter().all(|it| it.scalar_type().is_some())) {
            (Opcode::Not, false) => return self.unary(UnaryOp::Invert, operands[0], span),
            (_, false) => return self.arithmetic(operation, &operands),
            (Opcode::Not, _) if common == Dtype::Bool => {
                return self.unary(UnaryOp::Not, operands[0], span);
            }
            _ if common == Dtype::Bool => numpy::on_bools(opcode),
            _ => opcode,
        };
        let Some(working) = self.rules.working_in(opcode, common) else {
            return self.has_no_form(operation, &operands);
        };
        let result = self.compute_in(working, opcode, &values, span);
        // The machine's `MIN` and `MAX` pass on a `nan` only from the left.
        Ok(match values[..] {
            [_, right] if right.scalar_type().is_some_and(Dtype::is_float) => {
                let is_nan = self.compute(Opcode::NotEqual, &[right, right], span);
                let nan = self.cast(right, working, span);
                self.select(&is_nan, &nan, &result, span)
            }
            _ => result,
        })
    }

    fn on_floats(
        &mut self,
        opcode: Opcode,
        arguments: &Arguments<'_>,
        operands: &[&Operand],
    ) -> Outcome<Operand> {
        let operation = Arithmetic {
            on_floats: true,
            ..Arithmetic::new(opcode, arguments.name, arguments.span)
        };
        self.arithmetic(operation, operands)
            .map(|value| value.at(arguments.span))
    }

    /// `np.trunc`: whichever of the floor and the ceiling is nearer to zero. Integers stay as they are.
    fn towards_zero(&mut self, arguments: &Arguments<'_>) -> Outcome {
        let (x, span) = (&arguments["x"], arguments.span);
        match (&x.value, x.value.scalar_type()) {
            (array, _) if array.view_type().is_some_and(|it| it.dtype.is_integral()) => {
                self.expect_host(
                    span,
                    "`np.trunc` of a whole array",
                    "loop over the elements",
                )?;
                return Ok(self.copy(array, None, None, span));
            }
            (_, Some(element)) if element.is_integral() => return Ok(x.value.clone()),
            _ => {}
        }
        let floor = self.on_floats(Opcode::Floor, arguments, &[x])?;
        let ceiling = self.on_floats(Opcode::Ceiling, arguments, &[x])?;
        let zero = Value::float(0.0).at(span);
        let if_negative = self.on_floats(Opcode::Minimum, arguments, &[&ceiling, &zero])?;
        Ok(self
            .on_floats(Opcode::Maximum, arguments, &[&floor, &if_negative])?
            .value)
    }

    /// As NumPy does it: scale, round, and scale back.
    fn round_to_decimals(
        &mut self,
        arguments: &Arguments<'_>,
        decimals: Option<&Operand>,
    ) -> Outcome {
        let x = &arguments["x"];
        let Some(decimals) = decimals else {
            return self
                .on_floats(Opcode::Round, arguments, &[x])
                .map(|it| it.value);
        };
        self.expect_integer(decimals, "the number of decimals")?;
        let scale = self.on_floats(
            Opcode::Power,
            arguments,
            &[&Value::float(10.0).at(x.span), decimals],
        )?;
        let scaled = self.on_floats(Opcode::Multiply, arguments, &[x, &scale])?;
        let rounded = self.on_floats(Opcode::Round, arguments, &[&scaled])?;
        self.on_floats(Opcode::Divide, arguments, &[&rounded, &scale])
            .map(|it| it.value)
    }

    fn extreme(&mut self, opcode: Opcode, arguments: &Arguments<'_>) -> Outcome {
        let (x, span) = (&arguments["x"], arguments.span);
        let function = match opcode {
            Opcode::Minimum => HostFunction::Minimum,
            _ => HostFunction::Maximum,
        };
        let operands: Vec<Operand> = match (&x.value, &arguments.rest[..]) {
            (_, []) if let Some(axis) = arguments.get("axis") => {
                return self.reduce_along(function, x, axis, arguments);
            }
            (Value::Array(_) | Value::View(_), []) => {
                return self.apply_to_array(function, x, arguments.name, span);
            }
            (Value::Array(_) | Value::View(_), [axis]) if arguments.is_dotted => {
                return self.reduce_along(function, x, axis, arguments);
            }
            (_, [_, ..]) if let Some(axis) = arguments.get("axis") => {
                return self.fail(mismatch(axis.span, "only one array can have an axis"));
            }
            (Value::Sequence(_, items), []) if !items.is_empty() => {
                items.iter().map(|it| x.with(it)).collect()
            }
            (_, []) => {
                return self.fail(mismatch(
                    span,
                    format!("`{}` needs two numbers or more", arguments.name),
                ));
            }
            (_, others) => [x].into_iter().chain(others).cloned().collect(),
        };
        self.reduce_scalars(opcode, &operands, arguments)
    }

    /// Combines one or more numbers, from the left.
    pub(in crate::lower) fn reduce_scalars(
        &mut self,
        opcode: Opcode,
        operands: &[Operand],
        arguments: &Arguments<'_>,
    ) -> Outcome {
        for operand in operands {
            self.expect_scalar(operand, &format!("an argument of `{}`", arguments.name))?;
        }
        let all: Vec<&Value> = operands.iter().map(|it| &it.value).collect();
        let dtype = self.rules.operands(opcode, &all).unwrap_or(Dtype::Bool);
        let opcode = if dtype == Dtype::Bool {
            numpy::on_bools(opcode)
        } else {
            opcode
        };
        let values = operands.iter().map(|it| it.value.clone());
        let result = values.reduce(|a, b| self.operate(dtype, opcode, &[&a, &b], arguments.span));
        Ok(result.unwrap_or(Value::integer(0)))
    }

    /// `float32(x)` and its like.
    pub(in crate::lower) fn explicit_cast(
        &mut self,
        arguments: &Arguments<'_>,
        element: Dtype,
    ) -> Outcome {
        let x = &arguments["x"];
        if element != Dtype::Bool
            && matches!(
                x.value,
                Value::Array(_) | Value::View(_) | Value::Sequence(..)
            )
            && self.side != Side::Device
        {
            return self.array_from(x, Some(element), arguments.span);
        }
        if element == Dtype::Bool && matches!(x.value, Value::Sequence(..)) {
            return Ok(Value::boolean(!x.value.items().is_empty()));
        }
        let accepted = if element == Dtype::Bool {
            Dtype::Complex128
        } else {
            element
        };
        self.expect_storable(x, accepted, &arguments.subject())?;
        self.written_types.insert(arguments.span, element);
        Ok(self.cast(&x.value, element, arguments.span))
    }

    pub(in crate::lower) fn python_float(&mut self, arguments: &Arguments<'_>) -> Outcome {
        let x = &arguments["x"];
        if let Some(number) = x
            .value
            .as_string()
            .and_then(|text| text.trim().parse().ok())
        {
            return Ok(Value::float(number));
        }
        let dtype = self.expect_scalar(x, &arguments.subject())?;
        Ok(self.as_python_float(&x.value, self.rules.as_python_float(dtype), arguments.span))
    }

    /// A constant becomes a plain one, unless it is to keep a narrower type.
    pub(super) fn as_python_float(&mut self, x: &Value, dtype: Dtype, span: Span) -> Value {
        match x {
            Value::Constant(constant) if dtype == Dtype::Float64 => {
                Value::float(constant.cast(dtype).as_f64())
            }
            _ => self.cast(x, dtype, span),
        }
    }

    pub(in crate::lower) fn python_complex(&mut self, arguments: &Arguments<'_>) -> Outcome {
        let (real, span) = (&arguments["real"], arguments.span);
        let Some(imaginary) = arguments.get("imag") else {
            let dtype = self.expect_number(real, &arguments.subject())?;
            return Ok(self.cast(&real.value, rules::as_complex(dtype), span));
        };
        for part in [real, imaginary] {
            self.expect_scalar(part, "each part of a complex number")?;
        }
        let parts = [&real.value, &imaginary.value];
        let dtype = self.rules.complex_part(parts);
        let is_plain = parts.into_iter().all(is_plain);
        let [real, imaginary] = parts.map(|it| {
            if is_plain {
                self.as_python_float(it, dtype, span)
            } else {
                self.cast(it, dtype, span)
            }
        });
        Ok(Value::complex(real, imaginary))
    }

    /// `x.view(dtype)`, of a number or of an array.
    pub(in crate::lower) fn view_as(&mut self, arguments: &Arguments<'_>) -> Outcome {
        let (x, span) = (&arguments["x"], arguments.span);
        let to = self.expect_dtype(&arguments["dtype"])?;
        if x.value.view_type().is_some() {
            return self.reinterpreted(&x.value, to, span);
        }
        let read = self.expect_scalar(x, &arguments.subject())?;
        let written = self
            .written_types
            .get(&x.span)
            .copied()
            .filter(|it| it.bytes() == to.bytes());
        let from = written.unwrap_or(read);
        if from.bytes() != to.bytes() || to.is_complex() {
            let error = mismatch(span, format!("cannot view `{from}` as `{to}`"));
            return self.fail(error.help(
                "`view` works between real types of one size, such as `int32` and `float32`",
            ));
        }
        Ok(self.reinterpret(&x.value, from, to, span))
    }

    pub(in crate::lower) fn python_int(&mut self, arguments: &Arguments<'_>) -> Outcome {
        let dtype = self.expect_scalar(&arguments["x"], &arguments.subject())?;
        Ok(self.truncate(
            &arguments["x"].value,
            self.rules.as_integer(dtype),
            arguments.span,
        ))
    }

    /// A cast, but a plain constant gives an exact integer.
    fn truncate(&mut self, x: &Value, to: Dtype, span: Span) -> Value {
        match x {
            Value::Constant(constant)
                if to.is_integral()
                    && let Some(exact) = constant.truncated() =>
            {
                Value::Constant(exact)
            }
            _ if x.scalar_type() == Some(to) => x.clone(),
            _ => self.cast(x, to, span),
        }
    }
}
