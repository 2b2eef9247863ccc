//! Liveness: at which points of the code must each virtual register keep its value?
//!
//! The points are numbered in layout order. An instruction has two, one where it reads and then one
//! where it writes, so its output may take the register of an input that dies there.
//!
//! In SSA form no data-flow equations are needed: a register is live on every path that leads
//! backwards from a use to the definition (Appel, "Modern Compiler Implementation", chapter 19).
//! Walking those paths takes registers times blocks at worst, so the walks have a budget. Past it,
//! the longest-lived registers count as live from their first point to their last, with no holes.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use smallvec::{SmallVec, smallvec};

use super::machine::{Function, Virtual, VirtualStep};
use crate::ir::{BlockId, Cfg, Loops};

/// The edges that the walks may follow, for each point of the function.
const BUDGET_PER_POINT: usize = 32;
/// A guess at how many rounds a loop makes.
const ROUNDS: f32 = 8.0;

#[derive(Clone, Default)]
pub(super) struct Life {
    /// In order, and apart from each other. Empty for a register that nothing defines.
    pub ranges: SmallVec<[Range<u32>; 2]>,
    /// How many instructions a run would gain, roughly, if it lived in a spill slot.
    pub spill_cost: f32,
}

pub(super) fn lives(function: &Function, cfg: &Cfg, loops: &Loops) -> SecondaryMap<Virtual, Life> {
    let (points, mentions) = number_points(function, loops);
    let mut walker = Walker {
        cfg,
        budget: BUDGET_PER_POINT * points[function.layout[function.layout.len() - 1]].end as usize,
        points,
        entered: SecondaryMap::new(),
    };
    let mut extents: Vec<_> = mentions
        .iter()
        .filter(|(_, mentions)| !mentions.places.is_empty())
        .map(|(register, mentions)| (register, walker.extent(&mentions.places, loops)))
        .collect();
    extents.sort_by_key(|(_, extent)| extent.len());
    let mut lives = SecondaryMap::new();
    for (register, extent) in extents {
        let Mentions { places, spill_cost } = &mentions[register];
        let ranges = if walker.budget > 0 {
            walker.walk(register, places)
        } else {
            smallvec![extent]
        };
        lives[register] = Life {
            ranges,
            spill_cost: *spill_cost,
        };
    }
    lives
}

#[derive(Clone, Default)]
struct Mentions {
    /// The block and point of the definition, then those of each use.
    places: SmallVec<[(BlockId, u32); 2]>,
    spill_cost: f32,
}

/// Gives the points of each block, and where each register is mentioned.
fn number_points(
    function: &Function,
    loops: &Loops,
) -> (
    SecondaryMap<BlockId, Range<u32>>,
    SecondaryMap<Virtual, Mentions>,
) {
    let mut points = SecondaryMap::new();
    let mut mentions: SecondaryMap<Virtual, Mentions> = SecondaryMap::new();
    let mut point = 0;
    for &id in &function.layout {
        let block = &function.blocks[id];
        let frequency = ROUNDS.powi(loops.depth(id).min(10) as i32);
        let mut mention = |register: Virtual, point: u32, costs: bool| {
            mentions[register].places.push((id, point));
            mentions[register].spill_cost += if costs { frequency } else { 0.0 };
        };
        let start = point;
        for &parameter in &block.parameters {
            mention(parameter, start, false);
        }
        point += 1;
        for step in &block.steps {
            match step {
                VirtualStep::Run(instruction) => {
                    for (index, input) in instruction.inputs() {
                        mention(input, point, !instruction.accepts_slot(index));
                    }
                    if let Some(output) = instruction.output {
                        mention(output, point + 1, true);
                    }
                }
                VirtualStep::Bind(binding) => binding
                    .virtuals()
                    .for_each(|part| mention(part, point, false)),
            }
            point += 2;
        }
        let arguments = block.edges.iter().flat_map(|edge| &edge.arguments);
        arguments
            .filter_map(|argument| argument.as_virtual())
            .for_each(|argument| mention(argument, point, false));
        point += 1;
        points[id] = start..point;
    }
    (points, mentions)
}

struct Walker<'a> {
    cfg: &'a Cfg,
    points: SecondaryMap<BlockId, Range<u32>>,
    /// The last register that was found to be live at the start of each block.
    entered: SecondaryMap<BlockId, Option<Virtual>>,
    budget: usize,
}

impl Walker<'_> {
    /// From the definition to the last use, and on to the end of any later loop that holds it.
    fn extent(&self, places: &[(BlockId, u32)], loops: &Loops) -> Range<u32> {
        let (defined, (block, used)) = (places[0].1, places[places.len() - 1]);
        let later = loops
            .around(block)
            .take_while(|around| self.points[around.header].start > defined);
        defined
            ..later
                .last()
                .map_or(used + 1, |outermost| self.points[outermost.latch].end)
    }

    fn walk(&mut self, register: Virtual, places: &[(BlockId, u32)]) -> SmallVec<[Range<u32>; 2]> {
        let (home, defined) = places[0];
        let mut ranges: SmallVec<[Range<u32>; 2]> = SmallVec::new();
        // Blocks in which the register is live up to some point.
        let mut pending: SmallVec<[_; 8]> = places
            .iter()
            .map(|&(block, point)| (block, point + 1))
            .collect();
        while let Some((block, end)) = pending.pop() {
            if block == home {
                ranges.push(defined..end);
                continue;
            }
            ranges.push(self.points[block].start..end);
            if self.entered[block].replace(register) != Some(register) {
                let predecessors = self.cfg.predecessors(block);
                self.budget = self.budget.saturating_sub(predecessors.len());
                pending.extend(
                    predecessors
                        .iter()
                        .map(|&from| (from, self.points[from].end)),
                );
            }
        }
        ranges.sort_unstable_by_key(|range| range.start);
        ranges.dedup_by(|next, previous| {
            let touches = next.start <= previous.end;
            if touches {
                previous.end = previous.end.max(next.end);
            }
            touches
        });
        ranges.shrink_to_fit();
        ranges
    }
}
