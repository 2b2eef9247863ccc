//! Types, constants and headers, spelt as the user would write them.

use tgc_assembler::{Dtype, Number};
use tgc_diagnostics::Sources;

use super::Signature;
use crate::syntax::ast::{self, ExprId, ExprKind, StmtKind};
use crate::types::{Constant, Value};

/// How many tuples may lie around one whose items are spelt out.
const DEEPEST: usize = 2;

pub(super) fn constant(value: &Value) -> String {
    nested_constant(value, 0)
}

fn nested_constant(value: &Value, depth: usize) -> String {
    match value {
        Value::Constant(Constant::Bool(true)) => "True".to_owned(),
        Value::Constant(Constant::Bool(false)) => "False".to_owned(),
        Value::Constant(Constant::Integer(number, _)) => number.to_string(),
        Value::Constant(Constant::Float(number)) => format!("{number:?}"),
        Value::Constant(Constant::Typed(number, dtype)) => typed(*number, *dtype),
        Value::Sequence(..) if depth == DEEPEST => "(…)".to_owned(),
        Value::Sequence(brackets, items) => {
            brackets.around(items, |item| nested_constant(item, depth + 1))
        }
        Value::Complex(parts) => {
            format!("complex({}, {})", constant(&parts[0]), constant(&parts[1]))
        }
        Value::CompileTime(value) if let Some(named) = value.as_type() => named.to_string(),
        other => match other.as_string() {
            Some(text) => format!("{text:?}"),
            None => other.source_type().to_string(),
        },
    }
}

fn typed(number: Number, dtype: Dtype) -> String {
    let digits = match number {
        Number::Float32(number) => format!("{number:?}"),
        Number::Float64(number) => format!("{number:?}"),
        _ if dtype == Dtype::Uint64 => number.bits().to_string(),
        _ => number.as_i64().to_string(),
    };
    format!("{dtype}({digits})")
}

pub(super) fn signature(
    function: &ast::Function,
    tree: &ast::Module,
    sources: &Sources,
) -> Signature {
    let after = |mark: &str, expr: Option<ExprId>| {
        let words = expr.map(|expr| sources.text(tree[expr].span).split_whitespace());
        words.map_or(String::new(), |words| {
            format!("{mark}{}", words.collect::<Vec<_>>().join(" "))
        })
    };
    let parameters = function.parameters.iter().map(|parameter| {
        let name = &parameter.name.text;
        let equals = parameter.annotation.map_or("=", |_| " = ");
        let annotation = after(": ", parameter.annotation);
        let default = after(equals, parameter.default);
        (
            name.clone(),
            format!("{}{annotation}{default}", parameter.spelling()),
        )
    });
    let mut signature = Signature::new(&function.name.text, parameters);
    signature.text += &after(" -> ", function.returns);
    signature
}

/// Without the indentation of its lines.
pub(super) fn docstring(function: &ast::Function, tree: &ast::Module) -> Option<String> {
    let StmtKind::Expr(first) = function.body.first()?.kind else {
        return None;
    };
    let ExprKind::String(text) = &tree[first].kind else {
        return None;
    };
    let lines: Vec<&str> = text.trim().lines().map(str::trim).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}
