//! Error recovery: what is wrong with a line that the grammar could not read?
//!
//! An LR parser stops at the first token that no valid line could have there. That token and its
//! neighbours nearly always show the cause. Each rule here knows one cause, and the first rule
//! that fits speaks; the last resort says what was expected, in words.

mod broken_line;
mod c_habits;
mod guess_header;
mod lexical_errors;
mod python;

use tgc_diagnostics::{Diagnostic, Span};

use super::lex::lexer::is_name_start;
use super::lex::token::Kind;
use super::parse::lines::Header;
use super::report::{quoted, syntax};
pub(super) use broken_line::BrokenLine;
pub(super) use guess_header::clause;

/// `header` is what the line seems meant to be.
pub(super) fn mistake(line: &BrokenLine, header: &Header) -> Diagnostic {
    // A comment from C comes first, since its words need not be tokens at all.
    c_habits::c_comment(line)
        .or_else(|| lexical_errors::flawed_token(line))
        .or_else(|| lexical_errors::unpaired_bracket(line))
        .or_else(|| c_habits::keyword_as_name(line))
        .or_else(|| python::unsupported_construct(line))
        .or_else(|| c_habits::habit_from_elsewhere(line))
        .or_else(|| expected_in_statement(line))
        .unwrap_or_else(|| expected_in_expression(line, header))
}

/// What the statement's own form calls for.
fn expected_in_statement(line: &BrokenLine) -> Option<Diagnostic> {
    let at = line.at;
    let outside_brackets = line.enclosing(at).is_none();
    let (message, example) = match (line.kind(0), line.kind_before(at)) {
        (Kind::Def, Kind::Def) => (
            "expected the name of the function after `def`",
            "def add(a, b):",
        ),
        (Kind::Def, _) if at == 2 => ("expected `(` after the name of the function", "def main():"),
        (Kind::Def, Kind::OpenParen | Kind::Comma) if line.enclosing(at) == Some(2) => {
            ("expected the name of a parameter", "def add(a, b):")
        }
        _ if (0..at).any(|index| {
            line.kind(index) == Kind::Lambda && !line.has_after(index, Kind::Colon)
        }) =>
        {
            (
                "expected `:` after the parameters of the `lambda`",
                "lambda x: 2 * x",
            )
        }
        (Kind::For, Kind::For) => ("expected a variable after `for`", "for i in range(n):"),
        (Kind::For, _)
            if outside_brackets && !(0..at).any(|index| line.kind(index) == Kind::In) =>
        {
            (
                "expected `in` after the variable of the loop",
                "for i in range(n):",
            )
        }
        (Kind::Import | Kind::From, _)
            if line.kind(at) == Kind::Newline && line.kind_before(at) == Kind::Name =>
        {
            (
                "expected `import` after the name of the module",
                "from numba import cuda",
            )
        }
        (_, Kind::Import | Kind::From | Kind::As | Kind::Global | Kind::Dot)
        | (Kind::Import | Kind::From | Kind::Global, Kind::Comma) => {
            let message = format!("expected a name after {}", quoted(line.text_before(at)));
            return Some(syntax(line.span(at), message));
        }
        _ => return None,
    };
    Some(syntax(line.span(at), message).help(format!("for example: `{example}`")))
}

fn expected_in_expression(line: &BrokenLine, header: &Header) -> Diagnostic {
    let at = line.at;
    let (found, span) = (quoted(line.text(at)), line.span(at));
    let (before, previous) = (line.kind_before(at), quoted(line.text_before(at)));
    if at == 0 {
        return syntax(span, format!("a statement cannot start with {found}"));
    }
    if before == Kind::Colon
        && line.enclosing(at).is_none()
        && line.text(at).starts_with(is_name_start)
    {
        return syntax(span, format!("{found} must start a line of its own"));
    }
    if matches!(
        before,
        Kind::Pass | Kind::Break | Kind::Continue | Kind::Semicolon
    ) {
        return syntax(span, format!("{found} cannot follow {previous}"));
    }
    if !before.ends_value() {
        let is_condition = matches!(before, Kind::If | Kind::Elif | Kind::While);
        let wanted = if is_condition {
            "a condition"
        } else {
            "a value"
        };
        return syntax(span, format!("expected {wanted} after {previous}"));
    }
    let gap = Span {
        start: line.span(at - 1).end,
        end: line.span(at - 1).end,
        ..span
    };
    if lacks_else(line) {
        return syntax(gap, "expected `else` and a second value")
            .help("for example: `a if a > b else b`");
    }
    let starts_value = line.kind(at).is_atom();
    if line.enclosing(at).is_some() && starts_value {
        return syntax(gap, format!("expected `,` or an operator before {found}"));
    }
    let needs_colon = !matches!(header, Header::Unknown | Header::Decorator(_));
    if needs_colon
        && line.enclosing(at).is_none()
        && line.find_outside_brackets(Kind::Colon).is_none()
    {
        return header.missing_colon(gap);
    }
    if starts_value {
        return syntax(span, format!("expected an operator before {found}"))
            .help("a name cannot hold a space, and each statement takes a line of its own");
    }
    syntax(span, format!("{found} cannot follow {previous}"))
}

/// Whether the grammar stopped at the end of `a if c`.
fn lacks_else(line: &BrokenLine) -> bool {
    let level = line.enclosing(line.at);
    let mut earlier = (1..line.at)
        .rev()
        .filter(|&index| line.enclosing(index) == level);
    let last_word = earlier.find(|&index| matches!(line.kind(index), Kind::If | Kind::Else));
    !line.kind(line.at).is_atom() && last_word.is_some_and(|index| line.kind(index) == Kind::If)
}
