//! What can a PE do? The one table of stack instructions, each a sequence of [`Micro`] operations.
//!
//! A word is an `int32`, and a `float32` is kept as its bits. The top of the stack is in the
//! register `top`, and `sp` addresses the word under it. The stack grows upwards, from the end of
//! the data. After `CALL` and `ENTER`, a frame is: the arguments, the last at `fp - 2`; the return
//! address; the caller's `fp`, at `fp`; and the locals, from `fp + 1`.

mod micro;

pub use micro::{Fault, Micro};

/// What the number in an instruction means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    None,
    Number,
    /// A code address.
    Label,
    /// An index into the image's services.
    Service,
    /// Chosen by the encoder, which alone writes the instruction.
    Internal,
}

/// A row of the table.
#[derive(Debug)]
#[non_exhaustive]
pub struct Row {
    pub mnemonic: &'static str,
    pub operand: Operand,
    /// The stack before and after, with the top on the right.
    pub effect: &'static str,
    /// An estimate of how often it runs in a thousand instructions of a typical program.
    pub frequency: u32,
    pub micros: &'static [Micro],
    pub documentation: &'static str,
}

macro_rules! instructions {
    ($($name:ident $mnemonic:literal $operand:ident $effect:literal $frequency:literal
       [$($micro:ident)*] $documentation:literal;)*) => {
        /// A stack instruction. There are at most 64, so that an 8-bit word has room for an operand.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Op {
            $(#[doc = $documentation] $name,)*
        }

        impl Op {
            pub const ALL: &[Op] = &[$(Op::$name),*];

            pub fn row(self) -> &'static Row {
                match self {
                    $(Op::$name => &Row {
                        mnemonic: $mnemonic,
                        operand: Operand::$operand,
                        effect: $effect,
                        frequency: $frequency,
                        micros: &[$(Micro::$micro),*],
                        documentation: $documentation,
                    },)*
                }
            }
        }
    };
}

instructions! {
    Push "PUSH" Number "-- n" 150 [GuardPush Spill Immediate] "Pushes `n`, an integer or the bits of a float.";
    Const "CONST" Internal "-- x" 15 [GuardPush Spill Pool] "Pushes entry `n` of the constant pool.";
    Prefix "PREFIX" Internal "--" 5 [Prefix] "Gives the high bits of the next word's operand.";
    Drop "DROP" None "a --" 8 [GuardPop Refill] "Forgets the top.";
    Dup "DUP" None "a -- a a" 10 [GuardPush Spill] "Copies the top.";
    Swap "SWAP" None "a b -- b a" 5 [GuardPair Pop Spill TakeSecond] "Exchanges the top two.";
    Ldl "LDL" Number "-- x" 230 [GuardPush Spill FrameAddress GuardAddress Load] "Loads the word at `fp + n`.";
    Stl "STL" Number "x --" 90 [GuardPop FrameAddress GuardAddress Store Refill] "Stores at `fp + n`.";
    Lea "LEA" Number "-- address" 15 [GuardPush Spill FrameAddress TakeAddress] "Pushes `fp + n`.";
    Ld "LD" None "address -- x" 25 [TopAddress CheckAddress Load] "Loads from the PE's own memory.";
    St "ST" None "x address --" 12 [TopAddress CheckAddress GuardPop Refill Store GuardPop Refill] "Stores in the PE's own memory.";
    Ldr "LDR" None "pe address -- x" 2 [GuardPair Pop TopAddress CheckAddress CheckPe LoadRemote] "Loads from the memory of any PE.";
    Bound "BOUND" None "i size -- i" 20 [GuardPair Pop CheckIndex TakeSecond] "Stops the PE unless `0 <= i < size`.";
    Add "ADD" None "a b -- c" 80 [GuardPair Pop Add] "`a + b`.";
    Sub "SUB" None "a b -- c" 25 [GuardPair Pop Sub] "`a - b`.";
    Mul "MUL" None "a b -- c" 25 [GuardPair Pop Mul] "`a * b`.";
    Div "DIV" None "a b -- c" 5 [GuardPair Pop CheckDivisor Div] "`a // b`, rounding down.";
    Mod "MOD" None "a b -- c" 8 [GuardPair Pop CheckDivisor Mod] "`a % b`, with the sign of `b`.";
    Pow "POW" None "a b -- c" 1 [GuardPair Pop CheckCount Pow] "`a ** b`.";
    Neg "NEG" None "a -- b" 2 [Neg] "`-a`.";
    And "AND" None "a b -- c" 5 [GuardPair Pop And] "The bits that are in both.";
    Or "OR" None "a b -- c" 2 [GuardPair Pop Or] "The bits that are in either.";
    Xor "XOR" None "a b -- c" 3 [GuardPair Pop Xor] "The bits that differ.";
    Shl "SHL" None "a b -- c" 2 [GuardPair Pop CheckCount Shl] "`a << b`.";
    Shr "SHR" None "a b -- c" 2 [GuardPair Pop CheckCount Shr] "`a >> b`, keeping the sign.";
    Eq "EQ" None "a b -- c" 12 [GuardPair Pop Eq] "1 if `a == b`, else 0.";
    Ne "NE" None "a b -- c" 5 [GuardPair Pop Ne] "1 if `a != b`, else 0.";
    Lt "LT" None "a b -- c" 35 [GuardPair Pop Lt] "1 if `a < b`, else 0.";
    Le "LE" None "a b -- c" 6 [GuardPair Pop Le] "1 if `a <= b`, else 0.";
    Gt "GT" None "a b -- c" 6 [GuardPair Pop Gt] "1 if `a > b`, else 0.";
    Ge "GE" None "a b -- c" 5 [GuardPair Pop Ge] "1 if `a >= b`, else 0.";
    FAdd "FADD" None "x y -- z" 15 [GuardPair Pop FAdd] "`x + y`.";
    FSub "FSUB" None "x y -- z" 5 [GuardPair Pop FSub] "`x - y`.";
    FMul "FMUL" None "x y -- z" 15 [GuardPair Pop FMul] "`x * y`.";
    FDiv "FDIV" None "x y -- z" 3 [GuardPair Pop FDiv] "`x / y`.";
    FFloorDiv "FFLOORDIV" None "x y -- z" 1 [GuardPair Pop FFloorDiv] "`x // y`.";
    FMod "FMOD" None "x y -- z" 1 [GuardPair Pop FMod] "`x % y`.";
    FPow "FPOW" None "x y -- z" 1 [GuardPair Pop FPow] "`x ** y`.";
    FEq "FEQ" None "x y -- c" 1 [GuardPair Pop FEq] "1 if `x == y`, else 0.";
    FLt "FLT" None "x y -- c" 3 [GuardPair Pop FLt] "1 if `x < y`, else 0.";
    FLe "FLE" None "x y -- c" 1 [GuardPair Pop FLe] "1 if `x <= y`, else 0.";
    IToF "ITOF" None "a -- x" 3 [IToF] "The nearest float.";
    FToI "FTOI" None "x -- a" 2 [FToI] "The integer part.";
    FFloor "FFLOOR" None "x -- y" 1 [FFloor] "Rounds down, to a float.";
    FRound "FROUND" None "x -- y" 1 [FRound] "Rounds to a whole float, with ties to even.";
    FSqrt "FSQRT" None "x -- y" 1 [FSqrt] "The square root.";
    FExp "FEXP" None "x -- y" 1 [FExp] "`e ** x`.";
    FLog "FLOG" None "x -- y" 1 [FLog] "The natural logarithm.";
    FLog2 "FLOG2" None "x -- y" 1 [FLog2] "The logarithm to base 2.";
    FSin "FSIN" None "x -- y" 1 [FSin] "The sine.";
    FCos "FCOS" None "x -- y" 1 [FCos] "The cosine.";
    FTan "FTAN" None "x -- y" 1 [FTan] "The tangent.";
    FTanh "FTANH" None "x -- y" 1 [FTanh] "The hyperbolic tangent.";
    FAtan2 "FATAN2" None "y x -- z" 1 [GuardPair Pop FAtan2] "The angle of the point `(x, y)`.";
    Jmp "JMP" Label "--" 25 [Jump] "Jumps.";
    Jz "JZ" Label "a --" 45 [GuardPop JumpIfZero Refill] "Jumps if `a` is 0.";
    Jnz "JNZ" Label "a --" 15 [GuardPop JumpUnlessZero Refill] "Jumps unless `a` is 0.";
    Call "CALL" Label "-- return" 12 [GuardPush Spill Link Jump] "Calls a function, whose arguments are on the stack.";
    Enter "ENTER" Number "return --" 12 [CheckFrame Spill TakeFrame Spill OpenFrame] "Starts a function, with `n` words of locals.";
    Ret "RET" Number "x -- x" 12 [GuardFrame CloseFrame GuardReturn Return] "Returns `x`, in place of the function's `n` arguments.";
    Pe "PE" None "-- pe" 2 [GuardPush Spill PeNumber] "The PE's number, across all programs.";
    Npe "NPE" None "-- count" 1 [GuardPush Spill PeCount] "The number of PEs, across all programs.";
    Bar "BAR" None "--" 1 [Wait] "Waits until every PE that has not exited is at a barrier.";
    Sys "SYS" Service "--" 1 [Request] "Asks the host for a service, whose arguments stay on the stack.";
}

impl Op {
    pub fn mnemonic(self) -> &'static str {
        self.row().mnemonic
    }

    pub fn has_operand(self) -> bool {
        self.row().operand != Operand::None
    }

    /// Its micro-operations. The guards are left out for code whose use of the stack is `proven`.
    pub fn micros(self, proven: bool) -> impl Iterator<Item = Micro> {
        let all = self.row().micros.iter().copied();
        all.filter(move |micro| !(proven && micro.is_guard()))
    }

    /// Whether the next instruction may not run straight after it, so that it ends a fused word.
    pub fn ends_run(self) -> bool {
        self.row().operand == Operand::Label
            || matches!(self, Op::Ret | Op::Bar | Op::Sys | Op::Prefix)
    }

    /// How many words it takes from the stack, and how many it leaves.
    pub fn stack_effect(self) -> (usize, usize) {
        let (before, after) = self.row().effect.split_once("--").unwrap_or_default();
        (
            before.split_whitespace().count(),
            after.split_whitespace().count(),
        )
    }
}
