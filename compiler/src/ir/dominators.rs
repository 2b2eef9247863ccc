//! Dominance: does every path from the entry to one block pass through another?
//!
//! A back edge leads to a block that dominates its source, so it changes no answer. Without those
//! edges the layout is a topological order, and one pass finds each block's immediate dominator:
//! the nearest common ancestor of its predecessors in the tree so far.
//!
//! An `elif` chain makes that tree thousands of levels deep. So each node also has a shortcut to a
//! far ancestor (Myers, "An applicative random-access stack", 1983), and a climb takes log n steps.

use cranelift_entity::SecondaryMap;

use super::{BlockId, Cfg};

/// Answers for reachable blocks only. Stale once an edge changes.
pub(crate) struct Dominators {
    nodes: SecondaryMap<BlockId, Node>,
}

#[derive(Clone, Copy)]
struct Node {
    depth: u32,
    /// The immediate dominator. The entry is its own.
    parent: BlockId,
    shortcut: BlockId,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        let entry = cfg.order()[0];
        let root = Node {
            depth: 0,
            parent: entry,
            shortcut: entry,
        };
        let mut tree = Self {
            nodes: SecondaryMap::with_default(root),
        };
        for &block in &cfg.order()[1..] {
            let predecessors = cfg.predecessors(block).iter().copied();
            let parent = predecessors
                .filter(|&from| !cfg.is_back_edge(from, block))
                .reduce(|a, b| tree.nearest_common(a, b));
            tree.nodes[block] = tree.child_of(parent.unwrap_or(entry));
        }
        tree
    }

    /// The nearest other block that dominates this one. The entry is its own.
    pub fn immediate(&self, block: BlockId) -> BlockId {
        self.nodes[block].parent
    }

    /// A block dominates itself.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.climb(below, self.nodes[above].depth) == above
    }

    /// The last block that dominates both.
    pub fn nearest_common(&self, a: BlockId, b: BlockId) -> BlockId {
        let depth = self.nodes[a].depth.min(self.nodes[b].depth);
        let (mut a, mut b) = (self.climb(a, depth), self.climb(b, depth));
        while a != b {
            let (left, right) = (self.nodes[a], self.nodes[b]);
            (a, b) = if left.shortcut == right.shortcut {
                (left.parent, right.parent)
            } else {
                (left.shortcut, right.shortcut)
            };
        }
        a
    }

    /// The block's nearest ancestor that is at most `depth` deep.
    fn climb(&self, mut block: BlockId, depth: u32) -> BlockId {
        while self.nodes[block].depth > depth {
            let node = self.nodes[block];
            let overshoots = self.nodes[node.shortcut].depth < depth;
            block = if overshoots {
                node.parent
            } else {
                node.shortcut
            };
        }
        block
    }

    /// Two shortcuts of one length in a row combine into one, like a carry in counting.
    fn child_of(&self, parent: BlockId) -> Node {
        let near = self.nodes[parent];
        let far = self.nodes[near.shortcut];
        let combines = near.depth - far.depth == far.depth - self.nodes[far.shortcut].depth;
        Node {
            depth: near.depth + 1,
            parent,
            shortcut: if combines { far.shortcut } else { parent },
        }
    }
}
