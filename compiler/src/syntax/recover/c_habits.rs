//! Slips that beginners often make, most of them habits from C and CUDA C.

use tgc_diagnostics::{Diagnostic, nearest};

use super::broken_line::BrokenLine;
use crate::syntax::lex::lexer::is_name_start;
use crate::syntax::lex::token::Kind;
use crate::syntax::report::{brace_for_block, quoted, syntax};

pub(super) fn c_comment(line: &BrokenLine) -> Option<Diagnostic> {
    let at = line.at;
    // `x = 1 // the first` reads as a division, up to its second word.
    let in_prose = at >= 2
        && line.text(at - 2) == "//"
        && line.enclosing(at).is_none()
        && line.text(at).starts_with(is_name_start)
        && !matches!(line.text(at), "is" | "not");
    let start = match line.text(at) {
        "//" if matches!(line.text_before(at), "" | ":" | ";" | ",") => at,
        "/" if line.spells(at, "/*") => at,
        "*" if at > 0 && line.spells(at - 1, "/*") => at - 1,
        _ if in_prose => at - 2,
        _ => return None,
    };
    Some(
        syntax(line.span(start), "a comment starts with `#`")
            .help("write `#` here; `//` divides and rounds down"),
    )
}

pub(super) fn keyword_as_name(line: &BrokenLine) -> Option<Diagnostic> {
    let is_keyword =
        |index| line.text(index).starts_with(is_name_start) && !line.kind(index).is_atom();
    let is_assigned = |index| matches!(line.kind(index + 1), Kind::Assign | Kind::Augmented(_));
    let at = line.at;
    let wants_name = matches!(line.kind_before(at), Kind::Def | Kind::Dot | Kind::As)
        || line.kind(0) == Kind::Def
            && line.enclosing(at) == Some(2)
            && matches!(line.text_before(at), "(" | ",");
    // The grammar reads `lambda * x` as the start of a `lambda` that takes `*x`.
    let lone_lambda = (at.saturating_sub(3)..at)
        .find(|&it| {
            line.kind(it) == Kind::Lambda && (it + 1 == at || line.kind(it + 1) == Kind::Star)
        })
        .filter(|_| line.kind(at) != Kind::Colon && !line.has_after(at, Kind::Colon));
    let index = match at {
        1 if is_keyword(0) && is_assigned(0) => 0,
        _ if let Some(lambda) = lone_lambda => lambda,
        _ if is_keyword(at) && (is_assigned(at) || wants_name) => at,
        _ => return None,
    };
    let word = line.text(index);
    let error = syntax(
        line.span(index),
        format!("`{word}` is a keyword, so it cannot be a name"),
    );
    Some(error.help(format!("choose another name, such as `{word}_`")))
}

pub(super) fn habit_from_elsewhere(line: &BrokenLine) -> Option<Diagnostic> {
    statement(line)
        .or_else(|| foreign_operator(line))
        .or_else(|| misused_symbol(line))
        .or_else(|| misspelt_keyword(line))
}

fn statement(line: &BrokenLine) -> Option<Diagnostic> {
    let at = line.at;
    let (tokens, message, help) = match (line.text(0), line.text(1)) {
        ("else", "if") => (
            0..=1,
            "`else if` is written `elif`",
            "replace these two words with `elif`",
        ),
        ("else", _) if at == 1 && line.has_after(at, Kind::Colon) => (
            0..=0,
            "`else` takes no condition",
            "write `elif` to test another condition",
        ),
        ("else", _) if at == 1 => (0..=0, "expected `:` after `else`", "write `else:`"),
        ("for", "(") if line.has_after(0, Kind::Semicolon) => (
            0..=0,
            "a `for` loop counts with `range`",
            "write `for i in range(start, stop, step):`",
        ),
        ("for", "(") if line.kind(at) == Kind::In => (
            1..=1,
            "a `for` loop takes no parentheses",
            "write `for i in range(n):`",
        ),
        ("__global__", _) => (
            0..=0,
            "a kernel is a `def` marked `@kernel`",
            "write `@kernel`, and `def name(a, b):` on the next line",
        ),
        ("__shared__", _) => (
            0..=0,
            "shared memory comes from `shared.array`",
            "write `tile = shared.array(256, float32)`",
        ),
        ("function" | "func" | "fn" | "void" | "__device__", _)
            if at == 1 && line.has_after(0, Kind::OpenParen) =>
        {
            (
                0..=0,
                "a function starts with `def`",
                "write `def name(a, b):`",
            )
        }
        ("switch", _) => (
            0..=0,
            "`switch` is written `match`",
            "write `match x:`, and `case 1:` in its block",
        ),
        ("default", ":") => (0..=0, "`default` is written `case _`", "write `case _:`"),
        ("def", _) if at > 0 && line.is_c_type(at - 1) => (
            at - 1..=at - 1,
            "a parameter needs no type before it",
            "write the name alone, or as in `n: int`",
        ),
        _ if at > 0 && line.is_c_type(at - 1) => (
            at - 1..=at - 1,
            "a variable needs no declaration",
            "remove this word: `x = 0` creates `x`, with the type of its value",
        ),
        _ if line.text_before(at) == "print" && line.kind(at).is_atom() => (
            at - 1..=at - 1,
            "`print` needs parentheses",
            "write `print(…)`",
        ),
        _ if at >= 3
            && line.text(at - 3) == "("
            && line.text(at - 1) == ")"
            && matches!(line.text(at - 2), "int" | "float" | "double") =>
        {
            (
                at - 3..=at - 1,
                "a conversion is written as a call",
                "write `int(x)` or `float32(x)`",
            )
        }
        _ => return None,
    };
    let span = line.span(*tokens.start()).to(line.span(*tokens.end()));
    Some(syntax(span, message).help(help))
}

/// Operators of other languages, and what to write for each. Most are two tokens here.
const OPERATORS: [(&str, &str); 15] = [
    (
        "<<<",
        "launch a kernel with `name[blocks, threads](arguments)`",
    ),
    ("===", "write `==`"),
    ("!==", "write `!=`"),
    ("&&", "write `and`"),
    ("||", "write `or`"),
    ("++", "write `+= 1`, in a statement of its own"),
    ("--", "write `-= 1`, in a statement of its own"),
    ("<>", "write `!=`"),
    ("=<", "write `<=`"),
    ("=>", "write `>=`"),
    ("=!", "write `!=`"),
    (":=", "write `=`"),
    ("->", "write `.` to reach a member"),
    ("!", "write `not`"),
    ("?", "write `a if condition else b`"),
];

fn foreign_operator(line: &BrokenLine) -> Option<Diagnostic> {
    OPERATORS.into_iter().find_map(|(symbol, help)| {
        // The grammar stops inside the operator; or after it, since `i++` could go on as `i + +1`.
        let candidates = if matches!(symbol, "++" | "--") {
            [2, 2]
        } else {
            [1, 0]
        };
        let mut starts = candidates
            .into_iter()
            .filter_map(|back| line.at.checked_sub(back));
        let mut span = line.span(starts.find(|&start| line.spells(start, symbol))?);
        span.end = span.start + symbol.len() as u32;
        let is_the_cause = match symbol {
            "->" => line.kind(0) != Kind::Def,
            "!" => line.text(line.at) == "!",
            _ => true,
        };
        is_the_cause.then(|| syntax(span, format!("there is no `{symbol}` operator")).help(help))
    })
}

fn misused_symbol(line: &BrokenLine) -> Option<Diagnostic> {
    let at = line.at;
    let in_condition = matches!(
        line.kind(0),
        Kind::If | Kind::Elif | Kind::While | Kind::Assert | Kind::Return
    );
    let (message, help) = match line.text(at) {
        "=" if line.kind_before(at).ends_value()
            && (in_condition || line.enclosing(at).is_some())
            && line.kind(0) != Kind::Def =>
        {
            (
                "`=` assigns, and cannot be used here",
                "to compare two values, write `==`",
            )
        }
        "{" => return Some(brace_for_block(line.span(at))),
        "&" | "*"
            if !line.kind_before(at).ends_value()
                && line.kind(at + 1) == Kind::Name
                && line.span(at).end == line.span(at + 1).start =>
        {
            (
                "there are no pointers",
                "pass the array and an index, as in `atomic.add(a, i, 1)`",
            )
        }
        _ => return None,
    };
    Some(syntax(line.span(at), message).help(help))
}

fn misspelt_keyword(line: &BrokenLine) -> Option<Diagnostic> {
    const KEYWORDS: [&str; 13] = [
        "if", "elif", "else", "while", "for", "def", "return", "import", "from", "assert",
        "global", "and", "or",
    ];
    let has_block = line.kind(line.end() - 1) == Kind::Colon;
    let mut suspects = [0, line.at].into_iter().filter(|&index| {
        line.kind(index) == Kind::Name && (index > 0 || line.at == 1 || has_block)
    });
    suspects.find_map(|index| {
        let word = line.text(index);
        let meant = match word {
            "elseif" | "elsif" => "elif",
            _ => nearest(word, KEYWORDS)
                .filter(|meant| index == 0 || meant.eq_ignore_ascii_case(word))?,
        };
        Some(
            syntax(
                line.span(index),
                format!("{} is not a keyword", quoted(word)),
            )
            .suggest(line.span(index), Some(meant)),
        )
    })
}
