//! What have the launches so far cost? Host code reads these totals as `launch_cost`.
//!
//! Nothing resets them, so no code under test can hide a dear launch behind a cheap one.

use tgc_assembler::Measure;

use super::LaunchProfile;

#[derive(Default)]
pub(super) struct Costs {
    totals: [u64; Measure::COUNT],
    /// The barriers of the block whose turn it is.
    barriers: u64,
    /// The most that a block has passed, since the launch began or passed a grid barrier.
    most_barriers: u64,
}

impl Costs {
    pub fn total(&self, measure: usize) -> Option<u64> {
        self.totals.get(measure).copied()
    }

    pub fn start_turn(&mut self) {
        self.barriers = 0;
    }

    pub fn pass_block_barrier(&mut self) {
        self.barriers += 1;
        self.most_barriers = self.most_barriers.max(self.barriers);
    }

    pub fn pass_grid_barrier(&mut self) {
        self.totals[Measure::Barriers as usize] += 1 + std::mem::take(&mut self.most_barriers);
    }

    pub fn add(&mut self, launch: &LaunchProfile) {
        let (most, counters) = (&launch.most_by_one_thread, &launch.counters);
        let global = [
            counters.global_loads,
            counters.global_stores,
            counters.global_atomics,
        ];
        for (measure, amount) in [
            (Measure::Launches, 1),
            (Measure::GlobalReads, most.global_reads),
            (Measure::GlobalWrites, most.global_writes),
            (Measure::SharedReads, most.shared_reads),
            (Measure::SharedWrites, most.shared_writes),
            (Measure::Barriers, std::mem::take(&mut self.most_barriers)),
            (Measure::BankConflicts, counters.bank_conflicts),
            (Measure::Atomics, counters.atomic_lanes),
            (Measure::GlobalAtomics, counters.global_atomic_lanes),
            (Measure::AtomicConflicts, counters.atomic_conflicts),
            (Measure::Sectors, global.iter().map(|it| it.sectors).sum()),
            (Measure::Cycles, launch.cycles),
        ] {
            self.totals[measure as usize] += amount;
        }
    }
}
