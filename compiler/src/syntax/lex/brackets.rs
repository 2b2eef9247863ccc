//! Which bracket closes which?
//!
//! Lines join inside brackets, so one that is never closed would swallow the rest of the file.
//! Pairing them first lets `layout` end such a statement where the next one seems to start.

use super::token::{Kind, Token};
use crate::syntax::report::{GaveUp, Report, brace_for_block, too_deep};
use crate::syntax::{MAX_NESTING, Source};

struct Open {
    index: usize,
    kind: Kind,
    line: usize,
    /// How deep the pairs inside it go.
    depth: usize,
}

/// For each token that is an opening bracket, the index of the token that closes it, if any does.
/// Braces around a block, as in C, are reported and rewritten to the colon that was meant.
pub(in crate::syntax) fn pair(
    source: Source,
    tokens: &mut [Token],
    report: &mut Report,
) -> Result<Vec<Option<u32>>, GaveUp> {
    let mut closers = vec![None; tokens.len()];
    let mut open: Vec<Open> = Vec::new();
    let (mut line, mut open_blocks) = (0, 0);
    for index in 0..tokens.len() {
        let Token { kind, .. } = tokens[index];
        match kind {
            Kind::Newline => line += 1,
            Kind::OpenBrace if opens_block(source, tokens, index) => {
                report.add(brace_for_block(source.span_of(tokens[index])));
                tokens[index].kind = Kind::Colon;
                if tokens[index - 1].kind == Kind::Newline {
                    tokens[index - 1].kind = Kind::Continuation;
                }
                open_blocks += 1;
            }
            Kind::CloseBrace if open.is_empty() && open_blocks > 0 => {
                tokens[index].kind = Kind::BlockEnd;
                open_blocks -= 1;
            }
            _ if kind.is_opener() => open.push(Open {
                index,
                kind,
                line,
                depth: 0,
            }),
            _ if kind.only_starts_statement()
                && index > 0
                && tokens[index - 1].kind == Kind::Newline =>
            {
                open.clear()
            }
            _ => {}
        }
        let Some(wanted) = kind.opener() else {
            continue;
        };
        // A bracket of the wrong shape closes one too; `recover` reports it.
        while let Some(closed) = open.pop() {
            closers[closed.index] = Some(index as u32);
            if closed.depth >= MAX_NESTING {
                return Err(
                    report.give_up(too_deep(source.span_of(tokens[closed.index]), "brackets"))
                );
            }
            let Some(outer) = open.last_mut() else { break };
            outer.depth = outer.depth.max(closed.depth + 1);
            let also_closes_outer =
                closed.kind != wanted && outer.kind == wanted && outer.line == line;
            if !also_closes_outer {
                break;
            }
        }
    }
    Ok(closers)
}

/// Whether the `{` at `index` ends a line such as `if (a < b) {`, or stands alone below it.
/// No dictionary can start in either place.
fn opens_block(source: Source, tokens: &[Token], index: usize) -> bool {
    let ends_line = tokens
        .get(index + 1)
        .is_none_or(|next| next.kind == Kind::Newline);
    ends_line
        && match &tokens[..index] {
            [.., before, last] if last.kind == Kind::Else => {
                matches!(before.kind, Kind::Newline | Kind::BlockEnd)
            }
            [header @ .., last] if last.kind == Kind::Newline => lacks_colon(header),
            [.., last] => {
                last.kind.ends_value() && !matches!(source.text_of(*last), "match" | "case")
            }
            [] => false,
        }
}

/// Whether the last line of `tokens` is a header such as `if (a < b)`, `else` or `void f()`.
fn lacks_colon(tokens: &[Token]) -> bool {
    let line = tokens
        .rsplit(|token| token.kind == Kind::Newline)
        .next()
        .unwrap_or_default();
    match line.iter().map(|token| token.kind).collect::<Vec<_>>()[..] {
        [Kind::Else] | [Kind::Name, Kind::Name, .., Kind::CloseParen] => true,
        [
            Kind::If | Kind::Elif | Kind::Else | Kind::While | Kind::For | Kind::Def,
            ref rest @ ..,
            last,
        ] => last.ends_value() && !rest.contains(&Kind::Colon),
        _ => false,
    }
}
