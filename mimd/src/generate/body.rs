//! What does an instruction look like in the loop? Its steps' statements, changed only in how a PE
//! stops and in where its hot locals are.

use super::dispatch::Loop;
use super::source::Source;
use crate::instructions::Micro;
use crate::plan::Step;

/// These may leave `int32`, which for a PE is no mistake.
const WRAPPING: [Micro; 6] = [
    Micro::Add,
    Micro::Sub,
    Micro::Mul,
    Micro::Div,
    Micro::Pow,
    Micro::Neg,
];

/// What a PE does once it faults or needs the host.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    /// It leaves the loop, so the loop never has to test its state.
    Leave,
    /// It finishes the instruction, and then idles in the loop, whose barriers need every thread.
    Idle,
}

impl Loop<'_> {
    pub fn body(&self, out: &mut Source, steps: &[Step]) {
        let mut lines = self.window.rewrite(steps).into_iter();
        while let Some(line) = lines.next() {
            let statement = line.trim_start();
            let faults = statement.starts_with("state, detail, stopped_at");
            match self.stop {
                Stop::Leave if faults => {
                    let _repair = lines.next();
                    out.line(format!("{line}\n    break"));
                }
                Stop::Leave if statement.starts_with("state") => out.line(line + "\nbreak"),
                // One instruction can fail twice, and the first time counts.
                Stop::Idle if faults => out.line(format!("    if state == RUNNING:\n    {line}")),
                _ if WRAPPING.iter().any(|micro| micro.statement() == statement) => {
                    out.line(line + "  # tgc: allow(integer-overflow)");
                }
                _ => out.line(line),
            }
        }
    }
}
