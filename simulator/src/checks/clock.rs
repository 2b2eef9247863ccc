//! Happens-before for a GPU, in three numbers.
//!
//! Only barriers order threads, and checked blocks run one after another. So one counter is clock
//! enough: it ticks when a block starts its turn and at each of its barriers. An earlier access is
//!
//! | if its time is | then it is |
//! | --- | --- |
//! | before `phase` | ordered, by a grid barrier or the end of a launch |
//! | from `phase` to before `turn` | unordered: another block made it |
//! | from `turn` to before `now` | ordered by a block barrier, unless its thread had ended by then |
//! | `now` | unordered, unless it is the same thread's |

use tgc_diagnostics::Unordered;

use crate::lanes::Mask;

#[derive(Debug)]
pub(crate) struct Clock {
    pub phase: i32,
    pub turn: i32,
    pub now: i32,
    /// When each thread of this block ended; empty until one does.
    ended: Vec<i32>,
    /// Whose turn each time since `phase` was.
    turns: Vec<TurnSeries>,
}

/// Consecutive blocks whose turns were equally long. Mostly one covers a whole launch.
#[derive(Clone, Copy, Debug)]
struct TurnSeries {
    time: i32,
    block: u32,
    length: i32,
    count: i32,
}

impl Default for Clock {
    /// Time 0 is that of a shadow cell that nothing has used.
    fn default() -> Self {
        Self {
            phase: 1,
            turn: 1,
            now: 1,
            ended: Vec::new(),
            turns: Vec::new(),
        }
    }
}

impl Clock {
    /// Whether the next tick would overflow.
    pub fn is_spent(&self) -> bool {
        self.now == i32::MAX
    }

    pub fn start_phase(&mut self) {
        self.turns.clear();
    }

    pub fn start_turn(&mut self, block: u32) {
        self.now += 1;
        self.turn = self.now;
        self.ended.clear();
        match self.turns.last_mut() {
            None => self.phase = self.now,
            Some(last) if last.block + last.count as u32 == block => {
                if last.count == 1 {
                    last.length = self.now - last.time;
                }
                if i64::from(self.now - last.time) == i64::from(last.length) * i64::from(last.count)
                {
                    last.count += 1;
                    return;
                }
            }
            Some(_) => {}
        }
        self.turns.push(TurnSeries {
            time: self.now,
            block,
            length: 1,
            count: 1,
        });
    }

    pub fn end_threads(&mut self, mask: &Mask) {
        self.ended
            .resize(self.ended.len().max(mask.extent().end), 0);
        mask.lanes().for_each(|lane| self.ended[lane] = self.now);
    }

    #[inline(always)]
    pub fn has_ended_threads(&self) -> bool {
        !self.ended.is_empty()
    }

    /// Why an access by `lane` at `time` is not ordered before what other threads do now. Times
    /// before `horizon` do not count.
    pub fn unordered(&self, time: i32, lane: usize, horizon: i32) -> Option<Unordered> {
        match time {
            _ if time < horizon => None,
            _ if time < self.turn => Some(Unordered::DifferentBlocks { has_barrier: false }),
            _ if time == self.now => Some(Unordered::NoBarrier),
            _ => (self.ended.get(lane) == Some(&time)).then_some(Unordered::LeftBeforeBarrier),
        }
    }

    pub fn block_at(&self, time: i32) -> u32 {
        let turns = self.turns[self.turns.partition_point(|turns| turns.time <= time) - 1];
        turns.block + ((time - turns.time) / turns.length).min(turns.count - 1) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_time_leads_back_to_its_block() {
        let (mut clock, mut owners) = (Clock::default(), Vec::new());
        for (block, barriers) in [(0, 2), (1, 2), (2, 2), (3, 7), (4, 0), (6, 0), (7, 1)] {
            clock.start_turn(block);
            owners.extend((clock.now..=clock.now + barriers).map(|time| (time, block)));
            clock.now += barriers;
        }
        assert!(
            owners
                .into_iter()
                .all(|(time, block)| clock.block_at(time) == block)
        );
        assert_eq!(clock.turns.len(), 3);
    }
}
