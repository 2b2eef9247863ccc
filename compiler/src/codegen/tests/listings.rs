//! Each snapshot holds some IR, and then its assembly.

use indoc::indoc;
use insta::assert_snapshot;
use tgc_assembler::{Program, print, validate};

use crate::codegen::generate;
use crate::ir::testing::{module, sources};

fn program(text: &str, registers: u32, optimised: bool) -> Program {
    let program = generate(&module(text), sources(text), registers, optimised);
    assert_eq!(validate(&program), Ok(()));
    program
}

/// Without the places in the source, which would be the IR over again.
fn listing(text: &str, mut program: Program) -> String {
    program
        .code
        .iter_mut()
        .for_each(|instruction| instruction.span = None);
    program
        .functions
        .iter_mut()
        .for_each(|function| function.span = None);
    program
        .arrays
        .iter_mut()
        .for_each(|array| array.span = None);
    program.sources = Default::default();
    format!("{text}\n; becomes\n\n{}", print(&program))
}

fn assembly(text: &str) -> String {
    listing(text, program(text, 256, true))
}

#[test]
fn every_operation_has_its_instructions() {
    let text = include_str!("../../ir/tests/everything.tir").trim_start_matches("tir 1");
    assert_snapshot!(listing("; everything.tir", program(text, 256, true)));
}

#[test]
fn a_loop_has_no_copies_and_ends_in_one_branch() {
    assert_snapshot!(assembly(indoc! {"
        function total(%a: float32[:,:], %row: int32) -> float32 {
        entry:
            %zero: int32 = constant 0
            %one: int32 = constant 1
            %nought: float32 = constant 0.0
            %n: int32 = dimension 1, %a
            jump for_3(%zero, %nought)
        for_3(%i: int32, %sum: float32):
            %more: bool = slt %i, %n
            branch %more, body_3, end_3
        body_3:
            %x: float32 = load %a, %row, %i
            %new: float32 = add %sum, %x
            %next: int32 = addw %i, %one
            jump for_3(%next, %new)
        end_3:
            return %sum
        }
    "}));
}

#[test]
fn a_float_comparison_is_never_turned_round() {
    assert_snapshot!(assembly(indoc! {"
        function below(%x: float64, %y: float64, %n: int32) -> int32 {
        entry:
            %less: bool = slt %x, %y
            %zero: int32 = constant 0
            branch %less, then_2, end_2(%zero)
        then_2:
            %twice: int32 = add %n, %n
            jump end_2(%twice)
        end_2(%result: int32):
            return %result
        }
    "}));
}

#[test]
fn copies_on_a_back_edge_stay_inside_the_loop() {
    assert_snapshot!(assembly(indoc! {"
        function swap(%x: int32, %y: int32) -> int32 {
        entry:
            jump while_2(%x, %y)
        while_2(%a: int32, %b: int32):
            %wrong: bool = sgt %a, %b
            branch %wrong, while_2(%b, %a), end_2
        end_2:
            return %a
        }
    "}));
}

#[test]
fn dense_cases_get_a_table_and_sparse_ones_a_search() {
    assert_snapshot!(assembly(indoc! {"
        function pick(%n: int32, %m: int64) -> int32 {
        entry:
            switch %n, 1 -> case_3, 2 -> case_5, 3 -> case_3, 5 -> case_5, default -> case_7
        case_3:
            switch %m, 1 -> case_5, 10 -> case_7, 100 -> case_5, 1000 -> case_5, default -> case_7
        case_5:
            return %n
        case_7:
            %zero: int32 = constant 0
            return %zero
        }
    "}));
}

#[test]
fn empty_loops_neither_branch_to_themselves_nor_share_a_start() {
    assert_snapshot!(assembly(indoc! {"
        kernel spin(%c: bool) {
        entry:
            jump outer_1
        outer_1:
            jump inner_2
        inner_2:
            branch %c, inner_2, next_1
        next_1:
            jump outer_1
        }
    "}));
}

#[test]
fn unoptimised_variables_own_instructions_and_outlive_their_last_use() {
    let text = indoc! {r#"
        function f(%n: int32) -> int32 {
        entry:
            bind "n", %n
            %x: int32 = constant 5
            bind "x", %x
            bind "y", %x @3:5
            %square: int32 = mul %n, %x
            %z: int32 = add %square, %x
            bind "z", %z
            return %z
        }
    "#};
    assert_snapshot!(listing(text, program(text, 256, false)));
}

#[test]
fn values_outside_the_loop_are_spilled_first() {
    let names = |pattern: &str| {
        (0..14)
            .map(|n| pattern.replace('#', &n.to_string()))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let text = format!(
        "function f(%n: int32, {}) -> {} {{\nentry:\n    jump while_2(%n)\nwhile_2(%i: int32):\n    \
         %next: int32 = add %i, %v13\n    %more: bool = slt %next, %v12\n    \
         branch %more, while_2(%next), end_2\nend_2:\n    return {}\n}}\n",
        names("%v#: int32"),
        names("int32"),
        names("%v#"),
    );
    assert_snapshot!(listing(&text, program(&text, 12, true)));
}
