//! Is each operand of the allocated code known to equal the virtual one that it stands for?
//!
//! A forward data-flow analysis of both programs at once. Each register and slot holds a symbol, and
//! two with one symbol are equal. A copy hands its symbol on, and a pair of operations gives both
//! outputs a new one. Where paths meet, two places stay equal only if they are on every path.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use tgc_assembler::{Instruction, Operand, Width};
use tgc_diagnostics::Diagnostic;

use super::pairing::{Edge, Graph};
use super::section::{Section, Stop, operands};
use super::{Checked, Work, operand_span, wrong};
use crate::codegen::allocated::Storage;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Virtual,
    Allocated,
}

const SIDES: [Side; 2] = [Side::Virtual, Side::Allocated];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Symbol {
    /// A copy moves bits, so the type of a number does not matter.
    Bits(Width, u64),
    Unknown(u64),
}

#[derive(Clone, Default)]
struct State {
    symbols: FxHashMap<(Side, Storage), Symbol>,
    /// How many unknowns there have been. A symbol means nothing outside its own state.
    unknowns: u64,
}

/// An operand that may hold the wrong value.
struct Mistake {
    pair: [u32; 2],
    operand: usize,
    /// What it is known to hold.
    holds: Option<Storage>,
    /// Where the right value is.
    elsewhere: Option<Storage>,
}

pub(super) fn check(sections: &[Section<'_>; 2], graph: &Graph, work: &mut Work) -> Checked {
    let mut entrances = vec![0; graph.len()];
    for edge in graph.iter().flat_map(|node| &node.edges) {
        entrances[edge.target] += 1;
    }
    // A state is kept only where paths meet. Elsewhere it just moves along.
    let mut states: Vec<Option<State>> = vec![None; graph.len()];
    let order = |node: usize| (graph[node].pair.map(|[_, allocated]| allocated), node);
    let mut pending = BTreeSet::from([order(0)]);
    let mut first: Option<Mistake> = None;
    while let Some((_, id)) = pending.pop_first() {
        let node = &graph[id];
        let state = match entrances[id] {
            0 | 1 => states[id].take(),
            _ => states[id].clone(),
        };
        let mut state = state.unwrap_or_default();
        if let Some(pair) = node.pair {
            let instructions = [0, 1].map(|side| sections[side].at(pair[side]));
            // States only shrink, so a mistake in an early round is one in the last too.
            if first.as_ref().is_none_or(|first| pair[1] <= first.pair[1]) {
                first = state.mistake(pair, instructions, work)?.or(first);
            }
            state.write(instructions);
        }
        if node.edges.len() > 1 {
            state.forget_unmatched();
        }
        let copies = std::iter::repeat_n(state, node.edges.len());
        for (edge, mut state) in node.edges.iter().zip(copies) {
            state.follow(edge, sections);
            let is_copied = node.edges.len() > 1 || entrances[edge.target] > 1;
            let copied = if is_copied { state.symbols.len() } else { 0 };
            work.spend(1 + copied + edge.copies[0].len() + edge.copies[1].len())?;
            let has_changed = match &mut states[edge.target] {
                Some(known) if entrances[edge.target] > 1 => known.meet(&state),
                slot => {
                    *slot = Some(state);
                    true
                }
            };
            if has_changed {
                pending.insert(order(edge.target));
            }
        }
    }
    first.map_or(Ok(()), |first| Err(first.diagnostic(sections).into()))
}

impl State {
    fn symbol(&self, side: Side, operand: &Operand) -> Option<Symbol> {
        match Storage::of(operand)? {
            Storage::Number(number) => Some(Symbol::Bits(number.width(), number.bits())),
            place => self.symbols.get(&(side, place)).copied(),
        }
    }

    fn set(&mut self, side: Side, operand: &Operand, symbol: Option<Symbol>) {
        let place = Storage::of(operand).expect("an output is a register or a slot");
        match symbol {
            Some(symbol) => self.symbols.insert((side, place), symbol),
            None => self.symbols.remove(&(side, place)),
        };
    }

    fn mistake(
        &self,
        pair: [u32; 2],
        [expected, found]: [&Instruction; 2],
        work: &mut Work,
    ) -> Checked<Option<Mistake>> {
        for (index, (kind, operand)) in operands(expected).enumerate() {
            let wanted = self.symbol(Side::Virtual, operand);
            let held = self.symbol(Side::Allocated, &found.operands[index]);
            let is_input = !kind.is_output() && Storage::of(operand).is_some();
            if is_input && (wanted.is_none() || wanted != held) {
                work.spend(self.symbols.len())?;
                return Ok(Some(Mistake {
                    pair,
                    operand: index,
                    holds: self.holder(Side::Virtual, held),
                    elsewhere: self.holder(Side::Allocated, wanted),
                }));
            }
        }
        Ok(None)
    }

    fn holder(&self, side: Side, symbol: Option<Symbol>) -> Option<Storage> {
        let holders =
            (self.symbols.iter()).filter(|(it, held)| it.0 == side && Some(**held) == symbol);
        holders.map(|(it, _)| it.1).min_by_key(|&place| name(place))
    }

    fn write(&mut self, instructions: [&Instruction; 2]) {
        self.unknowns += 1;
        for (side, instruction) in SIDES.into_iter().zip(instructions) {
            for (_, output) in operands(instruction).filter(|(kind, _)| kind.is_output()) {
                self.set(side, output, Some(Symbol::Unknown(self.unknowns)));
            }
        }
    }

    /// The two programs have no place in common, so it does not matter whose copies go first.
    fn follow(&mut self, edge: &Edge, sections: &[Section<'_>; 2]) {
        for ((side, section), copies) in SIDES.into_iter().zip(sections).zip(&edge.copies) {
            for &address in copies {
                let operands = &section.at(address).operands;
                self.set(side, &operands[0], self.symbol(side, &operands[1]));
            }
        }
    }

    /// Keeps the state small: an unknown that one program has lost can never be matched again.
    fn forget_unmatched(&mut self) {
        let held = self.symbols.iter().map(|(place, &it)| (place.0, it));
        let held: FxHashSet<(Side, Symbol)> = held.collect();
        self.symbols.retain(|_, &mut symbol| {
            matches!(symbol, Symbol::Bits(..))
                || SIDES.iter().all(|&side| held.contains(&(side, symbol)))
        });
    }

    /// Keeps the equalities that `other` has too, and says whether any was lost.
    fn meet(&mut self, other: &Self) -> bool {
        let mut has_changed = false;
        let mut merged: FxHashMap<[Symbol; 2], Symbol> = FxHashMap::default();
        let mut reused = FxHashSet::default();
        self.symbols.retain(|place, ours| {
            let Some(&theirs) = other.symbols.get(place) else {
                has_changed = true;
                return false;
            };
            *ours = *merged
                .entry([*ours, theirs])
                .or_insert_with(|| match *ours {
                    Symbol::Bits(..) if *ours == theirs => *ours,
                    Symbol::Unknown(_) if reused.insert(*ours) => *ours,
                    _ => {
                        has_changed = true;
                        self.unknowns += 1;
                        Symbol::Unknown(self.unknowns)
                    }
                });
            true
        });
        has_changed
    }
}

impl Mistake {
    fn diagnostic(&self, sections: &[Section<'_>; 2]) -> Diagnostic {
        let [expected, found] = [0, 1].map(|side| {
            let operand = &sections[side].at(self.pair[side]).operands[self.operand];
            Storage::of(operand).expect("an input is a value")
        });
        let (verb, caption) = match (found, self.holds) {
            (Storage::Number(_), _) => ("equal", String::new()),
            (_, Some(other)) => ("hold", format!("this holds `{}`", name(other))),
            (_, None) => (
                "hold",
                "on some path to here, this is unwritten or has another value".to_owned(),
            ),
        };
        let [expected, found] = [expected, found].map(name);
        let span = operand_span(sections[1].program, self.pair[1], self.operand);
        let original = sections[0].quote(Stop::At(self.pair[0]));
        let error = wrong(span, format!("`{found}` may not {verb} `{expected}` here"))
            .caption(caption)
            .note(format!("the virtual code has {original}"));
        match self.elsewhere {
            Some(place) => error.help(format!("`{expected}` is in `{}`", name(place))),
            None => error,
        }
    }
}

fn name(place: Storage) -> String {
    match place {
        Storage::Register(register) => register.to_string(),
        Storage::Slot(slot) => slot.to_string(),
        Storage::Number(number) => number.spell_as(number.element()),
    }
}
