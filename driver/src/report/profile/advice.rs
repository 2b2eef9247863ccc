//! What could make a launch faster?
//!
//! Each rule compares a count with the best that the hardware allows, and speaks only when the gap
//! is wide: advice on every line would hide the advice that matters.

use tgc_assembler::{ArrayDeclaration, Effect, Element, Opcode, Operand, Program, Space};
use tgc_diagnostics::{count, with_commas};
use tgc_simulator::Grid;
use tgc_simulator::hardware::{Counters, Description, LaunchProfile, Limit, Traffic};

use super::text::percent;
use super::{Line, source};

/// Below this share of working lanes, or of a core's warps, there is something to say.
const POOR_EFFICIENCY: f64 = 0.75;
const POOR_OCCUPANCY: f64 = 0.5;
/// A warp that spans two or three rows of its block reads as many addresses: no matter.
const MANY_TURNS: f64 = 4.0;
/// Divergence is worth a word where one line idles this share of all the lanes of its launch.
const NOTABLE_WASTE: f64 = 0.05;
/// Source that has one of these means its `float64`.
const DOUBLE_WORDS: [&str; 2] = ["float64", "complex128"];

/// What is wrong with how one instruction uses memory, if anything.
pub fn advise_instruction(
    program: &Program,
    machine: &Description,
    grid: Grid,
    address: u32,
    counters: &Counters,
) -> Option<String> {
    let name = source::array_name(program, address);
    let named = |preposition| name.map_or(String::new(), |name| format!(" {preposition} `{name}`"));
    let coalescing = |access, preposition, traffic| {
        let access = format!("{access}{}", named(preposition));
        uncoalesced(&access, traffic, source::is_gather(program, address))
            .filter(|_| !counters.is_interleaved())
    };
    contended_atomic(&named("on"), counters)
        .or_else(|| bank_conflict(program, machine, grid, address, counters))
        .or_else(|| scattered_constants(&named("from"), counters))
        .or_else(|| coalescing("load", "of", counters.global_loads))
        .or_else(|| coalescing("store", "to", counters.global_stores))
        .or_else(|| local_array(program, address))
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
            let is_new =
                |found: &String| advice.iter().all(|it: &String| topic(it) != topic(found));
            advice.extend(found.filter(is_new));
        }
    }
    let of_one_line = [
        divergence(machine, launch, lines),
        accidental_float64(program, lines),
    ];
    for (index, advice) in of_one_line.into_iter().flatten() {
        all[index].push(advice);
    }
    all
}

/// A line gets one piece of advice of each kind on each array.
fn topic(advice: &str) -> &str {
    advice.split_once("`:").map_or(advice, |(topic, _)| topic)
}

/// What is wrong with the size and shape of a launch.
pub fn advise_launch(machine: &Description, launch: &LaunchProfile) -> Vec<String> {
    let advice = [partial_warps(machine, launch), occupancy(machine, launch)];
    advice.into_iter().flatten().collect()
}

fn contended_atomic(array: &str, counters: &Counters) -> Option<String> {
    let waiting = counters.atomic_conflicts as f64 / counters.active_lanes as f64;
    let cure = if counters.global_atomics.requests > 0 {
        "combine within the block first, in shared memory"
    } else {
        "combine values as a tree, or spread them over more elements"
    };
    (waiting >= 0.5).then(|| {
        let waiting = percent(waiting);
        format!("contended atomic{array}: {waiting} of lanes queue for an address; {cure}")
    })
}

fn scattered_constants(array: &str, counters: &Counters) -> Option<String> {
    let turns = counters.constant_turns as f64 / counters.constant_requests as f64;
    (turns >= MANY_TURNS).then(|| {
        format!(
            "no broadcast{array}: {turns:.0} turns a request, one for each address; \
             use constant memory where a warp reads one element, and else shared or global"
        )
    })
}

fn uncoalesced(access: &str, traffic: Traffic, is_gather: bool) -> Option<String> {
    let sectors = traffic.sectors_per_request()?;
    let ideal = traffic.ideal_sectors as f64 / traffic.requests as f64;
    let cure = match is_gather {
        true => "its indices are data, so order the data to bring them close together",
        false => "give neighbouring threads neighbouring elements",
    };
    // A row that starts within a sector, or a warp that spans two rows, costs one more: no matter.
    (sectors >= 2.0 * ideal && sectors >= ideal + 2.0).then(|| {
        format!(
            "uncoalesced {access}: {sectors:.0} sectors a request where {ideal:.0} would do; {cure}"
        )
    })
}

/// For the instruction that starts a local array, why the optimiser left that in memory.
fn local_array(program: &Program, address: u32) -> Option<String> {
    let instruction = &program.code[address as usize];
    let (Opcode::Address, Some(&Operand::Array(id))) =
        (instruction.opcode, instruction.operands.last())
    else {
        return None;
    };
    let array = Some(program.array(id)).filter(|array| array.space == Space::Local)?;
    let remark = program.remarks.arrays.iter().find(|it| it.array == id)?;
    let (name, line) = (
        array.source_name(),
        program.sources.start(remark.span?).line,
    );
    Some(format!(
        "`{name}` stays in local memory, not in registers: line {line} {}",
        remark.reason
    ))
}

/// The line with the most `float64` arithmetic, in a launch that has no such array and never asks for it.
fn accidental_float64(program: &Program, lines: &[Line]) -> Option<(usize, String)> {
    let is_double_access = |&(address, _): &(u32, Counters)| {
        let instruction = &program.code[address as usize];
        let effect = instruction.specification().effect;
        instruction.element == Element::Float64
            && matches!(effect, Effect::Load | Effect::Store | Effect::Atomic)
    };
    let says_it = |file, number| {
        let text = program.sources[file].line(number).unwrap_or_default();
        let code = text.split(['#', '"', '\'']).next().unwrap_or(text);
        // Host code may stand between a kernel and a function that it calls.
        let is_in_function = text.starts_with([' ', '\t']);
        code.contains(".F64")
            || (is_in_function && DOUBLE_WORDS.iter().any(|word| code.contains(word)))
    };
    let means_it = |lines: &[Line]| {
        // A constant has no instruction, so the lines between those that ran count too.
        let (first, last) = (&lines[0], &lines[lines.len() - 1]);
        (first.number..=last.number).any(|number| says_it(first.file, number))
            || lines
                .iter()
                .flat_map(|it| &it.instructions)
                .any(is_double_access)
    };
    // Numba's generator makes even a `float32` by way of a `float64`.
    let is_chosen =
        |address| source::text(program, address).is_none_or(|it| !it.contains("xoroshiro128p"));
    let operations = |line: &Line| -> u64 {
        let chosen = line.instructions.iter().filter(|it| is_chosen(it.0));
        chosen.map(|it| it.1.float64_flops).sum()
    };
    let (index, worst) = lines
        .iter()
        .enumerate()
        .max_by_key(|(_, line)| operations(line))?;
    let advice = "float64 arithmetic, though no array here is float64: most GPUs are many times slower at it; \
               wrap float literals and scalars in `float32(…)`";
    (operations(worst) > 0 && !lines.chunk_by(|a, b| a.file == b.file).any(means_it))
        .then(|| (index, advice.to_owned()))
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
    let conflict = format!("{ways}-way bank conflict");
    if let Some(array) = shared_array(program, address)
        && walks_down_a_column(array, machine, grid, ways)
    {
        let dimension = ["second", "third"][usize::from(array.shape.len() > 2)];
        let (name, padded) = (array.source_name(), array.shape.last()? + 1);
        return Some(format!(
            "{conflict}: pad the {dimension} dimension to {padded} in `{name}`"
        ));
    }
    let array =
        source::array_name(program, address).map_or(String::new(), |it| format!(" in `{it}`"));
    Some(format!(
        "{conflict}{array}: give neighbouring threads neighbouring words, or use an odd stride"
    ))
}

/// The shared array that an access names in its source, as in `tile[x, y]`.
fn shared_array(program: &Program, address: u32) -> Option<&ArrayDeclaration> {
    let name = source::array_name(program, address)?;
    let code = &program.function(program.function_at(address)?).code;
    let instructions = &program.code[code.start as usize..code.end as usize];
    let operands = instructions.iter().flat_map(|it| &it.operands);
    let mut arrays = operands.filter_map(|operand| match operand {
        Operand::Array(id) => Some(program.array(*id)),
        _ => None,
    });
    arrays.find(|array| array.space == Space::Shared && array.source_name() == name)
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
