//! What `tgc profile --json` adds to each launch. A field may be added here, and none may go.

use serde::{Serialize, Serializer};
use tgc_simulator::hardware::{Counters, LaunchProfile, Roofline, Stall, Stalls};

use super::advice::advise_lines;
use super::text::limit_name;
use super::{Profiled, advise_launch, lines};

#[derive(Serialize)]
pub(crate) struct JsonProfile<'a> {
    cycles: u64,
    is_estimate: bool,
    #[serde(flatten)]
    counts: Counts,
    occupancy: Occupancy,
    most_by_one_thread: Accesses,
    arithmetic_intensity: Option<f64>,
    bound_by: &'static str,
    busy: Busy,
    advice: Vec<String>,
    lines: Vec<JsonLine<'a>>,
}

#[derive(Serialize)]
struct JsonLine<'a> {
    file: &'a str,
    line: u32,
    instructions: u64,
    #[serde(flatten)]
    counts: Counts,
    advice: Vec<String>,
}

#[derive(Serialize)]
struct Counts {
    warp_instructions: u64,
    simd_efficiency: f64,
    global_load_requests: u64,
    global_load_sectors: u64,
    global_store_requests: u64,
    global_store_sectors: u64,
    cache_hits: u64,
    cache_misses: u64,
    shared_requests: u64,
    shared_bank_conflicts: u64,
    constant_requests: u64,
    constant_turns: u64,
    shuffles: u64,
    votes: u64,
    warp_barriers: u64,
    atomic_conflicts: u64,
    flops: u64,
    float64_flops: u64,
    bytes_moved: u64,
    bytes_requested: u64,
    #[serde(serialize_with = "by_reason")]
    stalls: Stalls,
}

#[derive(Serialize)]
struct Occupancy {
    achieved: f64,
    possible: f64,
    blocks_per_core: u32,
    limit: String,
}

#[derive(Serialize)]
struct Busy {
    channels: f64,
    load_store_units: f64,
    processing_elements: f64,
}

#[derive(Serialize)]
struct Accesses {
    global_reads: u64,
    global_writes: u64,
    shared_reads: u64,
    shared_writes: u64,
}

impl<'a> JsonProfile<'a> {
    pub(crate) fn new(profiled: &'a Profiled, launch: &LaunchProfile) -> Self {
        let (program, machine) = (&profiled.program, &profiled.machine);
        let lines = lines(program, &launch.instructions);
        let advice = advise_lines(program, machine, launch, &lines);
        let lines = lines.iter().zip(advice).map(|(line, advice)| JsonLine {
            file: program.sources[line.file].name(),
            line: line.number,
            instructions: line.counters.active_lanes,
            counts: counts(&line.counters),
            advice,
        });
        let (occupancy, most) = (launch.occupancy, launch.most_by_one_thread);
        let roofline = Roofline::new(machine, launch);
        Self {
            cycles: launch.cycles,
            is_estimate: launch.is_estimate,
            counts: counts(&launch.counters),
            occupancy: Occupancy {
                achieved: occupancy.achieved,
                possible: occupancy.theoretical,
                blocks_per_core: occupancy.blocks_per_core,
                limit: key(limit_name(occupancy.limit)),
            },
            most_by_one_thread: Accesses {
                global_reads: most.global_reads,
                global_writes: most.global_writes,
                shared_reads: most.shared_reads,
                shared_writes: most.shared_writes,
            },
            arithmetic_intensity: roofline.intensity,
            bound_by: roofline.bound_by(),
            busy: Busy {
                channels: roofline.channels,
                load_store_units: roofline.load_store_units,
                processing_elements: roofline.processing_elements,
            },
            advice: advise_launch(machine, launch),
            lines: lines.collect(),
        }
    }
}

fn counts(counters: &Counters) -> Counts {
    Counts {
        warp_instructions: counters.issues,
        simd_efficiency: counters.simd_efficiency(),
        global_load_requests: counters.global_loads.requests,
        global_load_sectors: counters.global_loads.sectors,
        global_store_requests: counters.global_stores.requests,
        global_store_sectors: counters.global_stores.sectors,
        cache_hits: counters.cache_hits,
        cache_misses: counters.cache_misses,
        shared_requests: counters.shared_requests,
        shared_bank_conflicts: counters.bank_conflicts,
        constant_requests: counters.constant_requests,
        constant_turns: counters.constant_turns,
        shuffles: counters.shuffles,
        votes: counters.votes,
        warp_barriers: counters.warp_barriers,
        atomic_conflicts: counters.atomic_conflicts,
        flops: counters.flops,
        float64_flops: counters.float64_flops,
        bytes_moved: counters.bytes_moved,
        bytes_requested: counters.bytes_requested,
        stalls: counters.stalls,
    }
}

fn by_reason<S: Serializer>(stalls: &Stalls, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(Stall::ALL.map(|reason| (key(reason.name()), stalls.of(reason))))
}

fn key(name: &str) -> String {
    name.replace(' ', "_")
}
