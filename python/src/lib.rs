//! `tgc._native`: the compiler and one simulated GPU, for the Python code in `../tgc`.
//!
//! That code knows Python's objects and Numba's interface. This takes descriptions and bytes from
//! it, and gives findings back. `../tgc/_native.pyi` lists what it offers.

mod copies;
mod findings;
mod flags;
mod gpu;
mod kernel;
mod memory;
mod observers;
mod running;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        copies::{stale_copy, thrown_away},
        findings::Rejected,
        flags::{Flags, Output, UsageError, configure},
        kernel::Kernel,
        memory::{Allocation, View, bytes_in_use},
        observers::{Profiler, Recorder},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `tgc` command.
    #[pyfunction]
    fn command(py: Python<'_>, words: Vec<OsString>) -> u8 {
        py.detach(|| tgc::execute(words))
    }

    #[pyfunction]
    fn builtin_spellings() -> Vec<&'static str> {
        tgc_compiler::builtin_spellings().collect()
    }
}
