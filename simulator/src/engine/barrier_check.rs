//! Did every thread come to the same barrier?
//!
//! Two threads are at the same barrier if they are at one address, through the same calls, in the
//! same round of each loop. Once a block's threads have disagreed they are out of step for good, and
//! whatever their later barriers do only follows from that.

use std::sync::Arc;

use tgc_diagnostics::{Code, Diagnostic};

use super::rounds::RoundKey;
use super::schedule::{Caller, Group};
use super::{Block, Launch, Setback, Start};
use crate::findings::Findings;
use crate::lanes::Mask;

/// One barrier, as often and in as many ways as it can be reached.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Station {
    address: u32,
    callers: Vec<Caller>,
    rounds: RoundKey,
}

/// Threads that ended while others of their block or grid went on.
#[derive(Clone)]
pub(super) struct Departure {
    mask: Mask,
    /// The instruction by which they left, if that counts as a `return`.
    returned_at: Option<u32>,
}

/// Some threads, and what they did when a barrier was due.
struct Party<Where> {
    name: String,
    is_plural: bool,
    at: Where,
}

impl<Where> Party<Where> {
    /// The party's name, and the verb in its number.
    fn does(&self, singular: &str, plural: &str) -> String {
        format!(
            "{} {}",
            self.name,
            if self.is_plural { plural } else { singular }
        )
    }
}

impl Block {
    /// Notes how the running threads end. `is_return` says that it is by `EXIT`.
    pub(super) fn depart(&mut self, is_return: bool, launch: &Launch) {
        let (address, mask) = (self.address(), &self.schedule.running.mask);
        // Threads that overtook a barrier have skipped it, however they leave afterwards.
        let overtook = |group: &Group| {
            launch.prepared.leads_forward(
                group
                    .callers
                    .first()
                    .map_or(group.address, |caller| caller.resume),
                address,
            )
        };
        let has_returned = matches!(launch.start, Start::Bare(_))
            || (is_return && !self.schedule.waiting.iter().any(overtook));
        let returned_at = has_returned.then_some(address);
        match &mut self.departure {
            Some(known) if known.returned_at == returned_at => known.mask.add(mask),
            Some(known) if known.returned_at.is_none() || has_returned => {}
            other => {
                *other = Some(Departure {
                    mask: mask.clone(),
                    returned_at,
                })
            }
        }
    }

    /// The waiting threads, by station.
    fn stations(&self) -> Vec<(Station, Mask)> {
        let mut stations: Vec<(Station, Mask)> = Vec::new();
        for group in &self.schedule.waiting {
            let mut pending = group.mask.clone();
            while let Some(first) = pending.first() {
                let rounds = self.rounds.key(group, first);
                let same = if self.rounds.is_empty() {
                    pending.clone()
                } else {
                    pending.filter(|lane| self.rounds.agree(group, [first, lane]))
                };
                pending.remove(&same);
                let station = Station {
                    address: group.address - 1,
                    callers: group.callers.clone(),
                    rounds,
                };
                match stations.iter_mut().find(|(known, _)| *known == station) {
                    Some((_, mask)) => mask.add(&same),
                    None => stations.push((station, same)),
                }
                // Two that differ are all that a report needs.
                if stations.len() > 1 {
                    break;
                }
            }
        }
        stations
    }

    /// Checks the threads that wait, when none can run.
    pub(super) fn check_barrier(&mut self, launch: &Launch, findings: &mut Findings) {
        if self.is_out_of_step {
            return;
        }
        let stations = self.stations();
        if let ([(station, _)], None) = (&stations[..], &self.departure) {
            return findings.pass_barrier(station.address);
        }
        // Different blocks may well be at different barriers.
        if self.is_bundle(launch) {
            return launch.set_back(Setback::Bundled);
        }
        let stations: Vec<_> = stations
            .into_iter()
            .take(2)
            .map(|(station, mask)| self.party(&mask, station, launch))
            .collect();
        let absent = self
            .departure
            .take()
            .map(|departure| self.party(&departure.mask, departure.returned_at, launch));
        self.is_out_of_step = !judge(&stations, absent, launch, findings);
    }

    fn party<Where>(&self, mask: &Mask, at: Where, launch: &Launch) -> Party<Where> {
        Party {
            name: self.name_threads(mask, launch),
            is_plural: mask.count() > 1,
            at,
        }
    }

    /// For a block that has finished: its index, and how its threads left.
    pub fn ending(&self) -> (u32, Option<u32>) {
        (
            self.index,
            self.departure
                .as_ref()
                .and_then(|departure| departure.returned_at),
        )
    }

    /// Checks the blocks that wait at a grid barrier. `ended` is the [`Self::ending`] of one that does not.
    pub fn check_grid_barrier(
        blocks: &[Arc<Self>],
        ended: Option<(u32, Option<u32>)>,
        launch: &Launch,
        findings: &mut Findings,
    ) -> bool {
        let name = |index: u32| launch.grid.name_block(index);
        let mut stations: Vec<Party<Station>> = Vec::new();
        for block in blocks.iter().filter(|block| !block.is_out_of_step) {
            let Some((station, _)) = block.stations().into_iter().next() else {
                continue;
            };
            if stations.len() < 2 && stations.iter().all(|known| known.at != station) {
                stations.push(Party {
                    name: name(block.index),
                    is_plural: false,
                    at: station,
                });
            }
        }
        judge(
            &stations,
            ended.map(|(index, at)| Party {
                name: name(index),
                is_plural: false,
                at,
            }),
            launch,
            findings,
        )
    }
}

/// Reports what is wrong, if anything. False if the threads are now out of step.
fn judge(
    stations: &[Party<Station>],
    absent: Option<Party<Option<u32>>>,
    launch: &Launch,
    findings: &mut Findings,
) -> bool {
    let Some(waiting) = stations.first() else {
        return true;
    };
    let address = waiting.at.address;
    let diagnostic = match (stations.get(1), &absent) {
        (Some(other), _) => apart(waiting, other, launch),
        (None, Some(absent @ Party { at: None, .. })) => {
            let message = format!(
                "{} this barrier",
                absent.does("does not reach", "do not reach")
            );
            at_barrier(Code::DivergentBarrier, message, waiting, launch).help("move the barrier to where every thread passes, outside the `if` or loop that only some enter")
        }
        (
            None,
            Some(
                absent @ Party {
                    at: Some(left_at), ..
                },
            ),
        ) => {
            findings.fail_barrier(address);
            findings.report(*left_at, after_return(waiting, absent, *left_at, launch));
            return true;
        }
        (None, None) => {
            findings.pass_barrier(address);
            return true;
        }
    };
    stations
        .iter()
        .for_each(|station| findings.fail_barrier(station.at.address));
    let first = stations
        .iter()
        .map(|station| station.at.address)
        .fold(address, u32::min);
    findings.report(
        first,
        diagnostic.note("on a GPU this can hang the kernel, or let threads past too early"),
    );
    false
}

fn at_barrier(
    code: Code,
    message: String,
    waiting: &Party<Station>,
    launch: &Launch,
) -> Diagnostic {
    let program = launch.prepared.program;
    let diagnostic = Diagnostic::new(code, program.span(waiting.at.address), message)
        .caption(format!("{} here", waiting.does("waits", "wait")));
    let call = waiting
        .at
        .callers
        .first()
        .and_then(|caller| program.span(caller.resume - 1));
    diagnostic.label(
        call,
        format!("{} from this call", waiting.does("comes", "come")),
    )
}

fn apart(waiting: &Party<Station>, other: &Party<Station>, launch: &Launch) -> Diagnostic {
    let (ours, theirs, program) = (&waiting.at, &other.at, launch.prepared.program);
    let start = |message: String| at_barrier(Code::DivergentBarrier, message, waiting, launch);
    if ours.address != theirs.address {
        return start(format!(
            "{} at another barrier than this one",
            other.does("waits", "wait")
        ))
        .label(
            program.span(theirs.address),
            format!("{} here", other.does("waits", "wait")),
        )
        .help("two barriers never count as one: move this one to where every thread passes");
    }
    if ours.callers != theirs.callers {
        let differs = theirs
            .callers
            .iter()
            .zip(&ours.callers)
            .find(|(theirs, ours)| theirs != ours)
            .map(|(theirs, _)| theirs);
        let call = differs
            .or(theirs.callers.last())
            .and_then(|caller| program.span(caller.resume - 1));
        return start(format!(
            "{} this barrier through another call",
            other.does("reaches", "reach")
        ))
        .label(
            call,
            format!("{} from this call", other.does("comes", "come")),
        )
        .help("make one call, where every thread passes");
    }
    start(format!("{} this barrier, and {} it in another round of the loop", other.does("skips", "skip"), if other.is_plural { "reach" } else { "reaches" }))
        .help("every thread must reach the barrier in every round: guard the work with an `if`, and leave the barrier outside it")
}

fn after_return(
    waiting: &Party<Station>,
    absent: &Party<Option<u32>>,
    left_at: u32,
    launch: &Launch,
) -> Diagnostic {
    let is_bare = matches!(launch.start, Start::Bare(_));
    let left = if is_bare {
        absent.does("has ended", "have ended")
    } else {
        absent.does("has returned", "have returned")
    };
    at_barrier(
        Code::BarrierAfterReturn,
        format!("{left} before this barrier"),
        waiting,
        launch,
    )
    .label(
        launch.prepared.program.span(left_at),
        format!("{} here", absent.does("leaves", "leave")),
    )
    .note("the barrier opens without them here, but not every GPU allows that")
    .help("let every thread reach the barrier, and put only the work under a condition")
}
