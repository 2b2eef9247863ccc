//! The part of a value that is a formula in the thread's position: `2 * threadIdx.x + blockIdx.x`.
//!
//! A term is a number times one or two positions, which is enough for `blockIdx.x * blockDim.x`.
//! Like terms add up, and so `grid(1) - threadIdx.x` has no thread index left in it.

use std::fmt;

use smallvec::{SmallVec, smallvec};
use tgc_assembler::limits::WARP_SIZE;
use tgc_assembler::{Position, PositionKind};

use super::{Geometry, Level};
use crate::interval::Interval;

const MOST_TERMS: usize = 8;

/// Sorted by their factors, and none is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Terms(SmallVec<[Term; 2]>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Term {
    factors: (Position, Option<Position>),
    coefficient: i32,
}

/// Each operation gives `None` where the formula would grow too large to keep.
impl Terms {
    pub fn of(position: Position) -> Self {
        Self(smallvec![Term {
            factors: (position, None),
            coefficient: 1,
        }])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn level(&self) -> Level {
        Level::worst(self.0.iter().map(|term| term.level()))
    }

    pub fn plus(mut self, other: &Self) -> Option<Self> {
        other.0.iter().try_for_each(|&term| self.add(term))?;
        Some(self)
    }

    pub fn scaled(&self, factor: i128) -> Option<Self> {
        let mut scaled = Self::default();
        for &(mut term) in &self.0 {
            term.coefficient = term.coefficient.checked_mul(factor.try_into().ok()?)?;
            scaled.add(term)?;
        }
        Some(scaled)
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let mut product = Self::default();
        for left in &self.0 {
            for right in &other.0 {
                let ((a, None), (b, None)) = (left.factors, right.factors) else {
                    return None;
                };
                product.add(Term {
                    factors: (a.min(b), Some(a.max(b))),
                    coefficient: left.coefficient.checked_mul(right.coefficient)?,
                })?;
            }
        }
        Some(product)
    }

    fn add(&mut self, term: Term) -> Option<()> {
        match self.0.binary_search_by_key(&term.factors, |it| it.factors) {
            Ok(index) => {
                let sum = &mut self.0[index].coefficient;
                *sum = sum.checked_add(term.coefficient)?;
            }
            Err(index) => self.0.insert(index, term),
        }
        self.0.retain(|term| term.coefficient != 0);
        (self.0.len() <= MOST_TERMS).then_some(())
    }

    /// The range of the part that threads share at this level, and that of each one's own part.
    pub fn partition(&self, level: Level, geometry: &Geometry) -> (Interval, Interval) {
        const ALONG_X: Position = Position {
            kind: PositionKind::ThreadIndex,
            axis: 0,
        };
        let (shared, own) = self.split(|term| term.level() <= level);
        let shared = shared.range(geometry);
        match own.0[..] {
            [
                Term {
                    factors: (ALONG_X, None),
                    coefficient,
                },
            ] if level == Level::Warp && geometry.has_warps_in_rows() => {
                let (last, size) = (geometry.range(ALONG_X).high, i128::from(WARP_SIZE));
                let starts = Interval::between(0, last / size).times(Interval::only(size));
                let scaled = |part: Interval| part.times(Interval::only(coefficient.into()));
                (
                    shared.plus(scaled(starts)),
                    scaled(Interval::between(0, last.min(size - 1))),
                )
            }
            _ => (shared, own.range(geometry)),
        }
    }

    /// The terms that `other` has too, and those that it has not.
    pub fn shared_with(&self, other: &Self) -> (Self, Self) {
        self.split(|term| other.0.contains(term))
    }

    fn split(&self, is_first: impl Fn(&Term) -> bool) -> (Self, Self) {
        let (first, second) = self.0.iter().copied().partition(is_first);
        (Self(first), Self(second))
    }

    pub fn range(&self, geometry: &Geometry) -> Interval {
        self.0.iter().fold(Interval::only(0), |sum, term| {
            let coefficient = Interval::only(term.coefficient.into());
            let factors = term.positions().map(|position| geometry.range(position));
            sum.plus(factors.fold(coefficient, Interval::times))
        })
    }
}

impl Term {
    fn positions(self) -> impl Iterator<Item = Position> {
        std::iter::once(self.factors.0).chain(self.factors.1)
    }

    fn level(self) -> Level {
        Level::worst(self.positions().map(Level::of))
    }
}

/// In the order that people write: the block's part, then the thread's.
impl fmt::Display for Terms {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, term) in self.0.iter().rev().enumerate() {
            formatter.write_str(match (index, term.coefficient < 0) {
                (0, false) => "",
                (0, true) => "-",
                (_, false) => " + ",
                (_, true) => " - ",
            })?;
            if term.coefficient.unsigned_abs() != 1 {
                write!(formatter, "{} * ", term.coefficient.unsigned_abs())?;
            }
            write!(formatter, "{}", term.factors.0)?;
            if let Some(second) = term.factors.1 {
                write!(formatter, " * {second}")?;
            }
        }
        Ok(())
    }
}
