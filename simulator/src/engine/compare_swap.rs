//! `CSWAP`: each thread in turn reads two global words, and writes both if they are out of order.

use tgc_assembler::Space;
use tgc_diagnostics::{Code, Severity, Usage};

use super::{Block, Context};
use crate::decode::{INDEX_TEMPORARY, VALUE_TEMPORARY};
use crate::lanes::{Active, FramePlace, Mask, Summary};
use crate::observer::{Observer, Touch};

impl Block {
    #[inline(never)]
    pub(super) fn compare_swap<O: Observer>(
        &mut self,
        places: [FramePlace; 2],
        context: &mut Context<O>,
    ) {
        for lane in self.schedule.running.mask.clone().lanes() {
            let addresses = places.map(|place| self.registers.integer(place, lane));
            let cells = addresses.map(|address| {
                let allocation = context.memory.find(address)?;
                let index = (address as u32 - allocation.address) as usize;
                Some((
                    allocation,
                    index as i32,
                    allocation.buffer.cells::<i32>().get(index)?,
                ))
            });
            let [Some(first), Some(second)] = cells else {
                self.swap_out_of_range(addresses[usize::from(cells[0].is_some())], lane, context);
                continue;
            };
            let values = [first.2.get(), second.2.get()];
            let swaps = values[0] > values[1];
            let mask = Mask::of([lane]);
            for ((allocation, origin, cell), value) in [(first, values[1]), (second, values[0])] {
                self.registers
                    .set(INDEX_TEMPORARY, Summary::integer(0), Active::only(&mask));
                self.registers.set(
                    VALUE_TEMPORARY,
                    Summary::integer(value),
                    Active::only(&mask),
                );
                let read = Touch {
                    address: self.address(),
                    mask: &mask,
                    usage: Usage::Read,
                    space: Space::Global,
                    buffer: &allocation.buffer,
                    start: allocation.address as i32,
                    origin,
                    index: INDEX_TEMPORARY.place,
                    words: 1,
                    value: None,
                };
                context.observer.touch(&read, &mut self.registers);
                if swaps {
                    let write = Touch {
                        usage: Usage::Write,
                        value: Some(VALUE_TEMPORARY.place),
                        ..read
                    };
                    context.observer.touch(&write, &mut self.registers);
                    cell.set(value);
                }
            }
        }
    }

    fn swap_out_of_range<O>(&self, address: i32, lane: usize, context: &mut Context<O>) {
        if !context.findings.has(Code::OutOfBounds, self.address()) {
            let diagnostic =
                self.outside_memory("uses", Space::Global, address.into(), lane, context);
            let note = "as on TinyGPU, the run goes on, and nothing is swapped";
            context.findings.report(
                self.address(),
                diagnostic.severity(Severity::Warning).note(note),
            );
        }
    }
}
