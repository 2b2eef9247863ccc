//! The text form of the IR, `.tir`, which prints and parses back. `docs/compiler.md` describes it.
//!
//! ```text
//! tir 1
//!
//! function double(%x: int32) -> int32 {
//! entry:
//!     %0: int32 = add %x, %x
//!     return %0
//! }
//! ```

mod body;
mod parse;
mod print;
pub(super) mod tokens;

pub use parse::parse;
pub(super) use parse::{Form, parse_as, parse_lines};
pub(crate) use print::Printer;
pub use print::print;
pub(super) use print::{Detail, source_comment};
use tgc_assembler::FunctionKind;

use super::{Operation, Terminator};

/// The latest number on the first line. It grows when older readers would misread new text.
const VERSION: u32 = 3;
/// The first version in which a name may be assigned twice.
const WITH_VARIABLES: u32 = 3;

pub(super) const KINDS: [(FunctionKind, &str); 3] = [
    (FunctionKind::Host, "host"),
    (FunctionKind::Kernel, "kernel"),
    (FunctionKind::Function, "function"),
];

pub(super) fn keyword(kind: FunctionKind) -> &'static str {
    KINDS.iter().find(|it| it.0 == kind).map_or("", |it| it.1)
}

impl Terminator {
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Jump(_) => "jump",
            Self::Branch { .. } => "branch",
            Self::Switch { .. } => "switch",
            Self::Return(_) => "return",
            Self::Exit => "exit",
        }
    }
}

impl Operation {
    /// Its first word in the text. One that holds an opcode or an intrinsic goes by its mnemonic.
    pub fn name(&self) -> String {
        let name = match self {
            Self::Compute(opcode) | Self::Atomic(opcode) | Self::Barrier(opcode) => {
                opcode.mnemonic()
            }
            Self::Intrinsic(intrinsic, _) => intrinsic.specification().mnemonic,
            Self::Constant(_) => "constant",
            Self::Undefined => "undefined",
            Self::Convert(_) => "convert",
            Self::Position(_) => "position",
            Self::Declare(_) => "declare",
            Self::Dimension(_) => "dimension",
            Self::Bound(_) => "bound",
            Self::Inside(_) => "inside",
            Self::Load => "load",
            Self::Store => "store",
            Self::Reinterpret => "reinterpret",
            Self::Row => "row",
            Self::Slice => "slice",
            Self::Reshape => "reshape",
            Self::Call(_) => "call",
            Self::Launch(_) => "launch",
            Self::Host(_) => "host",
            Self::Print(_) => "print",
            Self::Assert(_) => "assert",
            Self::Assigned(_) => "assigned",
            Self::Bind(_) => "bind",
        };
        name.to_lowercase()
    }
}
