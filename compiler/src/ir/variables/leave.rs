//! Leaving SSA: which variables can take the place of the block parameters?
//!
//! Each parameter gets a new variable, its carrier. Every edge copies its argument to the carrier,
//! and the block starts by copying that to the parameter, so no copy can spoil another. Then the two
//! sides of a copy become one variable, unless one is assigned while the other is live. These are the
//! first method of Sreedhar and others, "Translating out of static single assignment form", 1999,
//! and Chaitin's coalescing.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use tgc_assembler::Opcode;

use super::liveness::occurrences;
use crate::ir::sets::DisjointSets;
use crate::ir::{Block, BlockId, Cfg, Edge, Function, Instruction, Operation, ValueId, Values};

const COPY: Operation = Operation::Compute(Opcode::Set);

/// For each variable, those that cannot share a name with it.
type Interference = SecondaryMap<ValueId, Vec<ValueId>>;

pub(in crate::ir) fn leave_ssa(function: &mut Function) {
    function.layout = Cfg::of(function).order().to_vec();
    split_repeated_edges(function);
    let copies = insert_copies(function);
    let mut variables = coalesce(&copies, interference(function, &copies));
    function.replace_uses(|value| variables.find(value));
    let mut names = std::mem::take(&mut function.value_names);
    for &id in &function.layout {
        let block = &mut function.blocks[id];
        let results = block.instructions.iter_mut().flat_map(|it| &mut it.results);
        for value in block.parameters.iter_mut().chain(results) {
            let name = names[*value].take();
            *value = variables.find(*value);
            // A variable is named after the first of its values.
            let kept = &mut function.value_names[*value];
            *kept = kept.take().or(name);
        }
        (block.instructions).retain(|it| it.operation != COPY || it.operands != it.results);
    }
}

/// Two edges from one block to another need different copies, so the second gets a block for them.
fn split_repeated_edges(function: &mut Function) {
    for id in std::mem::take(&mut function.layout) {
        function.layout.push(id);
        let mut terminator = function.blocks[id].terminator.clone();
        let mut seen = FxHashSet::default();
        for edge in terminator.edges_mut() {
            if !edge.arguments.is_empty() && !seen.insert(edge.target) {
                let label = format!("to_{}", function.blocks[edge.target].label);
                let between = function.blocks.push(Block::jumping(label, edge.clone()));
                function.layout.push(between);
                *edge = Edge::new(between, Values::new());
            }
        }
        function.blocks[id].terminator = terminator;
    }
}

/// Gives the two sides of each copy, with the carrier first.
fn insert_copies(function: &mut Function) -> Vec<[ValueId; 2]> {
    let mut copies = Vec::new();
    let mut carriers = SecondaryMap::<BlockId, Vec<ValueId>>::new();
    for &id in &function.layout[1..] {
        let block = &mut function.blocks[id];
        let mut first = Vec::new();
        for parameter in std::mem::take(&mut block.parameters) {
            let carrier = function.values.push(function.values[parameter]);
            carriers[id].push(carrier);
            copies.push([carrier, parameter]);
            first.push(Instruction::giving(parameter, COPY, &[carrier], None));
        }
        block.instructions.splice(..0, first);
    }
    for &id in &function.layout {
        let block = &mut function.blocks[id];
        for edge in block.terminator.edges_mut() {
            for (&carrier, argument) in carriers[edge.target].iter().zip(edge.arguments.drain(..)) {
                copies.push([carrier, argument]);
                (block.instructions).push(Instruction::giving(carrier, COPY, &[argument], None));
            }
        }
    }
    copies
}

/// Only between variables that a chain of copies links, since no others would be joined.
fn interference(function: &Function, copies: &[[ValueId; 2]]) -> Interference {
    let (cfg, all) = (Cfg::of(function), occurrences(function));
    let mut webs = DisjointSets::new();
    copies.iter().for_each(|&[a, b]| webs.join(a, b));
    let copied: FxHashSet<_> = copies.iter().flatten().copied().collect();
    let mut live_in = SecondaryMap::<BlockId, Vec<ValueId>>::new();
    for &variable in &copied {
        for block in all[variable].live_in(&cfg) {
            live_in[block].push(variable);
        }
    }
    let mut interference = Interference::new();
    for &id in &function.layout {
        let block = &function.blocks[id];
        let successors = block.terminator.successors();
        let mut live: FxHashSet<_> = successors.flat_map(|it| &live_in[it]).copied().collect();
        let mut step_back = |assigned: &[ValueId], read: &[ValueId], is_copy: bool| {
            for &variable in assigned.iter().filter(|it| copied.contains(*it)) {
                for &other in &live {
                    let is_equal = other == variable || (is_copy && read == [other]);
                    if !is_equal && webs.find(other) == webs.find(variable) {
                        interference[variable].push(other);
                        interference[other].push(variable);
                    }
                }
            }
            for variable in assigned {
                live.remove(variable);
            }
            live.extend(read.iter().filter(|it| copied.contains(*it)));
        };
        step_back(&[], block.terminator.operands(), false);
        for it in block.instructions.iter().rev() {
            step_back(&it.results, &it.operands, it.operation == COPY);
        }
        step_back(&block.parameters, &[], false);
    }
    interference
}

fn coalesce(copies: &[[ValueId; 2]], mut interference: Interference) -> DisjointSets<ValueId> {
    let mut variables = DisjointSets::new();
    for copy in copies {
        let mut sides = copy.map(|side| variables.find(side));
        sides.sort_by_key(|&side| interference[side].len());
        let [fewer, more] = sides;
        if fewer != more
            && interference[fewer]
                .iter()
                .all(|&it| variables.find(it) != more)
        {
            variables.join(fewer, more);
            let inherited = std::mem::take(&mut interference[fewer]);
            interference[more].extend(inherited);
        }
    }
    variables
}
