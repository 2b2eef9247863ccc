//! `redundant-barrier`: which `syncthreads()` orders nothing?
//!
//! Two data-flow passes find what may be read and written since the last barrier, and before the
//! next. A barrier is needed if one side writes what the other touches. Global arrays with one
//! element type may be the same array, and printing counts as a write to the output. A fence
//! counts as a use of every array, since a barrier beside it extends it to the whole block.
//!
//! Of `write; barrier; barrier; read`, either barrier could go but not both. So the look ahead
//! stops only at barriers that are sure to stay, which makes it safe to remove all that are noted.

use std::collections::BTreeMap;
use std::ops::BitOr;

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};
use tgc_assembler::{FunctionKind, Opcode, Space};
use tgc_diagnostics::{Code, Diagnostic, Span};

use crate::analysis::uniformity::space;
use crate::ir::{BlockId, Cfg, Function, FunctionId, Instruction, Module, Operation, ValueId};

/// Sets of memories, a bit for each: the output, the global arrays of each element type, and then
/// the shared arrays. Two memories that get one bit can only keep a barrier.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Accesses {
    reads: u64,
    writes: u64,
}

const OUTPUT: u64 = 1;
const FIRST_SHARED: usize = 16;
const DYNAMIC: u64 = 1 << 63;
const ANY_SHARED: u64 = u64::MAX << FIRST_SHARED;

/// A barrier's block, and its index there.
type BarrierSite = (BlockId, usize);

pub(super) fn findings(module: &Module) -> Vec<Diagnostic> {
    let summaries = summaries(module);
    // A barrier must be idle in every version of its function.
    let mut verdicts: BTreeMap<Span, bool> = BTreeMap::new();
    for function in module.functions.values() {
        if function.instructions().any(is_plain_barrier) {
            let flow = AccessFlow {
                function,
                cfg: Cfg::of(function),
                memories: memories(module, function),
                summaries: &summaries,
            };
            for (span, is_idle) in flow.verdicts() {
                *verdicts.entry(span).or_insert(true) &= is_idle;
            }
        }
    }
    let idle = verdicts.into_iter().filter(|&(_, is_idle)| is_idle);
    idle.map(|(span, _)| {
        Diagnostic::new(Code::RedundantBarrier, span, "this barrier orders nothing")
            .caption("no array is written on one side of it and used on the other")
            .note("only the code back to the last barrier, and on to the next, counts")
            .help("remove it, or move it between a write and the reads that need that write")
    })
    .collect()
}

fn is_plain_barrier(instruction: &Instruction) -> bool {
    instruction.operation == Operation::Barrier(Opcode::SyncBlock)
}

struct AccessFlow<'a> {
    function: &'a Function,
    cfg: Cfg,
    memories: SecondaryMap<ValueId, u64>,
    summaries: &'a SecondaryMap<FunctionId, Accesses>,
}

impl AccessFlow<'_> {
    fn verdicts(&self) -> Vec<(Span, bool)> {
        let instruction =
            |(block, index): BarrierSite| &self.function.blocks[block].instructions[index];
        let before = self.flow(false, |_| true);
        let needed = |after: FxHashMap<BarrierSite, Accesses>| -> FxHashSet<BarrierSite> {
            let places = before.keys().copied();
            places
                .filter(|it| !is_plain_barrier(instruction(*it)) || before[it].conflicts(after[it]))
                .collect()
        };
        let staying = needed(self.flow(true, |_| true));
        let needed = needed(self.flow(true, |place| staying.contains(&place)));
        let verdict = |&place| Some((instruction(place).span?, !needed.contains(&place)));
        before.keys().filter_map(verdict).collect()
    }

    /// What reaches each barrier from the last one that `cuts`, going forwards or backwards.
    fn flow(
        &self,
        is_backward: bool,
        cuts: impl Fn(BarrierSite) -> bool,
    ) -> FxHashMap<BarrierSite, Accesses> {
        let mut at_barriers = FxHashMap::default();
        let mut leaving: SecondaryMap<BlockId, Accesses> = SecondaryMap::new();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &block in directed(self.cfg.order().iter(), is_backward) {
                let mut seen = self.entering(block, is_backward, &leaving);
                let instructions = self.function.blocks[block].instructions.iter().enumerate();
                for (index, instruction) in directed(instructions, is_backward) {
                    if let Operation::Barrier(_) = instruction.operation {
                        at_barriers.insert((block, index), seen);
                        if cuts((block, index)) {
                            seen = Accesses::default();
                        }
                    } else if let Operation::Call(callee) = instruction.operation {
                        seen = seen | self.summaries[callee];
                    } else {
                        seen = seen | Accesses::of(instruction, &self.memories);
                    }
                }
                has_changed |= std::mem::replace(&mut leaving[block], seen) != seen;
            }
        }
        at_barriers
    }

    fn entering(
        &self,
        block: BlockId,
        is_backward: bool,
        leaving: &SecondaryMap<BlockId, Accesses>,
    ) -> Accesses {
        let successors = self.function.blocks[block].terminator.successors();
        let predecessors = self.cfg.predecessors(block).iter();
        let flowing = match is_backward {
            true => successors.map(|it| leaving[it]).reduce(BitOr::bitor),
            false => predecessors.map(|&it| leaving[it]).reduce(BitOr::bitor),
        };
        flowing.unwrap_or(match self.function.kind {
            FunctionKind::Kernel => Accesses::default(),
            // A caller may do anything on either side of the call.
            _ => Accesses {
                reads: u64::MAX,
                writes: u64::MAX,
            },
        })
    }
}

fn directed<I: DoubleEndedIterator>(
    mut items: I,
    is_backward: bool,
) -> impl Iterator<Item = I::Item> {
    std::iter::from_fn(move || match is_backward {
        true => items.next_back(),
        false => items.next(),
    })
}

/// What each function, with all that it calls, may access.
fn summaries(module: &Module) -> SecondaryMap<FunctionId, Accesses> {
    let mut summaries: SecondaryMap<FunctionId, Accesses> = SecondaryMap::new();
    let mut callers: SecondaryMap<FunctionId, Vec<FunctionId>> = SecondaryMap::new();
    let mut pending = Vec::new();
    for (id, function) in &module.functions {
        if function.kind == FunctionKind::Function {
            let memories = memories(module, function);
            for instruction in function.instructions() {
                summaries[id] = summaries[id] | Accesses::of(instruction, &memories);
                if let Operation::Call(callee) = instruction.operation {
                    callers[callee].push(id);
                }
            }
            pending.push(id);
        }
    }
    while let Some(callee) = pending.pop() {
        for &caller in &callers[callee] {
            let both = summaries[caller] | summaries[callee];
            if std::mem::replace(&mut summaries[caller], both) != both {
                pending.push(caller);
            }
        }
    }
    summaries
}

/// The memories that each array may lie in. A local array lies in none that matters.
fn memories(module: &Module, function: &Function) -> SecondaryMap<ValueId, u64> {
    let mut memories = SecondaryMap::new();
    for (value, of) in &function.values {
        memories[value] = match space(function, value) {
            Some(Space::Global) => 2 << of.element() as u32,
            Some(Space::Shared) => ANY_SHARED,
            _ => 0,
        };
    }
    for instruction in function.instructions() {
        let Some(&result) = instruction.results.first() else {
            continue;
        };
        match instruction.operation {
            // They all have the same bytes.
            Operation::Declare(array) if module.arrays[array].is_dynamic() => {
                memories[result] = DYNAMIC;
            }
            Operation::Declare(array) if memories[result] == ANY_SHARED => {
                memories[result] = 1 << (FIRST_SHARED + array.index() % (64 - FIRST_SHARED));
            }
            Operation::Row | Operation::Slice | Operation::Reshape | Operation::Reinterpret => {
                memories[result] = memories[instruction.operands[0]];
            }
            _ => {}
        }
    }
    memories
}

impl Accesses {
    fn of(instruction: &Instruction, memories: &SecondaryMap<ValueId, u64>) -> Self {
        let memory = || memories[instruction.operands[0]];
        let (reads, writes) = match instruction.operation {
            Operation::Load => (memory(), 0),
            Operation::Store => (0, memory()),
            _ if instruction.operation.is_atomic() => (0, memory()),
            Operation::Print(_) => (0, OUTPUT),
            _ if instruction.operation.is_fence() => (!OUTPUT, !OUTPUT),
            _ => (0, 0),
        };
        Self { reads, writes }
    }

    fn conflicts(self, other: Self) -> bool {
        self.writes & (other.reads | other.writes) != 0 || self.reads & other.writes != 0
    }
}

impl BitOr for Accesses {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            reads: self.reads | other.reads,
            writes: self.writes | other.writes,
        }
    }
}
