//! Types, constants and headers, spelt as the user would write them.

use tgc_assembler::{Element, Number};
use tgc_diagnostics::Sources;

use super::Signature;
use crate::lower::specialise::Version;
use crate::syntax::ast::{self, ExprId, ExprKind, StmtKind};
use crate::types::{Brackets, CompileTimeValue, Constant, SourceType, Value};

/// How many items of a tuple are spelt out, and inside how many others.
const MOST_ITEMS: usize = 6;
const DEEPEST: usize = 2;

/// The type of a value, unless it is not known.
pub(super) fn type_of(value: &Value) -> Option<String> {
    let item = |value: &Value| match value {
        Value::Sequence(Brackets::Tuple, _) => "tuple".to_owned(),
        Value::Sequence(Brackets::List, _) => "list".to_owned(),
        other => other.source_type().to_string(),
    };
    match value {
        Value::Poison | Value::Never => None,
        Value::Maybe(_, value) => type_of(value),
        Value::Sequence(brackets, items) => Some(sequence(*brackets, items, item)),
        other => Some(item(other)),
    }
}

pub(super) fn constant(value: &Value) -> String {
    nested_constant(value, 0)
}

fn nested_constant(value: &Value, depth: usize) -> String {
    match value {
        Value::Constant(Constant::Bool(true)) => "True".to_owned(),
        Value::Constant(Constant::Bool(false)) => "False".to_owned(),
        Value::Constant(Constant::Integer(number)) => number.to_string(),
        Value::Constant(Constant::Float(number)) => format!("{number:?}"),
        Value::Constant(Constant::Typed(number)) => typed(*number),
        Value::Sequence(..) if depth == DEEPEST => "(…)".to_owned(),
        Value::Sequence(brackets, items) => {
            sequence(*brackets, items, |item| nested_constant(item, depth + 1))
        }
        Value::CompileTime(CompileTimeValue::Type(named)) => named.to_string(),
        other => match other.as_string() {
            Some(text) => format!("{text:?}"),
            None => other.source_type().to_string(),
        },
    }
}

fn typed(number: Number) -> String {
    let digits = match number {
        Number::Float32(number) => format!("{number:?}"),
        Number::Float64(number) => format!("{number:?}"),
        _ => number.as_i64().to_string(),
    };
    let element: Element = number.element();
    format!("{element}({digits})")
}

fn sequence<Item>(brackets: Brackets, items: &[Item], spell: impl Fn(&Item) -> String) -> String {
    let mut shown: Vec<String> = items.iter().take(MOST_ITEMS).map(spell).collect();
    if items.len() > MOST_ITEMS {
        shown.push("…".to_owned());
    }
    match (brackets, shown.join(", ")) {
        (Brackets::List, inside) => format!("[{inside}]"),
        (Brackets::Tuple, inside) if items.len() == 1 => format!("({inside},)"),
        (Brackets::Tuple, inside) => format!("({inside})"),
    }
}

/// `(int32, float32[:]) -> float32`, unless an argument's type is not known.
pub(super) fn version(version: &Version) -> Option<String> {
    let spell = |kind: &SourceType| match kind {
        SourceType::Sequence(brackets, items) => sequence(*brackets, items, SourceType::to_string),
        other => other.to_string(),
    };
    let arguments = &version.request.arguments;
    if arguments.iter().any(SourceType::is_poisoned) {
        return None;
    }
    let arguments = arguments.iter().map(spell).collect::<Vec<_>>().join(", ");
    Some(match &version.result {
        SourceType::Absent | SourceType::Never | SourceType::Poison => format!("({arguments})"),
        result => format!("({arguments}) -> {}", spell(result)),
    })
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
        let (annotation, default) = (
            after(": ", parameter.annotation),
            after(equals, parameter.default),
        );
        (name.clone(), format!("{name}{annotation}{default}"))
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
