//! What does each thread of the running block know to have happened?
//!
//! Knowledge is a vector clock, with a slot for each thread and one for each block's barriers.
//!
//! - A fence takes a snapshot of what its thread knows and has done.
//! - An atomic leaves the latest snapshot in its element, and hears all that others left there.
//! - The next fence turns what was heard into knowledge.
//! - A barrier pools all three among the threads that pass it.
//!
//! The scope of a fence decides who may hear its snapshot, so most things here come in two: `near`
//! for the threads of one block, and `far` for all.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::history::{Accesses, threads_of};
use super::vector_clock::{Entry, Forest, VectorClock};
use crate::lanes::{Mask, WARP};

pub(in crate::checks) struct Knowledge {
    /// Ticks at every barrier, fence and atomic.
    pub now: u32,
    pub block: u32,
    /// When the running block last passed a barrier, or began its turn.
    pub barrier: u32,
    /// When the grid last passed a barrier.
    pub grid_barrier: u32,
    /// Threads that know the same share one.
    threads: Vec<Rc<Thread>>,
    /// What grid barriers have told every thread, and what the next will.
    settled: VectorClock,
    gathered: VectorClock,
    /// By slot, for a thread that ended before a barrier: the time of the last one that it passed.
    departed: FxHashMap<u64, u32>,
    blocks: u64,
    warps: u64,
    /// With none, `near` would only repeat `far`, and stays empty.
    has_block_fence: bool,
    forest: Forest,
}

#[derive(Clone, Default)]
pub(super) struct Thread {
    known: VectorClock,
    pub near: Snapshot,
    pub far: Snapshot,
    pub heard: Message,
    /// The atomic by which it last heard anything new.
    pub heard_at: Entry,
}

/// What a thread's latest fence has made ready for its atomics.
#[derive(Clone, Default)]
pub(super) struct Snapshot {
    pub fence: Entry,
    known: VectorClock,
    /// The entries for the thread and for its block, or 0. Most snapshots are never sent, so these
    /// stay outside the clock until one is.
    own: u32,
    barrier: u32,
}

/// What atomics have left in an element, or what a thread has heard from such elements.
#[derive(Clone, Default)]
pub(super) struct Message {
    pub near: VectorClock,
    pub far: VectorClock,
    /// The rest orders nothing, but tells a report which fence is missing. This is what the senders
    /// did, fence or no fence, each with its atomic.
    pub unfenced: VectorClock,
    /// What they had from other threads, and the last atomic that passed some on with no fence.
    pub relayed: VectorClock,
    pub relayed_at: Entry,
}

impl Message {
    fn join(&mut self, other: &Self) {
        self.near.join(&other.near);
        self.far.join(&other.far);
        self.join_hints(other);
    }

    fn join_hints(&mut self, other: &Self) {
        self.unfenced.join(&other.unfenced);
        self.relayed.join(&other.relayed);
        self.relayed_at = self.relayed_at.max(other.relayed_at);
    }
}

impl Knowledge {
    pub fn new(blocks: u32, lanes: usize, has_block_fence: bool) -> Self {
        let (blocks, warps) = (u64::from(blocks), lanes.div_ceil(WARP) as u64);
        Self {
            now: 1,
            block: 0,
            barrier: 1,
            grid_barrier: 0,
            threads: vec![Rc::default(); lanes],
            settled: VectorClock::default(),
            gathered: VectorClock::default(),
            departed: FxHashMap::default(),
            blocks,
            warps,
            has_block_fence,
            forest: Forest::new(blocks * (warps * WARP as u64 + 1)),
        }
    }

    /// Starts the time again, in the middle of a block's turn.
    pub fn forget(&mut self) {
        *self = Self {
            block: self.block,
            ..Self::new(self.blocks as u32, self.threads.len(), self.has_block_fence)
        };
    }

    pub fn bytes(&self) -> usize {
        self.forest.bytes() + self.departed.capacity() * size_of::<(u64, u32)>()
    }

    pub(super) fn thread(&self, lane: usize) -> &Thread {
        &self.threads[lane]
    }

    pub fn slot(&self, block: u32, lane: usize) -> u64 {
        u64::from(block) * self.warps * WARP as u64 + lane as u64
    }

    pub fn block_slot(&self, block: u32) -> u64 {
        self.blocks * self.warps * WARP as u64 + u64::from(block)
    }

    pub fn has_departures(&self) -> bool {
        !self.departed.is_empty()
    }

    pub fn start_turn(&mut self, block: u32) {
        self.now += 1;
        (self.block, self.barrier) = (block, self.now);
        self.threads.fill(Rc::default());
    }

    pub fn end_threads(&mut self, mask: &Mask) {
        for lane in mask.lanes() {
            self.departed
                .insert(self.slot(self.block, lane), self.barrier);
        }
    }

    pub fn pass_block_barrier(&mut self) {
        self.now += 1;
        self.barrier = self.now;
        let is_live = |&lane: &usize| self.has_stayed(self.slot(self.block, lane), self.now);
        let pooled = self.pool((0..self.threads.len()).filter(is_live));
        self.threads.fill(Rc::new(pooled));
    }

    pub fn pass_warp_barrier(&mut self, warp: usize, lanes: u32) {
        self.now += 1;
        let mut pooled = self.pool(threads_of(warp, lanes));
        for lane in threads_of(warp, lanes) {
            (self.forest).raise(&mut pooled.known, self.slot(self.block, lane), at(self.now));
        }
        let pooled = Rc::new(pooled);
        threads_of(warp, lanes).for_each(|lane| self.threads[lane] = pooled.clone());
    }

    pub fn wait_for_grid(&mut self) {
        self.pass_block_barrier();
        self.gathered.join(&self.threads[0].known);
        let slot = self.block_slot(self.block);
        self.forest.raise(&mut self.gathered, slot, at(self.now));
    }

    pub fn pass_grid_barrier(&mut self) {
        self.settled = self.gathered.clone();
        self.grid_barrier = self.now + 1;
    }

    /// All that these threads have between them.
    fn pool(&self, lanes: impl Iterator<Item = usize> + Clone) -> Thread {
        let (mut pooled, mut previous) = (Thread::default(), None);
        for thread in lanes.clone().map(|lane| &self.threads[lane]) {
            if previous.replace(Rc::as_ptr(thread)) == Some(Rc::as_ptr(thread)) {
                continue;
            }
            pooled.known.join(&thread.known);
            pooled.heard.join(&thread.heard);
            pooled.heard_at = pooled.heard_at.max(thread.heard_at);
            for (all, own) in [
                (&mut pooled.near, &thread.near),
                (&mut pooled.far, &thread.far),
            ] {
                all.known.join(&own.known);
                (all.fence, all.barrier) = (all.fence.max(own.fence), all.barrier.max(own.barrier));
            }
        }
        for lane in lanes {
            let (thread, slot) = (&self.threads[lane], self.slot(self.block, lane));
            self.raise(&mut pooled.near.known, slot, thread.near.own);
            self.raise(&mut pooled.far.known, slot, thread.far.own);
        }
        pooled
    }

    pub fn fence(&mut self, address: u32, across_blocks: bool, mask: &Mask) {
        self.now += 1;
        let mut previous: Option<[Rc<Thread>; 2]> = None;
        for lane in mask.lanes() {
            let before = self.threads[lane].clone();
            let after = match previous.take() {
                Some([same, after]) if Rc::ptr_eq(&same, &before) => after,
                _ => Rc::new(self.fenced(Thread::clone(&before), address, across_blocks)),
            };
            self.threads[lane] = after.clone();
            previous = Some([before, after]);
        }
    }

    fn fenced(&self, mut thread: Thread, address: u32, across_blocks: bool) -> Thread {
        thread.known.join(&std::mem::take(&mut thread.heard.near));
        if across_blocks {
            thread.known.join(&std::mem::take(&mut thread.heard.far));
        }
        let snapshot = Snapshot {
            fence: Entry {
                time: self.now,
                address,
            },
            known: thread.known.clone(),
            own: self.now,
            barrier: self.barrier,
        };
        if self.has_block_fence {
            thread.near = snapshot.clone();
        }
        if across_blocks {
            thread.far = snapshot;
        }
        thread
    }

    /// An atomic of `lane` changes the element that holds `message`.
    pub(super) fn send(&self, lane: usize, message: &mut Message) {
        let thread = &self.threads[lane];
        for (clock, snapshot) in [
            (&mut message.near, &thread.near),
            (&mut message.far, &thread.far),
        ] {
            clock.join(&snapshot.known);
            self.raise(clock, self.slot(self.block, lane), snapshot.own);
            self.raise(clock, self.block_slot(self.block), snapshot.barrier);
        }
    }

    /// Adds what that atomic would have sent, had there been a fence just before it.
    pub(super) fn send_hints(&self, lane: usize, address: u32, message: &mut Message) {
        let (thread, by) = (&self.threads[lane], |time| Entry { time, address });
        message.join_hints(&thread.heard);
        (self.forest).raise(
            &mut message.unfenced,
            self.slot(self.block, lane),
            by(self.now),
        );
        (self.forest).raise(
            &mut message.unfenced,
            self.block_slot(self.block),
            by(self.barrier),
        );
        for clock in [&thread.known, &thread.heard.near, &thread.heard.far] {
            message.relayed.join(clock);
            if !clock.is_empty() && !clock.is(&thread.far.known) {
                message.relayed_at = by(self.now);
            }
        }
    }

    /// The atomic of `lane` at `address` reads an element that holds `message`.
    pub(super) fn hear(&mut self, lane: usize, address: u32, message: &Message) {
        let thread = Rc::make_mut(&mut self.threads[lane]);
        let before = [&thread.heard.unfenced, &thread.heard.far].map(Clone::clone);
        thread.heard.join(message);
        if !(before[0].is(&thread.heard.unfenced) && before[1].is(&thread.heard.far)) {
            thread.heard_at = Entry {
                time: self.now,
                address,
            };
        }
    }

    fn raise(&self, clock: &mut VectorClock, slot: u64, time: u32) {
        if time > 0 {
            self.forest.raise(clock, slot, at(time));
        }
    }

    /// Whether a thread passed a barrier after `time`, given that its block did.
    #[inline]
    fn has_stayed(&self, slot: u64, time: u32) -> bool {
        self.departed.is_empty() || self.departed.get(&slot).is_none_or(|&last| time < last)
    }

    /// The lanes of `earlier` whose accesses happen before what `lane` does now, by program order
    /// and the block's barriers alone.
    #[inline]
    pub(super) fn plainly_ordered(&self, earlier: &Accesses, lane: usize) -> u32 {
        if earlier.block != self.block {
            0
        } else if earlier.time >= self.barrier {
            earlier.lanes & u32::from(usize::from(earlier.warp) == lane / WARP) << (lane % WARP)
        } else if self.departed.is_empty() {
            earlier.lanes
        } else {
            earlier.select(earlier.lanes, |other| {
                self.has_stayed(self.slot(self.block, other), earlier.time)
            })
        }
    }

    /// The lanes of `earlier` whose accesses nothing orders before what `lane` does now.
    #[inline]
    pub(super) fn unordered(&self, earlier: &Accesses, lane: usize) -> u32 {
        let lanes = earlier.lanes & !self.plainly_ordered(earlier, lane);
        let lanes = self.unknown_to(&self.settled, earlier, lanes);
        self.unknown_to(&self.threads[lane].known, earlier, lanes)
    }

    /// Those among some lanes of `earlier` whose accesses a clock does not cover.
    #[inline]
    pub(super) fn unknown_to(&self, clock: &VectorClock, earlier: &Accesses, lanes: u32) -> u32 {
        if lanes == 0 || clock.is_empty() {
            return lanes;
        }
        let is_covered = |slot| earlier.time < clock.get(slot).time;
        earlier.select(lanes, |lane| {
            let slot = self.slot(earlier.block, lane);
            let by_barrier = || {
                is_covered(self.block_slot(earlier.block)) && self.has_stayed(slot, earlier.time)
            };
            !(is_covered(slot) || by_barrier())
        })
    }
}

fn at(time: u32) -> Entry {
    Entry { time, address: 0 }
}
