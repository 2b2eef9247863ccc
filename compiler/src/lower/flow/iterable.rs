//! What a `for` loop goes over: how many items has it, and which is the one of each number?

use tgc_assembler::{Dtype, Opcode};
use tgc_diagnostics::Span;

use crate::builtins::{Action, Construct};
use crate::lower::errors::{mismatch, unsupported};
use crate::lower::{Lowerer, Operand, Outcome, Poisoned};
use crate::syntax::ast::{ExprId, ExprKind};
use crate::types::{Object, Value};

pub(super) enum Iterable {
    /// The start, stop and step, and the type of the items.
    Range([Value; 3], Dtype),
    Rows(Value),
    /// `array.flat`
    Elements(Value),
    Items(Vec<Operand>),
    /// With the number of the first.
    Enumerate(Box<Iterable>, Value),
    Zip(Vec<Iterable>),
}

impl Iterable {
    /// Whether it is sure to have no items, which then have no type.
    pub(super) fn is_empty(&self) -> bool {
        match self {
            Self::Items(items) => items.is_empty(),
            Self::Enumerate(inner, _) => inner.is_empty(),
            Self::Zip(all) => all.iter().any(Self::is_empty),
            Self::Range(..) | Self::Rows(_) | Self::Elements(_) => false,
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn iterable(&mut self, written: ExprId) -> Outcome<Iterable> {
        let span = self.tree[written].span;
        if let Some(bounds) = self.range_bounds(written) {
            let bounds = bounds?;
            let values = bounds
                .each_ref()
                .map(|it| self.as_index(&it.value, it.span));
            return Ok(Iterable::Range(values, self.range_type(&bounds)));
        }
        if let Some(builtin) = self.builtin_called(written)
            && let Action::Construct(construct @ (Construct::Enumerate | Construct::Zip)) =
                builtin.action
            && let ExprKind::Call {
                arguments,
                keywords,
                ..
            } = &self.tree[written].kind
        {
            return match (construct, &arguments[..], &keywords[..]) {
                (Construct::Enumerate, &[inner], []) => self.enumerate(inner, None),
                (Construct::Enumerate, &[inner, start], []) => self.enumerate(inner, Some(start)),
                (Construct::Enumerate, &[inner], [start]) if start.name.text == "start" => {
                    self.enumerate(inner, Some(start.value))
                }
                (Construct::Zip, [_, ..], []) => arguments
                    .iter()
                    .map(|&it| self.iterable(it))
                    .collect::<Outcome<_>>()
                    .map(Iterable::Zip),
                _ => {
                    let error = mismatch(
                        span,
                        format!("`{}` cannot take these arguments", builtin.name()),
                    );
                    self.fail(error.help(format!("write `{}`", builtin.signature)))
                }
            };
        }
        let (operand, is_flat) = match self.tree[written].kind {
            ExprKind::List(_) => (self.collection(written), false),
            _ => self.indexed(written),
        };
        match operand.value {
            Value::Poison => Err(Poisoned),
            array if is_flat => Ok(Iterable::Elements(array)),
            array if array.dimensions().is_some() => Ok(Iterable::Rows(array)),
            Value::Sequence(_, items) => Ok(Iterable::Items(
                items
                    .iter()
                    .map(|it| it.clone().typed_by(self.rules).at(span))
                    .collect(),
            )),
            Value::Object(Object::Range(dtype), bounds) => {
                Ok(self.kept_numbers(&bounds, dtype, span))
            }
            Value::Constant(_) | Value::Scalar(..) => {
                let error = mismatch(span, "a `for` loop cannot go over a single number");
                self.fail(error.help(format!("write `range({})`", self.quote(span))))
            }
            other => {
                let message = format!(
                    "a `for` loop cannot go over {}",
                    other.source_type().describe()
                );
                self.fail(
                    unsupported(span, message).help("loop over a `range`, an array or a tuple"),
                )
            }
        }
    }

    fn enumerate(&mut self, inner: ExprId, start: Option<ExprId>) -> Outcome<Iterable> {
        let (inner, mut first) = (self.iterable(inner)?, Value::integer(0));
        if let Some(start) = start {
            let start = self.expr(start);
            self.expect_integer(&start, "the start of `enumerate`")?;
            first = self.as_index(&start.value, start.span);
        }
        Ok(Iterable::Enumerate(Box::new(inner), first))
    }

    pub(super) fn length_of(&mut self, iterable: &Iterable, span: Span) -> Value {
        match iterable {
            Iterable::Range(bounds, _) => {
                self.call_library("range_length", &bounds.each_ref(), span)
            }
            Iterable::Rows(array) => self.extent(array, 0, span),
            Iterable::Elements(array) => self.size(array, span),
            Iterable::Items(items) => Value::integer(items.len()),
            Iterable::Enumerate(inner, _) => self.length_of(inner, span),
            Iterable::Zip(all) => {
                let mut least = self.length_of(&all[0], span);
                for other in &all[1..] {
                    let length = self.length_of(other, span);
                    least = self.compute(Opcode::Minimum, &[&least, &length], span);
                }
                least
            }
        }
    }

    /// `index` is known to be less than the length.
    pub(super) fn item_of(&mut self, iterable: &Iterable, index: &Value, span: Span) -> Value {
        match iterable {
            Iterable::Range([start, _, step], dtype) => {
                let offset = self.compute(Opcode::MultiplyWrapping, &[index, step], span);
                let number = self.compute(Opcode::AddWrapping, &[start, &offset], span);
                self.cast(&number, *dtype, span)
            }
            Iterable::Rows(array) => self.item_at(array, index, span),
            Iterable::Elements(array) => {
                let index = self.narrowed(index, span);
                let place = self.flat_element(array, &index, span);
                self.load(&place, span)
            }
            Iterable::Items(items) => self.pick(index, items.clone(), span),
            Iterable::Enumerate(inner, first) => {
                let mut number = self.as_source_integer(index, span);
                if self.known_integer(first) != Some(0) {
                    number = self.compute(Opcode::Add, &[&number, first], span);
                }
                Value::tuple([number, self.item_of(inner, index, span)])
            }
            Iterable::Zip(all) => Value::tuple(all.iter().map(|it| self.item_of(it, index, span))),
        }
    }
}
