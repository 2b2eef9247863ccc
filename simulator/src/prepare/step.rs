//! An instruction, ready to run.

use smallvec::SmallVec;
use tgc_assembler::{ArrayId, Element, Opcode, Position, Space, Width};

use crate::engine::{Arithmetic, Test};
use crate::lanes::{Output, Place};

// A plain tag is quicker to dispatch on than one packed into a field's spare values.
#[repr(u8)]
pub(crate) enum Step {
    Nothing,
    Copy {
        input: Place,
        output: Output,
    },
    Compute(Arithmetic),
    /// Sets the flags register to one of [`flag`].
    Compare {
        inputs: [Place; 2],
        flags: Output,
    },
    Position {
        position: Position,
        output: Output,
    },
    SharedAddress {
        array: ArrayId,
        output: Output,
    },
    /// `offset` counts from the start of this call's local memory.
    LocalAddress {
        offset: u32,
        output: Output,
    },
    Access(Access),
    CompareSwap {
        addresses: [Place; 2],
    },
    Jump(Edge),
    Branch {
        test: Test,
        edge: Edge,
    },
    Scatter(Box<Scatter>),
    Barrier(Barrier),
    Call {
        routine: u32,
        arguments: Box<[Input]>,
    },
    Return(Box<[Input]>),
    /// `HALT` or `EXIT`.
    End,
    Bound(Box<Bound>),
    Assert {
        condition: Place,
        values: Box<[Input]>,
    },
    Print(Box<[Input]>),
    /// `LAUNCH` or `HOST`, which only the host thread can ask for.
    Service(Box<[Input]>),
}

/// What the flags register holds after a `CMP`; it is 0 before the first.
pub(crate) mod flag {
    pub const LESS: i32 = 1;
    pub const ZERO: i32 = 2;
    pub const GREATER: i32 = 3;
}

/// One of a list of values.
#[derive(Clone, Copy)]
pub(crate) struct Input {
    pub place: Place,
    pub width: Width,
}

impl Input {
    /// The integer type of its width.
    pub fn integer_type(self) -> Element {
        match self.width {
            Width::Word => Element::Int32,
            Width::Double => Element::Int64,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub target: u32,
    /// For a backward edge, its index among the loops.
    pub repeats: Option<u32>,
}

/// A branch whose target each thread works out for itself.
pub(crate) struct Scatter {
    pub test: Option<Test>,
    /// Holds the target, or an index into `table`.
    pub selector: Place,
    pub table: Option<Box<[Edge]>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Barrier {
    pub opcode: Opcode,
    /// What a voting barrier reads and writes.
    pub vote: Option<(Place, Output)>,
}

pub(crate) struct Bound {
    pub indices: SmallVec<[Input; 3]>,
    pub shape: SmallVec<[Place; 3]>,
}

/// A use of element `index` of the array at address `base`.
#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub space: Space,
    pub element: Element,
    pub base: Place,
    pub index: Place,
    pub kind: AccessKind,
    /// Out of range it is only a warning, as TinyGPU lets it pass.
    pub forgiving: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum AccessKind {
    Load(Output),
    Store(Place),
    /// `expected` only matters to a compare and exchange.
    Atomic {
        opcode: Opcode,
        output: Output,
        expected: Place,
        value: Place,
    },
}
