//! Attributes: `a.shape`, `threadIdx.x` and their like.

use tgc_assembler::{Element, HostFunction, Opcode, Position, PositionKind, Type};
use tgc_diagnostics::{Code, Diagnostic, Span, nearest};

use super::builder::Fact;
use super::errors::mismatch;
use super::{Lowerer, Operand, Outcome, Poisoned};
use crate::builtins::{self, METHODS};
use crate::ir::Operation;
use crate::syntax::ast::Name;
use crate::types::{Array, CompileTimeValue, Value};

const ARRAY_ATTRIBUTES: [&str; 5] = ["shape", "size", "ndim", "dtype", "T"];
const INT32: Type = Type::Scalar(Element::Int32);

impl Lowerer<'_> {
    pub(super) fn attribute(&mut self, base: &Operand, name: &Name) -> Outcome {
        let span = base.span.to(name.span);
        let axis = Position::AXES.iter().position(|&axis| axis == name.text);
        match (&base.value, name.text.as_str(), axis) {
            (Value::Poison, ..) => Err(Poisoned),
            (&Value::CompileTime(CompileTimeValue::Position(kind)), _, Some(axis)) => {
                Ok(self.position(kind, axis as u8, span))
            }
            (&Value::Array(array), "shape", _) => Ok(Value::tuple(self.shape(array, span))),
            (&Value::Array(array), "size", _) => Ok(self.size(array, span)),
            (Value::Array(array), "ndim", _) => Ok(Value::integer(array.of.dimensions)),
            (Value::Array(array), "dtype", _) => Ok(Value::CompileTime(CompileTimeValue::Type(
                Type::Scalar(array.of.element),
            ))),
            (Value::Array(_), "T", _) => {
                self.apply_to_array(HostFunction::Transpose, base, "T", span)
            }
            (Value::CompileTime(CompileTimeValue::Type(_)), "type", _) => Ok(base.value.clone()),
            (value, method, _) if method_of(value, method).is_some() => {
                self.not_called(method, &format!("{}()", self.quote(span)), span)
            }
            _ => self.fail(unknown_attribute(base, name)),
        }
    }

    pub(super) fn position(&mut self, kind: PositionKind, axis: u8, span: Span) -> Value {
        let id = self.code.emit(
            Operation::Position(Position { kind, axis }),
            &[],
            INT32,
            span,
        );
        match kind {
            PositionKind::BlockSize => self.code.note(id, Fact::BlockSize),
            PositionKind::GridSize => self.code.note(id, Fact::GridSize),
            PositionKind::ThreadIndex | PositionKind::BlockIndex => {}
        }
        Value::Scalar(id, Element::Int32)
    }

    pub(super) fn dimension(&mut self, array: Array, axis: u8, span: Span) -> Value {
        match self.code.fact(array.id) {
            Some(Fact::Shape(shape)) => {
                self.materialise(&Value::integer(shape[usize::from(axis)]), span)
            }
            _ => self
                .code
                .value(Operation::Dimension(axis), &[array.id], INT32, span),
        }
    }

    pub(super) fn shape(&mut self, array: Array, span: Span) -> Vec<Value> {
        (0..array.of.dimensions)
            .map(|axis| self.dimension(array, axis, span))
            .collect()
    }

    pub(super) fn size(&mut self, array: Array, span: Span) -> Value {
        let sizes = self.shape(array, span).into_iter();
        let product = sizes.reduce(|a, b| self.compute(Opcode::MultiplyWrapping, &[&a, &b], span));
        product.unwrap_or(Value::Poison)
    }
}

/// The built-in that `value.name(…)` calls.
pub(super) fn method_of(value: &Value, name: &str) -> Option<&'static builtins::Builtin> {
    let builtins::Member::Builtin(method) = builtins::member(METHODS, name)? else {
        return None;
    };
    let fits = match name {
        "sync" => *value == Value::CompileTime(CompileTimeValue::Grid),
        "view" => value.scalar_type().is_some() || matches!(value, Value::Array(_)),
        _ => matches!(value, Value::Array(_)),
    };
    fits.then_some(method)
}

fn unknown_attribute(base: &Operand, name: &Name) -> Diagnostic {
    let (text, found) = (name.text.as_str(), base.value.source_type().describe());
    let of_arrays = || {
        ARRAY_ATTRIBUTES
            .into_iter()
            .chain(builtins::member_names(METHODS))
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
        Value::Array(_)
            if text == "length" || text == "len" || nearest(text, ["length"]).is_some() =>
        {
            error.help("write `len(a)` or `a.size`")
        }
        Value::Array(_) => error.suggest(name.span, nearest(text, of_arrays())),
        _ if of_arrays().any(|it| it == text) => {
            return mismatch(
                name.span,
                format!("`.{text}` belongs to arrays, and this is {found}"),
            )
            .label(base.span, format!("this is {found}"));
        }
        _ => error,
    };
    builtins::advice_for(text, name.span).unwrap_or(error)
}
