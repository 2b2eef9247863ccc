//! Slices: which elements does `lower:upper:step` choose, and what view do they make?

use tgc_assembler::{Element, Layout, Opcode};
use tgc_diagnostics::Span;

use super::Place;
use crate::ir::Operation;
use crate::lower::{Lowerer, Operand, Outcome, Poisoned};
use crate::syntax::ast::{ExprId, ExprKind};
use crate::types::Value;

/// What a subscript takes from one dimension. The numbers are `int32`, and in bounds.
#[derive(PartialEq)]
pub(super) enum Selection {
    At(Value),
    All,
    Range {
        start: Value,
        length: Value,
        step: Value,
    },
    /// Takes from none, and adds a dimension of size 1.
    NewAxis,
}

impl Lowerer<'_> {
    /// Lower, upper and step, each unless it is left out.
    pub(super) fn slice_bounds(&mut self, slice: ExprId) -> Outcome<[Option<Operand>; 3]> {
        let ExprKind::Slice { lower, upper, step } = self.tree[slice].kind else {
            return Err(Poisoned);
        };
        let [lower, upper, step] = [lower, upper, step].map(|it| {
            it.map(|it| self.expr(it))
                .filter(|it| it.value != Value::NONE)
        });
        for bound in lower.iter().chain(&upper) {
            self.expect_integer(bound, "the end of a slice")?;
        }
        if let Some(step) = &step {
            self.expect_integer(step, "the step of a slice")?;
        }
        Ok([
            lower,
            upper,
            step.filter(|it| self.known_integer(&it.value) != Some(1)),
        ])
    }

    pub(super) fn slice(
        &mut self,
        array: &Value,
        axis: usize,
        bounds: &[Option<Operand>; 3],
        span: Span,
    ) -> Selection {
        if bounds.iter().all(Option::is_none) {
            return Selection::All;
        }
        let size = self.extent(array, axis, span);
        let [lower, upper, step] = bounds
            .each_ref()
            .map(|it| it.as_ref().map(|it| self.as_index(&it.value, it.span)));
        let Some(step) = step else {
            let start = lower.map_or(Value::integer(0), |lower| self.clamp(&lower, &size, span));
            let stop = upper.map_or(size.clone(), |upper| self.clamp(&upper, &size, span));
            let stop = self.compute(Opcode::Maximum, &[&stop, &start], span);
            let length = self.compute(Opcode::SubtractWrapping, &[&stop, &start], span);
            let [start, length] = [start, length].map(|it| self.narrowed(&it, span));
            return Selection::Range {
                start,
                length,
                step: Value::integer(1),
            };
        };
        // No array is so long that a larger step would choose other elements.
        let step = self.compute(Opcode::Minimum, &[&step, &Value::integer(i32::MAX)], span);
        let step = self.compute(Opcode::Maximum, &[&step, &Value::integer(-i32::MAX)], span);
        let step = self.narrowed(&step, span);
        let [lower, upper] = [lower, upper].map(|it| it.unwrap_or(Value::NONE));
        let range = self.call_library("slice_range", &[&lower, &upper, &step, &size], span);
        let [start, length] =
            [0, 1].map(|it| range.items().get(it).cloned().unwrap_or(Value::Poison));
        Selection::Range {
            start,
            length,
            step,
        }
    }

    /// An integer in the narrowest of the machine's types that surely holds it.
    pub(in crate::lower) fn as_index(&mut self, value: &Value, span: Span) -> Value {
        match (self.known_integer(value), value.scalar_type()) {
            (Some(known), _) if value.is_constant() => Value::integer(known),
            _ if self.fits_int32(value) => self.narrowed(value, span),
            (_, Some(dtype)) => {
                let dtype = crate::types::rules::index(dtype);
                Value::Scalar(self.convert(value, dtype, span), dtype)
            }
            (_, None) => Value::Poison,
        }
    }

    /// An integer that is known to fit, as an `int32`.
    pub(in crate::lower) fn narrowed(&mut self, value: &Value, span: Span) -> Value {
        match self.known_integer(value).filter(|_| value.is_constant()) {
            Some(known) => Value::integer(known as i32),
            None => Value::Scalar(
                self.convert(value, Element::Int32, span),
                Element::Int32.into(),
            ),
        }
    }

    /// As in Python, a slice's end counts from the back if it is negative, and stops at either end.
    fn clamp(&mut self, end: &Value, size: &Value, span: Span) -> Value {
        let zero = Value::integer(0);
        let from_front = self.compute(Opcode::Minimum, &[end, size], span);
        if self.known_integer(end).is_some_and(|known| known >= 0) {
            return from_front;
        }
        let from_back = self.compute(Opcode::AddWrapping, &[end, size], span);
        let from_back = self.compute(Opcode::Maximum, &[&from_back, &zero], span);
        let is_negative = self.compute(Opcode::Less, &[end, &zero], span);
        self.select(&is_negative, &from_back, &from_front, span)
    }

    /// Dimensions past the last selection are kept whole.
    pub(super) fn selected(
        &mut self,
        array: &Value,
        selections: &[Selection],
        span: Span,
    ) -> Place {
        let leading = selections.iter().map_while(|it| match it {
            Selection::At(index) => Some(index.clone()),
            _ => None,
        });
        let indices: Vec<Value> = leading.collect();
        let rest = &selections[indices.len()..];
        if let Value::Records(records, fields) = array {
            return Place::Whole(self.select_records(records, fields, selections, span));
        }
        if rest.is_empty() && Some(indices.len()) == array.dimensions() {
            return self.element(array, &indices, span);
        }
        // Rows that follow each other are contiguous, and need no strides.
        let (rows, others) = match rest {
            [
                Selection::Range {
                    start,
                    length,
                    step,
                },
                others @ ..,
            ] if *step == Value::integer(1) => (Some([start.clone(), length.clone()]), others),
            _ => (None, rest),
        };
        let is_contiguous = array.view_type().is_some_and(|it| it.layout == Layout::C)
            && others.iter().all(|it| *it == Selection::All);
        Place::Whole(match *array {
            Value::Array(mut part) if is_contiguous => {
                let dimensions = usize::from(part.of.dimensions) - indices.len();
                if !indices.is_empty() {
                    part = self.part_of(part, Operation::Row, &indices, dimensions, span);
                }
                Value::Array(rows.map_or(part, |rows| {
                    self.part_of(part, Operation::Slice, &rows, dimensions, span)
                }))
            }
            _ => self.select_strided(array, selections, is_contiguous, span),
        })
    }

    pub(super) fn select_strided(
        &mut self,
        array: &Value,
        selections: &[Selection],
        is_contiguous: bool,
        span: Span,
    ) -> Value {
        let view = self.view_of(array, span);
        let mut view = self.strided(view, span);
        let mut axis = 0;
        for selection in selections {
            match selection {
                Selection::At(index) => {
                    view.shape.remove(axis);
                    view.offset =
                        self.add_product(&view.offset, index, &view.strides.remove(axis), span);
                    continue;
                }
                Selection::All => {}
                Selection::Range {
                    start,
                    length,
                    step,
                } => {
                    view.offset = self.add_product(&view.offset, start, &view.strides[axis], span);
                    view.strides[axis] = self.times([&view.strides[axis], step], span);
                    view.shape[axis] = length.clone();
                }
                Selection::NewAxis => {
                    view.shape.insert(axis, Value::integer(1));
                    view.strides.insert(axis, Value::integer(0));
                }
            }
            axis += 1;
        }
        if is_contiguous {
            let length = self.times(
                view.shape
                    .iter()
                    .chain([&Value::integer(view.of.dtype.parts())]),
                span,
            );
            let storage = self.part_of(
                view.storage(),
                Operation::Slice,
                &[view.offset, length],
                1,
                span,
            );
            view = crate::types::View::filling(view.of, storage.id, view.shape);
        }
        self.value_of(view, span)
    }
}
