//! The state of one block, and the loop that dispatches its instructions.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use crate::lanes::Cpu;
use tgc_assembler::{Position, PositionKind};
use tgc_diagnostics::Usage;

use super::barrier_check::Departure;
use super::call::Frames;
use super::constant::Constants;
use super::deferred::Deferred;
use super::repeats::Repeats;
use super::rounds::Rounds;
use super::schedule::{Frame, Group, Schedule};
use super::steps::Steps;
use super::warp::{UndefinedValues, Warp};
use super::{Context, Launch, Pause, Reason, Sequence, Start, Stop};
use crate::decode::{DecodedStep, Routine, flag};
use crate::lanes::{FramePlace, Geometry, Interval, Mask, Output, Registers, Summary};
use crate::memory::{Buffer, GlobalMemory, LocalMemory};
use crate::observer::Observer;

/// Made once for a shape of block, and started again for each block of that shape. It may also be a
/// *bundle* of small blocks: see `bundled.rs`.
#[derive(Clone)]
pub(crate) struct Block {
    /// Counted along x, then y, then z.
    pub index: u32,
    /// `blockIdx`.
    pub coordinates: [u32; 3],
    pub registers: Registers,
    pub(super) schedule: Schedule,
    pub(super) steps: Steps,
    pub repeats: Repeats,
    pub(super) frames: Frames,
    pub(super) shared: Buffer,
    pub(super) local: LocalMemory,
    pub(super) constants: Constants,
    pub deferred: Deferred,
    /// What the host thread's last `DYNAMIC` has asked for, until a launch takes it.
    pub next_dynamic_bytes: u64,
    /// For each loop, the clock when it last went round.
    pub(super) last_rounds: Vec<u64>,
    /// The threads that take the current branch.
    pub(super) taken: Mask,
    pub(super) rounds: Rounds,
    /// Threads that have ended since the last barrier, in a checked run.
    pub(super) departure: Option<Departure>,
    /// Whether its threads have disagreed about a barrier.
    pub(super) is_out_of_step: bool,
    /// Empty unless the kernel has a collective.
    pub(super) warps: Vec<Warp>,
    pub(super) undefined: UndefinedValues,
    /// Whether its lanes have disagreed about a mask.
    pub(super) has_wrong_mask: bool,
    everyone: Mask,
    /// The kernel's own frame.
    pub(super) first_frame: Frame,
}

impl Block {
    pub fn new(threads: [u32; 3], cpu: Cpu) -> Self {
        let geometry = Geometry::new(threads);
        Self {
            index: 0,
            coordinates: [0; 3],
            first_frame: Frame::default(),
            schedule: Schedule::default(),
            steps: Steps::default(),
            repeats: Repeats::default(),
            frames: Frames::default(),
            shared: Buffer::empty(),
            local: LocalMemory::new(geometry.lanes),
            constants: Constants::default(),
            deferred: Deferred::default(),
            next_dynamic_bytes: 0,
            last_rounds: Vec::new(),
            taken: Mask::default(),
            rounds: Rounds::default(),
            departure: None,
            is_out_of_step: false,
            warps: Vec::new(),
            undefined: UndefinedValues::default(),
            has_wrong_mask: false,
            everyone: Mask::all(geometry.lanes),
            registers: Registers::new(geometry, cpu),
        }
    }

    /// Puts every thread at the start of the launch's kernel.
    pub fn start(&mut self, index: u32, launch: &Launch) -> Result<(), Stop> {
        self.reset(index, launch);
        self.last_rounds.resize(launch.prepared.loops.len(), 0);
        let words = self.shared_words(launch);
        if self.shared.len() != words {
            self.shared = Buffer::zeroed(words).ok_or_else(|| self.out_of_memory(launch))?;
        }
        self.first_frame = self.frame(launch.plan.routine, 0, 0, launch)?;
        self.enter_kernel(launch);
        let routine = &launch.prepared.routines[launch.plan.routine as usize];
        for (output, argument) in routine.parameters.iter().zip(launch.arguments) {
            self.set(*output, Summary::uniform(argument.bits()));
        }
        Ok(())
    }

    /// The same after another block of this launch, whose frame and arguments are still in place.
    pub fn start_next(&mut self, index: u32, launch: &Launch) {
        self.reset(index, launch);
        let routine = &launch.prepared.routines[launch.plan.routine as usize];
        self.local
            .reserve(routine.local_words as usize)
            .expect("`start` has made room");
        self.enter_kernel(launch);
    }

    /// Forgets the block that ran here last.
    #[inline(always)]
    fn reset(&mut self, index: u32, launch: &Launch) {
        self.index = index;
        self.coordinates = tgc_diagnostics::naming::coordinates(index, launch.grid.blocks);
        self.steps.start(launch.settings.max_steps);
        self.schedule.start(&self.everyone);
        self.rounds.clear();
        self.repeats.forget();
        (self.departure, self.is_out_of_step) = (None, false);
        self.local.clear();
        self.constants.clear();
        self.next_dynamic_bytes = 0;
        if launch.plan.has_collective || !self.warps.is_empty() {
            self.start_warps(launch);
        }
    }

    #[inline(always)]
    fn enter_kernel(&mut self, launch: &Launch) {
        if launch.plan.shared_words > 0 {
            self.shared.words().fill(0);
        }
        self.enter(self.first_frame, launch);
        if let Start::Bare(presets) = launch.start {
            let routine = &launch.prepared.routines[launch.plan.routine as usize];
            let (index, geometry) = (self.index, &self.registers.geometry);
            let first = i64::from(index) * geometry.lanes as i64;
            let step = i64::from(geometry.lanes > 1);
            let indices = [0, first].map(|first| Summary::affine(first, [step, 0, 0], geometry));
            let indices = std::iter::once(Summary::integer(index as i32))
                .chain(indices.into_iter().flatten());
            let presets = presets
                .iter()
                .map(|&(register, value)| (register, Summary::integer(value)));
            for (register, summary) in (5..).zip(indices).chain(presets) {
                self.set(routine.register(register), summary);
            }
        }
    }

    /// Runs until the block finishes, or needs something from outside.
    pub fn run<O: Observer>(&mut self, context: &mut Context<O>) -> Result<Pause, Stop> {
        let launch = context.launch;
        let (steps, checks) = (&launch.prepared.steps[..], launch.settings.checks);
        loop {
            let address = self.schedule.running.address;
            if address >= self.schedule.stop {
                match self.reschedule(context) {
                    Some(pause) => return Ok(pause),
                    None => continue,
                }
            }
            let turns = &launch.settings.turns;
            if O::TAKES_OTHER_TURNS
                && (turns.apart).is_some_and(|unit| self.run_apart(unit, turns.threads))
            {
                continue;
            }
            if self.steps.clock >= self.steps.next_look {
                self.look(launch, context.memory, context.concurrent)?;
            }
            let machine = (launch, context.memory);
            if (context
                .observer
                .before(address, self, machine, context.findings))
            .is_break()
            {
                return Ok(Pause::Asked);
            }
            self.steps.clock += 1;
            self.schedule.running.address = address + 1;
            if !self.undefined.is_empty() {
                self.follow_undefined(address, launch, context.findings);
            }
            match &steps[address as usize] {
                DecodedStep::Nothing => {}
                DecodedStep::Copy { input, output } => {
                    self.registers.copy_from(
                        self.registers.frame,
                        *input,
                        *output,
                        self.schedule.active(),
                    );
                }
                DecodedStep::Compute(arithmetic) => {
                    self.watch_arithmetic(arithmetic, context);
                    if !arithmetic.quickly(&mut self.registers, self.schedule.active(), checks) {
                        self.compute_carefully(arithmetic, context)?;
                    }
                }
                &DecodedStep::Compare { inputs, flags } => self.compare(inputs, flags),
                DecodedStep::Position { position, output } => {
                    self.give_position(*position, output, launch)
                }
                &DecodedStep::SharedAddress { array, output } => {
                    self.set(
                        Some(output),
                        Summary::uniform(launch.plan.shared_addresses[&array].into()),
                    );
                }
                &DecodedStep::LocalAddress {
                    array,
                    offset,
                    output,
                } => {
                    let address = self.schedule.running.frame.local_base + offset;
                    context.observer.local_array_starts(
                        array,
                        address,
                        &self.schedule.running.mask,
                    );
                    self.set(Some(output), Summary::uniform(address.into()));
                }
                &DecodedStep::Layout(layout) => self.lay_out(layout, context)?,
                DecodedStep::Access(access)
                    if O::TAKES_OTHER_TURNS
                        && turns.threads != Sequence::Rising
                        && access.usage() == Usage::Atomic =>
                {
                    self.access_in_turn(access, context)?
                }
                DecodedStep::Access(access) => {
                    self.watch_access(access, context);
                    self.access(access, context)?
                }
                &DecodedStep::CompareSwap { addresses } => self.compare_swap(addresses, context),
                &DecodedStep::Jump(edge) => self.jump(edge, launch),
                DecodedStep::Branch { test, edge } => self.branch(test, edge, launch),
                DecodedStep::Scatter(scatter) => self.scatter(scatter, launch),
                &DecodedStep::Barrier(barrier) => self.arrive(barrier, context),
                &DecodedStep::AskWarp { question, output } => self.ask_warp(question, output),
                DecodedStep::Collective(step) => self.gather(step, context),
                &DecodedStep::Fence { across_blocks } => {
                    // Blocks on other cores need of this machine what they would of a GPU.
                    std::sync::atomic::fence(SeqCst);
                    (context.observer).fence(address, across_blocks, self.running());
                }
                DecodedStep::Call { routine, arguments } => {
                    self.call(*routine, arguments, launch)?
                }
                DecodedStep::Return(results) => self.give_back(results, launch),
                &DecodedStep::End { is_return } => self.end(is_return, context),
                &DecodedStep::Assigned(flag) => self.check_assigned(flag, context),
                DecodedStep::Bound(bound) => self.check_bound(bound, launch)?,
                DecodedStep::Assert { condition, values } => {
                    self.check_assertion(*condition, values, context)?
                }
                DecodedStep::Print(values) => self.print(values, context)?,
                DecodedStep::Service(_) if matches!(launch.start, Start::Host) => {
                    return Ok(Pause::Service);
                }
                DecodedStep::Service(_) => return Err(self.only_for_host(launch)),
            }
            context
                .observer
                .after(address, self, machine, context.findings);
        }
    }

    /// Lets the right group run, or says why none can.
    #[inline(always)]
    fn reschedule<O: Observer>(&mut self, context: &mut Context<O>) -> Option<Pause> {
        let prepared = context.launch.prepared;
        self.charge();
        if self.schedule.converge(prepared) {
            self.registers.frame = self.first_frame.registers as usize;
            return None;
        }
        let can_run = self.registers.cpu.run_with(
            &mut self.schedule,
            prepared,
            (),
            (),
            #[inline(always)]
            |_, schedule, prepared, (), ()| schedule.choose(prepared),
        );
        if !can_run {
            return self.open_block_barrier(context);
        }
        let Group {
            frame,
            address,
            ref callers,
            ..
        } = self.schedule.running;
        self.registers.frame = frame.registers as usize;
        if address >= prepared.routines[frame.routine as usize].code.end {
            if callers.is_empty() {
                self.end(false, context)
            } else {
                self.give_back(&[], context.launch)
            }
        }
        None
    }

    /// Has to come before any change to the threads of the running group.
    #[inline(always)]
    pub(super) fn charge(&mut self) {
        self.steps
            .charge(&self.schedule.running.mask, self.schedule.is_converged());
    }

    #[cold]
    fn look(
        &mut self,
        launch: &Launch,
        memory: &GlobalMemory,
        concurrent: bool,
    ) -> Result<(), Stop> {
        self.may_go_on(launch)?;
        self.count_instructions(launch)?;
        self.look_for_repeat(launch, memory, concurrent)?;
        self.charge();
        match self.steps.look(&self.schedule.running.mask) {
            Some(lane) => Err(self.timeout(lane, launch)),
            None => Ok(()),
        }
    }

    /// Whether anything outside the block has ended the run.
    pub fn may_go_on(&mut self, launch: &Launch) -> Result<(), Stop> {
        let dispatches =
            self.steps.clock - std::mem::replace(&mut self.steps.metered_until, self.steps.clock);
        launch
            .meter
            .spend((dispatches + 4) * (15 + self.registers.geometry.lanes as u64 / 4))?;
        if launch.monitor.is_cancelled() {
            Err(Box::new(Reason::Cancelled(self.whereabouts(launch))))
        } else if launch.first_stopped.load(Relaxed) < self.index || launch.is_given_up() {
            Err(Box::new(Reason::Overtaken))
        } else {
            Ok(())
        }
    }

    /// Counts the instructions since the last count towards `--max-work`.
    #[inline(always)]
    pub fn count_instructions(&mut self, launch: &Launch) -> Result<(), Stop> {
        if launch.settings.max_work.is_none() {
            return Ok(());
        }
        self.charge();
        let counted = std::mem::replace(&mut self.steps.counted, self.steps.instructions);
        self.count_work(|| self.steps.instructions - counted, launch)
    }

    /// Counts work towards `--max-work`, if there is such a limit.
    pub fn count_work(&self, work: impl FnOnce() -> u64, launch: &Launch) -> Result<(), Stop> {
        match launch.settings.max_work {
            Some(most) if launch.meter.count(work()) > most => Err(self.out_of_work(most, launch)),
            _ => Ok(()),
        }
    }

    /// The instructions run since the last time this was asked, summed over threads.
    pub fn take_instructions(&mut self) -> u64 {
        self.charge();
        self.steps.counted = 0;
        std::mem::take(&mut self.steps.instructions)
    }

    /// A measure of the work done here so far, by all blocks.
    pub fn dispatches(&self) -> u64 {
        self.steps.clock
    }

    /// The memory that the block takes.
    pub fn bytes(&self) -> u64 {
        (size_of::<Self>() + self.registers.bytes() + 4 * self.shared.len() + self.local.bytes())
            as u64
    }

    /// The address of the instruction that was dispatched last.
    #[inline(always)]
    pub fn address(&self) -> u32 {
        self.schedule.running.address.saturating_sub(1)
    }

    pub fn running(&self) -> &Mask {
        &self.schedule.running.mask
    }

    /// The function that the running threads are in.
    pub fn routine<'a>(&self, launch: &Launch<'a>) -> &'a Routine {
        &launch.prepared.routines[self.schedule.running.frame.routine as usize]
    }

    /// The threads whose next instruction is at this address.
    pub fn threads_at(&self, address: u32) -> Mask {
        let mut threads = Mask::default();
        let groups = self.schedule.others().chain([&self.schedule.running]);
        groups
            .filter(|group| group.address == address)
            .for_each(|group| threads.add(&group.mask));
        threads
    }

    #[inline(always)]
    pub(super) fn set(&mut self, output: Option<Output>, summary: Summary) {
        if let Some(output) = output {
            self.registers.set(output, summary, self.schedule.active());
        }
    }

    #[inline(always)]
    fn give_position(
        &mut self,
        Position { kind, axis }: Position,
        output: &Output,
        launch: &Launch,
    ) {
        let values = match kind {
            PositionKind::ThreadIndex | PositionKind::BlockIndex if self.is_bundle(launch) => {
                return self.give_index_in_bundle(kind, axis.into(), output);
            }
            PositionKind::ThreadIndex => {
                let index = self.registers.geometry.thread_indices[usize::from(axis)];
                return self.set(Some(*output), index);
            }
            PositionKind::BlockIndex => &self.coordinates,
            PositionKind::BlockSize => &launch.grid.threads,
            PositionKind::GridSize => &launch.grid.blocks,
        };
        self.set(
            Some(*output),
            Summary::uniform(values[usize::from(axis)].into()),
        );
    }

    #[inline(never)]
    fn give_index_in_bundle(&mut self, kind: PositionKind, axis: usize, output: &Output) {
        let geometry = &self.registers.geometry;
        let index = match (kind, axis) {
            (PositionKind::ThreadIndex, 2) => Summary::integer(0),
            (PositionKind::ThreadIndex, _) => geometry.thread_indices[axis],
            (_, 0) => {
                let steps = geometry.thread_indices[2].steps.map(i64::from);
                Summary::affine(self.coordinates[0].into(), steps, geometry).expect("an index fits")
            }
            _ => Summary::uniform(self.coordinates[axis].into()),
        };
        self.set(Some(*output), index);
    }

    fn compare(&mut self, [a, b]: [FramePlace; 2], flags: Output) {
        let flag = |a: i32, b: i32, _| flag::ZERO + i32::from(a > b) - i32::from(a < b);
        let (left, right) = (self.registers.summary(a), self.registers.summary(b));
        if left.is_uniform() && right.is_uniform() {
            return self.set(
                Some(flags),
                Summary::integer(flag(left.start(), right.start(), 0)),
            );
        }
        self.registers
            .map([a, b, b], &self.schedule.running.mask, flag);
        let interval = Interval {
            low: flag::LESS,
            high: flag::GREATER,
        };
        self.registers
            .commit(flags, interval, self.schedule.active());
    }

    #[inline(never)]
    fn end<O: Observer>(&mut self, is_return: bool, context: &mut Context<O>) {
        self.charge();
        if context.launch.settings.checks {
            self.depart(is_return, context.launch);
        }
        if self.warps.is_empty() {
            return self.schedule.end_running();
        }
        self.leave_warps(is_return, context.launch);
        self.schedule.end_running();
        self.open_full_meetings(context);
    }
}
