//! The commands that show source, instructions and calls, and how a place is worded.

use std::path::Path;

use tgc_assembler::Function;
use tgc_diagnostics::visible;

use super::{Answer, number, threads};
use crate::{Disassembled, Frame, Line, Mistake, Place, Session, ThreadState};

const LINES_LISTED: u32 = 10;
const INSTRUCTIONS_ON_EACH_SIDE: u32 = 8;

pub(super) fn stack(session: &Session, thread: u32) -> Result<Vec<Place>, Mistake> {
    Some(session.stack(thread))
        .filter(|stack| !stack.is_empty())
        .ok_or_else(|| Mistake("the run has ended; step back first".to_owned()))
}

fn place(session: &Session, depth: usize) -> Option<Place> {
    session.stack(session.selected()).into_iter().nth(depth)
}

fn line_of(session: &Session, depth: usize) -> Option<Line> {
    place(session, depth)?.line
}

pub(super) fn name_line(session: &Session, line: Line) -> String {
    let file = session.program().sources[line.file].name();
    format!("{}:{}", visible(file), line.number)
}

pub(super) fn name_place(session: &Session, place: &Place) -> String {
    let function = visible(&place.function);
    match place.line {
        Some(line) => format!("{function} at {}", name_line(session, line)),
        None => format!("{function} at instruction {}", place.address),
    }
}

pub(super) fn quote(session: &Session, line: Line, mark: &str) -> String {
    let text = session.program().sources[line.file].line(line.number);
    let row = format!("{mark:2}{:>4}  {}", line.number, text.unwrap_or_default());
    format!("{}\n", visible(row.trim_end()))
}

/// The selected thread and the function of one of its calls.
pub(super) fn heading(session: &Session, depth: usize) -> Option<String> {
    let function = visible(&place(session, depth)?.function).into_owned();
    let thread = session.threads().swap_remove(session.selected() as usize);
    let (name, (_, state)) = (&thread.name, threads::describe(&thread));
    Some(match thread.state {
        ThreadState::Executing => format!("[{name}] {function}"),
        _ => format!("[{name}, {state}] {function}"),
    })
}

pub(super) fn current_line(session: &Session, depth: usize) -> String {
    line_of(session, depth).map_or(String::new(), |line| quote(session, line, "=>"))
}

/// The selected thread, one of its calls, and that call's line. Nothing once the run has finished.
pub(super) fn whereabouts(session: &Session, depth: usize) -> String {
    let Some(heading) = heading(session, depth) else {
        return String::new();
    };
    match line_of(session, depth) {
        Some(line) => {
            format!("{heading} at {}\n", name_line(session, line)) + &quote(session, line, "=>")
        }
        None => heading + "\n",
    }
}

pub(super) fn current_instruction(session: &Session) -> String {
    let addresses = place(session, 0).map_or(0..0, |place| place.address..place.address + 1);
    let instructions = session.disassemble(addresses);
    instructions.iter().map(|it| instruction(it, "")).collect()
}

fn instruction(instruction: &Disassembled, mark: &str) -> String {
    let address = format!("*{}", instruction.place.address);
    format!("{mark:2}{address:>10}  {}\n", visible(&instruction.text))
}

pub(super) fn backtrace(session: &Session, frame: Frame) -> Answer {
    let row = |(depth, place)| {
        let mark = if depth == frame.depth { "=>" } else { "" };
        format!("{mark:2} #{depth} {}\n", name_place(session, place))
    };
    let stack = stack(session, frame.thread)?;
    Ok(stack.iter().enumerate().map(row).collect())
}

/// The line that `12`, `sum.tk:12` or nothing at all means; `None` for any other text.
pub(super) fn line_named(
    session: &Session,
    frame: Frame,
    text: &str,
) -> Result<Option<Line>, Mistake> {
    let sources = &session.program().sources;
    let here = line_of(session, frame.depth);
    let (file, line) = match text.rsplit_once(':') {
        Some((name, line)) => {
            let mut files = sources.iter();
            let named = files.find(|(_, file)| Path::new(file.name()).ends_with(name));
            let missing = || Mistake(format!("the program has no file `{name}`"));
            (Some(named.ok_or_else(missing)?.0), line)
        }
        None if text.is_empty() => return Ok(stack(session, frame.thread)?[frame.depth].line),
        None if text.starts_with(|first: char| first.is_ascii_digit()) => {
            let first = sources.iter().next().map(|(file, _)| file);
            (here.map(|here| here.file).or(first), text)
        }
        None => return Ok(None),
    };
    let number = number(line, "a line's number")?;
    Ok(file.map(|file| Line { file, number }))
}

fn function<'a>(session: &Session<'a>, name: &str) -> Result<&'a Function, Mistake> {
    let mut functions = session.program().functions.iter();
    (functions.find(|function| function.name == name || function.source_name() == name))
        .ok_or_else(|| Mistake(format!("this run has no function `{name}`")))
}

/// `next` is where the last listing ended.
pub(super) fn list(
    session: &Session,
    frame: Frame,
    argument: &str,
    next: &mut Option<Line>,
) -> Answer {
    let first = match next.filter(|_| argument.is_empty()) {
        Some(next) => next,
        None => match line_named(session, frame, argument)? {
            Some(centre) => Line {
                number: centre.number.saturating_sub(LINES_LISTED / 2).max(1),
                ..centre
            },
            None => {
                let entry = session.disassemble(function(session, argument)?.code.clone());
                let line = entry.iter().find_map(|instruction| instruction.place.line);
                line.ok_or_else(|| Mistake(format!("`{argument}` has no source")))?
            }
        },
    };
    let file = &session.program().sources[first.file];
    let last = file.text().lines().count() as u32;
    if first.number > last {
        return Err(Mistake(format!("{} ends at line {last}", file.name())));
    }
    let end = (first.number + LINES_LISTED).min(last + 1);
    *next = Some(Line {
        number: end,
        ..first
    });
    let here = line_of(session, frame.depth);
    let lines = (first.number..end).map(|number| Line { number, ..first });
    Ok(lines
        .map(|line| quote(session, line, if Some(line) == here { "=>" } else { "" }))
        .collect())
}

pub(super) fn disassemble(session: &Session, frame: Frame, name: &str) -> Answer {
    let program = session.program();
    let addresses = if name.is_empty() {
        let here = stack(session, frame.thread)?[frame.depth].address;
        let code =
            (program.function_at(here)).map_or(0..u32::MAX, |id| program.function(id).code.clone());
        let start = here
            .saturating_sub(INSTRUCTIONS_ON_EACH_SIDE)
            .max(code.start);
        start..(here + INSTRUCTIONS_ON_EACH_SIDE + 1).min(code.end)
    } else {
        function(session, name)?.code.clone()
    };
    let here = place(session, frame.depth).map(|place| place.address);
    let (mut text, mut quoted) = (String::new(), None);
    for next in session.disassemble(addresses) {
        let Place { address, line, .. } = next.place;
        text.extend(next.labels.iter().map(|label| format!("{label}:\n")));
        // Hand-written assembly is its own source.
        if line != quoted && program.code[address as usize].span.is_some() {
            text.extend(line.map(|line| quote(session, line, "")));
            quoted = line;
        }
        text += &instruction(&next, if Some(address) == here { "=>" } else { "" });
    }
    Ok(text)
}
