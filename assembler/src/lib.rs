//! The instruction set, the [`Program`] in which compiler and simulator meet, and its text and
//! binary forms.

pub mod arithmetic;
mod binary;
mod cost;
mod debug;
mod dtype;
mod format;
mod host;
mod intrinsics;
pub mod limits;
#[cfg(test)]
mod manual;
mod number;
mod program;
mod remarks;
mod table;
mod text;
mod types;
mod validate;
mod vector_maths;
mod warp;

pub use binary::{ControlSignals, DecodeError, decode, encode, instruction_words, print_listing};
#[doc(hidden)]
pub use cost::Measure;
#[doc(hidden)]
pub use debug::{DebugType, DebugTypes, Placement, RecordField, Scalar};
#[doc(hidden)]
pub use dtype::{Dtype, Layout, ViewType, float16_bits, float16_value};
#[doc(hidden)]
pub use format::SourcePiece;
pub use format::{Align, Format, FormatSpec, Piece, Sign};
pub use host::{HostCall, HostFunction};
pub use intrinsics::Intrinsic;
#[doc(hidden)]
pub use intrinsics::Semantics;
pub use number::Number;
pub use program::{
    ArrayDeclaration, ArrayId, BareLaunch, Function, FunctionId, FunctionKind, Instruction, Label,
    LabelId, Listing, Operand, Parameter, Program, Region, Register, Slot, Variable,
};
#[doc(hidden)]
pub use remarks::{Remark, Remarks};
pub use table::{Effect, Opcode, OperandKind, Specification};
pub use text::{Rejected, comments, outline, parse, print, print_instruction};
pub use types::{ArrayType, Element, Position, PositionKind, Space, Type, Width};
pub use validate::validate;
#[doc(hidden)]
pub use vector_maths::VectorFunction;
#[doc(hidden)]
pub use warp::{Collective, Shuffle, Vote, WarpOperation};
