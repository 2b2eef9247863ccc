//! Runs a block again from its start, to see how it came by the value that it is about to store.
//!
//! The copy works on the real global memory, and all its writes are undone. It may read what the
//! block has changed since it started, so it counts only if it comes to the same store of the same
//! kind of value, and its numbers count only if it leaves memory as the block did.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicU32;

use rustc_hash::FxHashMap;
use tgc_assembler::Space;
use tgc_diagnostics::Usage;

use super::provenance::{Cause, Provenance};
use crate::budget::Meter;
use crate::decode::{Access, DecodedStep};
use crate::engine::{Block, Context, Launch, Pause};
use crate::findings::Findings;
use crate::lanes::{FramePlace, Mask, Registers};
use crate::memory::GlobalMemory;
use crate::observer::{Observer, Touch};

/// All the second looks of a run may follow so many instructions of single threads.
const MOST_WORK: u64 = 1 << 26;
/// How many of the storing threads are followed, where threads hand each other nothing.
const SUSPECTS: usize = 4;

pub(super) struct Sighting {
    /// The thread that stores the value.
    pub lane: usize,
    pub cause: Cause,
    /// Whether the finite numbers in the cause are surely those of the run.
    pub is_exact: bool,
}

impl Block {
    /// For `suspects` that are about to store a NaN each, or else an infinity each.
    pub(super) fn look_again(
        &self,
        (access, value): (&Access, FramePlace),
        suspects: &Mask,
        (launch, memory): (&Launch, &GlobalMemory),
        work_done: &mut u64,
    ) -> Option<Sighting> {
        let lanes = self.registers.geometry.lanes;
        let followed = match launch.plan.shared_words > 0 || launch.plan.has_collective {
            true => Mask::all(lanes),
            false => Mask::of(suspects.lanes().take(SUSPECTS)),
        };
        let dispatches = self.steps.clock - self.steps.started;
        let work = dispatches * (followed.count() + lanes / 64) as u64;
        *work_done = Some(*work_done + work).filter(|&total| total <= MOST_WORK)?;
        launch.meter.add(4 * work);

        let mut tracer = Tracer {
            original: self,
            access,
            value,
            suspects,
            followed: followed.lanes().collect(),
            running: Vec::new(),
            dispatches_left: dispatches,
            provenance: Provenance::default(),
            overwritten: FxHashMap::default(),
            found: None,
        };
        let mut settings = launch.settings.clone();
        (settings.checks, settings.max_work) = (false, None);
        let launch = &Launch {
            settings: &settings,
            meter: &Meter::new(None),
            first_stopped: AtomicU32::new(u32::MAX),
            ..*launch
        };
        let context = &mut Context {
            launch,
            memory,
            output: &mut |_| ControlFlow::Continue(()),
            findings: &mut Findings::default(),
            observer: &mut tracer,
            concurrent: false,
        };
        let mut copy = Block::new(launch.grid.threads, self.registers.cpu);
        copy.start(self.index, launch).ok()?;
        while let Ok(Pause::GridBarrier) = copy.run(context) {
            copy.open_grid_barrier();
        }
        let is_exact = tracer.undo(memory);
        let (lane, cause) = tracer.found?;
        Some(Sighting {
            lane,
            cause,
            is_exact,
        })
    }
}

struct Tracer<'a> {
    /// It waits just before `access`.
    original: &'a Block,
    access: &'a Access,
    value: FramePlace,
    suspects: &'a Mask,
    followed: Vec<usize>,
    /// Those of them that take part in the current dispatch.
    running: Vec<usize>,
    dispatches_left: u64,
    provenance: Provenance,
    /// By global address: what the word held, and how it was first changed.
    overwritten: FxHashMap<i32, (i32, Usage)>,
    found: Option<(usize, Cause)>,
}

impl Tracer<'_> {
    /// Whether a thread of the copy is about to store what the original is, and in the same place
    /// unless an atomic may have chosen that.
    fn agrees(&self, copy: &Block, lane: usize, has_tickets: bool) -> bool {
        let [ours, theirs] = [copy, self.original].map(|Block { registers, .. }| {
            let value = registers
                .number(self.value, self.access.element, lane)
                .as_f64();
            let word = self.access.word_address(registers, lane);
            (
                (!has_tickets).then_some(word),
                value.is_nan(),
                value.is_infinite(),
            )
        });
        self.suspects.contains(lane) && ours == theirs
    }

    /// Says whether the plain stores had changed nothing.
    fn undo(&self, memory: &GlobalMemory) -> bool {
        let mut is_unchanged = true;
        for (&word, &(old, usage)) in &self.overwritten {
            let array = memory.find(word).expect("a kernel frees nothing");
            let cell = &array.buffer.cells::<i32>()[word as usize - array.address as usize];
            is_unchanged &= usage == Usage::Atomic || cell.get() == old;
            cell.set(old);
        }
        is_unchanged
    }
}

impl Observer for Tracer<'_> {
    fn before(
        &mut self,
        address: u32,
        copy: &Block,
        machine: (&Launch, &GlobalMemory),
        _: &Findings,
    ) -> ControlFlow<()> {
        self.running.clear();
        let followed = self.followed.iter().copied();
        (self.running).extend(followed.filter(|&lane| copy.running().contains(lane)));
        if address == self.original.address() {
            let lanes = self.running.iter().copied();
            let has_tickets = self.overwritten.values().any(|it| it.1 == Usage::Atomic);
            let agrees = |&lane: &usize| self.agrees(copy, lane, has_tickets);
            let agreeing: Vec<usize> = lanes.filter(agrees).collect();
            if !agreeing.is_empty() {
                let value = (self.value, self.access.element);
                let cause =
                    |&lane: &usize| Some((lane, self.provenance.read(copy, value, lane).1?));
                self.found = agreeing.iter().find_map(cause);
                return ControlFlow::Break(());
            }
        }
        let step = &machine.0.prepared.steps[address as usize];
        if self.dispatches_left == 0 || matches!(step, DecodedStep::CompareSwap { .. }) {
            return ControlFlow::Break(());
        }
        self.dispatches_left -= 1;
        self.provenance
            .follow((address, &self.running[..]), copy, machine);
        ControlFlow::Continue(())
    }

    fn touch(&mut self, touch: &Touch, registers: &mut Registers) {
        if touch.space != Space::Global || touch.usage == Usage::Read {
            return;
        }
        let (cells, words) = (touch.buffer.cells::<i32>(), touch.words as i32);
        for lane in touch.mask.lanes() {
            let first = (touch.origin + registers.integer(touch.index, lane)) * words;
            for word in first..first + words {
                let old = (cells[word as usize].get(), touch.usage);
                self.overwritten.entry(touch.start + word).or_insert(old);
            }
        }
    }
}
