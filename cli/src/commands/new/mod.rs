//! `tgc new`: starts a folder with a first kernel and its test.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tgc_driver::{Failure, Refusal};

use crate::files::cannot;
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
        let files = FILES.map(|(name, text)| (self.folder.join(name), text));
        // Both names are checked first, so that a refusal leaves no half of the pair.
        if let Some((taken, _)) = files.iter().find(|(path, _)| is_taken(path)) {
            let refusal = Refusal::new(format!("`{}` already exists", taken.display()));
            return Err(refusal
                .help("nothing was written; name another folder")
                .into());
        }
        if is_taken(&self.folder) && !self.folder.is_dir() {
            return Err(
                Refusal::new(format!("`{}` is not a folder", self.folder.display())).into(),
            );
        }
        fs::create_dir_all(&self.folder).map_err(|error| cannot_create(&self.folder, &error))?;
        for (path, text) in &files {
            File::create_new(path)
                .and_then(|mut file| file.write_all(text.as_bytes()))
                .map_err(|error| cannot_create(path, &error))?;
        }
        Streamed::new().finish(|stdout| write_next_steps(stdout, &self.folder))?;
        Ok(Status::Success)
    }
}

/// Unlike `Path::exists`, this counts a link to nothing.
fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn cannot_create(path: &Path, error: &io::Error) -> Refusal {
    cannot("create", format!("`{}`", path.display()), error)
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
