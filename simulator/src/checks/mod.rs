//! The observer that finds races, and reads of elements that nothing has written.
//!
//! It judges by happens-before and not by what lock step happened to do, so it finds a race even
//! when the answer comes out right. `block` has what one block needs for itself, and `global` what
//! all blocks share. Both use `clock` for the order of events, `shadow` for races and `written` for
//! initialisation. `departed` adds the races across a grid barrier. In a kernel with a fence or a warp
//! barrier, `ordering` finds the races instead. They give back what they find as data,
//! and `naming` and `reports` add the words. `results` has the notes about where outputs end up.
//! While blocks run out of order, `claims` stands in for `global`.

mod access;
mod block;
mod claims;
mod clock;
mod departed;
mod global;
mod naming;
mod ordering;
mod reports;
mod results;
mod shadow;
mod site;
mod written;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tgc_assembler::{ArrayId, Number, Placement, Space};
use tgc_diagnostics::{Code, Diagnostic, Span, Unordered, Usage};

use crate::Grid;
use crate::budget::Meter;
use crate::decode::{Access, Conflicts, KernelPlan, Prepared};
use crate::lanes::{Mask, Registers};
use crate::memory::GlobalMemory;
use crate::observer::{Observer, Touch};
use block::{BlockChecks, BlockState};
use claims::Claims;
pub(crate) use claims::{Attempt, Method, Tally};
use departed::Departed;
pub(crate) use global::Arrays;
use global::Shadows;
use naming::Running;
use ordering::{Ordering, Rival};
use reports::Reports;
use results::Results;
pub(crate) use results::{WrittenArray, holds};
pub(crate) use site::{RaceSite, ThreadAccess};

pub(crate) struct Checker<'a> {
    pub prepared: &'a Prepared<'a>,
    /// `None` until the first launch.
    conflicts: Option<&'a Conflicts>,
    running: Running<'a>,
    /// The host thread, while a launch runs.
    host: Option<Running<'a>>,
    block: BlockChecks<'a>,
    /// The host thread's state while a launch runs, and otherwise a block's, kept for its buffers.
    idle: BlockState,
    /// The blocks that wait at a grid barrier.
    waiting: FxHashMap<u32, BlockState>,
    pub arrays: Arrays,
    shadows: Shadows,
    /// If this checker is one core's, in an attempt to run blocks out of order.
    claims: Option<Claims<'a>>,
    /// Those of such cores between attempts, kept for their buffers.
    idle_cores: Vec<BlockChecks<'a>>,
    departed: Departed,
    /// While a kernel runs that has a fence or a warp barrier.
    ordering: Option<Box<Ordering<'a>>>,
    reports: Reports,
    pub results: Results,
    /// One for each report, for the run's stamps to take.
    pub race_sites: Vec<RaceSite>,
}

impl<'a> Checker<'a> {
    pub fn new(prepared: &'a Prepared<'a>, meter: &'a Meter) -> Self {
        Self {
            prepared,
            conflicts: None,
            running: Running::host(prepared.program, None),
            host: None,
            block: BlockChecks::new(meter),
            idle: BlockState::default(),
            waiting: FxHashMap::default(),
            arrays: Arrays::default(),
            shadows: Shadows::default(),
            claims: None,
            idle_cores: Vec::new(),
            departed: Departed::default(),
            ordering: None,
            reports: Reports::default(),
            results: Results::default(),
            race_sites: Vec::new(),
        }
    }

    pub fn start_host(&mut self, plan: Arc<KernelPlan>) {
        self.running = Running::host(self.prepared.program, Some(plan));
        self.turn_starts(0);
    }

    pub fn start_launch(
        &mut self,
        launch: (Arc<KernelPlan>, Grid, &[Number]),
        memory: &GlobalMemory,
    ) {
        let kernel = (!self.prepared.program.is_bare()).then_some((launch.0.routine, launch.2));
        let shadows = Shadows::new(kernel, self.prepared.conflicts(), memory, &self.arrays);
        self.start_blocks(launch, shadows);
    }

    fn start_blocks(&mut self, launch: (Arc<KernelPlan>, Grid, &[Number]), shadows: Shadows) {
        let (program, (plan, grid, _)) = (self.prepared.program, &launch);
        (self.conflicts, self.shadows) = (Some(self.prepared.conflicts()), shadows);
        self.results.start_launch(*grid, self.shadows.longest());
        self.ordering = Ordering::new(self.prepared, plan, *grid);
        if plan.has_grid_barrier && self.ordering.is_none() {
            self.departed.start_launch(self.prepared);
        }
        self.block.start_launch(plan.shared_words as usize);
        std::mem::swap(&mut self.block.state, &mut self.idle);
        let running = Running::launch(program, launch);
        self.host = Some(std::mem::replace(&mut self.running, running));
    }

    pub fn finish_launch(&mut self) {
        self.shadows.release(&mut self.block.marker.pool);
        self.block.finish_launch();
        self.departed.finish_launch();
        self.reports.has_forgotten |= self.ordering.take().is_some_and(|it| it.has_forgotten);
        self.waiting.clear();
        if let Some(host) = self.host.take() {
            self.running = host;
            std::mem::swap(&mut self.block.state, &mut self.idle);
        }
    }

    #[inline(always)]
    pub fn report_count(&self) -> usize {
        self.reports.count()
    }

    /// The code and the span of each report so far. Every diagnostic at the end has one of these.
    pub fn report_places(&self) -> impl Iterator<Item = (Code, Option<Span>)> {
        self.reports.places()
    }

    pub fn finish(self) -> Vec<Diagnostic> {
        self.reports.finish(
            &self.prepared.program.sources,
            self.block.marker.pool.has_run_out,
        )
    }

    /// The running block, and the time.
    fn now(&self) -> (u32, i32) {
        (self.block.state.index, self.block.marker.clock.now)
    }

    /// After two thousand million ticks the clock starts again, and what came before is forgotten.
    fn wind_clock(&mut self) {
        if self.block.marker.clock.is_spent() {
            self.shadows.forget();
            self.block.forget();
        }
    }

    /// Looks for races with the general checker.
    #[inline(never)]
    fn check_ordering(&mut self, touch: &Touch, registers: &Registers, conflicts: &Conflicts) {
        let Some(ordering) = &mut self.ordering else {
            return;
        };
        let may_race = match touch.space {
            Space::Global => self.shadows.find(touch, &self.arrays).is_some(),
            _ => ordering.has_departures() || !conflicts.is_quiet(touch.address),
        };
        let work = ordering::WORK_PER_LANE * touch.mask.count() as u64;
        self.block.marker.meter.add(work);
        for (place, rival) in ordering.touch(touch, registers, may_race) {
            if !(self.block.state.is_out_of_step && rival.access.block == self.block.state.index) {
                self.report_race(touch, place, rival);
            }
        }
    }

    /// The host reads a run of a global array's words, in a built-in.
    pub fn host_reads(&mut self, address: u32, array: &Placement, run: (i32, usize)) {
        self.reads_whole(address, 0, array, run);
    }

    /// The address of the first word of a run that nothing has written, as one thread sees it.
    pub fn first_unwritten(
        &mut self,
        lane: usize,
        space: Space,
        (start, words): (i32, usize),
    ) -> Option<i32> {
        let mut run = start as usize..start as usize + words;
        match space {
            _ if words == 0 => None,
            Space::Global => self.arrays.first_missing((start, words)),
            Space::Shared => self
                .block
                .state
                .shared
                .first_missing(self.running.watched(run))
                .map(|word| self.running.beside(word as i32, start)),
            Space::Local => run
                .find(|&word| self.block.state.local.visit(word, lane, false).is_some())
                .map(|word| word as i32),
        }
    }
}

impl Observer for Checker<'_> {
    fn turn_starts(&mut self, block: u32) {
        self.wind_clock();
        let (words, lanes) = match &mut self.claims {
            Some(claims) => claims.start_block(),
            None => (self.running.shared_words(), self.running.lanes()),
        };
        match self.waiting.remove(&block) {
            Some(state) => self.block.state = state,
            None => (self.block.state).reset(block, words, lanes),
        }
        self.block.start_turn();
        if let Some(ordering) = &mut self.ordering {
            ordering.start_turn(block);
        }
    }

    #[inline(always)]
    fn block_finishes(&mut self) {
        if self.departed.is_active {
            self.departed.end_turn(self.block.state.index, true);
        }
    }

    fn block_waits(&mut self) {
        self.departed.end_turn(self.block.state.index, false);
        self.reports.stop_doubting(true);
        if let Some(ordering) = &mut self.ordering {
            ordering.advance().wait_for_grid();
        }
        let state = std::mem::take(&mut self.block.state);
        self.waiting.insert(state.index, state);
    }

    #[inline(always)]
    fn touch(&mut self, touch: &Touch, registers: &mut Registers) {
        let unwritten = match touch.space {
            Space::Global if self.claims.is_some() => return self.claim(touch, registers),
            Space::Global => {
                self.follow_results(touch, registers);
                self.arrays.check(touch, registers)
            }
            _ if self.claims.is_some() && registers.geometry.lanes != self.running.lanes() => {
                return self.check_bundled(touch, registers);
            }
            _ => self.block.state.shared.check(touch, 0, registers),
        };
        if let Some((lane, word)) = unwritten {
            self.report_unwritten(touch.address, lane, (touch.space, word), None);
        }
        let Some(conflicts) = self.conflicts.filter(|_| !self.running.is_host()) else {
            return;
        };
        if self.ordering.is_some() {
            return self.check_ordering(touch, registers, conflicts);
        }
        let collisions = match touch.space {
            Space::Global => {
                self.shadows
                    .check(touch, registers, &self.arrays, &mut self.block.marker)
            }
            _ => self.block.check_shared(touch, registers, conflicts),
        };
        for collision in &collisions {
            self.report_collision(touch, collision);
        }
        if self.departed.is_active
            && !self.block.state.is_out_of_step
            && let Some((lane, word, access)) = self.departed.check(touch, registers, self.now())
        {
            let (why, gap) = (Unordered::LeftBeforeBarrier, None);
            self.report_race(touch, (lane, word), Rival { access, why, gap });
        }
    }

    fn touch_for_checks(&mut self, touch: &Touch, registers: &mut Registers) {
        self.touch(touch, registers);
    }

    fn touch_local(&mut self, address: u32, access: &Access, mask: &Mask, registers: &Registers) {
        if let Some((lane, word)) = self.block.state.local.check(access, mask, registers) {
            self.report_unwritten(address, lane, (Space::Local, word), None);
        }
    }

    fn local_array_starts(&mut self, array: ArrayId, start: u32, mask: &Mask) {
        let words = self.prepared.program.array(array).words() as usize;
        self.block
            .state
            .local
            .start_array(array, start as usize..start as usize + words, mask);
    }

    fn reads_whole(&mut self, address: u32, lane: usize, array: &Placement, run: (i32, usize)) {
        if self.running.is_host() && array.space == Space::Global {
            let span = self.prepared.program.span(address);
            self.results.host_uses(run, Usage::Read, span);
        }
        if let Some(word) = self.first_unwritten(lane, array.space, run) {
            self.report_unwritten(address, lane, (array.space, word), Some(array));
        }
    }

    fn fence(&mut self, address: u32, across_blocks: bool, mask: &Mask) {
        if let Some(ordering) = &mut self.ordering {
            ordering.advance().fence(address, across_blocks, mask);
        }
    }

    fn warp_barrier(&mut self, warp: usize, lanes: u32) {
        if let Some(ordering) = &mut self.ordering {
            ordering.advance().pass_warp_barrier(warp, lanes);
        }
    }

    fn threads_wait(&mut self) {
        self.reports.start_doubting();
    }

    fn threads_end(&mut self, mask: &Mask) {
        self.departed.end_threads(mask, self.now());
        self.block.end_threads(mask);
        if let Some(ordering) = &mut self.ordering {
            ordering.advance().end_threads(mask);
        }
    }

    #[inline(always)]
    fn block_barrier(&mut self, in_step: bool) {
        self.wind_clock();
        self.block.pass_barrier(in_step);
        if let Some(ordering) = &mut self.ordering {
            ordering.advance().pass_block_barrier();
        }
        self.reports.stop_doubting(in_step);
    }

    fn grid_barrier(&mut self) {
        self.departed.pass_grid_barrier();
        if let Some(ordering) = &mut self.ordering {
            ordering.advance().pass_grid_barrier();
        }
        self.block.marker.clock.start_phase();
    }
}
