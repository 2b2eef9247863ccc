//! The host's ways to make an array. Without a `dtype`, they choose as NumPy does.

use tgc_assembler::{Dtype, HostFunction, Layout, Opcode, Type};
use tgc_diagnostics::Span;

use crate::builtins::Create;
use crate::lower::arguments::Arguments;
use crate::lower::convert::complex_parts;
use crate::lower::errors::mismatch;
use crate::lower::{Lowerer, Operand, Outcome};
use crate::types::{Brackets, CompileTimeValue, Rules, Value, is_element, numpy};

impl Lowerer<'_> {
    pub(in crate::lower) fn create(
        &mut self,
        create: Create,
        arguments: &Arguments<'_>,
    ) -> Outcome {
        let span = arguments.span;
        let one = Value::float(1.0).at(span);
        match create {
            Create::Filled(HostFunction::Full) => {
                return self.filled(
                    HostFunction::Full,
                    Some(&arguments["fill_value"]),
                    arguments,
                );
            }
            Create::Concatenate => return self.concatenate(arguments),
            Create::Filled(function) => return self.filled(function, None, arguments),
            Create::Ones => return self.filled(HostFunction::Full, Some(&one), arguments),
            Create::Array
                if let Some(dtype) = arguments.get("dtype")
                    && self.fields(dtype)?.is_some() =>
            {
                return self.records_from(arguments.all()[0], dtype, span);
            }
            _ => {}
        }
        let dtype = arguments
            .get("dtype")
            .map(|it| self.expect_dtype(it))
            .transpose()?;
        let made = match create {
            Create::Arange => self.arange(dtype, arguments)?,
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
                let element = dtype
                    .and_then(Dtype::element)
                    .unwrap_or(Dtype::Float64.storage());
                self.host(
                    HostFunction::Linspace,
                    &inputs,
                    numpy::array(element, 1),
                    span,
                )
            }
            Create::Array | Create::InOrder(_) | Create::AsArray => {
                let (source, layout) = (arguments.all()[0], self.order(create, arguments)?);
                if source.value.dimensions().is_some() {
                    let is_ready = create != Create::Array
                        && source.value.view_type().is_some_and(|it| {
                            layout.is_none_or(|layout| layout == it.layout)
                                && dtype.is_none_or(|dtype| dtype == it.dtype)
                        });
                    return Ok(if is_ready {
                        source.value.clone()
                    } else {
                        self.copy_any(&source.value, dtype, layout, span)
                    });
                }
                let array = self.array_from(source, dtype, span)?;
                if layout == Some(Layout::Fortran) {
                    self.copy(&array, None, layout, span)
                } else {
                    array
                }
            }
            Create::Copy | Create::CopyToHost | Create::Flatten => {
                let source = &arguments["a"];
                self.expect_dimensions(source, &arguments.subject())?;
                if let Some(target) = arguments.get("ary") {
                    self.expect_dimensions(target, &arguments.subject())?;
                    return self
                        .fill(&target.value, source, span)
                        .map(|()| target.value.clone());
                }
                let layout = self.order(create, arguments)?;
                if dtype.is_some() {
                    self.expect_view(source, &arguments.subject())?;
                }
                let copy = self.copy_any(&source.value, dtype, layout, span);
                if create != Create::Flatten {
                    return Ok(copy);
                }
                self.expect_view(source, &arguments.subject())?;
                self.flattened(&copy, span)
            }
            Create::Seed => {
                self.expect_integer(&arguments["seed"], "a seed")?;
                self.host_effect(HostFunction::Seed, &[arguments["seed"].value.clone()], span);
                return Ok(Value::NONE);
            }
            Create::Rand | Create::Randn | Create::Random | Create::Normal => {
                let sizes = Value::tuple(arguments.rest.iter().map(|it| it.value.clone())).at(span);
                let inputs = match create {
                    Create::Randn | Create::Normal => self.mean_and_deviation(arguments)?,
                    _ => Vec::new(),
                };
                let size = arguments.get("size").or(Some(&sizes));
                self.random(HostFunction::Random, inputs, size, Dtype::Float64, span)?
            }
            Create::RandomInteger => self.random_integers(dtype, arguments)?,
            Create::Filled(_) | Create::Ones | Create::Concatenate => {
                unreachable!("these have returned above")
            }
        };
        // A dtype that the machine lacks was made as one that it has.
        Ok(match (dtype, made.view_type()) {
            (Some(dtype), Some(of)) if of.dtype != dtype => {
                self.copy(&made, Some(dtype), None, span)
            }
            _ => made,
        })
    }

    /// The layout that a call asks for. `None` keeps a Fortran array's.
    fn order(&mut self, create: Create, arguments: &Arguments<'_>) -> Outcome<Option<Layout>> {
        let Some(order) = arguments.get("order") else {
            return Ok(match create {
                Create::InOrder(layout) => Some(layout),
                Create::Flatten => Some(Layout::C),
                Create::Copy if arguments.get("dtype").is_none() => Some(Layout::C),
                _ => None,
            });
        };
        match order.value.as_string().as_deref() {
            Some("C") => Ok(Some(Layout::C)),
            Some("F") => Ok(Some(Layout::Fortran)),
            Some("K" | "A") => Ok(None),
            _ => self.fail(mismatch(
                order.span,
                "an order is `\"C\"`, for row by row, or `\"F\"`, for column by column",
            )),
        }
    }

    /// Real numbers, as the machine's own.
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
        arguments: &Arguments<'_>,
    ) -> Outcome {
        let (first, span) = (arguments.all()[0], arguments.span);
        if let Some(value) = value {
            self.expect_number(value, &format!("an argument of `{}`", arguments.name))?;
        }
        let mut layout = self.order(Create::Filled(function), arguments)?;
        let (sizes, usual) = if arguments.name.ends_with("_like") {
            self.expect_dimensions(first, &arguments.subject())?;
            let usual = match &first.value {
                Value::Records(records, _) => {
                    Value::CompileTime(CompileTimeValue::Fields(records.fields.clone()))
                }
                model => model
                    .view_type()
                    .map_or(Value::Poison, |it| Value::dtype(it.dtype)),
            };
            layout = layout.or(first.value.view_type().map(|it| it.layout));
            (self.shape(&first.value, first.span), usual)
        } else {
            let usual = numpy::default_element(value.map(|it| it.value.clone()).as_slice());
            (self.array_sizes(first)?, Value::dtype(usual))
        };
        let dtype = arguments.get("dtype").cloned().unwrap_or(usual.at(span));
        self.new_array(&dtype, &sizes, &mut |this, dtype, sizes| {
            let is_fortran = layout == Some(Layout::Fortran);
            let mut sizes = sizes.to_vec();
            if is_fortran {
                sizes.reverse();
            }
            let array = match value {
                Some(value)
                    if is_element(dtype) && value.value.scalar_type().is_some_and(is_element) =>
                {
                    this.shaped(dtype, &sizes, span, |this, sizes, result| {
                        this.host(
                            function,
                            &[std::slice::from_ref(&value.value), sizes].concat(),
                            result,
                            span,
                        )
                    })
                }
                Some(value) => {
                    let array = this.allocate(HostFunction::Empty, dtype, &sizes, span);
                    this.fill(&array, value, span)?;
                    array
                }
                None => this.allocate(function, dtype, &sizes, span),
            };
            Ok(if is_fortran {
                this.transposed(&array, span)
            } else {
                array
            })
        })
    }

    fn arange(&mut self, dtype: Option<Dtype>, arguments: &Arguments<'_>) -> Outcome {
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
        let element = dtype
            .and_then(Dtype::element)
            .unwrap_or(numpy::range_element(&inputs).storage());
        Ok(self.host(
            HostFunction::Arange,
            &inputs,
            numpy::array(element, 1),
            span,
        ))
    }

    /// Peels one level of brackets at a time, while `is_row` holds. Gives the sizes, and the items.
    fn rows(
        &mut self,
        source: &Operand,
        is_row: impl Fn(Brackets) -> bool,
    ) -> Outcome<(Vec<Value>, Vec<Value>)> {
        if !matches!(source.value, Value::Sequence(brackets, _) if is_row(brackets)) {
            return self.wrong(source, "what an array is made from", "a list or an array");
        }
        let (mut sizes, mut level) = (Vec::new(), vec![source.value.clone()]);
        while let Some(Value::Sequence(brackets, first)) = level.first()
            && is_row(*brackets)
        {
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
            sizes.push(Value::integer(length));
            level = level.iter().flat_map(Value::items).cloned().collect();
        }
        self.check_dimensions(sizes.len(), source.span)?;
        Ok((sizes, level))
    }

    /// A new array with the contents of another, or of nested lists.
    pub(in crate::lower) fn array_from(
        &mut self,
        source: &Operand,
        dtype: Option<Dtype>,
        span: Span,
    ) -> Outcome {
        if source.value.view_type().is_some() {
            return Ok(self.copy(&source.value, dtype, None, span));
        }
        let (sizes, items) = self.rows(source, |_| true)?;
        let dtype = dtype.unwrap_or_else(|| numpy::default_element(&items));
        let mut stored = Vec::new();
        for item in &items {
            self.expect_storable(&source.with(item), dtype, "each element of an array")?;
            for part in complex_parts(item).iter().take(dtype.parts() as usize) {
                let id = self.stored_as(part, dtype.real(), span);
                stored.push(Value::of_type(id, Type::Scalar(dtype.storage().read_as())));
            }
        }
        Ok(self.shaped(dtype, &sizes, span, |this, sizes, result| {
            this.host(
                HostFunction::Array,
                &[sizes, &stored].concat(),
                result,
                span,
            )
        }))
    }

    /// `array([(1, 2.5), (3, 4.5)], dtype)`, where each tuple is a record.
    fn records_from(&mut self, source: &Operand, dtype: &Operand, span: Span) -> Outcome {
        let (sizes, items) = self.rows(source, |brackets| brackets == Brackets::List)?;
        let records = self.new_array(dtype, &sizes, &mut |this, dtype, sizes| {
            Ok(this.allocate(HostFunction::Empty, dtype, sizes, span))
        })?;
        for (number, item) in items.iter().enumerate() {
            let (mut record, mut step) = (records.clone(), Value::integer(items.len()));
            for size in &sizes {
                step = self.compute(Opcode::FloorDivide, &[&step, size], span);
                let index =
                    self.compute(Opcode::FloorDivide, &[&Value::integer(number), &step], span);
                let index = self.compute(Opcode::Modulo, &[&index, size], span);
                record = self.item_at(&record, &index, span);
            }
            self.fill(&record, &source.with(item), span)?;
        }
        Ok(records)
    }

    fn mean_and_deviation(&mut self, arguments: &Arguments<'_>) -> Outcome<Vec<Value>> {
        let span = arguments.span;
        let [mean, deviation] = [("loc", 0.0), ("scale", 1.0)].map(|(name, usual)| {
            (arguments.get(name).cloned()).unwrap_or(Value::float(usual).at(span))
        });
        let numbers = self.numbers(&[&mean, &deviation], arguments)?;
        let is_valid = self.test(Opcode::GreaterEqual, &numbers[1], 0, span);
        self.require(
            &is_valid,
            "the `scale` of `random.normal` must be 0 or more",
            span,
        );
        Ok(numbers
            .iter()
            .map(|it| self.cast(it, Dtype::Float64, span))
            .collect())
    }

    fn random_integers(&mut self, dtype: Option<Dtype>, arguments: &Arguments<'_>) -> Outcome {
        let zero = Value::integer(0).at(arguments.span);
        let bounds = arguments
            .get("high")
            .map_or([&zero, &arguments["low"]], |high| [&arguments["low"], high]);
        for bound in bounds {
            self.expect_integer(bound, "a bound of `random.randint`")?;
        }
        let dtype = dtype.unwrap_or(Dtype::Int64);
        if let Some(float) = arguments.get("dtype").filter(|_| !dtype.is_integral()) {
            let error = mismatch(float.span, "`random.randint` gives integers");
            return self.fail(error.help("convert the result, with `.astype(…)`"));
        }
        let bounds = bounds.map(|it| it.value.clone()).into();
        self.random(
            HostFunction::RandomInteger,
            bounds,
            arguments.get("size"),
            dtype,
            arguments.span,
        )
    }

    /// With no sizes, the result is a scalar.
    fn random(
        &mut self,
        function: HostFunction,
        inputs: Vec<Value>,
        size: Option<&Operand>,
        dtype: Dtype,
        span: Span,
    ) -> Outcome {
        let Some(size) = size.filter(|it| !it.value.items().is_empty()) else {
            let drawn = self.host(function, &inputs, Type::Scalar(dtype.register()), span);
            return Ok(self.relabelled(&drawn, Rules::TK.read(dtype)));
        };
        let sizes = self.array_sizes(size)?;
        Ok(self.shaped(dtype, &sizes, span, |this, sizes, result| {
            this.host(function, &[&inputs, sizes].concat(), result, span)
        }))
    }
}
