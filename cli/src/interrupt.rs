//! Ctrl-C. The first cancels the run, which then says where its threads were. A second, or one
//! outside a run, ends the process at once.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, Once, PoisonError};
use std::time::{Duration, Instant};
use std::{process, thread};

use tgc_simulator::Monitor;

use crate::show::Status;

/// Tools such as `timeout` signal a process and then its group, which is one request and not two.
const ECHO: Duration = Duration::from_millis(50);

const POLL: Duration = Duration::from_millis(20);

static RUNNING: Mutex<Option<Running>> = Mutex::new(None);

struct Running {
    monitor: Arc<Monitor>,
    /// Whether the time before the first launch is outside the run.
    starts_at_launch: bool,
}

/// While this lives, Ctrl-C cancels its monitor.
pub struct Interruptible(Arc<Monitor>);

impl Interruptible {
    pub fn start() -> Self {
        Self::new(false)
    }

    /// For a run that begins with a compilation, which no monitor can stop.
    pub fn start_at_launch() -> Self {
        Self::new(true)
    }

    fn new(starts_at_launch: bool) -> Self {
        static INSTALL: Once = Once::new();
        let monitor = Arc::new(Monitor::default());
        set_running(Some(Running {
            monitor: monitor.clone(),
            starts_at_launch,
        }));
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

/// Waits for work that no monitor can stop, or gives `None` once `monitor` is cancelled. The work
/// is then left to end with the process.
pub fn unless_cancelled<T: Send + 'static>(
    monitor: &Monitor,
    work: impl Fn() -> T + Clone + Send + 'static,
) -> Option<T> {
    let (sender, receiver) = mpsc::channel();
    let apart = work.clone();
    let Ok(worker) = thread::Builder::new().spawn(move || _ = sender.send(apart())) else {
        return Some(work());
    };
    while !monitor.is_cancelled() {
        match receiver.recv_timeout(POLL) {
            Ok(done) => return Some(done),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => std::panic::resume_unwind(worker.join().err()?),
        }
    }
    None
}

fn set_running(running: Option<Running>) -> Option<Running> {
    std::mem::replace(
        &mut RUNNING.lock().unwrap_or_else(PoisonError::into_inner),
        running,
    )
}

fn handler() -> impl FnMut() + Send {
    let mut first: Option<Instant> = None;
    let has_started =
        |running: &Running| !running.starts_at_launch || running.monitor.progress().launches > 0;
    move || match set_running(None).filter(has_started) {
        Some(Running { monitor, .. }) => {
            first = Some(Instant::now());
            monitor.cancel();
        }
        None if first.is_some_and(|first| first.elapsed() < ECHO) => {}
        None => process::exit(Status::Interrupted as i32),
    }
}
