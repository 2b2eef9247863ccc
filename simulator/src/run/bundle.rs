//! Runs several small blocks as one, so that a dispatch serves as many threads as in a large block.
//!
//! That changes the order of the blocks' instructions, so it is for an attempt, or for an unchecked
//! launch that is long enough to spread over the cores. `engine/bundled.rs` keeps the blocks apart.

use std::ops::Range;

use tgc_assembler::limits::THREADS_PER_BLOCK;

use super::grid::Spares;
use super::observers::{Observers, run_block};
use crate::engine::{Block, Context, Launch, Stop, ValueNotes};
use crate::memory::GlobalMemory;
use crate::observer::Observer;

/// The shared and local memory of all its blocks.
const MOST_WORDS: u64 = 1 << 15;
/// A bundle's step costs that of many blocks, so one that can go back gets this part of `--max-steps`.
const SHARE_OF_STEPS: u64 = 16;

#[derive(Clone)]
pub(super) struct Bundle {
    pub block: Block,
    is_set_up: bool,
    /// Whether single blocks can take over after a fault, by undoing an attempt or by running again.
    pub can_go_back: bool,
}

impl Bundle {
    /// How many of a launch's blocks suit one dispatch. They divide a row of the grid evenly, or nearly.
    pub fn size(launch: &Launch) -> u32 {
        let ([width, height, depth], row) = (launch.grid.threads, launch.grid.blocks[0]);
        let (plan, threads) = (launch.plan, width * height);
        let suits = plan.can_bundle() && depth == 1;
        let Some(local_words) = plan.local_words.filter(|_| suits) else {
            return 1;
        };
        let words = plan.shared_stride() as u64 + local_words * u64::from(threads);
        let by_memory = (MOST_WORDS / words.max(1)).max(1) as u32;
        row / row.div_ceil(by_memory.min(THREADS_PER_BLOCK / threads))
    }

    /// Whether a launch reads nothing that it writes, so that a block may simply run again.
    fn can_run_again(launch: &Launch, memory: &GlobalMemory) -> bool {
        let (conflicts, routine) = (launch.prepared.conflicts(), launch.plan.routine);
        let array = |&number: &u32| {
            let address = launch.arguments.get(number as usize)?.bits() as i32;
            Some(memory.find(address)?.address)
        };
        let read = conflicts.read_parameters(routine).iter().filter_map(array);
        let mut written = conflicts
            .written_parameters(routine)
            .iter()
            .filter_map(array);
        !launch.plan.has_global_atomic
            && written.all(|array| read.clone().all(|other| other != array))
    }

    pub fn new(
        size: u32,
        (launch, memory): (&Launch, &GlobalMemory),
        spares: &mut Spares,
    ) -> Option<Box<Self>> {
        let [width, height, _] = launch.grid.threads;
        (size > 1).then(|| {
            Box::new(Self {
                block: spares.take([width, height, size], launch),
                is_set_up: false,
                can_go_back: launch.settings.checks || Self::can_run_again(launch, memory),
            })
        })
    }

    pub fn len(&self) -> u32 {
        self.block.registers.geometry.threads[2]
    }

    /// Whether the first of these blocks can run as this bundle.
    #[inline(always)]
    pub fn fits(&self, blocks: &Range<u32>, launch: &Launch) -> bool {
        let (row, end) = (launch.grid.blocks[0], blocks.start + self.len());
        let has_totals = launch.settings.checks && !launch.plan.totals.is_empty();
        end <= blocks.end
            && blocks.start % row + self.len() <= row
            && !(has_totals && ValueNotes::next_sampled(blocks.start, launch.grid) < end)
    }

    /// Runs the blocks from `first` on to their end.
    pub fn run(&mut self, first: u32, context: &mut Context<Observers>) -> Result<(), Stop> {
        let launch = context.launch;
        match self.is_set_up {
            true => self.block.start_next(first, launch),
            false => self.block.start(first, launch)?,
        }
        self.is_set_up = true;
        if self.can_go_back {
            self.block
                .limit_steps(launch.settings.max_steps / SHARE_OF_STEPS);
        }
        (context.findings.notes).start_block(first, launch.plan, launch.grid);
        context.observer.turn_starts(first);
        self.block.may_go_on(launch)?;
        run_block(&mut self.block, context).map(drop)
    }
}
