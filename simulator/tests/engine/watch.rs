use indoc::indoc;
use tgc_assembler::{Instruction, Number, Opcode, Program};
use tgc_simulator::{Budget, Ending, Entry, Focus, Monitor, Outcome, Recording, Settings};

use crate::{assemble, run_with};

fn watch(
    program: &Program,
    focus: Focus,
    is_wanted: fn(&Instruction) -> bool,
) -> (Outcome, Recording) {
    let (settings, monitor) = (Settings::default(), Monitor::default());
    tgc_simulator::watch(program, Entry::Host, &settings, &monitor, focus, is_wanted)
}

fn record(focus: Focus) -> Recording {
    let program = assemble(indoc! {r#"
        .host
            LAUNCH count, 2, 1, 1, 3, 1, 1, 10
            LAUNCH count, 2, 1, 1, 3, 1, 1, 20
        .kernel count start: int32
        .shared_array tile int32 2
            PARAM R0, 0
            POS R1, threadIdx.x
        round:
            ADD R0, R0, 1
            ADD R2, R2, 1
            MUL R3, R1, 2
            BLE R2, R3, round
            ADDR R4, tile
            POS R5, blockIdx.x
            STORE shared, R4, 1, R5
            ASSERT 1, "{shared int32[:]}", R4, 2
    "#});
    let (outcome, recording) = watch(&program, focus, |_| true);
    assert_eq!(
        (outcome.ending, outcome.diagnostics),
        (Ending::Finished, Vec::new())
    );
    recording
}

#[test]
fn a_loop_keeps_its_first_rounds_and_its_last() {
    let recording = record(Focus::default());
    let [host, kernel] = &recording.scenes[..] else {
        panic!("expected the host and one kernel")
    };
    assert!(host.is_complete && kernel.is_complete);
    assert_eq!(recording.stopped_in, None);
    let add = kernel.site(4).unwrap();
    assert_eq!((add.count, &add.thread_counts[..]), (5, &[1, 3, 5][..]));
    assert_eq!(
        (add.first[1].bits(1), add.first[1].bits(0)),
        (Some(vec![11, 11]), Some(vec![12, 12]))
    );
    let last = add.last.as_ref().unwrap();
    assert_eq!(
        (&last.threads[..], last.bits(0)),
        (&[2][..], Some(vec![15]))
    );
    assert_eq!(kernel.site(7).unwrap().first[0].taken, [1, 2]);
}

#[test]
fn the_focus_chooses_the_launch_and_the_block() {
    let recording = record(Focus {
        launch: Some(1),
        block: 7,
    });
    let kernel = &recording.scenes[1];
    assert_eq!(
        (recording.scenes.len(), kernel.launch, kernel.block),
        (2, Some(1), 1)
    );
    assert_eq!(kernel.site(2).unwrap().first[0].bits(0), Some(vec![20; 3]));
    assert_eq!(
        kernel.site(11).unwrap().first[0].arrays[0].first,
        [None, Some(Number::Int32(1))]
    );
}

#[test]
fn a_fault_names_its_block_and_leaves_no_output() {
    let program = assemble(indoc! {"
        .host
            LAUNCH divide, 3, 1, 1, 2, 1, 1
        .kernel divide
            POS R0, blockIdx.x
            SUB R0, R0, 1
            FLOORDIV R1, 6, R0
    "});
    let second_block = Focus {
        launch: Some(0),
        block: 1,
    };
    let (outcome, recording) = watch(&program, second_block, |it| it.opcode != Opcode::Position);
    assert_eq!(
        (outcome.ending, recording.stopped_in),
        (Ending::Faulted, Some(second_block))
    );
    let kernel = &recording.scenes[1];
    assert!(!kernel.is_complete && kernel.site(1).is_none());
    let division = &kernel.site(3).unwrap().first[0];
    assert_eq!(
        (division.bits(0), division.bits(2)),
        (None, Some(vec![0, 0]))
    );
}

#[test]
fn running_out_of_budget_is_no_diagnostic() {
    let endless = [
        "again: NOP\nJMP again",
        ".blocks 100000000\nNOP",
        ".host\nHOST \"zeros(int32) -> int32[:]\", 10000",
    ];
    for program in endless {
        let run = run_with(program, |settings| {
            settings.budget = Some(Budget {
                work: 100_000,
                memory: 4096,
            })
        });
        assert_eq!(
            (run.outcome.ending, run.text.as_str()),
            (Ending::OutOfBudget, ""),
            "{program}"
        );
    }
}
