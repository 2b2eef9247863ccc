//! What a bundle does otherwise than a single block. `run/bundle.rs` says when one is made.
//!
//! Its blocks follow each other along x, and are stacked along the z axis of its threads. Each has a
//! part of the bundle's shared memory, though all see the same addresses.

use tgc_assembler::Width;

use super::{Block, Context, Launch, Stop, fault};
use crate::decode::{Access, INDEX_TEMPORARY, VALUE_TEMPORARY};
use crate::lanes::{Form, Interval, Summary};
use crate::observer::Observer;

impl Block {
    #[inline(always)]
    pub(super) fn is_bundle(&self, launch: &Launch) -> bool {
        self.registers.geometry.threads[2] != launch.grid.threads[2]
    }

    /// For a block that has just started.
    pub fn limit_steps(&mut self, most: u64) {
        self.steps.start_roughly(most);
    }

    /// The words of shared memory that it needs.
    pub(super) fn shared_words(&self, launch: &Launch) -> usize {
        match self.is_bundle(launch) {
            true => launch.plan.shared_stride() * self.registers.geometry.threads[2] as usize,
            false => launch.plan.shared_words as usize,
        }
    }

    /// Moves each thread's index to its own block's part of shared memory.
    #[inline(never)]
    pub(super) fn access_in_bundle<O: Observer>(
        &mut self,
        access: &Access,
        context: &mut Context<O>,
    ) -> Result<(), Stop> {
        let plan = context.launch.plan;
        if let Some(lane) = self.first_outside(access, plan.shared_words as i64) {
            return Err(fault(self.bad_address(access, lane, context)));
        }
        let (registers, active) = (&mut self.registers, self.schedule.active());
        let (index, geometry) = (*registers.summary(access.index), &registers.geometry);
        let stride = plan.shared_stride() as i64 >> (access.element.words() - 1);
        let offsets = geometry.thread_indices[2]
            .steps
            .map(|it| i64::from(it) * stride);
        let steps = std::array::from_fn(|axis| i64::from(index.steps[axis]) + offsets[axis]);
        match Summary::affine(index.start().into(), steps, geometry) {
            Some(moved) if index.form != Form::Lanes => {
                registers.set(INDEX_TEMPORARY, moved, active)
            }
            _ => {
                let offsets =
                    Summary::affine(0, offsets, geometry).expect("shared memory is small");
                registers.set(VALUE_TEMPORARY, offsets, active);
                let inputs = [access.index, VALUE_TEMPORARY.place, VALUE_TEMPORARY.place];
                registers.map(inputs, active.mask, |index: i32, offset: i32, _| {
                    index.wrapping_add(offset)
                });
                let Interval { low, high } = index.interval;
                let interval = Interval::exactly(
                    low.into(),
                    i64::from(high) + i64::from(offsets.interval.high),
                );
                registers.commit_as(
                    Width::Word,
                    INDEX_TEMPORARY,
                    interval.unwrap_or(Interval::ANY),
                    active,
                );
            }
        }
        let index = INDEX_TEMPORARY.place;
        self.access_directly(&Access { index, ..*access }, context)
    }

    /// The first thread whose element does not lie in so many words.
    #[inline(always)]
    fn first_outside(&mut self, access: &Access, words: i64) -> Option<usize> {
        let (registers, mask) = (&mut self.registers, &self.schedule.running.mask);
        let (base, size) = (
            *registers.summary(access.base),
            i64::from(access.element.words()),
        );
        let (start, shift) = (i64::from(base.start()), access.element.words() - 1);
        let allowed = Interval::clamped(-(start >> shift), ((words - start) >> shift) - 1);
        if base.is_uniform() && registers.is_within(access.index, allowed, mask) {
            return None;
        }
        let is_outside = move |base: i32, index: i32| {
            let word = i64::from(base) + i64::from(index) * size;
            (word < 0) | (word + size > words)
        };
        registers
            .test([access.base, access.index], mask, is_outside)
            .first()
    }
}
