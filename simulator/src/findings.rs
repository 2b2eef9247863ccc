//! The faults that a run goes on after, each kept once however many threads meet it.

use rustc_hash::FxHashSet;
use tgc_assembler::Program;
use tgc_diagnostics::{Code, Diagnostic, FoundBy, Span};

use crate::engine::ValueNotes;

#[derive(Default)]
pub(crate) struct Findings {
    /// Each with the address of its instruction.
    found: Vec<(u32, Diagnostic)>,
    seen: FxHashSet<(Code, u32)>,
    /// The part of `seen` that every arithmetic instruction asks about, by address: whether
    /// its result, or its index, has wrapped.
    overflowed: Vec<bool>,
    /// The variables that were read with no value, each with its function.
    unassigned: FxHashSet<(u32, String)>,
    /// By address: whether a barrier has opened with everyone there, and whether it has not.
    barriers: Vec<[bool; 2]>,
    pub notes: ValueNotes,
}

impl Findings {
    pub fn has(&self, code: Code, address: u32) -> bool {
        self.seen.contains(&(code, address))
    }

    #[inline(always)]
    pub fn has_overflowed(&self, address: u32) -> bool {
        self.overflowed.get(address as usize) == Some(&true)
    }

    pub fn report(&mut self, address: u32, diagnostic: Diagnostic) {
        if matches!(diagnostic.code, Code::IntegerOverflow | Code::NegativeIndex) {
            self.overflowed
                .resize(self.overflowed.len().max(address as usize + 1), false);
            self.overflowed[address as usize] = true;
        }
        if self.seen.insert((diagnostic.code, address)) {
            self.found
                .push((address, diagnostic.found_by(FoundBy::Simulation)));
        }
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.found.len()
    }

    pub fn is_first_unassigned(&mut self, routine: u32, name: &str) -> bool {
        self.unassigned.insert((routine, name.to_owned()))
    }

    #[inline(always)]
    fn barrier(&mut self, address: u32) -> &mut [bool; 2] {
        if self.barriers.len() <= address as usize {
            self.barriers.resize(address as usize + 1, [false; 2]);
        }
        &mut self.barriers[address as usize]
    }

    #[inline(always)]
    pub fn pass_barrier(&mut self, address: u32) {
        self.barrier(address)[0] = true;
    }

    pub fn fail_barrier(&mut self, address: u32) {
        self.barrier(address)[1] = true;
    }

    /// One barrier in the source may be several instructions, and all must have held.
    pub fn barriers_passed(&self, program: &Program) -> Vec<Span> {
        let spans = |which: usize| {
            (0..)
                .zip(&self.barriers)
                .filter(move |(_, state)| state[which])
                .filter_map(|(address, _)| program.span(address))
        };
        let mut left_out: FxHashSet<Span> = spans(1).collect();
        spans(0).filter(|&span| left_out.insert(span)).collect()
    }

    /// Each with the address of its instruction.
    pub fn so_far(&self) -> &[(u32, Diagnostic)] {
        &self.found
    }

    pub fn absorb(&mut self, other: Self) {
        for (address, diagnostic) in other.found {
            self.report(address, diagnostic);
        }
    }

    /// For blocks that run out of order: it knows what has been found, and counts only what is new.
    pub fn fork(&self) -> Self {
        Self {
            found: Vec::new(),
            seen: self.seen.clone(),
            overflowed: self.overflowed.clone(),
            unassigned: self.unassigned.clone(),
            barriers: Vec::new(),
            notes: self.notes.clone(),
        }
    }

    /// Takes in forks, if none has anything new. The samples of totals go on from those of `atomics`.
    pub fn join(&mut self, atomics: Self, blocks: Vec<Self>) -> bool {
        let (mut notes, mut barriers) = (atomics.notes, Vec::new());
        if !(atomics.found.is_empty() && blocks.iter().all(|it| it.found.is_empty())) {
            return false;
        }
        for fork in blocks {
            barriers.push(fork.barriers);
            notes.join(fork.notes);
        }
        if notes.has_news_since(&self.notes) {
            return false;
        }
        self.notes = notes;
        for (address, [passed, failed]) in barriers.into_iter().flat_map(|it| (0..).zip(it)) {
            let ours = self.barrier(address);
            *ours = [ours[0] | passed, ours[1] | failed];
        }
        true
    }

    /// In the order in which they were found. One source place may have many instructions.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        let notes = &self.notes;
        self.found
            .retain(|(address, it)| !notes.has_refuted(it.code, *address));
        let mut places = FxHashSet::default();
        let found = self.found.into_iter().map(|(_, diagnostic)| diagnostic);
        let notes = self.notes.finish();
        found
            .chain(notes.map(|note| note.found_by(FoundBy::Simulation)))
            .filter(|diagnostic| {
                diagnostic
                    .span
                    .is_none_or(|span| places.insert((diagnostic.code, span)))
            })
            .collect()
    }
}
