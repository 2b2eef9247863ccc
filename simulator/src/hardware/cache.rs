//! Is a sector already in the core?
//!
//! The cache is set-associative: a sector's number decides its set, and a new sector takes the
//! place of the one in that set that has gone unused for longest.

use super::Description;

#[derive(Clone, Copy, Default)]
struct Line {
    sector: u64,
    /// The cycle at which its data has come from memory.
    arrival: u64,
    last_use: u64,
}

pub(super) struct Cache {
    lines: Vec<Line>,
    sets: u64,
    ways: usize,
    uses: u64,
    /// Lines that have not been used since then are empty.
    emptied_at: u64,
}

pub(super) enum Lookup {
    Hit { arrival: u64 },
    Miss { arrival: u64 },
}

impl Cache {
    pub fn new(machine: &Description) -> Self {
        let sets = machine.cache_bytes / machine.sector_bytes / machine.cache_ways;
        Self {
            lines: vec![Line::default(); (sets * machine.cache_ways) as usize],
            sets: sets.into(),
            ways: machine.cache_ways as usize,
            uses: 0,
            emptied_at: 0,
        }
    }

    pub fn empty(&mut self) {
        self.emptied_at = self.uses;
    }

    /// On a miss, `fetch` says when the sector arrives. One that is on its way counts as a hit.
    pub fn look_up(&mut self, sector: u64, fetch: impl FnOnce() -> u64) -> Lookup {
        let Some(set) = sector.checked_rem(self.sets) else {
            return Lookup::Miss { arrival: fetch() };
        };
        self.uses += 1;
        let set = &mut self.lines[set as usize * self.ways..][..self.ways];
        let holds_it = |line: &&mut Line| line.sector == sector && line.last_use > self.emptied_at;
        if let Some(line) = set.iter_mut().find(holds_it) {
            line.last_use = self.uses;
            return Lookup::Hit {
                arrival: line.arrival,
            };
        }
        let (arrival, last_use) = (fetch(), self.uses);
        if let Some(oldest) = set.iter_mut().min_by_key(|line| line.last_use) {
            *oldest = Line {
                sector,
                arrival,
                last_use,
            };
        }
        Lookup::Miss { arrival }
    }
}
