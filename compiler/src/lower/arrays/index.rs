//! Subscripts: which element or which view does `a[…]` mean, and is it in bounds?

use tgc_assembler::{Element, Intrinsic, Opcode, Type, ViewType};
use tgc_diagnostics::{Code, Diagnostic, Span, Subscript, count};

use super::Place;
use super::slice::Selection;
use crate::Probe;
use crate::ir::{Operation, Subscripted};
use crate::lower::errors::{mismatch, unsupported};
use crate::lower::{Lowerer, Operand, Outcome};
use crate::names::Meaning;
use crate::syntax::ast::{ExprId, ExprKind, UnaryOp};
use crate::types::{Brackets, CompileTimeValue, Value, numpy, rules};

/// One place between the brackets.
pub(in crate::lower) enum Index {
    At(Operand),
    Slice([Option<Operand>; 3]),
    NewAxis,
}

/// What a check of bounds knows of one dimension.
enum Checked {
    Index(Value),
    /// As it is written.
    Slice(String),
}

impl Checked {
    fn index(&self) -> Option<Value> {
        match self {
            Self::Index(index) => Some(index.clone()),
            Self::Slice(_) => None,
        }
    }
}

impl Lowerer<'_> {
    pub(in crate::lower) fn subscript(
        &mut self,
        base: ExprId,
        indices: &[ExprId],
        span: Span,
    ) -> Outcome {
        let (base, is_flat) = self.indexed(base);
        match (&base.value, indices) {
            (kernel, _) if kernel.function().is_some() => self.configure(&base, indices, span),
            (Value::Sequence(brackets, items), &[index]) => {
                self.item_of_sequence(&base, brackets.plain(), items, index, span)
            }
            (&Value::CompileTime(CompileTimeValue::Dtype(dtype)), _) => {
                self.array_type(dtype, indices, span)
            }
            (Value::CompileTime(CompileTimeValue::Class(_)), &[name]) => {
                self.member_named(&base, name)
            }
            _ => {
                let place = self.subscript_place(&base, is_flat, indices, span)?;
                Ok(self.load(&place, span))
            }
        }
    }

    /// What stands before the brackets, and whether `.flat` follows it. That is no value of its
    /// own, since no strides can describe it.
    pub(in crate::lower) fn indexed(&mut self, base: ExprId) -> (Operand, bool) {
        let ExprKind::Attribute { base: owner, name } = &self.tree[base].kind else {
            return (self.expr(base), false);
        };
        if name.text != "flat" || !matches!(self.meaning(base), Meaning::Computed) {
            return (self.expr(base), false);
        }
        let (owner, span) = (self.expr(*owner), self.tree[base].span);
        if owner.value.view_type().is_some() {
            return (owner.value.at(span), true);
        }
        let value = self.attribute(&owner, name);
        (self.or_poison(value).at(span), false)
    }

    pub(in crate::lower) fn subscript_place(
        &mut self,
        base: &Operand,
        is_flat: bool,
        written: &[ExprId],
        span: Span,
    ) -> Outcome<Place> {
        let (mut indices, mut ellipsis) = (Vec::new(), None);
        for &index in written {
            if let ExprKind::Ellipsis = self.tree[index].kind {
                if ellipsis.replace(indices.len()).is_some() {
                    return self.fail(mismatch(
                        self.tree[index].span,
                        "only one `...` can stand among the indices",
                    ));
                }
            } else if let ExprKind::Slice { .. } = self.tree[index].kind {
                indices.push(Index::Slice(self.slice_bounds(index)?));
            } else {
                let operand = self.expr(index);

                indices.extend(self.indices(&operand));
            }
        }
        if let Some(at) = ellipsis {
            let given = indices
                .iter()
                .filter(|it| !matches!(it, Index::NewAxis))
                .count();
            let rest = given..base.value.dimensions().unwrap_or(0);
            indices.splice(at..at, rest.map(|_| Index::Slice([None, None, None])));
        }
        match (&base.value, &indices[..]) {
            (value, _) if value.scalar_type().is_some() => self.fail(self.number_indexed(base)),
            (Value::Records(..), [Index::At(index)])
                if let Some(name) = index.value.as_string() =>
            {
                self.field(base, &name, index.span)
            }
            (Value::Records(records, _), [Index::At(index)])
                if records.dimensions == 0
                    && let Some(at) = self.known_integer(&index.value)
                    && let Some(field) = records.fields.get(at as usize) =>
            {
                self.field(base, &field.name, index.span)
            }
            (_, [Index::At(index)]) if is_flat => {
                let size = self.size(&base.value, span);
                let index = self.counted_from_front(index, |_| size.clone())?;
                self.check_bounds(base, &[Checked::Index(index.clone())], &[size], span);
                let index = self.narrowed(&index, span);
                Ok(self.flat_element(&base.value, &index, span))
            }
            _ if is_flat => self.fail(mismatch(span, "`.flat` takes one integer as its index")),
            _ => self.locate(base, &indices, span),
        }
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
    pub(in crate::lower) fn indices(&self, operand: &Operand) -> Vec<Index> {
        let operands = match (&operand.value, self.written(operand)) {
            (Value::Sequence(Brackets::Tuple, items), Some(ExprKind::Tuple(written))) => {
                let index = |(item, &id): (&Value, &ExprId)| Operand {
                    value: item.clone(),
                    span: self.tree[id].span,
                    expr: Some(id),
                };
                items.iter().zip(written).map(index).collect()
            }
            (Value::Sequence(Brackets::Tuple | Brackets::Named(_), items), _) => {
                items.iter().map(|it| operand.with(it)).collect()
            }
            _ => vec![operand.clone()],
        };
        let is_new_axis = |it: &Operand| {
            it.value == Value::NONE
                && !matches!(
                    self.written(it),
                    Some(ExprKind::Call { .. } | ExprKind::Name(_))
                )
        };
        operands
            .into_iter()
            .map(|it| {
                if is_new_axis(&it) {
                    Index::NewAxis
                } else {
                    Index::At(it)
                }
            })
            .collect()
    }

    pub(in crate::lower) fn wrong_index_count(
        &self,
        base: &Operand,
        given: usize,
        span: Span,
    ) -> Diagnostic {
        let (name, dimensions) = (self.quote(base.span), base.value.dimensions().unwrap_or(0));
        let message = format!(
            "`{name}` has {}, but is given {}",
            count(dimensions, "dimension"),
            count(given, "index")
        );
        let help = match dimensions {
            1 => format!(
                "work out one index, as in `{name}[row * width + column]`, or give the array more dimensions with `.reshape()`"
            ),
            _ => format!(
                "give {}, one for each dimension",
                count(dimensions, "index")
            ),
        };
        let caption = format!("`{name}` is {}", base.value.source_type().describe());
        mismatch(span, message).caption(caption).help(help)
    }

    /// Checks the indices of an array, and gives what they lead to.
    pub(in crate::lower) fn locate(
        &mut self,
        base: &Operand,
        indices: &[Index],
        span: Span,
    ) -> Outcome<Place> {
        let (array, dimensions) = (
            &base.value,
            self.expect_dimensions(base, "what is indexed")?,
        );
        let added = indices
            .iter()
            .filter(|it| matches!(it, Index::NewAxis))
            .count();
        if (indices.is_empty() && dimensions > 0) || indices.len() - added > dimensions {
            return self.fail(self.wrong_index_count(base, indices.len() - added, span));
        }
        self.check_dimensions(dimensions + added, span)?;
        let (mut selections, mut checked) = (Vec::new(), Vec::new());
        for index in indices {
            let axis = checked.len();
            selections.push(match index {
                Index::At(index) => {
                    let index = self
                        .counted_from_front(index, |this| this.extent(array, axis, index.span))?;
                    checked.push(Checked::Index(index.clone()));
                    Selection::At(index)
                }
                Index::Slice(bounds) => {
                    checked.push(Checked::Slice(self.slice_text(bounds)));
                    self.slice(array, axis, bounds, span)
                }
                Index::NewAxis => Selection::NewAxis,
            });
        }
        let leading: Vec<Value> = checked.iter().map_while(Checked::index).collect();
        let given = checked.iter().filter_map(Checked::index).count();
        match array {
            _ if given == 0 => {}
            Value::Array(array) if leading.len() == given => {
                self.probe(Probe::Index, &leading, span);
                let mut operands = self.parts_of(&leading, span);
                operands.insert(0, array.id);
                self.code.effect(
                    Operation::Bound(self.quote(base.span).into()),
                    &operands,
                    span,
                );
            }
            _ => {
                let shape = self.shape(array, span);
                self.check_bounds(base, &checked, &shape, span);
            }
        }
        for selection in &mut selections {
            if let Selection::At(index) = selection {
                *index = self.narrowed(index, span);
            }
        }
        Ok(self.selected(array, &selections, span))
    }

    pub(in crate::lower) fn check_dimensions(
        &mut self,
        dimensions: usize,
        span: Span,
    ) -> Outcome<()> {
        if dimensions <= ViewType::DIMENSIONS {
            return Ok(());
        }
        let message = format!(
            "an array has at most {} dimensions, not {dimensions}",
            ViewType::DIMENSIONS
        );
        self.fail(Diagnostic::new(Code::Limit, span, message))
    }

    /// Stops the run unless each index is inside its dimension. `places` has one for each
    /// dimension that the subscript names.
    fn check_bounds(&mut self, base: &Operand, places: &[Checked], shape: &[Value], span: Span) {
        let mut array = &base.value;
        while let Value::Records(_, fields) = array {
            array = &fields[0];
        }
        let storage = match array {
            Value::Array(array) => array.id,
            view => self.view_of(view, span).storage,
        };
        let indices: Vec<Value> = places.iter().filter_map(Checked::index).collect();
        self.probe(Probe::Index, &indices, span);
        let mut operands = self.parts_of(&indices, span);
        operands.insert(0, storage);
        operands.extend(
            shape
                .iter()
                .map(|size| self.convert(size, Element::Int32, span)),
        );
        let places = places.iter().map(|place| match place {
            Checked::Index(_) => Subscript::INDEX,
            Checked::Slice(text) => text,
        });
        let view = Subscripted {
            name: self.quote(base.span),
            places: places.collect::<Vec<_>>().join(", "),
        };
        self.code
            .effect(Operation::Inside(Box::new(view)), &operands, span);
    }

    /// A slice as it is written, unless that has a comma, which parts the places of a subscript.
    fn slice_text(&self, bounds: &[Option<Operand>; 3]) -> String {
        let given = if bounds[2].is_some() {
            &bounds[..]
        } else {
            &bounds[..2]
        };
        let quote = |bound: &Option<Operand>| {
            bound
                .as_ref()
                .map_or(String::new(), |it| self.quote(it.span))
        };
        let text = given.iter().map(quote).collect::<Vec<_>>().join(":");
        if text.contains(',') {
            "…:…".to_owned()
        } else {
            text
        }
    }

    /// An index in the machine's type, with `size` added where it counts from the end. One that
    /// goes past the start stays as it was written, for the message.
    fn counted_from_front(
        &mut self,
        index: &Operand,
        size: impl FnOnce(&mut Self) -> Value,
    ) -> Outcome {
        let span = index.span;
        if index.value.dimensions().is_some() {
            let error = mismatch(span, "an index must be an integer, not an array");
            return self
                .fail(error.help("use one of its elements, in a loop if you need them all"));
        }
        let dtype = self.expect_integer(index, "an index")?;
        let mut value = self.as_index(&index.value, span);
        let may_be_negative =
            !dtype.is_unsigned() && self.known_integer(&value).is_none_or(|it| it < 0);
        let is_written_so =
            self.is_negative_literal(index) || (self.rules.wraps_indices() && value.is_constant());
        if may_be_negative && is_written_so {
            let size = size(self);
            let position = self.compute(Opcode::AddWrapping, &[&size, &value], span);
            let is_before_start = self.test(Opcode::Less, &position, 0, span);
            value = self.select(&is_before_start, &value, &position, span);
            return Ok(self.in_register(&value, span));
        }
        let value = self.in_register(&value, span);
        match value {
            Value::Scalar(id, dtype) if may_be_negative && self.rules.wraps_indices() => {
                let size = size(self);
                let operands = [id, self.convert(&size, Element::Int32, span)];
                let wrap = Operation::Intrinsic(Intrinsic::WrapIndex, dtype.register());
                Ok(self
                    .code
                    .value(wrap, &operands, Type::Scalar(dtype.register()), span))
            }
            _ => Ok(value),
        }
    }

    fn in_register(&mut self, index: &Value, span: Span) -> Value {
        let dtype = rules::index(index.scalar_type().unwrap_or(Element::Int32.into()));
        Value::Scalar(self.convert(index, dtype, span), dtype)
    }

    fn is_negative_literal(&self, index: &Operand) -> bool {
        matches!(self.written(index), Some(&ExprKind::Unary { op: UnaryOp::Negate, operand })
            if matches!(&self.tree[operand].kind, ExprKind::Int(value) if value.bits() > 0))
    }

    /// The element or row at an index that is known to be in bounds.
    pub(in crate::lower) fn item_at(&mut self, array: &Value, index: &Value, span: Span) -> Value {
        let index = self.narrowed(index, span);
        let place = self.selected(array, &[Selection::At(index)], span);
        self.load(&place, span)
    }

    fn item_of_sequence(
        &mut self,
        base: &Operand,
        brackets: Brackets,
        items: &[Value],
        index: ExprId,
        span: Span,
    ) -> Outcome {
        let length = items.len() as i64;
        if let ExprKind::Slice { .. } = self.tree[index].kind {
            let mut known = [None; 3];
            for (known, bound) in known.iter_mut().zip(self.slice_bounds(index)?) {
                *known = bound.map(|it| self.constant_index(&it)).transpose()?;
            }
            let step = known[2].unwrap_or(1).clamp(-length - 1, length + 1);
            let [lower, upper] = [known[0], known[1]].map(|it| {
                it.map_or(Value::NONE, |it| {
                    Value::integer(it.clamp(-length - 1, length))
                })
            });
            let arguments = [
                &lower,
                &upper,
                &Value::integer(step),
                &Value::integer(length),
            ];
            let range = self.call_library("slice_range", &arguments, self.tree[index].span);
            let [first, count] = [0, 1].map(|it| {
                range
                    .items()
                    .get(it)
                    .and_then(|it| self.known_integer(it))
                    .unwrap_or(0)
            });
            return Ok(Value::Sequence(
                brackets,
                (0..count)
                    .map(|at| items[(first + at * step) as usize].clone())
                    .collect(),
            ));
        }
        let index = self.expr(index);
        self.item_by_index(base, items, &index, span)
    }

    pub(in crate::lower) fn item_by_index(
        &mut self,
        base: &Operand,
        items: &[Value],
        index: &Operand,
        span: Span,
    ) -> Outcome {
        self.expect_integer(index, "an index")?;
        if self.known_integer(&index.value).is_none() {
            return self.chosen_item(base, items, index, span);
        }
        let (at, length) = (self.constant_index(index)?, items.len() as i64);
        let position = usize::try_from(if at < 0 { at + length } else { at });
        if let Some(item) = position.ok().and_then(|it| items.get(it)) {
            return Ok(item.clone());
        }
        let found = base.value.source_type().describe();
        let mut error = mismatch(index.span, format!("{found} has no index {at}"));
        if matches!(self.written(base), Some(ExprKind::Attribute { name, .. }) if name.text == "shape")
        {
            error = error.help("a shape has one size for each dimension of its array");
        }
        self.fail(error)
    }

    /// The item at an index that only the run knows.
    fn chosen_item(
        &mut self,
        base: &Operand,
        items: &[Value],
        index: &Operand,
        span: Span,
    ) -> Outcome {
        let length = Value::integer(items.len());
        if items.is_empty() {
            return self.fail(mismatch(span, "this is empty, so it cannot be indexed"));
        }
        let position = self.counted_from_front(index, |_| length.clone())?;
        // The machine checks only the indices of arrays, so one with no memory stands in.
        let nothing = numpy::array(Element::Int32, 1);
        let stand_in = Value::of_type(self.code.undefined(nothing, span), nothing);
        self.check_bounds(
            &base.with(&stand_in),
            &[Checked::Index(position.clone())],
            &[length],
            span,
        );
        let items = items
            .iter()
            .map(|it| it.clone().typed_by(self.rules).at(base.span))
            .collect();
        Ok(self.pick(&position, items, span))
    }

    fn constant_index(&mut self, index: &Operand) -> Outcome<i64> {
        self.expect_integer(index, "an index")?;
        self.known_integer(&index.value).ok_or_else(|| {
            let error = unsupported(
                index.span,
                "a tuple or a list can only be sliced by constants",
            )
            .caption("this is not known until the program runs");
            self.report(error.help("keep the values in an array"))
        })
    }
}
