//! What registers and variables share: each is a row of a table, with a column for each thread, and
//! a frame keeps only the rows that differ from the frame before.

use std::collections::BTreeMap;

use tgc_assembler::Dtype;

use super::{Holder, Values};
use crate::engine::{Block, Call, Launch};
use crate::lanes::Mask;

/// What one thread has in one row.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Reading {
    bits: u64,
    holder: Holder,
}

impl Reading {
    pub fn new(bits: u64, dtype: Dtype) -> Self {
        let holder = Holder {
            dtype,
            is_remembered: false,
        };
        Self { bits, holder }
    }

    pub fn remembered(mut self) -> Self {
        self.holder.is_remembered = true;
        self
    }
}

type Row = Vec<Option<Reading>>;

/// The rows at one moment. Each has a value for some thread.
pub(super) struct Table<Key> {
    threads: usize,
    rows: BTreeMap<Key, Row>,
}

impl<Key: Copy + Ord> Table<Key> {
    pub fn new(block: &Block) -> Self {
        Self {
            threads: block.registers.geometry.lanes,
            rows: BTreeMap::new(),
        }
    }

    pub fn fill(&mut self, key: Key, threads: &Mask, read: impl Fn(usize) -> Option<Reading>) {
        if threads.lanes().any(|lane| read(lane).is_some()) {
            let row = (self.rows.entry(key)).or_insert_with(|| vec![None; self.threads]);
            threads.lanes().for_each(|lane| row[lane] = read(lane));
        }
    }
}

/// The rows as the film has them so far.
pub(super) struct Rows<Key> {
    /// In the order in which they first had a value, which gives a row its number.
    pub keys: Vec<Key>,
    latest: Vec<Row>,
}

impl<Key> Default for Rows<Key> {
    fn default() -> Self {
        Self {
            keys: Vec::new(),
            latest: Vec::new(),
        }
    }
}

impl<Key: Copy + Ord> Rows<Key> {
    /// The rows that differ from the last time, by number.
    pub fn update(&mut self, table: &Table<Key>) -> Vec<(usize, Values, Vec<Option<Holder>>)> {
        let empty = vec![None; table.threads];
        for key in table.rows.keys() {
            if !self.keys.contains(key) {
                self.keys.push(*key);
                self.latest.push(empty.clone());
            }
        }
        let mut changes = Vec::new();
        for (number, (key, latest)) in self.keys.iter().zip(&mut self.latest).enumerate() {
            let row = table.rows.get(key).unwrap_or(&empty);
            if latest != row {
                latest.clone_from(row);
                let (values, holders) = split(row);
                changes.push((number, values, holders));
            }
        }
        changes
    }

    /// A row as it was last updated.
    pub fn latest(&self, number: usize) -> (Values, Vec<Option<Holder>>) {
        split(&self.latest[number])
    }

    /// Each row's number and thread that has a value now, and had another or none in `earlier`.
    pub fn changed_since(&self, earlier: &Table<Key>) -> Vec<(u32, u16)> {
        let mut changed = Vec::new();
        for (number, (key, row)) in (0..).zip(self.keys.iter().zip(&self.latest)) {
            let old = earlier.rows.get(key);
            for (thread, now) in (0..).zip(row) {
                let before = old.and_then(|old| old[usize::from(thread)]);
                if now.is_some_and(|now| before.is_none_or(|before| before.bits != now.bits)) {
                    changed.push((number, thread));
                }
            }
        }
        changed
    }
}

fn split(row: &Row) -> (Values, Vec<Option<Holder>>) {
    let bits = row.iter().map(|it| it.map_or(0, |it| it.bits));
    let holders = row.iter().map(|it| it.map(|it| it.holder));
    (Values::compact(bits.collect()), holders.collect())
}

/// Threads that are at the same place, through the same calls.
pub(super) struct Stack {
    pub threads: Mask,
    /// Innermost first.
    pub calls: Vec<Call>,
    pub has_finished: bool,
}

/// Every thread is in one of these.
pub(super) fn stacks(block: &Block, launch: &Launch) -> Vec<Stack> {
    let mut finished = Mask::all(block.registers.geometry.lanes);
    (block.parties()).for_each(|party| finished.remove(party.mask));
    let live = block.parties().map(|party| (party.mask.clone(), false));
    let stack = |(threads, has_finished): (Mask, bool)| {
        Some(Stack {
            calls: block.calls(threads.first()?, launch.prepared),
            threads,
            has_finished,
        })
    };
    live.chain([(finished, true)]).filter_map(stack).collect()
}

/// Puts threads into a set or takes them out, whether or not they were in it.
pub(super) fn set_membership(set: &mut Mask, threads: &Mask, is_member: bool) {
    let warps = 0..set.span().end.max(threads.span().end);
    *set = Mask::from_warps(warps, |warp| match is_member {
        true => set.warp(warp) | threads.warp(warp),
        false => set.warp(warp) & !threads.warp(warp),
    });
}
