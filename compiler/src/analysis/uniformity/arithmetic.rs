//! Data divergence: what is known of a result, given what is known of the operands?
//!
//! By default a result is as divergent as its most divergent operand. Integers can do better: sums
//! keep their formulas, and a comparison is uniform if its answer cannot change from one thread to
//! the next.

use num_integer::Integer;
use tgc_assembler::{Element, Opcode, Position, PositionKind, Type};

use super::{Fact, Geometry, Level};
use crate::interval::Interval;

/// Arithmetic with results of one type.
pub(super) struct Arithmetic<'a> {
    pub geometry: &'a Geometry,
    pub result: Type,
}

impl Arithmetic<'_> {
    pub fn compute(&self, opcode: Opcode, operands: &[&Fact]) -> Fact {
        let level = Level::worst(operands.iter().map(|operand| operand.level()));
        let are_integers = operands
            .iter()
            .all(|operand| operand.range != Interval::ANY);
        let known = match (opcode, operands) {
            (Opcode::Set, &[value]) => Some(value.clone()),
            (Opcode::Select, &[condition, a, b]) => Some(match condition.range.constant() {
                Some(0) => b.clone(),
                Some(_) => a.clone(),
                None => a.either(b).raised(condition.level()),
            }),
            _ if are_integers && self.limits() != Interval::ANY => {
                self.on_integers(opcode, operands, level)
            }
            _ => None,
        };
        known.unwrap_or_else(|| Fact::unknown(level, self.result))
    }

    /// A cast to a type that holds the numbers in `limits`.
    pub fn convert(&self, value: &Fact, limits: Interval) -> Fact {
        if limits == Interval::BOOL {
            self.compute(Opcode::NotEqual, &[value, &Fact::constant(0)])
        } else if limits == Interval::ANY || !value.range.fits(limits) {
            Fact::unknown(value.level(), self.result)
        } else if value.is_exact {
            value.clone()
        } else {
            (self.without_wrapping(value))
                .unwrap_or_else(|| Fact::opaque(value.level(), value.range))
        }
    }

    /// The exact form of `grid(1)` or another axis, if the value is that. It never wraps, since no
    /// launch has more threads than an `int32` counts.
    fn without_wrapping(&self, value: &Fact) -> Option<Fact> {
        use PositionKind::*;
        let in_int32 = Self {
            geometry: self.geometry,
            result: Type::Scalar(Element::Int32),
        };
        let is_on = |axis| {
            let [block, size, thread] = [BlockIndex, BlockSize, ThreadIndex]
                .map(|kind| Fact::position(Position { kind, axis }, self.geometry));
            let place = in_int32.compute(Opcode::MultiplyAddWrapping, &[&block, &size, &thread]);
            (&place.terms, place.rest) == (&value.terms, value.rest)
        };
        let range = value.range.within(0, Interval::SIZE.high)?;
        (value.rest.constant().is_some() && (0..3).any(is_on)).then(|| Fact {
            is_exact: true,
            range,
            ..value.clone()
        })
    }

    fn limits(&self) -> Interval {
        Interval::of_type(self.result)
    }

    fn on_integers(&self, opcode: Opcode, operands: &[&Fact], level: Level) -> Option<Fact> {
        use Opcode::*;
        let power_of_two = |count: &Fact| match count.range.constant()? {
            count @ 0..64 => Some(Fact::constant(1 << count)),
            _ => None,
        };
        let unbounded = match (opcode, operands) {
            (Add | AddWrapping, &[a, b]) => sum(a, b),
            (Subtract | SubtractWrapping, &[a, b]) => difference(a, b),
            (Multiply | MultiplyWrapping, &[a, b]) => product(a, b),
            (MultiplyAddWrapping, &[a, b, c]) => sum(&product(a, b), c),
            (Negate, &[a]) => difference(&Fact::constant(0), a),
            (ShiftLeft, &[a, count]) => product(a, &power_of_two(count)?),
            (ShiftRight, &[a, count]) => self.quotient(a, &power_of_two(count)?, level)?,
            (FloorDivide, &[a, b]) => self.quotient(a, b, level)?,
            (Modulo, &[a, b]) => self.remainder(a, b, level)?,
            (Less, &[a, b]) | (Greater, &[b, a]) => self.at_most(a, b, -1, level),
            (LessEqual, &[a, b]) | (GreaterEqual, &[b, a]) => self.at_most(a, b, 0, level),
            (Equal | NotEqual, &[a, b]) => equality(opcode == Equal, a, b, level),
            (_, &[a, b]) => bounded(opcode, a, b, level)?,
            _ => return None,
        };
        Some(self.wrapped(unbounded))
    }

    fn wrapped(&self, mut fact: Fact) -> Fact {
        if !fact.range.fits(self.limits()) {
            (fact.range, fact.is_exact) = (self.limits(), false);
        }
        match fact.rest.constant() {
            Some(number) if fact.terms.is_empty() && fact.rest.fits(self.limits()) => {
                Fact::constant(number)
            }
            _ => fact.simplified(),
        }
    }

    /// Whether `a - b <= most`. Threads can disagree only if the part that they share can put the
    /// boundary between the least and the greatest of their own parts.
    fn at_most(&self, a: &Fact, b: &Fact, most: i128, level: Level) -> Fact {
        let gap = difference(a, b);
        if gap.range.high <= most || gap.range.low > most {
            return Fact::constant((gap.range.high <= most).into());
        }
        let level = self.best_level(&gap, level, |shared, own| {
            shared.within(most + 1 - own.high, most - own.low).is_none()
        });
        Fact::opaque(level, Interval::BOOL)
    }

    /// `grid(1) // 8` is the same in a block of 8, since no multiple of 8 falls inside the block.
    fn quotient(&self, a: &Fact, b: &Fact, mut level: Level) -> Option<Fact> {
        if b.range.low <= 0 {
            return None;
        }
        if let Some(divisor) = b.range.constant() {
            level = self.best_level(a, level, |shared, own| {
                let period = shared.stride.gcd(&divisor);
                (shared.low + own.low).rem_euclid(period) + own.high - own.low < period
            });
        }
        let range = a.range.corners(b.range, i128::div_euclid);
        Some(Fact::opaque(level, range))
    }

    /// Where the quotient is uniform, the remainder keeps the formula: `a - quotient * b`.
    fn remainder(&self, a: &Fact, b: &Fact, level: Level) -> Option<Fact> {
        let quotient = self.quotient(a, b, level)?;
        let mut range = Interval::between(0, b.range.high - 1);
        // A lane's number is clearer as a plain number below 32.
        if quotient.level() >= level.min(Level::Warp) && quotient.range.constant().is_none() {
            return Some(Fact::opaque(level, range));
        }
        let exact = difference(a, &product(&quotient, b));
        range = exact.range.within(range.low, range.high)?;
        Some(Fact { range, ..exact })
    }

    /// The first level whose threads `agree`, given the ranges of the part of `value` that they
    /// share and of the part that is each one's own.
    fn best_level(
        &self,
        value: &Fact,
        worst: Level,
        agree: impl Fn(Interval, Interval) -> bool,
    ) -> Level {
        let holds = |&level: &Level| {
            level < worst && value.is_exact && value.rest_level <= level && {
                let (shared, own) = value.terms.partition(level, self.geometry);
                agree(shared.plus(value.rest), own)
            }
        };
        let best = [Level::Grid, Level::Block, Level::Warp]
            .into_iter()
            .find(holds);
        best.unwrap_or(worst)
    }
}

fn sum(a: &Fact, b: &Fact) -> Fact {
    let range = a.range.plus(b.range);
    let Some(terms) = a.terms.clone().plus(&b.terms) else {
        return Fact::opaque(a.level().max(b.level()), range);
    };
    Fact {
        terms,
        rest: a.rest.plus(b.rest),
        rest_level: a.rest_level.max(b.rest_level),
        is_exact: a.is_exact && b.is_exact,
        range,
        sizes: Vec::new(),
    }
}

fn difference(a: &Fact, b: &Fact) -> Fact {
    sum(a, &product(b, &Fact::constant(-1)))
}

fn product(a: &Fact, b: &Fact) -> Fact {
    let range = a.range.times(b.range);
    let scaled = |value: &Fact, by: &Fact| match value.terms.is_empty() {
        true => Some(value.terms.clone()),
        false => value.terms.scaled(by.rest.constant()?),
    };
    let terms = || {
        let mixed = scaled(a, b)?.plus(&scaled(b, a)?)?;
        mixed.plus(&a.terms.times(&b.terms)?)
    };
    let Some(terms) = terms() else {
        return Fact::opaque(a.level().max(b.level()), range);
    };
    let rest = a.rest.times(b.rest);
    Fact {
        terms,
        rest,
        rest_level: rest
            .constant()
            .map_or(a.rest_level.max(b.rest_level), |_| Level::Grid),
        is_exact: a.is_exact && b.is_exact,
        range,
        sizes: Vec::new(),
    }
}

fn equality(wants_equal: bool, a: &Fact, b: &Fact, level: Level) -> Fact {
    let gap = difference(a, b);
    match gap.range.within(0, 0) {
        None => Fact::constant((!wants_equal).into()),
        Some(zero) if zero == gap.range => Fact::constant(wants_equal.into()),
        Some(_) => Fact::opaque(level.min(gap.level()), Interval::BOOL),
    }
}

/// The operations that keep no formula, unless they give back an operand.
fn bounded(opcode: Opcode, a: &Fact, b: &Fact, level: Level) -> Option<Fact> {
    use Opcode::*;
    let (left, right) = (a.range, b.range);
    let range = match (opcode, left.constant().zip(right.constant())) {
        (And, Some((a, b))) => Interval::only(a & b),
        (Or, Some((a, b))) => Interval::only(a | b),
        (Xor, Some((a, b))) => Interval::only(a ^ b),

        (Power, Some((a, b))) => Interval::only(
            i64::try_from(a)
                .ok()?
                .checked_pow(b.try_into().ok()?)?
                .into(),
        ),
        (Or | Xor, _) if right == Interval::only(0) => return Some(a.clone()),

        (And, _) if left.low >= 0 && right.low >= 0 => {
            Interval::between(0, left.high.min(right.high))
        }
        (And, _) if right.low >= 0 => Interval::between(0, right.high),
        (Or, _) if left.union(right).fits(Interval::BOOL) => left.corners(right, i128::max),
        (Minimum, _) => left.corners(right, i128::min),
        (Maximum, _) => left.corners(right, i128::max),
        _ => return None,
    };
    Some(Fact::opaque(level, range))
}
