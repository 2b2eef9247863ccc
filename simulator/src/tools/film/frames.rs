//! Makes the frames of the chosen steps, each as its differences from the one before.

use tgc_diagnostics::Usage;

use super::arrays::{self, Window};
use super::registers::RegisterFile;
use super::steps::Stepper;
use super::{CellAccess, Frame, History, Pace, Status, User};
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
        self.frames.push(Frame {
            address,
            statuses: vec![Status::Executing; self.counters.len()],
            counters: self.counters.clone(),
            registers: self.registers.changes(address, block, launch),
            ..Frame::default()
        });
    }

    pub fn touch(&mut self, step: u64, touch: &Touch, registers: &Registers) {
        let is_kept = self.keeps(step);
        for lane in touch.mask.lanes() {
            let word = arrays::word_of(touch, registers, lane);
            let Some((array, cell)) = arrays::locate(&self.windows, touch.space, word) else {
                continue;
            };
            let access = CellAccess {
                array,
                cell,
                thread: lane as u16,
                usage: touch.usage,
                address: touch.address,
            };
            let histories = &mut self.windows[usize::from(array)].array.histories;
            remember(&mut histories[cell as usize], access, step);
            if is_kept && self.accesses.len() < MOST_ACCESSES_IN_A_FRAME {
                self.accesses.push(access);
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
        self.frames.push(Frame {
            step: stepper.current(),
            address,
            statuses,
            counters: self.counters.clone(),
            registers: self.registers.changes(stepper.address + 1, block, launch),
            changes: Vec::new(),
            accesses: std::mem::take(&mut self.accesses),
            exchanges: std::mem::take(&mut stepper.exchanges),
            events: std::mem::take(&mut stepper.events),
        });
        self.add_changes(Some(block.shared_buffer()), memory);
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
