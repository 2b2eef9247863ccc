//! Coalescing: which virtual registers should share one place?
//!
//! An edge copies its arguments to its target's parameters, and a copy from a place to itself is
//! free. So an argument and its parameter join one web, unless the two webs are live at the same
//! point. The copies in the deepest loops choose first. In `i = i + 1` at the end of a loop, the old
//! `i` dies where the new one is born, so the loop needs no copy at all.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use tgc_assembler::Width;

use super::liveness::Life;
use super::machine::{Function, Virtual};
use crate::ir::Loops;

/// Virtual registers of which at most one is live at any point.
pub(super) struct Web {
    pub members: Vec<Virtual>,
    pub width: Width,
    pub live: Points,
    pub spill_cost: f32,
}

/// Puts each register that is in use in one web. The webs are in order of their first points.
pub(super) fn webs(
    function: &Function,
    lives: &SecondaryMap<Virtual, Life>,
    loops: &Loops,
) -> Vec<Web> {
    let mut webs: Vec<Option<Web>> = Vec::new();
    let mut web_of: SecondaryMap<Virtual, usize> = SecondaryMap::new();
    for (register, life) in lives.iter().filter(|(_, life)| !life.ranges.is_empty()) {
        web_of[register] = webs.len();
        webs.push(Some(Web {
            members: vec![register],
            width: function.virtuals[register].width(),
            live: Points(
                life.ranges
                    .iter()
                    .map(|range| (range.start, range.end))
                    .collect(),
            ),
            spill_cost: life.spill_cost,
        }));
    }
    // Webs only grow, so two that overlap once need never be compared again.
    let mut compared = FxHashSet::default();
    for (parameter, argument) in copies(function, loops) {
        let mut pair = [web_of[parameter], web_of[argument]];
        pair.sort_by_key(|&index| (webs[index].as_ref().map(Web::size), index));
        let Ok([small, Some(large)]) = webs.get_disjoint_mut(pair) else {
            continue;
        };
        if compared.insert(pair)
            && let Some(small) = small.take_if(|small| !large.live.overlaps(&small.live))
        {
            small
                .members
                .iter()
                .for_each(|&member| web_of[member] = pair[1]);
            large.members.extend(small.members);
            large.live.add(&small.live);
            large.spill_cost += small.spill_cost;
        }
    }
    let mut webs: Vec<Web> = webs.into_iter().flatten().collect();
    webs.sort_by_cached_key(|web| web.live.extent().start);
    webs
}

/// Each parameter with each of its arguments, those in the deepest loops first.
fn copies(function: &Function, loops: &Loops) -> Vec<(Virtual, Virtual)> {
    let mut blocks = function.layout.clone();
    blocks.sort_by_key(|&block| Reverse(loops.depth(block)));
    let edges = blocks
        .iter()
        .flat_map(|&block| &function.blocks[block].edges);
    edges
        .flat_map(|edge| function.copies(edge))
        .filter_map(|(parameter, argument)| Some((parameter, argument.as_virtual()?)))
        .collect()
}

impl Web {
    /// The number of its ranges, which is what comparing or moving it costs.
    fn size(&self) -> usize {
        self.live.0.len()
    }
}

/// A set of points, as the start and end of each range.
#[derive(Clone, Default)]
pub(super) struct Points(BTreeMap<u32, u32>);

impl Points {
    /// Takes time in step with the size of `other`.
    pub fn overlaps(&self, other: &Self) -> bool {
        other.0.iter().any(|(&start, &end)| {
            let before = self.0.range(..end).next_back();
            before.is_some_and(|(_, &own_end)| own_end > start)
        })
    }

    /// Adds points that it does not have yet.
    pub fn add(&mut self, other: &Self) {
        self.0.extend(&other.0);
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|(start, end)| end - start).sum()
    }

    /// From the first point to the last.
    pub fn extent(&self) -> Range<u32> {
        let start = self.0.first_key_value().map_or(0, |(&start, _)| start);
        start..self.0.last_key_value().map_or(0, |(_, &end)| end)
    }
}
