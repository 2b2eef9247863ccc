//! In what order can copies be made that must seem to happen at once?
//!
//! A copy is safe once no other still needs to read its destination. When none is safe, what is
//! left are cycles such as `a, b = b, a`, and putting one value aside breaks each.

use rustc_hash::FxHashMap;
use tgc_assembler::{Element, Width};

use super::allocated::Storage;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Move {
    pub to: Storage,
    pub from: Storage,
    pub element: Element,
}

impl Move {
    pub fn new(to: Storage, from: Storage, element: Element) -> Self {
        Self { to, from, element }
    }
}

/// No two of the copies have one destination, and none of them mentions a `temporary`.
pub(super) fn in_sequence(mut moves: Vec<Move>, temporary: impl Fn(Width) -> Storage) -> Vec<Move> {
    moves.retain(|copy| copy.to != copy.from);
    let mut waiting: FxHashMap<Storage, Move> = moves.iter().map(|&copy| (copy.to, copy)).collect();
    let mut readers: FxHashMap<Storage, u32> = FxHashMap::default();
    for copy in &moves {
        *readers.entry(copy.from).or_default() += 1;
    }
    let mut sequence = Vec::new();
    for first in &moves {
        // Making one copy may make it safe to overwrite its source.
        let mut place = first.to;
        while readers.get(&place).is_none_or(|&count| count == 0)
            && let Some(copy) = waiting.remove(&place)
        {
            sequence.push(copy);
            readers.entry(copy.from).and_modify(|count| *count -= 1);
            place = copy.from;
        }
    }
    for first in &moves {
        if waiting.remove(&first.to).is_some() {
            let aside = temporary(first.element.width());
            sequence.push(Move::new(aside, first.from, first.element));
            let mut place = first.from;
            while let Some(copy) = waiting.remove(&place) {
                sequence.push(copy);
                place = copy.from;
            }
            sequence.push(Move::new(first.to, aside, first.element));
        }
    }
    sequence
}
