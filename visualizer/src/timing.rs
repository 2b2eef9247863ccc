//! When did each block of a filmed launch have a core? A listener to the hardware model keeps
//! that, and the model's counts for the launch.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use rustc_hash::FxHashMap;
use tgc_simulator::hardware::{Event, LaunchProfile, Listener, Profile};
use tgc_simulator::{Film, Monitor};

/// Later stays are only counted, except those of the launch's first filmed block.
const MOST_STAYS: usize = 16_384;

/// What the hardware model says of a film's launch.
#[derive(Clone, Debug, Default)]
pub struct Timing {
    block: u32,
    first_cycle: u64,
    /// For each core and slot that is in use, an index into `stays`.
    resident: FxHashMap<(u32, u32), usize>,
    /// That of the latest dispatch, if it was kept.
    last_stay: Option<usize>,
    pub(crate) is_stopped: bool,
    pub(crate) cycles: u64,
    pub(crate) stays: Vec<Stay>,
    /// The cycle of the first stay that was not kept.
    pub(crate) cut_at: Option<u64>,
    pub(crate) profile: Option<LaunchProfile>,
}

/// A block's time on a core, in cycles from the start of the launch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stay {
    pub block: u32,
    pub core: u32,
    pub slot: u32,
    pub start: u64,
    pub end: u64,
    /// Whether it left for a grid barrier.
    pub waits: bool,
}

impl Timing {
    /// `run` makes the filmed run again on the model, under `monitor`, which is cancelled as soon
    /// as the launch is over. `None` if someone else cancels it first.
    pub fn measure(
        film: &Film,
        monitor: &Monitor,
        run: impl FnOnce(Listener) -> Profile,
    ) -> Option<Self> {
        Self::measure_all([film], monitor, run).remove(&film.launch)
    }

    /// The same for the launches of several films, by their numbers.
    #[doc(hidden)]
    pub fn measure_all<'a>(
        films: impl IntoIterator<Item = &'a Film>,
        monitor: &Monitor,
        run: impl FnOnce(Listener) -> Profile,
    ) -> BTreeMap<u64, Self> {
        let (mut wanted, mut measured) = (BTreeMap::new(), BTreeMap::new());
        for film in films {
            wanted.entry(film.launch).or_insert_with(|| Self {
                block: film.block,
                ..Self::default()
            });
        }
        let mut started = 0_u64;
        let profile = run(&mut |cycle, event| {
            started += u64::from(matches!(event, Event::KernelStart { .. }));
            if let Some(mut next) = wanted.first_entry().filter(|it| it.key() + 1 == started) {
                next.get_mut().hear(cycle, event);
                if matches!(event, Event::KernelDone) && !monitor.is_cancelled() {
                    let ((launch, mut timing), progress) =
                        (next.remove_entry(), monitor.progress());
                    timing.is_stopped = progress.blocks_done < progress.blocks;
                    measured.insert(launch, timing);
                }
            }
            if !wanted.is_empty() {
                return ControlFlow::Continue(());
            }
            monitor.cancel();
            ControlFlow::Break(())
        });
        for (launch, profile) in (0..).zip(profile.launches) {
            if let Some(timing) = measured.get_mut(&launch) {
                timing.profile = Some(profile);
            }
        }
        measured
    }

    /// What the blocks of a launch share, but for the bulk of it.
    pub(crate) fn without_stays(&self) -> Self {
        Self {
            stays: Vec::new(),
            ..self.clone()
        }
    }

    /// Whether a fault ended this stay. Blocks have their turns in order, so it is in the last.
    pub(crate) fn stops(&self, stay: usize) -> bool {
        self.is_stopped && self.last_stay == Some(stay)
    }

    fn hear(&mut self, cycle: u64, event: &Event) {
        if let Event::KernelStart { .. } = event {
            self.first_cycle = cycle;
        }
        self.cycles = cycle - self.first_cycle;
        match *event {
            Event::Dispatch { block, core, slot } => self.arrive(block, core, slot),
            Event::BlockDone { core, slot, .. } => self.leave(core, slot, false),
            Event::BlockWaits { core, slot, .. } => self.leave(core, slot, true),
            _ => {}
        }
    }

    fn arrive(&mut self, block: u32, core: u32, slot: u32) {
        let room = MOST_STAYS * if block == self.block { 2 } else { 1 };
        self.last_stay = Some(self.stays.len()).filter(|&index| index < room);
        if self.last_stay.is_none() {
            self.cut_at.get_or_insert(self.cycles);
            return;
        }
        self.resident.insert((core, slot), self.stays.len());
        self.stays.push(Stay {
            block,
            core,
            slot,
            start: self.cycles,
            end: self.cycles,
            waits: false,
        });
    }

    fn leave(&mut self, core: u32, slot: u32, waits: bool) {
        if let Some(index) = self.resident.remove(&(core, slot)) {
            let stay = &mut self.stays[index];
            (stay.end, stay.waits) = (self.cycles, waits);
        }
    }
}
