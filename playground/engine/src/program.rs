//! The files of a question: the one in the editor, and those that it may import.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use tgc_compiler::{Imports, Options};
use tgc_diagnostics::SourceFile;
use tgc_driver::{Failure, FileKind, Input, Job, Refusal};

#[derive(Deserialize, PartialEq)]
pub struct Program {
    pub main: String,
    /// Each text by its name.
    files: BTreeMap<String, String>,
    optimise: bool,
}

impl Program {
    pub fn kind(&self) -> Result<FileKind, Refusal> {
        let kind = FileKind::of(Path::new(&self.main));
        kind.ok_or_else(|| Refusal::new("its name must end in `.tk` or `.tgpu`").at(&self.main))
    }

    pub fn text(&self) -> &str {
        self.files.get(&self.main).map_or("", String::as_str)
    }

    pub fn job(&self) -> Result<Job<'_>, Failure> {
        let input = Input::decode(&self.main, self.kind()?, self.text().as_bytes())?;
        let mut job = Job::new(input, self, Options::default());
        job.options.optimise = self.optimise;
        Ok(job)
    }
}

impl Imports for Program {
    fn read(&self, module: &str) -> Result<SourceFile, String> {
        let name = format!("{module}.tk");
        match self.files.get(&name) {
            Some(text) => Ok(SourceFile::new(name, text)),
            None => Err(format!("the playground has no file {name}")),
        }
    }
}
