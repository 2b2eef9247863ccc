//! How far did one launch reach into each global array?
//!
//! Only the first and the last thread of each access are looked at, so an access costs the same
//! whatever its size. That is exact where threads index by their position, which is the case that matters.

use std::ops::Range;

use tgc_diagnostics::Usage;

use crate::checks::ThreadAccess;
use crate::lanes::{Form, Registers};
use crate::observer::Touch;

#[derive(Default)]
pub(crate) struct Footprints {
    /// In the order of their first accesses.
    pub(super) all: Vec<Footprint>,
    /// Loads are many, and matter only to a launch with fewer threads than its output has elements.
    pub(super) follows_loads: bool,
    accesses: u64,
}

pub(super) struct Footprint {
    /// The address and the length of the array's words.
    pub run: (i32, usize),
    /// The address of its last element.
    pub last: i32,
    pub loads: Option<Reach>,
    pub stores: Option<Reach>,
    pub has_atomics: bool,
    /// The turn of its first access, and the count of accesses then.
    first_use: (u32, u64),
}

pub(super) struct Reach {
    /// Summed over threads.
    pub count: u64,
    pub lowest: Corner,
    pub highest: Corner,
    /// The last thread of the first access, to tell a pattern from a coincidence at the two ends.
    pub sample: Corner,
}

/// A word, and an access to it: of the lowest or the highest, the latest.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub word: i32,
    pub access: ThreadAccess,
    /// Rises from block to block of a run in order.
    turn: u32,
}

/// The block that makes an access.
#[derive(Clone, Copy)]
struct Visitor {
    block: u32,
    turn: u32,
    /// That of its thread 0, in a bundle.
    first_lane: usize,
}

impl Footprints {
    #[inline(always)]
    pub(super) fn touch(
        &mut self,
        touch: &Touch,
        registers: &Registers,
        (block, turn): (u32, u32),
    ) {
        if self.follows(touch) {
            let threads = (touch.mask.extent(), touch.mask.count());
            self.add(
                touch,
                registers,
                Visitor {
                    block,
                    turn,
                    first_lane: 0,
                },
                threads,
            );
        }
    }

    /// The same while each block has one turn. They may come as a bundle, of blocks of `size` threads.
    #[inline(always)]
    pub fn touch_out_of_order(
        &mut self,
        touch: &Touch,
        registers: &Registers,
        (block, size): (u32, usize),
    ) {
        if registers.geometry.lanes == size {
            self.touch(touch, registers, (block, block));
        } else if self.follows(touch) {
            self.add_bundle(touch, registers, (block, size));
        }
    }

    #[inline(always)]
    fn follows(&self, touch: &Touch) -> bool {
        (touch.usage != Usage::Read || self.follows_loads) && !touch.mask.is_empty()
    }

    #[inline(never)]
    fn add_bundle(&mut self, touch: &Touch, registers: &Registers, (block, size): (u32, usize)) {
        let (index, mask) = (registers.summary(touch.index), touch.mask);
        let (first, last) = (mask.extent().start / size, (mask.extent().end - 1) / size);
        // Where the blocks' corners follow a formula, those between the ends lie between them.
        let is_regular = index.form == Form::Affine
            && (mask.count() == registers.geometry.lanes
                || registers.geometry.linear_step(index.steps).is_some());
        let step = if is_regular { (last - first).max(1) } else { 1 };
        let mut count = mask.count();
        for number in (first..last + 1).step_by(step) {
            if let Some(lanes) = mask.extent_within(number * size..(number + 1) * size) {
                let threads = (lanes, std::mem::take(&mut count));
                let block = block + number as u32;
                self.add(
                    touch,
                    registers,
                    Visitor {
                        block,
                        turn: block,
                        first_lane: number * size,
                    },
                    threads,
                );
            }
        }
    }

    /// For `count` threads among `lanes`.
    #[inline(never)]
    fn add(
        &mut self,
        touch: &Touch,
        registers: &Registers,
        Visitor {
            block,
            turn,
            first_lane,
        }: Visitor,
        (lanes, count): (Range<usize>, usize),
    ) {
        self.accesses += 1;
        let run = (touch.start, touch.buffer.len());
        let last = touch.start + (touch.buffer.len() as i32 - touch.words as i32);
        let footprint = self.find(run, last, (turn, self.accesses));
        let reach = match touch.usage {
            Usage::Read => &mut footprint.loads,
            Usage::Write => &mut footprint.stores,
            Usage::Atomic => return footprint.has_atomics = true,
        };
        let [first, last] = [lanes.start, lanes.end - 1].map(|lane| Corner {
            word: touch.word(registers, lane),
            access: ThreadAccess {
                address: touch.address,
                block,
                lane: lane - first_lane,
                usage: touch.usage,
            },
            turn,
        });
        let ours = Reach {
            count: count as u64,
            lowest: if last.word <= first.word { last } else { first },
            highest: if last.word >= first.word { last } else { first },
            sample: last,
        };
        ours.add_to(reach);
    }

    #[inline(always)]
    fn find(&mut self, run: (i32, usize), last: i32, now: (u32, u64)) -> &mut Footprint {
        let known = self.all.iter().position(|it| it.run.0 == run.0);
        let index = known.unwrap_or_else(|| {
            self.all.push(Footprint {
                run,
                last,
                loads: None,
                stores: None,
                has_atomics: false,
                first_use: now,
            });
            self.all.len() - 1
        });
        let footprint = &mut self.all[index];
        footprint.first_use = footprint.first_use.min(now);
        footprint
    }

    /// Takes in those of other blocks.
    pub fn join(&mut self, other: Self) {
        for theirs in other.all {
            let ours = self.find(theirs.run, theirs.last, theirs.first_use);
            ours.has_atomics |= theirs.has_atomics;
            for (ours, theirs) in [
                (&mut ours.loads, theirs.loads),
                (&mut ours.stores, theirs.stores),
            ] {
                theirs.into_iter().for_each(|it| it.add_to(ours));
            }
        }
    }

    /// After blocks have run out of order.
    pub fn sort(&mut self) {
        self.all.sort_by_key(|it| it.first_use);
    }
}

impl Reach {
    #[inline(always)]
    fn add_to(self, all: &mut Option<Self>) {
        let Some(all) = all else {
            return *all = Some(self);
        };
        all.count += self.count;
        if (self.lowest.word, all.lowest.turn) <= (all.lowest.word, self.lowest.turn) {
            all.lowest = self.lowest;
        }
        if (self.highest.word, self.highest.turn) >= (all.highest.word, all.highest.turn) {
            all.highest = self.highest;
        }
        if self.sample.turn < all.sample.turn {
            all.sample = self.sample;
        }
    }
}

impl Footprint {
    pub fn is_written(&self) -> bool {
        self.stores.is_some() || self.has_atomics
    }
}
