//! The progress bar of a long run.
//!
//! A second thread looks at the run's monitor a few times a second. The bar shares the screen with
//! the program's output, so it goes when the program prints and returns once that has been quiet.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tgc_diagnostics::{visible, with_commas};
use tgc_simulator::{Monitor, Progress};

use crate::output::{Output, Print};

const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// Calls `run` with the function that receives the program's output. `names` are those of the
/// program's functions.
pub fn show_during<T>(
    monitor: &Monitor,
    names: &[String],
    output: &mut dyn Output,
    run: impl FnOnce(Print) -> T,
) -> T {
    if !io::stderr().is_terminal() {
        return run(&mut |text| output.print(text));
    }
    let screen = Mutex::new(Screen::since(Instant::now()));
    let screen = || screen.lock().unwrap_or_else(PoisonError::into_inner);
    thread::scope(|scope| {
        // Dropping the sender wakes the thread, so a short run never waits for a tick.
        let (_running, ended) = mpsc::channel::<()>();
        // A run can do without its bar if there is no thread to be had.
        _ = thread::Builder::new().spawn_scoped(scope, move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                screen().draw(monitor.progress(), names);
            }
        });
        run(&mut |text| {
            if output.is_on_screen() {
                screen().make_way(text);
            }
            output.print(text)
        })
    })
}

pub struct Screen {
    /// Clears itself when dropped.
    bar: Option<ProgressBar>,
    started: Instant,
    last_printed: Instant,
    /// The bar would erase a line that the program has not ended.
    mid_line: bool,
}

impl Screen {
    pub fn since(started: Instant) -> Self {
        Self {
            bar: None,
            started,
            last_printed: started,
            mid_line: false,
        }
    }

    pub fn make_way(&mut self, text: &str) {
        if !text.is_empty() {
            self.bar = None;
            self.last_printed = Instant::now();
            self.mid_line = !text.ends_with('\n');
        }
    }

    pub fn draw(&mut self, progress: Progress, names: &[String]) {
        if self.mid_line || self.last_printed.elapsed() < PATIENCE {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
            bar.with_elapsed(self.started.elapsed())
        });
        let kernel = progress
            .kernel
            .and_then(|kernel| names.get(kernel.0 as usize));
        let kernel = kernel.map_or("main", String::as_str);
        let launches = with_commas(progress.launches);
        // As `--launch` counts.
        let index = progress.launches.saturating_sub(1);
        let template = match progress.blocks {
            0 => format!("{{spinner}} {{elapsed}} host code, launches so far: {launches}"),
            _ => format!(
                "{{spinner}} {{elapsed}} launch {index}: {{msg}} {{wide_bar}} {{human_pos}}/{{human_len}} blocks"
            ),
        };
        if let Ok(style) = ProgressStyle::with_template(&template) {
            bar.set_style(style);
        }
        bar.set_message(visible(kernel).into_owned());
        bar.update(|state| {
            state.set_len(progress.blocks.into());
            state.set_pos(progress.blocks_done.into());
        });
    }
}
