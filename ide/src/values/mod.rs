//! How are many threads' values put in a few lines of Markdown?
//!
//! A [`History`] joins the recorded visits to one place. They become a [`Series`] of rounds, each
//! with a [`Track`] of one cell for each thread. A uniform track is said once. Any other gets a
//! table (`table.rs`) or a grid (`grid.rs`), and a formula if one fits (`formula.rs`).

mod access;
mod array;
mod cell;
mod formula;
mod grid;
mod history;
mod shuffle;
mod table;
mod threads;
mod visits;

use itertools::Itertools;
use tgc_assembler::Element;
use tgc_diagnostics::with_commas;

use crate::run::RecordedBlock;
pub(crate) use access::{describe_access, is_access};
pub(crate) use array::describe_array;
pub(crate) use cell::{Cell, Track};
pub(crate) use history::{History, Moment};
pub(crate) use shuffle::describe_shuffle;
pub(crate) use table::whole_block;
pub(crate) use threads::name_threads;
pub(crate) use visits::{active_threads, describe_barrier, describe_visits, times};

/// The first rounds at a place, and the last.
pub(crate) struct Series {
    /// What one round is called.
    pub noun: &'static str,
    pub rounds: Vec<Round>,
}

pub(crate) struct Round {
    /// From 1.
    pub number: u64,
    /// Never empty.
    pub tracks: Vec<Track>,
}

/// An instruction's operand in each thread, with the launch and block.
pub(crate) fn describe_site(
    block: &RecordedBlock<'_>,
    address: u32,
    operand: usize,
    element: Element,
) -> String {
    let written = block.program.code[address as usize].operands.get(operand);
    let name = match written {
        Some(tgc_assembler::Operand::Register(register)) => register.to_string(),
        Some(tgc_assembler::Operand::Slot(slot)) => slot.to_string(),
        _ => "value".to_owned(),
    };
    let history = History::of(block, &[address]);
    let series = Series::of("visit", &history, |moment| {
        let track = Track::read(&name, block, moment.visit, &[(element.into(), operand)]);
        Vec::from_iter(track)
    });
    let values = match history.count {
        1.. if series.rounds.is_empty() => "This value is not recorded.".to_owned(),
        _ => describe_series(block, &series),
    };
    format!("{values}\n\n{}", block.origin())
}

pub(crate) fn describe_series(block: &RecordedBlock<'_>, series: &Series) -> String {
    let is_uniform = series.tracks().all(|track| track.uniform().is_some());
    match &series.rounds[..] {
        [] => block.nobody_came().to_owned(),
        [only] if is_uniform => once(block, only),
        _ if is_uniform => table::by_round(block, series),
        [first, ..] => {
            let table = table::by_thread(block, series);
            let formulas = formulas(block, series, first);
            formulas.into_iter().chain([table]).join("\n\n")
        }
    }
}

/// A sentence about the threads of the block that are not among `present`, if there are any.
fn name_absent(block: &RecordedBlock<'_>, present: &[u16]) -> Option<String> {
    let all = 0..block.threads() as u16;
    let absent: Vec<u16> = all
        .filter(|it| present.binary_search(it).is_err())
        .collect();
    let names = name_threads(block.scene, &absent);
    (!absent.is_empty()).then(|| format!("{} did not get here.", capitalised(&names)))
}

/// The text, and then what [`name_absent`] has to say.
pub(crate) fn with_absent(text: String, block: &RecordedBlock<'_>, present: &[u16]) -> String {
    match name_absent(block, present) {
        Some(absent) if text.is_empty() => absent,
        Some(absent) => format!("{text} {absent}"),
        None => text,
    }
}

pub(crate) fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

/// `round 2`
pub(crate) fn name_round(noun: &str, number: u64) -> String {
    format!("{noun} {}", with_commas(number))
}

impl Series {
    /// A round for each moment that has any tracks.
    pub fn of(
        noun: &'static str,
        history: &History<'_>,
        tracks: impl Fn(&Moment<'_>) -> Vec<Track>,
    ) -> Self {
        let rounds = history.moments.iter().map(|moment| Round {
            number: moment.number,
            tracks: tracks(moment),
        });
        let rounds = rounds.filter(|round| !round.tracks.is_empty()).collect();
        Self { noun, rounds }
    }

    fn tracks(&self) -> impl Iterator<Item = &Track> {
        self.rounds.iter().flat_map(|round| &round.tracks)
    }
}

fn once(block: &RecordedBlock<'_>, round: &Round) -> String {
    let equation = |track: &Track| Some(format!("`{} = {}`", track.name, track.uniform()?.exact()));
    let equations = round.tracks.iter().filter_map(equation).join(", ");
    if block.is_host() {
        return equations;
    }
    let threads = round.tracks[0].threads();
    let present = format!("{equations} in {}.", name_threads(block.scene, &threads));
    with_absent(present, block, &threads)
}

fn formulas(block: &RecordedBlock<'_>, series: &Series, first: &Round) -> Option<String> {
    if first.tracks.iter().all(|track| track.uniform().is_some()) {
        return None;
    }
    let equation = |track: &Track| {
        let formula = formula::fit(track, block.scene.grid.threads)?;
        (formula != track.name).then(|| format!("`{} = {formula}`", track.name))
    };
    let equations: Vec<String> = first.tracks.iter().filter_map(equation).collect();
    let when = match series.rounds.len() {
        1 => String::new(),
        _ => format!(" in {}", name_round(series.noun, first.number)),
    };
    // Another block may well have another formula.
    let scope = match (block.scene.grid.blocks, when.is_empty()) {
        ([1, 1, 1], _) => "",
        (_, true) => " in this block",
        (_, false) => " of this block",
    };
    (!equations.is_empty()).then(|| format!("{}{when}{scope}", equations.join(", ")))
}
