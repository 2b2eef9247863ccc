//! Memory on the GPU, which lasts for as long as Python holds a view of it.

use std::sync::Arc;

use numpy::{PyReadonlyArray1, PyReadwriteArray1};
use pyo3::exceptions::{PyMemoryError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use tgc_assembler::Dtype;
use tgc_diagnostics::{Code, Diagnostic};
use tgc_simulator::{DeviceArgument, DeviceArray, DeviceView};

use crate::gpu;

struct Owned(DeviceArray);

impl Drop for Owned {
    fn drop(&mut self) {
        gpu::free(self.0.clone());
    }
}

#[pyclass(frozen)]
pub struct Allocation(Arc<Owned>);

#[pymethods]
impl Allocation {
    /// One that is about to be filled need not have its unwritten elements tracked.
    #[new]
    fn new(py: Python<'_>, dtype: &str, size: u64, will_be_filled: bool) -> PyResult<Self> {
        let dtype = dtype_named(dtype)?;
        let length = i32::try_from(size.saturating_mul(dtype.parts().into())).map_err(|_| {
            PyMemoryError::new_err(format!(
                "{size} elements are more than a device array can have"
            ))
        })?;
        let (element, shape) = (dtype.storage(), [length as u32]);
        let array = gpu::with(py, |gpu| match will_be_filled {
            true => gpu.device.zeroed(element, &shape),
            false => gpu.device.allocate(element, &shape),
        })?;
        Ok(Self(Arc::new(Owned(array.map_err(exception)?))))
    }
}

/// Some elements of an allocation.
#[pyclass(frozen)]
pub struct View {
    _memory: Arc<Owned>,
    view: DeviceView,
    pub arguments: Vec<DeviceArgument>,
    /// As a kernel's description spells it.
    #[pyo3(get)]
    type_name: String,
}

#[pymethods]
impl View {
    #[new]
    fn new(
        allocation: &Allocation,
        dtype: &str,
        offset: i64,
        shape: Vec<u32>,
        strides: Vec<i64>,
    ) -> PyResult<Self> {
        let view = DeviceView::new(
            &allocation.0.0,
            dtype_named(dtype)?,
            offset,
            &shape,
            &strides,
        );
        let view = view.map_err(exception)?;
        Ok(Self {
            _memory: allocation.0.clone(),
            arguments: view.arguments(),
            type_name: view.debug_type().to_string(),
            view,
        })
    }

    fn write(&self, py: Python<'_>, bytes: PyReadonlyArray1<'_, u8>) -> PyResult<()> {
        let bytes = bytes.as_slice()?;
        gpu::with(py, |gpu| gpu.device.write_bytes(&self.view, bytes))?.map_err(exception)
    }

    fn read(&self, py: Python<'_>, mut bytes: PyReadwriteArray1<'_, u8>) -> PyResult<()> {
        let bytes = bytes.as_slice_mut()?;
        gpu::with(py, |gpu| gpu.device.read_bytes(&self.view, bytes))?.map_err(exception)
    }

    fn copy_from(&self, py: Python<'_>, other: &Self) -> PyResult<()> {
        gpu::with(py, |gpu| gpu.device.copy(&self.view, &other.view))?.map_err(exception)
    }
}

/// The bytes that arrays take, and the limit on that.
#[pyfunction]
pub fn bytes_in_use(py: Python<'_>) -> PyResult<(u64, u64)> {
    gpu::with(py, |gpu| {
        (gpu.device.bytes_in_use(), gpu.settings.max_memory)
    })
}

fn dtype_named(name: &str) -> PyResult<Dtype> {
    let refusal = || PyTypeError::new_err(format!("a device array cannot hold `{name}` elements"));
    Dtype::from_name(name).ok_or_else(refusal)
}

#[expect(clippy::boxed_local, reason = "it is the error type of `Device`")]
fn exception(error: Box<Diagnostic>) -> PyErr {
    let help = error.help.as_ref().map(|help| format!("; {help}"));
    let message = error.message + &help.unwrap_or_default();
    match error.code {
        Code::Limit => PyMemoryError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}
