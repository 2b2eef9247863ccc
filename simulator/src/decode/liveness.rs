//! Which registers may a thread still read, from each instruction on?
//!
//! The engine needs to know this of the threads that are masked off. Their lanes of any other
//! register can be overwritten.

use super::DecodedStep;
use super::flow::Flow;

/// The live bits that one instruction reads, and those that it always overwrites.
#[derive(Clone, Copy, Default)]
pub(super) struct Effects {
    pub reads: u64,
    pub writes: u64,
}

/// The live bits before each step of the function that starts at address `start`.
pub(super) fn solve(steps: &[DecodedStep], effects: &[Effects], start: u32) -> Vec<u64> {
    let flow = Flow::new(steps, start);
    let reads = |(step, effects): (&DecodedStep, &Effects)| {
        if step.jumps_anywhere() {
            u64::MAX
        } else {
            effects.reads
        }
    };
    let mut live: Vec<u64> = steps.iter().zip(effects).map(reads).collect();
    // Each bit is added to each step at most once, so the work is linear.
    let mut changed: Vec<usize> = (0..steps.len()).collect();
    while let Some(index) = changed.pop() {
        for before in flow.predecessors(index) {
            let added = live[index] & !effects[before].writes & !live[before];
            if added != 0 {
                live[before] |= added;
                changed.push(before);
            }
        }
    }
    live
}
