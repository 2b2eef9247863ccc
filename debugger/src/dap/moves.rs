//! How does the run move? A request leaves a [`Move`] pending, and its [`Stop`] becomes events.

use serde_json::{Value, json};
use tgc_diagnostics::{Colour, render};

use super::arguments::{Answer, Arguments};
use super::inbox::Yield;
use super::inspect::thread_id;
use super::{Adapter, Debuggee};
use crate::{Direction, Motion, Stop};

#[derive(Clone, Copy)]
pub enum Move {
    /// Stay before the first instruction.
    Entry,
    /// From the start.
    Run,
    Go(Motion, Direction),
}

/// The move that a request asks for, if it is one that moves.
pub fn named(request: &str) -> Option<(Motion, Direction)> {
    Some(match request {
        "continue" => (Motion::Continue, Direction::Forward),
        "reverseContinue" => (Motion::Continue, Direction::Backward),
        "next" => (Motion::Over, Direction::Forward),
        "stepIn" => (Motion::Into, Direction::Forward),
        "stepOut" => (Motion::Out, Direction::Forward),
        "stepBack" => (Motion::Over, Direction::Backward),
        _ => return None,
    })
}

impl Debuggee<'_> {
    pub(super) fn ask_to_move(
        &mut self,
        (motion, direction): (Motion, Direction),
        arguments: Arguments,
    ) -> Answer {
        let is_fine = arguments.0["granularity"] == "instruction";
        let motion = match motion {
            Motion::Over | Motion::Into if is_fine => Motion::Instruction,
            _ => motion,
        };
        if motion != Motion::Continue {
            let thread = self.thread(arguments)?;
            self.session.select(thread)?;
        }
        self.pending = Some(Move::Go(motion, direction));
        Ok(json!({"allThreadsContinued": true}))
    }

    pub(super) fn exception_info(&self) -> Answer {
        let first = self
            .findings
            .first()
            .ok_or("this stop is not for a finding")?;
        Ok(json!({
            "exceptionId": first.code.name(),
            "description": first.message,
            "breakMode": "always",
            "details": {"message": first.message, "stackTrace": self.rendered_findings()},
        }))
    }

    fn rendered_findings(&self) -> String {
        let sources = &self.session.program().sources;
        (self.findings.iter())
            .map(|found| render(found, sources, Colour::Plain))
            .collect()
    }
}

impl Adapter<'_> {
    /// Goes on with the pending move, until it ends or a message has to be heard.
    pub(super) fn make_move(&mut self) {
        let inbox = self.inbox;
        while self.is_configured
            && let Some(debuggee) = &mut self.debuggee
            && let Some(pending) = debuggee.pending
        {
            let session = &mut debuggee.session;
            let monitor = match pending {
                Move::Go(motion, _) if motion != Motion::Continue => inbox.monitor(Yield::Stopping),
                _ => inbox.monitor(Yield::Anything),
            };
            let stop = match pending {
                Move::Entry => Stop::Start,
                Move::Run if session.step() == 0 => session.run(&monitor),
                Move::Run => session.go(Motion::Continue, Direction::Forward, &monitor),
                Move::Go(motion, direction) => session.go(motion, direction, &monitor),
            };
            let is_unfinished = matches!(stop, Stop::Interrupted);
            self.announce(stop);
            self.outbox.send_events();
            if is_unfinished {
                return;
            }
        }
    }

    pub(super) fn pause(&mut self) -> Answer {
        if self.debuggee()?.pending.is_some() {
            self.stopped(json!({"reason": "pause"}));
        }
        Ok(json!({}))
    }

    pub(super) fn announce(&mut self, stop: Stop) {
        let Some(debuggee) = &mut self.debuggee else {
            return;
        };
        debuggee.containers.clear();
        debuggee.findings.clear();
        for logged in debuggee.session.take_log() {
            self.outbox.print("stdout", &logged.output);
            self.outbox.print("console", &(logged.line + "\n"));
        }
        self.outbox.print("stdout", &debuggee.session.take_output());
        let body = match stop {
            Stop::Interrupted => return,
            Stop::End { faulted } => {
                let session = &debuggee.session;
                if session.is_cut_short() {
                    self.outbox.print(
                        "console",
                        "The recording ends here, though the program goes on.\n",
                    );
                }
                let has_errors = session.analysis().has_errors()
                    || session.findings().iter().any(|(_, found)| found.is_error());
                let code = u8::from(faulted || has_errors || session.is_cut_short());
                self.outbox.event("exited", json!({"exitCode": code}));
                return self.terminate();
            }
            Stop::Arrived => json!({"reason": "step"}),
            Stop::Start => json!({"reason": "entry"}),
            Stop::Breakpoint { number, .. } => self.breakpoints.hit(number),
            Stop::BadCondition { number, mistake } => {
                let thread = debuggee
                    .session
                    .name_threads(&[debuggee.session.selected()]);
                let text = format!("the breakpoint's condition failed in {thread}: {mistake}");
                self.outbox.print("console", &format!("{text}\n"));
                let mut body = self.breakpoints.hit(number);
                (body["description"], body["text"]) = (json!(text), json!(text));
                body
            }
            Stop::Watchpoint { number, write } => {
                let old = write
                    .old
                    .map(|old| format!(", which held {old}"))
                    .unwrap_or_default();
                let text = format!(
                    "{} writes {} to {}{old}\n",
                    write.thread, write.new, write.element
                );
                self.outbox.print("console", &text);
                let mut body = self.breakpoints.hit(number);
                body["reason"] = json!("data breakpoint");
                body
            }
            Stop::Findings(findings) => {
                let text = findings.first().map(|first| first.message.clone());
                debuggee.findings = findings;
                self.outbox.print("stderr", &debuggee.rendered_findings());
                json!({"reason": "exception", "text": text})
            }
        };
        if debuggee.never_stops {
            debuggee.pending = Some(Move::Go(Motion::Continue, Direction::Forward));
        } else {
            self.stopped(body);
        }
    }

    fn stopped(&mut self, mut body: Value) {
        if let Some(debuggee) = &mut self.debuggee {
            debuggee.pending = None;
            body["threadId"] = json!(thread_id(debuggee.session.selected()));
            body["allThreadsStopped"] = json!(true);
            self.outbox.event("stopped", body);
        }
    }
}
