//! A program that is ready to run, with what one launch leaves for the next.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tgc_assembler::Program;

use super::grid::Spares;
use super::speculate::Forecast;
use crate::decode::{KernelPlan, Prepared};

/// A decoded program. Keep it from one [`crate::Device::launch`] to the next, and they are cheap.
#[non_exhaustive]
pub struct Module<'a> {
    pub(crate) prepared: Prepared<'a>,
    /// By routine.
    pub(super) plans: FxHashMap<u32, Arc<KernelPlan>>,
    pub(super) forecasts: FxHashMap<u32, Forecast>,
    pub(super) spares: Spares,
}

/// How much of a run is looked at, which limits the short cuts that decoding may take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    Results,
    /// The operands of each instruction, so none are fused.
    Operands,
    /// Registers too that no instruction will read again.
    Registers,
}

impl<'a> Module<'a> {
    /// For a program that [`tgc_assembler::validate`] accepts.
    pub fn new(program: &'a Program) -> Self {
        Self::with_detail(program, Detail::Results)
    }

    pub(crate) fn with_detail(program: &'a Program, detail: Detail) -> Self {
        let mut prepared = Prepared::new(program, detail == Detail::Registers);
        if detail == Detail::Results {
            prepared.fuse();
        }
        Self {
            prepared,
            plans: FxHashMap::default(),
            forecasts: FxHashMap::default(),
            spares: Spares::default(),
        }
    }
}
