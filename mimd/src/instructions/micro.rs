//! What are instructions made of? Micro-operations, each a few lines of `.tk` with a cost.
//!
//! The statements use these names, all `int32`, which the generated interpreter defines:
//!
//! - kept between instructions: `pc` (already past the running word), `sp`, `fp`, `top`, `prefix`,
//!   `state`, `detail` (a service's number, or the value at fault) and `stopped_at` (`pc` at a fault);
//! - within one instruction: `imm` (its operand), `a` and `address`;
//! - fixed: `pe`, `PES`, `WORDS`, `STACK_BASE`, `HEADROOM`, `CODE_WORDS`, `FIELD_BITS`, the array
//!   `pool`, and the states `AT_BARRIER`, `AT_SERVICE` and each [`Fault::name`].
//!
//! `OWN[x]` and `REMOTE[p, x]` stand for memory, and the generator rewrites them for its layout.
//! A failed check repairs the value, so that the rest of the instruction can run harmlessly.

/// Why a PE stopped before its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    StackOverflow,
    StackUnderflow,
    BadAddress,
    BadPe,
    BadIndex,
    BadReturn,
    DivisionByZero,
    NegativeCount,
}

impl Fault {
    pub const ALL: &[Fault] = &[
        Fault::StackOverflow,
        Fault::StackUnderflow,
        Fault::BadAddress,
        Fault::BadPe,
        Fault::BadIndex,
        Fault::BadReturn,
        Fault::DivisionByZero,
        Fault::NegativeCount,
    ];

    /// The constant that `state` is set to.
    pub fn name(self) -> &'static str {
        match self {
            Fault::StackOverflow => "STACK_OVERFLOW",
            Fault::StackUnderflow => "STACK_UNDERFLOW",
            Fault::BadAddress => "BAD_ADDRESS",
            Fault::BadPe => "BAD_PE",
            Fault::BadIndex => "BAD_INDEX",
            Fault::BadReturn => "BAD_RETURN",
            Fault::DivisionByZero => "DIVISION_BY_ZERO",
            Fault::NegativeCount => "NEGATIVE_COUNT",
        }
    }
}

/// The cost of a memory access, in issues: the address, its check, and some of the wait.
const MEMORY: u32 = 20;

macro_rules! check {
    ($condition:literal, $fault:literal, $detail:literal, $repair:literal) => {
        concat!(
            "if ",
            $condition,
            ":\n    state, detail, stopped_at = ",
            $fault,
            ", ",
            $detail,
            ", pc\n    ",
            $repair
        )
    };
}

macro_rules! floats {
    ($operator:literal) => {
        concat!(
            "int32(a).view(float32) ",
            $operator,
            " int32(top).view(float32)"
        )
    };
}

macro_rules! float_result {
    ($($part:expr),*) => {
        concat!("top = float32(", $($part,)* ").view(int32)")
    };
}

macro_rules! maths {
    ($function:literal) => {
        float_result!($function, "(int32(top).view(float32))")
    };
}

macro_rules! micros {
    ($($name:ident $cost:expr, $statement:expr;)*) => {
        /// A step of an instruction.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Micro {
            $($name,)*
        }

        impl Micro {
            /// Roughly how many issues it takes.
            pub fn cost(self) -> u32 {
                match self {
                    $(Micro::$name => $cost,)*
                }
            }

            /// Its lines of `.tk`, not indented.
            pub fn statement(self) -> &'static str {
                match self {
                    $(Micro::$name => $statement,)*
                }
            }
        }
    };
}

micros! {
    Spill MEMORY, "sp += 1\nOWN[sp] = top";
    Refill MEMORY, "top = OWN[sp]\nsp -= 1";
    Pop MEMORY, "a = OWN[sp]\nsp -= 1";
    Load MEMORY, "top = OWN[address]";
    Store MEMORY, "OWN[address] = top";
    LoadRemote MEMORY, "top = REMOTE[a, address]";
    Pool MEMORY, "top = pool[imm]";
    Immediate 1, "top = imm";
    Prefix 1, "prefix = imm << FIELD_BITS";
    FrameAddress 1, "address = fp + imm";
    TopAddress 1, "address = top";
    TakeAddress 1, "top = address";
    TakeSecond 1, "top = a";
    TakeFrame 1, "top = fp";
    PeNumber 1, "top = pe";
    PeCount 1, "top = PES";

    Jump 1, "pc = imm";
    JumpIfZero 2, "pc = imm if top == 0 else pc";
    JumpUnlessZero 2, "pc = imm if top != 0 else pc";
    Link 1, "top = pc";
    OpenFrame 2, "fp = sp\nsp += imm";
    CloseFrame 2 * MEMORY, "a = OWN[fp - 1]\nsp = fp - 2 - imm\nfp = OWN[fp]";
    Return 1, "pc = a";
    Wait 1, "state = AT_BARRIER";
    Request 2, "state, detail = AT_SERVICE, imm";

    GuardPush 2, check!("sp >= WORDS - 1", "STACK_OVERFLOW", "sp", "sp = WORDS - 2");
    GuardPop 2, check!("sp <= STACK_BASE", "STACK_UNDERFLOW", "sp", "sp = STACK_BASE + 1");
    GuardPair 2, check!("sp <= STACK_BASE + 1", "STACK_UNDERFLOW", "sp", "sp = STACK_BASE + 2");
    GuardAddress 4, check!("address < 0 or address >= WORDS", "BAD_ADDRESS", "address", "address = WORDS - 1");
    GuardFrame 5, check!("fp < STACK_BASE + 2 + imm or fp >= WORDS", "BAD_RETURN", "fp", "fp, imm = WORDS - 1, 0");
    GuardReturn 4, check!("a < 0 or a >= CODE_WORDS", "BAD_RETURN", "a", "a = 0");
    CheckFrame 3, check!("sp + imm >= WORDS - HEADROOM - 2", "STACK_OVERFLOW", "sp", "sp, imm = STACK_BASE, 0");
    CheckAddress 4, check!("address < 0 or address >= WORDS", "BAD_ADDRESS", "address", "address = WORDS - 1");
    CheckPe 4, check!("a < 0 or a >= PES", "BAD_PE", "a", "a = pe");
    CheckIndex 4, check!("a < 0 or a >= top", "BAD_INDEX", "a", "a = 0");
    CheckDivisor 2, check!("top == 0", "DIVISION_BY_ZERO", "a", "top = 1");
    CheckCount 2, check!("top < 0", "NEGATIVE_COUNT", "top", "top = 0");

    Add 1, "top = a + top";
    Sub 1, "top = a - top";
    Mul 1, "top = a * top";
    Div 4, "top = a // top";
    Mod 4, "top = a % top";
    Pow 8, "top = a ** top";
    Neg 1, "top = -top";
    And 1, "top = a & top";
    Or 1, "top = a | top";
    Xor 1, "top = a ^ top";
    Shl 1, "top = a << top";
    Shr 1, "top = a >> top";
    Eq 1, "top = int32(a == top)";
    Ne 1, "top = int32(a != top)";
    Lt 1, "top = int32(a < top)";
    Le 1, "top = int32(a <= top)";
    Gt 1, "top = int32(a > top)";
    Ge 1, "top = int32(a >= top)";

    FAdd 1, float_result!(floats!("+"));
    FSub 1, float_result!(floats!("-"));
    FMul 1, float_result!(floats!("*"));
    FDiv 4, float_result!(floats!("/"));
    FFloorDiv 4, float_result!(floats!("//"));
    FMod 4, float_result!(floats!("%"));
    FPow 8, float_result!(floats!("**"));
    FEq 1, concat!("top = int32(", floats!("=="), ")");
    FLt 1, concat!("top = int32(", floats!("<"), ")");
    FLe 1, concat!("top = int32(", floats!("<="), ")");
    IToF 1, float_result!("top");
    FToI 1, "top = int32(int32(top).view(float32))";
    FFloor 1, maths!("np.floor");
    FRound 1, maths!("np.round");
    FSqrt 4, maths!("sqrt");
    FExp 4, maths!("exp");
    FLog 4, maths!("log");
    FLog2 4, maths!("log2");
    FSin 4, maths!("sin");
    FCos 4, maths!("cos");
    FTan 4, maths!("tan");
    FTanh 4, maths!("tanh");
    FAtan2 8, float_result!("atan2(int32(a).view(float32), int32(top).view(float32))");
}

impl Micro {
    /// Whether it is a check that the assembler can make needless, by proving the stack's depth.
    pub fn is_guard(self) -> bool {
        matches!(
            self,
            Micro::GuardPush
                | Micro::GuardPop
                | Micro::GuardPair
                | Micro::GuardAddress
                | Micro::GuardFrame
                | Micro::GuardReturn
        )
    }

    pub fn can_fault(self) -> bool {
        self.statement().contains("stopped_at")
    }
}
