//! How did a run end? The emitted host says so after the PEs' output, in one of two forms:
//!
//! ```text
//! mimd: results 0 1 4 9
//!
//! mimd: fault 4 in PE 3 at pc 17: stack overflow
//!   at fact.tk:5
//! ```

use std::fmt;

use crate::instructions;

/// What the host's report starts with. The report holds it only once.
pub const MARKER: &str = "mimd: ";

/// The states of a PE that has no fault. Those of the faults follow them.
pub(super) const STATES: [&str; 4] = ["RUNNING", "AT_BARRIER", "AT_SERVICE", "EXITED"];

/// What a run of an emitted file printed, taken apart.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    pub output: String,
    /// The result of each PE, or the fault of the lowest PE that had one.
    pub end: Result<Vec<i32>, Fault>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    pub kind: FaultKind,
    pub pe: u32,
    /// The address of the instruction.
    pub pc: u32,
    /// What happened, with the value at fault or the assertion's own text.
    pub message: String,
}

/// Why a PE stopped before its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    StackOverflow,
    StackUnderflow,
    BadAddress,
    BadPe,
    OutOfBounds,
    BadReturn,
    DivisionByZero,
    NegativeCount,
    AssertionFailed,
    Timeout,
}

impl FaultKind {
    /// In the order of their states.
    pub(super) const ALL: [Self; 10] = [
        Self::StackOverflow,
        Self::StackUnderflow,
        Self::BadAddress,
        Self::BadPe,
        Self::OutOfBounds,
        Self::BadReturn,
        Self::DivisionByZero,
        Self::NegativeCount,
        Self::AssertionFailed,
        Self::Timeout,
    ];

    /// The name of its state.
    pub(super) fn name(self) -> &'static str {
        use instructions::Fault as Check;
        match self {
            Self::StackOverflow => Check::StackOverflow.name(),
            Self::StackUnderflow => Check::StackUnderflow.name(),
            Self::BadAddress => Check::BadAddress.name(),
            Self::BadPe => Check::BadPe.name(),
            Self::OutOfBounds => Check::BadIndex.name(),
            Self::BadReturn => Check::BadReturn.name(),
            Self::DivisionByZero => Check::DivisionByZero.name(),
            Self::NegativeCount => Check::NegativeCount.name(),
            Self::AssertionFailed => "ASSERTION_FAILED",
            Self::Timeout => "TIMEOUT",
        }
    }

    /// The inside of an f-string that describes it.
    pub(super) fn message(self) -> String {
        match self {
            Self::BadAddress => "address {detail} is outside the {WORDS} words of memory".into(),
            Self::BadPe => "there is no PE {detail}".into(),
            Self::OutOfBounds => "index {detail} is out of bounds".into(),
            Self::NegativeCount => "the shift count or exponent {detail} is negative".into(),
            Self::Timeout => "still running after {MAX_ROUNDS} steps".into(),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for FaultKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::StackOverflow => "stack overflow",
            Self::StackUnderflow => "stack underflow",
            Self::BadAddress => "bad address",
            Self::BadPe => "no such PE",
            Self::OutOfBounds => "index out of bounds",
            Self::BadReturn => "return with no valid frame",
            Self::DivisionByZero => "division by zero",
            Self::NegativeCount => "negative shift count or exponent",
            Self::AssertionFailed => "assertion failed",
            Self::Timeout => "too many steps",
        })
    }
}

/// Reads what an emitted file printed. Gives `None` if the run stopped before the host's report.
pub fn decode(printed: &str) -> Option<Outcome> {
    let (output, report) = printed.rsplit_once(MARKER)?;
    let end = match report.strip_prefix("results") {
        Some(results) => {
            let numbers = results.split_whitespace().map(|it| it.parse().ok());
            Ok(numbers.collect::<Option<_>>()?)
        }
        None => Err(decode_fault(report)?),
    };
    let output = output.to_owned();
    Some(Outcome { output, end })
}

fn decode_fault(report: &str) -> Option<Fault> {
    let (state, rest) = report.strip_prefix("fault ")?.split_once(" in PE ")?;
    let (pe, rest) = rest.split_once(" at pc ")?;
    let (pc, rest) = rest.split_once(": ")?;
    let (message, _place) = rest.rsplit_once("\n  at ")?;
    let kind = state.parse::<usize>().ok()?.checked_sub(STATES.len())?;
    Some(Fault {
        kind: *FaultKind::ALL.get(kind)?,
        pe: pe.parse().ok()?,
        pc: pc.parse().ok()?,
        message: message.to_owned(),
    })
}

/// A user's text, made safe to stand in the report.
pub(super) fn without_marker(text: &str) -> String {
    text.replace(MARKER, &MARKER.replace(':', " :"))
}
