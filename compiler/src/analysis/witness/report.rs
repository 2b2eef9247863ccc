//! The diagnostics for what a sample found, in the same words as those of a run.

use std::collections::hash_map::Entry;
use std::ptr;

use rustc_hash::FxHashMap;
use tgc_diagnostics::{
    BadIndex, Code, Diagnostic, FileId, Gap, Label, Race, Racer, Severity, Sources, Unordered,
    naming,
};

use super::races::Conflict;
use super::sample::Sample;
use super::trace::{Access, Event, Subject};
use crate::analysis::interpret::{Known, Memory};
use crate::ir::Operation;

/// One diagnostic for each mistake. Races that share a line or lack the same fences nearly always
/// have one cause, so a later one only adds its other line to the first.
#[derive(Default)]
pub(super) struct Races {
    pub diagnostics: Vec<Diagnostic>,
    /// Which diagnostic shows each line.
    shown: FxHashMap<(FileId, u32), usize>,
    /// For each diagnostic, the fences that it asks for.
    fences: Vec<Option<Gap>>,
}

impl Races {
    pub fn add(&mut self, conflict: &Conflict<'_, '_>, sample: &Sample<'_>, sources: &Sources) {
        let lines = conflict.map(|access| {
            let span = access.event.instruction.span.unwrap_or_default();
            (span.file, sources.start(span).line)
        });
        let fences = gap(conflict, sample).filter(|gap| gap.places_fences());
        let by_line = lines.iter().find_map(|line| self.shown.get(line).copied());
        let by_fences = || fences.and(self.fences.iter().position(|&it| it == fences));
        let Some(index) = by_line.or_else(by_fences) else {
            self.fences.push(fences);
            self.shown
                .extend(lines.map(|line| (line, self.diagnostics.len())));
            self.diagnostics
                .push(qualified(race(conflict, sample, sources), &sample.subject));
            return;
        };
        for (line, Access { event, .. }) in lines.into_iter().zip(conflict) {
            if let Entry::Vacant(line) = self.shown.entry(line)
                && let Some(span) = event.instruction.span
            {
                line.insert(index);
                let message = format!("threads race on `{}` here too", event.array);
                self.diagnostics[index].labels.push(Label { span, message });
            }
        }
    }
}

/// Says which launch a finding is about. One that rests on an assumption is only a warning.
fn qualified(diagnostic: Diagnostic, subject: &Subject) -> Diagnostic {
    if subject.unknown_size == Known::Ample {
        return diagnostic.severity(Severity::Warning).note(
            "nothing launches this kernel, so this assumes that a block has two or more threads, and that sizes and integer arguments are 2 or more",
        );
    }
    diagnostic.label(subject.launch.span, "in this launch")
}

fn race(conflict: &Conflict<'_, '_>, sample: &Sample<'_>, sources: &Sources) -> Diagnostic {
    let [earlier, later] = conflict.map(|access| &access.event);
    let why = if earlier.thread.block == later.thread.block {
        Unordered::NoBarrier
    } else {
        let has_barrier = sample.traces.values().any(|it| !it.barriers.is_empty());
        Unordered::DifferentBlocks { has_barrier }
    };
    let indices: Vec<i64> = later.indices.iter().flatten().copied().collect();
    let element = format!("{}[{}]", later.array, naming::list(&indices));
    let [first, second] = conflict.map(|access| Racer {
        span: access.event.instruction.span,
        thread: name_thread(&access.event, sample),
        usage: access.usage,
    });
    let mut race = Race::new(element, first, second, why);
    race.aliases = aliases([earlier, later], sample);
    race.is_shared = matches!(conflict[1].address.memory, Memory::Shared(_));
    race.gap = gap(conflict, sample);
    // In the kernel's own code, only a loop leads back up. Elsewhere a second call might.
    let line = |event: &Event<'_>| {
        let span = event
            .instruction
            .span
            .filter(|_| is_in_kernel(event, sample))?;
        Some(sources.start(span).line)
    };
    race.in_next_round = line(earlier).zip(line(later)).is_some_and(|(a, b)| a > b);
    let diagnostic = race.diagnostic(sources);
    match conflict.map(|access| access.stored) {
        [Some(_), Some(_)] => diagnostic.note("the two write different values"),
        _ => diagnostic,
    }
}

/// With a fence, a sure race has no atomic before it. With none, it may be inside a lock.
fn gap([earlier, later]: &Conflict<'_, '_>, sample: &Sample<'_>) -> Option<Gap> {
    if sample.has_fence() {
        return Some(Gap::Signal);
    }
    let signal = *sample.traces[&earlier.event.thread]
        .atomics
        .get(earlier.past.atomics)?;
    let seen = Some(later.past.wait?);
    Some(Gap::BothFences { signal, seen })
}

/// The names of two different parameters of the kernel, if the accesses go through those.
fn aliases(events: [&Event<'_>; 2], sample: &Sample<'_>) -> Option<[String; 2]> {
    let kernel = sample.kernel();
    let [first, second] = events.map(|event| {
        let array = event.instruction.operands[0];
        let index = kernel.parameters().iter().position(|&it| it == array)?;
        is_in_kernel(event, sample).then_some(&kernel.parameter_names[index])
    });
    (first? != second?).then_some([first?.clone(), second?.clone()])
}

fn is_in_kernel(event: &Event<'_>, sample: &Sample<'_>) -> bool {
    ptr::eq(event.function, sample.kernel())
}

/// The fault that stops the run, if it is an index and enough is known to show it.
pub(super) fn out_of_bounds(sample: &Sample<'_>, sources: &Sources) -> Option<Diagnostic> {
    let fault = sample.first_fault()?;
    let bounds = fault.bounds.as_ref()?;
    let mut indices: Vec<i64> = fault.indices.iter().copied().collect::<Option<_>>()?;
    let subscript = match &fault.instruction.operation {
        Operation::Inside(view) => Some(view.subscript()),
        _ => None,
    };
    if let Some(subscript) = subscript {
        indices = subscript.spread(indices.into_iter());
    }
    let shape: Option<Vec<i32>> = bounds.shape.iter().copied().collect();
    let axis = bounds.axis_outside()?;
    if shape.is_none() && indices[axis] >= 0 {
        return None;
    }
    let bad = BadIndex {
        array: fault.array,
        indices: &indices,
        axis,
        shape: shape.as_deref(),
    };
    let message = bad.message_with(&name_thread(fault, sample), subscript);
    let diagnostic = Diagnostic::new(Code::OutOfBounds, fault.instruction.span, message);
    let help = bad.help_at(fault.instruction.span, sources);
    let diagnostic = diagnostic.caption(bad.caption()).help(help);
    Some(qualified(diagnostic, &sample.subject))
}

fn name_thread(event: &Event<'_>, sample: &Sample<'_>) -> String {
    let grid = sample.subject.grid;
    grid.name_thread(event.thread.block, event.thread.index as usize)
}
