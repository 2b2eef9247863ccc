//! `//` and `%` on `int32` lanes. No CPU divides integers in vectors, so we do something else.

use crate::lanes::{FramePlace, Mask, Registers};

/// Puts the quotients, or the remainders, in the spare row. No active lane divides by zero.
#[inline(always)]
pub(super) fn divide(
    registers: &mut Registers,
    [a, b]: [FramePlace; 2],
    mask: &Mask,
    wants_remainder: bool,
) {
    let divisor = registers.summary(b);
    let fixed = Some(divisor.start()).filter(|&fixed| divisor.is_uniform() && fixed > 0);
    let inputs = [a, b, b];
    match (fixed, wants_remainder) {
        (Some(fixed), true) if fixed.count_ones() == 1 => {
            map(registers, inputs, mask, |a: i32, _: i32, _| a & (fixed - 1))
        }
        (Some(fixed), false) if fixed.count_ones() == 1 => {
            let shift = fixed.ilog2();
            map(registers, inputs, mask, |a: i32, _: i32, _| a >> shift);
        }
        (Some(fixed), _) => {
            let reciprocal = Reciprocal::of(fixed);
            map_quotients(registers, inputs, mask, wants_remainder, move |a, _| {
                reciprocal.divide(a)
            });
        }
        (None, _) => map_quotients(registers, inputs, mask, wants_remainder, through_floats),
    }
}

#[inline(always)]
fn map(
    registers: &mut Registers,
    inputs: [FramePlace; 3],
    mask: &Mask,
    operation: impl Fn(i32, i32, i32) -> i32,
) {
    registers.map_here(inputs, mask, operation, |_, _| false);
}

#[inline(always)]
fn map_quotients(
    registers: &mut Registers,
    inputs: [FramePlace; 3],
    mask: &Mask,
    wants_remainder: bool,
    quotient: impl Fn(i32, i32) -> i32,
) {
    if wants_remainder {
        map(registers, inputs, mask, move |a: i32, b: i32, _| {
            a.wrapping_sub(quotient(a, b).wrapping_mul(b))
        });
    } else {
        map(registers, inputs, mask, move |a: i32, b: i32, _| {
            quotient(a, b)
        });
    }
}

/// Division as a multiplication and a shift (Granlund and Montgomery, "Division by Invariant
/// Integers using Multiplication", 1994).
#[derive(Clone, Copy)]
struct Reciprocal {
    factor: u32,
    shift: u32,
}

impl Reciprocal {
    /// For a divisor above 2.
    #[inline(always)]
    fn of(divisor: i32) -> Self {
        let shift = 31 + (divisor as u32).next_power_of_two().ilog2();
        Self {
            factor: (1u64 << shift).div_ceil(divisor as u64) as u32,
            shift,
        }
    }

    /// Rounds down. For a negative `a`, the answer is `~(~a // divisor)`.
    #[inline(always)]
    fn divide(self, a: i32) -> i32 {
        let sign = a >> 31;
        let high = (u64::from((a ^ sign) as u32) * u64::from(self.factor)) >> 32;
        (high as u32 >> (self.shift - 32)) as i32 ^ sign
    }
}

/// A `float64` quotient of two `int32` is close enough never to round across an integer.
#[inline(always)]
fn through_floats(a: i32, b: i32) -> i32 {
    // Adding this leaves a whole number's value in the low bits; `as i32` would not vectorise.
    const ALIGNER: f64 = (3u64 << 51) as f64;
    ((f64::from(a) / f64::from(b)).floor() + ALIGNER).to_bits() as i32
}
