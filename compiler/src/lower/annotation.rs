//! Annotations and dtypes: which type is asked for, and does a value fit it?

use tgc_assembler::{Element, Type, limits};
use tgc_diagnostics::Span;

use super::errors::{mismatch, unsupported};
use super::{Lowerer, Operand, Outcome, Poisoned};
use crate::builtins::{self, Action, Member};
use crate::names::Meaning;
use crate::syntax::ast::{ExprId, ExprKind};
use crate::types::{CompileTimeValue, Expected, Fit, SourceType, Value, numpy};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Annotation {
    pub expected: Expected,
    pub span: Span,
}

impl Lowerer<'_> {
    /// `None` for one that asks for nothing we check, such as `None` or `tuple[int, int]`.
    pub(super) fn annotation(&mut self, id: ExprId) -> Option<Annotation> {
        let head = match self.tree[id].kind {
            ExprKind::Subscript { base, .. } => base,
            _ => id,
        };
        let span = self.tree[id].span;
        let expected = match self.meaning(head) {
            Meaning::Builtin(builtin)
                if matches!(
                    builtin.action,
                    Action::Annotation | Action::Text | Action::Create(_)
                ) =>
            {
                return None;
            }
            Meaning::Builtin(builtin)
                if head == id && builtin.action == Action::PythonType(Element::Int64) =>
            {
                Expected::Integer
            }
            _ => match self.expr(id).value {
                Value::CompileTime(CompileTimeValue::Type(named)) => Expected::Type(named),
                Value::CompileTime(CompileTimeValue::None) | Value::Sequence(..) => return None,
                value if let Some(expected) = value.as_string().as_deref().and_then(parse_type) => {
                    expected
                }
                other => {
                    return self
                        .wrong(
                            &other.at(span),
                            "an annotation",
                            "a type such as `int32` or `float32[:]`",
                        )
                        .ok();
                }
            },
        };
        Some(Annotation { expected, span })
    }

    /// The right side of `x = value`, or of `x: annotation = value`.
    pub(super) fn annotated_value(&mut self, value: ExprId, annotation: Option<ExprId>) -> Operand {
        let operand = self.expr(value);
        let Some(annotation) = annotation.and_then(|it| self.annotation(it)) else {
            return operand;
        };
        let value = self.fit(&operand, annotation, "the variable");
        self.or_poison(value).at(operand.span)
    }

    /// Widens a value to what an annotation of `subject` asks for, or refuses it.
    pub(super) fn fit(
        &mut self,
        operand: &Operand,
        annotation: Annotation,
        subject: &str,
    ) -> Outcome {
        let Operand { value, span, .. } = operand;
        let wanted = annotation.expected.usual_type();
        match annotation.expected.fit(value) {
            Fit::AsItIs => return Ok(value.clone()),
            Fit::CastTo(element) => return Ok(self.cast(value, element, *span)),
            Fit::Refused if *value == Value::Poison => return Err(Poisoned),
            Fit::Refused => {}
        }
        let (expected, found) = (
            SourceType::Simple(wanted).describe(),
            value.source_type().describe(),
        );
        let mut error = mismatch(
            *span,
            format!("{subject} is annotated as {expected}, but is given {found}"),
        )
        .caption(format!("this is {found}"))
        .label(annotation.span, "the annotation");
        let (source, element) = (self.quote(*span), wanted.element());
        error.help = Some(match (wanted, value) {
            (Type::Scalar(_), Value::Constant(_) | Value::Scalar(..)) => {
                format!("convert it with `{element}({source})`, or change the annotation")
            }
            (Type::Array(wanted), Value::Array(array))
                if wanted.dimensions == array.of.dimensions =>
            {
                format!("make the array with `dtype={element}`, or change the annotation")
            }
            _ => "change the value or the annotation".to_owned(),
        });
        self.fail(error)
    }

    /// `float32[:, :]`
    pub(super) fn array_type(
        &mut self,
        element: Element,
        indices: &[ExprId],
        span: Span,
    ) -> Outcome {
        let is_whole = |&index: &ExprId| {
            matches!(
                self.tree[index].kind,
                ExprKind::Slice {
                    lower: None,
                    upper: None,
                    ..
                }
            )
        };
        if !indices.iter().all(is_whole) || indices.len() > limits::ARRAY_DIMENSIONS {
            let error = unsupported(span, "this is not an array type");
            return self.fail(error.help(format!(
                "write `{element}[:]`, `{element}[:, :]` or `{element}[:, :, :]`"
            )));
        }
        Ok(Value::CompileTime(CompileTimeValue::Type(numpy::array(
            element,
            indices.len(),
        ))))
    }

    pub(super) fn expect_dtype(&mut self, operand: &Operand) -> Outcome<Element> {
        match dtype_of(&operand.value) {
            Some(element) => Ok(element),
            None if operand.value.scalar_type().is_some() => self.fail(
                mismatch(operand.span, "a number is given where the dtype goes").help(
                    "a shape of several sizes needs parentheses of its own, as in `zeros((2, 3))`",
                ),
            ),
            None => self.wrong(operand, "a dtype", "a type such as `int32` or `float32`"),
        }
    }
}

pub(super) fn dtype_of(value: &Value) -> Option<Element> {
    match value {
        Value::CompileTime(CompileTimeValue::Type(Type::Scalar(element))) => Some(*element),
        other => element_named(&other.as_string()?),
    }
}

/// NumPy's and Numba's short names, which count bytes.
const SHORT_NAMES: &[(&str, Element)] = &[
    ("b1", Element::Bool),
    ("i1", Element::Int8),
    ("u1", Element::Uint8),
    ("i2", Element::Int16),
    ("u2", Element::Uint16),
    ("i4", Element::Int32),
    ("u4", Element::Uint32),
    ("i8", Element::Int64),
    ("f4", Element::Float32),
    ("f8", Element::Float64),
];

fn element_named(name: &str) -> Option<Element> {
    match builtins::bare(name).or_else(|| builtins::member("numba", name)) {
        Some(Member::Builtin(builtin)) => match builtin.action {
            Action::Dtype(element) | Action::PythonType(element) => Some(element),
            _ => None,
        },
        _ => SHORT_NAMES.iter().find(|it| it.0 == name).map(|it| it.1),
    }
}

/// Reads `int32` or `float32[:, ::1]`.
fn parse_type(text: &str) -> Option<Expected> {
    let Some((head, colons)) = text
        .trim()
        .strip_suffix(']')
        .and_then(|it| it.split_once('['))
    else {
        return match text.trim() {
            "int" => Some(Expected::Integer),
            name => element_named(name).map(|element| Expected::Type(Type::Scalar(element))),
        };
    };
    let dimensions = colons.split(',').count();
    let is_array = dimensions <= limits::ARRAY_DIMENSIONS
        && colons.split(',').all(|it| matches!(it.trim(), ":" | "::1"));
    let element = element_named(head.trim()).filter(|_| is_array)?;
    Some(Expected::Type(numpy::array(element, dimensions)))
}

/// Reads `void(float32[:], int32)` as its result, if it has one, and its parameters.
pub(crate) fn parse_signature(text: &str) -> Option<(Option<Expected>, Vec<Expected>)> {
    let (result, parameters) = text
        .trim()
        .strip_suffix(')')
        .and_then(|it| it.split_once('('))
        .unwrap_or(("", text));
    let result = match result.trim() {
        "" | "void" | "none" => None,
        result => Some(parse_type(result)?),
    };
    let mut in_brackets = false;
    let parameters = parameters.trim().split_terminator(|character| {
        in_brackets = character == '[' || (in_brackets && character != ']');
        character == ',' && !in_brackets
    });
    Some((result, parameters.map(parse_type).collect::<Option<_>>()?))
}
