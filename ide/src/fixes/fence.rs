//! Where might the fences go that a lock or a flag lacks?

use tgc_compiler::nesting::Nesting;
use tgc_diagnostics::{Diagnostic, Remedy, Span};

use super::{Document, Fix};

/// The first fence goes just before the signal. The second goes before the later access, as far
/// out as cures the race, so that it stays out of loops and covers the accesses beside that one.
pub(super) fn guesses(document: Document, nesting: &Nesting, race: &Diagnostic) -> Vec<Fix> {
    let Some(Remedy::Fences {
        signal,
        needs_second,
    }) = race.remedy
    else {
        return Vec::new();
    };
    let fence = format!("{}threadfence()", document.prefix());
    // The outermost statement is the `def`.
    let places = |span: Span| {
        let statements = nesting.at(span.start as usize).into_iter().skip(1);
        statements.filter_map(|it| document.insert_line(it.range.start, &fence))
    };
    let first = signal
        .filter(|&it| document.holds(it))
        .and_then(|it| places(it).next_back());
    let title = match (first.is_some(), needs_second) {
        (true, true) => format!("Insert `{fence}` before the signal and after the wait"),
        (true, false) => {
            return vec![Fix::cure(
                format!("Insert `{fence}` before the signal"),
                Vec::from_iter(first),
            )];
        }
        (false, _) => format!("Insert `{fence}` after the wait"),
    };
    let fix = |second| Fix::cure(&title, first.iter().cloned().chain([second]).collect());
    race.span.into_iter().flat_map(places).map(fix).collect()
}
