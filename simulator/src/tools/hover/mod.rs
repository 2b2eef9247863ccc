//! The values behind an editor's hover: a checked run, and a record of what a few blocks saw.

mod recorder;
mod recording;
mod values;

use std::ops::ControlFlow;

use tgc_assembler::{Instruction, Program};

use crate::run::{Detail, run_with};
use crate::{Entry, Monitor, Outcome, Settings};
use recorder::Recorder;
pub use recording::{Contents, Focus, Recording, Scene, Site, Visit};

/// Runs with all checks and no output, and records what the wanted instructions saw in some blocks.
pub fn watch(
    program: &Program,
    entry: Entry,
    settings: &Settings,
    monitor: &Monitor,
    focus: Focus,
    is_wanted: fn(&Instruction) -> bool,
) -> (Outcome, Recording) {
    let settings = &Settings {
        checks: true,
        ..settings.clone()
    };
    let mut recorder = Recorder::new(focus, program.code.iter().map(is_wanted).collect());
    let program = (program, Detail::Operands);
    let output = &mut |_: &str| ControlFlow::Continue(());
    let run = run_with(
        program,
        entry,
        settings,
        monitor,
        output,
        Some(&mut recorder),
    );
    (run.outcome, recorder.recording)
}
