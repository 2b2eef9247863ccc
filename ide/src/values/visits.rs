//! Who came to a place at each visit?

use itertools::Itertools;
use tgc_diagnostics::{count, naming};

use super::{History, Moment, capitalised, name_round, name_threads, with_absent};
use crate::run::RecordedBlock;

/// One sentence, or a list with one for each recorded visit, which is called a `noun`.
pub(crate) fn describe_visits(
    block: &RecordedBlock<'_>,
    history: &History<'_>,
    noun: &str,
    describe: impl Fn(&Moment<'_>) -> String,
) -> String {
    let item = |moment: &Moment<'_>| {
        let name = name_round(&capitalised(noun), moment.number);
        let last = if moment.number == history.count {
            ", the last"
        } else {
            ""
        };
        format!("- {name}{last}: {}", describe(moment))
    };
    match &history.moments[..] {
        [] => block.nobody_came().to_owned(),
        [only] => describe(only),
        moments => moments.iter().map(item).join("\n"),
    }
}

pub(crate) fn describe_barrier(
    block: &RecordedBlock<'_>,
    history: &History<'_>,
    noun: &str,
) -> String {
    let everyone = |moment: &Moment<'_>| moment.visit.threads.len() == block.threads();
    let in_step = history.thread_counts.iter().all(|&it| it == history.count);
    let waiting = |threads: &[u16]| {
        let verb = if threads.len() == 1 { "waits" } else { "wait" };
        let who = capitalised(&name_threads(block.scene, threads));
        format!("{who} {verb} here")
    };
    if history.count > 0 && in_step && history.moments.iter().all(everyone) {
        return format!("{}{}.", waiting(&history.threads()), times(history.count));
    }
    describe_visits(block, history, noun, |moment| {
        let threads = &moment.visit.threads;
        with_absent(format!("{}.", waiting(threads)), block, threads)
    })
}

/// `4`, or `4, 2, 1` if that changes from visit to visit.
pub(crate) fn active_threads(block: &RecordedBlock<'_>, history: &History<'_>) -> Option<String> {
    if block.is_host() || history.count == 0 {
        return (!block.is_host() && block.scene.is_complete).then(|| "0".to_owned());
    }
    let sizes = history.moments.iter().map(|it| it.visit.threads.len());
    let first = sizes.clone().next()?;
    let total: u64 = history.thread_counts.iter().sum();
    if total == first as u64 * history.count && sizes.clone().all(|it| it == first) {
        return Some(first.to_string());
    }
    let mut sizes: Vec<String> = sizes.map(|size| size.to_string()).collect();
    if history.count > sizes.len() as u64 {
        sizes.insert(sizes.len() - 1, "…".to_owned());
    }
    Some(naming::list(&sizes))
}

/// `, 3 times`, and nothing for once.
pub(crate) fn times(number: u64) -> String {
    match number {
        0 | 1 => String::new(),
        _ => format!(", {}", count(number as usize, "time")),
    }
}
