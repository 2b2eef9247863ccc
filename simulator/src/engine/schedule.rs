//! Which threads of a block go next?
//!
//! Threads at one address, reached through the same calls, form a group and move together. A branch
//! splits a group. The group with the deepest call stack, and then the lowest address, runs until it
//! reaches another, and the two become one. As each `if` and loop lies in one piece, that is where
//! its paths meet.
//!
//! A loop might be waiting for a thread that is parked after it, as with a lock. So a group that has
//! looped for a whole turn rests until the others have had theirs.

use std::cmp::Reverse;
use std::collections::VecDeque;

use crate::decode::Prepared;
use crate::lanes::{Active, Mask};

/// The sum of [`crate::decode::Loop::impatience`] that makes a turn.
const TURN: u32 = 4096;

/// One call of a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Frame {
    pub routine: u32,
    /// Where its registers start.
    pub registers: u32,
    /// Where its local arrays start.
    pub local_base: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Caller {
    pub frame: Frame,
    /// The address after the `CALL`.
    pub resume: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    pub mask: Mask,
    /// Of the next instruction.
    pub address: u32,
    pub frame: Frame,
    /// Outermost first.
    pub callers: Vec<Caller>,
}

impl Group {
    /// The greatest goes first.
    #[inline(always)]
    fn rank(&self) -> (usize, Reverse<u32>) {
        (self.callers.len(), Reverse(self.address))
    }

    /// The registers that it may yet read in a frame that is so many calls deep.
    #[inline(always)]
    fn needs(&self, frame: Frame, depth: usize, prepared: &Prepared) -> u64 {
        let (ours, address) = match self.callers.get(depth) {
            Some(caller) => (caller.frame, caller.resume),
            None => (self.frame, self.address),
        };
        match ours.registers == frame.registers {
            true => prepared.live(frame.routine, address),
            false => 0,
        }
    }

    #[inline(always)]
    pub fn is_with(&self, other: &Self) -> bool {
        self.address == other.address && self.frame == other.frame && self.callers == other.callers
    }
}

#[derive(Clone, Default)]
pub(crate) struct Schedule {
    /// Has no threads when none can run.
    pub running: Group,
    /// The registers of the running group's frame that other threads may yet read.
    pub needed: u64,
    /// At this address or past it, the running group has to make way, or its function ends.
    pub stop: u32,
    /// Ready to run, in order of rank.
    parked: Vec<Group>,
    /// Ready too, but they have had their turn.
    resting: VecDeque<Group>,
    /// At a barrier or a warp operation, which is the instruction before their address.
    pub waiting: Vec<Group>,
    /// How many threads have ended.
    pub ended: usize,
    /// Those that have ended since the last barrier while others went on.
    pub ending: Mask,
    turn_used: u32,
    /// Whether [`Self::separate`] has been at work, so that resting groups must stay apart.
    is_separated: bool,
}

impl Schedule {
    /// The caller then says where the threads are.
    pub fn start(&mut self, everyone: &Mask) {
        self.running.mask.clone_from(everyone);
        self.running.callers.clear();
        self.parked.clear();
        self.resting.clear();
        self.waiting.clear();
        self.ending = Mask::default();
        self.is_separated = false;
        (self.needed, self.stop, self.ended, self.turn_used) = (0, 0, 0, 0);
    }

    #[inline(always)]
    pub fn active(&self) -> Active<'_> {
        Active {
            mask: &self.running.mask,
            needed: self.needed,
        }
    }

    /// Whether the running group has every live thread.
    #[inline(always)]
    pub fn is_converged(&self) -> bool {
        self.parked.is_empty() && self.resting.is_empty() && self.waiting.is_empty()
    }

    /// The groups other than the running one.
    pub fn others(&self) -> impl Iterator<Item = &Group> {
        self.parked
            .iter()
            .rev()
            .chain(&self.resting)
            .chain(&self.waiting)
    }

    /// All that decides who runs from now on, as numbers.
    pub fn state(&self) -> impl Iterator<Item = u64> {
        let place = |frame: Frame, address: u32| {
            [address, frame.routine, frame.registers, frame.local_base].map(u64::from)
        };
        let groups = std::iter::once(&self.running).chain(self.others());
        let groups = groups.flat_map(move |group| {
            let callers = group.callers.iter();
            (place(group.frame, group.address).into_iter())
                .chain([group.callers.len() as u64, group.mask.count() as u64])
                .chain(callers.flat_map(move |caller| place(caller.frame, caller.resume)))
                .chain(group.mask.lanes().map(|lane| lane as u64))
        });
        let counts = [self.parked.len(), self.resting.len(), self.waiting.len()];
        let turn = [self.needed, self.stop.into(), self.turn_used.into()];
        let counts = counts.into_iter().map(|count| count as u64);
        counts.chain(turn).chain(groups)
    }

    /// Sends some of the running threads to another address of their function.
    #[inline(always)]
    pub fn split(&mut self, leaving: &Mask, address: u32) {
        self.running.mask.remove(leaving);
        let Group {
            frame, ref callers, ..
        } = self.running;
        let same = |group: &&mut Group| {
            group.address == address && group.frame == frame && group.callers == *callers
        };
        match self.parked.iter_mut().rev().find(same) {
            Some(group) => group.mask.add(leaving),
            None => {
                // Built where it stays, since a group is large.
                self.parked.push(Group::default());
                let group = self.parked.last_mut().expect("it has been pushed");
                (group.mask, group.address, group.frame) = (leaving.clone(), address, frame);
                if !callers.is_empty() {
                    group.callers = callers.clone();
                }
                self.sort_in_last();
            }
        }
        self.stop = 0;
    }

    /// The same for an address further on, where the running group goes on with no new survey.
    #[inline(always)]
    pub fn split_forwards(&mut self, leaving: &Mask, address: u32, prepared: &Prepared) {
        let stop = self.stop.min(address);
        self.split(leaving, address);
        self.stop = stop;
        self.needed |= if prepared.keeps_registers {
            u64::MAX
        } else {
            prepared.live(self.running.frame.routine, address)
        };
    }

    #[inline(always)]
    fn sort_in_last(&mut self) {
        let mut place = self.parked.len() - 1;
        while place > 0 && self.parked[place - 1].rank() >= self.parked[place].rank() {
            self.parked.swap(place - 1, place);
            place -= 1;
        }
    }

    pub fn park(&mut self, group: Group) {
        self.parked.push(group);
        self.settle_last();
    }

    /// The group that was parked last joins one that is in the same place, or else takes its own.
    #[inline(always)]
    fn settle_last(&mut self) {
        let (last, others) = self
            .parked
            .split_last_mut()
            .expect("a group has been parked");
        match others.iter_mut().rev().find(|other| other.is_with(last)) {
            Some(other) => {
                other.mask.add(&last.mask);
                self.parked.pop();
            }
            None => self.sort_in_last(),
        }
    }

    /// Takes the running group away, leaving an empty one.
    pub fn take_running(&mut self) -> Group {
        self.stop = 0;
        std::mem::take(&mut self.running)
    }

    /// The running threads end.
    #[inline(always)]
    pub fn end_running(&mut self) {
        if !self.is_converged() {
            self.ending.add(&self.running.mask);
        }
        self.ended += self.running.mask.count();
        self.running.mask = Mask::default();
        self.stop = 0;
    }

    /// Counts a round of a loop, and says whether the running group's turn is over.
    #[inline(always)]
    pub fn is_turn_over(&mut self, impatience: u32) -> bool {
        if self.parked.is_empty() && self.resting.is_empty() {
            return false;
        }
        self.turn_used += impatience;
        self.turn_used >= TURN
    }

    pub fn rest(&mut self) {
        let group = self.take_running();
        match self
            .resting
            .iter_mut()
            .find(|resting| !self.is_separated && resting.is_with(&group))
        {
            Some(resting) => resting.mask.add(&group.mask),
            None => self.resting.push_back(group),
        }
        self.turn_used = 0;
    }

    /// Cuts the running group into parts, which take their turns in this order.
    pub fn separate(&mut self, parts: impl Iterator<Item = Mask>) {
        let whole = self.take_running();
        self.resting.extend(parts.map(|mask| Group {
            mask,
            ..whole.clone()
        }));
        self.is_separated = true;
    }

    /// The fast path of [`Self::choose`] for the end of an `if` outside any call, where the running
    /// group meets all the other threads. False, having done nothing, anywhere else.
    #[inline(always)]
    pub fn converge(&mut self, prepared: &Prepared) -> bool {
        let ([other], running) = (&self.parked[..], &mut self.running) else {
            return false;
        };
        let end = prepared.routines[running.frame.routine as usize].code.end;
        if !(other.address == running.address
            && running.address < end
            && other.callers.is_empty()
            && running.callers.is_empty()
            && !running.mask.is_empty()
            && self.resting.is_empty()
            && self.waiting.is_empty()
            && !prepared.keeps_registers)
        {
            return false;
        }
        running.mask.add(&other.mask);
        self.parked.clear();
        (self.needed, self.stop, self.turn_used) = (0, end, 0);
        true
    }

    /// Makes the best group the running one, with all that are in the same place. False if no
    /// thread can run.
    #[inline(always)]
    pub fn choose(&mut self, prepared: &Prepared) -> bool {
        if self.running.mask.is_empty() {
            let Some(next) = self.parked.pop().or_else(|| self.resting.pop_front()) else {
                return false;
            };
            self.running = next;
        } else if let Some(next) = self.parked.last_mut() {
            if next.is_with(&self.running) {
                self.running.mask.add(&next.mask);
                self.parked.pop();
                self.turn_used = 0;
            } else if next.rank() >= self.running.rank() {
                std::mem::swap(&mut self.running, next);
                self.settle_last();
            }
        }
        self.survey(prepared);
        true
    }

    /// Works out `needed` and `stop` for the running group.
    #[inline(always)]
    pub fn survey(&mut self, prepared: &Prepared) {
        let Group {
            frame,
            address,
            ref callers,
            ..
        } = self.running;
        let depth = callers.len();
        let mut needed = 0;
        for group in &self.parked {
            needed |= group.needs(frame, depth, prepared);
        }
        if !(self.resting.is_empty() && self.waiting.is_empty()) {
            std::hint::cold_path();
            for group in self.resting.iter().chain(&self.waiting) {
                needed |= group.needs(frame, depth, prepared);
            }
        }
        if prepared.keeps_registers && (self.ended > 0 || !self.is_converged()) {
            needed = u64::MAX;
        }
        let ahead = |group: &&Group| group.callers.len() == depth && group.address > address;
        let next = self
            .parked
            .iter()
            .rev()
            .find(ahead)
            .map_or(u32::MAX, |group| group.address);
        self.stop = next.min(prepared.routines[frame.routine as usize].code.end);
        self.needed = needed;
    }
}
