//! `tgc disasm`: a binary back to text.

use std::path::PathBuf;

use tgc_compiler::Options;
use tgc_driver::{Failure, FileKind};

use crate::files::{Inputs, Target};
use crate::show::{self, Status};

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
    pub fn execute(self) -> Result<Status, Failure> {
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
            Target::output(&self.output, &inputs)?.write(print(&program).as_bytes())?;
        }
        Ok(show::as_text(&findings.into()))
    }
}
