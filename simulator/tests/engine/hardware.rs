//! The hardware model, against figures that were worked out by hand.

use std::ops::ControlFlow;

use indoc::indoc;
use tgc_simulator::hardware::{Counters, Description, Event, LaunchProfile, Limit, Stall};
use tgc_simulator::{Entry, Monitor, Settings};

use crate::{assemble, run_with};

/// Of a bare program. Its results must be those of a plain run.
fn profile_with(
    text: &str,
    machine: &Description,
    checks: bool,
    events: Option<&mut Vec<(u64, Event)>>,
) -> LaunchProfile {
    let program = assemble(text);
    let entry = Entry::Bare {
        launch: program.bare.clone(),
        registers: Vec::new(),
        dump: false,
    };
    let mut settings = Settings::default();
    settings.checks = checks;
    let mut listener = events.map(|events| {
        |cycle, event: &Event| {
            events.push((cycle, *event));
            ControlFlow::Continue(())
        }
    });
    let (outcome, mut profile) = tgc_simulator::profile(
        &program,
        entry,
        &settings,
        &Monitor::default(),
        &mut |_| ControlFlow::Continue(()),
        machine,
        listener.as_mut().map(|listener| listener as _),
    );
    let plain = run_with(text, |settings| settings.checks = checks).outcome;
    assert_eq!(outcome.memory, plain.memory);
    assert_eq!(outcome.diagnostics, plain.diagnostics);
    assert_eq!(
        profile.launches[0].counters.active_lanes,
        plain.launches[0].instructions
    );
    profile.launches.remove(0)
}

fn profile(text: &str, machine: &Description) -> LaunchProfile {
    profile_with(text, machine, true, None)
}

/// One warp of 32 runs `access`, with its index in `R0`.
fn strided(stride: u32, access: &str) -> Counters {
    let text = format!(".threads 32\n.memory 4096\n.shared 4096\nMUL R0, R6, {stride}\n{access}\n");
    profile(&text, &Description::warp32()).counters
}

#[test]
fn neighbouring_lanes_share_sectors() {
    let loads = |stride| strided(stride, "LOAD.F32 R1, global, 0, R0").global_loads;
    assert_eq!([1, 8, 0].map(|stride| loads(stride).sectors), [4, 32, 1]);
    assert_eq!(
        [1, 8, 0].map(|stride| loads(stride).ideal_sectors),
        [4, 4, 1]
    );
    let sectors = |access| strided(1, access).global_loads.sectors;
    assert_eq!(sectors("LOAD.F32 R1, global, 1, R0"), 5);
    assert_eq!(sectors("LOAD.I8 R1, global, 0, R0"), 1);
    assert_eq!(sectors("LOAD.F64 D1, global, 0, R0"), 8);
    assert_eq!(strided(2, "ST R0, 1").global_stores.sectors, 8);
}

#[test]
fn words_in_one_bank_take_extra_passes() {
    let load = |stride| strided(stride, "LOAD.F32 R1, shared, 0, R0");
    assert_eq!(
        [2, 32, 33, 0].map(|stride| load(stride).bank_conflicts),
        [1, 31, 0, 0]
    );
    assert_eq!(load(32).worst_conflict, 32);
    assert_eq!(strided(1, "LOAD.F64 D1, shared, 0, R0").bank_conflicts, 0);
}

#[test]
fn local_memory_is_interleaved_by_thread() {
    let store = "ADDR R1, mine\nSTORE local, R1, R0, 1\n.local_array mine int32 32";
    assert_eq!(
        [0, 1].map(|stride| strided(stride, store).local_stores.sectors),
        [4, 32]
    );
    let spilled = strided(1, "SPILL S0, R0\nRELOAD R1, S0");
    assert_eq!((spilled.local_stores.sectors, spilled.cache_hits), (4, 4));
}

#[test]
fn a_small_run_on_tiny_goes_cycle_by_cycle_as_by_hand() {
    let text = ".blocks 3\n.threads 4\nLD R0, R7\nADD R0, R0, 1\nST R7, R0\n";
    let mut events = Vec::new();
    let launch = profile_with(text, &Description::tiny(), true, Some(&mut events));
    let story = events.iter().filter_map(|&(cycle, event)| {
        Some(match event {
            Event::Dispatch { block, core, .. } => format!("{cycle}: block {block} to core {core}"),
            Event::Issue { warp, address, .. } => format!(
                "{cycle}: block {} {}",
                warp.block,
                ["LD", "ADD", "ST"][address as usize]
            ),
            Event::Reply { warp, .. } => format!("{cycle}: block {} reply", warp.block),
            Event::BlockDone { block, .. } => format!("{cycle}: block {block} done"),
            Event::KernelDone => format!("{cycle}: kernel done"),
            _ => return None,
        })
    });
    // Memory answers in 8 cycles, and its one channel takes a sector every 2.
    let expected = [
        "0: block 0 to core 0",
        "0: block 1 to core 1",
        "1: block 0 LD",
        "1: block 1 LD", // gets the channel at 3
        "9: block 0 reply",
        "9: block 0 ADD",
        "10: block 0 ST",
        "11: block 1 reply",
        "11: block 0 done",
        "11: block 2 to core 0",
        "11: block 1 ADD",
        "12: block 2 LD",
        "12: block 1 ST", // gets the channel at 14
        "15: block 1 reply",
        "15: block 1 done",
        "20: block 2 reply",
        "20: block 2 ADD",
        "21: block 2 ST", // holds the channel until 23
        "22: block 2 done",
        "23: kernel done",
    ];
    assert_eq!(story.collect::<Vec<_>>(), expected);
    assert_eq!(launch.cycles, 23);
    assert_eq!(launch.counters.stalls.of(Stall::Memory), 7 + 9 + 2 + 7);
    let stays = launch
        .blocks
        .iter()
        .map(|stay| (stay.core, stay.start, stay.end));
    assert!(stays.eq([(0, 0, 11), (1, 0, 15), (0, 11, 22)]));
}

#[test]
fn a_warp_goes_on_until_it_needs_what_it_loads() {
    let cycles =
        |code: &str| profile(&format!(".threads 1\n{code}\n"), &Description::tiny()).cycles;
    // The first load issues at 1 and has its answer at 9. The second gets the channel at 3.
    assert_eq!(cycles("LD R0, 0\nLD R1, 8\nADD R2, R0, R1"), 3 + 8 + 1);
    // Here it reads or writes the first one's register, and issues at 9.
    assert_eq!(cycles("LD R0, 8\nLD R1, R0\nADD R2, R0, R1"), 9 + 8 + 1);
    assert_eq!(cycles("LD R0, 0\nLD R0, 8\nADD R2, R0, R1"), 9 + 8 + 1);
    // A load stays outstanding across a barrier, and a warp does not end before it.
    assert_eq!(cycles("LD R0, 0\nSYNCB\nADD R2, R0, 1"), 9 + 1);
    assert_eq!(cycles("LD R0, 0\nNOP"), 9);
}

#[test]
fn divergent_paths_take_turns() {
    let text =
        ".threads 4\nBLT R6, 1, first\nLD R0, 0\nLD R0, 1\nJMP end\nfirst: ST 9, 1\nend: NOP\n";
    let launch = profile(text, &Description::tiny());
    let counters = launch.counters;
    assert_eq!((counters.issues, counters.divergent_issues), (6, 4));
    assert_eq!(counters.simd_efficiency(), 18.0 / 24.0);
    assert_eq!((counters.cache_misses, counters.cache_hits), (1, 1));
    let most = launch.most_by_one_thread;
    assert_eq!((most.global_reads, most.global_writes), (2, 1));
}

#[test]
fn a_full_set_loses_its_least_recently_used_sector() {
    // `tiny` has 4 sets of 2, so words 0, 32 and 64 share a set.
    let text = ".threads 1\nLD R0, 0\nLD R0, 32\nLD R0, 0\nLD R0, 64\nLD R0, 0\nLD R0, 32\n";
    let launch = profile(text, &Description::tiny());
    let hits = launch.instructions.iter().map(|(_, it)| it.cache_hits);
    assert!(hits.eq([0, 0, 1, 0, 1, 0]));
}

#[test]
fn a_warp_waits_at_a_barrier_for_the_slowest() {
    // Warp 0 is past `SYNCB` at 4. Warp 1 loads at 4, uses its answer at 12, and is past it at 14.
    let text = ".threads 8\nBLT R6, 4, meet\nLD R0, 0\nADD R0, R0, 1\nmeet: SYNCB\nNOP\n";
    let launch = profile(text, &Description::tiny());
    assert_eq!(launch.counters.stalls.of(Stall::Barrier), 10);
}

#[test]
fn blocks_leave_their_cores_at_a_grid_barrier() {
    // They come as their loads do, at 9, 11 and 18, and it opens at 26.
    let launch = profile(
        ".blocks 3\n.threads 4\nLD R0, R7\nSYNC\nLD R0, R7\n",
        &Description::tiny(),
    );
    assert_eq!(launch.counters.stalls.of(Stall::GridBarrier), 17 + 15 + 8);
    assert_eq!(
        (launch.blocks.len(), launch.most_by_one_thread.global_reads),
        (6, 2)
    );
}

#[test]
fn atomics_on_one_address_take_turns() {
    let cycles = |index| {
        let text = format!(".threads 4\nATOMADD R0, global, 0, {index}, 1\n");
        let launch = profile(&text, &Description::tiny());
        (launch.cycles, launch.counters.atomic_conflicts)
    };
    assert_eq!([cycles("R6"), cycles("0")], [(9, 0), (9 + 3 * 2, 3)]);
}

#[test]
fn occupancy_names_what_runs_out_first() {
    let limit = |directives: &str| {
        let occupancy = profile(&format!("{directives}\nNOP\n"), &Description::warp32()).occupancy;
        (occupancy.blocks_per_core, occupancy.limit, occupancy.fits)
    };
    assert_eq!(limit(".threads 256"), (6, Limit::Warps, true));
    assert_eq!(limit(".threads 32"), (16, Limit::Blocks, true));
    assert_eq!(limit(".shared 8192"), (2, Limit::SharedMemory, true));
    let registers: String = (0..64)
        .map(|number| format!("\nSET R{number}, 0"))
        .collect();
    assert_eq!(
        limit(&format!(".threads 256{registers}")),
        (4, Limit::Registers, true)
    );
    assert!(
        !profile(".threads 32\nNOP\n", &Description::tiny())
            .occupancy
            .fits
    );
}

#[test]
fn any_warp_size_gives_events_in_order_and_needs_no_checks() {
    let text = indoc! {"
        .blocks 5
        .threads 100
        .memory 1024
            MOD R0, R6, 7
        again:
            SHST R6, R0
            SUB R0, R0, 1
            BGT R0, 0, again
            SYNCB
            MUL R1, R7, 2
            ADD R2, R1, 1
            ST R1, R0
            CSWAP R1, R2
    "};
    for warp_size in [1, 3, 32, 48, 64] {
        let (mut machine, mut events) = (Description::warp32(), Vec::new());
        machine.warp_size = warp_size;
        let launch = profile_with(text, &machine, false, Some(&mut events));
        assert_eq!(launch, profile(text, &machine));
        assert!(events.is_sorted_by_key(|&(cycle, _)| cycle));
        let lanes = events.iter().map(|(_, event)| match event {
            Event::Issue { mask, .. } => u64::from(mask.count_ones()),
            _ => 0,
        });
        assert_eq!(lanes.sum::<u64>(), launch.counters.active_lanes);
    }
}

#[test]
fn blocks_that_are_timed_in_pieces_take_about_as_long() {
    // The more blocks the cores hold, the less room each trace gets. Only four are long here.
    let cycles = |blocks, rounds| {
        let text = format!(
            ".blocks {blocks}\n.threads 1\nBGE R5, 4, end\nagain: ADD R0, R0, 1\nBLT R0, {rounds}, again\nend: NOP\n"
        );
        let mut machine = Description::warp32();
        machine.cores = 64;
        let launch = profile(&text, &machine);
        (launch.is_estimate, launch.cycles as f64)
    };
    let (whole, pieces) = (cycles(4, 20_000), cycles(1024, 20_000));
    assert_eq!((whole.0, pieces.0), (false, true));
    assert!(
        (pieces.1 / whole.1 - 1.0).abs() < 0.02,
        "{whole:?} {pieces:?}"
    );
    // The last block's first piece comes late, which must not delay its end.
    let few = cycles(32, 200_000);
    assert!(few.0 && (few.1 / whole.1 - 10.0).abs() < 0.2, "{few:?}");
}
