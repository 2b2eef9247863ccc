//! The command's flags, and the files that they name.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use tgc::package::{self, CaptureFolder, Target};
use tgc_driver::Refusal;

use crate::gpu;

pyo3::create_exception!(
    tgc,
    UsageError,
    PyValueError,
    "A flag or a file cannot be used."
);

pub fn usage_error(refusal: Refusal) -> PyErr {
    UsageError::new_err(package::refusal(&refusal))
}

#[pyclass(frozen)]
pub struct Flags(pub Arc<package::Flags>);

#[pymethods]
impl Flags {
    /// Help is given as Python's own parser gives it: printed, and then `SystemExit`.
    #[new]
    fn new(py: Python<'_>, words: Vec<OsString>) -> PyResult<Self> {
        match package::Flags::read(words) {
            Ok(flags) => Ok(Self(Arc::new(flags))),
            Err((help, 0)) => {
                crate::running::print(py, &help)?;
                Err(pyo3::exceptions::PySystemExit::new_err(0))
            }
            Err((mistake, _)) => Err(UsageError::new_err(mistake)),
        }
    }

    #[getter]
    fn program(&self) -> Vec<OsString> {
        self.0.program.clone()
    }

    #[getter]
    fn is_module(&self) -> bool {
        self.0.is_module
    }

    #[getter]
    fn profile(&self) -> bool {
        self.0.profile
    }

    #[getter]
    fn report(&self) -> Option<Output> {
        self.0.report.clone().map(Output::new)
    }

    #[getter]
    fn view(&self) -> Option<Output> {
        self.0.view.clone().map(Output::new)
    }

    #[getter]
    fn capture(&self) -> Option<Output> {
        self.0.capture.clone().map(Output::new)
    }
}

/// Makes these the flags of every later launch.
#[pyfunction]
pub fn configure(py: Python<'_>, flags: &Flags) -> PyResult<()> {
    gpu::with(py, |gpu| gpu.configure(flags.0.clone()))
}

/// Where to write something later, even if the program moves to another folder by then.
#[pyclass(frozen)]
pub struct Output(pub PathBuf);

#[pymethods]
impl Output {
    #[new]
    fn new(path: PathBuf) -> Self {
        Self(std::path::absolute(&path).unwrap_or(path))
    }

    #[getter]
    fn path(&self) -> &PathBuf {
        &self.0
    }

    /// Finds a mistake before the run takes any time.
    fn check(&self, is_folder: bool) -> PyResult<()> {
        if is_folder {
            self.folder().map(drop)
        } else {
            self.target().map(drop)
        }
    }

    /// Writes the file whole or not at all.
    fn write(&self, bytes: &[u8]) -> PyResult<()> {
        self.target()?.write(bytes).map_err(usage_error)
    }
}

impl Output {
    fn target(&self) -> PyResult<Target> {
        package::target(&self.0).map_err(usage_error)
    }

    pub fn folder(&self) -> PyResult<CaptureFolder> {
        CaptureFolder::new(&self.0).map_err(usage_error)
    }
}
