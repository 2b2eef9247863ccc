//! What does an instruction do, besides giving its results?
//!
//! A pass asks here before it removes or moves one. The answer looks at the operation and its
//! types alone, so a pass that knows the operands may be able to prove more.

use tgc_assembler::{Opcode, Semantics};

use super::{Function, Instruction, Operation};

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
    /// Whether it updates an element in one step, as an opcode or as an intrinsic.
    pub(crate) fn is_atomic(&self) -> bool {
        match self {
            Self::Intrinsic(intrinsic, _) => matches!(intrinsic.semantics(), Semantics::Atomic(_)),
            other => matches!(other, Self::Atomic(_)),
        }
    }
}

impl Function {
    pub fn effects(&self, instruction: &Instruction) -> Effects {
        use Operation::*;
        let mut effects = Effects::default();
        match instruction.operation {
            Compute(_) if self.values[instruction.results[0]].element().is_float() => {}
            Compute(opcode) => effects = integer_effects(opcode),
            Intrinsic(intrinsic, _) => match intrinsic.semantics() {
                Semantics::Total(_) => {}
                Semantics::Partial(_) | Semantics::Bounds => effects.stops = true,
                Semantics::Watched(_) => effects.reports = true,
                Semantics::Atomic(_) => {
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
