//! `tgc project`: sets and marks the projects of a compiler course.

mod grade;
mod marks;
mod new;
mod student;

use tgc_driver::Failure;
use tgc_driver::project::Project as Catalogued;

use crate::output::Streamed;
use crate::show::Status;

#[derive(clap::Subcommand)]
pub enum Project {
    /// List the projects
    List,
    /// Start a folder with a project's handout, Python skeleton and corpus
    New(new::New),
    /// Run a program on each input of a project, and score its answers
    Grade(grade::Grade),
}

impl Project {
    pub fn execute(self) -> Result<Status, Failure> {
        match self {
            Self::List => list(),
            Self::New(new) => new.execute(),
            Self::Grade(grade) => grade.execute(),
        }
    }

    pub fn is_json(&self) -> bool {
        matches!(self, Self::Grade(grade) if grade.json)
    }
}

fn list() -> Result<Status, Failure> {
    Streamed::new().finish(|stdout| {
        let mut projects = Catalogued::ALL.iter();
        projects.try_for_each(|it| writeln!(stdout, "{:12}{}", it.name, it.summary))
    })?;
    Ok(Status::Success)
}
