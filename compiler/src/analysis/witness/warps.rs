//! Does a traced lane call with a mask that leaves it out, or wait for one that never comes?
//!
//! Lanes meet at collectives of one kind with one mask, wherever those are. So between two barriers
//! each lane of a mask must make as many such calls as the others, unless it leaves by `return`.

use tgc_assembler::limits::WARP_SIZE;
use tgc_assembler::{Collective, Number, WarpOperation, Width};
use tgc_diagnostics::{Diagnostic, Span, WarpCall};

use super::barriers;
use super::sample::{Sample, counts};
use super::trace::{BarrierInterval, Thread, Trace};
use crate::analysis::interpret::{End, Known, Moment, WalkStep};
use crate::ir::{BlockId, Operation};

/// How many calls of one lane are kept.
const MOST_CALLS: usize = 64;

/// What one lane does at collectives, and the ways that it takes to them.
#[derive(Default)]
pub(super) struct LaneTrace {
    /// The first ones. Each surely happens, with a known mask.
    calls: Vec<Call>,
    /// The interval from which `calls` may lack some.
    unsure_from: Option<BarrierInterval>,
    branches: Vec<Branch>,
}

struct Call {
    span: Option<Span>,
    moment: Moment,
    kind: Kind,
}

/// What calls must share in order to meet.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Kind {
    interval: BarrierInterval,
    collective: Collective,
    width: Width,
    mask: u32,
}

struct Branch {
    condition: Option<Span>,
    moment: Moment,
    target: BlockId,
}

impl LaneTrace {
    /// Gives the result of a warp operation, where the lane's number decides it.
    pub fn perform(
        &mut self,
        step: &WalkStep<'_, '_>,
        thread: Thread,
        interval: BarrierInterval,
    ) -> Known {
        let Operation::Intrinsic(intrinsic, element) = step.instruction.operation else {
            return Known::Nothing;
        };
        let lane = lane_of(thread);
        match intrinsic.warp_operation() {
            Some(WarpOperation::Lane) => return Known::Number(Number::Int32(lane as i32)),
            Some(WarpOperation::LanesBelow) => return Known::Number(Number::Int32(!(-1 << lane))),
            Some(WarpOperation::Collective(collective)) if self.unsure_from.is_none() => match step
                .operands[0]
                .integer()
            {
                Some(mask) if step.sure && self.calls.len() < MOST_CALLS => self.calls.push(Call {
                    span: step.instruction.span,
                    moment: step.moment.into(),
                    kind: Kind {
                        interval,
                        collective,
                        width: element.width(),
                        mask: mask as u32,
                    },
                }),
                _ => self.unsure_from = Some(interval),
            },
            _ => {}
        }
        Known::Nothing
    }

    pub fn branch(&mut self, condition: Option<Span>, moment: &[(u32, u32)], target: BlockId) {
        if self.unsure_from.is_none() {
            self.branches.push(Branch {
                condition,
                moment: moment.into(),
                target,
            });
        }
    }

    fn calls_of(&self, kind: Kind) -> impl Iterator<Item = &Call> + Clone {
        self.calls.iter().filter(move |call| call.kind == kind)
    }

    fn makes(&self, call: &Call) -> bool {
        self.calls_of(call.kind)
            .any(|own| own.moment == call.moment)
    }

    /// The condition of the last branch before a call at which two lanes went different ways.
    fn guard(&self, other: &Self, call: &Call) -> Option<Span> {
        let mut earlier = self
            .branches
            .iter()
            .rev()
            .filter(|it| it.moment < call.moment);
        let parts = |own: &&Branch| {
            let mut others = other.branches.iter();
            others.any(|it| it.moment == own.moment && it.target != own.target)
        };
        earlier.find(parts)?.condition
    }
}

/// The first wrong mask of a launch. It traces the rest of that warp, to name all its lanes.
pub(super) fn wrong_mask(sample: &mut Sample<'_>, budget: &mut usize) -> Option<Diagnostic> {
    let (first, _) = first_error(sample)?;
    let start = first.index - lane_of(first);
    let indices = start..counts(sample.subject.grid).1.min(start + WARP_SIZE);
    sample.add(indices.map(|index| Thread { index, ..first }), None, budget);
    let (_, error) = first_error(sample)?;
    Some(error.label(sample.subject.launch.span, "in this launch"))
}

/// With a thread of the warp that it is about.
fn first_error(sample: &Sample<'_>) -> Option<(Thread, Diagnostic)> {
    let traces: Vec<&Trace<'_>> = sample.traces.values().collect();
    if traces.iter().all(|trace| trace.lane.calls.is_empty()) {
        return None;
    }
    let (is_orderly, stop) = (
        barriers::orderly(sample),
        sample.first_fault().map(|it| it.interval),
    );
    let warp_of = |thread: Thread| (thread.block, thread.index / WARP_SIZE);
    traces
        .chunk_by(|a, b| warp_of(a.thread) == warp_of(b.thread))
        .find_map(|warp| {
            let mut calls: Vec<_> = (warp.iter())
                .flat_map(|trace| trace.lane.calls.iter().map(move |call| (*trace, call)))
                .filter(|(_, call)| is_orderly(call.kind.interval))
                .filter(|(_, call)| stop.is_none_or(|stop| call.kind.interval < stop))
                .collect();
            calls.sort_by_key(|(_, call)| &call.moment);
            calls.dedup_by_key(|(_, call)| (&call.moment, call.kind));
            let error = calls
                .iter()
                .find_map(|(caller, call)| error_at(call, caller, warp, sample));
            Some((warp[0].thread, error?))
        })
}

fn error_at(
    call: &Call,
    caller: &Trace<'_>,
    warp: &[&Trace<'_>],
    sample: &Sample<'_>,
) -> Option<Diagnostic> {
    let lanes_that = |holds: &dyn Fn(&Trace<'_>) -> bool| {
        let chosen = warp.iter().filter(|trace| holds(trace));
        chosen.fold(0u32, |lanes, trace| lanes | 1 << lane_of(trace.thread))
    };
    let Kind {
        mask,
        interval,
        collective,
        ..
    } = call.kind;
    let words = WarpCall {
        span: call.span,
        noun: collective.noun(),
        mask,
        grid: sample.subject.grid,
        block: caller.thread.block,
        warp: (caller.thread.index / WARP_SIZE) as usize,
    };
    let callers = lanes_that(&|trace| trace.lane.makes(call));
    if callers & !mask != 0 {
        return Some(words.outside_mask(callers & !mask));
    }
    let needed = caller.lane.calls_of(call.kind).count();
    let falls_short = |trace: &Trace<'_>| {
        let passed = trace.barriers.len();
        let is_past = passed > interval.barriers
            || (passed == interval.barriers && trace.end == End::Finished);
        is_past
            && trace
                .lane
                .unsure_from
                .is_none_or(|unsure| unsure > interval)
            && trace.lane.calls_of(call.kind).count() < needed
    };
    let missing = mask & !callers & lanes_that(&falls_short);
    let other = warp
        .iter()
        .find(|trace| missing >> lane_of(trace.thread) & 1 != 0)?;
    if let Some(theirs) = other.lane.calls.iter().find(|it| it.moment == call.moment) {
        let others = missing & lanes_that(&|trace| trace.lane.makes(theirs));
        return Some(words.masks_differ(callers, others, theirs.kind.mask));
    }
    // Calls that the two make apart may pair off, so the one to blame is the first that is left over.
    let apart = other
        .lane
        .calls_of(call.kind)
        .filter(|it| !caller.lane.makes(it));
    let mut own = caller
        .lane
        .calls_of(call.kind)
        .filter(|it| !other.lane.makes(it));
    (own.nth(apart.count())?.moment == call.moment)
        .then(|| words.never_comes(callers, missing, caller.lane.guard(&other.lane, call)))
}

fn lane_of(thread: Thread) -> u32 {
    thread.index % WARP_SIZE
}
