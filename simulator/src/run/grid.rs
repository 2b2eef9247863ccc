//! Gives the blocks of one launch their turns.
//!
//! Blocks run one after another, each until it finishes or reaches a grid barrier. Those that wait
//! are kept, and get their next turn in the same order. With nothing that watches and nothing to
//! print, a launch that proves long enough to repay starting threads spreads over the cores. A checked
//! one does so in `speculate`.

use std::collections::VecDeque;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use tgc_diagnostics::{Code, Diagnostic};

use super::bare::RegisterDump;
use super::bundle::Bundle;
use super::observers::{Observers, run_block};
use super::workers;
use crate::engine::{
    Block, Context, Launch, Pause, Reason, Repeats, Sequence, Setback, Start, Stop, fault,
};
use crate::findings::Findings;
use crate::lanes::Cpu;
use crate::memory::GlobalMemory;
use crate::observer::Observer;

/// About how many dispatches take as long as starting a thread does several times over.
pub(super) const WORTH_A_THREAD: u64 = 1 << 14;

/// A round between two grid barriers may cost less than a look for a repeat.
const BARRIERS_PER_LOOK: u64 = 16;

/// Where the blocks of a launch are, or those that one core has taken on.
#[derive(Clone)]
pub(crate) struct Blocks {
    /// Due a turn: first these, and after a grid barrier those that it released. Copies of a run
    /// share a block for as long as it waits.
    pub(super) unstarted: Range<u32>,
    released: VecDeque<Arc<Block>>,
    /// Each block has its first turn in here.
    pub(super) spare: Block,
    /// Whether the spare holds the launch's frame and arguments.
    is_set_up: bool,
    /// Where small blocks run side by side.
    bundle: Option<Box<Bundle>>,
    /// The block that has a later turn.
    resumed: Option<Block>,
    is_mid_turn: bool,
    round: Round,
    /// How many grid barriers have opened.
    barriers: u64,
    repeats: Repeats,
    /// Whether the blocks have disagreed about a grid barrier.
    is_out_of_step: bool,
    /// Summed over threads.
    pub(super) instructions: u64,
}

/// What has happened since the last grid barrier.
#[derive(Clone, Default)]
struct Round {
    turns: u64,
    dispatches: u64,
    waiting: Vec<Arc<Block>>,
    waiting_bytes: u64,
    /// The [`Block::ending`] of a block that finished; if possible, of one that did not `return`.
    ended: Option<(u32, Option<u32>)>,
}

impl Blocks {
    pub(super) fn new(unstarted: Range<u32>, spare: Block) -> Self {
        Self {
            unstarted,
            released: VecDeque::new(),
            spare,
            is_set_up: false,
            bundle: None,
            resumed: None,
            is_mid_turn: false,
            round: Round::default(),
            barriers: 0,
            repeats: Repeats::default(),
            is_out_of_step: false,
            instructions: 0,
        }
    }

    /// For one core, with no blocks yet. It runs them so many at a time where it can.
    pub(super) fn for_core(
        bundle: u32,
        (launch, memory): (&Launch, &GlobalMemory),
        spares: &mut Spares,
    ) -> Self {
        Self {
            bundle: Bundle::new(bundle, (launch, memory), spares),
            ..Self::new(0..0, spares.take(launch.grid.threads, launch))
        }
    }

    pub(super) fn give_back(self, spares: &mut Spares) {
        spares.give(self.spare);
        self.bundle.into_iter().for_each(|it| spares.give(it.block));
    }

    /// Since the last grid barrier.
    pub(super) fn dispatches(&self) -> u64 {
        self.round.dispatches
    }

    /// Says that all the blocks have run elsewhere.
    pub(super) fn skip(&mut self, instructions: u64, dispatches: u64) {
        self.unstarted.start = self.unstarted.end;
        (self.instructions, self.round.dispatches) = (instructions, dispatches);
    }

    /// The block whose turn it is.
    pub fn current(&self) -> &Block {
        self.resumed.as_ref().unwrap_or(&self.spare)
    }

    /// Those that are at a grid barrier.
    pub fn waiting(&self) -> impl Iterator<Item = &Arc<Block>> {
        self.released.iter().chain(&self.round.waiting)
    }

    /// How many have yet to finish a turn in this round.
    fn due(&self) -> u64 {
        (self.unstarted.len() + self.released.len()) as u64 + u64::from(self.is_mid_turn)
    }

    /// Goes on until every block has finished, or the tool asks for a pause.
    pub(super) fn resume(
        &mut self,
        context: &mut Context<Observers>,
        spares: &mut Spares,
        dump: &mut Option<RegisterDump>,
    ) -> Result<Pause, Stop> {
        let Launch { settings, plan, .. } = context.launch;
        let is_watched = settings.checks || context.observer.watch.is_some() || dump.is_some();
        let is_in_order = is_watched || plan.prints || settings.max_work.is_some();
        let mut has_tried_bundles = !matches!(context.launch.start, Start::Kernel);
        while self.due() > 0 {
            let Round {
                turns, dispatches, ..
            } = self.round;
            let is_long =
                self.due() > 1 && dispatches.saturating_mul(self.due()) > WORTH_A_THREAD * turns;
            if is_long && !is_in_order && !std::mem::replace(&mut has_tried_bundles, true) {
                self.bundle = Bundle::new(
                    Bundle::size(context.launch),
                    (context.launch, context.memory),
                    spares,
                );
            }
            if is_long && !is_in_order && workers::count(settings.jobs) > 1 {
                let batch = (WORTH_A_THREAD / 8 * turns / dispatches).clamp(1, 1024) as u32;
                self.spread(batch * self.bundle_size(), context, spares)?;
                // The cores may take their turns in another order the next time.
                self.repeats.forget();
            }
            // Doubling keeps the cost of asking small, and still asks early.
            if self.take_turns(self.round.turns.clamp(1, 256), context, dump)? == Pause::Asked {
                return Ok(Pause::Asked);
            }
            if self.due() == 0 && !self.round.waiting.is_empty() {
                self.open_grid_barrier(context);
                self.look_for_repeat(context)?;
            }
        }
        Ok(Pause::Finished)
    }

    fn bundle_size(&self) -> u32 {
        self.bundle.as_ref().map_or(1, |bundle| bundle.len())
    }

    pub(super) fn take_turns(
        &mut self,
        most: u64,
        context: &mut Context<Observers>,
        dump: &mut Option<RegisterDump>,
    ) -> Result<Pause, Stop> {
        let (mut finished, end) = (0, self.due().saturating_sub(most));
        while self.due() > end {
            if let Some(count) = self.take_bundle(context)? {
                finished += count;
                continue;
            }
            match self.take_turn(context)? {
                Pause::Asked => return Ok(Pause::Asked),
                Pause::GridBarrier => self.set_aside(context)?,
                _ => {
                    finished += 1;
                    self.note_ending();
                    if let Some(dump) = dump {
                        dump.keep(self.current(), context.launch);
                    }
                }
            }
        }
        context.launch.monitor.finish_blocks(finished);
        Ok(Pause::Finished)
    }

    /// Runs the next blocks as a bundle if it can, and says how many they were.
    #[inline(always)]
    fn take_bundle(&mut self, context: &mut Context<Observers>) -> Result<Option<u32>, Stop> {
        let fits = |bundle: &&mut Box<Bundle>| bundle.fits(&self.unstarted, context.launch);
        let Some(bundle) = self.bundle.as_mut().filter(fits) else {
            return Ok(None);
        };
        let (before, count) = (bundle.block.dispatches(), bundle.len());
        // A core has one log of atomics, whichever kind of block adds to it.
        std::mem::swap(&mut bundle.block.deferred, &mut self.spare.deferred);
        let result = bundle.run(self.unstarted.start, context);
        std::mem::swap(&mut bundle.block.deferred, &mut self.spare.deferred);
        if let Err(stop) = result {
            self.spare.index = self.unstarted.start;
            let (Reason::Fault(fault), true) = (&*stop, bundle.can_go_back) else {
                return Err(stop);
            };
            if context.launch.settings.checks {
                context.launch.set_back(match fault.code {
                    Code::Timeout => Setback::Bundled,
                    _ => Setback::NeedsOrder,
                });
                return Err(Box::new(Reason::Overtaken));
            }
            // One by one, the lowest block that faults is the first to.
            self.bundle = None;
            return Ok(None);
        }
        self.instructions += bundle.block.take_instructions();
        self.round.dispatches += bundle.block.dispatches() - before;
        self.round.turns += u64::from(count);
        self.unstarted.start += count;
        Ok(Some(count))
    }

    /// Runs the block that was paused, or else the next that is due.
    #[inline(always)]
    fn take_turn(&mut self, context: &mut Context<Observers>) -> Result<Pause, Stop> {
        if !self.is_mid_turn {
            let started = self.start_turn(context.launch);
            if self.resumed.is_none() {
                let Launch { plan, grid, .. } = *context.launch;
                (context.findings.notes).start_block(self.spare.index, plan, grid);
            }
            let block = self.resumed.as_mut().unwrap_or(&mut self.spare);
            context.observer.turn_starts(block.index);
            started.and_then(|()| block.may_go_on(context.launch))?;
        }
        let block = self.resumed.as_mut().unwrap_or(&mut self.spare);
        let before = block.dispatches();
        let pause = run_block(block, context);
        self.instructions += block.take_instructions();
        self.round.dispatches += block.dispatches() - before;
        self.is_mid_turn = matches!(pause, Ok(Pause::Asked));
        pause
    }

    #[inline(always)]
    fn start_turn(&mut self, launch: &Launch) -> Result<(), Stop> {
        self.round.turns += 1;
        let (sequence, count) = (launch.settings.turns.blocks, launch.grid.blocks.iter());
        let index = self.unstarted.next().map(|turn| match sequence {
            Sequence::Rising => turn,
            _ => sequence.nth(turn, count.product()),
        });
        match index {
            Some(index) if self.is_set_up => self.spare.start_next(index, launch),
            Some(index) => {
                self.spare.start(index, launch)?;
                self.is_set_up = true;
            }
            None => {
                let block = self.released.pop_front().expect("a block is due");
                let block = self.resumed.insert(Arc::unwrap_or_clone(block));
                block.open_grid_barrier();
            }
        }
        Ok(())
    }

    fn note_ending(&mut self) {
        let (ending, ended) = (self.current().ending(), &mut self.round.ended);
        if ended.is_none_or(|(_, returned_at)| returned_at.is_some() && ending.1.is_none()) {
            *ended = Some(ending);
        }
    }

    /// Keeps the current block, which waits at a grid barrier.
    fn set_aside(&mut self, context: &mut Context<Observers>) -> Result<(), Stop> {
        let launch = context.launch;
        context.observer.block_waits();
        self.round.waiting_bytes += self.current().bytes();
        within_memory(self.round.waiting_bytes, self.current(), launch)?;
        let block = self.resumed.take().unwrap_or_else(|| {
            self.is_set_up = false;
            let fresh = Block::new(launch.grid.threads, self.spare.registers.cpu);
            std::mem::replace(&mut self.spare, fresh)
        });
        self.round.waiting.push(Arc::new(block));
        Ok(())
    }

    fn open_grid_barrier(&mut self, context: &mut Context<Observers>) {
        let Round {
            mut waiting, ended, ..
        } = std::mem::take(&mut self.round);
        waiting.sort_by_key(|block| block.index);
        if context.launch.settings.checks && !self.is_out_of_step {
            self.is_out_of_step =
                !Block::check_grid_barrier(&waiting, ended, context.launch, context.findings);
        }
        context.observer.grid_barrier();
        self.released = match context.launch.settings.turns.blocks {
            Sequence::Rising => waiting.into(),
            sequence => sequence.arrange(&waiting).cloned().collect(),
        };
    }

    /// Stops a grid that has come back to a barrier with nothing changed.
    fn look_for_repeat(&mut self, context: &Context<Observers>) -> Result<(), Stop> {
        self.barriers += 1;
        let launch = context.launch;
        if !self.barriers.is_multiple_of(BARRIERS_PER_LOOK) || launch.plan.prints {
            return Ok(());
        }
        let blocks = self.released.iter().map(|block| &**block);
        if self.repeats.look(blocks, launch, |_| Some(context.memory)) {
            return Err(self.released[0].endless_grid(launch));
        }
        Ok(())
    }

    /// Runs the rest of the round on several cores, each taking a batch of turns at a time.
    fn spread(
        &mut self,
        batch: u32,
        context: &mut Context<Observers>,
        spares: &mut Spares,
    ) -> Result<(), Stop> {
        let (launch, memory, bundle) = (context.launch, context.memory, self.bundle_size());
        let due = Mutex::new((&mut self.unstarted, &mut self.released, spares));
        let lock = || due.lock().unwrap_or_else(PoisonError::into_inner);
        let results = workers::run(workers::count(launch.settings.jobs), launch.monitor, || {
            let (mut findings, mut stopped) = (Findings::default(), None);
            let mut ours = Self::for_core(bundle, (launch, memory), lock().2);
            let context = &mut Context {
                launch,
                memory,
                output: &mut |_| ControlFlow::Continue(()),
                findings: &mut findings,
                observer: &mut Observers::default(),
                concurrent: true,
            };
            while launch.first_stopped.load(Relaxed) == u32::MAX {
                {
                    let (unstarted, released, _) = &mut *lock();
                    ours.unstarted = unstarted.start..unstarted.end.min(unstarted.start + batch);
                    unstarted.start = ours.unstarted.end;
                    let count = released.len().min(batch as usize);
                    ours.released.extend(released.drain(..count));
                }
                if ours.due() == 0 {
                    break;
                }
                if let Err(stop) = ours.take_turns(batch.into(), context, &mut None) {
                    let index = ours.current().index;
                    launch.first_stopped.fetch_min(index, Relaxed);
                    stopped = Some((index, stop));
                }
            }
            let (instructions, waiting) =
                (ours.instructions, std::mem::take(&mut ours.round.waiting));
            ours.give_back(lock().2);
            (findings, instructions, waiting, stopped)
        });
        let mut stops = Vec::new();
        for (findings, instructions, waiting, stopped) in results {
            context.findings.absorb(findings);
            self.instructions += instructions;
            self.round.waiting.extend(waiting);
            stops.extend(stopped);
        }
        let first = stops.into_iter().min_by_key(|&(index, _)| index);
        first.map_or(Ok(()), |(_, stop)| Err(stop))
    }
}

fn within_memory(waiting_bytes: u64, block: &Block, launch: &Launch) -> Result<(), Stop> {
    launch.meter.hold(waiting_bytes)?;
    if waiting_bytes <= launch.settings.max_memory.max(1 << 26) {
        return Ok(());
    }
    let message = "too many blocks wait at a grid barrier to keep them all in memory";
    let diagnostic = Diagnostic::new(Code::Limit, block.barrier_span(launch), message);
    Err(fault(diagnostic.help(
        "launch fewer blocks and give each a loop, or raise `--max-memory`",
    )))
}

/// Blocks that are free to be started again. Keeping them makes a small launch cheap.
#[derive(Default)]
pub(super) struct Spares(Vec<Block>);

impl Spares {
    const MOST: usize = 8;

    pub fn take(&mut self, threads: [u32; 3], launch: &Launch) -> Block {
        let cpu = Cpu::chosen(launch.settings);
        let fits = |block: &Block| {
            (block.registers.geometry.threads, block.registers.cpu) == (threads, cpu)
        };
        match self.0.iter().rposition(fits) {
            Some(index) => self.0.remove(index),
            None => Block::new(threads, cpu),
        }
    }

    pub fn give(&mut self, block: Block) {
        if self.0.len() == Self::MOST {
            self.0.remove(0);
        }
        self.0.push(block);
    }
}
