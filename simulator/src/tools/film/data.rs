//! What a recording holds: plain data about one block of one launch.
//!
//! Threads are numbered within the block, along x, then y, then z. A value is its bits, which
//! [`tgc_assembler::Number::from_bits`] reads.

use std::collections::BTreeMap;

use tgc_assembler::{Dtype, Element, FunctionId, Register, Space};
use tgc_diagnostics::{Diagnostic, Usage};

use crate::Grid;

/// How much of a run is one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pace {
    Instruction,
    /// The instructions that one group of threads runs in a row for one source line.
    #[default]
    Line,
    /// Everything until a barrier opens.
    Barrier,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Film {
    /// `None` for a bare program.
    pub kernel: Option<FunctionId>,
    pub grid: Grid,
    /// Which launch this is, from 0, and how many the run made.
    pub launch: u64,
    pub launches: u64,
    pub block: u32,
    pub pace: Pace,
    /// How many steps the block took, shown or not.
    pub steps: u64,
    /// The first is the state before any step, and the last the state after all.
    pub frames: Vec<Frame>,
    pub arrays: Vec<FilmArray>,
    /// The registers that [`RegisterChange::register`] counts.
    pub registers: Vec<Register>,
    /// The variables that [`VariableChange::variable`] counts.
    #[doc(hidden)]
    pub variables: Vec<FilmVariable>,
    /// Those of the whole run, with spans in the program's sources.
    pub findings: Vec<FilmFinding>,
    /// Sentences for the viewer about what is left out: steps, parts of arrays, a run cut short.
    pub notes: Vec<String>,
}

impl Film {
    pub fn threads(&self) -> usize {
        self.grid.threads.iter().product::<u32>() as usize
    }

    /// Whether some steps have no frame.
    pub fn is_sampled(&self) -> bool {
        (self.frames.len() as u64) <= self.steps
    }

    /// Replaces the findings by these. Each keeps the moments of the one with its code and place.
    pub fn restate_findings(&mut self, diagnostics: &[Diagnostic]) {
        let restate = |diagnostic: &Diagnostic| {
            let same = (self.findings.iter())
                .filter(|old| old.diagnostic.code == diagnostic.code)
                .filter(|old| old.diagnostic.span == diagnostic.span)
                .min_by_key(|old| old.diagnostic.message != diagnostic.message);
            FilmFinding {
                diagnostic: diagnostic.clone(),
                moments: same.map_or_else(Vec::new, |old| old.moments.clone()),
            }
        };
        self.findings = diagnostics.iter().map(restate).collect();
    }
}

/// One step, and the state just after it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// From 1. The first frame has 0, and all its threads are about to execute.
    pub step: u64,
    /// The last instruction of the step.
    pub address: u32,
    /// For each thread.
    pub statuses: Vec<Status>,
    /// For each thread: `address` if it executed, the barrier if it waits at one, the next
    /// instruction if it is masked off, and its last one if it has finished.
    pub counters: Vec<u32>,
    /// Since the previous frame. A register has no value until its first change.
    pub registers: Vec<RegisterChange>,
    /// Likewise.
    #[doc(hidden)]
    pub variables: Vec<VariableChange>,
    /// Each register and thread that this step alone gave a new value, and the same for variables.
    #[doc(hidden)]
    pub changed_registers: Vec<(u32, u16)>,
    #[doc(hidden)]
    pub changed_variables: Vec<(u32, u16)>,
    /// Since the previous frame, whoever made them.
    pub changes: Vec<Change>,
    /// Those of this step alone, in order. A long step keeps only its first few thousand.
    pub accesses: Vec<CellAccess>,
    /// What the step's shuffle gave to each thread. Lanes that waited for it get theirs when the last one comes.
    #[doc(hidden)]
    pub exchanges: Vec<Exchange>,
    /// What happened since the previous frame.
    pub events: Events,
    /// The threads that those splits parted, and those that the reconvergences joined.
    #[doc(hidden)]
    pub parted: ThreadPairs,
    #[doc(hidden)]
    pub joined: ThreadPairs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Executing,
    /// On another path, or waiting for the others to join it.
    MaskedOff,
    /// At a barrier, perhaps since this very step, or at a warp operation.
    Waiting,
    Finished,
}

/// A value that a shuffle takes from one thread to another of its warp, or to the same one.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exchange {
    pub from: u16,
    pub to: u16,
}

/// How often each thing happened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Events {
    /// A branch sent threads different ways.
    pub splits: u32,
    /// Threads that had been apart ran together again.
    pub reconvergences: u32,
    /// A block barrier or a grid barrier opened.
    pub barriers: u32,
}

/// Enough pairs of threads to tell which warps have such a pair, however wide a warp is.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ThreadPairs(BTreeMap<u16, u16>);

impl ThreadPairs {
    /// Of the later threads that one is paired with, the nearest stands for all.
    pub(super) fn add(&mut self, first: u16, second: u16) {
        let nearest = self.0.entry(first).or_insert(second);
        *nearest = second.min(*nearest);
    }

    /// The warps that hold both threads of a pair, in order.
    pub fn warps(&self, warp_size: u32) -> Vec<u32> {
        let warp = |thread: u16| u32::from(thread) / warp_size;
        let within = self
            .0
            .iter()
            .filter(|(first, second)| warp(**first) == warp(**second));
        let mut warps: Vec<u32> = within.map(|(&first, _)| warp(first)).collect();
        warps.dedup();
        warps
    }
}

/// A register's new values, or its new meaning.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RegisterChange {
    /// An index into [`Film::registers`].
    pub register: usize,
    /// How to read the bits.
    pub element: Element,
    /// The type in the source of what that gives.
    #[doc(hidden)]
    pub dtype: Dtype,
    /// What it holds for the executing threads, such as `i` or `a.shape[0]`; `None` for a temporary.
    pub variable: Option<String>,
    /// Each thread's is that of its innermost call, or 0 if it has not written that.
    pub values: Values,
    #[doc(hidden)]
    pub holders: Vec<Option<Holder>>,
}

/// A variable that is one number, or one part of a complex number or a tuple.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FilmVariable {
    /// `None` in a bare program.
    pub function: Option<FunctionId>,
    pub name: String,
}

#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
pub struct VariableChange {
    /// An index into [`Film::variables`].
    pub variable: usize,
    pub values: Values,
    /// For each thread; `None` if it has not assigned the variable, or is not in its function.
    pub holders: Vec<Option<Holder>>,
}

/// How one thread has a value.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Holder {
    pub dtype: Dtype,
    /// The code keeps the variable no longer, and this is the last value that it was seen to have.
    pub is_remembered: bool,
}

/// The bits of one value for each thread.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Values {
    Uniform(u64),
    /// Thread `t` has the `int32` `first + t * stride`.
    Affine {
        first: i32,
        stride: i32,
    },
    Each(Vec<u64>),
}

impl Values {
    pub fn get(&self, thread: usize) -> u64 {
        match *self {
            Self::Uniform(bits) => bits,
            Self::Affine { first, stride } => {
                u64::from(first.wrapping_add(stride.wrapping_mul(thread as i32)) as u32)
            }
            Self::Each(ref values) => values[thread],
        }
    }

    /// The shortest form of one value for each of at least one thread.
    pub(super) fn compact(values: Vec<u64>) -> Self {
        let first = values[0] as i32;
        let stride = (values[values.len().min(2) - 1] as i32).wrapping_sub(first);
        [Self::Uniform(values[0]), Self::Affine { first, stride }]
            .into_iter()
            .find(|form| (0..values.len()).all(|thread| form.get(thread) == values[thread]))
            .unwrap_or(Self::Each(values))
    }
}

/// A global or shared array, or a window of one that is too large to show.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FilmArray {
    pub name: String,
    pub space: Space,
    pub element: Element,
    /// The type in the source of what `element` gives. A complex array is its `.real` and its `.imag`.
    #[doc(hidden)]
    pub dtype: Dtype,
    /// Of the window. Its cells are numbered row by row.
    pub shape: Vec<u64>,
    /// The index of the window's first cell on each axis; zeros for a whole array.
    pub origin: Vec<u64>,
    pub full_shape: Vec<u64>,
    /// Each cell's bits in the first frame.
    pub initial: Vec<u64>,
    /// For each cell, the first frame in which something has written it, or else [`u32::MAX`].
    #[doc(hidden)]
    pub written_from: Vec<u32>,
    /// The first array before it, of another name, that has some of the same memory.
    #[doc(hidden)]
    pub alias_of: Option<u16>,
    /// What this block did to each cell, in all steps, shown or not.
    pub histories: Vec<History>,
}

impl FilmArray {
    pub fn is_cut(&self) -> bool {
        self.shape != self.full_shape
    }

    /// Whether a cell has no value yet in a frame, whatever its bits are.
    #[doc(hidden)]
    pub fn is_unwritten(&self, cell: usize, frame: usize) -> bool {
        frame < self.written_from[cell] as usize
    }

    /// A cell's index in the whole array, on each axis.
    pub fn index(&self, cell: u32) -> Vec<u64> {
        let mut index = self.origin.clone();
        let mut rest = u64::from(cell);
        for (position, &size) in index.iter_mut().zip(&self.shape).rev() {
            *position += rest % size;
            rest /= size;
        }
        index
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    /// An index into [`Film::arrays`].
    pub array: u16,
    pub cell: u32,
    pub bits: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellAccess {
    /// An index into [`Film::arrays`].
    pub array: u16,
    pub cell: u32,
    pub thread: u16,
    pub usage: Usage,
    /// Of the instruction.
    pub address: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct History {
    pub reads: u64,
    /// Atomic updates too.
    pub writes: u64,
    /// The first few different readers, and the first few different writers.
    pub users: Vec<User>,
    /// Whether there were more than those.
    pub has_more_users: bool,
}

/// One thread's use of a cell by one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct User {
    pub thread: u16,
    pub usage: Usage,
    pub address: u32,
    pub count: u32,
    pub first_step: u64,
    pub last_step: u64,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FilmFinding {
    pub diagnostic: Diagnostic,
    /// Where it happened: two for a race, the earlier first; none if no thread of a kernel met it.
    pub moments: Vec<FilmMoment>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FilmMoment {
    /// Such as "thread 3 reads it". If it is not in this film, the words say where it is.
    pub caption: String,
    /// The same, without where it is.
    #[doc(hidden)]
    pub action: String,
    /// An index into [`Film::frames`]; `None` in another block or launch.
    pub frame: Option<usize>,
    pub launch: u64,
    pub block: u32,
    pub thread: Option<u16>,
    /// Of the instruction.
    pub address: u32,
    /// An index into [`Film::arrays`], and a cell.
    pub cell: Option<(u16, u32)>,
}
