//! Where does the application spend its time? Count a short run of a few PEs of each program.

use std::collections::BTreeMap;

use super::machine::Machine;
use crate::image::Linked;
use crate::instructions::{Op, Operand};

const SAMPLED_PES: u32 = 4;
const STEPS: u64 = 20_000;
/// How often a loop is taken to run if the sample ended before it came to it.
const GUESSED_TURNS: u64 = 200;

/// Counts by index into the linked code.
pub(super) struct Profile {
    pub runs: Vec<u64>,
    /// How often the second instruction ran straight after the first.
    pub edges: BTreeMap<(usize, usize), u64>,
}

pub(super) fn profile(linked: &Linked) -> Profile {
    let mut profile = Profile {
        runs: vec![0; linked.code.len()],
        edges: BTreeMap::new(),
    };
    let mut finished = true;
    for program in &linked.programs {
        let count = program.pes.end - program.pes.start;
        // An odd stride, since programs often treat odd and even PEs differently.
        let stride = (count / SAMPLED_PES) | 1;
        for pe in program
            .pes
            .clone()
            .step_by(stride as usize)
            .take(SAMPLED_PES as usize)
        {
            finished &= profile.count(Machine::new(linked, program.entry, pe));
        }
    }
    if !finished {
        profile.guess_unreached_loops(linked);
    }
    profile
}

impl Profile {
    /// Whether the PE came to its end.
    fn count(&mut self, mut machine: Machine) -> bool {
        for _ in 0..STEPS {
            let from = machine.pc;
            let running = machine.step().is_some() && machine.pc < self.runs.len();
            if let Some(runs) = self.runs.get_mut(from) {
                *runs += 1;
            }
            if !running {
                return true;
            }
            *self.edges.entry((from, machine.pc)).or_default() += 1;
        }
        false
    }

    fn guess_unreached_loops(&mut self, linked: &Linked) {
        for (end, jump) in linked.code.iter().enumerate() {
            let start = jump.operand as usize;
            let loops =
                jump.op.row().operand == Operand::Label && jump.op != Op::Call && start <= end;
            if loops && self.runs[start] == 0 {
                for index in start..=end {
                    self.runs[index] += GUESSED_TURNS;
                    let next = if index == end { start } else { index + 1 };
                    *self.edges.entry((index, next)).or_default() += GUESSED_TURNS;
                }
            }
        }
    }
}
