//! The form between the IR and `.mog`: blocks of assignments of expression trees.
//!
//! Every value is one word. A tree is stack code in waiting: its operands in order, then itself.

use tgc_diagnostics::Span;

use crate::instructions::Op;

/// A word with a name, assigned in one place. It gets a slot in the frame unless it is folded away.
pub(super) type Variable = usize;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Tree {
    Integer(i32),
    Float(f32),
    Variable(Variable),
    /// The address of this word of the function's local arrays.
    Address(u32),
    /// The address of declared data.
    Symbol(String),
    /// An instruction that only computes, and its operands.
    Pure(Op, Vec<Tree>),
    /// An instruction that must keep its turn, as it uses memory, calls or may stop the PE.
    Ordered(Action, Vec<Tree>, Option<Span>),
    /// A condition and two values, of which only the chosen one is computed.
    Choice(Vec<Tree>),
    /// A condition, and what to do if it is zero. It gives no value.
    Unless(Vec<Tree>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    Plain(Op),
    Call(String),
    /// A service that gives nothing.
    Tell(String),
    /// A service whose result replaces its last argument.
    Ask(String),
}

impl Tree {
    pub fn operands(&self) -> &[Tree] {
        match self {
            Self::Pure(_, operands)
            | Self::Ordered(_, operands, _)
            | Self::Choice(operands)
            | Self::Unless(operands) => operands,
            _ => &[],
        }
    }

    pub fn is_pure(&self) -> bool {
        !matches!(self, Self::Ordered(..)) && self.operands().iter().all(Self::is_pure)
    }

    pub fn size(&self) -> usize {
        1 + self.operands().iter().map(Self::size).sum::<usize>()
    }

    pub fn for_each_read(&self, visit: &mut impl FnMut(Variable)) {
        match self {
            Self::Variable(variable) => visit(*variable),
            _ => self
                .operands()
                .iter()
                .for_each(|it| it.for_each_read(visit)),
        }
    }
}

/// Computes a tree, and pops its value into the target. A tree with no value has none.
#[derive(Debug)]
pub(super) struct Statement {
    pub target: Option<Variable>,
    pub tree: Tree,
    pub span: Option<Span>,
}

/// A way to a block, with assignments to its parameters that happen all at once.
#[derive(Debug)]
pub(super) struct Edge {
    pub target: usize,
    pub moves: Vec<(Variable, Tree)>,
}

#[derive(Debug)]
pub(super) struct Block {
    pub label: String,
    pub parameters: Vec<Variable>,
    pub statements: Vec<Statement>,
    /// Tried in turn: the edge is taken if its condition is not zero.
    pub branches: Vec<(Tree, Edge)>,
    /// What happens if no branch is taken.
    pub end: End,
    pub end_span: Option<Span>,
}

#[derive(Debug)]
pub(super) enum End {
    Jump(Edge),
    Return(Tree),
}

impl Block {
    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        let last = match &self.end {
            End::Jump(edge) => Some(edge),
            End::Return(_) => None,
        };
        self.branches.iter().map(|(_, edge)| edge).chain(last)
    }

    /// The trees that come after the statements.
    pub fn final_trees(&self) -> impl Iterator<Item = &Tree> {
        let result = match &self.end {
            End::Return(result) => Some(result),
            End::Jump(_) => None,
        };
        let conditions = self.branches.iter().map(|(condition, _)| condition);
        let arguments = self
            .edges()
            .flat_map(|edge| &edge.moves)
            .map(|(_, tree)| tree);
        conditions.chain(arguments).chain(result)
    }
}

#[derive(Debug)]
pub(super) struct Function {
    pub label: String,
    pub span: Option<Span>,
    /// In the IR's layout. The parameters of the first are the function's.
    pub blocks: Vec<Block>,
    /// For each variable, what the source calls it.
    pub names: Vec<Option<String>>,
    pub array_words: u32,
}

impl Function {
    /// How often each variable is read.
    pub fn reads(&self) -> Vec<u32> {
        let mut reads = vec![0; self.names.len()];
        for block in &self.blocks {
            let trees = block.statements.iter().map(|it| &it.tree);
            for tree in trees.chain(block.final_trees()) {
                tree.for_each_read(&mut |variable| reads[variable] += 1);
            }
        }
        reads
    }
}
