//! Races in a kernel that has a fence or a warp barrier, where one counter is not clock enough.
//!
//! This is happens-before with vector clocks, after the memory model of PTX. `knowledge` has what each
//! thread knows to have happened, and `signals` carries that through atomics. `history` has the
//! accesses to compare with, and `blame` says what a racing pair lacks.
//!
//! To forget is always safe: it can hide a race, but never invents one. That bounds the memory.

mod blame;
mod history;
mod knowledge;
mod signals;
mod vector_clock;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tgc_assembler::Space;
use tgc_diagnostics::Usage;

use super::shadow::stored;
use crate::Grid;
use crate::decode::{KernelPlan, Prepared};
use crate::lanes::{Registers, WARP};
use crate::observer::Touch;
pub(super) use blame::Rival;
use history::{Accesses, History};
use knowledge::Knowledge;
use signals::Mailbox;

/// Past this, all that came before is forgotten.
pub(super) const MOST_BYTES: usize = 256 << 20;
/// What one thread's access costs, in the units of a [`crate::Budget`].
pub(super) const WORK_PER_LANE: u64 = 40;

/// Serves one launch.
pub(super) struct Ordering<'a> {
    prepared: &'a Prepared<'a>,
    plan: Arc<KernelPlan>,
    knowledge: Knowledge,
    /// For global and for shared memory, by [`Self::word`].
    histories: [History; 2],
    mailboxes: [FxHashMap<u64, Mailbox>; 2],
    /// By the address of an atomic: whether its result is used, and a block's fence that it has followed.
    hearing: FxHashMap<u32, bool>,
    block_fences: FxHashMap<u32, u32>,
    /// By array, the atomics since the last one that heard.
    unheard: FxHashMap<i32, usize>,
    pub has_forgotten: bool,
}

const SHARED: usize = 1;

fn part(touch: &Touch) -> usize {
    usize::from(touch.space == Space::Shared)
}

/// Which element of the buffer a thread uses.
fn element_of(touch: &Touch, registers: &Registers, lane: usize) -> usize {
    (touch.origin).wrapping_add(registers.integer(touch.index, lane)) as usize
}

impl<'a> Ordering<'a> {
    /// `None` for a kernel that does not need it.
    pub fn new(
        prepared: &'a Prepared<'a>,
        plan: &Arc<KernelPlan>,
        grid: Grid,
    ) -> Option<Box<Self>> {
        let [blocks, lanes] =
            [grid.blocks, grid.threads].map(|sizes| sizes.iter().product::<u32>());
        (plan.has_fence || plan.has_warp_barrier).then(|| {
            Box::new(Self {
                prepared,
                plan: plan.clone(),
                knowledge: Knowledge::new(blocks, lanes as usize, plan.has_block_fence),
                histories: Default::default(),
                mailboxes: Default::default(),
                hearing: FxHashMap::default(),
                block_fences: FxHashMap::default(),
                unheard: FxHashMap::default(),
                has_forgotten: false,
            })
        })
    }

    /// For an event that takes time, and may take memory.
    pub fn advance(&mut self) -> &mut Knowledge {
        let histories: usize = self.histories.iter().map(|history| history.bytes).sum();
        let mailboxes: usize = self.mailboxes.iter().map(FxHashMap::capacity).sum();
        let bytes = self.knowledge.bytes() + histories + mailboxes * size_of::<(u64, Mailbox)>();
        if bytes > MOST_BYTES || self.knowledge.now > u32::MAX - 2 {
            (self.histories, self.mailboxes) = Default::default();
            self.knowledge.forget();
            self.has_forgotten = true;
        }
        &mut self.knowledge
    }

    pub fn start_turn(&mut self, block: u32) {
        // Only a thread that has missed a grid barrier can race in the shared memory of an earlier turn.
        if !(self.plan.has_grid_barrier && self.knowledge.has_departures()) {
            self.histories[SHARED].clear();
        }
        self.mailboxes[SHARED].clear();
        self.advance().start_turn(block);
    }

    /// Whether a thread has ended before a barrier.
    pub fn has_departures(&self) -> bool {
        self.knowledge.has_departures()
    }

    /// Notes an access, and gives the races that it completes, each with its lane and word. `may_race`
    /// is false if the code alone shows that it has none.
    #[inline(never)]
    pub fn touch(
        &mut self,
        touch: &Touch,
        registers: &Registers,
        may_race: bool,
    ) -> Vec<((usize, i32), Rival)> {
        let is_signal = touch.usage == Usage::Atomic && self.plan.has_fence;
        self.advance().now += u32::from(is_signal);
        let mut races = Vec::new();
        if may_race {
            let observes = is_signal && self.hears(touch.address);
            for (lane, earlier, lanes) in self.compare(touch, registers, observes) {
                let word = self.word(touch, registers, lane) as i32;
                races.push(((lane, word), self.blame(&earlier, lanes, lane)));
            }
        }
        if is_signal {
            self.exchange_messages(touch, registers);
        } else if touch.usage == Usage::Write && !self.mailboxes[part(touch)].is_empty() {
            // Whoever reads this store has seen none of the atomics before it.
            for lane in touch.mask.lanes() {
                let word = self.word(touch, registers, lane);
                self.mailboxes[part(touch)].remove(&word);
            }
        }
        races
    }

    /// Puts each thread's access into the history. Gives those that race, with the earlier accesses
    /// and their lanes.
    fn compare(
        &mut self,
        touch: &Touch,
        registers: &Registers,
        observes: bool,
    ) -> Vec<(usize, Accesses, u32)> {
        let mut races = Vec::new();
        for lane in touch.mask.lanes() {
            let first = self.word(touch, registers, lane);
            let bits = stored(touch, registers, lane).unwrap_or(0);
            for half in 0..touch.words {
                let access = Accesses {
                    time: self.knowledge.now,
                    block: self.knowledge.block,
                    warp: (lane / WARP) as u8,
                    lanes: 1 << (lane % WARP),
                    address: touch.address,
                    usage: touch.usage,
                    stored: (bits >> (32 * half)) as u32,
                    overwritten: None,
                };
                let race = |earlier: &Accesses, lanes| races.push((lane, *earlier, lanes));
                let word = first + u64::from(half);
                self.histories[part(touch)].visit(word, (access, observes), &self.knowledge, race);
            }
        }
        races
    }

    /// The address of a thread's first word. Above that is the block, for shared memory.
    #[inline]
    fn word(&self, touch: &Touch, registers: &Registers, lane: usize) -> u64 {
        let owner = u64::from(self.knowledge.block) * part(touch) as u64;
        let offset = element_of(touch, registers, lane) as u64 * u64::from(touch.words);
        (owner << 32) + touch.start as u64 + offset
    }
}
