//! Which edits would make a diagnostic go?
//!
//! A name, and most `allow` comments, need no test. A fix for a race is a guess from the shape
//! of the code, so `trial` checks the edited text before the fix is offered.

mod allow;
mod atomic;
mod barrier;
mod document;
mod name;
#[cfg(test)]
mod tests;
mod trial;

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
    let can_be_ordered = race.remedy == Some(Remedy::Barrier);
    let mut guesses = Vec::new();
    if !document.is_assembly {
        let nesting = Nesting::new(document.text());
        guesses.extend(atomic::guess(document, &nesting, race));
        if can_be_ordered {
            guesses.extend(barrier::guesses(document, &nesting, earlier, later));
        }
    } else if can_be_ordered {
        guesses.extend(barrier::guesses_in_assembly(document, earlier, later));
    }
    if guesses.is_empty() {
        return None;
    }
    let trial = Trial::new(document, [earlier, later].map(|span| sources.text(span)))?;
    guesses.into_iter().find(|fix| trial.passes(&fix.edits))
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
