//! What holds for every program, and for every way to damage one.

use std::collections::HashSet;

use tgc_assembler::{
    LabelId, Operand, Program, Specification, decode, encode, print, print_listing, validate,
};

use crate::generator::{self, Dice};
use crate::{assemble, rendered, try_assemble, with_header};

/// The same program with its labels in order of address, as both forms list them.
fn with_sorted_labels(mut program: Program) -> Program {
    let before = program.labels.clone();
    program.labels.sort_by_key(|label| label.address);
    for operand in program
        .code
        .iter_mut()
        .flat_map(|instruction| &mut instruction.operands)
    {
        if let Operand::Label(id) = operand {
            let index = program
                .labels
                .iter()
                .position(|label| *label == before[id.0 as usize]);
            *id = LabelId(index.unwrap() as u32);
        }
    }
    program
}

#[track_caller]
fn assert_text_gives_the_same_bytes(program: &Program) {
    let text = print(program);
    assert!(encode(&assemble(&text)) == encode(program), "{text}");
}

#[test]
fn programs_round_trip_through_text_and_binary() {
    let mut dice = Dice::new();
    let mut mnemonics = HashSet::new();
    for _ in 0..400 {
        let program = generator::program(&mut dice);
        assert_eq!(validate(&program), Ok(()));
        assert_text_gives_the_same_bytes(&program);
        assert!(print_listing(&program).lines().count() > program.code.len());
        mnemonics.extend(program.code.iter().map(|it| it.specification().mnemonic));
        assert_eq!(decode(&encode(&program)), Ok(with_sorted_labels(program)));
    }
    assert_eq!(mnemonics.len(), Specification::all().count());
}

#[test]
fn damaged_text_is_refused_with_a_place_or_is_a_program() {
    let mut dice = Dice::new();
    let mut accepted = 0;
    for _ in 0..1000 {
        let mut text: Vec<char> = print(&generator::program(&mut dice)).chars().collect();
        let [to, from] = [(); 2].map(|()| dice.below(text.len() - 9));
        let copied = text[from..from + dice.below(9)].to_vec();
        text.splice(to..to + dice.below(9), copied);
        match try_assemble(&String::from_iter(text)) {
            Ok(program) => {
                accepted += 1;
                assert_eq!(validate(&program), Ok(()));
                assert_text_gives_the_same_bytes(&program);
            }
            Err(rejected) => {
                let report = rendered(&rejected);
                assert_eq!(
                    report.matches("a.tgpu:").count(),
                    rejected.diagnostics.len(),
                    "{report}"
                );
            }
        }
    }
    assert!((50..950).contains(&accepted), "{accepted}");
}

#[test]
fn damaged_bytes_with_a_good_checksum_are_refused_or_are_a_program() {
    let mut dice = Dice::new();
    let mut accepted = 0;
    for _ in 0..100 {
        let bytes = encode(&generator::program(&mut dice));
        for _ in 0..30 {
            let mut body = bytes[16..].to_vec();
            let at = dice.below(body.len());
            body[at] ^= dice.pick(&[1, 2, 4, 0x10, 0x20, 0x80, 0xFF]);
            if let Ok(program) = decode(&with_header(&body)) {
                accepted += 1;
                assert_text_gives_the_same_bytes(&program);
            }
        }
    }
    assert!((150..2850).contains(&accepted), "{accepted}");
}
