//! `tgc disasm`: a binary back to text.

use std::path::PathBuf;

use tgc_compiler::Options;
use tgc_driver::{Failure, FileKind, Findings};

use crate::files::{Destination, Inputs};

#[derive(clap::Args)]
pub struct Disasm {
    /// The binary: .tgb
    file: PathBuf,
    /// Where to write; `-` is standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    /// Show each instruction's address, bits and text side by side
    #[arg(long)]
    listing: bool,
}

impl Disasm {
    pub fn execute(self) -> Result<Findings, Failure> {
        let inputs = Inputs::new(&self.file);
        let (program, findings) = inputs
            .job(Some(FileKind::Binary), Options::default())?
            .build()?;
        let print = if self.listing {
            tgc_assembler::print_listing
        } else {
            tgc_assembler::print
        };
        if !findings.has_errors() {
            Destination::new(&self.output).write(print(&program).as_bytes(), &inputs)?;
        }
        Ok(findings)
    }
}
