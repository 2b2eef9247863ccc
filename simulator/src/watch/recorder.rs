//! Fills a [`Recording`] as the engine dispatches.

use tgc_assembler::{Effect, FunctionId, Operand};

use super::{Contents, Focus, Recording, Scene, Site, Visit};
use crate::Grid;
use crate::array::ArrayView;
use crate::checks::Checker;
use crate::engine::{Argument, Block, Launch};
use crate::lanes::Mask;
use crate::memory::GlobalMemory;
use crate::prepare::Step;

/// Past about this many bytes, no further instruction gets a history.
const MOST_BYTES: usize = 64 << 20;

pub(crate) struct Recorder {
    focus: Focus,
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
    pub fn new(focus: Focus) -> Self {
        Self {
            focus,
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
        self.current = self
            .chosen
            .filter(|&scene| self.recording.scenes[scene].block == block);
    }

    pub fn finish_block(&mut self) {
        if let Some(scene) = self.current {
            self.recording.scenes[scene].is_complete = self.bytes <= MOST_BYTES;
        }
    }

    #[inline(always)]
    pub fn is_recording(&self) -> bool {
        self.current.is_some()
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
        if site.first.len() < Site::FIRST_VISITS {
            site.first.push(Visit::default());
        } else if is_new {
            site.last = Some(Visit::default());
        }
        let Some(visit) = newest(site) else { return };
        visit.time = block.dispatches();
        visit.threads.clear();
        visit
            .threads
            .extend(self.mask.lanes().map(|lane| lane as u16));
        let operands = &launch.prepared.program.code[address as usize].operands;
        visit.operands.resize(operands.len(), Vec::new());
        for (operand, values) in operands.iter().zip(&mut visit.operands) {
            read(operand, block, &self.mask, launch, values);
        }
        visit.arrays = arrays(address, block, (launch, memory), checker);
        let values = visit
            .operands
            .iter()
            .map(|values| values.len() + 3)
            .sum::<usize>()
            + visit.threads.len();
        let values = values
            + visit
                .arrays
                .iter()
                .map(|array| 2 * array.first.len())
                .sum::<usize>();
        launch.meter.add(100 + 3 * values as u64);
        self.bytes += if is_new {
            size_of::<Site>() + 8 * values
        } else {
            0
        };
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
            instruction.opcode.specification().effect,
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
            (Step::Compare { .. }, _) => {}
            (step, Effect::Barrier) if step.output().is_some() => visit.operands[0].clear(),
            (step, _) if step.output().is_some() => read(
                &instruction.operands[0],
                block,
                &self.mask,
                launch,
                &mut visit.operands[0],
            ),
            _ => {}
        }
    }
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

fn read(operand: &Operand, block: &Block, mask: &Mask, launch: &Launch, values: &mut Vec<u64>) {
    values.clear();
    match operand {
        Operand::Number(number) => values.push(number.bits()),
        Operand::Label(label) => values.push(launch.prepared.program.label(*label).address.into()),
        _ => {
            let Some(input) = block.routine(launch).input(operand) else {
                return;
            };
            let lanes = if block.registers.summary(input.place).is_uniform() {
                1
            } else {
                mask.count()
            };
            values.extend(mask.lanes().take(lanes).map(|lane| {
                block
                    .registers
                    .number(input.place, input.integer_type(), lane)
                    .bits()
            }));
        }
    }
}

fn arrays(
    address: u32,
    block: &Block,
    (launch, memory): (&Launch, &GlobalMemory),
    checker: &mut Checker,
) -> Vec<Contents> {
    let (format, inputs) = match (
        &launch.prepared.program.code[address as usize].operands[..],
        &launch.prepared.steps[address as usize],
    ) {
        ([Operand::Format(format), ..], Step::Print(inputs))
        | ([_, Operand::Format(format), ..], Step::Assert { values: inputs, .. }) => {
            (format, inputs)
        }
        _ => return Vec::new(),
    };
    let lane = block.running().extent().start;
    let contents = |argument: Argument| {
        let (start, words) = argument.run();
        let Argument::Array {
            array_type, shape, ..
        } = argument
        else {
            return None;
        };
        let (element, size) = (array_type.element, array_type.element.words() as usize);
        let run = (start, words.min(size * Contents::ELEMENTS));
        let words = block
            .copy_words(array_type.space, run, lane, (launch, memory))
            .unwrap_or_default();
        let view = ArrayView {
            element,
            shape: shape.clone(),
            words: &words,
        };
        let mut is_written = |word: i32| {
            checker
                .first_unwritten(lane, array_type.space, (word, size))
                .is_none()
        };
        let first = (start..)
            .step_by(size)
            .zip(view.numbers())
            .map(|(word, number)| is_written(word).then_some(number));
        Some(Contents {
            element,
            shape: shape.to_vec(),
            first: first.collect(),
        })
    };
    block
        .arguments(format.types(), inputs, lane)
        .into_iter()
        .filter_map(contents)
        .collect()
}
