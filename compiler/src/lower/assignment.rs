//! Assignment: to a variable, to an element, to a part of an array, or to several at once.

use tgc_assembler::{Element, Opcode, ViewType};
use tgc_diagnostics::{Span, count};

use super::arrays::Place;
use super::errors::{mismatch, unsupported};
use super::{Lowerer, Operand, Outcome, Poisoned};

use crate::builtins::{Action, Device};

use crate::syntax::ast::{BinaryOp, ExprId, ExprKind};
use crate::types::Value;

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
            // A slice has other indices than the array that it is taken from.
            .filter(|_| !matches!(self.tree[value].kind, ExprKind::Subscript { .. }))
            .map(|local| self.variable_name(local));
        let takes_none = |&target| {
            self.context
                .names
                .local(self.scope, target)
                .is_some_and(|it| self.is_optional(it))
        };
        let value = match annotation {
            None if targets.iter().all(takes_none) => self.expr_or_absent(value),
            _ => self.annotated_value(value, annotation),
        };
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
            ExprKind::Subscript { .. } | ExprKind::Attribute { .. } => {
                _ = self
                    .target_place(target)
                    .and_then(|place| self.store(&place, value, span));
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
            array if array.dimensions().is_some() => {
                return Ok(self.unpack_array(array, wanted, value.span));
            }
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
    fn unpack_array(&mut self, array: &Value, wanted: usize, span: Span) -> Vec<Value> {
        let length = self.extent(array, 0, span);
        let fits = self.compute(Opcode::Equal, &[&length, &Value::integer(wanted)], span);

        let (name, names) = (self.quote(span), count(wanted, "name"));
        let message = format!("`{name}` is unpacked into {names}, but has another length");
        self.require(&fits, &message, span);
        (0..wanted)
            .map(|index| self.item_at(array, &Value::integer(index), span))
            .collect()
    }

    /// Where an assignment to a subscript or to a field goes.
    fn target_place(&mut self, target: ExprId) -> Outcome<Place> {
        let span = self.tree[target].span;
        let ((base, is_flat), indices) = match &self.tree[target].kind {
            ExprKind::Subscript { base, indices } => (self.indexed(*base), indices),
            ExprKind::Attribute { base, name } => {
                let base = self.expr(*base);
                if let Value::Records(..) | Value::Poison = base.value {
                    return self.field(&base, &name.text, name.span);
                }
                let error = unsupported(span, format!("`.{}` cannot be assigned", name.text));
                return self.fail(error.help("keep the value in a variable of its own"));
            }
            _ => return Err(Poisoned),
        };
        if let Value::Sequence(..) = base.value {
            let error = unsupported(
                span,
                format!("{} cannot be changed", base.value.source_type().describe()),
            );
            return self.fail(error.help(
                "use an array: `zeros(n)` on the host, or `local.array(n, dtype)` in a kernel",
            ));
        }
        self.subscript_place(&base, is_flat, indices, span)
    }

    pub(super) fn augmented_assignment(
        &mut self,
        target: ExprId,
        op: BinaryOp,
        value: ExprId,
        span: Span,
    ) {
        let target_span = self.tree[target].span;
        if let ExprKind::Subscript { .. } | ExprKind::Attribute { .. } = &self.tree[target].kind {
            let place = self.target_place(target);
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
            .and_then(|new| match old.value.view_type() {
                Some(of) => self.update_in_place(&old.value, of, &new.at(span)),
                _ => Ok(new),
            });
        self.or_poison(new).at(span)
    }

    fn update_in_place(&mut self, array: &Value, of: ViewType, new: &Operand) -> Outcome {
        if of.dtype.is_integral()
            && new
                .value
                .view_type()
                .is_some_and(|it| !it.dtype.is_integral())
        {
            let message =
                format!("the result has floats, which do not fit back into this `{of}` array");
            let help = format!(
                "convert the array first, with `.astype({})`",
                Element::Float64
            );
            return self.fail(mismatch(new.span, message).help(help));
        }
        self.fill(array, new, new.span)?;
        Ok(array.clone())
    }
}
