//! Which elements has something written? Only memory that starts with no values is tracked.

use std::ops::Range;

use tgc_diagnostics::Usage;

use super::access::{CellMap, for_each_cell, is_contiguous};
use crate::lanes::transfer::for_each_run;
use crate::lanes::{Form, Registers};
use crate::observer::Touch;

/// A flag for each element of a global array, or each word of shared memory.
#[derive(Clone, Default)]
pub(crate) struct Written {
    flags: Vec<bool>,
    missing: usize,
    /// The flags before this one are all set. Memory is mostly filled from its start.
    prefix: usize,
}

impl Written {
    pub fn all(length: usize, is_written: bool) -> Self {
        Self {
            flags: vec![is_written; length],
            missing: if is_written { 0 } else { length },
            prefix: 0,
        }
    }

    /// Notes the writes, and gives the first thread that reads an unwritten word, with that word.
    /// `shift` is the logarithm of the words for each flag.
    #[inline(always)]
    pub fn check(
        &mut self,
        touch: &Touch,
        shift: u32,
        registers: &mut Registers,
    ) -> Option<(usize, i32)> {
        if self.is_complete() {
            return None;
        }
        let cells = CellMap::new(touch, shift);
        visit_flags(self, touch, cells, registers)
            .map(|(lane, cell)| (lane, cells.word(touch, cell)))
    }

    pub fn reset(&mut self, length: usize) {
        self.flags.clear();
        self.flags.resize(length, false);
        (self.missing, self.prefix) = (length, 0);
    }

    /// Once it is, no access needs a look.
    #[inline(always)]
    pub fn is_complete(&self) -> bool {
        self.missing == 0
    }

    pub fn flags(&self) -> &[bool] {
        &self.flags
    }

    #[inline(always)]
    pub fn write(&mut self, elements: Range<usize>) {
        let is_fresh =
            elements.start == self.prefix && self.prefix + self.missing == self.flags.len();
        if elements.start <= self.prefix {
            self.prefix = self.prefix.max(elements.end);
        }
        let flags = &mut self.flags[elements];
        self.missing -= if is_fresh {
            flags.fill(true);
            flags.len()
        } else {
            set_all(flags)
        };
    }

    #[inline(always)]
    fn write_one(&mut self, element: usize) {
        self.missing -= usize::from(!std::mem::replace(&mut self.flags[element], true));
    }

    pub fn overwrite(&mut self, start: usize, flags: &[bool]) {
        let ours = &mut self.flags[start..][..flags.len()];
        self.missing = self.missing - count_missing(ours) + count_missing(flags);
        ours.copy_from_slice(flags);
        self.prefix = self.prefix.min(start);
    }

    /// Whether the elements are all written, if a scan of at most `most` flags can show it.
    #[inline(always)]
    fn has_all(&self, elements: Range<usize>, most: usize) -> bool {
        let unknown = elements.start.max(self.prefix)..elements.end;
        unknown.is_empty()
            || (unknown.len() <= most
                && self.flags[unknown.start]
                && are_all_set(&self.flags[unknown]))
    }

    #[inline(always)]
    pub fn first_missing(&self, elements: Range<usize>) -> Option<usize> {
        if are_all_set(&self.flags[elements.clone()]) {
            None
        } else {
            elements.into_iter().find(|&element| !self.flags[element])
        }
    }
}

/// Flags go this many at a time, as the bytes of a word. A vector loop is slow to start for a tile's row.
const GROUP: usize = 8;
const ALL_SET: u64 = u64::from_ne_bytes([1; GROUP]);

#[inline(always)]
fn as_word(group: &[bool; GROUP]) -> u64 {
    u64::from_ne_bytes(group.map(u8::from))
}

#[inline(always)]
fn are_all_set(flags: &[bool]) -> bool {
    let (groups, rest) = flags.as_chunks();
    groups.iter().all(|group| as_word(group) == ALL_SET) && rest.iter().all(|&flag| flag)
}

/// Gives the number that were not set.
#[inline(always)]
fn set_all(flags: &mut [bool]) -> usize {
    let (groups, rest) = flags.as_chunks_mut();
    let mut missing = 0;
    for group in groups {
        let word = as_word(group);
        if word != ALL_SET {
            // The product's top byte is the sum of the bytes.
            missing += ((word ^ ALL_SET).wrapping_mul(ALL_SET) >> 56) as usize;
            *group = [true; GROUP];
        }
    }
    for flag in rest {
        missing += usize::from(!std::mem::replace(flag, true));
    }
    missing
}

#[inline(always)]
fn count_missing(flags: &[bool]) -> usize {
    flags
        .chunks(128)
        .map(|chunk| usize::from(chunk.iter().fold(0u8, |sum, &flag| sum + u8::from(!flag))))
        .sum()
}

#[inline(never)]
fn visit_flags(
    written: &mut Written,
    touch: &Touch,
    cells: CellMap,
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
    if is_tile_written(written, touch, cells, registers) {
        return None;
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
fn is_all_written(written: &Written, touch: &Touch, cells: CellMap, registers: &Registers) -> bool {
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

/// The same for a block that goes down the columns of a tile. Nothing writes a tile's padding, so
/// this looks at just the elements of the block's threads, where they are consecutive along y.
#[inline(always)]
fn is_tile_written(
    written: &Written,
    touch: &Touch,
    cells: CellMap,
    registers: &Registers,
) -> bool {
    let (index, geometry) = (registers.summary(touch.index), &registers.geometry);
    let (Form::Affine, [step, 1, _], [width, height, 1]) =
        (index.form, index.steps, geometry.sizes)
    else {
        return false;
    };
    let length = cells.covered_by(height as usize);
    cells.element_shift >= cells.cell_shift
        && (0..width).all(|x| {
            let first = cells.of(index.start().wrapping_add(step.wrapping_mul(x)));
            let flags = written
                .flags
                .get(first..)
                .and_then(|rest| rest.get(..length));
            flags.is_some_and(are_all_set)
        })
}
