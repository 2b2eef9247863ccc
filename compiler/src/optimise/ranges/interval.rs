//! Interval arithmetic: between which numbers does the result of an operation lie?
//!
//! The ends are `i128`, so these are the true results, before any wrapping.

use tgc_assembler::{Element, Opcode, PositionKind, limits};

/// Both ends are included, and it is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    /// The size of a dimension of an array.
    pub const SIZE: Self = Self::new(0, i32::MAX as i128);

    pub const fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    pub fn exactly(number: i128) -> Self {
        Self::new(number, number)
    }

    /// Whatever a value of this type can be.
    pub fn of(element: Element) -> Self {
        match element {
            Element::Bool => Self::new(0, 1),
            Element::Uint8 => Self::new(0, u8::MAX.into()),
            _ if element.read_as() == Element::Int32 => Self::new(i32::MIN.into(), i32::MAX.into()),
            _ => Self::new(i64::MIN.into(), i64::MAX.into()),
        }
    }

    pub fn of_position(kind: PositionKind) -> Self {
        let threads = limits::THREADS_PER_BLOCK as i128;
        match kind {
            PositionKind::ThreadIndex => Self::new(0, threads - 1),
            PositionKind::BlockSize => Self::new(1, threads),
            PositionKind::BlockIndex => Self::new(0, Self::SIZE.high - 1),
            PositionKind::GridSize => Self::new(1, Self::SIZE.high),
        }
    }

    pub fn single(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn join(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The part that is also in `other`. Only code that never runs has none, and there any will do.
    pub fn narrow(self, other: Self) -> Self {
        let both = Self::new(self.low.max(other.low), self.high.min(other.high));
        if both.low <= both.high { both } else { self }
    }

    /// Holds `other` too, and jumps so far to do it that it can only grow three times.
    pub fn widen(self, other: Self, limit: Self) -> Self {
        let low = match other.low {
            low if low >= self.low => self.low,
            0.. => 0,
            _ => limit.low,
        };
        let grows = other.high > self.high;
        Self::new(low, if grows { limit.high } else { self.high })
    }

    pub fn shift(self, offset: i128) -> Self {
        Self::new(self.low + offset, self.high + offset)
    }

    /// For an operation that only rises or only falls with each operand.
    fn corners(self, other: Self, operation: impl Fn(i128, i128) -> i128) -> Self {
        let side = |a| {
            Self::exactly(operation(a, other.low)).join(Self::exactly(operation(a, other.high)))
        };
        side(self.low).join(side(self.high))
    }

    pub fn compute(opcode: Opcode, inputs: &[Self]) -> Option<Self> {
        use Opcode::*;
        let counts = Self::new(0, 62);
        Some(match (opcode, inputs) {
            (Set, &[a]) => a,
            (Select, &[_, a, b]) => a.join(b),
            (Negate, &[a]) => Self::new(-a.high, -a.low),
            (Absolute, &[a]) => Self::new(0, a.high.max(-a.low)),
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
            (Modulo, &[_, b]) if b.low >= 0 && b.high > 0 => Self::new(0, b.high - 1),
            (ShiftLeft, &[a, b]) if counts.contains(b) => a.corners(b, |a, b| a << b),
            (ShiftRight, &[a, b]) if counts.contains(b) => a.corners(b, |a, b| a >> b),
            (And, &[a, b]) => {
                let masks = [a, b].into_iter().filter(|mask| mask.low >= 0);
                Self::new(0, masks.map(|mask| mask.high).min()?)
            }
            (Or | Xor, &[a, b]) if a.low >= 0 && b.low >= 0 => {
                let bits = i128::BITS - a.high.max(b.high).leading_zeros();
                Self::new(0, (1 << bits) - 1)
            }
            _ => return None,
        })
    }
}
