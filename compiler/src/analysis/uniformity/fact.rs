//! What is known of one value: it is `terms + rest`, where the terms are a formula in the thread's
//! position, and the rest is a number of which only the uniformity and the range are known.
//!
//! | Value | Terms | Rest |
//! | --- | --- | --- |
//! | `2 * threadIdx.x + 1` | `2 * threadIdx.x` | 1 |
//! | `threadIdx.x + n` | `threadIdx.x` | the same across the grid |
//! | `a[threadIdx.x]` | none | divergent |

use tgc_assembler::limits::WARP_SIZE;
use tgc_assembler::{Element, Position, PositionKind, Type};

use super::Terms;
use crate::interval::Interval;

/// Among which threads a value is the same. A later level promises less.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Level {
    #[default]
    Grid,
    Block,
    Warp,
    Divergent,
}

impl Level {
    pub(crate) const DIFFERING: [Self; 3] = [Self::Block, Self::Warp, Self::Divergent];

    pub(super) fn of(position: Position) -> Self {
        match position.kind {
            PositionKind::ThreadIndex => Self::Divergent,
            PositionKind::BlockIndex => Self::Block,
            PositionKind::BlockSize | PositionKind::GridSize => Self::Grid,
        }
    }

    /// The level of what is made from values at these levels.
    pub(super) fn worst(levels: impl IntoIterator<Item = Self>) -> Self {
        levels.into_iter().fold(Self::Grid, Self::max)
    }

    /// What disagrees, when a value is at this level.
    pub(crate) fn member(self) -> &'static str {
        match self {
            Self::Divergent => "thread",
            Self::Warp => "warp",
            Self::Grid | Self::Block => "block",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fact {
    pub(super) terms: Terms,
    pub(super) rest: Interval,
    pub(super) rest_level: Level,
    /// False if the sum may have wrapped round. Terms still cancel then, but order is lost.
    pub(super) is_exact: bool,
    /// Of the whole value.
    pub(super) range: Interval,
    /// An array's size in each dimension: `m[t]` is divergent, and `len(m[t])` is not.
    pub(super) sizes: Vec<Fact>,
}

impl Fact {
    pub fn constant(number: i128) -> Self {
        Self::opaque(Level::Grid, Interval::only(number))
    }

    /// A value with no formula.
    pub fn opaque(level: Level, range: Interval) -> Self {
        Self {
            terms: Terms::default(),
            rest: range,
            rest_level: range.constant().map_or(level, |_| Level::Grid),
            is_exact: true,
            range,
            sizes: Vec::new(),
        }
    }

    /// Any value of a type.
    pub fn unknown(level: Level, of: Type) -> Self {
        match of {
            Type::Scalar(_) => Self::opaque(level, Interval::of_type(of)),
            Type::Array(array) => {
                let size = Self::opaque(level, Interval::SIZE);
                Self::array(level, vec![size; array.dimensions.into()])
            }
        }
    }

    pub fn array(level: Level, sizes: Vec<Self>) -> Self {
        Self {
            sizes,
            ..Self::opaque(level, Interval::ANY)
        }
    }

    pub(super) fn position(position: Position, geometry: &Geometry) -> Self {
        let fact = Self {
            terms: Terms::of(position),
            range: geometry.range(position),
            ..Self::constant(0)
        };
        fact.simplified()
    }

    pub fn level(&self) -> Level {
        let own = self.rest_level.max(self.terms.level());
        self.sizes.iter().map(Self::level).fold(own, Level::max)
    }

    /// The affine form, as in `4 * threadIdx.x + 1`, if there is one.
    pub fn formula(&self) -> Option<String> {
        let terms = &self.terms;
        if terms.is_empty() {
            return self.range.constant().map(|number| number.to_string());
        }
        Some(match (self.rest.constant(), self.rest_level) {
            (Some(0), _) => terms.to_string(),
            (Some(number @ ..0), _) => format!("{terms} - {}", -number),
            (Some(number), _) => format!("{terms} + {number}"),
            (None, Level::Grid) => format!("{terms} + (uniform)"),
            (None, Level::Warp) => format!("{terms} + (warp-uniform)"),
            (None, _) => format!("{terms} + (block-uniform)"),
        })
    }

    /// Drops a formula that says nothing.
    pub(super) fn simplified(self) -> Self {
        let is_idle = self.terms.is_empty() || self.rest_level == Level::Divergent;
        if self.sizes.is_empty() && (is_idle || self.range.constant().is_some()) {
            return Self::opaque(self.level(), self.range);
        }
        self
    }

    /// The value as seen by threads that may have got it on different paths or in different rounds.
    /// A constant, or a formula with a constant rest, is the same wherever it was computed.
    pub(super) fn raised(mut self, level: Level) -> Self {
        if self.rest.constant().is_none() {
            self.rest_level = self.rest_level.max(level);
        }
        self.sizes = self.sizes.into_iter().map(|it| it.raised(level)).collect();
        self.simplified()
    }

    /// One of two values, where all threads take the same one. Terms that only one of them has
    /// become part of the rest.
    pub(super) fn either(&self, other: &Self) -> Self {
        let (terms, own) = self.terms.shared_with(&other.terms);
        let (_, others) = other.terms.shared_with(&self.terms);
        let rest = |fact: &Self, terms: &Terms| fact.rest.plus(terms.range(&Geometry::default()));
        let levels = [
            self.rest_level,
            other.rest_level,
            own.level(),
            others.level(),
        ];
        let sizes = self.sizes.iter().zip(&other.sizes);
        let fact = Self {
            terms,
            rest: rest(self, &own).union(rest(other, &others)),
            rest_level: Level::worst(levels),
            is_exact: self.is_exact && other.is_exact,
            range: self.range.union(other.range),
            sizes: sizes.map(|(a, b)| a.either(b)).collect(),
        };
        fact.simplified()
    }

    /// Allows for `next` as well, and for wherever further rounds of a loop may take it.
    pub(super) fn widened(&self, next: &Self, limits: Interval) -> Self {
        let mut fact = self.either(next);
        fact.range = fact.range.widened(self.range, limits);
        fact.rest = fact.rest.widened(self.rest, Interval::VAST);
        for (size, before) in fact.sizes.iter_mut().zip(&self.sizes) {
            *size = before.widened(size, Interval::of(Element::Int32));
        }
        fact.simplified()
    }
}

/// The sizes of a launch on each axis, where they are known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Geometry {
    pub blocks: [Option<u32>; 3],
    pub threads: [Option<u32>; 3],
    /// Blocks are taken to have one dimension, since the kernel looks at no other. Only the level
    /// of a warp rests on this, and no finding does.
    pub has_one_row: bool,
}

impl Geometry {
    pub(super) fn range(&self, position: Position) -> Interval {
        use PositionKind::*;
        let sizes = match position.kind {
            ThreadIndex | BlockSize => self.threads,
            BlockIndex | GridSize => self.blocks,
        };
        Interval::of_position(position.kind, sizes[usize::from(position.axis)])
    }

    /// Whether `threadIdx.x` is the lane plus a multiple of 32 that its whole warp shares.
    pub(super) fn has_warps_in_rows(&self) -> bool {
        let [width, height, depth] = self.threads;
        self.has_one_row
            || (height, depth) == (Some(1), Some(1))
            || width.is_some_and(|width| width % WARP_SIZE == 0)
    }

    /// A block of one thread always agrees with itself, and so do one of one warp and a grid of one block.
    pub(super) fn effective(&self, mut level: Level) -> Level {
        if self.threads == [Some(1); 3] {
            level = level.min(Level::Block);
        }
        let threads: Option<u64> = self
            .threads
            .iter()
            .map(|size| size.map(u64::from))
            .product();
        if level == Level::Warp && threads.is_some_and(|threads| threads <= WARP_SIZE.into()) {
            level = Level::Block;
        }
        if self.blocks == [Some(1); 3] && level == Level::Block {
            level = Level::Grid;
        }
        level
    }
}
