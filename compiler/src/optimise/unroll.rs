//! Loop unrolling: puts a copy of a loop's body in place of each round.
//!
//! The counter is then a constant in each copy. That pays where it indexes a small local array,
//! which can then live in registers. Other loops stay, since their copies would only be more code.
//!
//! ```text
//! for i in range(2):            total[0] += x
//!     total[i] += x      ──►    total[1] += x
//! ```

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use tgc_assembler::{FunctionKind, Number, arithmetic};

use super::blocks::remove_unreachable;
use super::purity::is_free;
use crate::ir::{
    ArrayId, BlockId, Cfg, Dominators, Edge, Function, Instruction, Loops, Module, Operation,
    Terminator, ValueId,
};

/// The most blocks and machine instructions, together, that unrolling copies in one function.
const BUDGET: usize = 4096;
const MOST_ROUNDS: usize = 64;

pub(super) struct Unroller<'a> {
    /// A loop is unrolled if its counter reaches an index of one of these.
    arrays: &'a [ArrayId],
    calls_may_wait: bool,
    budget: usize,
}

/// A loop that is entered by one edge, and left only by the test in its header.
struct Counted<'a> {
    before: BlockId,
    /// From the header to the latch.
    blocks: &'a [BlockId],
    /// The header's edges.
    stay: Edge,
    leave: Edge,
}

type Constants = SecondaryMap<ValueId, Option<Number>>;
/// The values of a loop in one round, with `None` for those that depend on the run.
type Known = FxHashMap<ValueId, Option<Number>>;

/// Whether a function that can be called has a barrier or a warp operation.
pub(super) fn calls_may_wait(module: &Module) -> bool {
    (module.functions.values())
        .filter(|function| function.kind == FunctionKind::Function)
        .any(|function| function.instructions().any(waits))
}

fn waits(instruction: &Instruction) -> bool {
    matches!(instruction.operation, Operation::Barrier(_))
        || instruction.operation.collective().is_some()
}

impl<'a> Unroller<'a> {
    pub fn new(arrays: &'a [ArrayId], calls_may_wait: bool) -> Self {
        Self {
            arrays,
            calls_may_wait,
            budget: BUDGET,
        }
    }

    /// Unrolls the outermost loops that are worth it, and says whether there were any. Folding
    /// may then make the counts of the loops inside them constant.
    pub fn unroll_outermost(&mut self, function: &mut Function) -> bool {
        remove_unreachable(function);
        let cfg = Cfg::of(function);
        let (loops, dominators) = (Loops::new(&cfg), Dominators::new(&cfg));
        let arrays: FxHashSet<ValueId> = (function.instructions())
            .filter(
                |it| matches!(it.operation, Operation::Declare(id) if self.arrays.contains(&id)),
            )
            .map(|it| it.results[0])
            .collect();
        let constants = function.constants();
        let (mut layout, mut position, budget) = (Vec::new(), 0, self.budget);
        while let Some(&block) = cfg.order().get(position) {
            if let Some(counted) = Counted::at(function, &cfg, block)
                && counted.size(function) <= self.budget
                && self.keeps_threads_in_step(function, &counted, &loops, &dominators)
                && let Some(rounds) = counted.rounds(function, &constants)
                && rounds * counted.size(function) <= self.budget
                && counted.indexes_any(function, &arrays, &constants)
            {
                self.budget -= rounds * counted.size(function);
                layout.extend(counted.unroll(function, rounds));
                position += counted.blocks.len();
            } else {
                layout.push(block);
                position += 1;
            }
        }
        function.layout = layout;
        self.budget < budget
    }

    /// Threads that meet in different rounds must be told so, and in copies they would seem to be at
    /// different barriers. That cannot happen if every round passes each barrier exactly once.
    fn keeps_threads_in_step(
        &self,
        function: &Function,
        counted: &Counted,
        loops: &Loops,
        dominators: &Dominators,
    ) -> bool {
        counted.blocks.iter().all(|&block| {
            let runs_once = dominators.dominates(block, counted.latch())
                && loops.depth(block) == loops.depth(counted.header());
            let mut instructions = function.blocks[block].instructions.iter();
            instructions.all(|it| match it.operation {
                Operation::Call(_) => !self.calls_may_wait,
                _ => runs_once || !waits(it),
            })
        })
    }
}

impl<'a> Counted<'a> {
    fn at(function: &Function, cfg: &'a Cfg, header: BlockId) -> Option<Self> {
        let latch = cfg.latch(header)?;
        let inside = cfg.position(header)..=cfg.position(latch);
        let blocks = &cfg.order()[inside.clone()];
        let is_inside = |block| inside.contains(&cfg.position(block));
        let stays_inside = |&block: &BlockId| {
            let terminator = &function.blocks[block].terminator;
            terminator.successors().next().is_some() && terminator.successors().all(is_inside)
        };
        let &[before, _] = cfg.predecessors(header) else {
            return None;
        };
        let (
            Terminator::Branch {
                then, otherwise, ..
            },
            Terminator::Jump(_),
        ) = (
            &function.blocks[header].terminator,
            &function.blocks[latch].terminator,
        )
        else {
            return None;
        };
        let (stay, leave) = match (is_inside(then.target), is_inside(otherwise.target)) {
            (true, false) => (then.clone(), otherwise.clone()),
            (false, true) => (otherwise.clone(), then.clone()),
            _ => return None,
        };
        blocks[1..].iter().all(stays_inside).then_some(Self {
            before,
            blocks,
            stay,
            leave,
        })
    }

    fn header(&self) -> BlockId {
        self.blocks[0]
    }

    fn latch(&self) -> BlockId {
        self.blocks[self.blocks.len() - 1]
    }

    fn instructions<'f>(&self, function: &'f Function) -> impl Iterator<Item = &'f Instruction> {
        (self.blocks.iter()).flat_map(move |&block| &function.blocks[block].instructions)
    }

    fn size(&self, function: &Function) -> usize {
        let work = self.instructions(function).filter(|it| !is_free(it));
        self.blocks.len() + work.count()
    }

    /// Counts the rounds by running the loop on what is constant.
    fn rounds(&self, function: &Function, constants: &Constants) -> Option<usize> {
        let header = &function.blocks[self.header()];
        let mut known = Known::default();
        let number = |known: &Known, value| known.get(&value).copied().unwrap_or(constants[value]);
        let mut from = self.before;
        for round in 0..=MOST_ROUNDS {
            let mut edges = function.blocks[from].terminator.edges();
            let edge = edges.find(|edge| edge.target == self.header())?;
            let passed: Vec<_> = edge
                .arguments
                .iter()
                .map(|&it| number(&known, it))
                .collect();
            known.extend(header.parameters.iter().copied().zip(passed));
            for instruction in self.instructions(function) {
                let value = evaluate(instruction, |it| number(&known, it));
                known.extend(instruction.results.first().map(|&it| (it, value)));
            }
            let taken = header.terminator.only_edge(|it| number(&known, it))?;
            if header.terminator.successors().nth(taken)? == self.leave.target {
                return (round > 0).then_some(round);
            }
            from = self.latch();
        }
        None
    }

    /// Whether an index of one of the arrays depends on a counter: a parameter that starts as a constant.
    fn indexes_any(
        &self,
        function: &Function,
        arrays: &FxHashSet<ValueId>,
        constants: &Constants,
    ) -> bool {
        let passed = |from: BlockId| {
            (function.blocks[from].terminator.edges()).flat_map(|edge| {
                function.blocks[edge.target]
                    .parameters
                    .iter()
                    .zip(&edge.arguments)
            })
        };
        let starts = passed(self.before).filter(|&(_, &argument)| constants[argument].is_some());
        let mut counted: FxHashSet<ValueId> = starts.map(|(&parameter, _)| parameter).collect();
        for &id in self.blocks {
            let block = &function.blocks[id];
            for instruction in &block.instructions {
                let operands = &instruction.operands[..];
                let any_counted = |values: &[ValueId]| values.iter().any(|it| counted.contains(it));
                let indices = match instruction.operation {
                    Operation::Load => &operands[1..],
                    Operation::Store => &operands[1..operands.len() - 1],
                    _ => {
                        if any_counted(operands) {
                            counted.extend(&instruction.results);
                        }
                        continue;
                    }
                };
                if arrays.contains(&operands[0]) && any_counted(indices) {
                    return true;
                }
            }
            // An inner loop may go on from a counter, or stop at one.
            for (&parameter, argument) in passed(id) {
                if counted.contains(argument) {
                    counted.insert(parameter);
                }
            }
            if id != self.header()
                && block
                    .terminator
                    .operands()
                    .iter()
                    .any(|it| counted.contains(it))
            {
                counted.extend(&block.parameters);
            }
        }
        false
    }

    /// Gives the blocks that take the loop's place. The header itself comes last, as the test that
    /// fails, so code after the loop can go on using its values.
    fn unroll(&self, function: &mut Function, rounds: usize) -> Vec<BlockId> {
        function.blocks[self.header()].terminator = Terminator::Jump(self.stay.clone());
        let (mut layout, mut previous) = (Vec::new(), self.before);
        for _ in 0..rounds {
            let copies = self.copy_round(function);
            let edges = function.blocks[previous].terminator.edges_mut();
            for edge in edges.filter(|edge| edge.target == self.header()) {
                edge.target = copies[0];
            }
            previous = copies[copies.len() - 1];
            layout.extend(copies);
        }
        function.blocks[self.header()].terminator = Terminator::Jump(self.leave.clone());
        layout.push(self.header());
        layout
    }

    /// The copy has values of its own, and its latch still goes to the loop's header.
    fn copy_round(&self, function: &mut Function) -> Vec<BlockId> {
        let Function { blocks, values, .. } = function;
        let copies: Vec<BlockId> = (self.blocks.iter())
            .map(|&block| blocks.push(blocks[block].clone()))
            .collect();
        let targets: FxHashMap<_, _> = self.blocks.iter().zip(&copies).skip(1).collect();
        let mut renamed = FxHashMap::default();
        for &copy in &copies {
            let block = &mut blocks[copy];
            let results = block.instructions.iter_mut().flat_map(|it| &mut it.results);
            for defined in block.parameters.iter_mut().chain(results) {
                let fresh = values.push(values[*defined]);
                renamed.insert(std::mem::replace(defined, fresh), fresh);
            }
            let rename = |used: &mut [ValueId]| {
                for value in used {
                    *value = renamed.get(value).copied().unwrap_or(*value);
                }
            };
            for instruction in &mut block.instructions {
                rename(&mut instruction.operands);
            }
            rename(block.terminator.operands_mut());
            for edge in block.terminator.edges_mut() {
                edge.target = targets.get(&edge.target).map_or(edge.target, |it| **it);
                rename(&mut edge.arguments);
            }
        }
        copies
    }
}

fn evaluate(
    instruction: &Instruction,
    number: impl Fn(ValueId) -> Option<Number>,
) -> Option<Number> {
    let inputs = instruction.operands.iter().map(|&it| number(it));
    let inputs: SmallVec<[Number; 3]> = inputs.collect::<Option<_>>()?;
    match instruction.operation {
        Operation::Constant(number) => Some(number),
        Operation::Convert(element) => Some(inputs[0].cast(element)),
        Operation::Compute(opcode) => {
            let evaluated = arithmetic::evaluate(opcode, inputs.last()?.element(), &inputs);
            Some(evaluated.ok()?.value)
        }
        _ => None,
    }
}
