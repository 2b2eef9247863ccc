//! Which edits would make a diagnostic go?
//!
//! A name, and most `allow` comments, need no test. A fix for a race is a guess from the shape
//! of the code, so `trial` checks the edited text before the fix is offered. Barriers may take
//! several edits, which `search` looks for.

mod allow;
mod atomic;
mod barrier;
mod document;
mod fence;
mod hoist;
mod name;
mod search;
#[cfg(test)]
mod tests;
mod trial;

use std::cell::LazyCell;

use tgc_compiler::nesting::Nesting;
use tgc_diagnostics::{Code, Diagnostic, Remedy, Sources, Span};

use crate::answers::Edit;
pub(crate) use document::Document;
use trial::Trial;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
    pub is_preferred: bool,
}

/// The best fix comes first. For a race this compiles the program and briefly runs it, a few times.
pub(crate) fn for_diagnostic(
    document: Document,
    diagnostic: &Diagnostic,
    sources: &Sources,
) -> Vec<Fix> {
    let cure = match &diagnostic.remedy {
        Some(Remedy::Name { span, name }) => name::fix(document, diagnostic, *span, name),
        _ if diagnostic.code == Code::DataRace => cure_race(document, diagnostic, sources),
        _ if diagnostic.code == Code::DivergentBarrier && !document.is_assembly => {
            search::cure(document, diagnostic)
        }
        _ => None,
    };
    cure.into_iter()
        .chain(allow::fix(document, diagnostic))
        .collect()
}

fn cure_race(document: Document, race: &Diagnostic, sources: &Sources) -> Option<Fix> {
    let (earlier, later) = (race.labels.first()?.span, race.span?);
    if !document.holds(earlier) || !document.holds(later) {
        return None;
    }
    let can_be_ordered = matches!(race.remedy, Some(Remedy::Barrier | Remedy::Fences { .. }));
    let trial = LazyCell::new(|| Trial::new(document, [earlier, later].map(|it| sources.text(it))));
    let first_to_pass = |guesses: Vec<Fix>| {
        let passes = |fix: &Fix| trial.as_ref().is_some_and(|it| it.passes(&fix.edits));
        guesses.into_iter().find(passes)
    };
    if document.is_assembly {
        let guesses =
            can_be_ordered.then(|| barrier::guesses_in_assembly(document, earlier, later));
        return first_to_pass(guesses?);
    }
    let text = document.parsable_text();
    let nesting = Nesting::new(&text);
    let mut guesses = fence::guesses(document, &nesting, race);
    guesses.extend(atomic::guess(document, &nesting, race));
    let cure = first_to_pass(guesses);
    if cure.is_some() || !can_be_ordered {
        return cure;
    }
    // A barrier still helps if the race that it uncovers is one that no barrier cures.
    search::cure(document, race)
        .or_else(|| first_to_pass(barrier::guesses(document, &nesting, earlier, later)))
}

impl Fix {
    /// A fix that mends the mistake rather than hiding it.
    fn cure(title: impl Into<String>, edits: Vec<Edit>) -> Self {
        Self {
            title: title.into(),
            edits,
            is_preferred: true,
        }
    }
}

/// A diagnostic's own place, and then those of its labels.
fn places(diagnostic: &Diagnostic) -> impl Iterator<Item = Span> {
    let labelled = diagnostic.labels.iter().map(|label| label.span);
    diagnostic.span.into_iter().chain(labelled)
}
