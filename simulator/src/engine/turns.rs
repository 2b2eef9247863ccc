//! Other orders that a GPU might choose for blocks, threads and atomics. Only `--shake` asks for one.

use super::{Block, Context, Stop};
use crate::decode::Access;
use crate::lanes::{Mask, WARP};
use crate::observer::Observer;

/// Who goes first. The default is the order of every ordinary run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Turns {
    pub blocks: Sequence,
    /// Of the threads that execute one atomic together, and of those that run apart.
    pub threads: Sequence,
    /// In place of lock step, each of these runs alone until it has to wait.
    pub apart: Option<Unit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Thread,
    Warp,
}

/// A permutation of any number of things, which takes no memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Sequence {
    #[default]
    Rising,
    Falling,
    /// The odd ones from the middle on, then the even ones from the top, then the other odd ones.
    Mixed,
}

impl Sequence {
    /// Which of `count` things has this turn.
    #[inline(always)]
    pub fn nth(self, turn: u32, count: u32) -> u32 {
        let (odds, evens) = (count / 2, count.div_ceil(2));
        let upper_odds = odds.div_ceil(2);
        match self {
            Self::Rising => turn,
            Self::Falling => count - 1 - turn,
            Self::Mixed if turn < upper_odds => 2 * (odds / 2 + turn) + 1,
            Self::Mixed if turn < upper_odds + evens => 2 * (upper_odds + evens - 1 - turn),
            Self::Mixed => 2 * (turn - upper_odds - evens) + 1,
        }
    }

    pub fn arrange<T>(self, things: &[T]) -> impl Iterator<Item = &T> {
        let count = things.len() as u32;
        (0..count).map(move |turn| &things[self.nth(turn, count) as usize])
    }
}

impl Block {
    /// Leaves one unit of the running threads to go on. False if there is only one.
    #[inline(never)]
    pub(super) fn run_apart(&mut self, unit: Unit, sequence: Sequence) -> bool {
        let running = self.running();
        let units: Vec<Mask> = match unit {
            Unit::Thread if running.count() > 1 => {
                running.lanes().map(|lane| Mask::of([lane])).collect()
            }
            Unit::Warp if running.span().len() > 1 => (running.span())
                .map(|warp| running.filter(|lane| lane / WARP == warp))
                .filter(|mask| !mask.is_empty())
                .collect(),
            _ => return false,
        };
        self.charge();
        self.schedule.separate(sequence.arrange(&units).cloned());
        true
    }

    /// An atomic, as one access for each thread. So the checks see the order too.
    #[inline(never)]
    pub(super) fn access_in_turn<O: Observer>(
        &mut self,
        access: &Access,
        context: &mut Context<O>,
    ) -> Result<(), Stop> {
        let (together, needed) = (self.running().clone(), self.schedule.needed);
        let lanes: Vec<usize> = together.lanes().collect();
        let sequence = context.launch.settings.turns.threads;
        self.schedule.needed = u64::MAX;
        let result = sequence.arrange(&lanes).try_for_each(|&lane| {
            self.schedule.running.mask = Mask::of([lane]);
            self.access(access, context)
        });
        (self.schedule.running.mask, self.schedule.needed) = (together, needed);
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_sequence_gives_everything_one_turn() {
        for count in 1..40 {
            for sequence in [Sequence::Rising, Sequence::Falling, Sequence::Mixed] {
                let mut order: Vec<u32> = (0..count).map(|it| sequence.nth(it, count)).collect();
                order.sort();
                assert!(order.into_iter().eq(0..count), "{sequence:?} of {count}");
            }
        }
        let mixed = (0..8).map(|turn| Sequence::Mixed.nth(turn, 8));
        assert!(mixed.eq([5, 7, 6, 4, 2, 0, 1, 3]));
    }
}
