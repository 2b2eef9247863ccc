//! The checker itself: what it lets an allocator do, and what it must refuse.

use proptest::prelude::*;
use tgc_assembler::{Operand, Program, parse};
use tgc_diagnostics::{Colour, SourceFile, render};

use super::execute::execute;
use super::{FEWEST_REGISTERS, check_allocation, generate, generate_virtual};
use crate::ir::testing::{module, programs, seeded, sources};

const VIRTUAL: &str = "\
.kernel total a: int32[:]
    PARAM V0, 0
    PARAM V1, 1
    SET V2, 0
    SET V3, V2
    SET V4, V2
top:
    BGE V4, V1, end
    LOAD V5, global, V0, V4
    ADD V6, V3, V5
    ADDW V7, V4, 1
    SET V3, V6
    SET V4, V7
    JMP top
end:
    PRINT \"{int32} {int32}\", V3, V2
    HALT
";

const ALLOCATED: &str = "\
.kernel total a: int32[:]
    PARAM R0, 0
    PARAM R1, 1
    SET R2, 0
    SET R3, 0
top:
    BGE R3, R1, end
body:
    LOAD R4, global, R0, R3
    ADD R2, R2, R4
    ADDW R3, R3, 1
    JMP top
end:
    PRINT \"{int32} {int32}\", R2, 0
    HALT
";

fn read(name: &str, text: &str) -> Program {
    parse(SourceFile::new(name, text).into()).unwrap()
}

/// The error, if there is one.
fn verdict(virtual_code: &str, allocated: &str) -> Option<String> {
    let allocated = read("allocated.tgpu", allocated);
    let error = check_allocation(&read("virtual.tgpu", virtual_code), &allocated, 12).err()?;
    Some(render(&error, &allocated.sources, Colour::Plain))
}

fn edited(edits: &[(&str, &str)]) -> String {
    edits.iter().fold(ALLOCATED.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    })
}

#[test]
fn values_may_move_and_edges_may_be_split() {
    let spilled = [
        ("top:", "SPILL S0, R1\ntop: RELOAD R4, S0"),
        ("R3, R1, end", "R3, R4, end"),
    ];
    let split = [
        ("R1, end", "R1, edge"),
        ("end:", "edge: SPILL S9, R2\nJMP end\nend:"),
        ("R2, 0\n    HALT", "S9, 0\nHALT"),
    ];
    let inverted = [("BGE R3, R1, end", "BLT R3, R1, body\nJMP end")];
    let rotated = [("JMP top", "BLT R3, R1, body")];
    for edits in [&[][..], &spilled, &split, &inverted, &rotated] {
        assert_eq!(verdict(VIRTUAL, &edited(edits)), None);
    }
}

#[test]
fn each_kind_of_mistake_is_named() {
    let mistakes: [&[_]; 12] = [
        // Right in the first round only.
        &[("R4", "R1")],
        &[("ADD R2, R2, R4", "ADD R2, R4, R2")],
        &[("R2, 0\n    HALT", "R2, R3\nHALT")],
        &[("    SET R3, 0\n", "")],
        &[("R3, R3, 1", "R3, R3, 2")],
        &[("R4", "R12")],
        &[("R4", "V5")],
        &[("ADD R2", "ADDW R2")],
        &[("    HALT\n", "")],
        &[("JMP top", "JMP body")],
        &[("R1, end", "R1, edge"), ("HALT", "HALT\nedge: JMP end")],
        &[("total", "sum")],
    ];
    let errors = mistakes.map(|edits| verdict(VIRTUAL, &edited(edits)).unwrap());
    insta::assert_snapshot!(errors.concat());
}

#[test]
fn a_branch_may_go_only_if_it_chooses_nothing() {
    let virtual_code = |other| {
        format!(
            ".kernel k\nPOS V0, threadIdx.x\nSET V1, V0\nBEQ V0, 0, end\nSET V1, {other}\n\
             end: PRINT \"{{int32}}\", V1"
        )
    };
    let straight = ".kernel k\nPOS R0, threadIdx.x\nPRINT \"{int32}\", R0";
    assert_eq!(verdict(&virtual_code("V0"), straight), None);
    let error = verdict(&virtual_code("1"), straight).unwrap();
    assert!(error.contains("`R0` may not hold `V1`"), "{error}");

    let endless = ".kernel k\nPOS V0, threadIdx.x\ntop: NOP\nBEQ V0, 0, top\nJMP top\nHALT";
    let error = verdict(endless, ".kernel k\nPOS R0, threadIdx.x\nHALT").unwrap();
    assert!(error.contains("goes from here to `HALT`"), "{error}");
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn a_changed_register_is_refused_or_harmless(
        text in programs(),
        changes in proptest::collection::vec((any::<prop::sample::Index>(), 0..FEWEST_REGISTERS), 8),
    ) {
        let module = module(&text);
        let virtual_code = generate_virtual(&module, sources(&text), true);
        let allocated = generate(&module, sources(&text), FEWEST_REGISTERS, true);
        let expected = execute(&virtual_code).events;
        assert_eq!(execute(&allocated).events, expected);
        for (which, index) in changes {
            let mut changed = allocated.clone();
            let operands = changed.code.iter_mut().flat_map(|it| &mut it.operands);
            let mut registers: Vec<_> = (operands.filter_map(|operand| match operand {
                Operand::Register(register) => Some(register),
                _ => None,
            }))
            .collect();
            if !registers.is_empty() {
                which.get_mut(&mut registers).index = index;
            }
            if check_allocation(&virtual_code, &changed, FEWEST_REGISTERS).is_ok() {
                assert_eq!(execute(&changed).events, expected);
            }
        }
    }
}
