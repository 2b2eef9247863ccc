//! Tests of the text form, the picture and the graph algorithms.

mod files;
mod verifier;

use proptest::prelude::*;
use tgc_diagnostics::{FileId, Sources};

use super::testing::{check, module, programs, seeded, sources};
use super::{Cfg, Dominators, Loops, graphviz, parse, print, reachable, verify};

/// Has every operation and terminator of version 1, and is written as the printer writes.
const EVERYTHING: &str = include_str!("everything.tir");

fn reprinted(text: &str) -> String {
    let module = parse(FileId(0), text).unwrap();
    assert_eq!(verify(&module), Ok(()));
    print(&module, &Sources::default())
}

#[test]
fn every_operation_prints_as_it_was_written() {
    assert_eq!(reprinted(EVERYTHING), EVERYTHING.replace("\r\n", "\n"));
}

#[test]
fn an_intrinsic_makes_version_2_and_has_the_types_of_its_row() {
    let text =
        |line| format!("tir 2\n\nkernel k(%x: int32) {{\nentry:\n    {line}\n    return\n}}\n");
    let good = text("%0: int32 = popc int8, %x");
    assert_eq!(reprinted(&good), good);
    for (line, problem) in [
        ("%0: int32 = popc float32, %x", "does not work on `float32`"),
        (
            "%0: int64 = popc uint32, %x",
            "is `int32`, but must be `int64`",
        ),
        (
            "%0: int64 = popc int32, %x",
            "is `int64`, but must be `int32`",
        ),
    ] {
        let errors = verify(&parse(FileId(0), &text(line)).unwrap()).unwrap_err();
        assert!(errors[0].message.contains(problem), "{errors:?}");
    }
}

#[test]
fn source_positions_and_comments_are_printed_and_read() {
    let text =
        "host main() {\nentry:\n    %one: int32 = constant 1 ; why\n    return @\"a.tk\":3:1\n}\n";
    let printed = print(&module(text), &sources(text));
    insta::assert_snapshot!(printed);
    assert_eq!(
        reprinted(&printed),
        print(&module(text), &Sources::default())
    );
}

#[test]
fn mistakes_in_the_text_are_shown_in_place() {
    let cases = [
        "kernel k(%a: int) {\nentry:\n    %x: int32 = plus %a\n    %y = constant 1\n    print \"open\n    return\n}",
        "kernel k() {\nentry:\n    %x: int32 = constant 1.5\n    print \"\\q\"\n    return extra\n}",
        "kernel k() {\nentry:\n    %total: int32 = neg %totel\n    return\n}",
        "kernel k() {\nentry:\n    jump next\nnext:\n    return\nnext:\n    return\n}",
        "kernel k() {\nentry:\n    syncb\nnext:\n    return\n}",
        "kernel k() {\nentry:\n    return\n    return\n}",
        "kernel k() {\nentry:\n    call missing\n    return\n}",
        "kernel k() {\nentry:\n    return\n",
        "kernal k() {\nentry:\n    return\n}",
        "kernel k() {\n}",
    ];
    insta::assert_snapshot!(cases.map(|text| check(text).unwrap_err()).concat());
}

#[test]
fn the_version_comes_first() {
    let message = |text| parse(FileId(0), text).unwrap_err().remove(0).message;
    assert_eq!(message(""), "IR text starts with the line `tir 1`");
    assert_eq!(
        message("tir 4\n"),
        "this file has version 4 of the IR, and this tgc reads up to version 3"
    );
}

#[test]
fn text_stays_text_in_the_picture() {
    let text = "host main() {\nentry:\n    %c: bool = constant 1\n    jump loop\nloop:\n    print \"\\\"]; &lt; \\\\N\"\n    branch %c, loop, end\nend:\n    return\n}";
    insta::assert_snapshot!(graphviz(&module(text), &Sources::default(), |_, _| None));
}

#[test]
fn loops_nest_by_the_layout() {
    let module = module(
        "function f(%c: bool) {\nentry:\n jump outer\nouter:\n jump inner\ninner:\n branch %c, leave, next\nleave:\n return\nnext:\n branch %c, inner, again\nagain:\n branch %c, outer, end\nend:\n return\n}",
    );
    let cfg = Cfg::of(module.functions.values().next().unwrap());
    let loops = Loops::new(&cfg);
    let depths: Vec<_> = cfg
        .order()
        .iter()
        .map(|&block| loops.depth(block))
        .collect();
    assert_eq!(depths, [0, 1, 2, 2, 2, 1, 0]);
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn printed_ir_parses_back(text in programs()) {
        let printed = print(&module(&text), &Sources::default());
        prop_assert_eq!(reprinted(&printed), printed);
    }

    #[test]
    fn a_block_dominates_what_cannot_be_reached_without_it(text in programs()) {
        let module = module(&text);
        let function = module.functions.values().next().unwrap();
        let cfg = Cfg::of(function);
        let dominators = Dominators::new(&cfg);
        for &above in cfg.order() {
            let next = |block| function.blocks[block].terminator.successors().filter(move |_| block != above);
            let reached = reachable(vec![function.entry()], next);
            for &below in cfg.order() {
                prop_assert_eq!(dominators.dominates(above, below), below == above || !reached[below]);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn damaged_text_is_refused_or_compiles(first: prop::sample::Index, second: prop::sample::Index, swap: bool) {
        let mut words: Vec<&str> = EVERYTHING.split_inclusive([' ', '\n']).filter(|word| *word != " ").collect();
        let (first, second) = (first.index(words.len()), second.index(words.len()));
        words[first] = if swap { words[second] } else { "" };
        if let Ok(mut module) = parse(FileId(0), &words.concat()) && verify(&module).is_ok() {
            crate::optimise::optimise(&mut module, true);
            let program = crate::codegen::generate(&module, Sources::default(), 12, true);
            prop_assert_eq!(program.functions.len(), module.functions.len());
        }
    }
}
