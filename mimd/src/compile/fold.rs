//! Which values can stay on the stack?
//!
//! One that is read once, in the block that assigns it: its tree takes the place of the read, which
//! saves a store and a load. A pure tree can move anywhere, since no variable changes. Any other
//! moves only if it is the last such tree before the read. Reads are visited from the last to be
//! computed to the first, so effects keep their order.

use rustc_hash::FxHashMap;

use super::trees::{End, Function, Statement, Tree, Variable};

/// Trees stop growing here, which bounds the recursion over them and the depth of the stack.
const LARGEST_TREE: usize = 200;

pub(super) fn fold(function: &mut Function) {
    remove_unread(function);
    let reads = function.reads();
    for block in &mut function.blocks {
        let mut folder = Folder {
            reads: &reads,
            statements: Vec::new(),
            assigned_at: FxHashMap::default(),
            ordered: Vec::new(),
        };
        for statement in std::mem::take(&mut block.statements) {
            folder.add(statement);
        }
        match (block.branches.first_mut(), &mut block.end) {
            (Some((condition, _)), _) => folder.fill(condition, true),
            (None, End::Jump(edge)) => {
                for (_, argument) in edge.moves.iter_mut().rev() {
                    folder.fill(argument, true);
                }
            }
            (None, End::Return(result)) => folder.fill(result, true),
        }
        block.statements = folder.statements.into_iter().flatten().collect();
    }
}

/// Splitting arrays into words leaves sizes and addresses that nothing needs.
fn remove_unread(function: &mut Function) {
    let mut reads = function.reads();
    for block in function.blocks.iter_mut().rev() {
        block.statements.reverse();
        block.statements.retain(|statement| {
            let is_read = statement.target.is_some_and(|it| reads[it] > 0);
            let stays = is_read || !statement.tree.is_pure();
            if !stays {
                statement.tree.for_each_read(&mut |it| reads[it] -= 1);
            }
            stays
        });
        block.statements.reverse();
    }
}

struct Folder<'a> {
    reads: &'a [u32],
    /// `None` where one has been folded into a later one.
    statements: Vec<Option<Statement>>,
    assigned_at: FxHashMap<Variable, usize>,
    /// Where the remaining statements are that are not pure.
    ordered: Vec<usize>,
}

impl Folder<'_> {
    fn add(&mut self, mut statement: Statement) {
        self.fill(&mut statement.tree, true);
        let index = self.statements.len();
        if !statement.tree.is_pure() {
            self.ordered.push(index);
        }
        if let Some(target) = statement.target
            && self.reads[target] == 1
            && statement.tree.size() < LARGEST_TREE
        {
            self.assigned_at.insert(target, index);
        }
        self.statements.push(Some(statement));
    }

    fn fill_all(&mut self, trees: &mut [Tree], always_runs: bool) {
        for tree in trees.iter_mut().rev() {
            self.fill(tree, always_runs);
        }
    }

    fn fill(&mut self, tree: &mut Tree, always_runs: bool) {
        match tree {
            Tree::Variable(variable) => {
                if let Some(statement) = self.take(*variable, always_runs) {
                    *tree = statement.tree;
                }
            }
            Tree::Choice(operands) | Tree::Unless(operands) => {
                let (condition, arms) = operands.split_at_mut(1);
                self.fill_all(arms, false);
                self.fill_all(condition, always_runs);
            }
            Tree::Pure(_, operands) | Tree::Ordered(_, operands, _) => {
                self.fill_all(operands, always_runs)
            }
            Tree::Integer(_) | Tree::Float(_) | Tree::Address(_) | Tree::Symbol(_) => {}
        }
    }

    fn take(&mut self, variable: Variable, always_runs: bool) -> Option<Statement> {
        let index = *self.assigned_at.get(&variable)?;
        if !self.statements[index].as_ref()?.tree.is_pure() {
            self.ordered.pop_if(|last| always_runs && *last == index)?;
        }
        self.statements[index].take()
    }
}
