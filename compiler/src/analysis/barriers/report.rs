//! Words one mistake: the barrier, the condition that decides who reaches it, where that
//! condition's difference comes from, and the fix.

use tgc_diagnostics::{Code, Diagnostic, Severity, Sources};

use super::Suspect;
use super::advice::Skip;
use crate::analysis::uniformity::{Level, Reason, Solver};

/// More labels than these would bury the message.
const MOST_BARRIERS: usize = 16;
const MOST_STEPS: usize = 3;

pub(super) fn diagnostic(
    suspects: &[Suspect<'_>],
    uniformity: &Solver<'_>,
    sources: &Sources,
) -> Diagnostic {
    let witnessed = suspects.iter().find(|suspect| suspect.witness.is_some());
    let main = witnessed.unwrap_or(&suspects[0]);
    let absence = main.absence;
    let instance = &uniformity.instances[absence.instance];
    let function = uniformity.function(absence.instance);
    let state = instance.blocks[absence.branch].clone().unwrap_or_default();
    let skip = Skip::of(main.absence, suspects, uniformity, sources);

    let mut diagnostic = headline(main, state.branch, skip.when());
    let others = suspects.iter().filter(|other| other.span != main.span);
    for other in others.take(MOST_BARRIERS) {
        diagnostic = diagnostic.label(other.span, skip.other_barrier());
    }
    let who = state.branch.member();
    let condition = function.blocks[absence.branch].terminator_span;
    diagnostic = diagnostic
        .label(absence.call, "the barrier is reached through this call")
        .label(condition, skip.condition(who))
        .label(skip.statement(), format!("some {who}s leave here"));

    // The nearest steps explain the most, and the origin ends the story.
    let mut steps: Vec<_> = uniformity.chain(state.cause).collect();
    if steps.len() > MOST_STEPS {
        steps.drain(MOST_STEPS - 1..steps.len() - 1);
    }
    for cause in steps {
        if cause.span != absence.call || !matches!(cause.reason, Reason::Argument(_)) {
            diagnostic = diagnostic.label(cause.span, cause.describe(state.branch, sources));
        }
    }
    if let Some(witness) = main.witness {
        diagnostic = diagnostic.label(witness.launch, "in this launch");
    }
    let what = absence.call.map_or("the barrier", |_| "the call");
    diagnostic.help(skip.help(who, what))
}

fn headline(suspect: &Suspect<'_>, level: Level, when: &str) -> Diagnostic {
    let (barrier, group) = match suspect.is_grid_wide {
        true => ("grid barrier", "the grid"),
        false => ("barrier", "a block"),
    };
    let who = level.member();
    let rule = format!("every thread of {group} must arrive here");
    let has_returned = suspect
        .witness
        .map_or(suspect.absence.exit.is_some(), |it| it.left_by_return);
    // A witness compares two blocks, and others may skip the barrier too.
    let sample = if suspect.is_grid_wide {
        "some threads, such as "
    } else {
        ""
    };
    let message = match (suspect.witness, has_returned) {
        (Some(witness), true) => format!(
            "this {barrier} is missed by {}, after a `return`",
            witness.missing
        ),
        (Some(witness), false) => format!(
            "this {barrier} is skipped by {sample}{}{when}",
            witness.missing
        ),
        (None, true) => format!("some {who}s may return before this {barrier}"),
        (None, false) => format!("some {who}s may skip this {barrier}{when}"),
    };
    let code = match has_returned {
        true => Code::BarrierAfterReturn,
        false => Code::DivergentBarrier,
    };
    let diagnostic = Diagnostic::new(code, suspect.span, message);
    let diagnostic = match suspect.witness {
        Some(witness) => diagnostic.caption(format!("reached by {}, but {rule}", witness.reaching)),
        None => diagnostic.caption(rule).severity(Severity::Warning),
    };
    match (suspect.witness, has_returned) {
        (_, true) => {
            diagnostic.note("tgc does not wait for threads that have returned, but a GPU may hang")
        }
        (None, false) => {
            diagnostic.note("that depends on the data or the launch, so only a run can tell")
        }
        (Some(_), false) => diagnostic,
    }
}
