//! When have analysis and a run found the same fault?
//!
//! They have if both are of one kind and share a place. The run's account stays, since it has the
//! real threads and values, and it takes over the labels in which analysis explained the cause.

use std::collections::{HashMap, HashSet};

use tgc_diagnostics::{Code, Diagnostic, Label, Span};

use super::places;

pub(super) fn merge(
    mut foreseen: Vec<Diagnostic>,
    mut seen: Vec<Diagnostic>,
    sound_barriers: &[Span],
) -> Vec<Diagnostic> {
    let index = Index::new(&seen);
    let sound_barriers: HashSet<Span> = sound_barriers.iter().copied().collect();
    let mut explained = HashSet::new();
    foreseen.retain(|finding| match index.same_fault(finding) {
        Some(position) => {
            if explained.insert(position) {
                take_explanation(&mut seen[position], finding);
            }
            false
        }
        None => !is_refuted(finding, &sound_barriers),
    });
    foreseen.extend(seen);
    foreseen
}

/// Analysis cannot always tell how threads come to miss a barrier, so the two codes are one kind.
fn kind(diagnostic: &Diagnostic) -> Code {
    match diagnostic.code {
        Code::BarrierAfterReturn => Code::DivergentBarrier,
        code => code,
    }
}

/// Where the fault itself is: a race has its second access as its first label.
fn sites(diagnostic: &Diagnostic) -> impl Iterator<Item = Span> {
    let count = 1 + usize::from(diagnostic.code == Code::DataRace);
    places(diagnostic).take(count)
}

/// The positions of a run's findings, by kind and place.
#[derive(Default)]
struct Index {
    by_span: HashMap<(Code, Span), usize>,
    /// A run folds the further accesses or barriers of one mistake into labels.
    by_label: HashMap<(Code, Span), usize>,
}

impl Index {
    fn new(seen: &[Diagnostic]) -> Self {
        let mut index = Self::default();
        // Backwards, so that the first finding at a place is the one that is kept.
        for (position, finding) in seen.iter().enumerate().rev() {
            let entry = |span| ((kind(finding), span), position);
            let labels = finding.labels.iter().map(|label| label.span);
            index.by_span.extend(finding.span.map(entry));
            index.by_label.extend(labels.map(entry));
        }
        index
    }

    /// Two other labels in one place prove nothing: every fault of a launch points at the launch.
    fn same_fault(&self, finding: &Diagnostic) -> Option<usize> {
        let key = |span| (kind(finding), span);
        places(finding)
            .find_map(|span| self.by_span.get(&key(span)))
            .or_else(|| sites(finding).find_map(|span| self.by_label.get(&key(span))))
            .copied()
    }
}

fn take_explanation(seen: &mut Diagnostic, foreseen: &Diagnostic) {
    // The words at the sites themselves are about other threads than the run's.
    let causes = foreseen.labels.iter().skip(sites(foreseen).skip(1).count());
    let mut labelled: HashSet<Span> = places(seen).collect();
    // A run knows a `for` loop's test by the whole header, and analysis by a part of it.
    let repeats =
        |label: &Label, own: &Label| own.message == label.message && own.span.contains(label.span);
    let new: Vec<Label> = causes
        .filter(|label| !seen.labels.iter().any(|own| repeats(label, own)))
        .filter(|label| labelled.insert(label.span))
        .cloned()
        .collect();
    seen.labels.extend(new);
    // Only analysis knows the branch or loop around a barrier, and so how to mend it.
    let knows_better = kind(seen) == Code::DivergentBarrier && seen.code == foreseen.code;
    if foreseen.help.is_some() && (knows_better || seen.help.is_none()) {
        seen.help.clone_from(&foreseen.help);
    }
}

/// Whether this is a doubt about a condition that the run tried, and found the threads agreeing on.
fn is_refuted(finding: &Diagnostic, sound_barriers: &HashSet<Span>) -> bool {
    kind(finding) == Code::DivergentBarrier
        && !finding.is_error()
        && places(finding).any(|place| sound_barriers.contains(&place))
}
