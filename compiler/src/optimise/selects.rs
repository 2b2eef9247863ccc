//! If-conversion: would it be quicker to compute both arms of an `if`, and then choose?
//!
//! Threads that disagree at a branch run both arms anyway, and pay for parting and meeting too. So
//! where the arms are short and pure they move above the branch, which becomes a jump with a `sel`
//! for each argument on which they differ.

use tgc_assembler::{Opcode, Type};

use super::blocks::remove_unreachable;
use super::purity::{Purity, is_free};
use crate::ir::{BlockId, Cfg, Edge, Function, Instruction, Operation, Terminator, ValueId};

/// The most machine instructions that a branch may become, counting the selects.
const MOST_INSTRUCTIONS: usize = 6;

pub(super) fn convert_branches(function: &mut Function, checks: bool) {
    let cfg = Cfg::of(function);
    let purity = Purity::new(function, checks);
    for &head in cfg.order() {
        if let Some(choice) = Choice::at(head, function, &cfg)
            && choice.is_worth_converting(function, &purity)
        {
            choice.convert(head, function);
        }
    }
    remove_unreachable(function);
}

/// A branch whose two ways meet at once.
struct Choice {
    condition: ValueId,
    /// The blocks on the two ways: two for a diamond, and one for a triangle.
    arms: Vec<BlockId>,
    then: Edge,
    otherwise: Edge,
}

impl Choice {
    fn at(head: BlockId, function: &Function, cfg: &Cfg) -> Option<Self> {
        let Terminator::Branch {
            condition,
            then,
            otherwise,
        } = &function.blocks[head].terminator
        else {
            return None;
        };
        let mut arms = Vec::new();
        let [then, otherwise] = [then, otherwise].map(|edge| {
            let arm = &function.blocks[edge.target];
            match &arm.terminator {
                Terminator::Jump(onward)
                    if cfg.predecessors(edge.target) == [head]
                        && arm.parameters.is_empty()
                        && !cfg.is_back_edge(edge.target, onward.target) =>
                {
                    arms.push(edge.target);
                    onward
                }
                _ => edge,
            }
        });
        let follows_head = |&arm: &BlockId| cfg.position(arm) <= cfg.position(head) + arms.len();
        (then.target == otherwise.target && arms.iter().all(follows_head)).then(|| Self {
            condition: *condition,
            arms,
            then: then.clone(),
            otherwise: otherwise.clone(),
        })
    }

    fn is_worth_converting(&self, function: &Function, purity: &Purity) -> bool {
        let pairs = self.then.arguments.iter().zip(&self.otherwise.arguments);
        let mut differing = pairs.filter(|(a, b)| a != b);
        let arms = self.arms.iter();
        let mut instructions = arms.flat_map(|&arm| &function.blocks[arm].instructions);
        let work = instructions.clone().filter(|each| !is_free(each));
        work.count() + differing.clone().count() <= MOST_INSTRUCTIONS
            && differing.all(|(&value, _)| matches!(function.values[value], Type::Scalar(_)))
            && instructions.all(|each| purity.effects(function, each).is_pure() && is_quick(each))
    }

    fn convert(mut self, head: BlockId, function: &mut Function) {
        let mut moved = Vec::new();
        for arm in self.arms {
            moved.append(&mut function.blocks[arm].instructions);
        }
        for instruction in &mut moved {
            // The assignment may not have happened, so the variable is unknown until the ways meet.
            if let Operation::Bind(_) = instruction.operation {
                instruction.operands.clear();
            }
        }
        let head = &mut function.blocks[head];
        for (argument, other) in self.then.arguments.iter_mut().zip(self.otherwise.arguments) {
            if *argument != other {
                let chosen = function.values.push(function.values[other]);
                let select = Operation::Compute(Opcode::Select);
                let operands = [self.condition, *argument, other];
                moved.push(Instruction::giving(
                    chosen,
                    select,
                    &operands,
                    head.terminator_span,
                ));
                *argument = chosen;
            }
        }
        head.instructions.append(&mut moved);
        head.terminator = Terminator::Jump(self.then);
    }
}

/// A branch round a call of the maths library is worth keeping.
fn is_quick(instruction: &Instruction) -> bool {
    use Opcode::*;
    if let Operation::Intrinsic(intrinsic, _) = instruction.operation {
        return !intrinsic.is_costly();
    }
    !matches!(
        instruction.operation,
        Operation::Compute(
            Power
                | Exponential
                | Logarithm
                | Logarithm2
                | Sine
                | Cosine
                | Tangent
                | HyperbolicTangent
                | ArcTangent2
        )
    )
}
