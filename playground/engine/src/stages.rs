//! The text of each of the compiler's stages, as `tgc build --emit` prints it.

use serde::Deserialize;
use tgc_compiler::Stage as Compiler;
use tgc_driver::Failure;

use crate::program::Program;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Tokens,
    Tree,
    Types,
    Ir,
    Uniformity,
    Graph,
    Assembly,
}

impl Stage {
    pub fn print(self, program: &Program) -> Result<String, Failure> {
        let job = program.job()?;
        let stage = match self {
            Self::Tokens => Compiler::Tokens,
            Self::Tree => Compiler::Ast,
            Self::Types => Compiler::Types,
            Self::Ir => Compiler::Ir,
            Self::Uniformity => Compiler::Uniformity,
            Self::Graph => Compiler::Cfg,
            Self::Assembly => return Ok(tgc_assembler::print(&job.build()?.0)),
        };
        Ok(job.print_stage(stage)?.0)
    }
}
