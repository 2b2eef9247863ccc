//! The bytes of `.tgb` files, good and damaged.

use tgc_assembler::{DecodeError, Number, Operand, decode, encode, print, print_listing};

use crate::{BARE, BARE_BINARY, SECTIONS, SECTIONS_BINARY, assemble, with_header};

fn file_of(words: &[u32]) -> Vec<u8> {
    with_header(
        &words
            .iter()
            .flat_map(|word| word.to_le_bytes())
            .collect::<Vec<_>>(),
    )
}

/// A round trip cannot show a wrong number, so these are worked out from the manual.
#[test]
fn a_small_program_has_the_documented_words() {
    let body: &[&[u32]] = &[
        &[1, 3, u32::from_le_bytes(*b"top\0")], // Strings.
        &[4],                                   // Instructions:
        &[0x0250_0003, 0x0000_0001, 0x0000_0007, 0x4FFF_FFFE], // ADD R1, R7, -2
        &[0x0190_0002, 0x1000_0002, 0x5000_0009, 0, 0x3FF8_0000], // SET.F64 D2, 1.5
        &[0x7050_0002, 0x0000_0000, 0xA000_0012], // POS R0, blockIdx.z
        &[
            0x0A50_0003,
            0x0000_0000,
            0x5000_0005,
            0x0800_0000,
            0x6000_0000,
        ], // BEQ R0, 0x8000000, top
        &[1, 0, 1],                             // Labels.
        &[0, 0],                                // No sections or arrays.
        &[1, 4, 0, 256, 256, 0, 0],             // The launch.
        &[0, 0, 0, 0, 0, 0],                    // No files, four empty spans, no variables.
    ];
    let program = assemble(
        ".threads 4\nADD R1, R7, -2\ntop: SET.F64 D2, 1.5\nPOS R0, blockIdx.z\nBEQ R0, 0x8000000, top",
    );
    assert_eq!(encode(&program), file_of(&body.concat()));
}

#[test]
fn stored_files_of_version_1_still_open() {
    for (text, bytes) in [(SECTIONS, SECTIONS_BINARY), (BARE, BARE_BINARY)] {
        assert_eq!(print(&decode(bytes).unwrap()), print(&assemble(text)));
    }
}

#[test]
fn the_listing_shows_address_bits_and_text() {
    insta::assert_snapshot!(print_listing(&assemble(SECTIONS)));
}

#[test]
fn a_list_may_outgrow_the_count_field() {
    let mut program = assemble("a: SWITCH R0, a");
    let label = program.code[0].operands[1].clone();
    program.code[0].operands.resize((1 << 20) - 1, label);
    program.code[0].operands[0] = Operand::Number(Number::Int32(0));
    assert!(decode(&encode(&program)).unwrap().code == program.code);
}

#[test]
fn every_truncation_is_called_one() {
    for length in 0..SECTIONS_BINARY.len() {
        let error = decode(&SECTIONS_BINARY[..length]).unwrap_err();
        assert!(
            matches!(error, DecodeError::Truncated { .. }),
            "{length}: {error}"
        );
    }
}

#[test]
fn every_flipped_bit_is_noticed() {
    for bit in 0..8 * SECTIONS_BINARY.len() {
        let mut bytes = SECTIONS_BINARY.to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        assert!(decode(&bytes).is_err(), "{bit}");
    }
}

#[test]
fn refusals_say_what_is_wrong() {
    let with_byte =
        |at: usize, byte| [&BARE_BINARY[..at], &[byte], &BARE_BINARY[at + 1..]].concat();
    let files = [
        BARE.as_bytes().to_vec(),
        with_byte(4, 3),
        with_byte(20, 0xFF),
        BARE_BINARY[..30].to_vec(),
        [BARE_BINARY, &[0]].concat(),
        file_of(&[u32::MAX]),
        file_of(&[1, u32::MAX]),
        file_of(&[0, 1, 0xFF50_0000]),
        file_of(&[1, 0, 1, 0x9050_0002, 0xC000_0000, 0xC000_0000]),
        file_of(&[0, 1, 0x0150_0000, 0, 0, 0, 1, 8, 0, 256, 256, 0, 0, 0, 0, 0]),
    ];
    let refusals = files.map(|bytes| decode(&bytes).unwrap_err().to_string());
    insta::assert_snapshot!(refusals.join("\n"));
}
