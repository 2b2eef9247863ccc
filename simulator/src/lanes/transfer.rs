//! Moves values between a register and an array's elements.
//!
//! The caller has checked the index of every active lane. An affine index lets us copy whole runs;
//! any other goes lane by lane.

use std::cell::Cell;
use std::ops::Range;

use super::{Active, Form, Geometry, Interval, Lane, Mask, Output, Place, Registers, Summary};

/// Each lane's element is `cells[origin + index]`.
#[derive(Clone, Copy)]
pub(crate) struct Elements<'a, T> {
    pub cells: &'a [Cell<T>],
    pub origin: i32,
    pub index: Place,
}

impl<'a, T: Lane> Elements<'a, T> {
    #[inline(always)]
    fn position(&self, index: i32) -> usize {
        self.origin.wrapping_add(index) as u32 as usize
    }

    /// The element of an active lane.
    #[inline(always)]
    pub fn at(&self, index: i32) -> &'a Cell<T> {
        &self.cells[self.position(index)]
    }

    /// For an inactive lane the index may be anything, and so may the answer.
    #[inline(always)]
    fn read(&self, index: i32) -> T {
        self.cells
            .get(self.position(index))
            .map_or(T::zeroed(), Cell::get)
    }

    #[inline(always)]
    fn run(&self, index: i32, length: usize) -> Option<&'a [Cell<T>]> {
        self.cells
            .get(self.position(index)..self.position(index) + length)
    }
}

#[inline(always)]
pub(crate) fn load<T: Lane>(
    registers: &mut Registers,
    from: Elements<T>,
    output: Output,
    active: Active,
) {
    let index = *registers.summary(from.index);
    match index.form {
        Form::Uniform => {
            let bits = from.at(index.start()).get().number().bits();
            return registers.set(output, Summary::uniform(bits), active);
        }
        Form::Affine => load_runs(registers, from, &index, active.mask),
        Form::Lanes => gather(registers, from, active.mask),
    }
    registers.commit(output, Interval::ANY, active);
}

#[inline(never)]
fn gather<T: Lane>(registers: &mut Registers, from: Elements<T>, mask: &Mask) {
    let ((indices, ..), output) = registers.operands::<i32, i32, T>([from.index; 3]);
    mask.for_each(|warp, lane| output[warp][lane] = from.read(indices.warp(warp)[lane]));
}

#[inline(never)]
fn load_runs<T: Lane>(registers: &mut Registers, from: Elements<T>, index: &Summary, mask: &Mask) {
    let cpu = registers.cpu;
    let (output, geometry) = registers.spare::<T>();
    cpu.run(
        #[inline(always)]
        move |_| {
            match (geometry.sizes, index.steps[0]) {
                _ if geometry.linear_step(index.steps).is_some() => {}
                ([8, height, 1], 0 | 1) => return load_rows::<T, 8>(output, from, index, height),
                ([16, height, 1], 0 | 1) => return load_rows::<T, 16>(output, from, index, height),
                ([32, height, 1], 0 | 1) => return load_rows::<T, 32>(output, from, index, height),
                _ => {}
            }
            for_each_run(
                index,
                geometry,
                mask,
                #[inline(always)]
                |lanes, first, step| load_run(&mut output[lanes], from, first, step),
            );
        },
    );
}

/// The fast path for the usual widths of a 2-D block: a row is then a few vector moves.
#[inline(always)]
fn load_rows<T: Lane, const WIDTH: usize>(
    output: &mut [T],
    from: Elements<T>,
    index: &Summary,
    height: i32,
) {
    let ([step, row_step, _], mut first) = (index.steps, index.start());
    for row in &mut output.as_chunks_mut::<WIDTH>().0[..height as usize] {
        if step == 0 {
            *row = [from.read(first); WIDTH];
        } else if let Some(cells) = from.run(first, WIDTH) {
            let mut values = [T::zeroed(); WIDTH];
            for lane in 0..WIDTH {
                values[lane] = cells[lane].get();
            }
            *row = values;
        } else {
            load_run(row, from, first, step);
        }
        first = first.wrapping_add(row_step);
    }
}

#[inline(always)]
fn load_run<T: Lane>(output: &mut [T], from: Elements<T>, first: i32, step: i32) {
    match (step, from.run(first, output.len())) {
        (0, _) => output.fill(from.read(first)),
        (1, Some(cells)) => {
            for (value, cell) in output.iter_mut().zip(cells) {
                *value = cell.get();
            }
        }
        _ => {
            for (lane, value) in (0..).zip(output) {
                *value = from.read(first.wrapping_add(step.wrapping_mul(lane)));
            }
        }
    }
}

/// Where several lanes have the same element, the last wins.
#[inline(always)]
pub(crate) fn store<T: Lane>(
    registers: &mut Registers,
    to: Elements<T>,
    value: Place,
    mask: &Mask,
) {
    let index = *registers.summary(to.index);
    if index.is_uniform() {
        let last = registers.number(value, T::ELEMENT, mask.extent().end - 1);
        to.at(index.start()).set(T::from_bits(last.bits()));
    } else if index.form == Form::Affine && mask.is_dense() {
        store_runs(registers, to, &index, value, mask);
    } else {
        scatter(registers, to, value, mask);
    }
}

#[inline(never)]
fn scatter<T: Lane>(registers: &mut Registers, to: Elements<T>, value: Place, mask: &Mask) {
    let ((indices, values, _), _) = registers.operands::<i32, T, T>([to.index, value, value]);
    mask.for_each(|warp, lane| to.at(indices.warp(warp)[lane]).set(values.warp(warp)[lane]));
}

/// For a mask with no gaps. Another core may own the elements of the lanes outside it.
#[inline(never)]
fn store_runs<T: Lane>(
    registers: &mut Registers,
    to: Elements<T>,
    index: &Summary,
    value: Place,
    mask: &Mask,
) {
    let cpu = registers.cpu;
    let (values, geometry) = registers.all_lanes::<T>(value);
    cpu.run(
        #[inline(always)]
        move |_| {
            for_each_run(
                index,
                geometry,
                mask,
                #[inline(always)]
                |lanes, first, step| store_run(&values[lanes], to, first, step),
            );
        },
    );
}

#[inline(always)]
fn store_run<T: Lane>(values: &[T], to: Elements<T>, first: i32, step: i32) {
    if let (1, Some(cells)) = (step, to.run(first, values.len())) {
        for (cell, &value) in cells.iter().zip(values) {
            cell.set(value);
        }
    } else {
        for (lane, &value) in (0..).zip(values) {
            to.at(first.wrapping_add(step.wrapping_mul(lane)))
                .set(value);
        }
    }
}

/// Cuts the mask's extent into runs of lanes in which an affine index has one step: the whole of
/// it, or else each row of the block. Gives each run's lanes, first index and step.
#[inline(always)]
pub(crate) fn for_each_run(
    index: &Summary,
    geometry: &Geometry,
    mask: &Mask,
    mut visit: impl FnMut(Range<usize>, i32, i32),
) {
    let (extent, [step, row_step, plane_step]) = (mask.extent(), index.steps);
    let [width, height, depth] = match geometry.linear_step(index.steps) {
        Some(_) => [geometry.lanes as i32, 1, 1],
        None => geometry.sizes,
    };
    let mut row_lane = 0;
    for plane in 0..depth {
        let mut row_index = index.start().wrapping_add(plane_step.wrapping_mul(plane));
        for _ in 0..height {
            let lanes = extent.start.max(row_lane)..extent.end.min(row_lane + width as usize);
            if !lanes.is_empty() {
                let first =
                    row_index.wrapping_add(step.wrapping_mul((lanes.start - row_lane) as i32));
                visit(lanes, first, step);
            }
            row_lane += width as usize;
            row_index = row_index.wrapping_add(row_step);
        }
    }
}
