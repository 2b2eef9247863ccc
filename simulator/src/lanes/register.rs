//! One register: its summary, and a row for its lanes.
//!
//! The lanes of a value that is uniform or affine are written out only when a loop needs them. The
//! row of a narrow 64-bit register is laid out in whichever width was last asked of it.

#![allow(unsafe_code)]

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use tgc_assembler::{Element, Width};

use super::vector::{self, Line, Source, has_whole_rows};
use super::{Cpu, Form, Geometry, Lane, Summary, WARP};

/// A cache line each.
#[derive(Clone)]
#[repr(C, align(64))]
pub(super) struct Register {
    pub summary: Summary,
    /// Allocated when first needed.
    row: Box<[Line]>,
    /// The bytes from one warp of the row to the next; 0 if a single warp stands for all.
    stride: usize,
    /// In each width, how many warps are up to date, and so lie in the row. One of the two is 0.
    filled: [u8; 2],
}

impl Register {
    pub fn new(summary: Summary) -> Self {
        Self {
            summary,
            row: Box::default(),
            stride: 0,
            filled: [0; 2],
        }
    }

    pub fn lines(&self) -> &[Line] {
        &self.row
    }

    #[inline(always)]
    pub fn filled(&self, width: Width) -> usize {
        self.filled[usize::from(width == Width::Double)].into()
    }

    /// Whether the row has every lane, even if they are all the same.
    #[inline(always)]
    pub fn is_whole(&self, width: Width) -> bool {
        self.filled(width) > 0 && !self.is_repeated()
    }

    /// Says that `warps` warps can be read, which are all the first if `is_repeated`.
    #[inline(always)]
    fn set_filled(&mut self, width: Width, warps: usize, is_repeated: bool) {
        let (filled, bytes) = match width {
            Width::Word => ([warps as u8, 0], size_of::<[u32; WARP]>()),
            Width::Double => ([0, warps as u8], size_of::<[u64; WARP]>()),
        };
        assert!(self.row.len() >= if is_repeated { 1 } else { warps });
        (self.filled, self.stride) = (filled, if is_repeated { 0 } else { bytes });
    }

    /// Takes a value that is uniform or affine.
    #[inline(always)]
    pub fn set(&mut self, summary: Summary) {
        (self.summary, self.filled) = (summary, [0; 2]);
    }

    /// Takes the lanes in `spare`, and leaves a row that is as long in their place.
    #[inline(always)]
    pub fn swap(&mut self, spare: &mut Box<[Line]>, width: Width, summary: Summary) {
        let warps = spare.len();
        std::mem::swap(&mut self.row, spare);
        self.summary = summary;
        self.set_filled(width, warps, false);
        if spare.len() < warps {
            grow(spare, warps);
        }
    }

    #[inline(always)]
    pub fn source<T: Lane>(&self) -> Source<'_, T> {
        Source {
            warps: cast_slice(&self.row),
            index_bits: if self.is_repeated() { 0 } else { usize::MAX },
        }
    }

    /// Some warps that are up to date, with one bounds check for all of them.
    #[inline(always)]
    pub fn warps<T: Lane>(&self, span: Range<usize>) -> impl Iterator<Item = &[T; WARP]> {
        assert!(span.end <= self.filled(T::WIDTH));
        let (first, stride) = (self.row.as_ptr().cast::<[T; WARP]>(), self.stride);
        // SAFETY: `set_filled` has checked that the row holds them, and any bits are a valid lane.
        span.map(move |warp| unsafe { &*first.byte_add(warp * stride) })
    }

    /// The row, for changing some lanes of a register that is whole.
    #[inline(always)]
    pub fn warps_mut<T: Lane>(&mut self) -> &mut [[T; WARP]] {
        cast_slice_mut(&mut self.row)
    }

    /// Brings the row up to date. If all warps are alike, one will do.
    #[inline(always)]
    pub fn spread<T: Lane>(&mut self, geometry: &Geometry, cpu: Cpu) {
        if self.filled(T::WIDTH) > 0 {
            return;
        }
        let Summary {
            form,
            steps: [step, y, z],
            ..
        } = self.summary;
        let are_warps_alike = form == Form::Uniform
            || form == Form::Affine
                && T::ELEMENT == Element::Int32
                && y | z == 0
                && has_whole_rows(geometry);
        if !are_warps_alike {
            return self.unfold(T::WIDTH, geometry, cpu);
        }
        if self.row.is_empty() {
            grow(&mut self.row, 1);
        }
        if form == Form::Uniform {
            let value = T::from_bits(self.summary.bits);
            vector::fill(&mut cast_slice_mut(&mut self.row)[..1], value);
        } else {
            let (start, columns) = (self.summary.start(), geometry.coordinates[0][0]);
            let lanes: &mut [i32; WARP] = &mut cast_slice_mut(&mut self.row)[0];
            for lane in 0..WARP {
                lanes[lane] = start.wrapping_add(step.wrapping_mul(columns[lane]));
            }
        }
        self.set_filled(T::WIDTH, u8::MAX.into(), true);
    }

    /// Whether one warp stands for all.
    #[inline(always)]
    pub fn is_repeated(&self) -> bool {
        self.stride == 0
    }

    /// Brings every lane of the row up to date.
    #[inline(always)]
    pub fn fill(&mut self, width: Width, geometry: &Geometry, cpu: Cpu) {
        if !self.is_whole(width) {
            self.unfold(width, geometry, cpu);
        }
    }

    /// Writes out a value that is uniform or affine, or lays out narrow lanes in the other width.
    #[inline(never)]
    fn unfold(&mut self, width: Width, geometry: &Geometry, cpu: Cpu) {
        cpu.run_with(
            self,
            width,
            geometry,
            (),
            #[inline(always)]
            |_, register, width, geometry, ()| {
                let warps = geometry.warps();
                if register.row.len() < warps {
                    grow(&mut register.row, warps);
                }
                register.set_filled(width, warps, false);
                let Self { summary, row, .. } = register;
                match (summary.form, width) {
                    (Form::Uniform, Width::Word) => {
                        vector::fill(&mut cast_slice_mut(row)[..warps], summary.start())
                    }
                    (Form::Uniform, Width::Double) => {
                        vector::fill(&mut cast_slice_mut(row)[..warps], summary.bits as i64)
                    }
                    (Form::Affine, _) => {
                        vector::unfold(&mut cast_slice_mut(row)[..warps], summary, geometry);
                        if width == Width::Double {
                            vector::widen(row);
                        }
                    }
                    (Form::Lanes, Width::Word) => vector::narrow(row),
                    (Form::Lanes, Width::Double) => vector::widen(row),
                }
            },
        );
    }
}

#[cold]
fn grow(row: &mut Box<[Line]>, warps: usize) {
    *row = vec![Line::zeroed(); warps].into();
}
