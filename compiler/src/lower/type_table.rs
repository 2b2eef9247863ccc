//! Sightings: which value does each variable, element and attribute have? Only editors ask.

use tgc_diagnostics::Span;

use super::Lowerer;
use crate::ir::BlockId;
use crate::syntax::ast::{ExprId, ExprKind};
use crate::types::Value;

pub(crate) struct Sighting {
    pub span: Span,
    pub form: Form,
    /// The value is assigned here, not read.
    pub is_target: bool,
    pub value: Value,
    pub block: BlockId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `a`
    Variable,
    /// `a[i]`
    Element,
    /// `a.size`, `threadIdx.x`
    Attribute,
}

impl Lowerer<'_> {
    pub(super) fn sight(&mut self, read: ExprId, value: &Value) {
        let form = match self.tree[read].kind {
            ExprKind::Name(_) => Form::Variable,
            ExprKind::Subscript { .. } => Form::Element,
            ExprKind::Attribute { .. } => Form::Attribute,
            _ => return,
        };
        self.add_sighting(form, value, self.tree[read].span, false);
    }

    pub(super) fn sight_target(&mut self, form: Form, value: &Value, span: Span) {
        self.add_sighting(form, value, span, true);
    }

    fn add_sighting(&mut self, form: Form, value: &Value, span: Span, is_target: bool) {
        let is_wanted = self.context.sightings && !matches!(value, Value::Poison);
        if let Some(block) = self.code.current.filter(|_| is_wanted) {
            self.sightings.push(Sighting {
                span,
                form,
                is_target,
                value: value.clone(),
                block,
            });
        }
    }
}
