//! The host's operations on whole arrays: which type does each one give?

use tgc_assembler::{Element, HostFunction, Opcode, Type};
use tgc_diagnostics::{Span, count};

use crate::builtins::Whole;
use crate::ir::Operation;
use crate::lower::arguments::Arguments;
use crate::lower::errors::mismatch;
use crate::lower::operator::Arithmetic;
use crate::lower::{Lowerer, Operand, Outcome};
use crate::types::{Array, Value, numpy, rules};

const BOOL: Type = Type::Scalar(Element::Bool);

impl Lowerer<'_> {
    pub(in crate::lower) fn whole(&mut self, whole: Whole, arguments: &Arguments<'_>) -> Outcome {
        let (a, span) = (&arguments["a"], arguments.span);
        match whole {
            Whole::Apply(HostFunction::Sum) if let Value::Sequence(_, items) = &a.value => {
                let items: Vec<Operand> = items.iter().map(|item| a.with(item)).collect();
                self.reduce_scalars(Opcode::Add, &items, arguments)
            }
            Whole::Apply(HostFunction::All | HostFunction::Any)
                if a.value.scalar_type().is_some() =>
            {
                self.truth(a)
            }
            Whole::Apply(function) => self.apply_to_array(function, a, arguments.name, span),
            Whole::SortInPlace | Whole::Fill => {
                let array = self.expect_array(a, &arguments.subject())?;
                let value = match whole {
                    Whole::Fill => arguments["value"].clone(),
                    _ => self
                        .apply_to_array(HostFunction::Sort, a, arguments.name, span)?
                        .at(span),
                };
                self.fill(array, &value, span).map(|()| Value::NONE)
            }
            Whole::Dot => self.matrix_product(a, &arguments["b"], span),
            Whole::AllClose => self.all_close(arguments),
            Whole::ArrayEqual => {
                let arrays = [
                    self.as_array(a, &arguments.subject())?,
                    self.as_array(&arguments["b"], &arguments.subject())?,
                ];
                Ok(self.host(
                    HostFunction::ArrayEqual,
                    &arrays.map(Value::Array),
                    BOOL,
                    span,
                ))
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
    fn as_array(&mut self, operand: &Operand, subject: &str) -> Outcome<Array> {
        let operand = self.list_to_array(operand)?;
        self.expect_array(&operand, subject)
    }

    pub(in crate::lower) fn list_to_array(&mut self, operand: &Operand) -> Outcome<Operand> {
        match operand.value {
            Value::Sequence(..) => self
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
        self.expect_host(
            span,
            &format!("`{name}` of a whole array"),
            "loop over the elements",
        )?;
        let result = numpy::applied(function, array.of);
        Ok(self.host(function, &[Value::Array(array)], result, span))
    }

    /// Overwrites an array with a scalar, or with an array of its shape.
    pub(in crate::lower) fn fill(
        &mut self,
        target: Array,
        value: &Operand,
        span: Span,
    ) -> Outcome<()> {
        let value = self.list_to_array(value)?;
        match value.value {
            Value::Array(source) if source.of.dimensions != target.of.dimensions => {
                let [from, to] =
                    [source, target].map(|it| count(it.of.dimensions.into(), "dimension"));
                let error = mismatch(
                    value.span,
                    format!("an array of {from} cannot be copied into one of {to}"),
                );
                return self.fail(error.help("loop over the rows, or use `.reshape()`"));
            }
            Value::Array(_) => {}
            _ => _ = self.expect_scalar(&value, "the value of an element")?,
        }
        self.host_effect(
            HostFunction::Assign,
            &[Value::Array(target), value.value],
            span,
        );
        Ok(())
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
        let dimensions = values
            .iter()
            .filter_map(|it| it.array_type())
            .map(|it| usize::from(it.dimensions))
            .max()
            .unwrap_or(1);
        let common = numpy::common(&values);
        let opcode = match (common, opcode, operands[0].value.clone()) {
            (Element::Bool, Opcode::Absolute, Value::Array(array)) if !operation.on_floats => {
                return Ok(self.copy(array, None, span));
            }
            (Element::Bool, ..) if !operation.on_floats => numpy::on_bools(opcode),
            _ => opcode,
        };
        let Some(element) = (Arithmetic {
            opcode,
            ..operation
        })
        .operand_type(common) else {
            return self.needs_integers(operation, operands);
        };

        let inputs = operands.iter().map(|it| match it.value {
            Value::Scalar(..) if rules::is_comparison(opcode) => it.value.clone(),
            Value::Array(_) => it.value.clone(),
            _ => self.cast(&it.value, rules::read(element), it.span),
        });
        let inputs: Vec<Value> = inputs.collect();
        let result = numpy::array(rules::result(opcode, element), dimensions);
        Ok(self.host(HostFunction::Each(opcode), &inputs, result, span))
    }

    pub(in crate::lower) fn matrix_product(
        &mut self,
        left: &Operand,
        right: &Operand,
        span: Span,
    ) -> Outcome {
        let arrays = [
            self.expect_array(left, "an operand of `@`")?,
            self.expect_array(right, "an operand of `@`")?,
        ];
        self.expect_host(span, "`@`", "add up the products in a loop")?;
        let Some(result) = numpy::product(arrays[0].of, arrays[1].of) else {
            let error = mismatch(span, "`@` works on arrays of one or two dimensions");
            return self.fail(error.help("multiply one `a[i]` at a time"));
        };
        Ok(self.host(
            HostFunction::MatrixMultiply,
            &arrays.map(Value::Array),
            result,
            span,
        ))
    }

    fn all_close(&mut self, arguments: &Arguments<'_>) -> Outcome {
        let (a, b) = (
            self.list_to_array(&arguments["a"])?,
            self.list_to_array(&arguments["b"])?,
        );
        let [relative, absolute] = arguments.tolerances();
        let operands = [a, b, relative, absolute];
        for (index, operand) in operands.iter().enumerate() {
            if index >= 2 || !matches!(operand.value, Value::Array(_)) {
                self.expect_scalar(operand, "an argument of `allclose`")?;
            }
        }
        Ok(self.host(
            HostFunction::AllClose,
            &operands.map(|it| it.value),
            BOOL,
            arguments.span,
        ))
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
