//! The type table: which value does each expression have? Editors and `--emit types` ask.

use tgc_diagnostics::Span;

use super::Lowerer;
use crate::ir::BlockId;
use crate::syntax::ast::{ExprId, ExprKind};
use crate::types::{Object, Value};

/// Which expressions get an entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Recorded {
    Nothing,
    /// Those that have a [`Form`].
    Named,
    Everything,
}

pub(crate) struct TypeEntry {
    pub span: Span,
    pub form: Option<Form>,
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
    pub(super) fn record_type(&mut self, read: ExprId, value: &Value) {
        let form = match self.tree[read].kind {
            ExprKind::Name(_) => Some(Form::Variable),
            ExprKind::Subscript { .. } => Some(Form::Element),
            ExprKind::Attribute { .. } => Some(Form::Attribute),
            _ => None,
        };
        self.record(form, value, self.tree[read].span, false);
    }

    /// For a part of a chain, such as the `a + b` of `a + b + c`, which has no node of its own.
    pub(super) fn record_link(&mut self, value: &Value, span: Span) {
        self.record(None, value, span, false);
    }

    pub(super) fn record_target(&mut self, form: Form, value: &Value, span: Span) {
        self.record(Some(form), value, span, true);
    }

    fn record(&mut self, form: Option<Form>, value: &Value, span: Span, is_target: bool) {
        let is_wanted = match self.context.recorded {
            _ if value.function().is_some() => false,
            _ if matches!(value, Value::Object(Object::Launch | Object::ForAll, _)) => false,
            Recorded::Nothing => false,
            Recorded::Named => form.is_some(),
            Recorded::Everything => true,
        };
        if let Some(block) = self
            .code
            .current
            .filter(|_| is_wanted && *value != Value::Poison)
        {
            self.type_table.push(TypeEntry {
                span,
                form,
                is_target,
                value: value.clone(),
                block,
            });
        }
    }
}
