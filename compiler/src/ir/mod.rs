//! The intermediate representation: typed SSA over basic blocks.
//!
//! Every value is assigned once, by an instruction or as a parameter of a block. Where paths meet,
//! each jump passes arguments to the block's parameters; those take the place of phi nodes. Arrays
//! are values too, so that analyses see `a[i, j]` and not an address. Tuples are gone by now.
//!
//! A scalar value is a `bool`, `int32`, `int64`, `float32` or `float64`.
//!
//! [`crate::lower()`] gives the [`Module`] of a `.tk` file, and [`parse`] that of IR text. A pass
//! edits the fields in place, and [`verify`] says whether the result still makes sense. The tables
//! are `cranelift_entity` maps: vectors that are indexed by their own kind of id.

mod arrange;
mod call_graph;
mod cfg;
mod dominators;
mod effects;
mod files;
mod graphviz;
mod inspect;
mod json;
mod loops;
mod names;
mod sets;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod text;
mod variables;
mod verify;

pub(crate) use call_graph::callers_of;
pub use cfg::Cfg;
pub(crate) use cfg::reachable;
pub(crate) use dominators::Dominators;
pub use effects::Effects;
pub(crate) use files::read;
pub use files::{Style, print_as};
pub(crate) use graphviz::{Highlight, graphviz};
pub(crate) use loops::Loops;
pub(crate) use names::UniqueNames;
pub(crate) use text::Printer;
pub use text::{parse, print};
pub use verify::verify;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use tgc_assembler::{
    ArrayDeclaration, DebugType, Element, Format, FunctionKind, HostFunction, Intrinsic, Number,
    Opcode, Position, Type,
};
use tgc_diagnostics::{Span, Subscript};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(u32);
entity_impl!(FunctionId, "function");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ArrayId(u32);
entity_impl!(ArrayId, "array");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(u32);
entity_impl!(BlockId, "block");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueId(u32);
entity_impl!(ValueId, "v");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableId(u32);
entity_impl!(VariableId, "variable");

pub type Values = SmallVec<[ValueId; 4]>;
pub type Arrays = PrimaryMap<ArrayId, ArrayDeclaration>;
pub(crate) type ArrayTypes = FxHashMap<ArrayId, (DebugType, Vec<u32>)>;

/// A whole program, with one function for each set of argument types that a `def` is used with.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Module {
    pub functions: PrimaryMap<FunctionId, Function>,
    /// The shared and local arrays.
    pub arrays: Arrays,
    /// The source type and shape of those whose declarations do not tell them.
    pub(crate) array_types: ArrayTypes,
    /// Only debug information comes of these, and the text form leaves them out.
    pub(crate) constants: Vec<VisibleConstants>,
    /// Why the optimiser left local arrays in memory.
    pub(crate) remarks: tgc_assembler::Remarks,
}

/// The constants of one scope of the source.
#[derive(Clone, Debug, Default)]
pub(crate) struct VisibleConstants {
    /// Those that can name them, each by its [`Function::span`].
    pub functions: FxHashSet<Option<Span>>,
    pub values: Vec<(String, Element, Number)>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Function {
    /// Unique in the module: `scale`, then `scale.2` and so on. The host code is `host`.
    pub name: String,
    pub kind: FunctionKind,
    /// The name in the `def`.
    pub span: Option<Span>,
    /// One for each parameter of the entry block.
    pub parameter_names: Vec<String>,
    pub results: Vec<Type>,
    pub blocks: PrimaryMap<BlockId, Block>,
    /// The blocks in use, in the order in which they are emitted. The first is the entry, and
    /// nothing jumps to it.
    ///
    /// Threads reconverge by running the lowest address first. So each `if` and each loop is in
    /// one piece, and the only edge that goes backwards is the one from a loop's last block to
    /// its first. That block's terminator has the span of the loop's header.
    pub layout: Vec<BlockId>,
    pub values: PrimaryMap<ValueId, Type>,
    /// The names of the source variables. A tuple `t` is the variables `t[0]`, `t[1]` and so on.
    pub variables: PrimaryMap<VariableId, String>,
    /// For the first part of a source value that the machine lacks, by position or by variable.
    /// A name is a variable of its own for each such type that it has.
    pub(crate) parameter_types: FxHashMap<usize, DebugType>,
    pub(crate) variable_types: FxHashMap<VariableId, DebugType>,
    /// What a file called the values, for errors and for the printer.
    pub(crate) value_names: SecondaryMap<ValueId, Option<String>>,
}

#[derive(Clone, Debug)]
pub struct Block {
    /// What the block is, with its source line: `while_12`, `else_7`. Need not be unique.
    pub label: String,
    pub parameters: Vec<ValueId>,
    pub instructions: Vec<Instruction>,
    pub terminator: Terminator,
    /// For a branch, its condition.
    pub terminator_span: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub operation: Operation,
    pub operands: Values,
    pub results: Values,
    /// The expression that it computes. For a memory access, the element: `a[i]`.
    pub span: Option<Span>,
}

/// Each variant's comment starts with its operands. Indices and sizes are `int32` unless it says
/// otherwise.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operation {
    /// No operands.
    Constant(Number),
    /// No operands. What a variable holds on a path that never assigned it: zero, or an array
    /// with no elements.
    Undefined,
    /// The inputs of an arithmetic opcode other than a conversion, all of one type but for the
    /// `bool` condition of a select. A comparison gives a `bool`. Copies, selects, comparisons,
    /// `and`, `or` and `xor` also work on `bool`, and only a copy works on an array.
    Compute(Opcode),
    /// A scalar. Casts it to this type, and gives what that is read as.
    Convert(Element),
    /// A number. Gives the same bits as the other type of its width, integer or float. Or an array
    /// of one dimension: gives one of any element at the same address, which only a `Reshape` may use.
    Reinterpret,
    /// No operands.
    Position(Position),
    /// No operands. Gives a shared array, or starts a local one afresh.
    Declare(ArrayId),
    /// An array. Gives the size of this dimension.
    Dimension(u8),
    /// An array, then its first indices, each `int32` or `int64`. Stops the run if one is outside
    /// its dimension, and calls the array by this name. Only this and `Inside` check an index.
    Bound(Box<str>),
    /// An array, then an index for each dimension.
    Load,
    /// An array, an index for each dimension, then a value of the type its elements are read as.
    Store,
    /// An array, an index for each dimension, then the inputs of this atomic opcode.
    Atomic(Opcode),
    /// An array, then fewer indices than it has dimensions. Gives a view.
    Row,
    /// An array, then a start and a length that fit its first dimension. Gives a view.
    Slice,
    /// An array, then sizes whose product is its size. Gives a view.
    Reshape,
    /// For a barrier opcode that votes, a `bool`; those give an `int32`.
    Barrier(Opcode),
    /// The arguments.
    Call(FunctionId),
    /// Blocks on three axes, threads on three axes (each `int32` or `int64`), then the arguments.
    Launch(FunctionId),
    /// The arguments.
    Host(HostFunction),
    /// A value for each hole.
    Print(Box<Format>),
    /// A `bool`, then a value for each hole. Stops the run with the message if it is false.
    Assert(Box<Format>),
    /// A `bool` that is false if this variable, which is being read, has not been assigned.
    Assigned(VariableId),
    /// A value, which the variable holds from here on. Only debug information comes of it, and
    /// it does not keep the value alive. Its span is the name that is assigned; it has none where
    /// paths meet. With no operand, the variable's value has been optimised away.
    Bind(VariableId),
    /// The inputs of the intrinsic's row, when it has this type after its dot. An atomic one has the
    /// operands of [`Operation::Atomic`], and `CONST` has an array.
    Intrinsic(Intrinsic, Element),
    /// An array, the indices of the subscript, each `int32` or `int64`, then up to eight sizes. As
    /// `Bound`, for a view of that shape whose elements lie in the array.
    Inside(Box<Subscripted>),
}

/// An array with its brackets, as the source has them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Subscripted {
    pub name: String,
    /// A `?` for each index and the text of each slice, with commas between: `:, ?`.
    pub places: String,
}

impl Subscripted {
    #[doc(hidden)]
    pub fn subscript(&self) -> Subscript<'_> {
        Subscript(&self.places)
    }

    /// The operands of an [`Operation::Inside`], as its indices and its shape.
    pub fn split<'a, Operand>(&self, operands: &'a [Operand]) -> (&'a [Operand], &'a [Operand]) {
        operands[1..].split_at(self.subscript().axes().count())
    }

    /// The same as each index with the size of its dimension.
    pub fn checks<Operand: Copy>(&self, operands: &[Operand]) -> Vec<(Operand, Operand)> {
        let (indices, shape) = self.split(operands);
        let subscript = self.subscript();
        indices
            .iter()
            .copied()
            .zip(subscript.axes().map(|axis| shape[axis]))
            .collect()
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Terminator {
    Jump(Edge),
    Branch {
        condition: ValueId,
        then: Edge,
        otherwise: Edge,
    },
    /// On an `int32` or `int64`. No case is there twice.
    Switch {
        value: ValueId,
        cases: Vec<(i64, Edge)>,
        default: Edge,
    },
    /// A function's `return`, or the end of a kernel or of the host code.
    Return(Values),
    /// A `return` inside an `if` or a loop of a kernel: the thread leaves before the others.
    Exit,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub target: BlockId,
    pub arguments: Values,
}
