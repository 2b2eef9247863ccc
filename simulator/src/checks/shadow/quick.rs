//! The fast paths for marking accesses that race with nothing.
//!
//! They leave the marks that [`Shadow::visit`] would, and hand it each thread that
//! needs a closer look. From the widest: whole chunks by their heads, part of a chunk, one element.
//!
//! `differs` always says whether a thread stores another value than its element holds.

use std::cell::Cell;
use std::ops::Range;

use tgc_diagnostics::Usage;

use super::Shadow;
use super::chunks::{CHUNK, Marks};
use super::mark::{Mark, Window};
use crate::checks::clock::Clock;
use crate::lanes::{Mask, WARP};

pub(crate) struct Quick<'a> {
    own: Marks<'a>,
    /// The marks of the kinds of access that could race with this one, where any are recent. For a
    /// write, the second is that of atomics.
    others: [Option<Marks<'a>>; 2],
    window: Window,
    is_write: bool,
    /// The threads for the general path, by warp.
    left: [u32; WARP],
    /// From then on no write may replace a recent one, which a thread that was left may need.
    has_left: bool,
}

impl<'a> Quick<'a> {
    /// `None` once a thread has ended, as the fast paths do not apply then.
    #[inline(always)]
    pub fn new(shadow: &'a Shadow, usage: Usage, clock: &Clock) -> Option<Self> {
        let since = match shadow.is_shared {
            _ if clock.has_ended_threads() => return None,
            true => clock.now,
            false => clock.phase,
        };
        let marks = |usage: Usage| {
            let plane = &shadow.planes[usage as usize];
            plane.marks(since).filter(|_| plane.newest >= since)
        };
        let others = match usage {
            Usage::Read => [Usage::Write, Usage::Atomic],
            Usage::Write => [Usage::Read, Usage::Atomic],
            Usage::Atomic => [Usage::Read, Usage::Write],
        };
        Some(Self {
            own: marks(usage)?,
            others: [marks(others[0]), marks(others[1])],
            window: Window::new(clock, since),
            is_write: usage == Usage::Write,
            left: [0; WARP],
            has_left: false,
        })
    }

    /// The threads of `mask` that were left to the general path, if there are any.
    #[inline(always)]
    pub fn left(&self, mask: &Mask) -> Option<Mask> {
        self.has_left
            .then(|| Mask::from_warps(mask.span(), |warp| self.left[warp]))
    }

    /// For consecutive lanes at consecutive elements. `access` is that of lane 0.
    #[inline(always)]
    pub fn run(
        &mut self,
        mut element: usize,
        mut lanes: Range<usize>,
        access: Mark,
        differs: impl Fn(usize) -> bool + Copy,
    ) {
        let is_aligned = (element | lanes.len()).is_multiple_of(CHUNK);
        if is_aligned && self.chunks(element, lanes.len() / CHUNK, access.of_lane(lanes.start)) {
            return;
        }
        while !lanes.is_empty() {
            let length = lanes.len().min(CHUNK - element % CHUNK);
            let first = access.of_lane(lanes.start);
            if !self.within_chunk(element, length, first, differs) {
                self.one_by_one(element, length, first, differs);
            }
            element += length;
            lanes.start += length;
        }
    }

    /// For whole chunks, by their heads alone. If it gives false, it has changed nothing.
    #[inline(always)]
    fn chunks(&self, element: usize, count: usize, first: Mark) -> bool {
        let heads = |marks: Marks<'a>| &marks.heads[element / CHUNK..][..count];
        let is_whole = |head: Mark| self.window.is_unused(head) | !head.has(Mark::EXPANDED);
        for marks in self.others {
            if let Some(marks) = marks
                && !all::<CHUNK>(heads(marks), first, |head, access| {
                    is_whole(head) & self.window.is_ordered(head, access)
                })
            {
                return false;
            }
        }
        let own = heads(self.own);
        let is_done = all::<CHUNK>(own, first, |head, access| {
            is_whole(head) & self.may_replace(head, access)
        });
        if is_done {
            self.replace::<CHUNK>(own, first);
        }
        is_done
    }

    /// For a run inside one chunk. If it gives false, it has changed no mark.
    #[inline(always)]
    fn within_chunk(
        &self,
        element: usize,
        length: usize,
        first: Mark,
        differs: impl Fn(usize) -> bool,
    ) -> bool {
        let is_ordered = |mark: Mark, access: Mark| self.window.is_ordered(mark, access);
        for marks in self.others.iter().flatten() {
            let is_safe = if marks.head(element).has(Mark::EXPANDED) {
                all::<1>(marks.singles(element, length), first, is_ordered)
            } else {
                is_ordered(marks.get(element), first)
            };
            if !is_safe {
                return false;
            }
        }
        let head = self.own.head(element);
        if !head.has(Mark::EXPANDED) {
            if !self.is_write && self.window.is_other_block(head) {
                return true;
            }
            if length == CHUNK
                && let Some(head) = self.next_head(head, first, differs)
            {
                self.own.heads[element / CHUNK].set(head.0);
                return true;
            }
        }
        self.own.expand(element, first.time());
        let own = self.own.singles(element, length);
        let is_done = all::<1>(own, first, |mark, access| self.may_replace(mark, access));
        if is_done {
            self.replace::<1>(own, first);
        }
        is_done
    }

    /// The head after an access to all of its chunk, if one mark can still stand for them all.
    #[inline(always)]
    fn next_head(&self, head: Mark, first: Mark, differs: impl Fn(usize) -> bool) -> Option<Mark> {
        if self.may_replace(head, first) {
            return Some(self.replacement(head, first, false));
        }
        if !self.may_rewrite(head, first) {
            return None;
        }
        let changes = (0..CHUNK)
            .filter(|lane| differs(first.lane() + lane))
            .count();
        changes
            .is_multiple_of(CHUNK)
            .then(|| self.replacement(head, first, changes > 0))
    }

    #[inline(never)]
    fn one_by_one(
        &mut self,
        element: usize,
        length: usize,
        first: Mark,
        differs: impl Fn(usize) -> bool + Copy,
    ) {
        (0..length).for_each(|lane| self.one(element + lane, first.of_lane(lane), differs));
    }

    #[inline(always)]
    pub fn one(&mut self, element: usize, access: Mark, differs: impl Fn(usize) -> bool) {
        let is_ordered = |marks: Option<Marks>| {
            marks.is_none_or(|marks| self.window.is_ordered(marks.get(element), access))
        };
        if is_ordered(self.others[0]) & is_ordered(self.others[1]) {
            let own = self.own.get(element);
            let is_plain = self.may_replace(own, access);
            if is_plain || self.may_rewrite(own, access) {
                let mark = self.replacement(own, access, !is_plain && differs(access.lane()));
                return self.own.set(element, mark, access.time());
            }
            // Reads and atomics pile up on an element, and two of them are witnesses enough.
            let has_two = own.has(Mark::HAS_SECOND)
                && own.time() == access.time()
                && own.lane() != access.lane();
            if !self.is_write && (has_two || self.window.is_other_block(own)) {
                return;
            }
        }
        self.left[access.lane() / WARP] |= 1 << (access.lane() % WARP);
        self.has_left = true;
    }

    /// The flags of `own` that pass to the mark that replaces it.
    #[inline(always)]
    fn lasting_flags(&self, own: Mark) -> i64 {
        self.window.lasting_flags(own) & -i64::from(self.is_write)
    }

    /// Whether `access` replaces `own` whatever it stores, as no flag is left for it to set.
    #[inline(always)]
    fn may_replace(&self, own: Mark, access: Mark) -> bool {
        let settled = own.0 & -i64::from(!self.has_left);
        self.window.is_ordered(own, access) & (self.lasting_flags(own) & !settled == 0)
    }

    /// Whether a write replaces `own`, with flags that depend on whether it changes the element.
    #[inline(always)]
    fn may_rewrite(&self, own: Mark, access: Mark) -> bool {
        self.is_write
            && !self.has_left
            && self.others[1].is_none()
            && self.window.is_ordered(own, access)
    }

    #[inline(always)]
    fn replacement(&self, own: Mark, access: Mark, differs: bool) -> Mark {
        Mark(access.0 | (own.0 | -i64::from(differs)) & self.lasting_flags(own))
    }

    #[inline(always)]
    fn replace<const LANES: usize>(&self, marks: &[Cell<i64>], first: Mark) {
        for (index, mark) in marks.iter().enumerate() {
            let access = first.of_lane(index * LANES);
            mark.set(self.replacement(Mark(mark.get()), access, false).0);
        }
    }
}

/// Tests marks that stand for `LANES` threads each, with no branch, so that the loop is vectorised.
#[inline(always)]
fn all<const LANES: usize>(
    marks: &[Cell<i64>],
    first: Mark,
    holds: impl Fn(Mark, Mark) -> bool,
) -> bool {
    let mut failures = 0i64;
    for (index, mark) in marks.iter().enumerate() {
        failures |= -i64::from(!holds(Mark(mark.get()), first.of_lane(index * LANES)));
    }
    failures == 0
}
