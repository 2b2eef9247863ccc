//! Global atomics that wait for their turn, while blocks run out of order.
//!
//! Nothing reads their results or their arrays during the launch, so each is only written down, with
//! its operands. Made later in the order of the blocks, they round and overflow as they would have.

use tgc_assembler::Width;

use super::{Block, Context, Launch, Setback, Stop};
use crate::decode::{Access, AccessKind, DecodedStep};
use crate::lanes::{Form, FramePlace, Lane, Mask, Output, Registers, Summary};
use crate::observer::Unobserved;

#[derive(Clone, Default)]
pub(crate) struct Deferred {
    atomics: Vec<DeferredAtomic>,
    /// The lanes of the operands that have no formula, one after another.
    rows: Vec<i32>,
}

#[derive(Clone)]
struct DeferredAtomic {
    address: u32,
    mask: Mask,
    /// The base, the index and the value.
    operands: [Summary; 3],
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
        mask: &Mask,
    ) -> Summary {
        let summary = *registers.summary(place);
        if summary.form != Form::Lanes {
            return summary;
        }
        if let (1, Some(lane)) = (mask.count(), mask.first()) {
            return Summary::uniform(registers.number(place, T::ELEMENT, lane).bits());
        }
        let lanes = &registers.all_lanes::<T>(place).0[mask.extent()];
        self.rows.extend_from_slice(bytemuck::cast_slice(lanes));
        summary
    }
}

impl Block {
    /// In place of the atomic that is being dispatched.
    #[inline(never)]
    pub(super) fn defer(&mut self, access: &Access, value: FramePlace, launch: &Launch) {
        let (address, mask) = (self.address(), &self.schedule.running.mask);
        let (deferred, registers) = (&mut self.deferred, &mut self.registers);
        if deferred.bytes() > Deferred::MOST_BYTES {
            return launch.set_back(Setback::NeedsOrder);
        }
        let operands = [
            deferred.keep::<i32>(registers, access.base, mask),
            deferred.keep::<i32>(registers, access.index, mask),
            match access.element.width() {
                Width::Word => deferred.keep::<i32>(registers, value, mask),
                Width::Double => deferred.keep::<i64>(registers, value, mask),
            },
        ];
        deferred.atomics.push(DeferredAtomic {
            address,
            mask: mask.clone(),
            operands,
        });
    }

    /// A block that runs no code, and only has registers for [`Self::make_deferred`].
    pub fn for_deferred(launch: &Launch) -> Self {
        let mut block = Self::new(
            launch.grid.threads,
            crate::lanes::Cpu::chosen(launch.settings),
        );
        block.registers.add_frame(&[0; RESULT as usize + 1]);
        block
    }

    pub fn make_deferred(
        &mut self,
        deferred: &Deferred,
        context: &mut Context<Unobserved>,
    ) -> Result<(), Stop> {
        let mut rows = &deferred.rows[..];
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
            let [base, index, value] = &atomic.operands;
            let width = access.element.width();
            let base = self.restore(register(BASE, Width::Word), base, &mut rows);
            let index = self.restore(register(INDEX, Width::Word), index, &mut rows);
            let value = self.restore(register(VALUE, width), value, &mut rows);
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

    /// Gives a register an operand, whose lanes are at the start of `rows` if it has no formula.
    fn restore(&mut self, output: Output, operand: &Summary, rows: &mut &[i32]) -> FramePlace {
        let active = self.schedule.active();
        if operand.form == Form::Lanes {
            let (lanes, words) = (
                active.mask.extent(),
                1 + usize::from(output.width == Width::Double),
            );
            let kept = rows
                .split_off(..lanes.len() * words)
                .expect("its lanes were kept");
            self.registers.spare::<i32>().0[lanes.start * words..lanes.end * words]
                .copy_from_slice(kept);
            self.registers.commit(output, operand.interval, active);
        } else {
            self.registers.set(output, *operand, active);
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
