//! What does one thread surely do, whatever the arrays hold?
//!
//! A walk propagates constants along the thread's own path. It follows a branch whose condition it
//! knows. At any other it takes both sides, in layout order, and keeps what they agree on where
//! they meet. A block is *sure* when no other side is still waiting. A loop is followed round by
//! round while that is sure and cheap; after that, whatever changes between rounds is forgotten.
//!
//! The host code and the threads of kernels are both walked, each by its own [`Observer`].

mod compute;
mod frame;
mod known;

use std::cell::OnceCell;

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;
use tgc_diagnostics::Span;

use crate::ir::{
    BlockId, Cfg, Function, FunctionId, Instruction, Module, Operation, Terminator, callers_of,
};
use frame::Frame;
pub(crate) use known::{Address, Bounds, Known, Memory, View};

const DEEPEST_CALL: usize = 32;

type Knowns = SmallVec<[Known; 4]>;

/// A point in a thread's life: each call and loop round that it is in, then its instruction, each
/// after its block's position. Threads in lock step pass through moments in ascending order.
pub(crate) type Moment = SmallVec<[(u32, u32); 4]>;

/// Gives meaning to the instructions that reach outside a thread's own values.
pub(crate) trait Observer<'a> {
    /// Gives the instruction's result, or ends the walk.
    fn perform(&mut self, step: &WalkStep<'a, '_>) -> Result<Known, End>;

    /// The instruction surely stops the run.
    fn fault(&mut self, _step: &WalkStep<'a, '_>) {}

    /// The thread surely goes to `target` from a branch. Only a walk that can reach a collective tells.
    fn branch(&mut self, _condition: Option<Span>, _moment: &[(u32, u32)], _target: BlockId) {}
}

/// One instruction, as a walk meets it.
pub(crate) struct WalkStep<'a, 'walk> {
    pub function: &'a Function,
    pub instruction: &'a Instruction,
    pub operands: &'walk [Known],
    /// What the source calls the first operand, if that is an array that it indexes.
    pub array: &'a str,
    /// For an access through a view, the indices that the source gave it.
    pub view_indices: Option<&'walk [Known]>,
    pub sure: bool,
    pub moment: &'walk [(u32, u32)],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    /// It ran to the end of the kernel or the host code.
    Finished,
    /// It left by a kernel's early `return`.
    Exited,
    /// It surely met a fault that stops the run.
    Stopped,
    /// Nothing further is sure, or the walk cost too much.
    Lost,
}

/// The work that a walk may do, in instructions.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    /// Past this, loops are no longer followed round by round. Past twice this, nor are calls.
    pub patience: usize,
    /// Past this, the walk is lost.
    pub limit: usize,
}

/// What all walks of one module share.
pub(crate) struct Walker<'a> {
    pub module: &'a Module,
    /// The number of instructions in the module.
    pub size: usize,
    graphs: Vec<OnceCell<Cfg>>,
    /// The functions that can reach a barrier, a warp's collective, a launch or an atomic that a fence
    /// may make a signal, and so cannot be stepped over.
    essential: SecondaryMap<FunctionId, bool>,
    /// Those that can reach a fence.
    pub fenced: SecondaryMap<FunctionId, bool>,
    /// Those that can reach a collective.
    in_warps: SecondaryMap<FunctionId, bool>,
}

impl<'a> Walker<'a> {
    pub fn new(module: &'a Module) -> Self {
        let instructions = module.functions.values().flat_map(Function::instructions);
        let fenced = callers_of(module, |_, it| it.operation.is_fence());
        let has_fence = fenced.values().any(|&is_fenced| is_fenced);
        Self {
            module,
            fenced,
            size: instructions.count(),
            graphs: module.functions.keys().map(|_| OnceCell::new()).collect(),
            in_warps: callers_of(module, |_, it| it.operation.collective().is_some()),
            essential: callers_of(module, |_, it| {
                matches!(it.operation, Operation::Barrier(_) | Operation::Launch(_))
                    || it.operation.collective().is_some()
                    || (has_fence && it.operation.is_atomic())
            }),
        }
    }

    /// Walks a kernel or the host code. Gives how that ended, and the work that it took.
    pub fn walk(
        &self,
        start: FunctionId,
        arguments: &[Known],
        allowance: Allowance,
        observer: &mut impl Observer<'a>,
    ) -> (End, usize) {
        let mut walk = Walk {
            walker: self,
            observer,
            allowance,
            spent: 0,
            calls: Vec::new(),
            moment: Moment::new(),
            operands: Vec::new(),
        };
        let end = walk.enter(start, arguments, true).err();
        (end.unwrap_or(End::Finished), walk.spent)
    }
}

struct Walk<'a, 'walk, O> {
    walker: &'walk Walker<'a>,
    observer: &'walk mut O,
    allowance: Allowance,
    spent: usize,
    calls: Vec<FunctionId>,
    moment: Moment,
    /// Those of the current instruction. All steps share the one buffer.
    operands: Vec<Known>,
}

impl<'a, O: Observer<'a>> Walk<'a, '_, O> {
    /// Walks a function, and gives its results.
    fn enter(&mut self, id: FunctionId, arguments: &[Known], sure: bool) -> Result<Knowns, End> {
        let function: &'a Function = &self.walker.module.functions[id];
        let cfg = self.walker.graphs[id.index()].get_or_init(|| Cfg::of(function));
        let mut frame = Frame::new(function, cfg, arguments, sure);
        self.spend(function.values.len() / 8)?;
        self.calls.push(id);
        let outside = self.moment.len();
        while let Some((position, block)) = frame.next_block() {
            self.spend(block.instructions.len() + block.parameters.len() + 1)?;
            self.moment.truncate(outside);
            self.moment.extend(frame.rounds());
            for (index, instruction) in (0..).zip(&block.instructions) {
                self.moment.push((position, index));
                self.step(function, &mut frame, instruction)?;
                self.moment.pop();
            }
            match &block.terminator {
                Terminator::Exit if frame.is_sure() => return Err(End::Exited),
                Terminator::Exit => return Err(End::Lost),
                Terminator::Switch { cases, .. } => self.spend(cases.len())?,
                _ => {}
            }
            if self.walker.in_warps[self.calls[0]]
                && frame.is_sure()
                && !block.terminator.operands().is_empty()
                && let Some(edge) = frame.only_edge(&block.terminator)
            {
                self.moment.push((position, u32::MAX));
                self.observer
                    .branch(block.terminator_span, &self.moment, edge.target);
                self.moment.pop();
            }
            let patient = self.spent < self.allowance.patience;
            frame.leave(position, &block.terminator, patient);
        }
        self.moment.truncate(outside);
        self.calls.pop();
        // With no results, it loops for ever.
        frame.results.ok_or(End::Lost)
    }

    fn step(
        &mut self,
        function: &'a Function,
        frame: &mut Frame<'a, '_>,
        instruction: &'a Instruction,
    ) -> Result<(), End> {
        let result = match instruction.operation {
            Operation::Bind(_) | Operation::Assigned(_) | Operation::Print(_) => return Ok(()),
            Operation::Constant(number) => Known::Number(number),
            Operation::Call(callee) => {
                let arguments = frame.get(&instruction.operands);
                let results = self.call(callee, &arguments, frame.is_sure())?;
                frame.set(&instruction.results, &results);
                return Ok(());
            }
            _ => {
                let (array, view_indices) = frame.name_element(instruction);
                self.operands.clear();
                self.operands.extend(frame.each(&instruction.operands));
                let step = WalkStep {
                    function,
                    instruction,
                    operands: &self.operands,
                    array,
                    view_indices: view_indices.as_deref(),
                    sure: frame.is_sure(),
                    moment: &self.moment,
                };
                match compute::compute(&step, &self.walker.module.arrays) {
                    Ok(Some(result)) => result,
                    Ok(None) => self.observer.perform(&step)?,
                    Err(compute::Fault) if step.sure => {
                        self.observer.fault(&step);
                        return Err(End::Stopped);
                    }
                    Err(compute::Fault) => Known::Nothing,
                }
            }
        };
        frame.set(&instruction.results, &[result]);
        Ok(())
    }

    /// Steps over a call that is not worth following, and then knows none of its results.
    fn call(&mut self, callee: FunctionId, arguments: &[Known], sure: bool) -> Result<Knowns, End> {
        let bottomless = self.calls.len() > DEEPEST_CALL || (!sure && self.calls.contains(&callee));
        match (self.walker.essential[callee], bottomless) {
            (true, true) => Err(End::Lost),
            (false, _) if bottomless || self.spent > 2 * self.allowance.patience => {
                Ok(Knowns::new())
            }
            _ => self.enter(callee, arguments, sure),
        }
    }

    fn spend(&mut self, work: usize) -> Result<(), End> {
        self.spent += work;
        if self.spent > self.allowance.limit {
            return Err(End::Lost);
        }
        Ok(())
    }
}
