//! Loops: what comes round from one round to the next?
//!
//! ```text
//! while_3(s):   the header, with a parameter for each variable that the loop carries
//!   …           the test, then the body
//! next_3:       the latch, where `continue` goes, and the only jump backwards
//! end_while_3:  where the test and `break` go
//! ```
//!
//! With an `else` block, the test goes to that, and `break` goes past it.

use tgc_diagnostics::Span;

use super::Junction;
use super::merge::Merged;
use crate::ir::{BlockId, Edge, Terminator, Values};
use crate::lower::{Lowerer, Operand};
use crate::syntax::ast::{self, ExprId};
use crate::types::{SourceType, Value};

pub(in crate::lower) struct Loop {
    /// The whole statement, by which tables know the loop.
    statement: Span,
    header: BlockId,
    /// What the carried variables hold at the header.
    carried: Vec<Operand>,
    latch: Junction,
    pub(super) exit: Junction,
    /// Where `break` goes, if there is an `else` block.
    past_else: Option<Junction>,
}

impl<'a> Lowerer<'a> {
    pub(in crate::lower) fn while_loop(
        &mut self,
        statement: Span,
        condition: ExprId,
        body: &'a ast::Block,
        otherwise: &'a ast::Block,
    ) {
        let heading = self.heading(statement, condition);
        let (mut this, _) = self.open_loop("while", statement, heading, &Value::NONE, otherwise);
        let mut start = self.junction("do", heading);
        self.condition(condition, &mut start, &mut this.exit);
        self.place(&start);
        let this = self.loop_body(this, body);
        self.close_loop(this, &Value::NONE, otherwise);
    }

    /// From a loop's keyword to the end of its condition or range.
    pub(super) fn heading(&self, statement: Span, last: ExprId) -> Span {
        Span {
            end: self.tree[last].span.end,
            ..statement
        }
    }

    /// Starts the header. A `for` loop carries a counter too, which comes back as it is there.
    pub(super) fn open_loop(
        &mut self,
        keyword: &str,
        statement: Span,
        heading: Span,
        counter: &Value,
        otherwise: &ast::Block,
    ) -> (Loop, Value) {
        let liveness = self.liveness.clone();
        let variables = &liveness.around[&statement];
        let header = self.labelled_block(keyword, heading);
        let mut arguments = Values::new();
        let mut carry = |this: &mut Self, value: &Value, source_type: SourceType| {
            this.push_parts(value, &source_type, heading, &mut arguments);
            source_type.assemble(&mut |part| this.code.new_parameter(header, part))
        };
        let mut carried = Vec::new();
        for &local in variables.iter() {
            let before = self.variables.get(local);
            let source_type = before.value.source_type();
            let wider = self
                .learnt
                .get(&(self.instance, statement, local))
                .and_then(|learnt| source_type.join(learnt, self.rules));
            let span = if source_type == SourceType::Absent {
                heading
            } else {
                before.span
            };
            carried.push(carry(self, &before.value, wider.unwrap_or(source_type)).at(span));
        }
        let counter = carry(self, counter, counter.source_type());
        if self.code.is_reachable() {
            self.code.terminate(
                Terminator::Jump(Edge {
                    target: header,
                    arguments,
                }),
                Some(heading),
            );
            self.code.start(header);
        }
        for (&local, operand) in variables.iter().zip(&carried) {
            self.set_variable(local, operand.clone(), false);
        }
        let latch = self.junction("next", heading).merging(variables);
        let mut exit = self
            .junction(&format!("end_{keyword}"), heading)
            .merging(&liveness.after[&statement]);
        let past_else = (!otherwise.is_empty()).then(|| {
            let start = self
                .junction("else", heading)
                .merging(&liveness.before_else[&statement]);
            std::mem::replace(&mut exit, start)
        });
        (
            Loop {
                statement,
                header,
                carried,
                latch,
                exit,
                past_else,
            },
            counter,
        )
    }

    /// Lowers the body, and goes on in the latch.
    pub(super) fn loop_body(&mut self, this: Loop, body: &'a ast::Block) -> Loop {
        self.loops.push(this);
        self.block(body);
        let mut this = self.loops.pop().expect("the loop was pushed above");
        self.jump(&mut this.latch, None);
        self.place(&this.latch);
        this
    }

    /// `break`, or else `continue`.
    pub(in crate::lower) fn leave_round(&mut self, is_break: bool, span: Span) {
        let Some(mut this) = self.loops.pop() else {
            return;
        };
        let edge = self.edge_to(
            if is_break {
                this.past_else.as_mut().unwrap_or(&mut this.exit)
            } else {
                &mut this.latch
            },
            0,
            None,
        );
        self.code.terminate(Terminator::Jump(edge), Some(span));
        self.loops.push(this);
    }

    /// Jumps back to the header, and goes on after the loop.
    pub(super) fn close_loop(&mut self, this: Loop, counter: &Value, otherwise: &'a ast::Block) {
        let (liveness, heading) = (self.liveness.clone(), this.latch.span());
        let mut arguments = Values::new();
        let mut widened = Vec::new();
        for (&local, at_header) in liveness.around[&this.statement].iter().zip(&this.carried) {
            let now = self.variables.get(local);
            let (assumed, found) = (at_header.value.source_type(), now.value.source_type());
            self.push_parts(&now.value, &assumed, heading, &mut arguments);
            // Poison in the header would hide the very error that made it, on the next walk.
            if !self.code.is_reachable() || (found.is_poisoned() && assumed != SourceType::Absent) {
                continue;
            }
            match assumed.join(&found, self.rules) {
                Some(wider) if wider != assumed => widened.push((local, wider, now.span)),
                Some(_) => {}
                None => {
                    _ = self.report(self.clash(Merged::Variable(local), at_header, &now, heading))
                }
            }
        }
        self.push_parts(counter, &counter.source_type(), heading, &mut arguments);
        self.code.terminate(
            Terminator::Jump(Edge {
                target: this.header,
                arguments,
            }),
            Some(heading),
        );
        self.place(&this.exit);
        for (local, wider, span) in widened {
            // This walk's code is lost anyway. Going on with the wider type saves the loops that
            // follow a walk each.
            let stand_in = wider.assemble(&mut |part| self.code.undefined(part, heading));
            self.variables.set(local, stand_in.at(span));
            self.learnt
                .insert((self.instance, this.statement, local), wider);
            self.widened = true;
        }
        if let Some(mut end) = this.past_else {
            self.block(otherwise);
            self.jump(&mut end, None);
            self.place(&end);
        }
    }
}
