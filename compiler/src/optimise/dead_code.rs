//! Dead code removal: what would nobody miss?
//!
//! It marks the instructions that have an effect, then the values that those and the terminators
//! need, and removes the rest. Marking from the roots also removes a cycle such as an unread
//! `count += 1` in a loop, which counting uses would keep.

use cranelift_entity::SecondaryMap;

use super::purity::Purity;
use crate::ir::{Function, Operation, ValueId};

pub(super) fn remove_dead_code(function: &mut Function, checks: bool) {
    let purity = Purity::new(function, checks);
    let must_stay: Vec<bool> = function
        .instructions()
        .map(|instruction| purity.effects(function, instruction))
        .map(|effects| effects.stops || effects.writes || effects.reports)
        .collect();
    let needed = needed(function, &must_stay);
    let mut must_stay = must_stay.into_iter();
    for &block in &function.layout {
        function.blocks[block]
            .instructions
            .retain_mut(|instruction| {
                let is_binding = matches!(instruction.operation, Operation::Bind(_));
                if is_binding {
                    // The variable still changes here, so a debugger must not show its old value.
                    instruction.operands.retain(|value| needed[*value]);
                }
                must_stay.next() == Some(true)
                    || is_binding
                    || instruction.results.iter().any(|&result| needed[result])
            });
    }
    function.retain_parameters(|parameter| needed[parameter]);
}

/// `must_stay` has an entry for each instruction, in order.
fn needed(function: &Function, must_stay: &[bool]) -> SecondaryMap<ValueId, bool> {
    let mut made_from = super::copies::arguments(function);
    let mut pending = function.parameters().to_vec();
    for (instruction, &stays) in function.instructions().zip(must_stay) {
        if stays {
            pending.extend(instruction.operands.iter().chain(&instruction.results));
        } else if let Some(&result) = instruction.results.first() {
            made_from[result].clone_from(&instruction.operands);
        }
    }
    for block in function.blocks_in_order() {
        pending.extend(block.terminator.operands());
    }
    crate::ir::reachable(pending, |value| made_from[value].iter().copied())
}
