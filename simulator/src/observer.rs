//! Where checks, recorders and profilers plug into the one engine.
//!
//! The engine is compiled once for each observer, so a hook that is left empty costs nothing.

use crate::lanes::{Mask, Registers};

pub(crate) trait Observer {
    /// The instruction at `address` is about to run for the threads of `mask`.
    #[inline(always)]
    fn dispatch(&mut self, _address: u32, _mask: &Mask, _registers: &Registers) {}

    /// A barrier of the running block opens.
    #[inline(always)]
    fn block_barrier(&mut self) {}
}

/// Watches nothing, so blocks may run on any core in any order.
pub(crate) struct Unobserved;

impl Observer for Unobserved {}
