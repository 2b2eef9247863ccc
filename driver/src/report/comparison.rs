//! Did a program do what a reference did? Faults are compared by kind, output by line, and arrays
//! by name.
//!
//! Integers and words must be equal. Floats need only be close, as NumPy's `isclose` has it, since
//! a right back end may round or add up in another order.

use std::collections::BTreeSet;

use serde::Serialize;
use tgc_assembler::Scalar;
use tgc_diagnostics::{Code, Diagnostic, FoundBy, count};
use tgc_simulator::{Array, Ending};

use crate::data::spell;
use crate::{Refusal, Report};

const RELATIVE_TOLERANCE: f64 = 1e-5;
const ABSOLUTE_TOLERANCE: f64 = 1e-8;

/// `--json` prints this as it is, so no field may go.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The first one, in how the run ended, its output, its arrays or its other faults.
    pub difference: Option<Difference>,
    /// What the reference gave to compare with, such as `2 lines of output`.
    pub compared: Vec<String>,
    /// Summed over threads and launches.
    pub instructions: u64,
    pub reference_instructions: u64,
    /// Those of the host code, which `instructions` leaves out.
    pub host_instructions: u64,
    pub reference_host_instructions: u64,
    /// Of all launches, for a report from [`crate::Prepared::profile`].
    pub cycles: Option<u64>,
    pub reference_cycles: Option<u64>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// Such as `line 2 of the output` or `out[1, 3]`.
    pub place: String,
    pub found: String,
    pub expected: String,
}

impl Comparison {
    /// Each run comes with what it printed. Refuses a reference that any program would match.
    pub fn of(
        (report, output): (&Report, &str),
        (reference, expected): (&Report, &str),
    ) -> Result<Self, Refusal> {
        // What a stopped run leaves in its arrays depends on how far each thread had come.
        let arrays = reference.arrays.as_deref().filter(|_| reference.finished());
        let arrays = arrays.unwrap_or_default();
        let (output, expected) = match fatal_fault(reference) {
            Some(fault) if fault.code == Code::Timeout => common_lines(output, expected),
            _ => (output, expected),
        };
        let mut compared = Vec::new();
        if !expected.is_empty() {
            let lines = count(expected.lines().count(), "line");
            compared.push(format!("{lines} of output"));
        }
        compared.extend(arrays.iter().map(|(name, _)| format!("`{name}`")));
        compared.extend(
            faults(reference)
                .iter()
                .map(|code| format!("the fault `{code}`")),
        );
        if compared.is_empty() && reference.finished() {
            let message = "the reference prints nothing and leaves no arrays to compare with";
            let help = "print its results, or launch a kernel with `--threads` and `--arg`";
            return Err(Refusal::new(message).help(help));
        }
        let difference = in_ending(report, reference)
            .or_else(|| in_output(output, expected))
            .or_else(|| in_arrays(report.arrays.as_deref().unwrap_or_default(), arrays))
            .or_else(|| in_faults(report, reference));
        let instructions = |run: &Report| run.launches.iter().map(|it| it.instructions).sum();
        Ok(Self {
            difference,
            compared,
            instructions: instructions(report),
            reference_instructions: instructions(reference),
            host_instructions: report.host_instructions,
            reference_host_instructions: reference.host_instructions,
            cycles: report.cycles,
            reference_cycles: reference.cycles,
        })
    }

    /// How floats are compared, in words.
    pub fn float_rule() -> String {
        format!(
            "floats may differ by {ABSOLUTE_TOLERANCE:e} + {RELATIVE_TOLERANCE:e} * |reference|"
        )
    }
}

impl Difference {
    fn new(
        place: impl Into<String>,
        found: impl Into<String>,
        expected: impl Into<String>,
    ) -> Self {
        Self {
            place: place.into(),
            found: found.into(),
            expected: expected.into(),
        }
    }
}

/// The errors that a run met. Those of analysis do not count, since assembly is not analysed.
fn errors(run: &Report) -> impl Iterator<Item = &Diagnostic> {
    let found = run.findings.diagnostics().iter();
    found.filter(|it| it.is_error() && it.found_by == FoundBy::Simulation)
}

fn faults(run: &Report) -> BTreeSet<Code> {
    errors(run).map(|error| error.code).collect()
}

fn fatal_fault(run: &Report) -> Option<&Diagnostic> {
    errors(run)
        .last()
        .filter(|_| run.ending == Some(Ending::Faulted))
}

fn in_ending(report: &Report, reference: &Report) -> Option<Difference> {
    if let (Some(found), Some(expected)) = (fatal_fault(report), fatal_fault(reference)) {
        return in_fatal_fault(found, expected).or_else(|| {
            let [one, other] = [report, reference].map(|it| it.launches.len());
            (one != other && expected.code != Code::Timeout).then(|| {
                let place = "the number of launches up to the fault";
                Difference::new(place, one.to_string(), other.to_string())
            })
        });
    }
    let [found, expected] = [report, reference].map(|run| match run.finished() {
        true => "finished",
        false => "stopped",
    });
    (!report.finished() || !reference.finished())
        .then(|| Difference::new("the run", found, expected))
}

fn in_fatal_fault(found: &Diagnostic, expected: &Diagnostic) -> Option<Difference> {
    // These name the thread and the values at fault. Others tell of the code, which may differ.
    let is_about_values = matches!(
        expected.code,
        Code::OutOfBounds | Code::DivisionByZero | Code::AssertionFailed | Code::BadLaunch
    );
    let spell = |fault: &Diagnostic| format!("{}: {}", fault.code, fault.message);
    (found.code != expected.code || (is_about_values && found.message != expected.message)).then(
        || {
            Difference::new(
                "the fault that stopped the run",
                spell(found),
                spell(expected),
            )
        },
    )
}

fn in_faults(report: &Report, reference: &Report) -> Option<Difference> {
    let (found, expected) = (faults(report), faults(reference));
    let code = found.symmetric_difference(&expected).next()?;
    let [found, expected] = [&found, &expected].map(|all| match all.contains(code) {
        true => "found",
        false => "not found",
    });
    Some(Difference::new(
        format!("the fault `{code}`"),
        found,
        expected,
    ))
}

fn in_arrays(found: &[(String, Array)], expected: &[(String, Array)]) -> Option<Difference> {
    expected.iter().find_map(|(name, expected)| {
        match found.iter().find(|(other, _)| other == name) {
            Some((_, found)) => in_array(name, found, expected),
            None => Some(Difference::new(name, "no such array", "an array")),
        }
    })
}

fn in_array(name: &str, found: &Array, expected: &Array) -> Option<Difference> {
    let shape_of = |array: &Array| array.placement().shape;
    if shape_of(found) != shape_of(expected) {
        let shape = |array: &Array| format!("{:?}", shape_of(array));
        let place = format!("the shape of {name}");
        return Some(Difference::new(place, shape(found), shape(expected)));
    }
    let mut pairs = found.scalars().zip(expected.scalars()).enumerate();
    let (mut flat, (one, other)) = pairs.find(|&(_, (one, other))| !numbers_match(one, other))?;
    let mut index = Vec::new();
    for &size in shape_of(expected).iter().rev() {
        index.insert(0, flat % size as usize);
        flat /= size as usize;
    }
    let place = format!("{name}{index:?}");
    Some(Difference::new(place, spell(one), spell(other)))
}

/// By value, since a bare program has only `int32`, whatever the reference's arrays hold.
fn numbers_match(found: Scalar, expected: Scalar) -> bool {
    let mut parts = found.parts().into_iter().zip(expected.parts());
    parts.all(
        |(found, expected)| match (found.integer(), expected.integer()) {
            (None, None) => is_close(found.as_f64(), expected.as_f64()),
            (Some(found), Some(expected)) => found == expected,
            _ => found.as_f64() == expected.as_f64(),
        },
    )
}

fn is_close(found: f64, expected: f64) -> bool {
    if !expected.is_finite() {
        return found == expected || (found.is_nan() && expected.is_nan());
    }
    (found - expected).abs() <= ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * expected.abs()
}

/// The quicker of two endless programs prints more, so only the lines that both have count.
fn common_lines<'a>(one: &'a str, other: &'a str) -> (&'a str, &'a str) {
    let ends = one.match_indices('\n').zip(other.match_indices('\n'));
    ends.last()
        .map_or(("", ""), |((a, _), (b, _))| (&one[..=a], &other[..=b]))
}

fn in_output(found: &str, expected: &str) -> Option<Difference> {
    // With their ends, so that a missing last newline counts.
    let (mut found, mut expected) = (found.split_inclusive('\n'), expected.split_inclusive('\n'));
    let mut number = 0;
    loop {
        number += 1;
        match (found.next(), expected.next()) {
            (None, None) => return None,
            (Some(one), Some(other)) if lines_match(one, other) => {}
            (one, other) => {
                let show =
                    |line: Option<&str>| line.map_or("nothing".into(), |it| format!("{it:?}"));
                let place = format!("line {number} of the output");
                return Some(Difference::new(place, show(one), show(other)));
            }
        }
    }
}

/// Blanks do not count in a line with floats, since an array pads its floats to one width.
fn lines_match(found: &str, expected: &str) -> bool {
    let words_match = |(one, other): (&str, &str)| match (float(one), float(other)) {
        (Some(one), Some(other)) => is_close(one, other),
        _ => one == other,
    };
    found == expected
        || (words(expected).any(|word| float(word).is_some())
            && words(found).count() == words(expected).count()
            && words(found).zip(words(expected)).all(words_match))
}

/// The words and numbers of a line, and each other character but a blank.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let is_mark = |character: char| !character.is_alphanumeric() && !"+-.".contains(character);
    line.split_inclusive(is_mark)
        .flat_map(move |piece| {
            let (word, mark) = piece.split_at(piece.trim_end_matches(is_mark).len());
            [word, mark]
        })
        .filter(|word| !matches!(*word, "" | " "))
}

fn float(word: &str) -> Option<f64> {
    word.parse().ok().filter(|_| word.contains(['.', 'e']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_floats_may_differ_in_a_line() {
        for (found, expected, matches) in [
            ("x=0.30000001\n", "x=0.3\n", true),
            ("[1.0000001 2.       ]\n", "[1. 2.]\n", true),
            ("1e-09 -0.0\n", "0.0 0.0\n", true),
            ("0.3001\n", "0.3\n", false),
            ("1000001 0.5\n", "1000000 0.5\n", false),
            ("1\n", "1.0\n", false),
            ("y=0.3\n", "x=0.3\n", false),
            ("1  2\n", "1 2\n", false),
            ("0.3", "0.3\n", false),
            ("nan\n", "0.3\n", false),
        ] {
            assert_eq!(lines_match(found, expected), matches, "{found}");
        }
    }

    #[test]
    fn what_is_not_finite_matches_only_itself() {
        let special = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e300];
        for (row, &found) in special.iter().enumerate() {
            for (column, &expected) in special.iter().enumerate() {
                assert_eq!(is_close(found, expected), row == column);
            }
        }
    }
}
