//! Which earlier states are worth keeping?
//!
//! One is taken after each millisecond or so of work, and later if the last was costly to take. When
//! they need too much memory they are thinned, so that the gaps grow with the distance from now. To
//! run through a gap fills it again.

use std::rc::Rc;

use super::memory_use::Kept;
use super::pages::Image;
use super::state::{Position, State};

/// In the units of [`State::work`].
pub(super) const INTERVAL: u64 = 1_000_000;
const COSTLY_BYTES: u64 = 8 << 20;
/// Beyond one copy of the arrays.
const MOST_BYTES: u64 = 200 << 20;
const MOST_CHECKPOINTS: usize = 4096;

pub(super) struct Checkpoint {
    pub position: Rc<Kept<Position>>,
    pub images: Vec<Image>,
    /// The work at which the next is due.
    next_due: u64,
    is_costly: bool,
}

impl Checkpoint {
    pub fn time(&self) -> u64 {
        self.position.value.run.time
    }

    fn work(&self) -> u64 {
        self.position.value.work
    }
}

/// In order of time. The first is at time 0, and always stays.
#[derive(Default)]
pub(super) struct Checkpoints(Vec<Checkpoint>);

impl Checkpoints {
    fn count_until(&self, time: u64) -> usize {
        self.0.partition_point(|kept| kept.time() <= time)
    }

    /// The last one that is not after this time.
    pub fn latest(&self, time: u64) -> &Checkpoint {
        &self.0[self.count_until(time) - 1]
    }

    pub fn next_due(&self, state: &State) -> u64 {
        self.latest(state.time()).next_due
    }

    /// On the way to a known time, costly ones are taken only at each halving of the distance.
    pub fn can_wait(&self, state: &State, destination: u64) -> bool {
        let (now, latest) = (state.time(), self.latest(state.time()));
        latest.is_costly && destination.saturating_sub(now) > now - latest.time()
    }

    pub fn keep(&mut self, state: &mut State) {
        let ledger = state.pages.ledger.clone();
        let before = ledger.bytes();
        let (position, images) = state.copy();
        let copied = ledger.bytes().saturating_sub(before);
        let checkpoint = Checkpoint {
            position,
            images,
            next_due: state.work() + INTERVAL + (copied / 8).min(4 * INTERVAL),
            is_costly: copied > COSTLY_BYTES,
        };
        self.0.insert(self.count_until(state.time()), checkpoint);
        let most_bytes = MOST_BYTES + state.device.memory.bytes();
        while (state.kept_bytes() > most_bytes || self.0.len() > MOST_CHECKPOINTS)
            && let Some(index) = self.least_useful(state)
        {
            self.0.remove(index);
        }
    }

    /// The one whose loss leaves the smallest gap, for its distance from now.
    fn least_useful(&self, state: &State) -> Option<usize> {
        let usefulness = |index: usize| {
            let after = self.0.get(index + 1).unwrap_or(&self.0[index]);
            let gap = after.work() - self.0[index - 1].work();
            // The root keeps distant gaps moderate, for jumps to anywhere.
            gap as f64 / (self.0[index].work().abs_diff(state.work()) as f64).sqrt()
        };
        (1..self.0.len())
            .filter(|&index| self.0[index].time() != state.time())
            .min_by(|&a, &b| usefulness(a).total_cmp(&usefulness(b)))
    }
}
