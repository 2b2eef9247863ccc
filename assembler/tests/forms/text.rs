//! What good text means, and how it prints.

use indoc::indoc;
use tgc_assembler::{Number, Operand, Program, decode, encode, print, print_instruction};

use crate::{BARE, SECTIONS, assemble};

fn instructions(program: &Program) -> Vec<String> {
    (0..program.code.len() as u32)
        .map(|address| print_instruction(program, address))
        .collect()
}

/// The address that an instruction's last operand names, if it is a label.
fn target(program: &Program, address: usize) -> Option<u32> {
    match program.code[address].operands.last() {
        Some(&Operand::Label(id)) => Some(program.label(id).address),
        _ => None,
    }
}

#[test]
fn a_program_prints_with_its_source_lines_and_variables() {
    insta::assert_snapshot!(print(&assemble(SECTIONS)));
}

#[test]
fn a_bare_program_prints_its_directives_as_comments() {
    insta::assert_snapshot!(print(&assemble(BARE)));
}

#[test]
fn spelling_is_as_loose_as_in_tinygpu() {
    let program = assemble(
        "set r0 3 ; für \"x:\r\n\tMul R1,r07,,r0\n\nnop;\nsT\tr2 ,-1;no blank\nadd.f32 r0 r0 2",
    );
    assert_eq!(
        instructions(&program),
        [
            "SET R0, 3",
            "MUL R1, R7, R0",
            "NOP",
            "ST R2, -1",
            "ADD.F32 R0, R0, 2.0"
        ]
    );
}

#[test]
fn a_label_may_be_called_almost_anything() {
    let labels = "d0 S1 sd2 global result r ADD .L1 .data @top $x a-b a:b x: it's \"q\" \"q 0x10 1.5 inf 5L 1st 循环 threadIdx.x -> a[";
    for label in labels.split(' ') {
        let program = assemble(&format!("JMP {label}\n{label}: ; here\nSET R0, {label}\n"));
        assert_eq!(
            [target(&program, 0), target(&program, 1)],
            [Some(1); 2],
            "{label}"
        );
        assert_eq!(
            encode(&assemble(&print(&program))),
            encode(&program),
            "{label}"
        );
    }
}

#[test]
fn a_label_hides_nothing_where_no_label_can_stand() {
    let program = assemble(
        "D0: S1: shared: r1: 7:\nADD.I64 D0, D0, 1\nRELOAD R0, S1\nLOAD R0, shared, r1, 7",
    );
    assert_eq!(
        instructions(&program),
        [
            "ADD.I64 D0, D0, 1",
            "RELOAD R0, S1",
            "LOAD R0, shared, R1, 7"
        ]
    );
}

#[test]
fn labels_share_lines_and_addresses() {
    let program = assemble("a:\nb :\nc: d:NOP\nStep 2:\ne: PRINT \"x: ; y:\"\nf:\nF:");
    let labels: Vec<_> = program
        .labels
        .iter()
        .map(|label| (label.name.as_str(), label.address))
        .collect();
    assert_eq!(
        labels,
        [
            ("a", 0),
            ("b", 0),
            ("c", 0),
            ("d", 0),
            ("e", 1),
            ("f", 2),
            ("F", 2)
        ]
    );
    assert_eq!(instructions(&program), ["NOP", "PRINT \"x: ; y:\""]);
}

#[test]
fn only_our_directives_are_read_from_comments() {
    let program = assemble(indoc! {"
        ;...
        ;.5 of the data
        ;. threads 1
        ; .threads 2
        ;;.threads 3
        ;.thread safety matters
        ;.
        NOP ;.threads 4
          ;.blocks 5 ; five
        .MEMORY 0x40
        ;.data 2, 1.5f, -3
    "});
    let launch = &program.bare;
    assert_eq!(
        (launch.blocks, launch.threads, launch.memory_words),
        (5, 8, 64)
    );
    assert_eq!(launch.data, [(2, vec![0x3FC0_0000, -3])]);
}

#[test]
fn sizes_that_flags_can_replace_are_not_compared() {
    let program = assemble(".registers 8\n.memory 1\n.data 5 1\n.array a 9 9\nSET R20, 1\nJMP -5");
    assert_eq!(program.bare.registers, Some(8));
}

#[test]
fn values_are_typed_by_their_spelling() {
    let program =
        assemble(r#"PRINT "{int32}{int64}{float32}{float64}", 0xFFFFFFFF, 5L, 1.5f, 1.5"#);
    let numbers = [
        Number::Int32(-1),
        Number::Int64(5),
        Number::Float32(1.5),
        Number::Float64(1.5),
    ];
    assert_eq!(program.code[0].operands[1..], numbers.map(Operand::Number));
}

#[test]
fn a_signature_may_be_spaced_freely() {
    let program =
        assemble(".function f a:int32, b : shared int8[:, :] -> bool, local int64[:] ; c: int32");
    let expected = ".function f a: int32, b: shared int8[:,:] -> bool, local int64[:]\n";
    assert!(print(&program).ends_with(expected));
}

#[test]
fn what_has_no_place_takes_its_own_in_the_text() {
    let program = assemble(SECTIONS);
    let text = |span: Option<_>| program.sources.text(span.unwrap());
    assert_eq!(text(program.span(0)), "zeros(1, float32)");
    assert_eq!(text(program.span(4)), "größe[1, 8](out)\nprint(out)");
    assert_eq!(text(program.span(5)), "PARAM R0, 0");
    assert_eq!(text(program.functions[2].span), "half");
    assert_eq!(text(program.arrays[0].span), "tile.2");
    assert_eq!(
        program.sources[program.listing.as_ref().unwrap().file].name(),
        "a.tgpu"
    );
}

#[test]
fn deleting_instructions_leaves_the_variables_usable() {
    assert_eq!(
        assemble("NOP\n.variable x: int32 0 9 R0").variables[0].code,
        0..1
    );
}

/// In quadratic time this would not finish.
#[test]
fn a_long_program_on_a_long_line_round_trips() {
    let code: String = (0..10_000)
        .map(|n| format!("l{n}: JMP l0 @1:{}-2:1\nNOP @2:1-2\n", 900_000 + n))
        .collect();
    let blanks = " ".repeat(1 << 20);
    let program = assemble(&format!(
        "{code}.file 1 \"a.tk\"\n.source \"{blanks}é\\nx\""
    ));
    let text = print(&program);
    assert!(text.len() < 3 << 20);
    assert_eq!(
        decode(&encode(&assemble(&text))).unwrap().code,
        program.code
    );
}

#[test]
fn the_examples_in_the_manual_assemble() {
    let manual = include_str!("../../../docs/assembly.md");
    let examples = manual
        .split("```")
        .filter_map(|block| block.strip_prefix("tgpu"));
    let lengths: Vec<_> = examples
        .map(|example| assemble(example).code.len())
        .collect();
    assert_eq!(lengths, [4, 15, 8, 2, 4]);
}
