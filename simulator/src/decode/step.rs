//! An instruction, ready to run.

use tgc_assembler::{
    ArrayId, Collective, Element, Number, Opcode, Position, Space, WarpOperation, Width,
};
use tgc_diagnostics::Usage;

use crate::engine::{Arithmetic, Test};
use crate::lanes::{FramePlace, Output, Registers};

// A plain tag is quicker to dispatch on than one packed into a field's spare values.
#[repr(u8)]
pub(crate) enum DecodedStep {
    Nothing,
    Copy {
        input: FramePlace,
        output: Output,
    },
    Compute(Arithmetic),
    /// Sets the flags register to one of [`flag`].
    Compare {
        inputs: [FramePlace; 2],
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
        array: ArrayId,
        offset: u32,
        output: Output,
    },
    Layout(Layout),
    Access(Access),
    CompareSwap {
        addresses: [FramePlace; 2],
    },
    Jump(Edge),
    Branch {
        test: Test,
        edge: Edge,
    },
    Scatter(Box<Scatter>),
    Barrier(Barrier),
    /// A warp operation that waits for no other lane.
    AskWarp {
        question: WarpOperation,
        output: Output,
    },
    Collective(WarpStep),
    Fence {
        across_blocks: bool,
    },
    Call {
        routine: u32,
        arguments: Box<[Input]>,
    },
    Return(Box<[Input]>),
    /// `HALT`, or `EXIT` for a `return`.
    End {
        is_return: bool,
    },
    Bound(Box<Bound>),
    Assert {
        condition: FramePlace,
        values: Box<[Input]>,
    },
    /// Has the flag that says whether a variable has a value.
    Assigned(FramePlace),
    Print(Box<[Input]>),
    /// `LAUNCH` or `HOST`, which only the host thread can ask for.
    Service(Box<[Input]>),
}

impl DecodedStep {
    /// The branches whose targets are known in advance.
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) | Self::Branch { edge, .. } => std::slice::from_ref(edge),
            Self::Scatter(scatter) => scatter.table.as_deref().unwrap_or_default(),
            _ => &[],
        }
    }

    /// Whether its target is in a register.
    pub fn jumps_anywhere(&self) -> bool {
        matches!(self, Self::Scatter(scatter) if scatter.table.is_none())
    }

    pub fn falls_through(&self) -> bool {
        !matches!(self, Self::Jump(_) | Self::Return(_) | Self::End { .. })
    }

    /// Where a thread may go from this step at `address`, other than through a register.
    pub fn successors(&self, address: u32) -> impl Iterator<Item = u32> {
        let targets = self.edges().iter().map(|edge| edge.target);
        targets.chain(self.falls_through().then_some(address + 1))
    }

    /// The one register that it writes.
    pub fn output(&self) -> Option<Output> {
        match *self {
            Self::Copy { output, .. }
            | Self::Compute(Arithmetic { output, .. })
            | Self::Compare { flags: output, .. }
            | Self::Position { output, .. }
            | Self::AskWarp { output, .. }
            | Self::SharedAddress { output, .. }
            | Self::LocalAddress { output, .. }
            | Self::Layout(Layout::Length { output, .. })
            | Self::Access(Access {
                kind: AccessKind::Load(output) | AccessKind::Atomic { output, .. },
                ..
            })
            | Self::Barrier(Barrier {
                vote: Some((_, output)),
                ..
            }) => Some(output),
            Self::Collective(step) => step.output,
            _ => None,
        }
    }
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
    pub place: FramePlace,
    pub width: Width,
}

impl Input {
    /// One thread's value, as the integer type of this width.
    pub fn integer(self, registers: &Registers, lane: usize) -> Number {
        let element = match self.width {
            Width::Word => Element::Int32,
            Width::Double => Element::Int64,
        };
        registers.number(self.place, element, lane)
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
    pub selector: FramePlace,
    pub table: Option<Box<[Edge]>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Barrier {
    pub opcode: Opcode,
    /// What a voting barrier reads and writes.
    pub vote: Option<(FramePlace, Output)>,
}

/// A warp operation at which the lanes of a mask wait for each other.
#[derive(Clone, Copy)]
pub(crate) struct WarpStep {
    pub collective: Collective,
    /// That of `value`.
    pub width: Width,
    pub mask: FramePlace,
    /// These two are 0 where the instruction has no such input.
    pub value: FramePlace,
    pub selector: FramePlace,
    pub output: Option<Output>,
}

/// `LEN`, `DYNAMIC` or `CONST`.
#[derive(Clone, Copy)]
pub(crate) enum Layout {
    Length { array: ArrayId, output: Output },
    DynamicBytes(Input),
    Constant { base: FramePlace, element: Element },
}

/// `BOUND` or `INSIDE`.
pub(crate) struct Bound {
    /// Each index, with the size of its dimension.
    pub checks: Box<[(Input, FramePlace)]>,
    /// The dimension of each.
    pub axes: Box<[usize]>,
    pub shape: Box<[FramePlace]>,
}

/// A use of element `index` of the array at address `base`.
#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub space: Space,
    pub element: Element,
    pub base: FramePlace,
    pub index: FramePlace,
    pub kind: AccessKind,
    /// Out of range it is only a warning, as TinyGPU lets it pass.
    pub forgiving: bool,
}

impl Access {
    /// Whether every thread uses the same address.
    pub fn is_uniform(&self, registers: &Registers) -> bool {
        registers.summary(self.base).is_uniform() && registers.summary(self.index).is_uniform()
    }

    pub fn usage(&self) -> Usage {
        match self.kind {
            AccessKind::Load(_) => Usage::Read,
            AccessKind::Store(_) => Usage::Write,
            AccessKind::Atomic { .. } => Usage::Atomic,
        }
    }

    /// The opcode and the addend, if it is an atomic that keeps a `float32` total.
    #[inline(always)]
    pub fn float32_sum(&self) -> Option<(Opcode, FramePlace)> {
        let AccessKind::Atomic { row, value, .. } = self.kind else {
            return None;
        };
        let is_sum = matches!(row.opcode, Opcode::AtomicAdd | Opcode::AtomicSubtract);
        (is_sum && self.element == Element::Float32).then_some((row.opcode, value))
    }

    /// The address of the first word of one thread's element.
    pub fn word_address(&self, registers: &Registers, lane: usize) -> i64 {
        let [base, index] =
            [self.base, self.index].map(|place| i64::from(registers.integer(place, lane)));
        base + index * i64::from(self.element.words())
    }
}

#[derive(Clone, Copy)]
#[repr(u8)]
pub(crate) enum AccessKind {
    Load(Output),
    Store(FramePlace),
    /// `expected` only matters to a compare and exchange.
    Atomic {
        row: &'static tgc_assembler::Specification,
        output: Output,
        expected: FramePlace,
        value: FramePlace,
    },
}
