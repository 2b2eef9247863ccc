//! Pauses a run at a time, after some work, or where a condition holds.

use std::cell::Cell;
use std::ops::ControlFlow;

use tgc_assembler::{Element, HostFunction, Operand, Space};
use tgc_diagnostics::Span;

use super::pages::Pages;
use super::{GlobalArray, Moment};
use crate::checks::Checker;
use crate::decode::DecodedStep;
use crate::engine::{Block, Launch};
use crate::lanes::Registers;
use crate::memory::GlobalMemory;
use crate::observer::Touch;
use crate::run::{Dispatch, Order, Tool};

const WORK_FOR_A_CACHE_MISS: u64 = 15;
/// What a built-in may take for each word that it reads or makes. Sorting takes about this much.
const WORK_FOR_A_WORD: u64 = 30;

/// A condition to stop at.
pub(super) struct Search<'a> {
    /// By address, whether to ask.
    pub candidates: &'a [bool],
    /// The first time that has not been asked about.
    pub from: u64,
    pub stop: &'a mut dyn FnMut(&Moment) -> bool,
}

/// The tool of a replay: it counts work, notes written pages, and pauses the run at the goal.
pub(super) struct Pacer<'a, 'search> {
    pub until: u64,
    pub most_work: u64,
    pub search: Option<&'a mut Search<'search>>,
    pub is_found: bool,
    /// Printing adds to it too.
    pub work: &'a Cell<u64>,
    pub pages: &'a mut Pages,
    /// The time of the last dispatch that this has let through.
    pub latest: Option<u64>,
}

impl Pacer<'_, '_> {
    fn count(&self, work: u64) {
        self.work.set(self.work.get() + work);
    }
}

impl Tool for Pacer<'_, '_> {
    fn before(&mut self, next: &Dispatch, _: Option<&mut Checker>) -> ControlFlow<()> {
        let time = next.now.time;
        if let Some(search) = &mut self.search
            && search.candidates[next.now.address as usize]
            && time >= search.from
        {
            search.from = time + 1;
            self.is_found = (search.stop)(&Moment {
                time,
                prepared: next.launch.prepared,
                memory: next.memory,
                pages: self.pages,
                launch: next.now.launch.map(|_| next.order),
                block: Some(next.block),
                host: next.host,
            });
        }
        if self.is_found || time >= self.until || self.work.get() >= self.most_work {
            return ControlFlow::Break(());
        }
        self.latest = Some(time);
        self.count(15 + next.block.registers.geometry.lanes as u64 / 2);
        ControlFlow::Continue(())
    }

    fn touch(&mut self, touch: &Touch, registers: &mut Registers) {
        if touch.space == Space::Global && self.pages.mark(touch, registers) {
            self.count(WORK_FOR_A_CACHE_MISS * touch.mask.count() as u64);
        }
    }

    fn launch_starts(&mut self, _: &Order, _: &Launch) {
        self.count(3000);
    }

    fn turn_starts(&mut self, _: u32) {
        self.count(200);
    }

    /// Marks what a built-in is about to write, and counts the work of reading its arguments.
    fn host_asks(&mut self, thread: &Block, launch: &Launch) {
        let address = thread.address() as usize;
        let operand = &launch.prepared.program.code[address].operands[0];
        if let (Operand::Host(call), DecodedStep::Service(inputs)) =
            (operand, &launch.prepared.steps[address])
        {
            let arguments = thread.arguments(call.parameters.iter().copied(), inputs, 0);
            if call.function == HostFunction::Assign {
                self.pages.mark_run(arguments[0].run());
            }
            let words = arguments.iter().map(|argument| argument.run().1 as u64);
            self.count(500 + WORK_FOR_A_WORD * words.sum::<u64>());
        }
    }

    fn array_made(
        &mut self,
        address: i32,
        (element, shape): (Element, &[u64]),
        span: Option<Span>,
        memory: &GlobalMemory,
    ) {
        let array = GlobalArray {
            address,
            element,
            shape: shape.iter().map(|&size| size as u32).collect(),
            span,
            made_at: self.latest,
        };
        let words = self.pages.add(array, memory);
        self.count(WORK_FOR_A_WORD * words as u64);
    }
}
