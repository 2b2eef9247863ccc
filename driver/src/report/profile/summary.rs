//! Which launches does the report show? Each by itself, but a kernel that is launched many times
//! gets one section with its sums.

use std::collections::{BTreeMap, HashMap};

use tgc_simulator::hardware::{Counters, LaunchProfile};

const MOST_SHOWN_APART: usize = 8;

pub(super) struct Section {
    /// The number of its first launch, from 0.
    pub first: usize,
    pub launches: usize,
    /// With the grid and the limits of the launch that took longest.
    pub sum: LaunchProfile,
    pub grids_differ: bool,
    /// How many of the launches are in `sum.instructions`.
    pub itemised: usize,
}

pub(super) fn sections(launches: &[LaunchProfile]) -> Vec<Section> {
    let mut by_kernel: HashMap<_, Vec<usize>> = HashMap::new();
    for (number, launch) in launches.iter().enumerate() {
        by_kernel.entry(launch.kernel).or_default().push(number);
    }
    let groups = by_kernel.values().flat_map(|numbers| {
        let is_many = numbers.len() > MOST_SHOWN_APART;
        numbers.chunks(if is_many { numbers.len() } else { 1 })
    });
    let mut sections: Vec<Section> = groups.map(|group| section(launches, group)).collect();
    sections.sort_by_key(|section| section.first);
    sections
}

fn section(launches: &[LaunchProfile], numbers: &[usize]) -> Section {
    let group = || numbers.iter().map(|&number| &launches[number]);
    let longest = group().max_by_key(|launch| launch.cycles);
    let mut sum = longest.expect("a group has a launch").clone();
    sum.cycles = group().map(|launch| launch.cycles).sum();
    sum.counters = Counters::default();
    sum.occupancy.achieved = 0.0;
    let mut instructions: BTreeMap<u32, Counters> = BTreeMap::new();
    for launch in group() {
        sum.counters.add(&launch.counters);
        sum.is_estimate |= launch.is_estimate;
        let weight = launch.cycles as f64 / sum.cycles.max(1) as f64;
        sum.occupancy.achieved += weight * launch.occupancy.achieved;
        let (most, other) = (&mut sum.most_by_one_thread, launch.most_by_one_thread);
        most.global_reads = most.global_reads.max(other.global_reads);
        most.global_writes = most.global_writes.max(other.global_writes);
        most.shared_reads = most.shared_reads.max(other.shared_reads);
        most.shared_writes = most.shared_writes.max(other.shared_writes);
        for (address, counters) in &launch.instructions {
            instructions.entry(*address).or_default().add(counters);
        }
    }
    sum.instructions = instructions.into_iter().collect();
    Section {
        first: numbers[0],
        launches: numbers.len(),
        grids_differ: group().any(|launch| launch.grid != sum.grid),
        itemised: group().filter(|it| !it.instructions.is_empty()).count(),
        sum,
    }
}
