//! Where might a barrier order the two accesses of a race?
//!
//! The guesses go from the smallest change up: between the two, at the end of a loop around them,
//! both, and last a statement split into its read and its write. None is known to be legal yet.

use itertools::Itertools;
use tgc_assembler::OperandKind;
use tgc_assembler::outline::{self, Line, Role};
use tgc_compiler::nesting::{Form, Nesting, Statement};
use tgc_diagnostics::Span;

use super::{Document, Fix};
use crate::answers::Edit;

/// How many loops, from the innermost out, or other places are tried. Each costs a trial.
const MOST_PLACES: usize = 3;

pub(super) fn guesses(
    document: Document,
    nesting: &Nesting,
    earlier: Span,
    later: Span,
) -> Vec<Fix> {
    let writer = Writer {
        document,
        barrier: format!("{}syncthreads()", document.prefix()),
    };
    // In a loop, the access that is later in time may be the one that is written first.
    let [first, second] = [earlier.min(later), earlier.max(later)];
    let [upper, lower] = [first, second].map(|span| nesting.at(span.start as usize));
    let shared = upper.iter().zip(&lower).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return writer.across_functions(nesting, earlier, later);
    }
    let between = upper.get(shared).and_then(|statement| {
        let until = lower.get(shared).map_or(0, |it| it.range.start);
        writer.after(&last_access(document, nesting, statement, shared, until))
    });
    let loop_ends: Vec<Edit> = (upper.windows(2).take(shared).rev())
        .filter(|pair| pair[0].form == Form::Loop)
        .filter_map(|pair| writer.at_end_of_block(&pair[1]))
        .take(MOST_PLACES)
        .collect();
    let split = (shared == upper.len())
        .then(|| writer.split(&upper, second))
        .flatten();

    let barrier = &writer.barrier;
    let mut fixes = Vec::new();
    let mut guess = |title: String, edits| fixes.push(Fix::cure(title, edits));
    if let Some(edit) = between.clone() {
        let title = format!("Insert `{barrier}` between the two accesses");
        guess(title, vec![edit]);
    }
    for end in &loop_ends {
        let title = format!("Insert `{barrier}` at the end of the loop");
        guess(title, vec![end.clone()]);
    }
    if let Some(split) = split.clone() {
        guess(format!("Read first, and write after a `{barrier}`"), split);
    }
    for end in loop_ends {
        if let Some(edit) = between.clone() {
            let title =
                format!("Insert `{barrier}` between the two accesses and at the end of the loop");
            guess(title, vec![edit, end]);
        } else if let Some(split) = split.clone() {
            let title =
                format!("Read first, write after a `{barrier}`, and end the loop with another");
            guess(title, [split, vec![end]].concat());
        }
    }
    fixes
}

/// Of `first` and the statements after it at that depth, the last with a subscript before `until`.
/// One barrier there orders the accesses of them all, as when two tiles are loaded.
fn last_access(
    document: Document,
    nesting: &Nesting,
    first: &Statement,
    depth: usize,
    until: usize,
) -> Statement {
    let text = document.text();
    let between = text.get(first.range.end..until.min(first.block.end));
    // Past a way out, not every thread would arrive.
    let between = ["return", "break", "continue"]
        .iter()
        .fold(between.unwrap_or_default(), |text, exit| {
            text.split(exit).next().unwrap_or_default()
        });
    let end = first.range.end + between.len();
    let brackets = between.rmatch_indices('[');
    let mut holders =
        brackets.filter_map(|(at, _)| nesting.at(first.range.end + at).into_iter().nth(depth));
    let last = holders.find(|it| it.range.end <= end);
    last.unwrap_or_else(|| first.clone())
}

/// Writes barriers in the document's own spelling and indentation.
struct Writer<'a> {
    document: Document<'a>,
    barrier: String,
}

impl Writer<'_> {
    fn after(&self, statement: &Statement) -> Option<Edit> {
        self.below(statement.range.end, statement)
    }

    fn at_end_of_block(&self, member: &Statement) -> Option<Edit> {
        self.below(member.block.end, member)
    }

    /// A new line under the one that holds `offset`, indented as the block of `member` is.
    fn below(&self, offset: usize, member: &Statement) -> Option<Edit> {
        let indentation = self.document.indentation(member.block.start)?;
        let line = format!("\n{indentation}{}", self.barrier);
        Some(self.document.insert(self.document.line(offset).end, line))
    }

    fn before(&self, statement: &Statement) -> Option<Edit> {
        self.document
            .insert_line(statement.range.start, &self.barrier)
    }

    /// The calls between the two accesses are unknown, so the barrier goes next to one of them.
    fn across_functions(&self, nesting: &Nesting, earlier: Span, later: Span) -> Vec<Fix> {
        // The outermost statement is the `def`.
        let around = |span: Span| {
            let statements = nesting.at(span.start as usize);
            statements.into_iter().skip(1).take(MOST_PLACES)
        };
        let after = around(earlier).filter_map(|it| Some(("after the first", self.after(&it)?)));
        let before = around(later).filter_map(|it| Some(("before the second", self.before(&it)?)));
        let fix = |(place, edit)| {
            let title = format!("Insert `{}` {place} access", self.barrier);
            Fix::cure(title, vec![edit])
        };
        after.chain(before).map(fix).collect()
    }

    /// Turns `t[i] += t[j]` into a read, a barrier and a write. If the statement is all that an `if`
    /// holds, the barrier goes between two copies of the `if`, where every thread passes.
    fn split(&self, statements: &[Statement], read: Span) -> Option<Vec<Edit>> {
        let (document, text) = (self.document, self.document.text());
        let (store, outer) = statements.split_last()?;
        let Form::Store { value, .. } = &store.form else {
            return None;
        };
        if !value.contains(&(read.start as usize)) {
            return None;
        }
        let inner = document.indentation(store.range.start)?;
        let resume = match outer.last().map(|it| (&it.form, &it.range)) {
            Some((Form::Guard { condition }, guard)) if store.block == store.range => {
                // A condition that reads memory or calls might not hold the second time.
                if text[condition.clone()].contains(['[', '(', '\n']) {
                    return None;
                }
                let (outer, condition) =
                    (document.indentation(guard.start)?, &text[condition.clone()]);
                format!("{outer}{}\n{outer}if {condition}:", self.barrier)
            }
            _ => format!("{inner}{}", self.barrier),
        };
        let (name, computed) = (document.fresh_name("value"), &text[value.clone()]);
        let computed = if computed.contains('\n') {
            format!("({computed})")
        } else {
            computed.to_owned()
        };
        let write = &text[store.range.start..value.start];
        let lines = format!("{name} = {computed}\n{resume}\n{inner}{write}{name}");
        Some(vec![document.replace(store.range.start..value.end, lines)])
    }
}

/// A `SYNCB` goes before the later access, after the earlier one, or where threads join at a label.
pub(super) fn guesses_in_assembly(document: Document, earlier: Span, later: Span) -> Vec<Fix> {
    let lines = outline::read(document.text());
    if lines.iter().any(jumps_to_number) {
        return Vec::new();
    }
    let [earlier, later] =
        [earlier, later].map(|span| document.file.location(span.start).line as usize - 1);
    let next_instruction = |from: usize| lines[from..].iter().find(|line| line.is_instruction());
    let joins = (earlier + 1..later).filter(|&index| !lines[index].labels.is_empty());
    let edits = (joins.take(MOST_PLACES).chain([later, earlier + 1])).filter_map(|index| {
        let line = next_instruction(index.min(lines.len()))?;
        let head = &line.head.as_ref()?.range;
        let text = document.text();
        let before = &text[document.line(head.start).start..head.start];
        let blanks = before.replace(|it: char| !it.is_whitespace(), " ");
        let is_lower_case = text[head.clone()].starts_with(char::is_lowercase);
        let barrier = if is_lower_case { "syncb" } else { "SYNCB" };
        Some(document.insert(head.start, format!("{barrier}\n{blanks}")))
    });
    let fix = |edit| Fix::cure("Insert `SYNCB` between the two accesses", vec![edit]);
    edits.dedup().map(fix).collect()
}

/// A new instruction would move what such a branch goes to.
fn jumps_to_number(line: &Line) -> bool {
    line.instruction().is_some_and(|(opcode, _)| {
        let mut operands = opcode.specification().operands.iter().zip(&line.arguments);
        operands.any(|(operand, term)| {
            operand.1 == OperandKind::Target && matches!(term.role, Role::Other)
        })
    })
}
