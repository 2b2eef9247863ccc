//! Stores. Where several lanes have the same element, the last wins.
//!
//! A piece with gaps is read, blended and written back whole, with no branch. That is wrong if
//! the memory is *contended*: another core may be writing the elements in the gaps.

use super::{Cells, Elements, Moved, Pieces, for_each_lane, for_each_run};
use crate::lanes::{Cpu, Form, FramePlace, Mask, Registers, WARP};
use crate::memory::{Buffer, SyncCell, WithMargins};

#[inline(always)]
pub(crate) fn store<T: Moved>(
    registers: &mut Registers,
    to: &Elements,
    value: FramePlace,
    mask: &Mask,
    contended: bool,
) {
    registers.cpu.run_with(
        registers,
        to,
        (value, contended),
        mask,
        #[inline(always)]
        |cpu, registers, to, (value, contended), mask| {
            let index = registers.summary(to.index);
            match index.form {
                Form::Uniform => {
                    let last = registers.number(value, T::ELEMENT, mask.extent().end - 1);
                    to.cells().at(index.start()).set(T::from_bits(last.bits()));
                }
                Form::Affine => match Pieces::of(index, to.origin, &registers.geometry) {
                    Some(pieces)
                        if pieces.lane_step == 1
                            || pieces.lane_step == 2 && T::PAIRS_UP && !contended =>
                    {
                        pieces.prefetch_next_tile::<T>(to.buffer, mask);
                        let store = Store::<T> {
                            cpu,
                            to: to.buffer.with_margins(cpu),
                            pieces,
                            mask,
                            contended,
                        };
                        registers.spread::<T>(value);
                        match pieces.width {
                            8 => store.pieces::<8>(registers, value),
                            16 => store.pieces::<16>(registers, value),
                            _ => store.pieces::<WARP>(registers, value),
                        }
                    }
                    _ if mask.is_dense() => store_runs::<T>(registers, to, value, mask),
                    _ => scatter::<T>(registers, to, value, mask),
                },
                Form::Lanes => scatter::<T>(registers, to, value, mask),
            }
        },
    );
}

/// Puts each lane in word `first + lane` of a buffer that no other core has.
#[inline(always)]
pub(crate) fn store_consecutive(
    registers: &mut Registers,
    to: (&Buffer, i32),
    value: FramePlace,
    mask: &Mask,
) {
    registers.cpu.run_with(
        registers,
        to,
        value,
        mask,
        #[inline(always)]
        |cpu, registers, (buffer, first), value, mask| {
            let (to, pieces) = (buffer.with_margins(cpu), Pieces::linear(first, 1));
            registers.spread::<i32>(value);
            Store::<i32> {
                cpu,
                to,
                pieces,
                mask,
                contended: false,
            }
            .pieces::<WARP>(registers, value);
        },
    );
}

/// The fast path, for a step of 1 or 2 between lanes. A piece beyond the margins has no active
/// lane, and is left out.
#[derive(Clone, Copy)]
struct Store<'a, T> {
    cpu: Cpu,
    to: WithMargins<'a, T>,
    pieces: Pieces,
    mask: &'a Mask,
    contended: bool,
}

impl<T: Moved> Store<'_, T> {
    /// `value` has been spread.
    #[inline(always)]
    fn pieces<const WIDTH: usize>(self, registers: &Registers, value: FramePlace) {
        let (values, span) = (registers.source::<T>(value), self.mask.span());
        let is_full = self.mask.count() == span.len() * WARP;
        let mut first = self.pieces.first_of::<WIDTH>(span.start);
        // One loop for each way of writing, so that the choice is made once.
        macro_rules! each_piece {
            ($write:ident) => {
                for warp in span {
                    let (values, bits) = (
                        values.warp(warp).as_chunks::<WIDTH>().0,
                        self.mask.warp(warp),
                    );
                    for piece in 0..WARP / WIDTH {
                        self.$write(first, &values[piece], bits >> (piece * WIDTH));
                        first = first.wrapping_add(self.pieces.piece_step);
                    }
                }
            };
        }
        if T::PAIRS_UP && self.pieces.lane_step == 2 {
            each_piece!(blend_pairs)
        } else if is_full {
            each_piece!(write_all)
        } else if self.contended {
            each_piece!(write_active)
        } else {
            each_piece!(blend)
        }
    }

    #[inline(always)]
    fn write_all<const WIDTH: usize>(self, first: i32, values: &[T; WIDTH], _bits: u32) {
        self.to.write(first, values);
    }

    /// Touches no element of an inactive lane.
    #[inline(always)]
    fn write_active<const WIDTH: usize>(self, first: i32, values: &[T; WIDTH], bits: u32) {
        let all = u32::MAX >> (WARP - WIDTH);
        if bits & all == all {
            return self.write_all(first, values, bits);
        }
        for_each_lane(
            bits & all,
            #[inline(always)]
            |lane| {
                self.to
                    .write(first.wrapping_add(lane as i32), &[values[lane % WIDTH]])
            },
        );
    }

    #[inline(always)]
    fn blend<const WIDTH: usize>(self, first: i32, values: &[T; WIDTH], bits: u32) {
        let (mut held, chosen) = ([T::zeroed(); WIDTH], self.cpu.spread(bits));
        self.to.read(first, &mut held);
        for lane in 0..WIDTH {
            held[lane] = held[lane] ^ ((held[lane] ^ values[lane]) & chosen[lane].into());
        }
        self.to.write(first, &held);
    }

    /// Each lane's word is the low half of a pair, whose high half stays.
    #[inline(always)]
    fn blend_pairs<const WIDTH: usize>(self, first: i32, values: &[T; WIDTH], bits: u32) {
        let (mut pairs, chosen) = ([0u64; WIDTH], self.cpu.spread(bits));
        self.to.read(first, bytemuck::cast_slice_mut(&mut pairs));
        for lane in 0..WIDTH {
            let difference = pairs[lane] ^ values[lane].number().bits();
            pairs[lane] ^= difference & u64::from(chosen[lane] as u32);
        }
        self.to.write(first, bytemuck::cast_slice(&pairs));
    }
}

/// For any affine index, and a mask with no gaps.
#[inline(never)]
fn store_runs<T: Moved>(registers: &mut Registers, to: &Elements, value: FramePlace, mask: &Mask) {
    registers.cpu.run(
        #[inline(always)]
        |cpu| {
            let (index, cells) = (*registers.summary(to.index), to.cells());
            let (values, geometry) = registers.all_lanes::<T>(value);
            for_each_run(
                &index,
                geometry,
                mask,
                #[inline(always)]
                |lanes, first, step| store_run(&values[lanes], cells, first, step, cpu),
            );
        },
    );
}

#[inline(always)]
fn store_run<T: Moved>(values: &[T], to: Cells<T>, mut index: i32, step: i32, cpu: Cpu) {
    if let (1, Some(cells)) = (step, to.run(index, values.len())) {
        SyncCell::set_all(cells, values, cpu);
    } else {
        for &value in values {
            to.at(index).set(value);
            index = index.wrapping_add(step);
        }
    }
}

/// The general path.
#[inline(never)]
fn scatter<T: Moved>(registers: &mut Registers, to: &Elements, value: FramePlace, mask: &Mask) {
    let cells = to.cells::<T>();
    let ((indices, values, _), _) = registers.operands::<i32, T, T>([to.index, value, value]);
    for warp in mask.span() {
        let (indices, values) = (indices.warp(warp), values.warp(warp));
        for_each_lane(mask.warp(warp), |lane| {
            cells.at(indices[lane]).set(values[lane])
        });
    }
}
