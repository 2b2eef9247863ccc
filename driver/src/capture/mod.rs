//! A capture: launches of a Python program, kept so that any tool can make them again without it.
//!
//! `recorder` chooses which to keep, and `format` stores them.

mod format;
mod recorder;

use tgc_compiler::excerpt::{KernelExcerpt, PythonFile};
use tgc_simulator::StoredLaunch;

pub use recorder::Recorder;

use crate::Refusal;

#[derive(Clone, Debug, Default)]
pub struct Capture {
    pub kernels: Vec<KernelExcerpt>,
    /// Each numbers its kernel by its place among those, as the compiled program does.
    pub launches: Vec<StoredLaunch>,
}

impl Capture {
    /// Brings the kernels up to date. `read` gives a file as it is now, or `None` to leave it as it was.
    pub fn revise(
        &mut self,
        mut read: impl FnMut(&PythonFile) -> Result<Option<PythonFile>, Refusal>,
    ) -> Result<(), Refusal> {
        for kernel in &mut self.kernels {
            for index in 0..kernel.files.len() {
                let Some(now) = read(&kernel.files[index])? else {
                    continue;
                };
                tgc_compiler::revise_file(kernel, index, &now.text).map_err(|function| {
                    Refusal::new(format!(
                        "`{function}` was captured, and is no longer in {}",
                        now.name
                    ))
                    .help("capture the launches again, with `python -m tgc --capture`")
                })?;
                kernel.files[index] = now;
            }
        }
        Ok(())
    }
}
