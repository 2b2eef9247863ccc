//! Pauses a run at a time, after some work, or where a condition holds.

use std::cell::Cell;
use std::ops::ControlFlow;

use tgc_assembler::{ArrayId, Element, HostFunction, Operand, Program, Space};
use tgc_diagnostics::Span;

use super::accesses::may_write;
use super::pages::Pages;
use super::unwritten::Unwritten;
use super::{GlobalArray, Moment};
use crate::checks::Checker;
use crate::decode::DecodedStep;
use crate::engine::{Block, Launch};
use crate::lanes::{Mask, Registers};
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
    pub program: &'a Program,
    pub until: u64,
    pub most_work: u64,
    pub search: Option<&'a mut Search<'search>>,
    pub is_found: bool,
    /// Printing adds to it too.
    pub work: &'a Cell<u64>,
    pub pages: &'a mut Pages,
    pub unwritten: &'a mut Unwritten,
    /// The last built-in that was asked for, and the words of its first argument.
    pub maker: Option<(HostFunction, (i32, usize))>,
    /// The time of the last dispatch that this has let through.
    pub latest: Option<u64>,
}

impl Pacer<'_, '_> {
    fn count(&self, work: u64) {
        self.work.set(self.work.get() + work);
    }

    fn note_writes(&mut self, next: &Dispatch) {
        let step = &next.launch.prepared.steps[next.now.address as usize];
        let matters = |&space: &Space| may_write(step, space) && self.unwritten.has_any(space);
        // What a built-in writes is noted when it is asked for.
        if !matches!(step, DecodedStep::Service(_)) && Space::ALL.iter().any(matters) {
            let accesses = moment(next, self.pages, self.unwritten).accesses();
            self.count(WORK_FOR_A_CACHE_MISS * accesses.len() as u64);
            accesses
                .iter()
                .for_each(|access| self.unwritten.note(access));
        }
    }
}

fn moment<'a>(next: &Dispatch<'a>, pages: &'a Pages, unwritten: &'a Unwritten) -> Moment<'a> {
    Moment {
        time: next.now.time,
        prepared: next.launch.prepared,
        memory: next.memory,
        pages,
        unwritten,
        launch: next.now.launch.map(|_| next.order),
        block: Some(next.block),
        host: next.host,
    }
}

impl Tool for Pacer<'_, '_> {
    fn before(&mut self, next: &Dispatch, _: Option<&mut Checker>) -> ControlFlow<()> {
        let time = next.now.time;
        let turn = (next.now.launch, next.now.block);
        self.unwritten.enter(turn, next.order.plan.shared_words);
        if let Some(search) = &mut self.search
            && search.candidates[next.now.address as usize]
            && time >= search.from
        {
            search.from = time + 1;
            self.is_found = (search.stop)(&moment(next, self.pages, self.unwritten));
        }
        if self.is_found || time >= self.until || self.work.get() >= self.most_work {
            return ControlFlow::Break(());
        }
        self.latest = Some(time);
        self.note_writes(next);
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

    fn block_finishes(&mut self) {
        self.unwritten.finish_block();
    }

    fn local_array_starts(&mut self, array: ArrayId, start: u32, mask: &Mask) {
        let start = u64::from(start);
        let words = start..start + self.program.array(array).words();
        self.unwritten.start_local_array(words, mask);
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
                self.unwritten
                    .copy_global(arguments[0].run(), arguments[1].run());
            }
            self.maker = arguments.first().map(|first| (call.function, first.run()));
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
        let run = (address, words);
        match self.maker.take() {
            Some((HostFunction::Empty, _)) => self.unwritten.fill_global(run, true),
            Some((HostFunction::Copy, original)) => self.unwritten.copy_global(run, original),
            Some((HostFunction::Transpose, original)) => {
                self.unwritten.transpose_global(run, original, shape)
            }
            _ => self.unwritten.fill_global(run, false),
        }
        self.count(WORK_FOR_A_WORD * words as u64);
    }
}
