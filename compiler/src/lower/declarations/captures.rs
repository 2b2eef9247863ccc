//! Captures: which variables of the scopes around it does a function need?
//!
//! Those that it reads, and those that the functions it names need, but for constants. A call
//! passes their values after its arguments, which is known as lambda lifting.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use tgc_diagnostics::{Code, Diagnostic};

use super::{Declarations, Variable};
use crate::names::{Meaning, Names, ScopeId, for_each_part, for_each_statement};
use crate::syntax::ast::ExprKind;

const MOST_CAPTURES: usize = 256;

#[derive(Default)]
pub(crate) struct Captures {
    variables: FxHashMap<ScopeId, BTreeSet<Variable>>,
    /// For each scope, the functions that it names without calling them on the spot.
    kept: FxHashMap<ScopeId, Vec<ScopeId>>,
    called: FxHashSet<ScopeId>,
}

impl Captures {
    pub(super) fn find(
        names: &Names<'_>,
        declarations: &Declarations,
        errors: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut captures = Self::default();
        let mut users: FxHashMap<ScopeId, FxHashSet<ScopeId>> = FxHashMap::default();
        let kernels = names.excerpts.iter().filter(|it| it.is_kernel());
        let mut needs: Vec<_> = kernels
            .flat_map(|kernel| kernel.arrays().map(|it| (kernel.scope, it)))
            .collect();
        let given: FxHashSet<Variable> = needs.iter().map(|it| it.1).collect();
        for (id, scope) in &names.scopes {
            let (tree, mut callees) = (names.tree(id), FxHashSet::default());
            let mut visit = |part| match (names.meaning(id, part), &tree[part].kind) {
                // The host code of an imported file never runs.
                (Meaning::Variable(owner, local), _)
                    if declarations.constant(owner, local).is_none()
                        && (owner == ScopeId::MAIN
                            || names.scopes[owner].function.is_some()
                            || given.contains(&(owner, local))) =>
                {
                    needs.push((id, (owner, local)));
                }
                (Meaning::Function(function), _) => {
                    users.entry(function).or_default().insert(id);
                    if !callees.contains(&part) {
                        captures.kept.entry(id).or_default().push(function);
                    } else if scope.function.is_some() && function != id {
                        captures.called.insert(function);
                    }
                }
                (_, &ExprKind::Call { callee, .. }) => _ = callees.insert(callee),
                _ => {}
            };
            for_each_statement(scope.body, &mut |statement| {
                statement
                    .kind
                    .for_each_expr(|expr| for_each_part(tree, expr, &mut visit));
            });
        }
        while let Some((scope, variable)) = needs.pop() {
            let Some(function) = names.scopes[scope].function.filter(|_| variable.0 != scope)
            else {
                continue;
            };
            let known = captures.variables.entry(scope).or_default();
            if known.insert(variable) {
                needs.extend(
                    users
                        .get(&scope)
                        .into_iter()
                        .flatten()
                        .map(|&user| (user, variable)),
                );
            }
            if known.len() > MOST_CAPTURES {
                let message = format!(
                    "this function needs more than {MOST_CAPTURES} variables from around it"
                );
                errors.push(
                    Diagnostic::new(Code::Limit, function.name.span, message)
                        .help("pass them in as arguments, or keep them in one array"),
                );
                break;
            }
        }
        captures
    }

    /// In the order in which a call passes them.
    pub(crate) fn of(&self, function: ScopeId) -> impl Iterator<Item = Variable> {
        self.variables.get(&function).into_iter().flatten().copied()
    }

    /// What the functions capture that this scope may hold as values. Any call may read those.
    pub(crate) fn of_values_in(&self, scope: ScopeId) -> BTreeSet<Variable> {
        let kept = self.kept.get(&scope).into_iter().flatten();
        kept.flat_map(|&function| self.of(function)).collect()
    }

    /// Whether another function calls this one by its name.
    pub(crate) fn is_called(&self, function: ScopeId) -> bool {
        self.called.contains(&function)
    }
}
