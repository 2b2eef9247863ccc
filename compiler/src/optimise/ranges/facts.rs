//! What is known of the integers at one place in a function?
//!
//! Each is a [`Term`]: an unknown plus a constant. Facts are about the unknowns, so what a branch
//! shows of `i + 1` also holds of `i`. There are two kinds: an interval for one unknown, and
//! `x - y <= c` for two, which is how `i < len(a)` is kept when neither is known.

use rustc_hash::FxHashMap;
use tgc_assembler::Opcode;

use crate::interval::Interval;
use crate::ir::{BlockId, Dominators, ValueId};
use crate::optimise::scoped::Scoped;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Unknown {
    /// Makes a constant a term like any other.
    Zero,
    Value(ValueId),
    Size {
        array: ValueId,
        axis: u8,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Term {
    unknown: Unknown,
    offset: i128,
}

impl Term {
    pub const ZERO: Self = Self::of(Unknown::Zero);

    pub const fn of(unknown: Unknown) -> Self {
        Self { unknown, offset: 0 }
    }

    /// The value to which it adds its constant.
    pub fn value(self) -> Option<ValueId> {
        match self.unknown {
            Unknown::Value(value) => Some(value),
            _ => None,
        }
    }

    pub fn plus(self, number: i128) -> Self {
        Self {
            offset: self.offset + number,
            ..self
        }
    }
}

pub(super) struct Facts<'a> {
    /// What holds wherever an unknown exists.
    defined: FxHashMap<Unknown, Interval>,
    narrowed: Scoped<'a, Unknown, Interval>,
    /// The most that the first can exceed the second by.
    differences: Scoped<'a, (Unknown, Unknown), i128>,
}

impl<'a> Facts<'a> {
    pub fn new(dominators: &'a Dominators) -> Self {
        Self {
            defined: FxHashMap::default(),
            narrowed: Scoped::new(dominators),
            differences: Scoped::new(dominators),
        }
    }

    pub fn enter(&mut self, block: BlockId) {
        self.narrowed.enter(block);
        self.differences.enter(block);
    }

    pub fn define(&mut self, unknown: Unknown, interval: Interval) -> Term {
        self.defined.insert(unknown, interval);
        Term::of(unknown)
    }

    pub fn interval(&self, term: Term) -> Interval {
        let interval = match term.unknown {
            Unknown::Zero => Interval::only(0),
            // Only a size can be without a definition.
            unknown => (self.narrowed.get(&unknown))
                .or_else(|| self.defined.get(&unknown).copied())
                .unwrap_or(Interval::SIZE),
        };
        interval.shift(term.offset)
    }

    /// The most that `a - b` can be.
    fn most_difference(&self, a: Term, b: Term) -> i128 {
        if a.unknown == b.unknown {
            return a.offset - b.offset;
        }
        let apart = self.interval(a).high - self.interval(b).low;
        let learnt = self.differences.get(&(a.unknown, b.unknown));
        learnt.map_or(apart, |most| apart.min(most + a.offset - b.offset))
    }

    pub fn is_at_most(&self, a: Term, b: Term) -> bool {
        self.most_difference(a, b) <= 0
    }

    /// Whether a comparison is certainly true.
    pub fn proves(&self, comparison: Opcode, a: Term, b: Term) -> bool {
        use Opcode::*;
        match comparison {
            Less => self.is_at_most(a.plus(1), b),
            LessEqual => self.is_at_most(a, b),
            Greater => self.is_at_most(b.plus(1), a),
            GreaterEqual => self.is_at_most(b, a),
            Equal => self.is_at_most(a, b) && self.is_at_most(b, a),
            NotEqual => self.proves(Less, a, b) || self.proves(Greater, a, b),
            _ => false,
        }
    }

    /// Learns that a comparison is true from here on.
    pub fn assume(&mut self, comparison: Opcode, a: Term, b: Term) {
        use Opcode::*;
        match comparison {
            Less => self.assume_at_most(a.plus(1), b),
            LessEqual => self.assume_at_most(a, b),
            Greater => self.assume_at_most(b.plus(1), a),
            GreaterEqual => self.assume_at_most(b, a),
            Equal => {
                self.assume_at_most(a, b);
                self.assume_at_most(b, a);
            }
            NotEqual if self.is_at_most(a, b) => self.assume(Less, a, b),
            NotEqual if self.is_at_most(b, a) => self.assume(Greater, a, b),
            _ => {}
        }
    }

    fn assume_at_most(&mut self, a: Term, b: Term) {
        if self.is_at_most(a, b) {
            return;
        }
        let between = Interval::between(self.interval(a).low, self.interval(b).high);
        for term in [a, b] {
            let narrowed = self.interval(term).narrow(between);
            self.narrowed
                .set(term.unknown, narrowed.shift(-term.offset));
        }
        self.differences
            .set((a.unknown, b.unknown), b.offset - a.offset);
    }
}

/// The comparison of integers that is true when this one is false.
pub(super) fn opposite(comparison: Opcode) -> Option<Opcode> {
    use Opcode::*;
    Some(match comparison {
        Less => GreaterEqual,
        LessEqual => Greater,
        Greater => LessEqual,
        GreaterEqual => Less,
        Equal => NotEqual,
        NotEqual => Equal,
        _ => return None,
    })
}
