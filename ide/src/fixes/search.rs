//! Which barriers cure a race, or a barrier that only some threads reach?
//!
//! One edit is often not enough: a barrier uncovers the next race, or lands inside a divergent
//! `if`. So each guess is analysed and briefly run, and the fault that it uncovers is guessed at in
//! turn. A cure leaves only the faults that were there beside the first.

use tgc_compiler::nesting::Nesting;
use tgc_diagnostics::{Code, Diagnostic, Remedy, SourceFile};
use tgc_driver::Findings;

use super::trial::{check, count};
use super::{Document, Fix, barrier, hoist, places};
use crate::answers::Edit;

/// Each compiles the program and runs it.
const MOST_CHECKS: usize = 32;
const CURABLE: [Code; 2] = [Code::DataRace, Code::DivergentBarrier];

/// The offsets of a race's two accesses, or twice that of a barrier.
type Sites = [u32; 2];

/// A text on the way to a cure.
struct Step {
    text: String,
    fault: Diagnostic,
    /// The faults that this fix is not about.
    others: Vec<Sites>,
    /// The guesses that led here.
    path: Vec<Fix>,
}

pub(super) fn cure(document: Document, shown: &Diagnostic) -> Option<Fix> {
    let before = check(document, document.text())?;
    let mut stack = vec![Step::first(document, &before, shown)?];
    let mut checks = 0..MOST_CHECKS;
    while let Some(step) = stack.pop() {
        let file = SourceFile::new(document.file.name(), &step.text);
        let current = Document {
            file: &file,
            ..document
        };
        let mut next = Vec::new();
        for guess in guesses(current, &step.fault) {
            checks.next()?;
            let text = current.edited(&guess.edits);
            let Some(after) = check(document, &text).filter(|it| is_no_worse(it, &before)) else {
                continue;
            };
            let follow = |&sites: &Sites| moved(sites, &guess.edits);
            let others: Vec<Sites> = step.others.iter().filter_map(follow).collect();
            let left = || curable(&after).filter(|it| !others.contains(&sites(it)));
            if left().any(|it| Some(sites(it)) == follow(&sites(&step.fault))) {
                continue;
            }
            // A barrier that not all reach stops the run, and so hides what comes after it.
            let fault = left().min_by_key(|it| it.code == Code::DataRace).cloned();
            let path = [&step.path[..], &[guess]].concat();
            let Some(fault) = fault else {
                return Some(as_one_fix(document, shown, &text, path));
            };
            next.push(Step {
                text,
                fault,
                others,
                path,
            });
        }
        // Another barrier is a smaller change than a split `if`.
        next.sort_by_key(|it| it.fault.code != Code::DataRace);
        stack.extend(next.into_iter().rev());
    }
    None
}

impl Step {
    /// `None` if the brief run does not find the fault, since then nothing can vouch for an edit.
    fn first(document: Document, before: &Findings, shown: &Diagnostic) -> Option<Self> {
        let is_near = |it: &&Diagnostic| {
            it.code == shown.code && places(it).any(|place| Some(place) == shown.span)
        };
        let near = curable(before).filter(is_near);
        let fault = near.min_by_key(|it| sites(it) != sites(shown))?;
        let others = curable(before).map(sites).filter(|it| *it != sites(fault));
        Some(Self {
            text: document.text().to_owned(),
            fault: fault.clone(),
            others: others.collect(),
            path: Vec::new(),
        })
    }
}

fn guesses(document: Document, fault: &Diagnostic) -> Vec<Fix> {
    let text = document.parsable_text();
    let nesting = Nesting::new(&text);
    let mut own = places(fault).map(|place| document.holds(place).then_some(place));
    let can_be_ordered = matches!(fault.remedy, Some(Remedy::Barrier | Remedy::Fences { .. }));
    match (fault.code, own.next().flatten(), own.next().flatten()) {
        (Code::DivergentBarrier, Some(place), _) => hoist::guesses(document, &nesting, place),
        (Code::DataRace, Some(later), Some(earlier)) if can_be_ordered => {
            barrier::guesses(document, &nesting, earlier, later)
        }
        _ => Vec::new(),
    }
}

fn curable(findings: &Findings) -> impl Iterator<Item = &Diagnostic> {
    (findings.diagnostics().iter()).filter(|it| CURABLE.contains(&it.code))
}

/// `unused` is held back while there is an error, so it is not an edit's doing.
fn is_no_worse(after: &Findings, before: &Findings) -> bool {
    let counts = |code: &&Code| **code != Code::Unused && !CURABLE.contains(code);
    (Code::ALL.iter().filter(counts)).all(|&code| count(after, code) <= count(before, code))
}

fn sites(fault: &Diagnostic) -> Sites {
    let mut starts = places(fault).map(|place| place.start);
    let own = starts.next().unwrap_or_default();
    let other = starts.next().filter(|_| fault.code == Code::DataRace);
    let other = other.unwrap_or(own);
    [own.min(other), own.max(other)]
}

/// Where the sites are after the edits; `None` if one was rewritten.
fn moved(sites: Sites, edits: &[Edit]) -> Option<Sites> {
    let [first, second] = sites.map(|offset| {
        let mut earlier = edits.iter().filter(|edit| edit.span.start <= offset);
        earlier.try_fold(offset, |moved, Edit { span, text }| {
            (span.end <= offset).then(|| moved + text.len() as u32 - (span.end - span.start))
        })
    });
    Some([first?, second?])
}

fn as_one_fix(document: Document, shown: &Diagnostic, text: &str, mut path: Vec<Fix>) -> Fix {
    if path.len() == 1 {
        return path.remove(0);
    }
    let barrier = format!("{}syncthreads()", document.prefix());
    let edits = || path.iter().flat_map(|fix| &fix.edits);
    let title = if shown.code == Code::DivergentBarrier {
        path[0].title.clone()
    } else if edits().all(|edit| edit.span.range().is_empty()) {
        format!("Insert `{barrier}` in {} places", edits().count())
    } else {
        format!("Insert `{barrier}`, and split the code so that every thread passes")
    };
    Fix::cure(title, vec![difference(document, text)])
}

/// One edit, from the first line that differs to the last.
fn difference(document: Document, text: &str) -> Edit {
    fn same<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> usize {
        let same = pairs.take_while(|(old, new)| old == new);
        same.map(|(line, _)| line.len()).sum()
    }
    let [old, new] = [document.text(), text];
    let start = same(old.split_inclusive('\n').zip(new.split_inclusive('\n')));
    let [old_rest, new_rest] = [old, new].map(|it| it[start..].split_inclusive('\n').rev());
    let kept = same(old_rest.zip(new_rest));
    document.replace(
        start..old.len() - kept,
        new[start..new.len() - kept].to_owned(),
    )
}
