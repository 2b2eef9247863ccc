//! Is this class one that the language has? Those are named tuples, enums and exceptions, with no methods.

use cranelift_entity::PrimaryMap;
use tgc_diagnostics::Span;

use super::actions::has_mistake;
use crate::syntax::ast::{Class, Expr, ExprId, ExprKind, Name, Parameter, Stmt, StmtKind};
use crate::syntax::report::{Report, unsupported};

pub(super) type Arena = PrimaryMap<ExprId, Expr>;

const BASES: [&str; 4] = ["NamedTuple", "Enum", "IntEnum", "Exception"];

/// The statement for `class head:` and its block. `is_plain` is false after a decorator, and
/// inside a function.
pub(super) fn class(
    keyword: Span,
    head: ExprId,
    body: &[Stmt],
    is_plain: bool,
    exprs: &mut Arena,
    report: &mut Report,
) -> StmtKind {
    let (target, bases) = match &exprs[head].kind {
        ExprKind::Call {
            callee,
            arguments,
            keywords,
        } => (
            *callee,
            if keywords.is_empty() {
                &arguments[..]
            } else {
                &[]
            },
        ),
        _ => (head, &[][..]),
    };
    let name = name_of(exprs, target);
    let broken = StmtKind::Error {
        binds: name.iter().cloned().collect(),
        body: Vec::new(),
    };
    let is_known = |base: ExprId| match &exprs[base].kind {
        ExprKind::Name(text)
        | ExprKind::Attribute {
            name: Name { text, .. },
            ..
        } => BASES.contains(&text.as_str()) || text.ends_with("Error"),
        _ => false,
    };
    let (name, base) = match (name, bases) {
        (Some(name), &[base]) if is_plain && is_known(base) => (name, base),
        _ => {
            let instead = "keep the fields in separate variables, a tuple or arrays; a `NamedTuple`, `Enum` or `IntEnum` may stand outside functions";
            report.add(unsupported(keyword, "classes of this kind", instead));
            return broken;
        }
    };
    let mut members = Vec::new();
    for statement in body {
        let (target, annotation, default) = match &statement.kind {
            StmtKind::Error { .. } => return broken,
            StmtKind::Pass => continue,
            StmtKind::Expr(text) if matches!(exprs[*text].kind, ExprKind::String(_)) => continue,
            StmtKind::Assign { targets, value } if targets.len() == 1 => {
                (Some(targets[0]), None, Some(*value))
            }
            &StmtKind::AnnotatedAssign {
                target,
                annotation,
                value,
            } => (Some(target), Some(annotation), value),
            _ => (None, None, None),
        };
        let Some(name) = target.and_then(|it| name_of(exprs, it)) else {
            let instead = "write one `name: type` or `name = value` on each line, and make a method a function outside the class";
            let place = match &statement.kind {
                StmtKind::Function(method) => method.name.span,
                _ => statement.span,
            };
            report.add(unsupported(
                place,
                "methods or other code in a class",
                instead,
            ));
            return broken;
        };
        members.push(Parameter {
            name,
            annotation,
            default,
            is_rest: false,
        });
    }
    if has_mistake(&members, "member", report) {
        return broken;
    }
    let span = body.last().map_or(keyword, |last| keyword.to(last.span));
    let kind = ExprKind::Class(Box::new(Class {
        name,
        base,
        members,
    }));
    StmtKind::Assign {
        targets: vec![target],
        value: exprs.push(Expr { kind, span }),
    }
}

fn name_of(exprs: &Arena, id: ExprId) -> Option<Name> {
    match &exprs[id] {
        Expr {
            kind: ExprKind::Name(text),
            span,
        } => Some(Name {
            text: text.clone(),
            span: *span,
        }),
        _ => None,
    }
}
