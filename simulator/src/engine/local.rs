//! Loads and stores of a thread's own arrays.

use tgc_assembler::Number;

use super::{Block, Context, Launch, Stop, atomic, fault};
use crate::decode::{Access, AccessKind};
use crate::lanes::transfer::{self, for_each_lane};
use crate::lanes::{Interval, Mask, Registers, WARP};
use crate::memory::{LocalMemory, SyncCell};
use crate::observer::Observer;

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
        let mask = &self.schedule.running.mask;
        let last = i64::from(self.local_words(context.launch)) - i64::from(access.element.words());
        let is_word = access.element.words() == 1;
        if !(is_word && words_are_inside(&mut self.registers, access, mask, last as i32))
            && let Some(lane) = mask
                .lanes()
                .find(|&lane| !(0..=last).contains(&access.word_address(&self.registers, lane)))
        {
            return Err(fault(self.bad_address(access, lane, context)));
        }
        context
            .observer
            .touch_local(self.address(), access, mask, &self.registers);
        if !is_word || matches!(access.kind, AccessKind::Atomic { .. }) {
            self.access_local_lanes(access);
        } else if access.is_uniform(&self.registers) {
            self.access_local_row(access);
        } else {
            self.access_local_words(access);
        }
        Ok(())
    }

    /// The fast path for a load or store of one word, at the same address in every thread.
    fn access_local_row(&mut self, access: &Access) {
        let (registers, buffer, active) = (
            &mut self.registers,
            self.local.buffer(),
            self.schedule.active(),
        );
        let [base, index] =
            [access.base, access.index].map(|place| registers.summary(place).start());
        let first = (base + index) * registers.geometry.lanes as i32;
        match &access.kind {
            AccessKind::Load(output) => {
                transfer::load_consecutive(registers, (buffer, first), output, active)
            }
            &AccessKind::Store(value) => {
                transfer::store_consecutive(registers, (buffer, first), value, active.mask)
            }
            AccessKind::Atomic { .. } => unreachable!("an atomic takes the general path"),
        }
    }

    /// The fast path for a load or store of one word, at any addresses.
    fn access_local_words(&mut self, access: &Access) {
        let (cells, active) = (self.local.buffer().cells::<i32>(), self.schedule.active());
        let lanes = self.registers.geometry.lanes;
        let value = match access.kind {
            AccessKind::Store(value) => value,
            _ => access.index,
        };
        let ((bases, indices, values), loaded) =
            self.registers
                .operands::<i32, i32, i32>([access.base, access.index, value]);
        for warp in active.mask.span() {
            let (bases, indices, cells) =
                (bases.warp(warp), indices.warp(warp), &cells[warp * WARP..]);
            let cell = |lane: usize| &cells[(bases[lane] + indices[lane]) as usize * lanes + lane];
            let (bits, values, loaded) =
                (active.mask.warp(warp), values.warp(warp), &mut loaded[warp]);
            match access.kind {
                AccessKind::Store(_) => for_each_lane(bits, |lane| cell(lane).set(values[lane])),
                _ => for_each_lane(bits, |lane| loaded[lane] = cell(lane).get()),
            }
        }
        if let AccessKind::Load(output) = access.kind {
            self.registers.commit(output, Interval::ANY, active);
        }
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

/// The fast test that every thread's word has an address up to `last`. It may say no wrongly.
#[inline(always)]
fn words_are_inside(registers: &mut Registers, access: &Access, mask: &Mask, last: i32) -> bool {
    let base = registers.summary(access.base);
    if !base.is_uniform() || !(0..=last).contains(&base.start()) {
        return false;
    }
    let allowed = Interval {
        low: -base.start(),
        high: last - base.start(),
    };
    registers.is_within(access.index, allowed, mask)
}

/// The words of one thread's element, low word first.
fn words<'a>(
    local: &'a LocalMemory,
    registers: &Registers,
    access: &Access,
    lane: usize,
) -> impl DoubleEndedIterator<Item = &'a SyncCell<i32>> + use<'a> {
    let first = access.word_address(registers, lane) as usize;
    (first..first + access.element.words() as usize).map(move |address| &local.row(address)[lane])
}
