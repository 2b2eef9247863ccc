//! What could make a launch faster?
//!
//! Each rule compares a count with the best that the hardware allows, and speaks only when the gap
//! is wide: advice on every line would hide the advice that matters.

use tgc_assembler::{ArrayDeclaration, Operand, Program, Space};
use tgc_diagnostics::{count, with_commas};
use tgc_simulator::Grid;
use tgc_simulator::hardware::{Counters, Description, LaunchProfile, Limit, Traffic};

use super::Line;
use super::text::percent;

/// Below this share of working lanes, or of a core's warps, there is something to say.
const POOR_EFFICIENCY: f64 = 0.75;
const POOR_OCCUPANCY: f64 = 0.5;
/// A warp that spans two or three rows of its block reads as many addresses: no matter.
const MANY_TURNS: f64 = 4.0;
/// Divergence is worth a word where one line idles this share of all the lanes of its launch.
const NOTABLE_WASTE: f64 = 0.05;

/// What is wrong with how one instruction uses memory, if anything.
pub fn advise_instruction(
    program: &Program,
    machine: &Description,
    grid: Grid,
    address: u32,
    counters: &Counters,
) -> Option<String> {
    contended_atomic(counters)
        .or_else(|| bank_conflict(program, machine, grid, address, counters))
        .or_else(|| scattered_constants(counters))
        .or_else(|| uncoalesced("load", counters.global_loads))
        .or_else(|| uncoalesced("store", counters.global_stores))
}

/// The advice for each of `lines`, which are all those of `launch`.
pub(super) fn advise_lines(
    program: &Program,
    machine: &Description,
    launch: &LaunchProfile,
    lines: &[Line],
) -> Vec<Vec<String>> {
    let mut all = vec![Vec::new(); lines.len()];
    for (line, advice) in lines.iter().zip(&mut all) {
        for (address, counters) in &line.instructions {
            let found = advise_instruction(program, machine, launch.grid, *address, counters);
            advice.extend(found.filter(|found| !advice.contains(found)));
        }
    }
    if let Some((index, advice)) = divergence(machine, launch, lines) {
        all[index].push(advice);
    }
    all
}

/// What is wrong with the size and shape of a launch.
pub fn advise_launch(machine: &Description, launch: &LaunchProfile) -> Vec<String> {
    let advice = [partial_warps(machine, launch), occupancy(machine, launch)];
    advice.into_iter().flatten().collect()
}

fn contended_atomic(counters: &Counters) -> Option<String> {
    let waiting = counters.atomic_conflicts as f64 / counters.active_lanes as f64;
    let cure = if counters.global_atomics.requests > 0 {
        "combine within the block first, in shared memory"
    } else {
        "combine values as a tree, or spread them over more elements"
    };
    (waiting >= 0.5).then(|| {
        let waiting = percent(waiting);
        format!("contended atomic: {waiting} of lanes queue for an address; {cure}")
    })
}

fn scattered_constants(counters: &Counters) -> Option<String> {
    let turns = counters.constant_turns as f64 / counters.constant_requests as f64;
    (turns >= MANY_TURNS).then(|| {
        format!(
            "no broadcast: {turns:.0} turns a request, one for each address; \
             use constant memory where a warp reads one element, and else shared or global"
        )
    })
}

fn uncoalesced(access: &str, traffic: Traffic) -> Option<String> {
    let sectors = traffic.sectors_per_request()?;
    let ideal = traffic.ideal_sectors as f64 / traffic.requests as f64;
    // A row that starts within a sector, or a warp that spans two rows, costs one more: no matter.
    (sectors >= 2.0 * ideal && sectors >= ideal + 2.0).then(|| {
        format!(
            "uncoalesced {access}: {sectors:.0} sectors a request where {ideal:.0} would do; \
             give neighbouring threads neighbouring elements"
        )
    })
}

fn bank_conflict(
    program: &Program,
    machine: &Description,
    grid: Grid,
    address: u32,
    counters: &Counters,
) -> Option<String> {
    let ways = counters.worst_conflict;
    if counters.bank_conflicts == 0 || ways < 2 {
        return None;
    }
    let cure = match shared_array(program, address) {
        Some(array) if walks_down_a_column(array, machine, grid, ways) => {
            let dimension = ["second", "third"][usize::from(array.shape.len() > 2)];
            let (name, padded) = (array.source_name(), array.shape.last()? + 1);
            format!("pad the {dimension} dimension to {padded} in `{name}`")
        }
        _ => "give neighbouring threads neighbouring words, or use an odd stride".to_owned(),
    };
    Some(format!("{ways}-way bank conflict: {cure}"))
}

/// The shared array that an access names in its source, as in `tile[x, y]`.
fn shared_array(program: &Program, address: u32) -> Option<&ArrayDeclaration> {
    let (name, _) = program
        .sources
        .text(program.span(address)?)
        .split_once('[')?;
    let code = &program.function(program.function_at(address)?).code;
    let instructions = &program.code[code.start as usize..code.end as usize];
    let operands = instructions.iter().flat_map(|it| &it.operands);
    let mut arrays = operands.filter_map(|operand| match operand {
        Operand::Array(id) => Some(program.array(*id)),
        _ => None,
    });
    arrays.find(|array| array.space == Space::Shared && array.source_name() == name.trim())
}

/// Whether the length of the array's rows explains the conflict, so that padding would ease it.
fn walks_down_a_column(
    array: &ArrayDeclaration,
    machine: &Description,
    grid: Grid,
    ways: u32,
) -> bool {
    let [.., rows, columns] = array.shape[..] else {
        return false;
    };
    let row_words = u64::from(columns) * u64::from(array.element.words());
    let banks = u64::from(machine.banks);
    // After so many rows, a column is back in the bank where it began.
    let period = (1..banks).find(|rows| (rows * row_words).is_multiple_of(banks));
    let rows_in_warp = grid.threads[0].min(machine.warp_size).min(rows);
    let expected = u64::from(rows_in_warp).div_ceil(period.unwrap_or(banks));
    columns.is_multiple_of(2) && (expected.div_ceil(2)..=expected).contains(&u64::from(ways))
}

/// Only the line that idles the most lanes: its neighbours in a branch would all say the same.
fn divergence(
    machine: &Description,
    launch: &LaunchProfile,
    lines: &[Line],
) -> Option<(usize, String)> {
    let fill = warp_fill(machine, launch);
    let idle = |line: &Line| fill * line.counters.lanes as f64 - line.counters.active_lanes as f64;
    let diverges = |line: &Line| {
        line.counters.divergent_issues > 0
            && line.counters.simd_efficiency() < POOR_EFFICIENCY * fill
    };
    let (index, worst) = (lines.iter().enumerate())
        .filter(|(_, line)| diverges(line))
        .max_by(|(_, a), (_, b)| idle(a).total_cmp(&idle(b)))?;
    let active = worst.counters.active_lanes as f64 / worst.counters.issues as f64;
    let advice = format!(
        "divergence: on average {active:.1} of {} lanes run this; \
         let the threads of a warp take the same path",
        machine.warp_size
    );
    (idle(worst) >= NOTABLE_WASTE * launch.counters.lanes as f64).then_some((index, advice))
}

/// The share of a block's lanes that have a thread.
fn warp_fill(machine: &Description, launch: &LaunchProfile) -> f64 {
    let threads: u32 = launch.grid.threads.iter().product();
    f64::from(threads) / f64::from(threads.next_multiple_of(machine.warp_size))
}

fn partial_warps(machine: &Description, launch: &LaunchProfile) -> Option<String> {
    let threads: u32 = launch.grid.threads.iter().product();
    let fill = warp_fill(machine, launch);
    (fill <= POOR_EFFICIENCY).then(|| {
        format!(
            "partial warp: a block of {} fills {} of its lanes; use a multiple of {}",
            count(threads as usize, "thread"),
            percent(fill),
            machine.warp_size
        )
    })
}

fn occupancy(machine: &Description, launch: &LaunchProfile) -> Option<String> {
    let occupancy = &launch.occupancy;
    let blocks: u64 = launch.grid.blocks.map(u64::from).iter().product();
    let cores = u64::from(machine.cores);
    let cause = match occupancy.limit {
        Limit::Registers => format!(
            "each thread has {}; use fewer, or smaller blocks",
            count(occupancy.registers_per_thread as usize, "register")
        ),
        Limit::SharedMemory => format!(
            "each block has {} bytes of shared memory; use less",
            with_commas(occupancy.shared_bytes_per_block)
        ),
        Limit::Blocks => "the blocks are small; give each more threads".to_owned(),
        _ => format!(
            "each block has {}; use smaller blocks",
            count(occupancy.warps_per_block as usize, "warp")
        ),
    };
    // A limit costs nothing while all the blocks are on the cores at once.
    let blocks_queue = blocks > cores * u64::from(occupancy.blocks_per_core);
    if !occupancy.fits {
        Some(format!(
            "a block is too large for a core, and a real GPU would refuse it: {cause}"
        ))
    } else if blocks < cores {
        Some(format!(
            "low occupancy: only {blocks} of {cores} cores can work; launch more blocks"
        ))
    } else if blocks_queue && occupancy.theoretical < POOR_OCCUPANCY {
        let held = count(
            occupancy.warps_per_block as usize * occupancy.blocks_per_core as usize,
            "warp",
        );
        let most = machine.warps_per_core;
        Some(format!(
            "low occupancy: a core holds {held} of {most}, as {cause}"
        ))
    } else {
        None
    }
}
