//! The checks of a bundle's shared memory.
//!
//! Its blocks mostly use the same formula, each in its own part. If that would not race in one block
//! with the threads that are active in any of them, it races in none.

use tgc_assembler::Width;

use crate::checks::Checker;
use crate::engine::Setback;
use crate::lanes::{Active, Form, FramePlace, Geometry, Output, Registers, Summary};
use crate::observer::Touch;

const INDEX: Output = Output {
    place: FramePlace(0),
    width: Width::Word,
    live_bit: 0,
};

impl Checker<'_> {
    #[inline(never)]
    pub(in crate::checks) fn check_bundled(&mut self, touch: &Touch, registers: &mut Registers) {
        let Some(claims) = &mut self.claims else {
            return;
        };
        let ((plan, grid, _), setbacks) = (&claims.attempt.launch, &claims.attempt.setbacks);
        if self.block.state.shared.check(touch, 0, registers).is_some() {
            return setbacks.raise(Setback::NeedsOrder);
        }
        if self.prepared.conflicts().is_quiet(touch.address) {
            return;
        }
        let single = claims.single.get_or_insert_with(|| {
            let mut single = Box::new(Registers::new(Geometry::new(grid.threads), registers.cpu));
            single.add_frame(&[0]);
            single
        });
        let stride = plan.shared_stride() as i64 >> (touch.words - 1);
        let Some(index) = common_index(
            registers.summary(touch.index),
            stride,
            [&registers.geometry, &single.geometry],
        ) else {
            return setbacks.raise(Setback::Bundled);
        };
        let mask = &registers.cpu.run(
            #[inline(always)]
            |_| touch.mask.fold(single.geometry.lanes),
        );
        single.set(INDEX, index, Active::only(mask));
        let touch = &Touch {
            mask,
            index: INDEX.place,
            value: None,
            ..*touch
        };
        if !self.block.proves(touch, single) {
            setbacks.raise(Setback::Bundled);
        }
    }
}

/// The index within a block's own part, if that is one formula for all the blocks.
#[inline(always)]
fn common_index(index: &Summary, stride: i64, [bundle, single]: [&Geometry; 2]) -> Option<Summary> {
    let is_stacked = |axis: usize| bundle.thread_indices[2].steps[axis] != 0;
    let step = |axis: usize| i64::from(index.steps[axis]) - i64::from(is_stacked(axis)) * stride;
    let is_common =
        index.form == Form::Affine && (0..3).all(|axis| !is_stacked(axis) || step(axis) == 0);
    is_common.then(|| Summary::affine(index.start().into(), [0, 1, 2].map(step), single))?
}
