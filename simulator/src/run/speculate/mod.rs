//! Runs a checked launch on every core, with the result of running its blocks in order.
//!
//! This is optimistic concurrency control, as in Kung and Robinson's "On Optimistic Methods for
//! Concurrency Control" (1981). An *attempt* runs all the blocks, in any order, and is kept only if
//! their claims on global memory do not meet and nothing new is found. Otherwise it is undone, and
//! the blocks take their turns in `grid`. So every report comes from a run in order.

mod cores;
mod forecast;

use std::sync::Arc;

use super::bundle::Bundle;
use super::grid::Blocks;
use super::{Machine, Order, workers};
use crate::checks::{Method, Tally};
use crate::engine::{Deferred, Setback, Stop, Turns};
pub(crate) use forecast::Forecast;

impl Machine<'_> {
    /// For a launch that has just started. If an attempt is kept, no block is left to run.
    pub(super) fn speculate(&mut self, order: &Order, blocks: &mut Blocks) -> Result<(), Stop> {
        let count = order.grid.blocks.iter().product();
        if !(self.may_speculate(order) && self.forecast(order).is_promising(count)) {
            return Ok(());
        }
        while let Some(method) = self.choose_method(order) {
            let Some(setback) = self.attempt(method, order, blocks)? else {
                return Ok(());
            };
            self.outcome.attempts.undone += 1;
            self.monitor.restart_launch();
            if !self.forecast(order).learn(setback) {
                break;
            }
        }
        self.forecast(order).disappoint();
        Ok(())
    }

    /// For a launch that has run, by whatever means.
    pub(super) fn update_forecast(&mut self, order: &Order, blocks: &Blocks) {
        if self.may_speculate(order) {
            let count = order.grid.blocks.iter().product();
            self.forecast(order).launch_ends(count, blocks.dispatches());
        }
    }

    fn forecast(&mut self, order: &Order) -> &mut Forecast {
        self.forecasts.entry(order.plan.routine).or_default()
    }

    /// A tool, a budget or a limit on work would all notice the order.
    fn may_speculate(&self, order: &Order) -> bool {
        let settings = self.settings;
        order.grid.blocks != [1; 3]
            && order.kernel.is_some()
            && order.plan.has_independent_blocks()
            && (self.checker.is_some() && self.tool.is_none() && settings.turns == Turns::default())
            && (settings.budget.is_none() && settings.max_work.is_none() && !settings.is_in_order)
    }

    /// `None` if no method would be quicker than a run in order, or fit beside the arrays.
    fn choose_method(&mut self, order: &Order) -> Option<Method> {
        let (count, bundle) = (
            order.grid.blocks.iter().product(),
            Bundle::size(&self.describe(order)),
        );
        let cores = workers::count(self.settings.jobs);
        let best = self.forecast(order).method(count, cores, bundle);
        let has_atomics = order.plan.has_global_atomic;
        // On one core, shadow cells and deferred atomics would only add to what a run in order does.
        let fewest = if best.has_shadows || has_atomics {
            2
        } else {
            1
        };
        let mut methods = (fewest..=best.cores)
            .rev()
            .map(|cores| Method { cores, ..best });
        methods.find(|&method| self.bytes_for(method, order) <= self.device.bytes_free())
    }

    fn bytes_for(&self, method: Method, order: &Order) -> u64 {
        let logs = u64::from(order.plan.has_global_atomic) * (method.cores as u64 + 1);
        let checks = self
            .checker
            .as_ref()
            .map_or(0, |it| it.bytes_for(method, &self.device.memory));
        checks + logs * Deferred::MOST_BYTES as u64
    }

    /// Gives the setback, if the attempt had to be undone.
    fn attempt(
        &mut self,
        method: Method,
        order: &Order,
        blocks: &mut Blocks,
    ) -> Result<Option<Setback>, Stop> {
        let (launch, bytes) = (&self.describe(order), self.bytes_for(method, order));
        let (memory, backups) = (&self.device.memory, &mut self.device.backups);
        let checker = self.checker.as_mut().expect("the run is checked");
        let scene = (Arc::clone(&order.plan), order.grid, order.arguments.clone());
        let Some(attempt) = checker.attempt((method, scene), memory, backups) else {
            return Ok(Some(Setback::NeedsOrder));
        };
        let work = cores::run(&attempt, (launch, memory), &self.findings, self.spares);

        let setback = attempt.setbacks.gravest();
        let tally = setback
            .is_none()
            .then(|| Tally::join(work.tallies))
            .flatten();
        let kept = tally.filter(|_| self.findings.join(work.atomic_findings, work.findings));
        let (is_kept, words_moved) = (kept.is_some(), attempt.words_moved() as u64);
        if !is_kept {
            attempt.undo(memory);
        }
        *backups = checker.conclude(attempt, kept);
        self.outcome.attempts.most_bytes = self.outcome.attempts.most_bytes.max(bytes);
        if let Some((_, stop)) = work.cancelled {
            return Err(stop);
        }
        if !is_kept {
            return Ok(setback.or(Some(Setback::NeedsOrder)));
        }
        blocks.skip(work.instructions, work.dispatches);
        self.outcome
            .attempts
            .keep(method.cores > 1, method.bundle > 1);
        // To copy a word, or to clear and compare a word of claims, costs about one thread's instruction.
        match words_moved > work.instructions {
            true => self.forecast(order).disappoint(),
            false => self.forecast(order).confirm(),
        }
        Ok(None)
    }
}
