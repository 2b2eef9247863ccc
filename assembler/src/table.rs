//! The instruction set, in the one table that drives parser, printer, encoder and manual.
//!
//! The first group is the instruction set of TinyGPU. An opcode's number is part of the binary
//! format, so it never changes. Nor does this table grow: a new instruction is an [`Intrinsic`].

use crate::Element::{
    self, Bool, Float32, Float64, Int8, Int16, Int32, Int64, Uint8, Uint16, Uint32,
};
use crate::Intrinsic;

/// What may stand at one place among an instruction's operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    /// A register of the instruction's type, which is written.
    Output,
    /// An `R` register that is written, whatever the instruction's type.
    WordOutput,
    /// A register or number of the instruction's type. For `int32`, a label too.
    Input,
    /// The same for a fixed type.
    InputOf(Element),
    /// An `int32` input that is the address of an instruction.
    Target,
    /// A spill slot of the instruction's width.
    Slot,
    /// A plain `int32` number, 0 or more.
    Count,
    Function,
    /// A declared shared or local array.
    Array,
    Space,
    Position,
    Text,
    Format,
    Host,
    /// All remaining operands: registers, spill slots and numbers, of either width.
    Values,
    /// All remaining operands: labels.
    Labels,
}

/// What an instruction does besides writing its output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Computes its output from its inputs, as [`crate::arithmetic::evaluate`] does.
    Arithmetic,
    /// Moves a value between a register and some other state of the thread.
    Move,
    Load,
    Store,
    /// Reads and writes memory in one step.
    Atomic,
    /// Goes to its target, or on to the next instruction.
    Branch,
    /// Never simply goes on to the next instruction.
    Jump,
    Call,
    Barrier,
    /// Reports a fault unless its operands pass.
    Check,
    /// Asks for a service: printing, launching or a whole-array built-in.
    Service,
    Nothing,
}

/// One row of this table, or of the table of intrinsics.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Specification {
    pub opcode: Opcode,
    /// With one, `opcode` only carries it.
    pub intrinsic: Option<Intrinsic>,
    /// Its number in the binary form.
    pub(crate) number: u8,
    pub mnemonic: &'static str,
    /// The types that may follow the mnemonic's dot. With no dot the type is `int32`.
    pub types: &'static [Element],
    /// Each operand's name in the manual, and its kind.
    pub operands: &'static [(&'static str, OperandKind)],
    pub effect: Effect,
    pub summary: &'static str,
    /// The heading under which the manual lists it.
    pub group: &'static str,
}

impl OperandKind {
    /// The type of the register or number that stands here, if one does, in an instruction with
    /// `element` after its dot.
    pub fn value_type(self, element: Element) -> Option<Element> {
        match self {
            Self::Output | Self::Input | Self::Slot => Some(element.in_register()),
            Self::InputOf(fixed) => Some(fixed),
            Self::WordOutput | Self::Target | Self::Count => Some(Int32),
            _ => None,
        }
    }

    /// Whether the register that stands here is written.
    #[doc(hidden)]
    pub fn is_output(self) -> bool {
        matches!(self, Self::Output | Self::WordOutput)
    }

    /// Whether a label may stand here for its address.
    pub fn takes_label(self, element: Element) -> bool {
        matches!(self, Self::Input | Self::InputOf(_) | Self::Target)
            && self.value_type(element) == Some(Int32)
    }

    /// Whether it stands for all remaining operands.
    pub fn is_list(self) -> bool {
        matches!(self, Self::Values | Self::Labels)
    }
}

impl Specification {
    /// The rows of the opcodes, then those of the intrinsics.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        let opcodes = Opcode::ALL.iter().map(|opcode| opcode.specification());
        opcodes.chain(Intrinsic::ALL.iter().map(|it| it.specification()))
    }

    /// Ignores case.
    pub fn from_mnemonic(mnemonic: &str) -> Option<&'static Self> {
        Self::all().find(|row| row.mnemonic.eq_ignore_ascii_case(mnemonic))
    }

    pub(crate) fn from_number(number: u8) -> Option<&'static Self> {
        let opcode = Opcode::from_number(number).map(Opcode::specification);
        opcode.or_else(|| Self::all().find(|row| row.number == number))
    }

    /// The mnemonic with a type after its dot, unless that is `int32`: `ADD.F32`.
    #[doc(hidden)]
    pub fn spelling(&self, element: Element) -> String {
        match element {
            Int32 => self.mnemonic.to_owned(),
            _ => format!("{}.{}", self.mnemonic, element.suffix()),
        }
    }

    /// The mnemonic and the names of the operands: `ADD d, a, b`.
    pub fn form(&self) -> String {
        let name = |&(name, kind): &(&str, OperandKind)| match kind {
            OperandKind::Text | OperandKind::Format | OperandKind::Host => format!(" \"{name}\""),
            _ if kind.is_list() => format!(" {name}…"),
            _ => format!(" {name}"),
        };
        let operands: Vec<String> = self.operands.iter().map(name).collect();
        format!("{}{}", self.mnemonic, operands.join(","))
    }

    /// The name and kind of the operand at `index`, which may lie in a list.
    pub fn operand(&self, index: usize) -> Option<(&'static str, OperandKind)> {
        let list = self.operands.last().filter(|last| last.1.is_list());
        self.operands.get(index).or(list).copied()
    }

    /// How many operands stand before the list, or in all if there is none.
    pub fn fixed_operands(&self) -> usize {
        self.operands
            .iter()
            .filter(|operand| !operand.1.is_list())
            .count()
    }
}

const WORD: &[Element] = &[Int32];
const INTEGERS: &[Element] = &[Int32, Int64];
const FLOATS: &[Element] = &[Float32, Float64];
const NUMBERS: &[Element] = &[Int32, Int64, Float32, Float64];
const BITS: &[Element] = &[Bool, Int8, Uint8, Int16, Uint16, Int32, Uint32, Int64];
const ELEMENTS: &[Element] = Element::ALL;

macro_rules! instructions {
    ($($group:literal { $(
        $(#[doc = $summary:literal])+
        $name:ident = $number:literal, $mnemonic:literal, $types:ident,
        [$($operand:ident: $kind:expr),*], $effect:ident;
    )* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Opcode {
            $($($(#[doc = $summary])+ $name = $number,)*)*
        }

        impl Opcode {
            pub const ALL: &[Opcode] = &[$($(Self::$name,)*)*];

            pub fn specification(self) -> &'static Specification {
                use OperandKind::*;
                const INT32: OperandKind = InputOf(Int32);
                match self {
                    $($(Self::$name => &const { Specification {
                        opcode: Self::$name,
                        intrinsic: None,
                        number: $number,
                        mnemonic: $mnemonic,
                        types: $types,
                        operands: &[$((stringify!($operand), $kind)),*],
                        effect: Effect::$effect,
                        summary: concat!($($summary),+).trim_ascii(),
                        group: $group,
                    } },)*)*
                }
            }

            pub const fn from_number(number: u8) -> Option<Self> {
                match number {
                    $($($number => Some(Self::$name),)*)*
                    _ => None,
                }
            }
        }
    };
}

instructions! {
    "Classic" {
        /// Does nothing.
        Nop = 0x00, "NOP", WORD, [], Nothing;
        /// Copies `a` to `d`.
        Set = 0x01, "SET", NUMBERS, [d: Output, a: Input], Arithmetic;
        /// `a + b`. An integer that wraps gives a warning.
        Add = 0x02, "ADD", NUMBERS, [d: Output, a: Input, b: Input], Arithmetic;
        /// `a * b`. An integer that wraps gives a warning.
        Multiply = 0x03, "MUL", NUMBERS, [d: Output, a: Input, b: Input], Arithmetic;
        /// Reads the word at `address` in global memory.
        LoadGlobal = 0x04, "LD", WORD, [d: Output, address: INT32], Load;
        /// Writes `a` at `address` in global memory.
        StoreGlobal = 0x05, "ST", WORD, [address: INT32, a: Input], Store;
        /// Reads the word at `address` in shared memory; out of range it gives 0, and a warning.
        LoadShared = 0x06, "SHLD", WORD, [d: Output, address: INT32], Load;
        /// Writes `a` at `address` in shared memory; out of range it only gives a warning.
        StoreShared = 0x07, "SHST", WORD, [address: INT32, a: Input], Store;
        /// Swaps two global words if the first is greater; out of range it only gives a warning.
        CompareSwap = 0x08, "CSWAP", WORD, [first: INT32, second: INT32], Store;
        /// Goes to `target`. Like every branch, it falls through if that is its own address.
        Jump = 0x09, "JMP", WORD, [target: Target], Jump;
        /// Goes to `target` if `a == b`.
        BranchEqual = 0x0A, "BEQ", NUMBERS, [a: Input, b: Input, target: Target], Branch;
        /// Goes to `target` if `a != b`.
        BranchNotEqual = 0x0B, "BNE", NUMBERS, [a: Input, b: Input, target: Target], Branch;
        /// Sets the flags by comparing `a` with `b`.
        Compare = 0x0C, "CMP", WORD, [a: Input, b: Input], Move;
        /// Goes to `target` if the last `CMP` found `a > b`.
        BranchFlagGreater = 0x0D, "BRGT", WORD, [target: Target], Branch;
        /// Goes to `target` if the last `CMP` found `a < b`.
        BranchFlagLess = 0x0E, "BRLT", WORD, [target: Target], Branch;
        /// Goes to `target` if the last `CMP` found `a == b`.
        BranchFlagZero = 0x0F, "BRZ", WORD, [target: Target], Branch;
        /// Waits until every live thread of the block waits at a block barrier.
        SyncBlock = 0x10, "SYNCB", WORD, [], Barrier;
        /// Waits until every live thread of the grid waits at a `SYNC`.
        SyncGrid = 0x11, "SYNC", WORD, [], Barrier;
    }
    "Arithmetic" {
        /// `a - b`. An integer that wraps gives a warning.
        Subtract = 0x20, "SUB", NUMBERS, [d: Output, a: Input, b: Input], Arithmetic;
        /// `a / b`.
        Divide = 0x21, "DIV", FLOATS, [d: Output, a: Input, b: Input], Arithmetic;
        /// `a // b`, rounded down. An integer `b` must not be 0.
        FloorDivide = 0x22, "FLOORDIV", NUMBERS, [d: Output, a: Input, b: Input], Arithmetic;
        /// `a % b`, with the sign of `b`. An integer `b` must not be 0.
        Modulo = 0x23, "MOD", NUMBERS, [d: Output, a: Input, b: Input], Arithmetic;
        /// `a ** b`. An integer `b` must not be negative, and wrapping gives a warning.
        Power = 0x24, "POW", NUMBERS, [d: Output, a: Input, b: Input], Arithmetic;
        /// `-a`. An integer that wraps gives a warning.
        Negate = 0x25, "NEG", NUMBERS, [d: Output, a: Input], Arithmetic;
        /// `abs(a)`. An integer that wraps gives a warning.
        Absolute = 0x26, "ABS", NUMBERS, [d: Output, a: Input], Arithmetic;
        /// `b` if `b < a`, else `a`.
        Minimum = 0x27, "MIN", NUMBERS, [d: Output, a: Input, b: Input], Arithmetic;
        /// `b` if `b > a`, else `a`.
        Maximum = 0x28, "MAX", NUMBERS, [d: Output, a: Input, b: Input], Arithmetic;
        /// `a + b`, wrapping with no warning.
        AddWrapping = 0x29, "ADDW", INTEGERS, [d: Output, a: Input, b: Input], Arithmetic;
        /// `a - b`, wrapping with no warning.
        SubtractWrapping = 0x2A, "SUBW", INTEGERS, [d: Output, a: Input, b: Input], Arithmetic;
        /// `a * b`, wrapping with no warning.
        MultiplyWrapping = 0x2B, "MULW", INTEGERS, [d: Output, a: Input, b: Input], Arithmetic;
        /// `a * b + c`, wrapping with no warning.
        MultiplyAddWrapping = 0x2C, "MADW", INTEGERS, [d: Output, a: Input, b: Input, c: Input], Arithmetic;
    }
    "Bits" {
        /// `a & b`.
        And = 0x30, "AND", INTEGERS, [d: Output, a: Input, b: Input], Arithmetic;
        /// `a | b`.
        Or = 0x31, "OR", INTEGERS, [d: Output, a: Input, b: Input], Arithmetic;
        /// `a ^ b`.
        Xor = 0x32, "XOR", INTEGERS, [d: Output, a: Input, b: Input], Arithmetic;
        /// `~a`.
        Not = 0x33, "NOT", INTEGERS, [d: Output, a: Input], Arithmetic;
        /// `a << b`. `b` must not be negative; the width or more shifts everything out.
        ShiftLeft = 0x34, "SHL", INTEGERS, [d: Output, a: Input, b: Input], Arithmetic;
        /// `a >> b`, keeping the sign. `b` must not be negative.
        ShiftRight = 0x35, "SHR", INTEGERS, [d: Output, a: Input, b: Input], Arithmetic;
    }
    "Comparison" {
        /// 1 if `a == b`, else 0.
        Equal = 0x38, "SEQ", NUMBERS, [d: WordOutput, a: Input, b: Input], Arithmetic;
        /// 1 if `a != b`, else 0.
        NotEqual = 0x39, "SNE", NUMBERS, [d: WordOutput, a: Input, b: Input], Arithmetic;
        /// 1 if `a < b`, else 0.
        Less = 0x3A, "SLT", NUMBERS, [d: WordOutput, a: Input, b: Input], Arithmetic;
        /// 1 if `a <= b`, else 0.
        LessEqual = 0x3B, "SLE", NUMBERS, [d: WordOutput, a: Input, b: Input], Arithmetic;
        /// 1 if `a > b`, else 0.
        Greater = 0x3C, "SGT", NUMBERS, [d: WordOutput, a: Input, b: Input], Arithmetic;
        /// 1 if `a >= b`, else 0.
        GreaterEqual = 0x3D, "SGE", NUMBERS, [d: WordOutput, a: Input, b: Input], Arithmetic;
        /// `a` if `condition` is not 0, else `b`.
        Select = 0x3E, "SEL", NUMBERS, [d: Output, condition: INT32, a: Input, b: Input], Arithmetic;
    }
    "Maths" {
        /// The square root of `a`.
        SquareRoot = 0x40, "SQRT", FLOATS, [d: Output, a: Input], Arithmetic;
        /// e to the power `a`.
        Exponential = 0x41, "EXP", FLOATS, [d: Output, a: Input], Arithmetic;
        /// The natural logarithm of `a`.
        Logarithm = 0x42, "LOG", FLOATS, [d: Output, a: Input], Arithmetic;
        /// The logarithm of `a` to base 2.
        Logarithm2 = 0x43, "LOG2", FLOATS, [d: Output, a: Input], Arithmetic;
        /// The sine of `a` radians.
        Sine = 0x44, "SIN", FLOATS, [d: Output, a: Input], Arithmetic;
        /// The cosine of `a` radians.
        Cosine = 0x45, "COS", FLOATS, [d: Output, a: Input], Arithmetic;
        /// The tangent of `a` radians.
        Tangent = 0x46, "TAN", FLOATS, [d: Output, a: Input], Arithmetic;
        /// The hyperbolic tangent of `a`.
        HyperbolicTangent = 0x47, "TANH", FLOATS, [d: Output, a: Input], Arithmetic;
        /// The angle of the point with y = `a` and x = `b`.
        ArcTangent2 = 0x48, "ATAN2", FLOATS, [d: Output, a: Input, b: Input], Arithmetic;
        /// Rounds `a` down to a whole float.
        Floor = 0x49, "FLOOR", FLOATS, [d: Output, a: Input], Arithmetic;
        /// Rounds `a` up to a whole float.
        Ceiling = 0x4A, "CEIL", FLOATS, [d: Output, a: Input], Arithmetic;
        /// Rounds `a` to the nearest whole float, with ties to even.
        Round = 0x4B, "ROUND", FLOATS, [d: Output, a: Input], Arithmetic;
    }
    "Conversion" {
        /// Converts an `int32` to the type after the dot, as a C cast does.
        FromInt32 = 0x50, "I32TO", ELEMENTS, [d: Output, a: INT32], Arithmetic;
        /// Converts an `int64` to the type after the dot, as a C cast does.
        FromInt64 = 0x51, "I64TO", ELEMENTS, [d: Output, a: InputOf(Int64)], Arithmetic;
        /// Converts a `float32` to the type after the dot, as a C cast does.
        FromFloat32 = 0x52, "F32TO", ELEMENTS, [d: Output, a: InputOf(Float32)], Arithmetic;
        /// Converts a `float64` to the type after the dot, as a C cast does.
        FromFloat64 = 0x53, "F64TO", ELEMENTS, [d: Output, a: InputOf(Float64)], Arithmetic;
    }
    "Memory" {
        /// Reads element `index` of the array at address `base`.
        Load = 0x58, "LOAD", ELEMENTS, [d: Output, space: Space, base: INT32, index: INT32], Load;
        /// Writes `a`, cut to the element's size, to element `index` of the array at `base`.
        Store = 0x59, "STORE", ELEMENTS, [space: Space, base: INT32, index: INT32, a: Input], Store;
        /// The address of a declared array. A local array starts afresh, with nothing written.
        Address = 0x5A, "ADDR", WORD, [d: Output, array: Array], Move;
        /// Copies `a` to a spill slot of this call.
        Spill = 0x5B, "SPILL", NUMBERS, [slot: Slot, a: Input], Move;
        /// Copies a spill slot of this call to `d`.
        Reload = 0x5C, "RELOAD", NUMBERS, [d: Output, slot: Slot], Move;
    }
    "Atomics" {
        /// Adds `a` to an element. Like every atomic, it gives the element's old value.
        AtomicAdd = 0x60, "ATOMADD", ELEMENTS, [d: Output, space: Space, base: INT32, index: INT32, a: Input], Atomic;
        /// Subtracts `a` from an element.
        AtomicSubtract = 0x61, "ATOMSUB", ELEMENTS, [d: Output, space: Space, base: INT32, index: INT32, a: Input], Atomic;
        /// Replaces an element with `a` if `a` is less.
        AtomicMinimum = 0x62, "ATOMMIN", ELEMENTS, [d: Output, space: Space, base: INT32, index: INT32, a: Input], Atomic;
        /// Replaces an element with `a` if `a` is greater.
        AtomicMaximum = 0x63, "ATOMMAX", ELEMENTS, [d: Output, space: Space, base: INT32, index: INT32, a: Input], Atomic;
        /// Applies `&= a` to an element.
        AtomicAnd = 0x64, "ATOMAND", BITS, [d: Output, space: Space, base: INT32, index: INT32, a: Input], Atomic;
        /// Applies `|= a` to an element.
        AtomicOr = 0x65, "ATOMOR", BITS, [d: Output, space: Space, base: INT32, index: INT32, a: Input], Atomic;
        /// Applies `^= a` to an element.
        AtomicXor = 0x66, "ATOMXOR", BITS, [d: Output, space: Space, base: INT32, index: INT32, a: Input], Atomic;
        /// Replaces an element with `a`.
        AtomicExchange = 0x67, "ATOMEXCH", ELEMENTS, [d: Output, space: Space, base: INT32, index: INT32, a: Input], Atomic;
        /// Replaces an element with `a` if it equals `expected`.
        AtomicCompareExchange = 0x68, "ATOMCAS", ELEMENTS, [d: Output, space: Space, base: INT32, index: INT32, expected: Input, a: Input], Atomic;
    }
    "Threads" {
        /// Reads `threadIdx`, `blockIdx`, `blockDim` or `gridDim` on one axis.
        Position = 0x70, "POS", WORD, [d: Output, position: Position], Move;
        /// A block barrier that counts the threads whose `a` is not 0.
        SyncCount = 0x71, "SYNCCOUNT", WORD, [d: Output, a: Input], Barrier;
        /// A block barrier that gives 1 if `a` is not 0 in every thread, else 0.
        SyncAnd = 0x72, "SYNCAND", WORD, [d: Output, a: Input], Barrier;
        /// A block barrier that gives 1 if `a` is not 0 in some thread, else 0.
        SyncOr = 0x73, "SYNCOR", WORD, [d: Output, a: Input], Barrier;
    }
    "Control" {
        /// Goes to `target` if `a < b`.
        BranchLess = 0x78, "BLT", NUMBERS, [a: Input, b: Input, target: Target], Branch;
        /// Goes to `target` if `a <= b`.
        BranchLessEqual = 0x79, "BLE", NUMBERS, [a: Input, b: Input, target: Target], Branch;
        /// Goes to `target` if `a > b`.
        BranchGreater = 0x7A, "BGT", NUMBERS, [a: Input, b: Input, target: Target], Branch;
        /// Goes to `target` if `a >= b`.
        BranchGreaterEqual = 0x7B, "BGE", NUMBERS, [a: Input, b: Input, target: Target], Branch;
        /// Goes to the label at `index` in the table, or on to the next instruction if there is none.
        Switch = 0x7C, "SWITCH", WORD, [index: INT32, labels: Labels], Branch;
        /// Calls a function, which gets registers, flags, spill slots and local arrays of its own.
        Call = 0x7D, "CALL", WORD, [function: Function, arguments: Values], Call;
        /// Reads value number `n` of those that this call or launch was given.
        Parameter = 0x7E, "PARAM", NUMBERS, [d: Output, n: Count], Move;
        /// Returns from a function with its results.
        Return = 0x7F, "RET", WORD, [results: Values], Jump;
        /// Reads value number `n` of those that the last `CALL` or `HOST` gave.
        Result = 0x80, "RESULT", NUMBERS, [d: Output, n: Count], Move;
        /// Ends the thread at the end of its kernel, or of the host code.
        Halt = 0x81, "HALT", WORD, [], Jump;
        /// Ends the thread early, as a `return` in the middle of a kernel does.
        Exit = 0x82, "EXIT", WORD, [], Jump;
    }
    "Checks" {
        /// Stops the run unless each index is inside its dimension. The values are `n` indices,
        /// then the whole shape of the array called `name`.
        Bound = 0x88, "BOUND", WORD, [name: Text, n: Count, values: Values], Check;
        /// Stops the run with the message if `condition` is 0.
        Assert = 0x89, "ASSERT", WORD, [condition: INT32, message: Format, values: Values], Check;
        /// Reports that the variable `name` is read with no value, if `flag` is 0.
        Assigned = 0x8A, "ASSIGNED", WORD, [name: Text, flag: INT32], Check;
    }
    "Services" {
        /// Prints the values in the format, once for each thread.
        Print = 0x90, "PRINT", WORD, [format: Format, values: Values], Service;
        /// Runs a kernel, from the host. The values are the blocks on three axes, the threads on
        /// three axes, then the kernel's arguments.
        Launch = 0x91, "LAUNCH", WORD, [kernel: Function, values: Values], Service;
        /// Calls a whole-array built-in, from the host.
        Host = 0x92, "HOST", WORD, [signature: Host, arguments: Values], Service;
    }
}

/// Each comparison beside the branch that makes the same test.
const TESTS: [(Opcode, Opcode); 6] = [
    (Opcode::Equal, Opcode::BranchEqual),
    (Opcode::NotEqual, Opcode::BranchNotEqual),
    (Opcode::Less, Opcode::BranchLess),
    (Opcode::LessEqual, Opcode::BranchLessEqual),
    (Opcode::Greater, Opcode::BranchGreater),
    (Opcode::GreaterEqual, Opcode::BranchGreaterEqual),
];

impl Opcode {
    pub fn mnemonic(self) -> &'static str {
        self.specification().mnemonic
    }

    /// Ignores case.
    pub fn from_mnemonic(mnemonic: &str) -> Option<Self> {
        let row = Specification::from_mnemonic(mnemonic)?;
        row.intrinsic.is_none().then_some(row.opcode)
    }

    #[inline]
    pub const fn is_comparison(self) -> bool {
        use Opcode::*;
        matches!(
            self,
            Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual
        )
    }

    /// For a comparison, the branch that makes the same test.
    pub fn as_branch(self) -> Option<Self> {
        TESTS.iter().find(|test| test.0 == self).map(|test| test.1)
    }

    /// For a branch on two values, the comparison that makes the same test.
    pub fn as_comparison(self) -> Option<Self> {
        TESTS.iter().find(|test| test.1 == self).map(|test| test.0)
    }

    /// The conversion that starts from a value of this type.
    #[inline]
    pub fn conversion_from(element: Element) -> Self {
        match element.read_as() {
            Int64 => Self::FromInt64,
            Float32 => Self::FromFloat32,
            Float64 => Self::FromFloat64,
            _ => Self::FromInt32,
        }
    }
}
