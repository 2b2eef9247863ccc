//! Subscripts: which element or which view does `a[…]` mean?
//!
//! Plain indices come first and are checked by one `Bound`. A slice may follow them, and after it
//! only `:`, since every view must be contiguous.

use tgc_assembler::{ArrayType, Element, Opcode, Type};
use tgc_diagnostics::{Diagnostic, Span, count};

use super::errors::{mismatch, unsupported};
use super::{Lowerer, Operand, Outcome, Poisoned};
use crate::Probe;
use crate::ir::{Operation, ValueId, Values};
use crate::names::Meaning;
use crate::syntax::ast::{ExprId, ExprKind, UnaryOp};
use crate::types::{Array, Brackets, CompileTimeValue, Value, rules};

pub(super) enum Place {
    /// The operands are the array and its indices, which have been checked.
    Element {
        operands: Values,
        element: Element,
    },
    View(Array),
}

impl Lowerer<'_> {
    pub(super) fn subscript(&mut self, base: ExprId, indices: &[ExprId], span: Span) -> Outcome {
        if let Meaning::Function(function) = self.meaning(base) {
            return self.function_as_value(function, span);
        }
        let base = self.expr(base);
        match (&base.value, indices) {
            (Value::Sequence(brackets, items), &[index]) => {
                self.item_of_sequence(&base, *brackets, items, index)
            }
            (&Value::CompileTime(CompileTimeValue::Type(Type::Scalar(element))), _) => {
                self.array_type(element, indices, span)
            }
            _ => {
                let place = self.subscript_place(&base, indices, span)?;
                Ok(self.load(&place, span))
            }
        }
    }

    pub(super) fn load(&mut self, place: &Place, span: Span) -> Value {
        let value = match place {
            Place::Element { operands, element } => {
                self.written_types.insert(span, *element);
                self.code.value(
                    Operation::Load,
                    operands,
                    Type::Scalar(rules::read(*element)),
                    span,
                )
            }
            Place::View(view) => Value::Array(*view),
        };
        self.probe_value(Probe::Read, &value, span);
        value
    }

    pub(super) fn subscript_place(
        &mut self,
        base: &Operand,
        indices: &[ExprId],
        span: Span,
    ) -> Outcome<Place> {
        let is_slice = |index: &ExprId| matches!(self.tree[*index].kind, ExprKind::Slice { .. });
        let (plain, slices) =
            indices.split_at(indices.iter().position(is_slice).unwrap_or(indices.len()));
        let mut evaluated = Vec::new();
        for &index in plain {
            let operand = self.expr(index);
            self.refuse_unknown_quotient(&operand, "an index");
            evaluated.extend(self.indices(&operand));
        }
        if base.value.scalar_type().is_some() {
            return self.fail(self.number_indexed(base));
        }
        let array = self.expect_array(base, "what is indexed")?;
        let given = evaluated.len() + slices.len();
        if !(1..=usize::from(array.of.dimensions)).contains(&given) {
            return self.fail(self.wrong_index_count(base, array, given, span));
        }
        let place = self.locate(base, array, &evaluated, span)?;
        let (Place::View(view), Some((&slice, rest))) = (&place, slices.split_first()) else {
            return Ok(place);
        };
        if !rest.iter().all(|&it| {
            matches!(
                self.tree[it].kind,
                ExprKind::Slice {
                    lower: None,
                    upper: None,
                    step: None
                }
            )
        }) {
            let error = unsupported(span, "only the first dimension can be sliced")
                .note("the elements of a view lie next to each other in memory, and those of a column do not");
            return self.fail(error.help("loop over the rows, and index each element"));
        }
        self.slice(*view, slice, span).map(Place::View)
    }

    fn number_indexed(&self, base: &Operand) -> Diagnostic {
        let (name, found) = (self.quote(base.span), base.value.source_type().describe());
        let message = format!("`{name}` is a single number, so it cannot be indexed");
        let error = mismatch(base.span, message).caption(format!("this is {found}"));
        error.help(if self.is_subscript(base) {
            "give one index for each dimension of the array, and no more"
        } else {
            "leave the brackets out, or make it an array; if it is a parameter, check the order of the arguments"
        })
    }

    /// An index, or those in a tuple.
    pub(super) fn indices(&self, operand: &Operand) -> Vec<Operand> {
        match (&operand.value, self.written(operand)) {
            (Value::Sequence(Brackets::Tuple, items), Some(ExprKind::Tuple(written))) => {
                let index = |(item, &id): (&Value, &ExprId)| Operand {
                    value: item.clone(),
                    span: self.tree[id].span,
                    expr: Some(id),
                };
                items.iter().zip(written).map(index).collect()
            }
            (Value::Sequence(Brackets::Tuple, items), _) => {
                items.iter().map(|it| operand.with(it)).collect()
            }
            _ => vec![operand.clone()],
        }
    }

    /// Only a negative literal counts from the end.
    fn is_from_end(&self, index: &Operand) -> bool {
        matches!(self.written(index), Some(&ExprKind::Unary { op: UnaryOp::Negate, operand })
            if matches!(&self.tree[operand].kind, ExprKind::Int(value) if value.bits() > 0))
    }

    pub(super) fn wrong_index_count(
        &self,
        base: &Operand,
        array: Array,
        given: usize,
        span: Span,
    ) -> Diagnostic {
        let (name, dimensions) = (self.quote(base.span), usize::from(array.of.dimensions));
        let message = format!(
            "`{name}` has {}, but is given {}",
            count(dimensions, "dimension"),
            count(given, "index")
        );
        mismatch(span, message).caption(format!("`{name}` is {}", base.value.source_type().describe())).help(if dimensions == 1 {
            format!("work out one index, as in `{name}[row * width + column]`, or give the array more dimensions with `.reshape()`")
        } else {
            format!("give {}, one for each dimension", count(dimensions, "index"))
        })
    }

    /// Checks the first indices of an array, and gives what they lead to.
    pub(super) fn locate(
        &mut self,
        base: &Operand,
        array: Array,
        indices: &[Operand],
        span: Span,
    ) -> Outcome<Place> {
        let mut values = Vec::new();
        for (axis, operand) in (0..).zip(indices) {
            if let Value::Array(_) = operand.value {
                let error = mismatch(operand.span, "an index must be an integer, not an array");
                return self
                    .fail(error.help("use one of its elements, in a loop if you need them all"));
            }
            let element = self.expect_integer(operand, "an index")?;
            let value = if self.is_from_end(operand) {
                self.count_from_end(array, axis, operand)
            } else {
                operand.value.clone()
            };
            values.push(Value::Scalar(
                self.convert(&value, element, operand.span),
                element,
            ));
        }
        if values.is_empty() {
            return Ok(Place::View(array));
        }
        self.probe(Probe::Index, &values, span);
        let mut operands = self.parts_of(&values, span);
        operands.insert(0, array.id);
        self.code.effect(
            Operation::Bound(self.quote(base.span).into()),
            &operands,
            span,
        );
        Ok(self.unchecked_place(array, &values, span))
    }

    /// An index that goes past the start stays as it was written, for the message.
    fn count_from_end(&mut self, array: Array, axis: u8, index: &Operand) -> Value {
        let (size, span) = (self.dimension(array, axis, index.span), index.span);
        let position = self.compute(Opcode::AddWrapping, &[&size, &index.value], span);
        let is_before_start = self.compute(Opcode::Less, &[&position, &Value::integer(0)], span);
        self.select(&is_before_start, &index.value, &position, span)
    }

    fn unchecked_place(&mut self, array: Array, indices: &[Value], span: Span) -> Place {
        let mut operands = Values::from_slice(&[array.id]);
        operands.extend(
            indices
                .iter()
                .map(|index| self.convert(index, Element::Int32, span)),
        );
        match array.of.dimensions - indices.len() as u8 {
            0 => Place::Element {
                operands,
                element: array.of.element,
            },
            dimensions => Place::View(self.view(
                Operation::Row,
                &operands,
                ArrayType {
                    dimensions,
                    ..array.of
                },
                span,
            )),
        }
    }

    /// The element or row at an index that is known to be in bounds.
    pub(super) fn item_at(&mut self, array: Array, index: &Value, span: Span) -> Value {
        let place = self.unchecked_place(array, std::slice::from_ref(index), span);
        self.load(&place, span)
    }

    pub(super) fn view(
        &mut self,
        operation: Operation,
        operands: &[ValueId],
        of: ArrayType,
        span: Span,
    ) -> Array {
        Array {
            id: self.code.emit(operation, operands, Type::Array(of), span),
            of,
        }
    }

    fn slice(&mut self, array: Array, slice: ExprId, span: Span) -> Outcome<Array> {
        let [lower, upper] = self.slice_bounds(slice)?;
        if lower.is_none() && upper.is_none() {
            return Ok(array);
        }
        let size = self.dimension(array, 0, span);
        let start = lower.map_or(Value::integer(0), |lower| self.clamp(&lower, &size));
        let stop = upper.map_or(size.clone(), |upper| self.clamp(&upper, &size));
        let stop = self.compute(Opcode::Maximum, &[&stop, &start], span);
        let length = self.compute(Opcode::SubtractWrapping, &[&stop, &start], span);
        let operands = [
            array.id,
            self.convert(&start, Element::Int32, span),
            self.convert(&length, Element::Int32, span),
        ];
        Ok(self.view(Operation::Slice, &operands, array.of, span))
    }

    fn slice_bounds(&mut self, slice: ExprId) -> Outcome<[Option<Operand>; 2]> {
        let ExprKind::Slice { lower, upper, step } = self.tree[slice].kind else {
            return Err(Poisoned);
        };
        let [lower, upper, step] = [lower, upper, step].map(|it| {
            it.map(|it| self.expr(it))
                .filter(|it| it.value != Value::NONE)
        });
        if let Some(step) = step.filter(|step| self.known_integer(&step.value) != Some(1)) {
            let error = unsupported(step.span, "a slice cannot have a step");
            return self
                .fail(error.help("loop over `range(start, stop, step)`, and index each element"));
        }
        for bound in lower.iter().chain(&upper) {
            self.expect_integer(bound, "the end of a slice")?;
        }
        Ok([lower, upper])
    }

    /// As in Python, a slice's end counts from the back if it is negative, and stops at either end.
    fn clamp(&mut self, bound: &Operand, size: &Value) -> Value {
        let (value, span, zero) = (&bound.value, bound.span, Value::integer(0));
        let from_front = self.compute(Opcode::Minimum, &[value, size], span);
        if self.known_integer(value).is_some_and(|known| known >= 0) {
            return from_front;
        }
        let from_back = self.compute(Opcode::AddWrapping, &[value, size], span);
        let from_back = self.compute(Opcode::Maximum, &[&from_back, &zero], span);
        let is_negative = self.compute(Opcode::Less, &[value, &zero], span);
        self.select(&is_negative, &from_back, &from_front, span)
    }

    fn item_of_sequence(
        &mut self,
        base: &Operand,
        brackets: Brackets,
        items: &[Value],
        index: ExprId,
    ) -> Outcome {
        let length = items.len() as i64;
        let from_front = |at: i64| if at < 0 { at + length } else { at };
        if let ExprKind::Slice { .. } = self.tree[index].kind {
            let mut ends = [0, length];
            for (end, bound) in ends.iter_mut().zip(self.slice_bounds(index)?) {
                if let Some(bound) = bound {
                    *end = from_front(self.constant_index(&bound)?).clamp(0, length);
                }
            }
            return Ok(Value::Sequence(
                brackets,
                items[ends[0] as usize..ends[0].max(ends[1]) as usize].into(),
            ));
        }
        let index = self.expr(index);
        let at = self.constant_index(&index)?;
        match usize::try_from(from_front(at))
            .ok()
            .and_then(|at| items.get(at))
        {
            Some(item) => Ok(item.clone()),
            None => {
                let found = base.value.source_type().describe();
                let mut error = mismatch(index.span, format!("{found} has no index {at}"));
                if matches!(self.written(base), Some(ExprKind::Attribute { name, .. }) if name.text == "shape")
                {
                    error = error.help("a shape has one size for each dimension of its array");
                }
                self.fail(error)
            }
        }
    }

    fn constant_index(&mut self, index: &Operand) -> Outcome<i64> {
        self.expect_integer(index, "an index")?;
        self.known_integer(&index.value).ok_or_else(|| {
            let error = unsupported(
                index.span,
                "a tuple or a list can only be indexed by a constant",
            )
            .caption("this is not known until the program runs");
            self.report(error.help("keep the values in an array"))
        })
    }
}
