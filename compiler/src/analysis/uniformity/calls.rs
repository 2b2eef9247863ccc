//! Which instance of a function does a call enter, and what comes back?
//!
//! Each new set of facts about the arguments gets its own instance, so `f(n)` stays uniform beside
//! `f(threadIdx.x)`. To keep the time in step with the program, a recursive call, or any call once
//! a budget is spent, tells its callee only the level of each argument. A callee that is still
//! being swept, or lies too deep, answers from a summary: the worst source of divergence in it.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use tgc_assembler::{Opcode, Position, PositionKind, Space};
use tgc_diagnostics::Span;

use super::{
    Fact, FlowGraph, Geometry, Instance, InstanceId, Level, PerLevel, Reason, Solver, Traced,
    space, sweep,
};
use crate::ir::{Function, FunctionId, Instruction, Module, Operation, callers_of};

/// Sweeps nest no deeper than this on our own stack.
const DEEPEST: usize = 64;
/// How many instances that know only levels a function may have.
const MOST_COARSE: u32 = 16;

#[derive(Default)]
pub(super) struct Calls {
    known: FxHashMap<(FunctionId, Geometry, Vec<Fact>), InstanceId>,
    active: Vec<FunctionId>,
    postponed: Vec<InstanceId>,
    coarse_counts: SecondaryMap<FunctionId, u32>,
    /// Whether a function, or one that it calls, makes a value of this level from uniform ones.
    sources: PerLevel<SecondaryMap<FunctionId, bool>>,
    /// Whether it, or one that it calls, reads a thread's position or a block's size on y or z.
    pub reads_rows: SecondaryMap<FunctionId, bool>,
    /// How many more instructions may be visited before precision gives way.
    pub budget: usize,
}

impl Calls {
    pub fn new(module: &Module) -> Self {
        let blocks = module
            .functions
            .values()
            .flat_map(Function::blocks_in_order);
        let size: usize = blocks.map(|block| block.instructions.len() + 1).sum();
        Self {
            sources: PerLevel::from_fn(|level| {
                callers_of(module, |function, it| source_level(function, it) == level)
            }),
            reads_rows: callers_of(module, |_, it| {
                use PositionKind::{BlockSize, ThreadIndex};
                matches!(
                    it.operation,
                    Operation::Position(Position {
                        kind: ThreadIndex | BlockSize,
                        axis: 1..
                    })
                )
            }),
            budget: 200_000 + 4 * size,
            ..Self::default()
        }
    }
}

impl Solver<'_> {
    /// The instance that a call enters, and its results.
    pub(super) fn call(
        &mut self,
        callee: FunctionId,
        geometry: Geometry,
        mut arguments: Vec<Traced>,
        span: Option<Span>,
    ) -> (InstanceId, Vec<Traced>) {
        let function = &self.module.functions[callee];
        let levels = arguments.iter().map(|argument| argument.fact.level());
        let is_source = |&level: &Level| self.calls.sources[level][callee];
        let sources = Level::DIFFERING.into_iter().filter(is_source);
        let worst = Level::worst(levels.chain(sources));
        for (argument, name) in arguments.iter_mut().zip(&function.parameter_names) {
            if argument.cause().is_some() {
                let level = argument.fact.level();
                self.explain(argument, level, Reason::Argument(name.clone()), span);
            }
        }
        let instance = self.enter(callee, geometry, arguments.clone());
        let mut results = self.instances[instance].results.clone().unwrap_or_default();
        for result in &mut results {
            self.blame_this_call(result, instance, &arguments);
        }
        for &of in &function.results[results.len()..] {
            let mut result = Traced::uncaused(Fact::unknown(worst, of));
            self.explain(&mut result, worst, Reason::NotFollowed, span);
            results.push(result);
        }
        (instance, results)
    }

    /// Calls with equal facts share an instance, whose causes lead to the first of them. Where a
    /// result differs just because an argument does, this call's own argument is the cause.
    fn blame_this_call(&self, result: &mut Traced, instance: InstanceId, arguments: &[Traced]) {
        let Some(cause) = result.cause() else { return };
        let mut first = self.instances[instance].arguments.iter();
        if let Some(index) = first.position(|argument| argument.cause() == Some(cause)) {
            let own = arguments[index].cause();
            result.causes[result.fact.level()] = own.and_then(|own| self.causes[own].because);
        }
    }

    pub(super) fn enter(
        &mut self,
        id: FunctionId,
        mut geometry: Geometry,
        mut arguments: Vec<Traced>,
    ) -> InstanceId {
        let key = |geometry, arguments: &[Traced]| {
            let facts = arguments.iter().map(|argument| argument.fact.clone());
            (id, geometry, facts.collect::<Vec<_>>())
        };
        if let Some(&instance) = self.calls.known.get(&key(geometry, &arguments)) {
            return instance;
        }
        if self.calls.budget == 0 {
            geometry = Geometry::default();
        }
        if self.calls.budget == 0 || self.calls.active.contains(&id) {
            self.coarsen(id, &mut arguments, Level::Grid);
            if !self.calls.known.contains_key(&key(geometry, &arguments)) {
                self.calls.coarse_counts[id] += 1;
                if self.calls.budget == 0 && self.calls.coarse_counts[id] > MOST_COARSE {
                    self.coarsen(id, &mut arguments, Level::Divergent);
                }
            }
        }
        let fresh = self.instances.next_key();
        let instance = *self
            .calls
            .known
            .entry(key(geometry, &arguments))
            .or_insert(fresh);
        if instance == fresh {
            self.instances.push(Instance {
                function: id,
                geometry,
                arguments,
                results: None,
                blocks: SecondaryMap::new(),
                levels: SecondaryMap::new(),
                assignments: FxHashMap::default(),
                callees: FxHashMap::default(),
                seen: FxHashMap::default(),
            });
            if self.calls.active.len() < DEEPEST {
                self.sweep(instance);
            } else {
                self.calls.postponed.push(instance);
            }
        }
        instance
    }

    fn coarsen(&self, id: FunctionId, arguments: &mut [Traced], least: Level) {
        let function = &self.module.functions[id];
        for (argument, &parameter) in arguments.iter_mut().zip(function.parameters()) {
            let level = argument.fact.level().max(least);
            argument.fact = Fact::unknown(level, function.values[parameter]);
        }
    }

    pub(super) fn sweep_postponed(&mut self) {
        while let Some(instance) = self.calls.postponed.pop() {
            self.sweep(instance);
        }
    }

    fn sweep(&mut self, instance: InstanceId) {
        let id = self.instances[instance].function;
        let function = &self.module.functions[id];
        let graph = self.graphs[id].get_or_insert_with(|| Rc::new(FlowGraph::of(function)));
        let graph = graph.clone();
        self.calls.active.push(id);
        sweep::sweep(self, instance, &graph);
        self.calls.active.pop();
    }
}

/// The level of an instruction's result when its operands are the same across the grid.
fn source_level(function: &Function, instruction: &Instruction) -> Level {
    match instruction.operation {
        Operation::Position(position) => Level::of(position),
        _ if instruction.operation.is_atomic() => Level::Divergent,
        _ if instruction.operation.warp_operation().is_some() => Level::Divergent,
        Operation::Barrier(Opcode::SyncCount | Opcode::SyncAnd | Opcode::SyncOr) => Level::Block,
        Operation::Load => match space(function, instruction.operands[0]) {
            Some(Space::Local) => Level::Divergent,
            Some(Space::Shared) => Level::Block,
            _ => Level::Grid,
        },
        _ => Level::Grid,
    }
}
