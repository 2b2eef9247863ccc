use indoc::indoc;
use tgc_diagnostics::{Colour, SourceFile, Sources, render};

use super::listing::decode;
use super::{Unit, defines_main, encode, link, listing};
use crate::image::{Encoding, Linked};
use crate::instructions::{Op, Operand};

const PROGRAM: &str = indoc! {r#"
    LIMIT = STEP * (2 + 1)   ; STEP is in the library
    .word table, 7, -1.5, 0xFFFFFFFF
    .format show, "{{{i}}}; {f:6.2f}\n"
    .native fast, "work", "if", "f"
    main:   PUSH LIMIT
            call twice
            PUSH 2.5e-1
            SYS fast
            SYS show
            DROP
    .file "other.tk"
    .line 12
            JZ main
"#};

const LIBRARY: &str = indoc! {"
    .export twice, add, unused, STEP
    STEP = 1 << 3
    .if referenced(add) && !defined(add)
    add:    ENTER 0
            LDL -2
            LDL -3
            ADD
            RET 2
    .endif
    .if referenced(twice)
    twice:  ENTER 0
            LDL -2
            DUP
            CALL add
            RET 1
    .endif
    .if referenced(unused)
    unused: JMP unused
    .endif
"};

fn try_link(texts: &[&str]) -> Result<Linked, String> {
    let mut sources = Sources::default();
    let unit = |(text, name): (&&str, char)| Unit {
        file: sources.add(SourceFile::new(format!("{name}.mog"), text)),
        pes: defines_main(text).then_some(4),
    };
    let units: Vec<_> = texts.iter().zip('a'..).map(unit).collect();
    link(&sources, &units).map_err(|errors| {
        errors
            .iter()
            .map(|error| render(error, &sources, Colour::Plain))
            .collect()
    })
}

pub(super) fn linked(texts: &[&str]) -> Linked {
    try_link(texts).unwrap_or_else(|errors| panic!("{errors}"))
}

fn sized(word_bits: u32) -> Encoding {
    Encoding {
        word_bits: Some(word_bits),
        ..Encoding::default()
    }
}

#[test]
fn programs_share_a_library_that_gives_only_what_they_reach() {
    let linked = linked(&[PROGRAM, LIBRARY, "main: PE\nCALL twice\nSYS exit"]);
    insta::assert_snapshot!(listing(&encode(&linked, &sized(8)).unwrap()));
}

#[test]
fn expressions_follow_c() {
    let text = ".word w, 1 + 2 * 3, 7 - 2 - 1, -7 / 2, 1 << 2 + 1, 6 & 3 | 8, ~0b1, 2 < 3 == 1, v\n.zero v, 1";
    assert_eq!(linked(&[text]).data, [7, 4, -3, 8, 10, -2, 1, 8, 0]);
}

#[test]
fn a_no_break_space_from_a_web_page_is_a_space() {
    assert_eq!(linked(&[".word\u{a0}w,\u{a0}5"]).data, [5]);
}

#[test]
fn conditions_nest() {
    let text = ".if 0\n.if 0\n.else\n.word a, 1\n.endif\n.else\n.if LATER\n.word a, 2\n.else\n.word a, 3\n.endif\n.endif\nLATER = 1";
    assert_eq!(linked(&[text]).data, [2]);
}

#[test]
fn the_word_is_as_small_as_costs_nothing() {
    for (number, bits) in [(63, 8), (64, 16), (20_000, 32), (i32::MAX, 8)] {
        let image = encode(
            &linked(&[&format!("main: PUSH {number}")]),
            &Encoding::default(),
        );
        assert_eq!(image.unwrap().word_bits, bits, "for {number}");
    }
}

#[test]
fn impossible_sizes_are_refused() {
    let linked = linked(&[PROGRAM, LIBRARY]);
    let opcodes = |bits| Encoding {
        opcode_bits: Some(bits),
        ..sized(8)
    };
    for encoding in [sized(12), opcodes(0), opcodes(2), opcodes(7), opcodes(99)] {
        assert!(encode(&linked, &encoding).is_err(), "{encoding:?}");
    }
}

#[test]
fn only_a_disciplined_stack_is_proven() {
    assert_eq!(linked(&[PROGRAM, LIBRARY]).headroom, Some(4));
    let function = |body| format!("main: PE\nCALL f\nSYS exit\nf: {body}");
    assert!(
        linked(&[&function("ENTER 1\nLDL 1\nRET 1")])
            .headroom
            .is_some()
    );
    for text in [
        "main: PE\nJMP main".to_owned(),
        "main: PE\nADD".to_owned(),
        "main: LDL 1".to_owned(),
        ".format two, \"{i}{i}\"\nmain: PE\nSYS two".to_owned(),
        function("RET 1"),
        function("ENTER 1\nLDL 2\nRET 1"),
        function("ENTER 1\nLDL -3\nRET 1"),
        function("ENTER 1\nPE\nSTL -1\nPE\nRET 1"),
        function("ENTER 0\nPE\nRET 2"),
        function("ENTER 0\nJMP main"),
    ] {
        assert_eq!(linked(&[&text]).headroom, None, "{text}");
    }
}

#[test]
fn errors_name_their_place_and_cause() {
    let deep = format!("PUSH {}1", "-".repeat(101));
    let cases: [&[&str]; 8] = [
        &[
            "PUHS 1\n.wrod a, 1\nADD 1\nPUSH\nPUSH 1 2\nCONST 0\n.format f, \"{x}\"\n.file \"a\nPUSH é",
        ],
        &[
            "again: JMP agian\nagain: PUSH again\nJMP 3\nPUSH 1 << 32\nPUSH 1 / 0\nENTER -1\nPUSH 1.0 + 1",
        ],
        &["CALL f", "f: RET 0"],
        &["PUSH N", ".export N\nN = 1", ".export N\nN = 2"],
        &["A = B\nB = A + 1"],
        &[".if !referenced(f)\nf: JMP f\n.endif"],
        &[".if 1\n.if 2\n.endif"],
        &[&deep],
    ];
    insta::assert_snapshot!(cases.map(|texts| try_link(texts).unwrap_err()).join("\n"));
}

fn random_program(random: &mut fastrand::Rng) -> String {
    let length = random.usize(1..150);
    let mut text = "main:\n".to_owned();
    let mut ops = Op::ALL.to_vec();
    ops.retain(|op| op.row().operand != Operand::Internal);
    random.shuffle(&mut ops);
    ops.truncate(random.usize(1..=ops.len()));
    for index in 0..length {
        let op = ops[random.usize(..ops.len())];
        let operand = match (op, op.row().operand) {
            (_, Operand::None) => String::new(),
            (_, Operand::Label) => format!("at{}", random.usize(..length)),
            (_, Operand::Service) => "exit".to_owned(),
            (Op::Push, _) => (random.i32(..) >> random.u32(..32)).to_string(),
            (Op::Enter | Op::Ret, _) => random.u8(..).to_string(),
            _ => (random.i32(..) >> random.u32(11..32)).to_string(),
        };
        text += &format!("at{index}: {} {operand}\n", op.mnemonic());
    }
    text
}

#[test]
fn decoding_undoes_encoding_at_every_size() {
    for seed in 0..60 {
        let linked = linked(&[&random_program(&mut fastrand::Rng::with_seed(seed))]);
        for bits in [8, 16, 32] {
            let opcodes = if seed % 2 == 0 {
                Op::ALL.to_vec()
            } else {
                Vec::new()
            };
            let image = encode(
                &linked,
                &Encoding {
                    opcodes,
                    ..sized(bits)
                },
            )
            .unwrap();
            assert!(
                image
                    .words
                    .iter()
                    .all(|word| matches!(word >> (bits - 1), 0 | -1))
            );

            let (mut starts, mut decoded) = (vec![0], Vec::new());
            for ((ops, operand), next) in decode(&image).zip(1..) {
                match ops[0] {
                    Op::Prefix => continue,
                    Op::Const => decoded.push((Op::Push, image.pool[operand as usize])),
                    op => decoded.push((op, operand)),
                }
                starts.push(next);
            }
            let expected =
                linked
                    .code
                    .iter()
                    .map(|instruction| match instruction.op.row().operand {
                        Operand::Label => (instruction.op, starts[instruction.operand as usize]),
                        _ => (instruction.op, instruction.operand),
                    });
            assert_eq!(
                decoded,
                expected.collect::<Vec<_>>(),
                "seed {seed}, {bits} bits"
            );
        }
    }
}

#[test]
fn mutated_text_gives_an_image_or_an_error() {
    let alphabet: Vec<char> = "\n\r\t \"\\{}():;=,.-!<019exé😀".chars().collect();
    let mut images = 0;
    for seed in 0..1500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut texts = [PROGRAM, LIBRARY].map(|text| text.chars().collect::<Vec<_>>());
        for _ in 0..random.usize(1..4) {
            let text = &mut texts[random.usize(..2)];
            let at = random.usize(..text.len());
            let end = random.usize(at..text.len().min(at + 30));
            match random.u8(..3) {
                0 => text[at] = alphabet[random.usize(..alphabet.len())],
                1 => drop(text.drain(at..end)),
                _ => text.extend_from_within(at..end),
            }
        }
        let [program, library] = texts.map(String::from_iter);
        match try_link(&[&program, &library]) {
            Ok(linked) => {
                images +=
                    usize::from(listing(&encode(&linked, &sized(8)).unwrap()).contains("8 bits"))
            }
            Err(errors) => assert!(errors.contains("error"), "seed {seed}"),
        }
    }
    assert!(images > 30, "too few mutations reach the encoder: {images}");
}
