//! Finds the races on one array, in shadow cells of fixed size.
//!
//! For each element, and each of reads, writes and atomics, we keep one earlier access: one that is
//! unordered with a later access if any is. That is an access by an earlier block if there is one,
//! and else the latest. A later access by that same thread could only race with some *other* thread,
//! so a second cell keeps one of those. Every racy element thus gets a witness, though not every
//! racing pair does.
//!
//! Plain stores of one value do not race with each other, so a write's mark also says whether the
//! stores that it stands for all agreed.

mod check;
mod chunks;
mod halves;
mod mark;
mod marker;
mod quick;

use tgc_diagnostics::{Unordered, Usage};

use super::clock::Clock;
use crate::lanes::Mask;
use crate::memory::PlainBuffer;
pub(super) use check::stored;
use chunks::Marks;
use mark::Mark;
pub(super) use marker::{Marker, Pool};
pub(super) use quick::Quick;

const USAGES: [Usage; 3] = [Usage::Read, Usage::Write, Usage::Atomic];

/// A thread of the present access, the address of its word, and the access that it races with.
pub(crate) struct Collision {
    pub lane: usize,
    pub word: i32,
    pub rival: Rival,
}

/// An earlier access that races with the present one.
pub(crate) struct Rival {
    pub mark: Mark,
    pub usage: Usage,
    pub why: Unordered,
}

/// The marks of one kind of access. Each buffer is made when it is first needed.
#[derive(Default)]
struct Plane {
    elements: usize,
    /// Laid out as [`Marks`].
    first: Option<PlainBuffer>,
    /// The low halves of marks, valid where the first has [`Mark::HAS_SECOND`].
    second: Option<PlainBuffer>,
    /// The time of the newest mark.
    newest: i32,
}

pub(crate) struct Shadow {
    pub elements: usize,
    /// Shared memory is new in each block, so no earlier block's access counts.
    is_shared: bool,
    /// For a global array, the words in each size of access so far, or-ed together.
    sizes: u32,
    planes: [Plane; 3],
}

impl Shadow {
    pub fn new(elements: usize, is_shared: bool) -> Self {
        Self {
            elements,
            is_shared,
            sizes: 0,
            planes: std::array::from_fn(|_| Plane {
                elements,
                ..Plane::default()
            }),
        }
    }

    pub fn is_read(&self) -> bool {
        self.planes[Usage::Read as usize].first.is_some()
    }

    /// Hands its buffers on, at the end of a launch.
    pub fn release(&mut self, pool: &mut Pool) {
        for plane in &mut self.planes {
            pool.give(plane.first.take(), plane.second.take());
        }
    }

    /// Forgets every mark, for when the clock starts again.
    pub fn forget(&mut self) {
        *self = Self::new(self.elements, self.is_shared);
    }

    #[inline(always)]
    fn horizon(&self, clock: &Clock) -> i32 {
        if self.is_shared {
            clock.turn
        } else {
            clock.phase
        }
    }

    /// Gets ready for an instruction's accesses, and gives the mark of lane 0; `None` if there is
    /// no memory for marks.
    #[inline(always)]
    pub fn open(&mut self, usage: Usage, address: u32, marker: &mut Marker) -> Option<Mark> {
        let plane = &mut self.planes[usage as usize];
        if plane.first.is_none() && !marker.pool.has_run_out {
            plane.first = marker.pool.take(Marks::words(self.elements), false);
        }
        plane.newest = marker.clock.now;
        plane.first.is_some().then(|| marker.mark(address))
    }

    /// Whether a thread of `mask`, other than its first, has marked the element since the barrier.
    fn is_marked_by_later_lane(&self, element: usize, mask: &Mask, clock: &Clock) -> bool {
        let marks = self
            .planes
            .iter()
            .filter_map(|plane| plane.first(element, clock.now));
        marks
            .filter(|mark| mark.time() == clock.now)
            .any(|mark| mask.contains(mark.lane()) && mask.first() != Some(mark.lane()))
    }

    /// Notes an access that is known to race with nothing.
    pub fn note(&mut self, access: (usize, Usage, Mark), marker: &mut Marker) {
        let race = |_| debug_assert!(false, "proved accesses do not race");
        self.visit(access, marker, |_| false, race);
    }

    /// The general path: notes one access, and gives `race` each kind of access that it races with.
    /// For a write, `differs` says whether it stores another value than that of the marked write.
    fn visit(
        &mut self,
        (element, usage, access): (usize, Usage, Mark),
        Marker { clock, pool, .. }: &mut Marker,
        differs: impl FnOnce(Mark) -> bool,
        mut race: impl FnMut(Rival),
    ) {
        let horizon = self.horizon(clock);
        let Some(own) = self.planes[usage as usize].first(element, horizon) else {
            return;
        };
        // After an atomic, memory no longer shows what was stored. Any rival races with that instead.
        let is_after_atomic = || {
            let atomic = self.planes[Usage::Atomic as usize].first(element, horizon);
            atomic.is_some_and(|atomic| {
                atomic.time() >= own.time() || (horizon..clock.turn).contains(&atomic.time())
            })
        };
        let differs =
            usage == Usage::Write && own.time() >= horizon && !is_after_atomic() && differs(own);
        for earlier in USAGES {
            let plane = &self.planes[earlier as usize];
            if (earlier == usage && usage != Usage::Write) || plane.newest < horizon {
                continue;
            }
            let Some((mark, why)) = plane.rival(element, access, clock, horizon) else {
                continue;
            };
            let mixed = if mark.time() < clock.turn {
                Mark::MIXED_IN_TURN
            } else {
                Mark::MIXED_NOW
            };
            if earlier != usage || differs || own.has(mixed) {
                race(Rival {
                    mark,
                    usage: earlier,
                    why,
                });
            }
        }
        let plane = &mut self.planes[usage as usize];
        let changed = if differs {
            Mark::MIXED_NOW | Mark::MIXED_IN_TURN
        } else {
            0
        };
        let kept = if own.time() == clock.now && own.lane() == access.lane() {
            access.0 | own.0 & (Mark::HAS_SECOND | Mark::MIXED_NOW | Mark::MIXED_IN_TURN) | changed
        } else if own.time() == clock.now {
            own.0 | changed | plane.keep_second(element, own, access, pool)
        } else if plane.rival(element, access, clock, horizon).is_some() {
            own.0 | changed
        } else if own.time() >= clock.turn {
            access.0 | (own.0 | changed) & Mark::MIXED_IN_TURN
        } else {
            access.0
        };
        if let Some(marks) = plane.marks(horizon) {
            marks.set(element, Mark(kept), clock.now);
        }
    }
}

impl Plane {
    #[inline(always)]
    fn marks(&self, horizon: i32) -> Option<Marks<'_>> {
        Some(Marks::new(self.first.as_ref()?, self.elements, horizon))
    }

    #[inline(always)]
    fn first(&self, element: usize, horizon: i32) -> Option<Mark> {
        Some(self.marks(horizon)?.get(element))
    }

    /// A marked access by another thread that nothing orders before `access`.
    fn rival(
        &self,
        element: usize,
        access: Mark,
        clock: &Clock,
        horizon: i32,
    ) -> Option<(Mark, Unordered)> {
        let first = self.first(element, horizon)?;
        let second = self.second.as_ref().filter(|_| first.has(Mark::HAS_SECOND));
        let second = second.map(|second| {
            Mark(
                Mark::new(first.time(), 0).0
                    | i64::from(second.cells::<i32>()[element].get() as u32),
            )
        });
        std::iter::once(first).chain(second).find_map(|mark| {
            let why = clock.unordered(mark.time(), mark.lane(), horizon)?;
            (why != Unordered::NoBarrier || mark.lane() != access.lane()).then_some((mark, why))
        })
    }

    /// Gives the flag to put on the first mark.
    fn keep_second(&mut self, element: usize, first: Mark, access: Mark, pool: &mut Pool) -> i64 {
        if self.second.is_none() && !pool.has_run_out {
            self.second = pool.take(self.elements, true);
        }
        match &self.second {
            Some(second) if !first.has(Mark::HAS_SECOND) => {
                second.cells()[element].set(access.0 as i32)
            }
            Some(_) => {}
            None => return 0,
        }
        Mark::HAS_SECOND
    }
}
