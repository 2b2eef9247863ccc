//! What to run, and within which limits.

use tgc_assembler::{BareLaunch, FunctionId, Number};

use crate::{Array, Budget, Grid};

/// Where a run starts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Entry {
    /// The host code. A program with none does nothing.
    Host,
    /// One launch of a kernel, with an argument of the declared type for each parameter.
    Kernel {
        kernel: FunctionId,
        grid: Grid,
        arguments: Vec<Argument>,
    },
    /// A program with no sections.
    Bare {
        launch: BareLaunch,
        /// `R` registers that start with a value, the same in every thread.
        registers: Vec<(u32, i32)>,
        /// Whether to keep every thread's final registers.
        dump: bool,
    },
}

#[derive(Clone, Debug)]
pub enum Argument {
    Scalar(Number),
    Array(Array),
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// With checks, blocks run in index order. Without, they spread over the cores.
    pub checks: bool,
    /// The instructions that one thread may run.
    pub max_steps: u64,
    /// The work of the whole run: the instructions of all threads, and the array elements that host
    /// built-ins go through. With a limit, blocks run in index order, so it stops at one place.
    pub max_work: Option<u64>,
    /// The bytes that arrays may take at one time.
    pub max_memory: u64,
    /// How many cores to use; `None` is all of them.
    pub jobs: Option<usize>,
    pub budget: Option<Budget>,
    /// Whether to use only the instructions that every CPU of this architecture has.
    pub portable: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            checks: true,
            max_steps: 100_000_000,
            max_work: None,
            max_memory: 1 << 30,
            jobs: None,
            budget: None,
            portable: false,
        }
    }
}
