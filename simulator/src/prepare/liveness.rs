//! Which registers may a thread still read, from each instruction on?
//!
//! The engine needs to know this of the threads that are masked off. Their lanes of any other
//! register can be overwritten.

use super::Step;

/// The live bits that one instruction reads, and those that it always overwrites.
#[derive(Clone, Copy, Default)]
pub(super) struct Effects {
    pub reads: u64,
    pub writes: u64,
}

/// The live bits before each step of the function that starts at address `start`.
pub(super) fn solve(steps: &[Step], effects: &[Effects], start: u32) -> Vec<u64> {
    let mut predecessors = vec![Vec::new(); steps.len() + 1];
    let mut live: Vec<u64> = effects.iter().map(|effects| effects.reads).collect();
    for (index, step) in steps.iter().enumerate() {
        let mut leads_to = |target: u32| predecessors[(target - start) as usize].push(index);
        match step {
            Step::Jump(edge) | Step::Branch { edge, .. } => leads_to(edge.target),
            Step::Scatter(scatter) => match &scatter.table {
                Some(table) => table.iter().for_each(|edge| leads_to(edge.target)),
                None => live[index] = u64::MAX,
            },
            _ => {}
        }
    }
    let falls_through =
        |index: usize| !matches!(steps[index], Step::Jump(_) | Step::Return(_) | Step::End);
    // Each bit is added to each step at most once, so the work is linear.
    let mut changed: Vec<usize> = (0..steps.len()).collect();
    while let Some(index) = changed.pop() {
        let previous = index
            .checked_sub(1)
            .filter(|&previous| falls_through(previous));
        for &before in predecessors[index].iter().chain(&previous) {
            let added = live[index] & !effects[before].writes & !live[before];
            if added != 0 {
                live[before] |= added;
                changed.push(before);
            }
        }
    }
    live
}
