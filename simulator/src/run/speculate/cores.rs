//! One attempt: each core takes a batch of blocks at a time, until none is left or one has a setback.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::checks::{Attempt, Tally};
use crate::engine::{Block, Context, Deferred, Launch, Reason, Setback, Stop};
use crate::findings::Findings;
use crate::memory::GlobalMemory;
use crate::observer::Unobserved;
use crate::run::grid::{Blocks, Spares, WORTH_A_THREAD};
use crate::run::observers::Observers;
use crate::run::workers;

/// A batch grows until it has so many dispatches, or its atomics so many bytes.
const BATCH_DISPATCHES: u64 = WORTH_A_THREAD / 2;
const BATCH_BYTES: usize = 1 << 17;

/// An attempt gets this part of `--max-steps`, since the run in order has to repeat an endless loop.
const SHARE_OF_STEPS: u64 = 8;

/// What the cores did, all together.
#[derive(Default)]
pub(super) struct Work {
    pub tallies: Vec<Tally>,
    pub findings: Vec<Findings>,
    /// Those of the deferred atomics.
    pub atomic_findings: Findings,
    pub instructions: u64,
    pub dispatches: u64,
    /// With the block that was running.
    pub cancelled: Option<(u32, Stop)>,
}

struct Cores<'a, 'program> {
    attempt: &'a Arc<Attempt<'program>>,
    launch: &'a Launch<'a>,
    memory: &'a GlobalMemory,
    findings: &'a Findings,
    unstarted: Mutex<Range<u32>>,
    spares: Mutex<&'a mut Spares>,
    atomics: Mutex<Atomics>,
    work: Mutex<Work>,
}

/// The deferred atomics of the batches that have finished, while an earlier one has not.
struct Atomics {
    /// All those of earlier blocks have been made.
    next_block: u32,
    /// By the first block of the batch, each with its end.
    waiting: BTreeMap<u32, (u32, Deferred)>,
    waiting_bytes: usize,
    block: Option<Block>,
    findings: Findings,
}

pub(super) fn run(
    attempt: &Arc<Attempt>,
    (launch, memory): (&Launch, &GlobalMemory),
    findings: &Findings,
    spares: &mut Spares,
) -> Work {
    let cores = Cores {
        attempt,
        launch,
        memory,
        findings,
        unstarted: Mutex::new(0..launch.grid.blocks.iter().product()),
        spares: Mutex::new(spares),
        atomics: Mutex::new(Atomics {
            next_block: 0,
            waiting: BTreeMap::new(),
            waiting_bytes: 0,
            block: None,
            findings: findings.fork(),
        }),
        work: Mutex::default(),
    };
    workers::run(attempt.method.cores, launch.monitor, || cores.serve());
    let mut work = std::mem::take(&mut *lock(&cores.work));
    work.atomic_findings = std::mem::take(&mut lock(&cores.atomics).findings);
    work
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Cores<'_, '_> {
    fn serve(&self) {
        let (method, setbacks) = (self.attempt.method, &self.attempt.setbacks);

        let mut settings = self.launch.settings.clone();
        settings.max_steps /= SHARE_OF_STEPS;
        let launch = &Launch {
            settings: &settings,
            first_stopped: AtomicU32::new(u32::MAX),
            setbacks: Some(setbacks),
            ..*self.launch
        };
        let (mut checker, mut findings) = (self.attempt.checker(self.memory), self.findings.fork());
        let mut blocks = Blocks::for_core(
            method.bundle,
            (launch, self.memory),
            &mut lock(&self.spares),
        );
        let (mut size, mut cancelled) = (method.bundle, None);
        while let Some(batch) = self.next_batch(size) {
            let context = &mut Context {
                launch,
                memory: self.memory,
                output: &mut |_| ControlFlow::Continue(()),
                findings: &mut findings,
                observer: &mut Observers {
                    checker: Some(&mut checker),
                    watch: None,
                },
                concurrent: method.cores > 1,
            };
            let before = blocks.dispatches();
            blocks.unstarted = batch.clone();
            let stop = blocks.take_turns(u64::MAX, context, &mut None).err();
            let deferred = std::mem::take(&mut blocks.spare.deferred);
            if blocks.dispatches() - before < BATCH_DISPATCHES / 2
                && deferred.bytes() < BATCH_BYTES / 2
            {
                size = 2 * batch.len() as u32;
            }
            match stop {
                Some(stop) if matches!(*stop, Reason::Overtaken) => {}
                Some(stop) => {
                    setbacks.raise(Setback::NeedsOrder);
                    let is_cancelled = matches!(*stop, Reason::Cancelled(_));
                    cancelled = is_cancelled.then_some((batch.start, stop));
                }
                None if findings.count() + checker.report_count() > 0 => {
                    setbacks.raise(Setback::NeedsOrder)
                }
                None if launch.plan.has_global_atomic => self.make_atomics(batch, deferred),
                None => {}
            }
        }
        let (tally, mut work) = (checker.into_tally(), lock(&self.work));
        work.tallies.push(tally);
        work.findings.push(findings);
        work.instructions += blocks.instructions;
        work.dispatches += blocks.dispatches();
        work.cancelled = (work.cancelled.take().into_iter().chain(cancelled)).min_by_key(|it| it.0);
        blocks.give_back(&mut lock(&self.spares));
    }

    /// Towards the end they get shorter, so that the cores finish together.
    fn next_batch(&self, most: u32) -> Option<Range<u32>> {
        let (method, mut unstarted) = (self.attempt.method, lock(&self.unstarted));
        let left = unstarted.len() as u32;
        let size = most.min(left.div_ceil(2 * method.cores as u32));
        let start = unstarted.start;
        unstarted.start += size.next_multiple_of(method.bundle).min(left);
        (left > 0 && !self.attempt.setbacks.any()).then_some(start..unstarted.start)
    }

    /// Makes the atomics of a batch that has finished, once those of all earlier ones have been made.
    fn make_atomics(&self, batch: Range<u32>, deferred: Deferred) {
        let (atomics, setbacks) = (&mut *lock(&self.atomics), &self.attempt.setbacks);
        atomics.waiting_bytes += deferred.bytes();
        atomics.waiting.insert(batch.start, (batch.end, deferred));
        // After a setback, an atomic's element may have no backup.
        while !setbacks.any()
            && let Some((end, deferred)) = atomics.waiting.remove(&atomics.next_block)
        {
            let context = &mut Context {
                launch: self.launch,
                memory: self.memory,
                output: &mut |_| ControlFlow::Continue(()),
                findings: &mut atomics.findings,
                observer: &mut Unobserved,
                concurrent: false,
            };
            let block = (atomics.block).get_or_insert_with(|| Block::for_deferred(self.launch));
            atomics.waiting_bytes -= deferred.bytes();
            if block.make_deferred(deferred, context).is_err() || atomics.findings.count() > 0 {
                setbacks.raise(Setback::NeedsOrder);
            }
            atomics.next_block = end;
        }
        if atomics.waiting_bytes > Deferred::MOST_BYTES {
            setbacks.raise(Setback::NeedsOrder);
        }
    }
}
