//! Value numbering: has this been computed already, on every path to here?
//!
//! A table holds the instructions that dominate the current one, by operation and operands. A repeat
//! goes, and its users take the first result. That is safe even for an instruction that may stop the
//! run, since the first would have stopped it. One that may report stays: each has its own warning.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::purity::Purity;
use super::scoped::Scoped;
use crate::ir::{Cfg, Dominators, Function, Operation, ValueId, Values};

pub(super) fn number_values(function: &mut Function, checks: bool) {
    let purity = Purity::new(function, checks);
    let dominators = Dominators::new(&Cfg::of(function));
    let mut available = Scoped::new(&dominators);
    let mut first_constants = FxHashMap::default();
    // Equal constants get one number but are not merged: they cost nothing, and each has its line.
    let mut numbers: SecondaryMap<ValueId, Option<ValueId>> = SecondaryMap::new();
    let mut originals: SecondaryMap<ValueId, Option<ValueId>> = SecondaryMap::new();
    for id in function.layout.clone() {
        available.enter(id);
        let mut instructions = std::mem::take(&mut function.blocks[id].instructions);
        instructions.retain(|instruction| {
            let result = instruction.results.first().copied();
            let effects = purity.effects(function, instruction);
            let only_in = match instruction.operation {
                Operation::Constant(number) => {
                    let result = instruction.results[0];
                    // A `bool` and an `int32` can hold the same `Number`.
                    let key = (function.values[result].element(), number);
                    numbers[result] = Some(*first_constants.entry(key).or_insert(result));
                    return true;
                }
                Operation::Bind(_) | Operation::Undefined => return true,
                _ if effects.reads || effects.writes || effects.reports => return true,
                // A branch makes a comparison from its own block for nothing.
                Operation::Compute(opcode) if opcode.as_branch().is_some() => Some(id),
                _ => None,
            };
            let operands = instruction.operands.iter();
            let operands: Values = operands.map(|&v| numbers[v].unwrap_or(v)).collect();
            // One array can be reinterpreted as several types.
            let result_type = result.map(|it| function.values[it]);
            let key = (
                instruction.operation.clone(),
                operands,
                only_in,
                result_type,
            );
            let Some(original) = available.get(&key) else {
                available.set(key, result);
                return true;
            };
            if let Some(result) = result {
                (numbers[result], originals[result]) = (original, original);
            }
            false
        });
        function.blocks[id].instructions = instructions;
    }
    function.replace_uses(|value| originals[value].unwrap_or(value));
}
