//! The commands that move, and how a stop is worded.

use tgc_diagnostics::{Colour, render, with_commas};
use tgc_simulator::Monitor;

use super::{Answer, number, source, values};
use crate::{Direction, Motion, Session, Stop};

pub(super) fn go(
    session: &mut Session,
    (motion, direction): (Motion, Direction),
    times: u64,
    monitor: &Monitor,
    colour: Colour,
) -> String {
    let before = source::heading(session, 0);
    let mut stop = Stop::Arrived;
    for _ in 0..times {
        stop = if monitor.is_cancelled() {
            Stop::Interrupted
        } else {
            session.go(motion, direction, monitor)
        };
        let is_hit = matches!(stop, Stop::Breakpoint { .. } | Stop::Watchpoint { .. });
        if !(matches!(stop, Stop::Arrived) || is_hit && motion == Motion::Continue) {
            break;
        }
    }
    // Like gdb, a step within one function shows only the new line.
    let is_nearby = matches!(stop, Stop::Arrived) && source::heading(session, 0) == before;
    let mut text = output(session) + &reason(session, &stop, colour);
    text += &if is_nearby {
        source::current_line(session, 0)
    } else {
        source::whereabouts(session, 0)
    };
    if motion == Motion::Instruction {
        text += &source::current_instruction(session);
    }
    text
}

pub(super) fn run(session: &mut Session, monitor: &Monitor, colour: Colour) -> String {
    let stop = session.run(monitor);
    output(session) + &reason(session, &stop, colour) + &source::whereabouts(session, 0)
}

pub(super) fn goto(session: &mut Session, step: &str) -> Answer {
    session.seek(match step {
        "start" => 0,
        "end" => session.last_step(),
        _ => number(step, "a step's number, `start` or `end`")?,
    });
    let [now, last] = [session.step(), session.last_step()].map(with_commas);
    Ok(output(session) + &format!("At step {now} of {last}.\n") + &source::whereabouts(session, 0))
}

pub(super) fn findings(session: &Session) -> String {
    if session.findings().is_empty() {
        return "The run has no findings.\n".to_owned();
    }
    let mut text = String::new();
    for (step, found) in session.findings() {
        let step = with_commas(*step);
        text += &format!("step {step}: [{}] {}\n", found.code, found.message);
    }
    text
}

pub(super) fn cut_short(session: &Session) -> String {
    let steps = with_commas(session.last_step());
    format!("The recording ends after {steps} steps, though the program goes on.\n")
}

fn output(session: &mut Session) -> String {
    let mut text = session.take_output();
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    text
}

fn reason(session: &Session, stop: &Stop, colour: Colour) -> String {
    match stop {
        Stop::Arrived => String::new(),
        Stop::Breakpoint { number, threads } => {
            let threads = session.name_threads(threads);
            format!("Breakpoint {number}, reached by {threads}.\n")
        }
        Stop::Watchpoint { number, write } => {
            let verb = if write.step < session.step() {
                "wrote"
            } else {
                "is about to write"
            };
            format!("Watchpoint {number}: ") + &values::write(session, write, verb)
        }
        Stop::BadCondition { number, mistake } => {
            format!("The test of breakpoint {number} failed: {mistake}\n")
        }
        Stop::Findings(findings) => (findings.iter())
            .map(|found| render(found, &session.program().sources, colour))
            .collect(),
        Stop::Start => "At the start of the run.\n".to_owned(),
        Stop::End { .. } if session.is_cut_short() => cut_short(session),
        Stop::End { faulted: true } => {
            "The run ends here, with a fault. You can go back.\n".to_owned()
        }
        Stop::End { faulted: false } => "The run has finished. You can go back.\n".to_owned(),
        Stop::Interrupted => "Interrupted.\n".to_owned(),
    }
}
