//! Starts a folder with several files, and replaces none.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tgc_driver::Refusal;

use super::{cannot, folder_of};

/// Each file comes with its path inside `folder`. All are checked first, so that a refusal leaves nothing.
pub fn create_all(folder: &Path, files: &[(impl AsRef<Path>, &str)]) -> Result<(), Refusal> {
    let files = Vec::from_iter(files.iter().map(|(name, text)| (folder.join(name), text)));
    for (path, _) in &files {
        if is_taken(path) {
            let refusal = Refusal::new(format!("`{}` already exists", path.display()));
            return Err(refusal.help("nothing was written; name another folder"));
        }
        let inner = folder_of(path);
        if is_taken(inner) && !inner.is_dir() {
            return Err(Refusal::new(format!(
                "`{}` is not a folder",
                inner.display()
            )));
        }
    }
    for (path, text) in &files {
        let inner = folder_of(path);
        fs::create_dir_all(inner).map_err(|error| cannot_create(inner, &error))?;
        File::create_new(path)
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .map_err(|error| cannot_create(path, &error))?;
    }
    Ok(())
}

/// Unlike `Path::exists`, this counts a link to nothing.
fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn cannot_create(path: &Path, error: &io::Error) -> Refusal {
    cannot("create", format!("`{}`", path.display()), error)
}
