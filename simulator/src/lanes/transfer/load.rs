//! Loads. Reading too much does no harm, so an affine index ignores the gaps in the mask.

use std::ops::Range;

use super::{Cells, Elements, Moved, Pieces, for_each_lane, for_each_run};
use crate::lanes::{Active, Cpu, Form, Interval, Mask, Output, Registers, Summary, WARP};
use crate::memory::{Buffer, SyncCell, WithMargins};

#[inline(always)]
pub(crate) fn load<T: Moved>(
    registers: &mut Registers,
    from: &Elements,
    output: &Output,
    active: Active,
) {
    registers.cpu.run_with(
        registers,
        from,
        output,
        active,
        #[inline(always)]
        |cpu, registers, from, output, active| {
            let index = registers.summary(from.index);
            match index.form {
                Form::Uniform => {
                    let bits = from.cells::<T>().at(index.start()).get().number().bits();
                    return registers.set(*output, Summary::uniform(bits), active);
                }
                Form::Affine => match Pieces::of(index, from.origin, &registers.geometry) {
                    Some(pieces)
                        if (0..=1 + i32::from(T::PAIRS_UP)).contains(&pieces.lane_step) =>
                    {
                        pieces.prefetch_next_tile::<T>(from.buffer, active.mask);
                        let (spare, from) =
                            (registers.spare::<T>().0, from.buffer.with_margins(cpu));
                        match pieces.width {
                            8 => load_pieces::<T, 8>(spare, from, pieces, active.mask),
                            16 => load_pieces::<T, 16>(spare, from, pieces, active.mask),
                            _ => load_pieces::<T, WARP>(spare, from, pieces, active.mask),
                        }
                    }
                    _ => load_runs::<T>(registers, from, active.mask),
                },
                Form::Lanes => gather::<T>(registers, from, active.mask),
            }
            registers.commit(*output, Interval::ANY, active);
        },
    );
}

/// Gives each lane word `first + lane` of a buffer.
#[inline(always)]
pub(crate) fn load_consecutive(
    registers: &mut Registers,
    from: (&Buffer, i32),
    output: &Output,
    active: Active,
) {
    registers.cpu.run_with(
        registers,
        from,
        output,
        active,
        #[inline(always)]
        |cpu, registers, (buffer, first), output, active| {
            let (spare, pieces) = (registers.spare().0, Pieces::linear(first, 1));
            load_pieces::<i32, WARP>(spare, buffer.with_margins(cpu), pieces, active.mask);
            registers.commit(*output, Interval::ANY, active);
        },
    );
}

/// The fast path, for a step of 0, 1 or 2 between lanes. A piece beyond the margins has no active
/// lane, and is left out.
#[inline(always)]
fn load_pieces<T: Moved, const WIDTH: usize>(
    output: &mut [T],
    from: WithMargins<T>,
    pieces: Pieces,
    mask: &Mask,
) {
    let span = mask.span();
    match pieces.lane_step {
        1 => for_each_piece::<T, WIDTH>(
            output,
            pieces,
            span,
            #[inline(always)]
            |output, first| from.read(first, output),
        ),
        0 => for_each_piece::<T, WIDTH>(
            output,
            pieces,
            span,
            #[inline(always)]
            |output, first| {
                if let Some([cell]) = from.piece(first, 1) {
                    *output = [cell.get(); WIDTH];
                }
            },
        ),
        _ => for_each_piece::<T, WIDTH>(
            output,
            pieces,
            span,
            #[inline(always)]
            |output, first| {
                let mut pairs = [0u64; WIDTH];
                from.read(first, bytemuck::cast_slice_mut(&mut pairs));
                for lane in 0..WIDTH {
                    output[lane] = T::from_bits(pairs[lane]);
                }
            },
        ),
    }
}

/// Gives the lanes of each piece in some warps, and its first element.
#[inline(always)]
fn for_each_piece<T, const WIDTH: usize>(
    output: &mut [T],
    pieces: Pieces,
    warps: Range<usize>,
    mut visit: impl FnMut(&mut [T; WIDTH], i32),
) {
    let mut first = pieces.first_of::<WIDTH>(warps.start);
    for warp in &mut output.as_chunks_mut::<WARP>().0[warps] {
        for piece in warp.as_chunks_mut().0 {
            visit(piece, first);
            first = first.wrapping_add(pieces.piece_step);
        }
    }
}

/// For any affine index.
#[inline(never)]
fn load_runs<T: Moved>(registers: &mut Registers, from: &Elements, mask: &Mask) {
    registers.cpu.run(
        #[inline(always)]
        |cpu| {
            let (index, cells) = (*registers.summary(from.index), from.cells());
            let (output, geometry) = registers.spare::<T>();
            for_each_run(
                &index,
                geometry,
                mask,
                #[inline(always)]
                |lanes, first, step| load_run(&mut output[lanes], cells, first, step, cpu),
            );
        },
    );
}

#[inline(always)]
fn load_run<T: Moved>(output: &mut [T], from: Cells<T>, mut index: i32, step: i32, cpu: Cpu) {
    match (step, from.get(index), from.run(index, output.len())) {
        (0, Some(cell), _) => output.fill(cell.get()),
        (1, _, Some(cells)) => SyncCell::get_all(cells, output, cpu),
        _ => {
            for value in output {
                if let Some(cell) = from.get(index) {
                    *value = cell.get();
                }
                index = index.wrapping_add(step);
            }
        }
    }
}

/// The general path.
#[inline(never)]
fn gather<T: Moved>(registers: &mut Registers, from: &Elements, mask: &Mask) {
    let cells = from.cells::<T>();
    let ((indices, ..), output) = registers.operands::<i32, i32, T>([from.index; 3]);
    for warp in mask.span() {
        let (indices, output) = (indices.warp(warp), &mut output[warp]);
        for_each_lane(mask.warp(warp), |lane| {
            output[lane] = cells.at(indices[lane]).get()
        });
    }
}
