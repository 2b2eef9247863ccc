//! Uniformity: which values can differ between the threads that compute them together?
//!
//! Every value starts uniform, and a sweep over the layout spreads divergence, going round each
//! loop until nothing changes. Divergence spreads in three ways:
//! - Data: `i = threadIdx.x + 1` reads a divergent operand.
//! - Sync: after `if i < 4: x = 1`, `x` depends on the path that each thread took.
//! - Temporal: in `while n < i: n += 1`, threads agree on `n` inside the loop, not after it.
//!
//! A function is swept once for each set of facts about its arguments, which makes an
//! [`Instance`]. The analysis may call a uniform value divergent, never the reverse, as long as
//! the program has no race. `docs/analysis.md` has examples and credits.

mod affine;
mod arithmetic;
mod calls;
mod cause;
mod classes;
mod fact;
mod instructions;
mod listing;
mod queries;
mod reachability;
mod reconvergence;
pub(super) mod released;
mod sweep;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use tgc_assembler::FunctionKind;
use tgc_diagnostics::Span;

use crate::ir::{BlockId, Function, FunctionId, Module, ValueId};
use affine::Terms;
use calls::Calls;
pub(crate) use cause::{CauseId, Link, PerLevel, Reason, Traced, quote};
pub(crate) use classes::{classes_json, classes_listing};
pub(crate) use fact::{Fact, Geometry, Level};
pub(crate) use listing::{graphviz, listing};
pub use queries::{Cause, Uniformity};
pub(crate) use queries::{Watched, watch};
pub(crate) use reachability::{Absence, Visit};
pub(crate) use reconvergence::{FlowGraph, space};

/// The state of the analysis, and in the end its results.
pub(crate) struct Solver<'m> {
    pub module: &'m Module,
    pub instances: PrimaryMap<InstanceId, Instance>,
    /// The instances of the kernels.
    roots: Vec<InstanceId>,
    causes: PrimaryMap<CauseId, Link>,
    graphs: SecondaryMap<FunctionId, Option<Rc<FlowGraph>>>,
    calls: Calls,
    watched: Watched,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct InstanceId(u32);
entity_impl!(InstanceId, "instance");

/// What holds in one function, for one kind of launch and one set of facts about its arguments.
pub(crate) struct Instance {
    pub function: FunctionId,
    geometry: Geometry,
    arguments: Vec<Traced>,
    /// `None` until its sweep has ended.
    results: Option<Vec<Traced>>,
    /// `None` for a block that no thread reaches.
    pub blocks: SecondaryMap<BlockId, Option<BlockState>>,
    /// Of each value, where it is defined.
    levels: SecondaryMap<ValueId, Option<Level>>,
    /// What each assignment stores, by its block and its index there.
    assignments: FxHashMap<(BlockId, usize), Traced>,
    /// The instance that each call enters.
    callees: FxHashMap<(BlockId, usize), InstanceId>,
    /// What the watched values hold in each block.
    seen: FxHashMap<BlockId, Vec<(Span, Traced)>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct BlockState {
    /// A branch at this level or above that keeps some threads away from the block.
    splits: PerLevel<Option<Split>>,
    /// Among which threads the block's own branch goes one way.
    pub branch: Level,
    /// Why that is not all of them.
    pub cause: Option<CauseId>,
}

/// Threads parted at `branch`, and are together again at the position `until`, if ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Split {
    branch: BlockId,
    until: Option<usize>,
}

impl<'m> Solver<'m> {
    /// Has looked at no kernel yet.
    pub fn new(module: &'m Module) -> Self {
        Self {
            module,
            instances: PrimaryMap::new(),
            roots: Vec::new(),
            causes: PrimaryMap::new(),
            graphs: SecondaryMap::new(),
            calls: Calls::new(module),
            watched: Watched::default(),
        }
    }

    /// What holds in every kernel, however it is launched.
    pub fn of_any_launch(module: &'m Module, watched: Watched) -> Self {
        let mut solver = Self::new(module);
        solver.watched = watched;
        for (id, function) in &module.functions {
            if function.kind == FunctionKind::Kernel {
                solver.add_any_launch(id);
            }
        }
        solver
    }

    pub fn add_any_launch(&mut self, kernel: FunctionId) {
        let function = &self.module.functions[kernel];
        let types = function.parameters().iter().map(|&it| function.values[it]);
        let arguments = types.map(|of| Fact::unknown(Level::Grid, of)).collect();
        let geometry = Geometry {
            has_one_row: !self.calls.reads_rows[kernel],
            ..Geometry::default()
        };
        self.add_launch(kernel, geometry, arguments);
    }

    pub fn add_launch(&mut self, kernel: FunctionId, geometry: Geometry, arguments: Vec<Fact>) {
        let arguments = arguments.into_iter().map(Traced::uncaused).collect();
        let root = self.enter(kernel, geometry, arguments);
        self.roots.push(root);
        self.sweep_postponed();
    }

    /// The steps from a cause back to its origin.
    pub fn chain(&self, cause: Option<CauseId>) -> impl Iterator<Item = &Link> {
        let get = |cause: Option<CauseId>| cause.map(|cause| &self.causes[cause]);
        std::iter::successors(get(cause), move |cause| get(cause.because))
    }

    pub fn function(&self, instance: InstanceId) -> &'m Function {
        &self.module.functions[self.instances[instance].function]
    }

    pub fn graph(&self, instance: InstanceId) -> &FlowGraph {
        let graph = &self.graphs[self.instances[instance].function];
        graph.as_ref().expect("the function has been swept")
    }

    /// Puts a step in front of a value's cause at this level.
    fn explain(&mut self, value: &mut Traced, level: Level, reason: Reason, span: Option<Span>) {
        let because = value.causes[level];
        let cause = self.causes.push(Link {
            reason,
            span,
            because,
        });
        value.causes[level] = Some(cause);
    }
}
