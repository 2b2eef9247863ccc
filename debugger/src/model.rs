//! What a front asks of a [`Session`](crate::Session) and what it is told, as plain data.

use tgc_diagnostics::{Diagnostic, FileId};

/// Why a request could not be met, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Mistake(pub(crate) String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// How far to move. The whole block moves; the selected thread decides where a step ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Motion {
    /// To a breakpoint, a watchpoint, a finding or an end of the run.
    Continue,
    /// One instruction of the block, whichever threads execute it.
    Instruction,
    /// To another line, entering calls and launches.
    Into,
    /// To another line of this call or its caller.
    Over,
    /// Until this call has returned, or back to before it was made.
    Out,
    /// Until threads are about to execute a barrier, or a warp operation that waits.
    Barrier,
}

/// Why a move ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Stop {
    /// The step is done.
    Arrived,
    /// The breakpoint with this number, for these threads. One of them is now selected.
    Breakpoint {
        number: u32,
        threads: Vec<u32>,
    },
    /// A write to a watched element. Forwards it has just happened; backwards it is about to.
    Watchpoint {
        number: u32,
        write: Write,
    },
    /// The condition of this breakpoint could not be evaluated.
    BadCondition {
        number: u32,
        mistake: Mistake,
    },
    /// What the instruction that is about to run will be reported for.
    Findings(Vec<Diagnostic>),
    /// Nothing comes before this.
    Start,
    /// Nothing comes after this. The run can still be stepped backwards.
    End {
        faulted: bool,
    },
    Interrupted,
}

/// A line of one of the program's files, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    pub file: FileId,
    pub number: u32,
}

/// An instruction, and where it comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    pub address: u32,
    /// `<host>` for host code, and `main` in a bare program.
    pub function: String,
    pub line: Option<Line>,
    /// From 1; 0 with no line.
    pub column: u32,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Breakpoint {
    /// From 1, and never used again.
    pub number: u32,
    pub target: Target,
    pub condition: Option<String>,
    /// Deleted when it is first hit.
    pub is_temporary: bool,
    pub hits: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// The first line with code, from the one that was asked for.
    Line(Line),
    Instruction(u32),
    /// Such as `values[3]`, with its indices worked out; or the name of a watched variable.
    Element(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadState {
    Executing,
    MaskedOff,
    AtBarrier,
    Finished,
}

/// A thread of the current block, or the host thread while no kernel runs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Thread {
    /// In its block, along x first. The host thread is 0.
    pub index: u32,
    /// `thread 3`, `thread (3, 1) of block 2` or `the host code`.
    pub name: String,
    /// A thread that waits at a warp operation is at a barrier too.
    pub state: ThreadState,
    /// What it then waits for: `waiting at a shuffle for lanes 16 to 31`.
    #[doc(hidden)]
    pub warp_wait: Option<String>,
    /// `None` once it has finished.
    pub place: Option<Place>,
}

/// One call of one thread. Depth 0 is the innermost; a kernel's caller is the host code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    pub thread: u32,
    pub depth: usize,
}

/// A variable, a register, an element or the result of an expression.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Variable {
    pub name: String,
    /// As `print` would write it, with a long array cut short.
    pub value: String,
    /// Such as `int32` or `shared float32[4, 4]`.
    pub type_name: String,
    /// For an array, the size of its first dimension. [`Session::elements`](crate::Session::elements) lists them.
    pub length: Option<u32>,
    /// Gives this value in the same frame, for evaluating, listing and watching.
    pub expression: String,
    /// Whether it is an element of global or shared memory, which can be watched.
    pub is_element: bool,
}

/// One write to an element, or to a watched variable.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Write {
    /// Such as `values[3]`.
    pub element: String,
    /// The name of the thread.
    pub thread: String,
    pub place: Place,
    /// Steps from the start of the run.
    pub step: u64,
    /// `None` if it had no value before.
    pub old: Option<String>,
    pub new: String,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Disassembled {
    pub place: Place,
    pub labels: Vec<String>,
    pub text: String,
}
