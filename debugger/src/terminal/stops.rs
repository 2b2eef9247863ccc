//! The commands that set and delete breakpoints and watchpoints.

use tgc_diagnostics::count;

use super::{Answer, number, numbers, source};
use crate::{Breakpoint, Frame, Session, Target};

/// Splits `12 if i > 3`.
fn split_condition(argument: &str) -> (&str, Option<&str>) {
    let is_edge = |next: Option<char>| next.is_none_or(|next| next.is_whitespace() || next == '(');
    let mut parts =
        (argument.match_indices("if")).map(|(at, _)| (&argument[..at], &argument[at + 2..]));
    parts
        .find(|(before, after)| {
            is_edge(before.chars().next_back()) && is_edge(after.chars().next())
        })
        .map_or((argument, None), |(before, after)| {
            (before.trim(), Some(after))
        })
}

pub(super) fn add(
    session: &mut Session,
    frame: Frame,
    argument: &str,
    is_temporary: bool,
) -> Answer {
    let (place, condition) = split_condition(argument);
    let mut breakpoint = if let Some(address) = place.strip_prefix('*') {
        session.break_at_address(number(address, "an instruction's address")?, condition)?
    } else if let Some(line) = source::line_named(session, frame, place)? {
        session.break_at_line(line, condition)?
    } else {
        session.break_at_function(place, condition)?
    };
    if is_temporary {
        session.make_temporary(breakpoint.number)?;
        breakpoint.is_temporary = true;
    }
    Ok(describe(session, &breakpoint) + "\n")
}

pub(super) fn watch(session: &mut Session, frame: Frame, argument: &str) -> Answer {
    let (element, condition) = split_condition(argument);
    let watchpoint = session.watch(frame, element, condition)?;
    Ok(describe(session, &watchpoint) + "\n")
}

pub(super) fn condition(session: &mut Session, argument: &str) -> Answer {
    let (breakpoint, test) = argument.split_once(' ').unwrap_or((argument, ""));
    let test = Some(test.trim()).filter(|test| !test.is_empty());
    session.set_condition(number(breakpoint, "a breakpoint's number")?, test)?;
    Ok(String::new())
}

pub(super) fn delete(session: &mut Session, argument: &str) -> Answer {
    let mut numbers = numbers(argument, "a breakpoint's number")?;
    if argument.is_empty() {
        numbers.extend(session.breakpoints().iter().map(|it| it.number));
    }
    numbers.into_iter().try_for_each(|it| session.delete(it))?;
    Ok(String::new())
}

pub(super) fn list(session: &Session) -> String {
    let breakpoints = session.breakpoints();
    if breakpoints.is_empty() {
        return "No breakpoints or watchpoints.\n".to_owned();
    }
    let row = |it: &Breakpoint| {
        let hits = count(it.hits as usize, "hit");
        format!("{}, {hits}\n", describe(session, it))
    };
    breakpoints.iter().map(row).collect()
}

fn describe(session: &Session, breakpoint: &Breakpoint) -> String {
    let kind = if breakpoint.is_temporary {
        "Temporary breakpoint"
    } else {
        "Breakpoint"
    };
    let number = breakpoint.number;
    let mut text = match &breakpoint.target {
        Target::Line(line) => format!("{kind} {number} at {}", source::name_line(session, *line)),
        Target::Instruction(address) => format!("{kind} {number} at instruction {address}"),
        Target::Element(element) => format!("Watchpoint {number} on {element}"),
    };
    if let Some(test) = &breakpoint.condition {
        text += &format!(" if {test}");
    }
    text
}
