//! Reading and writing files, without ever losing one.

mod read;
mod write;

use std::io;

pub use read::Inputs;
pub use write::{Destination, Target};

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

/// The folder that holds `path`, which is `.` for a bare name.
fn folder_of(path: &std::path::Path) -> &std::path::Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(".".as_ref())
}
