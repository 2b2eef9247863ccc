//! Divergence: which threads does a branch part, and which run together again?
//!
//! The engine moves a whole block, and a film does not know how wide a warp is. But a warp splits
//! exactly when two of its threads that are next to each other in the mask go different ways, so
//! those pairs are all that is kept.

use super::ThreadPairs;
use crate::engine::Block;
use crate::lanes::Mask;

pub(super) struct Divergence {
    /// Threads have the same number if nothing has parted them since they last ran together.
    paths: Vec<u64>,
    newest_path: u64,
    /// Some threads that are known to be on one path.
    together: Mask,
    /// Since they were last taken.
    pub splits: ThreadPairs,
    pub reconvergences: ThreadPairs,
}

impl Divergence {
    pub fn new(threads: usize) -> Self {
        Self {
            paths: vec![0; threads],
            newest_path: 0,
            together: Mask::all(threads),
            splits: ThreadPairs::default(),
            reconvergences: ThreadPairs::default(),
        }
    }

    /// These threads are about to run an instruction.
    pub fn before(&mut self, running: &Mask) {
        if *running != self.together {
            add_strangers(&mut self.reconvergences, &self.paths, running);
            self.start_path(running.lanes());
            self.together.clone_from(running);
        }
    }

    /// The same threads have run a branch.
    pub fn after_branch(&mut self, block: &Block) {
        if *block.running() == self.together {
            return;
        }
        let branched = std::mem::take(&mut self.together);
        for party in block.parties() {
            self.start_path(party.mask.lanes().filter(|&lane| branched.contains(lane)));
        }
        add_strangers(&mut self.splits, &self.paths, &branched);
    }

    fn start_path(&mut self, lanes: impl Iterator<Item = usize>) {
        self.newest_path += 1;
        lanes.for_each(|lane| self.paths[lane] = self.newest_path);
    }
}

/// Adds the neighbours in a mask that are on different paths.
fn add_strangers(pairs: &mut ThreadPairs, paths: &[u64], mask: &Mask) {
    for (first, second) in mask.lanes().zip(mask.lanes().skip(1)) {
        if paths[first] != paths[second] {
            pairs.add(first as u16, second as u16);
        }
    }
}
