//! Hover: what analysis says of a place, and then what the run saw there.
//!
//! Nothing here runs the program. Each part finds its probes in a finished [`Run`].

mod control;
mod expression;
mod hints;
mod kernel;
mod register;
#[cfg(test)]
mod tests;

use tgc_compiler::Probe;
use tgc_compiler::editor::{Statement, StatementKind};
use tgc_diagnostics::{FileId, Span};

use super::Source;
use crate::answers::Hover;
use crate::run::{Place, Run, Watched};
use crate::values::History;

impl Source {
    pub fn hover(&self, offset: u32, run: Option<&Run>) -> Option<Hover> {
        let known = self.describe(offset);
        let seen = run.and_then(|run| self.seen_at(offset, run));
        match (known, seen) {
            (Some(known), Some(seen)) => Some(Hover {
                span: known.span,
                markdown: format!("{}\n\n---\n\n{}", known.markdown.trim_end(), seen.markdown),
            }),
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
        all.filter(|statement| statement.span.file == FileId::default())
    }

    /// What to call the visits to a place: rounds or calls, if there is one in each of those.
    fn noun_for_visits(&self, place: &Place<'_>, span: Span, visits: u64) -> &'static str {
        let is_loop =
            |it: &&Statement| matches!(it.kind, StatementKind::While | StatementKind::For);
        let mut loops = self.own_statements().rev().filter(is_loop);
        let in_step = loops.find(|it| it.span.contains(span)).is_some_and(|it| {
            let rounds = it
                .first_inside
                .map_or(0, |body| arrivals(place, body).count);
            // A `while` tests once more than it goes round.
            let tests = u64::from(it.header.contains(span));
            arrivals(place, it.span).count == 1 && (rounds..=rounds + tests).contains(&visits)
        });
        match (in_step, self.is_once_a_call(place, span, visits)) {
            (true, _) => "round",
            (false, true) => "call",
            (false, false) => "visit",
        }
    }

    fn is_once_a_call(&self, place: &Place<'_>, span: Span, visits: u64) -> bool {
        let mut around = self
            .own_statements()
            .rev()
            .filter(|it| it.span.contains(span));
        let function = around.find(|it| it.kind == StatementKind::Def);
        (function.and_then(|it| it.first_inside))
            .is_some_and(|body| arrivals(place, body).count == visits)
    }
}

fn start_of(statement: Span) -> Watched {
    Watched::starting(Probe::Statement, statement)
}

fn history<'a>(place: &Place<'a>, watched: Watched) -> History<'a> {
    History::of(place, &place.addresses(watched))
}

fn arrivals<'a>(place: &Place<'a>, statement: Span) -> History<'a> {
    history(place, start_of(statement))
}

fn with_origin(place: &Place<'_>, parts: &[String]) -> String {
    format!("{}\n\n{}", parts.join("\n\n"), place.origin())
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The square bracket that a cursor is on, or else the word that it is in or just after.
fn token_at(text: &str, offset: usize) -> Option<Span> {
    let (before, after) = text.split_at_checked(offset)?;
    let range = if after.starts_with(['[', ']']) && !before.ends_with(is_in_word) {
        offset..offset + 1
    } else {
        before.trim_end_matches(is_in_word).len()
            ..text.len() - after.trim_start_matches(is_in_word).len()
    };
    (!range.is_empty()).then(|| Span::new(FileId::default(), range))
}
