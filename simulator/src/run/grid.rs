//! Runs all the blocks of one launch.
//!
//! Blocks run one after another, each until it finishes or reaches a grid barrier. Those that wait
//! are kept, and get their next turn in the same order. With no checks and nothing to print, a
//! launch that proves long enough to repay starting threads spreads over the cores.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use crate::lanes::Cpu;
use tgc_diagnostics::{Code, Diagnostic};

use super::workers;
use crate::engine::{Block, Context, Launch, Pause, Stop, fault};
use crate::findings::Findings;
use crate::observer::{Observer, Unobserved};

/// About how many dispatches take as long as starting a thread does several times over.
const WORTH_A_THREAD: u64 = 1 << 14;

/// Blocks that are free to be started again. Keeping them makes a small launch cheap.
pub(crate) struct Spares {
    blocks: Vec<Block>,
    cpu: Cpu,
    /// Found out only when a launch could use them.
    cores: Option<usize>,
}

impl Spares {
    const MOST: usize = 8;

    pub fn new(cpu: Cpu) -> Self {
        Self {
            blocks: Vec::new(),
            cpu,
            cores: None,
        }
    }

    pub fn take(&mut self, threads: [u32; 3]) -> Block {
        match self
            .blocks
            .iter()
            .rposition(|block| block.registers.geometry.threads == threads)
        {
            Some(index) => self.blocks.remove(index),
            None => Block::new(threads, self.cpu),
        }
    }

    fn give(&mut self, block: Block) {
        if self.blocks.len() == Self::MOST {
            self.blocks.remove(0);
        }
        self.blocks.push(block);
    }
}

/// The blocks that are due a turn.
enum Turns {
    First(Range<u32>),
    AfterBarrier(std::vec::IntoIter<Block>),
}

impl Turns {
    fn len(&self) -> usize {
        match self {
            Self::First(indices) => indices.len(),
            Self::AfterBarrier(blocks) => blocks.len(),
        }
    }

    /// Splits off up to `count` from the front.
    fn take(&mut self, count: usize) -> Self {
        match self {
            Self::First(indices) => {
                let start = indices.start;
                indices.start += count.min(indices.len()) as u32;
                Self::First(start..indices.start)
            }
            Self::AfterBarrier(blocks) => {
                Self::AfterBarrier(blocks.take(count).collect::<Vec<_>>().into_iter())
            }
        }
    }
}

/// What one core has done in one round of turns.
#[derive(Default)]
struct Tally {
    instructions: u64,
    dispatches: u64,
    waiting: Vec<Block>,
    waiting_bytes: u64,
    /// The [`Block::ending`] of a block that finished; if possible, of one that did not `return`.
    ended: Option<(u32, Option<u32>)>,
    /// With the index of the block.
    stopped: Option<(u32, Stop)>,
}

/// Gives the instructions run, summed over threads, and why the run stops if it does. `finished`
/// sees each block at its end; with one, the blocks stay on this core.
pub(crate) fn run<O: Observer>(
    context: &mut Context<O>,
    spares: &mut Spares,
    mut finished: Option<&mut dyn FnMut(&Block)>,
) -> (u64, Result<(), Stop>) {
    let launch = context.launch;
    let may_spread = !O::SEES_EVERY_BLOCK
        && !launch.settings.checks
        && !launch.plan.prints
        && finished.is_none();
    let mut turns = Turns::First(0..launch.grid.blocks.iter().product());
    let (mut instructions, mut in_step) = (0, launch.settings.checks);
    while turns.len() > 0 {
        let (mut tally, mut done) = (Tally::default(), 0);
        let mut block = spares.take(launch.grid.threads);
        while turns.len() > 0 && tally.stopped.is_none() {
            let each = tally.dispatches / done.max(1);
            if may_spread && turns.len() > 1 && each * turns.len() as u64 > WORTH_A_THREAD {
                let cores = *spares
                    .cores
                    .get_or_insert_with(|| workers::count(launch.settings.jobs));
                if cores > 1 {
                    let batch = (WORTH_A_THREAD / 8 / each).clamp(1, 1024) as usize;
                    spread(
                        turns.take(usize::MAX),
                        (cores, batch),
                        context,
                        spares,
                        &mut tally,
                    );
                }
            }
            // Doubling keeps the cost of asking small, and still asks early.
            let batch = turns.take((done as usize).clamp(1, 256));
            done += batch.len() as u64;
            take_turns(batch, &mut block, context, &mut tally, &mut finished);
        }
        spares.give(block);
        instructions += tally.instructions;
        if let Some((_, stop)) = tally.stopped {
            return (instructions, Err(stop));
        }
        tally.waiting.sort_by_key(|block| block.index);
        if !tally.waiting.is_empty() {
            in_step = in_step
                && Block::check_grid_barrier(&tally.waiting, tally.ended, launch, context.findings);
            context.observer.grid_barrier();
        }
        turns = Turns::AfterBarrier(tally.waiting.into_iter());
    }
    (instructions, Ok(()))
}

/// Runs the turns on several cores, each taking a batch at a time.
fn spread<O: Observer>(
    turns: Turns,
    (cores, batch): (usize, usize),
    context: &mut Context<O>,
    spares: &mut Spares,
    total: &mut Tally,
) {
    let (launch, memory) = (context.launch, context.memory);
    let shared = Mutex::new((turns, spares));
    let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
    let results = workers::run(cores, || {
        let (mut tally, mut findings) = (Tally::default(), Findings::default());
        let mut block = lock().1.take(launch.grid.threads);
        let output = &mut |_: &str| ControlFlow::Continue(());
        let mut context = Context {
            launch,
            memory,
            output,
            findings: &mut findings,
            observer: &mut Unobserved,
            concurrent: true,
        };
        while launch.first_stopped.load(Relaxed) == u32::MAX {
            let turns = lock().0.take(batch);
            if turns.len() == 0 {
                break;
            }
            take_turns(turns, &mut block, &mut context, &mut tally, &mut None);
        }
        lock().1.give(block);
        (tally, findings)
    });
    for (tally, findings) in results {
        context.findings.absorb(findings);
        total.instructions += tally.instructions;
        total.waiting.extend(tally.waiting);
        total.stopped = total
            .stopped
            .take()
            .into_iter()
            .chain(tally.stopped)
            .min_by_key(|&(index, _)| index);
    }
}

fn take_turns<O: Observer>(
    turns: Turns,
    spare: &mut Block,
    context: &mut Context<O>,
    tally: &mut Tally,
    finished: &mut Option<&mut dyn FnMut(&Block)>,
) {
    let launch = context.launch;
    let mut finished_count = 0;
    // Says whether the block waits at a grid barrier; an error stops the run.
    let mut turn = |block: &mut Block, started: Result<(), Stop>, tally: &mut Tally| {
        let before = block.dispatches();
        context.observer.turn_starts(block.index);
        let pause = started
            .and_then(|()| block.may_go_on(launch))
            .and_then(|()| block.run(context));
        tally.instructions += block.take_instructions();
        tally.dispatches += block.dispatches() - before;
        let waits = pause.and_then(|pause| {
            if pause == Pause::GridBarrier {
                context.observer.block_waits();
                tally.waiting_bytes += block.bytes();
                return within_memory(tally.waiting_bytes, block, launch).map(|()| true);
            }
            finished_count += 1;
            let ending = block.ending();
            if tally
                .ended
                .is_none_or(|(_, returned_at)| returned_at.is_some() && ending.1.is_none())
            {
                tally.ended = Some(ending);
            }
            finished.iter_mut().for_each(|finished| finished(block));
            Ok(false)
        });
        waits.map_err(|stop| {
            launch.first_stopped.fetch_min(block.index, Relaxed);
            tally.stopped = Some((block.index, stop));
        })
    };
    match turns {
        Turns::First(indices) => {
            let mut is_set_up = false;
            for index in indices {
                let started = if is_set_up {
                    spare.start_next(index, launch);
                    Ok(())
                } else {
                    spare.start(index, launch)
                };
                let Ok(waits) = turn(spare, started, tally) else {
                    break;
                };
                is_set_up = !waits;
                if waits {
                    let fresh = Block::new(launch.grid.threads, spare.registers.cpu);
                    tally.waiting.push(std::mem::replace(spare, fresh));
                }
            }
        }
        Turns::AfterBarrier(blocks) => {
            for mut block in blocks {
                block.open_grid_barrier();
                let Ok(waits) = turn(&mut block, Ok(()), tally) else {
                    break;
                };
                tally.waiting.extend(waits.then_some(block));
            }
        }
    }
    launch.monitor.finish_blocks(finished_count);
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
