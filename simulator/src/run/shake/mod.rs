//! `--shake`: would a launch go wrong in another order, or with other data?
//!
//! Each launch is `saved` as it starts. Once it has finished it is made again, in *trials* that each
//! have a device of their own, so the run itself cannot be touched.
//!
//! 1. The first trial changes nothing, and leaves a `trace` of what the launch does.
//! 2. Without atomics or races, no order can matter. With them, each of a fixed few orders gets a
//!    trial, and `compare` judges its arrays.
//! 3. If an element was stored to twice, trials with other `values` look for a race that equal ones hid.

mod compare;
mod reports;
mod saved;
mod trace;
mod trial;
mod values;

use tgc_diagnostics::{Code, Diagnostic, Span};

use super::{Module, Order};
use crate::checks::Arrays;
use crate::decode::{DecodedStep, Prepared};
use crate::engine::{Reason, Sequence, Stop, Turns, Unit};
use crate::lanes::WARP;
use crate::memory::GlobalMemory;
use crate::{Monitor, Settings};
use reports::{Reports, Unshaken};
use saved::{Argument, Saved};
use trace::Trace;
use trial::{Bench, End, Trial};
use values::Change;

/// The arrays of one launch. A trial takes several times as much.
const MOST_BYTES: u64 = 64 << 20;
/// Of one launch in its usual order, and of all the trials of a run, in the units of [`Trial::work`].
const MOST_WORK: u64 = 1 << 28;
const ALLOWANCE: u64 = 1 << 32;
/// How many of a launch's arrays get other values.
const MOST_CHANGED: usize = 8;
/// In a larger block it is warps that run apart, as single threads would take too long.
const MOST_THREADS_APART: u32 = 64;

/// Serves one run.
pub(super) struct Shaker<'a> {
    bench: Bench<'a>,
    /// The running launch, unless it is too large.
    saved: Option<Saved>,
    reports: Reports,
}

impl<'a> Shaker<'a> {
    pub fn new(prepared: &'a Prepared<'a>, settings: &Settings, monitor: &'a Monitor) -> Self {
        Self {
            bench: Bench {
                module: Module::new(prepared.program),
                prepared,
                monitor,
                portable: settings.portable,
                work_left: ALLOWANCE,
            },
            saved: None,
            reports: Reports::default(),
        }
    }

    pub fn launch_starts(&mut self, order: &Order, device: (&GlobalMemory, &Arrays)) {
        let has_work_left = self.bench.work_left > 0;
        self.saved = has_work_left.then(|| Saved::new(order, device)).flatten();
    }

    /// Shakes the launch, which has finished after so many instructions. Only Ctrl-C is an error.
    pub fn launch_ends(&mut self, order: &Order, instructions: u64) -> Result<(), Stop> {
        let saved = self.saved.take().filter(|_| instructions <= MOST_WORK);
        let result = match saved {
            Some(saved) => self.shake(&saved, order),
            None if self.bench.work_left == 0 => Err(Unshaken::Spent),
            None => Err(Unshaken::TooLarge),
        };
        if self.bench.monitor.is_cancelled() {
            return Err(Box::new(Reason::Cancelled(Vec::new())));
        }
        if let Err(why) = result {
            self.reports.unshaken(why, order.span);
        }
        Ok(())
    }

    /// What the trials have found, and the run itself has not.
    pub fn finish(self, known: &[Diagnostic]) -> Vec<Diagnostic> {
        self.reports.finish(known)
    }

    fn shake(&mut self, saved: &Saved, order: &Order) -> Result<(), Unshaken> {
        let (usual, trace) = self.bench.trace(order, saved.clone(), MOST_WORK)?;
        match usual.end {
            End::Finished => {}
            End::Faulted(_) => return Err(Unshaken::OtherMemory),
            End::Waits { .. } | End::TooLong => return Err(Unshaken::TooLarge),
        }
        let subject = Subject {
            order,
            prepared: self.bench.prepared,
            arguments: saved::arguments(order, self.bench.prepared.program, saved),
            saved,
            usual,
            trace,
        };
        if subject.trace.stores_twice {
            self.try_other_values(&subject)?;
        }
        if subject.trace.has_atomics || !subject.usual.races.is_empty() {
            self.try_other_orders(&subject)?;
        }
        Ok(())
    }

    fn try_other_orders(&mut self, subject: &Subject) -> Result<(), Unshaken> {
        let (mut gravest, mut result) = (None::<Diagnostic>, Ok(()));
        for turns in subject.other_orders() {
            let trial = match self.bench.reorder(subject, turns) {
                Ok(trial) => trial,
                Err(why) => {
                    result = Err(why);
                    break;
                }
            };
            for race in subject.new_races(&trial) {
                self.reports.add(subject.in_order(race, turns));
            }
            if matches!(trial.end, End::TooLong) {
                result = Err(Unshaken::TooLong);
            }
            if let Some(found) = subject.order_dependence(&trial, turns)
                && (gravest.as_ref()).is_none_or(|it| it.severity < found.severity)
            {
                gravest = Some(found);
            }
        }
        if let Some(found) = gravest {
            self.reports.add(found);
        }
        result
    }

    /// Changes each array alone, so that an array of indices does not spoil the trial of another.
    /// Then those that proved to be plain data change together, as one may be a factor of another.
    fn try_other_values(&mut self, subject: &Subject) -> Result<(), Unshaken> {
        let is_read = |it: &&Argument| subject.trace.loads_from(it.placement.address);
        let mut data = Vec::new();
        for argument in subject.arguments.iter().filter(is_read).take(MOST_CHANGED) {
            if self.try_values(subject, &[argument], Change::Distinct)? {
                data.push(argument);
            }
            self.try_values(subject, &[argument], Change::Slight)?;
        }
        if data.len() > 1 {
            self.try_values(subject, &data, Change::Distinct)?;
        }
        Ok(())
    }

    /// False if the arrays turn out to hold indices or sizes. Nothing from such a trial counts.
    fn try_values(
        &mut self,
        subject: &Subject,
        arrays: &[&Argument],
        change: Change,
    ) -> Result<bool, Unshaken> {
        let mut changed = subject.saved.clone();
        for (number, array) in (0..).zip(arrays) {
            change.apply(&array.placement, number, &mut changed);
        }
        let most = 4 * subject.usual.work + 1000;
        let (trial, trace) = self.bench.trace(subject.order, changed, most)?;
        if !matches!(trial.end, End::Finished) || !trace.has_indices_and_sizes_of(&subject.trace) {
            return Ok(false);
        }
        // Stores that only these values lead to may break a promise that the real ones keep.
        let program = subject.prepared.program;
        let is_as_before = |place| trace.agrees_at(place, &subject.trace, program);
        for race in subject.new_races(&trial) {
            if sites(race).all(is_as_before) {
                self.reports.add(subject.with_values(race, arrays));
            }
        }
        Ok(true)
    }
}

/// The launch that is being shaken, and what it does when nothing is changed.
struct Subject<'a> {
    order: &'a Order,
    prepared: &'a Prepared<'a>,
    arguments: Vec<Argument>,
    saved: &'a Saved,
    usual: Trial,
    trace: Trace,
}

impl Subject<'_> {
    fn other_orders(&self) -> Vec<Turns> {
        use Sequence::{Falling, Mixed, Rising};
        let grid = self.order.grid;
        let [blocks, threads] = [grid.blocks, grid.threads].map(|it| it.iter().product::<u32>());
        let asks_warp = |step: &DecodedStep| matches!(step, DecodedStep::AskWarp { .. });
        let needs_warps =
            self.order.plan.has_collective || self.prepared.steps.iter().any(asks_warp);
        let (unit, units) = match needs_warps || threads > MOST_THREADS_APART {
            true => (Unit::Warp, threads.div_ceil(WARP as u32)),
            false => (Unit::Thread, threads),
        };
        let orders = [
            (blocks > 1, Falling, Rising, None),
            (blocks > 2, Mixed, Rising, None),
            (threads > 1, Rising, Falling, None),
            (units > 1, Rising, Rising, Some(unit)),
            (units > 1, Rising, Falling, Some(unit)),
            (threads > 2, Rising, Mixed, Some(unit)),
            (blocks > 1 && threads > 1, Falling, Falling, None),
        ];
        let turns = |(differs, blocks, threads, apart): (bool, _, _, _)| {
            differs.then_some(Turns {
                blocks,
                threads,
                apart,
            })
        };
        orders.into_iter().filter_map(turns).collect()
    }

    fn new_races<'t>(&self, trial: &'t Trial) -> impl Iterator<Item = &'t Diagnostic> {
        let is_new = |race: &&Diagnostic| !self.usual.races.iter().any(|it| is_same(it, race));
        trial.races.iter().filter(is_new)
    }
}

/// Where a finding is: a race has its other access as its first label.
fn sites(found: &Diagnostic) -> impl Iterator<Item = Span> {
    let other = found.labels.first().map(|label| label.span);
    (found.span.into_iter()).chain(other.filter(|_| found.code == Code::DataRace))
}

/// Whether `known` already points at a site of `found`, for the same kind of fault.
fn is_same(known: &Diagnostic, found: &Diagnostic) -> bool {
    let is_labelled = |site| known.labels.iter().any(|label| label.span == site);
    let is_known =
        |site| known.span == Some(site) || (found.code == Code::DataRace && is_labelled(site));
    known.code == found.code && (known.span == found.span || sites(found).any(is_known))
}
