//! What each instruction saw in a few blocks of a run: its first rounds and its last.

use rustc_hash::FxHashMap;
use tgc_assembler::{Element, FunctionId, Number, Scalar};

use crate::Grid;

/// Which blocks to record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Focus {
    /// A launch, counted from 0. Every other kernel is recorded at its first.
    pub launch: Option<u64>,
    /// In a launch with fewer blocks, the last is recorded.
    pub block: u32,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Recording {
    /// The host thread if there is one, then one block of one launch of each kernel.
    pub scenes: Vec<Scene>,
    /// The block that was running when the run was stopped, if one was.
    pub stopped_in: Option<Focus>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scene {
    /// `None` for the host thread, and in a bare program.
    pub kernel: Option<FunctionId>,
    /// `None` for the host thread.
    pub launch: Option<u64>,
    pub grid: Grid,
    pub block: u32,
    /// Whether the block ran to its end, and all of it was recorded.
    pub is_complete: bool,
    pub(super) sites: FxHashMap<u32, Site>,
}

impl Scene {
    /// `None` if no thread ran the instruction at that address.
    pub fn site(&self, address: u32) -> Option<&Site> {
        self.sites.get(&address)
    }
}

/// The history of one instruction.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Site {
    /// How often it was dispatched.
    pub count: u64,
    /// How often each thread of the block ran it.
    pub thread_counts: Vec<u32>,
    /// Up to [`Self::FIRST_VISITS`].
    pub first: Vec<Visit>,
    /// If there were more than those.
    pub last: Option<Visit>,
}

impl Site {
    pub const FIRST_VISITS: usize = 3;
    /// Later visits have no [`Visit::arrays`], since copying them would use up a budget.
    pub const MOST_VISITS_WITH_ARRAYS: u64 = 256;
}

/// One dispatch of an instruction.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Visit {
    /// Rises from each dispatch to the next.
    pub time: u64,
    pub threads: Vec<u16>,
    /// For a branch, those of the threads that took it.
    pub taken: Vec<u16>,
    /// For each array among the values of a `PRINT` or an `ASSERT`, as the first thread sees it.
    pub arrays: Vec<Contents>,
    /// Whether it read constant memory.
    #[doc(hidden)]
    pub is_constant: bool,
    /// For each operand: no value, one for all the threads, or one for each.
    pub(super) operands: Vec<Vec<u64>>,
}

impl Visit {
    /// A register, slot or number operand in each of the threads. An input is as it was before the
    /// instruction, and an output as it was after. That of a voting barrier is not recorded, nor that of
    /// a warp operation whose lanes had to wait.
    pub fn bits(&self, operand: usize) -> Option<Vec<u64>> {
        match &self.operands.get(operand)?[..] {
            [] => None,
            [uniform] => Some(vec![*uniform; self.threads.len()]),
            each => Some(each.to_vec()),
        }
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Contents {
    pub element: Element,
    pub shape: Vec<u32>,
    /// Up to [`Self::ELEMENTS`], row by row. One that nothing has written is `None`.
    pub first: Vec<Option<Number>>,
    /// The same in their source type, of which those are the registers or the real parts.
    #[doc(hidden)]
    pub scalars: Vec<Option<Scalar>>,
}

impl Contents {
    pub const ELEMENTS: usize = 256;
}
