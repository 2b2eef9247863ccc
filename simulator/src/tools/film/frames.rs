//! Makes the frames of the chosen steps, each as its differences from the one before.

use std::mem::take;

use tgc_diagnostics::Usage;

use super::arrays::{self, Window};
use super::divergence::Divergence;
use super::registers::{RegisterFile, RegisterTable};
use super::rows::Table;
use super::steps::Stepper;
use super::variables::Variables;
use super::{CellAccess, Frame, History, Pace, Status, User};
use crate::checks::Checker;
use crate::decode::DecodedStep;
use crate::engine::{Block, Launch};
use crate::lanes::Registers;
use crate::memory::{Buffer, GlobalMemory};
use crate::observer::Touch;

const MOST_ACCESSES_IN_A_FRAME: usize = 8192;
/// The readers that a cell remembers, and the writers.
const MOST_USERS: usize = 6;

pub(super) struct Reel {
    /// The step of each frame to be.
    kept: Vec<u64>,
    pub frames: Vec<Frame>,
    pub windows: Vec<Window>,
    pub registers: RegisterFile,
    pub variables: Variables,
    /// Those two as they were when the step under way began, if it is kept.
    at_start: Option<(RegisterTable, Table<usize>)>,
    divergence: Divergence,
    /// Of the step that is under way, if it is kept.
    accesses: Vec<CellAccess>,
    /// Each thread's counter, which outlives the thread.
    counters: Vec<u32>,
}

impl Reel {
    pub fn new(kept: Vec<u64>, windows: Vec<Window>, threads: usize) -> Self {
        Self {
            kept,
            frames: Vec::new(),
            windows,
            registers: RegisterFile::default(),
            variables: Variables::default(),
            at_start: None,
            divergence: Divergence::new(threads),
            accesses: Vec::new(),
            counters: vec![0; threads],
        }
    }

    fn keeps(&self, step: u64) -> bool {
        self.kept.get(self.frames.len()) == Some(&step)
    }

    pub fn start(&mut self, address: u32, block: &Block, launch: &Launch, memory: &GlobalMemory) {
        for window in &mut self.windows {
            window.start(block.shared_buffer(), memory);
        }
        self.counters.fill(address);
        self.registers.start(block, launch);
        self.variables.start(launch);
        let mut frame = Frame {
            address,
            statuses: vec![Status::Executing; self.counters.len()],
            counters: self.counters.clone(),
            ..Frame::default()
        };
        self.add_values(&mut frame, 0, block, launch);
        self.frames.push(frame);
    }

    /// The block starts, or goes on after a grid barrier. Others may have written memory till now.
    pub fn start_turn(&mut self, checker: &mut Checker, block: &Block, memory: &GlobalMemory) {
        for window in &mut self.windows {
            let frame = self.frames.len() as u32;
            window.note_written(frame, checker, block.shared_buffer(), memory);
        }
    }

    /// The running threads are about to execute an instruction of a step.
    pub fn before(&mut self, step: u64, address: u32, block: &Block, launch: &Launch) {
        if self.keeps(step) && self.at_start.is_none() {
            let registers = self.registers.read(0, block, launch);
            self.at_start = Some((registers, self.variables.read(block, launch)));
        }
        self.divergence.before(block.running());
        self.registers.before(address, block, launch);
        self.variables.before(address, block, launch);
    }

    /// The stepper's latest instruction has run.
    pub fn after(&mut self, stepper: &Stepper, block: &Block, launch: &Launch) {
        match launch.prepared.steps[stepper.address as usize] {
            DecodedStep::Branch { .. } | DecodedStep::Scatter(_) => {
                self.divergence.after_branch(block);
            }
            DecodedStep::Call { .. } => {
                self.registers.enter(block.registers.frame, &stepper.mask);
                self.variables.enter(block.registers.frame, &stepper.mask);
            }
            _ => {}
        }
    }

    pub fn touch(&mut self, step: u64, touch: &Touch, registers: &Registers) {
        let is_kept = self.keeps(step);
        let frame = self.kept.partition_point(|&kept| kept < step) as u32;
        let mut cells = Vec::new();
        for lane in touch.mask.lanes() {
            let word = arrays::word_of(touch, registers, lane);
            cells.extend(arrays::locate(&self.windows, touch.space, word));
            // Another array of the same memory may have narrower elements.
            if touch.words > 1 && cells.len() > 1 {
                cells.extend(arrays::locate(&self.windows, touch.space, word + 1));
                cells.sort_unstable();
                cells.dedup();
            }
            for (array, cell) in cells.drain(..) {
                let access = CellAccess {
                    array,
                    cell,
                    thread: lane as u16,
                    usage: touch.usage,
                    address: touch.address,
                };
                let array = &mut self.windows[usize::from(array)].array;
                remember(&mut array.histories[cell as usize], access, step);
                if touch.usage != Usage::Read {
                    let written_from = &mut array.written_from[cell as usize];
                    *written_from = frame.min(*written_from);
                }
                if is_kept && self.accesses.len() < MOST_ACCESSES_IN_A_FRAME {
                    self.accesses.push(access);
                }
            }
        }
    }

    pub fn end_step(
        &mut self,
        stepper: &mut Stepper,
        block: &Block,
        launch: &Launch,
        memory: &GlobalMemory,
    ) {
        let last = &launch.prepared.steps[stepper.address as usize];
        let (address, counters) = (stepper.shown_address(), &mut self.counters);
        if let DecodedStep::End { .. } = last {
            (stepper.mask.lanes()).for_each(|lane| counters[lane] = address);
        }
        if !self.keeps(stepper.current()) {
            return;
        }
        let mut statuses = vec![Status::Finished; self.counters.len()];
        for party in block.parties() {
            let code_end = launch.prepared.routines[launch.plan.routine as usize]
                .code
                .end;
            let (status, counter) = match party.address {
                address if party.is_waiting => (Status::Waiting, address),
                address if address == code_end && launch.prepared.program.is_bare() => {
                    (Status::Finished, address - 1)
                }
                address => (Status::MaskedOff, address),
            };
            for lane in party.mask.lanes() {
                (statuses[lane], self.counters[lane]) = (status, counter);
            }
        }
        let status = match last {
            DecodedStep::End { .. } => Status::Finished,
            DecodedStep::Barrier(_) if stepper.pace != Pace::Barrier => Status::Waiting,
            _ => Status::Executing,
        };
        for lane in stepper
            .mask
            .lanes()
            .filter(|&lane| block.warp_wait(lane).is_none())
        {
            (statuses[lane], self.counters[lane]) = (status, address);
        }
        let mut frame = Frame {
            step: stepper.current(),
            address,
            statuses,
            counters: self.counters.clone(),
            accesses: take(&mut self.accesses),
            exchanges: take(&mut stepper.exchanges),
            events: take(&mut stepper.events),
            parted: take(&mut self.divergence.splits),
            joined: take(&mut self.divergence.reconvergences),
            ..Frame::default()
        };
        self.add_values(&mut frame, stepper.mask.extent().start, block, launch);
        self.frames.push(frame);
        self.add_changes(Some(block.shared_buffer()), memory);
    }

    /// Gives a frame its registers and variables. `leader` is one of its executing threads.
    fn add_values(&mut self, frame: &mut Frame, leader: usize, block: &Block, launch: &Launch) {
        let registers = self.registers.read(leader, block, launch);
        frame.registers = self.registers.changes(&registers);
        frame.variables = self.variables.changes(&self.variables.read(block, launch));
        if let Some(earlier) = self.at_start.take() {
            frame.changed_registers = self.registers.changed_between(&earlier.0, &registers);
            frame.changed_variables = self.variables.rows.changed_since(&earlier.1);
        }
    }

    /// Adds to the last frame what an instruction did to global memory before the run stopped.
    pub fn amend(&mut self, memory: &GlobalMemory) {
        self.add_changes(None, memory);
    }

    fn add_changes(&mut self, shared: Option<&Buffer>, memory: &GlobalMemory) {
        let frame = self.frames.last_mut().expect("the reel has started");
        for (array, window) in (0..).zip(&mut self.windows) {
            window.compare(array, shared, memory, &mut frame.changes);
        }
    }
}

fn remember(history: &mut History, access: CellAccess, step: u64) {
    let is_read = access.usage == Usage::Read;
    if is_read {
        history.reads += 1;
    } else {
        history.writes += 1;
    }
    let mut alike = 0;
    for user in &mut history.users {
        if (user.thread, user.address, user.usage) == (access.thread, access.address, access.usage)
        {
            (user.count, user.last_step) = (user.count.saturating_add(1), step);
            return;
        }
        alike += usize::from((user.usage == Usage::Read) == is_read);
    }
    if alike == MOST_USERS {
        history.has_more_users = true;
        return;
    }
    history.users.push(User {
        thread: access.thread,
        usage: access.usage,
        address: access.address,
        count: 1,
        first_step: step,
        last_step: step,
    });
}
