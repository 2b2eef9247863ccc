//! Where can control have come from?

use smallvec::SmallVec;

use super::DecodedStep;

/// For one function, with its steps numbered from 0. A jump through a register is left out.
pub(super) struct Flow<'a> {
    steps: &'a [DecodedStep],
    /// Also for the place just after the last step.
    branches_into: Vec<SmallVec<[u32; 2]>>,
}

impl<'a> Flow<'a> {
    /// `start` is the address of the first step.
    pub fn new(steps: &'a [DecodedStep], start: u32) -> Self {
        let mut branches_into = vec![SmallVec::new(); steps.len() + 1];
        for (index, step) in (0..).zip(steps) {
            step.edges()
                .iter()
                .for_each(|edge| branches_into[(edge.target - start) as usize].push(index));
        }
        Self {
            steps,
            branches_into,
        }
    }

    pub fn branches_into(&self, index: usize) -> impl Iterator<Item = usize> {
        self.branches_into[index]
            .iter()
            .map(|&before| before as usize)
    }

    pub fn predecessors(&self, index: usize) -> impl Iterator<Item = usize> {
        let previous = index
            .checked_sub(1)
            .filter(|&previous| self.steps[previous].falls_through());
        self.branches_into(index).chain(previous)
    }
}
