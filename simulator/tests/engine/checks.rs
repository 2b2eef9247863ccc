use indoc::{formatdoc, indoc};
use insta::assert_snapshot;

use tgc_diagnostics::Code;
use tgc_simulator::{Budget, Ending};

use crate::{run, run_with};

#[test]
fn a_race_in_a_bare_program_names_its_region() {
    assert_snapshot!(
        run(indoc! {"
        .blocks 2
        .threads 2
        .array counts 4 2 2
            LD R0, 7
            SYNCB
            BNE R7, 3, end
            ST 7, 1
        end:
    "})
        .text
    );
}

#[test]
fn compare_and_swap_races_only_when_it_swaps() {
    let overlapping = |data: &str| {
        run(&format!(
            ".threads 2\n.data 0 {data}\nADD R0, R7, 1\nCSWAP R7, R0\n"
        ))
        .text
    };
    assert_eq!(overlapping("1 2 3"), "");
    assert!(overlapping("2 1 3").contains("threads 0 and 1 race on `global[1]`"));
}

#[test]
fn a_barrier_in_another_round_of_a_loop() {
    assert_snapshot!(
        run(indoc! {"
        round:
            AND R1, R6, 1
            BEQ R0, R1, next
            SYNCB
        next:
            ADD R0, R0, 1
            BLT R0, 2, round
    "})
        .text
    );
}

#[test]
fn a_detour_that_jumps_back_to_a_barrier_is_no_round() {
    let run = run(indoc! {"
            BEQ R6, 0, detour
        back:
            SYNCB
            JMP end
        detour:
            SHST 0, 1
            JMP back
        end:
            SHLD R0, 0
    "});
    assert_eq!(
        (run.text.as_str(), run.outcome.barriers_passed.len()),
        ("", 1)
    );
}

#[test]
fn a_barrier_through_different_calls() {
    assert_snapshot!(
        run(indoc! {"
        .host
            LAUNCH k, 1, 1, 1, 8, 1, 1
        .kernel k
            POS R0, threadIdx.x
            BLT R0, 6, low
            CALL wait
            HALT
        low:
            CALL wait
        .function wait
            SYNCB
    "})
        .text
    );
}

#[test]
fn only_a_return_before_a_barrier_is_a_mere_warning() {
    let kernel = |body: &str| {
        run(&format!(".host\nLAUNCH k, 2, 1, 1, 8, 1, 1\n.kernel k\nPOS R0, threadIdx.x\nPOS R1, blockIdx.x\n{body}")).text
    };
    assert_snapshot!(
        [
            kernel("BLT R0, 6, stay\nEXIT\nstay: SYNCB\nSYNCB\n"),
            kernel("BGE R0, 6, skip\nSYNCB\nskip: EXIT\n"),
            kernel("BEQ R1, 1, skip\nSYNC\nskip: HALT\n"),
            kernel("BEQ R0, 0, block\nSYNC\nHALT\nblock: SYNCB\n"),
        ]
        .concat()
    );
}

#[test]
fn elements_that_nothing_wrote() {
    assert_snapshot!(
        run(indoc! {r#"
        .host
            HOST "empty(int32) -> float64[:]", 4
            RESULT R0, 0
            LAUNCH k, 1, 1, 1, 3, 1, 1, R0, 4
            HOST "copy(float64[:]) -> int32[:]", R0, 4
            RESULT R1, 0
            PRINT "{int32[:]}\n", R1, 3
            HOST "sum(int32[:]) -> int64", R1, 4
        .kernel k out: float64[:]
        .shared_array tile int32 2 2
        .local_array mine int32 3
            PARAM R0, 0
            POS R1, threadIdx.x
            STORE.F64 global, R0, R1, 1.5
            ADDR R2, tile
            STORE shared, R2, R1, 1
            SYNCB
            LOAD R3, shared, R2, 3
            ADDR R2, mine
            STORE local, R2, R1, 1
            LOAD R3, local, R2, 0
    "#})
        .text
    );
}

#[test]
fn looking_at_races_counts_against_the_budget() {
    // A thousand stores of little work, in which the threads share eight elements.
    let program = indoc! {r#"
        .host
            HOST "zeros(int32) -> int32[:]", 8
            RESULT R0, 0
            LAUNCH k, 2, 1, 1, 256, 1, 1, R0, 8
        .kernel k a: int32[:]
            PARAM R0, 0
            POS R1, threadIdx.x
            AND R2, R1, 7
            MADW R3, R1, 0, 0
        again:
            STORE global, R0, R2, R1
            MADW R3, R3, 1, 1
            BLT R3, 1000, again
    "#};
    let ending = |checks: bool| {
        let run = run_with(program, |settings| {
            settings.checks = checks;
            settings.budget = Some(Budget {
                work: 2_000_000,
                ..Budget::EDITOR
            });
        });
        run.outcome.ending
    };
    assert_eq!(ending(false), Ending::Finished);
    assert_eq!(ending(true), Ending::OutOfBudget);
}

#[test]
fn a_read_down_a_padded_tile_finds_any_one_element_that_is_unwritten() {
    const SIDE: u32 = 10;
    let codes = |idle_thread: u32| -> Vec<Code> {
        let program = formatdoc! {"
            .host
            LAUNCH k, 1, 1, 1, {SIDE}, {SIDE}, 1
            .kernel k
            .shared_array tile int32 110
            ADDR R0, tile
            POS R1, threadIdx.x
            POS R2, threadIdx.y
            MADW R3, R2, {SIDE}, R1
            BEQ R3, {idle_thread}, filled
            MADW R3, R2, 11, R1
            STORE shared, R0, R3, 1
            filled:
            SYNCB
            MADW R4, R1, 11, R2
            LOAD R5, shared, R0, R4
        "};
        let diagnostics = run(&program).outcome.diagnostics;
        diagnostics.iter().map(|found| found.code).collect()
    };
    for thread in 0..SIDE * SIDE {
        assert_eq!(codes(thread), [Code::UninitializedRead], "{thread}");
    }
    assert_eq!(codes(SIDE * SIDE), []);
}
