//! Damages a file a little, in ways that mostly get past the lexer.

use std::ops::Range;

use fastrand::Rng;

const EDGES: [&str; 16] = [
    "0",
    "1",
    "-1",
    "31",
    "33",
    "1024",
    "1025",
    "65536",
    "2147483647",
    "-2147483648",
    "4294967296",
    "9223372036854775807",
    "99999999999999999999",
    "1e400",
    "0.5",
    "é",
];

pub fn mutate(seeds: &[Vec<u8>], is_text: bool, random: &mut Rng) -> Vec<u8> {
    let mut bytes = seeds[random.usize(..seeds.len())].clone();
    for _ in 0..1 + random.usize(..3) * random.usize(..3) {
        let other = &seeds[random.usize(..seeds.len())];
        let piece = if is_text && random.u8(..10) > 0 {
            token_or_line
        } else {
            few_bytes
        };
        let is_line = random.u8(..3) == 0;
        let place = piece(&bytes, is_line, random);
        let replacement = match random.u8(..8) {
            0 => Vec::new(),
            1 => bytes[place.clone()].repeat(2 + random.usize(..2) * random.usize(..300)),
            2 if is_text => random.choice(EDGES).unwrap().into(),
            2 | 3 if !is_text => place
                .clone()
                .map(|_| [0, 1, 127, 255, random.u8(..)][random.usize(..5)])
                .collect(),
            3 => other[piece(other, is_line, random)].to_vec(),
            _ => bytes[like(&bytes, &place, || piece(&bytes, is_line, random))].to_vec(),
        };
        bytes.splice(place, replacement);
    }
    bytes
}

/// A piece that starts with the same kind of character, so that a name mostly replaces a name.
fn like(bytes: &[u8], place: &Range<usize>, draw: impl FnMut() -> Range<usize>) -> Range<usize> {
    let kind = |piece: &Range<usize>| {
        let first = bytes.get(piece.start).copied().unwrap_or(0);
        (
            first.is_ascii_digit(),
            first.is_ascii_lowercase(),
            first.is_ascii_uppercase(),
        )
    };
    let mut pieces = std::iter::repeat_with(draw).take(20);
    pieces
        .find(|piece| kind(piece) == kind(place))
        .unwrap_or(0..0)
}

fn few_bytes(bytes: &[u8], is_long: bool, random: &mut Rng) -> Range<usize> {
    let start = random.usize(..=bytes.len());
    start..bytes.len().min(start + if is_long { 4 } else { 1 })
}

fn token_or_line(bytes: &[u8], is_line: bool, random: &mut Rng) -> Range<usize> {
    let at = few_bytes(bytes, false, random);
    let belongs = |byte: &&u8| {
        if is_line {
            **byte != b'\n'
        } else {
            byte.is_ascii_alphanumeric() || **byte == b'_'
        }
    };
    let start = at.start - bytes[..at.start].iter().rev().take_while(belongs).count();
    let end = at.start + bytes[at.start..].iter().take_while(belongs).count();
    start..bytes.len().min(at.end.max(end + usize::from(is_line)))
}
