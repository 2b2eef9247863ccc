//! Strings and `print`.
//!
//! The machine has no strings. Here a string is a format with holes, and the values to fill them,
//! until it reaches a `print` or an `assert`.

use tgc_assembler::{Align, DebugType, Element, Format, FormatSpec, Layout, Piece, RecordField};
use tgc_diagnostics::{Code, Diagnostic, Span};

use super::arguments::Arguments;
use super::debug_types::fields;
use super::errors::{mismatch, unsupported};
use super::{Lowerer, Operand, Outcome, Poisoned};
use crate::builtins::Builtin;
use crate::ir::{Operation, ValueId};
use crate::syntax::ast::{self, BinaryOp, Conversion, ExprId, ExprKind, FStringPart};
use crate::types::{Brackets, CompileTimeValue, Constant, Object, Records, TextPiece, Value};

/// In bytes, where a hole counts as [`HOLE`].
const LONGEST_TEXT: usize = 1 << 22;
const HOLE: usize = 32;
/// The elements of one field of one record, each of which gets a hole.
const LONGEST_FIELD: u64 = 1000;
/// Each `"a" if c else "b"` in one string doubles its code.
const MOST_CHOICES: usize = 6;

#[derive(Clone, Default)]
pub(super) struct Text {
    pieces: Vec<TextPiece>,
    parts: Vec<ValueId>,
    /// It may be printed later, so it must hold what its arrays hold now.
    is_kept: bool,
}

impl Text {
    pub(super) fn push(&mut self, literal: &str) {
        self.pieces.push(TextPiece::Literal(literal.into()));
    }

    fn size(&self) -> usize {
        let size = |piece: &TextPiece| {
            HOLE + if let TextPiece::Literal(text) = piece {
                text.len()
            } else {
                0
            }
        };
        self.pieces.iter().map(size).sum()
    }
}

impl Lowerer<'_> {
    pub(super) fn print(&mut self, arguments: &Arguments<'_>) -> Outcome {
        let mut setting = |name, default| match arguments.get(name) {
            None => Ok(String::from(default)),
            Some(given) => given.value.as_string().map_or_else(
                || self.wrong(given, &format!("`{name}`"), "a plain string"),
                Ok,
            ),
        };
        let (separator, end) = (setting("sep", " ")?, setting("end", "\n")?);
        let mut text = Text::default();
        for (index, operand) in arguments.rest.iter().enumerate() {
            if index > 0 {
                text.push(&separator);
            }
            // A GPU hands each float to C's `printf("%f")`.
            let is_float = operand.value.scalar_type().is_some_and(|it| it.is_float());
            if is_float && !self.context.names.excerpts.is_empty() {
                let spec = "f".parse().expect("`f` is a format");
                self.write_hole(&mut text, operand, spec, operand.span)?;
            } else {
                self.write(&mut text, operand, false)?;
            }
        }
        text.push(&end);
        self.emit_text(text, None, arguments.span)?;
        Ok(Value::NONE)
    }

    /// Prints a text, or with a condition asserts that.
    pub(super) fn emit_text(
        &mut self,
        text: Text,
        condition: Option<&Value>,
        span: Span,
    ) -> Outcome<()> {
        if text
            .pieces
            .iter()
            .filter(|it| matches!(it, TextPiece::Either(..)))
            .count()
            > MOST_CHOICES
        {
            let error = Diagnostic::new(
                Code::Limit,
                span,
                format!("one line can choose between strings at most {MOST_CHOICES} times"),
            );
            return self.fail(error.help("print it in several parts, with `end=\"\"`"));
        }
        let mut format = Format::default();
        let mut holes = 0;
        for (index, piece) in text.pieces.iter().enumerate() {
            match piece {
                TextPiece::Literal(literal) => format.push_text(literal),
                TextPiece::Hole(value_type, spec) => {
                    format.pieces.push(Piece::Value(*value_type, *spec));
                    holes += 1;
                }
                TextPiece::Either(..) => {
                    return self.emit_either(&text, index, holes, condition, span);
                }
            }
        }
        let mut operands = text.parts;
        operands.splice(
            ..0,
            condition.map(|holds| self.convert(holds, Element::Bool, span)),
        );
        let operation = if condition.is_some() {
            Operation::Assert
        } else {
            Operation::Print
        };
        self.code
            .effect(operation(Box::new(format)), &operands, span);
        Ok(())
    }

    /// Emits a text once for each string that its piece number `piece` can be.
    fn emit_either(
        &mut self,
        text: &Text,
        piece: usize,
        part: usize,
        condition: Option<&Value>,
        span: Span,
    ) -> Outcome<()> {
        let TextPiece::Either(first, second) = &text.pieces[piece] else {
            return Err(Poisoned);
        };
        let (mut then, mut otherwise) = (self.junction("then", span), self.junction("else", span));
        let mut end = self.junction("end_if", span);
        self.branch(
            &Value::Scalar(text.parts[part], Element::Bool.into()),
            &mut then,
            &mut otherwise,
            span,
        );
        for (junction, chosen) in [(then, first), (otherwise, second)] {
            let mut text = text.clone();
            text.pieces[piece] = TextPiece::Literal(chosen.clone());
            text.parts.remove(part);
            self.place(&junction);
            self.emit_text(text, condition, span)?;
            self.jump(&mut end, None);
        }
        self.place(&end);
        Ok(())
    }

    /// `"even" if n % 2 == 0 else "odd"`
    pub(super) fn either_string(
        &mut self,
        condition: ExprId,
        then: &str,
        otherwise: &str,
    ) -> Outcome {
        let span = self.tree[condition].span;
        Ok(
            match self.choose(condition, span, |_, holds| Value::boolean(holds).at(span)) {
                Value::Constant(holds) => {
                    Value::string(if holds.is_true() { then } else { otherwise })
                }
                Value::Scalar(holds, _) => Value::Text(
                    [TextPiece::Either(then.into(), otherwise.into())].into(),
                    [holds].into(),
                ),
                _ => Value::Poison,
            },
        )
    }

    /// A text that becomes a value.
    fn new_string(&self) -> Text {
        Text {
            is_kept: !self.prints_at_once,
            ..Text::default()
        }
    }

    /// Whether an expression calls nothing but built-ins that change no array.
    pub(super) fn changes_no_array(&self, expr: ExprId) -> bool {
        let kind = &self.tree[expr].kind;
        let mut is_harmless = !matches!(kind, ExprKind::Call { .. })
            || self.builtin_called(expr).is_some_and(Builtin::folds);
        kind.for_each_child(|child| is_harmless = is_harmless && self.changes_no_array(child));
        is_harmless
    }

    pub(super) fn formatted_string(&mut self, parts: &[FStringPart], span: Span) -> Outcome {
        let mut text = self.new_string();
        let mut outcome = Ok(());
        for part in parts {
            match part {
                FStringPart::Text(literal) => text.push(literal),
                FStringPart::Value {
                    value,
                    conversion,
                    format,
                } => {
                    let operand = self.expr(*value);
                    outcome = outcome.and(match format {
                        Some(format) => self.write_formatted(&mut text, &operand, format),
                        None => {
                            self.write(&mut text, &operand, *conversion == Some(Conversion::Repr))
                        }
                    });
                }
            }
        }
        outcome.and_then(|()| self.finish_text(text, span))
    }

    /// `str(x)`
    pub(super) fn stringify(&mut self, operand: &Operand) -> Outcome {
        let mut text = self.new_string();
        self.write(&mut text, operand, false)?;
        self.finish_text(text, operand.span)
    }

    /// `"a" + "b"` and `"-" * 40`.
    pub(super) fn string_operator(
        &mut self,
        op: BinaryOp,
        left: &Operand,
        right: &Operand,
        span: Span,
    ) -> Outcome {
        let mut text = Text::default();
        let (string, other) = if matches!(left.value, Value::Text(..)) {
            (left, right)
        } else {
            (right, left)
        };
        match (
            op,
            string.value.as_string(),
            self.known_integer(&other.value),
        ) {
            (BinaryOp::Add, ..) if matches!(other.value, Value::Text(..)) => {
                self.write(&mut text, left, false)?;
                self.write(&mut text, right, false)?;
            }
            (BinaryOp::Multiply, Some(string), Some(times)) => {
                // Enough to be past the limit, if the whole is.
                let enough = LONGEST_TEXT / string.len().max(1) + 1;
                text.push(&string.repeat(usize::try_from(times).unwrap_or(0).min(enough)));
            }
            _ => {
                let error = unsupported(
                    span,
                    format!("`{}` cannot be used on a string in this way", op.symbol()),
                );
                return self.fail(error.help(
                    "put values into a string with an f-string, such as `f\"x = {x:.3f}\"`",
                ));
            }
        }
        self.finish_text(text, span)
    }

    fn finish_text(&mut self, text: Text, span: Span) -> Outcome {
        if text.size() > LONGEST_TEXT {
            return self.fail(Diagnostic::new(
                Code::Limit,
                span,
                "this string is too long",
            ));
        }
        let value = Value::Text(text.pieces.into(), text.parts.into());
        // Equal strings must be equal values, however they were put together.
        Ok(value
            .as_string()
            .map_or(value, |string| Value::string(&string)))
    }

    /// Appends a value as `print` shows it. Inside a tuple, strings are `quoted`.
    pub(super) fn write(
        &mut self,
        text: &mut Text,
        operand: &Operand,
        quoted: bool,
    ) -> Outcome<()> {
        match &operand.value {
            Value::Constant(Constant::Integer(exact, _)) => text.push(&exact.to_string()),
            Value::Constant(_)
            | Value::Scalar(..)
            | Value::Complex(_)
            | Value::Array(_)
            | Value::View(_) => {
                self.write_hole(text, operand, FormatSpec::default(), operand.span)?
            }
            Value::Text(pieces, parts) => {
                let quote = if quoted { "'" } else { "" };
                text.push(quote);
                text.pieces.extend_from_slice(pieces);
                text.parts.extend_from_slice(parts);
                text.push(quote);
            }
            &Value::Sequence(Brackets::Named(class), _) => {
                self.write_named_tuple(text, class, operand)?
            }
            Value::Object(Object::Member(class), value) => {
                self.write_member(text, *class, &operand.with(&value[0]))?
            }
            Value::Sequence(brackets, items) => {
                let is_tuple = *brackets != Brackets::List;
                text.push(if is_tuple { "(" } else { "[" });
                for (index, item) in items.iter().enumerate() {
                    text.push(if index > 0 { ", " } else { "" });
                    self.write(text, &operand.with(item), true)?;
                }
                text.push(if !is_tuple {
                    "]"
                } else if items.len() == 1 {
                    ",)"
                } else {
                    ")"
                });
            }
            Value::Records(records, arrays) if records.dimensions == 0 => {
                self.write_record(text, records, arrays, operand.span)?
            }
            Value::Records(records, arrays) => {
                for (_, of, array) in fields(records, arrays) {
                    self.write_array(text, &operand.with(array), of.field)?;
                }
            }
            Value::CompileTime(CompileTimeValue::None) => text.push("None"),
            Value::CompileTime(value) if let Some(named) = value.as_type() => {
                text.push(&named.to_string())
            }
            _ => return self.wrong(operand, "what is printed", "a number, a string or a tuple"),
        }
        Ok(())
    }

    fn write_formatted(
        &mut self,
        text: &mut Text,
        operand: &Operand,
        format: &ast::Format,
    ) -> Outcome<()> {
        let spec: FormatSpec = format
            .text
            .parse()
            .map_err(|reason: String| self.report(unsupported(format.span, reason)))?;
        self.note_unportable_format(format.span);
        match (&operand.value, operand.value.as_string()) {
            (
                Value::Constant(_)
                | Value::Scalar(..)
                | Value::Complex(_)
                | Value::Array(_)
                | Value::View(_),
                _,
            ) => self.write_hole(text, operand, spec, format.span),
            (_, Some(string)) if matches!(spec.kind, None | Some('s')) => {
                text.push(&pad(&string, spec));
                Ok(())
            }
            _ => self.wrong(
                operand,
                &format!("a value with the format `{}`", format.text),
                "a number",
            ),
        }
    }

    fn write_hole(
        &mut self,
        text: &mut Text,
        operand: &Operand,
        spec: FormatSpec,
        spec_span: Span,
    ) -> Outcome<()> {
        let Some(mut of) = operand.value.source_type().debug_type() else {
            return Err(Poisoned);
        };
        if of.view.is_none() && of.machine_type().is_some() {
            of = of.dtype.register().into();
        }
        if let Some(Err(reason)) = spec.holes(of).next().map(|(first, spec)| spec.check(first)) {
            let found = format!("this is {}", operand.value.source_type().describe());
            return self.fail(mismatch(spec_span, reason).label(operand.span, found));
        }
        if of.view.is_some() {
            return self.write_array(text, operand, None);
        }
        self.push_holes(text, &operand.value, of, spec, operand.span);
        Ok(())
    }

    fn write_array(
        &mut self,
        text: &mut Text,
        array: &Operand,
        field: Option<RecordField>,
    ) -> Outcome<()> {
        let (value, span) = (&array.value, array.span);
        self.expect_host(
            span,
            "printing a whole array",
            "print its elements in a loop",
        )?;
        // Printing reads all of an array's storage, so a view that skips some of it is gathered.
        let skips = value
            .view_type()
            .is_some_and(|it| it.layout == Layout::Strided);
        let value = match skips || text.is_kept {
            true => self.copy(value, None, Some(Layout::C), span),
            false => value.clone(),
        };
        let of = value.source_type().debug_type().ok_or(Poisoned)?;
        self.push_holes(
            text,
            &value,
            DebugType { field, ..of },
            FormatSpec::default(),
            span,
        );
        Ok(())
    }

    fn push_holes(
        &mut self,
        text: &mut Text,
        value: &Value,
        of: DebugType,
        spec: FormatSpec,
        span: Span,
    ) {
        let holes = spec
            .holes(of)
            .map(|(part, spec)| TextPiece::Hole(part, spec));
        text.pieces.extend(holes);
        text.parts.extend(self.parts_of([value], span));
    }

    /// One record is printed as a tuple of its fields, with a list for each that is an array.
    fn write_record(
        &mut self,
        text: &mut Text,
        records: &Records,
        arrays: &[Value],
        span: Span,
    ) -> Outcome<()> {
        text.push("(");
        for (position, (field, array)) in (0..).zip(records.fields.iter().zip(arrays)) {
            let size = field
                .shape
                .iter()
                .fold(1_u64, |size, &it| size.saturating_mul(it.into()));
            if size > LONGEST_FIELD {
                let message = format!(
                    "the field `{}` is too large to print with its record",
                    field.name
                );
                return self.fail(unsupported(span, message).help("print the fields one by one"));
            }
            // NumPy writes these as it does the cells of an array, and the rest as plain numbers.
            let has_cells = field.dtype.is_complex() || (size > 1 && field.dtype.is_integral());
            let dimensions = 0;
            let cells = has_cells.then_some(RecordField {
                position,
                dimensions,
            });
            text.push(if position > 0 { ", " } else { "" });
            self.write_field(text, (array, &field.shape), &[], cells, span)?;
        }
        text.push(if arrays.len() == 1 { ",)" } else { ")" });
        Ok(())
    }

    /// The elements of an array of known shape that have these first indices.
    fn write_field(
        &mut self,
        text: &mut Text,
        (array, shape): (&Value, &[u32]),
        indices: &[Value],
        field: Option<RecordField>,
        span: Span,
    ) -> Outcome<()> {
        let Some(&size) = shape.get(indices.len()) else {
            let place = self.element(array, indices, span);
            let number = self.read(&place, span);
            if field.is_none() {
                return self.write(text, &number.at(span), true);
            }
            let of = number.source_type().debug_type().ok_or(Poisoned)?;
            self.push_holes(
                text,
                &number,
                DebugType { field, ..of },
                FormatSpec::default(),
                span,
            );
            return Ok(());
        };
        text.push("[");
        for index in 0..size {
            text.push(if index > 0 { ", " } else { "" });
            let indices = [indices, &[Value::integer(index)]].concat();
            self.write_field(text, (array, shape), &indices, field, span)?;
        }
        text.push("]");
        Ok(())
    }
}

/// Formats a string as Python does: cut to the precision, then filled to the width.
fn pad(string: &str, spec: FormatSpec) -> String {
    let string: String = string
        .chars()
        .take(spec.precision.map_or(usize::MAX, usize::from))
        .collect();
    let gap = usize::from(spec.width.unwrap_or(0)).saturating_sub(string.chars().count());
    let before = match spec.align {
        Some(Align::Right) => gap,
        Some(Align::Centre) => gap / 2,
        _ => 0,
    };
    let fill = spec
        .fill
        .unwrap_or(if spec.zero_padded { '0' } else { ' ' })
        .to_string();
    format!(
        "{}{string}{}",
        fill.repeat(before),
        fill.repeat(gap - before)
    )
}
