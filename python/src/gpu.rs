//! The one simulated GPU of the process. Whoever uses it lets go of the GIL first, so that neither
//! lock waits for the other.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use tgc::package::Flags;
use tgc_simulator::{Device, DeviceArray, Settings};

pub struct Gpu {
    pub device: Device,
    pub flags: Arc<Flags>,
    pub settings: Settings,
}

static GPU: LazyLock<Mutex<Gpu>> = LazyLock::new(|| {
    let flags = Arc::new(Flags::read(Vec::new()).expect("no flag is required"));
    let settings = flags.settings();
    let device = Device::new(settings.max_memory);
    Mutex::new(Gpu {
        device,
        flags,
        settings,
    })
});

/// Python may drop an array at any time, even in the middle of a launch.
static DROPPED: Mutex<Vec<DeviceArray>> = Mutex::new(Vec::new());

thread_local! {
    static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
}

impl Gpu {
    pub fn configure(&mut self, flags: Arc<Flags>) {
        self.settings = flags.settings();
        self.device.set_max_memory(self.settings.max_memory);
        self.flags = flags;
    }

    fn free_dropped(&mut self) {
        for array in DROPPED
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .drain(..)
        {
            self.device
                .free(&array)
                .expect("an allocation is dropped once");
        }
    }
}

/// A panic becomes an ordinary exception.
pub fn with<T: Send>(py: Python<'_>, work: impl FnOnce(&mut Gpu) -> T + Send) -> PyResult<T> {
    if IS_INSIDE.replace(true) {
        return Err(PyRuntimeError::new_err(
            "the GPU is busy with the launch that this code has interrupted",
        ));
    }
    let result = py.detach(|| {
        let gpu = &mut *GPU.lock().unwrap_or_else(PoisonError::into_inner);
        catch_unwind(AssertUnwindSafe(|| {
            gpu.free_dropped();
            work(gpu)
        }))
    });
    IS_INSIDE.set(false);
    result.map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text
            .or(panic.downcast_ref::<&str>().copied())
            .unwrap_or_default();
        PyRuntimeError::new_err(format!("this is a bug in tgc: {text}"))
    })
}

pub fn free(array: DeviceArray) {
    DROPPED
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .push(array);
    if let Ok(mut gpu) = GPU.try_lock() {
        gpu.free_dropped();
    }
}
