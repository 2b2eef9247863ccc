//! The only place where the simulator starts threads.

use std::num::NonZero;
use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crate::Monitor;

const POLL: Duration = Duration::from_millis(2);

/// The cores that `--jobs` allows. More workers than cores would only get in each other's way.
pub(crate) fn count(jobs: Option<usize>) -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));
    match jobs {
        Some(1) => 1,
        _ => jobs.unwrap_or(*CORES).clamp(1, *CORES),
    }
}

/// Runs `work` here and on further threads, `workers` times in all, and gathers the results. Where
/// a thread cannot be started there are fewer, so `work` should take jobs until none is left.
pub(crate) fn run<Result: Send>(
    workers: usize,
    monitor: &Monitor,
    work: impl Fn() -> Result + Sync,
) -> Vec<Result> {
    // WebAssembly has no threads, and no clock to wait by.
    if workers == 1 {
        return vec![work()];
    }
    thread::scope(|scope| {
        // Each thread drops its sender as it ends, even by a panic.
        let ((running, ended), work) = (mpsc::channel::<()>(), &work);
        let others: Vec<_> = std::iter::repeat_n(running, workers - 1)
            .map_while(|running| {
                let work = move || (work(), running).0;
                thread::Builder::new().spawn_scoped(scope, work).ok()
            })
            .collect();
        let ours = work();
        // A monitor that polls must go on hearing from this thread.
        while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
            monitor.is_cancelled();
        }
        let joined = others.into_iter().map(|other| {
            other
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        std::iter::once(ours).chain(joined).collect()
    })
}
