use tgc_diagnostics::{Diagnostic, Sources, Span};

use super::launches::KnownLaunches;
use crate::ir::Module;

#[derive(Debug, Default)]
pub(crate) struct Witnessed {
    /// Races, and indices out of bounds.
    pub diagnostics: Vec<Diagnostic>,
    /// At most one for each barrier.
    pub barriers: Vec<BarrierWitness>,
}

/// Threads of a sure launch that disagree about a barrier.
#[derive(Clone, Debug)]
pub(crate) struct BarrierWitness {
    pub barrier: Span,
    pub launch: Option<Span>,
    /// Who surely waits there, as in "threads 0 to 5 of block 1".
    pub reaching: String,
    /// Who surely does not.
    pub missing: String,
    /// All of `missing` left by a `return` of the kernel.
    pub left_by_return: bool,
}

pub(crate) fn findings(_module: &Module, _known: &KnownLaunches, _sources: &Sources) -> Witnessed {
    Witnessed::default()
}
