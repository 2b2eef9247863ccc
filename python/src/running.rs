//! While the engine runs with no GIL, it comes back to Python now and then: to print, to let Ctrl-C
//! be heard, and to show its progress. No second thread is needed, so a small launch stays cheap.

use std::cell::RefCell;
use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use tgc::package::Screen;
use tgc_simulator::Monitor;

const INTERVAL: Duration = Duration::from_millis(50);
/// A small block takes less time than reading the clock does several times over.
const POLLS_PER_LOOK: u32 = 16;
const MOST_UNPRINTED: usize = 64 << 10;

struct Running {
    /// The only name that the progress bar needs.
    kernel: [String; 1],
    unprinted: String,
    polls: u32,
    last_visit: Instant,
    screen: Screen,
    exception: Option<PyErr>,
}

thread_local! {
    /// Only the thread that launched has one.
    static RUNNING: RefCell<Option<Running>> = const { RefCell::new(None) };
}

/// Gives `work` a monitor and a function to print with. An exception in Python stops the work, and is the result.
pub fn run<T>(
    kernel: &str,
    work: impl FnOnce(&Monitor, &mut dyn FnMut(&str) -> ControlFlow<()>) -> T,
) -> PyResult<T> {
    let now = Instant::now();
    RUNNING.set(Some(Running {
        kernel: [kernel.to_owned()],
        unprinted: String::new(),
        polls: 0,
        last_visit: now,
        screen: Screen::since(now),
        exception: None,
    }));
    let monitor = &Monitor::polling(poll);
    let result = work(monitor, &mut |text| {
        with_running(|running| {
            running.unprinted += text;
            if running.unprinted.len() > MOST_UNPRINTED {
                running.visit_python(monitor);
            }
        });
        ControlFlow::Continue(())
    });
    let mut running = RUNNING.take().expect("it was set above");
    if !running.unprinted.is_empty() {
        running.visit_python(monitor);
    }
    running.exception.map_or(Ok(result), Err)
}

fn with_running(work: impl FnOnce(&mut Running)) {
    RUNNING.with_borrow_mut(|running| running.as_mut().map(work));
}

fn poll(monitor: &Monitor) {
    with_running(|running| {
        running.polls = (running.polls + 1) % POLLS_PER_LOOK;
        if running.polls == 0 && running.last_visit.elapsed() > INTERVAL {
            running.visit_python(monitor);
            if io::stderr().is_terminal() {
                running.screen.draw(monitor.progress(), &running.kernel);
            }
        }
    });
}

impl Running {
    fn visit_python(&mut self, monitor: &Monitor) {
        let text = std::mem::take(&mut self.unprinted);
        if io::stdout().is_terminal() {
            self.screen.make_way(&text);
        }
        let visit = Python::try_attach(|py| print(py, &text).and_then(|()| py.check_signals()));
        if let Some(Err(exception)) = visit {
            self.exception.get_or_insert(exception);
            monitor.cancel();
        }
        self.last_visit = Instant::now();
    }
}

pub fn print(py: Python<'_>, text: &str) -> PyResult<()> {
    let stdout = py.import("sys")?.getattr("stdout")?;
    if !text.is_empty() && !stdout.is_none() {
        stdout.call_method1("write", (text,))?;
    }
    Ok(())
}
