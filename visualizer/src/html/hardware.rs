//! What is the page told of the hardware model? Where and when blocks ran, what bounds the launch,
//! and in words, what each access costs.

use serde_json::{Value, json};
use tgc_diagnostics::{count, with_commas};
use tgc_simulator::hardware::{Counters, LaunchProfile, Limit, Roofline, Traffic};

use crate::{Show, Timing};

/// `Schedule` in `page/film.js`.
pub(super) fn schedule(show: &Show, timing: &Timing) -> Value {
    let stays = timing.stays.iter().enumerate();
    let rows = stays.map(|(index, it)| {
        let ending = if timing.stops(index) {
            2
        } else {
            u8::from(it.waits)
        };
        json!([it.block, it.core, it.slot, it.start, it.end, ending])
    });
    json!({
        "summary": summary(show, timing),
        "cores": show.machine.cores,
        "cycles": timing.cycles,
        "grid": show.film.grid.blocks,
        "filmed": show.film.block,
        "stays": rows.collect::<Value>(),
        "cutAt": timing.cut_at,
        "roofline": timing.profile.as_ref().map(|launch| roofline(show, launch)),
    })
}

/// `Roofline` in `page/film.js`.
fn roofline(show: &Show, launch: &LaunchProfile) -> Value {
    let roofline = Roofline::new(show.machine, launch);
    let mut parts = vec![
        count(launch.counters.flops as usize, "float operation"),
        count(launch.counters.bytes_moved as usize, "byte") + " moved",
    ];
    parts.extend(
        roofline
            .ratios()
            .map(|it| format!("operations a byte: {it}")),
    );
    parts.push(format!("bound by {}", roofline.verdict()));
    if show.program.remarks.is_unoptimised {
        parts.push("this code is not optimised, so give -O1 to compare kernels".to_owned());
    }
    json!({
        "summary": parts.join(" · "),
        "intensity": roofline.intensity,
        "requestedIntensity": roofline.requested_intensity,
        "flops": roofline.flops_per_cycle,
        "peakFlops": roofline.peak_flops_per_cycle,
        "peakBytes": roofline.peak_bytes_per_cycle,
    })
}

fn summary(show: &Show, timing: &Timing) -> String {
    let cycles = count(timing.cycles as usize, "cycle");
    let is_estimate = timing.profile.as_ref().is_some_and(|it| it.is_estimate);
    let about = if is_estimate { "about " } else { "" };
    let mut parts = vec![format!("{about}{cycles} on {}", show.machine.name)];
    if let Some(profile) = &timing.profile {
        let limit = match profile.occupancy.limit {
            Limit::Warps => ", limited by warps",
            Limit::Registers => ", limited by registers",
            Limit::SharedMemory => ", limited by shared memory",
            _ => "",
        };
        let blocks = count(profile.occupancy.blocks_per_core as usize, "block");
        parts.push(match profile.occupancy.fits {
            true => format!("a core holds {blocks}{limit}"),
            false => "a block needs more than a core has, so it runs alone".to_owned(),
        });
    }
    parts.extend(
        timing
            .is_stopped
            .then(|| "the run stopped in this launch".to_owned()),
    );
    parts.join(" · ")
}

/// How one instruction coalesces or conflicts over the whole launch, if it is an access that ran.
pub(super) fn cost(timing: &Timing, address: u32) -> Option<String> {
    let instructions = &timing.profile.as_ref()?.instructions;
    let index = instructions.binary_search_by_key(&address, |it| it.0);
    let counters = &instructions[index.ok()?].1;
    let global = [
        counters.global_loads,
        counters.global_stores,
        counters.global_atomics,
    ];
    let cost = match global.into_iter().find(|traffic| traffic.requests > 0) {
        Some(_) if counters.is_interleaved() => {
            "interleaved, so it shares its sectors with the accesses beside it".to_owned()
        }
        Some(traffic) => coalescing(traffic),
        None if counters.shared_requests > 0 => conflicts(counters),
        None => return None,
    };
    Some(match counters.atomic_conflicts {
        0 => cost,
        _ => format!("{cost}; threads with the same address take turns"),
    })
}

fn coalescing(traffic: Traffic) -> String {
    let each = |total: u64| match total.is_multiple_of(traffic.requests) {
        true => with_commas(total / traffic.requests),
        false => format!("{:.1}", total as f64 / traffic.requests as f64),
    };
    let (sectors, ideal) = (each(traffic.sectors), each(traffic.ideal_sectors));
    let noun = if sectors == "1" { "sector" } else { "sectors" };
    if traffic.sectors <= traffic.ideal_sectors || sectors == ideal {
        format!("coalesced, {sectors} {noun} for a warp")
    } else {
        format!("a warp touches {sectors} {noun}, where {ideal} would do")
    }
}

fn conflicts(counters: &Counters) -> String {
    if counters.bank_conflicts == 0 {
        return "no bank conflict".to_owned();
    }
    let ways = counters.worst_conflict;
    let is_steady = counters.bank_conflicts >= counters.shared_requests * u64::from(ways - 1);
    let hedge = if is_steady { "" } else { " at worst" };
    format!("{ways}-way bank conflict{hedge}")
}
