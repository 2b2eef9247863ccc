//! Code after register allocation: finished instructions, in blocks that still lack addresses.

use cranelift_entity::PrimaryMap;
use tgc_assembler::{Instruction, Number, Operand, Register, Slot};
use tgc_diagnostics::Span;

use super::machine::Binding;
use crate::ir::{BlockId, Cfg};

#[derive(Default)]
pub(super) struct Code {
    pub blocks: PrimaryMap<BlockId, Block>,
    pub layout: Vec<BlockId>,
}

#[derive(Default)]
pub(super) struct Block {
    pub label: String,
    pub steps: Vec<AllocatedStep>,
    /// A conditional branch or a `SWITCH`, without its targets.
    pub branch: Option<Instruction>,
    /// The targets of `branch`, and then where control goes otherwise.
    pub successors: Vec<BlockId>,
    /// For the jumps at its end.
    pub span: Option<Span>,
}

#[derive(Clone)]
pub(super) enum AllocatedStep {
    Run(Instruction),
    Bind(Binding<Storage>),
}

/// Where a value is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Storage {
    Register(Register),
    Slot(Slot),
    Number(Number),
}

impl Code {
    pub fn cfg(&self) -> Cfg {
        Cfg::new(&self.layout, |block| {
            self.blocks[block].successors.iter().copied()
        })
    }
}

impl Block {
    /// Whether nothing runs before its branch or jump.
    pub fn is_empty(&self) -> bool {
        self.steps
            .iter()
            .all(|step| matches!(step, AllocatedStep::Bind(_)))
    }
}

impl Storage {
    pub fn of(operand: &Operand) -> Option<Self> {
        match *operand {
            Operand::Register(register) => Some(Self::Register(register)),
            Operand::Slot(slot) => Some(Self::Slot(slot)),
            Operand::Number(number) => Some(Self::Number(number)),
            _ => None,
        }
    }
}

impl From<Storage> for Operand {
    fn from(place: Storage) -> Self {
        match place {
            Storage::Register(register) => Self::Register(register),
            Storage::Slot(slot) => Self::Slot(slot),
            Storage::Number(number) => Self::Number(number),
        }
    }
}
