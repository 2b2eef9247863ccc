//! Attributes: `a.shape`, `threadIdx.x` and their like.

use tgc_assembler::{Dtype, Element, HostFunction, Layout, Position, PositionKind, Type};
use tgc_diagnostics::{Code, Diagnostic, Span, nearest};

use super::builder::Fact;
use super::convert::complex_parts;
use super::errors::{mismatch, unsupported};
use super::{Lowerer, Operand, Outcome, Poisoned, Side};
use crate::builtins::{self, METHODS};
use crate::ir::Operation;
use crate::syntax::ast::Name;
use crate::types::{Brackets, CompileTimeValue, Object, Value};

const ARRAY_ATTRIBUTES: [&str; 9] = [
    "shape", "size", "ndim", "dtype", "T", "strides", "itemsize", "nbytes", "flat",
];

impl Lowerer<'_> {
    pub(super) fn attribute(&mut self, base: &Operand, name: &Name) -> Outcome {
        let (span, text) = (base.span.to(name.span), name.text.as_str());
        let axis = Position::AXES.iter().position(|&axis| axis == text);
        match (&base.value, text) {
            (Value::Poison, _) => Err(Poisoned),
            (value, _) if let Some(answer) = self.class_attribute(value, name) => answer,
            (value, "forall") if value.function().is_some() => {
                self.not_called("forall", &format!("{}(n)(…)", self.quote(span)), span)
            }
            (&Value::CompileTime(CompileTimeValue::Position(kind)), _) if let Some(axis) = axis => {
                Ok(self.position(kind, axis as u8, span))
            }
            (value, _)
                if value.dimensions().is_some()
                    && let Some(answer) = self.array_attribute(base, text, span) =>
            {
                answer
            }
            (Value::Records(records, _), _)
                if records.position(text).is_some() || method_of(&base.value, text).is_none() =>
            {
                let place = self.field(base, text, name.span)?;
                Ok(self.load(&place, span))
            }
            (Value::Sequence(Brackets::Vector, numbers), _) => self.component(numbers, name),
            (&Value::CompileTime(CompileTimeValue::Limits(dtype)), _)
                if let Some(limit) = self.limit(dtype, text, span) =>
            {
                Ok(limit)
            }
            (Value::Object(Object::Range(_), bounds), _)
                if let Some(at) = ["start", "stop", "step"].iter().position(|&it| it == text) =>
            {
                Ok(bounds[at].clone())
            }
            (value, "real" | "imag" | "dtype") if let Some(dtype) = value.scalar_type() => {
                let [real, imaginary] = complex_parts(value);
                Ok(match text {
                    "dtype" => Value::dtype(dtype),
                    "real" => real,
                    _ if dtype.is_complex() => imaginary,
                    _ => self.cast(&imaginary, dtype, span),
                })
            }
            (Value::CompileTime(CompileTimeValue::Dtype(_)), "type") => Ok(base.value.clone()),
            (Value::CompileTime(CompileTimeValue::Dtype(dtype)), "itemsize") => {
                Ok(Value::integer(dtype.bytes()))
            }
            (value, method) if method_of(value, method).is_some() => {
                self.not_called(method, &format!("{}()", self.quote(span)), span)
            }
            _ => self.fail(unknown_attribute(base, name)),
        }
    }

    /// `None` for a name that no such array has.
    fn array_attribute(&mut self, base: &Operand, name: &str, span: Span) -> Option<Outcome> {
        let array = &base.value;
        let (dtype, bytes) = match array {
            Value::Records(records, _) => (
                Value::CompileTime(CompileTimeValue::Fields(records.fields.clone())),
                records.bytes(),
            ),
            _ => array
                .view_type()
                .map(|it| (Value::dtype(it.dtype), it.dtype.bytes().into()))?,
        };
        Some(Ok(match (name, array.view_type()) {
            ("shape", _) => {
                let shape = self.shape(array, span);
                Value::tuple(shape.iter().map(|it| self.as_source_integer(it, span)))
            }
            ("size" | "nbytes", _) => {
                let size = self.size(array, span);
                match name {
                    "size" => self.as_source_integer(&size, span),
                    _ => self.compute_in(
                        Dtype::Int64,
                        tgc_assembler::Opcode::Multiply,
                        &[&size, &Value::integer(bytes)],
                        span,
                    ),
                }
            }
            ("ndim", _) => Value::integer(array.dimensions()?),
            ("dtype", _) => dtype,
            ("itemsize", _) => Value::integer(bytes),
            ("strides", Some(_)) => Value::tuple(self.byte_strides(array, span)),
            ("T", Some(_)) => {
                return Some(self.apply_to_array(HostFunction::Transpose, base, "T", span));
            }
            ("real" | "imag", Some(of)) if of.dtype.is_complex() => {
                self.complex_part(array, name == "imag", span)
            }
            ("real", Some(_)) => array.clone(),
            ("flat", Some(of)) if of.layout == Layout::C => self.flattened(array, span),
            ("flat", Some(_)) => {
                let error = unsupported(
                    span,
                    "`.flat` of a strided array cannot be kept or passed on",
                );
                return Some(self.fail(error.help("index it where it stands, as in `a.flat[i]`")));
            }
            _ => return None,
        }))
    }

    /// Whether `.T` gives a view here. On the host of a `.tk` file it gives a copy.
    pub(super) fn transposes_in_place(&self) -> bool {
        self.side != Side::Host || self.rules.host_transposes_in_place()
    }

    pub(super) fn position(&mut self, kind: PositionKind, axis: u8, span: Span) -> Value {
        let position = Operation::Position(Position { kind, axis });
        let id = self
            .code
            .emit(position, &[], Type::Scalar(Element::Int32), span);
        match kind {
            PositionKind::BlockSize => self.code.note(id, Fact::BlockSize),
            PositionKind::GridSize => self.code.note(id, Fact::GridSize),
            PositionKind::ThreadIndex | PositionKind::BlockIndex => {}
        }
        Value::Scalar(id, Dtype::Int32)
    }
}

/// The built-in that `value.name(…)` calls.
pub(super) fn method_of(value: &Value, name: &str) -> Option<&'static builtins::Builtin> {
    let builtins::Member::Builtin(method) = builtins::member(METHODS, name)? else {
        return None;
    };
    let fits = match name {
        "sync" => *value == Value::CompileTime(CompileTimeValue::Grid),
        "index" => matches!(value, Value::Sequence(..)),
        "view" | "conjugate" | "item" if value.scalar_type().is_some() => true,
        _ => value.dimensions().is_some(),
    };
    fits.then_some(method)
}

fn unknown_attribute(base: &Operand, name: &Name) -> Diagnostic {
    let (text, found) = (name.text.as_str(), base.value.source_type().describe());
    let of_arrays = || {
        ARRAY_ATTRIBUTES
            .into_iter()
            .chain(builtins::member_names(METHODS).filter(|&it| it != "index"))
    };
    let error = Diagnostic::new(
        Code::UnknownName,
        name.span,
        format!("{found} has nothing called `{text}`"),
    );
    let error = match base.value {
        Value::CompileTime(CompileTimeValue::Position(_)) => error
            .help("the axes are `x`, `y` and `z`")
            .suggest(name.span, nearest(text, Position::AXES)),
        Value::CompileTime(CompileTimeValue::Grid) => error.help("it has only `sync()`"),
        Value::Array(_) | Value::View(_)
            if text == "length" || text == "len" || nearest(text, ["length"]).is_some() =>
        {
            error.help("write `len(a)` or `a.size`")
        }
        Value::Array(_) | Value::View(_) => error.suggest(name.span, nearest(text, of_arrays())),
        _ if of_arrays().any(|it| it == text) => {
            return mismatch(
                name.span,
                format!("`.{text}` belongs to arrays, and this is {found}"),
            )
            .label(base.span, format!("this is {found}"));
        }
        _ => error,
    };
    let advice = match base.value.dimensions() {
        Some(_) => builtins::lacking(METHODS, text, name.span),
        None => builtins::advice_for(text, name.span),
    };
    advice.unwrap_or(error)
}
