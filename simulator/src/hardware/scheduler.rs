//! Which warp issues next, and when?
//!
//! The one that has been ready for longest, as soon as processing elements are free. A core with
//! more of them than a warp has lanes splits them into groups, each of which takes a warp.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Description;

/// A warp that can go on from cycle `ready`. They are served in the order of these fields.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket {
    pub ready: u64,
    pub slot: u32,
    pub warp: u32,
}

pub(super) struct Scheduler {
    queue: BinaryHeap<Reverse<Ticket>>,
    /// The cycle at which each group of processing elements is next free, the earliest first.
    groups: Vec<u64>,
}

impl Scheduler {
    pub fn new(machine: &Description) -> Self {
        Self {
            queue: BinaryHeap::new(),
            groups: vec![0; machine.groups() as usize],
        }
    }

    #[inline]
    pub fn add(&mut self, ticket: Ticket) {
        self.queue.push(Reverse(ticket));
    }

    /// When the next warp gets its turn; never, if there is none.
    #[inline]
    pub fn next_cycle(&self) -> u64 {
        self.queue
            .peek()
            .map_or(u64::MAX, |first| first.0.ready.max(self.groups[0]))
    }

    #[inline]
    pub fn take(&mut self) -> Option<Ticket> {
        self.queue.pop().map(|first| first.0)
    }

    /// The only warp, if it need not wait for processing elements.
    pub fn take_if_alone(&mut self) -> Option<Ticket> {
        let is_alone = self.queue.len() == 1 && self.queue.peek()?.0.ready >= self.groups[0];
        if is_alone { self.take() } else { None }
    }

    /// Keeps the first free group busy.
    #[inline]
    pub fn occupy_until(&mut self, cycle: u64) {
        self.groups[0] = cycle;
        for later in 1..self.groups.len() {
            let (first, second) = (self.groups[later - 1], self.groups[later]);
            (self.groups[later - 1], self.groups[later]) = (first.min(second), first.max(second));
        }
    }
}
