//! The flags that choose the modelled machine, and those that follow it cycle by cycle.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tgc_driver::machine::{self, Timeline, Trace};
use tgc_driver::{Failure, Refusal, Report};
use tgc_simulator::hardware::{Description, Event, Listener};
use tgc_simulator::{Ending, Monitor};

use crate::files::{Inputs, Target};
use crate::flags::RunFlags;
use crate::output::Print;
use crate::session::Session;
use crate::show;

#[derive(clap::Args)]
#[command(next_help_heading = "Machine")]
pub struct MachineFlags {
    /// The GPU to model: tiny, warp32, or a .toml file
    #[arg(long, value_name = "MACHINE", default_value = "warp32")]
    machine: PathBuf,
    /// Print the machine's parameters as a .toml file, and run nothing
    #[arg(long, conflicts_with_all = ["json", "trace", "timeline"])]
    pub print_machine: bool,
    /// List what the dispatcher and each core do, cycle by cycle
    #[arg(long, conflicts_with = "json")]
    trace: bool,
    /// Write a timeline that ui.perfetto.dev opens
    #[arg(long, value_name = "FILE.json")]
    timeline: Option<PathBuf>,
}

/// The machine that a `--machine` flag names.
pub fn described_by(path: &Path, inputs: &Inputs) -> Result<Description, Refusal> {
    let is_name = path.extension().is_none() && path.components().count() == 1;
    if !is_name {
        return inputs.machine(path);
    }
    let file = path.with_extension("toml");
    machine::built_in(&path.to_string_lossy()).map_err(|refusal| match file.is_file() {
        true => refusal.help(format!("did you mean `{}`?", file.display())),
        false => refusal.note("a machine of your own is a file whose name ends in `.toml`"),
    })
}

impl MachineFlags {
    pub fn description(&self, inputs: &Inputs) -> Result<Description, Refusal> {
        described_by(&self.machine, inputs)
    }

    /// Finds whatever is wrong with the flags and files before the run takes any time.
    pub fn prepare(&self, file: &Path, flags: &RunFlags) -> Result<(Session, Machine), Failure> {
        let inputs = Inputs::new(file);
        let description = self.description(&inputs)?;
        let session = Session::from_inputs(&inputs, flags)?;
        let program = || Arc::new(session.program().clone());
        let timeline = match &self.timeline {
            Some(path) => Some((
                Timeline::new(program(), &description),
                timeline_target(path, &inputs, &session)?,
            )),
            None => None,
        };
        let trace = self.trace.then(|| Trace::new(program(), &description));
        Ok((
            session,
            Machine {
                description,
                trace,
                timeline,
            },
        ))
    }
}

fn timeline_target(path: &Path, inputs: &Inputs, session: &Session) -> Result<Target, Refusal> {
    // `--timeline prog.tgpu`, with the file's name forgotten, must not replace a program.
    let is_json = path
        .extension()
        .is_some_and(|found| found.eq_ignore_ascii_case("json"));
    if !is_json {
        let message = format!(
            "a timeline's name ends in `.json`, and {} does not",
            path.display()
        );
        return Err(Refusal::new(message));
    }
    let target = Target::new(path, inputs)?;
    if session.saves_to(&target) {
        let message = format!("`--save` and `--timeline` both write to {}", path.display());
        return Err(Refusal::new(message));
    }
    Ok(target)
}

/// A machine, with the records that are to be made of its run.
pub struct Machine {
    pub description: Description,
    trace: Option<Trace>,
    timeline: Option<(Timeline, Target)>,
}

impl Machine {
    /// Calls `run` with a listener if any record is wanted. The trace goes to `print` among the
    /// program's own output, and like that it ends the run when its reader leaves.
    pub fn follow(
        &mut self,
        monitor: &Monitor,
        print: Print,
        run: impl FnOnce(Print, &Description, Option<Listener>) -> Report,
    ) -> Report {
        let print = RefCell::new(print);
        let is_followed = self.trace.is_some() || self.timeline.is_some();
        let mut heading = Some(Trace::HEADING);
        let mut reader_left = false;
        let mut listen = |cycle: u64, event: &Event| {
            let timeline = self.timeline.as_mut();
            let wanted = timeline.map(|(timeline, _)| timeline.hear(cycle, event));
            let Some(trace) = &self.trace else {
                return wanted.unwrap_or(ControlFlow::Break(()));
            };
            let line = trace.line(cycle, event);
            for text in heading.take().into_iter().chain(line.as_deref()) {
                if print.borrow_mut()(text).is_break() {
                    reader_left = true;
                    monitor.cancel();
                    return ControlFlow::Break(());
                }
            }
            ControlFlow::Continue(())
        };
        let mut report = run(
            &mut |text| print.borrow_mut()(text),
            &self.description,
            is_followed.then_some(&mut listen),
        );
        if reader_left && report.was_cancelled() {
            report.ending = Some(Ending::OutputClosed);
        }
        report
    }

    /// Writes the timeline, also of a run that stopped early.
    pub fn save(self, report: &mut Report) {
        let Some((timeline, target)) = self.timeline else {
            return;
        };
        if let Some(omission) = timeline.omission() {
            show::note(&omission);
        }
        if let Err(refusal) = target.write(timeline.finish().as_bytes()) {
            report.refusal.get_or_insert(refusal);
        }
    }
}
