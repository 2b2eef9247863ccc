//! The public items of `tgc_simulator`.

use tgc_assembler as assembler;
use tgc_diagnostics as diagnostics;
#[expect(unused_imports, reason = "second paths to items")]
use tgc_simulator::Grid as _;
use tgc_simulator::*;

use super::any;

#[rustfmt::skip]
fn items() {
    implements!(Array: Clone, Debug, Display, PartialEq, Send, Sync);
    let _: Option<Array> = Array::from_numbers(any::<assembler::Element>(), any::<Vec<u32>>(), any::<Vec<assembler::Number>>());
    let _: assembler::Element = Array::element(any::<&Array>());
    let _: &[u32] = Array::shape(any::<&Array>());
    let _: Option<assembler::Number> = Array::numbers(any::<&Array>()).next();
    let _: assembler::Type = Array::value_type(any::<&Array>());

    let _ = Budget { work: any::<u64>(), memory: any::<u64>() };
    implements!(Budget: Copy, Debug, Eq, Send, Sync);
    let _: Budget = Budget::EDITOR;

    implements!(Monitor: Debug, Default, Send, Sync);
    Monitor::cancel(any::<&Monitor>());
    let _: bool = Monitor::is_cancelled(any::<&Monitor>());
    let _: Progress = Monitor::progress(any::<&Monitor>());

    fields!(Progress {
        launches: u64, kernel: Option<assembler::FunctionId>, blocks: u32, blocks_done: u32
    });
    implements!(Progress: Copy, Debug, Eq, Send, Sync);

    variants!(Ending { Finished, Faulted, Cancelled(Vec<Whereabouts>), OutputClosed, OutOfBudget });
    implements!(Ending: Clone, Debug, Default, Eq, Send, Sync);

    fields!(LaunchRecord {
        kernel: Option<assembler::FunctionId>, grid: diagnostics::naming::Grid, instructions: u64
    });
    implements!(LaunchRecord: Clone, Debug, Eq, Send, Sync);

    fields!(Outcome {
        ending: Ending, diagnostics: Vec<diagnostics::Diagnostic>,
        barriers_passed: Vec<diagnostics::Span>, launches: Vec<LaunchRecord>,
        arrays: Vec<(String, Array)>, memory: Vec<i32>, registers: Vec<Vec<i32>>
    });
    implements!(Outcome: Clone, Debug, Default, Send, Sync);

    fields!(Whereabouts { threads: String, span: Option<diagnostics::Span> });
    implements!(Whereabouts: Clone, Debug, Eq, Send, Sync);

    let _ = CellAccess { array: any::<u16>(), cell: any::<u32>(), thread: any::<u16>(), usage: any::<diagnostics::Usage>(), address: any::<u32>() };
    implements!(CellAccess: Copy, Debug, Eq, Send, Sync);

    let _ = Change { array: any::<u16>(), cell: any::<u32>(), bits: any::<u64>() };
    implements!(Change: Copy, Debug, Eq, Send, Sync);

    fields!(Events { splits: u32, reconvergences: u32, barriers: u32 });
    implements!(Events: Copy, Debug, Default, Eq, Send, Sync);

    fields!(Film {
        kernel: Option<assembler::FunctionId>, grid: diagnostics::naming::Grid, launch: u64,
        launches: u64, block: u32, pace: Pace, steps: u64, frames: Vec<Frame>,
        arrays: Vec<FilmArray>, registers: Vec<assembler::Register>, findings: Vec<FilmFinding>,
        notes: Vec<String>
    });
    implements!(Film: Clone, Debug, Send, Sync);
    let _: usize = Film::threads(any::<&Film>());
    let _: bool = Film::is_sampled(any::<&Film>());
    Film::restate_findings(any::<&mut Film>(), any::<&[diagnostics::Diagnostic]>());

    fields!(FilmArray {
        name: String, space: assembler::Space, element: assembler::Element, shape: Vec<u64>,
        origin: Vec<u64>, full_shape: Vec<u64>, initial: Vec<u64>, histories: Vec<History>
    });
    implements!(FilmArray: Clone, Debug, PartialEq, Send, Sync);
    let _: bool = FilmArray::is_cut(any::<&FilmArray>());
    let _: Vec<u64> = FilmArray::index(any::<&FilmArray>(), any::<u32>());

    fields!(FilmFinding { diagnostic: diagnostics::Diagnostic, moments: Vec<FilmMoment> });
    implements!(FilmFinding: Clone, Debug, Send, Sync);

    fields!(FilmMoment {
        caption: String, frame: Option<usize>, launch: u64, block: u32, thread: Option<u16>,
        address: u32, cell: Option<(u16, u32)>
    });
    implements!(FilmMoment: Clone, Debug, Eq, Send, Sync);

    fields!(Frame {
        step: u64, address: u32, statuses: Vec<Status>, counters: Vec<u32>,
        registers: Vec<RegisterChange>, changes: Vec<Change>, accesses: Vec<CellAccess>,
        events: Events
    });
    implements!(Frame: Clone, Debug, Default, PartialEq, Send, Sync);

    fields!(History { reads: u64, writes: u64, users: Vec<User>, has_more_users: bool });
    implements!(History: Clone, Debug, Default, Eq, Send, Sync);

    exhaustive!(NoFilm {
        NoSuchLaunch { launches: u64 }, NoSuchBlock { launch: u64, blocks: u32 },
        NeverRan { launch: u64, block: u32 }, Cancelled
    });
    implements!(NoFilm: Copy, Debug, Eq, Send, Sync);

    exhaustive!(Pace { Instruction, Line, Barrier });
    implements!(Pace: Copy, Debug, Default, Eq, Send, Sync);

    fields!(RegisterChange {
        register: usize, element: assembler::Element, variable: Option<String>, values: Values
    });
    implements!(RegisterChange: Clone, Debug, PartialEq, Send, Sync);

    fields!(Shot { launch: Option<u64>, block: Option<u32>, pace: Pace, frames: Option<usize> });
    implements!(Shot: Copy, Debug, Default, Send, Sync);

    exhaustive!(Status { Executing, MaskedOff, Waiting, Finished });
    implements!(Status: Copy, Debug, Eq, Send, Sync);

    let _ = User { thread: any::<u16>(), usage: any::<diagnostics::Usage>(), address: any::<u32>(), count: any::<u32>(), first_step: any::<u64>(), last_step: any::<u64>() };
    implements!(User: Copy, Debug, Eq, Send, Sync);

    exhaustive!(Values { Uniform(u64), Affine { first: i32, stride: i32 }, Each(Vec<u64>) });
    implements!(Values: Clone, Debug, Eq, Send, Sync);
    let _: u64 = Values::get(any::<&Values>(), any::<usize>());

    exhaustive!(Arrival { Found, Limit, Cancelled });
    implements!(Arrival: Copy, Debug, Eq, Send, Sync);

    implements!(CallFrame: Copy);
    let _: u32 = CallFrame::address(any::<&CallFrame>());
    let _: Option<assembler::FunctionId> = CallFrame::function(any::<&CallFrame>());
    let _: Option<assembler::Number> = CallFrame::value(any::<&CallFrame>(), any::<&assembler::Operand>(), any::<assembler::Element>());
    let _: Vec<assembler::Operand> = CallFrame::registers(any::<&CallFrame>());
    let _: Moment = CallFrame::moment(any::<&CallFrame>());

    fields!(Finding { time: u64, diagnostic: diagnostics::Diagnostic });
    implements!(Finding: Clone, Debug, Send, Sync);

    fields!(GlobalArray {
        address: i32, element: assembler::Element, shape: Vec<u32>,
        span: Option<diagnostics::Span>, made_at: Option<u64>
    });
    implements!(GlobalArray: Clone, Debug, Eq, Send, Sync);

    fields!(MemoryAccess {
        space: assembler::Space, address: i64, words: usize, thread: u32, usage: diagnostics::Usage
    });
    implements!(MemoryAccess: Copy, Debug, Eq, Send, Sync);
    let _: bool = MemoryAccess::covers(any::<&MemoryAccess>(), any::<assembler::Space>(), any::<i32>());
    let _: bool = MemoryAccess::writes(any::<&MemoryAccess>(), any::<assembler::Space>(), any::<i32>());

    implements!(Moment: Copy);
    let _: Vec<MemoryAccess> = Moment::accesses(any::<&Moment>());
    let _: u64 = Moment::time(any::<&Moment>());
    let _: Option<u64> = Moment::launch(any::<&Moment>());
    let _: Option<assembler::FunctionId> = Moment::kernel(any::<&Moment>());
    let _: diagnostics::naming::Grid = Moment::grid(any::<&Moment>());
    let _: u32 = Moment::block(any::<&Moment>());
    let _: Option<u32> = Moment::address(any::<&Moment>());
    let _: usize = Moment::depth(any::<&Moment>());
    let _: u32 = Moment::threads(any::<&Moment>());
    let _: Option<u32> = Moment::running(any::<&Moment>()).next();
    let _: ThreadStatus = Moment::status(any::<&Moment>(), any::<u32>());
    let _: Vec<CallFrame> = Moment::frames(any::<&Moment>(), any::<u32>());
    let _: Vec<CallFrame> = Moment::host_frames(any::<&Moment>());
    let _: Option<&GlobalArray> = Moment::arrays(any::<&Moment>()).next();
    let _: Option<&GlobalArray> = Moment::array_at(any::<&Moment>(), any::<i32>());
    let _: Option<i32> = Moment::shared_address(any::<&Moment>(), any::<assembler::ArrayId>());
    let _: Option<Vec<u32>> = Moment::words(any::<&Moment>(), any::<assembler::Space>(), any::<i32>(), any::<usize>(), any::<u32>());
    let _: Option<Array> = Moment::array(any::<&Moment>(), any::<(assembler::Space, i32)>(), any::<assembler::Element>(), any::<&[u32]>(), any::<u32>());
    let _: Option<assembler::Number> = Moment::element(any::<&Moment>(), any::<(assembler::Space, i32)>(), any::<assembler::Element>(), any::<u32>());

    let _: Replay = Replay::new(any::<&assembler::Program>(), any::<Entry>(), any::<&Settings>(), any::<&Monitor>());
    let _: &assembler::Program = Replay::program(any::<&Replay>());
    let _: u64 = Replay::time(any::<&Replay>());
    let _: u64 = Replay::end(any::<&Replay>());
    let _: &Ending = Replay::ending(any::<&Replay>());
    let _: &Outcome = Replay::outcome(any::<&Replay>());
    let _: &[Finding] = Replay::findings(any::<&Replay>());
    let _: &str = Replay::output(any::<&Replay>());
    let _: Moment = Replay::moment(any::<&Replay>());
    Replay::seek(any::<&mut Replay>(), any::<u64>());
    let _: Arrival = Replay::run_forward(any::<&mut Replay>(), any::<u64>(), any::<&Monitor>(), any::<fn(u32) -> bool>(), any::<fn(&Moment) -> bool>());
    let _: Arrival = Replay::run_backward(any::<&mut Replay>(), any::<u64>(), any::<&Monitor>(), any::<fn(u32) -> bool>(), any::<fn(&Moment) -> bool>());
    let _: Option<Writer> = Replay::last_writer(any::<&mut Replay>(), any::<(assembler::Space, i32)>(), any::<u32>(), any::<&Monitor>());
    let _: bool = Replay::may_write(any::<&Replay>(), any::<u32>(), any::<assembler::Space>());

    exhaustive!(ThreadStatus { Executing, MaskedOff, Waiting, Finished });
    implements!(ThreadStatus: Copy, Debug, Eq, Send, Sync);

    fields!(Writer {
        time: u64, address: u32, launch: Option<u64>, grid: diagnostics::naming::Grid, block: u32,
        thread: u32
    });
    implements!(Writer: Copy, Debug, Eq, Send, Sync);

    exhaustive!(Argument { Scalar(assembler::Number), Array(Array) });
    implements!(Argument: Clone, Debug, Send, Sync);

    variants!(Entry {
        Host,
        Kernel { kernel: assembler::FunctionId, grid: diagnostics::naming::Grid, arguments: Vec<Argument> },
        Bare { launch: assembler::BareLaunch, registers: Vec<(u32, i32)>, dump: bool }
    });
    implements!(Entry: Clone, Debug, Send, Sync);

    fields!(Settings {
        checks: bool, max_steps: u64, max_memory: u64, jobs: Option<usize>, budget: Option<Budget>,
        portable: bool
    });
    implements!(Settings: Clone, Debug, Default, Send, Sync);

    fields!(Contents {
        element: assembler::Element, shape: Vec<u32>, first: Vec<Option<assembler::Number>>
    });
    implements!(Contents: Clone, Debug, Send, Sync);
    let _: usize = Contents::ELEMENTS;

    let _ = Focus { launch: any::<Option<u64>>(), block: any::<u32>() };
    implements!(Focus: Copy, Debug, Default, Eq, Send, Sync);

    fields!(Recording { scenes: Vec<Scene>, stopped_in: Option<Focus> });
    implements!(Recording: Clone, Debug, Default, Send, Sync);

    fields!(Scene {
        kernel: Option<assembler::FunctionId>, launch: Option<u64>,
        grid: diagnostics::naming::Grid, block: u32, is_complete: bool
    });
    implements!(Scene: Clone, Debug, Send, Sync);
    let _: Option<&Site> = Scene::site(any::<&Scene>(), any::<u32>());

    fields!(Site { count: u64, thread_counts: Vec<u32>, first: Vec<Visit>, last: Option<Visit> });
    implements!(Site: Clone, Debug, Default, Send, Sync);
    let _: usize = Site::FIRST_VISITS;
    let _: u64 = Site::MOST_VISITS_WITH_ARRAYS;

    fields!(Visit { time: u64, threads: Vec<u16>, taken: Vec<u16>, arrays: Vec<Contents> });
    implements!(Visit: Clone, Debug, Default, Send, Sync);
    let _: Option<Vec<u64>> = Visit::bits(any::<&Visit>(), any::<usize>());

    fields!(hardware::Passes { taken: u32, ideal: u32 });
    implements!(hardware::Passes: Copy, Debug, Eq, Send, Sync);
    let _: u32 = hardware::Passes::ways(any::<hardware::Passes>());

    fields!(hardware::Description {
        name: String, cores: u32, processing_elements: u32, warp_size: u32, warps_per_core: u32,
        blocks_per_core: u32, registers_per_core: u32, shared_words_per_core: u32, banks: u32,
        sector_bytes: u32, cache_bytes: u32, cache_ways: u32, alu_latency: u32, math_latency: u32,
        shared_latency: u32, cache_latency: u32, memory_latency: u32, atomic_latency: u32,
        channels: u32, cycles_per_sector: u32, dispatch_cycles: u32
    });
    implements!(hardware::Description: Clone, Debug, Eq, Send, Sync);
    let _: hardware::Description = hardware::Description::tiny();
    let _: hardware::Description = hardware::Description::warp32();

    variants!(hardware::Event {
        KernelStart { kernel: Option<assembler::FunctionId>, grid: diagnostics::naming::Grid, threads: u64, blocks: u32 },
        Dispatch { block: u32, core: u32, slot: u32 },
        Issue { warp: hardware::WarpId, address: u32, mask: u64, cycles: u32 },
        Request { warp: hardware::WarpId, address: u32, space: assembler::Space, usage: diagnostics::Usage, sectors: u32, misses: u32, passes: u32 },
        Stall { warp: hardware::WarpId, address: u32, reason: hardware::Stall, until: Option<u64> },
        Reply { warp: hardware::WarpId, address: u32 },
        BarrierOpens { block: u32, core: u32, slot: u32 },
        BlockWaits { block: u32, core: u32, slot: u32 }, GridBarrierOpens,
        BlockDone { block: u32, core: u32, slot: u32 }, KernelDone
    });
    implements!(hardware::Event: Copy, Debug, Eq, Send, Sync);

    fields!(hardware::WarpId { core: u32, slot: u32, block: u32, warp: u32 });
    implements!(hardware::WarpId: Copy, Debug, Eq, Send, Sync);

    fields!(hardware::Accesses {
        global_reads: u64, global_writes: u64, shared_reads: u64, shared_writes: u64
    });
    implements!(hardware::Accesses: Copy, Debug, Default, Eq, Send, Sync);

    fields!(hardware::Counters {
        issues: u64, active_lanes: u64, lanes: u64, divergent_issues: u64,
        global_loads: hardware::Traffic, global_stores: hardware::Traffic,
        global_atomics: hardware::Traffic, local_loads: hardware::Traffic,
        local_stores: hardware::Traffic, cache_hits: u64, cache_misses: u64, shared_requests: u64,
        bank_conflicts: u64, worst_conflict: u32, atomic_conflicts: u64, stalls: hardware::Stalls
    });
    implements!(hardware::Counters: Copy, Debug, Default, Eq, Send, Sync);
    let _: f64 = hardware::Counters::simd_efficiency(any::<&hardware::Counters>());
    let _: Option<f64> = hardware::Counters::cache_hit_rate(any::<&hardware::Counters>());
    hardware::Counters::add(any::<&mut hardware::Counters>(), any::<&hardware::Counters>());

    fields!(hardware::LaunchProfile {
        kernel: Option<assembler::FunctionId>, grid: diagnostics::naming::Grid, start: u64,
        cycles: u64, is_estimate: bool, occupancy: hardware::Occupancy,
        counters: hardware::Counters, most_by_one_thread: hardware::Accesses,
        instructions: Vec<(u32, hardware::Counters)>, blocks: Vec<hardware::Residence>
    });
    implements!(hardware::LaunchProfile: Clone, Debug, PartialEq, Send, Sync);

    variants!(hardware::Limit { Warps, Blocks, Registers, SharedMemory });
    implements!(hardware::Limit: Copy, Debug, Eq, Send, Sync);

    fields!(hardware::Occupancy {
        blocks_per_core: u32, limit: hardware::Limit, fits: bool, warps_per_block: u32,
        registers_per_thread: u32, shared_bytes_per_block: u64, theoretical: f64, achieved: f64
    });
    implements!(hardware::Occupancy: Copy, Debug, PartialEq, Send, Sync);

    fields!(hardware::Profile { launches: Vec<hardware::LaunchProfile>, cycles: u64 });
    implements!(hardware::Profile: Clone, Debug, Default, PartialEq, Send, Sync);
    let _: usize = hardware::Profile::LAUNCHES_KEPT;
    let _: usize = hardware::Profile::INSTRUCTIONS_KEPT;
    let _: usize = hardware::Profile::BLOCKS_KEPT;

    fields!(hardware::Residence { block: u32, core: u32, slot: u32, start: u64, end: u64 });
    implements!(hardware::Residence: Copy, Debug, Eq, Send, Sync);

    variants!(hardware::Stall { Memory, SharedMemory, Atomic, Barrier, GridBarrier, NotSelected });
    implements!(hardware::Stall: Copy, Debug, Eq, Send, Sync);
    let _: [hardware::Stall; 6] = hardware::Stall::ALL;
    let _: &str = hardware::Stall::name(any::<hardware::Stall>());

    implements!(hardware::Stalls: Copy, Debug, Default, Eq, Send, Sync);
    let _: u64 = hardware::Stalls::of(any::<&hardware::Stalls>(), any::<hardware::Stall>());
    let _: u64 = hardware::Stalls::total(any::<&hardware::Stalls>());

    fields!(hardware::Traffic { requests: u64, sectors: u64, ideal_sectors: u64 });
    implements!(hardware::Traffic: Copy, Debug, Default, Eq, Send, Sync);
    let _: Option<f64> = hardware::Traffic::sectors_per_request(any::<&hardware::Traffic>());

    let _: (Outcome, hardware::Profile) = profile(any::<&assembler::Program>(), any::<Entry>(), any::<&Settings>(), any::<&Monitor>(), any::<&mut dyn FnMut(&str) -> std::ops::ControlFlow<()>>(), any::<&hardware::Description>(), any::<Option<hardware::Listener>>());
    let _: Outcome = run(any::<&assembler::Program>(), any::<Entry>(), any::<&Settings>(), any::<&Monitor>(), any::<&mut dyn FnMut(&str) -> std::ops::ControlFlow<()>>());
    let _: (Outcome, Recording) = watch(any::<&assembler::Program>(), any::<Entry>(), any::<&Settings>(), any::<&Monitor>(), any::<Focus>(), any::<fn(&assembler::Instruction) -> bool>());
    let _: (Outcome, Result<Film, NoFilm>) = record(any::<&assembler::Program>(), any::<Entry>(), any::<&Settings>(), any::<&Monitor>(), any::<&mut dyn FnMut(&str) -> std::ops::ControlFlow<()>>(), any::<&Shot>());
    let _: hardware::Passes = hardware::bank_passes(any::<&hardware::Description>(), any::<&mut [u64]>(), any::<u32>());
    let _: hardware::Traffic = hardware::coalesce(any::<&hardware::Description>(), any::<&mut [u64]>(), any::<u32>(), any::<&mut Vec<u64>>());
    let _: u32 = hardware::element_bytes(any::<assembler::Element>());
    let _: &mut dyn FnMut(u64, &hardware::Event) -> std::ops::ControlFlow<()> = any::<hardware::Listener>();
}
