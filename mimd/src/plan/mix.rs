//! How often does each instruction run, and each digram (one instruction straight after another)?

use std::collections::BTreeMap;

use crate::instructions::Op;

/// Frequencies by opcode. Only their ratios matter.
pub(super) struct Mix {
    pub instructions: Vec<u64>,
    pub digrams: BTreeMap<(usize, usize), u64>,
}

/// Pairs that compiled code is full of, estimated like the table's frequencies: in a thousand.
const GENERIC_DIGRAMS: &[(Op, Op, u64)] = {
    use Op::*;
    &[
        (Ldl, Push, 95),
        (Ldl, Ldl, 65),
        (Stl, Ldl, 65),
        (Push, Add, 40),
        (Add, Stl, 40),
        (Jz, Ldl, 35),
        (Lt, Jz, 22),
        (Ldl, Add, 20),
        (Push, Lt, 20),
        (Jmp, Ldl, 20),
        (Push, Bound, 20),
        (Bound, Add, 18),
        (Push, Sub, 18),
        (Add, Ld, 18),
        (Push, Stl, 18),
        (Lea, Ldl, 15),
        (Stl, Jmp, 15),
        (Ldl, Lt, 14),
        (Lt, Jnz, 12),
        (Jnz, Ldl, 12),
        (Call, Enter, 12),
        (Push, Mul, 12),
        (Enter, Ldl, 10),
        (Push, Eq, 10),
        (Eq, Jz, 10),
        (Add, St, 10),
        (Ldl, Mul, 10),
        (Ldl, FMul, 10),
        (FAdd, Stl, 10),
        (St, Ldl, 10),
        (Mul, Add, 8),
        (FMul, FAdd, 7),
        (Push, Mod, 7),
        (Sub, Call, 6),
        (Ldl, Ret, 5),
    ]
};

impl Mix {
    pub fn new(opcodes: usize) -> Self {
        Self {
            instructions: vec![0; opcodes],
            digrams: BTreeMap::new(),
        }
    }

    /// The mix of a typical program, where `ops` has the whole table by opcode.
    pub fn generic(ops: &[Op]) -> Self {
        let opcode = |op| {
            ops.iter()
                .position(|&other| other == op)
                .expect("the table is whole")
        };
        Self {
            instructions: ops.iter().map(|op| op.row().frequency.into()).collect(),
            digrams: (GENERIC_DIGRAMS.iter())
                .map(|&(first, second, frequency)| ((opcode(first), opcode(second)), frequency))
                .collect(),
        }
    }

    pub fn count_digram(&mut self, first: usize, second: usize, times: u64) {
        if times > 0 {
            *self.digrams.entry((first, second)).or_default() += times;
        }
    }
}
