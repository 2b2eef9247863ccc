//! Inlining: puts a copy of a small function in place of each call.
//!
//! A finding shows the calls that led to it, so only a function that can give none is inlined: one
//! with no check left, no barrier and no loop, which could time out. Callees go before their callers,
//! so a function is judged after its own calls have gone and it has been optimised again.

use cranelift_entity::SecondaryMap;

use super::purity::{Purity, is_free};
use crate::ir::{
    Arrays, Block, BlockId, Cfg, Edge, Function, FunctionId, Instruction, Module, Operation,
    Terminator, ValueId,
};

/// The most blocks and machine instructions, together, of a function that is inlined.
const MOST_SIZE: usize = 48;
/// Calls deeper than this stay, since one of them might be the call that overflows the stack.
const MOST_DEPTH: u32 = 16;

/// Calls `tidy` on each function that changed.
pub(super) fn inline_calls(
    module: &mut Module,
    checks: bool,
    tidy: impl Fn(&mut Function, &Arrays),
) {
    let mut copies: SecondaryMap<FunctionId, Option<Function>> = SecondaryMap::new();
    let order = callers_first(module);
    for &id in order.iter().rev() {
        let function = &mut module.functions[id];
        if callees(function).any(|callee| copies[callee].is_some()) {
            expand_calls(function, &copies);
            tidy(function, &module.arrays);
        }
        copies[id] = can_be_inlined(function, checks).then(|| function.clone());
    }
}

pub(super) fn callees(function: &Function) -> impl Iterator<Item = FunctionId> {
    function
        .instructions()
        .filter_map(|instruction| match instruction.operation {
            Operation::Call(callee) => Some(callee),
            _ => None,
        })
}

/// A topological order, which leaves out whatever recursion or a long chain of calls can reach.
fn callers_first(module: &Module) -> Vec<FunctionId> {
    let mut calls: SecondaryMap<FunctionId, u32> = SecondaryMap::new();
    for callee in module.functions.values().flat_map(callees) {
        calls[callee] += 1;
    }
    let mut level: Vec<_> = module
        .functions
        .keys()
        .filter(|&id| calls[id] == 0)
        .collect();
    let mut order = Vec::new();
    for _ in 0..MOST_DEPTH {
        for id in std::mem::take(&mut level) {
            order.push(id);
            for callee in callees(&module.functions[id]) {
                calls[callee] -= 1;
                level.extend((calls[callee] == 0).then_some(callee));
            }
        }
    }
    order
}

fn can_be_inlined(function: &Function, checks: bool) -> bool {
    let work = function.instructions().filter(|each| !is_free(each));
    if function.layout.len() + work.count() > MOST_SIZE {
        return false;
    }
    let (cfg, purity) = (Cfg::of(function), Purity::new(function, checks));
    let is_plain = |&id: &BlockId| {
        cfg.latch(id).is_none() && !matches!(function.blocks[id].terminator, Terminator::Exit)
    };
    let is_silent = |instruction: &Instruction| {
        let effects = purity.effects(function, instruction);
        !effects.stops
            && !effects.reports
            && !matches!(instruction.operation, Operation::Barrier(_))
    };
    cfg.order().iter().all(is_plain) && function.instructions().all(is_silent)
}

/// Cuts a block at each call, and lays the callee's blocks between the two halves.
fn expand_calls(function: &mut Function, copies: &SecondaryMap<FunctionId, Option<Function>>) {
    for mut current in std::mem::take(&mut function.layout) {
        function.layout.push(current);
        for instruction in std::mem::take(&mut function.blocks[current].instructions) {
            let callee = match instruction.operation {
                Operation::Call(callee) => copies[callee].as_ref(),
                _ => None,
            };
            let Some(callee) = callee else {
                function.blocks[current].instructions.push(instruction);
                continue;
            };
            let first_half = &mut function.blocks[current];
            let second_half = Block {
                label: format!("after_{}", callee.name),
                parameters: instruction.results.to_vec(),
                instructions: Vec::new(),
                terminator: std::mem::replace(&mut first_half.terminator, Terminator::Exit),
                terminator_span: std::mem::replace(
                    &mut first_half.terminator_span,
                    instruction.span,
                ),
            };
            let after = function.blocks.push(second_half);
            let edge = Edge::new(copy_body(function, callee, after), instruction.operands);
            function.blocks[current].terminator = Terminator::Jump(edge);
            function.layout.push(after);
            current = after;
        }
    }
}

/// Adds the callee's blocks to the layout, with each `return` a jump to `after`. Gives the first.
fn copy_body(function: &mut Function, callee: &Function, after: BlockId) -> BlockId {
    let first_value = function.values.len() as u32;
    for &value_type in callee.values.values() {
        function.values.push(value_type);
    }
    let rename = |values: &mut [ValueId]| {
        for value in values {
            *value = ValueId::from_u32(first_value + value.as_u32());
        }
    };
    let mut blocks = SecondaryMap::with_default(after);
    for &id in &callee.layout {
        blocks[id] = function.blocks.push(callee.blocks[id].clone());
        function.layout.push(blocks[id]);
    }
    for &id in &callee.layout {
        let block = &mut function.blocks[blocks[id]];
        rename(&mut block.parameters);
        // The caller has no names for the callee's variables.
        block
            .instructions
            .retain(|each| !matches!(each.operation, Operation::Bind(_) | Operation::Assigned(_)));
        for instruction in &mut block.instructions {
            rename(&mut instruction.operands);
            rename(&mut instruction.results);
        }
        rename(block.terminator.operands_mut());
        for edge in block.terminator.edges_mut() {
            edge.target = blocks[edge.target];
            rename(&mut edge.arguments);
        }
        if let Terminator::Return(values) = &mut block.terminator {
            block.terminator = Terminator::Jump(Edge::new(after, std::mem::take(values)));
        }
    }
    blocks[callee.entry()]
}
