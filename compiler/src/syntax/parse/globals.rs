//! Does each `global` come before its function's first use of the name, as Python demands?

use rustc_hash::FxHashMap;
use tgc_diagnostics::Span;

use crate::syntax::ast::{Block, ExprId, ExprKind, Module, Parameter, Stmt, StmtKind};
use crate::syntax::report::{Report, quoted, syntax};

pub(super) fn check(module: &Module, report: &mut Report) {
    check_scope(module, &[], &module.body, report);
}

fn check_scope(module: &Module, parameters: &[Parameter], body: &Block, report: &mut Report) {
    let mut statements = Vec::new();
    flatten(body, &mut statements);
    for statement in &statements {
        if let StmtKind::Function(function) = &statement.kind {
            check_scope(module, &function.parameters, &function.body, report);
        }
    }
    let is_global = |statement: &&Stmt| matches!(statement.kind, StmtKind::Global(_));
    let Some(last_global) = statements.iter().rposition(is_global) else {
        return;
    };
    let mut uses: Uses = parameters
        .iter()
        .map(|it| (it.name.text.as_str(), it.name.span))
        .collect();
    for statement in &statements[..=last_global] {
        statement
            .kind
            .for_each_expr(|id| note_uses(module, id, &mut uses));
        let StmtKind::Global(names) = &statement.kind else {
            continue;
        };
        for name in names {
            // An `elif` further down is noted with its `if`, so compare the places.
            if let Some(&used) = uses
                .get(name.text.as_str())
                .filter(|used| used.start < name.span.start)
            {
                let message = format!(
                    "{} is already in use before this `global`",
                    quoted(&name.text)
                );
                let help = "put `global` first in its function; a parameter cannot be global";
                report.add(
                    syntax(name.span, message)
                        .label(used, "first used here")
                        .help(help),
                );
            }
        }
    }
}

/// The first place of each name.
type Uses<'tree> = FxHashMap<&'tree str, Span>;

/// Lists the statements of one scope, leaving out those of the functions in it.
fn flatten<'tree>(block: &'tree Block, statements: &mut Vec<&'tree Stmt>) {
    for statement in block {
        statements.push(statement);
        if !matches!(statement.kind, StmtKind::Function(_)) {
            statement
                .kind
                .for_each_block(|inner| flatten(inner, statements));
        }
    }
}

fn note_uses<'tree>(module: &'tree Module, id: ExprId, uses: &mut Uses<'tree>) {
    let expression = &module[id];
    if let ExprKind::Name(name) = &expression.kind {
        let first = uses.entry(name).or_insert(expression.span);
        *first = expression.span.min(*first);
    }
    expression
        .kind
        .for_each_child(|child| note_uses(module, child, uses));
}
