//! How many threads run each statement? A hint stands wherever the answer changes.

use tgc_compiler::editor::{Statement, StatementKind};
use tgc_diagnostics::{count, naming};

use super::{Source, arrivals, start_of};
use crate::answers::Hint;
use crate::run::{Place, Run};

impl Source {
    pub fn thread_hints(&self, run: &Run) -> Vec<Hint> {
        let mut hints = Vec::new();
        let mut previous = None;
        for statement in self.own_statements().filter(|it| runs_on_its_own(it)) {
            let place = run.place_of(&[start_of(statement.span)]);
            let Some((place, active)) = place.and_then(|it| Some((it, active_threads(&it, statement)?))) else {
                continue;
            };
            let before = match previous.replace((statement.scope, active.clone())) {
                Some((scope, before)) if scope == statement.scope => before,
                _ => place.threads().to_string(),
            };
            if active != before {
                let rest = &self.file().text()[statement.header.end as usize..];
                hints.push(Hint {
                    offset: statement.header.end + u32::from(rest.starts_with(':')),
                    label: format!("{active} of {}", count(place.threads(), "thread")),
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

/// `4`, or `4, 2, 1` if that changes from round to round.
fn active_threads(place: &Place<'_>, statement: &Statement) -> Option<String> {
    let history = arrivals(place, statement.span);
    if place.is_host() || history.count == 0 {
        return (!place.is_host() && place.scene.is_complete).then(|| "0".to_owned());
    }
    let sizes = history.moments.iter().map(|it| it.visit.threads.len());
    let first = sizes.clone().next()?;
    if history.thread_counts.iter().sum::<u64>() == first as u64 * history.count && sizes.clone().all(|it| it == first) {
        return Some(first.to_string());
    }
    let mut sizes: Vec<String> = sizes.map(|size| size.to_string()).collect();
    if history.count > sizes.len() as u64 {
        sizes.insert(sizes.len() - 1, "…".to_owned());
    }
    Some(naming::list(&sizes))
}
