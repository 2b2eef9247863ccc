//! `tgc new`: starts a folder with a first kernel and its test.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tgc_driver::Failure;

use crate::files::create_all;
use crate::output::Streamed;
use crate::show::Status;

const FILES: [(&str, &str); 2] = [
    ("add.tk", include_str!("add.tk")),
    ("test_add.tk", include_str!("test_add.tk")),
];

#[derive(clap::Args)]
pub struct New {
    /// The folder, which is made if need be; nothing in it is replaced
    #[arg(value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    folder: PathBuf,
}

impl New {
    pub fn execute(self) -> Result<Status, Failure> {
        create_all(&self.folder, &FILES)?;
        Streamed::new().finish(|stdout| write_next_steps(stdout, &self.folder))?;
        Ok(Status::Success)
    }
}

fn write_next_steps(stdout: &mut dyn Write, folder: &Path) -> io::Result<()> {
    let [(kernel, _), (test, _)] = FILES;
    writeln!(
        stdout,
        "Wrote {kernel} and {test} in `{}`. From that folder, try:\n",
        folder.display()
    )?;
    writeln!(stdout, "  tgc run {kernel}    Run the kernel")?;
    writeln!(stdout, "  tgc test          Run its test")
}
