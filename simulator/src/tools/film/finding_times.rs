//! Which steps of the filmed block show each finding?

use tgc_assembler::Space;
use tgc_diagnostics::Usage;

use super::arrays::{self, Window};
use super::{Film, FilmMoment};
use crate::Outcome;
use crate::checks::ThreadAccess;
use crate::lanes::Registers;
use crate::observer::Touch;
use crate::run::{Instant, Stamp};

/// A finding in a kernel.
pub(super) struct Sighting {
    pub stamp: Stamp,
    pub launch: u64,
    /// In the filmed block: the step of the stamp's instant, and that of its site's rival.
    pub step: Option<u64>,
    rival_step: Option<u64>,
}

impl Sighting {
    pub fn new(stamp: Stamp) -> Option<Self> {
        Some(Self {
            stamp,
            launch: stamp.instant.launch?,
            step: None,
            rival_step: None,
        })
    }

    pub fn steps(&self) -> impl Iterator<Item = u64> + use<> {
        self.rival_step.into_iter().chain(self.step)
    }

    /// The word that it is about, if a thread of this block uses it.
    pub fn word_in(&self, launch: u64, block: u32) -> Option<(Space, i64)> {
        let site = self.stamp.site.filter(|_| self.launch == launch)?;
        let mut accesses = site.rival.into_iter().chain([site.access]);
        (accesses.any(|it| it.block == block)).then_some((site.space, site.word.into()))
    }

    /// The earlier access of a race is the rival's last one to the element before the later access.
    pub fn look_for_rival(
        &mut self,
        now: Instant,
        step: u64,
        touch: &Touch,
        registers: &Registers,
    ) {
        if let Some(site) = self.stamp.site
            && let Some(rival) = site.rival
            && (now.launch, now.block, now.address)
                == (Some(self.launch), rival.block, rival.address)
            && now.time <= self.stamp.instant.time
            && touch.mask.contains(rival.lane)
        {
            let first = arrays::word_of(touch, registers, rival.lane);
            if (first..first + i64::from(touch.words)).contains(&site.word.into()) {
                self.rival_step = Some(step);
            }
        }
    }

    pub fn moments(&self, film: &Film, windows: &[Window], outcome: &Outcome) -> Vec<FilmMoment> {
        let (launch, Instant { block, address, .. }) = (self.launch, self.stamp.instant);
        let grid = (outcome.launches.get(launch as usize)).map_or(film.grid, |record| record.grid);
        let moment = |action: String, block: u32, step: Option<u64>| FilmMoment {
            caption: match step {
                Some(_) => action.clone(),
                None => format!("{action}; to see it, give --launch {launch} --block {block}"),
            },
            action,
            frame: step.and_then(|step| film.frames.binary_search_by_key(&step, |it| it.step).ok()),
            launch,
            block,
            thread: None,
            address,
            cell: None,
        };
        let Some(site) = self.stamp.site else {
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
                cell: step
                    .and_then(|_| arrays::locate(windows, site.space, site.word.into()).next()),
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
