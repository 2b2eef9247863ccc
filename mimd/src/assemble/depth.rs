//! Can the interpreter skip its checks on every push and pop?
//!
//! It can if each instruction is always reached at one depth of the stack, never takes more than is
//! there, and stays inside its frame. One check in `ENTER` then covers a whole function. This is the
//! method of a bytecode verifier, except that code which fails is only slower, not refused.

use rustc_hash::FxHashMap;

use crate::image::{Instruction, Linked, Service};
use crate::instructions::{Op, Operand};

/// The return address and the saved frame pointer.
const LINKAGE: usize = 2;

/// The most words that any code needs beyond its frame, if that can be proven.
pub fn headroom(linked: &Linked) -> Option<u32> {
    let mut arguments = FxHashMap::default();
    let mut owners = vec![None; linked.code.len()];
    for call in linked.code.iter().filter(|call| call.op == Op::Call) {
        let entry = call.operand as usize;
        if let std::collections::hash_map::Entry::Vacant(vacant) = arguments.entry(entry) {
            vacant.insert(count_arguments(linked, entry, &mut owners)?);
        }
    }

    let mut proof = Proof {
        linked,
        arguments: &arguments,
        depths: vec![None; linked.code.len()],
    };
    for (&entry, &count) in &arguments {
        let enter = linked.code[entry];
        require(enter.op == Op::Enter)?;
        let frame = Frame {
            arguments: count,
            locals: enter.operand,
        };
        proof.walk(entry + 1, Some(frame))?;
    }
    for program in &linked.programs {
        proof.walk(program.entry, None)?;
    }
    let deepest = proof.depths.iter().flatten().map(|&(depth, _)| depth).max();
    u32::try_from(deepest.unwrap_or(0) + LINKAGE).ok()
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

/// Where the same call of a function can go next.
fn successors(linked: &Linked, index: usize) -> impl Iterator<Item = usize> {
    let Instruction { op, operand, .. } = linked.code[index];
    let ends = match op {
        Op::Sys => matches!(
            linked.services[operand as usize],
            Service::Exit | Service::Fail(_)
        ),
        _ => matches!(op, Op::Jmp | Op::Ret),
    };
    let jumps = op.row().operand == Operand::Label && op != Op::Call;
    (!ends)
        .then_some(index + 1)
        .into_iter()
        .chain(jumps.then_some(operand as usize))
}

/// What a function's `RET`s and frame accesses say of its arguments. No two may share code.
fn count_arguments(linked: &Linked, entry: usize, owners: &mut [Option<usize>]) -> Option<i32> {
    let mut count = 0;
    let mut waiting = vec![entry];
    while let Some(index) = waiting.pop() {
        if let Some(owner) = owners.get_mut(index)?.replace(entry) {
            require(owner == entry)?;
            continue;
        }
        let Instruction { op, operand, .. } = linked.code[index];
        match op {
            Op::Ret => count = count.max(operand),
            Op::Ldl | Op::Stl => count = count.max(-1 - operand),
            _ => {}
        }
        waiting.extend(successors(linked, index));
    }
    Some(count)
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Frame {
    arguments: i32,
    locals: i32,
}

struct Proof<'a> {
    linked: &'a Linked,
    /// For the entry of each function.
    arguments: &'a FxHashMap<usize, i32>,
    /// The depth and the frame before each instruction.
    depths: Vec<Option<(usize, Option<Frame>)>>,
}

impl Proof<'_> {
    fn walk(&mut self, start: usize, frame: Option<Frame>) -> Option<()> {
        let mut waiting = vec![(start, 0)];
        while let Some((index, depth)) = waiting.pop() {
            if let Some(known) = self.depths.get_mut(index)?.replace((depth, frame)) {
                require(known == (depth, frame))?;
                continue;
            }
            let (taken, left) = self.effect(self.linked.code[index], frame)?;
            let after = depth.checked_sub(taken)? + left;
            waiting.extend(successors(self.linked, index).map(|next| (next, after)));
        }
        Some(())
    }

    fn effect(&self, instruction: Instruction, frame: Option<Frame>) -> Option<(usize, usize)> {
        let Instruction { op, operand, .. } = instruction;
        match op {
            Op::Call => return Some((self.arguments[&(operand as usize)] as usize, 1)),
            Op::Sys => {
                let count = match &self.linked.services[operand as usize] {
                    Service::Native { parameters, .. } => parameters.len(),
                    other => other.printed_values(),
                };
                return Some((count, count));
            }
            Op::Enter => return None,
            Op::Ret => require(frame?.arguments == operand)?,
            Op::Ldl | Op::Stl => require(operand <= frame?.locals && !matches!(operand, -1 | 0))?,
            _ => {}
        }
        Some(op.stack_effect())
    }
}
