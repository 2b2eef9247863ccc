//! A map of facts that hold from where they are learnt, in all the code which that place dominates.
//!
//! A pass enters the blocks in layout order. Each change is logged, and is undone on entering a
//! block that the block which made it does not dominate.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::ir::{BlockId, Dominators};

pub(super) struct Scoped<'a, Key, Fact> {
    dominators: &'a Dominators,
    facts: FxHashMap<Key, Fact>,
    /// Each key that was set, with what it had before.
    log: Vec<(Key, Option<Fact>)>,
    /// The blocks whose facts hold, each with the length of the log at its start.
    open: Vec<(BlockId, usize)>,
}

impl<'a, Key: Clone + Eq + Hash, Fact: Copy> Scoped<'a, Key, Fact> {
    pub fn new(dominators: &'a Dominators) -> Self {
        Self {
            dominators,
            facts: FxHashMap::default(),
            log: Vec::new(),
            open: Vec::new(),
        }
    }

    pub fn enter(&mut self, block: BlockId) {
        while let Some((_, start)) = self
            .open
            .pop_if(|(above, _)| !self.dominators.dominates(*above, block))
        {
            for (key, before) in self.log.drain(start..).rev() {
                match before {
                    Some(fact) => self.facts.insert(key, fact),
                    None => self.facts.remove(&key),
                };
            }
        }
        self.open.push((block, self.log.len()));
    }

    pub fn get(&self, key: &Key) -> Option<Fact> {
        self.facts.get(key).copied()
    }

    pub fn set(&mut self, key: Key, fact: Fact) {
        let before = self.facts.insert(key.clone(), fact);
        self.log.push((key, before));
    }
}
