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
    const PURE: Self = Self {
        stops: false,
        reports: false,
        reads: false,
        writes: false,
    };
    const ANY: Self = Self {
        stops: true,
        reports: true,
        reads: true,
        writes: true,
    };

    pub fn is_pure(self) -> bool {
        self == Self::PURE
    }
}

impl Function {
    pub fn effects(&self, instruction: &Instruction) -> Effects {
        use Operation::*;
        let pure = Effects::PURE;
        match instruction.operation {
            Compute(_) if self.values[instruction.results[0]].element().is_float() => pure,
            Compute(opcode) => integer_effects(opcode),
            Intrinsic(intrinsic, _) => match intrinsic.semantics() {
                Semantics::Total(_) => pure,
                Semantics::Partial(_) => Effects {
                    stops: true,
                    ..pure
                },
            },
            Constant(_) | Undefined | Convert(_) | Reinterpret | Position(_) | Dimension(_)
            | Row | Slice | Reshape | Bind(_) => pure,
            Bound(_) | Assert(_) => Effects {
                stops: true,
                ..pure
            },
            Assigned(_) => Effects {
                reports: true,
                ..pure
            },
            Load => Effects {
                reports: true,
                reads: true,
                ..pure
            },
            Store => Effects {
                reports: true,
                writes: true,
                ..pure
            },
            Atomic(_) | Barrier(_) | Print(_) => Effects {
                stops: false,
                ..Effects::ANY
            },
            // Even an array that nothing uses counts towards the limit of its memory.
            Declare(_) => Effects {
                stops: true,
                writes: true,
                ..pure
            },
            Call(_) | Launch(_) | Host(_) => Effects::ANY,
        }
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
        ..Effects::PURE
    }
}
