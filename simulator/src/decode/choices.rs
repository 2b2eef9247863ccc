//! Does a branch only choose between values, as a select does?

use std::collections::BTreeSet;

use tgc_assembler::Space;

use super::{Access, AccessKind, DecodedStep, Prepared};
use crate::lanes::Output;

/// The most instructions that are followed from a branch, with those of the functions it calls.
const MOST_STEPS: usize = 1024;

/// Code after a branch that has no loop and no effect but on registers and local arrays.
pub(crate) struct Choice {
    /// Where its ways meet, or the end of the function if one of them returns.
    pub end: u32,
    pub outputs: Vec<Output>,
}

impl Prepared<'_> {
    pub fn choice_at(&self, routine: u32, branch: u32) -> Option<Choice> {
        let (mut budget, mut outputs) = (MOST_STEPS, Vec::new());
        let end_of_code = self.routines[routine as usize].code.end;
        let mut ahead = BTreeSet::from([branch]);
        // The lowest address goes first, so the ways have met when one address is left.
        while let Some(address) = ahead.pop_first() {
            if ahead.is_empty() && address != branch {
                return Some(Choice {
                    end: address,
                    outputs,
                });
            }
            if !self.only_computes(address, &mut budget) {
                break;
            }
            let step = &self.steps[address as usize];
            outputs.extend(step.output());
            ahead.extend(step.successors(address));
            ahead.extend(matches!(step, DecodedStep::Return(_)).then_some(end_of_code));
        }
        None
    }

    fn only_computes(&self, address: u32, budget: &mut usize) -> bool {
        let Some(rest) = budget.checked_sub(1) else {
            return false;
        };
        *budget = rest;
        match &self.steps[address as usize] {
            DecodedStep::Jump(edge) | DecodedStep::Branch { edge, .. } => edge.repeats.is_none(),
            DecodedStep::Call { routine, .. } => {
                let mut code = self.routines[*routine as usize].code.clone();
                code.all(|address| self.only_computes(address, budget))
            }
            DecodedStep::Nothing
            | DecodedStep::Copy { .. }
            | DecodedStep::Compute(_)
            | DecodedStep::Compare { .. }
            | DecodedStep::Position { .. }
            | DecodedStep::AskWarp { .. }
            | DecodedStep::Access(Access {
                kind: AccessKind::Load(_),
                ..
            })
            | DecodedStep::Access(Access {
                space: Space::Local,
                ..
            })
            | DecodedStep::Bound(_)
            | DecodedStep::Assigned(_)
            | DecodedStep::Return(_) => true,
            _ => false,
        }
    }
}
