//! How are many blocks filmed in one run? Each has a camera, which hears only of its own launch and its
//! own turns. The recorder of the overview hears of everything.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use tgc_assembler::Element;
use tgc_diagnostics::Span;

use super::BlockId;
use super::observer::Camera;
use crate::checks::Checker;
use crate::engine::{Block, Launch};
use crate::lanes::Registers;
use crate::memory::GlobalMemory;
use crate::observer::Touch;
use crate::run::{Dispatch, Order, Tool};
use crate::tools::overview::Recorder;

pub(super) struct Crew {
    pub cameras: Vec<Camera>,
    pub recorder: Option<Recorder>,
    /// Indices into `cameras`.
    by_block: BTreeMap<BlockId, usize>,
    rolling: Option<usize>,
    launch: Option<u64>,
    /// Whether the rest of the run is of no interest.
    is_done: bool,
}

impl Crew {
    pub fn new(cameras: Vec<(BlockId, Camera)>, recorder: Option<Recorder>) -> Self {
        Self {
            by_block: cameras.iter().map(|it| it.0).zip(0..).collect(),
            cameras: cameras.into_iter().map(|it| it.1).collect(),
            recorder,
            rolling: None,
            launch: None,
            is_done: false,
        }
    }

    fn tell_turn(&mut self, mut tell: impl FnMut(&mut dyn Tool)) {
        if let Some(index) = self.rolling {
            tell(&mut self.cameras[index]);
        }
        if let Some(recorder) = &mut self.recorder {
            tell(recorder);
        }
    }

    fn tell_launch(&mut self, mut tell: impl FnMut(&mut dyn Tool)) {
        if let Some(launch) = self.launch {
            for (_, &index) in self.by_block.range((launch, 0)..=(launch, u32::MAX)) {
                tell(&mut self.cameras[index]);
            }
        }
        if let Some(recorder) = &mut self.recorder {
            tell(recorder);
        }
    }
}

impl Tool for Crew {
    fn launch_starts(&mut self, order: &Order, launch: &Launch) {
        self.launch = order.number;
        self.tell_launch(|tool| tool.launch_starts(order, launch));
    }

    fn launch_ends(&mut self, memory: &GlobalMemory) {
        self.tell_launch(|tool| tool.launch_ends(memory));
        let last = self.by_block.keys().next_back().map(|&(launch, _)| launch);
        self.is_done |= self.recorder.is_none() && self.launch >= last;
        (self.launch, self.rolling) = (None, None);
    }

    fn array_made(
        &mut self,
        address: i32,
        array: (Element, &[u64]),
        span: Option<Span>,
        memory: &GlobalMemory,
    ) {
        self.tell_launch(|tool| tool.array_made(address, array, span, memory));
    }

    fn grid_barrier(&mut self) {
        self.tell_launch(|tool| tool.grid_barrier());
    }

    fn turn_starts(&mut self, block: u32) {
        let camera = (self.launch).and_then(|launch| self.by_block.get(&(launch, block)));
        self.rolling = camera.copied();
        self.tell_turn(|tool| tool.turn_starts(block));
    }

    fn block_waits(&mut self) {
        self.tell_turn(|tool| tool.block_waits());
    }

    fn block_finishes(&mut self) {
        self.tell_turn(|tool| tool.block_finishes());
    }

    fn block_barrier(&mut self) {
        self.tell_turn(|tool| tool.block_barrier());
    }

    fn before(&mut self, next: &Dispatch, mut checker: Option<&mut Checker>) -> ControlFlow<()> {
        if self.is_done {
            return ControlFlow::Break(());
        }
        self.tell_turn(|tool| _ = tool.before(next, checker.as_deref_mut()));
        ControlFlow::Continue(())
    }

    fn touch(&mut self, touch: &Touch, registers: &mut Registers) {
        self.tell_turn(|tool| tool.touch(touch, registers));
    }

    fn after(&mut self, address: u32, block: &Block, launch: &Launch, memory: &GlobalMemory) {
        self.tell_turn(|tool| tool.after(address, block, launch, memory));
    }
}
