//! `tgc project new`: starts a folder with a project's handout, skeleton and corpus.

use std::path::PathBuf;

use tgc_driver::Failure;
use tgc_driver::project::Project;

use crate::files::create_all;
use crate::output::Streamed;
use crate::show::Status;

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

#[derive(clap::Args)]
pub struct New {
    /// The project, as `tgc project list` names it
    name: String,
    /// The folder, which is made if need be; nothing in it is replaced
    #[arg(value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    folder: PathBuf,
}

impl New {
    pub fn execute(self) -> Result<Status, Failure> {
        let project = Project::named(&self.name)?;
        let (name, cases) = (project.name, project.cases(project.corpus())?);
        let mut files = Vec::from_iter(
            project
                .files
                .iter()
                .map(|&(name, text)| (name.to_owned(), text)),
        );
        for case in &cases {
            let path = |extension| format!("corpus/{}.{extension}", case.name);
            files.push((path("tk"), case.source.text()));
            files.push((path("in"), case.task.input.as_str()));
            files.extend(
                case.task
                    .expected
                    .as_deref()
                    .map(|text| (path("out"), text)),
            );
        }
        create_all(&self.folder, &files)?;
        Streamed::new().finish(|stdout| {
            let (folder, inputs) = (self.folder.display(), cases.len());
            writeln!(stdout, "Wrote README.md, {name}.py and {inputs} inputs in `{folder}`. From that folder, try:\n")?;
            writeln!(stdout, "  tgc project grade {name} --command \"{PYTHON} {name}.py\"")
        })?;
        Ok(Status::Success)
    }
}
