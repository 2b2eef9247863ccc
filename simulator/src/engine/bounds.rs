//! The instructions that test something, and the arithmetic that can go wrong.

use tgc_assembler::{Intrinsic, Operand, Width};
use tgc_diagnostics::Code;

use super::{Arithmetic, Block, Context, Launch, Start, Stop, fault};
use crate::decode::{Bound, Input};
use crate::lanes::{FramePlace, Interval};
use crate::observer::Observer;

impl Block {
    #[inline(always)]
    pub(super) fn check_bound(&mut self, bound: &Bound, launch: &Launch) -> Result<(), Stop> {
        let is_plainly_inside = |&(index, size): &(Input, FramePlace)| {
            let (index, size) = (
                self.registers.summary(index.place),
                self.registers.summary(size),
            );
            index.is_narrow()
                & (index.interval.low >= 0)
                & (index.interval.high < size.interval.low)
        };
        if bound.checks.iter().all(is_plainly_inside) {
            return Ok(());
        }
        self.check_bound_closely(bound, launch)
    }

    #[inline(never)]
    fn check_bound_closely(&mut self, bound: &Bound, launch: &Launch) -> Result<(), Stop> {
        let (registers, mask) = (&mut self.registers, &self.schedule.running.mask);
        let all_inside = bound.checks.iter().all(|&(Input { place, width }, size)| {
            let (is_uniform, least) = (
                registers.summary(size).is_uniform(),
                registers.summary(size).interval.low,
            );
            if width == Width::Double && !registers.summary(place).is_narrow() {
                let is_outside = |index: i64, _| (index < 0) | (index >= least.into());
                registers.test([place; 2], mask, is_outside).is_empty()
            } else if is_uniform {
                let high = least.saturating_sub(1);
                registers.is_within(place, Interval { low: 0, high }, mask)
            } else {
                let is_outside = |index: i32, size| (index < 0) | (index >= size);
                registers.test([place, size], mask, is_outside).is_empty()
            }
        });
        if all_inside {
            return Ok(());
        }
        let bad_dimension = |lane: usize| {
            let is_outside = |&(index, size): &(Input, FramePlace)| {
                let size = registers.integer(size, lane).into();
                !(0..size).contains(&index.integer(registers, lane).as_i64())
            };
            Some(bound.axes[bound.checks.iter().position(is_outside)?])
        };
        let outside = mask.filter(|lane| bad_dimension(lane).is_some());
        match outside.first().and_then(bad_dimension) {
            Some(dimension) => Err(self.bad_index(bound, &outside, dimension, launch)),
            None => Ok(()),
        }
    }

    #[inline(never)]
    pub(super) fn check_assertion<O: Observer>(
        &mut self,
        condition: FramePlace,
        values: &[Input],
        context: &mut Context<O>,
    ) -> Result<(), Stop> {
        if self.registers.summary(condition).interval.low > 0 {
            return Ok(());
        }
        let mask = &self.schedule.running.mask;
        let failing = self.registers.lanes_holding(condition, 0, mask);
        let Some(lane) = failing.first() else {
            return Ok(());
        };
        let (launch, mut message) = (context.launch, String::new());
        if let Operand::Format(format) =
            &launch.prepared.program.code[self.address() as usize].operands[1]
        {
            self.format(format, values, lane, context, &mut message)?;
        }
        let diagnostic = self
            .diagnostic(Code::AssertionFailed, message, launch)
            .in_thread(failing.extent().start);
        Err(fault(diagnostic.caption(format!(
            "this fails in {}",
            self.name_threads(&failing, launch)
        ))))
    }

    #[inline(never)]
    pub(super) fn check_assigned<O: Observer>(
        &mut self,
        flag: FramePlace,
        context: &mut Context<O>,
    ) {
        let launch = context.launch;
        if !launch.settings.checks || self.registers.summary(flag).interval.low > 0 {
            return;
        }
        let mask = &self.schedule.running.mask;
        let missing = self.registers.lanes_holding(flag, 0, mask);
        // Later reads of the same variable only follow from the first.
        if !missing.is_empty()
            && context.findings.is_first_unassigned(
                self.schedule.running.frame.routine,
                self.quoted_name(launch),
            )
        {
            context
                .findings
                .report(self.address(), self.unassigned(&missing, launch));
        }
    }

    /// Runs an instruction that its fast path declined.
    #[inline(never)]
    pub(super) fn compute_carefully<O: Observer>(
        &mut self,
        arithmetic: &Arithmetic,
        context: &mut Context<O>,
    ) -> Result<(), Stop> {
        let (launch, address) = (context.launch, self.address());
        if context.findings.has_overflowed(address)
            && arithmetic.quickly(&mut self.registers, self.schedule.active(), false)
        {
            return Ok(());
        }
        match arithmetic.lane_by_lane(&mut self.registers, self.schedule.active()) {
            Err((why, culprit)) => return Err(self.undefined(arithmetic, why, &culprit, launch)),
            Ok(Some(culprit))
                if launch.settings.checks && !context.findings.has_overflowed(address) =>
            {
                let finding = match (arithmetic.intrinsic, launch.start) {
                    // In Python, counting from the end is everyday.
                    (Some(Intrinsic::WrapIndex), Start::Host) => return Ok(()),
                    (Some(Intrinsic::WrapIndex), _) => self.negative_index(&culprit, launch),
                    _ => self.overflow(arithmetic, &culprit, launch),
                };
                context.findings.report(address, finding);
            }
            Ok(_) => {}
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn note_atomic_overflow<O: Observer>(
        &self,
        wrapped: Option<usize>,
        context: &mut Context<O>,
    ) {
        if let Some(lane) = wrapped
            && context.launch.settings.checks
            && !context.findings.has_overflowed(self.address())
        {
            context
                .findings
                .report(self.address(), self.atomic_overflow(lane, context.launch));
        }
    }
}
