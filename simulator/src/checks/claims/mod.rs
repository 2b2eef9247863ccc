//! The checks of global memory while blocks run out of order, on one core or several.
//!
//! They name no culprit. They only show that a run in order would have found nothing and given the
//! same result, or else raise a [`Setback`]. Each core notes the elements that its blocks read and
//! write, in a bit for each, and no two cores' *claims* may meet where one is a write. Within a core,
//! the same bits mostly show that each element belongs to one thread. Where they do not, the next
//! attempt gives each core shadow cells too.

mod array;
mod bits;
mod bundled;

use std::sync::{Arc, Mutex, PoisonError};

use tgc_assembler::Number;
use tgc_diagnostics::Usage;

use super::Checker;
use super::block::BlockChecks;
use super::global::{Arrays, Shadows};
use super::results::Footprints;
use crate::Grid;
use crate::budget::Meter;
use crate::decode::{KernelPlan, Prepared};
use crate::engine::{Setback, Setbacks};
use crate::lanes::Registers;
use crate::memory::{Backup, Buffer, GlobalMemory};
use crate::observer::Touch;
use array::ArrayClaims;

/// How an attempt runs the blocks.
#[derive(Clone, Copy)]
pub(crate) struct Method {
    pub cores: usize,
    /// The blocks in one dispatch.
    pub bundle: u32,
    pub has_shadows: bool,
}

/// What all the cores of an attempt tally.
pub(crate) struct Attempt<'a> {
    pub method: Method,
    pub setbacks: Setbacks,
    prepared: &'a Prepared<'a>,
    meter: &'a Meter,
    launch: (Arc<KernelPlan>, Grid, Vec<Number>),
    /// As the launch found them.
    arrays: Arrays,
    /// Of the arrays that the launch may write, by address.
    backups: Vec<(i32, Backup)>,
    idle: Mutex<Vec<BlockChecks<'a>>>,
}

/// A core's part of an attempt.
pub(super) struct Claims<'a> {
    pub attempt: Arc<Attempt<'a>>,
    /// One for each backup.
    arrays: Vec<ArrayClaims>,
    /// Those of one block, which stands for all of a bundle's.
    single: Option<Box<Registers>>,
}

/// What is left of a core's checks once its blocks have run.
pub(crate) struct Tally {
    arrays: Vec<ArrayClaims>,
    footprints: Footprints,
}

impl<'a> Attempt<'a> {
    /// The checks for one core.
    pub fn checker(self: &Arc<Self>, memory: &GlobalMemory) -> Checker<'a> {
        let (plan, grid, arguments) = &self.launch;
        let mut checker = Checker::new(self.prepared, self.meter);
        if let Some(block) = self
            .idle
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .pop()
        {
            checker.block = block;
        }
        let (kernel, conflicts) = (
            Some((plan.routine, &arguments[..])),
            self.prepared.conflicts(),
        );
        let shadows = Shadows::new(kernel, conflicts, memory, &self.arrays);
        checker.start_blocks((Arc::clone(plan), *grid, arguments), shadows);
        checker.claims = Some(Claims {
            attempt: Arc::clone(self),
            single: None,
            arrays: self
                .backups
                .iter()
                .map(|_| ArrayClaims::default())
                .collect(),
        });
        checker
    }

    /// Puts the arrays back as they were.
    pub fn undo(&self, memory: &GlobalMemory) {
        for (address, backup) in &self.backups {
            backup.restore(
                &memory
                    .find(*address)
                    .expect("a kernel frees nothing")
                    .buffer,
            );
        }
    }

    /// Those that were saved, and those of the claims.
    pub fn words_moved(&self) -> usize {
        let each = |(_, it): &(_, Backup)| it.words_saved() + it.len() / u32::BITS as usize;
        self.backups.iter().map(each).sum()
    }

    /// Whether a load may read an element that nothing has written. `own` has those that this core has.
    #[inline(always)]
    fn may_be_unwritten(&self, touch: &Touch, own: &[u64], registers: &mut Registers) -> bool {
        let Some((flags, shift)) = self.arrays.incomplete(touch.start) else {
            return false;
        };
        let mut missing = u64::from(shift != touch.words - 1);
        if missing == 0 {
            bits::for_each_group((touch, touch.mask), registers, |group, bits| {
                let bits = bits & !own.get(group).unwrap_or(&0);
                missing |= match bits.count_ones() {
                    0 => 0,
                    1 => u64::from(!flags[group * bits::GROUP + bits.ilog2() as usize]),
                    _ => bits & !bits::pack(flags, group),
                };
            });
        }
        missing != 0
    }
}

impl Claims<'_> {
    /// Gives the shared words and the lanes that a block or a bundle may have.
    pub fn start_block(&mut self) -> (usize, usize) {
        self.arrays.iter_mut().for_each(ArrayClaims::start_block);
        let ((plan, grid, _), blocks) = (&self.attempt.launch, self.attempt.method.bundle as usize);
        let words = (blocks - 1) * plan.shared_stride() + plan.shared_words as usize;
        (
            words,
            blocks * grid.threads.iter().product::<u32>() as usize,
        )
    }

    #[inline(always)]
    fn check(&mut self, touch: &Touch, registers: &mut Registers) -> Result<(), Setback> {
        let attempt = &*self.attempt;
        let Some(number) = attempt.backups.iter().position(|it| it.0 == touch.start) else {
            let is_plain =
                touch.usage == Usage::Read && !attempt.may_be_unwritten(touch, &[], registers);
            return is_plain.then_some(()).ok_or(Setback::NeedsOrder);
        };
        let (
            array,
            Method {
                cores,
                bundle,
                has_shadows,
            },
        ) = (&mut self.arrays[number], attempt.method);
        match touch.usage {
            Usage::Atomic => array.has_atomics = true,
            _ => array.sizes |= touch.words,
        }
        let written = &array.written;
        if !array.is_used_in_one_way()
            || (touch.usage != Usage::Write && attempt.may_be_unwritten(touch, written, registers))
        {
            return Err(Setback::NeedsOrder);
        }
        // Single blocks on one core do just what they do in order. Until they read the array, the
        // next run makes the same stores before it can see any, so these need not be undone.
        let will_recur = cores == 1 && bundle == 1 && array.read.is_empty() && !array.has_atomics;
        if touch.usage != Usage::Read && !will_recur {
            let words = touch.words_reached(registers);
            (attempt.backups[number].1).save(touch.buffer, words, &mut array.saved, registers.cpu);
        }
        let is_settled = array.has_atomics || array.claim(touch, registers) || has_shadows;
        is_settled.then_some(()).ok_or(Setback::Overlap)
    }
}

impl<'a> Checker<'a> {
    /// The bytes that the running launch would need for an attempt by this method.
    pub fn bytes_for(&self, method: Method, memory: &GlobalMemory) -> u64 {
        let arrays = self.shadows.writable().filter_map(|it| memory.find(it));
        let words: u64 = arrays.map(|it| it.buffer.len() as u64).sum();
        // Two bits for each word, and at worst 21 bytes of shadow cells for a read and a write.
        let each_core = words / 4 + if method.has_shadows { 21 * words } else { 0 };
        4 * words + method.cores as u64 * each_core
    }

    /// Starts an attempt at the running launch, before any block has run. Until [`Self::conclude`],
    /// this checker may not be used. `None` if the system has no memory for it.
    pub fn attempt(
        &mut self,
        (method, launch): (Method, (Arc<KernelPlan>, Grid, Vec<Number>)),
        memory: &GlobalMemory,
        spare: &mut Vec<Buffer>,
    ) -> Option<Arc<Attempt<'a>>> {
        let mut spare = std::mem::take(spare);
        let backups = self.shadows.writable().map(|address| {
            Some((
                address,
                Backup::new(memory.find(address)?.buffer.len(), &mut spare)?,
            ))
        });
        Some(Arc::new(Attempt {
            backups: backups.collect::<Option<_>>()?,
            method,
            setbacks: Setbacks::default(),
            prepared: self.prepared,
            meter: self.block.marker.meter,
            launch,
            arrays: std::mem::take(&mut self.arrays),
            idle: Mutex::new(std::mem::take(&mut self.idle_cores)),
        }))
    }

    /// For an access to global memory by a core of an attempt.
    #[inline(never)]
    pub(super) fn claim(&mut self, touch: &Touch, registers: &mut Registers) {
        let Some(claims) = &mut self.claims else {
            return;
        };
        let block = (self.block.state.index, self.running.lanes());
        (self.results.footprints).touch_out_of_order(touch, registers, block);
        let (outcome, attempt) = (claims.check(touch, registers), &claims.attempt);
        if let Err(setback) = outcome {
            attempt.setbacks.raise(setback);
        } else if attempt.method.has_shadows && touch.usage != Usage::Atomic {
            let marker = &mut self.block.marker;
            let collisions = self
                .shadows
                .check(touch, registers, &attempt.arrays, marker);
            if !collisions.is_empty() {
                attempt.setbacks.raise(Setback::NeedsOrder);
            }
        }
    }

    /// For a core whose blocks have run.
    pub fn into_tally(mut self) -> Tally {
        self.finish_launch();
        let Claims {
            attempt, arrays, ..
        } = self.claims.expect("the checker is a core's");
        if self.block.marker.pool.has_run_out {
            attempt.setbacks.raise(Setback::NeedsOrder);
        }
        let mut idle = attempt.idle.lock().unwrap_or_else(PoisonError::into_inner);
        idle.push(self.block);
        Tally {
            arrays,
            footprints: self.results.footprints,
        }
    }

    /// Ends an attempt, and keeps what it did if it is given the tally of that.
    pub fn conclude(&mut self, attempt: Arc<Attempt<'a>>, kept: Option<Tally>) -> Vec<Buffer> {
        let attempt = Arc::into_inner(attempt).expect("every core has finished");
        self.arrays = attempt.arrays;
        self.idle_cores = attempt
            .idle
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some(Tally { arrays, footprints }) = kept {
            self.results.footprints = footprints;
            for (&(address, _), claims) in attempt.backups.iter().zip(arrays) {
                if !claims.read.is_empty() {
                    self.shadows.note_read(address);
                }
                (self.arrays).mark_written(address, claims.sizes, bits::runs(&claims.written));
            }
        }
        let backups = attempt.backups.into_iter();
        backups.map(|(_, backup)| backup.into_buffer()).collect()
    }
}

impl Tally {
    /// That of all cores together; `None` if their claims meet.
    pub fn join(tallies: Vec<Self>) -> Option<Self> {
        let mut tallies = tallies.into_iter();
        let mut all = tallies.next()?;
        for tally in tallies {
            all.footprints.join(tally.footprints);
            let mut pairs = all.arrays.iter_mut().zip(tally.arrays);
            pairs
                .all(|(ours, theirs)| ours.join(theirs))
                .then_some(())?;
        }
        all.footprints.sort();
        Some(all)
    }
}
