//! Loads and stores of a thread's own arrays.

use tgc_assembler::Number;

use super::{Block, Context, Launch, Stop, atomic, fault};
use crate::decode::{Access, AccessKind, INDEX_TEMPORARY};
use crate::lanes::transfer::{self, Elements};
use crate::lanes::{Cpu, Interval, Mask, Registers};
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
            return Ok(());
        }
        self.registers.cpu.run_with(
            self,
            access,
            (),
            (),
            #[inline(always)]
            |cpu, block, access, (), ()| match access.is_uniform(&block.registers) {
                true => block.access_local_row(cpu, access),
                false => block.access_local_words(cpu, access),
            },
        );
        Ok(())
    }

    /// The fast path for a load or store of one word, at the same address in every thread.
    #[inline(always)]
    fn access_local_row(&mut self, cpu: Cpu, access: &Access) {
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
                transfer::load_consecutive::<i32>(cpu, registers, (buffer, first), output, active)
            }
            &AccessKind::Store(value) => transfer::store_consecutive::<i32>(
                cpu,
                registers,
                (buffer, first),
                (value, false),
                active.mask,
            ),
            AccessKind::Atomic { .. } => unreachable!("an atomic takes the general path"),
        }
    }

    /// The fast path for a load or store of one word, at any addresses.
    #[inline(always)]
    fn access_local_words(&mut self, cpu: Cpu, access: &Access) {
        let (registers, active) = (&mut self.registers, self.schedule.active());
        let (lanes, index) = (registers.geometry.lanes as i32, INDEX_TEMPORARY.place);
        registers.set(INDEX_TEMPORARY, registers.geometry.lane_numbers, active);
        let position = move |base: i32, word: i32, lane: i32| {
            let row = base.wrapping_add(word);
            row.wrapping_mul(lanes).wrapping_add(lane)
        };
        registers.map([access.base, access.index, index], active.mask, position);
        registers.commit(INDEX_TEMPORARY, Interval::ANY, active);
        let elements = &Elements {
            buffer: self.local.buffer(),
            origin: 0,
            index,
        };
        match access.kind {
            AccessKind::Load(output) => {
                transfer::load::<i32>(cpu, registers, elements, &output, active)
            }
            AccessKind::Store(value) => {
                transfer::store::<i32>(cpu, registers, elements, value, active.mask, false)
            }
            AccessKind::Atomic { .. } => unreachable!("an atomic takes the general path"),
        }
    }

    /// The general path.
    fn access_local_lanes(&mut self, access: &Access) {
        let (local, active, element) = (&self.local, self.schedule.active(), access.element);
        // The words of one thread's element, each with its shift.
        let words = |registers: &Registers, lane: usize| {
            let first = access.word_address(registers, lane) as usize;
            (0..element.words() as usize)
                .map(move |half| (local.word(first + half, lane), 32 * half))
        };
        let read = |registers: &Registers, lane: usize| {
            let halves = words(registers, lane);
            halves.fold(0, |bits, (cell, shift)| {
                bits | u64::from(cell.get() as u32) << shift
            })
        };
        let write = |registers: &Registers, lane: usize, bits: u64| {
            words(registers, lane).for_each(|(cell, shift)| cell.set((bits >> shift) as i32));
        };
        match access.kind {
            AccessKind::Load(output) => self.registers.set_each(output, active, read),
            AccessKind::Store(value) => {
                for lane in active.mask.lanes() {
                    let bits = self.registers.number(value, element, lane).bits();
                    write(&self.registers, lane, bits);
                }
            }
            AccessKind::Atomic {
                row,
                output,
                expected,
                value,
            } => {
                self.registers.set_each(output, active, |registers, lane| {
                    let old = Number::from_bits(element, read(registers, lane));
                    let [expected, value] =
                        [expected, value].map(|place| registers.number(place, element, lane));
                    let (new, _) = atomic::combine(row, element, old, expected, value);
                    write(registers, lane, new.bits());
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
