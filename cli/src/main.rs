//! The `tgc` program. See `lib.rs`.

use std::process::ExitCode;

/// The compiler makes many small allocations, and with glibc's allocator they take a third of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    ExitCode::from(tgc::execute(std::env::args_os().collect()))
}
