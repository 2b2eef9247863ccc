use indoc::indoc;
use insta::assert_snapshot;

use crate::{run, run_with};

#[test]
fn an_index_outside_its_dimension() {
    assert_snapshot!(
        run(indoc! {r#"
        .host
            LAUNCH edges, 2, 1, 1, 3, 2, 1
        .kernel edges
            POS R0, threadIdx.x
            POS R1, blockIdx.x
            MADW R0, R1, 3, R0
            BOUND "image", 2, 1, R0, 4, 5
    "#})
        .text
    );
}

#[test]
fn classic_accesses_out_of_range() {
    assert_snapshot!(
        run(indoc! {r#"
        .threads 3
        .memory 2
        .shared 2
            SHST R6, 5
            SHLD R0, R6
            PRINT "{int32} ", R0
            CSWAP R6, R6
            LD R0, R6
    "#})
        .text
    );
}

#[test]
fn arithmetic_that_wraps_and_arithmetic_with_no_result() {
    assert_snapshot!(
        run(indoc! {"
        .blocks 2
            MULW R0, R7, 1000000000
            MUL R0, R7, 1000000000
            SUB R1, R7, 12
            MOD R1, 100, R1
    "})
        .text
    );
}

#[test]
fn a_timeout_points_at_the_loop_that_does_not_end() {
    let program = indoc! {"
        outer:
            NOP
        endless:
            SET R0, 0
        inner:
            ADD R0, R0, 1
            BLT R0, 50, inner
            BEQ R1, 0, endless
            JMP outer
    "};
    assert_snapshot!(run_with(program, |settings| settings.max_steps = 5000).text);
}

#[test]
fn endless_recursion() {
    assert_snapshot!(run(".host\nCALL again\n.function again\nCALL again\n").text);
}

#[test]
fn launches_that_no_gpu_takes() {
    let launch = |sizes: &str| {
        run(&format!(
            ".host\nLAUNCH k, {sizes}\n.kernel k\n.shared_array tile float64 7000\nADDR R0, tile\n"
        ))
        .text
    };
    let sizes = [
        "4, 0, 1, 1, 1, 1",
        "1, 1, 1, 64, 32, 1",
        "65536, 65536, 1, 1, 1, 1",
        "1, 1, 1, 1, 1, 1",
    ];
    assert_snapshot!(sizes.map(launch).concat());
}
