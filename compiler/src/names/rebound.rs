//! Where does `out = …` stand for `out[i] = …`?
//!
//! An assignment to an array parameter only changes what the name means. If nothing reads the name
//! afterwards, it has no effect at all. Like `unused`, this goes by the text.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use tgc_diagnostics::{Code, Diagnostic, Span};

use super::{Local, Names, ScopeId, for_each_statement};
use crate::syntax::ast::{ExprId, ExprKind, StmtKind};

/// `arrays` has the dimensions of each array parameter, by its function's name span and its own name.
pub(crate) fn rebound_arrays(
    names: &Names<'_>,
    arrays: &FxHashMap<(Span, &str), u8>,
) -> Vec<Diagnostic> {
    let mut notes = Vec::new();
    for (scope, function) in names.functions() {
        let tree = names.tree(scope);
        let mut last_reads = LastReads {
            names,
            scope,
            offsets: SecondaryMap::new(),
        };
        let (mut assignments, mut loops) = (Vec::new(), Vec::new());
        for_each_statement(&function.body, &mut |statement| {
            match &statement.kind {
                StmtKind::While { .. } => loops.push(statement.span),
                StmtKind::For { body, .. } => {
                    let ends = body.first().zip(body.last());
                    loops.extend(ends.map(|(first, last)| first.span.to(last.span)));
                }
                _ => {}
            }
            let mut rebound = None;
            if let StmtKind::Assign { targets, .. } = &statement.kind
                && let [target] = targets[..]
                && let ExprKind::Name(_) = tree[target].kind
            {
                rebound = Some(target);
                // In a loop, what stands before it also comes after it.
                let outermost = loops.iter().find(|it| it.contains(statement.span));
                assignments.push((target, outermost.map_or(statement.span.end, |it| it.start)));
            }
            statement.kind.for_each_expr(|expr| {
                if Some(expr) != rebound {
                    last_reads.read(expr);
                }
            });
        });
        for (target, after) in assignments {
            if let Some(local) = names.local(scope, target)
                && let variable = &names.scopes[scope].variables[local]
                && let Some(&dimensions) = arrays.get(&(function.name.span, variable.name))
                && !variable.captured
                && last_reads.offsets[local] < after
            {
                notes.push(note(variable.name, dimensions, tree[target].span));
                // One note says it for every assignment to this name.
                last_reads.offsets[local] = u32::MAX;
            }
        }
    }
    notes
}

fn note(name: &str, dimensions: u8, span: Span) -> Diagnostic {
    let indices = match dimensions {
        2 => "i, j",
        3 => "i, j, k",
        1 => "i",
        _ => "…",
    };
    let message =
        format!("this gives the name `{name}` a new value, and stores nothing in the array");
    Diagnostic::new(Code::Unused, span, message)
        .caption(format!("nothing reads `{name}` after this"))
        .help(format!(
            "to change the caller's array, assign to an element: `{name}[{indices}] = …`"
        ))
}

struct LastReads<'a> {
    names: &'a Names<'a>,
    scope: ScopeId,
    offsets: SecondaryMap<Local, u32>,
}

impl LastReads<'_> {
    fn read(&mut self, expr: ExprId) {
        let node = &self.names.tree(self.scope)[expr];
        if let Some(local) = self.names.local(self.scope, expr) {
            self.offsets[local] = self.offsets[local].max(node.span.start);
        }
        node.kind.for_each_child(|child| self.read(child));
    }
}
