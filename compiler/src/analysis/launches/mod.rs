use cranelift_entity::SecondaryMap;
use tgc_diagnostics::Span;

pub(crate) use super::walk::Known;
use crate::ir::{FunctionId, Module};

/// The launches of each kernel.
pub(crate) type KnownLaunches = SecondaryMap<FunctionId, KernelLaunches>;

#[derive(Clone, Debug, Default)]
pub(crate) struct KernelLaunches {
    /// No two are alike.
    pub launches: Vec<KnownLaunch>,
    /// Every launch that a run can make fits one of `launches`, and there is at least one.
    pub complete: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct KnownLaunch {
    pub span: Option<Span>,
    pub blocks: [Option<u32>; 3],
    pub threads: [Option<u32>; 3],
    /// One for each parameter of the kernel.
    pub arguments: Vec<Known>,
    /// The host gets here whatever the arrays hold, unless a fault stops it first.
    pub sure: bool,
}

pub(crate) fn known_launches(_module: &Module) -> KnownLaunches {
    KnownLaunches::new()
}
