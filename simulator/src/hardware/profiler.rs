//! Watches the engine, feeds the modelled GPU, and sums up each launch.

use std::cell::RefCell;
use std::ops::ControlFlow;

use rustc_hash::FxHashMap;
use tgc_assembler::{
    Collective, Element, FunctionId, Instruction, Opcode, Operand, Program, Space, Width,
};
use tgc_diagnostics::Usage;

use super::costs::Costs;
use super::gpu::Gpu;
use super::log::Ear;
use super::occupancy::registers_per_thread;
use super::roofline::flops;
use super::thread_counts::ThreadCounts;
use super::trace::TraceEnding;
use super::tracer::{AccessKind, Tracer};
use super::{
    Accesses, Counters, Description, Event, LaunchProfile, Listener, Occupancy, Profile,
    element_bytes,
};
use crate::checks::Checker;
use crate::decode::{Access, DecodedStep};
use crate::engine::Launch;
use crate::lanes::{Mask, Registers, WARP};
use crate::memory::GlobalMemory;
use crate::observer::Touch;
use crate::run::{Detail, Dispatch, Order, Tool, run_with};
use crate::{Device, DeviceArgument, Entry, Grid, Module, Monitor, Outcome, Settings};

/// For the traces of all the blocks that are on cores.
const TRACE_BYTES: usize = 64 << 20;
/// Where the model puts local memory: above global memory, with a region for each block. The odd
/// number of 256-byte steps between regions spreads them over the sets of a cache.
const LOCAL_START: u64 = 1 << 40;
const LOCAL_REGION: u64 = 256 * 15_485_863;
/// Where spill slots lie among a thread's local words, for each width.
const SPILL_STARTS: [u64; 2] = [300_007, 600_011];

/// Does just what [`crate::run`] does, and times each launch on the modelled GPU.
pub fn profile(
    program: &Program,
    entry: Entry,
    settings: &Settings,
    monitor: &Monitor,
    output: &mut dyn FnMut(&str) -> ControlFlow<()>,
    description: &Description,
    listener: Option<Listener>,
) -> (Outcome, Profile) {
    let (description, mut profile) = (description.workable(), Profile::default());
    // Behind a shared reference, the listener does not tie the machine to its own lifetime.
    let listener = listener
        .map(RefCell::new)
        .map(|listener| move |cycle, event: &Event| listener.borrow_mut()(cycle, event));
    let listener = listener.as_ref().map(|listener| listener as _);
    let profiler = &mut Profiler::new(program, &description, listener, &mut profile);
    let program = (program, Detail::Results);
    let run = run_with(program, entry, settings, monitor, output, Some(profiler));
    (run.outcome, profile)
}

impl Device {
    /// Does just what [`Self::launch`] does, and times it on the modelled GPU.
    #[doc(hidden)]
    pub fn profile(
        &mut self,
        kernel: (&mut Module, FunctionId),
        launch: (Grid, &[DeviceArgument]),
        settings: &Settings,
        monitor: &Monitor,
        output: &mut dyn FnMut(&str) -> ControlFlow<()>,
        description: &Description,
    ) -> (Outcome, Profile) {
        let (description, mut profile) = (description.workable(), Profile::default());
        let profiler =
            &mut Profiler::new(kernel.0.prepared.program, &description, None, &mut profile);
        let outcome = self.launch_with(kernel, launch, settings, monitor, output, Some(profiler));
        (outcome, profile)
    }
}

struct Profiler<'a> {
    program: &'a Program,
    profile: &'a mut Profile,
    gpu: Gpu<'a>,
    costs: Costs,
    tracer: Tracer,
    /// `None` while the host runs.
    launch: Option<LaunchProfile>,
    /// Whether a block is having its turn in the engine.
    is_tracing: bool,
    has_gathered: bool,
    /// Whether the current instruction reads constant memory.
    is_constant: bool,
    /// The size at which a trace is cut.
    longest_trace: usize,
    last_grid_barrier: u32,
    counts: ThreadCounts,
    /// Those of the blocks that wait at a grid barrier.
    waiting_counts: FxHashMap<u32, ThreadCounts>,
    /// By routine.
    registers: FxHashMap<u32, u32>,
    /// How many more of each the profile may keep.
    instructions_left: usize,
    blocks_left: usize,
}

impl<'a> Profiler<'a> {
    fn new(
        program: &'a Program,
        machine: &'a Description,
        listener: Option<Ear<'a>>,
        profile: &'a mut Profile,
    ) -> Self {
        Self {
            program,
            profile,
            gpu: Gpu::new(program, machine, listener),
            tracer: Tracer::default(),
            costs: Costs::default(),
            launch: None,
            is_tracing: false,
            has_gathered: false,
            is_constant: false,
            longest_trace: 0,
            last_grid_barrier: 0,
            counts: ThreadCounts::default(),
            waiting_counts: FxHashMap::default(),
            registers: FxHashMap::default(),
            instructions_left: Profile::INSTRUCTIONS_KEPT,
            blocks_left: 16 * Profile::BLOCKS_KEPT,
        }
    }

    fn deliver(&mut self, ending: TraceEnding) {
        self.make_requests();
        self.tracer.end_stretch(&mut self.gpu.around.log);
        self.tracer.trace.ending = ending;
        self.gpu.dispatch(&mut self.tracer.trace);
    }

    #[inline]
    fn make_requests(&mut self) {
        if std::mem::take(&mut self.has_gathered) {
            let around = &mut self.gpu.around;
            self.tracer.make_requests(around.machine, &mut around.log);
        }
    }

    /// The threads of the mask are about to run an instruction.
    fn dispatch(&mut self, address: u32, mask: &Mask) {
        if !self.is_tracing {
            return;
        }
        self.make_requests();
        if self.tracer.trace.bytes > self.longest_trace {
            let block = self.tracer.trace.block;
            self.deliver(TraceEnding::Cut);
            self.tracer.start_trace(block);
            self.tracer.trace.is_sequel = true;
        }
        self.tracer
            .instruction(address, mask, &mut self.gpu.around.log);
        let instruction = &self.program.code[address as usize];
        match instruction.opcode {
            Opcode::SyncGrid => self.last_grid_barrier = address,
            Opcode::SyncBlock | Opcode::SyncCount | Opcode::SyncAnd | Opcode::SyncOr => {
                self.tracer.reach_barrier()
            }
            Opcode::Spill => self.touch_slot(instruction, Usage::Write, mask),
            Opcode::Reload => self.touch_slot(instruction, Usage::Read, mask),
            _ => {}
        }
    }

    fn touch_slot(&mut self, instruction: &Instruction, usage: Usage, mask: &Mask) {
        for operand in &instruction.operands {
            if let Operand::Slot(slot) = operand {
                let is_double = slot.width == Width::Double;
                let words = 1 + u32::from(is_double);
                let word =
                    SPILL_STARTS[usize::from(is_double)] + u64::from(slot.index) * u64::from(words);
                self.gather_local(usage, words, mask, |_| word);
            }
        }
    }

    /// Local memory is interleaved: the threads' copies of a word lie side by side, so that a warp
    /// coalesces when its lanes use the same element.
    fn gather_local(
        &mut self,
        usage: Usage,
        words: u32,
        mask: &Mask,
        word_of: impl Fn(usize) -> u64,
    ) {
        let region = LOCAL_START + u64::from(self.tracer.trace.block) * LOCAL_REGION;
        let (row, bytes) = (
            4 * self.tracer.threads.next_multiple_of(WARP) as u64,
            4 * words,
        );
        let kind = AccessKind {
            space: Space::Local,
            usage,
            bytes,
            is_constant: false,
        };
        self.tracer.gather(kind, mask, |thread| {
            region + word_of(thread) * row + thread as u64 * u64::from(bytes)
        });
        self.has_gathered = true;
    }
}

impl Tool for Profiler<'_> {
    fn launch_starts(&mut self, order: &Order, launch: &Launch) {
        if order.number.is_none() {
            return;
        }
        let (machine, grid, plan) = (self.gpu.around.machine, launch.grid, launch.plan);
        let threads = grid.threads.iter().product();
        let registers = *(self.registers.entry(plan.routine))
            .or_insert_with(|| registers_per_thread(launch.prepared, plan.routine));
        let occupancy = Occupancy::new(machine, threads, registers, plan.shared_bytes);
        let room = self.blocks_left.min(Profile::BLOCKS_KEPT);
        self.gpu
            .start(order.kernel, grid, occupancy.blocks_per_core, room);
        self.tracer
            .start_launch(threads as usize, machine.warp_size as usize);
        self.longest_trace = TRACE_BYTES / (self.gpu.dispatcher.capacity as usize + 1);
        self.launch = Some(LaunchProfile {
            kernel: order.kernel,
            grid,
            start: self.gpu.now,
            cycles: 0,
            is_estimate: false,
            occupancy,
            counters: Counters::default(),
            most_by_one_thread: Accesses::default(),
            instructions: Vec::new(),
            blocks: Vec::new(),
        });
    }

    /// Also after a fault: the launch is then timed as far as it came.
    fn launch_ends(&mut self, _: &GlobalMemory) {
        self.block_finishes();
        self.gpu.finish();
        let Some(mut launch) = self.launch.take() else {
            return;
        };
        for (_, mut counts) in self.waiting_counts.drain() {
            counts.drain_into(&mut launch.most_by_one_thread);
        }
        let (machine, record) = (
            self.gpu.around.machine,
            std::mem::take(&mut self.gpu.record),
        );
        launch.cycles = self.gpu.now - launch.start;
        launch.is_estimate = record.has_pieces;
        let filled = record.block_cycles as f64 * f64::from(launch.occupancy.warps_per_block);
        let places = f64::from(machine.cores) * f64::from(machine.warps_per_core);
        launch.occupancy.achieved = (filled / places / launch.cycles.max(1) as f64).min(1.0);
        launch.blocks = record.residences;
        self.blocks_left -= launch.blocks.len();

        let instructions = self.gpu.around.log.take_counters();
        let are_kept = instructions.len() <= self.instructions_left;
        self.instructions_left = self.instructions_left.saturating_sub(instructions.len());
        launch
            .instructions
            .reserve_exact(if are_kept { instructions.len() } else { 0 });
        for (address, mut counters) in instructions {
            let instruction = &self.program.code[address as usize];
            counters.flops = flops(instruction) * counters.active_lanes;
            if instruction.element == Element::Float64 {
                counters.float64_flops = counters.flops;
            }
            match instruction.collective() {
                Some(Collective::Shuffle(_)) => counters.shuffles = counters.issues,
                Some(Collective::Barrier) => counters.warp_barriers = counters.issues,
                Some(_) => counters.votes = counters.issues,
                None => {}
            }
            launch.counters.add(&counters);
            launch
                .instructions
                .extend(are_kept.then_some((address, counters)));
        }
        self.costs.add(&launch);
        self.profile.cycles = self.gpu.now;
        if self.profile.launches.len() < Profile::LAUNCHES_KEPT {
            self.profile.launches.push(launch);
        }
    }

    fn cost(&self, measure: usize) -> Option<u64> {
        self.costs.total(measure)
    }

    fn turn_starts(&mut self, block: u32) {
        self.costs.start_turn();
        self.is_tracing = self.launch.is_some();
        self.tracer.start_trace(block);
        if let Some(counts) = self.waiting_counts.remove(&block) {
            self.counts = counts;
        }
    }

    fn block_finishes(&mut self) {
        if std::mem::take(&mut self.is_tracing)
            && let Some(launch) = &mut self.launch
        {
            self.counts.drain_into(&mut launch.most_by_one_thread);
            self.deliver(TraceEnding::Done);
        }
    }

    fn block_waits(&mut self) {
        self.is_tracing = false;
        let counts = std::mem::take(&mut self.counts);
        self.waiting_counts.insert(self.tracer.trace.block, counts);
        self.deliver(TraceEnding::GridBarrier {
            address: self.last_grid_barrier,
        });
    }

    fn block_barrier(&mut self) {
        if self.is_tracing {
            self.costs.pass_block_barrier();
            self.tracer.open_barrier(&mut self.gpu.around.log);
        }
    }

    fn grid_barrier(&mut self) {
        self.costs.pass_grid_barrier();
        self.gpu.pass_grid_barrier();
    }

    fn before(&mut self, next: &Dispatch, _: Option<&mut Checker>) -> ControlFlow<()> {
        self.dispatch(next.now.address, next.block.running());
        let step = &next.launch.prepared.steps[next.now.address as usize];
        self.is_constant =
            matches!(step, DecodedStep::Access(it) if next.block.reads_constants(it, next.memory));
        ControlFlow::Continue(())
    }

    fn touch(&mut self, touch: &Touch, registers: &mut Registers) {
        if !self.is_tracing {
            return;
        }
        let (space, usage) = (touch.space, touch.usage);
        let bytes = element_bytes(self.program.code[touch.address as usize].element);
        registers.spread::<i32>(touch.index);
        let indices = registers.source::<i32>(touch.index);
        self.tracer.gather(
            AccessKind {
                space,
                usage,
                bytes,
                is_constant: self.is_constant,
            },
            touch.mask,
            |thread| {
                let element = touch
                    .origin
                    .wrapping_add(indices.warp(thread / WARP)[thread % WARP]);
                4 * touch.start as u64 + element as u64 * u64::from(bytes)
            },
        );
        self.has_gathered = true;
        if !self.is_constant {
            self.counts
                .add(space, usage, touch.mask, self.tracer.threads);
        }
    }

    fn touch_local(&mut self, access: &Access, mask: &Mask, registers: &Registers) {
        if self.is_tracing {
            let word_of = |thread| access.word_address(registers, thread) as u64;
            self.gather_local(access.usage(), access.element.words(), mask, word_of);
        }
    }
}
