//! Functions of numbers, and NumPy's ufuncs: in which type do the arguments meet, and what if they
//! are arrays?

use tgc_assembler::Dtype;
use tgc_diagnostics::Span;

use crate::builtins::{Action, Body, Forms, Maths, Takes};
use crate::lower::arguments::Arguments;
use crate::lower::convert::complex_parts;
use crate::lower::{Lowerer, Operand, Outcome, Side};
use crate::types::{Constant, Value, numpy, rules};

impl Lowerer<'_> {
    pub(super) fn numeric(
        &mut self,
        takes: Takes,
        body: Body,
        arguments: &Arguments<'_>,
    ) -> Outcome {
        let (span, subject) = (arguments.span, arguments.any_subject());
        let mut numbers = Vec::new();
        for (name, operand) in &arguments.named {
            match operand {
                None => {}
                Some(exponent) if *name == EXPONENT => {
                    self.expect_integer(exponent, "the exponent")?;
                }
                Some(operand) => {
                    self.expect_taken(takes, body, operand, &subject)?;
                    numbers.push(&operand.value);
                }
            }
        }
        let has_array = numbers.iter().any(|it| it.view_type().is_some());
        let common = match takes {
            _ if has_array => numpy::common(&numbers),
            Takes::Floats | Takes::Complex => self.rules.maths(&numbers),
            _ => self.rules.ufunc(&numbers),
        };
        let dtype = match takes {
            Takes::Floats => rules::as_float(common),
            Takes::Complex => rules::as_complex(common),
            Takes::Integers if common.is_integral() => self.rules.as_number(common),
            Takes::Integers => Dtype::Int64,
            Takes::Reals | Takes::Numbers => common,
            Takes::Only(dtype) => dtype,
        };
        let stays_plain = !matches!(takes, Takes::Only(_)) && numbers.iter().all(|it| is_plain(it));
        let mut apply = |this: &mut Self, inputs: &[Value]| {
            let converted = inputs.iter().zip(&arguments.named).map(|(input, named)| {
                match input.scalar_type() {
                    Some(_) if named.0 != EXPONENT => {
                        this.converted_to(input, dtype, stays_plain, span)
                    }
                    _ => input.clone(),
                }
            });
            let converted: Vec<Value> = converted.collect();
            Ok(this.run_body(body, dtype, &converted, span))
        };
        let inputs = arguments.values();
        if !has_array {
            return apply(self, &inputs);
        }
        self.expect_whole_arrays(arguments)?;
        let result = if body.gives_bool() {
            Dtype::Bool
        } else {
            dtype
        };
        self.map_to_new(result, &Vec::from_iter(&inputs), span, &mut apply)
    }

    fn expect_taken(
        &mut self,
        takes: Takes,
        body: Body,
        operand: &Operand,
        subject: &str,
    ) -> Outcome<()> {
        let dtype = match operand.value.view_type() {
            Some(of) if !matches!(body, Body::WordOf(_) | Body::Other(_)) => of.dtype,
            _ => self.expect_number(operand, subject)?,
        };
        let takes_integers =
            takes == Takes::Integers || matches!(takes, Takes::Only(it) if it.is_integral());
        match takes {
            _ if takes_integers && !dtype.is_integral() => {
                self.wrong(operand, subject, "an integer")
            }
            Takes::Complex | Takes::Numbers => Ok(()),
            _ if dtype.is_complex() => self.wrong(operand, subject, "a real number"),
            _ => Ok(()),
        }
    }

    fn expect_whole_arrays(&mut self, arguments: &Arguments<'_>) -> Outcome<()> {
        self.expect_host(
            arguments.span,
            &format!("`{}` on a whole array", arguments.name),
            "work on one element, with an index for each dimension, as in `a[i]`",
        )
    }

    /// Plain constants stay plain, so that `radians(30)` adapts as `0.52` does.
    fn converted_to(&mut self, number: &Value, to: Dtype, stays_plain: bool, span: Span) -> Value {
        match to {
            _ if !stays_plain => self.cast(number, to, span),
            Dtype::Complex128 => {
                let parts = complex_parts(number);
                let [real, imaginary] = parts.map(|it| self.as_python_float(&it, to.real(), span));
                Value::complex(real, imaginary)
            }
            Dtype::Float64 => self.as_python_float(number, to, span),
            _ => self.cast(number, to, span),
        }
    }

    fn run_body(&mut self, body: Body, dtype: Dtype, inputs: &[Value], span: Span) -> Value {
        let inputs = Vec::from_iter(inputs);
        let result = match body {
            Body::Compute(opcode) => self.compute_in(dtype, opcode, &inputs, span),
            Body::Row(intrinsic) | Body::WordOf(intrinsic) => {
                let element = dtype.element().unwrap_or(dtype.register());
                self.compute_intrinsic(intrinsic, element, &inputs, span)
            }
            Body::Routine(name) | Body::Test(name) | Body::Other(name) => {
                self.call_library(name, &inputs, span)
            }
        };
        let keeps_type = matches!(body, Body::Compute(_) | Body::Row(_) | Body::Routine(_))
            && !body.gives_bool();
        match result.scalar_type() {
            Some(found) if keeps_type && found != dtype => self.cast(&result, dtype, span),
            _ => result,
        }
    }

    /// `selp` and `where`, which have computed both sides before they choose.
    pub(super) fn choose_between(&mut self, arguments: &Arguments<'_>) -> Outcome {
        let (span, subject) = (arguments.span, arguments.any_subject());
        let mut inputs = Vec::new();
        for operand in arguments.all() {
            inputs.push(self.numbers_of(operand, &subject)?.value);
        }
        let sides = [&inputs[1], &inputs[2]];
        let dtype = match sides.iter().any(|it| it.view_type().is_some()) {
            true => numpy::common(&sides),
            false => self.rules.common(sides),
        };
        let mut choose = |this: &mut Self, inputs: &[Value]| {
            let condition = this.cast(&inputs[0], Dtype::Bool, span);
            let stays_plain = inputs.iter().all(is_plain);
            let [then, otherwise] = [&inputs[1], &inputs[2]]
                .map(|it| this.converted_to(it, this.rules.as_number(dtype), stays_plain, span));
            let chosen = this.select(&condition, &then, &otherwise, span);
            Ok(this.converted_to(&chosen, dtype, stays_plain, span))
        };
        if inputs.iter().all(|it| it.view_type().is_none()) {
            return choose(self, &inputs);
        }
        self.expect_whole_arrays(arguments)?;
        // As in NumPy, two Python integers make an array of `int64`.
        let are_integers = sides.iter().all(|it| is_plain(it)) && dtype == Dtype::Int32;
        let result = if are_integers { Dtype::Int64 } else { dtype };
        self.map_to_new(result, &Vec::from_iter(&inputs), span, &mut choose)
    }

    /// A number or an array of numbers. On the host a list becomes an array.
    pub(super) fn numbers_of(&mut self, operand: &Operand, subject: &str) -> Outcome<Operand> {
        let operand = self.list_to_array(operand)?;
        if operand.value.view_type().is_none() {
            self.expect_number(&operand, subject)?;
        }
        Ok(operand)
    }

    /// With `out`, it also works on arrays in a kernel, where it is a loop.
    pub(super) fn ufunc(
        &mut self,
        on_reals: Action,
        on_complex: Option<Body>,
        arguments: &Arguments<'_>,
    ) -> Outcome {
        let (span, subject) = (arguments.span, arguments.any_subject());
        let mut out = arguments.get("out");
        let mut inputs = arguments.clone();
        inputs.named.retain(|it| it.0 != "out" && it.1.is_some());
        // `np.log(x, 2)` is `log(x, 2)`.
        if on_reals == Action::Maths(Maths::Logarithm) {
            let base = out.take_if(|it| it.value.scalar_type().is_some());
            inputs
                .named
                .extend(base.map(|it| ("base", Some(it.clone()))));
        }
        for operand in inputs.named.iter_mut().filter_map(|it| it.1.as_mut()) {
            *operand = self.numbers_of(operand, &subject)?;
        }
        let values = inputs.values();
        let is_complex = |value: &Value| {
            let dtype = value.scalar_type().or(value.view_type().map(|it| it.dtype));
            dtype.is_some_and(Dtype::is_complex)
        };
        let action = match on_complex {
            Some(body) if inputs.get("base").is_none() && values.iter().any(is_complex) => {
                Action::Numeric(Takes::Complex, body)
            }
            _ => on_reals,
        };
        let Some(out) = out else {
            return self.apply_ufunc(action, inputs);
        };
        let of = self.expect_view(out, &format!("the output of `{}`", arguments.name))?;
        if self.side != Side::Device {
            let result = self.apply_ufunc(action, inputs)?.at(span);
            self.fill(&out.value, &result, span)?;
            return Ok(out.value.clone());
        }
        let too_many = |it: &&Operand| it.value.dimensions() > Some(of.dimensions.into());
        if let Some(input) = inputs.all().into_iter().find(too_many) {
            return self.wrong(input, &subject, "of no more dimensions than the output");
        }
        self.map_elements(
            &out.value,
            &Vec::from_iter(&values),
            span,
            &mut |this, elements| {
                let mut one = inputs.clone();
                for (named, element) in one.named.iter_mut().zip(elements) {
                    named.1 = named.1.as_ref().map(|it| it.with(element));
                }
                let result = this.apply_ufunc(action, one)?.at(span);
                this.expect_storable(&result, of.dtype, "the value of an element")?;
                Ok(result.value)
            },
        )?;
        Ok(out.value.clone())
    }

    fn apply_ufunc(&mut self, action: Action, mut inputs: Arguments<'_>) -> Outcome {
        let types = Vec::from_iter(inputs.values().iter().filter_map(Value::scalar_type));
        let is_maths = action.forms().is_some();
        for input in inputs.named.iter_mut().filter_map(|it| it.1.as_mut()) {
            let from = input.value.scalar_type();
            if let Some(to) = from.and_then(|it| self.rules.ufunc_input(it, &types, is_maths)) {
                input.value = self.cast(&input.value, to, input.span);
            }
        }
        self.perform(action, &inputs)
    }

    /// The other arguments follow the first, when they meet it.
    pub(super) fn widen_for(&mut self, forms: Forms, arguments: &mut Arguments<'_>) {
        if let [(_, Some(first)), ..] = &mut arguments.named[..]
            && let Some(dtype) = first.value.scalar_type()
            && self.rules.widens_to_float32(dtype, forms)
        {
            first.value = self.cast(&first.value, Dtype::Float32, first.span);
        }
    }
}

/// The one parameter that stays an integer beside floats.
const EXPONENT: &str = "exponent";

/// Whether it is a constant that no cast has given a type.
pub(super) fn is_plain(number: &Value) -> bool {
    number.is_plain_float()
        || matches!(number, Value::Constant(it) if !matches!(it, Constant::Typed(..)))
}
