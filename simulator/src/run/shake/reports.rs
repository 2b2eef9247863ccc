//! The words for what the trials find.

use tgc_assembler::FormatSpec;
use tgc_diagnostics::{Code, Diagnostic, FoundBy, Severity, Span, count, with_commas};

use super::compare::{Difference, first_difference};
use super::saved::Argument;
use super::trial::{End, Trial};
use super::{MOST_BYTES, MOST_WORK, Subject, is_same};
use crate::engine::{Sequence, Turns, Unit};
use crate::host::print;
use crate::lanes::WARP;

/// How many turns of an order a message spells out.
const TURNS_SHOWN: u32 = 4;

#[derive(Default)]
pub(super) struct Reports {
    found: Vec<Diagnostic>,
    unshaken: Vec<Unshaken>,
}

/// Why a launch has not had all its trials.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unshaken {
    TooLarge,
    /// It uses memory that is not among its arguments.
    OtherMemory,
    /// One of the other orders was given up.
    TooLong,
    /// The run has used up its allowance.
    Spent,
}

impl Reports {
    /// Keeps the gravest finding for each place.
    pub fn add(&mut self, found: Diagnostic) {
        let found = found.found_by(FoundBy::Simulation);
        match self.found.iter_mut().find(|known| is_same(known, &found)) {
            Some(known) if known.severity < found.severity => *known = found,
            Some(_) => {}
            None => self.found.push(found),
        }
    }

    /// Each reason is given once, at the first launch that it holds for.
    pub fn unshaken(&mut self, why: Unshaken, launch: Option<Span>) {
        if self.unshaken.contains(&why) {
            return;
        }
        self.unshaken.push(why);
        let (message, note) = match why {
            Unshaken::TooLarge => (
                "this launch is too large to shake",
                format!(
                    "`--shake` takes launches of up to {} MiB of arrays and about {} instructions",
                    MOST_BYTES >> 20,
                    with_commas(MOST_WORK)
                ),
            ),
            Unshaken::OtherMemory => (
                "this launch cannot be shaken",
                "it fails on a copy of its arguments, so it must use other memory too".to_owned(),
            ),
            Unshaken::TooLong => (
                "this launch took far longer in another order, which was given up",
                "it may never end in that order, or only need longer".to_owned(),
            ),
            Unshaken::Spent => (
                "`--shake` has used up its work at this launch",
                "the launches before it were shaken, and those after it are not".to_owned(),
            ),
        };
        let mut found = Diagnostic::new(Code::Limit, launch, message).note(note);
        if matches!(why, Unshaken::TooLarge | Unshaken::Spent) {
            found = found.help("shake a smaller case too");
        }
        (self.found).push(found.severity(Severity::Note).found_by(FoundBy::Simulation));
    }

    pub fn finish(mut self, known: &[Diagnostic]) -> Vec<Diagnostic> {
        (self.found)
            .retain(|it| it.code == Code::Limit || !known.iter().any(|known| is_same(known, it)));
        self.found
    }
}

impl Subject<'_> {
    pub(super) fn in_order(&self, race: &Diagnostic, turns: Turns) -> Diagnostic {
        let [_, other] = self.name_orders(turns);
        race.clone().note(format!(
            "this run did not meet the race; `--shake` did, with {other}"
        ))
    }

    pub(super) fn with_values(&self, race: &Diagnostic, arrays: &[&Argument]) -> Diagnostic {
        let names: Vec<String> = arrays.iter().map(|it| format!("`{}`", it.name)).collect();
        race.clone().note(format!(
            "in this run the threads happened to store equal values; `--shake` met the race with other values in {}",
            names.join(" and ")
        ))
    }

    pub(super) fn order_dependence(&self, trial: &Trial, turns: Turns) -> Option<Diagnostic> {
        let [usual, other] = self.name_orders(turns);
        let (program, kernel) = (self.prepared.program, self.name());
        let found = match &trial.end {
            End::TooLong => return None,
            End::Finished => {
                let memories = [&self.usual.memory, &trial.memory];
                let difference = first_difference(&self.arguments, memories, self.trace.sums)?;
                self.other_result(&difference, [usual, other])
            }
            End::Faulted(fault) => {
                let message = format!("{kernel} fails in another order: {}", fault.message);
                Diagnostic::new(Code::OrderDependent, fault.span, message)
                    .note(format!("it finishes with {usual}"))
                    .note(format!("it stops with `{}` with {other}", fault.code))
                    .help("a GPU may choose either order, so make this hold in both")
            }
            &End::Waits { block, address } => {
                let message = format!("{kernel} only finishes in some orders of its blocks");
                let block = self.order.grid.name_block(block);
                return Some(
                    Diagnostic::new(Code::OrderDependent, program.span(address), message)
                        .caption(format!("{block} waits here for a block that has not started"))
                        .note(format!("it finishes with {usual}"))
                        .note(format!("it hangs with {other}"))
                        .help("a GPU need not start a block while another waits; number the blocks by a ticket from `atomic.add` in place of `blockIdx`, or use a second launch"),
                );
            }
        };
        let has_race = !(self.usual.races.is_empty() && trial.races.is_empty());
        Some(match has_race {
            true => found.help("this launch has a race, which may be the cause; mend that first"),
            false => found,
        })
    }

    fn other_result(&self, difference: &Difference, orders: [String; 2]) -> Diagnostic {
        let Argument { name, placement } = difference.array;
        let indices = placement.indices_of(difference.address).unwrap_or_default();
        let element = placement.element_name(name, &indices);
        let values = (difference.values).map(|it| print::scalar(it, &FormatSpec::default()));
        let writer = self.trace.writer(difference.address);
        let span = writer.and_then(|it| self.prepared.program.span(it));
        let [usual, other] = &values;
        let (severity, message, help) = match difference.is_permutation {
            true => (
                Severity::Note,
                format!("`{name}` gets the same values in any order tried, but in other places"),
                "that is fine if nothing relies on their places; if something does, sort them, or work out each place with a scan",
            ),
            false => (
                Severity::Warning,
                format!(
                    "`{element}` is {usual} or {other}, depending on the order in which threads run"
                ),
                "a GPU may give either; if that matters, use an update whose order does not, such as `atomic.add` or `atomic.max`",
            ),
        };
        let mut found = Diagnostic::new(Code::OrderDependent, span.or(self.order.span), message);
        for (value, order) in values.iter().zip(orders) {
            found = found.note(format!("`{element}` is {value} with {order}"));
        }
        if difference.count > 1 {
            let elements = count(difference.count, "element");
            found = found.note(format!(
                "it is the first of {elements} of `{name}` that differ"
            ));
        }
        found.severity(severity).help(help)
    }

    fn name(&self) -> String {
        let kernel = (self.order.kernel).map(|it| self.prepared.program.function(it).source_name());
        kernel.map_or("the program".to_owned(), |name| format!("`{name}`"))
    }

    /// The usual order and another one, each in those respects in which they differ.
    fn name_orders(&self, turns: Turns) -> [String; 2] {
        let grid = self.order.grid;
        let [blocks, threads] = [grid.blocks, grid.threads].map(|it| it.iter().product::<u32>());
        let mut parts: Vec<[String; 2]> = Vec::new();
        if turns.blocks != Sequence::Rising {
            let name = |sequence| format!("blocks in the order {}", spell(sequence, blocks));
            parts.push([Sequence::Rising, turns.blocks].map(name));
        }
        if let Some(unit) = turns.apart {
            let (noun, units) = match unit {
                Unit::Thread => ("thread", threads),
                Unit::Warp => ("warp", threads.div_ceil(WARP as u32)),
            };
            let order = spell(turns.threads, units);
            let mut apart = format!("one {noun} at a time, in the order {order}");
            if unit == Unit::Warp && turns.threads != Sequence::Rising {
                let lanes = spell(turns.threads, threads.min(WARP as u32));
                apart += &format!(", and atomics in the order of lanes {lanes}");
            }
            parts.push(["the threads of a block in lock step".to_owned(), apart]);
        } else if turns.threads != Sequence::Rising {
            let name = |it| format!("atomics in the order of threads {}", spell(it, threads));
            parts.push([Sequence::Rising, turns.threads].map(name));
        }
        [0, 1].map(|side| {
            let parts: Vec<&str> = parts.iter().map(|it| &*it[side]).collect();
            parts.join(" and ")
        })
    }
}

/// `3, 2, 1, 0`, or `7, 6, 5, …, 0`.
fn spell(sequence: Sequence, count: u32) -> String {
    let nth = |turn| sequence.nth(turn, count).to_string();
    let mut turns: Vec<String> = (0..(count - 1).min(TURNS_SHOWN - 1)).map(nth).collect();
    turns.extend((count > TURNS_SHOWN).then(|| "…".to_owned()));
    turns.push(nth(count - 1));
    turns.join(", ")
}
