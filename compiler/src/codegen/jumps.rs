//! How can the blocks be joined with the fewest jumps?
//!
//! The order of the blocks never changes, because threads reconverge by it. Within that order, a
//! loop's test moves to its end, a jump to a jump goes straight on, and a jump to the next block is
//! left out.

use cranelift_entity::SecondaryMap;
use tgc_assembler::{Element, Instruction, Opcode};

use super::allocated::{Block, Code};
use crate::ir::{BlockId, Cfg};

/// Where a loop's header is nothing but a test, the latch makes that test too:
///
/// ```text
/// while:  BGE i, n, end              BGE i, n, end
///         ...                body:   ...
///         JMP while                  BLT i, n, body
/// end:                       end:
/// ```
pub(super) fn rotate_loops(code: &mut Code) {
    let cfg = code.cfg();
    for pair in cfg.order().windows(2) {
        let (header, body) = (pair[0], pair[1]);
        let Some(latch) = cfg.latch(header) else {
            continue;
        };
        let test = &code.blocks[header];
        let leaves = |target| !cfg.is_back_edge(latch, target);
        let is_loop_test = matches!(test.successors[..], [a, b] if a == body && leaves(b) || b == body && leaves(a));
        // Two loops may not start at one block.
        if is_loop_test
            && test.is_empty()
            && code.blocks[latch].branch.is_none()
            && cfg.latch(body).is_none()
        {
            let [test, latch] = code
                .blocks
                .get_disjoint_mut([header, latch])
                .expect("only the header has a branch");
            latch.steps.extend_from_slice(&test.steps);
            latch.branch.clone_from(&test.branch);
            if let Some(branch) = &mut latch.branch {
                branch.span = latch.span.or(branch.span);
            }
            latch.successors.clone_from(&test.successors);
        }
    }
}

/// A branch or jump, with the blocks whose labels are its last operands.
pub(super) struct Jump {
    pub instruction: Instruction,
    pub targets: Vec<BlockId>,
}

/// The blocks to emit, in order, each with the jumps that end it.
pub(super) fn plan(code: &Code, cfg: &Cfg) -> Vec<(BlockId, Vec<Jump>)> {
    let destinations = destinations(code, cfg);
    let order = cfg.order().iter().copied();
    let kept: Vec<BlockId> = order
        .filter(|&block| destinations[block] == block)
        .collect();
    let with_jumps = |(index, &id): (usize, &BlockId)| {
        let block = &code.blocks[id];
        let targets = block
            .successors
            .iter()
            .map(|&target| destinations[target])
            .collect();
        (id, jumps(block, targets, kept.get(index + 1).copied()))
    };
    kept.iter().enumerate().map(with_jumps).collect()
}

/// For each block, the first one that does something when control goes there. The start and the
/// end of a loop count as doing something: threads meet there, and rounds are counted there.
fn destinations(code: &Code, cfg: &Cfg) -> SecondaryMap<BlockId, BlockId> {
    let mut destinations = SecondaryMap::with_default(code.layout[0]);
    for &id in cfg.order()[1..].iter().rev() {
        let block = &code.blocks[id];
        destinations[id] = match block.successors[..] {
            [next]
                if block.is_empty() && !cfg.is_back_edge(id, next) && cfg.latch(id).is_none() =>
            {
                destinations[next]
            }
            _ => id,
        };
    }
    destinations
}

fn jumps(block: &Block, mut targets: Vec<BlockId>, next: Option<BlockId>) -> Vec<Jump> {
    let Some(mut otherwise) = targets.pop() else {
        return Vec::new();
    };
    let mut jumps = Vec::new();
    if let Some(mut instruction) = block.branch.clone()
        && targets.iter().any(|&target| target != otherwise)
    {
        if Some(targets[0]) == next
            && let Some(opposite) = opposite(&instruction)
        {
            instruction.opcode = opposite;
            std::mem::swap(&mut targets[0], &mut otherwise);
        }
        jumps.push(Jump {
            instruction,
            targets,
        });
    }
    if Some(otherwise) != next {
        let instruction = Instruction::new(Opcode::Jump, Element::Int32, Vec::new(), block.span);
        jumps.push(Jump {
            instruction,
            targets: vec![otherwise],
        });
    }
    jumps
}

/// The branch that is taken exactly when this one is not.
pub(super) fn opposite(branch: &Instruction) -> Option<Opcode> {
    Some(match branch.opcode {
        Opcode::BranchEqual => Opcode::BranchNotEqual,
        Opcode::BranchNotEqual => Opcode::BranchEqual,
        // With a `nan`, both `a < b` and `a >= b` are false.
        _ if branch.element.is_float() => return None,
        Opcode::BranchLess => Opcode::BranchGreaterEqual,
        Opcode::BranchLessEqual => Opcode::BranchGreater,
        Opcode::BranchGreater => Opcode::BranchLessEqual,
        Opcode::BranchGreaterEqual => Opcode::BranchLess,
        _ => return None,
    })
}
