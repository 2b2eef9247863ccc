//! What does interpretation cost?
//!
//! The two benchmarks of Dietz and Young run under each strategy, and once more as an ordinary
//! kernel that calls the same `main`. A run counts only if it gives that kernel's results.

mod table;

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use tgc_compiler::{Imports, NoImports};
use tgc_diagnostics::SourceFile;
use tgc_driver::{Failure, Refusal};
use tgc_simulator::Monitor;
use tgc_simulator::hardware::{Description, Profile};

use crate::run::simulate;
use crate::{Language, Layout, Options, Part, Strategy, link};

/// How much to run, and on what.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Workload {
    /// The share of the paper's sizes, above 0 and at most 1.
    pub scale: f64,
    pub pes: u32,
    pub machine: Description,
}

impl Default for Workload {
    fn default() -> Self {
        Self {
            scale: 0.002,
            pes: 128,
            machine: Description::warp32(),
        }
    }
}

/// `Display` gives the tables.
#[derive(Clone, Debug)]
pub struct Measurements {
    workload: Workload,
    benchmarks: Vec<Measured>,
    native_call: NativeCall,
}

#[derive(Clone, Debug)]
struct Measured {
    name: &'static str,
    count: u32,
    native: u64,
    /// Whether the native kernel ran too long for the model to time it whole.
    is_estimate: bool,
    rows: Vec<Row>,
}

/// One strategy's cycles under each layout.
#[derive(Clone, Copy, Debug)]
struct Row {
    strategy: Strategy,
    interleaved: u64,
    plain: u64,
}

/// `perf` as a native kernel: launched directly, and through `SYS`.
#[derive(Clone, Copy, Debug)]
struct NativeCall {
    count: u32,
    native: u64,
    called: u64,
}

struct Benchmark {
    name: &'static str,
    source: &'static str,
    /// `COUNT` in the paper.
    full_count: u32,
}

const PERF: Benchmark = Benchmark {
    name: "perf",
    source: include_str!("perf.tk"),
    full_count: 1_000_000,
};

const FACT: Benchmark = Benchmark {
    name: "fact",
    source: include_str!("fact.tk"),
    full_count: 10_000,
};

/// A native call has a fixed cost, which a short run would magnify. Native code is quick enough
/// to simulate that it can be given this much more work, up to the paper's size.
const NATIVE_CALL_SCALE: f64 = 50.0;

/// Short enough that the model times each launch whole, even under the slowest strategy.
const SLICE: u32 = 2_500;

/// Leaves all its work to a native kernel.
const CALLER: &str = "from native import work\n\ndef main(pe):\n    return work(pe)\n";

/// A benchmark's source, as the file that [`CALLER`] imports.
struct Native<'a>(&'a str);

impl Imports for Native<'_> {
    fn read(&self, module: &str) -> Result<SourceFile, String> {
        let text = self.0.replace("def main(", "def work(");
        Ok(SourceFile::new(format!("{module}.tk"), &text))
    }
}

/// Runs both benchmarks under every strategy and layout.
pub fn bench(workload: &Workload) -> Result<Measurements, Failure> {
    Ok(Measurements {
        benchmarks: vec![workload.measure(&PERF)?, workload.measure(&FACT)?],
        native_call: workload.measure_native_call()?,
        workload: workload.clone(),
    })
}

impl Benchmark {
    /// `COUNT` at this scale, and the source that defines it so.
    fn scaled(&self, scale: f64) -> (u32, String) {
        let count = (f64::from(self.full_count) * scale).round() as u32;
        let count = count.clamp(1, self.full_count);
        (count, format!("COUNT = {count}\n{}", self.source))
    }
}

impl Workload {
    fn measure(&self, benchmark: &Benchmark) -> Result<Measured, Failure> {
        let (count, source) = benchmark.scaled(self.scale);
        let (expected, native) = self.run_natively(&source)?;
        let rows = in_parallel(&Strategy::ALL, |&strategy| {
            let cycles = |layout| self.interpret(&source, &NoImports, strategy, layout, &expected);
            Ok(Row {
                strategy,
                interleaved: cycles(Layout::Interleaved)?,
                plain: cycles(Layout::Plain)?,
            })
        });
        Ok(Measured {
            name: benchmark.name,
            count,
            native: native.cycles,
            is_estimate: native.launches.iter().any(|launch| launch.is_estimate),
            rows: rows.into_iter().collect::<Result<_, Failure>>()?,
        })
    }

    fn measure_native_call(&self) -> Result<NativeCall, Failure> {
        let (count, source) = PERF.scaled(self.scale * NATIVE_CALL_SCALE);
        let (expected, native) = self.run_natively(&source)?;
        let Options {
            strategy, layout, ..
        } = Options::default();
        Ok(NativeCall {
            count,
            native: native.cycles,
            called: self.interpret(CALLER, &Native(&source), strategy, layout, &expected)?,
        })
    }

    /// The results and cycles of a kernel that calls `main`, in blocks of one warp.
    fn run_natively(&self, source: &str) -> Result<(Vec<i32>, Profile), Failure> {
        let (pes, warp) = (self.pes, self.machine.warp_size);
        let launcher = include_str!("launcher.tk");
        let text = format!("PES = {pes}\nWARP = {warp}\n{source}\n{launcher}");
        let mut printed = String::new();
        let mut print = |text: &str| {
            printed += text;
            ControlFlow::Continue(())
        };
        let monitor = Monitor::default();
        let (report, profile) =
            simulate(&text, &self.machine, (u64::MAX, None), &monitor, &mut print)?;
        if !report.is_ok() {
            return Err(Failure::Rejected(report.findings));
        }
        Ok((printed.lines().flat_map(str::parse).collect(), profile))
    }

    fn interpret(
        &self,
        source: &str,
        imports: &(dyn Imports + Sync),
        strategy: Strategy,
        layout: Layout,
        expected: &[i32],
    ) -> Result<u64, Failure> {
        let options = Options {
            strategy,
            layout,
            slice: SLICE,
            max_steps: u64::MAX,
            machine: self.machine.clone(),
            ..Options::default()
        };
        let file = Arc::new(SourceFile::new("benchmark.tk", source));
        let part = Part::new(file, Language::Source, imports, Some(self.pes));
        let outcome =
            link(&[part], &options)?.run(&Monitor::default(), &mut |_| ControlFlow::Continue(()));
        match outcome.report.refusal {
            Some(refusal) => Err(refusal.into()),
            None if !outcome.report.is_ok() => Err(Failure::Rejected(outcome.report.findings)),
            None if outcome.results != expected => {
                let message = format!("`{strategy}` did not give the native kernel's results");
                Err(Refusal::new(message).note("this is a bug in tgc").into())
            }
            None => Ok(outcome.cycles),
        }
    }
}

/// Maps `items` in order, on all cores: one profile keeps only one of them busy.
fn in_parallel<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let next = AtomicUsize::new(0);
    let take_share = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            match items.get(index) {
                Some(item) => done.push((index, work(item))),
                None => return done,
            }
        }
    };
    let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let mut done = thread::scope(|scope| {
        let workers: Vec<_> = (1..cores.min(items.len()))
            .flat_map(|_| thread::Builder::new().spawn_scoped(scope, take_share))
            .collect();
        let mut done = take_share();
        for worker in workers {
            let share = worker.join();
            done.extend(share.unwrap_or_else(|cause| panic::resume_unwind(cause)));
        }
        done
    });
    done.sort_by_key(|&(index, _)| index);
    done.into_iter().map(|(_, result)| result).collect()
}
