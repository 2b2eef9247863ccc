//! `stale-copy`: did the host read an array, when a kernel's results were in a copy of it?
//!
//! A change to a copy is open until the host or a later launch uses that copy. One that is still open
//! at the end is reported if the host has read the original since.

use rustc_hash::FxHashMap;
use tgc_assembler::{Number, Program};
use tgc_diagnostics::{Diagnostic, Span, StaleCopy, Usage};

use super::{WrittenArray, holds};
use crate::memory::GlobalMemory;

#[derive(Default)]
pub(super) struct Copies {
    /// By the address of the copy.
    origins: FxHashMap<i32, Origin>,
    changes: Vec<Change>,
}

#[derive(Clone, Copy)]
struct Origin {
    /// The address and the length of the original's words.
    original: (i32, usize),
    made: Span,
}

struct Change {
    /// Each is `None` once it has been freed, since its address is used again.
    copy: Option<(i32, usize)>,
    original: Option<(i32, usize)>,
    made: Span,
    launch: Span,
    kernel: String,
    /// If the copy may be scratch space: the launch's other arrays, whose use shows that it was.
    others: Vec<(i32, usize)>,
    /// Where the host has read the original since.
    stale_read: Option<Span>,
}

impl Change {
    /// The arrays whose use closes it.
    fn results(&self) -> impl Iterator<Item = (i32, usize)> {
        self.copy.iter().chain(&self.others).copied()
    }
}

impl Copies {
    pub fn add(&mut self, copy: i32, original: (i32, usize), made: Span) {
        // In `to_device(a.astype(float32))`, the original that the host can read is `a`.
        let inner = self.origins.get(&original.0);
        let inner = inner.filter(|it| made.contains(it.made) && made != it.made);
        let original = inner.map_or(original, |it| it.original);
        self.origins.insert(copy, Origin { original, made });
    }

    /// Forgets the addresses of freed arrays.
    pub fn retain(&mut self, memory: &GlobalMemory) {
        let is_freed = |address: i32| memory.find(address).is_none();
        (self.origins).retain(|&copy, origin| !is_freed(copy) && !is_freed(origin.original.0));
        let mut seen = Vec::new();
        self.changes.retain_mut(|change| {
            change.copy.take_if(|it| is_freed(it.0));
            change.original.take_if(|it| is_freed(it.0));
            change.others.retain(|it| !is_freed(it.0));
            let key = (change.copy, change.original, change.launch);
            let is_new = change.copy.is_some() || !seen.contains(&key);
            seen.extend((is_new && change.copy.is_none()).then_some(key));
            is_new && (change.original.is_some() || change.stale_read.is_some())
        });
    }

    pub fn launch_ends(
        &mut self,
        (kernel, launch): (&str, Span),
        arguments: &[Number],
        written: &[WrittenArray],
    ) {
        self.changes.retain(|change| {
            let is_given = |run| (arguments.iter()).any(|it| holds(run, it.bits() as i32));
            // After a trial on a copy, the original may get results of its own.
            let is_written = |(word, _)| written.iter().any(|it| holds(it.run, word));
            !change.results().any(is_given) && !change.original.is_some_and(is_written)
        });
        // Positions and velocities that are updated in place cannot both be scratch space.
        let only_updates = written.iter().all(|it| it.is_scratch);
        for array in written.iter().filter(|it| !it.is_scratch || only_updates) {
            if let Some(origin) = self.origins.get(&array.run.0) {
                let others = written
                    .iter()
                    .filter(|it| only_updates && it.run != array.run);
                self.changes.push(Change {
                    copy: Some(array.run),
                    original: Some(origin.original),
                    made: origin.made,
                    launch,
                    kernel: kernel.to_owned(),
                    others: others.map(|it| it.run).collect(),
                    stale_read: None,
                });
            }
        }
    }

    /// `read_at` is given if the host looks at the values, and does not just move or replace them.
    pub fn host_uses(&mut self, (start, words): (i32, usize), usage: Usage, read_at: Option<Span>) {
        let overlaps = |run: (i32, usize)| holds(run, start) || holds((start, words), run.0);
        let mut fetched = Vec::new();
        for change in &mut self.changes {
            if change.original.is_some_and(overlaps) {
                change.stale_read = change.stale_read.or(read_at);
            }
            if usage == Usage::Read && change.results().any(overlaps) {
                fetched.extend(change.original);
            }
        }
        // The program knows how to get its results, so its other launches only warm up or take times.
        if !fetched.is_empty() {
            (self.origins).retain(|_, origin| !fetched.contains(&origin.original));
        }
        self.changes.retain(|change| {
            let is_replaced = usage != Usage::Read && change.stale_read.is_none();
            let is_settled = |run| fetched.contains(&run) || (is_replaced && overlaps(run));
            !change.results().any(overlaps) && !change.original.is_some_and(is_settled)
        });
    }

    pub fn is_idle(&self) -> bool {
        self.changes.is_empty()
    }

    pub fn finish(self, program: &Program) -> impl Iterator<Item = Diagnostic> {
        self.changes.into_iter().filter_map(|change| {
            let stale = StaleCopy {
                kernel: &change.kernel,
                made: change.made,
                launch: change.launch,
                read: change.stale_read?,
            };
            Some(stale.diagnostic(&program.sources))
        })
    }
}
