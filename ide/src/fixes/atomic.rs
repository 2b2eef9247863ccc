//! Which atomic does a racing update such as `a[i] += x` become?

use tgc_compiler::nesting::{Form, Nesting, Statement};
use tgc_diagnostics::Diagnostic;

use super::{Document, Fix, places};
use crate::answers::Edit;

/// Rewrites every update that takes part in the race, since one plain update would still race.
pub(super) fn guess(document: Document, nesting: &Nesting, race: &Diagnostic) -> Option<Fix> {
    let prefix = document.prefix();
    let mut rewrites: Vec<(&str, Edit)> = places(race)
        .filter(|&place| document.holds(place))
        .filter_map(|place| {
            let statement = nesting.at(place.start as usize).pop()?;
            let racing = &document.text()[place.range()];
            rewrite(document, &statement, racing, &prefix)
        })
        .collect();
    let title = format!("Use `{prefix}atomic.{}`", rewrites.first()?.0);
    rewrites.sort_by_key(|(_, edit)| edit.span);
    rewrites.dedup();
    let edits = rewrites.into_iter().map(|(_, edit)| edit);
    Some(Fix::cure(title, edits.collect()))
}

/// The atomic's name and the edit, if the statement updates the element that is written `racing`.
fn rewrite(
    document: Document,
    statement: &Statement,
    racing: &str,
    prefix: &str,
) -> Option<(&'static str, Edit)> {
    let Form::Store {
        target,
        update: Some(update),
        ..
    } = &statement.form
    else {
        return None;
    };
    let function = match update.operation {
        "+" => "add",
        "-" => "sub",
        "&" => "and_",
        "|" => "or_",
        "^" => "xor",
        name @ ("min" | "max") => name,
        _ => return None,
    };
    let text = document.text();
    let (element, array) = (&text[target.clone()], &text[update.array.clone()]);
    // Inside the call's brackets, a line needs no backslash to go on.
    let operand = text[update.operand.clone()].trim_matches([' ', '\t', '\n', '\\']);
    // An operand that reads the element would still be a step of its own.
    if element.replace(' ', "") != racing.replace(' ', "") || operand.contains(element) {
        return None;
    }
    let (_, inside) = text[update.array.end..target.end].split_once('[')?;
    let index = inside.strip_suffix(']')?.trim();
    let index = match update.indices {
        1 => index.trim_end_matches(',').to_owned(),
        _ => format!("({index})"),
    };
    let call = format!("{prefix}atomic.{function}({array}, {index}, {operand})");
    Some((function, document.replace(statement.range.clone(), call)))
}
