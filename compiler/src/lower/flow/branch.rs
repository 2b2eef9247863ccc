//! Choices: `if`, `match`, and the expressions that skip some of their operands.

use num_traits::ToPrimitive;
use rustc_hash::FxHashSet;
use tgc_assembler::Element;
use tgc_diagnostics::Span;

use super::Junction;
use super::liveness::is_wildcard;
use super::merge::Merged;
use crate::ir::Terminator;
use crate::lower::errors::mismatch;
use crate::lower::{Lowerer, Operand, Outcome};
use crate::syntax::ast::{
    self, CompareOp, ExprId, ExprKind, LogicalOp, Operator, PatternKind, UnaryOp,
};
use crate::types::{Value, rules};

impl<'a> Lowerer<'a> {
    pub(in crate::lower) fn if_statement(
        &mut self,
        span: Span,
        arms: &'a [ast::IfArm],
        otherwise: &'a ast::Block,
    ) {
        let mut end = self
            .junction("end_if", arms[0].keyword)
            .merging(&self.liveness.after[&span]);
        let before = self.variables.checkpoint();
        for (index, arm) in arms.iter().enumerate() {
            let mut then = self.junction("then", arm.keyword);
            let is_last = index + 1 == arms.len() && otherwise.is_empty();
            let mut next = (!is_last).then(|| self.junction("else", arm.keyword));
            self.probed_condition(arm, &mut then, next.as_mut().unwrap_or(&mut end));
            self.place(&then);
            self.block(&arm.body);
            self.jump(&mut end, None);
            self.variables.restore(before);
            next.inspect(|next| self.place(next));
        }
        self.block(otherwise);
        self.jump(&mut end, None);
        self.place(&end);
    }

    pub(in crate::lower) fn match_statement(
        &mut self,
        span: Span,
        subject: ExprId,
        cases: &'a [ast::Case],
    ) {
        let subject = self.expr(subject);
        let element = self
            .expect_integer(&subject, "the subject of `match`")
            .map_or(Element::Int64, |it| rules::index(it).register());
        let value = self.convert(&subject.value, element, subject.span);
        let mut end = self
            .junction("end_match", subject.span)
            .merging(&self.liveness.after[&span]);
        let mut arms: Vec<Junction> = cases
            .iter()
            .map(|case| self.junction("case", case.span))
            .collect();
        let (mut edges, mut seen) = (Vec::new(), FxHashSet::default());
        for (case, arm) in cases.iter().zip(&mut arms) {
            for number in case
                .patterns
                .iter()
                .filter_map(|pattern| possible_number(pattern, element))
            {
                if seen.insert(number) {
                    edges.push((number, self.edge_to(arm, edges.len(), None)));
                }
            }
        }
        let fallback = cases
            .iter()
            .position(is_wildcard)
            .map_or(&mut end, |index| &mut arms[index]);
        let default = self.edge_to(fallback, edges.len(), None);
        self.code.terminate(
            Terminator::Switch {
                value,
                cases: edges,
                default,
            },
            Some(subject.span),
        );
        let before = self.variables.checkpoint();
        for (case, arm) in cases.iter().zip(&arms) {
            self.place(arm);
            self.block(&case.body);
            self.jump(&mut end, None);
            self.variables.restore(before);
        }
        self.place(&end);
    }

    /// Goes to `yes` if an expression is true, and else to `no`, with no `bool` for `and` and `or`.
    pub(in crate::lower) fn condition(
        &mut self,
        id: ExprId,
        yes: &mut Junction,
        no: &mut Junction,
    ) {
        let span = self.tree[id].span;
        match &self.tree[id].kind {
            ExprKind::Unary {
                op: UnaryOp::Not,
                operand,
            } => self.condition(*operand, no, yes),
            ExprKind::Logical { op, operands } => {
                let (&last, others) = operands.split_last().expect("`and` and `or` have operands");
                for &operand in others {
                    let mut next = self.junction(op.symbol(), self.tree[operand].span);
                    match op {
                        LogicalOp::And => self.condition(operand, &mut next, no),
                        LogicalOp::Or => self.condition(operand, yes, &mut next),
                    }
                    self.place(&next);
                }
                self.condition(last, yes, no);
            }
            ExprKind::Compare { first, rest } => self.comparison_chain(*first, rest, yes, no),
            _ => {
                let operand = self.expr(id);
                self.branch_on(&operand.value.at(span), yes, no);
            }
        }
    }

    fn comparison_chain(
        &mut self,
        first: ExprId,
        rest: &[(Operator<CompareOp>, ExprId)],
        yes: &mut Junction,
        no: &mut Junction,
    ) {
        let mut left = self.compared(rest[0].0.op, first);
        for (index, &(operator, right)) in rest.iter().enumerate() {
            let (holds, right) = self.compare_with(operator.op, &left, right);
            let holds = self.or_poison(holds).at(left.span.to(right.span));
            self.record_link(&holds.value, holds.span);
            let mut next = (index + 1 < rest.len()).then(|| self.junction("and", right.span));
            self.branch_on(&holds, next.as_mut().unwrap_or(yes), no);
            next.inspect(|next| self.place(next));
            left = right;
        }
    }

    fn branch_on(&mut self, operand: &Operand, yes: &mut Junction, no: &mut Junction) {
        let truth = self.truth(operand).unwrap_or(Value::Poison);
        self.branch(&truth, yes, no, operand.span);
    }

    /// A value as a `bool`.
    pub(in crate::lower) fn truth(&mut self, operand: &Operand) -> Outcome {
        match &operand.value {
            Value::Array(_) | Value::View(_) => self.fail(
                mismatch(operand.span, "a whole array is neither true nor false")
                    .caption(format!(
                        "this is {}",
                        operand.value.source_type().describe()
                    ))
                    .help("test one element, or on the host write `all(…)` or `any(…)`"),
            ),
            value if *value == Value::NONE => Ok(Value::boolean(false)),
            value => match value.as_string() {
                Some(text) => Ok(Value::boolean(!text.is_empty())),
                None => {
                    self.expect_number(operand, "a condition")?;
                    Ok(self.cast(value, Element::Bool, operand.span))
                }
            },
        }
    }

    /// `then if condition else otherwise`, where `arm` lowers either side.
    pub(in crate::lower) fn choose(
        &mut self,
        condition: ExprId,
        span: Span,
        mut arm: impl FnMut(&mut Self, bool) -> Operand,
    ) -> Value {
        let (mut then, mut otherwise) = (self.junction("then", span), self.junction("else", span));
        let mut end = self.junction("end_if", span);
        self.condition(condition, &mut then, &mut otherwise);
        for (junction, holds) in [(then, true), (otherwise, false)] {
            self.place(&junction);
            let result = arm(self, holds);
            self.jump(&mut end, Some(result));
        }
        self.place_with_result(&end, Merged::Expression)
    }

    /// `and` and `or` give the operand that decided.
    pub(in crate::lower) fn logical(
        &mut self,
        op: LogicalOp,
        operands: &[ExprId],
        span: Span,
    ) -> Value {
        let mut end = self.junction(&format!("end_{}", op.symbol()), span);
        for (index, &operand) in operands.iter().enumerate() {
            let mut operand = self.expr(operand);
            if index + 1 == operands.len() {
                self.jump(&mut end, Some(operand));
                break;
            }
            let (mut decided, mut next) = (
                self.junction("decided", operand.span),
                self.junction(op.symbol(), operand.span),
            );
            let truth = self.truth(&operand).unwrap_or(Value::Poison);
            match op {
                LogicalOp::And => self.branch(&truth, &mut next, &mut decided, operand.span),
                LogicalOp::Or => self.branch(&truth, &mut decided, &mut next, operand.span),
            }
            if truth == Value::Poison {
                operand.value = Value::Poison;
            }
            self.place(&decided);
            self.jump(&mut end, Some(operand));
            self.place(&next);
        }
        self.place_with_result(&end, Merged::Expression)
    }

    /// The item that a run-time position picks.
    pub(in crate::lower) fn pick(
        &mut self,
        position: &Value,
        items: Vec<Operand>,
        span: Span,
    ) -> Value {
        let value = self.convert(position, Element::Int32, span);
        let mut end = self.junction("item", span);
        let mut cases: Vec<_> = (0..)
            .zip(items)
            .map(|(at, item)| (at, self.edge_to(&mut end, at as usize, Some(item))))
            .collect();
        let Some((_, default)) = cases.pop() else {
            return Value::Never;
        };
        self.code.terminate(
            Terminator::Switch {
                value,
                cases,
                default,
            },
            Some(span),
        );
        self.place_with_result(&end, Merged::Expression)
    }
}

/// A pattern's number, if a subject of this type can have that value.
fn possible_number(pattern: &ast::Pattern, subject: Element) -> Option<i64> {
    match &pattern.kind {
        PatternKind::Int(number) if subject == Element::Int32 => number.to_i32().map(i64::from),
        PatternKind::Int(number) => number.to_i64(),
        _ => None,
    }
}
