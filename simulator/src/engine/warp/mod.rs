//! Warp operations: the lanes of a mask wait for each other, and then exchange values.
//!
//! Lanes meet if they are at operations of one kind with one mask, at whatever addresses, as in
//! PTX. A lane that must wait leaves its inputs behind as an [`Offer`], and its group joins those at
//! barriers. When no thread can run, some are let go without their partners, so nothing hangs.
//!
//! `together` is the fast path, for lanes that all come at once. The other files are the checks.

mod guards;
mod inspect;
mod mask_errors;
mod together;
mod undefined;

use tgc_assembler::{Collective, Element, Width};
use tgc_diagnostics::Span;

use super::schedule::Group;
use super::{Block, Context, Launch, Start};
use crate::decode::{DecodedStep, WarpStep};
use crate::lanes::{Active, Mask, WARP, lanes_of};
use crate::observer::Observer;
use guards::Guards;
pub(super) use guards::note_parting;
pub(super) use undefined::UndefinedValues;

/// The state of one warp, in a kernel that has a collective. A set of lanes has a bit for each.
#[derive(Clone, Default)]
pub(super) struct Warp {
    /// The lanes that the block has.
    present: u32,
    /// Those that have left by `return`, and so are out of every mask.
    returned: u32,
    /// Those that have ended in any other way.
    finished: u32,
    /// Those that wait, each with its place in `offers`.
    waiting: u32,
    offers: Vec<Offer>,
    guards: Guards,
    /// Lanes that last waited at this address, and were met by others that had skipped it.
    overtaken: Option<(u32, u32)>,
}

/// What one lane brings to a collective.
#[derive(Clone, Copy)]
struct Offer {
    address: u32,
    /// The clock when it came.
    since: u64,
    collective: Collective,
    width: Width,
    mask: u32,
    value: u64,
    selector: i32,
}

impl Offer {
    fn meets(&self, other: &Self) -> bool {
        (self.collective, self.width, self.mask) == (other.collective, other.width, other.mask)
    }
}

/// All the lanes of a warp that wait for the same thing.
#[derive(Clone, Copy)]
struct Meeting {
    warp: usize,
    lanes: u32,
    /// That of the first lane.
    offer: Offer,
}

impl Meeting {
    /// Those that take part. The others are outside their own mask.
    fn members(&self) -> u32 {
        self.lanes & self.offer.mask
    }
}

impl Warp {
    /// The lanes of a mask that have to come.
    #[inline(always)]
    fn expected(&self, mask: u32) -> u32 {
        mask & self.present & !self.returned
    }

    fn meeting_of(&self, warp: usize, lane: usize) -> Meeting {
        let offer = self.offers[lane];
        let lanes = self.select(self.waiting, |other| other.meets(&offer));
        Meeting { warp, lanes, offer }
    }

    fn select(&self, lanes: u32, wanted: impl Fn(&Offer) -> bool) -> u32 {
        let chosen = lanes_of(lanes).filter(|&lane| wanted(&self.offers[lane]));
        chosen.fold(0, |set, lane| set | 1 << lane)
    }

    /// What one lane of a meeting gets. A shuffle gives its own value in place of an undefined one.
    fn result(&self, meeting: &Meeting, lane: usize) -> u64 {
        let (own, members) = (self.offers[lane], meeting.members());
        let alike = || self.select(members, |other| other.value == own.value);
        let word = match own.collective {
            Collective::Barrier => 0,
            Collective::Shuffle(shuffle) => {
                let source = shuffle.source(lane, own.selector);
                let is_there = members >> source & 1 != 0;
                return self.offers[if is_there { source } else { lane }].value;
            }
            Collective::Vote(vote) => {
                vote.result(members, self.select(members, |it| it.value != 0))
            }
            Collective::MatchAny => alike(),
            Collective::MatchAll if alike() == members => members,
            Collective::MatchAll => 0,
        };
        word as i32 as u64
    }

    /// All that decides what its lanes get from now on, as numbers.
    pub fn state(&self) -> impl Iterator<Item = u64> {
        let offers = lanes_of(self.waiting).map(|lane| self.offers[lane]);
        offers.flat_map(|offer| [offer.mask.into(), offer.value, offer.selector as u64])
    }
}

impl Block {
    /// Forgets the warps of the block that ran here last.
    #[inline(never)]
    pub(super) fn start_warps(&mut self, launch: &Launch) {
        let everyone = &self.schedule.running.mask;
        let count = if launch.plan.has_collective {
            everyone.span().end
        } else {
            0
        };
        self.warps.resize_with(count, Warp::default);
        for (number, warp) in self.warps.iter_mut().enumerate() {
            (warp.present, warp.returned, warp.finished) = (everyone.warp(number), 0, 0);
            (warp.waiting, warp.overtaken) = (0, None);
            warp.guards.clear();
        }
        self.undefined.clear();
        self.has_wrong_mask = false;
    }

    /// The running threads come to a collective.
    #[inline(never)]
    pub(super) fn gather<O: Observer>(&mut self, step: &WarpStep, context: &mut Context<O>) {
        if self.pass_together(step, context) {
            return;
        }
        let (address, running) = (self.address(), &self.schedule.running.mask);
        let element = match step.width {
            Width::Word => Element::Int32,
            Width::Double => Element::Int64,
        };
        for thread in running.lanes() {
            let offer = Offer {
                address,
                since: self.steps.clock,
                collective: step.collective,
                width: step.width,
                mask: self.registers.integer(step.mask, thread) as u32,
                value: self.registers.number(step.value, element, thread).as_i64() as u64,
                selector: self.registers.integer(step.selector, thread),
            };
            let warp = &mut self.warps[thread / WARP];
            warp.offers.resize(WARP, offer);
            warp.offers[thread % WARP] = offer;
            warp.waiting |= 1 << (thread % WARP);
        }
        if context.launch.settings.checks {
            self.check_callers(context.launch, context.findings);
        }
        self.charge();
        let group = self.schedule.take_running();
        self.schedule.waiting.push(group);
        self.open_full_meetings(context);
    }

    /// The running threads are about to end. `is_return` says that it is by `EXIT`.
    #[inline(never)]
    pub(super) fn leave_warps(&mut self, is_return: bool, launch: &Launch) {
        let (address, leaving) = (self.address(), &self.schedule.running.mask);
        let has_returned = is_return || matches!(launch.start, Start::Bare(_));
        // Lanes that overtook a collective of their warp have skipped it, however they leave.
        let overtaken = self.schedule.waiting.iter().filter(|group| {
            let place = group.callers.first().map_or(group.address, |it| it.resume);
            is_return && launch.prepared.leads_forward(place, address)
        });
        let overtaken: Vec<&Group> = overtaken.collect();
        for number in leaving.span() {
            let warp = &mut self.warps[number];
            let waiters = overtaken
                .iter()
                .map(|it| it.mask.warp(number) & warp.waiting);
            let masks = waiters
                .flat_map(lanes_of)
                .map(|lane| warp.offers[lane].mask);
            let awaited = masks.fold(0, |all, mask| all | mask);
            let returning = if has_returned { !awaited } else { 0 };
            warp.returned |= leaving.warp(number) & returning;
            warp.finished |= leaving.warp(number) & !returning;
        }
    }

    /// Lets go the lanes that have nobody left to wait for.
    #[inline(never)]
    pub(super) fn open_full_meetings<O: Observer>(&mut self, context: &mut Context<O>) {
        let mut full = Vec::new();
        for (number, warp) in self.warps.iter().enumerate() {
            let mut pending = warp.waiting;
            while let Some(lane) = lanes_of(pending).next() {
                let meeting = warp.meeting_of(number, lane);
                pending &= !meeting.lanes;
                if warp.expected(meeting.offer.mask) & !warp.finished & !meeting.lanes == 0 {
                    full.push(meeting);
                }
            }
        }
        self.open(&full, context);
    }

    /// For when no thread can run: lets go the lanes that began to wait first, without their
    /// partners. False if no lane waits.
    pub(super) fn open_stuck_meeting<O: Observer>(&mut self, context: &mut Context<O>) -> bool {
        let first = self.first_at_collective(context.launch);
        let Some(thread) = first.and_then(|group| group.mask.first()) else {
            return false;
        };
        let meeting = self.warps[thread / WARP].meeting_of(thread / WARP, thread % WARP);
        self.open(&[meeting], context);
        true
    }

    fn first_at_collective(&self, launch: &Launch) -> Option<&Group> {
        let mut waiting = self.schedule.waiting.iter();
        waiting.find(|group| step_of(group, launch).is_some())
    }

    /// The collective at which lanes have waited longest.
    pub(super) fn collective_span(&self, launch: &Launch) -> Option<Span> {
        (launch.prepared.program).span(self.first_at_collective(launch)?.address - 1)
    }

    fn open<O: Observer>(&mut self, meetings: &[Meeting], context: &mut Context<O>) {
        if meetings.is_empty() {
            return;
        }
        let launch = context.launch;
        let mut results = vec![0; self.warps.len() * WARP];
        for meeting in meetings {
            if launch.settings.checks {
                self.check_meeting(meeting, launch, context.findings);
                self.shuffle_undefined(meeting, launch);
            }
            let warp = &mut self.warps[meeting.warp];
            for lane in lanes_of(meeting.lanes) {
                results[meeting.warp * WARP + lane] = warp.result(meeting, lane);
            }
            warp.waiting &= !meeting.lanes;
            if meeting.offer.collective == Collective::Barrier {
                context.observer.warp_barrier(meeting.warp, meeting.lanes);
            }
        }
        let frame = self.registers.frame;
        for mut group in std::mem::take(&mut self.schedule.waiting) {
            if let Some(step) = step_of(&group, launch) {
                let goes_on = |warp: usize| group.mask.warp(warp) & !self.warps[warp].waiting;
                let mask = Mask::from_warps(group.mask.span(), goes_on);
                group.mask.remove(&mask);
                self.release(
                    Group {
                        mask,
                        ..group.clone()
                    },
                    step,
                    &results,
                );
            }
            if !group.mask.is_empty() {
                self.schedule.waiting.push(group);
            }
        }
        self.registers.frame = frame;
    }

    fn release(&mut self, group: Group, step: &WarpStep, results: &[u64]) {
        if group.mask.is_empty() {
            return;
        }
        if let Some(output) = step.output {
            self.registers.frame = group.frame.registers as usize;
            let active = Active::only(&group.mask);
            self.registers
                .set_each(output, active, |_, thread| results[thread]);
        }
        self.schedule.park(group);
    }

    /// The waiting group that a lane is in.
    fn group_waiting(&self, warp: usize, lane: usize) -> &Group {
        let mut groups = self.schedule.waiting.iter();
        let group = groups.find(|group| group.mask.contains(warp * WARP + lane));
        group.expect("a lane with an offer waits")
    }
}

/// The collective that a waiting group is at, unless it is at a barrier.
fn step_of<'a>(group: &Group, launch: &Launch<'a>) -> Option<&'a WarpStep> {
    match &launch.prepared.steps[group.address as usize - 1] {
        DecodedStep::Collective(step) => Some(step),
        _ => None,
    }
}
