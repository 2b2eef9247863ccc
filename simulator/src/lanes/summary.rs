//! What is known of a register without looking at its lanes.
//!
//! Most integers in a kernel are indices such as `blockIdx.x * 256 + threadIdx.x`. Keeping one as
//! a formula makes its arithmetic, bounds check and overflow check cost the same for 1,024 threads
//! as for one, and tells a load that it can copy whole runs.
//!
//! An `int64` is *narrow* while an `int32` can hold it in every lane, as an index nearly always
//! is. Its summary is then that of the `int32`, and so are its fast paths.

use tgc_assembler::{Opcode, Width};

use super::{Geometry, Mask, WARP};

// As large as a word, it leaves a summary no padding to copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Form {
    /// Every lane holds `bits`.
    Uniform,
    /// An `int32`: `bits`, plus `steps` times the lane's coordinates. It wraps in no lane.
    Affine,
    /// Only the lanes can tell.
    Lanes,
}

/// The least and the greatest `int32` that a register may hold in a lane that will be read. Of a
/// 64-bit register that is not narrow, it says nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub low: i32,
    pub high: i32,
}

impl Interval {
    pub const ANY: Self = Self {
        low: i32::MIN,
        high: i32::MAX,
    };
    pub const BOOL: Self = Self { low: 0, high: 1 };

    #[inline(always)]
    pub fn exactly(low: i64, high: i64) -> Option<Self> {
        Some(Self {
            low: low.try_into().ok()?,
            high: high.try_into().ok()?,
        })
    }

    /// The part of `low..=high` that an `int32` can hold.
    #[inline(always)]
    pub fn clamped(low: i64, high: i64) -> Self {
        let clamp = |value: i64| value.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        Self {
            low: clamp(low),
            high: clamp(high),
        }
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    #[inline(always)]
    pub fn is_within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    #[inline(always)]
    fn wide(self) -> (i64, i64) {
        (self.low.into(), self.high.into())
    }

    /// The least and the greatest product.
    #[inline(always)]
    fn times(self, other: Self) -> (i64, i64) {
        let ((low, high), (other_low, other_high)) = (self.wide(), other.wide());
        if low | other_low >= 0 {
            return (low * other_low, high * other_high);
        }
        let [p, q, r, s] = [
            low * other_low,
            low * other_high,
            high * other_low,
            high * other_high,
        ];
        (p.min(q).min(r.min(s)), p.max(q).max(r.max(s)))
    }

    /// The answer of a comparison, if it is the same for any two values of the intervals.
    #[inline(always)]
    pub fn decide(self, comparison: Opcode, other: Self) -> Option<bool> {
        let apart = self.high < other.low || other.high < self.low;
        let (always, never) = match comparison {
            Opcode::Less => (self.high < other.low, self.low >= other.high),
            Opcode::LessEqual => (self.high <= other.low, self.low > other.high),
            Opcode::Greater => (self.low > other.high, self.high <= other.low),
            Opcode::GreaterEqual => (self.low >= other.high, self.high < other.low),
            Opcode::Equal => (false, apart),
            Opcode::NotEqual => (apart, false),
            _ => (false, false),
        };
        (always || never).then_some(always)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct Summary {
    /// Lane 0. Where only the lanes can tell, a number that is narrow if they are.
    pub bits: u64,
    pub interval: Interval,
    /// All 0 unless the form is affine.
    pub steps: [i32; 3],
    pub form: Form,
}

impl Summary {
    #[inline(always)]
    pub fn uniform(bits: u64) -> Self {
        let interval = Interval {
            low: bits as i32,
            high: bits as i32,
        };
        Self {
            form: Form::Uniform,
            bits,
            steps: [0; 3],
            interval,
        }
    }

    #[inline(always)]
    pub fn integer(value: i32) -> Self {
        Self::uniform(i64::from(value) as u64)
    }

    /// Lanes whose values need this width.
    #[inline(always)]
    pub fn lanes(interval: Interval, width: Width) -> Self {
        Self {
            form: Form::Lanes,
            bits: u64::from(width == Width::Double) << 32,
            steps: [0; 3],
            interval,
        }
    }

    /// `None` if some lane would wrap.
    #[inline(always)]
    pub fn affine(start: i64, steps: [i64; 3], geometry: &Geometry) -> Option<Self> {
        let steps = [
            steps[0].try_into().ok()?,
            steps[1].try_into().ok()?,
            steps[2].try_into().ok()?,
        ];
        let start = i32::try_from(start).ok()?;
        let (mut low, mut high) = (i64::from(start), i64::from(start));
        for (step, size) in steps.into_iter().zip(geometry.sizes) {
            let reach = i64::from(step) * i64::from(size - 1);
            low += reach.min(0);
            high += reach.max(0);
        }
        let form = if low == high {
            Form::Uniform
        } else {
            Form::Affine
        };
        let interval = Interval::exactly(low, high)?;
        Some(Self {
            form,
            bits: i64::from(start) as u64,
            steps,
            interval,
        })
    }

    #[inline(always)]
    pub fn is_uniform(&self) -> bool {
        self.form == Form::Uniform
    }

    /// For a 64-bit register: whether its low words, with their signs, are all that it holds.
    #[inline(always)]
    pub fn is_narrow(&self) -> bool {
        self.bits as i64 == i64::from(self.start())
    }

    /// The `int32` in lane 0, for a form other than lanes.
    #[inline(always)]
    pub fn start(&self) -> i32 {
        self.bits as i32
    }

    /// The `int32` in one lane, for a form other than lanes.
    #[inline(always)]
    pub fn at(&self, lane: usize, geometry: &Geometry) -> i32 {
        let terms = self.steps.iter().zip(&geometry.coordinates);
        terms.fold(self.start(), |sum, (step, coordinates)| {
            sum.wrapping_add(step.wrapping_mul(coordinates[lane / WARP][lane % WARP]))
        })
    }

    /// The interval of just these lanes, which may be narrower than that of all.
    #[inline(always)]
    pub fn interval_of(&self, mask: &Mask, geometry: &Geometry) -> Interval {
        match self.linear_step(geometry) {
            Some(step) => {
                let at = |lane: usize| self.start().wrapping_add(step.wrapping_mul(lane as i32));
                let (first, last) = (at(mask.extent().start), at(mask.extent().end - 1));
                Interval {
                    low: first.min(last),
                    high: first.max(last),
                }
            }
            None => self.interval,
        }
    }

    /// The same for a formula with several rows, as in a bundle: that of the columns which these lanes span.
    #[inline(always)]
    pub fn interval_of_columns(&self, mask: &Mask, geometry: &Geometry) -> Option<Interval> {
        let [width, height, depth] = geometry.sizes;
        if self.form != Form::Affine || !(width as usize).is_multiple_of(WARP) {
            return None;
        }
        let columns = mask.fold(width as usize).extent();
        let places = [
            columns.start as i32..columns.end as i32,
            0..height,
            0..depth,
        ];
        let (mut low, mut high) = (i64::from(self.start()), i64::from(self.start()));
        for (step, places) in self.steps.into_iter().zip(places) {
            let [first, last] =
                [places.start, places.end - 1].map(|it| i64::from(step) * i64::from(it));
            (low, high) = (low + first.min(last), high + first.max(last));
        }
        Interval::exactly(low, high)
    }

    /// The difference from each lane to the next, if a formula makes it the same for all.
    #[inline(always)]
    pub fn linear_step(&self, geometry: &Geometry) -> Option<i32> {
        match (self.form, geometry.sizes) {
            (Form::Lanes, _) => None,
            (_, [_, 1, _]) => Some(self.steps[0]),
            _ => geometry.linear_step(self.steps),
        }
    }

    /// An `int32` plus a number. Here and below, `None` if there is no formula, or a lane may wrap.
    #[inline(always)]
    pub fn shifted(&self, amount: i32) -> Option<Self> {
        if self.form == Form::Lanes {
            return None;
        }
        let Interval { low, high } = self.interval;
        Some(Self {
            interval: Interval {
                low: low.checked_add(amount)?,
                high: high.checked_add(amount)?,
            },
            bits: i64::from(self.start().wrapping_add(amount)) as u64,
            ..*self
        })
    }

    #[inline(always)]
    pub fn scaled(&self, factor: i32) -> Option<Self> {
        if self.form == Form::Lanes {
            return None;
        }
        let Interval { low, high } = self.interval;
        let (low, high) = (low.checked_mul(factor)?, high.checked_mul(factor)?);
        let step = |axis: usize| self.steps[axis].wrapping_mul(factor);
        Some(Self {
            bits: i64::from(self.start().wrapping_mul(factor)) as u64,
            interval: Interval {
                low: low.min(high),
                high: low.max(high),
            },
            steps: [step(0), step(1), step(2)],
            form: if factor == 0 {
                Form::Uniform
            } else {
                self.form
            },
        })
    }

    #[inline(always)]
    pub fn plus(&self, other: &Self) -> Option<Self> {
        let ends = [other.interval.low, other.interval.high];
        self.combine(other, ends, i32::overflowing_add)
    }

    #[inline(always)]
    pub fn minus(&self, other: &Self) -> Option<Self> {
        let ends = [other.interval.high, other.interval.low];
        self.combine(other, ends, i32::overflowing_sub)
    }

    /// `low` and `high` are the ends of the other's interval that go with ours.
    #[inline(always)]
    fn combine(
        &self,
        other: &Self,
        [low, high]: [i32; 2],
        operation: impl Fn(i32, i32) -> (i32, bool),
    ) -> Option<Self> {
        if self.form == Form::Lanes || other.form == Form::Lanes {
            return None;
        }
        let checked = |a, b| Some(operation(a, b)).filter(|it| !it.1).map(|it| it.0);
        let interval = Interval {
            low: checked(self.interval.low, low)?,
            high: checked(self.interval.high, high)?,
        };
        let step = |axis: usize| operation(self.steps[axis], other.steps[axis]).0;
        let steps = [step(0), step(1), step(2)];
        let start = Self::integer(operation(self.start(), other.start()).0);
        let is_uniform = steps[0] | steps[1] | steps[2] == 0;
        Some(Self {
            form: if is_uniform {
                Form::Uniform
            } else {
                Form::Affine
            },
            interval: if is_uniform { start.interval } else { interval },
            steps,
            ..start
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Prediction {
    /// The result itself. No lane wraps.
    Exact(Summary),
    /// The least and greatest result, before any wrapping.
    Between(i64, i64),
}

/// What an `int32` operation gives in the lanes where it is defined. The formulas of sums
/// and products are not among its answers, since they have been tried before.
#[inline(always)]
pub(crate) fn predict(opcode: Opcode, [a, b, c]: [&Summary; 3]) -> Prediction {
    if let Some(summary) = formula(opcode, [a, b]) {
        return Prediction::Exact(summary);
    }
    let (low, high) = extremes(opcode, [a.interval, b.interval, c.interval]);
    Prediction::Between(low, high)
}

/// The result as a formula, if it has one and no lane wraps.
#[inline(always)]
fn formula(opcode: Opcode, [a, b]: [&Summary; 2]) -> Option<Summary> {
    match opcode {
        Opcode::Negate => Summary::integer(0).minus(a),
        Opcode::ShiftLeft if b.is_uniform() && (0..31).contains(&b.start()) => {
            a.scaled(1 << b.start())
        }
        // A clamp that changes no lane, as in most blocks, keeps the formula.
        Opcode::Minimum | Opcode::Maximum => {
            let (least, greatest) = match a.interval.decide(Opcode::LessEqual, b.interval)? {
                true => (a, b),
                false => (b, a),
            };
            Some(*if opcode == Opcode::Minimum {
                least
            } else {
                greatest
            })
            .filter(|chosen| chosen.form != Form::Lanes)
        }
        Opcode::FloorDivide => common_quotient(a, b).map(Summary::integer),
        Opcode::Modulo => {
            let multiple = common_quotient(a, b)?.checked_mul(b.start())?;
            a.shifted(multiple.checked_neg()?)
        }
        _ => a
            .interval
            .decide(opcode, b.interval)
            .map(|answer| Summary::integer(answer.into())),
    }
}

/// `a // b`, if it is the same in every lane.
#[inline(always)]
fn common_quotient(a: &Summary, b: &Summary) -> Option<i32> {
    let ((low, high), divisor) = (a.interval.wide(), i64::from(b.start()));
    if !b.is_uniform() || high - low >= divisor {
        return None;
    }
    let quotient = a.interval.low.div_euclid(b.start());
    (high < (i64::from(quotient) + 1) * divisor).then_some(quotient)
}

#[inline(always)]
fn extremes(opcode: Opcode, [a, b, c]: [Interval; 3]) -> (i64, i64) {
    let [(a_low, a_high), (b_low, b_high), (c_low, c_high)] = [a.wide(), b.wide(), c.wide()];
    let magnitude = a_high.max(-a_low);
    match opcode {
        Opcode::Add | Opcode::AddWrapping => (a_low + b_low, a_high + b_high),
        Opcode::Subtract | Opcode::SubtractWrapping => (a_low - b_high, a_high - b_low),
        Opcode::Multiply | Opcode::MultiplyWrapping => a.times(b),
        Opcode::MultiplyAddWrapping => (a.times(b).0 + c_low, a.times(b).1 + c_high),
        Opcode::Negate => (-a_high, -a_low),
        Opcode::Absolute => (0, magnitude),
        Opcode::Minimum => (a_low.min(b_low), a_high.min(b_high)),
        Opcode::Maximum => (a_low.max(b_low), a_high.max(b_high)),
        // Dividing by the power of two just below the divisor is cheap, and errs on the safe side.
        Opcode::FloorDivide if b_low > 0 => (
            a_low.min(0) >> b_low.ilog2(),
            a_high.max(0) >> b_low.ilog2(),
        ),
        Opcode::FloorDivide => (-magnitude, magnitude),
        Opcode::Modulo => ((b_low + 1).min(0), (b_high - 1).max(0)),
        Opcode::And if a_low >= 0 && b_low >= 0 => (0, a_high.min(b_high)),
        Opcode::And if b_low >= 0 => (0, b_high),
        Opcode::And if a_low >= 0 => (0, a_high),
        Opcode::Or | Opcode::Xor if a_low >= 0 && b_low >= 0 => {
            (0, (2 << (a_high | b_high | 1).ilog2()) - 1)
        }
        Opcode::ShiftLeft if b_low >= 0 && b_high < 31 => a.times(Interval {
            low: 1 << b_low,
            high: 1 << b_high,
        }),
        Opcode::ShiftRight => (
            a_low.min(0) >> b_low.clamp(0, 31),
            a_high.max(0) >> b_low.clamp(0, 31),
        ),
        _ if opcode.is_comparison() => Interval::BOOL.wide(),
        _ => Interval::ANY.wide(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_of_some_columns_has_their_values_in_every_row() {
        let geometry = Geometry::new([64, 2, 3]);
        let columns = Mask::all(geometry.lanes).filter(|lane| (5..40).contains(&(lane % 64)));
        for steps in [[8, 1000, 7], [-3, 0, 256], [0, -9, -1]] {
            let index = Summary::affine(11, steps, &geometry).unwrap();
            let values = || columns.lanes().map(|lane| index.at(lane, &geometry));
            let found = index.interval_of_columns(&columns, &geometry).unwrap();
            assert_eq!(
                (Some(found.low), Some(found.high)),
                (values().min(), values().max())
            );
        }
    }
}
