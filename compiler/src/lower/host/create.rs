//! The host's ways to make an array. Without a `dtype`, they choose as NumPy does.

use tgc_assembler::{Element, HostFunction, Type, limits};
use tgc_diagnostics::Span;

use crate::builtins::Create;
use crate::lower::arguments::Arguments;
use crate::lower::errors::{mismatch, unsupported};
use crate::lower::{Lowerer, Operand, Outcome};
use crate::types::{Array, Value, numpy, rules};

impl Lowerer<'_> {
    pub(in crate::lower) fn create(
        &mut self,
        create: Create,
        arguments: &Arguments<'_>,
    ) -> Outcome {
        let span = arguments.span;
        let dtype = arguments
            .get("dtype")
            .map(|it| self.expect_dtype(it))
            .transpose()?;
        match create {
            Create::Filled(HostFunction::Full) => self.filled(
                HostFunction::Full,
                Some(&arguments["fill_value"]),
                dtype,
                arguments,
            ),
            Create::Filled(function) => self.filled(function, None, dtype, arguments),
            Create::Ones => self.filled(
                HostFunction::Full,
                Some(&Value::float(1.0).at(span)),
                dtype,
                arguments,
            ),
            Create::Arange => self.arange(dtype, arguments),
            Create::Linspace => {
                let count = arguments
                    .get("num")
                    .cloned()
                    .unwrap_or(Value::integer(50).at(span));
                self.expect_integer(&count, "the number of elements")?;
                let inputs = self.numbers(
                    &[&arguments["start"], &arguments["stop"], &count],
                    arguments,
                )?;
                Ok(self.host(
                    HostFunction::Linspace,
                    &inputs,
                    numpy::array(dtype.unwrap_or(Element::Float64), 1),
                    span,
                ))
            }
            Create::Array => self.array_from(arguments.all()[0], dtype, span),
            Create::Copy | Create::CopyToHost | Create::Flatten => {
                let mut array = self.expect_array(&arguments["a"], &arguments.subject())?;
                if let Some(target) = arguments.get("ary") {
                    let into = self.expect_array(target, &arguments.subject())?;
                    return self
                        .fill(into, &arguments["a"], span)
                        .map(|()| target.value.clone());
                }
                if create == Create::Flatten {
                    array = self.flat_view(array, span);
                }
                Ok(self.copy(array, dtype, span))
            }
            Create::Seed => {
                self.expect_integer(&arguments["seed"], "a seed")?;
                self.host_effect(HostFunction::Seed, &[arguments["seed"].value.clone()], span);
                Ok(Value::NONE)
            }
            Create::Rand => {
                let sizes = Value::tuple(arguments.rest.iter().map(|it| it.value.clone())).at(span);
                self.random(
                    HostFunction::Random,
                    Vec::new(),
                    Some(&sizes),
                    Element::Float64,
                    span,
                )
            }
            Create::Random => self.random(
                HostFunction::Random,
                Vec::new(),
                arguments.get("size"),
                Element::Float64,
                span,
            ),
            Create::RandomInteger => self.random_integers(dtype, arguments),
        }
    }

    fn numbers(&mut self, operands: &[&Operand], arguments: &Arguments<'_>) -> Outcome<Vec<Value>> {
        let subject = format!("an argument of `{}`", arguments.name);
        operands
            .iter()
            .map(|it| self.expect_scalar(it, &subject).map(|_| it.value.clone()))
            .collect()
    }

    /// `zeros`, `full_like` and the others of their family.
    fn filled(
        &mut self,
        function: HostFunction,
        value: Option<&Operand>,
        dtype: Option<Element>,
        arguments: &Arguments<'_>,
    ) -> Outcome {
        let mut inputs = self.numbers(value.as_slice(), arguments)?;
        let first = arguments.all()[0];
        let (sizes, usual) = if arguments.name.ends_with("_like") {
            let model = self.expect_array(first, &arguments.subject())?;
            (self.shape(model, first.span), model.of.element)
        } else {
            (
                self.sizes(first, "an array's size")?,
                numpy::default_element(&inputs),
            )
        };
        let result = numpy::array(dtype.unwrap_or(usual), sizes.len());
        inputs.extend(sizes);
        Ok(self.host(function, &inputs, result, arguments.span))
    }

    fn arange(&mut self, dtype: Option<Element>, arguments: &Arguments<'_>) -> Outcome {
        let span = arguments.span;
        let (zero, one) = (Value::integer(0).at(span), Value::integer(1).at(span));
        let (start, stop) = match (arguments.get("start"), arguments.get("stop")) {
            (start, Some(stop)) => (start.unwrap_or(&zero), stop),
            (Some(stop), None) => (&zero, stop),
            (None, None) => {
                return self.fail(
                    mismatch(span, "`arange` needs a number to stop at").help("write `arange(n)`"),
                );
            }
        };
        let inputs = self.numbers(
            &[start, stop, arguments.get("step").unwrap_or(&one)],
            arguments,
        )?;
        let usual = numpy::range_element(&inputs);
        Ok(self.host(
            HostFunction::Arange,
            &inputs,
            numpy::array(dtype.unwrap_or(usual), 1),
            span,
        ))
    }

    pub(in crate::lower) fn copy(
        &mut self,
        array: Array,
        dtype: Option<Element>,
        span: Span,
    ) -> Value {
        let result = numpy::array(
            dtype.unwrap_or(array.of.element),
            array.of.dimensions.into(),
        );
        self.host(HostFunction::Copy, &[Value::Array(array)], result, span)
    }

    /// A new array with the contents of another, or of nested lists.
    pub(in crate::lower) fn array_from(
        &mut self,
        source: &Operand,
        dtype: Option<Element>,
        span: Span,
    ) -> Outcome {
        match source.value {
            Value::Array(array) => return Ok(self.copy(array, dtype, span)),
            Value::Sequence(..) => {}
            _ => return self.wrong(source, "what an array is made from", "a list or an array"),
        }
        // Peel one level of brackets at a time.
        let (mut inputs, mut level) = (Vec::new(), vec![source.value.clone()]);
        while let Some(Value::Sequence(_, first)) = level.first() {
            let length = first.len();
            if !level
                .iter()
                .all(|row| matches!(row, Value::Sequence(_, items) if items.len() == length))
            {
                return self.fail(mismatch(
                    source.span,
                    "the rows of an array must all have the same length",
                ));
            }
            inputs.push(Value::integer(length));
            level = level.iter().flat_map(Value::items).cloned().collect();
        }
        if inputs.len() > limits::ARRAY_DIMENSIONS {
            return self.fail(unsupported(
                source.span,
                "an array has at most three dimensions",
            ));
        }
        for item in &level {
            self.expect_scalar(&source.with(item), "each element of an array")?;
        }
        let element = dtype.unwrap_or_else(|| numpy::default_element(&level));
        let result = numpy::array(element, inputs.len());
        inputs.extend(
            level
                .iter()
                .map(|item| Value::Scalar(self.convert(item, element, span), rules::read(element))),
        );
        Ok(self.host(HostFunction::Array, &inputs, result, span))
    }

    fn random_integers(&mut self, dtype: Option<Element>, arguments: &Arguments<'_>) -> Outcome {
        let zero = Value::integer(0).at(arguments.span);
        let bounds = arguments
            .get("high")
            .map_or([&zero, &arguments["low"]], |high| [&arguments["low"], high]);
        for bound in bounds {
            self.expect_integer(bound, "a bound of `random.randint`")?;
        }
        if let Some(float) = arguments
            .get("dtype")
            .filter(|_| dtype.is_some_and(Element::is_float))
        {
            let error = mismatch(float.span, "`random.randint` gives integers");
            return self.fail(error.help("convert the result, with `.astype(…)`"));
        }
        let bounds = bounds.map(|it| it.value.clone()).into();
        self.random(
            HostFunction::RandomInteger,
            bounds,
            arguments.get("size"),
            dtype.unwrap_or(Element::Int64),
            arguments.span,
        )
    }

    /// With no sizes, the result is a scalar.
    fn random(
        &mut self,
        function: HostFunction,
        mut inputs: Vec<Value>,
        size: Option<&Operand>,
        element: Element,
        span: Span,
    ) -> Outcome {
        let Some(size) = size.filter(|it| !it.value.items().is_empty()) else {
            return Ok(self.host(function, &inputs, Type::Scalar(rules::read(element)), span));
        };
        let sizes = self.sizes(size, "an array's size")?;
        let result = numpy::array(element, sizes.len());
        inputs.extend(sizes);
        Ok(self.host(function, &inputs, result, span))
    }
}
