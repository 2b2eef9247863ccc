//! What does the assembler make? First a [`Linked`] application, whose instructions are still
//! symbolic, and then, once an [`Encoding`] has numbered the opcodes, an [`Image`] of code words.

use std::ops::Range;

use crate::instructions::{Op, Operand};

/// A line of a `.tk` or `.mog` file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SourceLine {
    /// An index into [`Linked::files`].
    pub file: usize,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub op: Op,
    /// 0 if there is none. A label is an index into [`Linked::code`].
    pub operand: i32,
    pub source: SourceLine,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub name: String,
    /// An index into [`Linked::code`].
    pub entry: usize,
    pub pes: Range<u32>,
}

/// How the host reads a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Int,
    Float,
    Bool,
}

impl Kind {
    /// Its name in a format or a signature.
    pub(crate) fn letter(self) -> char {
        match self {
            Self::Int => 'i',
            Self::Float => 'f',
            Self::Bool => 'b',
        }
    }

    pub(crate) fn from_letter(letter: char) -> Option<Self> {
        let all = [Self::Int, Self::Float, Self::Bool];
        all.into_iter().find(|kind| kind.letter() == letter)
    }
}

/// A part of a format.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    Text(String),
    /// The next argument, with a Python format such as `8.3f`, or an empty one.
    Value(Kind, String),
}

/// What a `SYS` asks for. The last argument is in `top`, and the others end at `sp`. None is popped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Service {
    /// Ends the PE, with `top` as its result.
    Exit,
    /// Prints, adding no line end.
    Print(Vec<Piece>),
    /// Stops the run as a failed assertion.
    Fail(Vec<Piece>),
    /// A kernel calls this function of [`Linked::native_source`] for each PE that waits for it,
    /// and the result replaces `top`.
    Native {
        function: String,
        parameters: Vec<Kind>,
        result: Kind,
    },
}

impl Service {
    /// How many of its arguments it prints.
    pub(crate) fn printed_values(&self) -> usize {
        let (Self::Print(pieces) | Self::Fail(pieces)) = self else {
            return 0;
        };
        let is_value = |piece: &&Piece| matches!(piece, Piece::Value(..));
        pieces.iter().filter(is_value).count()
    }
}

/// Programs and libraries, joined. The code holds no `CONST` or `PREFIX` yet.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Linked {
    pub code: Vec<Instruction>,
    pub programs: Vec<Program>,
    /// The start of every PE's memory. `sp` and `fp` start at its length, `STACK_BASE`.
    pub data: Vec<i32>,
    /// Service 0 is [`Service::Exit`].
    pub services: Vec<Service>,
    /// `.tk` functions for the interpreter's file to include.
    pub native_source: String,
    pub files: Vec<String>,
    /// Each label, with its index into `code`, in order.
    pub labels: Vec<(String, usize)>,
    /// If the use of the stack is proven, the most that any code pushes beyond its frame. Guards
    /// are then needless, given more than `STACK_BASE + HEADROOM` words of memory.
    pub headroom: Option<u32>,
}

impl Linked {
    pub fn pes(&self) -> u32 {
        self.programs.last().map_or(0, |program| program.pes.end)
    }
}

/// The choices that turn instructions into words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Encoding {
    /// What each opcode runs. The encoder appends any instruction that it needs and does not
    /// find, so an empty list gives the application's subset.
    pub opcodes: Vec<Op>,
    /// 8, 16 or 32. By default, the smallest that needs no more prefixes or pool than 32 does.
    pub word_bits: Option<u32>,
    /// By default, as few as number the opcodes.
    pub opcode_bits: Option<u32>,
}

/// An application, ready to interpret.
///
/// A word is signed, with the opcode in its low bits. The rest is the field:
/// `imm = (word >> opcode_bits) + prefix`, after which `prefix` is 0 again. An opcode that fuses
/// several instructions still has one operand: the others are built into the interpreter.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    pub linked: Linked,
    pub word_bits: u32,
    pub opcode_bits: u32,
    pub opcodes: Vec<Vec<Op>>,
    pub words: Vec<i32>,
    /// The source of each word.
    pub lines: Vec<SourceLine>,
    pub pool: Vec<i32>,
    /// The address of each of `linked.code`: a program starts at `addresses[program.entry]`.
    pub addresses: Vec<u32>,
}

impl Image {
    pub fn field_bits(&self) -> u32 {
        self.word_bits - self.opcode_bits
    }

    pub fn opcode(&self, word: i32) -> usize {
        (word & ((1 << self.opcode_bits) - 1)) as usize
    }

    /// Whether any word is a `PREFIX`. If none is, the interpreter need not add `prefix`.
    pub fn has_prefixes(&self) -> bool {
        self.words
            .iter()
            .any(|&word| self.opcodes[self.opcode(word)] == [Op::Prefix])
    }

    /// An instruction's operand, with a label as its address.
    pub fn operand(&self, instruction: Instruction) -> i32 {
        match instruction.op.row().operand {
            Operand::Label => self.addresses[instruction.operand as usize] as i32,
            _ => instruction.operand,
        }
    }
}
