//! The loops over lanes.
//!
//! Each is plain Rust on arrays of 32, which the compiler turns into vector instructions. `pulp`
//! compiles it once for each CPU level, and picks one at run time.

use bytemuck::{Pod, Zeroable};
use pulp::Arch;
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
    arch: Arch,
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
    arch.dispatch(
        #[inline(always)]
        move || {
            for (warp, output) in span.clone().zip(&mut output[span]) {
                one_warp(output, a.warp(warp), b.warp(warp), c.warp(warp), &operation);
            }
        },
    );
}

/// The lanes of `mask` in which `holds` is true.
#[inline(always)]
pub(super) fn test<T: Lane>(
    arch: Arch,
    (a, b): (Source<T>, Source<T>),
    mask: &Mask,
    holds: impl Fn(T, T) -> bool,
) -> Mask {
    arch.dispatch(
        #[inline(always)]
        move || {
            Mask::from_warps(
                mask.span(),
                #[inline(always)]
                |warp| {
                    let (a, b) = (a.warp(warp), b.warp(warp));
                    let mut bits = 0;
                    for lane in 0..WARP {
                        bits |= u32::from(holds(a[lane], b[lane])) << lane;
                    }
                    bits & mask.warp(warp)
                },
            )
        },
    )
}

/// Copies just the lanes of `mask`.
pub(super) fn blend<T: Lane>(arch: Arch, output: &mut [[T; WARP]], input: Source<T>, mask: &Mask) {
    #[inline(always)]
    fn one_warp<T: Lane>(output: &mut [T; WARP], input: &[T; WARP], bits: u32) {
        // Built apart, so that it becomes a blend and not a masked store, which some CPUs do slowly.
        let mut blended = *output;
        for lane in 0..WARP {
            blended[lane] = std::hint::select_unpredictable(
                bits & (1 << lane) != 0,
                input[lane],
                blended[lane],
            );
        }
        *output = blended;
    }

    let span = mask.span();
    arch.dispatch(
        #[inline(always)]
        move || {
            for (warp, output) in span.clone().zip(&mut output[span]) {
                one_warp(output, input.warp(warp), mask.warp(warp));
            }
        },
    );
}

pub(super) fn fill<T: Lane>(arch: Arch, output: &mut [[T; WARP]], value: T) {
    arch.dispatch(
        #[inline(always)]
        move || output.fill([value; WARP]),
    );
}

/// Writes out the lanes of an affine summary.
pub(super) fn unfold(
    arch: Arch,
    output: &mut [[i32; WARP]],
    summary: &Summary,
    geometry: &Geometry,
) {
    let start = summary.start();
    arch.dispatch(
        #[inline(always)]
        move || {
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
