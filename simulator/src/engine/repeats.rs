//! Has a loop come back to a state that it was in before? Then it never ends.
//!
//! This is Brent's cycle detection: the state is saved at looks 16, 32, 64 and so on, and each look
//! in between compares with it, so the cost falls away as a run goes on. Memory may be large, so it
//! is saved only once the threads' places and registers have repeated, and compared when they repeat
//! again. States are compared whole and not by a hash, so a report is a proof.

use std::sync::Arc;

use super::warp::Warp;
use super::{Block, Launch, Stop};
use crate::decode::DecodedStep;
use crate::memory::GlobalMemory;

/// Most blocks end sooner, and so never pay for a copy.
const FIRST_SAVE: u64 = 16;
/// The most words of memory to copy: for each look so far, and in all.
const WORDS_PER_LOOK: u64 = 1 << 16;
const MOST_WORDS: u64 = 1 << 24;

#[derive(Clone, Default)]
pub(crate) struct Repeats {
    looks: u64,
    saved: Option<Arc<Saved>>,
}

#[derive(Clone)]
struct Saved {
    /// The clock of the first block.
    time: u64,
    threads: Vec<u64>,
    memory: Option<Vec<i32>>,
}

impl Repeats {
    /// For when something happens that is not in the state, such as output or a random draw.
    #[inline(always)]
    pub fn forget(&mut self) {
        if self.looks > 0 {
            *self = Self::default();
        }
    }

    /// Whether the blocks have been in just this state before. `global` gives global memory, if the
    /// blocks may have read it since the given time.
    pub fn look<'a>(
        &mut self,
        blocks: impl Iterator<Item = &'a Block> + Clone,
        launch: &Launch,
        global: impl FnOnce(u64) -> Option<&'a GlobalMemory>,
    ) -> bool {
        // A replay has no limits, as its first pass has found where the run ends.
        if launch.settings.max_steps == u64::MAX {
            return false;
        }
        self.looks += 1;
        let threads = blocks.clone().flat_map(|block| {
            let places = std::iter::once(block.index.into()).chain(block.schedule.state());
            let offers = block.warps.iter().flat_map(Warp::state);
            places.chain(offers).chain(block.registers.state())
        });
        if self.looks >= FIRST_SAVE && self.looks.is_power_of_two() {
            self.saved = Some(Arc::new(Saved {
                time: blocks.clone().next().map_or(0, Block::dispatches),
                threads: threads.collect(),
                memory: None,
            }));
            return false;
        }
        let same = |saved: &mut Arc<Saved>| threads.eq(saved.threads.iter().copied());
        let Some(mut saved) = self.saved.take_if(same) else {
            return false;
        };
        let own = blocks.flat_map(|block| [(0, &block.shared), (0, block.local.buffer())]);
        let arrays = global(saved.time).into_iter().flat_map(GlobalMemory::iter);
        let buffers = own.chain(arrays.map(|array| (array.address, &array.buffer)));
        let words: u64 = buffers.clone().map(|(_, buffer)| buffer.len() as u64).sum();
        if words > MOST_WORDS.min(self.looks * WORDS_PER_LOOK) {
            return false;
        }
        let memory = buffers.flat_map(|(address, buffer)| {
            let words = buffer.cells::<i32>().iter().map(|cell| cell.get());
            [address as i32, buffer.len() as i32]
                .into_iter()
                .chain(words)
        });
        if let Some(earlier) = &saved.memory {
            return memory.eq(earlier.iter().copied());
        }
        Arc::make_mut(&mut saved).memory = Some(memory.collect());
        self.saved = Some(saved);
        false
    }
}

impl Block {
    /// Stops a block that repeats itself, unless another core could yet change what it reads.
    pub(super) fn look_for_repeat(
        &mut self,
        launch: &Launch,
        memory: &GlobalMemory,
        concurrent: bool,
    ) -> Result<(), Stop> {
        let (mut repeats, mut reads_global) = (std::mem::take(&mut self.repeats), false);
        let mut began = 0;
        let has_repeated = repeats.look(std::iter::once(&*self), launch, |since| {
            reads_global = self.may_have_read_global(since, launch);
            began = since;
            reads_global.then_some(memory)
        });
        self.repeats = repeats;
        if !has_repeated || (reads_global && concurrent) {
            return Ok(());
        }
        Err(match reads_global && self.has_later_blocks(launch) {
            true => self.waits_for_later_block(launch),
            false => self.endless(began, launch),
        })
    }

    /// Each instruction of a cycle lies in a loop that has gone round, or is called from one. Only
    /// a jump through a register leaves no such trace.
    fn may_have_read_global(&self, since: u64, launch: &Launch) -> bool {
        let mut loops = launch.prepared.loops.iter().zip(&self.last_rounds);
        loops.any(|(around, &last)| around.reads_global && last > since)
            || (launch.prepared.steps.iter()).any(DecodedStep::jumps_anywhere)
    }

    pub(super) fn has_later_blocks(&self, launch: &Launch) -> bool {
        self.index + 1 < launch.grid.blocks.iter().product()
    }
}
