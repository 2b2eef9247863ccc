//! Statements: which part of lowering deals with each?

use tgc_diagnostics::StaleCopy;

use super::Lowerer;
use crate::Probe;
use crate::syntax::ast::{self, ExprId, ExprKind, StmtKind};
use crate::types::Value;

impl<'a> Lowerer<'a> {
    /// The body of an `if`, a `case` or a loop.
    pub(super) fn block(&mut self, block: &'a ast::Block) {
        self.depth += 1;
        block.iter().for_each(|statement| self.statement(statement));
        self.depth -= 1;
    }

    pub(super) fn statement(&mut self, statement: &'a ast::Stmt) {
        if !self.goes_on(statement.span) {
            return;
        }
        let span = statement.span;
        self.probe(Probe::Statement, &[], span);
        match &statement.kind {
            StmtKind::Expr(expr) if matches!(self.tree[*expr].kind, ExprKind::Ellipsis) => {}
            StmtKind::Expr(expr) => {
                let operand = self.expr_or_absent(*expr);
                if operand.value.source_type().is_callable() {
                    _ = self.uncalled::<()>(&operand);
                }
                self.note_lost_copy(*expr, &operand.value);
            }
            StmtKind::Assign { targets, value } => self.assignment(targets, *value, None),
            StmtKind::AnnotatedAssign {
                target,
                annotation,
                value,
            } => {
                value.inspect(|&value| self.assignment(&[*target], value, Some(*annotation)));
            }
            StmtKind::AugmentedAssign {
                target,
                operator,
                value,
            } => {
                self.augmented_assignment(*target, operator.op, *value, span);
            }
            StmtKind::If { arms, otherwise } => self.if_statement(span, arms, otherwise),
            StmtKind::Match { subject, cases } => self.match_statement(span, *subject, cases),
            StmtKind::While {
                condition,
                body,
                otherwise,
            } => self.while_loop(span, *condition, body, otherwise),
            StmtKind::For {
                target,
                iterable,
                body,
                otherwise,
            } => self.for_loop(span, *target, *iterable, body, otherwise),
            StmtKind::Break => self.leave_round(true, span),
            StmtKind::Continue => self.leave_round(false, span),
            StmtKind::Return(value) => self.return_statement(span, *value),
            StmtKind::Raise(exception) => {
                let raised = self.raise(*exception, span);
                self.or_poison(raised);
                _ = self.never_continue(span);
            }
            StmtKind::Assert { condition, message } => self.assertion(*condition, *message),
            StmtKind::Error { .. } => self.has_broken_statement = true,
            StmtKind::Pass
            | StmtKind::Global(_)
            | StmtKind::Import(_)
            | StmtKind::FromImport(_)
            | StmtKind::Function(_) => {}
        }
    }

    /// `d.copy_to_host()` as a statement fills no array, though it looks as if it did.
    fn note_lost_copy(&mut self, expr: ExprId, result: &Value) {
        if let ExprKind::Call {
            callee,
            arguments,
            keywords,
        } = &self.tree[expr].kind
            && matches!(&self.tree[*callee].kind, ExprKind::Attribute { name, .. } if name.text == "copy_to_host")
            && arguments.is_empty()
            && keywords.is_empty()
            && result.dimensions().is_some()
        {
            let sources = &self.context.names.files.sources;
            (self.findings).push(StaleCopy::thrown_away(self.tree[expr].span, sources));
        }
    }
}
