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
use tgc_assembler::{Element, Opcode, Space};
use tgc_diagnostics::{Code, Diagnostic};

use super::{Arithmetic, Block, Context, Launch, Start};
use crate::decode::{Access, AccessKind, Watch};
use crate::lanes::{FramePlace, Lane, Mask};
use crate::memory::GlobalMemory;

/// What the notes remember during a run. All of it is by the address of an instruction.
#[derive(Default)]
pub(crate) struct ValueNotes {
    /// How many of its dispatches are to pass unwatched.
    rests: Vec<u32>,
    fractions: lossy_store::Fractions,
    ledgers: FxHashMap<u32, ledger::Ledger>,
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
                Watch::Total(total) => self.watch_sum(step, total, launch, findings),
            }
        }
    }

    /// Likewise.
    #[inline(always)]
    pub(super) fn watch_access<O>(&mut self, access: &Access, context: &mut Context<O>) {
        let (AccessKind::Store(value) | AccessKind::Atomic { value, .. }) = access.kind else {
            return;
        };
        if !(access.element.is_float() && context.launch.takes_notes()) {
            return;
        }
        let machine = (context.launch, context.memory);
        if let AccessKind::Atomic { row, .. } = access.kind
            && matches!(row.opcode, Opcode::AtomicAdd | Opcode::AtomicSubtract)
            && access.element == Element::Float32
        {
            self.watch_atomic_sum(access, (row.opcode, value), machine, context.findings);
        }
        if access.space == Space::Global {
            self.watch_output(access, value, machine, context.findings);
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
