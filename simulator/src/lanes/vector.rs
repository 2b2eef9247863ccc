//! The loops over lanes.
//!
//! Each is plain Rust on arrays of 32, which the compiler turns into vector instructions.

use std::ops::{BitAnd, BitXor};

use super::Cpu;
use bytemuck::{Pod, Zeroable};
use tgc_assembler::{Element, Number};

use super::{Geometry, Mask, Summary};

/// The lanes that a loop takes at a time; a word of a [`Mask`] covers them.
pub(crate) const WARP: usize = 32;

/// A type that a register's lanes can be read as.
pub(crate) trait Lane: Pod + PartialOrd {
    const ELEMENT: Element;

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

/// Sets each lane of `output` to `operation` of the inputs' lanes, in every warp of the mask's
/// span. So `operation` also sees inactive lanes, and must accept any value.
#[inline(always)]
pub(super) fn map<A: Lane, B: Lane, T: Lane>(
    cpu: Cpu,
    output: &mut [[T; WARP]],
    (a, b, c): (Source<A>, Source<B>, Source<B>),
    mask: &Mask,
    operation: impl Fn(A, B, B) -> T,
) {
    // As parameters, the arrays are known not to overlap.
    #[inline(always)]
    fn one_warp<A: Lane, B: Lane, T>(
        output: &mut [T; WARP],
        a: &[A; WARP],
        b: &[B; WARP],
        c: &[B; WARP],
        operation: &impl Fn(A, B, B) -> T,
    ) {
        for lane in 0..WARP {
            output[lane] = operation(a[lane], b[lane], c[lane]);
        }
    }

    let span = mask.span();
    cpu.run(
        #[inline(always)]
        move |_| {
            for (warp, output) in span.clone().zip(&mut output[span]) {
                one_warp(output, a.warp(warp), b.warp(warp), c.warp(warp), &operation);
            }
        },
    );
}

/// The lanes of `mask` in which `holds` is true.
#[inline(always)]
pub(super) fn test<T: Lane>(
    cpu: Cpu,
    (a, b): (Source<T>, Source<T>),
    mask: &Mask,
    holds: impl Fn(T, T) -> bool,
) -> Mask {
    cpu.run(
        #[inline(always)]
        move |cpu| {
            Mask::from_warps(
                mask.span(),
                #[inline(always)]
                |warp| {
                    let (a, b) = (a.warp(warp), b.warp(warp));
                    let mut answers = [0; WARP];
                    for lane in 0..WARP {
                        answers[lane] = -i32::from(holds(a[lane], b[lane]));
                    }
                    cpu.pack(answers) & mask.warp(warp)
                },
            )
        },
    )
}

/// For each byte of a mask, its bits as 0 or -1. Made from a comparison instead, a blend becomes a
/// masked store, which some CPUs do ten times slower.
static SPREAD_BITS: [[i8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        table[entry / 8][entry % 8] = -((((entry / 8) >> (entry % 8)) & 1) as i8);
        entry += 1;
    }
    table
};

/// An integer lane, in whose bits any lane of that size can be blended.
pub(super) trait Bits:
    Lane + From<i8> + BitAnd<Output = Self> + BitXor<Output = Self>
{
}
impl Bits for i32 {}
impl Bits for i64 {}

/// Copies just the lanes of `mask`.
pub(super) fn blend<T: Bits>(cpu: Cpu, output: &mut [[T; WARP]], input: Source<T>, mask: &Mask) {
    #[inline(always)]
    fn one_warp<T: Bits>(output: &mut [T; WARP], input: &[T; WARP], bits: u32) {
        for piece in 0..WARP / 8 {
            let chosen = &SPREAD_BITS[(bits >> (8 * piece)) as u8 as usize];
            for (lane, &chosen) in (8 * piece..).zip(chosen) {
                output[lane] = output[lane] ^ ((output[lane] ^ input[lane]) & chosen.into());
            }
        }
    }

    let span = mask.span();
    cpu.run(
        #[inline(always)]
        move |_| {
            for (warp, output) in span.clone().zip(&mut output[span]) {
                one_warp(output, input.warp(warp), mask.warp(warp));
            }
        },
    );
}

pub(super) fn fill<T: Lane>(cpu: Cpu, output: &mut [[T; WARP]], value: T) {
    cpu.run(
        #[inline(always)]
        move |_| output.fill([value; WARP]),
    );
}

/// Writes out the lanes of an affine summary.
pub(super) fn unfold(cpu: Cpu, output: &mut [[i32; WARP]], summary: &Summary, geometry: &Geometry) {
    let start = summary.start();
    cpu.run(
        #[inline(always)]
        move |_| {
            if let Some(step) = geometry.linear_step(summary.steps) {
                let mut lanes =
                    std::array::from_fn(|lane| start.wrapping_add(step.wrapping_mul(lane as i32)));
                for output in output {
                    *output = lanes;
                    lanes = lanes.map(|value| value.wrapping_add(step.wrapping_mul(WARP as i32)));
                }
                return;
            }
            for (warp, output) in output.iter_mut().enumerate() {
                let mut lanes = [start; WARP];
                for (&step, coordinates) in summary.steps.iter().zip(&geometry.coordinates) {
                    if step != 0 {
                        for (value, coordinate) in lanes.iter_mut().zip(&coordinates[warp]) {
                            *value = value.wrapping_add(step.wrapping_mul(*coordinate));
                        }
                    }
                }
                *output = lanes;
            }
        },
    );
}
