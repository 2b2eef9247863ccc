//! The observer that finds races, and reads of elements that nothing has written.
//!
//! It judges by happens-before and not by what lock step happened to do, so it finds a race even
//! when the answer comes out right. `clock` has the order of events, `shadow` the races, `written`
//! the initialisation, and `reports` the words. `affine_proof`, `owners`, `chunks` and `quick`
//! only save time.

mod access;
mod affine_proof;
mod arrays;
mod chunks;
mod clock;
mod mark;
mod naming;
mod owners;
mod quick;
mod reports;
mod shadow;
mod site;
mod written;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tgc_assembler::{ArrayId, Number, Space};
use tgc_diagnostics::{Code, Diagnostic, Span};

use crate::Grid;
use crate::budget::Meter;
use crate::decode::{Access, AccessKind, Conflicts, KernelPlan, Prepared};
use crate::lanes::{Mask, Registers};
use crate::memory::GlobalMemory;
use crate::observer::{Observer, Touch};
use affine_proof::Log;
use arrays::Arrays;
use clock::Clock;
use naming::Scene;
use reports::Reports;
use shadow::{Pool, Shadow};
pub(crate) use site::{RaceSite, ThreadAccess};
use written::{LocalWritten, Written};

pub(crate) struct Checker<'a> {
    prepared: &'a Prepared<'a>,
    meter: &'a Meter,
    /// Worked out at the first launch.
    conflicts: Option<Conflicts>,
    scene: Scene<'a>,
    /// What the host thread had when it started the running launch.
    host: Option<(Scene<'a>, BlockState)>,
    clock: Clock,
    pool: Pool,
    pub arrays: Arrays,
    /// Of the global arrays that this launch may write, by address.
    shadows: Vec<(i32, Shadow)>,
    /// The global arrays that this launch updates with atomics and uses in no other way.
    only_atomic: Vec<i32>,
    shared: Shadow,
    log: Log,
    block: BlockState,
    /// The blocks that wait at a grid barrier.
    waiting: FxHashMap<u32, BlockState>,
    /// Kept for its buffers while the host runs.
    spare: BlockState,
    reports: Reports,
    /// One for each report, for a recorder to take.
    pub race_sites: Vec<RaceSite>,
}

#[derive(Default)]
struct BlockState {
    index: u32,
    shared: Written,
    local: LocalWritten,
    /// After a divergent barrier, whatever goes wrong in the block only follows from that.
    is_out_of_step: bool,
}

impl<'a> Checker<'a> {
    pub fn new(prepared: &'a Prepared<'a>, meter: &'a Meter) -> Self {
        Self {
            prepared,
            meter,
            conflicts: None,
            scene: Scene::host(prepared.program, None),
            host: None,
            clock: Clock::new(),
            pool: Pool::default(),
            arrays: Arrays::default(),
            shadows: Vec::new(),
            only_atomic: Vec::new(),
            shared: Shadow::new(0, true),
            log: Log::default(),
            block: BlockState::default(),
            waiting: FxHashMap::default(),
            spare: BlockState::default(),
            reports: Reports::default(),
            race_sites: Vec::new(),
        }
    }

    pub fn start_host(&mut self, plan: Rc<KernelPlan>) {
        self.scene = Scene::host(self.prepared.program, Some(plan));
        self.turn_starts(0);
    }

    pub fn start_launch(
        &mut self,
        scene: (Rc<KernelPlan>, Grid, &[Number]),
        memory: &GlobalMemory,
    ) {
        let (plan, _, arguments) = &scene;
        let conflicts = self
            .conflicts
            .get_or_insert_with(|| Conflicts::find(self.prepared));
        self.shared = Shadow::new(plan.shared_words as usize, true);
        let written = conflicts
            .written_parameters(plan.routine)
            .iter()
            .filter_map(|&number| arguments.get(number as usize));
        let addresses = written
            .map(|address| address.bits() as i32)
            .chain(self.prepared.program.is_bare().then_some(0));
        let plain = conflicts
            .plainly_used_parameters(plan.routine)
            .filter(|_| !self.prepared.program.is_bare());
        let is_only_atomic = |address: i32| {
            plain.is_some_and(|plain| {
                let used = plain
                    .iter()
                    .filter_map(|&number| arguments.get(number as usize));
                used.filter_map(|address| memory.find(address.bits() as i32))
                    .all(|allocation| allocation.address as i32 != address)
            })
        };
        self.only_atomic.clear();
        for allocation in addresses.filter_map(|address| memory.find(address)) {
            let address = allocation.address as i32;
            if is_only_atomic(address) {
                self.only_atomic.push(address);
            } else if self.shadows.iter().all(|(known, _)| *known != address) {
                self.shadows.push((
                    address,
                    Shadow::new(allocation.buffer.len() >> self.arrays.shift(address), false),
                ));
            }
        }
        let scene = Scene::launch(self.prepared.program, scene);
        let block = std::mem::replace(&mut self.block, std::mem::take(&mut self.spare));
        self.host = Some((std::mem::replace(&mut self.scene, scene), block));
        self.clock.start_phase();
    }

    pub fn finish_launch(&mut self) {
        let shared = std::mem::replace(&mut self.shared, Shadow::new(0, true));
        for shadow in self
            .shadows
            .drain(..)
            .map(|(_, shadow)| shadow)
            .chain([shared])
        {
            self.pool.give(shadow);
        }
        self.waiting.clear();
        if let Some((scene, block)) = self.host.take() {
            self.scene = scene;
            self.spare = std::mem::replace(&mut self.block, block);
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
        self.reports
            .finish(&self.prepared.program.sources, self.pool.has_run_out)
    }

    /// After two thousand million ticks the clock starts again, and what came before is forgotten.
    fn wind_clock(&mut self) {
        if self.clock.is_spent() {
            self.shadows
                .iter_mut()
                .map(|(_, shadow)| shadow)
                .chain([&mut self.shared])
                .for_each(Shadow::forget);
            (self.clock, self.pool) = (Clock::new(), Pool::default());
            self.clock.start_turn(self.block.index);
        }
    }

    /// The host reads a run of a global array's words, in a built-in.
    pub fn host_reads(&mut self, address: u32, run: (i32, usize)) {
        self.reads_whole(address, 0, Space::Global, run);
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
            Space::Shared => self.block.shared.first_missing(run).map(|word| word as i32),
            Space::Local => run
                .find(|&word| self.block.local.visit(word, lane, false).is_some())
                .map(|word| word as i32),
        }
    }

    /// `lane` reads the word at address `word`, which nothing has written.
    #[cold]
    fn report_unwritten(&mut self, address: u32, lane: usize, space: Space, word: i32) {
        if !self.block.is_out_of_step && self.reports.is_new_read(address) {
            let span = self.prepared.program.span(address);
            let element = self
                .scene
                .locate(space, word, span, &self.arrays, &self.block.local);
            let access = ThreadAccess {
                address,
                block: self.block.index,
                lane,
                usage: tgc_diagnostics::Usage::Read,
            };
            self.race_sites.push(RaceSite {
                space,
                word,
                access,
                rival: None,
            });
            self.reports.add_read(
                span,
                self.scene.name_thread(self.block.index, lane),
                element,
            );
        }
    }
}

impl Observer for Checker<'_> {
    fn turn_starts(&mut self, block: u32) {
        self.wind_clock();
        self.clock.start_turn(block);
        self.log.clear();
        match self.waiting.remove(&block) {
            Some(state) => self.block = state,
            None => {
                (self.block.index, self.block.is_out_of_step) = (block, false);
                self.block.shared.reset(self.scene.shared_words());
                self.block.local.reset(self.scene.lanes());
            }
        }
    }

    fn block_waits(&mut self) {
        self.reports.stop_doubting(true);
        self.waiting
            .insert(self.block.index, std::mem::take(&mut self.block));
    }

    #[inline(always)]
    fn touch(&mut self, touch: &Touch, registers: &mut Registers) {
        self.check_written(touch, registers);
        self.check_races(touch, registers);
    }

    fn touch_local(&mut self, address: u32, access: &Access, mask: &Mask, registers: &Registers) {
        let (reads, writes) = (
            !matches!(access.kind, AccessKind::Store(_)),
            !matches!(access.kind, AccessKind::Load(_)),
        );
        let word = |lane: usize| access.word_address(registers, lane) as usize;
        let local = &mut self.block.local;
        let mut missing = None;
        for half in 0..access.element.words() as usize {
            if access.is_uniform(registers) {
                missing = missing.or(local.visit_row(word(0) + half, mask, writes));
            } else {
                missing = mask.lanes().fold(missing, |missing, lane| {
                    missing.or(local.visit(word(lane) + half, lane, writes))
                });
            }
        }
        if let Some(lane) = missing.filter(|_| reads) {
            self.report_unwritten(address, lane, Space::Local, word(lane) as i32);
        }
    }

    fn local_array_starts(&mut self, array: ArrayId, start: u32, mask: &Mask) {
        let words = self.prepared.program.array(array).words() as usize;
        self.block
            .local
            .start_array(array, start as usize..start as usize + words, mask);
    }

    fn reads_whole(&mut self, address: u32, lane: usize, space: Space, run: (i32, usize)) {
        if let Some(word) = self.first_unwritten(lane, space, run) {
            self.report_unwritten(address, lane, space, word);
        }
    }

    fn threads_wait(&mut self) {
        self.reports.start_doubting();
    }

    fn threads_end(&mut self, mask: &Mask) {
        self.close_log();
        self.clock.end_threads(mask);
    }

    #[inline(always)]
    fn block_barrier(&mut self, in_step: bool) {
        self.wind_clock();
        self.clock.now += 1;
        self.log.clear();
        self.reports.stop_doubting(in_step);
        self.block.is_out_of_step |= !in_step;
    }

    fn grid_barrier(&mut self) {
        self.clock.start_phase();
    }
}
