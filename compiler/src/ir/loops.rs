//! The loop nest: which loops is a block in?
//!
//! The layout keeps each loop in one piece, so a loop is just the blocks from its header to its
//! latch, and one pass that opens and closes loops like brackets finds them all. A block that ends
//! in `break` counts as inside its loop, as it is in the source.

use cranelift_entity::SecondaryMap;

use super::{BlockId, Cfg};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Loop {
    /// The first block, where every round starts.
    pub header: BlockId,
    /// The last block, which has the one edge back to the header.
    pub latch: BlockId,
    /// 1 for a loop that is inside no other.
    pub depth: u32,
    parent: Option<u32>,
}

/// Stale once an edge or the layout changes.
pub(crate) struct Loops {
    loops: Vec<Loop>,
    innermost: SecondaryMap<BlockId, Option<u32>>,
}

impl Loops {
    pub fn new(cfg: &Cfg) -> Self {
        let mut loops: Vec<Loop> = Vec::new();
        let mut innermost = SecondaryMap::new();
        let mut open: Vec<u32> = Vec::new();
        for &block in cfg.order() {
            if let Some(latch) = cfg.latch(block) {
                let parent = open.last().copied();
                open.push(loops.len() as u32);
                loops.push(Loop {
                    header: block,
                    latch,
                    depth: open.len() as u32,
                    parent,
                });
            }
            innermost[block] = open.last().copied();
            while open
                .pop_if(|index| loops[*index as usize].latch == block)
                .is_some()
            {}
        }
        Self { loops, innermost }
    }

    /// The loops that hold a block, from the innermost outwards.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = &Loop> {
        let get = |index: Option<u32>| index.map(|index| &self.loops[index as usize]);
        std::iter::successors(get(self.innermost[block]), move |inner| get(inner.parent))
    }

    /// How many loops hold a block.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.around(block).next().map_or(0, |inner| inner.depth)
    }
}
