//! Fills a [`Recording`] as the engine dispatches.

use tgc_assembler::{Effect, FunctionId};

use super::{Focus, Recording, Scene, Site, Visit, values};
use crate::Grid;
use crate::checks::Checker;
use crate::decode::Step;
use crate::engine::{Block, Launch};
use crate::lanes::Mask;
use crate::memory::GlobalMemory;

/// Past about this many bytes, no further instruction gets a history.
const MOST_BYTES: usize = 64 << 20;

pub(crate) struct Recorder {
    focus: Focus,
    /// For each instruction, whether to record it.
    wanted: Vec<bool>,
    recording: Recording,
    launches: u64,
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
            launches: 0,
            chosen: None,
            current: None,
            mask: Mask::default(),
            bytes: 0,
        }
    }

    pub fn finish(self) -> Recording {
        self.recording
    }

    pub fn start_host(&mut self, grid: Grid) {
        self.recording.scenes.push(scene(None, None, grid, 0));
        self.resume_host();
    }

    pub fn resume_host(&mut self) {
        self.chosen = self
            .recording
            .scenes
            .iter()
            .position(|scene| scene.launch.is_none());
        self.current = self.chosen;
    }

    pub fn start_launch(&mut self, kernel: Option<FunctionId>, grid: Grid) {
        let (launch, scenes) = (Some(self.launches), &mut self.recording.scenes);
        self.launches += 1;
        let is_same_kernel = |scene: &Scene| scene.launch.is_some() && scene.kernel == kernel;
        if launch == self.focus.launch {
            scenes.retain(|scene| !is_same_kernel(scene));
        }
        (self.chosen, self.current) = (None, None);
        if !scenes.iter().any(is_same_kernel) {
            self.chosen = Some(scenes.len());
            scenes.push(scene(
                kernel,
                launch,
                grid,
                self.focus
                    .block
                    .min(grid.blocks.iter().product::<u32>() - 1),
            ));
        }
    }

    pub fn start_turn(&mut self, block: u32) {
        let launch = self.launches.checked_sub(1);
        self.recording.stopped_in = Some(Focus { launch, block });
        self.current = self
            .chosen
            .filter(|&scene| self.recording.scenes[scene].block == block);
    }

    pub fn finish_block(&mut self) {
        self.recording.stopped_in = None;
        if let Some(scene) = self.current {
            self.recording.scenes[scene].is_complete = self.bytes <= MOST_BYTES;
        }
    }

    #[inline(always)]
    pub fn wants(&self, address: u32) -> bool {
        self.current.is_some() && self.wanted[address as usize]
    }

    /// Notes the threads and the inputs of the instruction that is about to run.
    pub fn before(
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
    pub fn after(&mut self, address: u32, block: &Block, launch: &Launch) {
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
            (Step::Jump(_) | Step::Branch { .. } | Step::Scatter(_), _) => {
                let stayed = block.threads_at(address + 1);
                visit.taken.clear();
                visit.taken.extend(
                    visit
                        .threads
                        .iter()
                        .filter(|&&lane| !stayed.contains(lane.into())),
                );
            }
            (_, Effect::Barrier) => {}
            (step, _) if has_output(step) => {
                let (operand, values) = (&instruction.operands[0], &mut visit.operands[0]);
                values::read(operand, block, &self.mask, launch, values);
            }
            _ => {}
        }
    }
}

/// Whether the first operand is written. The flags of a `CMP` are no operand.
fn has_output(step: &Step) -> bool {
    step.output().is_some() && !matches!(step, Step::Compare { .. })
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

fn scene(kernel: Option<FunctionId>, launch: Option<u64>, grid: Grid, block: u32) -> Scene {
    Scene {
        kernel,
        launch,
        grid,
        block,
        is_complete: false,
        sites: Default::default(),
    }
}

fn newest(site: &mut Site) -> Option<&mut Visit> {
    site.last.as_mut().or(site.first.last_mut())
}
