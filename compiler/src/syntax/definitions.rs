//! Where are the functions of a Python file, whatever else it holds?
//!
//! This reads only tokens and indentation, so the code around a function may be any Python.

use std::ops::Range;

use super::ast::Function;
use super::lex::lexer::scan;
use super::lex::token::{Kind, Token};
use super::normalised_name;

/// A `def` without its decorators, or a `lambda`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Definition {
    /// The classes and functions that hold it, and then its own name.
    pub path: Vec<String>,
    pub text: Range<usize>,
}

impl Definition {
    pub(crate) fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }
}

/// A `def` or a `class` whose end is yet to come.
struct Open {
    indentation: usize,
    name: String,
    definition: Option<usize>,
}

/// In the order in which they start.
pub(crate) fn definitions(text: &str) -> Vec<Definition> {
    let tokens = scan(text, 0..text.len());
    let (mut found, mut open) = (Vec::<Definition>::new(), Vec::<Open>::new());
    let (mut brackets, mut line_start) = (0_usize, Some(0));
    let unclosed = unclosed_brackets(&tokens);
    for (index, token) in tokens.iter().enumerate() {
        if token.kind == Kind::Newline {
            line_start = Some(token.end as usize);
            continue;
        }
        // No bracket holds a `def`, so one that is never closed spoils only its own function.
        let is_header = matches!(token.kind, Kind::Def | Kind::Class);
        let starts_statement = line_start.take().filter(|_| brackets == 0 || is_header);
        let path = |open: &[Open], name: &str| {
            let outer = open.iter().map(|it| it.name.clone());
            outer.chain([name.to_owned()]).collect()
        };
        if let Some(start) = starts_statement {
            let indentation = token.start as usize - start;
            open.truncate(open.partition_point(|it| it.indentation < indentation));
            if let Some(name) = tokens.get(index + 1).filter(|_| is_header) {
                let name = normalised_name(&text[name.range()]);
                let definition = (token.kind == Kind::Def).then_some(found.len());
                found.extend(definition.map(|_| Definition {
                    path: path(&open, &name),
                    text: token.range(),
                }));
                open.push(Open {
                    indentation,
                    name,
                    definition,
                });
                brackets = 0;
            }
        }
        if token.kind == Kind::Lambda {
            found.push(Definition {
                path: path(&open, Function::LAMBDA),
                text: token.start as usize..lambda_end(&tokens[index..], brackets > 0),
            });
        }
        if unclosed.binary_search(&index).is_err() {
            brackets = brackets.saturating_add_signed(nesting(token.kind));
        }
        for definition in open.iter().filter_map(|it| it.definition) {
            found[definition].text.end = token.end as usize;
        }
    }
    found
}

/// Their places among the tokens. In a file that is being typed, each spoils only its own line.
fn unclosed_brackets(tokens: &[Token]) -> Vec<usize> {
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match nesting(token.kind) {
            1 => open.push(index),
            -1 => drop(open.pop()),
            _ => {}
        }
    }
    open
}

fn nesting(kind: Kind) -> isize {
    isize::from(kind.is_opener()) - isize::from(kind.opener().is_some())
}

/// Where the lambda ends that `tokens` start with. In a bracket, the end of a line does not end it.
fn lambda_end(tokens: &[Token], is_in_bracket: bool) -> usize {
    let (mut brackets, mut headers, mut end) = (0, 0, 0);
    for token in tokens {
        match token.kind {
            Kind::Newline if brackets > 0 || is_in_bracket => continue,
            _ if brackets > 0 => {}
            Kind::Lambda => headers += 1,
            Kind::Colon | Kind::Comma if headers > 0 => {
                headers -= usize::from(token.kind == Kind::Colon)
            }
            Kind::Colon | Kind::Comma | Kind::Semicolon | Kind::For | Kind::Newline => break,
            closer if closer.opener().is_some() => break,
            _ => {}
        }
        brackets += nesting(token.kind);
        end = token.end as usize;
    }
    end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn functions_are_found_among_any_python() {
        let text = indoc::indoc! {r#"
            with open(f"{name!r}") as file:
                table = {key: lambda a, b=(1, 2): a + b for key in file}
            class Solver:
                @cuda.jit(
            "void(int32[:])")
                def step(a):
                    """
            def quoted(): pass
                    """
            # A comment in the margin.
                    a[0] = (1 +
            2)
                limit = 3
            def make(n):
                def step(a): a[0] = n
                return cuda.reduce(lambda x, y:
                    x + y), step
        "#};
        let found = definitions(text).into_iter();
        let listed: Vec<_> = found
            .map(|it| format!("{}: {:?}", it.path.join("."), &text[it.text]))
            .collect();
        insta::assert_snapshot!(listed.join("\n"), @r#"
        lambda: "lambda a, b=(1, 2): a + b"
        Solver.step: "def step(a):\n        \"\"\"\ndef quoted(): pass\n        \"\"\"\n# A comment in the margin.\n        a[0] = (1 +\n2)"
        make: "def make(n):\n    def step(a): a[0] = n\n    return cuda.reduce(lambda x, y:\n        x + y), step"
        make.step: "def step(a): a[0] = n"
        make.lambda: "lambda x, y:\n        x + y"
        "#);
    }
}
