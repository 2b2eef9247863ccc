//! What host code can ask about the cost of its launches, with `HOST "sum(int32) -> int64", MEASURE`.

/// A number that each launch has. Its place here is part of the binary format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Launches,
    GlobalReads,
    GlobalWrites,
    SharedReads,
    SharedWrites,
    Barriers,
    BankConflicts,
    AtomicConflicts,
    Sectors,
    Cycles,
    Atomics,
    GlobalAtomics,
}

impl Measure {
    pub const COUNT: usize = Self::GlobalAtomics as usize + 1;
}
