//! Which words hold the code? The answer depends on itself, so it is found by repetition.
//!
//! A jump's size depends on its target's address, which depends on the sizes before it: sizes start
//! at one word and only grow. And needing a `PREFIX` or `CONST` adds an opcode, which may take a bit
//! from every operand.

use rustc_hash::FxHashMap;
use tgc_diagnostics::{Code, Diagnostic};

use crate::image::{Encoding, Image, Instruction, Linked};
use crate::instructions::Op;

const WORD_SIZES: [u32; 3] = [8, 16, 32];
/// A signed field of one bit could never add up to a positive operand.
const LEAST_FIELD_BITS: u32 = 2;

/// Turns symbolic code into words. Unless told the size, it takes the smallest of those that need
/// the fewest words and pooled constants, since each of these costs the interpreter time.
pub fn encode(linked: &Linked, encoding: &Encoding) -> Result<Image, Box<Diagnostic>> {
    let mut best: Option<Image> = None;
    let mut problem = "a code word has 8, 16 or 32 bits".to_owned();
    let cost = |image: &Image| (image.words.len(), image.pool.len());
    for word_bits in WORD_SIZES {
        if encoding.word_bits.is_some_and(|wanted| wanted != word_bits) {
            continue;
        }
        match encode_in(word_bits, linked, encoding) {
            Ok(image) if best.as_ref().is_none_or(|best| cost(&image) < cost(best)) => {
                best = Some(image)
            }
            Ok(_) => {}
            Err(message) => problem = message,
        }
    }
    best.ok_or_else(|| Box::new(Diagnostic::new(Code::Limit, None, problem)))
}

fn encode_in(word_bits: u32, linked: &Linked, encoding: &Encoding) -> Result<Image, String> {
    let mut opcodes: Vec<_> = encoding.opcodes.iter().map(|&op| vec![op]).collect();
    loop {
        let offered = opcodes.len();
        let needed = offered.next_power_of_two().ilog2().max(1);
        let opcode_bits = encoding.opcode_bits.unwrap_or(needed);
        if opcode_bits < needed {
            return Err(format!(
                "the application's instructions need more than {opcode_bits} opcode bits"
            ));
        }
        if opcode_bits > word_bits - LEAST_FIELD_BITS {
            return Err(format!(
                "{opcode_bits} opcode bits leave no room for an operand in a word of {word_bits} bits"
            ));
        }
        let mut image = Image {
            linked: linked.clone(),
            word_bits,
            opcode_bits,
            opcodes,
            words: Vec::new(),
            lines: Vec::new(),
            pool: Vec::new(),
            addresses: Vec::new(),
        };
        let code = pool_constants(&mut image);
        let sizes = settle(&code, &mut image);
        for (instruction, size) in code.into_iter().zip(sizes) {
            write(instruction, size, &mut image);
        }
        if image.opcodes.len() == offered {
            return Ok(image);
        }
        opcodes = image.opcodes;
    }
}

/// The code, with a `CONST` for each `PUSH` that does not fit.
fn pool_constants(image: &mut Image) -> Vec<Instruction> {
    let mut code = image.linked.code.clone();
    let mut places = FxHashMap::default();
    for Instruction { op, operand, .. } in &mut code {
        if *op == Op::Push && digits(*operand, image.field_bits()).len() > 1 {
            *op = Op::Const;
            *operand = *places.entry(*operand).or_insert_with(|| {
                image.pool.push(*operand);
                image.pool.len() as i32 - 1
            });
        }
    }
    code
}

/// Finds each instruction's address, and its size with its prefixes.
fn settle(code: &[Instruction], image: &mut Image) -> Vec<usize> {
    let mut sizes = vec![1; code.len()];
    loop {
        image.addresses.clear();
        let mut address = 0;
        for &size in &sizes {
            image.addresses.push(address);
            address += size as u32;
        }
        let mut grew = false;
        for (&instruction, size) in code.iter().zip(&mut sizes) {
            let needed = digits(image.operand(instruction), image.field_bits()).len();
            grew |= needed > *size;
            *size = needed.max(*size);
        }
        if !grew {
            return sizes;
        }
    }
}

/// Appends an instruction's words, and any opcode that the image lacks.
fn write(instruction: Instruction, size: usize, image: &mut Image) {
    let mut digits = digits(image.operand(instruction), image.field_bits());
    digits.resize(size, 0);
    for (place, digit) in digits.into_iter().enumerate().rev() {
        let op = if place == 0 {
            instruction.op
        } else {
            Op::Prefix
        };
        let known = image.opcodes.iter().position(|other| other[..] == [op]);
        let opcode = known.unwrap_or_else(|| {
            image.opcodes.push(vec![op]);
            image.opcodes.len() - 1
        });
        image
            .words
            .push((digit << image.opcode_bits) | opcode as i32);
        image.lines.push(instruction.source);
    }
}

/// The signed digits of a value in base `2 ** bits`, lowest first.
fn digits(value: i32, bits: u32) -> Vec<i32> {
    let mut digits = Vec::new();
    let mut rest = i64::from(value);
    while rest != 0 || digits.is_empty() {
        let digit = rest << (64 - bits) >> (64 - bits);
        digits.push(digit as i32);
        rest = (rest - digit) >> bits;
    }
    digits
}
