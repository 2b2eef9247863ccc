//! `tgc asm`: assembly text to its binary form.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use tgc_compiler::Options;
use tgc_driver::{Failure, FileKind, Refusal};

use crate::files::{Inputs, Target, is_stdout};
use crate::show::{self, Status};

#[derive(clap::Args)]
pub struct Asm {
    /// The assembly: .tgpu
    file: PathBuf,
    /// Where to write; `-` is standard output [default: beside FILE, as .tgb]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

impl Asm {
    pub fn execute(self) -> Result<Status, Failure> {
        let path = self.output.unwrap_or(self.file.with_extension("tgb"));
        if is_stdout(&path) && io::stdout().is_terminal() {
            let refusal = Refusal::new("a binary would garble the terminal");
            return Err(refusal.help("`tgc disasm --listing` shows its bits").into());
        }
        let inputs = Inputs::new(&self.file);
        let (program, findings) = inputs
            .job(Some(FileKind::Assembly), Options::default())?
            .build()?;
        if !findings.has_errors() {
            Target::output(&path, &inputs)?.write(&tgc_assembler::encode(&program))?;
        }
        Ok(show::as_text(&findings.into()))
    }
}
