//! Writes an output file whole or not at all, and never over an input.
//!
//! The bytes go to a new file in the same folder, which then takes the old one's name. A symbolic
//! link stays a link, and a device or a pipe is simply written to.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tgc_driver::{FileKind, Refusal};

use super::{Inputs, cannot, folder_of};
use crate::output::Streamed;

/// Whether `-o` names standard output.
pub fn is_stdout(path: &Path) -> bool {
    path == Path::new("-")
}

/// A file that looks safe to write.
pub struct Target {
    given: PathBuf,
    method: Method,
}

enum Method {
    /// Holds the file's real path, past any links.
    Replace(PathBuf),
    Stream,
    /// Replacing the file that standard output goes to would lose what is already in it.
    Stdout,
}

impl Target {
    pub fn stdout() -> Self {
        Self {
            given: PathBuf::new(),
            method: Method::Stdout,
        }
    }

    /// Where `-o` points.
    pub fn output(path: &Path, inputs: &Inputs) -> Result<Self, Refusal> {
        if is_stdout(path) {
            return Ok(Self::stdout());
        }
        Self::new(path, inputs)
    }

    pub fn new(path: &Path, inputs: &Inputs) -> Result<Self, Refusal> {
        let target = Self::for_source(path, inputs)?;
        let name = path.display();
        if FileKind::of(path) == Some(FileKind::Source) {
            let refusal = Refusal::new(format!(
                "{name} is a name for source code, so no output goes there"
            ));
            return Err(refusal.help("assembly ends in `.tgpu`, and a binary in `.tgb`"));
        }
        Ok(target)
    }

    /// For the one kind of output that is source code itself.
    pub fn for_source(path: &Path, inputs: &Inputs) -> Result<Self, Refusal> {
        let name = path.display();
        if let Some(input) = inputs.same_as(path) {
            let message = match input == path {
                true => format!("{name} is an input, so it cannot be the output too"),
                false => format!(
                    "the output {name} is the same file as the input {}",
                    input.display()
                ),
            };
            return Err(Refusal::new(message).help("write to another file"));
        }
        let method = method(path).map_err(|error| cannot("write", path.display(), &error))?;
        Ok(Self {
            given: path.to_owned(),
            method,
        })
    }

    pub fn is_same_file(&self, other: &Self) -> bool {
        matches!((&self.method, &other.method), (Method::Replace(one), Method::Replace(other)) if one == other)
    }

    pub fn write(&self, bytes: &[u8]) -> Result<(), Refusal> {
        let written = match &self.method {
            Method::Replace(path) => replace(path, bytes),
            Method::Stream => fs::write(&self.given, bytes),
            Method::Stdout => return Streamed::print_file(bytes),
        };
        written.or_else(|error| match error.kind() {
            io::ErrorKind::BrokenPipe => Ok(()),
            _ => Err(cannot("write", self.given.display(), &error)),
        })
    }
}

fn method(path: &Path) -> io::Result<Method> {
    let is_redirected = || matches!((Handle::from_path(path), Handle::stdout()), (Ok(file), Ok(stdout)) if file == stdout);
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(found) if !found.is_file() => Ok(Method::Stream),
        Ok(found) if found.permissions().readonly() => Err(io::Error::other("it is read-only")),
        Ok(_) if is_redirected() => Ok(Method::Stdout),
        Ok(_) => fs::canonicalize(path).map(Method::Replace),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            new_file(path).map(Method::Replace)
        }
        Err(error) => Err(error),
    }
}

/// The real path of a file that is not there yet, though links may point to it.
fn new_file(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    // The system followed these links to their end, so they make no loop.
    while let Ok(next) = fs::read_link(&path) {
        path = folder_of(&path).join(next);
    }
    let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    let name = path
        .file_name()
        .filter(|_| !names_folder)
        .ok_or(io::ErrorKind::NotFound)?;
    let folder = fs::canonicalize(folder_of(&path))
        .map_err(|_| io::Error::other("its folder does not exist"))?;
    Ok(folder.join(name))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // `tempfile`'s own files are private; this one gets the permissions of any new file.
    let mut new = tempfile::Builder::new()
        .prefix(".tgc")
        .make_in(folder_of(path), |path| File::create_new(path))?;
    if let Ok(old) = fs::metadata(path) {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file_mut().write_all(bytes)?;
    new.persist(path)?;
    Ok(())
}
