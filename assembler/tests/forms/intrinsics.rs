//! The open table: its bits, its version, and what code that knows only opcodes sees.

use tgc_assembler::{
    ControlSignals, Element, Intrinsic, Number, Opcode, decode, encode, instruction_words, outline,
    print, validate,
};

use crate::{assemble, rendered, try_assemble};

/// Worked out from the manual.
#[test]
fn an_intrinsic_has_the_documented_words() {
    let words = instruction_words(&assemble("POPC R1, R7\npopc.i64 D2, -1\nPOPC.I8 R0, -2"));
    let expected: [&[u32]; 3] = [
        &[0xA050_0002, 0x0000_0001, 0x0000_0007],
        &[0xA070_0002, 0x1000_0002, 0x5000_0007, u32::MAX, u32::MAX],
        &[0xA010_0002, 0x0000_0000, 0x4FFF_FFFE],
    ];
    assert_eq!(words, expected);
    let signals = ControlSignals::decode(&words[0]).unwrap();
    assert_eq!(signals.to_string(), "alu reg_read=1 reg_write");
}

#[test]
fn only_a_program_with_an_intrinsic_is_version_2() {
    for (text, version) in [(".version 2\nNOT R1, R7", 1), ("POPC R1, R7", 2)] {
        let bytes = encode(&assemble(text));
        assert_eq!(bytes[4..8], u32::to_le_bytes(version));
        let printed = print(&decode(&bytes).unwrap());
        assert!(printed.starts_with(&format!(";.version {version}\n")));
        assert_eq!(encode(&assemble(&printed)), bytes);
    }
}

#[test]
fn operands_are_checked_against_the_row() {
    for (text, message) in [
        ("POPC.F32 R0, R1", "`POPC` does not work on `float32`"),
        ("POPC R0", "`POPC` takes 2 operands, not 1"),
        (
            "POPC.U32 R0, D1",
            "`d` of this `POPC` must be a `D` register",
        ),
        ("INSIDE \"m\", \":, ?\", R0, 4", "an index for each `?`"),
        ("INSIDE \"m\", \"?\", R0, D1", "must be `int32`"),
        ("POPCC R0, R1", "`POPC`"),
    ] {
        let report = rendered(&try_assemble(text).unwrap_err());
        assert!(report.contains(message), "{report}");
    }
}

#[test]
fn code_that_knows_only_opcodes_cannot_mistake_one() {
    assert_eq!(Opcode::from_mnemonic("POPC"), None);
    let line = &outline::read("POPC R0, R1")[0];
    assert!(line.is_instruction() && line.instruction().is_none());

    let mut program = assemble("POPC R0, R1");
    let old = &program.code[0];
    assert_eq!(old.intrinsic(), Some(Intrinsic::PopulationCount));
    let mut rebuilt = program.clone();
    rebuilt.code[0] =
        tgc_assembler::Instruction::new(old.opcode, old.element, old.operands.clone(), None);
    assert!(validate(&rebuilt).is_err());

    program.code[0].opcode = Opcode::Not;
    assert!(print(&program).contains("NOT R0, R1"));
}

#[test]
fn a_population_count_sees_the_bits_of_its_type() {
    let row = Intrinsic::PopulationCount.specification();
    for (element, input, count) in [
        (Element::Int8, Number::Int32(-2), Number::Int32(7)),
        (Element::Uint16, Number::Int32(0x1_0101), Number::Int32(2)),
        (Element::Int32, Number::Int32(-1), Number::Int32(32)),
        (Element::Uint32, Number::Int64(-1), Number::Int64(32)),
        (
            Element::Int64,
            Number::Int64(i64::MIN + 5),
            Number::Int64(3),
        ),
    ] {
        assert_eq!(row.evaluate(element, &[input]).unwrap().value, count);
    }
}
