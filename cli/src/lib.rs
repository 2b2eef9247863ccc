//! The `tgc` command: arguments, files, the terminal and exit statuses.
//!
//! It is a library so that the Python package can hold it too. Nothing here is promised to others.

mod against;
mod arguments;
mod commands;
mod files;
mod filming;
mod flags;
mod interrupt;
mod machine;
mod output;
#[doc(hidden)]
pub mod package;
mod progress;

mod session;
mod show;
mod values;

/// The command line. Under Python it is not that of the process.
static WORDS: std::sync::OnceLock<Vec<std::ffi::OsString>> = std::sync::OnceLock::new();

/// Carries out a command line, whose first word is the program, and gives its exit status.
#[doc(hidden)]
pub fn execute(words: Vec<std::ffi::OsString>) -> u8 {
    _ = WORDS.set(words.clone());
    let status = arguments::parse(words).map_or_else(|status| status, commands::Command::execute);
    status as u8
}
