//! Turns a PE's fault into a diagnostic, at the line that its instruction came from.

use tgc_diagnostics::{Code, Diagnostic, FoundBy, Span, with_commas};

use crate::Application;
use crate::generate::{Fault, FaultKind};

impl Application {
    pub(super) fn describe(&self, fault: &Fault) -> Diagnostic {
        let message = format!("PE {}: {}", fault.pe, fault.message);
        let found = Diagnostic::new(code(fault.kind), self.span_of(fault.pc), message)
            .found_by(FoundBy::Simulation);
        match fault.kind {
            FaultKind::StackOverflow => {
                let words = with_commas(self.options.memory_words);
                found
                    .note(format!("a PE has {words} words for its data and its stack"))
                    .help("look for a recursion with no end, or raise `--pe-memory`")
            }
            FaultKind::Timeout => found.help("look for a loop with no end, or raise `--max-steps`"),
            _ => found,
        }
    }

    /// The whole line, without its indentation.
    fn span_of(&self, address: u32) -> Option<Span> {
        let place = self.image.lines.get(address as usize)?;
        let name = self.image.linked.files.get(place.file)?;
        let mut files = self.findings.sources().iter();
        let (id, file) = files.find(|(_, file)| file.name() == name)?;
        let (range, text) = (file.line_range(place.line)?, file.line(place.line)?);
        let start = range.start + text.len() - text.trim_start().len();
        Some(Span::new(id, start..start + text.trim().len()))
    }
}

fn code(kind: FaultKind) -> Code {
    match kind {
        FaultKind::StackOverflow => Code::Limit,
        FaultKind::StackUnderflow
        | FaultKind::BadAddress
        | FaultKind::BadPe
        | FaultKind::OutOfBounds
        | FaultKind::BadReturn => Code::OutOfBounds,
        FaultKind::DivisionByZero => Code::DivisionByZero,
        FaultKind::NegativeCount | FaultKind::AssertionFailed => Code::AssertionFailed,
        FaultKind::Timeout => Code::Timeout,
    }
}
