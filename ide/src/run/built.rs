//! Where do registers and costs come from? From the program as `tgc build` compiles it. No finding
//! needs that, so it is left to the first hover that does.

use std::path::Path;
use std::sync::OnceLock;

use tgc_assembler::Program;
use tgc_compiler::{Imports, Options};
use tgc_diagnostics::{SourceFile, Sources};
use tgc_driver::{Input, Job};

use super::Cost;

pub(super) struct Built {
    input: Input,
    /// The imports as the run read them.
    sources: Sources,
    made: OnceLock<Option<(Program, Vec<Cost>)>>,
}

impl Built {
    pub fn later(input: Input, sources: Sources) -> Self {
        Self {
            input,
            sources,
            made: OnceLock::new(),
        }
    }

    pub fn program(&self) -> Option<&Program> {
        self.get().map(|(program, _)| program)
    }

    pub fn costs(&self) -> &[Cost] {
        self.get().map_or(&[], |(_, costs)| costs)
    }

    fn get(&self) -> Option<&(Program, Vec<Cost>)> {
        let build = || {
            let job = Job::new(self.input.clone(), self, Options::default());
            let (program, _) = job.build().ok()?;
            let costs = Cost::of_kernels(&program).collect();
            Some((program, costs))
        };
        self.made.get_or_init(build).as_ref()
    }
}

impl Imports for Built {
    fn read(&self, module: &str) -> Result<SourceFile, String> {
        let mut imported = self.sources.iter().skip(1).map(|(_, file)| file);
        let file = imported.find(|it| Path::new(it.name()).file_stem() == Some(module.as_ref()));
        file.map(|it| SourceFile::new(it.name(), it.text()))
            .ok_or_else(|| "the run did not import it".to_owned())
    }
}
