//! Is each caller in its mask, and does each lane of the mask come?
//!
//! After one such error a block's lanes are out of step, and later ones would only follow from it.

use tgc_diagnostics::naming::name_lanes;
use tgc_diagnostics::{Code, Diagnostic, WarpCall, agree};

use super::{Meeting, Offer};
use crate::engine::{Block, Launch};
use crate::findings::Findings;
use crate::lanes::{WARP, lanes_of};

impl Block {
    /// The running threads have just made their offers.
    pub(super) fn check_callers(&mut self, launch: &Launch, findings: &mut Findings) {
        let running = &self.schedule.running.mask;
        let offer = |thread: usize| self.warps[thread / WARP].offers[thread % WARP];
        let outside = running.filter(|thread| offer(thread).mask >> (thread % WARP) & 1 == 0);
        let Some(first) = outside.first().filter(|_| !self.has_wrong_mask) else {
            return;
        };
        let (offer, number) = (offer(first), first / WARP);
        let callers = self.warps[number].select(outside.warp(number), |it| it.meets(&offer));
        let error = self.warp_call(number, &offer, launch).outside_mask(callers);
        let call = self.schedule.running.callers.first();
        let call = call.and_then(|it| launch.prepared.program.span(it.resume - 1));
        findings.report(offer.address, error.label(call, "in this call"));
        self.has_wrong_mask = true;
    }

    /// The lanes of a meeting are about to go on.
    pub(super) fn check_meeting(
        &mut self,
        meeting: &Meeting,
        launch: &Launch,
        findings: &mut Findings,
    ) {
        let missing = self.warps[meeting.warp].expected(meeting.offer.mask) & !meeting.lanes;
        if missing == 0 {
            return self.note_overtaken(meeting, launch);
        }
        if !std::mem::replace(&mut self.has_wrong_mask, true)
            && !findings.has(Code::WarpMask, meeting.offer.address)
        {
            findings.report(
                meeting.offer.address,
                self.never_comes(meeting, missing, launch),
            );
        }
    }

    /// Lanes that skip a collective may meet its callers from the next one. That is allowed, but it
    /// is the cause if those callers then come to the next one alone.
    fn note_overtaken(&mut self, meeting: &Meeting, launch: &Launch) {
        let warp = &mut self.warps[meeting.warp];
        let addresses = || lanes_of(meeting.lanes).map(|lane| warp.offers[lane].address);
        if let (Some(first), Some(last)) = (addresses().min(), addresses().max())
            && first != last
            && launch.prepared.leads_forward(first, last)
        {
            warp.overtaken = Some((warp.select(meeting.lanes, |it| it.address == first), first));
        }
    }

    /// For a block that has repeated itself since `began`: the error of lanes that wait for the loop.
    pub(in crate::engine) fn waits_for_loop(
        &self,
        began: u64,
        launch: &Launch,
    ) -> Option<Diagnostic> {
        let looping = self.running();
        looping.span().find_map(|number| {
            let warp = self.warps.get(number)?;
            // Lanes that wait inside the loop go round with it.
            let is_stuck = |offer: &Offer| offer.since < began;
            let stuck = warp.select(warp.waiting, |it| {
                is_stuck(it) && it.mask & looping.warp(number) != 0
            });
            let meeting = warp.meeting_of(number, lanes_of(stuck).next()?);
            let missing = warp.expected(meeting.offer.mask) & !meeting.lanes;
            Some(self.never_comes(&meeting, missing, launch))
        })
    }

    fn never_comes(&self, meeting: &Meeting, missing: u32, launch: &Launch) -> Diagnostic {
        let (warp, program) = (&self.warps[meeting.warp], launch.prepared.program);
        let span = |address: u32| program.span(address);
        let guard = warp.guards.between(meeting.lanes, missing).and_then(span);
        let call = self.warp_call(meeting.warp, &meeting.offer, launch);
        let came_along = |it: &Offer| it.since == meeting.offer.since && !it.meets(&meeting.offer);
        if let Some(lane) = lanes_of(warp.select(missing, came_along)).next() {
            let theirs = warp.offers[lane].mask;
            let others = warp.select(missing, |it| came_along(it) && it.mask == theirs);
            return call.masks_differ(meeting.lanes, others, theirs);
        }
        let mut error = call.never_comes(meeting.lanes, missing, guard);
        let group = self.group_waiting(meeting.warp, meeting.lanes.trailing_zeros() as usize);
        error = error.label(
            group.callers.first().and_then(|it| span(it.resume - 1)),
            "in this call",
        );
        let elsewhere = self.schedule.waiting.iter().find_map(|group| {
            let lanes = group.mask.warp(meeting.warp) & missing;
            Some((group.address - 1, lanes, lanes_of(lanes).next()?))
        });
        if let Some((address, lanes, first)) = elsewhere {
            let mut words = format!(
                "{} {} here instead",
                name_lanes(lanes),
                agree(lanes, "waits", "wait")
            );
            if warp.waiting >> first & 1 != 0 && warp.offers[first].mask != meeting.offer.mask {
                words += &format!(", with the mask {:#010X}", warp.offers[first].mask);
            }
            error = error.label(span(address), words);
        }
        if let Some((lanes, address)) = warp.overtaken.filter(|it| it.0 & meeting.lanes != 0) {
            let words = format!(
                "{} fell behind here, at a call that the others skip",
                name_lanes(lanes)
            );
            error = error.label(span(address), words);
        }
        error
    }

    pub(super) fn warp_call(&self, warp: usize, offer: &Offer, launch: &Launch) -> WarpCall {
        WarpCall {
            span: launch.prepared.program.span(offer.address),
            noun: offer.collective.noun(),
            mask: offer.mask,
            grid: launch.grid,
            block: self.index,
            warp,
        }
    }
}
