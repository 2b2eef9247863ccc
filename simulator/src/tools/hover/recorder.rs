//! Fills a [`Recording`] as the engine dispatches.

use std::ops::ControlFlow;

use tgc_assembler::Effect;

use super::{Focus, Recording, Scene, Site, Visit, values};
use crate::checks::Checker;
use crate::decode::DecodedStep;
use crate::engine::{Block, Launch};
use crate::lanes::Mask;
use crate::memory::GlobalMemory;
use crate::run::{Dispatch, Order, Tool};

/// Past about this many bytes, no further instruction gets a history.
const MOST_BYTES: usize = 64 << 20;

pub(super) struct Recorder {
    focus: Focus,
    /// For each instruction, whether to record it.
    wanted: Vec<bool>,
    pub recording: Recording,
    /// The number of the latest launch.
    launch: Option<u64>,
    /// The scene of the running launch, and that of the running block if it is being recorded.
    chosen: Option<usize>,
    current: Option<usize>,
    /// The threads of the instruction that is running.
    mask: Mask,
    bytes: usize,
}

impl Recorder {
    pub fn new(focus: Focus, wanted: Vec<bool>) -> Self {
        Self {
            focus,
            wanted,
            recording: Recording::default(),
            launch: None,
            chosen: None,
            current: None,
            mask: Mask::default(),
            bytes: 0,
        }
    }

    fn wants(&self, address: u32) -> bool {
        self.current.is_some() && self.wanted[address as usize]
    }

    /// Notes the threads and the inputs of the instruction that is about to run.
    fn note_inputs(
        &mut self,
        address: u32,
        block: &Block,
        (launch, memory): (&Launch, &GlobalMemory),
        checker: &mut Checker,
    ) {
        let Some(scene) = self.current.map(|scene| &mut self.recording.scenes[scene]) else {
            return;
        };
        if self.bytes > MOST_BYTES && !scene.sites.contains_key(&address) {
            return;
        }
        self.mask = block.running().clone();
        let site = scene.sites.entry(address).or_default();
        site.count += 1;
        site.thread_counts.resize(block.registers.geometry.lanes, 0);
        self.mask
            .lanes()
            .for_each(|lane| site.thread_counts[lane] = site.thread_counts[lane].saturating_add(1));
        let is_new = site.last.is_none();
        let wants_arrays = site.count <= Site::MOST_VISITS_WITH_ARRAYS;
        let visit = next_visit(site);
        visit.time = block.dispatches();
        visit.threads.clear();
        visit
            .threads
            .extend(self.mask.lanes().map(|lane| lane as u16));
        let operands = &launch.prepared.program.code[address as usize].operands;
        visit.operands.resize(operands.len(), Vec::new());
        for (operand, values) in operands.iter().zip(&mut visit.operands) {
            values::read(operand, block, &self.mask, launch, values);
        }
        // An instruction that faults has no output, and the register's old value is not one.
        if has_output(&launch.prepared.steps[address as usize]) {
            visit.operands[0].clear();
        }
        let step = &launch.prepared.steps[address as usize];
        visit.is_constant =
            matches!(step, DecodedStep::Access(it) if block.reads_constants(it, memory));
        visit.arrays.clear();
        if wants_arrays {
            visit.arrays = values::arrays(address, block, (launch, memory), checker);
        }
        let words = words_in(visit);
        launch.meter.add(100 + 3 * words as u64);
        if is_new {
            self.bytes += size_of::<Site>() + 8 * words + 4 * site.thread_counts.len();
        }
    }

    /// Notes the output, or the threads that took the branch.
    fn note_output(&mut self, address: u32, block: &Block, launch: &Launch) {
        let site = self
            .current
            .and_then(|scene| self.recording.scenes[scene].sites.get_mut(&address));
        let Some(visit) = site.and_then(newest) else {
            return;
        };
        let instruction = &launch.prepared.program.code[address as usize];
        match (
            &launch.prepared.steps[address as usize],
            instruction.specification().effect,
        ) {
            (DecodedStep::Jump(_) | DecodedStep::Branch { .. } | DecodedStep::Scatter(_), _) => {
                let stayed = block.threads_at(address + 1);
                visit.taken.clear();
                visit.taken.extend(
                    visit
                        .threads
                        .iter()
                        .filter(|&&lane| !stayed.contains(lane.into())),
                );
            }
            // Lanes that have to wait get their output later.
            (step, Effect::Barrier)
                if !matches!(step, DecodedStep::Collective(_)) || block.running().is_empty() => {}
            (step, _) if has_output(step) => {
                let (operand, values) = (&instruction.operands[0], &mut visit.operands[0]);
                values::read(operand, block, &self.mask, launch, values);
            }
            _ => {}
        }
    }
}

impl Tool for Recorder {
    fn launch_starts(&mut self, order: &Order, _: &Launch) {
        let (launch, scenes) = (order.number, &mut self.recording.scenes);
        let kernel = launch.and(order.kernel);
        let is_same_kernel = |scene: &Scene| scene.launch.is_some() && scene.kernel == kernel;
        if launch == self.focus.launch {
            scenes.retain(|scene| !is_same_kernel(scene));
        }
        self.launch = launch;
        self.chosen = (!scenes.iter().any(is_same_kernel)).then_some(scenes.len());
        self.current = self.chosen;
        if self.chosen.is_some() {
            let blocks: u32 = order.grid.blocks.iter().product();
            scenes.push(Scene {
                kernel,
                launch,
                grid: order.grid,
                block: self.focus.block.min(blocks - 1),
                is_complete: false,
                sites: Default::default(),
            });
        }
    }

    fn launch_ends(&mut self, _: &GlobalMemory) {
        let mut scenes = self.recording.scenes.iter();
        self.current = scenes.position(|scene| scene.launch.is_none());
    }

    fn turn_starts(&mut self, block: u32) {
        let launch = self.launch;
        self.recording.stopped_in = Some(Focus { launch, block });
        self.current = self
            .chosen
            .filter(|&scene| self.recording.scenes[scene].block == block);
    }

    fn block_finishes(&mut self) {
        self.recording.stopped_in = None;
        if let Some(scene) = self.current {
            self.recording.scenes[scene].is_complete = self.bytes <= MOST_BYTES;
        }
    }

    fn before(&mut self, next: &Dispatch, checker: Option<&mut Checker>) -> ControlFlow<()> {
        let address = next.now.address;
        if let Some(checker) = checker.filter(|_| self.wants(address)) {
            self.note_inputs(address, next.block, (next.launch, next.memory), checker);
        }
        ControlFlow::Continue(())
    }

    fn after(&mut self, address: u32, block: &Block, launch: &Launch, _: &GlobalMemory) {
        if self.wants(address) {
            self.note_output(address, block, launch);
        }
    }
}

/// Whether the first operand is written. The flags of a `CMP` are no operand.
fn has_output(step: &DecodedStep) -> bool {
    step.output().is_some() && !matches!(step, DecodedStep::Compare { .. })
}

/// One of the first visits, or else the last, whose memory is used again.
fn next_visit(site: &mut Site) -> &mut Visit {
    let index = site.first.len();
    if index == Site::FIRST_VISITS {
        return site.last.get_or_insert_default();
    }
    site.first.push(Visit::default());
    &mut site.first[index]
}

/// Roughly how many 64-bit words a visit holds.
fn words_in(visit: &Visit) -> usize {
    let operands = visit.operands.iter().map(|values| values.len() + 3);
    let arrays = visit.arrays.iter().map(|array| 2 * array.first.len());
    visit.threads.len() + operands.chain(arrays).sum::<usize>()
}

fn newest(site: &mut Site) -> Option<&mut Visit> {
    site.last.as_mut().or(site.first.last_mut())
}
