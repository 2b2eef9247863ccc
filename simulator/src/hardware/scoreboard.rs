//! Which registers of a warp are still waiting for a load?
//!
//! A load does not stop its warp. The warp issues on, in order, until it comes to an instruction
//! that reads or writes such a register. So independent loads overlap, and their latency is paid once.

use tgc_assembler::{Instruction, Opcode, Operand, Register, Semantics, Width, limits};

use super::Stall;

#[derive(Clone, Default)]
pub(super) struct Scoreboard {
    outstanding: Vec<Load>,
}

#[derive(Clone, Copy)]
pub(super) struct Load {
    pub register: Register,
    pub arrival: u64,
    /// The instruction and the reason that a wait for it is charged to.
    pub address: u32,
    pub reason: Stall,
}

/// The registers that an instruction needs before it can issue, with a bit for each.
#[derive(Clone, Copy)]
pub(super) struct Needs([u64; 2 * limits::REGISTERS as usize / 64]);

impl Needs {
    pub const NONE: Self = Self([0; _]);
    pub const ALL: Self = Self([u64::MAX; _]);

    pub fn of(instruction: &Instruction) -> Self {
        let is_fence = (instruction.intrinsic())
            .is_some_and(|it| matches!(it.semantics(), Semantics::Fence { .. }));
        // Each call has registers of its own.
        if is_fence || matches!(instruction.opcode, Opcode::Call | Opcode::Return) {
            return Self::ALL;
        }
        let mut needs = Self::NONE;
        for operand in &instruction.operands {
            if let Operand::Register(register) = *operand {
                let (word, bit) = place_of(register);
                needs.0[word] |= bit;
            }
        }
        needs
    }

    fn has(&self, register: Register) -> bool {
        let (word, bit) = place_of(register);
        self.0[word] & bit != 0
    }
}

fn place_of(register: Register) -> (usize, u64) {
    let number =
        2 * (register.index % limits::REGISTERS) + u32::from(register.width == Width::Double);
    (number as usize / 64, 1 << (number % 64))
}

impl Scoreboard {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.outstanding.is_empty()
    }

    pub fn add(&mut self, load: Load) {
        self.outstanding.push(load);
    }

    /// Of the loads that hold up an instruction which could issue at `now`, the last to arrive.
    pub fn obstacle(&mut self, now: u64, needs: &Needs) -> Option<Load> {
        self.outstanding.retain(|load| load.arrival > now);
        let needed = self.outstanding.iter().filter(|it| needs.has(it.register));
        needed.max_by_key(|load| load.arrival).copied()
    }
}
