//! What was a broken line meant to be? A guess from its tokens: which header it is, and which
//! names it gives a value. With those, later stages need not complain about the lines that follow.

use rustc_hash::FxHashSet;

use super::broken_line::BrokenLine;
use crate::syntax::ast::{ExprKind, Name, Parameter, Pattern, PatternKind, Stmt, StmtKind};
use crate::syntax::lex::token::Kind;
use crate::syntax::parse::actions::Actions;
use crate::syntax::parse::lines::{Clause, Header};

pub(in crate::syntax) fn clause(line: &BrokenLine, make: &mut Actions) -> Clause {
    let span = line.span(0).to(line.span(line.end()));
    let mut error = || make.node(span.start, ExprKind::Error, span.end);
    let first = usize::from(line.text(0) == "async");
    let has_colon = line.find_outside_brackets(Kind::Colon).is_some();
    let header = match line.text(first) {
        _ if line.kind(first + 1) == Kind::Assign => Header::Unknown,
        "if" => Header::If(error()),
        "else" if line.kind(1) == Kind::Colon => Header::Else,
        "elif" | "else" | "elseif" | "elsif" => Header::Elif(error()),
        "while" => Header::While(error()),
        "for" => Header::For {
            target: error(),
            iterable: error(),
        },
        "@" => Header::Decorator(error()),
        "class" => Header::Class(None),
        "except" | "finally" if has_colon => Header::Handler,
        _ if line.kind(0) == Kind::Match => Header::Match(error()),
        _ if line.kind(0) == Kind::Case => Header::Case(vec![Pattern {
            kind: PatternKind::Error,
            span,
        }]),
        _ => function(line, first).unwrap_or(Header::Unknown),
    };
    let kind = StmtKind::Error {
        binds: bound_names(line, &header),
        body: Vec::new(),
    };
    Clause {
        header,
        keyword: line.span(0),
        span,
        inline: vec![Stmt { kind, span }],
        broken: true,
    }
}

/// Reads `def f(a, b`, and also `void f(int a, int b)`.
fn function(line: &BrokenLine, first: usize) -> Option<Header> {
    let at = match line.text(first) {
        "def" | "Def" | "function" | "func" | "fn" => first + 1,
        _ => (0..)
            .find(|&index| !line.is_c_type(index))
            .filter(|&at| at > 0 && line.text(at + 1) == "(")?,
    };
    if line.kind(at) != Kind::Name {
        return None;
    }
    let open = line.find_outside_brackets(Kind::OpenParen);
    let (mut parameters, mut seen) = (Vec::new(), FxHashSet::default());
    let mut in_value = false;
    for index in (at + 1..line.end()).filter(|&index| line.enclosing(index) == open) {
        match line.kind(index) {
            Kind::Comma => in_value = false,
            Kind::Colon | Kind::Assign => in_value = true,
            Kind::Name if !in_value && !line.is_c_type(index) && seen.insert(line.text(index)) => {
                parameters.push(Parameter {
                    name: line.name(index),
                    annotation: None,
                    default: None,
                    is_rest: false,
                });
            }
            _ => {}
        }
    }
    Some(Header::def(line.name(at), parameters, None, true))
}

fn bound_names(line: &BrokenLine, header: &Header) -> Vec<Name> {
    let header_end = match header {
        Header::Unknown => 0,
        _ => line
            .find_outside_brackets(Kind::Colon)
            .unwrap_or(line.end()),
    };
    let is_assignment =
        |&index: &usize| line.kind(index) == Kind::Assign && line.enclosing(index).is_none();
    let targets = header_end..(header_end..line.end()).rfind(is_assignment).unwrap_or(0);
    let header_targets = match header {
        Header::For { .. } => {
            0..(0..header_end)
                .find(|&index| matches!(line.text(index), "in" | "=" | "range"))
                .unwrap_or(header_end)
        }
        Header::Case(_) => 0..header_end,
        _ => 0..0,
    };
    let is_import = matches!(line.kind(0), Kind::Import | Kind::From);
    let is_bound = |&index: &usize| {
        let is_target = targets.contains(&index) && is_plain_target(line, index)
            || header_targets.contains(&index) && !line.is_c_type(index);
        let is_declared = index > 0
            && line.is_c_type(index - 1)
            && !line.is_c_type(index)
            && line.text(index + 1) != "(";
        is_target
            || is_declared
            || is_import && matches!(line.text_before(index), "import" | "," | "(")
            || matches!(line.text_before(index), "as" | "class" | "nonlocal")
            || line.text(index + 1) == ":="
    };
    let names = (0..line.end()).filter(|&index| line.kind(index) == Kind::Name);
    names
        .filter(is_bound)
        .map(|index| line.name(index))
        .collect()
}

/// Whether the name is a whole target, unlike `a`, `i` and `x` in `a[i].x = 1`.
fn is_plain_target(line: &BrokenLine, index: usize) -> bool {
    let in_subscript = line
        .enclosing(index)
        .is_some_and(|open| line.kind_before(open).ends_value());
    let is_part = line.kind_before(index) == Kind::Dot
        || line.kind_before(index) == Kind::Colon && index == 2;
    !in_subscript && !is_part && matches!(line.text(index + 1), "=" | "," | ":" | ")" | "]")
}
