//! Hover: what the run saw at a place, and then what analysis says of it.
//!
//! Nothing here runs the program. Each part finds its probes in a finished [`Run`].

mod control;
mod expression;
mod hints;
mod kernel;
mod record;
mod register;
#[cfg(test)]
mod tests;

use tgc_compiler::Probe;
use tgc_compiler::editor::{Statement, StatementKind};
use tgc_diagnostics::Span;

use super::cursor::{is_in_word, token_at};
use super::{MAIN, Source};
use crate::answers::Hover;
use crate::run::{RecordedBlock, Run, Watched};
use crate::values::History;

impl Source {
    pub fn hover(&self, offset: u32, run: Option<&Run>) -> Option<Hover> {
        let known = self.describe(offset);
        let seen = run.and_then(|run| self.seen_at(offset, run));
        match (known, seen) {
            (Some(known), Some(seen)) => {
                let mut halves = [seen.markdown.as_str(), known.markdown.trim_end()];
                // A kernel's costs are no values, and read better under its signature.
                if run.is_some_and(|run| kernel::summary(self, run, seen.span).is_some()) {
                    halves.reverse();
                }
                Some(Hover {
                    span: known.span,
                    markdown: halves.join("\n\n---\n\n"),
                })
            }
            (known, seen) => known.or(seen),
        }
    }

    fn seen_at(&self, offset: u32, run: &Run) -> Option<Hover> {
        let span = token_at(self.file().text(), offset as usize)?;
        if run.left_out(self, span) {
            let markdown =
                "*This statement was left out of the run, because of an error.*".to_owned();
            return Some(Hover { span, markdown });
        }
        let parts = [control::keyword, kernel::summary, expression::values];
        let markdown = parts.iter().find_map(|part| part(self, run, span))?;
        Some(Hover { span, markdown })
    }

    fn text_of(&self, span: Span) -> &str {
        &self.file().text()[span.range()]
    }

    /// Those of the main file.
    fn own_statements(&self) -> impl DoubleEndedIterator<Item = &Statement> {
        let all = self.outline().statements.iter();
        all.filter(|statement| statement.span.file == MAIN)
    }

    /// What to call the visits to a place: rounds or calls, if there is one in each of those.
    fn noun_for_visits(&self, block: &RecordedBlock<'_>, span: Span, visits: u64) -> &'static str {
        let is_loop =
            |it: &&Statement| matches!(it.kind, StatementKind::While | StatementKind::For);
        let mut loops = self.own_statements().rev().filter(is_loop);
        let in_step = loops.find(|it| it.span.contains(span)).is_some_and(|it| {
            let rounds = it
                .first_inside
                .map_or(0, |body| arrivals(block, body).count);
            // A `while` tests once more than it goes round.
            let tests = u64::from(it.header.contains(span));
            arrivals(block, it.span).count == 1 && (rounds..=rounds + tests).contains(&visits)
        });
        match (in_step, self.is_once_a_call(block, span, visits)) {
            (true, _) => "round",
            (false, true) => "call",
            (false, false) => "visit",
        }
    }

    fn is_once_a_call(&self, block: &RecordedBlock<'_>, span: Span, visits: u64) -> bool {
        let is_around = |it: &&Statement| it.kind == StatementKind::Def && it.span.contains(span);
        let function = self.own_statements().rfind(is_around);
        (function.and_then(|it| it.first_inside))
            .is_some_and(|body| arrivals(block, body).count == visits)
    }
}

fn start_of(statement: Span) -> Watched {
    Watched::starting(Probe::Statement, statement)
}

fn history<'a>(block: &RecordedBlock<'a>, watched: Watched) -> History<'a> {
    History::of(block, &block.addresses(watched))
}

fn arrivals<'a>(block: &RecordedBlock<'a>, statement: Span) -> History<'a> {
    history(block, start_of(statement))
}

fn with_origin(block: &RecordedBlock<'_>, parts: &[String]) -> String {
    format!("{}\n\n{}", parts.join("\n\n"), block.origin())
}
