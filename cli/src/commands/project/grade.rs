//! `tgc project grade`: runs a student's program on each input, and has the project judge its answers.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tgc_diagnostics::SourceFile;
use tgc_driver::project::{Case, Project};
use tgc_driver::{Failure, Refusal};

use super::marks::{Marks, Row};
use super::student::{self, Fault};
use crate::files::{Inputs, cannot};
use crate::interrupt::Interruptible;
use crate::output::Streamed;
use crate::show::Status;

/// A program that always hangs should not cost the time limit for every input.
const MOST_WAITS: usize = 3;

#[derive(clap::Args)]
pub struct Grade {
    /// The project, as `tgc project list` names it
    name: String,
    /// A line for the shell, which reads one input on standard input and prints its answer
    #[arg(long, value_name = "CMD")]
    command: String,
    /// The most seconds for one input
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    time_limit: Duration,
    /// Make the inputs from the .tk files of this folder, and not from the project's own
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    corpus: Option<PathBuf>,
    /// Print the marks as JSON
    #[arg(long)]
    pub(super) json: bool,
}

impl Grade {
    pub fn execute(self) -> Result<Status, Failure> {
        let project = Project::named(&self.name)?;
        let cases = project.cases(match &self.corpus {
            Some(folder) => sources_in(folder)?,
            None => project.corpus(),
        })?;
        let Some(rows) = self.mark(&cases) else {
            return Ok(Status::Interrupted);
        };
        let marks = Marks { project, rows };
        if self.json {
            Streamed::print_json(|stdout| writeln!(stdout, "{}", marks.to_json()))?;
        } else {
            Streamed::new().finish(|stdout| marks.write(stdout))?;
        }
        Ok(if marks.passes() {
            Status::Success
        } else {
            Status::ProgramHasErrors
        })
    }

    /// `None` after Ctrl-C.
    fn mark<'a>(&self, cases: &'a [Case]) -> Option<Vec<Row<'a>>> {
        let interruptible = Interruptible::start();
        let (mut rows, mut waits, mut starts) = (Vec::new(), 0, true);
        for case in cases {
            if waits == MOST_WAITS || !starts {
                rows.push(Row::not_run(case));
                continue;
            }
            let input = &case.task.input;
            let ran = student::run(
                &self.command,
                input,
                self.time_limit,
                interruptible.monitor(),
            );
            match ran.output {
                Err(Fault::Interrupted) => return None,
                Err(Fault::NotStarted(_)) => starts = false,
                Err(Fault::TimedOut(_) | Fault::LeftRunning) => waits += 1,
                _ => {}
            }
            rows.push(Row::of(case, ran));
        }
        Some(rows)
    }
}

fn sources_in(folder: &Path) -> Result<Vec<Arc<SourceFile>>, Failure> {
    let unreadable = |error| cannot("read", folder.display(), &error);
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).map_err(unreadable)? {
        paths.push(entry.map_err(unreadable)?.path());
    }
    paths.retain(|path| path.extension().is_some_and(|it| it == "tk"));
    paths.sort();
    if paths.is_empty() {
        return Err(Refusal::new(format!("{} has no `.tk` file", folder.display())).into());
    }
    paths.iter().map(|path| Inputs::new(path).text()).collect()
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let limit = text
        .parse()
        .ok()
        .and_then(|it| Duration::try_from_secs_f64(it).ok());
    limit
        .filter(|it| !it.is_zero())
        .ok_or("expected a number above 0")
}
