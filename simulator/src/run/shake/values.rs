//! Other values for an array, which set equal elements apart and keep their signs.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use tgc_assembler::{Element, Number, Placement};

use super::saved::{Saved, addresses};

/// A float moves by this part of itself, which even a `float32` shows.
const FLOAT_STEP: f64 = 1.0 / 1024.0;
/// Equal elements are counted in a table of this size. Two values may share an entry.
const COUNTERS: usize = 1021;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    /// Each element moves away from 0 by as many steps as its position.
    Distinct,
    /// Of equal elements other than 0, half move by one step. So most conditions come out as before.
    Slight,
}

impl Change {
    /// Arrays that change together get a `number` each, so that they do not stay equal.
    pub fn apply(self, array: &Placement, number: u32, memory: &mut Saved) {
        let (element, mut counters) = (array.dtype.storage(), [0; COUNTERS]);
        for (position, address) in (0..).zip(addresses(array)) {
            let Some(words) = memory.words_mut(address, element.words()) else {
                continue;
            };
            let bits = (words.iter().rev()).fold(0, |bits, &word| bits << 32 | u64::from(word));
            let value = Number::from_bits(element, bits);
            let equals = &mut counters[FxBuildHasher.hash_one(bits) as usize % COUNTERS];
            let steps = match self {
                Self::Distinct if element == Element::Bool => thue_morse(position),
                Self::Distinct => (position + 1) * (number + 1),
                Self::Slight if value.as_f64() == 0.0 => 0,
                Self::Slight => thue_morse(*equals),
            };
            *equals += 1;
            let bits = self.moved(value, element, steps).cast(element).bits();
            for (index, word) in words.iter_mut().enumerate() {
                *word = (bits >> (32 * index)) as u32;
            }
        }
    }

    fn moved(self, value: Number, element: Element, steps: u32) -> Number {
        let float = value.as_f64();
        let steps = i64::from(steps) * if float < 0.0 { -1 } else { 1 };
        if element == Element::Bool {
            Number::Int64(value.as_i64() ^ steps)
        } else if element.is_float() {
            let least = if self == Self::Distinct { 1.0 } else { 0.0 };
            let step = (float.abs().min(f64::MAX) * FLOAT_STEP).max(least);
            Number::Float64(float + steps as f64 * step)
        } else {
            Number::Int64(value.as_i64().wrapping_add(steps))
        }
    }
}

/// 0 or 1, each half of the time, and with no period that a stride could hit.
fn thue_morse(position: u32) -> u32 {
    position.count_ones() % 2
}
