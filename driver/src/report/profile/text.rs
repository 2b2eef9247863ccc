//! The report that `tgc profile` prints: for each launch its figures, then its source.

use std::cmp::Reverse;
use std::fmt::{self, Formatter};

use tgc_diagnostics::{count, with_commas};
use tgc_simulator::hardware::{
    Counters, Description, LaunchProfile, Limit, Profile, Roofline, Stall, Stalls, Traffic,
};

use super::summary::{Section, sections};
use super::{Profiled, advise_launch, listing};

impl fmt::Display for Profiled {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        Self::write_together(
            out,
            &[(self, &Vec::from_iter(0..self.profile.launches.len()))],
        )
    }
}

impl Profiled {
    /// One report for several programs on one machine. Beside each are the numbers of its launches.
    #[doc(hidden)]
    pub fn write_together(out: &mut Formatter<'_>, all: &[(&Self, &[usize])]) -> fmt::Result {
        let Some(machine) = all.first().map(|it| &it.0.machine) else {
            return Ok(());
        };
        let cores = count(machine.cores as usize, "core");
        writeln!(
            out,
            "machine {}: {cores}, warps of {}",
            machine.name, machine.warp_size
        )?;
        let mut shown = Vec::new();
        for &(profiled, numbers) in all {
            for mut section in sections(&profiled.profile.launches) {
                section.first = numbers[section.first];
                shown.push((profiled, section));
            }
        }
        shown.sort_by_key(|(_, section)| section.first);
        for (profiled, section) in &shown {
            profiled.write_section(out, section)?;
        }
        let cycles = with_commas(all.iter().map(|it| it.0.profile.cycles).sum::<u64>());
        if shown.len() > 1 {
            writeln!(out, "\n{:>13}", "cycles")?;
            for (profiled, section) in &shown {
                writeln!(
                    out,
                    "{:>13}  {}",
                    with_commas(section.sum.cycles),
                    profiled.title(section)
                )?;
            }
            writeln!(out, "{cycles:>13}  in all")?;
        }
        if all.iter().map(|it| it.1.len()).sum::<usize>() == Profile::LAUNCHES_KEPT {
            let kept = with_commas(Profile::LAUNCHES_KEPT as u64);
            writeln!(
                out,
                "\nOnly the first {kept} launches are shown. The whole run took {cycles} cycles."
            )?;
        }
        Ok(())
    }

    fn write_section(&self, out: &mut Formatter<'_>, section: &Section) -> fmt::Result {
        writeln!(out, "\n{}", self.title(section))?;
        for (name, value) in figures(&self.machine, &section.sum) {
            writeln!(out, "  {name:<19}{value}")?;
        }
        for advice in advise_launch(&self.machine, &section.sum) {
            writeln!(out, "  ! {advice}")?;
        }
        listing::write(out, self, &section.sum)?;
        if section.itemised < section.launches {
            let (kept, all) = (section.itemised as u64, section.launches as u64);
            let [kept, all] = [kept, all].map(with_commas);
            writeln!(
                out,
                "  Counts by line were kept for {kept} of {all} launches."
            )?;
        }
        Ok(())
    }

    fn title(&self, section: &Section) -> String {
        let (name, grid) = (self.kernel_name(section.sum.kernel), section.sum.grid);
        let call = format!("{name}[{}, {}]", axes(grid.blocks), axes(grid.threads));
        let launches = with_commas(section.launches as u64);
        if section.launches == 1 {
            format!("launch {}: {call}", section.first)
        } else if section.grids_differ {
            format!("{launches} launches of {name}, summed; the longest is {call}")
        } else {
            format!("{launches} launches of {call}, summed")
        }
    }
}

fn figures(machine: &Description, launch: &LaunchProfile) -> Vec<(&'static str, String)> {
    let (counters, most) = (&launch.counters, &launch.most_by_one_thread);
    let efficiency = format!(
        "{} over {}",
        percent(counters.simd_efficiency()),
        count(counters.issues as usize, "warp instruction")
    );
    let caveat = if launch.is_estimate {
        " (an estimate: long blocks were timed in pieces)"
    } else {
        ""
    };
    let mut rows = vec![
        ("cycles", with_commas(launch.cycles) + caveat),
        ("SIMD efficiency", efficiency),
        ("occupancy", occupancy(launch)),
        ("global loads", traffic(counters.global_loads)),
        ("global stores", traffic(counters.global_stores)),
    ];
    let rare = [
        ("global atomics", counters.global_atomics),
        ("local loads", counters.local_loads),
        ("local stores", counters.local_stores),
    ];
    let used = rare.into_iter().filter(|(_, it)| it.requests > 0);
    rows.extend(used.map(|(name, it)| (name, traffic(it))));
    rows.extend(constant_loads(counters).map(|text| ("constant loads", text)));
    rows.extend(warp_operations(counters).map(|text| ("warp operations", text)));
    let accesses = |reads: u64, writes: u64| {
        format!(
            "{}, {}",
            count(reads as usize, "read"),
            count(writes as usize, "write")
        )
    };
    let most = format!(
        "global {}; shared {}",
        accesses(most.global_reads, most.global_writes),
        accesses(most.shared_reads, most.shared_writes)
    );
    rows.extend([
        ("cache hit rate", cache(counters)),
        ("bank conflicts", bank_conflicts(counters)),
        ("stalls", stalls(&counters.stalls)),
        ("most by one thread", most),
    ]);
    rows.extend(work(machine, launch));
    rows
}

/// Arithmetic against memory.
fn work(machine: &Description, launch: &LaunchProfile) -> Vec<(&'static str, String)> {
    let (counters, roofline) = (&launch.counters, Roofline::new(machine, launch));
    let flops = match (counters.flops, counters.float64_flops) {
        (0, _) => "none".to_owned(),
        (all, 0) => with_commas(all),
        (all, double) => format!(
            "{}, {} of them float64",
            with_commas(all),
            percent(double as f64 / all as f64)
        ),
    };
    let [moved, requested] = [counters.bytes_moved, counters.bytes_requested].map(with_commas);
    let mut rows = vec![
        ("float operations", flops),
        (
            "bytes moved",
            format!("{moved}, for {requested} that threads requested"),
        ),
    ];
    let ratios = roofline.ratios().map(|text| ("operations a byte", text));
    rows.extend(ratios);
    rows.push(("bound by", roofline.verdict()));
    rows
}

fn occupancy(launch: &LaunchProfile) -> String {
    let occupancy = &launch.occupancy;
    format!(
        "{} achieved, {} possible: {} a core, limited by {}",
        percent(occupancy.achieved),
        percent(occupancy.theoretical),
        count(occupancy.blocks_per_core as usize, "block"),
        limit_name(occupancy.limit)
    )
}

pub(super) fn limit_name(limit: Limit) -> &'static str {
    match limit {
        Limit::Warps => "warps",
        Limit::Blocks => "blocks",
        Limit::Registers => "registers",
        Limit::SharedMemory => "shared memory",
        _ => "the size of a core",
    }
}

fn traffic(traffic: Traffic) -> String {
    traffic
        .sectors_per_request()
        .map_or("none".to_owned(), |each| {
            let requests = count(traffic.requests as usize, "request");
            format!("{each:.1} sectors per request, in {requests}")
        })
}

fn constant_loads(counters: &Counters) -> Option<String> {
    let requests = count(counters.constant_requests as usize, "request");
    match (counters.constant_requests, counters.constant_turns) {
        (0, _) => None,
        (all, turns) if all == turns => Some(format!("a broadcast each time, in {requests}")),
        (all, turns) => Some(format!(
            "{:.1} turns per request, in {requests}",
            turns as f64 / all as f64
        )),
    }
}

fn warp_operations(counters: &Counters) -> Option<String> {
    let kinds = [
        (counters.shuffles, "shuffle"),
        (counters.votes, "vote"),
        (counters.warp_barriers, "warp barrier"),
    ];
    let used = kinds.into_iter().filter(|&(number, _)| number > 0);
    let counts: Vec<String> = used
        .map(|(number, noun)| count(number as usize, noun))
        .collect();
    (!counts.is_empty()).then(|| counts.join(", "))
}

fn cache(counters: &Counters) -> String {
    let sectors = count(
        (counters.cache_hits + counters.cache_misses) as usize,
        "sector",
    );
    let rate = counters.cache_hit_rate();
    rate.map_or("no loads".to_owned(), |rate| {
        format!("{} of {sectors}", percent(rate))
    })
}

fn bank_conflicts(counters: &Counters) -> String {
    let requests = count(counters.shared_requests as usize, "shared request");
    match counters.bank_conflicts {
        0 => format!("none in {requests}"),
        1 => format!("1 extra pass in {requests}"),
        passes => format!("{} extra passes in {requests}", with_commas(passes)),
    }
}

/// The longest first.
fn stalls(stalls: &Stalls) -> String {
    if stalls.total() == 0 {
        return "none".to_owned();
    }
    let mut reasons = Stall::ALL.to_vec();
    reasons.retain(|&reason| stalls.of(reason) > 0);
    reasons.sort_by_key(|&reason| Reverse(stalls.of(reason)));
    let share = |reason: &Stall| {
        let share = stalls.of(*reason) as f64 / stalls.total() as f64;
        format!("{} {}", reason.name(), percent(share))
    };
    reasons.iter().map(share).collect::<Vec<_>>().join(", ")
}

/// As a launch spells them.
fn axes(axes: [u32; 3]) -> String {
    match axes {
        [x, 1, 1] => x.to_string(),
        [x, y, 1] => format!("({x}, {y})"),
        [x, y, z] => format!("({x}, {y}, {z})"),
    }
}

pub(super) fn percent(share: f64) -> String {
    match 100.0 * share {
        little if little > 0.0 && little <= 0.5 => "<1%".to_owned(),
        percent => format!("{percent:.0}%"),
    }
}
