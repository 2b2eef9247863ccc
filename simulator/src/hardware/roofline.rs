//! Is a launch bound by memory or by arithmetic?
//!
//! It can do no more floating-point operations in a cycle than the processing elements allow, nor
//! than the bytes that memory moves in a cycle can feed (Williams, Waterman and Patterson, "Roofline",
//! 2009). Integer work and shared memory are not in that picture, so the verdict goes by which part
//! of the machine is busiest.

use tgc_assembler::{Instruction, Intrinsic, Opcode};

use super::{Description, LaunchProfile};

/// Where a launch stands against the limits of its machine.
#[derive(Clone, Copy, Debug)]
pub struct Roofline {
    /// Operations for each byte moved, and for each byte that threads asked for, if there were any.
    pub intensity: Option<f64>,
    pub requested_intensity: Option<f64>,
    pub flops_per_cycle: f64,
    pub peak_flops_per_cycle: f64,
    pub peak_bytes_per_cycle: f64,
    /// The share of the launch for which each part was busy, from 0 to 1.
    pub channels: f64,
    pub load_store_units: f64,
    pub processing_elements: f64,
}

impl Roofline {
    pub fn new(machine: &Description, launch: &LaunchProfile) -> Self {
        let (machine, counters) = (machine.workable(), &launch.counters);
        let (cores, cycles) = (f64::from(machine.cores), launch.cycles.max(1) as f64);
        let groups = cores * f64::from(machine.groups());
        let peak_bytes_per_cycle = f64::from(machine.channels) * f64::from(machine.sector_bytes)
            / f64::from(machine.cycles_per_sector.max(1));
        let per_byte = |bytes: u64| (bytes > 0).then(|| counters.flops as f64 / bytes as f64);
        let busy = |work: u64, each_cycle: f64| (work as f64 / each_cycle / cycles).min(1.0);
        Self {
            intensity: per_byte(counters.bytes_moved),
            requested_intensity: per_byte(counters.bytes_requested),
            flops_per_cycle: counters.flops as f64 / cycles,
            // A fused multiply-add on every lane.
            peak_flops_per_cycle: 2.0 * groups * f64::from(machine.warp_size)
                / f64::from(machine.cycles_per_issue()),
            peak_bytes_per_cycle,
            channels: busy(counters.bytes_moved, peak_bytes_per_cycle),
            load_store_units: busy(counters.load_store_cycles, cores),
            processing_elements: busy(counters.issue_cycles, groups),
        }
    }

    /// Its intensities in words, if it has both operations and bytes.
    pub fn ratios(&self) -> Option<String> {
        let moved = self.intensity.filter(|&it| it > 0.0)?;
        let requested =
            (self.requested_intensity).map_or(String::new(), |it| format!(", {it:.2} requested"));
        let ridge = self.peak_flops_per_cycle / self.peak_bytes_per_cycle;
        Some(format!(
            "{moved:.2} moved{requested}; the machine's peak needs {ridge:.2}"
        ))
    }

    /// `memory` or `arithmetic`.
    pub fn bound_by(&self) -> &'static str {
        if self.channels.max(self.load_store_units) > self.processing_elements {
            "memory"
        } else {
            "arithmetic"
        }
    }

    /// The same with its grounds.
    pub fn verdict(&self) -> String {
        let shares = [
            self.channels,
            self.load_store_units,
            self.processing_elements,
        ];
        let [channels, units, elements] = shares.map(|share| (100.0 * share).round());
        let mostly_waits = shares.iter().all(|&share| share < 0.5);
        format!(
            "{}{}: channels {channels}% busy, load-store units {units}%, processing elements {elements}%",
            self.bound_by(),
            if mostly_waits { " and waiting" } else { "" },
        )
    }
}

/// The floating-point operations of one lane. Copies, comparisons, signs and casts are none.
pub(super) fn flops(instruction: &Instruction) -> u64 {
    use Opcode::*;
    if !instruction.element.is_float() {
        return 0;
    }
    match (instruction.intrinsic(), instruction.opcode) {
        (Some(Intrinsic::FusedMultiplyAdd), _) => 2,
        (Some(intrinsic), _) => intrinsic.is_costly().into(),
        (_, Add | Subtract | Multiply | Divide | FloorDivide | Modulo | Power) => 1,
        (_, AtomicAdd | AtomicSubtract) => 1,
        _ => super::core::is_costly(instruction).into(),
    }
}
