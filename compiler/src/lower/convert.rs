//! Conversions: from one source type to another, and from source values to the IR's.

use num_traits::ToPrimitive;
use tgc_assembler::{Dtype, Element, Intrinsic, Layout, Number, Opcode, Type};
use tgc_diagnostics::{Code, Diagnostic, Span};

use super::Lowerer;
use super::builder::Fact;
use crate::ir::{Operation, ValueId, Values};
use crate::types::{Constant, SourceType, Value};

impl Lowerer<'_> {
    /// A number as one IR value, converted to a real type as a C cast does.
    pub(super) fn convert(&mut self, value: &Value, to: impl Into<Dtype>, span: Span) -> ValueId {
        let to = to.into();
        let converted = match *value {
            Value::Constant(ref constant) => {
                self.check_fits(constant, to, span);
                return self.code.constant(constant.cast(to), to.register(), span);
            }
            Value::Scalar(id, from) if from == to => return id,
            Value::Scalar(id, from) if let Some(number) = self.code.known(id) => {
                Value::Constant(Constant::Typed(number, from))
            }
            Value::Scalar(_, Dtype::Uint64) if to.is_float() => {
                self.call_library("unsigned_to_float", &[value, &Value::dtype(to)], span)
            }
            Value::Scalar(_, from) if from.is_float() && to == Dtype::Uint64 => {
                self.call_library("float_to_unsigned", &[value], span)
            }
            Value::Scalar(..) if to == Dtype::Float16 => {
                let bits = self.stored_as(value, to, span);
                self.loaded_as(bits, to.storage(), to, span)
            }
            Value::Scalar(id, from) => {
                return self.convert_register(id, from.register(), to.storage(), span);
            }
            Value::Complex(_) if to == Dtype::Bool => {
                self.call_library("complex_truth", &[value], span)
            }
            Value::Complex(ref parts) => parts[0].clone(),
            _ => return self.code.undefined(Type::Scalar(to.register()), span),
        };
        self.convert(&converted, to, span)
    }

    fn convert_register(&mut self, id: ValueId, from: Element, to: Element, span: Span) -> ValueId {
        match (self.code.widened_from(id), to) {
            _ if from == to => id,
            (Some(narrow), _) => self.convert_register(narrow, Element::Int32, to, span),
            (None, _) => {
                let result = Type::Scalar(to.read_as());
                let converted = self.code.emit(Operation::Convert(to), &[id], result, span);
                if (from, to) == (Element::Int32, Element::Int64) {
                    self.code.note(converted, Fact::Widened(id));
                }
                converted
            }
        }
    }

    fn check_fits(&mut self, constant: &Constant, to: Dtype, span: Span) {
        let Constant::Integer(value, _) = constant else {
            return;
        };
        let is_unsigned = [to, constant.dtype()].contains(&Dtype::Uint64);
        if to.is_integral()
            && value.to_i64().is_none()
            && !(is_unsigned && value.to_u64().is_some())
        {
            let error = Diagnostic::new(Code::Limit, span, "this integer does not fit in `int64`")
                .note("constants are exact, but a value that the program holds has at most 64 bits")
                .help("use a float, or keep the low 64 bits with `int64(…)`");
            self.report(error);
        }
    }

    /// A cast in the source, which keeps a constant constant.
    pub(super) fn cast(&mut self, value: &Value, to: impl Into<Dtype>, span: Span) -> Value {
        let to = to.into();
        match value {
            _ if to.is_complex() => {
                let [real, imaginary] =
                    complex_parts(value).map(|it| self.cast(&it, to.real(), span));
                Value::complex(real, imaginary)
            }
            Value::Complex(_) if to == Dtype::Bool => {
                self.call_library("complex_truth", &[value], span)
            }
            Value::Constant(constant) if to == Dtype::Bool => Value::boolean(constant.is_true()),
            Value::Constant(constant) => {
                Value::Constant(Constant::Typed(constant.cast(to), self.rules.read(to)))
            }
            _ => Value::Scalar(self.convert(value, to, span), self.rules.read(to)),
        }
    }

    /// A size or a position of the machine, in the type that the source gives it.
    pub(super) fn as_source_integer(&mut self, value: &Value, span: Span) -> Value {
        let dtype = self.rules.integer();
        Value::Scalar(self.convert(value, dtype, span), dtype)
    }

    /// What goes into memory for a real number.
    pub(super) fn stored_as(&mut self, value: &Value, dtype: Dtype, span: Span) -> ValueId {
        if dtype != Dtype::Float16 {
            return self.convert(value, dtype, span);
        }
        let bits = self.compute_intrinsic(Intrinsic::ToHalf, Element::Float64, &[value], span);
        self.convert(&bits, Element::Int32, span)
    }

    /// The real number that an element of this `storage` stands for.
    pub(super) fn loaded_as(
        &mut self,
        id: ValueId,
        storage: Element,
        dtype: Dtype,
        span: Span,
    ) -> Value {
        let id = match dtype {
            Dtype::Float16 => {
                let operation = Operation::Intrinsic(Intrinsic::FromHalf, Element::Float32);
                self.code
                    .emit(operation, &[id], Type::Scalar(Element::Float32), span)
            }
            _ if dtype.storage() == storage => id,
            _ => self.convert_register(id, storage.read_as(), dtype.storage(), span),
        };
        Value::Scalar(id, self.rules.read(dtype))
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
            (SourceType::Scalar(dtype), _) => {
                let reals = complex_parts(value)
                    .into_iter()
                    .take(dtype.parts() as usize);
                parts.extend(reals.map(|it| self.convert(&it, dtype.real(), span)));
            }
            (SourceType::Array(_), Value::Array(array)) => parts.push(array.id),
            (SourceType::View(of), Value::Array(_) | Value::View(_)) => {
                let mut view = self.view_of(value, span);
                if of.layout == Layout::Strided {
                    view = self.strided(view, span);
                }
                parts.push(view.storage);
                parts.extend(
                    view.numbers()
                        .map(|it| self.convert(it, Element::Int32, span)),
                );
            }
            (SourceType::Sequence(_, types), Value::Sequence(_, items))
            | (SourceType::Object(_, types), Value::Object(_, items))
            | (SourceType::Records(_, types), Value::Records(_, items))
                if types.len() == items.len() =>
            {
                for (item, source_type) in items.iter().zip(types.iter()) {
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
            // A library routine on constants gives a constant, as an operator does.
            _ if self.in_library() => value.clone(),
            Value::Constant(constant) => Value::Scalar(
                self.convert(value, constant.dtype(), span),
                constant.dtype(),
            ),
            Value::Complex(parts) => Value::complex(
                self.materialise(&parts[0], span),
                self.materialise(&parts[1], span),
            ),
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

    /// The value of an integer that is known when compiling.
    pub(super) fn known_integer(&self, value: &Value) -> Option<i64> {
        match value {
            _ if !value.scalar_type()?.is_integral() => None,
            Value::Constant(Constant::Integer(exact, _)) => exact.to_i64(),
            Value::Constant(constant) => Some(constant.cast(Dtype::Int64).as_i64()),
            Value::Scalar(id, _) => self.code.known(*id).map(Number::as_i64),
            _ => None,
        }
    }

    /// `x.view(dtype)`: the same bits, read as another real type of their size.
    pub(super) fn reinterpret(
        &mut self,
        value: &Value,
        from: Dtype,
        to: Dtype,
        span: Span,
    ) -> Value {
        let mut bits = self.stored_as(value, from, span);
        let [before, after] = [from, to].map(Dtype::storage);
        if before.is_float() != after.is_float() {
            let float = if before.is_float() { before } else { after };
            let integer = if float == Element::Float32 {
                Element::Int32
            } else {
                Element::Int64
            };
            let (input, output) = if before.is_float() {
                (float, integer)
            } else {
                (integer, float)
            };
            bits = self.convert_register(bits, before.read_as(), input, span);
            bits = self
                .code
                .emit(Operation::Reinterpret, &[bits], Type::Scalar(output), span);
            return self.loaded_as(bits, output, to, span);
        }
        self.loaded_as(bits, before, to, span)
    }

    /// The same register, taken to hold another type.
    pub(super) fn relabelled(&mut self, value: &Value, to: Dtype) -> Value {
        match value {
            Value::Constant(constant) => {
                Value::Constant(Constant::Typed(constant.cast(to.register().into()), to))
            }
            &Value::Scalar(id, _) => Value::Scalar(id, to),
            other => other.clone(),
        }
    }

    /// Whether any `int32` can stand for this integer.
    pub(super) fn fits_int32(&self, value: &Value) -> bool {
        match *value {
            Value::Scalar(id, dtype)
                if dtype.register() == Element::Int32 || self.code.widened_from(id).is_some() =>
            {
                true
            }
            _ => self
                .known_integer(value)
                .is_some_and(|it| i32::try_from(it).is_ok()),
        }
    }

    /// Compares an integer with a constant.
    pub(super) fn test(&mut self, opcode: Opcode, a: &Value, b: i64, span: Span) -> Value {
        self.compute(opcode, &[a, &Value::integer(b)], span)
    }
}

/// A real number has zero for its imaginary part.
pub(super) fn complex_parts(value: &Value) -> [Value; 2] {
    match value {
        Value::Complex(parts) => (**parts).clone(),
        real => [real.clone(), Value::float(0.0)],
    }
}
