//! `uncovered-output`: did a launch that fills an array by position stop short of its end?
//!
//! The lowest and the highest store are the corners of a box of indices. The launch is short on an
//! axis if the box ends there just where the grid does, and the grid's last thread wrote that end.
//! The code's page has the whole rule, with the signs that a part was all that was wanted.

mod words;

use std::ops::Range;

use tgc_assembler::{
    Dtype, FunctionId, Number, Operand, Placement, Position, PositionKind, Program,
};
use tgc_diagnostics::{Code, Diagnostic, count, naming};

use super::footprint::{Corner, Footprint, Reach};
use crate::Grid;

const AXES: [&str; 3] = Position::AXES;
/// A stencil or a halving step loads at most this many elements for each thread.
const FEW_LOADS: u64 = 8;

/// A launch that has finished.
pub(super) struct Finished<'a> {
    pub program: &'a Program,
    pub kernel: FunctionId,
    pub grid: Grid,
    pub arguments: &'a [Number],
    pub footprints: &'a [Footprint],
}

/// The box of an array argument that a launch stored to.
pub(super) struct Filled {
    pub array: Placement,
    pub indices: Vec<Range<u64>>,
    /// Whether the argument has one axis, and `array` is that cut into rows.
    is_flat: bool,
}

/// An axis of the array that is not filled to its end, and the axis of the grid that indexes it.
#[derive(Clone, Copy)]
struct Short {
    axis: usize,
    grid_axis: usize,
    /// Whether the index is the thread's within its block, and not within the grid.
    ignores_block: bool,
}

impl Finished<'_> {
    /// The note for the first array that deserves one.
    pub fn uncovered_output(&self) -> Option<(Filled, Diagnostic)> {
        let mut partial = (self.footprints.iter())
            .filter(|it| !it.has_atomics)
            .filter_map(|it| {
                it.stores
                    .as_ref()
                    .filter(|stores| stores.highest.word < it.last)
            })
            .peekable();
        partial.peek()?;
        let arrays = self.program.array_arguments(self.kernel, self.arguments);
        partial.find_map(|stores| {
            let (name, shorts, filled) = arrays.iter().find_map(|(name, array)| {
                let as_declared = Filled::of(array, stores).into_iter();
                (as_declared.chain(self.as_rows(array, stores)))
                    .find_map(|filled| Some((name, self.short_axes(&filled, stores)?, filled)))
            })?;
            let swapped = self.swapped_axes(&filled, &shorts, stores);
            if is_random_state(name) || (swapped.is_none() && self.wants_a_part(&filled, &arrays)) {
                return None;
            }
            let span = self.program.span(stores.highest.access.address);
            let (message, help) = self.explain(name, &filled, &shorts, swapped);
            let missed = filled.array.size() - filled.size();
            let note = Diagnostic::new(Code::UncoveredOutput, span, message)
                .caption(format!("this misses {}", count(missed as usize, "element")))
                .help(help);
            Some((filled, note))
        })
    }

    /// The threads of the whole grid along an axis.
    fn extent(&self, axis: usize) -> u64 {
        u64::from(self.grid.blocks[axis]) * u64::from(self.grid.threads[axis])
    }

    /// The `blockIdx` and the `threadIdx` of a corner's writer on an axis.
    fn writer(&self, corner: Corner, axis: usize) -> (u64, u64) {
        let block = naming::coordinates(corner.access.block, self.grid.blocks);
        let thread = naming::coordinates(corner.access.lane as u32, self.grid.threads);
        (block[axis].into(), thread[axis].into())
    }

    fn position(&self, corner: Corner, axis: usize) -> u64 {
        let (block, thread) = self.writer(corner, axis);
        block * u64::from(self.grid.threads[axis]) + thread
    }

    /// The ways to cut a flat array into rows so that the highest store is at `y * width + x`, or
    /// at `x * width + y`.
    fn as_rows(&self, array: &Placement, stores: &Reach) -> impl Iterator<Item = Filled> {
        let [x, y] = [0, 1].map(|axis| self.position(stores.highest, axis));
        let cut = |(row, column): (u64, u64)| {
            let ([length], [stride]) = (&array.shape[..], &array.strides[..]) else {
                return None;
            };
            let index = array.indices_of(stores.highest.word.into())?[0];
            let width = index.checked_sub(column)?.checked_div(row)? as u32;
            if column == 0 || u64::from(width) <= column || length % width != 0 {
                return None;
            }
            let mut rows = array.clone();
            rows.shape = vec![length / width, width];
            rows.strides = vec![stride * i64::from(width), *stride];
            Some(Filled {
                is_flat: true,
                ..Filled::of(&rows, stores)?
            })
        };
        [(y, x), (x, y)].map(cut).into_iter().flatten()
    }

    /// Whether the kernel asks for its position on y or z, where the launch has one thread.
    fn lacks(&self, grid_axis: usize) -> bool {
        let position = Operand::Position(Position {
            kind: PositionKind::ThreadIndex,
            axis: grid_axis as u8,
        });
        let mut code = self.program.function(self.kernel).code.clone();
        grid_axis > 0
            && self.extent(grid_axis) == 1
            && code.any(|it| self.program.code[it as usize].operands.contains(&position))
    }

    /// `None` unless there is one, and the grid explains them all. An even border is not short.
    fn short_axes(&self, filled: &Filled, stores: &Reach) -> Option<Vec<Short>> {
        let mut shorts = Vec::new();
        let sample = filled.array.indices_of(stores.sample.word.into())?;
        for (axis, range) in filled.indices.iter().enumerate() {
            if u64::from(filled.array.shape[axis]) - range.end <= range.start {
                continue;
            }
            let explains = |grid_axis: usize| {
                let blocks = u64::from(self.grid.blocks[grid_axis]);
                let ends = [stores.lowest, stores.highest];
                let wanted = [range.start, range.end - 1];
                let follows_grid = range.end == self.extent(grid_axis)
                    && ends.map(|it| self.position(it, grid_axis)) == wanted
                    && self.position(stores.sample, grid_axis) == sample[axis];
                let ignores_block = blocks > 1
                    && range.end == u64::from(self.grid.threads[grid_axis])
                    && ends.map(|it| self.writer(it, grid_axis))
                        == wanted.map(|it| (blocks - 1, it))
                    && self.writer(stores.sample, grid_axis).1 == sample[axis]
                    && stores.count >= filled.size() * blocks;
                let is_short = match range.end - range.start {
                    1 => follows_grid && filled.size() > 1 && self.lacks(grid_axis),
                    _ => follows_grid || ignores_block,
                };
                is_short.then_some(Short {
                    axis,
                    grid_axis,
                    ignores_block,
                })
            };
            let is_free = |it: &usize| shorts.iter().all(|short: &Short| short.grid_axis != *it);
            let short = (0..AXES.len()).filter(is_free).find_map(explains)?;
            shorts.push(short);
        }
        (!shorts.is_empty()).then_some(shorts)
    }

    /// The array's other axis, if the grid would cover both with its two axes exchanged.
    fn swapped_axes(&self, filled: &Filled, shorts: &[Short], stores: &Reach) -> Option<Short> {
        let &[short] = shorts else { return None };
        let size = |axis: usize| u64::from(filled.array.shape[axis]);
        let pairs =
            (0..filled.indices.len()).flat_map(|axis| (0..AXES.len()).map(move |it| (axis, it)));
        let mut others = pairs.filter(|&(axis, it)| axis != short.axis && it != short.grid_axis);
        let (axis, grid_axis) = others.find(|&(axis, grid_axis)| {
            !short.ignores_block
                && self.position(stores.highest, grid_axis) + 1 == filled.indices[axis].end
                && self.extent(grid_axis) >= size(short.axis)
                && self.extent(short.grid_axis) >= size(axis)
        })?;
        Some(Short {
            axis,
            grid_axis,
            ..short
        })
    }

    /// Whether the arguments or the loads suggest that the rest was left on purpose.
    fn wants_a_part(&self, filled: &Filled, arrays: &[(&str, Placement)]) -> bool {
        let ends = || filled.indices.iter().map(|it| it.end);
        let is_count_or_offset = |number: i64| {
            let mut axes = ends().zip(&filled.array.shape);
            // In host code that we run, the later chunks show that this was one.
            (number == 0 && self.program.host().is_none())
                || axes.any(|(end, &size)| end as i64 == number && end < u64::from(size))
        };
        let has_that_shape = |array: &Placement| match filled.is_flat {
            true => array.size() == filled.size(),
            false => ends().eq(array.shape.iter().map(|&it| u64::from(it))),
        };
        self.integer_arguments().any(is_count_or_offset)
            || (arrays.iter()).any(|(_, it)| has_that_shape(it) || self.is_condensed(it, filled))
    }

    fn integer_arguments(&self) -> impl Iterator<Item = i64> {
        let mut rest = self.arguments;
        let parameters = self.program.source_parameters(self.kernel).into_iter();
        parameters.filter_map(move |(_, of)| {
            let first = rest.split_off(..of.registers())?.first()?;
            (of.view.is_none() && of.dtype.is_integral() && of.dtype != Dtype::Bool)
                .then(|| first.as_i64())
        })
    }

    /// Whether the threads have read all the rows of a longer input, or two for each element written.
    fn is_condensed(&self, input: &Placement, filled: &Filled) -> bool {
        let ([length, ..], [written]) = (&input.shape[..], &filled.indices[..]) else {
            return false;
        };
        let loads = self.footprints.iter().filter_map(|it| it.loads.as_ref());
        // A grid-stride loop may load many for each thread, but it loads each element once.
        let mut few = loads.filter(|it| {
            it.count <= FEW_LOADS * written.end
                || it.count == u64::from(*length)
                || it.count == input.size()
        });
        few.any(|loads| {
            Filled::of(input, loads).is_some_and(|read| {
                let rows = read.indices[0].end - read.indices[0].start;
                rows > written.end && rows >= (2 * written.end).min((*length).into())
            })
        })
    }
}

impl Filled {
    /// `None` if the accesses lie elsewhere, or are too few to fill the box between their corners.
    fn of(array: &Placement, reach: &Reach) -> Option<Self> {
        let [lowest, highest] =
            [reach.lowest, reach.highest].map(|it| array.indices_of(it.word.into()));
        let indices = lowest?.into_iter().zip(highest?);
        let filled = Self {
            array: array.clone(),
            indices: indices.map(|(low, high)| low..high + 1).collect(),
            is_flat: false,
        };
        (1..=reach.count).contains(&filled.size()).then_some(filled)
    }

    fn size(&self) -> u64 {
        let lengths = self
            .indices
            .iter()
            .map(|it| it.end.saturating_sub(it.start));
        lengths.product()
    }

    /// Whether a word is in the array, past the box.
    pub fn misses(&self, word: i32) -> bool {
        let indices = self.array.indices_of(word.into()).unwrap_or_default();
        (indices.iter().zip(&self.indices)).any(|(&index, range)| index >= range.end)
    }

    /// Just past the box's last word.
    pub fn end(&self) -> i64 {
        let last = Vec::from_iter(self.indices.iter().map(|it| it.end - 1));
        self.array.address_of(&last) + i64::from(self.array.dtype.words())
    }
}

/// A program makes enough xoroshiro states for its largest launch.
fn is_random_state(name: &str) -> bool {
    name.ends_with(".s0") || name.ends_with(".s1")
}
