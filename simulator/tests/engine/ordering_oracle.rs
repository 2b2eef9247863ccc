//! The checker for fences and warp barriers against the definition: build the whole graph of
//! happens-before, and look at every pair of accesses.
//!
//! A generated kernel prints each thing that a thread does, which gives the order of its atomics.

use std::collections::BTreeMap;
use std::fmt::Write;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tgc_diagnostics::{Code, Severity, Span};

use crate::run;

/// The threads of each block that act. The others only pass barriers.
const CAST: [u32; 4] = [0, 1, 2, 32];
const BLOCKS: u32 = 3;
/// Arrays 0 and 1 are global, and 2 is shared. Locks have an array to themselves.
const SHARED: usize = 2;
const LOCKS: usize = 3;

/// A bit for each member of the cast, in each block.
type Actors = u32;
const ALL: Actors = (1 << (4 * BLOCKS)) - 1;
/// An array, and an index.
type Element = (usize, u32);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Action {
    Read(Element),
    Write(Element, u32),
    /// Adds 1 or 0, and uses the old value or not.
    Atomic {
        element: Element,
        changes: bool,
        is_used: bool,
    },
    Acquire(Element),
    Release(Element),
    Fence {
        across_blocks: bool,
    },
    WarpBarrier,
    BlockBarrier,
    GridBarrier,
}

/// Some threads do some things. Under a lock, one thread at a time does them all.
type Statement = (Actors, Vec<Action>);

fn actors() -> impl Strategy<Value = Actors> {
    let one = || (0..4 * BLOCKS).prop_map(|bit| 1 << bit);
    prop_oneof![4 => one(), 1 => (one(), one()).prop_map(|(a, b): (u32, u32)| a | b)]
}

fn fence() -> impl Strategy<Value = Vec<Action>> {
    prop_oneof![
        5 => Just(vec![Action::Fence { across_blocks: true }]),
        2 => Just(vec![Action::Fence { across_blocks: false }]),
        1 => Just(vec![]),
    ]
}

fn access(element: Element) -> impl Strategy<Value = Action> {
    prop_oneof![
        3 => Just(Action::Read(element)),
        4 => (0..3u32).prop_map(move |value| Action::Write(element, value)),
        1 => any::<bool>().prop_map(move |is_used| Action::Atomic { element, changes: true, is_used }),
    ]
}

/// A barrier that `actor` passes, and a thread that passes it too; or no barrier, and mostly `actor` itself.
fn barrier(actor: u32) -> impl Strategy<Value = (Vec<Statement>, u32)> {
    let first = actor / 4 * 4;
    let warp_barrier = (0..3u32, 0..8u32).prop_map(move |(other, more)| {
        let lanes = (more | 1 << other | 1 << (actor % 4)) & 7;
        (
            vec![(lanes << first, vec![Action::WarpBarrier])],
            first + other,
        )
    });
    prop_oneof![
        8 => Just((vec![], actor)),
        1 => (first..first + 4).prop_map(|other| (vec![], other)),
        3 => (first..first + 4).prop_map(|other| (vec![(ALL, vec![Action::BlockBarrier])], other)),
        3 => warp_barrier,
    ]
}

/// Follows an element from thread to thread, through `links` barriers, fences and flags.
fn chain(element: Element, actor: u32, links: u32) -> BoxedStrategy<Vec<Statement>> {
    if links == 0 {
        return access(element)
            .prop_map(move |it| vec![(1 << actor, vec![it])])
            .boxed();
    }
    let flag = prop_oneof![4 => Just((1, 1)), 1 => Just((SHARED, 1))];
    let atomics = (
        flag,
        prop::bool::weighted(0.95),
        any::<bool>(),
        actor / 4 * 4..4 * BLOCKS,
    );
    (barrier(actor), fence(), atomics)
        .prop_flat_map(move |((mut statements, actor), fence, atomics)| {
            let (flag, changes, is_used, next) = atomics;
            let atomic = move |changes, is_used| {
                vec![Action::Atomic {
                    element: flag,
                    changes,
                    is_used,
                }]
            };
            // Four links are one flag: before a fence, an atomic that signals, one that sees it, a fence.
            let (action, actor) = match links % 4 {
                3 => {
                    statements.push((1 << actor, atomic(changes, is_used)));
                    (atomic(is_used, changes), next)
                }
                1 => (vec![], actor),
                _ => (fence, actor),
            };
            statements.push((1 << actor, action));
            chain(element, actor, links - 1)
                .prop_map(move |rest| [statements.clone(), rest].concat())
        })
        .boxed()
}

fn statements() -> impl Strategy<Value = Vec<Statement>> {
    let element = || prop_oneof![4 => Just((0, 0)), 3 => Just((SHARED, 0)), 2 => Just((1, 0)), 1 => Just((1, 1))];
    let links = proptest::sample::select(vec![1, 4, 4, 4, 8]);
    let flag = (element(), 0..4 * BLOCKS, links).prop_flat_map(|(element, actor, links)| {
        (chain(element, actor, 0), chain(element, actor, links)).prop_map(|(a, b)| [a, b].concat())
    });
    let inside =
        element().prop_flat_map(|element| proptest::collection::vec(access(element), 1..3));
    let lock =
        (actors(), actors(), fence(), inside, fence()).prop_map(|(a, b, first, inside, second)| {
            let (acquire, release) = (Action::Acquire((LOCKS, 0)), Action::Release((LOCKS, 0)));
            vec![(
                a | b | a << 1 & ALL,
                [vec![acquire], first, inside, second, vec![release]].concat(),
            )]
        });
    prop_oneof![
        6 => flag,
        3 => lock,
        1 => (actors(), element().prop_flat_map(access)).prop_map(|(actors, it)| vec![(actors, vec![it])]),
        1 => Just(vec![(ALL, vec![Action::GridBarrier])]),
    ]
}

/// Each access has its array's number beside it. An event prints its statement, action, block and thread.
fn assembly(statements: &[Statement]) -> String {
    let array = |register| format!("HOST \"zeros(int32) -> int32[:]\", 2\nRESULT R{register}, 0\n");
    let mut text = format!(
        ".host\n{}LAUNCH k, {BLOCKS}, 1, 1, 33, 1, 1, R0, 2, R1, 2, R2, 2\n\
         .kernel k a: int32[:], b: int32[:], locks: int32[:]\n.shared_array tile int32 2\n\
         PARAM R0, 0\nPARAM R1, 2\nADDR R2, tile\nPARAM R3, 4\nPOS R4, blockIdx.x\nPOS R5, threadIdx.x\n\
         MIN R6, R5, 3\nMADW R6, R4, 4, R6\nBLT R5, 3, cast\nBEQ R5, 32, cast\nSET R6, 30\ncast:\nSHL R6, 1, R6\nFENCEB\n",
        [0, 1, 2].map(array).concat()
    );
    for (number, (actors, actions)) in statements.iter().enumerate() {
        let is_for_all = matches!(actions[..], [Action::BlockBarrier | Action::GridBarrier]);
        let guard = format!("AND R7, R6, {actors}\nBEQ R7, 0, after{number}\n");
        text += if is_for_all { "" } else { &guard };
        for (step, action) in actions.iter().enumerate() {
            let at = |(array, index): Element| {
                format!(
                    "{}, R{array}, {index}",
                    if array == SHARED { "shared" } else { "global" }
                )
            };
            let code = match *action {
                Action::Read(element) => format!("LOAD R7, {} ;{}", at(element), element.0),
                Action::Write(element, value) => {
                    format!("STORE {}, {value} ;{}", at(element), element.0)
                }
                Action::Atomic {
                    element,
                    changes,
                    is_used,
                } => {
                    let then = if is_used { "\nSET R8, R9" } else { "" };
                    format!(
                        "ATOMADD R9, {}, {} ;{}{then}",
                        at(element),
                        u32::from(changes),
                        element.0
                    )
                }
                Action::Acquire(lock) => format!(
                    "spin{number}:\nATOMCAS R9, {}, 0, 1\nBNE R9, 0, spin{number}",
                    at(lock)
                ),
                Action::Release(lock) => format!("ATOMEXCH R9, {}, 0", at(lock)),
                Action::Fence {
                    across_blocks: true,
                } => "FENCE".to_owned(),
                Action::Fence {
                    across_blocks: false,
                } => "FENCEB".to_owned(),
                Action::WarpBarrier => {
                    format!("SYNCWARP {}", (actors | actors >> 4 | actors >> 8) & 7)
                }
                Action::BlockBarrier => "SYNCB".to_owned(),
                Action::GridBarrier => "SYNC".to_owned(),
            };
            let print = format!("PRINT \"{number} {step} {{int32}} {{int32}}\\n\", R4, R5");
            let [first, second] = if is_for_all {
                [print, code]
            } else {
                [code, print]
            };
            writeln!(text, "{first}\n{second}").unwrap();
        }
        writeln!(text, "after{number}:").unwrap();
    }
    text
}

#[derive(Clone, Copy)]
struct Event {
    statement: usize,
    action: Action,
    block: u32,
    thread: u32,
}

impl Event {
    /// Its element, with the block for a shared one.
    fn place(&self) -> Option<(Element, Option<u32>)> {
        use Action::*;
        let (Read(element)
        | Write(element, _)
        | Atomic { element, .. }
        | Acquire(element)
        | Release(element)) = self.action
        else {
            return None;
        };
        Some((element, (element.0 == SHARED).then_some(self.block)))
    }

    fn is_atomic(&self) -> bool {
        matches!(
            self.action,
            Action::Atomic { .. } | Action::Acquire(_) | Action::Release(_)
        )
    }

    fn signals(&self) -> bool {
        self.is_atomic() && !matches!(self.action, Action::Atomic { changes: false, .. })
    }

    fn listens(&self) -> bool {
        matches!(
            self.action,
            Action::Atomic { is_used: true, .. } | Action::Acquire(_)
        )
    }
}

/// For each event, the events that come before it, or that it is.
type Relation = Vec<Vec<bool>>;

fn closed(mut before: Relation) -> Relation {
    for middle in 0..before.len() {
        let through = before[middle].clone();
        for row in before.iter_mut().filter(|row| row[middle]) {
            row.iter_mut()
                .zip(&through)
                .for_each(|(edge, more)| *edge |= more);
        }
    }
    before
}

/// For each array with a race, how grave the worst is.
fn races(events: &[Event]) -> BTreeMap<usize, Severity> {
    let all = || 0..events.len();
    let is_direct = |a: usize, b: usize| {
        let (first, second) = (events[a], events[b]);
        let is_one_barrier = first.statement == second.statement
            && match first.action {
                Action::WarpBarrier | Action::BlockBarrier => first.block == second.block,
                action => action == Action::GridBarrier,
            };
        is_one_barrier || (a <= b && (first.block, first.thread) == (second.block, second.thread))
    };
    let by_barriers = closed(
        all()
            .map(|b| all().map(|a| is_direct(a, b)).collect())
            .collect(),
    );

    let is_seen = |signal: usize, listener: usize| {
        let place = events[signal].place();
        let overwrites = |it: &Event| it.place() == place && matches!(it.action, Action::Write(..));
        signal < listener
            && events[listener].place() == place
            && !events[signal..listener].iter().any(overwrites)
    };
    let reaches = |fence: usize, other: usize| match events[fence].action {
        Action::Fence { across_blocks } => {
            across_blocks || events[fence].block == events[other].block
        }
        _ => false,
    };
    let (mut ordered, mut heard) = (by_barriers.clone(), Vec::new());
    for signal in all().filter(|&it| events[it].signals()) {
        for listener in all().filter(|&it| events[it].listens() && is_seen(signal, it)) {
            for release in all().filter(|&it| by_barriers[signal][it] && reaches(it, listener)) {
                heard.push((release, listener));
                for acquire in all().filter(|&it| by_barriers[it][listener] && reaches(it, release))
                {
                    ordered[acquire][release] = true;
                }
            }
        }
    }
    let ordered = closed(ordered);

    let is_nearly_ordered = |a: usize, b: usize| {
        let mut heard = heard.iter();
        ordered[b][a]
            || heard.any(|&(release, listener)| {
                ordered[release][a] && listener != b && by_barriers[b][listener]
            })
    };
    let mut worst = BTreeMap::new();
    for (a, b) in all().flat_map(|b| (0..b).map(move |a| (a, b))) {
        let (first, second) = (events[a], events[b]);
        let Some(((array, _), _)) = first.place().filter(|&place| second.place() == Some(place))
        else {
            continue;
        };
        if first.action == second.action || (first.is_atomic() && second.is_atomic()) {
            continue;
        }
        // An atomic also comes before any that reads what it left.
        let observes = |&it: &usize| {
            first.is_atomic() && events[it].listens() && events[it].place() == first.place()
        };
        let mut starts = (a..b).filter(observes).chain([a]);
        if starts.clone().any(|start| ordered[b][start]) {
            continue;
        }
        if starts.any(|start| is_nearly_ordered(start, b)) {
            worst.entry(array).or_insert(Severity::Warning);
        } else {
            worst.insert(array, Severity::Error);
        }
    }
    worst
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(3), failure_persistence: None, max_shrink_iters: 300, ..Config::default() })]

    #[test]
    fn each_array_gets_the_report_that_its_worst_pair_deserves(parts in proptest::collection::vec(statements(), 1..4)) {
        let statements = parts.concat();
        let text = assembly(&statements);
        let run = run(&text);
        let event = |line: &str| {
            let numbers: Vec<u32> = line.split(' ').map(|word| word.parse().ok()).collect::<Option<_>>()?;
            let (statement, block, thread) = (numbers[0] as usize, numbers[2], numbers[3]);
            Some(Event { statement, action: statements[statement].1[numbers[1] as usize], block, thread })
        };
        let events: Vec<Event> = run.text.lines().map_while(event).filter(|it| CAST.contains(&it.thread)).collect();
        let array_at = |span: Span| usize::from(text.as_bytes()[span.end as usize + 2] - b'0');
        let (mut reported, expected) = (BTreeMap::new(), races(&events));
        for found in run.outcome.diagnostics.iter().filter(|it| it.code != Code::UninitializedRead) {
            prop_assert_eq!(found.code, Code::DataRace, "{}", run.text);
            let own = array_at(found.span.unwrap());
            let mut graded = vec![(own, found.severity)];
            // Races that lack the same fence share a report, which is as grave as the worst of them.
            let shared = found.labels.iter().filter(|it| it.message == "this races too");
            for array in shared.map(|it| array_at(it.span)).filter(|&it| it != own) {
                graded.push((array, *expected.get(&array).filter(|_| found.is_error()).unwrap_or(&found.severity)));
            }
            for (array, severity) in graded {
                let worst = reported.entry(array).or_insert(severity);
                *worst = if severity == Severity::Error { severity } else { *worst };
            }
        }
        prop_assert_eq!(reported, expected, "{:?}\n{}", statements, text);
    }
}
