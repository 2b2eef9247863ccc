//! The `tgc` command: arguments, files, the terminal and exit statuses.

mod against;
mod arguments;
mod commands;
mod files;
mod flags;
mod interrupt;
mod machine;
mod output;
mod progress;
mod results;
mod session;
mod show;
mod values;

use std::process::ExitCode;

/// The compiler makes many small allocations, and with glibc's allocator they take a third of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let status = match arguments::parse(std::env::args_os().collect()) {
        Ok(command) => command.execute(),
        Err(status) => status,
    };
    ExitCode::from(status as u8)
}
