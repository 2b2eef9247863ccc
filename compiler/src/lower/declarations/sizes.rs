//! Sizes: which variables may end up in the shape of a shared or local array?
//!
//! A function gets a version for each constant that it is given for one of these, and for no
//! other. The need flows back from each shape, through assignments and calls.

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Variable;
use crate::builtins::{Action, Device};
use crate::names::{Local, Meaning, Names, ScopeId, for_each_part, for_each_statement};
use crate::syntax::ast::{ExprId, ExprKind, StmtKind};

pub(super) fn find(names: &Names<'_>) -> FxHashSet<Variable> {
    let mut flows = Flows::default();
    for (scope, function) in names.functions() {
        flows.walk(names, scope, &function.body);
    }
    let (mut sizes, mut seen) = (FxHashSet::default(), FxHashSet::default());
    while let Some((scope, expr)) = flows.shapes.pop() {
        if !seen.insert((scope, expr)) {
            continue;
        }
        for_each_part(names.tree(scope), expr, &mut |part| {
            if let Meaning::Variable(owner, local) = names.meaning(scope, part) {
                sizes.insert((owner, local));
                flows
                    .shapes
                    .extend(flows.sources.remove(&(owner, local)).into_iter().flatten());
            }
        });
    }
    sizes
}

#[derive(Default)]
struct Flows {
    /// The expressions that a shape is worked out from.
    shapes: Vec<(ScopeId, ExprId)>,
    /// The expressions that give each variable its value.
    sources: FxHashMap<Variable, Vec<(ScopeId, ExprId)>>,
}

impl Flows {
    fn walk(&mut self, names: &Names<'_>, scope: ScopeId, body: &crate::syntax::ast::Block) {
        for_each_statement(body, &mut |statement| {
            match statement.kind {
                StmtKind::Assign { ref targets, value } => targets
                    .iter()
                    .for_each(|&it| self.assignment(names, scope, it, value)),
                StmtKind::AugmentedAssign { target, value, .. }
                | StmtKind::AnnotatedAssign {
                    target,
                    value: Some(value),
                    ..
                } => self.assignment(names, scope, target, value),
                _ => {}
            }
            statement.kind.for_each_expr(|expr| {
                for_each_part(names.tree(scope), expr, &mut |part| {
                    self.call(names, scope, part)
                });
            });
        });
    }

    fn assignment(&mut self, names: &Names<'_>, scope: ScopeId, target: ExprId, value: ExprId) {
        if let Some(local) = names.local(scope, target) {
            self.sources
                .entry((scope, local))
                .or_default()
                .push((scope, value));
        } else if let ExprKind::Tuple(targets) | ExprKind::List(targets) =
            &names.tree(scope)[target].kind
        {
            targets
                .iter()
                .for_each(|&it| self.assignment(names, scope, it, value));
        }
    }

    fn call(&mut self, names: &Names<'_>, scope: ScopeId, expr: ExprId) {
        let ExprKind::Call {
            callee,
            arguments,
            keywords,
        } = &names.tree(scope)[expr].kind
        else {
            return;
        };
        match names.meaning(scope, *callee) {
            Meaning::Builtin(builtin)
                if matches!(
                    builtin.action,
                    Action::Device(Device::SharedArray | Device::LocalArray)
                ) =>
            {
                let named = keywords.iter().find(|it| it.name.text == "shape");
                let shape = arguments.first().or(named.map(|it| &it.value));
                self.shapes.extend(shape.map(|&it| (scope, it)));
            }
            Meaning::Function(function) => {
                let positional = arguments
                    .iter()
                    .enumerate()
                    .map(|(index, &it)| (Local::new(index), it));
                let named = keywords.iter().filter_map(|it| {
                    match names.scopes[function].bindings.get(it.name.text.as_str())? {
                        &Meaning::Variable(_, local) => Some((local, it.value)),
                        _ => None,
                    }
                });
                for (parameter, argument) in positional.chain(named) {
                    self.sources
                        .entry((function, parameter))
                        .or_default()
                        .push((scope, argument));
                }
            }
            _ => {}
        }
    }
}
