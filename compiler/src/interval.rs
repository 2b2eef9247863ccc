//! Intervals: which integers can a value be? Those from `low` to `high`, in steps of `stride`.
//!
//! The uniformity analysis and the optimiser's range analysis both compute with these. The stride
//! is what shows that `k` in `range(t, 32, 8)` never has some threads below 32 and others past it.
//! The arithmetic here is that of mathematics: nothing wraps.

use num_integer::Integer;
use tgc_assembler::{Element, PositionKind, Type, limits};

/// Both ends are included, and it is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Interval {
    pub low: i128,
    pub high: i128,
    /// Zero for a single number.
    pub stride: i128,
}

impl Interval {
    /// Wider than any value or affine form, yet safe to add.
    pub const ANY: Self = Self::between(-(1 << 100), 1 << 100);
    /// Still wider than any value or form, with room to take a step and keep the stride.
    pub const VAST: Self = Self::between(-(1 << 98), 1 << 98);
    pub const BOOL: Self = Self::between(0, 1);
    pub const LANE: Self = Self::between(0, tgc_assembler::limits::WARP_SIZE as i128 - 1);
    /// The size of a dimension of an array.
    pub const SIZE: Self = Self::between(0, i32::MAX as i128);

    pub const fn between(low: i128, high: i128) -> Self {
        let stride = (low != high) as i128;
        Self { low, high, stride }
    }

    pub const fn only(number: i128) -> Self {
        Self::between(number, number)
    }

    /// Whatever an integer that is read from an element of this type can be.
    pub fn of(element: Element) -> Self {
        match element {
            Element::Bool => Self::BOOL,
            Element::Uint8 => Self::between(0, u8::MAX.into()),
            _ if element.read_as() == Element::Int32 => {
                Self::between(i32::MIN.into(), i32::MAX.into())
            }
            _ => Self::between(i64::MIN.into(), i64::MAX.into()),
        }
    }

    /// Floats and arrays are not followed, so theirs is [`Self::ANY`].
    pub fn of_type(of: Type) -> Self {
        match of {
            Type::Scalar(it @ (Element::Bool | Element::Int32 | Element::Int64)) => Self::of(it),
            _ => Self::ANY,
        }
    }

    /// `size` is that of the block or the grid on the position's axis, if it is known.
    pub fn of_position(kind: PositionKind, size: Option<u32>) -> Self {
        use PositionKind::*;
        let size = match (size, kind) {
            (Some(size @ 1..), _) => Self::only(size.into()),
            (_, ThreadIndex | BlockSize) => Self::between(1, limits::THREADS_PER_BLOCK.into()),
            (_, BlockIndex | GridSize) => Self::between(1, Self::SIZE.high),
        };
        match kind {
            ThreadIndex | BlockIndex => Self::between(0, size.high - 1),
            BlockSize | GridSize => size,
        }
    }

    fn stepping(low: i128, high: i128, stride: i128) -> Self {
        let stride = if low == high { 0 } else { stride };
        let interval = Self { low, high, stride };
        if interval.fits(Self::ANY) {
            interval
        } else {
            Self::ANY
        }
    }

    pub fn constant(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn fits(self, limits: Self) -> bool {
        limits.low <= self.low && self.high <= limits.high
    }

    /// Its numbers from `low` to `high`, if it has any.
    pub fn within(self, low: i128, high: i128) -> Option<Self> {
        let step = self.stride.max(1);
        let (low, high) = (low.max(self.low), high.min(self.high));
        let first = low + (self.low - low).rem_euclid(step);
        let last = high - (high - self.low).rem_euclid(step);
        (first <= last).then(|| Self::stepping(first, last, step))
    }

    pub fn plus(self, other: Self) -> Self {
        let stride = self.stride.gcd(&other.stride);
        Self::stepping(self.low + other.low, self.high + other.high, stride)
    }

    pub fn times(self, other: Self) -> Self {
        let hull = self.corners(other, i128::saturating_mul);
        let stride = match (self.constant(), other.constant()) {
            (Some(factor), _) => other.stride.saturating_mul(factor.abs()),
            (_, Some(factor)) => self.stride.saturating_mul(factor.abs()),
            _ => 1,
        };
        Self::stepping(hull.low, hull.high, stride)
    }

    /// The results of an operation that is at its extremes when its operands are.
    pub fn corners(self, other: Self, operation: impl Fn(i128, i128) -> i128) -> Self {
        let mut results = [
            operation(self.low, other.low),
            operation(self.low, other.high),
            operation(self.high, other.low),
            operation(self.high, other.high),
        ];
        results.sort_unstable();
        Self::between(results[0], results[3])
    }

    pub fn union(self, other: Self) -> Self {
        let stride = self.stride.gcd(&other.stride).gcd(&(self.low - other.low));
        Self::stepping(self.low.min(other.low), self.high.max(other.high), stride)
    }

    /// Sends each end that has moved since `before` to its limit, so that a loop settles quickly.
    pub fn widened(mut self, before: Self, limits: Self) -> Self {
        if self.stride == 0 {
            return self;
        }
        if self.low < before.low {
            self.low = limits.low + (self.low - limits.low).rem_euclid(self.stride);
        }
        if self.high > before.high {
            self.high = limits.high - (limits.high - self.high).rem_euclid(self.stride);
        }
        self
    }
}
