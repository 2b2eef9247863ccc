//! The `tgc` program. See `lib.rs`.

use std::process::ExitCode;

/// The compiler makes many small allocations, and with glibc's allocator they take a third of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // To keep its own heap small, mimalloc forbids huge pages to the whole process. Large arrays ask for them.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(false);
    ExitCode::from(tgc::execute(std::env::args_os().collect()))
}
