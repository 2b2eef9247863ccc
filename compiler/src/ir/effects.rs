//! What does an instruction do, besides giving its results?
//!
//! A pass asks here before it removes or moves one. The answer looks at the operation and its
//! types alone, so a pass that knows the operands may be able to prove more.

use rustc_hash::FxHashMap;
use tgc_assembler::{Collective, Opcode, Semantics, WarpOperation};
use tgc_diagnostics::Span;

use super::{Function, Instruction, Operation, ValueId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effects {
    /// It may stop the run, as an index out of bounds does.
    pub stops: bool,
    /// It may give a finding that only a run with checks looks for, as an overflow does.
    pub reports: bool,
    /// Its results depend on memory.
    pub reads: bool,
    /// It changes memory or the output, or is seen by other threads.
    pub writes: bool,
}

impl Effects {
    const ANY: Self = Self {
        stops: true,
        reports: true,
        reads: true,
        writes: true,
    };

    pub fn is_pure(self) -> bool {
        self == Self::default()
    }
}

impl Operation {
    /// What it does, if the lanes of a mask wait for each other at it.
    pub(crate) fn collective(&self) -> Option<Collective> {
        match self {
            Self::Intrinsic(intrinsic, _) => intrinsic.collective(),
            _ => None,
        }
    }

    pub(crate) fn warp_operation(&self) -> Option<WarpOperation> {
        match self {
            Self::Intrinsic(intrinsic, _) => intrinsic.warp_operation(),
            _ => None,
        }
    }

    #[doc(hidden)]
    pub fn is_fence(&self) -> bool {
        matches!(self, Self::Intrinsic(it, _) if matches!(it.semantics(), Semantics::Fence { .. }))
    }

    /// Whether it updates an element in one step, as an opcode or as an intrinsic.
    pub(crate) fn is_atomic(&self) -> bool {
        match self {
            Self::Intrinsic(intrinsic, _) => matches!(intrinsic.semantics(), Semantics::Atomic(_)),
            other => matches!(other, Self::Atomic(_)),
        }
    }
}

impl Function {
    /// The conversions that a checked run watches for `lossy-store`, each with its store's span.
    /// They have the span of the whole assignment.
    pub(crate) fn stored_conversions(&self) -> FxHashMap<ValueId, Span> {
        let stores = self
            .instructions()
            .filter(|it| it.operation == Operation::Store);
        let targets: FxHashMap<_, _> = (stores.filter_map(|it| it.span))
            .map(|span| ((span.file, span.start), span))
            .collect();
        let conversions = (self.instructions())
            .filter(|it| matches!(it.operation, Operation::Convert(to) if !to.is_float()));
        conversions
            .filter_map(|it| {
                let span = it.span?;
                let &target = targets.get(&(span.file, span.start))?;
                span.extends(target).then_some((it.results[0], target))
            })
            .collect()
    }

    pub fn effects(&self, instruction: &Instruction) -> Effects {
        use Operation::*;
        let mut effects = Effects::default();
        match instruction.operation {
            Compute(_) if self.values[instruction.results[0]].element().is_float() => {}
            Compute(opcode) => effects = integer_effects(opcode),
            Intrinsic(intrinsic, _) => match intrinsic.semantics() {
                Semantics::Total(_) => {}
                Semantics::Warp(WarpOperation::Lane | WarpOperation::LanesBelow) => {}
                // Its result depends on where it stands, so it must stay there.
                Semantics::Warp(WarpOperation::ActiveLanes) => {
                    (effects.reads, effects.writes) = (true, true)
                }
                Semantics::Partial(_) | Semantics::Bounds => effects.stops = true,
                Semantics::Watched(_) => effects.reports = true,
                Semantics::Fence { .. } => (effects.reads, effects.writes) = (true, true),
                Semantics::Layout(_) => (effects.stops, effects.writes) = (true, true),
                Semantics::Atomic(_) | Semantics::Warp(WarpOperation::Collective(_)) => {
                    (effects.reports, effects.reads, effects.writes) = (true, true, true)
                }
            },
            Constant(_) | Undefined | Convert(_) | Reinterpret | Position(_) | Dimension(_)
            | Row | Slice | Reshape | Bind(_) => {}
            Bound(_) | Inside(_) | Assert(_) => effects.stops = true,
            Assigned(_) => effects.reports = true,
            Load => (effects.reports, effects.reads) = (true, true),
            Store => (effects.reports, effects.writes) = (true, true),
            Atomic(_) | Barrier(_) | Print(_) => {
                (effects.reports, effects.reads, effects.writes) = (true, true, true)
            }
            // Even an array that nothing uses counts towards the limit of its memory.
            Declare(_) => (effects.stops, effects.writes) = (true, true),
            Call(_) | Launch(_) | Host(_) => effects = Effects::ANY,
        }
        effects
    }
}

fn integer_effects(opcode: Opcode) -> Effects {
    use Opcode::*;
    Effects {
        stops: matches!(
            opcode,
            FloorDivide | Modulo | Power | ShiftLeft | ShiftRight
        ),
        reports: matches!(
            opcode,
            Add | Subtract | Multiply | FloorDivide | Power | Negate | Absolute
        ),
        ..Effects::default()
    }
}
