//! Which slot of the frame does each variable get?
//!
//! Two variables clash if one is assigned while the other is live. A block's parameter joins the
//! group of its argument unless the groups clash, so that the edge has nothing to copy. Each group
//! then takes the lowest slot that no clashing group has (after Chaitin, "Register allocation and
//! spilling via graph coloring", 1982).

use std::collections::BTreeSet;

use super::trees::{Block, Function, Tree, Variable};

type Variables = BTreeSet<Variable>;

/// Gives `None` for a variable that nothing reads. The function's parameters get the first slots.
pub(super) fn allocate(function: &Function) -> Vec<Option<u32>> {
    let mut groups = Groups {
        leaders: (0..function.names.len()).collect(),
        clashes: clashes(function),
    };
    // A loop's latch comes last, and its copies are the ones that run most often.
    let edges = function.blocks.iter().rev().flat_map(Block::edges);
    for (parameter, argument) in edges.flat_map(|edge| &edge.moves) {
        if let Tree::Variable(argument) = argument {
            groups.join(*parameter, *argument);
        }
    }

    let mut slots = vec![None; function.names.len()];
    for (slot, &parameter) in (0..).zip(&function.blocks[0].parameters) {
        slots[groups.leader(parameter)] = Some(slot);
    }
    let reads = function.reads();
    let slot_of = |variable: Variable| {
        let leader = groups.leader(variable);
        if reads[variable] > 0 && slots[leader].is_none() {
            let taken: BTreeSet<u32> = groups.clashes[leader]
                .iter()
                .filter_map(|&it| slots[it])
                .collect();
            slots[leader] = (0..).find(|slot| !taken.contains(slot));
        }
        slots[leader].filter(|_| reads[variable] > 0)
    };
    (0..reads.len()).map(slot_of).collect()
}

struct Groups {
    leaders: Vec<Variable>,
    /// For each leader, the leaders that it clashes with.
    clashes: Vec<Variables>,
}

impl Groups {
    fn leader(&self, mut variable: Variable) -> Variable {
        while self.leaders[variable] != variable {
            variable = self.leaders[variable];
        }
        variable
    }

    fn join(&mut self, first: Variable, second: Variable) {
        let (kept, joining) = (self.leader(first), self.leader(second));
        if kept == joining || self.clashes[kept].contains(&joining) {
            return;
        }
        self.leaders[joining] = kept;
        for other in std::mem::take(&mut self.clashes[joining]) {
            self.clashes[other].remove(&joining);
            self.clashes[other].insert(kept);
            self.clashes[kept].insert(other);
        }
    }
}

fn clashes(function: &Function) -> Vec<Variables> {
    let live_in = live_in(function);
    let mut clashes = vec![Variables::new(); function.names.len()];
    for block in &function.blocks {
        walk_backwards(block, &live_in, |targets, live| {
            for &target in targets {
                for &other in live.iter().chain(targets).filter(|&&it| it != target) {
                    clashes[target].insert(other);
                    clashes[other].insert(target);
                }
            }
        });
    }
    clashes
}

/// For each block, the variables from outside it that it or a later one reads.
fn live_in(function: &Function) -> Vec<Variables> {
    let mut live_in = vec![Variables::new(); function.blocks.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (index, block) in function.blocks.iter().enumerate().rev() {
            let live = walk_backwards(block, &live_in, |_, _| {});
            changed |= live != live_in[index];
            live_in[index] = live;
        }
    }
    live_in
}

/// Shows each assignment with what is live after it, and gives what is live before the block.
fn walk_backwards(
    block: &Block,
    live_in: &[Variables],
    mut visit: impl FnMut(&[Variable], &Variables),
) -> Variables {
    let mut live: Variables = block
        .edges()
        .flat_map(|edge| &live_in[edge.target])
        .copied()
        .collect();
    for tree in block.final_trees() {
        tree.for_each_read(&mut |it| live.extend([it]));
    }
    let mut assign = |targets: &[Variable], live: &mut Variables| {
        visit(targets, live);
        for target in targets {
            live.remove(target);
        }
    };
    for statement in block.statements.iter().rev() {
        assign(statement.target.as_slice(), &mut live);
        statement.tree.for_each_read(&mut |it| live.extend([it]));
    }
    assign(&block.parameters, &mut live);
    live
}
