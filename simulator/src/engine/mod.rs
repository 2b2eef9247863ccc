//! Runs one block of threads in lock step: each dispatch is one instruction for all the threads
//! that are at it.

mod access;
#[cfg(test)]
mod agreement;
mod atomic;
mod barrier;
mod barrier_check;
mod block;
mod bounds;
mod bundled;
mod call;
mod compare_swap;
mod compute;
mod condition;
mod constant;
mod control;
mod deferred;
mod divide;
mod dynamic;
mod fast_arithmetic;
mod fault_messages;
mod formula;
mod inspect;
mod local;
mod maths;
mod narrow_int64;
mod notes;
mod outlook;
mod pieces;
mod repeats;
mod rounds;
mod schedule;
mod setback;
mod steps;
mod timeouts;
mod turns;
mod values;
mod warp;

use std::ops::ControlFlow;
use std::sync::atomic::AtomicU32;

use tgc_assembler::Number;
use tgc_diagnostics::{Diagnostic, FoundBy};

use crate::budget::Meter;
use crate::decode::{KernelPlan, Prepared};
use crate::findings::Findings;
use crate::memory::GlobalMemory;
use crate::{Grid, Monitor, Settings, Whereabouts};
pub(crate) use atomic::combine;
pub(crate) use block::Block;
pub(crate) use compute::Arithmetic;
pub(crate) use condition::Test;
pub(crate) use deferred::Deferred;
pub(crate) use inspect::Call;
pub use inspect::ThreadStatus;
pub(crate) use notes::ValueNotes;
pub(crate) use repeats::Repeats;
pub(crate) use setback::{Setback, Setbacks};
pub(crate) use turns::{Sequence, Turns, Unit};
pub(crate) use values::Argument;

/// What all the blocks of one launch share. The host thread is a launch of its own.
pub(crate) struct Launch<'a> {
    pub prepared: &'a Prepared<'a>,
    pub plan: &'a KernelPlan,
    pub grid: Grid,
    pub arguments: &'a [Number],
    pub start: Start<'a>,
    pub settings: &'a Settings,
    pub monitor: &'a Monitor,
    pub meter: &'a Meter,
    /// The lowest block that has stopped the run. Blocks after it need not finish.
    pub first_stopped: AtomicU32,
    /// Only in an attempt to run checked blocks out of order, which any setback ends.
    pub setbacks: Option<&'a Setbacks>,
}

impl Launch<'_> {
    #[inline(always)]
    fn is_speculative(&self) -> bool {
        self.setbacks.is_some()
    }

    #[inline(always)]
    fn is_given_up(&self) -> bool {
        self.setbacks.is_some_and(Setbacks::any)
    }

    pub fn set_back(&self, setback: Setback) {
        if let Some(setbacks) = self.setbacks {
            setbacks.raise(setback);
        }
    }
}

/// Who runs, which decides how registers start and what threads are called.
#[derive(Clone, Copy)]
pub(crate) enum Start<'a> {
    Host,
    Kernel,
    /// With values for some `R` registers.
    Bare(&'a [(u32, i32)]),
}

/// What a running block can reach.
pub(crate) struct Context<'a, Watcher> {
    pub launch: &'a Launch<'a>,
    pub memory: &'a GlobalMemory,
    pub output: &'a mut dyn FnMut(&str) -> ControlFlow<()>,
    pub findings: &'a mut Findings,
    pub observer: &'a mut Watcher,
    /// Whether other cores are running blocks too.
    pub concurrent: bool,
}

impl<Watcher> Context<'_, Watcher> {
    #[inline(always)]
    pub fn observed_by<'a, Other>(&'a mut self, observer: &'a mut Other) -> Context<'a, Other> {
        Context {
            launch: self.launch,
            memory: self.memory,
            output: self.output,
            findings: self.findings,
            observer,
            concurrent: self.concurrent,
        }
    }
}

/// Why a block came to rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pause {
    Finished,
    /// Every live thread waits for the other blocks.
    GridBarrier,
    /// The host thread has just dispatched a `LAUNCH` or a `HOST`.
    Service,
    /// The observer asked for it, before a dispatch. To run the block again goes on from there.
    Asked,
}

/// Why the whole run ends early. Boxed, so that a step's result fits a register.
pub(crate) type Stop = Box<Reason>;

pub(crate) enum Reason {
    Fault(Diagnostic),
    Cancelled(Vec<Whereabouts>),
    OutputClosed,
    OutOfBudget,
    /// Another block has stopped the run or the attempt, and knows why.
    Overtaken,
}

impl From<Box<Diagnostic>> for Stop {
    fn from(diagnostic: Box<Diagnostic>) -> Self {
        fault(*diagnostic)
    }
}

pub(crate) fn fault(diagnostic: Diagnostic) -> Stop {
    Box::new(Reason::Fault(diagnostic.found_by(FoundBy::Simulation)))
}
