//! How many threads run each statement? A hint stands wherever the answer changes.

use tgc_compiler::editor::{Statement, StatementKind};
use tgc_diagnostics::count;

use super::{Source, arrivals, start_of};
use crate::answers::Hint;
use crate::run::Run;
use crate::values::active_threads;

impl Source {
    pub fn thread_hints(&self, run: &Run) -> Vec<Hint> {
        let mut hints = Vec::new();
        let mut previous = None;
        for statement in self.own_statements().filter(|it| runs_on_its_own(it)) {
            let block = run.block_of(&[start_of(statement.span)]);
            let Some((block, active)) = block
                .and_then(|it| Some((it, active_threads(&it, &arrivals(&it, statement.span))?)))
            else {
                continue;
            };
            let before = match previous.replace((statement.scope, active.clone())) {
                Some((scope, before)) if scope == statement.scope => before,
                _ => block.threads().to_string(),
            };
            if active != before {
                let rest = &self.file().text()[statement.header.end as usize..];
                hints.push(Hint {
                    offset: statement.header.end + u32::from(rest.starts_with(':')),
                    label: format!("{active} of {}", count(block.threads(), "thread")),
                    is_type: false,
                });
            }
        }
        hints
    }
}

fn runs_on_its_own(statement: &Statement) -> bool {
    use StatementKind::*;
    !matches!(statement.kind, Elif | Else | Case | Def | Broken)
}
