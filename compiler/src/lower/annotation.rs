//! Annotations and dtypes: which type is asked for, and does a value fit it?

use tgc_assembler::{Dtype, ViewType};
use tgc_diagnostics::Span;

use super::errors::{mismatch, unsupported};
use super::{Lowerer, Operand, Outcome, Poisoned};
use crate::builtins::{self, Action, Inspect, Member};
use crate::names::Meaning;
use crate::syntax::ast::{ExprId, ExprKind};
use crate::types::{CompileTimeValue, Expected, Fit, Rules, SourceType, Value};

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
                    Action::Annotation
                        | Action::Inspect(Inspect::Items)
                        | Action::Text
                        | Action::Create(_)
                ) =>
            {
                return None;
            }
            Meaning::Builtin(builtin)
                if head == id && builtin.action == Action::PythonType(Dtype::Int64) =>
            {
                Expected::Integer
            }
            _ if let Some(parts) = self.tuple_type(id) => {
                let [dtype, length] = parts.map(|it| self.expr(it));
                let dtype = self.expect_dtype(&dtype).ok()?;
                let Some(Ok(length)) = self.known_integer(&length.value).map(u8::try_from) else {
                    return self
                        .wrong(&length, "the length of a tuple", "a constant below 256")
                        .ok();
                };
                Expected::Tuple(dtype, length)
            }
            _ => match self.expr(id).value {
                Value::CompileTime(CompileTimeValue::Dtype(dtype)) => Expected::Scalar(dtype),
                Value::CompileTime(CompileTimeValue::ArrayOf(dtype, dimensions)) => {
                    Expected::Array(dtype, dimensions)
                }
                Value::CompileTime(
                    CompileTimeValue::None
                    | CompileTimeValue::Fields(_)
                    | CompileTimeValue::Class(_),
                )
                | Value::Sequence(..) => return None,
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

    /// The arguments of `UniTuple(dtype, length)`.
    fn tuple_type(&self, id: ExprId) -> Option<[ExprId; 2]> {
        let ExprKind::Call {
            callee, arguments, ..
        } = &self.tree[id].kind
        else {
            return None;
        };
        let is_tuple =
            matches!(self.meaning(*callee), Meaning::Builtin(it) if it.name() == "numba.UniTuple");
        arguments[..].try_into().ok().filter(|_| is_tuple)
    }

    /// The right side of `x = value`, or of `x: annotation = value`.
    pub(super) fn annotated_value(&mut self, value: ExprId, annotation: Option<ExprId>) -> Operand {
        let operand = self.expr(value);
        let Some(annotation) = annotation
            .filter(|_| self.rules.checks_annotations())
            .and_then(|it| self.annotation(it))
        else {
            return operand;
        };
        let value = self.fit(&operand, annotation, self.rules, "the variable");
        self.or_poison(value).at(operand.span)
    }

    /// Widens a value to what an annotation of `subject` asks for, or refuses it.
    pub(super) fn fit(
        &mut self,
        operand: &Operand,
        annotation: Annotation,
        rules: Rules,
        subject: &str,
    ) -> Outcome {
        let Operand { value, span, .. } = operand;
        let wanted = annotation.expected.usual_type(rules);
        match annotation.expected.fit(value, rules) {
            Fit::AsItIs => return Ok(value.clone()),
            Fit::CastTo(element) => return Ok(self.cast(value, element, *span)),
            Fit::Items(expected) => {
                let each = Annotation {
                    expected,
                    ..annotation
                };
                let items = value
                    .items()
                    .iter()
                    .map(|it| self.fit(&operand.with(it), each, rules, subject));
                return items.collect::<Outcome<Vec<_>>>().map(Value::tuple);
            }
            Fit::Refused if *value == Value::Poison => return Err(Poisoned),
            Fit::Refused => {}
        }
        let (expected, found) = (wanted.describe(), value.source_type().describe());
        let mut error = mismatch(
            *span,
            format!("{subject} is annotated as {expected}, but is given {found}"),
        )
        .caption(format!("this is {found}"))
        .label(annotation.span, "the annotation");
        let source = self.quote(*span);
        error.help = Some(match (annotation.expected, wanted) {
            (_, SourceType::Scalar(dtype)) if value.scalar_type().is_some() => {
                format!("convert it with `{dtype}({source})`, or change the annotation")
            }
            (Expected::Array(dtype, dimensions), _)
                if value.dimensions() == Some(dimensions.into()) =>
            {
                format!("make the array with `dtype={dtype}`, or change the annotation")
            }
            _ => "change the value or the annotation".to_owned(),
        });
        self.fail(error)
    }

    /// `float32[:, :]`
    pub(super) fn array_type(&mut self, element: Dtype, indices: &[ExprId], span: Span) -> Outcome {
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
        if !indices.iter().all(is_whole) || indices.len() > ViewType::DIMENSIONS {
            let error = unsupported(span, "this is not an array type");
            return self.fail(error.help(format!(
                "write `{element}[:]`, `{element}[:, :]` or `{element}[:, :, :]`"
            )));
        }
        Ok(Value::CompileTime(CompileTimeValue::ArrayOf(
            element,
            indices.len() as u8,
        )))
    }

    pub(super) fn expect_dtype(&mut self, operand: &Operand) -> Outcome<Dtype> {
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

pub(super) fn dtype_of(value: &Value) -> Option<Dtype> {
    match value {
        Value::CompileTime(CompileTimeValue::Dtype(element)) => Some(*element),
        other => element_named(&other.as_string()?),
    }
}

/// A type's name, or a short one such as `<f4`, which counts bytes.
fn element_named(name: &str) -> Option<Dtype> {
    let short = name.trim_start_matches(['<', '=', '|']);
    let numpys = builtins::member("np", name).or_else(|| builtins::bare(name));
    match numpys.or_else(|| builtins::member("numba", short))? {
        Member::Builtin(builtin) => match builtin.action {
            Action::Dtype(element) | Action::PythonType(element) => Some(element),
            _ => None,
        },
        Member::Namespace(_) => None,
    }
}

/// Reads `int32`, `float32[:, ::1]` or `UniTuple(int32, 2)`.
fn parse_type(text: &str) -> Option<Expected> {
    if let Some(inside) = text.trim().strip_prefix("UniTuple(") {
        let (dtype, length) = inside.strip_suffix(')')?.split_once(',')?;
        return Some(Expected::Tuple(
            element_named(dtype.trim())?,
            length.trim().parse().ok()?,
        ));
    }
    let Some((head, colons)) = text
        .trim()
        .strip_suffix(']')
        .and_then(|it| it.split_once('['))
    else {
        return match text.trim() {
            "int" => Some(Expected::Integer),
            name => element_named(name).map(Expected::Scalar),
        };
    };
    let dimensions = colons.split(',').count();
    let is_array = dimensions <= ViewType::DIMENSIONS
        && colons.split(',').all(|it| matches!(it.trim(), ":" | "::1"));
    let element = element_named(head.trim()).filter(|_| is_array)?;
    Some(Expected::Array(element, dimensions as u8))
}

/// Reads `void(float32[:], int32)` as its result, if it has one, and its parameters.
pub(crate) fn parse_signature(text: &str) -> Option<(Option<Expected>, Vec<Expected>)> {
    let mut depth = 0;
    let mut is_outside = |character| {
        depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
        depth == 0
    };
    // The parameters are in the last parentheses.
    let (result, parameters) = match text.trim().strip_suffix(')') {
        Some(inside) => {
            is_outside(')');
            let open = inside
                .rfind(&mut is_outside)
                .filter(|&it| inside[it..].starts_with('('))?;
            (&inside[..open], &inside[open + 1..])
        }
        None => ("", text),
    };
    let result = match result.trim() {
        "" | "void" | "none" => None,
        result => Some(parse_type(result)?),
    };
    let parameters = parameters
        .trim()
        .split_terminator(|it| is_outside(it) && it == ',');
    Some((result, parameters.map(parse_type).collect::<Option<_>>()?))
}
