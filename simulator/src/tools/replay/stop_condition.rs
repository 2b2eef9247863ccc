//! Stops the engine at a time, after some work, or where a condition holds.

use std::cell::Cell;

use tgc_assembler::Space;

use super::Moment;
use super::pages::Pages;
use super::state::Running;
use crate::decode::Prepared;
use crate::engine::Block;
use crate::findings::Findings;
use crate::lanes::Registers;
use crate::memory::GlobalMemory;
use crate::observer::{Observer, Touch};

const WORK_FOR_A_CACHE_MISS: u64 = 15;

/// A condition to stop at.
pub(super) struct Search<'a> {
    /// By address, whether to ask.
    pub candidates: &'a [bool],
    /// The first time that has not been asked about.
    pub from: u64,
    pub stop: &'a mut dyn FnMut(&Moment) -> bool,
}

/// Where a piece of a replay is to stop.
pub(super) struct Goal<'a, 'search> {
    pub until: u64,
    pub most_work: u64,
    pub search: Option<&'a mut Search<'search>>,
    /// The bytes printed that the position does not count yet.
    pub printed: &'a Cell<usize>,
    pub is_found: bool,
}

impl Goal<'_, '_> {
    pub fn work_of_printing(&self) -> u64 {
        50 * self.printed.get() as u64
    }
}

/// The observer of a replay: it counts time, notes written pages, and stops the block at the goal.
pub(super) struct Pacer<'a, 'goal, 'search> {
    pub time: u64,
    pub work: u64,
    pub work_each: u64,
    pub goal: &'a mut Goal<'goal, 'search>,
    pub prepared: &'a Prepared<'a>,
    pub pages: &'a mut Pages,
    pub running: Option<&'a Running>,
    pub host: Option<&'a Block>,
}

impl Observer for Pacer<'_, '_, '_> {
    #[inline(always)]
    fn pauses(&mut self, address: u32, block: &Block, memory: &GlobalMemory, _: &Findings) -> bool {
        let goal = &mut *self.goal;
        if let Some(search) = &mut goal.search
            && search.candidates[address as usize]
            && self.time >= search.from
        {
            search.from = self.time + 1;
            goal.is_found = (search.stop)(&Moment {
                time: self.time,
                prepared: self.prepared,
                memory,
                pages: self.pages,
                launch: self.running,
                block: Some(block),
                host: self.host,
            });
        }
        let work = self.work + goal.work_of_printing();
        if goal.is_found || self.time >= goal.until || work >= goal.most_work {
            return true;
        }
        self.time += 1;
        self.work += self.work_each;
        false
    }

    #[inline(always)]
    fn touch(&mut self, touch: &Touch, registers: &mut Registers) {
        if touch.space == Space::Global && self.pages.mark(touch, registers) {
            self.work += WORK_FOR_A_CACHE_MISS * touch.mask.count() as u64;
        }
    }
}
