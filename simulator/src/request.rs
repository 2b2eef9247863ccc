//! What to run, and within which limits.

use std::sync::Arc;

use tgc_assembler::{BareLaunch, FunctionId, Number};

use crate::engine::Turns;
use crate::{Array, Budget, Grid, StoredLaunch};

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
    /// Launches that were made before, one after another, each on its own memory.
    #[doc(hidden)]
    Stored(Arc<[StoredLaunch]>),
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
    /// With checks, the result is that of running blocks in index order, on however many cores.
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
    /// Whether a launch that a real GPU would refuse is an error, and not only a note.
    #[doc(hidden)]
    pub refuses_as_a_gpu: bool,
    /// The dynamic shared memory of each block, in a launch that no host code makes.
    pub shared_bytes: u32,
    /// Whether a checked run makes each launch again on a copy, in other orders and with other values.
    pub shake: bool,
    /// Where the random stream of host code starts, as if by `random.seed`.
    pub seed: u32,
    /// Whether checked blocks really do run one by one. Tests compare the faster ways with that.
    #[doc(hidden)]
    pub is_in_order: bool,
    pub(crate) turns: Turns,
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
            refuses_as_a_gpu: false,
            shared_bytes: 0,
            shake: false,
            seed: 0,
            is_in_order: false,
            turns: Turns::default(),
        }
    }
}
