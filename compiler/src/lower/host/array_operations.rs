//! The host's operations on whole arrays: which type does each one give?

use tgc_assembler::HostFunction::{self, *};
use tgc_assembler::{Dtype, Element, Layout, Opcode, Type};
use tgc_diagnostics::Span;

use crate::builtins::{Action, Whole};
use crate::ir::Operation;
use crate::lower::arguments::Arguments;
use crate::lower::errors::{mismatch, unsupported};
use crate::lower::operator::Arithmetic;
use crate::lower::{Lowerer, Operand, Outcome, Poisoned, Side};
use crate::syntax::ast::ExprKind;
use crate::types::{Rules, SourceType, Value, is_element, numpy, rules};

const BOOL: Type = Type::Scalar(Element::Bool);

impl Lowerer<'_> {
    pub(in crate::lower) fn whole(&mut self, whole: Whole, arguments: &Arguments<'_>) -> Outcome {
        let (a, span) = (&arguments["a"], arguments.span);
        match whole {
            Whole::Apply(function) if let Some(axis) = arguments.get("axis") => {
                self.reduce_along(function, a, axis, arguments)
            }
            Whole::Apply(Sum) if let Value::Sequence(_, items) = &a.value => {
                // As in a sum of an array, narrow integers do not wrap.
                let widened = |item: &Value| match numpy::narrow_integer(&[item]) {
                    Some(_) if self.rules.has_python_integers() => {
                        a.with(&self.cast(item, Dtype::Int64, span))
                    }
                    _ => a.with(item),
                };
                let items: Vec<Operand> = items.iter().map(widened).collect();
                self.reduce_scalars(Opcode::Add, &items, arguments)
            }
            Whole::Apply(function @ (All | Any))
                if let (Value::Sequence(_, items), Side::Device) = (&a.value, self.side) =>
            {
                let join = if function == All {
                    Opcode::And
                } else {
                    Opcode::Or
                };
                let mut holds = Value::boolean(function == All);
                for item in items.iter() {
                    let truth = self.truth(&a.with(item))?;
                    holds = self.compute_in(Dtype::Bool, join, &[&holds, &truth], span);
                }
                Ok(holds)
            }
            Whole::Apply(All | Any) if a.value.scalar_type().is_some() => self.truth(a),
            Whole::Apply(function) => self.apply_to_array(function, a, arguments.name, span),
            Whole::SortInPlace | Whole::Fill => {
                self.expect_dimensions(a, &arguments.subject())?;
                let value = match whole {
                    Whole::Fill => arguments["value"].clone(),
                    _ => self.apply_to_array(Sort, a, arguments.name, span)?.at(span),
                };
                self.fill(&a.value, &value, span).map(|()| Value::NONE)
            }
            Whole::Dot => self.matrix_product(a, &arguments["b"], span),
            Whole::AllClose => self.all_close(arguments),
            Whole::ArrayEqual => {
                let [a, b] = [
                    self.as_array(a, &arguments.subject())?,
                    self.as_array(&arguments["b"], &arguments.subject())?,
                ];
                Ok(match self.as_the_machines(&[&a, &b], span) {
                    Some(arrays) => self.host(ArrayEqual, &arrays, BOOL, span),
                    None if a.dimensions() != b.dimensions() => Value::boolean(false),
                    None => self.call_library("arrays_are_equal", &[&a, &b], span),
                })
            }
        }
    }

    pub(in crate::lower) fn host(
        &mut self,
        function: HostFunction,
        inputs: &[Value],
        result: Type,
        span: Span,
    ) -> Value {
        let operands = self.parts_of(inputs, span);
        self.code
            .value(Operation::Host(function), &operands, result, span)
    }

    pub(in crate::lower) fn host_effect(
        &mut self,
        function: HostFunction,
        inputs: &[Value],
        span: Span,
    ) {
        let operands = self.parts_of(inputs, span);
        self.code.effect(Operation::Host(function), &operands, span);
    }

    /// As in NumPy, a list will do for an array that is only read.
    pub(in crate::lower) fn as_array(&mut self, operand: &Operand, subject: &str) -> Outcome {
        let operand = self.list_to_array(operand)?;
        self.expect_view(&operand, subject).map(|_| operand.value)
    }

    /// Numbers and arrays as the host's own functions take them, if they can take them all.
    pub(in crate::lower) fn as_the_machines(
        &mut self,
        values: &[&Value],
        span: Span,
    ) -> Option<Vec<Value>> {
        let has_form = |value: &&Value| match value.view_type() {
            Some(of) => SourceType::global_array(of.dtype, of.dimensions)
                .machine_type()
                .is_some(),
            None => value.source_type().machine_type().is_some(),
        };
        let gathered = |&value: &&Value| match value {
            Value::View(_) => self.copy(value, None, Some(Layout::C), span),
            _ => value.clone(),
        };
        values
            .iter()
            .all(has_form)
            .then(|| values.iter().map(gathered).collect())
    }

    /// A kernel can make no array, so there a tuple stays one.
    pub(in crate::lower) fn list_to_array(&mut self, operand: &Operand) -> Outcome<Operand> {
        match operand.value {
            Value::Sequence(..) if self.side != Side::Device => self
                .array_from(operand, None, operand.span)
                .map(|array| array.at(operand.span)),
            _ => Ok(operand.clone()),
        }
    }

    /// A reduction, or another function of one array.
    pub(in crate::lower) fn apply_to_array(
        &mut self,
        function: HostFunction,
        operand: &Operand,
        name: &str,
        span: Span,
    ) -> Outcome {
        let array = self.as_array(operand, &format!("the argument of `{name}`"))?;
        let Some(of) = array.view_type() else {
            return Err(Poisoned);
        };
        let dtype = numpy::applied(function, of.dtype);
        if function == Transpose {
            let view = self.transposed(&array, span);
            return Ok(if self.transposes_in_place() {
                view
            } else {
                self.copy(&view, None, Some(Layout::C), span)
            });
        }
        if self.side == Side::Device || !is_element(of.dtype) {
            return self.reduce_in_a_loop(function, &array.at(operand.span), dtype, name, span);
        }
        // Only `sort` minds the shape.
        let rows = match self.as_the_machines(&[&array], span) {
            Some(mut arrays) => arrays.remove(0),
            None if function == Sort => return self.lacking(name, &array, span),
            None => self.flattened(&array, span),
        };
        let result = match function {
            Sort => numpy::array(of.dtype.storage(), of.dimensions.into()),
            CumulativeSum => numpy::array(dtype.storage(), 1),
            _ => Type::Scalar(dtype.register()),
        };
        Ok(match self.host(function, &[rows], result, span) {
            Value::Scalar(id, _) => Value::Scalar(id, self.rules.read(dtype)),
            array => array,
        })
    }

    /// The same in a kernel, or for a dtype that the machine lacks. `dtype` is the result's.
    pub(super) fn reduce_in_a_loop(
        &mut self,
        function: HostFunction,
        array: &Operand,
        dtype: Dtype,
        name: &str,
        span: Span,
    ) -> Outcome {
        let zero = self.cast(&Value::integer(0), numpy::accumulator(dtype), span);
        let is_complex = array
            .value
            .view_type()
            .is_some_and(|it| it.dtype.is_complex());
        let (routine, second) = match function {
            Sum => ("sum_of", zero),
            Mean => ("mean_of", zero),
            All => ("every_element_is", Value::boolean(true)),
            Any => ("some_element_is", Value::boolean(true)),
            Minimum | Maximum if !is_complex => ("extreme_of", Value::boolean(function == Maximum)),
            IndexOfMinimum | IndexOfMaximum if !is_complex => (
                "index_of_extreme",
                Value::boolean(function == IndexOfMaximum),
            ),
            _ => {
                self.expect_host(
                    span,
                    &format!("`{name}` of a whole array"),
                    "loop over the elements",
                )?;
                return self.lacking(name, &array.value, span);
            }
        };
        let result = self.call_library(routine, &[&array.value, &second], span);
        Ok(self.cast(&result, dtype, span))
    }

    fn lacking(&mut self, name: &str, array: &Value, span: Span) -> Outcome {
        let error = unsupported(
            span,
            format!(
                "`{name}` does not work on {}",
                array.source_type().describe()
            ),
        );
        self.fail(error.help("convert or reshape it first, or loop over the elements"))
    }

    /// An operator on arrays and scalars, whose shapes are broadcast as in NumPy.
    pub(in crate::lower) fn on_each_element(
        &mut self,
        operation: Arithmetic<'_>,
        operands: &[&Operand],
    ) -> Outcome {
        let Arithmetic {
            opcode, name, span, ..
        } = operation;
        self.expect_host(
            span,
            &format!("`{name}` on a whole array"),
            "work on one element, with an index for each dimension, as in `a[i]`",
        )?;
        let values: Vec<&Value> = operands.iter().map(|it| &it.value).collect();
        let typed: Vec<Value> = operands.iter().map(|it| self.beside_an_array(it)).collect();
        let common = numpy::common(&typed.iter().collect::<Vec<_>>());
        // Integers compare by their true values, which no float holds.
        let are_integers = values
            .iter()
            .all(|it| it.view_type().is_some_and(|it| it.dtype.is_integral()));
        let common = if opcode.is_comparison() && are_integers && common.is_float() {
            Dtype::Uint64
        } else {
            common
        };
        let opcode = match (common, opcode) {
            (Dtype::Bool, Opcode::Absolute) if !operation.on_floats => {
                return Ok(self.copy(values[0], None, None, span));
            }
            (Dtype::Bool, _) if !operation.on_floats => numpy::on_bools(opcode),
            _ => opcode,
        };
        let common = if operation.on_floats {
            rules::as_float(common)
        } else {
            common
        };
        let Some(working) = Rules::TK.working_in(opcode, common) else {
            return self.has_no_form(operation, operands);
        };
        let dtype = Rules::TK.result(opcode, working);
        let machines = working
            .element()
            .and_then(|_| self.as_the_machines(&values, span));
        let Some(mut inputs) = machines else {
            return self.map_to_new(dtype, &values, span, &mut |this, inputs| {
                let inputs: Vec<&Value> = inputs.iter().collect();
                Ok(
                    match working.element().filter(|_| !opcode.is_comparison()) {
                        Some(element) => this.wrapping(element.read_as(), opcode, &inputs, span),
                        None => this.compute_in(working, opcode, &inputs, span),
                    },
                )
            });
        };
        for (input, operand) in inputs.iter_mut().zip(operands) {
            match input {
                Value::Scalar(..) if opcode.is_comparison() => {}
                Value::Array(_) => {}
                _ => *input = self.cast(input, working.register(), operand.span),
            }
        }
        let dimensions = values.iter().filter_map(|it| it.dimensions()).max();
        let result = numpy::array(dtype.storage(), dimensions.unwrap_or(1));
        Ok(self.host(Each(opcode), &inputs, result, span))
    }

    /// An operand as NumPy types it. Python's own integers do not widen an array.
    fn beside_an_array(&self, operand: &Operand) -> Value {
        let is_numpys = match self.written(operand) {
            Some(ExprKind::Call { .. }) => {
                let builtin = operand.expr.and_then(|it| self.builtin_called(it));
                !builtin
                    .is_some_and(|it| matches!(it.action, Action::Length | Action::PythonType(_)))
            }
            _ => self.written_types.contains_key(&operand.span),
        };
        match operand.value {
            Value::Scalar(id, Dtype::Int64) if self.rules.has_python_integers() && !is_numpys => {
                Value::Scalar(id, Dtype::Int32)
            }
            _ => operand.value.clone(),
        }
    }

    pub(in crate::lower) fn matrix_product(
        &mut self,
        left: &Operand,
        right: &Operand,
        span: Span,
    ) -> Outcome {
        let types = [
            self.expect_view(left, "an operand of `@`")?,
            self.expect_view(right, "an operand of `@`")?,
        ];
        self.expect_host(span, "`@`", "add up the products in a loop")?;
        let dtype = numpy::product(types[0].dtype, types[1].dtype);
        let result = match types.map(|it| usize::from(it.dimensions)) {
            [1, 1] => Type::Scalar(dtype.register()),
            [a @ ..=2, b @ ..=2] => numpy::array(dtype.storage(), a + b - 2),
            _ => {
                let error = mismatch(span, "`@` works on arrays of one or two dimensions");
                return self.fail(error.help("multiply one `a[i]` at a time"));
            }
        };
        Ok(
            match self.as_the_machines(&[&left.value, &right.value], span) {
                Some(arrays) => self.host(MatrixMultiply, &arrays, result, span),
                None => self.call_library(
                    "matrix_product",
                    &[&left.value, &right.value, &Value::dtype(dtype)],
                    span,
                ),
            },
        )
    }

    fn all_close(&mut self, arguments: &Arguments<'_>) -> Outcome {
        let (a, b) = (
            self.list_to_array(&arguments["a"])?,
            self.list_to_array(&arguments["b"])?,
        );
        let [relative, absolute] = arguments.tolerances();
        let operands = [a, b, relative, absolute];
        for (index, operand) in operands.iter().enumerate() {
            if index >= 2 {
                self.expect_scalar(operand, "an argument of `allclose`")?;
            } else if operand.value.view_type().is_none() {
                self.expect_number(operand, "an argument of `allclose`")?;
            }
        }
        let (values, span) = (operands.each_ref().map(|it| &it.value), arguments.span);
        Ok(match self.as_the_machines(&values, span) {
            Some(inputs) => self.host(AllClose, &inputs, BOOL, span),
            None => self.call_library("arrays_are_close", &values, span),
        })
    }
}

impl Arguments<'_> {
    /// Those of `allclose`: relative, then absolute.
    pub(in crate::lower) fn tolerances(&self) -> [Operand; 2] {
        [("rtol", 1e-5), ("atol", 1e-8)].map(|(name, usual)| {
            (self.get(name).cloned()).unwrap_or(Value::float(usual).at(self.span))
        })
    }
}
