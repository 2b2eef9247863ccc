//! How long is the run, what does it print, and when is each fault found? One checked pass says.

use std::ops::ControlFlow;

use tgc_assembler::Program;

use super::Finding;
use crate::run::{Detail, run_with};
use crate::{Budget, Ending, Entry, Monitor, Outcome, Settings};

/// So that a program that never ends can be debugged too.
const DEFAULT_BUDGET: Budget = Budget {
    work: 10_000_000_000,
    memory: u64::MAX,
};
const MOST_OUTPUT: usize = 64 << 20;

pub(super) struct FirstPass {
    pub outcome: Outcome,
    pub output: String,
    pub findings: Vec<Finding>,
    pub dispatches: u64,
}

impl FirstPass {
    pub fn run(program: &Program, entry: Entry, settings: &Settings, monitor: &Monitor) -> Self {
        let settings = &Settings {
            checks: true,
            budget: settings.budget.or(Some(DEFAULT_BUDGET)),
            ..settings.clone()
        };
        let mut output = String::new();
        let print = &mut |text: &str| {
            output.push_str(text);
            match output.len() {
                ..MOST_OUTPUT => ControlFlow::Continue(()),
                _ => ControlFlow::Break(()),
            }
        };
        let program = (program, Detail::Registers);
        let run = run_with(program, entry, settings, monitor, print, Some(&mut ()));
        let mut findings: Vec<Finding> = (run.outcome.diagnostics.iter().zip(run.stamps))
            .map(|(diagnostic, stamp)| Finding {
                time: stamp.map_or(run.dispatches.saturating_sub(1), |stamp| stamp.time),
                thread: (stamp.and_then(|stamp| Some(stamp.site?.access.lane as u32)))
                    .or(diagnostic.thread),
                diagnostic: diagnostic.clone(),
            })
            .collect();
        findings.sort_by_key(|finding| finding.time);
        Self {
            outcome: run.outcome,
            output,
            findings,
            dispatches: run.dispatches,
        }
    }

    pub fn end(&self) -> u64 {
        match self.outcome.ending {
            Ending::Finished => self.dispatches,
            _ => self.dispatches.saturating_sub(1),
        }
    }
}
