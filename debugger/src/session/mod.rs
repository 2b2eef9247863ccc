//! Where in its run is the user, and what is there to see?
//!
//! The simulator's `Replay` gives the machine at any step. `map` relates its addresses to lines and
//! variables, `scope` and `inspect` read a thread through that map, and `motion` searches for the
//! step at which a move ends, with the help of `breakpoints`, `logpoints` and `writes`.

mod breakpoints;
mod inspect;
mod logpoints;
mod map;
mod motion;
mod scope;
mod writes;

use tgc_assembler::Program;
use tgc_diagnostics::Diagnostic;
use tgc_driver::{Findings, Prepared};
use tgc_simulator::{Ending, Grid, Moment, Monitor, Replay, Settings};

use crate::Mistake;
use breakpoints::Trap;
use logpoints::Logged;
use map::Map;

/// A run that is being debugged.
pub struct Session<'a> {
    prepared: &'a Prepared,
    replay: Replay<'a>,
    map: Map<'a>,
    /// Those of the run that are not allowed, each with its step, in order.
    findings: Vec<(u64, Diagnostic)>,
    /// The step whose findings the user has just been told.
    told: Option<u64>,
    traps: Vec<Trap>,
    traps_made: u32,
    log: Vec<Logged>,
    selected: u32,
    /// The thread to select whenever it is executing.
    favourite: u32,
    output_taken: usize,
}

impl<'a> Session<'a> {
    /// Runs the program once, until it ends or `monitor` is cancelled, and returns to its start.
    /// Variables are all there only in code that was not optimised.
    pub fn new(prepared: &'a Prepared, settings: &Settings, monitor: &Monitor) -> Self {
        let replay = Replay::new(&prepared.program, prepared.entry.clone(), settings, monitor);
        let findings = replay.findings().iter().filter_map(|found| {
            let mut diagnostic = prepared.findings.judge(&found.diagnostic)?;
            diagnostic.thread = found.thread;
            Some((found.time.min(replay.end()), diagnostic))
        });
        Self {
            prepared,
            findings: findings.collect(),
            map: Map::new(prepared, &replay),
            replay,
            told: None,
            traps: Vec::new(),
            traps_made: 0,
            log: Vec::new(),
            selected: 0,
            favourite: 0,
            output_taken: 0,
        }
    }

    pub fn program(&self) -> &'a Program {
        &self.prepared.program
    }

    /// What was found without running the program.
    pub fn analysis(&self) -> &'a Findings {
        &self.prepared.findings
    }

    /// What the whole run finds, each with the step that reveals it.
    pub fn findings(&self) -> &[(u64, Diagnostic)] {
        &self.findings
    }

    /// How many instructions have run. One that a block's threads execute together counts once.
    pub fn step(&self) -> u64 {
        self.replay.time()
    }

    pub fn last_step(&self) -> u64 {
        self.replay.end()
    }

    /// Whether the recording ends before the program does.
    pub fn is_cut_short(&self) -> bool {
        !matches!(self.replay.ending(), Ending::Finished | Ending::Faulted)
    }

    /// Goes to a step, or to the last, past any breakpoints.
    pub fn seek(&mut self, step: u64) {
        self.replay.seek(step);
        self.told = None;
        self.reselect();
    }

    /// Goes to the start, and keeps the breakpoints.
    pub fn restart(&mut self) {
        self.output_taken = 0;
        self.seek(0);
    }

    /// What has been printed since the last call. Text does not come again when it is replayed.
    pub fn take_output(&mut self) -> String {
        let new = self.replay.output().get(self.output_taken..);
        let new = new.unwrap_or_default().to_owned();
        self.output_taken += new.len();
        new
    }

    /// The thread that steps follow. After a move it is one that is executing.
    pub fn selected(&self) -> u32 {
        self.selected
    }

    pub fn select(&mut self, thread: u32) -> Result<(), Mistake> {
        let last = self.replay.moment().threads().saturating_sub(1);
        if thread > last {
            return Err(Mistake(format!(
                "there is no thread {thread} here; the last is {last}"
            )));
        }
        (self.selected, self.favourite) = (thread, thread);
        Ok(())
    }

    /// The launch, and the block whose turn it is.
    pub(crate) fn block(&self) -> (Grid, u32) {
        let moment = self.replay.moment();
        (moment.grid(), moment.block())
    }

    fn reselect(&mut self) {
        let moment = self.replay.moment();
        let favourite = moment.running().find(|&thread| thread == self.favourite);
        self.selected = favourite.or(moment.running().next()).unwrap_or(0);
    }

    /// Such as `threads 0 to 3 of block 1`, for threads of the current block in rising order.
    pub fn name_threads(&self, threads: &[u32]) -> String {
        name_threads(&self.replay.moment(), threads)
    }
}

fn name_threads(moment: &Moment, threads: &[u32]) -> String {
    if moment.launch().is_none() {
        return "the host code".to_owned();
    }
    let threads = threads.iter().map(|&thread| thread as usize);
    moment.grid().name_threads(moment.block(), threads)
}

/// One block of one launch, or the host code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Turn {
    launch: Option<u64>,
    block: u32,
}

impl Turn {
    const HOST: Self = Self {
        launch: None,
        block: 0,
    };

    fn of(moment: &Moment) -> Self {
        Self {
            launch: moment.launch(),
            block: moment.block(),
        }
    }
}
