//! Which blocks are filmed? The one that is asked for, and then as many others as a fixed amount of work
//! allows. Work is estimated from counts and never timed, so every machine makes the same choice.

use rustc_hash::FxHashSet;
use tgc_assembler::Program;

use super::{BlockId, NoFilm, Shot};
use crate::run::Stamp;
use crate::tools::overview::Census;
use crate::{Ending, Outcome};

const MOST_BLOCKS: usize = 8192;
/// For the other blocks together, in units of very roughly a nanosecond.
const WORK: u64 = 1_000_000_000;
/// How much further the runs go than the chosen launch needs, in instructions of all threads.
const LATER_INSTRUCTIONS: u64 = 200_000_000;

/// The block that is shown first. `stamps` has an item for each diagnostic of the outcome.
pub(super) fn choose(
    outcome: &Outcome,
    stamps: &[Option<Stamp>],
    shot: &Shot,
) -> Result<BlockId, NoFilm> {
    if let Ending::Cancelled(_) = outcome.ending {
        return Err(NoFilm::Cancelled);
    }
    let first_finding = (findings(outcome, stamps).into_iter())
        .map(|(id, _)| id)
        .find(|id| shot.launch.is_none_or(|launch| launch == id.0));
    let busiest = (outcome.launches.iter().enumerate().rev())
        .max_by_key(|(_, record)| record.instructions)
        .map_or(0, |(launch, _)| launch as u64);
    let launch = (shot.launch.or(first_finding.map(|id| id.0))).unwrap_or(busiest);
    let block = (shot.block.or(first_finding.map(|id| id.1))).unwrap_or(0);
    let launches = outcome.launches.len() as u64;
    if launch >= launches {
        return Err(NoFilm::NoSuchLaunch { launches });
    }
    let blocks = blocks_of(outcome, launch);
    if block >= blocks {
        return Err(NoFilm::NoSuchBlock { launch, blocks });
    }
    Ok((launch, block))
}

/// Where each finding in a kernel happened, with the other block of a race. Errors come first.
fn findings(outcome: &Outcome, stamps: &[Option<Stamp>]) -> Vec<(BlockId, Option<u32>)> {
    let mut found: Vec<_> = (outcome.diagnostics.iter().zip(stamps))
        .filter_map(|(diagnostic, stamp)| Some((!diagnostic.is_error(), (*stamp)?)))
        .collect();
    found.sort_by_key(|(is_mild, stamp)| (*is_mild, stamp.instant.time));
    let place = |(_, stamp): (bool, Stamp)| {
        let rival = stamp.site.and_then(|site| site.rival);
        let id = (stamp.instant.launch?, stamp.instant.block);
        Some((id, rival.map(|rival| rival.block)))
    };
    found.into_iter().filter_map(place).collect()
}

pub(super) fn blocks_with_findings(outcome: &Outcome, stamps: &[Option<Stamp>]) -> Vec<BlockId> {
    let both = |(id, rival): (BlockId, Option<u32>)| [id, (id.0, rival.unwrap_or(id.1))];
    let mut seen = FxHashSet::default();
    (findings(outcome, stamps).into_iter().flat_map(both))
        .filter(|&id| id.0 < outcome.launches.len() as u64 && seen.insert(id))
        .collect()
}

fn blocks_of(outcome: &Outcome, launch: u64) -> u32 {
    let record = &outcome.launches[launch as usize];
    record.grid.blocks.iter().product()
}

/// The blocks to rehearse after the chosen one, the most wanted first: those with findings, the first
/// of each launch, the rest of the chosen launch, and then the rest of the run.
pub(super) fn others(
    program: &Program,
    outcome: &Outcome,
    census: &Census,
    chosen: BlockId,
    with_findings: &[BlockId],
) -> Vec<BlockId> {
    let mut later = 0;
    let launches: Vec<u64> = ((0..).zip(&outcome.launches))
        .take_while(|&(launch, record)| {
            later += record.instructions * u64::from(launch > chosen.0);
            later <= LATER_INSTRUCTIONS
        })
        .map(|(launch, _)| launch)
        .filter(|&launch| census.is_in_sample(launch))
        .collect();
    let all_of = |&launch: &u64| (0..blocks_of(outcome, launch)).map(move |block| (launch, block));
    let wanted = (with_findings.iter().copied())
        .chain(launches.iter().map(|&launch| (launch, 0)))
        .chain(all_of(&chosen.0))
        .chain(launches.iter().flat_map(all_of));
    let (mut seen, mut allowance) = (FxHashSet::from_iter([chosen]), Allowance::default());
    wanted
        .filter(|&id| seen.insert(id))
        .take(MOST_BLOCKS)
        .filter(|id| {
            allowance.grants(
                work_to_follow(program, outcome, id.0),
                with_findings.contains(id),
            )
        })
        .collect()
}

/// For a block of average length, whatever frames it gets.
pub(super) fn work_to_follow(program: &Program, outcome: &Outcome, launch: u64) -> u64 {
    let record = &outcome.launches[launch as usize];
    let threads = u64::from(record.grid.threads.iter().product::<u32>());
    let instructions = record.instructions / u64::from(blocks_of(outcome, launch));
    let listing = 1000 * program.code.len() as u64;
    instructions
        .saturating_mul(15 + 300 / threads)
        .saturating_add(listing)
}

pub(super) fn work_to_frame(frames: usize, threads: usize, cells: usize) -> u64 {
    let [frames, threads, cells] = [frames, threads, cells].map(|count| count as u64);
    frames * (5000 + 150 * threads + 3 * cells) + 200 * cells
}

#[derive(Default)]
pub(super) struct Allowance {
    spent: u64,
}

impl Allowance {
    /// A block with a finding is worth a longer wait.
    pub fn grants(&mut self, work: u64, has_finding: bool) -> bool {
        let total = self.spent.saturating_add(work);
        let fits = total <= if has_finding { 4 * WORK } else { WORK };
        if fits {
            self.spent = total;
        }
        fits
    }
}
