//! What was the machine's state at any time of a run?
//!
//! Time counts dispatches over the whole run, and the state at time `t` is that before dispatch `t`.
//! One checked pass (`first_pass`) finds the run's length, output and findings. After that it is
//! made again in pieces (`state`, `stop_condition`). A run always takes the same course, so to go
//! back is to restore an earlier copy (`checkpoints`, `pages`) and run forward from it. `moment` and
//! `accesses` read a state, and `unwritten` knows which of its words have no value.

mod accesses;
mod checkpoints;
mod first_pass;
mod memory_use;
mod moment;
mod pages;
mod state;
mod stop_condition;
mod unwritten;

use tgc_assembler::{Program, Space};
use tgc_diagnostics::Diagnostic;

use crate::{Ending, Entry, Monitor, Outcome, Settings};
pub use accesses::MemoryAccess;
use checkpoints::{Checkpoints, INTERVAL};
use first_pass::FirstPass;
pub use moment::{CallFrame, GlobalArray, Moment};
use state::State;
use stop_condition::Search;

/// A run that can be put at any time from 0 to [`Self::end`].
pub struct Replay<'a> {
    first_pass: FirstPass,
    state: State<'a>,
    checkpoints: Checkpoints,
}

/// A diagnostic of the run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// Of the dispatch that revealed it: at this time, that instruction is next.
    pub time: u64,
    pub diagnostic: Diagnostic,
    /// The thread at fault, if it is one thread. Of a race, it is the one that comes second.
    #[doc(hidden)]
    pub thread: Option<u32>,
}

/// Why a search came to rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// The condition holds now.
    Found,
    /// It held nowhere, and the time is the limit that was given.
    Limit,
    /// The monitor was cancelled, somewhere on the way.
    Cancelled,
}

/// The dispatch that gave a word its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Writer {
    pub time: u64,
    /// Of the instruction.
    pub address: u32,
    /// `None` for host code, which includes the built-in that made the array.
    pub launch: Option<u64>,
    pub grid: crate::Grid,
    pub block: u32,
    /// If several wrote the word at once, the last.
    pub thread: u32,
}

impl<'a> Replay<'a> {
    /// Runs a valid program once with all checks, and comes to rest at time 0.
    ///
    /// That pass ends early if `monitor` is cancelled, at the settings' budget (by default, some ten
    /// seconds of work), or after 64 MiB of output. All that ran until then can be replayed.
    pub fn new(program: &'a Program, entry: Entry, settings: &Settings, monitor: &Monitor) -> Self {
        let first_pass = FirstPass::run(program, entry.clone(), settings, monitor);
        let mut state = State::start(program, entry, settings);
        if first_pass.dispatches > 0 {
            state.advance((0, u64::MAX), None);
        } else {
            state.position.run.finish();
        }
        let mut checkpoints = Checkpoints::default();
        checkpoints.keep(&mut state);
        Self {
            first_pass,
            state,
            checkpoints,
        }
    }

    pub fn program(&self) -> &'a Program {
        self.state.module.prepared.program
    }

    pub fn time(&self) -> u64 {
        self.state.time()
    }

    /// The last time. If the run finished, nothing is left to run there. If not, it is the time just
    /// before the last dispatch, such as the one that faults.
    pub fn end(&self) -> u64 {
        self.first_pass.end()
    }

    pub fn ending(&self) -> &Ending {
        &self.first_pass.outcome.ending
    }

    /// What the whole run leaves behind.
    pub fn outcome(&self) -> &Outcome {
        &self.first_pass.outcome
    }

    /// Those of the whole run, in order of time. A fault that ends the run is the last.
    pub fn findings(&self) -> &[Finding] {
        &self.first_pass.findings
    }

    /// What has been printed before now.
    pub fn output(&self) -> &str {
        let all = &self.first_pass.output;
        all.get(..self.state.position.printed).unwrap_or(all)
    }

    /// The state now.
    pub fn moment(&self) -> Moment<'_> {
        self.state.moment()
    }

    /// Goes to a time, or to the end if that comes first.
    pub fn seek(&mut self, time: u64) {
        self.travel(time.min(self.end()), &Monitor::default());
    }

    /// Goes to the first time after now, and at most `limit`, at which `stop` holds. Pass `u64::MAX`
    /// for no limit, or the time of the next finding to stop there.
    ///
    /// `stop` is asked only before the instructions whose address `is_candidate` accepts; that is
    /// asked once for each address. A monitor stays cancelled, so give each search a new one.
    pub fn run_forward(
        &mut self,
        limit: u64,
        monitor: &Monitor,
        is_candidate: impl FnMut(u32) -> bool,
        mut stop: impl FnMut(&Moment) -> bool,
    ) -> Arrival {
        let (now, limit) = (self.time(), limit.min(self.end()));
        let search = Search {
            candidates: &self.candidates(is_candidate),
            from: now + 1,
            stop: &mut stop,
        };
        self.play(limit.max(now), monitor, Some(search))
    }

    /// Goes to the last time before now, and at least `limit`, at which `stop` holds.
    ///
    /// `stop` sees stretches of the run from the last to the first, each of them forwards, so its
    /// answer should depend on the moment alone.
    pub fn run_backward(
        &mut self,
        limit: u64,
        monitor: &Monitor,
        is_candidate: impl FnMut(u32) -> bool,
        mut stop: impl FnMut(&Moment) -> bool,
    ) -> Arrival {
        let candidates = &self.candidates(is_candidate);
        let mut until = self.time();
        while until > limit {
            let from = self.checkpoints.latest(until - 1).time().max(limit);
            let mut last = None;
            let stop = &mut |moment: &Moment| {
                if stop(moment) {
                    last = Some(moment.time());
                }
                false
            };
            if self.travel(from, monitor) == Arrival::Cancelled
                || self.play(
                    until - 1,
                    monitor,
                    Some(Search {
                        candidates,
                        from,
                        stop,
                    }),
                ) == Arrival::Cancelled
            {
                return Arrival::Cancelled;
            }
            if let Some(time) = last {
                self.seek(time);
                return Arrival::Found;
            }
            until = from;
        }
        self.seek(until);
        Arrival::Limit
    }

    /// Who last wrote a word before now? Shared memory is that of the running block, and local memory
    /// that of its `thread`. `None` if nothing has, or if `monitor` is cancelled. The time stays.
    pub fn last_writer(
        &mut self,
        (space, word): (Space, i32),
        thread: u32,
        monitor: &Monitor,
    ) -> Option<Writer> {
        let (now, moment) = (self.time(), self.moment());
        let owner = (moment.launch(), moment.block());
        let (made_at, earliest) = match space {
            Space::Global => {
                let made_at = moment.array_at(word)?.made_at;
                (made_at, made_at.unwrap_or(0))
            }
            _ => (None, moment.launch.map_or(0, |order| order.time)),
        };
        let writing_thread = |moment: &Moment| {
            if space != Space::Global && (moment.launch(), moment.block()) != owner {
                return None;
            }
            let writes = |access: &MemoryAccess| {
                access.writes(space, word) && (space != Space::Local || access.thread == thread)
            };
            let accesses = moment.accesses();
            let thread = accesses.into_iter().rfind(writes).map(|last| last.thread);
            thread.or((made_at == Some(moment.time())).then_some(0))
        };
        let may_write = self.candidates(|address| self.may_write(address, space));
        let arrival = self.run_backward(
            earliest,
            monitor,
            |address| may_write[address as usize],
            |moment| writing_thread(moment).is_some(),
        );
        let moment = self.moment();
        let writer = (arrival == Arrival::Found).then(|| {
            Some(Writer {
                time: moment.time(),
                address: moment.address()?,
                launch: moment.launch(),
                grid: moment.grid(),
                block: moment.block(),
                thread: writing_thread(&moment)?,
            })
        });
        self.seek(now);
        writer.flatten()
    }

    /// Whether the instruction at an address can write to a space: the candidates for a watchpoint.
    pub fn may_write(&self, address: u32, space: Space) -> bool {
        accesses::may_write(&self.state.module.prepared.steps[address as usize], space)
    }

    fn candidates(&self, is_candidate: impl FnMut(u32) -> bool) -> Vec<bool> {
        let addresses = 0..self.program().code.len() as u32;
        addresses.map(is_candidate).collect()
    }

    /// Goes to a time from the nearest state that is not after it.
    fn travel(&mut self, time: u64, monitor: &Monitor) -> Arrival {
        let checkpoint = self.checkpoints.latest(time);
        if !(checkpoint.time()..=time).contains(&self.state.time()) {
            self.state.restore(checkpoint);
        }
        self.play(time, monitor, None)
    }

    /// Runs forward, and leaves checkpoints on the way.
    fn play(&mut self, until: u64, monitor: &Monitor, mut search: Option<Search>) -> Arrival {
        loop {
            let state = &mut self.state;
            let due = self.checkpoints.next_due(state);
            let limits = (
                until,
                if due > state.work() {
                    due
                } else {
                    state.work() + INTERVAL
                },
            );
            if state.advance(limits, search.as_mut()) {
                return Arrival::Found;
            }
            let can_wait = search.is_none() && self.checkpoints.can_wait(state, until);
            if state.work() >= self.checkpoints.next_due(state) && !can_wait {
                self.checkpoints.keep(state);
            }
            if state.time() >= until || state.position.run.is_finished() {
                return Arrival::Limit;
            }
            if monitor.is_cancelled() {
                return Arrival::Cancelled;
            }
        }
    }
}
