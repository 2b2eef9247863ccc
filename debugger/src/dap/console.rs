//! What does a line in the debug console mean? It is an expression if it has a value, so that a variable
//! named `n` can be looked at, and else one of the terminal's commands.

use serde_json::json;

use super::Adapter;
use super::arguments::{Answer, Arguments};
use super::inbox::Yield;
use crate::{Stop, Terminal};

impl Adapter<'_> {
    pub(super) fn console(&mut self, arguments: Arguments) -> Answer {
        let monitor = self.inbox.monitor(Yield::Stopping);
        let debuggee = self.debuggee()?;
        let (line, frame) = (arguments.text("expression")?, debuggee.frame(arguments)?);
        let value = debuggee.evaluate(arguments);
        let first_word = line.split([' ', '/']).find(|word| !word.is_empty());
        if value.is_ok() || !first_word.is_some_and(Terminal::is_command) {
            return value;
        }
        let session = &mut debuggee.session;
        session.select(frame.thread)?;
        let before = (session.step(), session.selected());
        let text = debuggee.terminal.execute(session, line, &monitor)?;
        if debuggee.terminal.has_quit() {
            self.terminate();
        } else if before != (session.step(), session.selected()) {
            self.announce(Stop::Arrived);
        }
        Ok(json!({"result": text.trim_end(), "variablesReference": 0}))
    }
}
