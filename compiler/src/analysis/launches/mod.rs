//! Known launches: with what grids and arguments does the host code launch each kernel?
//!
//! One walk through the host code, and the functions that it calls, follows numbers, the shapes of
//! arrays and which arrays share memory. It never follows what an array holds.

mod shapes;

use cranelift_entity::SecondaryMap;
use tgc_assembler::{FunctionKind, limits};
use tgc_diagnostics::Span;

pub(crate) use super::interpret::Known;
use super::interpret::{Address, Allowance, End, Memory, Observer, View, WalkStep, Walker};
use crate::ir::{FunctionId, Operation};

/// The work that any host code may take before its loops are cut short.
const PATIENCE: usize = 10_000;
/// How many different launches of one kernel are kept.
const LAUNCHES_KEPT: usize = 128;

/// The launches of each kernel.
pub(crate) type KnownLaunches = SecondaryMap<FunctionId, KernelLaunches>;

#[derive(Clone, Debug, Default)]
pub(crate) struct KernelLaunches {
    /// No two are alike.
    pub launches: Vec<KnownLaunch>,
    /// Every launch that a run can make fits one of `launches`, and there is at least one.
    pub complete: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct KnownLaunch {
    pub span: Option<Span>,
    pub blocks: [Option<u32>; 3],
    pub threads: [Option<u32>; 3],
    /// One for each parameter of the kernel. An array's memory is numbered by the first parameter
    /// that surely shares it.
    pub arguments: Vec<Known>,
    /// The host gets here whatever the arrays hold, unless a fault stops it first.
    pub sure: bool,
    /// Grows with each launch, of any kernel, that the host code comes to.
    pub order: usize,
}

pub(crate) fn known_launches(walker: &Walker<'_>) -> KnownLaunches {
    let module = walker.module;
    let first = |kind| module.functions.iter().find(|(_, it)| it.kind == kind);
    let (Some((host, _)), Some(_)) = (first(FunctionKind::Host), first(FunctionKind::Kernel))
    else {
        return KnownLaunches::new();
    };
    let patience = PATIENCE + 2 * walker.size;
    let allowance = Allowance {
        patience,
        limit: 4 * patience,
    };
    let mut observer = Host::default();
    let (end, _) = walker.walk(host, &[], allowance, &mut observer);
    for kernel in observer.known.values_mut() {
        let all_kept = (1..LAUNCHES_KEPT).contains(&kernel.launches.len());
        kernel.complete = all_kept && end != End::Lost;
    }
    observer.known
}

#[derive(Default)]
struct Host {
    known: KnownLaunches,
    allocations: u32,
    launches: usize,
}

impl Observer<'_> for Host {
    fn perform(&mut self, step: &WalkStep<'_, '_>) -> Result<Known, End> {
        match step.instruction.operation {
            Operation::Launch(kernel) => self.launch(kernel, step).map(|()| Known::Nothing),
            Operation::Host(function) => {
                let Some(sizes) = shapes::of_result(function, step) else {
                    return Ok(Known::Nothing);
                };
                self.allocations += 1;
                let memory = Memory::Global(self.allocations);
                Ok(Known::Array(View::whole(Some(memory), sizes)))
            }
            _ => Ok(Known::Nothing),
        }
    }
}

impl Host {
    fn launch(&mut self, kernel: FunctionId, step: &WalkStep<'_, '_>) -> Result<(), End> {
        let (sizes, arguments) = step.operands.split_at(6);
        if is_refused(sizes) {
            return if step.sure { Err(End::Stopped) } else { Ok(()) };
        }
        self.launches += 1;
        let size = |index: usize| sizes[index].size().map(i32::cast_unsigned);
        let launch = KnownLaunch {
            span: step.instruction.span,
            blocks: [0, 1, 2].map(size),
            threads: [3, 4, 5].map(size),
            arguments: renumbered(arguments),
            sure: step.sure,
            order: self.launches,
        };
        let kept = &mut self.known[kernel].launches;
        if kept.len() < LAUNCHES_KEPT && !kept.iter().any(|old| old.covers(&launch)) {
            kept.push(launch);
        }
        Ok(())
    }
}

impl KnownLaunch {
    /// Whether a later launch would teach nothing new.
    fn covers(&self, later: &Self) -> bool {
        (self.sure || !later.sure)
            && (self.blocks, self.threads) == (later.blocks, later.threads)
            && self.arguments == later.arguments
    }
}

/// Whether these sizes, of the grid and then of a block, surely make a `bad-launch`.
fn is_refused(sizes: &[Known]) -> bool {
    let product = |sizes: &[Known]| {
        let least = sizes.iter().map(|size| size.integer().unwrap_or(1).max(0));
        least.fold(1, i64::saturating_mul)
    };
    !(1..=limits::THREADS_PER_LAUNCH.into()).contains(&product(sizes))
        || product(&sizes[3..]) > limits::THREADS_PER_BLOCK.into()
}

/// Makes launches on fresh arrays of the same shapes look alike.
fn renumbered(arguments: &[Known]) -> Vec<Known> {
    let mut numbers = rustc_hash::FxHashMap::default();
    let renumber = |(index, &argument): (u32, &Known)| match argument {
        Known::Array(View {
            start: Some(start),
            shape,
        }) => {
            let memory = Memory::Global(*numbers.entry(start.memory).or_insert(index));
            let start = Some(Address { memory, ..start });
            Known::Array(View { start, shape })
        }
        _ => argument,
    };
    (0..).zip(arguments).map(renumber).collect()
}
