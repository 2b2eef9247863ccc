//! How many cycles does TinyGPU need for a classic program? It stops at 1,000 unless told more.
//!
//! There each thread runs one instruction a cycle, and takes one more to end. A barrier opens when
//! its last thread has arrived or ended. So a replay here, with a clock for each thread, gives the
//! count.

use std::sync::Arc;

use tgc_assembler::{Opcode, Program};
use tgc_diagnostics::SourceFile;
use tgc_simulator::{Budget, Ending, Entry, Moment, Monitor, Replay, Settings};

/// The text, with its cycles in a comment on the second line.
pub(super) fn with_max_cycles(text: &str) -> String {
    let advice = match count(text) {
        Some(cycles) => format!("Run it with max_cycles={cycles} or more."),
        None => "Its max_cycles is unknown: it runs too long to count, or to a fault.".to_owned(),
    };
    text.replacen('\n', &format!("\n; {advice}\n"), 1)
}

pub(super) fn bare_program(text: &str) -> Option<(Program, Entry)> {
    let program = tgc_assembler::parse(Arc::new(SourceFile::new("", text))).ok()?;
    let entry = Entry::Bare {
        launch: program.bare.clone(),
        registers: Vec::new(),
        dump: false,
    };
    Some((program, entry))
}

/// A launch that never ends must still build, and soon.
pub(super) fn brief_settings() -> Settings {
    let mut settings = Settings::default();
    settings.budget = Some(Budget::EDITOR);
    settings
}

fn count(text: &str) -> Option<u64> {
    let (program, entry) = bare_program(text)?;
    let (settings, monitor) = (brief_settings(), Monitor::default());
    let mut replay = Replay::new(&program, entry, &settings, &monitor);
    if *replay.ending() != Ending::Finished {
        return None;
    }
    let mut clocks = Clocks {
        program: &program,
        threads: Vec::new(),
    };
    clocks.tick(&replay.moment());
    replay.run_forward(
        u64::MAX,
        &monitor,
        |_| true,
        |moment| {
            clocks.tick(moment);
            false
        },
    );
    Some(
        clocks
            .threads
            .iter()
            .map(|thread| thread.cycles)
            .max()
            .unwrap_or(0)
            + 1,
    )
}

struct Clocks<'a> {
    program: &'a Program,
    /// Those of the blocks that have started.
    threads: Vec<Clock>,
}

#[derive(Clone, Copy, Default)]
struct Clock {
    cycles: u64,
    barrier: Option<Opcode>,
}

impl Clocks<'_> {
    /// Counts the instruction that is about to run.
    fn tick(&mut self, moment: &Moment) {
        let next = moment
            .address()
            .and_then(|at| self.program.code.get(at as usize));
        let Some(opcode) = next.map(|instruction| instruction.opcode) else {
            return;
        };
        let size = moment.threads() as usize;
        let first = moment.block() as usize * size;
        self.threads
            .resize(self.threads.len().max(first + size), Clock::default());
        for thread in moment.running().map(|thread| first + thread as usize) {
            match self.threads[thread].barrier {
                Some(Opcode::SyncGrid) => open_barrier(&mut self.threads),
                Some(_) => open_barrier(&mut self.threads[first..first + size]),
                None => {}
            }
            let clock = &mut self.threads[thread];
            clock.cycles += 1;
            clock.barrier =
                matches!(opcode, Opcode::SyncBlock | Opcode::SyncGrid).then_some(opcode);
        }
    }
}

/// Each of `threads` waits at the barrier, or has ended.
fn open_barrier(threads: &mut [Clock]) {
    let ready = |thread: &Clock| thread.cycles + u64::from(thread.barrier.is_none());
    let cycles = threads.iter().map(ready).max().unwrap_or(0);
    for thread in threads.iter_mut().filter(|thread| thread.barrier.is_some()) {
        *thread = Clock {
            cycles,
            barrier: None,
        };
    }
}
