//! What did threads do before they returned? No grid barrier that they miss orders it.
//!
//! The shadows forget everything at a grid barrier, and keep too few threads to say what each did.
//! So in a kernel with such a barrier, the accesses that a `return` may follow are also listed here.
//! Those of a thread that does return are kept, and compared with every access after the barrier.

use rustc_hash::FxHashMap;
use tgc_assembler::Space;
use tgc_diagnostics::Usage;

use super::ThreadAccess;
use super::shadow::stored;
use crate::decode::Prepared;
use crate::lanes::{Mask, Registers};
use crate::observer::Touch;

/// The entries of one list, which bounds its memory.
const MOST_KEPT: usize = 1 << 19;

/// One kind of access to one element.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Use {
    /// For shared memory, whose it is.
    owner: Option<u32>,
    word: i32,
    usage: Usage,
}

/// Some threads of the running block that made one [`Use`] at one instruction, between two barriers.
struct Users {
    time: i32,
    lanes: Mask,
    /// For stores that all agree, their bits.
    stored: Option<i64>,
}

/// For each use, a thread that made it and returned, and the bits that all such threads stored.
type Witnesses = FxHashMap<Use, (ThreadAccess, Option<i64>)>;

#[derive(Default)]
pub(super) struct Departed {
    /// Whether the running kernel has a grid barrier.
    pub is_active: bool,
    /// By address.
    leads_to_return: Vec<bool>,
    /// By use and address.
    this_turn: FxHashMap<(Use, u32), Users>,
    /// Since the last grid barrier, where the shadows still find the races.
    this_phase: Witnesses,
    earlier: Witnesses,
}

impl Departed {
    pub fn start_launch(&mut self, prepared: &Prepared) {
        self.is_active = true;
        if self.leads_to_return.is_empty() {
            self.leads_to_return = prepared.leads_to_return();
        }
    }

    pub fn finish_launch(&mut self) {
        self.is_active = false;
        (self.this_turn, self.this_phase, self.earlier) = Default::default();
    }

    /// Notes an access by `block` at `time`. Gives its first thread that races with one that has
    /// returned, with the word and the other's access.
    #[inline(never)]
    pub fn check(
        &mut self,
        touch: &Touch,
        registers: &Registers,
        (block, time): (u32, i32),
    ) -> Option<(usize, i32, ThreadAccess)> {
        let is_listed =
            self.leads_to_return[touch.address as usize] && self.this_turn.len() < MOST_KEPT;
        if !is_listed && self.earlier.is_empty() {
            return None;
        }
        let mut race = None;
        for lane in touch.mask.lanes() {
            let element = (touch.origin).wrapping_add(registers.integer(touch.index, lane));
            let used = Use {
                owner: (touch.space == Space::Shared).then_some(block),
                word: touch.start + element * touch.words as i32,
                usage: touch.usage,
            };
            let stored = stored(touch, registers, lane).filter(|_| used.usage == Usage::Write);
            race = race.or_else(|| Some((lane, used.word, self.rival(used, stored)?)));
            if is_listed {
                let fresh = || Users {
                    time,
                    lanes: Mask::default(),
                    stored,
                };
                let entry = self.this_turn.entry((used, touch.address));
                let users = entry.or_insert_with(fresh);
                if users.time != time {
                    *users = fresh();
                }
                users.lanes.add(&Mask::of([lane]));
                users.stored = users.stored.filter(|_| users.stored == stored);
            }
        }
        race
    }

    fn rival(&self, used: Use, stored: Option<i64>) -> Option<ThreadAccess> {
        let usages = [Usage::Write, Usage::Atomic, Usage::Read];
        usages.into_iter().find_map(|usage| {
            let &(access, theirs) = self.earlier.get(&Use { usage, ..used })?;
            let differs = usage == Usage::Write && theirs != stored;
            (usage != used.usage || differs).then_some(access)
        })
    }

    /// These threads have returned. What they did before `time` is ordered, by way of a block
    /// barrier and the threads that stay.
    pub fn end_threads(&mut self, mask: &Mask, (block, time): (u32, i32)) {
        self.keep(block, |users| {
            let has_ended = |&lane: &usize| users.time == time && mask.contains(lane);
            users.lanes.lanes().find(has_ended)
        });
    }

    /// If the block has finished, none of its threads stays.
    pub fn end_turn(&mut self, block: u32, has_finished: bool) {
        if has_finished {
            self.keep(block, |users| users.lanes.first());
        }
        self.this_turn.clear();
    }

    pub fn pass_grid_barrier(&mut self) {
        for (used, witness) in self.this_phase.drain() {
            add(&mut self.earlier, used, witness);
        }
    }

    fn keep(&mut self, block: u32, choose: impl Fn(&Users) -> Option<usize>) {
        for (&(used, address), users) in &self.this_turn {
            if let Some(lane) = choose(users) {
                let access = ThreadAccess {
                    address,
                    block,
                    lane,
                    usage: used.usage,
                };
                add(&mut self.this_phase, used, (access, users.stored));
            }
        }
    }
}

fn add(witnesses: &mut Witnesses, used: Use, (access, stored): (ThreadAccess, Option<i64>)) {
    if witnesses.len() < MOST_KEPT {
        let (_, common) = witnesses.entry(used).or_insert((access, stored));
        *common = common.filter(|_| *common == stored);
    }
}
