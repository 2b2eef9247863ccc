//! The table of diagnostic codes.

use std::fmt;

/// How much a diagnostic matters. Only an error fails a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

macro_rules! codes {
    ($(#[doc = $summary:literal] $variant:ident = $name:literal, $severity:ident;)*) => {
        /// The kind of a diagnostic, by which users look it up.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $summary] $variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Self::$variant),*];

            /// The spelling that users see, such as `out-of-bounds`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The severity that a diagnostic with this code starts with.
            pub fn severity(self) -> Severity {
                match self {
                    $(Self::$variant => Severity::$severity,)*
                }
            }

            pub fn summary(self) -> &'static str {
                match self {
                    $(Self::$variant => $summary.trim_ascii(),)*
                }
            }

            /// Markdown from `pages/`: a wrong program, why it is wrong, and the fixed program.
            pub fn page(self) -> &'static str {
                match self {
                    $(Self::$variant => include_str!(concat!("../pages/", $name, ".md")),)*
                }
            }
        }
    };
}

codes! {
    /// The text is not Python, or not assembly.
    Syntax = "syntax", Error;
    /// The text is Python, but outside the kernel language.
    Unsupported = "unsupported", Error;
    /// A name, attribute, mnemonic or label is not defined.
    UnknownName = "unknown-name", Error;
    /// A type, a number of arguments or a number of indices is wrong.
    TypeMismatch = "type-mismatch", Error;
    /// The shape of a shared or local array is not known when compiling.
    NotConstant = "not-constant", Error;
    /// A launch has no threads, or asks for more than a block can hold.
    BadLaunch = "bad-launch", Error;
    /// The program is past a limit of size, nesting, memory or call depth.
    Limit = "limit", Error;
    /// Some threads reach a barrier and others do not.
    DivergentBarrier = "divergent-barrier", Error;
    /// Two threads use one element with no barrier between them, and one of them writes.
    DataRace = "data-race", Error;
    /// An index is outside its dimension.
    OutOfBounds = "out-of-bounds", Error;
    /// A variable or element is read before anything has written it.
    UninitializedRead = "uninitialized-read", Error;
    /// An integer `//` or `%` has zero on its right.
    DivisionByZero = "division-by-zero", Error;
    /// An `assert` is false, or an operation got a value that it cannot take.
    AssertionFailed = "assertion-failed", Error;
    /// A loop never ends, or the run has passed `--max-steps` or `--max-work`.
    Timeout = "timeout", Error;
    /// Some threads return from the kernel and the others go on to a barrier.
    BarrierAfterReturn = "barrier-after-return", Warning;
    /// An integer result did not fit its type, and wrapped round.
    IntegerOverflow = "integer-overflow", Warning;
    /// A 64-bit value is computed in 32 bits.
    NarrowedType = "narrowed-type", Note;
    /// A barrier orders no accesses.
    RedundantBarrier = "redundant-barrier", Note;
    /// A variable is assigned and never read.
    Unused = "unused", Note;
    /// A computed index is negative, and so counts from the end.
    NegativeIndex = "negative-index", Note;
    /// This runs here, but Numba or a real GPU would refuse it.
    NotPortable = "not-portable", Note;
    /// The mask of a warp operation does not name the lanes that take part.
    WarpMask = "warp-mask", Error;
    /// A launch gives another result when its blocks, threads or atomics go in another order.
    OrderDependent = "order-dependent", Warning;
    /// A launch reaches only part of the array that it fills by position.
    UncoveredOutput = "uncovered-output", Note;
    /// A kernel's results are in a copy that the host never looks at.
    StaleCopy = "stale-copy", Note;
    /// An integer array cannot hold the value that is stored in it.
    LossyStore = "lossy-store", Note;
    /// A `float32` total is so large that additions to it are rounded away.
    AbsorbedAddition = "absorbed-addition", Note;
    /// A kernel makes a NaN, and it reaches an output.
    NotANumber = "not-a-number", Note;
    /// Allocated code may not do what its code with virtual registers does.
    WrongAllocation = "wrong-allocation", Error;
}

impl Code {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }

    /// Why no error with this code can be silenced, if that is so. `out-of-bounds` is not among
    /// these, because classic instructions give it as a warning.
    pub fn why_never_allowed(self) -> Option<&'static str> {
        match self {
            Self::Syntax
            | Self::Unsupported
            | Self::UnknownName
            | Self::TypeMismatch
            | Self::NotConstant => Some("it leaves nothing to run"),
            Self::WrongAllocation => Some("it is the verdict that was asked for"),
            Self::BadLaunch
            | Self::Limit
            | Self::DivisionByZero
            | Self::AssertionFailed
            | Self::Timeout => Some("the program cannot go on after it"),
            Self::DivergentBarrier
            | Self::DataRace
            | Self::OutOfBounds
            | Self::UninitializedRead
            | Self::BarrierAfterReturn
            | Self::IntegerOverflow
            | Self::NarrowedType
            | Self::RedundantBarrier
            | Self::NegativeIndex
            | Self::OrderDependent
            | Self::LossyStore
            | Self::AbsorbedAddition
            | Self::NotANumber
            | Self::NotPortable
            | Self::UncoveredOutput
            | Self::StaleCopy
            | Self::WarpMask
            | Self::Unused => None,
        }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
