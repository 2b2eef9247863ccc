//! Loads and stores of a thread's own arrays.

use std::cell::Cell;

use tgc_assembler::Number;

use super::{Block, Context, Launch, Stop, atomic, fault};
use crate::lanes::{Interval, Registers, WARP};
use crate::memory::LocalMemory;
use crate::observer::Observer;
use crate::prepare::{Access, AccessKind};

impl Block {
    /// The words of local memory that the running threads' calls have.
    pub(super) fn local_words(&self, launch: &Launch) -> u32 {
        let frame = self.schedule.running.frame;
        frame.local_base + launch.prepared.routines[frame.routine as usize].local_words
    }

    #[inline(never)]
    pub(super) fn access_local<O: Observer>(
        &mut self,
        access: &Access,
        context: &mut Context<O>,
    ) -> Result<(), Stop> {
        let (registers, mask) = (&self.registers, &self.schedule.running.mask);
        let last = i64::from(self.local_words(context.launch)) - i64::from(access.element.words());
        let is_uniform = access.is_uniform(registers);
        let mut checked = mask.lanes().take(if is_uniform { 1 } else { usize::MAX });
        if let Some(lane) =
            checked.find(|&lane| !(0..=last).contains(&access.word_address(registers, lane)))
        {
            return Err(fault(self.bad_address(access, lane, context)));
        }
        drop(checked);
        context
            .observer
            .touch_local(self.address(), access, mask, registers);
        if !(is_uniform && access.element.words() == 1 && self.access_local_row(access)) {
            self.access_local_lanes(access);
        }
        Ok(())
    }

    /// The fast path, for one word at the same address in every thread. False for an atomic.
    fn access_local_row(&mut self, access: &Access) -> bool {
        let row = self
            .local
            .row(access.word_address(&self.registers, 0) as usize);
        let active = self.schedule.active();
        let lanes = active.mask.extent();
        match access.kind {
            AccessKind::Load(output) => {
                let (values, _) = self.registers.spare::<i32>();
                for (value, cell) in values[lanes.clone()].iter_mut().zip(&row[lanes]) {
                    *value = cell.get();
                }
                self.registers.commit(output, Interval::ANY, active);
            }
            AccessKind::Store(value) => {
                let (values, _) = self.registers.all_lanes::<i32>(value);
                active
                    .mask
                    .for_each(|warp, lane| row[warp * WARP + lane].set(values[warp * WARP + lane]));
            }
            AccessKind::Atomic { .. } => return false,
        }
        true
    }

    /// The general path.
    fn access_local_lanes(&mut self, access: &Access) {
        let (local, active, element) = (&self.local, self.schedule.active(), access.element);
        let read = |registers: &Registers, lane: usize| {
            words(local, registers, access, lane)
                .rev()
                .fold(0, |bits, cell| bits << 32 | u64::from(cell.get() as u32))
        };
        let write = |registers: &Registers, lane: usize, bits: u64| {
            words(local, registers, access, lane)
                .zip([0, 32])
                .for_each(|(cell, shift)| cell.set((bits >> shift) as i32));
        };
        match access.kind {
            AccessKind::Load(output) => self.registers.set_each(output, active, read),
            AccessKind::Store(value) => {
                let stored = if element.words() == 1 {
                    tgc_assembler::Element::Int32
                } else {
                    element
                };
                for lane in active.mask.lanes() {
                    write(
                        &self.registers,
                        lane,
                        self.registers.number(value, stored, lane).bits(),
                    );
                }
            }
            AccessKind::Atomic {
                opcode,
                output,
                expected,
                value,
            } => {
                self.registers.set_each(output, active, |registers, lane| {
                    let old = Number::from_bits(element, read(registers, lane));
                    let [expected, value] =
                        [expected, value].map(|place| registers.number(place, element, lane));
                    write(
                        registers,
                        lane,
                        atomic::combine(opcode, element, old, expected, value)
                            .0
                            .bits(),
                    );
                    old.bits()
                });
            }
        }
    }
}

/// The words of one thread's element, low word first.
fn words<'a>(
    local: &'a LocalMemory,
    registers: &Registers,
    access: &Access,
    lane: usize,
) -> impl DoubleEndedIterator<Item = &'a Cell<i32>> + use<'a> {
    let first = access.word_address(registers, lane) as usize;
    (first..first + access.element.words() as usize).map(move |address| &local.row(address)[lane])
}
