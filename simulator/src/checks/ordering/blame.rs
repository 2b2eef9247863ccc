//! Two accesses are unordered. Which link between them is missing?

use tgc_diagnostics::{Gap, Unordered};

use super::Ordering;
use super::history::Accesses;
use crate::checks::ThreadAccess;
use crate::lanes::WARP;

/// An earlier access that races with the present one.
pub(in crate::checks) struct Rival {
    pub access: ThreadAccess,
    pub why: Unordered,
    pub gap: Option<Gap>,
}

impl Ordering<'_> {
    /// Of some lanes of `earlier` that race with `lane`, gives the one that is furthest from being ordered.
    #[cold]
    pub(super) fn blame(&self, earlier: &Accesses, lanes: u32, lane: usize) -> Rival {
        let (knowledge, is_near) = (&self.knowledge, earlier.block == self.knowledge.block);
        let (lanes, gap) = self.gap(earlier, lanes, lane);
        let barrier = if is_near {
            knowledge.barrier
        } else {
            knowledge.grid_barrier
        };
        let why = match is_near {
            _ if earlier.time < barrier => Unordered::LeftBeforeBarrier,
            true => Unordered::NoBarrier,
            false => Unordered::DifferentBlocks { has_barrier: false },
        };
        let is_same_warp = usize::from(earlier.warp) == lane / WARP;
        let gap = gap.or(match why {
            Unordered::LeftBeforeBarrier => None,
            Unordered::NoBarrier if self.plan.has_warp_barrier => {
                Some(Gap::WarpBarrier { is_same_warp })
            }
            _ => self.plan.has_fence.then_some(Gap::Signal),
        });
        let access = ThreadAccess {
            address: earlier.address,
            block: earlier.block,
            lane: earlier.first(lanes),
            usage: earlier.usage,
        };
        Rival { access, why, gap }
    }

    /// Asks ever weaker clocks. The first that covers all the lanes shows what is missing.
    fn gap(&self, earlier: &Accesses, lanes: u32, lane: usize) -> (u32, Option<Gap>) {
        let (knowledge, program) = (&self.knowledge, self.prepared.program);
        let (thread, is_near) = (knowledge.thread(lane), earlier.block == knowledge.block);
        let (heard, seen) = (&thread.heard, program.span(thread.heard_at.address));
        let unknown = |clock, lanes| knowledge.unknown_to(clock, earlier, lanes);
        let first_fence = |signal: u32| {
            let near = if is_near { thread.near.fence.time } else { 0 };
            let block_fence = self.block_fences.get(&signal).filter(|_| !is_near);
            Some(Gap::FirstFence {
                signal: program.span(signal),
                block_fence: block_fence.and_then(|&fence| program.span(fence)),
                seen: seen.filter(|_| thread.far.fence.time.max(near) < thread.heard_at.time),
            })
        };

        let unheard = unknown(&heard.far, unknown(&heard.near, lanes));
        if unheard == 0 {
            return (lanes, Some(Gap::SecondFence { seen }));
        }
        let unrelayed = unknown(&heard.relayed, unheard);
        if unrelayed == 0 {
            return (unheard, first_fence(heard.relayed_at.address));
        }
        let of_block = heard.unfenced.get(knowledge.block_slot(earlier.block));
        let unsignalled = unknown(&heard.unfenced, unrelayed);
        if unsignalled == 0 {
            let own = (heard.unfenced).get(knowledge.slot(earlier.block, earlier.first(unrelayed)));
            let signal = if earlier.time < own.time {
                own
            } else {
                of_block
            };
            return (unrelayed, first_fence(signal.address));
        }
        let own = (heard.unfenced).get(knowledge.slot(earlier.block, earlier.first(unsignalled)));
        let is_by_another = !is_near && of_block.time > 0 && own.time == 0;
        let signal = program.span(of_block.address);
        let is_too_soon = is_by_another && of_block.address > earlier.address;
        (
            unsignalled,
            is_too_soon.then_some(Gap::BarrierBeforeSignal { signal }),
        )
    }
}
