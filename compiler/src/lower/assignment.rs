//! Assignment: to a variable, to an element, to a part of an array, or to several at once.

use tgc_assembler::{Element, Opcode, Type};
use tgc_diagnostics::{Span, count};

use super::errors::{mismatch, unsupported};
use super::index::Place;
use super::{Lowerer, Operand, Outcome, Poisoned};
use crate::Probe;
use crate::builtins::{Action, Device};
use crate::ir::Operation;
use crate::lower::Form;
use crate::syntax::ast::{BinaryOp, ExprId, ExprKind};
use crate::types::{Array, Value, rules};

impl Lowerer<'_> {
    pub(super) fn assignment(
        &mut self,
        targets: &[ExprId],
        value: ExprId,
        annotation: Option<ExprId>,
    ) {
        self.assigning = self
            .context
            .names
            .local(self.scope, targets[0])
            .map(|local| self.variable_name(local));
        let value = self.annotated_value(value, annotation);
        self.assigning = None;
        targets
            .iter()
            .for_each(|&target| self.assign(target, &value));
    }

    pub(super) fn assign(&mut self, target: ExprId, value: &Operand) {
        let span = self.tree[target].span;
        match &self.tree[target].kind {
            ExprKind::Tuple(targets) | ExprKind::List(targets) => {
                let items = self
                    .unpack(value, targets.len(), span)
                    .unwrap_or_else(|_| vec![Value::Poison; targets.len()]);
                for (&target, item) in targets.iter().zip(items) {
                    self.assign(target, &item.at(value.span));
                }
            }
            ExprKind::Subscript { base, indices } => {
                _ = self
                    .target_place(*base, indices, span)
                    .and_then(|place| self.store(&place, value, span));
            }
            ExprKind::Attribute { base, name } => {
                if self.expr(*base).value != Value::Poison {
                    let error = unsupported(span, format!("`.{}` cannot be assigned", name.text));
                    self.report(error.help("keep the value in a variable of its own"));
                }
            }
            _ => {
                let local = self.context.names.local(self.scope, target);
                local.inspect(|&local| self.assign_variable(local, value, span));
            }
        }
    }

    fn unpack(&mut self, value: &Operand, wanted: usize, targets: Span) -> Outcome<Vec<Value>> {
        let found = match &value.value {
            Value::Poison => return Err(Poisoned),
            Value::Sequence(_, items) if items.len() == wanted => return Ok(items.to_vec()),
            &Value::Array(array) => return Ok(self.unpack_array(array, wanted, value.span)),
            other => other.source_type().describe(),
        };
        let action = value
            .expr
            .and_then(|it| self.builtin_called(it))
            .map(|it| it.action);
        let help = if let Some(Action::Device(Device::Grid | Device::GridSize)) = action {
            "`grid(n)` and `gridsize(n)` give `n` values"
        } else {
            "write as many names on the left as there are values on the right"
        };
        let message = format!("cannot unpack {found} into {}", count(wanted, "name"));
        self.fail(
            mismatch(targets, message)
                .label(value.span, format!("this is {found}"))
                .help(help),
        )
    }

    /// Only a run knows whether the length is right.
    fn unpack_array(&mut self, array: Array, wanted: usize, span: Span) -> Vec<Value> {
        let length = self.dimension(array, 0, span);
        let fits = self.compute(Opcode::Equal, &[&length, &Value::integer(wanted)], span);
        let fits = self.convert(&fits, Element::Bool, span);
        let (name, names) = (self.quote(span), count(wanted, "name"));
        let message = format!("`{name}` is unpacked into {names}, but has another length");
        self.require(fits, &message, span);
        (0..wanted)
            .map(|index| self.item_at(array, &Value::integer(index), span))
            .collect()
    }

    fn target_place(&mut self, base: ExprId, indices: &[ExprId], span: Span) -> Outcome<Place> {
        let base = self.expr(base);
        if let Value::Sequence(..) = base.value {
            let error = unsupported(
                span,
                format!("{} cannot be changed", base.value.source_type().describe()),
            );
            return self.fail(error.help(
                "use an array: `zeros(n)` on the host, or `local.array(n, dtype)` in a kernel",
            ));
        }
        self.subscript_place(&base, indices, span)
    }

    fn store(&mut self, place: &Place, value: &Operand, span: Span) -> Outcome<()> {
        match place {
            Place::Element { operands, element } => {
                self.expect_scalar(value, "the value of an element")?;
                let mut operands = operands.clone();
                let stored = self.convert(&value.value, *element, value.span);
                operands.push(stored);
                let written = Value::Scalar(stored, rules::read(*element));
                self.record_target(Form::Element, &written, span);
                self.probe(Probe::Written, &[written], span);
                self.code.effect(Operation::Store, &operands, span);
                Ok(())
            }
            Place::View(view) => {
                self.expect_host(
                    span,
                    "assigning to many elements at once",
                    "give an index for each dimension, and loop over the elements",
                )?;
                self.fill(*view, value, span)
            }
        }
    }

    pub(super) fn augmented_assignment(
        &mut self,
        target: ExprId,
        op: BinaryOp,
        value: ExprId,
        span: Span,
    ) {
        let target_span = self.tree[target].span;
        if let ExprKind::Subscript { base, indices } = &self.tree[target].kind {
            let place = self.target_place(*base, indices, target_span);
            let old = place
                .as_ref()
                .map_or(Value::Poison, |place| self.load(place, target_span));
            let new = self.updated(&old.at(target_span), op, value, span);
            if let Ok(place @ Place::Element { .. }) = place {
                _ = self.store(&place, &new, target_span);
            }
        } else {
            let old = self.expr(target);
            let new = self.updated(&old, op, value, span);
            self.assign(target, &new);
        }
    }

    /// `old op value`. As in NumPy, an array is changed in place.
    fn updated(&mut self, old: &Operand, op: BinaryOp, value: ExprId, span: Span) -> Operand {
        let value = self.expr(value);
        let new = self
            .binary(op, old, &value, span)
            .and_then(|new| match old.value {
                Value::Array(array) => self.update_in_place(array, &new.at(span)),
                _ => Ok(new),
            });
        self.or_poison(new).at(span)
    }

    fn update_in_place(&mut self, array: Array, new: &Operand) -> Outcome {
        if matches!(new.value, Value::Array(result) if result.of.element.is_float() && !array.of.element.is_float())
        {
            let message = format!(
                "the result has floats, which do not fit back into this `{}` array",
                Type::Array(array.of)
            );
            let help = format!(
                "convert the array first, with `.astype({})`",
                Element::Float64
            );
            return self.fail(mismatch(new.span, message).help(help));
        }
        self.fill(array, new, new.span)?;
        Ok(Value::Array(array))
    }
}
