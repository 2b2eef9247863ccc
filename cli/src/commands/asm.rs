//! `tgc asm`: assembly text to its binary form.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use tgc_compiler::Options;
use tgc_driver::{Failure, FileKind, Findings, Refusal};

use crate::files::{Destination, Inputs};

#[derive(clap::Args)]
pub struct Asm {
    /// The assembly: .tgpu
    file: PathBuf,
    /// Where to write; `-` is standard output [default: beside FILE, as .tgb]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

impl Asm {
    pub fn execute(self) -> Result<Findings, Failure> {
        let destination = Destination::new(&self.output.unwrap_or(self.file.with_extension("tgb")));
        if destination == Destination::Stdout && io::stdout().is_terminal() {
            let refusal = Refusal::new("a binary would garble the terminal");
            return Err(refusal.help("`tgc disasm --listing` shows its bits").into());
        }
        let inputs = Inputs::new(&self.file);
        let (program, findings) = inputs
            .job(Some(FileKind::Assembly), Options::default())?
            .build()?;
        if !findings.has_errors() {
            destination.write(&tgc_assembler::encode(&program), &inputs)?;
        }
        Ok(findings)
    }
}
