//! What do logpoints have to say? They are breakpoints that a forward move notes and passes.

use tgc_diagnostics::with_commas;

use super::Session;
use crate::{Frame, Mistake, Stop};

/// In one move, so that a logpoint in a hot loop cannot fill memory.
const MOST_LINES: usize = 10_000;

/// A logpoint's line, and what the program printed before it.
pub(crate) struct Logged {
    pub output: String,
    pub line: String,
}

impl Session<'_> {
    /// Has a breakpoint log `message` for each thread that it would have stopped.
    pub(crate) fn make_logpoint(&mut self, number: u32, message: &str) -> Result<(), Mistake> {
        let index = self.trap_index(number)?;
        self.traps[index].message = Some(message.to_owned());
        Ok(())
    }

    pub(crate) fn take_log(&mut self) -> Vec<Logged> {
        std::mem::take(&mut self.log)
    }

    pub(super) fn is_log_full(&self) -> bool {
        self.log.len() >= MOST_LINES
    }

    pub(super) fn log_here(&mut self) {
        if self.is_log_full() {
            return;
        }
        let (moment, mut lines) = (self.replay.moment(), Vec::new());
        for trap in &self.traps {
            let Some(message) = &trap.message else {
                continue;
            };
            match trap.stop_at(&self.map, &moment) {
                Some(Stop::Breakpoint { threads, .. }) => {
                    lines.extend(threads.iter().map(|&it| self.interpolate(message, it)));
                }
                Some(Stop::BadCondition { mistake, .. }) => {
                    lines.push(format!("the logpoint's condition failed: {mistake}"));
                }
                _ => {}
            }
        }
        if self.log.len() + lines.len() >= MOST_LINES {
            let most = with_commas(MOST_LINES as u64);
            lines.push(format!(
                "After {most} lines, logpoints are silent until the next stop."
            ));
        }
        for line in lines {
            let output = self.take_output();
            self.log.push(Logged { output, line });
        }
    }

    /// Puts the value of each `{expression}` in its place.
    fn interpolate(&self, mut message: &str, thread: u32) -> String {
        let mut line = String::new();
        while let Some((before, rest)) = message.split_once('{')
            && let Some((expression, after)) = rest.split_once('}')
        {
            line += before;
            line += &match self.evaluate(Frame { thread, depth: 0 }, expression) {
                Ok(result) => result.value,
                Err(mistake) => format!("<{mistake}>"),
            };
            message = after;
        }
        line + message
    }
}
