//! At which step does a move end?
//!
//! A move is a search in one direction for the nearest step at which its [`Goal`] or a breakpoint
//! holds, no further than the nearest finding. Each test looks at one moment alone, so the same
//! tests serve both directions.

use tgc_assembler::{Effect, Opcode};
use tgc_simulator::{Arrival, Ending, Moment, Monitor, ThreadStatus};

use super::breakpoints::Trap;
use super::map::Map;
use super::{Session, Turn};
use crate::{Direction, Motion, Stop};

/// A motion, and where it set out.
struct Goal {
    motion: Motion,
    direction: Direction,
    /// `None` after the end of the run.
    turn: Option<Turn>,
    thread: u32,
    depth: usize,
}

impl Goal {
    /// Whether the move could end before this instruction. The others run at full speed.
    fn may_be_at(&self, map: &Map, address: u32) -> bool {
        let calls = |address| matches!(map.opcode(address), Some(Opcode::Call | Opcode::Launch));
        match (self.motion, self.direction) {
            (Motion::Continue, _) => false,
            (Motion::Instruction, _) => true,
            (Motion::Into | Motion::Over, _) => map.starts_line(address),
            (Motion::Out, Direction::Forward) => address.checked_sub(1).is_some_and(calls),
            (Motion::Out, Direction::Backward) => calls(address),
            (Motion::Barrier, _) => (map.program.code.get(address as usize))
                .is_some_and(|it| it.specification().effect == Effect::Barrier),
        }
    }

    fn is_reached(&self, map: &Map, moment: &Moment) -> bool {
        if !(moment.address()).is_some_and(|address| self.may_be_at(map, address)) {
            return false;
        }
        let is_same_turn = self.turn == Some(Turn::of(moment));
        let began_in_host = self.turn.is_some_and(|turn| turn.launch.is_none());
        // Once the thread has finished, a step follows whichever are left.
        let is_followed = matches!(
            moment.status(self.thread),
            ThreadStatus::Executing | ThreadStatus::Finished
        );
        match self.motion {
            Motion::Into => is_followed || !is_same_turn,
            Motion::Over if is_same_turn => is_followed && moment.depth() <= self.depth,
            Motion::Over => !began_in_host && (moment.depth() == 0 || moment.launch().is_none()),
            Motion::Out if is_same_turn => is_followed && moment.depth() < self.depth,
            Motion::Out => !began_in_host && moment.launch().is_none(),
            Motion::Continue | Motion::Instruction | Motion::Barrier => true,
        }
    }
}

impl Session<'_> {
    /// Moves until the motion is done, or something stops it first. Cancelling `monitor` does too.
    pub fn go(&mut self, motion: Motion, direction: Direction, monitor: &Monitor) -> Stop {
        let (moment, thread) = (self.replay.moment(), self.selected);
        let goal = Goal {
            motion,
            direction,
            turn: moment.address().map(|_| Turn::of(&moment)),
            thread,
            depth: moment.frames(thread).len().saturating_sub(1),
        };
        let stop = match direction {
            Direction::Forward => self.forward(&goal, monitor),
            Direction::Backward => self.backward(&goal, monitor),
        };
        self.settle(stop)
    }

    /// Continues from the start, where a breakpoint on the very first instruction also counts.
    pub fn run(&mut self, monitor: &Monitor) -> Stop {
        self.restart();
        self.log_here();
        match self.breakpoint_here() {
            Some(stop) => self.settle(stop),
            None => self.go(Motion::Continue, Direction::Forward, monitor),
        }
    }

    fn forward(&mut self, goal: &Goal, monitor: &Monitor) -> Stop {
        // A breakpoint or a watchpoint may have taken this step's stop.
        if let Some(stop) = self.findings_here() {
            return stop;
        }
        while self.step() < self.last_step() {
            let before = self.step();
            if let Some(stop) = self.cross_watched_write() {
                self.log_here();
                return stop;
            }
            if self.step() == before {
                self.search(goal, monitor);
            }
            // Even an interrupted search may end at a breakpoint, which the next would start after.
            if self.step() > before {
                self.log_here();
                let stop = self.breakpoint_here().or_else(|| self.findings_here());
                if let Some(stop) = stop.or_else(|| self.arrival(goal)) {
                    return stop;
                }
            }
            if monitor.is_cancelled() {
                return Stop::Interrupted;
            }
        }
        let faulted = *self.replay.ending() == Ending::Faulted;
        Stop::End { faulted }
    }

    fn backward(&mut self, goal: &Goal, monitor: &Monitor) -> Stop {
        while self.step() > 0 {
            let before = self.step();
            if self.search(goal, monitor) == Arrival::Cancelled {
                // It had come down to no particular step, and may have left a breakpoint behind.
                self.replay.seek(before);
                return Stop::Interrupted;
            }
            let here = self.step();
            let stop = (self.findings_here()).or_else(|| self.cross_watched_write());
            self.replay.seek(here);
            let stop = stop.or_else(|| self.breakpoint_here());
            if let Some(stop) = stop.or_else(|| self.arrival(goal)) {
                return stop;
            }
        }
        Stop::Start
    }

    /// Goes to the nearest other step at which there may be a reason to stop.
    fn search(&mut self, goal: &Goal, monitor: &Monitor) -> Arrival {
        let (now, is_forward) = (self.step(), goal.direction == Direction::Forward);
        if goal.motion == Motion::Instruction {
            self.replay.seek(if is_forward { now + 1 } else { now - 1 });
            return Arrival::Found;
        }
        let (map, logs) = (&self.map, is_forward && !self.is_log_full());
        let traps: Vec<_> = (self.traps.iter())
            .filter(|trap| logs || trap.message.is_none())
            .collect();
        let watched = || traps.iter().filter_map(|trap| trap.watched.as_ref());
        let candidates: Vec<bool> = (0..map.program.code.len() as u32)
            .map(|address| {
                goal.may_be_at(map, address)
                    || traps.iter().any(|trap| trap.addresses.contains(&address))
                    || watched().any(|it| it.may_be_written_at(&self.replay, address))
            })
            .collect();
        let is_candidate = |address: u32| candidates[address as usize];
        let may_stop = |moment: &Moment| {
            goal.is_reached(map, moment)
                || traps.iter().any(|trap| trap.stop_at(map, moment).is_some())
                || watched().any(|it| !it.writers(moment).is_empty())
        };
        let mut findings = self.findings.iter().map(|&(step, _)| step);
        if is_forward {
            let limit = findings.find(|&step| step > now).unwrap_or(u64::MAX);
            self.replay
                .run_forward(limit, monitor, is_candidate, may_stop)
        } else {
            let limit = findings.rfind(|&step| step < now).unwrap_or(0);
            self.replay
                .run_backward(limit, monitor, is_candidate, may_stop)
        }
    }

    fn arrival(&self, goal: &Goal) -> Option<Stop> {
        (goal.is_reached(&self.map, &self.replay.moment())).then_some(Stop::Arrived)
    }

    fn breakpoint_here(&self) -> Option<Stop> {
        let moment = self.replay.moment();
        let mut traps = self.traps.iter().filter(|trap| trap.message.is_none());
        traps.find_map(|trap| trap.stop_at(&self.map, &moment))
    }

    fn findings_here(&self) -> Option<Stop> {
        let now = self.step();
        let here = self.findings.iter().filter(|&&(step, _)| step == now);
        let found: Vec<_> = here.map(|(_, found)| found.clone()).collect();
        (!found.is_empty() && self.told != Some(now)).then_some(Stop::Findings(found))
    }

    fn settle(&mut self, stop: Stop) -> Stop {
        let now = self.step();
        self.told = self.told.filter(|&told| told == now);
        match &stop {
            Stop::Breakpoint { number, threads } => {
                if !threads.contains(&self.favourite) {
                    self.favourite = threads[0];
                }
                self.count_hit(*number);
            }
            Stop::Watchpoint { number, .. } => self.count_hit(*number),
            Stop::BadCondition { number, .. } => {
                let moment = self.replay.moment();
                let is_failed =
                    |trap: &&Trap| trap.shown.number == *number && trap.watched.is_none();
                if let Some(trap) = self.traps.iter().find(is_failed)
                    && let Err((thread, _)) = trap.admit(&self.map, &moment, moment.running())
                {
                    self.favourite = thread;
                }
            }
            Stop::Findings(findings) => {
                self.told = Some(now);
                let at_fault = findings.iter().find_map(|found| found.thread);
                self.favourite = at_fault.unwrap_or(self.favourite);
            }
            _ => {}
        }
        self.reselect();
        stop
    }
}
