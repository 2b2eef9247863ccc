//! Runs the compiler on a stack that its recursion cannot exhaust. No other part of the driver
//! knows about threads.

use std::{panic, thread};

/// Only the pages in use take memory, but a limit on the process counts them all.
const STACK_SIZES: [usize; 2] = [256 << 20, 32 << 20];

/// Calls `work` once: on the biggest stack to be had, or else on this one.
pub fn on_big_stack<T: Send>(work: impl Fn() -> T + Sync) -> T {
    on_first_stack(&STACK_SIZES, work)
}

fn on_first_stack<T: Send>(sizes: &[usize], work: impl Fn() -> T + Sync) -> T {
    thread::scope(|scope| {
        let worker = sizes.iter().find_map(|&size| {
            let builder = thread::Builder::new().stack_size(size);
            builder.spawn_scoped(scope, &work).ok()
        });
        match worker {
            Some(worker) => worker
                .join()
                .unwrap_or_else(|cause| panic::resume_unwind(cause)),
            None => work(),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn works_in_place_when_no_thread_can_be_made() {
        let (here, impossible) = (thread::current().id(), 1 << (usize::BITS - 2));
        assert_eq!(
            on_first_stack(&[impossible], || thread::current().id()),
            here
        );
        assert_ne!(
            on_first_stack(&[impossible, 1 << 20], || thread::current().id()),
            here
        );
    }
}
