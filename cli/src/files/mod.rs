//! Reading and writing files, without ever losing one.

mod capture;
mod create;
mod read;
mod write;

use std::fmt::Display;
use std::io;
use std::path::Path;

use tgc_driver::Refusal;

pub use capture::CaptureFolder;
pub use create::create_all;
pub use read::Inputs;
pub use write::{Target, is_stdout};

/// Such as "cannot read a.tk: it is a folder".
pub fn cannot(verb: &str, what: impl Display, error: &io::Error) -> Refusal {
    Refusal::new(format!("cannot {verb} {what}: {}", reason(error)))
}

/// The system's reason in plain words, without its error number.
pub fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    match error.kind() {
        io::ErrorKind::NotFound => "there is no such file or folder".to_owned(),
        io::ErrorKind::IsADirectory => "it is a folder".to_owned(),
        _ => text
            .split(" (os error")
            .next()
            .unwrap_or(&text)
            .to_lowercase(),
    }
}

/// Whether both paths lead to one file that exists.
pub fn is_same(one: &Path, other: &Path) -> bool {
    // Comparing opens both files, and opening a named pipe would wait.
    one.is_file() && other.is_file() && same_file::is_same_file(one, other).unwrap_or(false)
}

/// The folder that holds `path`, which is `.` for a bare name.
fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(".".as_ref())
}
