//! The elements of one array that one core's blocks have read and written.

use std::ops::Range;

use smallvec::SmallVec;
use tgc_diagnostics::Usage;

use super::bits::{GROUP, for_each_group};
use crate::lanes::{Form, Mask, Registers};
use crate::observer::Touch;

/// How many of a block's formulas are remembered.
const RECENT: usize = 8;

#[derive(Default)]
pub(super) struct ArrayClaims {
    /// A bit for each element. Each set is empty until it is first needed.
    pub read: Vec<u64>,
    pub written: Vec<u64>,
    /// The words in each size of element so far, or-ed together.
    pub sizes: u32,
    pub has_atomics: bool,
    /// Some words that the backup is known to have.
    pub saved: Range<usize>,
    /// Of the running block, the oldest first.
    recent: SmallVec<[Formula; RECENT]>,
}

/// An index, and the threads that own the elements which it gives them.
struct Formula {
    first: i32,
    steps: [i32; 3],
    owners: Mask,
}

impl ArrayClaims {
    pub fn start_block(&mut self) {
        self.recent.clear();
    }

    /// Notes a load or a store. Says whether each of its elements is surely used by just one thread.
    #[inline(always)]
    pub fn claim(&mut self, touch: &Touch, registers: &mut Registers) -> bool {
        let (index, mask) = (registers.summary(touch.index), touch.mask);
        let (first, steps) = (touch.origin.wrapping_add(index.start()), index.steps);
        if index.form == Form::Lanes {
            return self.add(touch, mask, registers);
        }
        let same = |it: &&mut Formula| it.first == first && it.steps == steps;
        let Some(formula) = self.recent.iter_mut().find(same) else {
            if self.recent.len() == RECENT {
                self.recent.remove(0);
            }
            let owners = mask.clone();
            self.recent.push(Formula {
                first,
                steps,
                owners,
            });
            return self.add(touch, mask, registers);
        };
        let owners = &mut formula.owners;
        let newcomers = Mask::from_warps(mask.span(), |warp| mask.warp(warp) & !owners.warp(warp));
        owners.add(&newcomers);
        let is_alone = newcomers.is_empty() || self.add(touch, &newcomers, registers);
        self.add(touch, mask, registers);
        is_alone
    }

    /// Says whether the threads' elements all differ, and none had been used.
    #[inline(never)]
    fn add(&mut self, touch: &Touch, mask: &Mask, registers: &mut Registers) -> bool {
        let (own, other) = match touch.usage {
            Usage::Read => (&mut self.read, &self.written[..]),
            _ => (&mut self.written, &self.read[..]),
        };
        if own.is_empty() {
            *own = vec![0; touch.buffer.len().div_ceil(GROUP << (touch.words - 1))];
        }
        let (own, mut used) = (&mut own[..], 0);
        let is_crowded = registers.summary(touch.index).is_uniform() && mask.count() > 1;
        for_each_group(
            (touch, mask),
            registers,
            #[inline(always)]
            |group, bits| {
                used |= (own[group] | other.get(group).unwrap_or(&0)) & bits;
                own[group] |= bits;
            },
        );
        used == 0 && !is_crowded
    }

    /// Takes in another core's claims. False if either core wrote an element that the other used.
    pub fn join(&mut self, other: Self) -> bool {
        self.sizes |= other.sizes;
        self.has_atomics |= other.has_atomics;
        let meet = |a: &[u64], b: &[u64]| a.iter().zip(b).fold(0, |bits, (a, b)| bits | a & b) != 0;
        let is_apart = !(meet(&self.written, &other.written)
            || meet(&self.written, &other.read)
            || meet(&self.read, &other.written));
        for (ours, theirs) in [
            (&mut self.read, other.read),
            (&mut self.written, other.written),
        ] {
            match ours.is_empty() {
                true => *ours = theirs,
                false => ours.iter_mut().zip(theirs).for_each(|(a, b)| *a |= b),
            }
        }
        is_apart && self.is_used_in_one_way()
    }

    /// Whether it has only atomics, or only loads and stores of one size.
    #[inline(always)]
    pub fn is_used_in_one_way(&self) -> bool {
        self.sizes.count_ones() + u32::from(self.has_atomics) <= 1
    }
}
