//! The control-flow graph: which blocks can be reached, and from where?
//!
//! It keeps the layout's order. In that order every edge but a loop's back edge goes forwards, so
//! one pass over [`Cfg::order`] sees each definition before its uses.

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use super::{BlockId, Function};

/// Stale once an edge or the layout changes.
pub struct Cfg {
    order: Vec<BlockId>,
    positions: SecondaryMap<BlockId, Option<u32>>,
    predecessors: SecondaryMap<BlockId, SmallVec<[BlockId; 2]>>,
}

impl Cfg {
    pub fn of(function: &Function) -> Self {
        Self::new(&function.layout, |block| {
            function.blocks[block].terminator.successors()
        })
    }

    /// The graph of any code in blocks, whose entry is the first of `layout`.
    pub(crate) fn new<Successors: Iterator<Item = BlockId>>(
        layout: &[BlockId],
        successors: impl Fn(BlockId) -> Successors,
    ) -> Self {
        let reached = reachable(vec![layout[0]], &successors);
        let mut cfg = Self {
            order: layout
                .iter()
                .copied()
                .filter(|&block| reached[block])
                .collect(),
            positions: SecondaryMap::new(),
            predecessors: SecondaryMap::new(),
        };
        for (position, &block) in (0..).zip(&cfg.order) {
            cfg.positions[block] = Some(position);
            for successor in successors(block) {
                cfg.predecessors[successor].push(block);
            }
        }
        cfg
    }

    /// The blocks that can be reached, in layout order.
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    /// The index of a reachable block in [`Self::order`].
    pub fn position(&self, block: BlockId) -> usize {
        self.positions[block].expect("the block is reachable") as usize
    }

    /// The source of each edge to this block from a reachable one, in layout order.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block]
    }

    pub fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.position(to) <= self.position(from)
    }

    /// If the block is the header of a loop, the last block of that loop, which jumps back to it.
    pub fn latch(&self, header: BlockId) -> Option<BlockId> {
        let last = *self.predecessors(header).last()?;
        self.is_back_edge(last, header).then_some(last)
    }
}

/// Marks whatever a graph leads to from the `pending` nodes, those included.
pub(crate) fn reachable<Node: EntityRef, Next: Iterator<Item = Node>>(
    mut pending: Vec<Node>,
    next: impl Fn(Node) -> Next,
) -> SecondaryMap<Node, bool> {
    let mut reached = SecondaryMap::new();
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut reached[node], true) {
            pending.extend(next(node));
        }
    }
    reached
}
