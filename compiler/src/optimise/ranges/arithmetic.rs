//! Interval arithmetic: between which numbers does the result of an operation lie?
//!
//! The ends are `i128`, so these are the true results, before any wrapping. This analysis reads
//! only the ends, and never the stride.

use tgc_assembler::Opcode;

use crate::interval::Interval;

impl Interval {
    /// The part that is also in `other`. Only code that never runs has none, and there any will do.
    pub(super) fn narrow(self, other: Self) -> Self {
        let both = Self::between(self.low.max(other.low), self.high.min(other.high));
        if both.low <= both.high { both } else { self }
    }

    /// Holds `other` too, and jumps so far to do it that it can only grow three times.
    pub(super) fn widen(self, other: Self, limit: Self) -> Self {
        let low = match other.low {
            low if low >= self.low => self.low,
            0.. => 0,
            _ => limit.low,
        };
        let grows = other.high > self.high;
        Self::between(low, if grows { limit.high } else { self.high })
    }

    pub(super) fn shift(self, offset: i128) -> Self {
        Self::between(self.low + offset, self.high + offset)
    }

    pub(super) fn compute(opcode: Opcode, inputs: &[Self]) -> Option<Self> {
        use Opcode::*;
        let counts = Self::between(0, 62);
        Some(match (opcode, inputs) {
            (Set, &[a]) => a,
            (Select, &[_, a, b]) => a.union(b),
            (Negate, &[a]) => Self::between(-a.high, -a.low),
            (Absolute, &[a]) => Self::between(0, a.high.max(-a.low)),
            (Add | AddWrapping, &[a, b]) => a.corners(b, |a, b| a + b),
            (Subtract | SubtractWrapping, &[a, b]) => a.corners(b, |a, b| a - b),
            (Multiply | MultiplyWrapping, &[a, b]) => a.corners(b, |a, b| a * b),
            (MultiplyAddWrapping, &[a, b, c]) => {
                a.corners(b, |a, b| a * b).corners(c, |a, b| a + b)
            }
            (Minimum, &[a, b]) => a.corners(b, i128::min),
            (Maximum, &[a, b]) => a.corners(b, i128::max),
            (FloorDivide, &[a, b]) if b.low > 0 => a.corners(b, i128::div_euclid),
            // A divisor of zero stops the run.
            (Modulo, &[_, b]) if b.low >= 0 && b.high > 0 => Self::between(0, b.high - 1),
            (ShiftLeft, &[a, b]) if b.fits(counts) => a.corners(b, |a, b| a << b),
            (ShiftRight, &[a, b]) if b.fits(counts) => a.corners(b, |a, b| a >> b),
            (And, &[a, b]) => {
                let masks = [a, b].into_iter().filter(|mask| mask.low >= 0);
                Self::between(0, masks.map(|mask| mask.high).min()?)
            }
            (Or | Xor, &[a, b]) if a.low >= 0 && b.low >= 0 => {
                let bits = i128::BITS - a.high.max(b.high).leading_zeros();
                Self::between(0, (1 << bits) - 1)
            }
            _ => return None,
        })
    }
}
