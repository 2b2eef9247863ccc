//! Barriers: does every thread that must wait at a barrier get there?
//!
//! The kernels that hold barriers go through the uniformity analysis, once for each known launch.
//! A barrier from which threads may be absent is a suspect. Suspects with one culprit, a branch or
//! a `return`, make one diagnostic: an error if there is a witness, and a warning if not.

mod advice;
mod redundant;
mod report;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use tgc_assembler::{FunctionKind, Opcode, Type};
use tgc_diagnostics::{Diagnostic, Sources, Span};

use super::launches::{Known, KnownLaunch, KnownLaunches};
use super::uniformity::{Absence, Fact, Geometry, Level, Solver};
use super::witness::BarrierWitness;
use crate::interval::Interval;
use crate::ir::{Function, Module, Operation, callers_of};

/// A barrier that some threads may miss.
struct Suspect<'a> {
    span: Span,
    /// It waits for the whole grid, and not just for a block.
    is_grid_wide: bool,
    absence: Absence,
    witness: Option<&'a BarrierWitness>,
}

pub(super) fn findings(
    module: &Module,
    launches: &KnownLaunches,
    witnesses: &[BarrierWitness],
    sources: &Sources,
) -> Vec<Diagnostic> {
    let uniformity = as_launched(module, launches);
    let mistakes = suspects_by_culprit(&uniformity, witnesses);
    // Until all threads agree on the barriers, there is no telling what each one orders.
    if mistakes.is_empty() {
        return redundant::findings(module);
    }
    let report = |suspects: Vec<_>| report::diagnostic(&suspects, &uniformity, sources);
    mistakes.into_values().map(report).collect()
}

fn as_launched<'m>(module: &'m Module, launches: &KnownLaunches) -> Solver<'m> {
    let waits = callers_of(module, |_, it| {
        matches!(it.operation, Operation::Barrier(_))
    });
    let mut uniformity = Solver::new(module);
    for (id, kernel) in &module.functions {
        if kernel.kind != FunctionKind::Kernel || !waits[id] {
            continue;
        }
        if !launches[id].complete {
            uniformity.add_any_launch(id);
            continue;
        }
        for launch in &launches[id].launches {
            let (blocks, threads) = (launch.blocks, launch.threads);
            uniformity.add_launch(
                id,
                Geometry {
                    blocks,
                    threads,
                    has_one_row: false,
                },
                arguments(kernel, launch),
            );
        }
    }
    uniformity
}

fn arguments(kernel: &Function, launch: &KnownLaunch) -> Vec<Fact> {
    let fact = |(&parameter, known): (_, &Known)| {
        let of = kernel.values[parameter];
        match (of, known, known.integer()) {
            (Type::Array(array), Known::Array(view), _) => {
                let sizes = view.shape.iter().take(array.dimensions.into()).map(|size| {
                    Fact::opaque(
                        Level::Grid,
                        size.map_or(Interval::SIZE, |size| Interval::only(size.into())),
                    )
                });
                Fact::array(Level::Grid, sizes.collect())
            }
            (Type::Scalar(element), _, Some(number)) if !element.is_float() => {
                Fact::constant(number.into())
            }
            _ => Fact::unknown(Level::Grid, of),
        }
    };
    kernel
        .parameters()
        .iter()
        .zip(&launch.arguments)
        .map(fact)
        .collect()
}

/// Each barrier appears once, under the span of the branch or the `return` that is to blame.
fn suspects_by_culprit<'a>(
    uniformity: &Solver<'_>,
    witnesses: &'a [BarrierWitness],
) -> BTreeMap<Option<Span>, Vec<Suspect<'a>>> {
    let witnesses: FxHashMap<_, _> = witnesses.iter().map(|it| (it.barrier, it)).collect();
    let mut suspects = Vec::new();
    for visit in uniformity.visits() {
        for instruction in &uniformity.function(visit.instance).blocks[visit.block].instructions {
            let (Operation::Barrier(opcode), Some(span)) =
                (&instruction.operation, instruction.span)
            else {
                continue;
            };
            let is_grid_wide = *opcode == Opcode::SyncGrid;
            let level = if is_grid_wide {
                Level::Block
            } else {
                Level::Warp
            };
            let witness = witnesses.get(&span).copied();
            let suspect = |absence| Suspect {
                span,
                is_grid_wide,
                absence,
                witness,
            };
            suspects.extend(visit.absences[level].map(suspect));
        }
    }
    suspects.sort_by_key(|suspect| (suspect.absence.exit.is_some(), suspect.span));
    let mut seen = FxHashSet::default();
    let mut mistakes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for suspect in suspects.into_iter().filter(|it| seen.insert(it.span)) {
        let absence = suspect.absence;
        let branch = &uniformity.function(absence.instance).blocks[absence.branch];
        let culprit = absence.exit.or(branch.terminator_span);
        mistakes.entry(culprit).or_default().push(suspect);
    }
    mistakes
}
