//! `assert` and `raise`: with what message does the run stop?

use tgc_diagnostics::Span;

use super::errors::mismatch;
use super::strings::Text;
use super::{Lowerer, Outcome, Poisoned, Side};
use crate::builtins::{Action, Construct, Member, bare};
use crate::names::Meaning;
use crate::syntax::ast::{ExprId, ExprKind};
use crate::types::Value;

impl Lowerer<'_> {
    pub(super) fn assertion(&mut self, condition: ExprId, message: Option<ExprId>) {
        let is_test = self.context.names.files.is_test;
        if self.side == Side::Host && (is_test || self.compares_arrays(condition)) {
            return self.assertion_with_evidence(condition, message);
        }
        let span = self.tree[condition].span;
        _ = match message.map(|message| (message, &self.tree[message].kind)) {
            None => self.plain_assertion(condition, None, span),
            Some((_, ExprKind::String(message))) => {
                self.plain_assertion(condition, Some(message), span)
            }
            Some((message, _)) => self.assertion_with_values(condition, message, span),
        };
    }

    /// `raise ValueError("why")` is an assertion that always fails.
    pub(super) fn raise(&mut self, exception: ExprId, span: Span) -> Outcome {
        let written = match self.tree[exception].kind {
            ExprKind::Call { callee, .. } => callee,
            _ => exception,
        };
        let mut text = Text::default();
        text.push(self.source(self.tree[written].span));
        self.expect_exception(written)?;
        if let (true, Some(Member::Builtin(any))) = (written != exception, bare("Exception")) {
            let values = self.builtin_arguments(any, None, exception)?.rest;
            for (index, value) in values.iter().enumerate() {
                text.push(if index == 0 { ": " } else { ", " });
                self.write(&mut text, value, false)?;
            }
        }
        self.emit_text(text, Some(&Value::boolean(false)), span)?;
        Ok(Value::NONE)
    }

    fn expect_exception(&mut self, class: ExprId) -> Outcome<()> {
        let is_exception = match self.meaning(class) {
            Meaning::Builtin(builtin) => builtin.action == Action::Construct(Construct::Exception),
            _ => match self.expr(class).value {
                Value::Poison => return Err(Poisoned),
                value => self.is_exception(&value),
            },
        };
        if is_exception {
            return Ok(());
        }
        let error = mismatch(self.tree[class].span, "only an exception can be raised");
        self.fail(error.help("write `raise ValueError(\"why\")`"))
    }

    /// With no message, a comparison of two numbers shows them both.
    fn plain_assertion(
        &mut self,
        condition: ExprId,
        message: Option<&str>,
        span: Span,
    ) -> Outcome<()> {
        let mut text = Text::default();
        text.push(
            &message.map_or_else(|| format!("`{}` is false", self.quote(span)), str::to_owned),
        );
        let holds = match &self.tree[condition].kind {
            ExprKind::Compare { first, rest }
                if let (&[(operator, second)], None) = (&rest[..], message)
                    && !operator.op.is_word() =>
            {
                let (left, right) = (self.expr(*first), self.expr(second));
                let holds = self.compare(operator.op, &left, &right)?.at(span);
                if holds.value.scalar_type().is_some() {
                    for (words, side) in [
                        (": the left side is ", &left),
                        (" and the right side is ", &right),
                    ] {
                        text.push(words);
                        self.write(&mut text, side, true)?;
                    }
                }
                holds
            }
            _ => self.expr(condition),
        };
        let holds = self.truth(&holds)?;
        self.emit_text(text, Some(&holds), span)
    }

    /// The message is worked out only if the condition is false.
    fn assertion_with_values(
        &mut self,
        condition: ExprId,
        message: ExprId,
        span: Span,
    ) -> Outcome<()> {
        let (mut failed, mut end) = (
            self.junction("assert", span),
            self.junction("end_assert", span),
        );
        self.condition(condition, &mut end, &mut failed);
        self.place(&failed);
        let (message, mut text) = (self.expr(message), Text::default());
        let outcome = self
            .write(&mut text, &message, false)
            .and_then(|()| self.emit_text(text, Some(&Value::boolean(false)), span));
        self.jump(&mut end, None);
        self.place(&end);
        outcome
    }
}
