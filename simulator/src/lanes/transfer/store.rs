//! Stores. Where several lanes have the same element, the last wins.
//!
//! A piece with gaps is read, blended and written back whole, with no branch. That is wrong if
//! the memory is *contended*: another core may be writing the elements in the gaps.

use bytemuck::{cast_slice, cast_slice_mut};

use super::pieces::Pieces;
use super::transposed::Tile;
use super::{Elements, Moved, for_each_lane, for_each_run};
use crate::lanes::{Cpu, Form, FramePlace, Mask, Registers, WARP};
use crate::memory::Buffer;

/// For a caller that is inside [`Cpu::run`].
#[inline(always)]
pub(crate) fn store<T: Moved>(
    cpu: Cpu,
    registers: &mut Registers,
    to: &Elements,
    value: FramePlace,
    mask: &Mask,
    contended: bool,
) {
    let (index, geometry) = (registers.summary(to.index), &registers.geometry);
    let (first, stored) = (to.origin.wrapping_add(index.start()), (value, contended));
    match (index.form, index.linear_step(geometry), geometry.sizes) {
        (Form::Uniform, ..) => {
            let last = registers.number(value, T::ELEMENT, mask.extent().end - 1);
            to.cells().at(index.start()).set(T::from_bits(last.bits()));
        }
        (Form::Lanes, ..) => scatter::<T>(registers, to, value, mask),
        (_, Some(1), _) => store_consecutive::<T>(cpu, registers, (to.buffer, first), stored, mask),
        (_, Some(step), _) => store_linear::<T>(cpu, registers, (to, step), stored, mask),
        (.., [8, _, 1]) => store_rows::<T, 8>(cpu, registers, to, stored, mask),
        (.., [16, _, 1]) => store_rows::<T, 16>(cpu, registers, to, stored, mask),
        (.., [32, _, 1]) => store_rows::<T, 32>(cpu, registers, to, stored, mask),
        _ => store_affine::<T>(registers, to, stored, mask),
    }
}

/// Puts each lane in element `first + lane` of a buffer.
#[inline(always)]
pub(crate) fn store_consecutive<T: Moved>(
    cpu: Cpu,
    registers: &mut Registers,
    (buffer, first): (&Buffer, i32),
    (value, contended): (FramePlace, bool),
    mask: &Mask,
) {
    let (values, pieces) = (
        registers.all_lanes::<T>(value).0,
        Pieces::linear(first, 1, mask),
    );
    store_pieces((values, mask), (buffer, contended), pieces, cpu);
}

/// For any one step from each lane to the next.
#[inline(always)]
fn store_linear<T: Moved>(
    cpu: Cpu,
    registers: &mut Registers,
    to: (&Elements, i32),
    value: (FramePlace, bool),
    mask: &Mask,
) {
    cpu.run_with(
        registers,
        to,
        value,
        mask,
        #[inline(always)]
        |cpu, registers, (to, step), (value, contended), mask| {
            let (start, lanes) = (registers.summary(to.index).start(), mask.extent());
            let values = registers.all_lanes::<T>(value).0;
            if step == 2 && T::PAIRS_UP && !contended {
                let pieces = Pieces::linear(to.origin.wrapping_add(start), 2, mask);
                store_pieces((values, mask), (to.buffer, false), pieces, cpu);
            } else if mask.is_dense() {
                let first = start.wrapping_add(step.wrapping_mul(lanes.start as i32));
                store_run(&values[lanes], to, first, step, cpu);
            } else {
                scatter::<T>(registers, to, value, mask);
            }
        },
    );
}

/// For a flat block that is `WIDTH` wide.
#[inline(always)]
fn store_rows<T: Moved, const WIDTH: usize>(
    cpu: Cpu,
    registers: &mut Registers,
    to: &Elements,
    value: (FramePlace, bool),
    mask: &Mask,
) {
    cpu.run_with(
        registers,
        to,
        value,
        mask,
        #[inline(always)]
        |cpu, registers, to, (value, contended), mask| {
            let index = registers.summary(to.index);
            let pieces =
                Pieces::<WIDTH>::rows(to.origin.wrapping_add(index.start()), index.steps, mask);
            let values = registers.all_lanes::<T>(value).0;
            if !store_pieces((values, mask), (to.buffer, contended), pieces, cpu) {
                store_affine::<T>(registers, to, (value, contended), mask);
            }
        },
    );
}

/// The fast path, for a step of 1 or 2 between lanes. False for any other, or if a piece passes a
/// margin.
#[inline(always)]
fn store_pieces<T: Moved, const WIDTH: usize>(
    (values, mask): (&[T], &Mask),
    (to, contended): (&Buffer, bool),
    pieces: Pieces<WIDTH>,
    cpu: Cpu,
) -> bool {
    let values = &values.as_chunks::<WIDTH>().0[pieces.numbers.clone()];
    let all = u32::MAX >> (WARP - WIDTH);
    let bits = |number: usize| {
        let lane = (pieces.numbers.start + number) * WIDTH;
        mask.warp(lane / WARP) >> (lane % WARP) & all
    };
    // One loop for each way of writing, so that the choice is made once.
    macro_rules! each_piece {
        ($length:expr, |$runs:ident, $number:ident, $values:ident| $store:block) => {{
            let Some($runs) = pieces.runs::<T>(to.with_margins(cpu), $length) else {
                return false;
            };
            for ($number, $values) in values.iter().enumerate() $store
        }};
    }
    let has_no_gaps =
        mask.is_dense() && (mask.extent().start | mask.extent().end).is_multiple_of(WIDTH);
    let lookahead = pieces.lookahead(to);
    match pieces.lane_step {
        1 if has_no_gaps => each_piece!(WIDTH, |runs, number, values| {
            runs.write(number, values);
            if let Some(distance) = lookahead {
                runs.prefetch(number, distance);
            }
        }),
        1 if contended => each_piece!(WIDTH, |runs, number, values| {
            let cells = runs.run(number);
            match bits(number) {
                bits if bits == all => runs.write(number, values),
                bits => for_each_lane(bits, |lane| cells[lane % WIDTH].set(values[lane % WIDTH])),
            }
        }),
        1 => each_piece!(WIDTH, |runs, number, values| {
            let mut held = [T::zeroed(); WIDTH];
            runs.read(number, &mut held);
            cpu.blend(&mut held, values, bits(number));
            runs.write(number, &held);
        }),
        // Each lane's word is the low half of a pair, whose high half stays.
        2 if T::PAIRS_UP && !contended => each_piece!(2 * WIDTH, |runs, number, values| {
            let (mut held, mut pairs) = ([0u64; WIDTH], [0u64; WIDTH]);
            runs.read(number, cast_slice_mut(&mut held));
            for lane in 0..WIDTH {
                pairs[lane] = u64::from(values[lane].number().bits() as u32);
            }
            let lane_of = |word| if word % 2 == 0 { word / 2 } else { WARP };
            cpu.blend_words(
                cast_slice_mut(&mut held),
                cast_slice(&pairs),
                bits(number),
                lane_of,
            );
            runs.write(number, cast_slice(&held));
        }),
        _ => return false,
    }
    true
}

/// For any affine index. A path that gives up part of the way does no harm, as the next starts afresh.
#[inline(never)]
fn store_affine<T: Moved>(
    registers: &mut Registers,
    to: &Elements,
    (value, contended): (FramePlace, bool),
    mask: &Mask,
) {
    let (index, cpu) = (*registers.summary(to.index), registers.cpu);
    let (values, geometry) = registers.all_lanes::<T>(value);
    let tile = Tile::of(&index, to, geometry).filter(|_| mask.count() == geometry.lanes);
    let is_done = tile.is_some_and(|tile| tile.store(values, cpu))
        || cpu.run(
            #[inline(always)]
            |cpu| {
                macro_rules! in_pieces {
                    ($width:literal, $for_each:ident) => {
                        Pieces::<$width>::$for_each(
                            (to.origin.wrapping_add(index.start()), index.steps),
                            geometry,
                            mask,
                            #[inline(always)]
                            |pieces| {
                                store_pieces((values, mask), (to.buffer, contended), pieces, cpu)
                            },
                        )
                    };
                }
                let is_done = match geometry.sizes[0] {
                    8 => in_pieces!(8, for_each_plane),
                    16 => in_pieces!(16, for_each_plane),
                    32 => in_pieces!(32, for_each_plane),
                    width if width % 32 == 0 => in_pieces!(32, for_each_row),
                    _ => false,
                };
                if !is_done && mask.is_dense() {
                    for_each_run(
                        &index,
                        geometry,
                        mask,
                        #[inline(always)]
                        |lanes, first, step| store_run(&values[lanes], to, first, step, cpu),
                    );
                }
                is_done || mask.is_dense()
            },
        );
    if !is_done {
        scatter::<T>(registers, to, value, mask);
    }
}

/// For lanes that are all active.
#[inline(always)]
fn store_run<T: Moved>(values: &[T], to: &Elements, index: i32, step: i32, cpu: Cpu) {
    let (cells, first) = (to.buffer.with_margins(cpu), to.origin.wrapping_add(index));
    let runs = |count, length| {
        let runs = cells.runs(first, step, count, length);
        runs.expect("the index of an active lane has been checked")
    };
    if step == 1 {
        return runs(1, values.len()).write(0, values);
    }
    let runs = runs(values.len(), 1);
    for (lane, &value) in values.iter().enumerate() {
        runs.run(lane)[0].set(value);
    }
}

/// The general path.
#[inline(never)]
fn scatter<T: Moved>(registers: &mut Registers, to: &Elements, value: FramePlace, mask: &Mask) {
    registers.cpu.run_with(
        registers,
        to,
        value,
        mask,
        #[inline(always)]
        |_, registers, to, value, mask| {
            let cells = to.cells::<T>();
            let ((indices, values, _), _) =
                registers.operands::<i32, T, T>([to.index, value, value]);
            for warp in mask.span() {
                let (indices, values) = (indices.warp(warp), values.warp(warp));
                for_each_lane(mask.warp(warp), |lane| {
                    cells.at(indices[lane]).set(values[lane])
                });
            }
        },
    );
}
