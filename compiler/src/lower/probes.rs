//! Which [`Probe`]s does a function get? None, unless the options ask for them.

use tgc_assembler::Element;
use tgc_diagnostics::Span;

use super::debug_types::fields;
use super::flow::Junction;
use super::{Lowerer, Operand};
use crate::Probe;
use crate::ir::Operation;
use crate::syntax::ast::{ExprId, ExprKind, IfArm};
use crate::types::{Constant, Value};

/// A longer tuple is not watched, so that the code stays in step with the source.
const MOST_VALUES: usize = 8;
const MOST_FIELDS: usize = 16;

impl Lowerer<'_> {
    /// Watches a scalar, an array, records or a tuple of scalars.
    pub(super) fn probe_value(&mut self, probe: Probe, value: &Value, span: Span) {
        let items = value.items();
        let can_watch = match value {
            Value::Array(_) | Value::View(_) => true,
            Value::Records(_, arrays) => arrays.len() <= MOST_FIELDS,
            _ => (1..=MOST_VALUES).contains(&items.len()) && items.iter().all(fits_registers),
        };
        if self.context.probes && can_watch {
            self.probe(probe, items, span);
        }
    }

    /// Watches what a name, an attribute or a call gave. A constant needs no watching.
    pub(super) fn probe_expression(&mut self, id: ExprId, operand: &Operand) {
        let is_named = matches!(
            self.tree[id].kind,
            ExprKind::Name(_) | ExprKind::Attribute { .. } | ExprKind::Call { .. }
        );
        if self.context.probes && is_named && !operand.value.is_constant() {
            self.probe_value(Probe::Read, &operand.value, operand.span);
        }
    }

    /// As [`Self::condition`], but a probe needs the answer in a register first.
    pub(super) fn probed_condition(&mut self, arm: &IfArm, yes: &mut Junction, no: &mut Junction) {
        if !self.context.probes {
            return self.condition(arm.condition, yes, no);
        }
        let span = self.tree[arm.condition].span;
        let holds = self.choose(arm.condition, span, |_, holds| {
            Value::boolean(holds).at(span)
        });
        self.probe_value(Probe::Condition, &holds, arm.keyword.to(span));
        self.branch(&holds, yes, no, span);
    }

    pub(super) fn probe(&mut self, probe: Probe, values: &[Value], span: Span) {
        if !self.context.probes {
            return;
        }
        let mut operands = vec![self.convert(&Value::boolean(true), Element::Bool, span)];
        let mut types = Vec::new();
        for value in values {
            if let Value::Records(records, arrays) = value {
                for (name, of, array) in fields(records, arrays) {
                    operands.extend(self.parts_of([array], span));
                    types.push((of, name));
                }
            } else if let Some(of) = value.source_type().debug_type() {
                operands.extend(self.parts_of([value], span));
                let is_extended = of.view.is_none() && of.machine_type().is_some();
                let of = if is_extended {
                    of.dtype.register().into()
                } else {
                    of
                };
                types.push((of, String::new()));
            }
        }
        let format = probe.format(types);
        self.code
            .effect(Operation::Assert(Box::new(format)), &operands, span);
    }
}

fn fits_registers(value: &Value) -> bool {
    match value {
        Value::Constant(Constant::Integer(integer, _)) => i64::try_from(integer).is_ok(),
        other => other.scalar_type().is_some(),
    }
}
