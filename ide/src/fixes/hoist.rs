//! How does a barrier get out of an `if` that only some threads enter?
//!
//! The `if` is written twice: what its arms do before the barrier, then the barrier, then the rest.
//! Around a `for` loop, it changes places with the loop first. A condition that might not hold the second time is kept in a variable.

use std::iter::zip;

use tgc_compiler::nesting::{Form, Nesting, Statement};
use tgc_diagnostics::Span;

use super::{Document, Fix};
use crate::answers::Edit;
use crate::source::cursor::is_in_word;

const KEPT_CONDITION: &str = "takes_part";

/// An `if`, an `elif` or an `else`, in whole lines.
#[derive(Default)]
struct Arm<'a> {
    header: String,
    body: Vec<&'a str>,
    /// Which line of the body is its first barrier.
    barrier: Option<usize>,
}

struct Branch<'a> {
    document: Document<'a>,
    indentation: &'a str,
    arms: Vec<Arm<'a>>,
}

/// An arm with no barrier may belong before it or after it, so there may be two guesses.
pub(super) fn guesses(document: Document, nesting: &Nesting, barrier: Span) -> Vec<Fix> {
    let statements = nesting.at(barrier.start as usize);
    let [.., whole, own] = &statements[..] else {
        return Vec::new();
    };
    let call = &document.text()[own.range.clone()];
    let is_barrier = call.strip_suffix("syncthreads()").is_some_and(|before| {
        let is_path = before.chars().all(|it| is_in_word(it) || it == '.');
        is_path && !before.ends_with(is_in_word)
    });
    let title = format!("Move `{call}` out of the `if`");
    if whole.form == Form::Loop {
        let edit = into_loop(document, &statements).filter(|_| is_barrier);
        return Vec::from_iter(edit.map(|edit| Fix::cure(title, vec![edit])));
    }
    let depth = statements.len() - 1;
    let Some(branch) = Branch::read(document, nesting, whole, depth, call).filter(|_| is_barrier)
    else {
        return Vec::new();
    };
    let mut texts: Vec<String> = [true, false]
        .iter()
        .filter_map(|&it| branch.split(it))
        .collect();
    texts.dedup();
    let lines = document.line(whole.range.start).start..document.line(whole.range.end).end;
    let fix = |text| {
        let edit = document.replace(lines.clone(), text);
        Fix::cure(&title, vec![edit])
    };
    texts.into_iter().map(fix).collect()
}

/// Turns `if c:` around `for`, which holds the barrier, into `for` around `if c:`.
fn into_loop(document: Document, statements: &[Statement]) -> Option<Edit> {
    let ([.., guard, looping, own], text) = (statements, document.text()) else {
        return None;
    };
    let Form::Guard { condition } = &guard.form else {
        return None;
    };
    if first_word(&text[looping.range.clone()]) != "for" {
        return None;
    }
    let outer = document.indentation(guard.range.start)?;
    let inner = document.indentation(looping.range.start)?;
    let whole = document.line(guard.range.start).start..document.line(guard.range.end).end;
    let [header, last] = [looping.range.start, looping.range.end].map(|it| document.line(it));
    let before = text.get(document.line(condition.end).end + 1..header.start)?;
    let (body, after) = (&text[header.end..last.end], &text[last.end..whole.end]);
    // The loop's header must be one line, and it may have no `else`.
    let rest = text.get(header.end..own.block.start)?;
    if has_code(&rest.lines().collect::<Vec<_>>()) || own.block.end != looping.range.end {
        return None;
    }

    let (mut condition, mut new) = (text[condition.clone()].to_owned(), String::new());
    let lines: Vec<&str> = [before, &text[header.start..last.end]]
        .iter()
        .flat_map(|it| it.lines())
        .collect();
    if may_change(&condition, &lines) {
        let name = document.fresh_name(KEPT_CONDITION);
        new += &format!("{outer}{name} = {condition}\n");
        condition = name;
    }
    if has_code(&before.lines().collect::<Vec<_>>()) {
        new += &format!("{outer}if {condition}:\n");
    }
    let header = text[header].trim_start();
    new += &format!("{before}{outer}{header}\n{inner}if {condition}:{body}");
    if !after.is_empty() {
        new += &format!("\n{outer}if {condition}:{after}");
    }
    Some(document.replace(whole, new))
}

impl<'a> Branch<'a> {
    /// `None` unless `whole` is an `if`. The statements of its arms lie at `depth`.
    fn read(
        document: Document<'a>,
        nesting: &Nesting,
        whole: &Statement,
        depth: usize,
        call: &str,
    ) -> Option<Self> {
        let text = document.text();
        let indentation = document.indentation(whole.range.start)?;
        if first_word(&text[whole.range.clone()]) != "if" {
            return None;
        }
        let mut arms: Vec<Arm> = Vec::new();
        let mut start = document.line(whole.range.start).start;
        for line in text[start..document.line(whole.range.end).end].split('\n') {
            let code = line.trim_start();
            let offset = start + line.len() - code.len();
            start += line.len() + 1;
            let is_header = has_code(&[line]) && nesting.at(offset).len() <= depth;
            if is_header
                && line.strip_suffix(code) == Some(indentation)
                && matches!(first_word(code), "if" | "elif" | "else")
            {
                arms.push(Arm::default());
            }
            let arm = arms.last_mut()?;
            if is_header {
                arm.header += &format!("{line}\n");
                continue;
            }
            let is_alone = code
                .strip_prefix(call)
                .is_some_and(|rest| !has_code(&[rest]));
            if is_alone && nesting.at(offset).len() == depth + 1 {
                arm.barrier.get_or_insert(arm.body.len());
            }
            arm.body.push(line);
        }
        Some(Self {
            document,
            indentation,
            arms,
        })
    }

    /// The text that takes the place of the `if`.
    fn split(&self, others_go_first: bool) -> Option<String> {
        let (before, after): (Vec<&[&str]>, Vec<&[&str]>) = (self.arms.iter())
            .map(|arm| match arm.barrier {
                Some(line) => (&arm.body[..line], &arm.body[line + 1..]),
                None => arm
                    .body
                    .split_at(if others_go_first { arm.body.len() } else { 0 }),
            })
            .unzip();
        let barrier = self.arms.iter().find_map(|it| Some(it.body[it.barrier?]))?;
        let mut headers: Vec<String> = self.arms.iter().map(|it| it.header.clone()).collect();
        let mut conditions: Vec<String> = Vec::new();
        for header in &headers {
            conditions.extend(Some(self.condition(header)?).filter(|it| !it.is_empty()));
        }
        let (indentation, mut text) = (self.indentation, String::new());
        let may_differ = |condition: &String| may_change(condition, &before.concat());
        if has_code(&after.concat()) && conditions.iter().any(may_differ) {
            // An `elif` may not be worked out unless the tests above it have failed.
            let [condition] = &mut conditions[..] else {
                return None;
            };
            let name = self.document.fresh_name(KEPT_CONDITION);
            text += &format!("{indentation}{name} = {condition}\n");
            let (_, rest) = headers[0].split_once("if")?;
            let rest = rest.trim_start().strip_prefix(condition.as_str())?;
            headers[0] = format!("{indentation}if {name}{rest}");
            *condition = name;
        }
        text += &self.half(&headers, &conditions, &before);
        text += &format!("{indentation}{}\n", barrier.trim_start());
        text += &self.half(&headers, &conditions, &after);
        Some(text.trim_end().to_owned())
    }

    /// Empty for an `else`, and `None` for an arm whose body follows the colon.
    fn condition(&self, header: &str) -> Option<String> {
        let header = header.trim();
        let comments = self.document.comments(header);
        let trailing = comments.last().filter(|it| it.end == header.len());
        let code = header[..trailing.map_or(header.len(), |it| it.start)].trim_end();
        let condition = &code.strip_suffix(':')?[first_word(code).len()..];
        Some(condition.trim().to_owned())
    }

    /// The arms as far as the last that has anything to do.
    fn half(&self, headers: &[String], conditions: &[String], bodies: &[&[&str]]) -> String {
        let needed = bodies.iter().rposition(|it| has_code(it));
        let is_only_else = conditions.len() == 1 && needed == Some(1) && !has_code(bodies[0]);
        let mut text = String::new();
        for (index, (arm, body)) in zip(&self.arms, bodies).enumerate() {
            if is_only_else && index == 1 {
                text += &format!("{}if not ({}):\n", self.indentation, conditions[0]);
            } else if !is_only_else && Some(index) <= needed {
                text += &headers[index];
                if !has_code(body) {
                    let first = arm.body.iter().find(|it| has_code(&[it])).unwrap_or(&"");
                    text += &format!("{}pass\n", &first[..first.len() - first.trim_start().len()]);
                }
            }
            text.extend(body.iter().flat_map(|line| [line, "\n"]));
        }
        text
    }
}

/// Whether a condition reads memory, calls, or has a name that these lines may assign.
fn may_change(condition: &str, lines: &[&str]) -> bool {
    let calls = |(at, _)| condition[..at].ends_with(is_in_word);
    let assigns = |line: &&str| {
        let end = match first_word(line.trim_start()) {
            "for" | "case" => line.len(),
            _ => line.rfind('=').unwrap_or(0),
        };
        // What stands in brackets is only read.
        let mut targets = line[..end].split(']').filter_map(|it| it.split('[').next());
        targets.any(|it| words(it).any(|name| words(condition).any(|used| used == name)))
    };
    condition.contains('[') || condition.match_indices('(').any(calls) || lines.iter().any(assigns)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it| !is_in_word(it)).filter(|it| !it.is_empty())
}

fn first_word(text: &str) -> &str {
    text.split(|it| !is_in_word(it)).next().unwrap_or_default()
}

fn has_code(lines: &[&str]) -> bool {
    let starts = lines.iter().map(|line| line.trim_start().chars().next());
    starts.flatten().any(|first| first != '#')
}
