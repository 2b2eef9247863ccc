use std::fmt::Write;

use indoc::{formatdoc, indoc};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tgc_assembler::{Element, FunctionId, Number, Operand, Program, Space};
use tgc_diagnostics::Code;
use tgc_simulator::{
    Argument, Array, Arrival, Budget, Ending, Entry, Grid, Monitor, Replay, Settings, ThreadStatus,
};

use crate::{assemble, run};

fn replay_with<'a>(program: &'a Program, settings: &Settings) -> Replay<'a> {
    let entry = match program.is_bare() {
        true => Entry::Bare {
            launch: program.bare.clone(),
            registers: Vec::new(),
            dump: false,
        },
        false => Entry::Host,
    };
    Replay::new(program, entry, settings, &Monitor::default())
}

fn replay(program: &Program) -> Replay<'_> {
    replay_with(program, &Settings::default())
}

/// Everything that can be seen now.
fn everything(replay: &Replay) -> (String, Vec<Option<Vec<u32>>>) {
    let (now, mut text, mut memory) = (replay.moment(), replay.output().to_owned(), Vec::new());
    let place = (now.time(), now.launch(), now.block(), now.address());
    write!(text, "{place:?} {:?}", now.accesses()).unwrap();
    for thread in 0..now.threads() {
        write!(text, "{:?}", now.status(thread)).unwrap();
        for frame in now.frames(thread).into_iter().chain(now.host_frames()) {
            let value = |register: &Operand| frame.value(register, Element::Int32);
            let values: Vec<_> = frame.registers().iter().map(value).collect();
            write!(text, "{} {values:?}", frame.address()).unwrap();
        }
        memory.push(now.words(Space::Local, 0, 2, thread));
    }
    for array in now.arrays() {
        write!(text, "{array:?}").unwrap();
        memory.push(now.words(Space::Global, array.address, array.shape[0] as usize, 0));
    }
    memory.push(now.words(Space::Shared, 0, 4, 0));
    (text, memory)
}

/// Pieces of a kernel in which `R0` is an array of 16,384, `R1` the thread and `R2` a running value.
const PIECES: [&str; 10] = [
    "MUL R3, R2, 1237\nAND R3, R3, 16383\nSTORE global, R0, R3, R2",
    "AND R3, R2, 16383\nLOAD R4, global, R0, R3\nADD R2, R2, R4",
    "AND R3, R2, 1\nBEQ R3, 0, skip@\nADD R2, R2, 77\nSTORE global, R0, R1, R2\nskip@:",
    "AND R3, R2, 3\nADDR R4, tile\nSTORE shared, R4, R3, R2\nSYNCB\nLOAD R3, shared, R4, 1\nADD R2, R2, R3",
    "AND R3, R2, 1\nADDR R4, mine\nSTORE local, R4, R3, R2",
    "SYNC",
    "CALL halve, R2\nRESULT R2, 0",
    "AND R3, R2, 31\nBNE R3, 5, stay@\nEXIT\nstay@:",
    "PRINT \"{int32} \", R2",
    "AND R3, R2, 1\nBEQ R3, 0, even@\nSHFLXOR R2, -1, R2, 1\nJMP met@\neven@:\nSHFLXOR R2, -1, R1, 2\nmet@:",
];

fn program_of(pieces: &[usize], blocks: u32, threads: u32) -> String {
    let numbered = |(number, &piece): (usize, &usize)| {
        PIECES[piece].replace('@', &number.to_string()) + "\nAND R2, R2, 65535\n"
    };
    let body: String = pieces.iter().enumerate().map(numbered).collect();
    formatdoc! {r#"
        .host
        again:
            HOST "zeros(int32) -> int32[:]", 16384
            RESULT R0, 0
            LAUNCH work, {blocks}, 1, 1, {threads}, 1, 1, R0, 16384
            HOST "sum(int32[:]) -> int64", R0, 16384
            RESULT.I64 D0, 0
            PRINT "{{int64}}; ", D0
            ADD R1, R1, 1
            BLT R1, 3, again
        .kernel work a: int32[:]
        .shared_array tile int32 4
        .local_array mine int32 2
            PARAM R0, 0
            POS R1, threadIdx.x
            POS R2, blockIdx.x
            ADD R2, R2, R1
        round:
        {body}
            ADD R2, R2, 11
            ADD R5, R5, 1
            BLT R5, 60, round
        .function halve n: int32 -> int32
            PARAM R0, 0
            BLT R0, 5000, small
            SHR R0, R0, 1
            CALL halve, R0
            RESULT R0, 0
        small:
            RET R0
    "#}
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn going_back_gives_the_state_first_seen_and_changes_no_result(
        pieces in prop::collection::vec(0..PIECES.len(), 1..8),
        blocks in 1..4u32,
        threads in prop::sample::select(vec![1, 3, 40]),
        thousandths in prop::collection::vec(0..=1000u64, 12),
    ) {
        let text = program_of(&pieces, blocks, threads);
        let (program, plain) = (assemble(&text), run(&text));
        let mut replay = replay(&program);
        prop_assert_eq!(replay.ending(), &Ending::Finished);
        prop_assert_eq!(&replay.outcome().diagnostics, &plain.outcome.diagnostics);
        let times: Vec<u64> = thousandths.iter().map(|part| replay.end() * part / 1000).collect();
        let mut first_seen = std::collections::BTreeMap::from_iter(times.iter().map(|&time| (time, None)));
        for (&time, seen) in &mut first_seen {
            replay.seek(time);
            *seen = Some(everything(&replay));
        }
        replay.seek(u64::MAX);
        prop_assert_eq!((replay.time(), replay.moment().address()), (replay.end(), None));
        prop_assert!(plain.text.starts_with(replay.output()));
        prop_assert_eq!(replay.output().matches(';').count(), 3);
        let last = replay.moment().arrays().max_by_key(|array| array.made_at).unwrap();
        let words = replay.moment().words(Space::Global, last.address, 16384, 0).unwrap();
        let sum = format!("{}; ", words.iter().sum::<u32>());
        prop_assert!(replay.output().ends_with(&sum));
        for time in times {
            replay.seek(time);
            prop_assert!(Some(everything(&replay)) == first_seen[&time], "at {}", time);
        }
    }
}

#[test]
fn searches_find_the_same_times_in_both_directions() {
    let program = assemble(&program_of(&[0, 2, 5, 6], 3, 40));
    let (mut replay, monitor) = (replay(&program), &Monitor::default());
    let at_call = |address| program.code[address as usize].operands.len() == 4;
    let is_rare = |moment: &tgc_simulator::Moment| moment.time().is_multiple_of(101);
    let mut times = Vec::new();
    while replay.run_forward(u64::MAX, monitor, at_call, is_rare) == Arrival::Found {
        times.push(replay.time());
    }
    assert!(times.len() > 3 && replay.time() == replay.end());
    while replay.run_backward(0, monitor, at_call, is_rare) == Arrival::Found {
        assert_eq!(Some(replay.time()), times.pop());
    }
    assert_eq!((replay.time(), times.len()), (0, 0));
    monitor.cancel();
    let arrival = replay.run_forward(u64::MAX, monitor, at_call, |_| false);
    assert_eq!(arrival, Arrival::Cancelled);
}

#[test]
fn findings_have_their_times_and_a_fault_can_be_inspected() {
    let program = assemble(indoc! {r#"
        .host
            HOST "zeros(int32) -> int32[:]", 4
            RESULT R0, 0
            LAUNCH bad, 1, 1, 1, 2, 1, 1, R0, 4
        .kernel bad a: int32[:]
            PARAM R0, 0
            POS R1, threadIdx.x
            STORE global, R0, 0, R1
            ADD R1, R1, 3
            STORE global, R0, R1, 9
    "#});
    let (mut replay, monitor) = (replay(&program), &Monitor::default());
    let findings = replay.findings().iter();
    let found: Vec<_> = findings
        .map(|found| (found.time, found.diagnostic.code))
        .collect();
    assert_eq!(found, [(5, Code::DataRace), (7, Code::OutOfBounds)]);
    replay.seek(u64::MAX);
    let now = replay.moment();
    let start = now.arrays().next().unwrap().address;
    assert_eq!((now.time(), now.address()), (7, Some(7)));
    assert_eq!(now.accesses()[1].address, i64::from(start) + 4);
    assert_eq!(now.host_frames()[0].address(), 2);
    let mut writer = |word| {
        let writer = replay.last_writer((Space::Global, word), 0, monitor)?;
        Some((writer.time, writer.launch, writer.thread))
    };
    assert_eq!(writer(start), Some((5, Some(0), 1)));
    assert_eq!(writer(start + 1), Some((0, None, 0)));
    assert_eq!(replay.time(), 7);
}

#[test]
fn a_divergent_barrier_that_withdraws_a_race_has_its_own_time() {
    let program = assemble(indoc! {"
        .host
            LAUNCH k, 1, 1, 1, 2, 1, 1
        .kernel k
        .shared_array cell int32 1
            POS R0, threadIdx.x
            ADDR R1, cell
            BNE R0, 0, read
            STORE shared, R1, 0, 5
            SYNCB
        read:
            LOAD R2, shared, R1, 0
    "});
    let replay = replay(&program);
    let [found] = replay.findings() else {
        panic!("{:?}", replay.findings());
    };
    assert_eq!(found.diagnostic.code, Code::DivergentBarrier);
    assert_eq!((found.time, replay.end()), (6, 8));
}

#[test]
fn every_thread_of_a_bare_program_has_a_status_and_keeps_its_registers() {
    let program = assemble(indoc! {"
        .threads 4
            ADD R0, R6, 10
            BEQ R6, 3, last
            BEQ R6, 2, work
            BEQ R6, 1, wait
            HALT
        wait:
            SYNCB
        work:
            SET R0, 0
        last:
            NOP
    "});
    let mut replay = replay(&program);
    replay.seek(6);
    let now = replay.moment();
    let describe = |thread| {
        let frame = now.frames(thread)[0];
        let value = frame.value(&frame.registers()[0], Element::Int32).unwrap();
        (now.status(thread), frame.address(), value.as_i64())
    };
    let expected = [
        (ThreadStatus::Finished, 7, 10),
        (ThreadStatus::Waiting, 5, 11),
        (ThreadStatus::Executing, 6, 12),
        (ThreadStatus::MaskedOff, 7, 13),
    ];
    assert_eq!([0, 1, 2, 3].map(describe), expected);
}

#[test]
fn a_direct_launch_starts_with_its_arguments() {
    let program = assemble(".kernel set a: int32[:]\nPARAM R0, 0\nSTORE global, R0, 1, 7\n");
    let array =
        |values: [i32; 2]| Array::from_numbers(Element::Int32, vec![2], values.map(Number::Int32));
    let entry = Entry::Kernel {
        kernel: FunctionId(0),
        grid: Grid {
            blocks: [1; 3],
            threads: [1; 3],
        },
        arguments: vec![Argument::Array(array([1, 2]).unwrap())],
    };
    let mut replay = Replay::new(&program, entry, &Settings::default(), &Monitor::default());
    for (time, values) in [(2, [1, 7]), (1, [1, 2])] {
        replay.seek(time);
        let now = replay.moment();
        let place = (Space::Global, now.arrays().next().unwrap().address);
        assert_eq!(now.array(place, Element::Int32, &[2], 0), array(values));
    }
}

#[test]
fn an_endless_program_and_an_empty_one_can_be_replayed() {
    let mut settings = Settings::default();
    settings.budget = Some(Budget {
        work: 3_000_000,
        memory: 1 << 20,
    });
    let program = assemble(".host\nagain:\nADD R0, R0, 1\nJMP again\n");
    let mut endless = replay_with(&program, &settings);
    assert_eq!(endless.ending(), &Ending::OutOfBudget);
    endless.seek(endless.end());
    endless.seek(endless.time() - 1);
    let frame = endless.moment().frames(0)[0];
    let count = frame.value(&frame.registers()[0], Element::Int32).unwrap();
    assert_eq!(count.as_i64() as u64, endless.time().div_ceil(2));

    let program = assemble(".host\n");
    let mut empty = replay(&program);
    empty.seek(5);
    assert_eq!((empty.time(), empty.moment().address()), (0, None));
}

#[test]
fn an_assignment_by_the_host_is_a_write_that_can_be_undone() {
    let program = assemble(indoc! {r#"
        .host
            HOST "zeros(int32) -> int32[:]", 100000
            RESULT R0, 0
            ADD R1, R0, 5000
            HOST "assign(int32[:], int32)", R1, 9000, 7
            NOP
    "#});
    let mut replay = replay(&program);
    for (time, value, written_at) in [(4, 7, 3), (3, 0, 0), (5, 7, 3)] {
        replay.seek(time);
        let place = (
            Space::Global,
            replay.moment().arrays().next().unwrap().address + 13999,
        );
        let writer = replay.last_writer(place, 0, &Monitor::default()).unwrap();
        let element = replay.moment().element(place, Element::Int32, 0);
        assert_eq!(
            (element, writer.time),
            (Some(Number::Int32(value)), written_at)
        );
    }
}
