//! Loads. Reading too much does no harm, so an affine index ignores the gaps in the mask.

use super::pieces::Pieces;
use super::transposed::Tile;
use super::{Elements, Moved, for_each_lane, for_each_run};
use crate::lanes::{Active, Cpu, Form, Interval, Output, Registers, Summary, WARP};
use crate::memory::Buffer;

/// For a caller that is inside [`Cpu::run`].
#[inline(always)]
pub(crate) fn load<T: Moved>(
    cpu: Cpu,
    registers: &mut Registers,
    from: &Elements,
    output: &Output,
    active: Active,
) {
    let (index, geometry) = (registers.summary(from.index), &registers.geometry);
    let first = from.origin.wrapping_add(index.start());
    match (index.form, index.linear_step(geometry), geometry.sizes) {
        (Form::Uniform, ..) => {
            let bits = from.cells::<T>().at(index.start()).get().number().bits();
            registers.set(*output, Summary::uniform(bits), active);
        }
        (Form::Lanes, ..) => gather::<T>(registers, from, output, active),
        (_, Some(1), _) => {
            load_consecutive::<T>(cpu, registers, (from.buffer, first), output, active)
        }
        _ if index.steps[0] > 2 && active.mask.is_sparse() => {
            gather::<T>(registers, from, output, active)
        }
        (_, Some(step), _) => load_linear::<T>(cpu, registers, (from, step), output, active),
        (.., [8, _, 1]) => load_rows::<T, 8>(cpu, registers, from, output, active),
        (.., [16, _, 1]) => load_rows::<T, 16>(cpu, registers, from, output, active),
        (.., [32, _, 1]) => load_rows::<T, 32>(cpu, registers, from, output, active),
        _ => load_affine::<T>(registers, from, output, active),
    }
}

/// Gives each lane element `first + lane` of a buffer.
#[inline(always)]
pub(crate) fn load_consecutive<T: Moved>(
    cpu: Cpu,
    registers: &mut Registers,
    (buffer, first): (&Buffer, i32),
    output: &Output,
    active: Active,
) {
    let pieces = Pieces::linear(first, 1, active.mask);
    load_pieces::<T, WARP>(registers.spare().0, buffer, pieces, cpu);
    registers.commit_as(T::WIDTH, *output, Interval::ANY, active);
}

/// For any one step from each lane to the next.
#[inline(always)]
fn load_linear<T: Moved>(
    cpu: Cpu,
    registers: &mut Registers,
    from: (&Elements, i32),
    output: &Output,
    active: Active,
) {
    cpu.run_with(
        registers,
        from,
        output,
        active,
        #[inline(always)]
        |cpu, registers, (from, step), output, active| {
            let (start, lanes) = (registers.summary(from.index).start(), active.mask.extent());
            let spare = registers.spare::<T>().0;
            if step == 2 && T::PAIRS_UP {
                let pieces = Pieces::linear(from.origin.wrapping_add(start), 2, active.mask);
                load_pieces(spare, from.buffer, pieces, cpu);
            } else {
                let first = start.wrapping_add(step.wrapping_mul(lanes.start as i32));
                load_run(&mut spare[lanes], from, first, step, cpu);
            }
            registers.commit_as(T::WIDTH, *output, Interval::ANY, active);
        },
    );
}

/// For a flat block that is `WIDTH` wide.
#[inline(always)]
fn load_rows<T: Moved, const WIDTH: usize>(
    cpu: Cpu,
    registers: &mut Registers,
    from: &Elements,
    output: &Output,
    active: Active,
) {
    cpu.run_with(
        registers,
        from,
        output,
        active,
        #[inline(always)]
        |cpu, registers, from, output, active| {
            let index = registers.summary(from.index);
            let pieces = Pieces::rows(
                from.origin.wrapping_add(index.start()),
                index.steps,
                active.mask,
            );
            match load_pieces::<T, WIDTH>(registers.spare().0, from.buffer, pieces, cpu) {
                true => registers.commit_as(T::WIDTH, *output, Interval::ANY, active),
                false => load_affine::<T>(registers, from, output, active),
            }
        },
    );
}

/// The fast path, for a step of 0, 1 or 2 between lanes. False for any other, or if a piece passes a
/// margin.
#[inline(always)]
fn load_pieces<T: Moved, const WIDTH: usize>(
    output: &mut [T],
    from: &Buffer,
    pieces: Pieces<WIDTH>,
    cpu: Cpu,
) -> bool {
    let output = &mut output.as_chunks_mut::<WIDTH>().0[pieces.numbers.clone()];
    macro_rules! each_piece {
        ($length:expr, |$runs:ident, $number:ident, $output:ident| $load:block) => {{
            let Some($runs) = pieces.runs::<T>(from.with_margins(cpu), $length) else {
                return false;
            };
            for ($number, $output) in output.iter_mut().enumerate() $load
        }};
    }
    match pieces.lane_step {
        1 if let Some(distance) = pieces.lookahead(from) => {
            each_piece!(WIDTH, |runs, number, output| {
                runs.read(number, output);
                runs.prefetch(number, distance);
            })
        }
        1 => each_piece!(WIDTH, |runs, number, output| { runs.read(number, output) }),
        0 => each_piece!(1, |runs, number, output| {
            *output = [runs.run(number)[0].get(); WIDTH]
        }),
        2 if T::PAIRS_UP => each_piece!(2 * WIDTH, |runs, number, output| {
            let mut pairs = [0u64; WIDTH];
            runs.read(number, bytemuck::cast_slice_mut(&mut pairs));
            for lane in 0..WIDTH {
                output[lane] = T::from_bits(pairs[lane]);
            }
        }),
        _ => return false,
    }
    true
}

/// For any affine index.
#[inline(never)]
fn load_affine<T: Moved>(
    registers: &mut Registers,
    from: &Elements,
    output: &Output,
    active: Active,
) {
    let (index, cpu, mask) = (*registers.summary(from.index), registers.cpu, active.mask);
    let (spare, geometry) = registers.spare::<T>();
    if !Tile::of(&index, from, geometry).is_some_and(|tile| tile.load(spare, cpu)) {
        cpu.run(
            #[inline(always)]
            |cpu| {
                macro_rules! in_pieces {
                    ($width:literal, $for_each:ident) => {
                        Pieces::<$width>::$for_each(
                            (from.origin.wrapping_add(index.start()), index.steps),
                            geometry,
                            mask,
                            #[inline(always)]
                            |pieces| load_pieces(spare, from.buffer, pieces, cpu),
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
                if !is_done {
                    for_each_run(
                        &index,
                        geometry,
                        mask,
                        #[inline(always)]
                        |lanes, first, step| load_run(&mut spare[lanes], from, first, step, cpu),
                    );
                }
            },
        );
    }
    registers.commit_as(T::WIDTH, *output, Interval::ANY, active);
}

#[inline(always)]
fn load_run<T: Moved>(output: &mut [T], from: &Elements, mut index: i32, step: i32, cpu: Cpu) {
    let (cells, first) = (
        from.buffer.with_margins(cpu),
        from.origin.wrapping_add(index),
    );
    if step == 1
        && let Some(runs) = cells.runs(first, 0, 1, output.len())
    {
        runs.read(0, output);
    } else if let Some(runs) = cells.runs(first, step, output.len(), 1) {
        if step == 0 {
            return output.fill(runs.run(0)[0].get());
        }
        for (lane, value) in output.iter_mut().enumerate() {
            *value = runs.run(lane)[0].get();
        }
    } else {
        for value in output {
            if let Some(cell) = from.cells().get(index) {
                *value = cell.get();
            }
            index = index.wrapping_add(step);
        }
    }
}

/// The fast path for a warp of words in which each eight indices are close together, as with `t ^ gap`,
/// `t // 2` or an index that is clamped. False if they are not.
#[inline(always)]
fn gather_nearby(cpu: Cpu, output: &mut [i32], from: &Elements, indices: &[i32; WARP]) -> bool {
    let output = output.as_chunks_mut::<8>().0;
    for (part, &indices) in indices.as_chunks::<8>().0.iter().enumerate() {
        let Some((least, offsets)) = cpu.offsets_from_least(indices) else {
            return false;
        };
        let first = from.origin.wrapping_add(least);
        let Some(runs) = from.buffer.with_margins(cpu).runs(first, 0, 1, 8) else {
            return false;
        };
        let mut nearby = [0; 8];
        runs.read(0, &mut nearby);
        output[part] = cpu.permute(nearby, offsets);
    }
    true
}

/// The general path.
#[inline(never)]
fn gather<T: Moved>(registers: &mut Registers, from: &Elements, output: &Output, active: Active) {
    registers.cpu.run_with(
        registers,
        from,
        output,
        active,
        #[inline(always)]
        |cpu, registers, from, output, active| {
            let (cells, mask) = (from.cells::<T>(), active.mask);
            let ((indices, ..), spare) = registers.operands::<i32, i32, T>([from.index; 3]);
            let mut misses = 0;
            for warp in mask.span() {
                let (indices, spare) = (indices.warp(warp), &mut spare[warp]);
                if size_of::<T>() == 4 && cpu.has_avx2() && misses < 2 && !mask.is_sparse() {
                    if gather_nearby(cpu, bytemuck::cast_slice_mut(spare), from, indices) {
                        continue;
                    }
                    misses += 1;
                }
                for_each_lane(mask.warp(warp), |lane| {
                    spare[lane] = cells.at(indices[lane]).get()
                });
            }
            registers.commit_as(T::WIDTH, *output, Interval::ANY, active);
        },
    );
}
