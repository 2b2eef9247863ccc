//! The diagnostics for what a survey found, in the same words as those of a run.

use std::ptr;

use tgc_diagnostics::{
    BadIndex, Code, Diagnostic, FileId, Race, Racer, Sources, Unordered, naming,
};

use super::races::Conflict;
use super::survey::Survey;
use super::trace::{Access, Event};
use crate::ir::Operation;

/// Conflicts on one array between the same two lines are one mistake.
pub(super) type Bug<'a> = [(Option<(FileId, u32)>, &'a str); 2];

pub(super) fn bug<'a>(conflict: &Conflict<'_, 'a>, sources: &Sources) -> Bug<'a> {
    let mut places = conflict.map(|Access { event, .. }| {
        let span = event.instruction.span;
        let line = span.map(|span| (span.file, sources.start(span).line));
        (line, event.array)
    });
    places.sort();
    places
}

pub(super) fn race(
    conflict: &Conflict<'_, '_>,
    survey: &Survey<'_>,
    sources: &Sources,
) -> Diagnostic {
    let [earlier, later] = conflict.map(|access| &access.event);
    let why = if earlier.thread.block == later.thread.block {
        Unordered::NoBarrier
    } else {
        let has_barrier = survey.traces.values().any(|it| !it.barriers.is_empty());
        Unordered::DifferentBlocks { has_barrier }
    };
    let indices: Vec<i64> = later.indices.iter().flatten().copied().collect();
    let element = format!("{}[{}]", later.array, naming::list(&indices));
    let [first, second] = conflict.map(|access| Racer {
        span: access.event.instruction.span,
        thread: name_thread(&access.event, survey),
        usage: access.usage,
    });
    let mut race = Race::new(element, first, second, why);
    race.aliases = aliases([earlier, later], survey);
    let diagnostic = race.diagnostic(sources);
    match conflict.map(|access| access.stored) {
        [Some(_), Some(_)] => diagnostic.note("the two write different values"),
        _ => diagnostic,
    }
}

/// The names of two different parameters of the kernel, if the accesses go through those.
fn aliases(events: [&Event<'_>; 2], survey: &Survey<'_>) -> Option<[String; 2]> {
    let kernel = &survey.walker.module.functions[survey.subject.kernel];
    let [first, second] = events.map(|event| {
        let array = event.instruction.operands[0];
        let index = kernel.parameters().iter().position(|&it| it == array)?;
        ptr::eq(event.function, kernel).then_some(&kernel.parameter_names[index])
    });
    (first? != second?).then_some([first?.clone(), second?.clone()])
}

/// The fault that stops the run, if it is an index and enough is known to show it.
pub(super) fn out_of_bounds(survey: &Survey<'_>) -> Option<Diagnostic> {
    let fault = survey.first_fault()?;
    if !matches!(fault.instruction.operation, Operation::Bound(_)) {
        return None;
    }
    let indices: Vec<i64> = fault.indices.iter().copied().collect::<Option<_>>()?;
    let rank = fault.function.values[fault.instruction.operands[0]]
        .parts()
        .len()
        - 1;
    let shape: Option<Vec<i32>> = fault.view.shape[..rank].iter().copied().collect();
    let axis = fault.view.axis_outside(fault.indices.iter().copied())?;
    if shape.is_none() && indices[axis] >= 0 {
        return None;
    }
    let bad = BadIndex {
        array: fault.array,
        indices: &indices,
        axis,
        shape: shape.as_deref(),
    };
    let message = bad.message(&name_thread(fault, survey));
    let diagnostic = Diagnostic::new(Code::OutOfBounds, fault.instruction.span, message);
    Some(diagnostic.caption(bad.caption()).help(bad.help()))
}

fn name_thread(event: &Event<'_>, survey: &Survey<'_>) -> String {
    let grid = survey.subject.grid;
    grid.name_thread(event.thread.block, event.thread.index as usize)
}
