//! Warp operations for which no lane has to wait, on whole rows of registers.

use tgc_assembler::{Collective, Shuffle, WarpOperation, Width};

use crate::decode::WarpStep;
use crate::engine::{Block, Context};
use crate::lanes::{Active, Interval, Lane, Output, Registers, Summary, WARP, lanes_of};
use crate::observer::Observer;

impl Block {
    /// `LANEID`, `LANESBELOW` or `ACTIVEMASK`.
    #[inline(never)]
    pub(in crate::engine) fn ask_warp(&mut self, question: WarpOperation, output: Output) {
        let (registers, active) = (&mut self.registers, self.schedule.active());
        match question {
            WarpOperation::Lane => {
                let high = WARP as i32 - 1;
                let lanes = std::array::from_fn(|lane| lane as i32);
                set_warps(
                    registers,
                    (output, Interval { low: 0, high }),
                    active,
                    |_| lanes,
                );
            }
            WarpOperation::LanesBelow => {
                let below = std::array::from_fn(|lane| !(-1 << lane));
                set_warps(registers, (output, Interval::ANY), active, |_| below);
            }
            _ => {
                let running = |warp| [active.mask.warp(warp) as i32; WARP];
                set_warps(registers, (output, Interval::ANY), active, running);
            }
        }
    }

    /// The fast path of a collective. It declines unless there is one mask, the running lanes of
    /// each warp are just those that it expects, and no value is undefined.
    #[inline(always)]
    pub(super) fn pass_together<O: Observer>(
        &mut self,
        step: &WarpStep,
        context: &mut Context<O>,
    ) -> bool {
        let (registers, active) = (&mut self.registers, self.schedule.active());
        let (mask, running) = (*registers.summary(step.mask), active.mask);
        let warps = || running.span().filter(|&warp| running.warp(warp) != 0);
        let is_all_here = |number: usize| {
            let warp = &self.warps[number];
            warp.waiting == 0 && warp.expected(mask.start() as u32) == running.warp(number)
        };
        if !(mask.is_uniform() && warps().all(is_all_here) && self.undefined.is_empty()) {
            return false;
        }
        match (step.collective, step.output) {
            (Collective::Shuffle(shuffle), Some(output)) => {
                return shuffle_rows(registers, shuffle, (step, output), active);
            }
            (Collective::Vote(vote), Some(output)) => {
                let noes = registers.lanes_holding(step.value, 0, running);
                let result = |warp| {
                    let voters = running.warp(warp);
                    [vote.result(voters, voters & !noes.warp(warp)) as i32; WARP]
                };
                set_warps(registers, (output, Interval::ANY), active, result);
            }
            (Collective::Barrier, _) => {
                warps().for_each(|warp| context.observer.warp_barrier(warp, running.warp(warp)))
            }
            _ => return false,
        }
        true
    }
}

#[inline(always)]
fn set_warps(
    registers: &mut Registers,
    (output, interval): (Output, Interval),
    active: Active,
    lanes: impl Fn(usize) -> [i32; WARP],
) {
    let (spare, _) = registers.spare::<i32>();
    for warp in active.mask.span() {
        spare[warp * WARP..][..WARP].copy_from_slice(&lanes(warp));
    }
    registers.commit(output, interval, active);
}

/// False, having done nothing, if a lane reads one that is not running.
fn shuffle_rows(
    registers: &mut Registers,
    shuffle: Shuffle,
    (step, output): (&WarpStep, Output),
    active: Active,
) -> bool {
    let reads_running_lanes = |warp: usize| {
        let running = active.mask.warp(warp);
        running == u32::MAX
            || lanes_of(running).all(|lane| {
                let selector = registers.integer(step.selector, warp * WARP + lane);
                running >> shuffle.source(lane, selector) & 1 != 0
            })
    };
    if !active.mask.span().all(reads_running_lanes) {
        return false;
    }
    let value: Summary = *registers.summary(step.value);
    if value.is_uniform() {
        registers.copy_from(registers.frame, step.value, output, active);
    } else if step.width == Width::Word || value.is_narrow() {
        permute::<i32>(registers, shuffle, step, active);
        registers.commit_as(Width::Word, output, value.interval, active);
    } else {
        permute::<i64>(registers, shuffle, step, active);
        registers.commit(output, value.interval, active);
    }
    true
}

/// Puts what each lane reads in the spare row.
fn permute<T: Lane>(registers: &mut Registers, shuffle: Shuffle, step: &WarpStep, active: Active) {
    let common = *registers.summary(step.selector);
    let (is_common, distance) = (common.is_uniform(), common.start() as u32 as usize % WARP);
    let inputs = [step.value, step.selector, step.selector];
    let ((values, selectors, _), spare) = registers.operands::<T, i32, T>(inputs);
    for warp in active.mask.span() {
        let (from, to) = (values.warp(warp), &mut spare[warp]);
        match shuffle {
            Shuffle::Index if is_common => *to = [from[distance]; WARP],
            Shuffle::Up if is_common => {
                *to = *from;
                to[distance..].copy_from_slice(&from[..WARP - distance]);
            }
            Shuffle::Down if is_common => {
                *to = *from;
                to[..WARP - distance].copy_from_slice(&from[distance..]);
            }
            Shuffle::Butterfly if is_common => {
                *to = std::array::from_fn(|lane| from[(lane ^ distance) % WARP])
            }
            _ => {
                let selectors = selectors.warp(warp);
                *to = std::array::from_fn(|lane| from[shuffle.source(lane, selectors[lane])]);
            }
        }
    }
}
