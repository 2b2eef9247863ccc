//! Global atomics that wait for their turn, while blocks run out of order.
//!
//! Nothing reads their results or their arrays during the launch, so each is only written down, with
//! its operands. Made later in the order of the blocks, they round and overflow as they would have.

use std::ops::Range;

use tgc_assembler::Width;

use super::{Block, Context, Launch, Setback, Stop};
use crate::decode::{Access, AccessKind, DecodedStep};
use crate::lanes::{Cpu, FramePlace, Interval, Lane, Mask, Output, Registers, Summary};
use crate::observer::Unobserved;

#[derive(Clone, Default)]
pub(crate) struct Deferred {
    atomics: Vec<DeferredAtomic>,
    /// The lanes of the operands that are not uniform, one after another.
    rows: Vec<i32>,
}

#[derive(Clone)]
struct DeferredAtomic {
    block: u32,
    address: u32,
    mask: Mask,
    /// The base, the index and the value.
    operands: [Operand; 3],
}

#[derive(Clone, Copy)]
enum Operand {
    Uniform(u64),
    /// Where its lanes start among the rows.
    Lanes(usize),
}

impl Deferred {
    /// What one core may hold, and what may wait for an earlier block besides.
    pub const MOST_BYTES: usize = 16 << 20;

    pub fn bytes(&self) -> usize {
        size_of_val(&self.atomics[..]) + size_of_val(&self.rows[..])
    }

    fn keep<T: Lane>(
        &mut self,
        registers: &mut Registers,
        place: FramePlace,
        lanes: Range<usize>,
    ) -> Operand {
        if lanes.len() == 1 || registers.summary(place).is_uniform() {
            return Operand::Uniform(registers.number(place, T::ELEMENT, lanes.start).bits());
        }
        let (start, lanes) = (self.rows.len(), &registers.all_lanes::<T>(place).0[lanes]);
        self.rows.extend_from_slice(bytemuck::cast_slice(lanes));
        Operand::Lanes(start)
    }
}

impl Block {
    /// In place of the atomic that is being dispatched. A bundle's is one for each of its blocks.
    #[inline(never)]
    pub(super) fn defer(&mut self, access: &Access, value: FramePlace, launch: &Launch) {
        let (address, running) = (self.address(), &self.schedule.running.mask);
        let (deferred, registers) = (&mut self.deferred, &mut self.registers);
        if deferred.bytes() > Deferred::MOST_BYTES {
            return launch.set_back(Setback::NeedsOrder);
        }
        let size = launch.grid.threads.iter().product::<u32>() as usize;
        for number in running.extent().start / size..running.extent().end.div_ceil(size) {
            let (first, mask) = (
                number * size,
                running.part(number * size..(number + 1) * size),
            );
            if mask.is_empty() {
                continue;
            }
            let lanes = || first + mask.extent().start..first + mask.extent().end;
            let operands = [
                deferred.keep::<i32>(registers, access.base, lanes()),
                deferred.keep::<i32>(registers, access.index, lanes()),
                match access.element.width() {
                    Width::Word => deferred.keep::<i32>(registers, value, lanes()),
                    Width::Double => deferred.keep::<i64>(registers, value, lanes()),
                },
            ];
            deferred.atomics.push(DeferredAtomic {
                block: self.index + number as u32,
                address,
                mask,
                operands,
            });
        }
    }

    /// A block that runs no code, and only has registers for [`Self::make_deferred`].
    pub fn for_deferred(launch: &Launch) -> Self {
        let mut block = Self::new(launch.grid.threads, Cpu::chosen(launch.settings));
        block.registers.add_frame(&[0; RESULT as usize + 1]);
        block
    }

    pub fn make_deferred(
        &mut self,
        mut deferred: Deferred,
        context: &mut Context<Unobserved>,
    ) -> Result<(), Stop> {
        deferred.atomics.sort_by_key(|atomic| atomic.block);
        let rows = &deferred.rows[..];
        for atomic in &deferred.atomics {
            let step = &context.launch.prepared.steps[atomic.address as usize];
            let &DecodedStep::Access(
                access @ Access {
                    kind: AccessKind::Atomic { row, .. },
                    ..
                },
            ) = step
            else {
                unreachable!("only atomics are deferred")
            };
            self.schedule.running.mask.clone_from(&atomic.mask);
            self.schedule.running.address = atomic.address + 1;
            let [base, index, value] = atomic.operands;
            let width = access.element.width();
            let base = self.restore(register(BASE, Width::Word), base, rows);
            let index = self.restore(register(INDEX, Width::Word), index, rows);
            let value = self.restore(register(VALUE, width), value, rows);
            let kind = AccessKind::Atomic {
                row,
                output: register(RESULT, width),
                expected: value,
                value,
            };
            let access = &Access {
                base,
                index,
                kind,
                ..access
            };
            self.watch_atomic(access, context);
            self.access(access, context)?;
        }
        Ok(())
    }

    fn restore(&mut self, output: Output, operand: Operand, rows: &[i32]) -> FramePlace {
        let active = self.schedule.active();
        match operand {
            Operand::Uniform(bits) => self.registers.set(output, Summary::uniform(bits), active),
            Operand::Lanes(start) => {
                let (lanes, words) = (
                    active.mask.extent(),
                    1 + usize::from(output.width == Width::Double),
                );
                self.registers.spare::<i32>().0[lanes.start * words..lanes.end * words]
                    .copy_from_slice(&rows[start..][..lanes.len() * words]);
                self.registers.commit(output, Interval::ANY, active);
            }
        }
        output.place
    }
}

// The places that follow a frame's two temporaries.
const BASE: u32 = 2;
const INDEX: u32 = 3;
const VALUE: u32 = 4;
const RESULT: u32 = 5;

fn register(place: u32, width: Width) -> Output {
    Output {
        place: FramePlace(place),
        width,
        live_bit: 0,
    }
}
