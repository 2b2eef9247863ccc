//! Which launches and which turns get a frame? The recorder spreads its frames evenly, and skips
//! some whenever the updates have run ahead of their share of the run.

use std::ops::{ControlFlow, Range};

use tgc_assembler::{Element, Space};
use tgc_diagnostics::{Span, Usage, with_commas};

use super::arrays::{Arrays, MOST_ARRAYS};
use super::{Author, Census, MOST_LAUNCHES, Overview, OverviewFrame, OverviewLaunch, ends_stretch};
use crate::checks::Checker;
use crate::engine::Launch;
use crate::lanes::Registers;
use crate::memory::GlobalMemory;
use crate::observer::Touch;
use crate::run::{Dispatch, Order, Tool};

const MOST_FRAMES: u64 = 4096;
/// The updates that are free for the first frames, which have every cell, and those for the run.
const FIRST_UPDATES: f64 = 300_000.0;
const LATER_UPDATES: f64 = 400_000.0;

pub(crate) struct Recorder {
    census: Census,
    /// A launch that is kept whatever it costs, as are the first and the last.
    chosen: u64,
    arrays: Arrays,
    overview: Overview,
    updates: usize,
    /// `None` in host code.
    running: Option<Running>,
}

/// How far the running launch has got.
#[derive(Default)]
struct Running {
    number: u64,
    has_started: bool,
    is_kept: bool,
    block: u32,
    /// Whether the block is yet to run an instruction in this turn.
    is_new_turn: bool,
    /// The turns that have started, the blocks whose turns no frame has yet, and the barriers before those.
    turns: u64,
    unframed: Range<u32>,
    grid_barriers: u64,
    is_at_barrier: bool,
}

impl Recorder {
    pub fn new(census: Census, chosen: u64) -> Self {
        Self {
            census,
            chosen,
            arrays: Arrays::default(),
            overview: Overview::default(),
            updates: 0,
            running: None,
        }
    }

    pub fn finish(self) -> Overview {
        let mut overview = self.overview;
        overview.launch_count = self.census.launches;
        overview.arrays = self.arrays.shown;
        find_ranges(&mut overview);
        if (overview.launches.len() as u64) < overview.launch_count {
            overview.notes.push(format!(
                "Sampled: {} of the run's {} launches are shown.",
                with_commas(overview.launches.len() as u64),
                with_commas(overview.launch_count)
            ));
        }
        if self.arrays.has_left_some_out {
            (overview.notes).push(format!("Only the first {MOST_ARRAYS} arrays are shown."));
        }
        overview
    }

    /// Whether there is room for another frame, so many launches into the run.
    fn can_afford_frame(&self, launches: f64) -> bool {
        let share = launches / self.census.launches as f64;
        self.updates as f64 <= FIRST_UPDATES + LATER_UPDATES * share
    }

    fn start_launch(&mut self, running: &mut Running, next: &Dispatch, checker: &Checker) {
        let (number, count) = (running.number, self.census.launches);
        let first_frame = self.overview.frames.len();
        let arguments = self.arrays.bind(next, first_frame);
        running.is_kept = [0, self.chosen, count - 1].contains(&number)
            || (self.census.is_in_sample(number) && self.can_afford_frame(number as f64));
        if !running.is_kept {
            return;
        }
        self.overview.launches.push(OverviewLaunch {
            number,
            kernel: next.order.kernel,
            grid: next.order.grid,
            arguments,
            frames: first_frame..first_frame,
        });
        for cells in &mut self.arrays.cells {
            cells.refresh(next.memory, checker);
        }
        self.add_frame(running, next.memory);
    }

    fn start_turn(&mut self, running: &mut Running, memory: &GlobalMemory) {
        let turns = self.census.turns.get(running.number as usize);
        let turns = turns.copied().unwrap_or(u64::MAX);
        let frames = MOST_FRAMES / self.census.launches.min(MOST_LAUNCHES);
        let launches = running.number as f64 + running.turns as f64 / turns as f64;
        if running.is_kept
            && ends_stretch(running.turns, turns, frames)
            && self.can_afford_frame(launches)
        {
            self.add_frame(running, memory);
        }
        if std::mem::take(&mut running.is_at_barrier) {
            running.grid_barriers += 1;
            running.unframed.start = 0;
        }
        running.turns += 1;
        running.unframed.end = running.block + 1;
    }

    fn add_frame(&mut self, running: &mut Running, memory: &GlobalMemory) {
        let mut updates = Vec::new();
        for (array, cells) in (0..).zip(&mut self.arrays.cells) {
            cells.settle(memory);
            updates.extend(cells.take_updates(array));
        }
        self.updates += updates.len();
        let launch = self.overview.launches.len() - 1;
        self.overview.launches[launch].frames.end += 1;
        self.overview.frames.push(OverviewFrame {
            launch,
            blocks: running.unframed.clone(),
            grid_barriers: running.grid_barriers,
            updates,
        });
        running.unframed.start = running.unframed.end;
    }
}

impl Tool for Recorder {
    fn launch_starts(&mut self, order: &Order, _: &Launch) {
        self.running = order.number.map(|number| Running {
            number,
            ..Running::default()
        });
    }

    fn launch_ends(&mut self, memory: &GlobalMemory) {
        match self.running.take() {
            Some(mut running) if running.is_kept => self.add_frame(&mut running, memory),
            _ => (self.arrays.cells.iter_mut()).for_each(|cells| cells.settle(memory)),
        }
    }

    fn array_made(
        &mut self,
        address: i32,
        _: (Element, &[u64]),
        _: Option<Span>,
        memory: &GlobalMemory,
    ) {
        self.arrays.note_allocation(address, memory);
    }

    fn turn_starts(&mut self, block: u32) {
        if let Some(running) = &mut self.running {
            (running.block, running.is_new_turn) = (block, true);
        }
    }

    fn grid_barrier(&mut self) {
        if let Some(running) = &mut self.running {
            running.is_at_barrier = true;
        }
    }

    /// Only here is memory in sight, so a turn's frame is made as the next turn begins.
    fn before(&mut self, next: &Dispatch, checker: Option<&mut Checker>) -> ControlFlow<()> {
        if let Some(checker) = checker
            && let Some(mut running) = self.running.take_if(|it| it.is_new_turn)
        {
            if !std::mem::replace(&mut running.has_started, true) {
                self.start_launch(&mut running, next, checker);
            }
            self.start_turn(&mut running, next.memory);
            running.is_new_turn = false;
            self.running = Some(running);
        }
        ControlFlow::Continue(())
    }

    fn touch(&mut self, touch: &Touch, registers: &mut Registers) {
        let is_store = touch.space == Space::Global && touch.usage != Usage::Read;
        let Some(running) = self.running.as_ref().filter(|_| is_store) else {
            return;
        };
        let author = Author::Block {
            launch: running.number,
            block: running.block,
        };
        for lane in touch.mask.lanes() {
            let word = touch.word(registers, lane).into();
            for cells in &mut self.arrays.cells {
                cells.note_write(word, author);
            }
        }
    }
}

fn find_ranges(overview: &mut Overview) {
    let join = |range: Option<(f64, f64)>, (low, high): (f64, f64)| {
        Some(range.map_or((low, high), |it| (it.0.min(low), it.1.max(high))))
    };
    for update in overview.frames.iter().flat_map(|frame| &frame.updates) {
        let array = &mut overview.arrays[usize::from(update.array)];
        let value = array.value(update.content.bits);
        if update.content.author != Author::Nobody && value.is_finite() {
            array.range = join(array.range, (value, value));
        }
    }
    // Arrays of one shape that are passed for one parameter hold the same kind of thing.
    let mut roles = Vec::new();
    for launch in &overview.launches {
        for (parameter, index) in &launch.arguments {
            let shape = overview.arrays[*index].full_shape.clone();
            let role = ((launch.kernel, parameter, shape), *index);
            if !roles.contains(&role) {
                roles.push(role);
            }
        }
    }
    for (role, index) in &roles {
        for (_, other) in roles.iter().filter(|(other, _)| other == role) {
            if let Some(range) = overview.arrays[*other].range {
                overview.arrays[*index].range = join(overview.arrays[*index].range, range);
            }
        }
    }
}
