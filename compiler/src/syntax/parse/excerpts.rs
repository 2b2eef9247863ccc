//! Parses some functions of a Python file, and nothing of what is around them.

use std::ops::Range;

use super::actions::Expressions;
use super::{globals, parse_block};
use crate::syntax::Source;
use crate::syntax::ast::{Block, ExprKind, Module, StmtKind};
use crate::syntax::lex::tokenize_function;
use crate::syntax::report::{GaveUp, Report};

/// Unless there is an error, the module has one `def` for each range.
pub(in crate::syntax) fn parse_functions(
    source: Source,
    ranges: &[Range<usize>],
    report: &mut Report,
) -> Result<Module, GaveUp> {
    let (mut expressions, mut body) = (Expressions::default(), Block::new());
    for range in ranges {
        let text = &source.text[..range.end];
        let source = Source { text, ..source };
        let tokens = tokenize_function(source, range.start, report)?;
        body.extend(parse_block(source, &tokens, &mut expressions, report)?);
    }
    let mut module = Module {
        body,
        exprs: expressions.arena,
    };
    globals::check(&module, report);
    for statement in &mut module.body {
        if let StmtKind::Expr(expr) = statement.kind
            && let ExprKind::Lambda(function) = &module.exprs[expr].kind
        {
            statement.kind = StmtKind::Function(function.clone());
        }
        // Python has worked these out already.
        if let StmtKind::Function(function) = &mut statement.kind {
            function
                .parameters
                .iter_mut()
                .for_each(|it| it.default = None);
        }
    }
    remove_declarations(&mut module.body);
    Ok(module)
}

/// Annotations and `global` leave nothing in the bytecode, so nobody has looked up their names.
fn remove_declarations(block: &mut Block) {
    for statement in block {
        match &mut statement.kind {
            &mut StmtKind::AnnotatedAssign {
                target,
                value: Some(value),
                ..
            } => {
                let targets = vec![target];
                statement.kind = StmtKind::Assign { targets, value };
            }
            StmtKind::AnnotatedAssign { .. } | StmtKind::Global(_) => {
                statement.kind = StmtKind::Pass
            }
            StmtKind::Function(function) => {
                function.returns = None;
                function
                    .parameters
                    .iter_mut()
                    .for_each(|it| it.annotation = None);
                remove_declarations(&mut function.body);
            }
            StmtKind::If { arms, otherwise } => {
                let bodies = arms.iter_mut().map(|it| &mut it.body);
                bodies.chain([otherwise]).for_each(remove_declarations);
            }
            StmtKind::While {
                body, otherwise, ..
            }
            | StmtKind::For {
                body, otherwise, ..
            } => [body, otherwise].into_iter().for_each(remove_declarations),
            StmtKind::Match { cases, .. } => cases
                .iter_mut()
                .for_each(|it| remove_declarations(&mut it.body)),
            _ => {}
        }
    }
}
