//! Simplifies the control-flow graph: fewer blocks, in the same order.
//!
//! An edge to an empty block goes straight to where that leads, a block that nothing reaches goes,
//! and a block that only follows the one before it joins that one. A loop's header and latch are
//! never skipped, so each loop keeps its one back edge, with its span.

use cranelift_entity::SecondaryMap;
use tgc_assembler::Opcode;

use crate::ir::{Block, BlockId, Cfg, Function, Instruction, Operation, Terminator};

pub(super) fn simplify_blocks(function: &mut Function) {
    skip_empty(function);
    remove_unreachable(function);
    merge_straight_lines(function);
}

pub(super) fn remove_unreachable(function: &mut Function) {
    function.layout = Cfg::of(function).order().to_vec();
}

/// Works backwards, so that a chain of empty blocks is skipped in one pass.
fn skip_empty(function: &mut Function) {
    let cfg = Cfg::of(function);
    let mut leads_to: SecondaryMap<BlockId, Option<BlockId>> = SecondaryMap::new();
    for &id in cfg.order().iter().rev() {
        let block = &mut function.blocks[id];
        for edge in block.terminator.edges_mut() {
            edge.target = leads_to[edge.target].unwrap_or(edge.target);
        }
        if let Terminator::Branch {
            then, otherwise, ..
        } = &block.terminator
            && (then.target, &then.arguments) == (otherwise.target, &otherwise.arguments)
        {
            block.terminator = Terminator::Jump(then.clone());
        }
        if let Terminator::Jump(edge) = &block.terminator
            && block.parameters.is_empty()
            && block.instructions.is_empty()
            && edge.arguments.is_empty()
            && !cfg.is_back_edge(id, edge.target)
            && cfg.latch(id).is_none()
        {
            leads_to[id] = Some(edge.target);
        }
    }
}

fn merge_straight_lines(function: &mut Function) {
    let cfg = Cfg::of(function);
    let mut previous = function.entry();
    function.layout.truncate(1);
    for &id in &cfg.order()[1..] {
        match &function.blocks[previous].terminator {
            Terminator::Jump(edge) if edge.target == id && cfg.predecessors(id).len() == 1 => {
                let [first, second] = function
                    .blocks
                    .get_disjoint_mut([previous, id])
                    .expect("the blocks differ");
                append(first, second);
            }
            _ => {
                function.layout.push(id);
                previous = id;
            }
        }
    }
}

/// The second block's parameters become copies of the arguments that the first passed.
fn append(first: &mut Block, second: &mut Block) {
    let arguments = first.terminator.edges().flat_map(|edge| &edge.arguments);
    for (&parameter, &argument) in second.parameters.iter().zip(arguments) {
        let copy = Instruction::giving(
            parameter,
            Operation::Compute(Opcode::Set),
            &[argument],
            None,
        );
        first.instructions.push(copy);
    }
    first.instructions.append(&mut second.instructions);
    first.terminator = std::mem::replace(&mut second.terminator, Terminator::Exit);
    first.terminator_span = second.terminator_span;
}
