//! `g = cuda.jit(f)`: which calls mark a function as a decorator on its `def` would?

use crate::builtins::{Action, Decorator};
use crate::names::{Meaning, Names, ScopeId, for_each_part, for_each_statement};
use crate::syntax::ast::{ExprId, ExprKind, Keyword};

/// A decorator with its options, however it is applied.
#[derive(Clone, Copy)]
pub(crate) struct Mark<'tree> {
    /// All of it.
    pub written: ExprId,
    pub name: ExprId,
    pub signature: Option<ExprId>,
    pub keywords: &'tree [Keyword],
}

impl<'tree> Mark<'tree> {
    pub(super) fn of(names: &Names<'tree>, scope: ScopeId, written: ExprId) -> Self {
        let (name, signature, keywords) = match &names.tree(scope)[written].kind {
            ExprKind::Call {
                callee,
                arguments,
                keywords,
            } => (*callee, arguments.first().copied(), &keywords[..]),
            _ => (written, None, &[][..]),
        };
        Self {
            written,
            name,
            signature,
            keywords,
        }
    }
}

/// `cuda.jit(f, options)` or `cuda.jit(options)(f)`.
pub(crate) struct Wrapping<'tree> {
    /// Where the call stands.
    pub scope: ScopeId,
    pub mark: Mark<'tree>,
    pub function: ScopeId,
    pub argument: ExprId,
}

impl<'tree> Wrapping<'tree> {
    pub(crate) fn at(names: &Names<'tree>, scope: ScopeId, call: ExprId) -> Option<Self> {
        let ExprKind::Call {
            callee,
            arguments,
            keywords,
        } = &names.tree(scope)[call].kind
        else {
            return None;
        };
        let &[argument] = &arguments[..] else {
            return None;
        };
        let mut mark = Mark::of(names, scope, *callee);
        if mark.name == *callee {
            mark.keywords = keywords;
        }
        match [mark.name, argument].map(|it| names.meaning(scope, it)) {
            [Meaning::Builtin(builtin), Meaning::Function(function)]
                if builtin.action == Action::Decorator(Decorator::Kernel) =>
            {
                Some(Self {
                    scope,
                    mark,
                    function,
                    argument,
                })
            }
            _ => None,
        }
    }

    pub(super) fn all(names: &Names<'tree>) -> Vec<Self> {
        let mut all = Vec::new();
        for (id, scope) in names.scopes.iter() {
            for_each_statement(scope.body, &mut |statement| {
                statement.kind.for_each_expr(|expr| {
                    for_each_part(names.tree(id), expr, &mut |part| {
                        all.extend(Self::at(names, id, part));
                    });
                });
            });
        }
        all
    }
}
