//! In which round of each loop is each thread?
//!
//! Threads at one address are not at the same barrier if one skipped it with `continue` and came
//! round again. So loops that hold a barrier count their rounds. Only differences matter, so a round
//! that every thread takes together costs nothing.

use std::ops::Range;

use super::schedule::Group;
use crate::decode::{Counted, Loop};
use crate::lanes::Mask;

#[derive(Clone, Default)]
pub(super) struct Rounds(Vec<Counter>);

#[derive(Clone)]
struct Counter {
    /// How many calls deep the loop runs.
    depth: usize,
    code: Range<u32>,
    across_blocks: bool,
    rounds: Vec<u32>,
}

/// For each loop around a thread that has gone round: its depth, its start, and how often.
pub(super) type RoundKey = Vec<(usize, u32, u32)>;

impl Rounds {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// After a block barrier the block's threads agree, but its count may differ from another's.
    pub fn settle(&mut self) {
        self.0.retain(|counter| counter.across_blocks);
    }

    /// The threads of `mask` go round. `is_everyone` says that no other thread of the block is live.
    #[inline(always)]
    pub fn go_round(
        &mut self,
        around: (&Loop, Counted),
        depth: usize,
        mask: &Mask,
        is_everyone: bool,
    ) {
        if !(is_everyone && self.is_empty() && !around.1.across_blocks) {
            self.count_round(around, depth, mask, is_everyone);
        }
    }

    #[inline(never)]
    fn count_round(
        &mut self,
        (around, counted): (&Loop, Counted),
        depth: usize,
        mask: &Mask,
        is_everyone: bool,
    ) {
        let code = around.code.start..counted.end;
        self.restart(mask, |counter| {
            counter.depth > depth
                || (counter.depth == depth
                    && counter.code.start > code.start
                    && counter.code.start < code.end)
        });
        if is_everyone && !counted.across_blocks {
            return;
        }
        let known = self
            .0
            .iter()
            .position(|counter| counter.depth == depth && counter.code == code);
        let index = known.unwrap_or_else(|| {
            self.0.push(Counter {
                depth,
                code,
                across_blocks: counted.across_blocks,
                rounds: Vec::new(),
            });
            self.0.len() - 1
        });
        let rounds = &mut self.0[index].rounds;
        rounds.resize(rounds.len().max(mask.extent().end), 0);
        mask.lanes()
            .for_each(|lane| rounds[lane] = rounds[lane].wrapping_add(1));
    }

    /// The threads of `mask` start a call at this depth.
    pub fn enter_call(&mut self, depth: usize, mask: &Mask) {
        self.restart(mask, |counter| counter.depth >= depth);
    }

    fn restart(&mut self, mask: &Mask, is_inner: impl Fn(&Counter) -> bool) {
        for counter in self.0.iter_mut().filter(|counter| is_inner(counter)) {
            let known = counter.rounds.len();
            mask.lanes()
                .take_while(|&lane| lane < known)
                .for_each(|lane| counter.rounds[lane] = 0);
        }
    }

    /// The counters of the loops around the barrier that a group waits at.
    fn around<'a>(&'a self, group: &'a Group) -> impl Iterator<Item = &'a Counter> {
        let address_at = |depth: usize| match group.callers.get(depth) {
            Some(caller) => Some(caller.resume - 1),
            None => (depth == group.callers.len()).then_some(group.address - 1),
        };
        self.0.iter().filter(move |counter| {
            address_at(counter.depth).is_some_and(|address| counter.code.contains(&address))
        })
    }

    /// Whether two threads of a waiting group are in the same rounds.
    pub fn agree(&self, group: &Group, [first, second]: [usize; 2]) -> bool {
        self.around(group)
            .all(|counter| counter.of(first) == counter.of(second))
    }

    pub fn key(&self, group: &Group, lane: usize) -> RoundKey {
        let counts = self
            .around(group)
            .map(|counter| (counter.depth, counter.code.start, counter.of(lane)));
        let mut key: RoundKey = counts.filter(|&(_, _, rounds)| rounds > 0).collect();
        key.sort_unstable();
        key
    }
}

impl Counter {
    fn of(&self, lane: usize) -> u32 {
        self.rounds.get(lane).copied().unwrap_or(0)
    }
}
