//! The race detector against the definition: look at every pair of accesses.

use std::collections::HashSet;
use std::fmt::Write;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tgc_diagnostics::Code;

use crate::run;

const SIZE: u32 = 600;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Read,
    /// Stores this value, or for `None` the thread's own number.
    Write(Option<u32>),
    Atomic,
}

/// Element `start + by_column * x + by_row * y + by_block * b`.
#[derive(Clone, Copy, Debug)]
struct Index {
    start: u32,
    by_column: u32,
    by_row: u32,
    by_block: u32,
    /// Flips the lowest bit, which leaves the index with no formula.
    is_scrambled: bool,
}

#[derive(Clone, Debug)]
enum Statement {
    /// By the threads from `first` up to `end` whose number has no bit of `skipped`.
    Access {
        kind: Kind,
        array: usize,
        first: u32,
        end: u32,
        skipped: u32,
        index: Index,
    },
    BlockBarrier,
    /// A grid barrier, or where threads leave early, the return of this thread.
    GridBarrierOrReturn(u32),
}

#[derive(Clone, Debug)]
struct Kernel {
    blocks: u32,
    width: u32,
    height: u32,
    leaves_early: bool,
    statements: Vec<Statement>,
}

/// Mostly each thread has an element of its own, so that many kernels have no race or just one.
fn index(width: u32) -> impl Strategy<Value = Index> {
    let start = prop_oneof![4 => Just(0), 2 => 0..4u32, 1 => Just(16), 1 => Just(48)];
    let by_column = prop_oneof![5 => Just(1), 3 => 0..4u32];
    let by_row = prop_oneof![4 => Just(None), 1 => proptest::sample::select(vec![0, 1, 16, 20, 32]).prop_map(Some)];
    let by_block = prop_oneof![4 => Just(160u32), 1 => Just(100), 1 => Just(0)];
    (
        start,
        by_column,
        by_row,
        by_block,
        proptest::bool::weighted(0.1),
    )
        .prop_map(
            move |(start, by_column, by_row, by_block, is_scrambled)| Index {
                start,
                by_column,
                by_row: by_row.unwrap_or(by_column * width),
                by_block,
                is_scrambled,
            },
        )
}

/// One access, or several to the same elements; now and then more than the log of shared accesses holds.
fn accesses(width: u32) -> impl Strategy<Value = Vec<Statement>> {
    let kind = prop_oneof![3 => Just(Kind::Read), 2 => (0..2u32).prop_map(|value| Kind::Write(Some(value))), 1 => Just(Kind::Write(None)), 1 => Just(Kind::Atomic)];
    let kinds = prop_oneof![
        20 => proptest::collection::vec(kind.clone(), 1),
        10 => proptest::collection::vec(kind, 2..5),
        1 => Just(vec![Kind::Read; 17]),
    ];
    let guard = prop_oneof![4 => Just((0, 99)), 3 => (0..3u32).prop_map(|thread| (thread, thread + 1)), 1 => Just((1, 35)), 1 => Just((0, 16))];
    (kinds, 0..3usize, guard, index(width)).prop_map(|(kinds, array, (first, end), index)| {
        let access = |kind| Statement::Access {
            kind,
            array,
            first,
            end,
            skipped: 0,
            index,
        };
        kinds.into_iter().map(access).collect()
    })
}

/// A few shared accesses side by side, where it is the gaps between the threads that decide if they meet.
fn kernel_with_gaps() -> impl Strategy<Value = Kernel> {
    use proptest::sample::select;
    let access = (
        select(vec![Kind::Read, Kind::Write(None)]),
        select(vec![(0, 99), (0, 99), (0, 32), (33, 99), (2, 3)]),
        select(vec![0, 1, 2, 3, 16, 32]),
        select(vec![0, 0, 1, 2, 16, 32, 33]),
        proptest::bool::weighted(0.3),
    );
    let shape = select(vec![(40, 1), (96, 1), (16, 3)]);
    (shape, 1..3u32, proptest::collection::vec(access, 2..5)).prop_map(
        |((width, height), step, accesses)| {
            let statement = |(kind, (first, end), skipped, start, is_scrambled)| {
                let index = Index {
                    start,
                    by_column: step,
                    by_row: step * width,
                    by_block: 0,
                    is_scrambled,
                };
                Statement::Access {
                    kind,
                    array: 2,
                    first,
                    end,
                    skipped,
                    index,
                }
            };
            Kernel {
                blocks: 1,
                width,
                height,
                leaves_early: false,
                statements: accesses.into_iter().map(statement).collect(),
            }
        },
    )
}

fn kernel() -> impl Strategy<Value = Kernel> {
    let shapes = vec![(1, 1), (3, 1), (32, 1), (40, 1), (16, 3), (5, 4)];
    proptest::sample::select(shapes).prop_flat_map(|(width, height)| {
        let statements = prop_oneof![
            8 => accesses(width),
            3 => Just(vec![Statement::BlockBarrier]),
            1 => (0..3u32).prop_map(|thread| vec![Statement::GridBarrierOrReturn(thread)]),
        ];
        (
            1..4u32,
            any::<bool>(),
            proptest::collection::vec(statements, 1..9),
        )
            .prop_map(move |(blocks, leaves_early, statements)| Kernel {
                blocks,
                width,
                height,
                leaves_early,
                statements: statements.concat(),
            })
    })
}

impl Kernel {
    /// Arrays 0 and 1 are global, and 2 is shared. Each access has its statement's number beside it.
    fn assembly(&self) -> String {
        let zeros = format!("HOST \"zeros(int32) -> int32[:]\", {SIZE}");
        let mut text = format!(
            ".host\n{zeros}\nRESULT R0, 0\n{zeros}\nRESULT R1, 0\nLAUNCH k, {}, 1, 1, {}, {}, 1, R0, {SIZE}, R1, {SIZE}\n\
             .kernel k a: int32[:], b: int32[:]\n.shared_array tile int32 {SIZE}\nPARAM R0, 0\nPARAM R1, 2\nADDR R2, tile\n\
             POS R8, threadIdx.x\nPOS R9, threadIdx.y\nMADW R3, R9, {}, R8\nPOS R4, blockIdx.x\nMADW R5, R4, 100, R3\n",
            self.blocks, self.width, self.height, self.width
        );
        for (number, statement) in self.statements.iter().enumerate() {
            let code = match *statement {
                Statement::BlockBarrier => "SYNCB".to_owned(),
                Statement::GridBarrierOrReturn(thread) if self.leaves_early => {
                    format!("BNE R3, {thread}, after{number}\nEXIT")
                }
                Statement::GridBarrierOrReturn(_) => "SYNC".to_owned(),
                Statement::Access {
                    kind,
                    array,
                    first,
                    end,
                    skipped,
                    index,
                } => {
                    let Index {
                        start,
                        by_column,
                        by_row,
                        by_block,
                        ..
                    } = index;
                    let scramble = if index.is_scrambled {
                        "XOR R6, R6, 1\n"
                    } else {
                        ""
                    };
                    let element = format!(
                        "{}, R{array}, R6",
                        if array == 2 { "shared" } else { "global" }
                    );
                    let access = match kind {
                        Kind::Read => format!("LOAD R7, {element}"),
                        Kind::Write(None) => format!("STORE {element}, R5"),
                        Kind::Write(Some(value)) => format!("STORE {element}, {value}"),
                        Kind::Atomic => format!("ATOMADD R7, {element}, 1"),
                    };
                    format!(
                        "BLT R3, {first}, after{number}\nBGE R3, {end}, after{number}\n\
                         AND R6, R3, {skipped}\nBNE R6, 0, after{number}\nMADW R6, R4, {by_block}, {start}\n\
                         MADW R6, R8, {by_column}, R6\nMADW R6, R9, {by_row}, R6\n{scramble}{access} ;{number}"
                    )
                }
            };
            writeln!(text, "{code}\nafter{number}:").unwrap();
        }
        text
    }

    /// The statement by which a thread returns, if any.
    fn leaves_at(&self, thread: u32) -> usize {
        let is_its_return = |statement: &Statement| {
            self.leaves_early
                && matches!(*statement, Statement::GridBarrierOrReturn(leaver) if leaver == thread)
        };
        self.statements
            .iter()
            .position(is_its_return)
            .unwrap_or(usize::MAX)
    }

    fn events(&self) -> Vec<Event> {
        let mut events = Vec::new();
        for (number, statement) in self.statements.iter().enumerate() {
            let Statement::Access {
                kind,
                array,
                first,
                end,
                skipped,
                index,
            } = *statement
            else {
                continue;
            };
            for block in 0..self.blocks {
                for thread in (first..end.min(self.width * self.height))
                    .filter(|&thread| thread & skipped == 0 && number < self.leaves_at(thread))
                {
                    let kind = if kind == Kind::Write(None) {
                        Kind::Write(Some(100 * block + thread))
                    } else {
                        kind
                    };
                    let position = index.start
                        + index.by_column * (thread % self.width)
                        + index.by_row * (thread / self.width)
                        + index.by_block * block;
                    let element = (
                        array,
                        position ^ u32::from(index.is_scrambled),
                        (array == 2).then_some(block),
                    );
                    events.push(Event {
                        number,
                        block,
                        thread,
                        kind,
                        element,
                    });
                }
            }
        }
        events
    }

    /// For events in the order of their statements.
    fn races(&self, a: &Event, b: &Event) -> bool {
        let both_pass = |&number: &usize| number < self.leaves_at(a.thread);
        let orders = |number: usize| match self.statements[number] {
            Statement::BlockBarrier => a.block == b.block,
            Statement::GridBarrierOrReturn(_) => !self.leaves_early,
            Statement::Access { .. } => false,
        };
        a.element == b.element
            && (a.block, a.thread) != (b.block, b.thread)
            && a.kind != b.kind
            && !(a.number..b.number).filter(both_pass).any(orders)
    }
}

struct Event {
    number: usize,
    block: u32,
    thread: u32,
    /// Two accesses of equal kinds never race: reads, atomics, or stores of one value.
    kind: Kind,
    element: (usize, u32, Option<u32>),
}

fn check(kernel: &Kernel) -> Result<(), TestCaseError> {
    let mut events = kernel.events();
    events.sort_by_key(|event| event.element);
    let (mut racing, mut overwriting) = (HashSet::new(), HashSet::new());
    for events in events.chunk_by(|a, b| a.element == b.element) {
        // Of a block's stores to one element, a report shows the last, which may not be the one that differs.
        let stores = || {
            events
                .iter()
                .filter(|event| matches!(event.kind, Kind::Write(_)))
        };
        if stores().any(|a| stores().any(|b| a.number <= b.number && kernel.races(a, b))) {
            overwriting.extend(stores().map(|event| event.number));
        }
        for (index, a) in events.iter().enumerate() {
            racing.extend(
                events[index..]
                    .iter()
                    .filter(|b| kernel.races(a, b))
                    .flat_map(|b| [a.number, b.number]),
            );
        }
    }
    let text = kernel.assembly();
    let statement_at = |end: u32| {
        text[end as usize..]
            .lines()
            .next()?
            .strip_prefix(" ;")?
            .parse::<usize>()
            .ok()
    };
    let diagnostics = run(&text).outcome.diagnostics;
    let races = diagnostics
        .iter()
        .filter(|found| found.code == Code::DataRace);
    let spans = races.flat_map(|race| race.labels.iter().map(|label| label.span).chain(race.span));
    let reported: HashSet<usize> = spans.filter_map(|span| statement_at(span.end)).collect();
    let arrays = |statements: &HashSet<usize>| -> HashSet<usize> {
        events
            .iter()
            .filter(|event| statements.contains(&event.number))
            .map(|event| event.element.0)
            .collect()
    };
    prop_assert_eq!(arrays(&reported), arrays(&racing), "{}", text);
    prop_assert!(
        reported.is_subset(&(&racing | &overwriting)),
        "{:?} is not within {:?} for\n{}",
        reported,
        racing,
        text
    );
    Ok(())
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn exactly_the_arrays_with_a_racing_pair_are_reported(kernel in kernel()) {
        check(&kernel)?;
    }

    #[test]
    fn threads_with_gaps_between_them_race_only_where_they_meet(kernel in kernel_with_gaps()) {
        check(&kernel)?;
    }
}
