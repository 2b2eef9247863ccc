//! Ctrl-C. The first cancels the run, which then says where its threads were. A second, or one
//! outside a run, ends the process at once.

use std::process;
use std::sync::{Arc, Mutex, Once, PoisonError};
use std::time::{Duration, Instant};

use tgc_simulator::Monitor;

use crate::show::Status;

/// Tools such as `timeout` signal a process and then its group, which is one request and not two.
const ECHO: Duration = Duration::from_millis(50);

static RUNNING: Mutex<Option<Arc<Monitor>>> = Mutex::new(None);

/// While this lives, Ctrl-C cancels its monitor.
pub struct Interruptible(Arc<Monitor>);

impl Interruptible {
    pub fn start() -> Self {
        static INSTALL: Once = Once::new();
        let monitor = Arc::new(Monitor::default());
        set_running(Some(monitor.clone()));
        // Without a handler, Ctrl-C still ends the process.
        INSTALL.call_once(|| _ = ctrlc::set_handler(handler()));
        Self(monitor)
    }

    pub fn monitor(&self) -> &Monitor {
        &self.0
    }
}

impl Drop for Interruptible {
    fn drop(&mut self) {
        set_running(None);
    }
}

fn set_running(monitor: Option<Arc<Monitor>>) -> Option<Arc<Monitor>> {
    std::mem::replace(
        &mut RUNNING.lock().unwrap_or_else(PoisonError::into_inner),
        monitor,
    )
}

fn handler() -> impl FnMut() + Send {
    let mut first: Option<Instant> = None;
    move || match set_running(None) {
        Some(monitor) => {
            first = Some(Instant::now());
            monitor.cancel();
        }
        None if first.is_some_and(|first| first.elapsed() < ECHO) => {}
        None => process::exit(Status::Interrupted as i32),
    }
}
