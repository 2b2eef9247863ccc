//! Grading where one answer is right: where does the student's JSON first differ from ours?

use serde_json::Value;

use super::{Mark, Task, sides};

/// A longer value would bury the difference.
const MOST_QUOTED: usize = 200;

/// The order of fields does not count, nor does a field that `expected` lacks.
pub(super) fn task(input: String, readable: String, expected: Value) -> Task {
    Task {
        input,
        readable,
        expected: Some(format!("{expected:#}\n")),
        judge: Box::new(move |output| {
            difference("", Some(&parse(output)?), Some(&expected)).map_or(Ok(Mark::FULL), Err)
        }),
    }
}

pub(super) fn parse(output: &str) -> Result<Value, String> {
    serde_json::from_str(output).map_err(|error| format!("the output is not JSON: {error}"))
}

fn difference(path: &str, found: Option<&Value>, expected: Option<&Value>) -> Option<String> {
    let here = || {
        let place = path.strip_prefix('.').unwrap_or("the top");
        sides(place, &quote(found), &quote(expected))
    };
    match (found, expected) {
        (Some(Value::Array(found)), Some(Value::Array(expected))) => (0..found
            .len()
            .max(expected.len()))
            .find_map(|at| difference(&format!("{path}[{at}]"), found.get(at), expected.get(at))),
        (Some(Value::Object(found)), Some(Value::Object(expected))) => {
            // A node of the wrong kind differs in every field, and the kind is what explains that.
            let mut fields = Vec::from_iter(expected);
            fields.sort_by_key(|&(name, value)| (name != "kind", !is_nested(value), start(value)));
            let inner = fields.iter().find_map(|&(name, value)| {
                difference(&format!("{path}.{name}"), found.get(name), Some(value))
            })?;
            // A token says more as a whole than by one field.
            let is_flat = !expected.values().any(is_nested);
            Some(if is_flat { here() } else { inner })
        }
        // Many languages write the float 1.0 as `1`.
        (Some(Value::Number(found)), Some(Value::Number(expected))) if expected.is_f64() => {
            (found.as_f64() != expected.as_f64()).then(here)
        }
        _ => (found != expected).then(here),
    }
}

fn is_nested(value: &Value) -> bool {
    value.is_array() || value.is_object()
}

/// Where a part of a tree starts, so that parts are compared in the order of the source.
fn start(value: &Value) -> (Option<u64>, Option<u64>) {
    let node = value.get(0).unwrap_or(value);
    (node["line"].as_u64(), node["column"].as_u64())
}

fn quote(value: Option<&Value>) -> String {
    let mut text = value.map_or("nothing".to_owned(), Value::to_string);
    if text.len() > MOST_QUOTED {
        text.truncate(text.floor_char_boundary(MOST_QUOTED));
        text.push('…');
    }
    text
}
