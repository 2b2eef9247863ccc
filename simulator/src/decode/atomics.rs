//! What the code says of its atomics: which of them does a thread learn anything from?

use rustc_hash::FxHashSet;
use tgc_assembler::{Effect, Opcode, Operand};

use super::{DecodedStep, Prepared};

/// How many of the atomics below an access are tried for a path to them.
const MOST_TRIED: usize = 8;

impl Prepared<'_> {
    fn is_atomic(&self, address: usize) -> bool {
        self.program.code[address].specification().effect == Effect::Atomic
    }

    /// Whether it is like `atomic.add(flag, 0, 0)`, which is how a kernel reads a flag.
    pub(super) fn is_atomic_load(&self, address: usize) -> bool {
        let value = self.program.code[address].operands.last();
        self.is_atomic(address) && matches!(value, Some(Operand::Number(it)) if it.bits() == 0)
    }

    /// Whether some path from the instruction at `address` reads the register that it writes.
    pub fn is_result_used(&self, address: u32) -> bool {
        let result = &self.program.code[address as usize].operands[0];
        let end = (self.routines.iter())
            .find(|routine| routine.code.contains(&address))
            .map_or(0, |routine| routine.code.end);
        let (mut pending, mut visited) = (vec![address + 1], FxHashSet::default());
        while let Some(next) = pending.pop() {
            if next >= end || !visited.insert(next) {
                continue;
            }
            let (instruction, step) = (
                &self.program.code[next as usize],
                &self.steps[next as usize],
            );
            let kinds = instruction.specification().operands;
            let has_output = kinds.first().is_some_and(|(_, kind)| kind.is_output());
            let (outputs, inputs) = instruction.operands.split_at(has_output.into());
            if inputs.contains(result) || step.jumps_anywhere() {
                return true;
            }
            if !outputs.contains(result) {
                pending.extend(step.successors(next));
            }
        }
        false
    }

    /// Whether it is an atomic that can take a lock.
    pub(super) fn is_exchange(&self, address: usize) -> bool {
        let opcode = self.program.code[address].opcode;
        matches!(
            opcode,
            Opcode::AtomicExchange | Opcode::AtomicCompareExchange
        )
    }

    /// The atomics that look like a lock or a flag between two accesses: one after `earlier`, and
    /// one before `later`. A call stands for the atomics that it leads to.
    pub fn likely_signal(&self, earlier: u32, later: u32) -> Option<(u32, u32)> {
        Some((
            self.atomic_after(earlier)?,
            self.tested_before(later, Self::is_atomic)?,
        ))
    }

    /// Whether an access looks as if a lock is taken before it and freed after it.
    pub fn is_under_lock(&self, access: u32) -> bool {
        self.atomic_after(access).is_some()
            && self.tested_before(access, Self::is_exchange).is_some()
    }

    fn atomic_after(&self, access: u32) -> Option<u32> {
        let atomics = self.leading_to(|address| self.is_atomic(address)).0;
        self.here_or_in_caller(access, |access| {
            let after = |&it: &u32| it > access && self.in_one_function(it, access);
            let mut after = atomics.iter().copied().filter(after).take(MOST_TRIED);
            after.find(|&atomic| self.leads_forward(access, atomic))
        })
    }

    /// The last atomic of a kind before an access whose result is used, if a branch may be that use.
    fn tested_before(&self, access: u32, is_of_kind: fn(&Self, usize) -> bool) -> Option<u32> {
        let is_read = |address| is_of_kind(self, address) && self.is_result_used(address as u32);
        let reads = self.leading_to(is_read).0;
        self.here_or_in_caller(access, |access| {
            let mut before = reads.iter().copied().rev();
            let seen = before.find(|&it| it < access && self.in_one_function(it, access))?;
            let mut between = self.steps[seen as usize..access as usize].iter();
            let decides = |step: &DecodedStep| {
                matches!(step, DecodedStep::Branch { .. } | DecodedStep::Call { .. })
            };
            between.any(decides).then_some(seen)
        })
    }

    fn in_one_function(&self, a: u32, b: u32) -> bool {
        self.program.function_at(a) == self.program.function_at(b)
    }

    /// Searches from an address, and failing that from each call that leads to it.
    fn here_or_in_caller(&self, address: u32, search: impl Fn(u32) -> Option<u32>) -> Option<u32> {
        let calls = || self.leading_to(|it| it == address as usize).0;
        search(address).or_else(|| calls().into_iter().find_map(&search))
    }
}
