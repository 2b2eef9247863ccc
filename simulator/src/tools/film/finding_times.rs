//! When did each finding happen? Time is the count of instructions dispatched in kernels, which is
//! the same in every run.

use tgc_assembler::Program;
use tgc_diagnostics::{Code, Diagnostic, Span, Usage};

use super::arrays::{self, Window};
use super::{Film, FilmMoment};
use crate::Outcome;
use crate::checks::{RaceSite, ThreadAccess};
use crate::lanes::Registers;
use crate::observer::Touch;

/// One dispatch of the instruction at `address`.
#[derive(Clone, Copy, Default)]
pub(super) struct Instant {
    pub time: u64,
    pub launch: u64,
    pub block: u32,
    pub address: u32,
}

#[derive(Clone)]
pub(super) struct Sighting {
    code: Code,
    span: Option<Span>,
    pub instant: Instant,
    pub is_fatal: bool,
    site: Option<RaceSite>,
    /// In the filmed block: the step of the instant, and that of the site's rival.
    pub step: Option<u64>,
    rival_step: Option<u64>,
}

/// For each diagnostic of a run, the first sighting that fits it.
pub(super) fn of_diagnostics(
    sightings: Vec<Sighting>,
    outcome: &Outcome,
    program: &Program,
) -> Vec<Option<Sighting>> {
    let find = |diagnostic: &Diagnostic| {
        let labelled = diagnostic.labels.first().map(|label| label.span);
        let fits = |sighting: &&Sighting| {
            (sighting.code, sighting.span) == (diagnostic.code, diagnostic.span)
                && (sighting.rival()).is_none_or(|rival| program.span(rival.address) == labelled)
        };
        sightings.iter().find(fits).cloned()
    };
    let mut found: Vec<_> = outcome.diagnostics.iter().map(find).collect();
    // The fault that stops a run is its last diagnostic, and may repeat an earlier one's place.
    if let Some((last, fatal)) = found
        .last_mut()
        .zip(sightings.last().filter(|it| it.is_fatal))
    {
        *last = Some(fatal.clone());
    }
    found
}

impl Sighting {
    fn at(code: Code, span: Option<Span>, instant: Instant) -> Self {
        Self {
            code,
            span,
            instant,
            is_fatal: false,
            site: None,
            step: None,
            rival_step: None,
        }
    }

    pub fn new(diagnostic: &Diagnostic, instant: Instant) -> Self {
        Self::at(diagnostic.code, diagnostic.span, instant)
    }

    pub fn fatal(diagnostic: &Diagnostic, instant: Instant) -> Self {
        Self {
            is_fatal: true,
            ..Self::new(diagnostic, instant)
        }
    }

    pub fn of_site(site: RaceSite, instant: Instant, program: &Program) -> Self {
        let code = match site.rival {
            Some(_) => Code::DataRace,
            None => Code::UninitializedRead,
        };
        Self {
            site: Some(site),
            ..Self::at(code, program.span(site.access.address), instant)
        }
    }

    fn rival(&self) -> Option<ThreadAccess> {
        self.site?.rival
    }

    pub fn steps(&self) -> impl Iterator<Item = u64> + use<> {
        self.rival_step.into_iter().chain(self.step)
    }

    /// The earlier access of a race is the rival's last one to the element before the later access.
    pub fn look_for_rival(
        &mut self,
        now: Instant,
        step: u64,
        touch: &Touch,
        registers: &Registers,
    ) {
        if let Some((site, rival)) = self.site.zip(self.rival())
            && (now.launch, now.block, now.address)
                == (self.instant.launch, rival.block, rival.address)
            && now.time <= self.instant.time
            && touch.mask.contains(rival.lane)
        {
            let first = arrays::word_of(touch, registers, rival.lane);
            if (first..first + i64::from(touch.words)).contains(&site.word.into()) {
                self.rival_step = Some(step);
            }
        }
    }

    pub fn moments(&self, film: &Film, windows: &[Window], outcome: &Outcome) -> Vec<FilmMoment> {
        let Instant {
            launch,
            block,
            address,
            ..
        } = self.instant;
        let grid = (outcome.launches.get(launch as usize)).map_or(film.grid, |record| record.grid);
        let moment = |caption: String, block: u32, step: Option<u64>| FilmMoment {
            caption: match step {
                Some(_) => caption,
                None => format!("{caption}; to see it, give --launch {launch} --block {block}"),
            },
            frame: step.and_then(|step| film.frames.binary_search_by_key(&step, |it| it.step).ok()),
            launch,
            block,
            thread: None,
            address,
            cell: None,
        };
        let Some(site) = self.site else {
            let caption = format!("it happens in {}", grid.name_block(block));
            return vec![moment(caption, block, self.step)];
        };
        let access = |access: ThreadAccess, step: Option<u64>| {
            let verb = match access.usage {
                Usage::Read => "reads it",
                Usage::Write => "writes it",
                Usage::Atomic => "updates it atomically",
            };
            let caption = format!("{} {verb}", grid.name_thread(access.block, access.lane));
            FilmMoment {
                thread: Some(access.lane as u16),
                address: access.address,
                cell: step.and_then(|_| arrays::locate(windows, site.space, site.word.into())),
                ..moment(caption, access.block, step)
            }
        };
        let earlier = site.rival.map(|rival| access(rival, self.rival_step));
        earlier
            .into_iter()
            .chain([access(site.access, self.step)])
            .collect()
    }
}
