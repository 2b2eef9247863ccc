//! Where the parts of the machine leave their counts, and announce what they do.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use super::{Counters, Event};

pub(crate) type Ear<'a> = &'a dyn Fn(u64, &Event) -> ControlFlow<()>;

pub(super) struct Log<'a> {
    /// By address, for this launch.
    counters: Vec<Counters>,
    /// The addresses that have run, so that a small launch of a large program is cheap.
    used: Vec<u32>,
    listener: Option<Ear<'a>>,
    /// Events whose cycle has not come yet, by cycle and then in the order of telling.
    future: BTreeMap<(u64, u64), Event>,
    foretold: u64,
}

impl<'a> Log<'a> {
    pub fn new(instructions: usize, listener: Option<Ear<'a>>) -> Self {
        Self {
            counters: vec![Counters::default(); instructions],
            used: Vec::new(),
            listener,
            future: BTreeMap::new(),
            foretold: 0,
        }
    }

    #[inline]
    pub fn at(&mut self, address: u32) -> &mut Counters {
        &mut self.counters[address as usize]
    }

    /// The same for an instruction that is about to be counted as issued.
    #[inline]
    pub fn issuing(&mut self, address: u32) -> &mut Counters {
        if self.at(address).issues == 0 {
            self.used.push(address);
        }
        self.at(address)
    }

    /// Hands over the counters of a launch, in order of address.
    pub fn take_counters(&mut self) -> impl ExactSizeIterator<Item = (u32, Counters)> {
        self.used.sort_unstable();
        let take = |address| {
            (
                address,
                std::mem::take(&mut self.counters[address as usize]),
            )
        };
        self.used.drain(..).map(take)
    }

    #[inline]
    pub fn tell(&mut self, now: u64, event: impl FnOnce() -> Event) {
        if self.listener.is_some() {
            self.foretell(now, event);
            self.deliver(now);
        }
    }

    #[inline]
    pub fn foretell(&mut self, cycle: u64, event: impl FnOnce() -> Event) {
        if self.listener.is_some() {
            self.foretold += 1;
            self.future.insert((cycle, self.foretold), event());
        }
    }

    fn deliver(&mut self, now: u64) {
        while let Some(listener) = self.listener
            && let Some(first) = self.future.first_entry()
            && first.key().0 <= now
        {
            let ((cycle, _), event) = first.remove_entry();
            if listener(cycle, &event).is_break() {
                self.listener = None;
            }
        }
    }
}
