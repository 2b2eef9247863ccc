//! Combines the checks and a tool into one observer, and picks the copy of the engine for them.

use std::ops::ControlFlow;

use tgc_assembler::{ArrayId, Placement};

use super::stamps::Stamps;
use super::{Dispatch, Instant, Order, Tool};
use crate::checks::Checker;
use crate::decode::Access;
use crate::engine::{Block, Context, Launch, Pause, Stop};
use crate::findings::Findings;
use crate::lanes::{Mask, Registers};
use crate::memory::GlobalMemory;
use crate::observer::{Observer, Touch, Unobserved};

#[derive(Default)]
pub(super) struct Observers<'a, 'program> {
    pub checker: Option<&'a mut Checker<'program>>,
    pub watch: Option<Watch<'a>>,
}

/// A tool, and what it needs to know of the run around a block.
pub(super) struct Watch<'a> {
    pub tool: &'a mut dyn Tool,
    pub order: &'a Order,
    pub host: Option<&'a Block>,
    pub time: &'a mut u64,
    pub stamps: &'a mut Stamps,
}

/// The engine's three copies: for a run with no checks, for a checked one, and for any with a tool.
#[inline(always)]
pub(super) fn run_block(
    block: &mut Block,
    context: &mut Context<Observers>,
) -> Result<Pause, Stop> {
    let pause = if context.observer.watch.is_some() {
        block.run(context)
    } else if let Some(checker) = context.observer.checker.take() {
        let pause = block.run(&mut context.observed_by(checker));
        context.observer.checker = Some(checker);
        pause
    } else {
        block.run(&mut context.observed_by(&mut Unobserved))
    }?;
    block.count_instructions(context.launch)?;
    Ok(pause)
}

impl<'program> Observers<'_, 'program> {
    #[inline(always)]
    fn check(&mut self, tell: impl FnOnce(&mut Checker<'program>)) {
        if let Some(checker) = &mut self.checker {
            tell(checker);
        }
    }

    #[inline(always)]
    fn show(&mut self, tell: impl FnOnce(&mut dyn Tool)) {
        if let Some(watch) = &mut self.watch {
            tell(watch.tool);
        }
    }
}

impl Observer for Observers<'_, '_> {
    const TAKES_OTHER_TURNS: bool = true;

    #[inline(always)]
    fn before(
        &mut self,
        address: u32,
        block: &Block,
        (launch, memory): (&Launch, &GlobalMemory),
        findings: &Findings,
    ) -> ControlFlow<()> {
        let Some(watch) = &mut self.watch else {
            return ControlFlow::Continue(());
        };
        let now = Instant {
            time: *watch.time,
            launch: watch.order.number,
            block: block.index,
            address,
        };
        let dispatch = Dispatch {
            now,
            block,
            order: watch.order,
            launch,
            memory,
            host: watch.host,
        };
        watch.tool.before(&dispatch, self.checker.as_deref_mut())?;
        *watch.time += 1;
        if let Some(checker) = &mut self.checker {
            watch.stamps.advance(now, launch, findings, checker);
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn after(
        &mut self,
        address: u32,
        block: &Block,
        (launch, memory): (&Launch, &GlobalMemory),
        findings: &Findings,
    ) {
        if let (Some(watch), Some(checker)) = (&mut self.watch, &mut self.checker) {
            watch.stamps.look(findings, checker);
        }
        self.show(|tool| tool.after(address, block, launch, memory));
    }

    #[inline(always)]
    fn turn_starts(&mut self, block: u32) {
        self.check(|checker| checker.turn_starts(block));
        self.show(|tool| tool.turn_starts(block));
    }

    fn block_waits(&mut self) {
        self.show(|tool| tool.block_waits());
        self.check(|checker| checker.block_waits());
    }

    fn block_finishes(&mut self) {
        self.show(|tool| tool.block_finishes());
        self.check(|checker| checker.block_finishes());
    }

    fn touch(&mut self, touch: &Touch, registers: &mut Registers) {
        self.touch_for_tools(touch, registers);
        self.touch_for_checks(touch, registers);
    }

    fn touch_for_tools(&mut self, touch: &Touch, registers: &mut Registers) {
        self.show(|tool| tool.touch(touch, registers));
    }

    fn touch_for_checks(&mut self, touch: &Touch, registers: &mut Registers) {
        self.check(|checker| checker.touch(touch, registers));
    }

    fn touch_local(&mut self, address: u32, access: &Access, mask: &Mask, registers: &Registers) {
        self.show(|tool| tool.touch_local(access, mask, registers));
        self.check(|checker| checker.touch_local(address, access, mask, registers));
    }

    fn local_array_starts(&mut self, array: ArrayId, start: u32, mask: &Mask) {
        self.show(|tool| tool.local_array_starts(array, start, mask));
        self.check(|checker| checker.local_array_starts(array, start, mask));
    }

    fn reads_whole(&mut self, address: u32, lane: usize, array: &Placement, run: (i32, usize)) {
        self.check(|checker| checker.reads_whole(address, lane, array, run));
    }

    fn fence(&mut self, address: u32, across_blocks: bool, mask: &Mask) {
        self.check(|checker| checker.fence(address, across_blocks, mask));
    }

    fn threads_wait(&mut self) {
        self.check(|checker| checker.threads_wait());
    }

    fn threads_end(&mut self, mask: &Mask) {
        self.check(|checker| checker.threads_end(mask));
    }

    fn block_barrier(&mut self, in_step: bool) {
        self.show(|tool| tool.block_barrier());
        self.check(|checker| checker.block_barrier(in_step));
    }

    fn warp_barrier(&mut self, warp: usize, lanes: u32) {
        self.check(|checker| checker.warp_barrier(warp, lanes));
    }

    fn grid_barrier(&mut self) {
        self.show(|tool| tool.grid_barrier());
        self.check(|checker| checker.grid_barrier());
    }
}
