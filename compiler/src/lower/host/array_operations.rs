//! The host's operations on whole arrays: which type does each one give?

use tgc_assembler::{ArrayType, Element, HostFunction, Opcode, Type};
use tgc_diagnostics::{Span, count};

use crate::builtins::Whole;
use crate::ir::Operation;
use crate::lower::annotation::global_array;
use crate::lower::arguments::Arguments;
use crate::lower::errors::mismatch;
use crate::lower::operator::Arithmetic;
use crate::lower::{Lowerer, Operand, Outcome};
use crate::types::{Array, Constant, Value};

const BOOL: Type = Type::Scalar(Element::Bool);

impl Lowerer<'_> {
    pub(in crate::lower) fn whole(&mut self, whole: Whole, arguments: &Arguments<'_>) -> Outcome {
        let (a, span) = (&arguments["a"], arguments.span);
        match whole {
            Whole::Apply(HostFunction::Sum) if let Value::Sequence(_, items) = &a.value => {
                let items: Vec<Operand> =
                    items.iter().map(|item| item.clone().at(a.span)).collect();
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
        let element = array.of.element;
        let float_or = |other| if element.is_float() { element } else { other };
        let result = match function {
            HostFunction::Sum => Type::Scalar(float_or(Element::Int64)),
            HostFunction::Mean => Type::Scalar(float_or(Element::Float64)),
            HostFunction::CumulativeSum => global_array(float_or(Element::Int64), 1),
            HostFunction::Minimum | HostFunction::Maximum => Type::Scalar(element.read_as()),
            HostFunction::IndexOfMinimum | HostFunction::IndexOfMaximum => {
                Type::Scalar(Element::Int32)
            }
            HostFunction::All | HostFunction::Any => BOOL,
            _ => Type::Array(array.of),
        };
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
        let dimensions = arrays_among(operands)
            .map(|it| usize::from(it.dimensions))
            .max()
            .unwrap_or(1);
        let Some(element) = operation.working_type(promote(operands)) else {
            return self.needs_integers(operation, operands);
        };
        let is_comparison = opcode.as_branch().is_some();
        let inputs = operands.iter().map(|it| match it.value {
            Value::Scalar(..) if is_comparison => it.value.clone(),
            Value::Array(_) => it.value.clone(),
            _ => self.cast(&it.value, element.read_as(), it.span),
        });
        let inputs: Vec<Value> = inputs.collect();
        let result = global_array(
            if is_comparison {
                Element::Bool
            } else {
                element
            },
            dimensions,
        );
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
        let element = promote(&[left, right]);
        let element = if element == Element::Bool {
            Element::Int32
        } else {
            element
        };
        let result = match arrays.map(|it| usize::from(it.of.dimensions)) {
            [1, 1] => Type::Scalar(element.read_as()),
            [a @ ..=2, b @ ..=2] => global_array(element, a + b - 2),
            _ => {
                return self.fail(
                    mismatch(span, "`@` works on arrays of one or two dimensions")
                        .help("multiply one `a[i]` at a time"),
                );
            }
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

fn arrays_among(operands: &[&Operand]) -> impl Iterator<Item = ArrayType> {
    operands.iter().filter_map(|it| match it.value {
        Value::Array(array) => Some(array.of),
        _ => None,
    })
}

/// The element type that holds these arrays and scalars. Arrays of one type keep it, and so does
/// an array beside a scalar that is of its sort, integer or float, and fits it.
fn promote(operands: &[&Operand]) -> Element {
    let arrays = arrays_among(operands).map(|array| array.element);
    let wider = |a: Element, b: Element| {
        if a == b || a.min(b) == Element::Bool {
            a.max(b)
        } else {
            a.read_as().max(b.read_as())
        }
    };
    let element = arrays.reduce(wider).unwrap_or(Element::Bool);
    let Some((scalar, of_scalar)) = operands
        .iter()
        .find_map(|it| Some((&it.value, it.value.scalar_type()?)))
    else {
        return element;
    };
    let fits = match scalar {
        _ if element.is_float() => true,
        _ if of_scalar.is_float() => false,
        _ if element == Element::Bool => of_scalar == Element::Bool,
        Value::Constant(constant @ Constant::Integer(_)) => {
            constant.cast(element).as_i64() == constant.cast(Element::Int64).as_i64()
        }
        _ => of_scalar <= element.read_as(),
    };
    if fits {
        element
    } else {
        element.read_as().max(of_scalar)
    }
}
