//! The trace of one thread: the barriers that it surely passes, and the elements that it surely
//! uses between them.
//!
//! It is a walk in which the thread's position is a constant, and whatever is loaded is unknown.

use smallvec::SmallVec;
use tgc_assembler::{Collective, Element, Number, Opcode, Position, PositionKind, Type};
use tgc_diagnostics::naming::{Grid, coordinates};
use tgc_diagnostics::{Span, Usage};

use super::warps::LaneTrace;
use crate::analysis::interpret::{
    Address, Allowance, Bounds, End, Known, Memory, Moment, Observer, View, WalkStep, Walker,
};
use crate::analysis::launches::KnownLaunch;
use crate::ir::{BlockId, Function, FunctionId, Instruction, Operation};

/// A launch whose threads can be traced.
pub(super) struct Subject {
    pub kernel: FunctionId,
    pub launch: KnownLaunch,
    /// The threads that are taken to exist. An axis of unknown size has one.
    pub grid: Grid,
    /// What stands for the size of an array, where that is not known.
    pub unknown_size: Known,
}

impl Subject {
    pub fn launched(kernel: FunctionId, launch: &KnownLaunch) -> Self {
        let mut launch = launch.clone();
        for (index, argument) in (0..).zip(&mut launch.arguments) {
            if let Known::Array(view) = *argument
                && view.start.is_none()
            {
                *argument = own_array(index, view);
            }
        }
        let grid = Grid {
            blocks: launch.blocks.map(|size| size.unwrap_or(1)),
            threads: launch.threads.map(|size| size.unwrap_or(1)),
        };
        Self {
            kernel,
            launch,
            grid,
            unknown_size: Known::Nothing,
        }
    }

    /// Any launch at all, or any `sensible` one: with two threads, and work for both.
    pub fn unlaunched(kernel: FunctionId, function: &Function, sensible: bool) -> Self {
        let unknown_size = if sensible {
            Known::Ample
        } else {
            Known::Nothing
        };
        let argument = |(index, &parameter)| match function.values[parameter] {
            Type::Array(_) => own_array(index, View::default()),
            Type::Scalar(Element::Int32 | Element::Int64) => unknown_size,
            Type::Scalar(_) => Known::Nothing,
        };
        let launch = KnownLaunch {
            span: None,
            blocks: [None; 3],
            threads: [None; 3],
            arguments: (0..).zip(function.parameters()).map(argument).collect(),
            sure: false,
            order: 0,
        };
        let grid = Grid {
            blocks: [1; 3],
            threads: [1 + u32::from(sensible), 1, 1],
        };
        Self {
            kernel,
            launch,
            grid,
            unknown_size,
        }
    }
}

/// A parameter is surely the same array as itself, whatever else it may be.
fn own_array(parameter: u32, view: View) -> Known {
    Known::Array(View::whole(Some(Memory::Global(parameter)), view.shape))
}

/// A block of the grid and a thread of that block, each counted along x first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Thread {
    pub block: u32,
    pub index: u32,
}

/// A block's time between two barriers. A run goes through intervals in ascending order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct BarrierInterval {
    pub grid_barriers: usize,
    pub block: u32,
    /// Barriers of both kinds.
    pub barriers: usize,
}

pub(super) struct Trace<'a> {
    pub thread: Thread,
    pub accesses: Vec<Access<'a>>,
    pub barriers: Vec<Passage>,
    /// Those that it may execute, sure or not.
    pub atomics: Vec<Option<Span>>,
    pub lane: LaneTrace,
    pub end: End,
    /// What stops the run, if the trace ends that way.
    pub fault: Option<Event<'a>>,
}

/// One arrival at a barrier.
pub(super) struct Passage {
    pub span: Option<Span>,
    pub moment: Moment,
    pub whole_grid: bool,
}

/// One thread at one instruction.
pub(super) struct Event<'a> {
    pub thread: Thread,
    pub interval: BarrierInterval,
    pub moment: Moment,
    pub function: &'a Function,
    pub instruction: &'a Instruction,
    /// For an instruction on an array, that array and its indices.
    pub array: &'a str,
    /// For a check of bounds.
    pub bounds: Option<Box<Bounds>>,
    pub indices: SmallVec<[Option<i64>; 3]>,
}

pub(super) struct Access<'a> {
    pub event: Event<'a>,
    pub address: Address,
    pub usage: Usage,
    /// What a plain store leaves in the element.
    pub stored: Option<Number>,
    pub past: Past,
}

/// What a thread may have done, other than pass a barrier, to order an access after another's.
#[derive(Clone, Copy, Default)]
pub(super) struct Past {
    /// How many of its trace's atomics.
    pub atomics: usize,
    /// The last of those that takes a lock or reads a flag, by the look of it.
    pub wait: Option<Span>,
    pub has_warp_barrier: bool,
}

/// Traces a thread as far as barrier number `last_barrier`. Also gives the work that it took.
pub(super) fn trace<'a>(
    walker: &Walker<'a>,
    subject: &Subject,
    thread: Thread,
    allowance: Allowance,
    last_barrier: Option<usize>,
) -> (Trace<'a>, usize) {
    let mut tracer = Tracer {
        subject,
        last_barrier,
        past: Past::default(),
        interval: BarrierInterval {
            grid_barriers: 0,
            block: thread.block,
            barriers: 0,
        },
        trace: Trace {
            thread,
            accesses: Vec::new(),
            barriers: Vec::new(),
            atomics: Vec::new(),
            lane: LaneTrace::default(),
            end: End::Lost,
            fault: None,
        },
    };
    let arguments = &subject.launch.arguments;
    let (end, spent) = walker.walk(subject.kernel, arguments, allowance, &mut tracer);
    tracer.trace.end = end;
    (tracer.trace, spent)
}

struct Tracer<'a, 'subject> {
    subject: &'subject Subject,
    last_barrier: Option<usize>,
    past: Past,
    interval: BarrierInterval,
    trace: Trace<'a>,
}

impl<'a> Observer<'a> for Tracer<'a, '_> {
    fn perform(&mut self, step: &WalkStep<'a, '_>) -> Result<Known, End> {
        match step.instruction.operation {
            Operation::Position(position) => return Ok(self.position(position)),
            Operation::Dimension(_) => return Ok(self.subject.unknown_size),
            Operation::Barrier(opcode) if step.sure => self.pass(opcode, step)?,
            // The thread may or may not wait here, or go on from here.
            Operation::Barrier(_) | Operation::Assert(_) => return Err(End::Lost),
            _ if step.instruction.operation.collective() == Some(Collective::Barrier) => {
                self.past.has_warp_barrier = true;
            }
            Operation::Load => self.access(Usage::Read, step),
            Operation::Store => self.access(Usage::Write, step),
            _ if step.instruction.operation.is_atomic() => self.atomic(step),
            _ => {}
        }
        Ok(self
            .trace
            .lane
            .perform(step, self.trace.thread, self.interval))
    }

    fn branch(&mut self, condition: Option<Span>, moment: &[(u32, u32)], target: BlockId) {
        self.trace.lane.branch(condition, moment, target);
    }

    fn fault(&mut self, step: &WalkStep<'a, '_>) {
        self.trace.fault = Some(self.event(step));
    }
}

impl<'a> Tracer<'a, '_> {
    fn position(&self, position: Position) -> Known {
        let Subject { grid, launch, .. } = self.subject;
        let (thread, axis) = (self.trace.thread, usize::from(position.axis));
        let number = match position.kind {
            PositionKind::ThreadIndex => Some(coordinates(thread.index, grid.threads)[axis]),
            PositionKind::BlockIndex => Some(coordinates(thread.block, grid.blocks)[axis]),
            PositionKind::BlockSize => launch.threads[axis],
            PositionKind::GridSize => launch.blocks[axis],
        };
        number.map(u32::cast_signed).into()
    }

    fn pass(&mut self, opcode: Opcode, step: &WalkStep<'_, '_>) -> Result<(), End> {
        let whole_grid = opcode == Opcode::SyncGrid;
        self.trace.barriers.push(Passage {
            span: step.instruction.span,
            moment: step.moment.into(),
            whole_grid,
        });
        if self.last_barrier == Some(self.interval.barriers) {
            return Err(End::Lost);
        }
        self.interval.barriers += 1;
        self.interval.grid_barriers += usize::from(whole_grid);
        Ok(())
    }

    fn atomic(&mut self, step: &WalkStep<'a, '_>) {
        self.trace.atomics.push(step.instruction.span);
        self.past.atomics += 1;
        self.access(Usage::Atomic, step);
        let takes_lock = matches!(
            step.instruction.operation,
            Operation::Atomic(Opcode::AtomicExchange | Opcode::AtomicCompareExchange)
        );
        let only_reads = step.operands.last().and_then(|it| it.integer()) == Some(0);
        if takes_lock || only_reads {
            self.past.wait = step.instruction.span;
        }
    }

    fn access(&mut self, usage: Usage, step: &WalkStep<'a, '_>) {
        let rank = step.rank(0);
        let address = step.operands[0].view().address(rank, &step.operands[1..]);
        // An element that the source does not name is left to the run.
        let Some(address) = address.filter(|_| step.sure && !step.array.is_empty()) else {
            return;
        };
        let element = step.function.values[step.instruction.operands[0]].element();
        let value = (usage == Usage::Write).then(|| step.operands[1 + rank].number());
        self.trace.accesses.push(Access {
            event: self.event(step),
            address,
            usage,
            past: self.past,
            stored: value.flatten().map(|value| value.cast(element)),
        });
    }

    fn event(&self, step: &WalkStep<'a, '_>) -> Event<'a> {
        let own = &step.operands[1..];
        let indices = step
            .view_indices
            .unwrap_or(&own[..own.len().min(step.rank(0))]);
        Event {
            thread: self.trace.thread,
            interval: self.interval,
            moment: step.moment.into(),
            function: step.function,
            instruction: step.instruction,
            array: step.array,
            bounds: step.bounds().map(Box::new),
            indices: indices.iter().map(|index| index.integer()).collect(),
        }
    }
}
