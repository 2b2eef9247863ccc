//! When did each finding appear? A checked run that has a tool stamps them as it goes.
//!
//! Time counts dispatches, and is the same in every run of a program.

use rustc_hash::FxHashSet;
use tgc_assembler::Program;
use tgc_diagnostics::{Code, Diagnostic, Span};

use crate::checks::{Checker, RaceSite};
use crate::decode::DecodedStep;
use crate::engine::Launch;
use crate::findings::Findings;
use crate::{Ending, Outcome};

/// One dispatch of the instruction at `address`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Instant {
    pub time: u64,
    /// `None` in host code.
    pub launch: Option<u64>,
    pub block: u32,
    pub address: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Stamp {
    /// Of the last dispatch before the finding appeared.
    pub time: u64,
    /// The dispatch that it is about. That is the same one, except for a barrier, which is judged
    /// when it opens, between two dispatches.
    pub instant: Instant,
    /// Whether it stops the run.
    pub is_fatal: bool,
    pub site: Option<RaceSite>,
}

pub(crate) struct Stamped {
    pub outcome: Outcome,
    /// One for each diagnostic of the outcome, unless no dispatch revealed it.
    pub stamps: Vec<Option<Stamp>>,
    pub dispatches: u64,
    /// Whether a false `assert` of the host code stopped it.
    pub ends_at_host_assert: bool,
}

#[derive(Default)]
pub(super) struct Stamps {
    latest: Instant,
    latest_barrier: Instant,
    latest_collective: Instant,
    /// How many the engine and the checker had at the last look.
    counts: (usize, usize),
    /// Those of the engine, each with its code and span, and those of the checker.
    of_engine: Vec<((Code, Option<Span>), Stamp)>,
    of_checker: Vec<((Code, Option<Span>), Stamp)>,
}

impl Stamps {
    /// Moves on to the next dispatch, and stamps what has appeared since the last.
    #[inline(always)]
    pub fn advance(
        &mut self,
        now: Instant,
        launch: &Launch,
        findings: &Findings,
        checker: &mut Checker,
    ) {
        let previous = std::mem::replace(&mut self.latest, now);
        match launch.prepared.steps[now.address as usize] {
            DecodedStep::Barrier(_) => self.latest_barrier = now,
            DecodedStep::Collective(_) => self.latest_collective = now,
            _ => {}
        }
        self.stamp(previous, findings, checker);
    }

    /// Stamps what the latest dispatch has revealed.
    #[inline(always)]
    pub fn look(&mut self, findings: &Findings, checker: &mut Checker) {
        self.stamp(self.latest, findings, checker);
    }

    /// A fault from here on is not the launch's.
    pub fn finish_launch(&mut self, findings: &Findings, checker: &mut Checker) {
        self.look(findings, checker);
        self.latest.launch = None;
    }

    #[inline(always)]
    fn stamp(&mut self, revealed_by: Instant, findings: &Findings, checker: &mut Checker) {
        let counts = (findings.count(), checker.report_count());
        if counts != self.counts || !checker.race_sites.is_empty() {
            self.stamp_new(revealed_by, findings, checker);
            self.counts = counts;
        }
    }

    #[cold]
    fn stamp_new(&mut self, revealed_by: Instant, findings: &Findings, checker: &mut Checker) {
        let stamp = |instant, site| Stamp {
            time: revealed_by.time,
            instant,
            is_fatal: false,
            site,
        };
        for (address, diagnostic) in &findings.so_far()[self.counts.0..] {
            let instant = match *address == self.latest.address {
                true => self.latest,
                false if diagnostic.code == Code::WarpMask => self.latest_collective,
                false => self.latest_barrier,
            };
            let place = (diagnostic.code, diagnostic.span);
            self.of_engine.push((place, stamp(instant, None)));
        }
        for site in std::mem::take(&mut checker.race_sites) {
            let code = site
                .rival
                .map_or(Code::UninitializedRead, |_| Code::DataRace);
            let place = (code, checker.prepared.program.span(site.access.address));
            // A graver race of the same two instructions is the one that will be reported.
            let pair = |site: RaceSite| Some((site.access.address, site.rival?.address));
            if let Some(new) = pair(site) {
                (self.of_checker).retain(|(_, stamp)| stamp.site.and_then(pair) != Some(new));
            }
            self.of_checker
                .push((place, stamp(revealed_by, Some(site))));
        }
        // A report that the checks have withdrawn loses its stamp.
        let standing: FxHashSet<_> = checker.report_places().collect();
        self.of_checker
            .retain(|(place, _)| standing.contains(place));
    }

    /// Gives each diagnostic the first stamp that fits it.
    pub fn finish(self, outcome: Outcome, dispatches: u64, program: &Program) -> Stamped {
        let find = |diagnostic: &Diagnostic| {
            let labelled = diagnostic.labels.first().map(|label| label.span);
            let fits = |(place, stamp): &&(_, Stamp)| {
                let rival = stamp.site.and_then(|site| site.rival);
                *place == (diagnostic.code, diagnostic.span)
                    && rival.is_none_or(|rival| program.span(rival.address) == labelled)
            };
            let mut all = self.of_engine.iter().chain(&self.of_checker);
            all.find(fits).map(|&(_, stamp)| stamp)
        };
        let mut stamps: Vec<_> = outcome.diagnostics.iter().map(find).collect();
        // The fault that stops a run is its last diagnostic, and may repeat an earlier one's place.
        if let (Ending::Faulted, Some(last)) = (&outcome.ending, stamps.last_mut()) {
            *last = Some(Stamp {
                time: self.latest.time,
                instant: self.latest,
                is_fatal: true,
                site: None,
            });
        }
        Stamped {
            outcome,
            stamps,
            dispatches,
            ends_at_host_assert: false,
        }
    }
}
