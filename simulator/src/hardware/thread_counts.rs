//! How often does each thread of a block read and write? Exercises score a kernel by the most.

use tgc_assembler::Space;
use tgc_diagnostics::Usage;

use super::Accesses;
use crate::lanes::{Mask, WARP};

/// Global reads and writes, then shared reads and writes.
#[derive(Default)]
pub(super) struct ThreadCounts([Count; 4]);

#[derive(Default)]
struct Count {
    /// What all threads did together.
    everyone: u64,
    /// What each did besides.
    each: Vec<u64>,
}

impl ThreadCounts {
    pub fn add(&mut self, space: Space, usage: Usage, mask: &Mask, threads: usize) {
        let first = if space == Space::Shared { 2 } else { 0 };
        let kinds = match usage {
            Usage::Read => first..first + 1,
            Usage::Write => first + 1..first + 2,
            Usage::Atomic => first..first + 2,
        };
        for count in &mut self.0[kinds] {
            if mask.count() == threads {
                count.everyone += 1;
            } else {
                count.each.resize(threads, 0);
                mask.for_each(|warp, lane| count.each[warp * WARP + lane] += 1);
            }
        }
    }

    /// Raises `most` to this block's counts, and starts again from nothing.
    pub fn drain_into(&mut self, most: &mut Accesses) {
        let Accesses {
            global_reads,
            global_writes,
            shared_reads,
            shared_writes,
        } = most;
        for (most, count) in [global_reads, global_writes, shared_reads, shared_writes]
            .into_iter()
            .zip(&mut self.0)
        {
            let busiest = count.each.drain(..).max().unwrap_or(0);
            *most = (*most).max(std::mem::take(&mut count.everyone) + busiest);
        }
    }
}
