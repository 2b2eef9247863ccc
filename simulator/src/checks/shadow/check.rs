//! Marks a whole vector access: by the fast paths where they can, and else thread by thread.

use tgc_assembler::Element;

use super::mark::Mark;
use super::quick::Quick;
use super::{Collision, Marker, Shadow};
use crate::checks::access::{CellMap, for_each_cell, is_contiguous};
use crate::lanes::transfer::for_each_run;
use crate::lanes::{Mask, Registers};
use crate::observer::Touch;

/// What the general path costs for one thread, in the units of a [`crate::Budget`].
const WORK_PER_LANE: u64 = 40;

impl Shadow {
    /// Notes an access, and gives the races that it completes. `half` is 1 to mark each element's second word.
    #[inline(never)]
    pub fn check(
        &mut self,
        touch: &Touch,
        half: u32,
        registers: &mut Registers,
        marker: &mut Marker,
    ) -> Vec<Collision> {
        let Some(access) = self.open(touch.usage, touch.address, marker) else {
            return Vec::new();
        };
        let cells = CellMap {
            half,
            ..CellMap::new(touch, u32::from(self.elements < touch.buffer.len()))
        };
        let index = registers.summary(touch.index);
        let few;
        let mask = if index.is_uniform()
            && touch.mask.count() > 2
            && !self.is_marked_by_later_lane(cells.of(index.start()), touch.mask, &marker.clock)
        {
            few = representatives(touch, registers);
            &few
        } else {
            touch.mask
        };
        let left = match &mut Quick::new(self, touch.usage, &marker.clock) {
            Some(quick) => {
                mark_quickly(quick, (touch, mask), cells, access, registers);
                quick.left(mask)
            }
            None => Some(mask.clone()),
        };
        left.map_or(Vec::new(), |left| {
            self.check_each(touch, (cells, access), &left, registers, marker)
        })
    }

    /// The general path, for the threads of `left`.
    #[inline(never)]
    fn check_each(
        &mut self,
        touch: &Touch,
        (cells, access): (CellMap, Mark),
        left: &Mask,
        registers: &Registers,
        marker: &mut Marker,
    ) -> Vec<Collision> {
        let mut collisions = Vec::new();
        let cell_of = |lane: usize| cells.of(registers.integer(touch.index, lane));
        marker.meter.add(WORK_PER_LANE * left.count() as u64);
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
            let word = cells.word(touch, cell);
            let race = |rival| collisions.push(Collision { lane, word, rival });
            self.visit(
                (cell, touch.usage, access.of_lane(lane)),
                marker,
                differs,
                race,
            );
        }
        collisions
    }
}

/// The bits that a thread stores, if the access is a write.
#[inline(always)]
pub(crate) fn stored(touch: &Touch, registers: &Registers, lane: usize) -> Option<i64> {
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
    Mask::of([first, second, dissenter].into_iter().flatten())
}

/// Marks the threads of `mask` that the fast paths can; `quick` keeps the others.
#[inline(always)]
fn mark_quickly(
    quick: &mut Quick,
    (touch, mask): (&Touch, &Mask),
    cells: CellMap,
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
