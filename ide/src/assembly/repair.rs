//! How much of a text with errors can still run?
//!
//! An instruction with an error becomes `NOP`, so that every other keeps its address. A directive or
//! label with one is dropped. That may break the lines that needed it, so we go round a few times.

use std::sync::Arc;

use tgc_assembler::Program;
use tgc_diagnostics::SourceFile;
use tgc_simulator::Monitor;

use super::Assembly;
use crate::repair::errors_in;

const MOST_ROUNDS: usize = 8;

impl Assembly {
    pub(super) fn repaired(&self, monitor: &Monitor) -> Option<Program> {
        let mut current = self.without_errors()?;
        for _ in 1..MOST_ROUNDS {
            if current.program.is_some() || monitor.is_cancelled() {
                break;
            }
            current = current.without_errors()?;
        }
        current.program
    }

    /// `None` if there is nothing to leave out.
    fn without_errors(&self) -> Option<Self> {
        let text = self.text.text();
        let mut lines: Vec<String> = text.split('\n').map(str::to_owned).collect();
        for error in errors_in(&self.findings, self.id) {
            let index = self.line_index(error.start as usize);
            let line = self.lines.get(index)?;
            let labels = line.labels.iter().filter(|it| it.range != error.range());
            let mut kept: Vec<String> = labels.map(|it| format!("{}:", self.word(it))).collect();
            if kept.len() < line.labels.len() {
                kept.push(self.statement(line).to_owned());
            } else if line.is_instruction() {
                kept.push("NOP".to_owned());
            }
            lines[index] = kept.join(" ");
        }
        let repaired = SourceFile::new(self.text.name(), &lines.join("\n"));
        (repaired.text() != text).then(|| Self::analyse(Arc::new(repaired)))
    }
}
