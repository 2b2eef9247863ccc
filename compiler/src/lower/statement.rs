//! Statements: which part of lowering deals with each?

use super::Lowerer;
use crate::Probe;
use crate::syntax::ast::{self, ExprKind, StmtKind};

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
}
