//! `tgc mimd asm` and `tgc mimd emit`: the stages before a run, as text.

use std::path::PathBuf;

use tgc_driver::Failure;

use super::flags::{ImageFlags, InterpreterFlags};
use crate::files::Target;
use crate::show::{self, Status};

#[derive(clap::Args)]
pub struct Asm {
    #[command(flatten)]
    image: ImageFlags,
    /// Where to write; `-` is standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
}

impl Asm {
    pub fn execute(self) -> Result<Status, Failure> {
        let files = self.image.files()?;
        let application = files.link(&self.image.options())?;
        files.write(&self.output, &application.listing(), Target::new)?;
        Ok(show::as_text(&application.findings().clone().into()))
    }
}

#[derive(clap::Args)]
pub struct Emit {
    #[command(flatten)]
    image: ImageFlags,
    /// Where to write; `-` is standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    interpreter: InterpreterFlags,
}

impl Emit {
    pub fn execute(self) -> Result<Status, Failure> {
        let files = self.image.files()?;
        let options = self.interpreter.add_to(self.image.options(), &files)?;
        let application = files.link(&options)?;
        files.write(
            &self.output,
            &application.interpreter()?,
            Target::for_source,
        )?;
        Ok(show::as_text(&application.findings().clone().into()))
    }
}
