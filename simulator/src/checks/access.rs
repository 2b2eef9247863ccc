//! Takes one vector access apart, and puts each thread's element to the two checks.

use tgc_assembler::{Element, Space};
use tgc_diagnostics::{Race, Racer, Unordered, Usage};

use super::Checker;
use super::mark::Mark;
use super::quick::Quick;
use super::shadow::{Rival, Shadow};
use super::written::Written;
use super::{RaceSite, ThreadAccess};
use crate::lanes::transfer::for_each_run;
use crate::lanes::{Form, Mask, Registers, WARP};
use crate::observer::Touch;

/// What the general path costs for one thread, in the units of a [`crate::Budget`].
const WORK_PER_LANE: u64 = 40;

/// Turns an access's indices into numbers of flags or shadow cells. There is one of those for each
/// element of a global array, and for each word of shared memory.
#[derive(Clone, Copy)]
struct Cells {
    origin: i32,
    /// The logarithms of the words in an accessed element, and in a cell.
    element_shift: u32,
    cell_shift: u32,
}

impl Cells {
    fn new(touch: &Touch, cell_shift: u32) -> Self {
        Self {
            origin: touch.origin,
            element_shift: touch.words - 1,
            cell_shift,
        }
    }

    #[inline(always)]
    fn of(self, index: i32) -> usize {
        (self.origin.wrapping_add(index) as u32 as usize) << self.element_shift >> self.cell_shift
    }

    /// How many cells a run of elements covers.
    #[inline(always)]
    fn covered_by(self, elements: usize) -> usize {
        (elements << self.element_shift).div_ceil(1 << self.cell_shift)
    }
}

/// Whether the threads' indices are runs of consecutive elements.
#[inline(always)]
fn is_contiguous(touch: &Touch, registers: &Registers) -> bool {
    let index = registers.summary(touch.index);
    index.form == Form::Affine && index.steps[0] == 1 && touch.mask.is_dense()
}

/// Visits each thread of `mask` with its cell. The index must have been spread.
#[inline(always)]
fn for_each_cell(
    (touch, mask): (&Touch, &Mask),
    cells: Cells,
    registers: &Registers,
    mut visit: impl FnMut(usize, usize),
) {
    let indices = registers.source::<i32>(touch.index);
    mask.for_each(
        #[inline(always)]
        |warp, lane| visit(warp * WARP + lane, cells.of(indices.warp(warp)[lane])),
    );
}

/// The bits that a thread stores, if the access is a write.
#[inline(always)]
fn stored(touch: &Touch, registers: &Registers, lane: usize) -> Option<i64> {
    let value = touch.value?;
    Some(match touch.words {
        1 => registers.integer(value, lane).into(),
        _ => registers.number(value, Element::Int64, lane).as_i64(),
    })
}

/// Whether a thread stores another value than its element holds.
#[inline(never)]
fn changes_memory(touch: &Touch, registers: &Registers, lane: usize) -> bool {
    let position = touch
        .origin
        .wrapping_add(registers.integer(touch.index, lane)) as usize;
    let held = match touch.words {
        1 => touch.buffer.cells::<i32>()[position].get().into(),
        _ => touch.buffer.cells::<i64>()[position].get(),
    };
    stored(touch, registers, lane) != Some(held)
}

/// Where all threads use one element, these show whatever the rest would: the first two, and the
/// first that stores another value.
fn representatives(touch: &Touch, registers: &Registers) -> Mask {
    let mut lanes = touch.mask.lanes();
    let (first, second) = (lanes.next(), lanes.next());
    let value_of = |lane: usize| stored(touch, registers, lane);
    let dissenter = touch
        .value
        .filter(|&value| !registers.summary(value).is_uniform())
        .and_then(|_| {
            let common = value_of(first?);
            touch.mask.lanes().find(|&lane| value_of(lane) != common)
        });
    let mut warps = [0u32; WARP];
    for lane in [first, second, dissenter].into_iter().flatten() {
        warps[lane / WARP] |= 1 << (lane % WARP);
    }
    Mask::from_warps(touch.mask.span(), |warp| warps[warp])
}

impl Checker<'_> {
    #[inline(always)]
    pub(super) fn check_written(&mut self, touch: &Touch, registers: &mut Registers) {
        let tracked = match touch.space {
            Space::Global => self.arrays.incomplete(touch.start),
            _ => Some((&mut self.block.shared, 0)).filter(|(written, _)| !written.is_complete()),
        };
        if let Some((written, shift)) = tracked
            && let Some((lane, cell)) =
                visit_flags(written, touch, Cells::new(touch, shift), registers)
        {
            self.report_unwritten(
                touch.address,
                lane,
                touch.space,
                touch.start + (cell << shift) as i32,
            );
        }
    }

    #[inline(always)]
    pub(super) fn check_races(&mut self, touch: &Touch, registers: &mut Registers) {
        if self.scene.is_host() {
            return;
        }
        let shadow = match touch.space {
            Space::Global => match self
                .shadows
                .iter()
                .position(|(address, _)| *address == touch.start)
            {
                None if touch.usage == Usage::Read => return,
                None if touch.usage == Usage::Atomic && self.only_atomic.contains(&touch.start) => {
                    return;
                }
                known => Some(known.unwrap_or_else(|| self.add_shadow(touch))),
            },
            _ if self.block.is_out_of_step => return,
            _ if self
                .conflicts
                .as_ref()
                .is_some_and(|conflicts| conflicts.is_quiet(touch.address))
                && !self.clock.has_ended_threads() =>
            {
                return;
            }
            _ if !self.clock.has_ended_threads() && self.log.admit(touch, registers) => return,
            _ => {
                self.close_log();
                None
            }
        };
        self.check_shadow(shadow, touch, registers);
    }

    /// For a write that was not foreseen, as through an address that was kept in memory.
    #[cold]
    fn add_shadow(&mut self, touch: &Touch) -> usize {
        self.shadows.push((
            touch.start,
            Shadow::new(touch.buffer.len() >> self.arrays.shift(touch.start), false),
        ));
        self.shadows.len() - 1
    }

    /// `global` is the index of the array's shadow, or `None` for shared memory.
    #[inline(never)]
    fn check_shadow(&mut self, global: Option<usize>, touch: &Touch, registers: &mut Registers) {
        let shadow = global.map_or(&mut self.shared, |index| &mut self.shadows[index].1);
        if !shadow.open(touch.usage, &self.clock, &mut self.pool) {
            return;
        }
        let cells = Cells::new(touch, u32::from(shadow.elements() < touch.buffer.len()));
        let access = Mark::new(self.clock.now, self.reports.site(touch.address));
        let index = registers.summary(touch.index);
        let few;
        let mask = if index.is_uniform()
            && touch.mask.count() > 2
            && !shadow.is_marked_by_later_lane(cells.of(index.start()), touch.mask, &self.clock)
        {
            few = representatives(touch, registers);
            &few
        } else {
            touch.mask
        };
        let left = match &mut shadow.quick(touch.usage, &self.clock) {
            Some(quick) => {
                mark_quickly(quick, (touch, mask), cells, access, registers);
                quick.left(mask)
            }
            None => Some(mask.clone()),
        };
        if let Some(left) = left {
            self.check_each(global, touch, (cells, access), &left, registers);
        }
    }

    /// The general path, for the threads of `left`.
    #[inline(never)]
    fn check_each(
        &mut self,
        global: Option<usize>,
        touch: &Touch,
        (cells, access): (Cells, Mark),
        left: &Mask,
        registers: &Registers,
    ) {
        let cell_of = |lane: usize| cells.of(registers.integer(touch.index, lane));
        self.meter.add(WORK_PER_LANE * left.count() as u64);
        for lane in left.lanes() {
            let cell = cell_of(lane);
            let differs = |marked: Mark| {
                // This instruction's own stores have not reached memory yet.
                let other = marked.lane();
                if marked.time() == access.time()
                    && other < lane
                    && touch.mask.contains(other)
                    && cell_of(other) == cell
                {
                    return stored(touch, registers, lane) != stored(touch, registers, other);
                }
                changes_memory(touch, registers, lane)
            };
            let mut rivals = smallvec::SmallVec::<[Rival; 3]>::new();
            let shadow = global.map_or(&mut self.shared, |index| &mut self.shadows[index].1);
            shadow.visit(
                (cell, touch.usage, access.of_lane(lane)),
                (&self.clock, &mut self.pool),
                differs,
                |rival| rivals.push(rival),
            );
            for rival in rivals {
                let only_follows =
                    self.block.is_out_of_step && rival.mark.time() >= self.clock.turn;
                if !only_follows && self.reports.is_new_race(rival.mark.site(), access.site()) {
                    self.report_race(
                        touch,
                        lane,
                        touch.start + (cell << cells.cell_shift) as i32,
                        &rival,
                    );
                }
            }
        }
    }

    #[cold]
    fn report_race(&mut self, touch: &Touch, lane: usize, word: i32, rival: &Rival) {
        let program = self.prepared.program;
        let racer = |access: ThreadAccess| Racer {
            span: program.span(access.address),
            thread: self.scene.name_thread(access.block, access.lane),
            usage: access.usage,
        };
        let earlier_address = self.reports.address(rival.mark.site());
        let earlier = ThreadAccess {
            address: earlier_address,
            block: self.clock.block_at(rival.mark.time()),
            lane: rival.mark.lane(),
            usage: rival.usage,
        };
        let later = ThreadAccess {
            address: touch.address,
            block: self.block.index,
            lane,
            usage: touch.usage,
        };
        self.race_sites.push(RaceSite {
            space: touch.space,
            word,
            access: later,
            rival: Some(earlier),
        });
        let (earlier, later) = (racer(earlier), racer(later));
        let locate = |racer: &Racer| {
            self.scene.locate(
                touch.space,
                word,
                racer.span,
                &self.arrays,
                &self.block.local,
            )
        };
        let (first, second) = (locate(&earlier), locate(&later));
        let why = match rival.why {
            Unordered::DifferentBlocks { .. } => Unordered::DifferentBlocks {
                has_barrier: self.scene.has_block_barrier(),
            },
            why => why,
        };
        let mut race = Race::new(second.element, earlier, later, why);
        race.aliases = (first.array != second.array).then(|| [first.array, second.array.clone()]);
        // Within one line the advice is the same in any round.
        let line = |racer: &Racer| racer.span.map(|span| program.sources.start(span).line);
        race.in_next_round = earlier_address > touch.address
            && program.function_at(earlier_address) == program.function_at(touch.address)
            && line(&race.earlier) != line(&race.later);
        race.is_assembly = program.code[touch.address as usize].span.is_none();
        self.reports.add_race(race, second.array);
    }
}

/// Notes the writes, and gives the first thread and cell that is read with nothing written.
#[inline(never)]
fn visit_flags(
    written: &mut Written,
    touch: &Touch,
    cells: Cells,
    registers: &mut Registers,
) -> Option<(usize, usize)> {
    let (reads, writes) = (touch.usage != Usage::Write, touch.usage != Usage::Read);
    let mut missing = None;
    if is_all_written(written, touch, cells, registers) {
        return None;
    }
    if is_contiguous(touch, registers) && cells.element_shift >= cells.cell_shift {
        for_each_run(
            registers.summary(touch.index),
            &registers.geometry,
            touch.mask,
            |lanes, first, _| {
                let run = cells.of(first)..cells.of(first) + cells.covered_by(lanes.len());
                if reads && missing.is_none() {
                    let lane_of =
                        |cell: usize| lanes.start + (cell - run.start) / cells.covered_by(1);
                    missing = written
                        .first_missing(run.clone())
                        .map(|cell| (lane_of(cell), cell));
                }
                if writes {
                    written.write(run);
                }
            },
        );
        return missing;
    }
    let last = cells.covered_by(1) - 1;
    registers.spread::<i32>(touch.index);
    for_each_cell((touch, touch.mask), cells, registers, |lane, cell| {
        if reads && !(written.flags()[cell] & written.flags()[cell + last]) {
            missing.get_or_insert((lane, cell));
        }
        if writes {
            written.write_one(cell);
            written.write_one(cell + last);
        }
    });
    missing
}

/// Whether every element that the index could reach has been written, so that no thread needs a look.
#[inline(always)]
fn is_all_written(written: &Written, touch: &Touch, cells: Cells, registers: &Registers) -> bool {
    /// About this many flags can be scanned in the time that one thread's look takes.
    const FLAGS_PER_LANE: usize = 32;
    let interval = registers
        .summary(touch.index)
        .interval_of(touch.mask, &registers.geometry);
    let cell = |index: i32| {
        let element = (i64::from(touch.origin) + i64::from(index)).max(0);
        (element << cells.element_shift >> cells.cell_shift) as usize
    };
    let end = (cell(interval.high) + cells.covered_by(1)).min(written.flags().len());
    let reach = cell(interval.low)..end;
    !reach.is_empty() && written.has_all(reach, FLAGS_PER_LANE * touch.mask.count())
}

/// Marks the threads of `mask` that the fast paths can; `quick` keeps the others.
#[inline(always)]
fn mark_quickly(
    quick: &mut Quick,
    (touch, mask): (&Touch, &Mask),
    cells: Cells,
    access: Mark,
    registers: &mut Registers,
) {
    let has_runs = is_contiguous(touch, registers) && cells.element_shift == cells.cell_shift;
    if !has_runs {
        registers.spread::<i32>(touch.index);
    }
    let registers = &*registers;
    let differs = |lane: usize| changes_memory(touch, registers, lane);
    if !has_runs {
        return for_each_cell(
            (touch, mask),
            cells,
            registers,
            #[inline(always)]
            |lane, cell| quick.one(cell, access.of_lane(lane), differs),
        );
    }
    registers.cpu.run(
        #[inline(always)]
        |_| {
            for_each_run(
                registers.summary(touch.index),
                &registers.geometry,
                mask,
                #[inline(always)]
                |lanes, first, _| quick.run(cells.of(first), lanes, access, differs),
            );
        },
    );
}
