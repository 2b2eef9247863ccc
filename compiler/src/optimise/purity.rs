//! Which effects of an instruction must the optimiser keep?
//!
//! This sharpens [`Function::effects`] with what a pass knows: a constant divisor or shift count is
//! usually harmless, and without checks nothing is reported.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use tgc_assembler::{Number, Opcode};
use tgc_diagnostics::Span;

use crate::ir::{Effects, Function, Instruction, Operation, ValueId};

/// Stale once a value becomes a constant, though only in that it then proves less.
pub(super) struct Purity {
    constants: SecondaryMap<ValueId, Option<Number>>,
    stored_conversions: FxHashMap<ValueId, Span>,
    checks: bool,
}

impl Purity {
    pub fn new(function: &Function, checks: bool) -> Self {
        Self {
            constants: function.constants(),
            stored_conversions: function.stored_conversions(),
            checks,
        }
    }

    pub fn effects(&self, function: &Function, instruction: &Instruction) -> Effects {
        use Opcode::*;
        let mut effects = function.effects(instruction);
        if let Operation::Convert(_) = instruction.operation {
            effects.reports = self
                .stored_conversions
                .contains_key(&instruction.results[0]);
        }
        effects.reports &= self.checks;
        if let (Operation::Compute(opcode), &[_, right]) =
            (&instruction.operation, &instruction.operands[..])
        {
            match (opcode, self.constants[right].map(Number::as_i64)) {
                (FloorDivide | Modulo, Some(..=-2 | 1..)) => return Effects::default(),
                (FloorDivide | Modulo, Some(-1)) | (ShiftLeft | ShiftRight | Power, Some(0..)) => {
                    effects.stops = false
                }
                _ => {}
            }
        }
        effects
    }
}

/// Whether an instruction needs no machine instruction and no register of its own.
pub(super) fn is_free(instruction: &Instruction) -> bool {
    use Operation::*;
    matches!(
        instruction.operation,
        Constant(_) | Undefined | Reinterpret | Dimension(_) | Bind(_) | Compute(Opcode::Set)
    )
}
