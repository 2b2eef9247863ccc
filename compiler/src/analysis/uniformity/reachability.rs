//! Do all threads reach a place together? If not, which branch keeps the others away?
//!
//! The sweep knows the splits inside each function. This adds the threads that have left the
//! kernel, and hands both down through the calls, starting from the kernels.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use tgc_diagnostics::Span;

use super::{InstanceId, Level, PerLevel, Solver};
use crate::ir::{BlockId, Terminator};

/// Why some threads may be missing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Absence {
    /// Where the branch is.
    pub instance: InstanceId,
    pub branch: BlockId,
    /// The block of that function at which they are missed.
    pub site: BlockId,
    /// The call in that block that leads to the place, if the place is in a callee.
    pub call: Option<Span>,
    /// The kernel's `return`, if they left by one.
    pub exit: Option<Span>,
}

/// A block that threads reach.
pub(crate) struct Visit {
    pub instance: InstanceId,
    pub block: BlockId,
    /// Who may be missing: any thread of the grid at `Block`, of the block at `Warp`, and of the
    /// warp at `Divergent`.
    pub absences: PerLevel<Option<Absence>>,
}

impl Solver<'_> {
    /// Every block that is reached. One comes up again if it is reached with others missing.
    pub fn visits(&self) -> Vec<Visit> {
        let mut visits = Vec::new();
        let mut seen = FxHashSet::default();
        let roots = self.roots.iter().rev();
        let mut pending: Vec<(_, PerLevel<Option<Absence>>)> =
            roots.map(|&root| (root, PerLevel::default())).collect();
        while let Some((id, inherited)) = pending.pop() {
            let kinds = PerLevel::from_fn(|level| inherited[level].map(|it| it.exit.is_some()));
            if !seen.insert((id, kinds)) {
                continue;
            }
            let instance = &self.instances[id];
            let function = self.function(id);
            let returned = PerLevel::from_fn(|level| self.after_returns(id, level));
            let first_call = pending.len();
            for &block in self.graph(id).cfg.order() {
                let Some(state) = &instance.blocks[block] else {
                    continue;
                };
                let absences = PerLevel::from_fn(|level| {
                    let here = |branch, exit| Absence {
                        instance: id,
                        branch,
                        site: block,
                        call: None,
                        exit,
                    };
                    let split = state.splits[level].map(|split| here(split.branch, None));
                    let left = returned[level][block].map(|(branch, exit)| here(branch, exit));
                    // Threads that are alive and elsewhere matter more than those that have left.
                    let all = [inherited[level], split, left].into_iter().flatten();
                    all.min_by_key(|absence| absence.exit.is_some())
                });
                for (index, call) in function.blocks[block].instructions.iter().enumerate() {
                    if let Some(&callee) = instance.callees.get(&(block, index)) {
                        let through = |it: Absence| Absence {
                            call: it.call.or(call.span),
                            ..it
                        };
                        pending.push((
                            callee,
                            PerLevel::from_fn(|level| absences[level].map(through)),
                        ));
                    }
                }
                visits.push(Visit {
                    instance: id,
                    block,
                    absences,
                });
            }
            pending[first_call..].reverse();
        }
        visits
    }

    /// For each block that follows a `return` that only some take: the branch, and that `return`.
    fn after_returns(
        &self,
        id: InstanceId,
        level: Level,
    ) -> SecondaryMap<BlockId, Option<(BlockId, Option<Span>)>> {
        let instance = &self.instances[id];
        let function = self.function(id);
        let mut after: SecondaryMap<_, Option<_>> = SecondaryMap::new();
        for &exit in &function.layout {
            let block = &function.blocks[exit];
            let split = instance.blocks[exit]
                .as_ref()
                .and_then(|state| state.splits[level]);
            let (Terminator::Exit, Some(split)) = (&block.terminator, split) else {
                continue;
            };
            let mut pending = vec![split.branch];
            while let Some(from) = pending.pop() {
                for next in function.blocks[from].terminator.successors() {
                    if after[next].is_none() && instance.blocks[next].is_some() {
                        after[next] = Some((split.branch, block.terminator_span));
                        pending.push(next);
                    }
                }
            }
        }
        after
    }
}
