//! Tests of reading: JSON, variables, and blocks in any order.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::test_runner::TestRng;
use tgc_diagnostics::{Code, Diagnostic, FileId, Sources};

use super::EVERYTHING;
use crate::ir::testing::{Event, evaluate, module, programs, seeded};
use crate::ir::{Cfg, Function, Module, Style, parse, print, print_as, reachable, read};

const JSON: Style = Style {
    json: true,
    before_ssa: false,
};

fn read_any(text: &str) -> Result<Module, Vec<Diagnostic>> {
    read(FileId(0), text, false)
}

fn printed(module: &Module, style: Style) -> String {
    print_as(module, &Sources::default(), style)
}

fn only_function(module: &Module) -> &Function {
    module.functions.values().next().unwrap()
}

fn events(module: &Module) -> Vec<Event> {
    evaluate(only_function(module)).events
}

fn shuffled(module: &Module, random: &mut TestRng) -> String {
    let mut module = module.clone();
    for function in module.functions.values_mut() {
        function.layout[1..].sort_by_cached_key(|_| random.next_u32());
    }
    print(&module, &Sources::default())
}

fn randoms() -> impl Strategy<Value = TestRng> {
    Just(()).prop_perturb(|(), random| random)
}

/// Blocks that go anywhere, and assign any of three variables, until the fuel runs out.
fn tangle(random: &mut TestRng) -> String {
    let mut below = |limit: u32| random.next_u32() % limit;
    let mut text =
        "tir 3\nhost main() {\nentry:\n%fuel: int32 = constant 40\n%one: int32 = constant 1\n\
        %v0: int32 = constant 2\n%v1: int32 = constant 3\n%v2: int32 = constant 5\njump b0\n"
            .to_owned();
    let count = 1 + below(7);
    for block in 0..count {
        let [a, b, c] = [(); 3].map(|()| below(3));
        let [first, second, third] = [(); 3].map(|()| below(count));
        let end = match below(4) {
            0 => format!("jump b{first}"),
            1 => format!("switch %n, 1 -> b{first}, 2 -> b{second}, default -> b{third}"),
            _ => format!("%c: bool = sgt %n, %one\nbranch %c, b{first}, b{second}"),
        };
        let assignment = match below(2) {
            0 => format!("set %v{b}"),
            _ => format!("addw %v{b}, %fuel"),
        };
        let _ = writeln!(
            text,
            "b{block}:\n%fuel: int32 = sub %fuel, %one\n%c: bool = slt %fuel, %one\nbranch %c, end, body{block}\n\
            body{block}:\n%v{a}: int32 = {assignment}\nprint \"{{int32}}\", %v{c}\n%n: int32 = host random\n{end}"
        );
    }
    text + "end:\nreturn\n}\n"
}

/// By the definition: no cycle is left without the edges that go to a dominator.
fn is_reducible(function: &Function) -> bool {
    let next = |block| function.blocks[block].terminator.successors();
    let dominates = |above, below| {
        let around = |block| next(block).filter(move |_| block != above);
        above == below || !reachable(vec![function.entry()], around)[below]
    };
    let forwards = |block| next(block).filter(move |&target| !dominates(target, block));
    let cfg = Cfg::of(function);
    let mut blocks = cfg.order().iter();
    blocks.all(|&block| !reachable(forwards(block).collect(), forwards)[block])
}

#[test]
fn json_holds_every_operation() {
    let json = printed(&parse(FileId(0), EVERYTHING).unwrap(), JSON);
    let back = printed(&read_any(&json).unwrap(), Style::default());
    assert_eq!(back, EVERYTHING.replace("\r\n", "\n"));
}

#[test]
fn constants_keep_their_bits_in_json() {
    let text = "tir 1\n\nhost main() {\nentry:
    %0: float32 = constant nan
    %1: float64 = constant -inf
    %2: float32 = constant -0.0
    %3: float32 = constant 1e-45
    %4: int64 = constant -9223372036854775808
    print \"\\u{1b}\\\"é\\n\"
    return\n}\n";
    let json = printed(&read_any(text).unwrap(), JSON);
    assert_eq!(printed(&read_any(&json).unwrap(), Style::default()), text);
}

#[test]
fn ssa_is_pruned_and_a_path_without_an_assignment_gives_zero() {
    let text = "tir 3
function f(%n: int32, %c: bool) -> int32 {
top:
    %dead: int32 = neg %n
    branch %c, once, again
once:
    %x: int32 = set %n
    %dead: int32 = neg %n
    jump again
again:
    %n: int32 = add %n, %x
    %c: bool = slt %n, %x
    branch %c, top, end
end:
    return %n
}";
    insta::assert_snapshot!(printed(&read_any(text).unwrap(), Style::default()));
}

#[test]
fn a_barrier_that_follows_a_loop_is_moved_out_of_it() {
    let order = |work: &str, round_ends: &str| {
        let text = format!(
            "tir 1\nkernel k(%c: bool) {{\nentry:\njump top\ntop:\nbranch %c, round, out\nout:\n{work}\njump end\n\
            round:\n{round_ends}\nend:\nreturn\n}}\nfunction wait() {{\nentry:\nsyncb\nreturn\n}}"
        );
        let module = read_any(&text).unwrap();
        let labels = only_function(&module)
            .blocks_in_order()
            .map(|it| it.label.as_str());
        labels.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(order("syncb", "jump top"), "entry top round out end");
    assert_eq!(order("call wait", "jump top"), "entry top round out end");
    let leaves_early = "branch %c, early, next\nnext:\njump top\nearly:\nexit";
    assert_eq!(
        order("syncb\nreturn\nunreached:", leaves_early),
        "entry top round next early out"
    );
    // These are the arms of a spin lock, and of a `break` that some threads do not take.
    assert_eq!(order("", "jump top"), "entry top out round end");
    assert_eq!(
        order("syncb", leaves_early),
        "entry top out round next early end"
    );
    assert_eq!(
        order("syncb", "branch %c, top, end"),
        "entry top out round end"
    );
}

#[test]
fn parameters_that_swap_or_outlive_a_round_keep_their_copies() {
    let text = "host main() {
entry:
    %zero: int32 = constant 0
    %one: int32 = constant 1
    %end: int32 = constant 3
    jump loop(%zero, %end, %zero)
loop(%a: int32, %b: int32, %i: int32):
    print \"{int32}\", %a
    %next: int32 = add %i, %one
    %c: bool = slt %next, %end
    branch %c, loop(%b, %a, %next), after
after:
    branch %c, last(%a), last(%i)
last(%x: int32):
    print \"{int32}\", %x
    return
}";
    let style = Style {
        before_ssa: true,
        ..Style::default()
    };
    let before = printed(&module(text), style);
    assert_eq!(events(&read_any(&before).unwrap()), events(&module(text)));
    assert!(!before.contains("):"), "{before}");
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn shuffled_blocks_do_the_same(text in programs(), mut random in randoms()) {
        let module = module(&text);
        let arranged = read_any(&shuffled(&module, &mut random)).unwrap();
        prop_assert_eq!(format!("{:?}", events(&arranged)), format!("{:?}", events(&module)));
    }

    #[test]
    fn leaving_ssa_and_building_it_change_nothing(text in programs(), json: bool) {
        let module = module(&text);
        let before = printed(&module, Style { json, before_ssa: true });
        let [found, expected] = [&read_any(&before).unwrap(), &module].map(|it| evaluate(only_function(it)));
        prop_assert_eq!(format!("{:?}", found.events), format!("{:?}", expected.events));
        prop_assert_eq!(found.variables, expected.variables);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_graph_is_arranged_unless_it_is_irreducible(mut random in randoms()) {
        let written = parse(FileId(0), &tangle(&mut random)).unwrap();
        let read = read_any(&shuffled(&written, &mut random));
        if is_reducible(only_function(&written)) {
            let mut module = read.unwrap();
            prop_assert_eq!(events(&module), events(&written));
            crate::optimise::optimise(&mut module, true);
            let before = printed(&module, Style { json: false, before_ssa: true });
            prop_assert_eq!(events(&read_any(&before).unwrap()), events(&written));
        } else {
            prop_assert_eq!(read.unwrap_err()[0].code, Code::Unsupported);
        }
    }

    #[test]
    fn damaged_json_is_refused_or_analysed(first: prop::sample::Index, second: prop::sample::Index) {
        static TEXT: std::sync::LazyLock<String> =
            std::sync::LazyLock::new(|| printed(&parse(FileId(0), EVERYTHING).unwrap(), JSON));
        // The odd pieces are the strings.
        let mut pieces: Vec<&str> = TEXT.split('"').collect();
        let [first, second] = [first, second].map(|it| 2 * it.index(pieces.len() / 2) + 1);
        pieces[first] = pieces[second];
        let file = tgc_diagnostics::SourceFile::new("a.json", &pieces.join("\""));
        let found = crate::analyse_ir(file.into(), &crate::Options::default());
        prop_assert!(found.can_run || found.diagnostics[0].span.is_some());
    }
}
