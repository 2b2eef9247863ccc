//! Python that is outside the kernel language. The grammar stops at the token that starts such a
//! construct, so that token names it, and the grammar needs no rule for it.

use tgc_diagnostics::Diagnostic;

use super::broken_line::BrokenLine;
use crate::syntax::lex::token::Kind;
use crate::syntax::report::unsupported;

/// What the language lacks, and what to write instead.
type Lack = (&'static str, &'static str);

const COROUTINES: Lack = (
    "`async` or `await`",
    "use a plain `def` and call it; a launch already runs threads side by side",
);

const MARKERS: Lack = ("`*` or `/` markers among parameters", "remove the marker");

const ANY_KEYWORDS: Lack = ("`**kwargs`", "give each parameter a name of its own");

pub(super) fn unsupported_construct(line: &BrokenLine) -> Option<Diagnostic> {
    if !may_be_python(line) {
        return None;
    }
    // The grammar takes a lone `*` for the start of `*args`, and stops one token later.
    if line.kind(0) == Kind::Def && line.text(line.at) == "," && line.text_before(line.at) == "*" {
        return Some(unsupported(line.span(line.at - 1), MARKERS.0, MARKERS.1));
    }
    let in_expression = || {
        if line.kind_before(line.at).ends_value() {
            after_value(line)
        } else {
            value(line)
        }
    };
    let (what, instead) = pattern(line)
        .or_else(|| signature(line))
        .or_else(|| statement(line))
        .or_else(in_expression)?;
    Some(unsupported(line.span(line.at), what, instead))
}

/// Rules out typing slips that only happen to look like such a construct, as `del = a:` does.
fn may_be_python(line: &BrokenLine) -> bool {
    let (at, next) = (line.at, line.kind(line.at + 1));
    let ends_with_colon = line.kind(line.end() - 1) == Kind::Colon;
    let may_start_block = !line.kind(0).is_atom() && line.text(0).starts_with(char::is_alphabetic);
    let value_follows = next.is_atom()
        || next.is_opener()
        || matches!(
            next,
            Kind::Plus
                | Kind::Minus
                | Kind::Tilde
                | Kind::Not
                | Kind::Ellipsis
                | Kind::Lambda
                | Kind::Reserved
        );
    let is_complete = match line.text(at) {
        "await" | "del" | "*" | "**" => value_follows,
        ":=" => value_follows && line.kind_before(at) == Kind::Name,
        "try" => next == Kind::Colon,
        "nonlocal" => next == Kind::Name,

        _ => true,
    };
    is_complete && (may_start_block || !ends_with_colon)
}

fn pattern(line: &BrokenLine) -> Option<Lack> {
    let colon = line.find_outside_brackets(Kind::Colon)?;
    if line.kind(0) != Kind::Case || line.at >= colon {
        return None;
    }
    Some(match line.kind(line.at) {
        Kind::If => (
            "guards on a `case`",
            "put an `if` inside the block of the case",
        ),
        _ => (
            "patterns but whole numbers and `_`",
            "write the numbers out, as in `case 1 | 2:`, or use `if` and `elif`",
        ),
    })
}

fn signature(line: &BrokenLine) -> Option<Lack> {
    let at = line.at;
    let starts_parameter =
        line.enclosing(at) == Some(2) && matches!(line.text_before(at), "(" | ",");
    Some(match line.text(at) {
        "**" if line.kind_before(at) == Kind::Lambda => ANY_KEYWORDS,
        _ if line.kind(0) != Kind::Def => return None,
        "[" if at == 2 && line.has_after(at, Kind::OpenParen) => (
            "type parameters",
            "remove them; a function is compiled for the types of each call",
        ),
        "/" if starts_parameter && matches!(line.text(at + 1), "," | ")") => MARKERS,
        "**" if starts_parameter => ANY_KEYWORDS,
        _ => return None,
    })
}

fn statement(line: &BrokenLine) -> Option<Lack> {
    let at = line.at;
    if line.text_before(at) == "type"
        && line.kind(at) == Kind::Name
        && line.has_after(at, Kind::Assign)
    {
        return Some(("`type` aliases", "write the type out where it is used"));
    }
    if line.text_before(at) == "raise" && line.kind(at) == Kind::Newline {
        return Some((
            "bare `raise`",
            "name the exception, as in `raise ValueError(\"why\")`",
        ));
    }
    let has_colon = line.has_after(at, Kind::Colon);
    Some(match line.text(at) {
        _ if !matches!(line.text_before(at), "" | ";" | ":") => return None,
        "try" if has_colon => (
            "`try` statements",
            "test for the problem with `if` before it happens",
        ),
        "with" if has_colon => (
            "`with` statements",
            "write the lines of its block on their own",
        ),

        "del" => (
            "`del` statements",
            "remove it; an array's memory is reused once nothing refers to it",
        ),
        "nonlocal" => (
            "`nonlocal` variables",
            "pass the value as an argument, and return the new one",
        ),
        "async" => COROUTINES,
        _ => return None,
    })
}

/// Constructs that stand where a value should.
fn value(line: &BrokenLine) -> Option<Lack> {
    let at = line.at;
    let may_unpack = matches!(
        line.text_before(at),
        "" | "(" | "[" | "," | "=" | ":" | ";" | "for" | "in" | "return" | "match"
    ) || matches!(line.kind_before(at), Kind::Augmented(_));
    let in_list = line.enclosing(at).is_some() || line.find_outside_brackets(Kind::Comma).is_some();
    Some(match line.text(at) {
        "yield" => (
            "generators (`yield`)",
            "store the values in an array, or `return` one",
        ),
        "await" => COROUTINES,
        "{" if line.text(at + 1) == "}" || holds_colon(line, at) => {
            ("dictionaries", "use an array, indexed by whole numbers")
        }
        "{" => ("sets", "use a tuple, as in `(1, 2, 3)`, or an array"),
        "*" | "**" if may_unpack && in_list => (
            "unpacking with `**`, or with `*` outside a call",
            "write out each value, as in `t[0], t[1]`",
        ),
        _ => return None,
    })
}

fn holds_colon(line: &BrokenLine, open: usize) -> bool {
    (open..line.end())
        .any(|index| line.kind(index) == Kind::Colon && line.enclosing(index) == Some(open))
}

/// Constructs that stand where an operator should.
fn after_value(line: &BrokenLine) -> Option<Lack> {
    let at = line.at;
    let bracket = line.enclosing(at).map(|open| line.kind(open));
    let in_header = matches!(line.text(0), "if" | "elif" | "while" | "match" | "@");
    Some(match line.text(at) {
        "from" if (0..at).any(|index| line.kind(index) == Kind::Raise) => {
            ("`raise … from`", "leave out the `from` and what follows it")
        }
        ":=" if bracket.is_some() || in_header => (
            "`:=` operator",
            "assign with `=` on a line of its own first",
        ),
        "for" | "async" if line.has_after(at, Kind::In) => match bracket? {
            Kind::OpenBracket => (
                "list comprehensions",
                "create an array, and fill it in a `for` loop",
            ),
            _ => ("generator expressions", "write a `for` loop"),
        },
        _ => return None,
    })
}
