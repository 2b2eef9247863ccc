//! The `.tgb` binary form: 32-bit words, low byte first. `docs/binary-format.md` gives the layout.
//!
//! This file holds the numbers on which the encoder and the decoder agree. They are part of the
//! format, as is the order of each `ALL` list, by which types, spaces and positions are numbered.

mod decode;
mod encode;
mod listing;
mod signals;

pub use decode::{DecodeError, decode};
pub use encode::{encode, instruction_words};
pub use listing::print_listing;
pub use signals::ControlSignals;

use crate::FunctionKind;

/// The first byte is no start of UTF-8 text, so neither form can be taken for the other.
const MAGIC: [u8; 4] = *b"\x89TGB";
/// The magic number, the version, the length of the body in words, and the body's CRC-32.
const HEADER_WORDS: usize = 4;

/// An instruction's first word is its opcode, its type and its number of operands.
const OPCODE_SHIFT: u32 = 24;
const TYPE_SHIFT: u32 = 20;
/// The largest count, which says that the true one is in the next word.
const LONG_COUNT: u32 = (1 << TYPE_SHIFT) - 1;

/// An operand's word is a tag, and below it a field.
const TAG_SHIFT: u32 = 28;
const FIELD: u32 = (1 << TAG_SHIFT) - 1;

mod tag {
    pub const WORD_REGISTER: u32 = 0x0;
    pub const DOUBLE_REGISTER: u32 = 0x1;
    pub const WORD_SLOT: u32 = 0x2;
    pub const DOUBLE_SLOT: u32 = 0x3;
    /// An `int32` that fits the field.
    pub const SMALL_NUMBER: u32 = 0x4;
    /// The field is its type, and its one or two words follow.
    pub const NUMBER: u32 = 0x5;
    pub const LABEL: u32 = 0x6;
    pub const FUNCTION: u32 = 0x7;
    pub const ARRAY: u32 = 0x8;
    pub const SPACE: u32 = 0x9;
    pub const POSITION: u32 = 0xA;
    pub const TEXT: u32 = 0xB;
    pub const FORMAT: u32 = 0xC;
    pub const HOST: u32 = 0xD;
}

const FUNCTION_KINDS: &[FunctionKind] = &[
    FunctionKind::Host,
    FunctionKind::Kernel,
    FunctionKind::Function,
];

/// The low bits of a word, read as a signed field.
fn sign_extend(word: u32) -> i32 {
    let spare = u32::BITS - TAG_SHIFT;
    (word << spare) as i32 >> spare
}
