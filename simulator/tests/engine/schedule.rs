use indoc::indoc;
use tgc_simulator::{Ending, Monitor};

use crate::{run, run_unchecked, run_watched, run_with};

#[test]
fn threads_part_at_a_branch_and_meet_after_it() {
    let run = run(indoc! {r#"
        .threads 3
            BEQ R6, 1, middle
            PRINT "end{int32} ", R6
            JMP meet
        middle:
            PRINT "middle{int32} ", R6
        meet:
            PRINT "all{int32} ", R6
    "#});
    assert_eq!(run.text, "end0 end2 middle1 all0 all1 all2 ");
    assert_eq!(run.outcome.launches[0].instructions, 4 + 3 + 4);
}

#[test]
fn a_masked_thread_keeps_the_registers_that_it_will_read() {
    let run = run(indoc! {"
        .threads 70
        .memory 70
            SET R0, 5
            BLT R6, 40, store
            MUL R0, R6, 2
        store:
            ST R6, R0
    "});
    let expected: Vec<i32> = (0..70)
        .map(|thread| if thread < 40 { 5 } else { 2 * thread })
        .collect();
    assert_eq!(run.outcome.memory, expected);
}

#[test]
fn a_spin_lock_does_not_starve_its_holder() {
    let run = run_unchecked(indoc! {"
        .blocks 2
        .threads 40
        .memory 2
        spin:
            ATOMCAS R0, global, 0, 0, 0, 1
            BNE R0, 0, spin
            LD R1, 1
            ADD R1, R1, 1
            ST 1, R1
            ATOMEXCH R0, global, 0, 0, 0
    "});
    assert_eq!((run.text.as_str(), run.outcome.memory), ("", vec![0, 80]));
}

#[test]
fn a_thread_can_wait_for_a_flag_that_a_later_one_sets() {
    let run = run_unchecked(indoc! {"
        .threads 2
        .memory 2
            BEQ R6, 1, set
        wait:
            LD R0, 0
            BEQ R0, 0, wait
            ST 1, R0
            EXIT
        set:
            ST 0, 9
    "});
    assert_eq!(run.outcome.memory, [9, 9]);
}

#[test]
fn each_call_has_fresh_registers_and_threads_return_at_different_depths() {
    let run = run(indoc! {r#"
        .host
            LAUNCH sums, 1, 1, 1, 5, 1, 1
        .kernel sums
            POS R0, threadIdx.x
            CALL sum, R0
            RESULT R1, 0
            PRINT "{int32}:{int32} ", R0, R1
        .function sum n: int32 -> int32
            PARAM R0, 0
            ADD R2, R2, R0
            BEQ R0, 0, done
            SUB R0, R0, 1
            CALL sum, R0
            RESULT R1, 0
            ADD R2, R2, R1
        done:
            RET R2
    "#});
    assert_eq!(run.text, "0:0 1:1 2:3 3:6 4:10 ");
}

#[test]
fn the_step_limit_is_for_each_thread() {
    // Each thread loops while the others wait, so the block dispatches far more than any thread runs.
    let program = indoc! {"
        .threads 8
        turn:
            BNE R0, R6, next
        work:
            ADD R1, R1, 1
            BLT R1, 100, work
        next:
            ADD R0, R0, 1
            BLT R0, 8, turn
    "};
    let ending = |limit| {
        run_with(program, |settings| settings.max_steps = limit)
            .outcome
            .ending
    };
    assert_eq!(
        (ending(224), ending(223)),
        (Ending::Finished, Ending::Faulted)
    );
}

#[test]
fn several_cores_give_the_same_sums_and_the_same_first_fault() {
    let program = |size: u32| {
        format!(
            ".blocks 3000\n.threads 33\n.memory {size}\n\
             round:\nATOMADD R1, global, 0, 0, 1\nADD R0, R0, 1\nBLT R0, 5, round\nSYNC\nADD R7, R7, 1\nLD R1, 0\nST R7, R1\n"
        )
    };
    let on_cores = |size, jobs| {
        run_with(&program(size), |settings| {
            (settings.checks, settings.jobs) = (false, Some(jobs))
        })
    };
    assert_eq!(on_cores(99_001, 4).outcome.memory, vec![5 * 99_000; 99_001]);
    assert!(
        on_cores(90_000, 1)
            .text
            .contains("thread 8 of block 2727 writes")
    );
    assert_eq!(on_cores(90_000, 4).text, on_cores(90_000, 1).text);
}

/// A block of 48 threads ends in the middle of a warp, whose other lanes are the next block's.
#[test]
fn cores_leave_each_others_elements_alone() {
    for (suffix, register, words) in [("", "R1", 1), (".I64", "D1", 2)] {
        let size = 48 * 1000 * words;
        let program = format!(
            ".blocks 1000\n.threads 48\n.memory {size}\nround:\n\
             LOAD{suffix} {register}, global, 0, R7\nADD{suffix} {register}, {register}, 1\n\
             STORE{suffix} global, 0, R7, {register}\nADD R0, R0, 1\nBLT R0, 20, round\n"
        );
        for portable in [false, true] {
            let run = run_with(&program, |settings| {
                (settings.checks, settings.jobs, settings.portable) = (false, Some(4), portable)
            });
            assert_eq!(run.text, "");
            assert_eq!(run.outcome.memory, [20, 0][..words].repeat(48 * 1000));
        }
    }
}

#[test]
fn atomics_of_two_words_carry_on_several_cores() {
    let program = ".blocks 3000\n.threads 33\n.memory 66\nround:\n\
         ATOMADD.I64 D1, global, 0, R6, 4294967295\nADD R0, R0, 1\nBLT R0, 5, round\n";
    let run = run_with(program, |settings| {
        (settings.checks, settings.jobs) = (false, Some(4))
    });
    assert_eq!(run.outcome.memory, [-15_000, 14_999].repeat(33));
}

#[test]
fn a_long_launch_has_two_blocks_running_at_once() {
    // Block 0 makes the launch look long. Each of the others then waits until both have begun.
    let program = indoc! {"
        .blocks 3
        .threads 1
        .memory 1
            BNE R5, 0, meet
        work:
            ADD R0, R0, 1
            BLT R0, 20000, work
            EXIT
        meet:
            ATOMADD R1, global, 0, 0, 1
        wait:
            ATOMADD R1, global, 0, 0, 0
            BLT R1, 2, wait
    "};
    let begun = |jobs, max_steps| {
        let run = run_with(program, |settings| {
            (settings.checks, settings.jobs, settings.max_steps) = (false, Some(jobs), max_steps)
        });
        (run.outcome.ending, run.outcome.memory[0])
    };
    assert_eq!(begun(1, 100_000), (Ending::Faulted, 1));
    if std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1) {
        assert_eq!(begun(2, 1 << 30), (Ending::Finished, 2));
    }
}

#[test]
fn a_cancelled_run_says_where_its_threads_are() {
    let monitor = Monitor::default();
    monitor.cancel();
    let Ending::Cancelled(places) = run_watched(".blocks 2\nNOP\n", &monitor, |_| {})
        .outcome
        .ending
    else {
        panic!("the run was not cancelled");
    };
    assert_eq!(places[0].threads, "threads 0 to 7 of block 0");
    assert_eq!(places[0].span.map(|span| span.range()), Some(10..13));
}

#[test]
fn a_product_that_is_read_again_or_jumped_over_is_not_fused_away() {
    let text = "\
        SET.F32 R1, 3.0\nMUL.F32 R2, R1, R1\nADD.F32 R3, R2, R1\nPRINT \"{float32} {float32} \", R2, R3\n\
        JMP sum\nMUL.F32 R2, R3, R3\nsum:\nADD.F32 R2, R2, R1\nPRINT \"{float32}\", R2\n";
    let text = format!(".threads 1\n{text}");
    assert_eq!(run(&text).text, "9.0 12.0 12.0");
}
