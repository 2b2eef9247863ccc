use indoc::indoc;

use crate::{run, run_with};

#[test]
fn threads_may_use_different_arrays_in_one_instruction() {
    let run = run(indoc! {r#"
        .host
            HOST "zeros(int32) -> int64[:]", 4
            RESULT R0, 0
            HOST "zeros(int32) -> int64[:]", 4
            RESULT R1, 0
            LAUNCH either, 1, 1, 1, 4, 1, 1, R0, 4, R1, 4
            PRINT "{int64[:]} {int64[:]}", R0, 4, R1, 4
        .kernel either a: int64[:], b: int64[:]
            PARAM R0, 0
            PARAM R1, 2
            POS R2, threadIdx.x
            AND R3, R2, 1
            SEL R0, R3, R0, R1
            STORE.I64 global, R0, R2, -7
    "#});
    assert_eq!(run.text, "[ 0 -7  0 -7] [-7  0 -7  0]");
}

#[test]
fn small_elements_are_cut_when_stored_and_extended_when_read() {
    let run = run(indoc! {r#"
        .threads 2
        .local_array mine uint32 2
            ADD R0, R6, 127
            STORE.I8 global, 0, R6, R0
            LOAD.I8 R1, global, 0, R6
            ADDR R2, mine
            STORE.U32 local, R2, R6, -1
            LOAD.U32 D0, local, R2, R6
            PRINT "{int32} {int64}; ", R1, D0
    "#});
    assert_eq!(run.text, "127 4294967295; -128 4294967295; ");
}

#[test]
fn an_array_is_freed_once_no_live_register_points_into_it() {
    let program = |last: &str| {
        format!(
            ".host\nHOST \"zeros(int32) -> int32[:]\", 200\nRESULT R0, 0\nADD R1, R0, 50\n\
             HOST \"zeros(int32) -> int32[:]\", 200\n{last}\n"
        )
    };
    let text = |last| run_with(&program(last), |settings| settings.max_memory = 1024).text;
    assert_eq!(text("NOP"), "");
    assert!(text("LD R2, R1").contains(
        "needs 800 bytes, and the limit for all arrays is 1 KiB, of which 800 bytes is in use"
    ));
}

#[test]
fn each_thread_keeps_its_own_local_words_under_any_mask_and_index() {
    let run = run(indoc! {r#"
        .threads 40
        .local_array mine int32 3
            ADDR R2, mine
            STORE local, R2, 0, 0
            STORE local, R2, 2, 7
            STORE local, R2, 1, R6
            AND R1, R6, 1
            BEQ R1, 0, even
            STORE local, R2, 0, 100
        even:
            LOAD R0, local, R2, R1
            STORE local, R2, R1, -1
            LOAD R1, local, R2, 0
            LOAD R3, local, R2, 1
            LOAD R4, local, R2, 2
            PRINT "{int32} {int32} {int32} {int32}; ", R0, R1, R3, R4
    "#});
    let expected = (0..40).map(|thread| match thread % 2 {
        0 => format!("0 -1 {thread} 7; "),
        _ => format!("{thread} 100 -1 7; "),
    });
    assert_eq!(run.text, expected.collect::<String>());
}
