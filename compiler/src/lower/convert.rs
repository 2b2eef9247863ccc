//! From source values to IR values: conversions, and single instructions.

use num_traits::ToPrimitive;
use smallvec::SmallVec;
use tgc_assembler::{Element, Number, Opcode, Type, arithmetic};
use tgc_diagnostics::{Code, Diagnostic, Span};

use super::Lowerer;
use super::builder::Fact;
use crate::ir::{Operation, ValueId, Values};
use crate::types::{Constant, MOST_BITS, SourceType, TooLarge, Value, rules};

impl Lowerer<'_> {
    /// A scalar as an IR value, converted as a C cast does.
    pub(super) fn convert(&mut self, value: &Value, element: Element, span: Span) -> ValueId {
        let result = rules::read(element);
        match *value {
            Value::Constant(ref constant) => {
                if !element.is_float() {
                    self.check_fits(constant, span);
                }
                self.code.constant(constant.cast(element), result, span)
            }
            Value::Scalar(id, from) if from == element => id,
            Value::Scalar(id, _) => match self.code.known(id) {
                Some(number) => self.code.constant(number.cast(element), result, span),
                None => self.code.emit(
                    Operation::Convert(element),
                    &[id],
                    Type::Scalar(result),
                    span,
                ),
            },
            _ => self.code.undefined(Type::Scalar(result), span),
        }
    }

    fn check_fits(&mut self, constant: &Constant, span: Span) {
        if matches!(constant, Constant::Integer(value) if value.to_i64().is_none()) {
            let error = Diagnostic::new(Code::Limit, span, "this integer does not fit in `int64`")
                .note("constants are exact, but a value that the program holds has at most 64 bits")
                .help("use a float, or keep the low 64 bits with `int64(…)`");
            self.report(error);
        }
    }

    /// A cast in the source, which keeps a constant constant.
    pub(super) fn cast(&mut self, value: &Value, element: Element, span: Span) -> Value {
        match value {
            Value::Constant(constant) if element == Element::Bool => {
                Value::boolean(constant.is_true())
            }
            Value::Constant(constant) => Value::Constant(Constant::Typed(constant.cast(element))),
            _ => Value::Scalar(self.convert(value, element, span), rules::read(element)),
        }
    }

    /// Appends the parts of a value, widened to `source_type`.
    pub(super) fn push_parts(
        &mut self,
        value: &Value,
        source_type: &SourceType,
        span: Span,
        parts: &mut Values,
    ) {
        match (source_type, value) {
            (SourceType::Maybe(source_type), Value::Maybe(flag, value)) => {
                parts.push(*flag);
                self.push_parts(value, source_type, span, parts);
            }
            (SourceType::Maybe(source_type), _) => {
                let flag = Value::boolean(!matches!(value, Value::Absent | Value::Never));
                parts.push(self.convert(&flag, Element::Bool, span));
                self.push_parts(value, source_type, span, parts);
            }
            (SourceType::Simple(Type::Scalar(element)), _) => {
                parts.push(self.convert(value, *element, span))
            }
            (SourceType::Simple(_), Value::Array(array)) => parts.push(array.id),
            (SourceType::Sequence(_, source_types), Value::Sequence(_, items))
                if source_types.len() == items.len() =>
            {
                for (item, source_type) in items.iter().zip(source_types.iter()) {
                    self.push_parts(item, source_type, span, parts);
                }
            }
            (SourceType::Text(wanted), Value::Text(pieces, holes)) if wanted == pieces => {
                parts.extend_from_slice(holes)
            }
            _ => {
                source_type.assemble(&mut |part| {
                    parts.push(self.code.undefined(part, span));
                    parts[parts.len() - 1]
                });
            }
        }
    }

    /// Gives the constants in a value their own types, as storing it in a variable does.
    pub(super) fn materialise(&mut self, value: &Value, span: Span) -> Value {
        match value {
            Value::Constant(constant) => {
                let element = constant.element();
                Value::Scalar(self.convert(value, element, span), element)
            }
            Value::Sequence(brackets, items) => Value::Sequence(
                *brackets,
                items
                    .iter()
                    .map(|item| self.materialise(item, span))
                    .collect(),
            ),
            other => other.clone(),
        }
    }

    /// The parts of values, each with its own type.
    pub(super) fn parts_of<'v>(
        &mut self,
        values: impl IntoIterator<Item = &'v Value>,
        span: Span,
    ) -> Values {
        let mut parts = Values::new();
        for value in values {
            self.push_parts(value, &value.source_type(), span, &mut parts);
        }
        parts
    }

    /// Applies an opcode to scalars, in the widest of their types but at least `int32`.
    pub(super) fn compute(&mut self, opcode: Opcode, inputs: &[&Value], span: Span) -> Value {
        let element = rules::as_number(rules::common(inputs.iter().copied()));
        self.compute_in(element, opcode, inputs, span)
    }

    /// Applies an opcode to scalars that it first converts to `element`. Constants fold.
    pub(super) fn compute_in(
        &mut self,
        element: Element,
        opcode: Opcode,
        inputs: &[&Value],
        span: Span,
    ) -> Value {
        let constants: Option<SmallVec<[&Constant; 3]>> = inputs
            .iter()
            .map(|input| match input {
                Value::Constant(constant) => Some(constant),
                _ => None,
            })
            .collect();
        match constants.map_or(Ok(None), |it| Constant::fold(opcode, element, &it)) {
            Ok(Some(constant)) => return Value::Constant(constant),
            Ok(None) => {}
            Err(TooLarge) => {
                let message = format!(
                    "this constant has more than {} bits",
                    tgc_diagnostics::with_commas(MOST_BITS)
                );
                self.report(
                    Diagnostic::new(Code::Limit, span, message)
                        .help("use smaller numbers, or floats"),
                );
                return Value::Poison;
            }
        }
        let operands: Values = inputs
            .iter()
            .map(|input| self.convert(input, element, span))
            .collect();
        let result = rules::result(opcode, element);
        let id = self.code.emit(
            Operation::Compute(opcode),
            &operands,
            Type::Scalar(result),
            span,
        );
        if let Some(fact) = self.derive_fact(opcode, element, &operands) {
            self.code.note(id, fact);
        }
        Value::Scalar(id, result)
    }

    fn derive_fact(&self, opcode: Opcode, element: Element, operands: &[ValueId]) -> Option<Fact> {
        let facts = (
            self.code.fact(operands[0])?,
            self.code.fact(*operands.last()?)?,
        );
        if let (Fact::BlockSize, Fact::GridSize) | (Fact::GridSize, Fact::BlockSize) = facts {
            return matches!(opcode, Opcode::Multiply | Opcode::MultiplyWrapping)
                .then_some(Fact::LaunchSize);
        }
        let numbers: SmallVec<[Number; 3]> = operands
            .iter()
            .map(|&it| self.code.known(it))
            .collect::<Option<_>>()?;
        let result = arithmetic::evaluate(opcode, rules::as_number(element), &numbers).ok()?;
        Some(Fact::Known(result.value))
    }

    /// `then if condition else otherwise`, for scalars that have both been computed.
    pub(super) fn select(
        &mut self,
        condition: &Value,
        then: &Value,
        otherwise: &Value,
        span: Span,
    ) -> Value {
        if let Value::Constant(condition) = condition {
            return if condition.is_true() { then } else { otherwise }.clone();
        }
        let element = rules::common([then, otherwise]);
        let operands = [
            self.convert(condition, Element::Bool, span),
            self.convert(then, element, span),
            self.convert(otherwise, element, span),
        ];
        self.code.value(
            Operation::Compute(Opcode::Select),
            &operands,
            Type::Scalar(element),
            span,
        )
    }

    /// The value of an integer that is known when compiling.
    pub(super) fn known_integer(&self, value: &Value) -> Option<i64> {
        match value {
            _ if value.scalar_type()?.is_float() => None,
            Value::Constant(Constant::Integer(exact)) => exact.to_i64(),
            Value::Constant(constant) => Some(constant.cast(Element::Int64).as_i64()),
            Value::Scalar(id, _) => self.code.known(*id).map(Number::as_i64),
            _ => None,
        }
    }
}
