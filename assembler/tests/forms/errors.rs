//! What bad text is told.

use std::fmt::Write;

use indoc::indoc;
use tgc_assembler::{FunctionId, LabelId, Operand, Program, validate};
use tgc_diagnostics::{FileId, Span};

use crate::{SECTIONS, assemble, rendered, try_assemble};

/// Each text, with `|` for a line end, above the one error that it gets.
fn one_error_each(texts: &str) -> String {
    let mut report = String::new();
    for text in texts.lines() {
        let rejected = try_assemble(&text.replace('|', "\n")).expect_err(text);
        let [error] = &rejected.diagnostics[..] else {
            panic!("{}", rendered(&rejected));
        };
        let place = rejected.sources.text(error.span.expect(text));
        writeln!(
            report,
            "{text}\n    {} at [{place}]: {}",
            error.code, error.message
        )
        .unwrap();
        if let Some(help) = &error.help {
            writeln!(report, "    help: {help}").unwrap();
        }
    }
    report
}

#[test]
fn several_mistakes_are_reported_in_order() {
    let text = indoc! {"
        ;.thread 4
        loop:
            ADDD R0, R0, 1
            MUL R0, 2
            SET 1, R0
            BNE R0, 4, lopo
            JMP lopo
        loop:
    "};
    insta::assert_snapshot!(rendered(&try_assemble(text).unwrap_err()));
}

#[test]
fn mistakes_in_instructions() {
    let report = one_error_each(indoc! {r#"
        loop
        Loop:|JMP loop
        loop:|JMP loop:
        NOP R0
        SYNC @1:1-2 R0
        ADD.F16 R0, R0, R0
        SQRT R0, 2.5
        ADD R0, D0, 1
        ADD R0, R0, 1.5
        ADD R0, R0, 12x
        ADD R0, R0, 2147483648
        a: ADD.F32 R0, R0, a
        SLT.F64 D0, D0, D1
        LOAD.U32 R0, global, 0, 0
        SET R256, 0
        SET R99999999999, 0
        SPILL SD0, 1
        LOAD R0, shraed, 0, 0
        POS R0, threadidx.x
        ADDR R0, tile
        RESULT R0, -1
        SWITCH R0, 1
        1:|SWITCH R0, 1
        PRINT hello
        PRINT "hello
        PRINT "\q"
        PRINT "{}", R0
        PRINT "{float32:d}", R0
        PRINT "{float32}", 1.5
        ASSERT R0, "{int32[:]}", R0
        BOUND "a", 2, R0, R1, 4
        BOUND "a", 1, D0, 4L
        HOST "zeroes(int32) -> int32[:]", 1
        HOST "zeros(int32) -> int32", 1
        RET
        PARAM R0, 0
    "#});
    insta::assert_snapshot!(report);
}

#[test]
fn mistakes_in_directives() {
    let report = one_error_each(indoc! {r#"
        .version 3|FUTURE R0
        .entry main
        .threads
        .threads many
        .threads 4 4
        ;.threads 1025
        .blocks 0
        .shared 12289
        .registers 257
        .memory 99999999999
        .data 0 1.5
        .data 2147483647 1
        .array a 0 1 1 1 1
        .array a 0 1|.array a 1 1
        .threads 4|.kernel k
        .shared_array t int 4|ADDR R0, t
        .variable a: int32[:] 0 0 R0
        .variable a: int64 0 0 R0
        NOP @1:1-2|NOP @1:2-3
        NOP @1:1-9|.file 1 "a"|.source "x"
        NOP @1:1|.file 1 "a"
        NOP @1:1-2|.file 1 "a"|.source x
        .file 2 "a"
        .source "a"|.source "b"
    "#});
    insta::assert_snapshot!(report);
}

#[test]
fn mistakes_in_sections() {
    let report = one_error_each(indoc! {"
        .kernal k n: int32|PARAM R0, 0|.host|LAUNCH k, 1, 1, 1, 1, 1, 1, 5
        a: NOP|JMP a|.kernel k
        junk|.kernel k
        .kernel k a, b: int32|PARAM R0, 1
        .kernel k a: int[:]|PARAM R0, 1
        .kernel k a: shared int32[:]
        .kernel k a: int32, a: int32
        .kernel k -> int32
        .kernel k|.function k
        .host|.host
        .host|.host second
        .host main n: int32
        .kernel k n: int32|PARAM R0, 1
        .kernel k n: int64|PARAM R0, 0
        .kernel k|RET
        .function f -> int32|RET
        .function f -> float64|RET S0
        .function scale|CALL scael
        .kernel k|CALL k
        .function f|LAUNCH f, 1, 1, 1, 1, 1, 1
        .kernel k a: int32[:]|LAUNCH k, 1, 1, 1, 1, 1, 1, R0
        .kernel k|LAUNCH k, 1.0, 1, 1, 1, 1, 1
        .kernel k|JMP 2
        .kernel k|JMP far|.function f|NOP|far:
    "});
    insta::assert_snapshot!(report);
}

#[test]
fn junk_gets_only_its_first_errors() {
    for line in ["junk# here\n", ".junk#\n", "SET R999, #\n", "twice:\n"] {
        let text: String = (0..5000)
            .map(|n| line.replace('#', &n.to_string()))
            .collect();
        let diagnostics = try_assemble(&text).unwrap_err().diagnostics;
        assert_eq!(diagnostics.len(), 30, "{line}");
        assert_eq!(
            diagnostics[29].notes,
            ["there are more errors, which are not shown"]
        );
    }
}

#[test]
fn validation_refuses_what_no_text_can_say() {
    let refusal = |damage: fn(&mut Program)| {
        let mut program = assemble(SECTIONS);
        damage(&mut program);
        validate(&program).unwrap_err().remove(0).message + "\n"
    };
    const INSIDE_A_CHARACTER: Span = Span {
        file: FileId(0),
        start: 38,
        end: 39,
    };
    let refusals = [
        refusal(|program| program.code[8].operands[2] = Operand::Label(LabelId(99))),
        refusal(|program| program.code[9].operands[0] = Operand::Function(FunctionId(3))),
        refusal(|program| program.code[0].span = Some(INSIDE_A_CHARACTER)),
        refusal(|program| program.functions[1].code.end -= 1),
        refusal(|program| program.functions[1].name = "two words".into()),
        refusal(|program| program.labels[0].address = 99),
        refusal(|program| program.variables[0].code.end = 99),
        refusal(|program| program.arrays[0].space = tgc_assembler::Space::Global),
    ];
    insta::assert_snapshot!(refusals.concat());
}
