//! The engine, tested through small assembly programs.

mod checks;
mod device;
mod faults;
mod hardware;
mod memory;
mod ordering_oracle;
mod race_oracle;
mod replay;
mod schedule;
mod watch;

use std::ops::ControlFlow;
use std::sync::Arc;

use tgc_assembler::Program;
use tgc_diagnostics::{Colour, SourceFile, render};
use tgc_simulator::{Entry, Monitor, Outcome, Settings};

fn assemble(text: &str) -> Program {
    match tgc_assembler::parse(Arc::new(SourceFile::new("test.tgpu", text))) {
        Ok(program) => program,
        Err(rejected) => panic!(
            "{}",
            render(&rejected.diagnostics[0], &rejected.sources, Colour::Plain)
        ),
    }
}

struct Run {
    outcome: Outcome,
    /// What was printed, then the diagnostics.
    text: String,
}

fn run_watched(text: &str, monitor: &Monitor, adjust: impl FnOnce(&mut Settings)) -> Run {
    let program = assemble(text);
    let entry = match program.is_bare() {
        true => Entry::Bare {
            launch: program.bare.clone(),
            registers: Vec::new(),
            dump: false,
        },
        false => Entry::Host,
    };
    let (mut settings, mut text) = (Settings::default(), String::new());
    adjust(&mut settings);
    let outcome = tgc_simulator::run(&program, entry, &settings, monitor, &mut |printed| {
        text.push_str(printed);
        ControlFlow::Continue(())
    });
    for diagnostic in &outcome.diagnostics {
        text.push_str(&render(diagnostic, &program.sources, Colour::Plain));
    }
    Run { outcome, text }
}

fn run_with(text: &str, adjust: impl FnOnce(&mut Settings)) -> Run {
    run_watched(text, &Monitor::default(), adjust)
}

fn run(text: &str) -> Run {
    run_with(text, |_| {})
}

fn run_unchecked(text: &str) -> Run {
    run_with(text, |settings| settings.checks = false)
}
