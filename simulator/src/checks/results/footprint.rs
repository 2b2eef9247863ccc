//! How far did one launch reach into each global array?
//!
//! Only the first and the last thread of each access are looked at, so an access costs the same
//! whatever its size. That is exact where threads index by their position, which is the case that matters.

use tgc_diagnostics::Usage;

use crate::checks::ThreadAccess;
use crate::lanes::Registers;
use crate::observer::Touch;

#[derive(Default)]
pub(super) struct Footprints {
    pub all: Vec<Footprint>,
    /// Loads are many, and matter only to a launch with fewer threads than its output has elements.
    pub follows_loads: bool,
}

pub(super) struct Footprint {
    /// The address and the length of the array's words.
    pub run: (i32, usize),
    /// The address of its last element.
    pub last: i32,
    pub loads: Option<Reach>,
    pub stores: Option<Reach>,
    pub has_atomics: bool,
}

pub(super) struct Reach {
    /// Summed over threads.
    pub count: u64,
    pub lowest: Corner,
    pub highest: Corner,
    /// The last thread of the first access, to tell a pattern from a coincidence at the two ends.
    pub sample: Corner,
}

/// A word, and an access to it: of the lowest or the highest, the latest.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub word: i32,
    pub access: ThreadAccess,
}

impl Footprints {
    #[inline(always)]
    pub fn touch(&mut self, touch: &Touch, registers: &Registers, block: u32) {
        if touch.usage != Usage::Read || self.follows_loads {
            self.add(touch, registers, block);
        }
    }

    #[inline(never)]
    fn add(&mut self, touch: &Touch, registers: &Registers, block: u32) {
        let known = self.all.iter().position(|it| it.run.0 == touch.start);
        let index = known.unwrap_or_else(|| {
            self.all.push(Footprint {
                run: (touch.start, touch.buffer.len()),
                last: touch.start + touch.buffer.len() as i32 - touch.words as i32,
                loads: None,
                stores: None,
                has_atomics: false,
            });
            self.all.len() - 1
        });
        let footprint = &mut self.all[index];
        let reach = match touch.usage {
            _ if touch.mask.is_empty() => return,
            Usage::Read => &mut footprint.loads,
            Usage::Write => &mut footprint.stores,
            Usage::Atomic => return footprint.has_atomics = true,
        };
        let lanes = touch.mask.extent();
        let corners = [lanes.start, lanes.end - 1].map(|lane| Corner {
            word: touch.word(registers, lane),
            access: ThreadAccess {
                address: touch.address,
                block,
                lane,
                usage: touch.usage,
            },
        });
        let reach = reach.get_or_insert(Reach {
            count: 0,
            lowest: corners[0],
            highest: corners[0],
            sample: corners[1],
        });
        reach.count += touch.mask.count() as u64;
        for corner in corners {
            if corner.word <= reach.lowest.word {
                reach.lowest = corner;
            }
            if corner.word >= reach.highest.word {
                reach.highest = corner;
            }
        }
    }
}

impl Footprint {
    pub fn is_written(&self) -> bool {
        self.stores.is_some() || self.has_atomics
    }
}
