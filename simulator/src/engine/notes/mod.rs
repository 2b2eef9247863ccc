//! Notes about values: results of a kernel that break no rule, and are probably wrong all the same.
//!
//! `lossy_store` looks at the conversions that stores make, `absorbed` at samples of running totals,
//! and `not_a_number` at the floats that go to global memory. Other arithmetic is not looked at.

mod absorbed;
mod ledger;
mod lossy_store;
mod not_a_number;
mod provenance;
mod second_look;

use rustc_hash::FxHashMap;
use tgc_assembler::Space;
use tgc_diagnostics::{Code, Diagnostic};

use super::{Arithmetic, Block, Context, Launch, Setback, Start};
use crate::Grid;
use crate::decode::{Access, AccessKind, KernelPlan, Watch};
use crate::lanes::{FramePlace, Lane, Mask};
use crate::memory::GlobalMemory;
use ledger::{LONGEST_REST, Ledger};

/// Besides the first, evenly spaced up to the last.
const SAMPLED_BLOCKS: u32 = 32;

/// What the notes remember during a run. All of it is by the address of an instruction.
#[derive(Clone, Default)]
pub(crate) struct ValueNotes {
    /// How many of its dispatches are to pass unwatched.
    rests: Vec<u32>,
    fractions: lossy_store::Fractions,
    ledgers: FxHashMap<u32, Ledger>,
    nans: not_a_number::Nans,
}

impl ValueNotes {
    /// Counts a dispatch.
    #[inline(always)]
    fn is_resting(&mut self, address: u32) -> bool {
        match self.rests.get_mut(address as usize) {
            Some(left) if *left > 0 => {
                *left -= 1;
                true
            }
            _ => false,
        }
    }

    fn rest(&mut self, address: u32, dispatches: u32) {
        let length = self.rests.len().max(address as usize + 1);
        self.rests.resize(length, 0);
        self.rests[address as usize] = dispatches;
    }

    /// For an instruction that has no more to tell.
    fn retire(&mut self, address: u32) {
        self.rest(address, u32::MAX);
    }

    /// Starts the samples of a block's own totals afresh, so that they do not depend on which blocks
    /// ran before. A launch of one block goes on from the last.
    #[inline(always)]
    pub fn start_block(&mut self, block: u32, plan: &KernelPlan, grid: Grid) {
        if plan.totals.is_empty() || grid.blocks == [1; 3] {
            return;
        }
        let is_sampled = Self::next_sampled(block, grid) == block;
        for &address in &plan.totals {
            if !self.is_retired(address) {
                self.rest(address, if is_sampled { 0 } else { LONGEST_REST });
                let ledger = if block == 0 {
                    Ledger::default()
                } else {
                    Ledger::after_rest(0.0)
                };
                self.ledgers.insert(address, ledger);
            }
        }
    }

    /// The first block from this one on whose totals are watched from its start, and not only
    /// after a rest.
    pub fn next_sampled(block: u32, grid: Grid) -> u32 {
        let count: u32 = grid.blocks.iter().product();
        match block {
            0 => 0,
            _ => block + (count - 1 - block) % count.div_ceil(SAMPLED_BLOCKS),
        }
    }

    fn is_retired(&self, address: u32) -> bool {
        (self.rests.get(address as usize)).is_some_and(|&rest| rest > LONGEST_REST)
    }

    /// Takes in what other blocks of a launch have seen, in a copy that reported nothing.
    pub fn join(&mut self, other: Self) {
        self.fractions.join(other.fractions);
    }

    /// Whether there is a note in store that `earlier` did not have.
    pub fn has_news_since(&self, earlier: &Self) -> bool {
        self.fractions.has_news_since(&earlier.fractions)
    }

    pub fn finish_launch(&mut self, memory: &GlobalMemory) {
        self.nans.refute_replaced(memory);
    }

    /// Whether a finding of the instruction at `address` has turned out to be harmless.
    pub fn has_refuted(&self, code: Code, address: u32) -> bool {
        code == Code::NotANumber && self.nans.refuted.contains(&address)
    }

    /// The notes that are about all that an instruction has stored.
    pub fn finish(self) -> impl Iterator<Item = Diagnostic> {
        self.fractions.finish()
    }
}

impl Launch<'_> {
    #[inline(always)]
    fn takes_notes(&self) -> bool {
        self.settings.checks && matches!(self.start, Start::Kernel)
    }
}

impl Block {
    /// Comes before the instruction, whose result may replace an input.
    #[inline(always)]
    pub(super) fn watch_arithmetic<O>(&mut self, step: &Arithmetic, context: &mut Context<O>) {
        if let Some(watch) = step.watch
            && context.launch.takes_notes()
            && !context.findings.notes.is_resting(self.address())
        {
            let (launch, findings) = (context.launch, &mut *context.findings);
            match watch {
                Watch::Stored(store) => self.watch_conversion(step, store, launch, findings),
                Watch::Total(_) if self.is_bundle(launch) => launch.set_back(Setback::Bundled),
                Watch::Total(total) => self.watch_sum(step, total, launch, findings),
            }
        }
    }

    /// Likewise. An attempt's global atomic, which `access.rs` then withholds, is put off here, since
    /// its total can only be watched once it is made.
    #[inline(always)]
    pub(super) fn watch_access<O>(&mut self, access: &Access, context: &mut Context<O>) {
        let (AccessKind::Store(value) | AccessKind::Atomic { value, .. }) = access.kind else {
            return;
        };
        let (launch, is_global) = (context.launch, access.space == Space::Global);
        match access.kind {
            AccessKind::Store(_) => {}
            _ if is_global && launch.is_speculative() => self.defer(access, value, launch),
            _ => self.watch_atomic(access, context),
        }
        if is_global && access.element.is_float() && launch.takes_notes() {
            self.watch_output(access, value, (launch, context.memory), context.findings);
        }
    }

    #[inline(always)]
    pub(super) fn watch_atomic<O>(&self, access: &Access, context: &mut Context<O>) {
        if let Some(sum) = access.float32_sum()
            && context.launch.takes_notes()
        {
            let machine = (context.launch, context.memory);
            self.watch_atomic_sum(access, sum, machine, context.findings);
        }
    }

    /// The running threads whose value passes a test.
    #[inline(always)]
    fn threads_where<T: Lane>(&mut self, place: FramePlace, holds: impl Fn(T) -> bool) -> Mask {
        let (summary, mask) = (self.registers.summary(place), &self.schedule.running.mask);
        if summary.is_uniform() && !holds(T::from_bits(summary.bits)) {
            return Mask::default();
        }
        (self.registers).test([place; 2], mask, |value: T, _| holds(value))
    }
}
