//! At which branch did two lanes of a warp part? A `warp-mask` error points at it.

use crate::lanes::Mask;

/// Only a program that keeps regrouping its lanes has this many. The oldest is then forgotten.
const MOST_PARTINGS: usize = 64;

/// The branches that have split one warp, oldest first.
#[derive(Clone, Default)]
pub(super) struct Guards(Vec<Parting>);

#[derive(Clone, Copy)]
struct Parting {
    address: u32,
    ways: [u32; 2],
}

impl Guards {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    fn note(&mut self, address: u32, ways: [u32; 2]) {
        // Lanes that are at one branch have met again since any earlier one.
        let lanes = ways[0] | ways[1];
        self.0
            .retain(|old| (old.ways[0] | old.ways[1]) & !lanes != 0);
        if self.0.len() == MOST_PARTINGS {
            self.0.remove(0);
        }
        self.0.push(Parting { address, ways });
    }

    /// The address of the latest branch that took some of `others` away from some of `lanes`.
    pub fn between(&self, lanes: u32, others: u32) -> Option<u32> {
        let separates = |&&Parting { ways: [a, b], .. }: &&Parting| {
            (a & lanes != 0 && b & others != 0) || (b & lanes != 0 && a & others != 0)
        };
        self.0.iter().rev().find(separates).map(|it| it.address)
    }
}

/// The threads in `leaving` are about to part from the rest of `running`, at this address.
#[inline(never)]
pub(in crate::engine) fn note_parting(
    warps: &mut [super::Warp],
    address: u32,
    [running, leaving]: [&Mask; 2],
) {
    for warp in leaving.span() {
        let ways = [leaving.warp(warp), running.warp(warp) & !leaving.warp(warp)];
        if !ways.contains(&0) {
            warps[warp].guards.note(address, ways);
        }
    }
}
