//! The loops over lanes.
//!
//! Each is plain Rust on arrays of 32, which the compiler turns into vector instructions. It does
//! so for the CPU of the [`Cpu::run`] that the loop is inlined into.

#![allow(unsafe_code)]

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use tgc_assembler::{Element, Number, Width};

use super::{Cpu, Geometry, Mask, Summary};

/// The lanes that a loop takes at a time; a word of a [`Mask`] covers them.
pub(crate) const WARP: usize = 32;

/// A type that a register's lanes can be read as.
pub(crate) trait Lane: Pod + PartialOrd {
    const ELEMENT: Element;
    const WIDTH: Width = if size_of::<Self>() == 4 {
        Width::Word
    } else {
        Width::Double
    };

    fn from_bits(bits: u64) -> Self;
    fn number(self) -> Number;
}

macro_rules! lane {
    ($lane:ty, $variant:ident, $from_bits:expr) => {
        impl Lane for $lane {
            const ELEMENT: Element = Element::$variant;

            #[inline(always)]
            fn from_bits(bits: u64) -> Self {
                $from_bits(bits)
            }

            #[inline(always)]
            fn number(self) -> Number {
                Number::$variant(self)
            }
        }
    };
}

lane!(i32, Int32, |bits| bits as i32);
lane!(i64, Int64, |bits| bits as i64);
lane!(f32, Float32, |bits| f32::from_bits(bits as u32));
lane!(f64, Float64, f64::from_bits);

/// Room for one warp of any type, aligned for vector loads.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Line([u64; WARP]);

/// The lanes of an input. A uniform one is a single warp, read over and over.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a, T> {
    pub(super) warps: &'a [[T; WARP]],
    /// All ones, or 0 for a uniform input.
    pub(super) index_bits: usize,
}

impl<'a, T> Source<'a, T> {
    #[inline(always)]
    pub fn warp(&self, warp: usize) -> &'a [T; WARP] {
        &self.warps[warp & self.index_bits]
    }
}

/// Sets each lane of `output` to `operation` of the inputs' lanes. So `operation` also sees inactive
/// lanes, and must accept any value. Says whether `is_suspect` held in any of them.
#[inline(always)]
pub(super) fn map<'a, A: Lane, B: Lane, T: Lane>(
    output: &mut [[T; WARP]],
    inputs: impl Iterator<Item = ((&'a [A; WARP], &'a [B; WARP]), &'a [B; WARP])>,
    operation: impl Fn(A, B, B) -> T,
    is_suspect: impl Fn(A, B) -> bool,
) -> bool {
    // As parameters, the arrays are known not to overlap.
    #[inline(always)]
    fn one_warp<A: Lane, B: Lane, T>(
        output: &mut [T; WARP],
        suspects: &mut [i32; WARP],
        a: &[A; WARP],
        b: &[B; WARP],
        c: &[B; WARP],
        operation: &impl Fn(A, B, B) -> T,
        is_suspect: &impl Fn(A, B) -> bool,
    ) {
        for lane in 0..WARP {
            output[lane] = operation(a[lane], b[lane], c[lane]);
            suspects[lane] |= -i32::from(is_suspect(a[lane], b[lane]));
        }
    }

    let mut suspects = [0; WARP];
    for (output, ((a, b), c)) in output.iter_mut().zip(inputs) {
        one_warp(output, &mut suspects, a, b, c, &operation, &is_suspect);
    }
    let mut any = 0;
    for suspect in &suspects {
        any |= suspect;
    }
    any != 0
}

/// Gives `holding` the lanes of `mask` in which `holds` is true. The inputs are the warps of its span,
/// and whether they are all alike.
#[inline(always)]
pub(super) fn test<'a, T: Lane>(
    cpu: Cpu,
    (mut inputs, are_alike): (impl Iterator<Item = (&'a [T; WARP], &'a [T; WARP])>, bool),
    (mask, holding): (&Mask, &mut Mask),
    holds: impl Fn(T, T) -> bool,
) {
    #[inline(always)]
    fn one_warp<T: Lane>(
        cpu: Cpu,
        (a, b): (&[T; WARP], &[T; WARP]),
        holds: &impl Fn(T, T) -> bool,
    ) -> u32 {
        let mut answers = [0; WARP];
        for lane in 0..WARP {
            answers[lane] = -i32::from(holds(a[lane], b[lane]));
        }
        cpu.pack(answers)
    }

    if T::ELEMENT == Element::Int32 && are_alike {
        let bits = match inputs.next() {
            Some(first) => one_warp(cpu, first, &holds),
            None => 0,
        };
        return holding.refill(mask.span(), mask.words().iter(), |active| bits & active);
    }
    holding.refill(
        mask.span(),
        inputs.zip(mask.words()),
        #[inline(always)]
        |(inputs, active)| one_warp(cpu, inputs, &holds) & active,
    );
}

/// Adds a number to just the lanes of `mask`.
#[inline(always)]
pub(super) fn increase(cpu: Cpu, row: &mut [[i32; WARP]], amount: i32, mask: &Mask) {
    for (lanes, &bits) in row[mask.span()].iter_mut().zip(mask.words()) {
        let mut sums = *lanes;
        for sum in &mut sums {
            *sum = sum.wrapping_add(amount);
        }
        cpu.blend(lanes, &sums, bits);
    }
}

#[inline(always)]
pub(super) fn fill<T: Lane>(output: &mut [[T; WARP]], value: T) {
    for warp in output {
        *warp = [value; WARP];
    }
}

/// Turns a row of `int32` into one of `int64`, from the back so that none is lost.
#[inline(always)]
pub(super) fn widen(row: &mut [Line]) {
    for warp in (0..row.len()).rev() {
        let words: [i32; WARP] = cast_slice(row)[warp];
        for (wide, word) in row[warp].0.iter_mut().zip(words) {
            *wide = word as u64;
        }
    }
}

/// The opposite of [`widen`].
#[inline(always)]
pub(super) fn narrow(row: &mut [Line]) {
    for warp in 0..row.len() {
        let doubles = row[warp].0;
        let words: &mut [i32; WARP] = &mut cast_slice_mut(row)[warp];
        for lane in 0..WARP {
            words[lane] = doubles[lane] as i32;
        }
    }
}

/// `value as i32`, in a form that vectorises.
#[inline(always)]
pub(crate) fn truncate(value: f32) -> i32 {
    let fits = value.abs() < -(i32::MIN as f32);
    // SAFETY: the number is finite, and inside the range of an `i32`.
    let whole: i32 = unsafe { if fits { value } else { 0.0 }.to_int_unchecked() };
    let high = -i32::from(!fits & (value > 0.0)) & i32::MAX;
    let low = -i32::from(!fits & (value < 0.0)) & i32::MIN;
    whole | high | low
}

/// Whether each warp is made of whole rows of the block.
#[inline(always)]
pub(super) fn has_whole_rows(geometry: &Geometry) -> bool {
    matches!(geometry.sizes[0], 2 | 4 | 8 | 16 | 32)
}

/// Writes out the lanes of an affine summary.
#[inline(always)]
pub(super) fn unfold(output: &mut [[i32; WARP]], summary: &Summary, geometry: &Geometry) {
    #[inline(always)]
    fn one_warp(warp: usize, summary: &Summary, geometry: &Geometry) -> [i32; WARP] {
        let mut lanes = [summary.start(); WARP];
        for axis in 0..3 {
            let (step, coordinates) = (summary.steps[axis], &geometry.coordinates[axis][warp]);
            if step != 0 {
                for lane in 0..WARP {
                    lanes[lane] = lanes[lane].wrapping_add(step.wrapping_mul(coordinates[lane]));
                }
            }
        }
        lanes
    }

    /// Each warp is the one before it, plus one number.
    #[inline(always)]
    fn count_up(output: &mut [[i32; WARP]], mut lanes: [i32; WARP], step: i32) {
        for output in output {
            *output = lanes;
            for value in &mut lanes {
                *value = value.wrapping_add(step);
            }
        }
    }

    let ([_, row_step, plane_step], [width, height, depth]) = (summary.steps, geometry.sizes);
    let plane = (width * height) as usize;
    if let Some(step) = summary.linear_step(geometry) {
        let mut lanes = [summary.start(); WARP];
        for (lane, value) in lanes.iter_mut().enumerate() {
            *value = value.wrapping_add(step.wrapping_mul(lane as i32));
        }
        count_up(output, lanes, step.wrapping_mul(WARP as i32));
    } else if has_whole_rows(geometry) && (depth == 1 || plane.is_multiple_of(WARP)) {
        let (mut lanes, rows) = (one_warp(0, summary, geometry), WARP as i32 >> width.ilog2());
        for output in output.chunks_mut(plane.div_ceil(WARP)) {
            count_up(output, lanes, row_step.wrapping_mul(rows));
            for value in &mut lanes {
                *value = value.wrapping_add(plane_step);
            }
        }
    } else {
        for (warp, output) in output.iter_mut().enumerate() {
            *output = one_warp(warp, summary, geometry);
        }
    }
}
