//! For an editor: every version of every function, even of a program that cannot run.

use rustc_hash::FxHashSet;
use tgc_diagnostics::Diagnostic;

use super::versions::Versions;
use super::{Roots, add_unlaunched, link, lower_all, scopes_reached};
use crate::Entry;
use crate::ir::{self, FunctionId};
use crate::lower::declarations::Role;
use crate::lower::{Context, Request, TypeEntry};
use crate::names::ScopeId;
use crate::types::SourceType;

#[derive(Default)]
pub(crate) struct AllVersions {
    /// The program. If that cannot run, it may not be valid IR.
    pub module: ir::Module,
    pub can_run: bool,
    /// Those of the module come first, in its order.
    pub versions: Vec<Version>,
    /// The kernels and functions that the host code leads to.
    pub launched: FxHashSet<ScopeId>,
}

pub(crate) struct Version {
    pub request: Request,
    pub result: SourceType,
    pub type_table: Vec<TypeEntry>,
}

impl Version {
    /// `(int32, float32[:]) -> float32`, unless an argument's type is not known.
    pub(crate) fn types(&self) -> Option<String> {
        let known = |it: &SourceType| it.spelt().filter(|_| !it.is_poisoned());
        let arguments: Option<Vec<String>> = self.request.arguments.iter().map(known).collect();
        let result = self
            .result
            .spelt()
            .filter(|_| self.result != SourceType::Absent);
        let result = result.map(|it| format!(" -> {it}")).unwrap_or_default();
        Some(format!("({}){result}", arguments?.join(", ")))
    }
}

/// Reports just what [`super::specialise`] does.
pub(crate) fn all_versions(context: Context<'_>, diagnostics: &mut Vec<Diagnostic>) -> AllVersions {
    let mut versions = Versions::new(context);
    // The host code launches the kernels, unless Python has.
    let (entry, starts) = match context.names.files.kernels.len() {
        0 => (Entry::Host, 1),
        kernels => (Entry::Excerpts, kernels),
    };
    let Some((mut roots, can_run)) = lower_all(context, &mut versions, &entry, diagnostics) else {
        return AllVersions::default();
    };
    let launched = scopes_reached(&versions, &roots.program[..starts]);
    if !can_run {
        guess_the_rest(context, &mut versions, &mut roots);
    }
    let mut order = versions.reachable(&roots.program);
    let linked = order.len();
    let in_module: FxHashSet<FunctionId> = order.iter().copied().collect();
    let checked = versions.reachable(&roots.checked).into_iter();
    order.extend(checked.filter(|id| !in_module.contains(id)));

    let mut lowered: Vec<_> = order.iter().map(|&id| (id, versions.take(id))).collect();
    let kept = lowered.iter_mut().map(|(id, lowered)| Version {
        request: versions.request(*id).clone(),
        result: lowered.result.clone(),
        type_table: std::mem::take(&mut lowered.type_table),
    });
    let versions = kept.collect();
    lowered.truncate(linked);
    AllVersions {
        module: link::link(lowered),
        can_run,
        versions,
        launched,
    }
}

/// After an error the compiler guesses no types, lest it report mistakes that follow from the
/// guess. An editor still wants them, and their errors go unreported.
fn guess_the_rest(context: Context<'_>, versions: &mut Versions<'_>, roots: &mut Roots) {
    let reached = scopes_reached(versions, &roots.program);
    let functions = context.names.functions();
    let kernels: Vec<_> = functions
        .filter_map(|(scope, _)| Some((scope, context.declarations.header(scope)?)))
        .filter(|(scope, header)| header.role == Role::Kernel && !reached.contains(scope))
        .filter(|(scope, _)| !context.declarations.captures.is_called(*scope))
        .collect();
    let mut guessed = Roots::default();
    if !kernels.is_empty() {
        add_unlaunched(context, versions, &kernels, &mut guessed);
    }
    roots.program.extend(guessed.program);
}
