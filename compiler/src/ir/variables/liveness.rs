//! Liveness, one variable at a time: at the start of which blocks may it still be read?

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use crate::ir::{BlockId, Cfg, Function, ValueId};

/// Where a variable occurs. Both lists are in layout order.
#[derive(Clone, Default)]
pub(super) struct Occurrences {
    /// The block of each assignment.
    pub assigned: Vec<BlockId>,
    /// The blocks that read it before they assign it.
    pub read: Vec<BlockId>,
}

pub(super) fn occurrences(function: &Function) -> SecondaryMap<ValueId, Occurrences> {
    let mut all = SecondaryMap::<ValueId, Occurrences>::new();
    for &id in &function.layout {
        let mut note = |read: &[ValueId], assigned: &[ValueId]| {
            for &value in read {
                let known = &mut all[value];
                if known.assigned.last() != Some(&id) && known.read.last() != Some(&id) {
                    known.read.push(id);
                }
            }
            for &value in assigned {
                all[value].assigned.push(id);
            }
        };
        let block = &function.blocks[id];
        note(&[], &block.parameters);
        for instruction in &block.instructions {
            note(&instruction.operands, &instruction.results);
        }
        note(block.terminator.operands(), &[]);
        for edge in block.terminator.edges() {
            note(&edge.arguments, &[]);
        }
    }
    all
}

impl Occurrences {
    /// Walks backwards from each read until it meets an assignment.
    pub fn live_in(&self, cfg: &Cfg) -> FxHashSet<BlockId> {
        let assigned: FxHashSet<_> = self.assigned.iter().collect();
        let (mut live, mut pending) = (FxHashSet::default(), self.read.clone());
        while let Some(block) = pending.pop() {
            if live.insert(block) {
                let sources = cfg.predecessors(block).iter();
                pending.extend(sources.filter(|source| !assigned.contains(source)));
            }
        }
        live
    }
}
