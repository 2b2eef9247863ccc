//! Maths functions and casts.

use tgc_assembler::{Element, HostFunction, Intrinsic, Opcode};

use crate::builtins::Maths;
use crate::lower::arguments::{Arguments, no_axis};
use crate::lower::errors::mismatch;
use crate::lower::operator::Arithmetic;
use crate::lower::{Lowerer, Operand, Outcome, Side};
use crate::types::{Constant, Value, numpy, rules};

impl Lowerer<'_> {
    pub(in crate::lower) fn maths(&mut self, maths: Maths, arguments: &Arguments<'_>) -> Outcome {
        let (operands, span) = (arguments.all(), arguments.span);
        let x = operands[0];
        let infinity = Value::float(f64::INFINITY).at(span);
        match maths {
            Maths::Plain(opcode @ (Opcode::Minimum | Opcode::Maximum))
                if rules::common(operands.iter().map(|it| &it.value)) == Element::Bool
                    && operands.iter().all(|it| it.value.scalar_type().is_some()) =>
            {
                let logic = numpy::on_bools(opcode);
                self.arithmetic(Arithmetic::new(logic, arguments.name, span), &operands)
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
                let element = rules::as_number(self.expect_scalar(x, &arguments.subject())?);
                self.expect_integer(digits, "the number of decimals")?;
                let inputs = [&x.value, &digits.value];
                Ok(self.compute_intrinsic(Intrinsic::RoundDecimals, element, &inputs, span))
            }
            Maths::Truncate => self.towards_zero(arguments),
            Maths::ToInteger(opcode) => {
                let is_float = self.expect_scalar(x, &arguments.subject())?.is_float();
                let whole = if is_float {
                    self.on_floats(opcode, arguments, &[x])?
                } else {
                    x.clone()
                };
                Ok(self.truncate(&whole.value.at(span)))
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
            (&Value::Array(array), _) if !array.of.element.is_float() => {
                self.expect_host(
                    span,
                    "`np.trunc` of a whole array",
                    "loop over the elements",
                )?;
                return Ok(self.copy(array, None, span));
            }
            (_, Some(element)) if !element.is_float() => return Ok(x.value.clone()),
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
        let operands: Vec<Operand> = match (&x.value, &arguments.rest[..]) {
            (Value::Array(_), []) => {
                let function = if opcode == Opcode::Minimum {
                    HostFunction::Minimum
                } else {
                    HostFunction::Maximum
                };
                return self.apply_to_array(function, x, arguments.name, span);
            }
            (Value::Array(array), [axis])
                if array.of.dimensions > 1
                    && self.known_integer(&axis.value).is_some()
                    && arguments.is_dotted =>
            {
                return self.fail(no_axis(arguments.name, axis.span));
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
            _ => arguments.all().into_iter().cloned().collect(),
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
        let element = rules::as_number(rules::common(operands.iter().map(|it| &it.value)));
        let values = operands.iter().map(|it| it.value.clone());
        let result =
            values.reduce(|a, b| self.compute_in(element, opcode, &[&a, &b], arguments.span));
        Ok(result.unwrap_or(Value::integer(0)))
    }

    /// `float32(x)` and its like.
    pub(in crate::lower) fn explicit_cast(
        &mut self,
        arguments: &Arguments<'_>,
        element: Element,
    ) -> Outcome {
        let x = &arguments["x"];
        if element != Element::Bool
            && matches!(x.value, Value::Array(_) | Value::Sequence(..))
            && self.side != Side::Device
        {
            return self.array_from(x, Some(element), arguments.span);
        }
        self.expect_scalar(x, &arguments.subject())?;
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
        self.expect_scalar(x, &arguments.subject())?;
        Ok(match &x.value {
            Value::Constant(constant) => Value::float(constant.cast(Element::Float64).as_f64()),
            value => self.cast(value, Element::Float64, arguments.span),
        })
    }

    pub(in crate::lower) fn python_int(&mut self, arguments: &Arguments<'_>) -> Outcome {
        self.expect_scalar(&arguments["x"], &arguments.subject())?;
        Ok(self.truncate(&arguments["x"].value.clone().at(arguments.span)))
    }

    /// An integer stays as it is, a float constant gives an exact one, and the rest are cast.
    fn truncate(&mut self, x: &Operand) -> Value {
        match &x.value {
            Value::Constant(constant) if let Some(exact) = Constant::truncated(constant) => {
                Value::Constant(exact)
            }
            value => match value.scalar_type() {
                Some(found) if rules::as_integer(found) != found => {
                    self.cast(value, rules::as_integer(found), x.span)
                }
                _ => value.clone(),
            },
        }
    }
}
