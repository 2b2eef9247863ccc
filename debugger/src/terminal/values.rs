//! The commands that show values and memory in one thread.

use tgc_diagnostics::with_commas;
use tgc_simulator::Monitor;

use super::{Answer, number_or, source};
use crate::expression::{Scalar, UNWRITTEN};
use crate::{Frame, Mistake, Session, Variable, Write};

const WORDS_IN_ROW: usize = 8;
const MOST_EXAMINED: u32 = 65_536;

pub(super) fn print(session: &Session, frame: Frame, argument: &str) -> Answer {
    let (is_hexadecimal, expression) =
        (argument.strip_prefix("/x")).map_or((false, argument), |rest| (true, rest));
    let Variable { name, value, .. } = session.evaluate(frame, expression)?;
    Ok(match value.parse() {
        Ok(integer) if is_hexadecimal => {
            format!("{name} = {}\n", hexadecimal(Scalar::Integer(integer)))
        }
        _ => format!("{name} = {value}\n"),
    })
}

pub(super) fn table(variables: &[Variable], noun: &str) -> String {
    if variables.is_empty() {
        return format!("No {noun} here.\n");
    }
    let row = |variable: &Variable| match variable.length {
        Some(_) => format!(
            "{}: {} = {}\n",
            variable.name, variable.type_name, variable.value
        ),
        None => format!("{} = {}\n", variable.name, variable.value),
    };
    variables.iter().map(row).collect()
}

pub(super) fn who(session: &mut Session, frame: Frame, element: &str, monitor: &Monitor) -> Answer {
    Ok(match session.last_write(frame, element, monitor)? {
        Some(last) => write(session, &last, "wrote"),
        None => format!("Nothing has written {element} so far.\n"),
    })
}

pub(super) fn write(session: &Session, write: &Write, verb: &str) -> String {
    let (thread, element, new) = (&write.thread, &write.element, &write.new);
    let old = (write.old.as_ref()).map_or(String::new(), |old| format!(" over {old}"));
    let step = with_commas(write.step);
    let place = source::name_place(session, &write.place);
    let line = (write.place.line).map_or(String::new(), |line| source::quote(session, line, ""));
    format!("{thread} {verb} {element} = {new}{old}, at step {step}, in {place}\n{line}")
}

/// `x/16x START`.
pub(super) fn examine(session: &Session, frame: Frame, argument: &str) -> Answer {
    let (format, start) = match argument.strip_prefix('/') {
        Some(rest) => rest.split_once(' ').unwrap_or((rest, "")),
        None => ("", argument),
    };
    let letters = format.trim_start_matches(|character: char| character.is_ascii_digit());
    let digits = &format[..format.len() - letters.len()];
    let count = number_or(digits, WORDS_IN_ROW as u32, "a count")?;
    let show: fn(Scalar) -> String = match letters.trim_matches('w') {
        "" | "d" => |value| value.to_string(),
        "x" => hexadecimal,
        "f" => |value| match value {
            Scalar::Integer(bits) => Scalar::Float32(f32::from_bits(bits as u32)).to_string(),
            _ => value.to_string(),
        },
        _ => {
            return Err(Mistake(format!(
                "`{letters}` is not a format; there are `d`, `x` and `f`"
            )));
        }
    };
    let (space, elements) = session.memory(frame, start, count.min(MOST_EXAMINED))?;
    let show = |value: Option<Scalar>| value.map_or(UNWRITTEN.to_owned(), show);
    let cells: Vec<_> = (elements.into_iter().map(|(at, value)| (at, show(value)))).collect();
    let width = cells.iter().map(|(_, cell)| cell.len()).max().unwrap_or(0);
    let mut text = String::new();
    for row in cells.chunks(WORDS_IN_ROW) {
        text += &format!("{} {:>5}:", space.name(), row[0].0);
        text.extend(row.iter().map(|(_, cell)| format!(" {cell:>width$}")));
        text.push('\n');
    }
    Ok(text)
}

/// The bits, in one word where they fit.
fn hexadecimal(value: Scalar) -> String {
    match (value, value.integer()) {
        (Scalar::Other(other), _) => {
            let parts = other.stored().map(|part| format!("{:#010x}", part.bits()));
            parts.collect::<Vec<_>>().join("/")
        }
        (Scalar::Float32(float), _) => format!("{:#010x}", float.to_bits()),
        (_, Some(integer)) if integer == i64::from(integer as i32) => {
            format!("{:#010x}", integer as i32)
        }
        (_, Some(integer)) => format!("{integer:#010x}"),
        _ => format!("{:#018x}", value.float().to_bits()),
    }
}
