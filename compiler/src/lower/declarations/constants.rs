//! Constants: which names are assigned once, from constants, and what are their values?
//!
//! Lowering does the folding, so a constant expression means the same here as in a kernel.

use tgc_diagnostics::Diagnostic;

use super::Declarations;
use crate::builtins::{Action, Construct};
use crate::lower::{self, Context};
use crate::names::{Meaning, Names, ScopeId, for_each_statement};
use crate::syntax::ast::{ExprId, ExprKind, StmtKind};
use crate::types::{CompileTimeValue, Value};

pub(super) fn fold_all(
    names: &Names<'_>,
    declarations: &mut Declarations,
    errors: &mut Vec<Diagnostic>,
) {
    let files = names
        .files
        .in_import_order()
        .into_iter()
        .map(ScopeId::of_file);
    // A `def` inside a function can read that function's constants too.
    let functions = names.functions().map(|(scope, _)| scope);
    let outer_functions =
        functions.filter(|&it| names.scopes[it].variables.values().any(|it| it.captured));
    for scope in files.chain(outer_functions) {
        for_each_statement(names.scopes[scope].body, &mut |statement| {
            let (targets, value, annotation) = match &statement.kind {
                StmtKind::Assign { targets, value } => (&targets[..], *value, None),
                StmtKind::AnnotatedAssign {
                    target,
                    annotation,
                    value: Some(value),
                } => (std::slice::from_ref(target), *value, Some(*annotation)),
                _ => return,
            };
            let mut folder = Folder {
                names,
                scope,
                declarations,
                errors,
            };
            targets
                .iter()
                .for_each(|&target| folder.assignment(target, value, annotation));
        });
    }
}

struct Folder<'a> {
    names: &'a Names<'a>,
    scope: ScopeId,
    declarations: &'a mut Declarations,
    errors: &'a mut Vec<Diagnostic>,
}

impl Folder<'_> {
    fn assignment(&mut self, target: ExprId, value: ExprId, annotation: Option<ExprId>) {
        let tree = self.names.tree(self.scope);
        match (&tree[target].kind, &tree[value].kind) {
            // In `n, a = 8, zeros(8)`, `n` is still a constant.
            (ExprKind::Tuple(targets), ExprKind::Tuple(values))
                if targets.len() == values.len() =>
            {
                targets
                    .iter()
                    .zip(values)
                    .for_each(|(&target, &value)| self.assignment(target, value, None));
            }
            (ExprKind::Subscript { .. }, _) => {}
            _ if self.defines_class(value) => {
                let context = self.declarations.context(self.names);
                let class = lower::classes::read(context, self.scope, value, self.errors);
                let place = tree[value].span;
                let constant = class.as_ref().map_or(Value::Poison, |_| {
                    Value::CompileTime(CompileTimeValue::Class(place))
                });
                self.declarations.classes.insert(place, class);
                self.define(target, constant);
            }
            _ => {
                let context = self.declarations.context(self.names);
                if let Some(value) = fold(context, self.scope, value, annotation, self.errors) {
                    self.define(target, value);
                }
            }
        }
    }

    fn defines_class(&self, value: ExprId) -> bool {
        match self.names.tree(self.scope)[value].kind {
            ExprKind::Class(_) => true,
            ExprKind::Call { callee, .. } => matches!(self.names.meaning(self.scope, callee),
Meaning::Builtin(builtin) if builtin.action == Action::Construct(Construct::MakeNamedTuple)),
            _ => false,
        }
    }

    fn define(&mut self, target: ExprId, value: Value) {
        if let Some(local) = self.names.local(self.scope, target) {
            if self.names.scopes[self.scope].variables[local]
                .assignments
                .len()
                == 1
            {
                self.declarations
                    .constants
                    .insert((self.scope, local), value);
            }
        } else if let ExprKind::Tuple(targets) | ExprKind::List(targets) =
            &self.names.tree(self.scope)[target].kind
        {
            for (index, &target) in targets.iter().enumerate() {
                self.define(
                    target,
                    value.items().get(index).cloned().unwrap_or(Value::Poison),
                );
            }
        }
    }
}

/// The value of an expression, if it is made of constants. One with a mistake in it is poison.
pub(super) fn fold(
    context: Context<'_>,
    scope: ScopeId,
    expr: ExprId,
    annotation: Option<ExprId>,
    errors: &mut Vec<Diagnostic>,
) -> Option<Value> {
    uses_only_constants(context, scope, expr)
        .then(|| lower::constant(context, scope, expr, annotation, errors))?
}

fn uses_only_constants(context: Context<'_>, scope: ScopeId, expr: ExprId) -> bool {
    match (
        context.names.meaning(scope, expr),
        &context.names.tree(scope)[expr].kind,
    ) {
        (Meaning::Variable(owner, local), _) => {
            context.declarations.constant(owner, local).is_some()
        }
        (Meaning::Builtin(builtin), _) => builtin.folds(),
        (Meaning::Broken, _) => true,
        (Meaning::Computed, ExprKind::List(_)) => false,
        // The fields of `np.dtype([…])` are the one list that a constant may have.
        (
            _,
            ExprKind::Call {
                callee, arguments, ..
            },
        ) if let Meaning::Builtin(builtin) = context.names.meaning(scope, *callee)
            && builtin.action == Action::DescribeDtype
            && let Some(ExprKind::List(fields)) = arguments
                .first()
                .map(|&it| &context.names.tree(scope)[it].kind) =>
        {
            fields
                .iter()
                .all(|&it| uses_only_constants(context, scope, it))
        }
        (Meaning::Computed, other) => {
            let mut all = true;
            other.for_each_child(|child| all = all && uses_only_constants(context, scope, child));
            all
        }
        _ => false,
    }
}
