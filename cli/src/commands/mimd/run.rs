//! `tgc mimd run`: runs the programs, and shows their output, their results and the cycles.

use std::io::{self, Write};

use tgc_diagnostics::with_commas;
use tgc_driver::Failure;
use tgc_mimd::{Application, Outcome};

use super::flags::{ImageFlags, InterpreterFlags};
use crate::interrupt::Interruptible;
use crate::output::{Captured, Output, Streamed};
use crate::show::{self, Status};

#[derive(clap::Args)]
pub struct Run {
    #[command(flatten)]
    image: ImageFlags,
    /// Print one JSON object, with the output, diagnostics, results and cycles in it
    #[arg(long)]
    json: bool,
    /// Stop after N instructions and array elements of the interpreter in all [default: no limit]
    #[arg(long, value_name = "N", value_parser = crate::values::steps)]
    max_work: Option<u64>,
    #[command(flatten)]
    interpreter: InterpreterFlags,
}

impl Run {
    pub fn execute(self) -> Result<Status, Failure> {
        if self.json {
            let mut output = Captured::default();
            return as_json(&self.run(&mut output), &output);
        }
        let mut output = Streamed::new();
        let mut outcome = self.run(&mut output);
        if let Err(refusal) = output.finish(|stdout| summarise(stdout, &outcome)) {
            outcome.report.refusal.get_or_insert(refusal);
        }
        Ok(show::as_text(&outcome.report))
    }

    fn link(&self) -> Result<Application, Failure> {
        let files = self.image.files()?;
        let mut options = self.interpreter.add_to(self.image.options(), &files)?;
        options.max_work = self.max_work;
        files.link(&options)
    }

    fn run(&self, output: &mut dyn Output) -> Outcome {
        self.link().map_or_else(Outcome::from, |application| {
            let interruptible = Interruptible::start_at_launch();
            application.run(interruptible.monitor(), &mut |text| output.print(text))
        })
    }
}

fn summarise(stdout: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    if outcome.results.is_empty() {
        return Ok(());
    }
    writeln!(stdout, "results = {:?}", outcome.results)?;
    writeln!(stdout, "cycles = {}", with_commas(outcome.cycles))
}

/// For a command that cannot be carried out, an object with the same fields as that of a run.
pub fn fail_as_json(failure: Failure) -> Result<Status, Failure> {
    as_json(&failure.into(), &Captured::default())
}

fn as_json(outcome: &Outcome, output: &Captured) -> Result<Status, Failure> {
    Streamed::print_json(|stdout| outcome.write_json(stdout, &output.text, output.truncated))?;
    Ok(Status::of(&outcome.report))
}
